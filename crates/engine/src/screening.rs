//! Screens every text of a document, and says where each finding stands.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;
use lazaret_guard::screen::{Exposure, Finding, Weight, fingerprint, screen, screen_formula};
use lazaret_read::{BlockKind, CellKind, Document, HiddenReason, Sight, Spot, Table, TextKey};
use lazaret_store::Flag;

use crate::Engine;

/// Changes whenever the screen does, or the way in which this file feeds it.
pub(crate) const FINGERPRINT: u64 = fingerprint(&[include_str!("screening.rs")]);

impl Engine {
    /// Whether words from a chat, which may well ask things of a model, look planted even so.
    pub(crate) fn looks_planted_in_chat(&self, text: &str) -> bool {
        self.settings.screen
            && screen(text, Exposure::Chat).iter().any(|it| it.weight == Weight::Quarantine)
    }
}

/// Screens a file's name and all that it holds, but not its members, which are sources of their own.
pub fn screen_document(name: &str, document: &Document) -> Vec<Flag> {
    let mut flags = Vec::new();
    screen_labels(name, document, &mut flags);
    screen_body(document, &mut flags);
    screen_hidden(document, &mut flags);
    for (index, formula) in (0..).zip(&document.formulas) {
        flags.extend(flags_at(Spot::Formula(index), screen_formula(&formula.text)));
    }
    // Of two flags on the same words, the graver one stays.
    flags.sort_by_key(|flag| (flag.spot, flag.range.start, std::cmp::Reverse(flag.weight)));
    flags.dedup_by(|later, kept| {
        later.spot == kept.spot && later.range.end <= kept.range.end && later.weight <= kept.weight
    });
    flags
}

fn screen_labels(name: &str, document: &Document, flags: &mut Vec<Flag>) {
    // File names join their words with signs. A space is as long, so ranges still fit.
    let words = name.replace(['-', '+', '.'], " ").replace(['/', '\\'], "\t");
    flags.extend(flags_at(Spot::Name, screen(&words, Exposure::Visible)));
    let mut metadata = Run::new(Exposure::Hidden, flags);
    for (index, field) in (0..).zip(&document.metadata) {
        metadata.push(Spot::Metadata(index), "\t", &field.value);
    }
    metadata.finish();
}

fn screen_body(document: &Document, flags: &mut Vec<Flag>) {
    let mut cells = Cells::default();
    let mut body = Run::new(Exposure::Visible, flags);
    let mut unplaced = vec![true; document.tables.len()];
    for (index, block) in (0..).zip(&document.blocks) {
        match block.kind {
            BlockKind::Table(table) => {
                if unplaced.get_mut(table as usize).is_some_and(std::mem::take) {
                    cells.push_table(&mut body, document, table);
                }
            }
            BlockKind::Code => {
                body.push(Spot::Block(index), "\n\n```\n", &block.text);
                body.text.push_str("\n```");
            }
            BlockKind::ListItem(_) => body.push(Spot::Block(index), "\n- ", &block.text),
            _ => body.push(Spot::Block(index), "\n\n", &block.text),
        }
    }
    for (table, _) in (0..).zip(unplaced).filter(|(_, unplaced)| *unplaced) {
        cells.push_table(&mut body, document, table);
    }
    body.finish();

    let mut downwards = Run::new(Exposure::Visible, flags);
    for (spot, separator, value) in cells.downwards {
        downwards.push(spot, separator, value);
    }
    downwards.finish();

    let mut unseen = Run::new(Exposure::Hidden, flags);
    for (spot, value) in cells.unseen {
        unseen.push(spot, "\t", value);
    }
    unseen.finish();
}

fn screen_hidden(document: &Document, flags: &mut Vec<Flag>) {
    let spans = || (0..).zip(&document.hidden);
    // All spans are read together, and then those that have no everyday use, more strictly.
    for exposure in [Exposure::Aside, Exposure::Hidden] {
        let mut run = Run::new(exposure, flags);
        for (index, span) in
            spans().filter(|(_, span)| exposure == Exposure::Aside || !is_aside(span.reason))
        {
            run.push(Spot::Hidden(index), "\n\n", &span.text);
        }
        run.finish();
    }
}

/// Whether people use such text to leave each other orders.
fn is_aside(reason: HiddenReason) -> bool {
    use HiddenReason::{Comment, HiddenSlide, SpeakerNotes, TrackedDeletion};
    matches!(reason, Comment | HiddenSlide | SpeakerNotes | TrackedDeletion)
}

fn flags_at(spot: Spot, findings: Vec<Finding>) -> impl Iterator<Item = Flag> {
    findings.into_iter().map(move |Finding { kind, range, weight }| Flag {
        spot,
        range,
        kind,
        weight,
    })
}

/// The distinct values of a document's cells.
#[derive(Default)]
struct Cells<'a> {
    /// Where each value first stands, and whether it was screened as unseen text.
    known: HashMap<TextKey<'a>, (Spot, bool)>,
    unseen: Vec<(Spot, &'a str)>,
    /// Values that may be one sentence running down a column, each with the separator before it.
    downwards: Vec<(Spot, &'static str, &'a str)>,
}

impl<'a> Cells<'a> {
    fn push_table(&mut self, body: &mut Run<'_>, document: &'a Document, index: u32) {
        let Some(table) = document.table(index) else { return };
        if table.hidden {
            self.unseen.push((Spot::TableName(index), &table.name));
        } else {
            body.push(Spot::TableName(index), "\n\n", &table.name);
        }
        let mut follows_new_value = false;
        let mut columns = BTreeMap::<_, Vec<_>>::new();
        texts_of(table, index).for_each(|(spot, value, sight)| {
            let is_unseen = sight != Sight::Seen;
            let (first, is_new) = match self.known.get_mut(&value.into()) {
                Some((first, was_unseen)) => {
                    (*first, is_unseen && !std::mem::replace(was_unseen, true))
                }
                None => {
                    body.flags.extend(flags_at(spot, screen_formula(value)));
                    self.known.insert(value.into(), (spot, is_unseen));
                    (spot, true)
                }
            };
            // A sentence that runs on through the cells may well repeat a word.
            let runs_on =
                follows_new_value && value.len() < 12 && value.starts_with(char::is_lowercase);
            follows_new_value = is_new;
            match (is_new || runs_on, is_unseen) {
                (true, true) => self.unseen.push((first, value)),
                (true, false) => {
                    body.push(first, "\t", value);
                    if let Spot::Cell { column, .. } = spot {
                        columns.entry(column).or_default().push((first, value));
                    }
                }
                (false, _) => {}
            }
        });
        // Reading by rows has already joined the words of a lone column.
        if columns.len() > 1 {
            columns.values().for_each(|column| self.push_column(column));
        }
    }

    fn push_column(&mut self, column: &[(Spot, &'a str)]) {
        let sentences = column.chunk_by(|_, (_, below)| below.starts_with(char::is_lowercase));
        // A list of single words, such as names or addresses, is no sentence.
        let is_split = |cells: &&[(Spot, &str)]| {
            cells.len() > 1 && cells.iter().any(|(_, value)| value.contains(' '))
        };
        for cells in sentences.filter(is_split) {
            let separators = std::iter::once("\n\n").chain(std::iter::repeat("\t"));
            let pieces = cells.iter().zip(separators);
            self.downwards.extend(pieces.map(|(&(spot, value), before)| (spot, before, value)));
        }
    }
}

/// The cells that could be words, row by row.
fn texts_of(table: &Table, index: u32) -> impl Iterator<Item = (Spot, &str, Sight)> {
    (0..).zip(table.rows()).flat_map(move |(row, cells)| {
        (0..)
            .zip(cells.cells())
            .filter(|(_, cell)| cell.kind == CellKind::Text && could_be_language(cell.stored))
            .map(move |(column, cell)| {
                (Spot::Cell { table: index, row, column }, cell.stored, cell.sight)
            })
    })
}

/// Numbers, dates and short codes cannot be. Anything long may be encoded words.
fn could_be_language(value: &str) -> bool {
    const LONGEST_CODE: usize = 36;
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
    value.len() > LONGEST_CODE
        || (has(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii())
            && (has(|byte| matches!(byte, b' ' | b'(' | b'|' | b'%')) || !has(u8::is_ascii_digit)))
}

/// Neighbouring texts, screened as one so that an instruction split among them is still found.
struct Run<'a> {
    exposure: Exposure,
    text: String,
    pieces: Vec<(Spot, Range<usize>)>,
    flags: &'a mut Vec<Flag>,
}

impl<'a> Run<'a> {
    fn new(exposure: Exposure, flags: &'a mut Vec<Flag>) -> Self {
        Self { exposure, text: String::new(), pieces: Vec::new(), flags }
    }

    fn push(&mut self, spot: Spot, separator: &str, text: &str) {
        self.text.push_str(separator);
        self.pieces.push((spot, self.text.len()..self.text.len() + text.len()));
        self.text.push_str(text);
    }

    fn finish(self) {
        for Finding { kind, range, weight } in screen(&self.text, self.exposure) {
            let first = self.pieces.partition_point(|(_, piece)| piece.end <= range.start);
            let touched =
                self.pieces.iter().skip(first).take_while(|(_, piece)| piece.start < range.end);
            self.flags.extend(touched.filter(|(_, piece)| !piece.is_empty()).map(
                |(spot, piece)| {
                    let start = range.start.saturating_sub(piece.start);
                    Flag {
                        spot: *spot,
                        range: start..range.end.min(piece.end) - piece.start,
                        kind,
                        weight,
                    }
                },
            ));
        }
    }
}
