//! With no model, a question about a table gets a true count of the rows that it names.
//!
//! Search finds a few rows. Shown alone, they would pass for all that there are.

use lazaret_guard::Untrusted;
use lazaret_read::Spot;
use lazaret_tables::{Mention, quoted, spaced_words};

use super::choice::asks_to_compute;
use super::{Audience, TableSet, Widget, Workings, is_data};
use crate::answer::{Answer, Citation, Figure};
use crate::engine::blocking;
use crate::{Engine, EngineError, Scope, Shown, counted};

const ROWS_SHOWN: usize = 10;
const POINTER: &str = "For a sum or any other figure, use lazaret sql.";

/// The rows of one table that a question names.
struct Selection {
    table: String,
    rows: u32,
    mentions: Vec<Mention>,
    revisions: Vec<String>,
}

impl Engine {
    /// Puts before a quoted answer how many rows match, where it is about a data file's rows.
    pub(crate) async fn count_matching_rows(
        &self,
        scope: &Scope,
        question: &str,
        answer: &mut Answer,
    ) -> Result<(), EngineError> {
        let rows = answer.citations.iter().filter(|quote| matches!(quote.spot, Spot::Row { .. }));
        let quoted_from: Vec<String> = rows.map(|quote| quote.revision.clone()).collect();
        let computes = asks_to_compute(question);
        // Where prose has answered, a table that merely shares a word stays out of it.
        let open = computes && answer.citations.is_empty();
        let is_quoted =
            |source: &lazaret_store::Source| quoted_from.contains(&source.revision.to_string());
        let in_play =
            |source: &lazaret_store::Source| is_data(source) && (open || is_quoted(source));
        if !scope.sources().iter().any(in_play) {
            return Ok(());
        }
        // Every table is loaded, so that each has the name that `lazaret sql` gives it.
        let tables = self.tables(&scope.narrowed(is_data), Audience::Model).await?;
        let (set, asked) = (tables.clone(), question.to_owned());
        let Some(selection) = blocking(move || select(&set, &asked, &quoted_from)).await? else {
            return Ok(());
        };
        let conditions: Vec<String> = selection.mentions.iter().map(Mention::condition).collect();
        let (table, condition) = (quoted(&selection.table), conditions.join(" AND "));
        let from =
            if condition.is_empty() { table.clone() } else { format!("{table} WHERE {condition}") };
        let sql = |what: &str| Untrusted::new(format!("SELECT {what} FROM {from}"), []);
        let Ok(count) = self.sql(&tables, &sql("count(*)"), 1).await? else { return Ok(()) };
        let Some(matching) =
            count.rows.first().and_then(|row| row.first()).map(|cell| cell.shown())
        else {
            return Ok(());
        };

        let all = counted(selection.rows as usize, "row");
        let lead = match condition.is_empty() {
            true => format!(
                "The table {table} has {all}. Any rows quoted here are only the closest matches."
            ),
            false => format!(
                "{} of the {all} in the table {table} match {condition}.",
                matching.0.expose()
            ),
        };
        if !condition.is_empty() {
            answer.citations.retain(|quote| !selection.rules_out(quote));
            if let Ok(rows) = self.sql(&tables, &sql("*"), ROWS_SHOWN).await?
                && rows.total_rows > answer.citations.len()
            {
                answer.extras.widgets.push(Widget::of_rows(Shown::plain("Matching rows"), rows));
            }
        }
        answer.lead_with(&count.sql.0.derive(format!("{lead} {POINTER}")));
        answer.extras.workings.merge(Workings::of(&count));
        let sources = count.sources;
        answer.figures.push(Figure {
            value: matching,
            sql: count.sql.clone(),
            sources: sources.clone(),
        });
        if !condition.is_empty() {
            let value = count.sql.0.derive(selection.rows.to_string()).into();
            let sql = count.sql.0.derive(format!("SELECT count(*) FROM {table}")).into();
            answer.figures.push(Figure { value, sql, sources });
        }
        answer.notices.extend(count.notices);
        Ok(())
    }
}

fn select(tables: &TableSet, question: &str, quoted_from: &[String]) -> Option<Selection> {
    tables.choices(question).into_iter().find_map(|choice| {
        let revisions: Vec<String> =
            tables.origins([choice.entry]).iter().map(ToString::to_string).collect();
        let fits = match quoted_from {
            [] => choice.score > 0,
            quoted => revisions.iter().any(|revision| quoted.contains(revision)),
        };
        let (table, rows) = (choice.entry.name.clone(), choice.entry.table.rows);
        fits.then_some(Selection { table, rows, mentions: choice.mentions, revisions })
    })
}

impl Selection {
    /// Whether a quote is one of this table's rows, and lacks a value that the question names.
    fn rules_out(&self, quote: &Citation) -> bool {
        let words = spaced_words(quote.quote.0.expose());
        let has = |mention: &Mention| {
            mention.values.iter().any(|value| words.contains(&spaced_words(value)))
        };
        matches!(quote.spot, Spot::Row { .. })
            && self.revisions.contains(&quote.revision)
            && !self.mentions.iter().all(has)
    }
}
