//! Charts, figures, cards and tables that a writer may ask for.
//!
//! The writer gives a kind, some words and references. Every number is taken from a result by code,
//! every text passes the verifier, and there is no field for a colour or for markup.

use lazaret_guard::Untrusted;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Cell, QueryResult};
use crate::Shown;
use crate::answer::Extras;
use crate::answer::extras::Extra;
use crate::answer::verify::Verifier;
use crate::evidence::Computed;

const MOST_WIDGETS: usize = 6;
const MOST_FIGURES: usize = 6;
const MOST_TABS: usize = 6;
const MOST_SIDES: usize = 4;
const LONGEST_TEXT: usize = 2000;

pub(super) const EXTRA: Extra = Extra {
    tag: "widget",
    wording: r#"If a display would help, end with a ```widget block holding one of these:
{"type":"chart","kind":"bar|line|area|pie","title":"","result":"R1"} (column 1 labels the others)
{"type":"table","title":"","result":"R1"}
{"type":"figures","figures":[{"label":"","value":"R1.1.2"}]}
{"type":"card","title":"","text":""}
{"type":"comparison","title":"","sides":[{"title":"","text":""}]}
{"type":"tabs","tabs":[{"title":"","widget":{}}]}"#,
    accept,
};

/// Something to draw beside an answer. A cell or a name from a result is plain text; a title or a
/// card's text is Markdown as the answer's own is.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Widget {
    /// The first column holds labels, and each other one a series of numbers.
    Chart {
        kind: ChartKind,
        title: Shown,
        data: Data,
    },
    Table {
        title: Shown,
        data: Data,
    },
    Figures {
        figures: Vec<Headline>,
    },
    Card(Card),
    Comparison {
        title: Shown,
        sides: Vec<Card>,
    },
    /// No tab holds tabs.
    Tabs {
        tabs: Vec<Tab>,
    },
    /// What the writer gave in place of a valid widget. Nothing has checked it: show it folded,
    /// as plain text.
    Inert {
        text: Shown,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChartKind {
    Bar,
    Line,
    Area,
    Pie,
}

/// A result's rows.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Data {
    pub columns: Vec<Shown>,
    pub rows: Vec<Vec<Cell>>,
    /// A table may hold only the first of them. A chart holds all.
    pub total_rows: usize,
    pub sql: Shown,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Headline {
    pub label: Shown,
    pub value: Cell,
    pub sql: Shown,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Card {
    pub title: Shown,
    pub text: Shown,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Tab {
    pub title: Shown,
    pub widget: Widget,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
enum Request {
    Chart {
        kind: ChartKind,
        #[serde(default)]
        title: String,
        result: String,
    },
    Table {
        #[serde(default)]
        title: String,
        result: String,
    },
    Figures {
        figures: Vec<HeadlineRequest>,
    },
    Card {
        title: String,
        text: String,
    },
    Comparison {
        #[serde(default)]
        title: String,
        sides: Vec<CardRequest>,
    },
    Tabs {
        tabs: Vec<TabRequest>,
    },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct HeadlineRequest {
    label: String,
    value: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CardRequest {
    title: String,
    text: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TabRequest {
    title: String,
    widget: Request,
}

fn accept(body: &Untrusted, verifier: &mut Verifier<'_>, extras: &mut Extras) {
    if extras.widgets.len() < MOST_WIDGETS {
        let request = serde_json::from_str(body.expose()).ok();
        let widget = request.and_then(|request| Builder(verifier).widget(request));
        let start = body.slice(0..body.expose().floor_char_boundary(LONGEST_TEXT));
        extras
            .widgets
            .push(widget.unwrap_or(Widget::Inert { text: start.unwrap_or_default().into() }));
    }
}

impl Widget {
    pub(super) fn of_rows(title: Shown, result: QueryResult) -> Self {
        let QueryResult { columns, rows, total_rows, sql, .. } = result;
        Self::Table { title, data: Data { columns, rows, total_rows, sql } }
    }
}

/// Each method gives `None` if any part of a request is not valid.
struct Builder<'a, 'v>(&'a mut Verifier<'v>);

impl<'v> Builder<'_, 'v> {
    fn widget(&mut self, request: Request) -> Option<Widget> {
        Some(match request {
            Request::Chart { kind, title, result } => {
                let data = self.data(&result).filter(|data| can_chart(kind, data))?;
                Widget::Chart { kind, title: self.text(&title)?, data }
            }
            Request::Table { title, result } => {
                Widget::Table { data: self.data(&result)?, title: self.text(&title)? }
            }
            Request::Figures { figures } => {
                Widget::Figures { figures: self.each(figures, MOST_FIGURES, Self::headline)? }
            }
            Request::Card { title, text } => Widget::Card(self.card(CardRequest { title, text })?),
            Request::Comparison { title, sides } if sides.len() > 1 => Widget::Comparison {
                title: self.text(&title)?,
                sides: self.each(sides, MOST_SIDES, Self::card)?,
            },
            Request::Comparison { .. } => return None,
            Request::Tabs { tabs } => Widget::Tabs { tabs: self.each(tabs, MOST_TABS, Self::tab)? },
        })
    }

    fn each<R, T>(
        &mut self,
        requests: Vec<R>,
        most: usize,
        build: fn(&mut Self, R) -> Option<T>,
    ) -> Option<Vec<T>> {
        (1..=most).contains(&requests.len()).then_some(())?;
        requests.into_iter().map(|request| build(self, request)).collect()
    }

    fn text(&mut self, text: &str) -> Option<Shown> {
        match text.trim() {
            "" => Some(Shown::default()),
            text if text.len() <= LONGEST_TEXT => self.0.verified(text),
            _ => None,
        }
    }

    fn card(&mut self, CardRequest { title, text }: CardRequest) -> Option<Card> {
        Some(Card { title: self.text(&title)?, text: self.text(&text)? })
    }

    fn tab(&mut self, TabRequest { title, widget }: TabRequest) -> Option<Tab> {
        (!matches!(widget, Request::Tabs { .. })).then_some(())?;
        Some(Tab { title: self.text(&title)?, widget: self.widget(widget)? })
    }

    /// The result that `R2` or `R2.1.3` names, and the positions after it, from 0.
    fn result(&self, reference: &str) -> Option<(&'v Computed, Vec<usize>)> {
        let numbers = reference.trim_matches(['{', '}', ' ']).strip_prefix('R')?.split('.');
        let mut positions = numbers.map(|number| number.parse::<usize>().ok()?.checked_sub(1));
        Some((self.0.results().get(positions.next()??)?, positions.collect::<Option<_>>()?))
    }

    fn data(&self, reference: &str) -> Option<Data> {
        let (result, _) = self.result(reference).filter(|(_, positions)| positions.is_empty())?;
        Some(Data {
            columns: result.columns.iter().map(Shown::from).collect(),
            rows: result.rows.iter().map(|row| row.iter().map(cell).collect()).collect(),
            total_rows: result.total_rows,
            sql: (&result.query).into(),
        })
    }

    fn headline(&mut self, HeadlineRequest { label, value }: HeadlineRequest) -> Option<Headline> {
        let (result, positions) = self.result(&value)?;
        let value = match (positions.as_slice(), result.rows.as_slice()) {
            (&[row, column], rows) => rows.get(row)?.get(column)?,
            ([], [only]) if only.len() == 1 => only.first()?,
            _ => return None,
        };
        Some(Headline {
            label: self.text(&label)?,
            value: cell(value),
            sql: (&result.query).into(),
        })
    }
}

/// Text that is exactly how a number is written, as `7` is and `007` is not, is that number.
fn cell(value: &Untrusted) -> Cell {
    let text = value.expose();
    match (text.parse::<i64>(), text.parse::<f64>()) {
        _ if text.is_empty() => Cell::Null,
        (Ok(number), _) if number.to_string() == text => Cell::Integer(number),
        (Err(_), Ok(number)) if number.is_finite() && text.contains('.') => Cell::Real(number),
        _ => Cell::Text(value.into()),
    }
}

/// A chart of some of the rows, or a pie with a negative slice, would mislead.
fn can_chart(kind: ChartKind, data: &Data) -> bool {
    let width = data.rows.first().map_or(0, Vec::len);
    let fits = |cell: &Cell| match kind {
        ChartKind::Pie => cell.as_number().is_some_and(|number| number >= 0.0),
        _ => !matches!(cell, Cell::Text(_)),
    };
    data.rows.len() == data.total_rows
        && (width == 2 || (width > 2 && kind != ChartKind::Pie))
        && data.rows.iter().all(|row| row.len() == width && row.iter().skip(1).all(fits))
}
