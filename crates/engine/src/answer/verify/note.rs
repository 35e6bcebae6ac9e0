//! A proposed note passes the same checks as an answer, under citation numbers of its own.

use std::collections::BTreeMap;

use lazaret_guard::note::{Handle, Proposal};
use lazaret_guard::{Origins, Untrusted};

use super::{Setting, Verifier, inert, without_citations};
use crate::answer::extras::{Extra, Extras};
use crate::answer::pieces::{Cutter, Piece};
use crate::answer::wording;
use crate::notes::{Drafted, Verified, one_line};

/// A writer that was not asked for a note is not told of them. What it proposes still meets the gate.
pub(in crate::answer) fn note_block(is_asked_for: bool) -> Extra {
    Extra { tag: "note", wording: wording::when(is_asked_for, wording::NOTE), accept }
}

fn accept(json: &Untrusted, verifier: &mut Verifier<'_>, extras: &mut Extras) {
    let proposal = Proposal::parse(json.expose()).ok();
    let own = Verifier::new(verifier.sheet, verifier.question, verifier.origins.clone());
    let verified = proposal.and_then(|proposal| own.note(&proposal));
    // The answer carries the note, so it must be erased with whatever the note quotes.
    for citation in verified.iter().flat_map(|note| &note.citations) {
        verifier.number_of(citation);
    }
    extras.drafted_notes.push(Drafted {
        json: json.clone(),
        supplied: verifier.supplied(),
        verified,
    });
}

impl Verifier<'_> {
    fn supplied(&self) -> BTreeMap<Handle, Origins> {
        let results = self.sheet.results.iter().zip(1..);
        let mut supplied: BTreeMap<_, _> =
            results.map(|(result, number)| (Handle::Result(number), result.origins())).collect();
        for excerpt in &self.sheet.excerpts {
            supplied
                .entry(Handle::Source(excerpt.handle() as u64))
                .or_default()
                .insert(excerpt.revision());
        }
        supplied
    }

    fn note(mut self, proposal: &Proposal) -> Option<Verified> {
        // Only the figures that the note uses are listed under it.
        self.figures.clear();
        let title = self.check(&one_line(&proposal.title), Setting::default()).ok()?;
        let title = inert(&one_line(&without_citations(&title.text)));
        let (mut lines, mut corrected) = (Vec::<(String, Vec<String>)>::new(), 0);
        let pieces = unfenced(&proposal.body);
        let items = pieces.iter().filter(|piece| piece.is_an_item()).count();
        let mut listed = None;
        for piece in pieces {
            match (piece, lines.last_mut()) {
                (Piece::Line { marker, is_an_item }, _) => {
                    listed = (!is_an_item && items > 0).then_some(items);
                    lines.push((marker, Vec::new()));
                }
                (Piece::Sentence(text), Some((marker, kept))) => {
                    match self
                        .check(&text, Setting { listed, is_a_block_quote: marker.contains('>') })
                    {
                        Ok(passed) => kept.push(self.publish(passed).trim().to_owned()),
                        Err(_) => {
                            corrected += 1;
                            let cited = self.valid_citations(&text);
                            kept.extend(self.quotes(&cited));
                        }
                    }
                }
                _ => {}
            }
        }
        let lines = lines.into_iter().map(|(marker, kept)| {
            if kept.is_empty() { String::new() } else { marker + &kept.join(" ") }
        });
        let mut lines: Vec<_> = lines.collect();
        lines.dedup_by(|line, before| line.is_empty() && before.is_empty());
        let body = lines.join("\n").trim().to_owned();
        if body.is_empty() {
            return None;
        }
        let (title, body) = (self.shown(title).0, self.shown(body).0);
        Some(Verified { title, body, citations: self.citations, figures: self.figures, corrected })
    }
}

/// The lines and sentences of `text`. A fence shelters nothing: what is inside is prose too.
fn unfenced(text: &str) -> Vec<Piece> {
    let opened = |piece| match piece {
        Piece::Block(_, body) => Cutter::whole(&body),
        piece => vec![piece],
    };
    Cutter::whole(text).into_iter().flat_map(opened).collect()
}
