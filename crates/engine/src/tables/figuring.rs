//! With no model, a plain question about a data file gets its figure from a query that code writes.

use std::collections::HashSet;

use lazaret_guard::{Origins, Untrusted};
use lazaret_read::Spot;
use lazaret_tables::{Role, quoted};

use super::choice::Choice;
use super::lane::Failed;
use super::reckoning::{Group, ROW_COUNT, Reckoning, Unreckoned};
use super::{Cell, QueryResult, TableSet, Widget, Workings};
use crate::answer::{Answer, Figure};
use crate::{Engine, EngineError, Notice, NoticeKind, Shown};

pub(super) const ROWS_SHOWN: usize = 10;
const GROUPS_SHOWN: usize = 50;
const OTHERS_NAMED: usize = 5;

/// The query for a question, on the likeliest table that accounts for all its words.
pub(super) struct Plan {
    pub reckoning: Reckoning,
    /// Whether the question has a word of the table's own.
    pub is_named: bool,
    /// For several tables read as one, the column that tells them apart.
    parts: Option<Group>,
    /// Other tables that the question fits as well.
    others: Vec<String>,
    /// Of this table and the others. The query's words are theirs.
    origins: Origins,
}

impl TableSet {
    /// Failing that, why the likeliest table gave none.
    pub(super) fn plan(&self, question: &str) -> Result<Plan, Option<Unreckoned>> {
        let mut choices = self.choices(question);
        // A question that names no one sheet is about all of them.
        choices.retain(|choice| choice.entry.is_data);
        choices.sort_by_key(|choice| choice.entry.source().is_some());
        let (mut fits, mut why_not) = (Vec::<(&Choice<'_>, Reckoning)>::new(), None);
        let mut covered = HashSet::new();
        for choice in &choices {
            if fits.len() > OTHERS_NAMED || covered.contains(&choice.entry.name) {
                continue;
            }
            match self.reckon(question, choice) {
                Ok(reckoning) => {
                    covered.extend(
                        self.catalog.sources_of(choice.entry).into_iter().map(|part| &part.name),
                    );
                    fits.push((choice, reckoning));
                }
                Err(why) if why_not.as_ref().is_none_or(|(score, _)| choice.score > *score) => {
                    why_not = Some((choice.score, why));
                }
                Err(_) => {}
            }
        }
        fits.sort_by_key(|(choice, _)| std::cmp::Reverse(choice.score));
        let origins = self.origins(fits.iter().map(|(choice, _)| choice.entry));
        let mut fits = fits.into_iter();
        let (Choice { entry, score, .. }, reckoning) =
            fits.next().ok_or(why_not.map(|(_, why)| why))?;
        let parts = entry.table.columns.iter().find(|column| column.role == Role::Source);
        Ok(Plan {
            reckoning,
            is_named: *score > 0,
            parts: parts.map(Group::by),
            others: fits.map(|(choice, _)| quoted(&choice.entry.name)).collect(),
            origins,
        })
    }
}

impl Plan {
    fn text(&self, text: String) -> Untrusted {
        Untrusted::new(text, self.origins.iter().copied())
    }

    pub fn sql(&self) -> Untrusted {
        self.text(self.reckoning.sql())
    }

    pub fn notice(&self) -> Option<Notice> {
        let detail =
            format!("the question also fits {}; name the table to use it", self.others.join(", "));
        let notice =
            Notice { source: None, kind: NoticeKind::Incomplete, detail: self.text(detail).into() };
        (!self.others.is_empty()).then_some(notice)
    }

    /// Says what was computed, since the question may have meant something else.
    fn lead(&self, figures: &[Figure], rows: &str) -> Untrusted {
        let Reckoning { table, conditions, aggregates, group, .. } = &self.reckoning;
        let filter = if conditions.is_empty() { "" } else { " where " };
        let over = format!("{}{filter}{}", quoted(table), conditions.join(" and "));
        let noun = if rows == "1" { "row" } else { "rows" };
        let titles = aggregates.iter().map(|aggregate| format!("the {}", aggregate.title));
        self.text(match group {
            _ if rows == "0" => format!("There is no row of {over}."),
            Some(Group { title, .. }) => {
                let titles = titles.collect::<Vec<_>>().join(" and ");
                format!("For each {title}, here is {titles}, over the {rows} {noun} of {over}.")
            }
            None if self.reckoning.only_counts() => {
                format!("The count of rows in {over} is {rows}.")
            }
            None => {
                let stated = |(title, figure): (String, &Figure)| match figure.value.0.expose() {
                    "" => format!("{title} is empty"),
                    value => format!("{title} is {value}"),
                };
                let stated = titles.zip(figures).map(stated).collect::<Vec<_>>().join(" and ");
                format!("Over the {rows} {noun} of {over}, {stated}.")
            }
        })
    }
}

impl Engine {
    /// Puts the plan's figures before a quoted answer. `false` if the table refuses the query.
    pub(super) async fn lead_with_figures(
        &self,
        tables: &TableSet,
        plan: &Plan,
        answer: &mut Answer,
    ) -> Result<bool, EngineError> {
        let reckoning = &plan.reckoning;
        let run = async |sql: String, rows| self.sql(tables, &plan.text(sql), rows).await;
        let counted = run(reckoning.select(ROW_COUNT), 1).await?;
        let (result, count) = match (run(reckoning.sql(), GROUPS_SHOWN).await?, counted) {
            (Ok(result), Ok(count)) => (result, count),
            (Err(error), _) | (_, Err(error)) => {
                answer.notices.push(Failed::of(tables, &error).notice());
                return Ok(false);
            }
        };
        let rows = figures_in(&count).next().ok_or(EngineError::Internal)?;
        let matching: usize = rows.value.0.expose().parse().unwrap_or_default();
        let mut figures = Vec::new();
        let mut show = |title: &str, result: Result<QueryResult, _>| {
            let widget = |result| Widget::of_rows(Shown::plain(title), result);
            answer.extras.widgets.extend(result.ok().map(widget));
        };
        if matching > 0 && reckoning.group.is_some() {
            figures.push(figure_of_all(&result));
            show("", Ok(result.clone()));
        } else if matching > 0 {
            figures.extend(figures_in(&result));
            if reckoning.is_ranked() || !reckoning.conditions.is_empty() {
                show("Matching rows", run(reckoning.rows(), ROWS_SHOWN).await?);
            } else if let Some(parts) = &plan.parts {
                show("In each table", run(reckoning.sql_by(Some(parts)), GROUPS_SHOWN).await?);
            }
        }
        // A few rows that a search found would only distract from a figure over all of them.
        answer.citations.retain(|quote| !matches!(quote.spot, Spot::Row { .. }));
        answer.lead_with(&plan.lead(&figures, rows.value.0.expose()));
        if !figures.contains(&rows) {
            figures.push(rows);
            answer.extras.workings.merge(Workings::of(&count));
        }
        answer.figures.extend(figures);
        answer.extras.workings.merge(Workings::of(&result));
        answer.notices.extend(plan.notice().into_iter().chain(result.notices));
        Ok(true)
    }
}

/// A line for each row, for a note or a program that draws no widget.
fn figure_of_all(result: &QueryResult) -> Figure {
    let line = |row: &Vec<Cell>| {
        Untrusted::join(&row.iter().map(|cell| cell.shown().0).collect::<Vec<_>>(), " | ")
    };
    let mut lines: Vec<_> = result.rows.iter().map(line).collect();
    lines.extend((result.total_rows > lines.len()).then(|| result.sql.0.derive("…")));
    Figure {
        value: Untrusted::join(&lines, "\n").into(),
        sql: result.sql.clone(),
        sources: result.sources.clone(),
    }
}

/// One for each value in a result's first row.
pub(super) fn figures_in(result: &QueryResult) -> impl Iterator<Item = Figure> {
    result.rows.iter().take(1).flatten().map(|cell| Figure {
        value: cell.shown(),
        sql: result.sql.clone(),
        sources: result.sources.clone(),
    })
}
