//! A tool call is a proposal. Only one that passes every check becomes [`Arguments`].

#![expect(clippy::disallowed_methods, reason = "a proposal is parsed before anything runs")]

use std::collections::BTreeMap;

use lazaret_guard::Untrusted;
use lazaret_llm::{Finish, ParameterKind, Proposal, ToolSpec};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

pub(super) const MOST_CALLS_A_TURN: usize = 4;

/// Why a proposal ran nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Refusal {
    NoTools,
    UnfinishedReply,
    TooManyCalls,
    UnknownTool,
    MalformedArguments,
    OutOfBounds,
    Repeated,
}

impl Refusal {
    pub fn reason(self) -> &'static str {
        match self {
            Self::NoTools => "A call was refused: no tools were offered.",
            Self::UnfinishedReply => "A call was refused: the reply was cut short.",
            Self::TooManyCalls => "A call was refused: a turn may make four.",
            Self::UnknownTool => "A call was refused: there is no such tool here.",
            Self::MalformedArguments => "A call was refused: its arguments do not fit the schema.",
            Self::OutOfBounds => "A call was refused: an argument is blank or too large.",
            Self::Repeated => "A call was refused: it was made before.",
        }
    }
}

/// A call's arguments: all there, nothing more, and each of its type and within its bounds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Arguments {
    texts: BTreeMap<&'static str, Untrusted>,
    numbers: BTreeMap<&'static str, u64>,
}

impl Arguments {
    pub fn text(&self, name: &str) -> Untrusted {
        self.texts.get(name).cloned().unwrap_or_default()
    }

    /// At least 1.
    pub fn number(&self, name: &str) -> usize {
        self.numbers.get(name).and_then(|number| usize::try_from(*number).ok()).unwrap_or(1)
    }
}

pub(super) fn names(proposal: &Proposal, tool: &ToolSpec) -> bool {
    proposal.name.expose() == tool.name
}

/// Checks one of `calls` proposals in a reply. `tool` is the lane's tool of that name.
pub(super) fn check(
    proposal: &Proposal,
    tool: Option<&ToolSpec>,
    finish: Finish,
    calls: usize,
) -> Result<Arguments, Refusal> {
    if finish != Finish::Complete {
        return Err(Refusal::UnfinishedReply);
    }
    if calls > MOST_CALLS_A_TURN {
        return Err(Refusal::TooManyCalls);
    }
    let parameters = tool.ok_or(Refusal::UnknownTool)?.parameters;
    let given = match serde_json::from_str(proposal.arguments.expose()) {
        Ok(Value::Object(given)) if given.len() == parameters.len() => given,
        _ => return Err(Refusal::MalformedArguments),
    };
    let mut arguments = Arguments::default();
    for parameter in parameters {
        match (parameter.kind, given.get(parameter.name)) {
            (ParameterKind::Text(most), Some(Value::String(text))) => {
                if text.trim().is_empty() || text.chars().count() > most {
                    return Err(Refusal::OutOfBounds);
                }
                arguments.texts.insert(parameter.name, proposal.arguments.derive(text));
            }
            (ParameterKind::Number(most), Some(Value::Number(number))) if !number.is_f64() => {
                let number = number.as_u64().filter(|number| (1..=most).contains(number));
                arguments.numbers.insert(parameter.name, number.ok_or(Refusal::OutOfBounds)?);
            }
            _ => return Err(Refusal::MalformedArguments),
        }
    }
    Ok(arguments)
}

#[cfg(test)]
mod tests {
    use lazaret_llm::Parameter;

    use super::Refusal::*;
    use super::*;

    #[test]
    fn each_check_has_its_refusal() {
        const TOOL: ToolSpec = ToolSpec {
            name: "find",
            description: "",
            parameters: &[
                Parameter { name: "text", description: "", kind: ParameterKind::Text(3) },
                Parameter { name: "part", description: "", kind: ParameterKind::Number(9) },
            ],
        };
        let proposal =
            |json| Proposal { name: Untrusted::default(), arguments: Untrusted::new(json, []) };
        let good = r#"{"text":"été","part":9}"#;
        for (json, expected) in [
            (good, None),
            (r#"{"text":"a"}"#, Some(MalformedArguments)),
            (r#"{"text":"a","part":1,"approved":true}"#, Some(MalformedArguments)),
            (r#"{"text":"a","part":"1"}"#, Some(MalformedArguments)),
            (r#"{"text":"a","part":1.5}"#, Some(MalformedArguments)),
            (r#""{\"text\":\"a""#, Some(MalformedArguments)),
            (r#"{"text":" ","part":1}"#, Some(OutOfBounds)),
            (r#"{"text":"long","part":1}"#, Some(OutOfBounds)),
            (r#"{"text":"a","part":-1}"#, Some(OutOfBounds)),
        ] {
            assert_eq!(check(&proposal(json), Some(&TOOL), Finish::Complete, 1).err(), expected);
        }
        let good = proposal(good);
        assert_eq!(check(&good, Some(&TOOL), Finish::CutShort, 1), Err(UnfinishedReply));
        assert_eq!(check(&good, Some(&TOOL), Finish::Complete, 5), Err(TooManyCalls));
        assert_eq!(check(&good, None, Finish::Complete, 1), Err(UnknownTool));
    }
}
