use lazaret_llm::{Parameter, ParameterKind, ToolSpec};

use super::Documents;
use crate::answer::PASSAGES;
use crate::answer::lane::{Gathered, Tool};

pub(super) const TOOL: Tool<Documents> = Tool {
    spec: ToolSpec {
        name: "search_documents",
        description: "Finds the passages that best match a query, by words and by meaning.",
        parameters: &[Parameter {
            name: "query",
            description: "A question or keywords, in the documents' language.",
            kind: ParameterKind::Text(400),
        }],
    },
    run: |lane, session, arguments| {
        Box::pin(async move {
            let query = arguments.text("query");
            Ok(Gathered::of(lane.search(session, query.expose(), PASSAGES).await?))
        })
    },
};
