//! Names for tables and columns.

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

const LONGEST: usize = 200;

/// Gives out names that differ in more than letter case, as SQL needs.
#[derive(Default)]
pub(crate) struct Names {
    /// Each name, and the last number that was tried after it.
    taken: HashMap<String, u32>,
}

impl Names {
    /// The name, or else the first of `name_2`, `name_3` and so on that is free.
    pub fn claim(&mut self, wanted: &str) -> String {
        let wanted: String = wanted.nfc().filter(|c| !c.is_control()).take(LONGEST).collect();
        let mut name = wanted.clone();
        while self.has(&name) {
            let number = self.taken.entry(wanted.to_lowercase()).or_insert(1);
            *number += 1;
            name = format!("{wanted}_{number}");
        }
        self.taken.insert(name.to_lowercase(), 1);
        name
    }

    pub fn has(&self, name: &str) -> bool {
        self.taken.contains_key(&name.to_lowercase())
    }
}
