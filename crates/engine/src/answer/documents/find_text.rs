use lazaret_llm::{Parameter, ParameterKind, ToolSpec};

use super::Documents;
use crate::answer::lane::{Gathered, Tool};

const MOST_PASSAGES: usize = 40;

pub(super) const TOOL: Tool<Documents> = Tool {
    spec: ToolSpec {
        name: "find_text",
        description: "Finds the sentences that hold an exact phrase, name or code, in any letter case.",
        parameters: &[Parameter {
            name: "text",
            description: "The phrase.",
            kind: ParameterKind::Text(200),
        }],
    },
    run: |lane, session, arguments| {
        Box::pin(async move {
            let phrase = arguments.text("text").expose().trim().to_lowercase();
            let mut found = Vec::new();
            for revision in lane.scope.revisions() {
                let mut passages = lane.passages_of(session, revision).await?;
                let holds = |text: &str| text.to_lowercase().contains(&phrase);
                passages.retain(|passage| holds(passage.text.expose()));
                let excerpts = lane.excerpts(&passages).into_iter();
                found
                    .extend(excerpts.filter_map(|it| it.only(|line| holds(line.quote.0.expose()))));
                if found.len() > MOST_PASSAGES {
                    found.truncate(MOST_PASSAGES);
                    let more = Gathered::remark("There are more matches than these.");
                    return Ok(Gathered { excerpts: found, ..more });
                }
            }
            Ok(Gathered::of(found))
        })
    },
};
