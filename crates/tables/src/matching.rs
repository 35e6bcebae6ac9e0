//! Which rows a question is about, as far as its own words tell.

use std::collections::BTreeSet;

use crate::cells::Datum;
use crate::{Catalog, Column, ColumnKind, Entry, quoted};

/// A longer value is prose, and no category.
const LONGEST_VALUE: usize = 80;

/// The values of one column that a text names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    /// The column's name.
    pub column: String,
    /// As the column spells them.
    pub values: BTreeSet<String>,
}

impl Mention {
    /// A SQL condition that holds for the rows with one of the values.
    pub fn condition(&self) -> String {
        let values: Vec<_> =
            self.values.iter().map(|value| format!("'{}'", value.replace('\'', "''"))).collect();
        match values.as_slice() {
            [only] => format!("{} = {only}", quoted(&self.column)),
            values => format!("{} IN ({})", quoted(&self.column), values.join(", ")),
        }
    }
}

/// A text's words in lower case, with one space before, between and after them.
pub fn spaced_words(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(String::from(" "), |spaced, word| spaced + &word.to_lowercase() + " ")
}

impl Catalog {
    /// The text values of a table that stand in `text` as whole words, letter case aside.
    ///
    /// A value that `is_ordinary` accepts, such as `a` or `in`, counts only after its column's name.
    /// Words are given to one column only: the one that is named, or else has the longest value.
    pub fn mentions(
        &self,
        entry: &Entry,
        text: &str,
        is_ordinary: impl Fn(&str) -> bool,
    ) -> Vec<Mention> {
        let text = spaced_words(text);
        let mut found: Vec<(&Column, String, String)> = Vec::new();
        for column in entry.table.columns.iter().filter(|column| column.kind == ColumnKind::Text) {
            let name = spaced_words(&column.name);
            for value in self.cells(entry, column).values.iter() {
                let Datum::Text(value) = value else { continue };
                if value.len() > LONGEST_VALUE.min(text.len() * 2) {
                    continue;
                }
                let words = spaced_words(value);
                let after_name = || text.contains(&format!("{}{words}", name.trim_end()));
                if words.len() > 1
                    && text.contains(&words)
                    && (!is_ordinary(words.trim()) || after_name())
                {
                    found.push((column, words, value.to_owned()));
                }
            }
        }
        found.sort_by_key(|(column, words, _)| {
            (usize::MAX - words.len(), !text.contains(&spaced_words(&column.name)))
        });
        let (mut taken, mut mentions) = (Vec::<(&str, &str)>::new(), Vec::<Mention>::new());
        for (column, words, value) in &found {
            let own = (column.name.as_str(), words.as_str());
            if taken.iter().any(|other| other.1.contains(words) && *other != own) {
                continue;
            }
            taken.push(own);
            match mentions.iter_mut().find(|mention| mention.column == column.name) {
                Some(mention) => drop(mention.values.insert(value.clone())),
                None => mentions
                    .push(Mention { column: column.name.clone(), values: [value.clone()].into() }),
            }
        }
        mentions
    }
}
