//! Cuts a document's admitted text into passages.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use lazaret_read::{BlockKind, Document, Row, Spot};
use lazaret_store::{Admission, NewPassage, Sentence};
use rayon::prelude::*;

use super::language::Language;
use super::{sentences, terms};

/// A paragraph up to this [`size`] stays whole.
const PROSE_SIZE: usize = 1100;
/// Shorter paragraphs are joined, up to this size.
const JOINED_SIZE: usize = 700;
const ROWS_BYTES: usize = 700;
/// The most that a heading, a page's title or a table's title adds to each passage under it.
const CONTEXT_BYTES: usize = 200;
const HEADER_BYTES: usize = 2000;
/// Beyond its first rows, a table's vectors would all be alike.
const EMBEDDED_ROWS: u32 = 100;
/// Tables longer than this are for SQL, and indexing their every row would hold that up.
pub(super) const SEARCHED_ROWS: u32 = 20_000;
/// The language is judged anew for each run of this many passages.
const LANGUAGE_RUN: usize = 12;
const LANGUAGE_SAMPLE_BYTES: usize = 1500;

/// Nothing that `admission` leaves out is in any passage, as text, heading, context or header.
pub(crate) fn passages(document: &Document, admission: &Admission) -> Vec<NewPassage> {
    let mut packer = Packer::new(document, admission);
    for (block, index) in document.blocks.iter().zip(0..) {
        let spot = Spot::Block(index);
        match block.kind {
            BlockKind::Furniture => {}
            BlockKind::Table(table) => packer.add_table(table),
            BlockKind::Heading(level) => packer.add_heading(spot, level, &block.text),
            _ => packer.add_prose(spot, &block.text),
        }
    }
    packer.headings.clear();
    for (span, index) in document.hidden.iter().zip(0..).filter(|_| admission.hidden) {
        packer.open = false;
        packer.add_prose(Spot::Hidden(index), &span.text);
    }
    let Packer { mut passages, language, .. } = packer;
    passages.par_chunks_mut(LANGUAGE_RUN).for_each_init(HashMap::default, |stems, run| {
        let prose = run.iter().filter(|passage| passage.header.is_empty());
        let longest = prose.map(|passage| &passage.text).max_by_key(|text| text.len());
        let longest = longest.filter(|text| text.len() > CONTEXT_BYTES);
        let language = longest.and_then(|text| Language::of(text)).unwrap_or(language);
        for passage in run {
            add_terms(passage, language, stems.entry(language).or_default());
        }
    });
    passages
}

fn add_terms(passage: &mut NewPassage, language: Language, stems: &mut HashMap<String, String>) {
    passage.language = language.code().into();
    for text in [&passage.context, &passage.header, &passage.text] {
        terms::each_word(text, |word| {
            // Figures don't count as length, or a table could never compete with prose.
            if word.starts_with(char::is_numeric) {
                passage.terms.push_str(word);
            } else {
                passage.length += 1;
                if !stems.contains_key(word) {
                    stems.insert(word.into(), language.stem(word).into());
                }
                passage.terms.extend(stems.get(word).map(String::as_str));
            }
            passage.terms.push(' ');
        });
    }
}

/// The language of a sample from all through the document.
fn language_of(document: &Document) -> Language {
    let prose = document.blocks.iter().map(|block| block.text.clone());
    let rows = document.tables.iter().flat_map(|table| table.rows().take(3).map(|row| row.line()));
    let (prose, rows) = (prose.step_by(document.blocks.len() / 40 + 1), rows.take(12));
    let mut texts: Vec<_> = prose.chain(rows).collect();
    texts.sort_by_key(|text| std::cmp::Reverse(text.len()));
    let share = LANGUAGE_SAMPLE_BYTES / texts.len().clamp(1, 10);
    let sample: Vec<_> = texts.iter().take(10).map(|text| clip(text, share)).collect();
    Language::of(&sample.join(" ")).unwrap_or(Language::ENGLISH)
}

/// In letters, of which a Chinese or Japanese character is worth three.
pub(super) fn size(text: &str) -> usize {
    text.chars().map(|letter| if terms::is_unspaced(letter) { 3 } else { 1 }).sum()
}

pub(super) fn clip(text: &str, bytes: usize) -> &str {
    text.get(..text.floor_char_boundary(bytes)).unwrap_or(text)
}

struct Packer<'a> {
    document: &'a Document,
    language: Language,
    cuts: HashMap<Spot, Vec<Range<usize>>>,
    flagged_cells: HashSet<String>,
    /// The headings in force, outermost first, with their levels.
    headings: Vec<(u8, String)>,
    page: PageTitle,
    passages: Vec<NewPassage>,
    /// Whether the last passage is prose that more may join.
    open: bool,
    /// Whether it holds nothing but headings so far.
    only_headings: bool,
}

/// The short lines that a page opens with. They often say what its tables are.
#[derive(Default)]
struct PageTitle {
    number: Option<u32>,
    text: String,
    complete: bool,
}

impl<'a> Packer<'a> {
    fn new(document: &'a Document, admission: &Admission) -> Self {
        let mut cuts = HashMap::<_, Vec<_>>::default();
        let mut flagged_cells = HashSet::default();
        for cut in &admission.cuts {
            cuts.entry(cut.spot).or_default().push(cut.range.clone());
            if matches!(cut.spot, Spot::Cell { .. }) {
                flagged_cells.extend(document.text_at(cut.spot).map(String::from));
            }
        }
        cuts.values_mut().for_each(|ranges| ranges.sort_by_key(|range| range.start));
        let (headings, page, passages, open, only_headings) = Default::default();
        let language = language_of(document);
        Self {
            document,
            language,
            cuts,
            flagged_cells,
            headings,
            page,
            passages,
            open,
            only_headings,
        }
    }

    fn add_heading(&mut self, spot: Spot, level: u8, text: &str) {
        let kept = self.uncut(spot, text).into_iter().filter_map(|range| text.get(range));
        let heading = clip(kept.collect::<String>().trim(), CONTEXT_BYTES).to_owned();
        self.headings.retain(|(outer, _)| *outer < level);
        self.open &= self.only_headings;
        self.add_prose(spot, text);
        if let Some(passage) = self.passages.last_mut().filter(|_| self.open) {
            passage.heading.clone_from(&heading);
        }
        self.headings.push((level, heading));
        self.only_headings = true;
    }

    fn add_prose(&mut self, spot: Spot, text: &str) {
        let place = self.document.place_of(spot);
        self.turn_to(place.page());
        for part in self.uncut(spot, text) {
            let kept = text.get(part.clone()).unwrap_or_default();
            let so_far = self.passages.last().map_or(0, |passage| size(&passage.text));
            // A title stays with what follows it, however long that is.
            self.open &= so_far + size(kept) <= JOINED_SIZE || so_far <= CONTEXT_BYTES;
            let share = kept.len() / size(kept).div_ceil(PROSE_SIZE).max(1);
            let (mut taken, mut end_before) = (0, None);
            for range in sentences::split(kept, self.language) {
                self.open &= taken == 0 || taken + range.len() / 2 <= share;
                if !self.open {
                    self.start(String::new(), String::new());
                    (self.open, taken, end_before) = (true, 0, None);
                }
                // Within a paragraph the spacing is kept, so that two sentences are one exact quote.
                let gap = end_before.and_then(|end| kept.get(end..range.start));
                let sentence = kept.get(range.clone()).unwrap_or_default();
                self.append(gap.unwrap_or("\n"), sentence, spot, part.start + range.start);
                (taken, end_before) = (taken + range.len(), Some(range.end));
            }
            let is_title =
                self.page.text.len() + kept.len() < CONTEXT_BYTES && !kept.ends_with('.');
            self.page.complete |= !is_title;
            if !self.page.complete {
                self.page.text.extend([kept, "\n"]);
            }
        }
        self.only_headings = false;
    }

    fn add_table(&mut self, index: u32) {
        let Some(table) = self.document.table(index) else { return };
        let spot = |row| Spot::Row { table: index, row };
        self.turn_to(table.place_of(0, 0).page());
        self.page.complete = true;
        let name = (!self.cuts.contains_key(&Spot::TableName(index))).then_some(&table.name);
        let caption = format!("{}\n{}", self.lead_in(), name.map_or("", |name| clip(name, 100)));
        let mut regions =
            lazaret_tables::outline_of_first(table, SEARCHED_ROWS).into_iter().peekable();
        let (mut title, mut header, mut room) = (caption.clone(), String::new(), 0);
        for (row, number) in table.rows().zip(0..SEARCHED_ROWS) {
            if let Some(region) = regions.next_if(|region| region.header_rows.start <= number) {
                let line = |row| self.line(spot(row), table.row(row as usize)?);
                let lines: Vec<_> = region.header_rows.filter_map(line).collect();
                header = clip(&lines.join("\n"), HEADER_BYTES).to_owned();
                // The title is read from the cells, so it may be text that was flagged.
                let own_title = if self.cuts.is_empty() { &region.title } else { "" };
                (title, room) = (format!("{caption}\n{}", clip(own_title, CONTEXT_BYTES)), 0);
            }
            let Some(line) = self.line(spot(number), row) else { continue };
            let page = table.place_of(number, 0).page();
            if line.len() > room || page != self.page.number {
                self.turn_to(page);
                self.start(title.clone(), header.clone()).wants_vector = number < EMBEDDED_ROWS;
                room = ROWS_BYTES;
            }
            room = room.saturating_sub(line.len());
            self.append("\n", &line, spot(number), 0);
        }
        if let Some(last) = self.passages.last_mut() {
            last.rows_left_out += (table.height() as u32).saturating_sub(SEARCHED_ROWS);
        }
        (self.open, self.only_headings) = (false, false);
    }

    /// A row with a flagged cell is left out whole.
    fn line(&self, spot: Spot, row: Row<'_>) -> Option<String> {
        let flagged = self.cuts.contains_key(&spot)
            || row.cells().any(|cell| self.flagged_cells.contains(cell.stored));
        Some(row.line()).filter(|line| !flagged && !line.trim().is_empty())
    }

    /// The last words before a table, which are its caption if it has one.
    fn lead_in(&self) -> &str {
        let Some(passage) = self.passages.last().filter(|_| self.open) else { return "" };
        let mut starts = passage.sentences.iter().map(|sentence| sentence.range.start);
        let start = starts.find(|start| passage.text.len() - start <= CONTEXT_BYTES);
        start.and_then(|start| passage.text.get(start..)).unwrap_or_default()
    }

    fn turn_to(&mut self, number: Option<u32>) {
        if number != self.page.number {
            self.page = PageTitle { number, ..PageTitle::default() };
            self.open = false;
        }
        self.page.complete |= number.is_none();
    }

    fn start(&mut self, title: String, header: String) -> &mut NewPassage {
        let headings =
            self.headings.iter().rev().take(3).rev().map(|(_, heading)| heading.as_str());
        let mut lines = Vec::new();
        for line in headings.chain(self.page.text.lines()).chain(title.lines()).map(str::trim) {
            if !line.is_empty() && !lines.contains(&line) {
                lines.push(line);
            }
        }
        let heading = self.headings.last().map(|(_, heading)| heading.clone()).unwrap_or_default();
        let context = lines.join("\n");
        let passage = NewPassage { heading, context, header, ..NewPassage::default() };
        self.passages.push_mut(NewPassage { wants_vector: true, ..passage })
    }

    fn append(&mut self, gap: &str, text: &str, spot: Spot, offset: usize) {
        let Some(passage) = self.passages.last_mut() else { return };
        if !passage.text.is_empty() {
            passage.text.push_str(gap);
        }
        let range = passage.text.len()..passage.text.len() + text.len();
        passage.text.push_str(text);
        passage.sentences.push(Sentence {
            range,
            spot,
            offset,
            place: self.document.place_of(spot),
        });
    }

    fn uncut(&self, spot: Spot, text: &str) -> Vec<Range<usize>> {
        let (mut kept, mut start) = (Vec::new(), 0);
        for cut in self.cuts.get(&spot).into_iter().flatten() {
            kept.push(start..cut.start.max(start));
            start = start.max(cut.end);
        }
        kept.push(start..text.len());
        kept
    }
}
