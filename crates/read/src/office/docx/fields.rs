//! Fields, of which Word shows the result and not the instruction.

use crate::office::xml::Node;

/// Fields that Word and citation managers fill a document with, whose instructions hold no prose.
const STRUCTURAL: [&str; 12] = [
    "ADDIN",
    "CITATION",
    "DATE",
    "HYPERLINK",
    "INCLUDEPICTURE",
    "NOTEREF",
    "PAGE",
    "PAGEREF",
    "REF",
    "SEQ",
    "STYLEREF",
    "TOC",
];

/// The fields that are open.
pub(super) struct Fields {
    /// Each one's instruction, until its result starts.
    open: Vec<Option<String>>,
    instructions_open: usize,
    /// Whether every field ends. If not, none may swallow the paragraphs after its own.
    balanced: bool,
}

/// What an instruction leaves behind.
#[derive(Default)]
pub(super) struct Outcome {
    pub shown: String,
    pub unseen: String,
}

impl Fields {
    pub fn new(story: Node<'_>) -> Self {
        let depth = story.find_all("w:fldChar").fold(0_usize, |depth, mark| {
            match mark.get("w:fldCharType") {
                "begin" => depth + 1,
                "end" => depth.saturating_sub(1),
                _ => depth,
            }
        });
        Self { open: Vec::new(), instructions_open: 0, balanced: depth == 0 }
    }

    pub fn in_instruction(&self) -> bool {
        self.instructions_open > 0
    }

    pub fn instruct(&mut self, text: &str) {
        if let Some(Some(instruction)) = self.open.last_mut() {
            instruction.push_str(text);
        }
    }

    pub fn end_paragraph(&mut self) {
        if !self.balanced {
            self.open.clear();
            self.instructions_open = 0;
        }
    }

    /// Takes a `w:fldChar`.
    pub fn mark(&mut self, mark: Node<'_>) -> Outcome {
        let instruction = match mark.get("w:fldCharType") {
            "begin" => {
                self.open.push(Some(String::new()));
                self.instructions_open += 1;
                return Outcome { shown: form_value(mark.child("w:ffData")), ..Outcome::default() };
            }
            "separate" => self.open.last_mut().and_then(Option::take),
            "end" => self.open.pop().flatten(),
            _ => None,
        };
        self.instructions_open -= usize::from(instruction.is_some());
        instruction.as_deref().map(outcome).unwrap_or_default()
    }
}

pub(super) fn outcome(instruction: &str) -> Outcome {
    let mut words = instruction.split_whitespace();
    let name = words.next().unwrap_or_default().to_uppercase();
    let mut outcome = Outcome::default();
    if name == "MACROBUTTON" {
        outcome.shown = words.skip(1).collect::<Vec<_>>().join(" ");
    } else if name == "HYPERLINK" {
        let tooltip = instruction.split_once("\\o \"").and_then(|(_, rest)| rest.split('"').next());
        outcome.unseen = tooltip.unwrap_or_default().to_owned();
    } else if !STRUCTURAL.contains(&name.as_str())
        && words.filter(|word| !word.starts_with('\\') && *word != "MERGEFORMAT").nth(2).is_some()
    {
        outcome.unseen = instruction.to_owned();
    }
    outcome
}

/// What a tick box or a drop-down list shows.
fn form_value(data: Node<'_>) -> String {
    if let Some(tick) = data.child("w:checkBox").present() {
        let ticked = super::switch(tick.child("w:checked").or(tick.child("w:default")));
        return if ticked == Some(true) { "☒" } else { "☐" }.into();
    }
    let list = data.child("w:ddList");
    let chosen = list.child("w:result").or(list.child("w:default")).number("w:val").unwrap_or(0);
    list.all("w:listEntry").nth(chosen).unwrap_or_default().get("w:val").into()
}
