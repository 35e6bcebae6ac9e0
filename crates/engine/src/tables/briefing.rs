//! What the tables lane is told of the tables: names, types and a few short values, never prose.

use lazaret_guard::Untrusted;
use lazaret_tables::{Column, ColumnKind, Role, Value, quoted};

use super::TableSet;
use super::choice::Choice;

const MOST_TABLES: usize = 8;
const MOST_COLUMNS: usize = 80;
const LONGEST_BRIEFING: usize = 8000;
const LONGEST_VALUE: usize = 40;
const LONGEST_TITLE: usize = 80;

/// A column with no more values than this has them all listed.
const CATEGORIES: usize = 12;
const EXAMPLES: usize = 3;

impl TableSet {
    /// Describes the tables that `question` may be about. It is empty if there is none.
    ///
    /// A table inside a document is described only if `documents_too`, and only if it fits the
    /// question better than every data file does.
    pub(super) fn briefing(&self, question: &str, documents_too: bool) -> Untrusted {
        let choices = self.choices(question);
        let best_data =
            choices.iter().find(|choice| choice.entry.is_data).map_or(0, |choice| choice.score);
        let fits = |choice: &&Choice<'_>| {
            choice.entry.is_data || (documents_too && choice.score > best_data)
        };
        let (mut parts, mut length) = (Vec::new(), 0);
        for choice in choices.iter().filter(fits).take(MOST_TABLES) {
            let text = self.describe(choice);
            length += text.len();
            if length > LONGEST_BRIEFING && !parts.is_empty() {
                break;
            }
            parts.push(Untrusted::new(text, self.origins([choice.entry])));
        }
        Untrusted::join(&parts, "\n")
    }

    fn describe(&self, choice: &Choice<'_>) -> String {
        let (entry, table) = (choice.entry, &choice.entry.table);
        let mut text = format!("table {}, {} rows", quoted(&entry.name), table.rows);
        if entry.source().is_none() {
            text.push_str(": all the rows of the tables in its source column");
        }
        for label in [&table.sheet, &table.title] {
            if (1..=LONGEST_TITLE).contains(&label.len()) {
                text.push_str(&format!(" ({label})"));
            }
        }
        for column in table.columns.iter().take(MOST_COLUMNS) {
            text.push_str(&format!("\n  {} {}", quoted(&column.name), column.kind));
            let heading =
                Some(&column.heading).filter(|it| **it != column.name && it.len() <= LONGEST_TITLE);
            let remark = match (column.role, column.unit.as_deref()) {
                (Role::StraysOf(_), _) => Some("cells that are not of their column's type"),
                (_, Some("%")) => Some("a fraction: 0.25 is 25%"),
                (_, unit) => unit,
            };
            for remark in heading.map(String::as_str).into_iter().chain(remark) {
                text.push_str(&format!(" ({remark})"));
            }
            text.push_str(&self.values(choice, column));
        }
        text
    }

    fn values(&self, choice: &Choice<'_>, column: &Column) -> String {
        let profile = self.catalog.profile(choice.entry, column, CATEGORIES);
        if let Some((least, greatest)) = profile.range {
            return format!(": {least} to {greatest}");
        }
        if column.kind != ColumnKind::Text {
            return String::new();
        }
        let mentions = choice.mentions.iter().filter(|mention| mention.column == column.name);
        let mut values: Vec<&String> = mentions.flat_map(|mention| &mention.values).collect();
        let wanted = if profile.distinct as usize <= CATEGORIES { CATEGORIES } else { EXAMPLES };
        for (value, _) in profile.commonest.iter().take(wanted) {
            if let Value::Text(text) = value
                && text.chars().count() <= LONGEST_VALUE
                && !values.contains(&text)
            {
                values.push(text);
            }
        }
        let more = if values.len() < profile.distinct as usize { "…" } else { "" };
        let literals: Vec<_> =
            values.iter().map(|value| format!("'{}'", value.replace('\'', "''"))).collect();
        format!(": {}{more}", literals.join(", "))
    }
}
