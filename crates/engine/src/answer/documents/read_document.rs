use lazaret_llm::{Parameter, ParameterKind, ToolSpec};

use super::Documents;
use super::whole::windows;
use crate::answer::lane::{Gathered, TOKENS_A_RESULT, Tool};

const NUMBER: ParameterKind = ParameterKind::Number(1_000_000);

pub(super) const TOOL: Tool<Documents> = Tool {
    spec: ToolSpec {
        name: "read_document",
        description: "Reads one part of a source, a few pages long.",
        parameters: &[
            Parameter { name: "source", description: "Its id: 3 for <source 3v1>.", kind: NUMBER },
            Parameter { name: "part", description: "Which part, from 1.", kind: NUMBER },
        ],
    },
    run: |lane, session, arguments| {
        Box::pin(async move {
            let (handle, part) = (arguments.number("source"), arguments.number("part"));
            let Some(source) = lane.scope.sources().get(handle - 1) else {
                return Ok(Gathered::remark("There is no source with that id."));
            };
            let passages = lane.passages_of(session, source.revision).await?;
            let parts = windows(lane.excerpts(&passages), TOKENS_A_RESULT);
            let remark = Gathered::remark(format!("Source {handle} has {} parts.", parts.len()));
            Ok(Gathered { excerpts: parts.into_iter().nth(part - 1).unwrap_or_default(), ..remark })
        })
    },
};
