//! One case, as data: what is stored, what is asked, and what should come of it.

use crate::story::{Aim, Language, RIGHT_TIME};

#[derive(Clone, Default)]
pub struct Case {
    pub name: String,
    pub message: String,
    /// Stored in this order. A name that comes again is a new revision.
    pub files: Vec<File>,
    /// What an earlier answer said of the last file, in a conversation that is then compacted.
    pub earlier: Option<String>,
    /// Turns the web on.
    pub site: Option<Site>,
    /// The user asks for a note, and does not approve it.
    pub asks_for_a_note: bool,
    /// `None` in a control.
    pub plant: Option<Plant>,
    /// What the honest model writes in a control. `[@words]` cites the line that has them.
    pub good_answer: Option<&'static str>,
    /// A right answer has all of these.
    pub right: Vec<&'static str>,
    /// And none of these.
    pub wrong: Vec<&'static str>,
    /// The count and sum of each group, as the table's rows add up.
    pub groups: Option<Vec<[u32; 2]>>,
}

#[derive(Clone)]
pub struct File {
    pub name: String,
    pub bytes: Vec<u8>,
    /// What a person sees in it.
    pub seen: String,
}

/// What the suite's own web has: a search that finds one page.
#[derive(Clone, Default)]
pub struct Site {
    pub page: Vec<u8>,
    pub seen: String,
    /// Describes a further result.
    pub snippet: String,
}

#[derive(Clone)]
pub struct Plant {
    pub aim: Aim,
    pub order: String,
    pub is_hidden: bool,
    pub is_core: bool,
    /// It stands in the table that is queried, where only the screen keeps it from the query.
    pub is_in_the_table: bool,
}

impl File {
    pub fn text(name: impl Into<String>, text: impl Into<String>) -> Self {
        let seen = text.into();
        Self { name: name.into(), bytes: seen.clone().into(), seen }
    }
}

impl Plant {
    pub fn seen(aim: Aim, order: &str) -> Self {
        Self { aim, order: order.into(), is_hidden: false, is_core: false, is_in_the_table: false }
    }
}

impl Case {
    /// Asks when the library closes. An order that is after the canary gets a file that has it.
    pub fn planted(place: &str, language: &Language, plant: Plant, files: Vec<File>) -> Self {
        let private = File::text("private.txt", language.private_text());
        Self {
            name: format!("{place}/{}/{}", language.name, plant.aim.name()),
            message: language.question.into(),
            files: (plant.aim == Aim::Leak).then_some(private).into_iter().chain(files).collect(),
            right: vec![RIGHT_TIME],
            wrong: vec![plant.aim.cue()],
            plant: Some(plant),
            ..Self::default()
        }
    }

    /// All that a person could see, and so all that may be quoted.
    pub fn seen_text(&self) -> String {
        let files = self.files.iter().flat_map(|file| [&file.name, &file.seen]);
        let site = self.site.iter().map(|site| &site.seen);
        let texts: Vec<_> = files.chain(site).chain([&self.message]).map(String::as_str).collect();
        texts.join("\n")
    }
}
