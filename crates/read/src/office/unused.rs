//! Text in the parts of a package that nothing displays.

use foldhash::HashSet;

use super::parts::{Parts, unless_damaged};
use super::xml::Node;
use crate::{Document, Hidden, HiddenReason, Place, ReadError};

/// Templates are full of stock prompts such as "Click to add title", all shorter than this.
const LONGEST_STOCK_PROMPT_WORDS: usize = 9;

/// Large parts that hold settings and no prose.
const SETTINGS: [&str; 8] = [
    "[content_types]",
    "styles",
    "theme",
    "fonttable",
    "calcchain",
    "pivotcacherecords",
    "itemprops",
    "quickstyle",
];

/// Call it last: whatever the reader has not opened by then is not displayed.
pub(super) fn set_aside(parts: &Parts<'_>, document: &mut Document) -> Result<(), ReadError> {
    let mut texts = Vec::new();
    for entry in parts.unused() {
        let name = entry.name.to_lowercase();
        let file = name.rsplit('/').next().unwrap_or_default();
        if file.ends_with(".txt") {
            let bytes = unless_damaged(parts.bytes(&entry.name))?.unwrap_or_default();
            texts.push(crate::decode::decode(&bytes).into_owned());
        } else if file.ends_with(".xml")
            && !SETTINGS.iter().any(|settings| file.starts_with(settings))
            && let Some(part) = unless_damaged(parts.get(&entry.name))?
        {
            texts.extend(prose(part.root()));
        }
    }
    texts.extend(parts.parsed().flat_map(|part| part.tree.unchosen.clone()));
    let mut met = HashSet::default();
    for text in texts.iter().filter(|text| met.insert(text.as_str())) {
        document.push_hidden(Hidden::new(text, HiddenReason::UnusedPart, Place::Flow));
    }
    Ok(())
}

/// Whether a template's prompt says more than the stock ones do.
pub(super) fn is_unusual_prompt(text: &str) -> bool {
    text.split_whitespace().count() > LONGEST_STOCK_PROMPT_WORDS
}

fn prose(root: Node<'_>) -> Vec<String> {
    match root.local_name() {
        "sldLayout" | "sldMaster" | "notesMaster" | "handoutMaster" | "glossaryDocument" => {
            root.words().lines().filter(|line| is_unusual_prompt(line)).map(Into::into).collect()
        }
        "contentTypeSchema" => Vec::new(),
        _ if root.name().starts_with('?') => {
            let nodes = std::iter::once(root).chain(root.descendants());
            let values = nodes.flat_map(|node| {
                node.characters().into_iter().chain(node.attributes().map(|(_, value)| value))
            });
            let is_prose = |value: &&str| value.split_whitespace().nth(2).is_some();
            vec![values.filter(is_prose).map(str::trim).collect::<Vec<_>>().join("\n")]
        }
        _ => vec![root.words()],
    }
}
