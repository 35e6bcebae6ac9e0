//! Cuts a document's admitted text into passages.

use std::ops::Range;

use lazaret_read::{BlockKind, Document, Spot};
use lazaret_store::{Admission, NewPassage, Sentence};
use unicode_segmentation::UnicodeSegmentation;

use super::terms::terms;

const PASSAGE_BYTES: usize = 800;

/// Nothing that `admission` leaves out is in any passage, as text, heading or header.
pub(crate) fn passages(document: &Document, admission: &Admission) -> Vec<NewPassage> {
    let mut packer = Packer { document, admission, heading: String::new(), passages: Vec::new() };
    for (block, index) in document.blocks.iter().zip(0..) {
        match block.kind {
            BlockKind::Furniture => {}
            BlockKind::Table(table) => packer.add_table(table),
            BlockKind::Heading(_) => {
                let kept = packer.uncut(Spot::Block(index), &block.text);
                packer.heading =
                    kept.into_iter().filter_map(|range| block.text.get(range)).collect();
                packer.add_prose(Spot::Block(index), &block.text);
            }
            _ => packer.add_prose(Spot::Block(index), &block.text),
        }
    }
    packer.heading.clear();
    for (span, index) in document.hidden.iter().zip(0..).filter(|_| admission.hidden) {
        packer.add_prose(Spot::Hidden(index), &span.text);
    }
    for passage in &mut packer.passages {
        passage.terms = terms(&format!("{} {}", passage.header, passage.text)).join(" ");
    }
    packer.passages
}

struct Packer<'a> {
    document: &'a Document,
    admission: &'a Admission,
    heading: String,
    passages: Vec<NewPassage>,
}

impl Packer<'_> {
    fn add_prose(&mut self, spot: Spot, text: &str) {
        for range in self.uncut(spot, text) {
            let part = text.get(range.clone()).unwrap_or_default();
            for (offset, sentence) in part.split_sentence_bound_indices() {
                self.add(spot, range.start + offset, sentence.trim_end(), "");
            }
        }
    }

    /// A row with a flagged cell is left out whole.
    fn add_table(&mut self, index: u32) {
        let Some(table) = self.document.table(index) else { return };
        let cut_cells =
            self.admission.cuts.iter().filter(|cut| matches!(cut.spot, Spot::Cell { .. }));
        let flagged: Vec<_> = cut_cells.filter_map(|cut| self.document.text_at(cut.spot)).collect();
        let mut header = String::new();
        for (row, number) in table.rows().zip(0..) {
            if !row.cells().any(|cell| flagged.iter().any(|text| text == cell.stored)) {
                self.add(Spot::Row { table: index, row: number }, 0, &row.line(), &header);
                if header.is_empty() {
                    header = row.line();
                }
            }
        }
    }

    fn uncut(&self, spot: Spot, text: &str) -> Vec<Range<usize>> {
        let mut cuts: Vec<_> = self.admission.cuts.iter().filter(|cut| cut.spot == spot).collect();
        cuts.sort_by_key(|cut| cut.range.start);
        let (mut kept, mut start) = (Vec::new(), 0);
        for cut in cuts {
            kept.push(start..cut.range.start.max(start));
            start = start.max(cut.range.end);
        }
        kept.push(start..text.len());
        kept
    }

    fn add(&mut self, spot: Spot, offset: usize, text: &str, header: &str) {
        if text.trim().is_empty() {
            return;
        }
        let place = self.document.place_of(spot);
        let fits = |passage: &NewPassage| {
            passage.text.len() + text.len() <= PASSAGE_BYTES
                && (passage.heading.as_str(), passage.header.as_str()) == (&self.heading, header)
                && passage.sentences.last().is_some_and(|last| last.place.page() == place.page())
        };
        if !self.passages.last().is_some_and(fits) {
            let (heading, header) = (self.heading.clone(), header.to_owned());
            self.passages.push(NewPassage { heading, header, ..NewPassage::default() });
        }
        let Some(passage) = self.passages.last_mut() else { return };
        if let Some(last) = passage.sentences.last() {
            passage.text.push(if last.spot == spot { ' ' } else { '\n' });
        }
        let range = passage.text.len()..passage.text.len() + text.len();
        passage.text.push_str(text);
        passage.sentences.push(Sentence { range, spot, offset, place });
    }
}
