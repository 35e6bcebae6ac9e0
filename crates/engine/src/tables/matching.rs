//! With no model, a question about a table gets its figure, or else a count of the rows that it names.
//!
//! Search finds a few rows. Shown alone, they would pass for all that there are.

use lazaret_guard::Untrusted;
use lazaret_read::Spot;
use lazaret_tables::{Mention, quoted, spaced_words};

use super::choice::asks_to_compute;
use super::figuring::{ROWS_SHOWN, figures_in};
use super::reckoning::{Unreckoned, asks_for_a_figure};
use super::{Audience, TableSet, Widget, Workings, is_data};
use crate::answer::{Answer, Citation, Figure};
use crate::engine::blocking;
use crate::{Engine, EngineError, Notice, NoticeKind, Scope, Shown, counted};

const NOT_COMPUTED: &str = "The figure that you asked for was not computed. ";

/// The rows of one table that a question names.
struct Selection {
    table: String,
    rows: u32,
    mentions: Vec<Mention>,
    revisions: Vec<String>,
}

impl Engine {
    /// Leads a quoted answer with what code can compute, where it is about a data file's rows.
    pub(crate) async fn answer_from_tables(
        &self,
        scope: &Scope,
        question: &str,
        answer: &mut Answer,
    ) -> Result<(), EngineError> {
        let data = scope.narrowed(is_data);
        let is_data_row = |quote: &&Citation| {
            matches!(quote.spot, Spot::Row { .. })
                && data.sources().iter().any(|source| source.revision.to_string() == quote.revision)
        };
        let quoted_from: Vec<_> = answer
            .citations
            .iter()
            .filter(is_data_row)
            .map(|quote| quote.revision.clone())
            .collect();
        // Where prose has answered, a table that merely shares a word stays out of it.
        let in_play =
            !quoted_from.is_empty() || answer.citations.is_empty() && asks_to_compute(question);
        let wants_a_figure = asks_for_a_figure(question);
        if data.sources().is_empty() || !(in_play || wants_a_figure) {
            return Ok(());
        }
        // Every table is loaded, so that each has the name that `lazaret sql` gives it.
        let tables = self.tables(&data, Audience::Model).await?;
        let (set, asked) = (tables.clone(), question.to_owned());
        let (plan, selection) = blocking(move || {
            let plan = if wants_a_figure { set.plan(&asked) } else { Err(None) };
            (plan, select(&set, &asked, &quoted_from).filter(|_| in_play))
        })
        .await?;
        match plan {
            Ok(plan) => {
                let is_meant = plan.is_named || in_play || answer.citations.is_empty();
                if is_meant && self.lead_with_figures(&tables, &plan, answer).await? {
                    return Ok(());
                }
            }
            Err(why) => {
                let is_meant = selection.is_some() || data.sources().len() == scope.sources().len();
                answer.notices.extend(why.filter(|_| is_meant).map(|why| advice(&tables, why)));
            }
        }
        match selection {
            Some(selection) => {
                let opening = if wants_a_figure { NOT_COMPUTED } else { "" };
                self.lead_with_a_count(&tables, &selection, opening, answer).await
            }
            None => Ok(()),
        }
    }

    async fn lead_with_a_count(
        &self,
        tables: &TableSet,
        selection: &Selection,
        opening: &str,
        answer: &mut Answer,
    ) -> Result<(), EngineError> {
        let conditions: Vec<String> = selection.mentions.iter().map(Mention::condition).collect();
        let (table, condition) = (quoted(&selection.table), conditions.join(" AND "));
        let from =
            if condition.is_empty() { table.clone() } else { format!("{table} WHERE {condition}") };
        let sql = |what: &str| Untrusted::new(format!("SELECT {what} FROM {from}"), []);
        let Ok(count) = self.sql(tables, &sql("count(*)"), 1).await? else { return Ok(()) };
        let Some(matching) = figures_in(&count).next() else { return Ok(()) };

        let all = counted(selection.rows as usize, "row");
        let lead = match condition.is_empty() {
            true => format!(
                "The table {table} has {all}. Any rows quoted here are only the closest matches."
            ),
            false => format!(
                "{} of the {all} in the table {table} match {condition}.",
                matching.value.0.expose()
            ),
        };
        if !condition.is_empty() {
            answer.citations.retain(|quote| !selection.rules_out(quote));
            if let Ok(rows) = self.sql(tables, &sql("*"), ROWS_SHOWN).await?
                && rows.total_rows > answer.citations.len()
            {
                answer.extras.widgets.push(Widget::of_rows(Shown::plain("Matching rows"), rows));
            }
        }
        answer.lead_with(&count.sql.0.derive(format!("{opening}{lead}")));
        answer.extras.workings.merge(Workings::of(&count));
        let sources = count.sources;
        answer.figures.push(matching);
        if !condition.is_empty() {
            let value = count.sql.0.derive(selection.rows.to_string()).into();
            let sql = count.sql.0.derive(format!("SELECT count(*) FROM {table}")).into();
            answer.figures.push(Figure { value, sql, sources });
        }
        answer.notices.extend(count.notices);
        Ok(())
    }
}

fn advice(tables: &TableSet, why: Unreckoned) -> Notice {
    let cause = match why {
        Unreckoned::UnknownWords(words) => {
            format!(
                "code could not make a query of “{}”; reword the question, write SQL or use a model",
                words.join("”, “")
            )
        }
        Unreckoned::WhichColumn(names) if names.is_empty() => {
            "the table has no column of numbers".into()
        }
        Unreckoned::WhichColumn(names) => format!("name one of the columns {}", names.join(", ")),
    };
    let origins = tables.origins(tables.catalog.entries());
    let detail = Untrusted::new(format!("no figure was computed: {cause}"), origins);
    Notice { source: None, kind: NoticeKind::Incomplete, detail: detail.into() }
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
