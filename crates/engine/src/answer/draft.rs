//! An answer as it is written. Each sentence is verified before anyone sees it.

#![expect(
    clippy::disallowed_methods,
    reason = "the writer's reply is read on its way to the verifier"
)]

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::ControlFlow;

use lazaret_guard::Untrusted;

use super::extras::{Extra, Extras};
use super::pieces::{Cutter, Piece};
use super::session::Listener;
use super::verify::{Fault, Setting, Verifier, inert, without_citations};
use super::{Answer, AnswerKind, Citation, Event, Step, wording};
use crate::{Notice, NoticeKind, counted};

const LONGEST_ANSWER: usize = 60_000;
/// Small models loop. One that says the same thing this often is stopped.
const MOST_REPEATS: usize = 3;
const SHORTEST_REPEAT: usize = 25;

/// What becomes of the writer's sentences.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Verified,
    /// Each gives way to the quotes that it cites.
    QuotesOnly,
    /// There are no sources to check them against.
    PlainChat,
}

/// Who is told of the draft as it grows.
#[derive(Clone, Copy)]
pub(super) struct Watchers<'a> {
    pub listener: Listener<'a>,
    pub trace: &'a (dyn Fn(Step) + Sync),
}

pub(super) struct Draft<'a> {
    watchers: Watchers<'a>,
    verifier: Verifier<'a>,
    offered: &'a [Extra],
    mode: Mode,
    cutter: Cutter,
    /// A sentence that introduces a list, and the list so far. It waits to have its count checked.
    waiting: Vec<Piece>,
    /// The items in the latest list.
    listed: Option<usize>,
    text: String,
    /// What goes before the next sentence that is kept.
    gap: String,
    marker: String,
    heard: usize,
    said: HashMap<String, usize>,
    loops: bool,
    quoted: HashSet<usize>,
    citations_sent: usize,
    /// How many sentences were replaced or dropped, for each fault.
    faults: BTreeMap<(Fault, bool), usize>,
    is_grounded: bool,
    /// Whether the model gave any citation itself.
    cites: bool,
    abstains: bool,
    broke_off: bool,
    extras: Extras,
}

impl<'a> Draft<'a> {
    pub fn new(
        watchers: Watchers<'a>,
        verifier: Verifier<'a>,
        offered: &'a [Extra],
        mode: Mode,
    ) -> Self {
        let (cutter, waiting, listed, text, gap, marker, heard, said, quoted, citations_sent) =
            Default::default();
        let (loops, faults, is_grounded, cites, abstains, broke_off, extras) = Default::default();
        Self {
            watchers,
            verifier,
            offered,
            mode,
            cutter,
            waiting,
            listed,
            text,
            gap,
            marker,
            heard,
            said,
            loops,
            quoted,
            citations_sent,
            faults,
            is_grounded,
            cites,
            abstains,
            broke_off,
            extras,
        }
    }

    pub fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    pub fn push(&mut self, text: &Untrusted) -> ControlFlow<()> {
        let text = text.expose();
        let room = text.floor_char_boundary(LONGEST_ANSWER.saturating_sub(self.heard));
        self.heard += text.len();
        self.cutter
            .push(text.get(..room).unwrap_or_default())
            .into_iter()
            .for_each(|piece| self.take(piece));
        match self.heard > LONGEST_ANSWER || self.loops {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }

    pub fn close(&mut self, whole: bool) {
        self.cutter.close(whole).into_iter().for_each(|piece| self.take(piece));
        self.release();
    }

    pub fn break_off(&mut self) {
        self.close(false);
        self.broke_off = true;
    }

    fn take(&mut self, piece: Piece) {
        if self.loops {
            return;
        }
        let in_the_list = match (&piece, self.waiting.last()) {
            (Piece::Sentence(_), Some(Piece::Line { marker, .. })) => !marker.is_empty(),
            (piece, _) => !matches!(piece, Piece::Block(..)),
        };
        if !in_the_list {
            self.release();
        }
        let may_count =
            |text: &str| self.verifier.check(text, Setting::default()).err() == Some(Fault::Number);
        match &piece {
            _ if !self.waiting.is_empty() => self.waiting.push(piece),
            Piece::Sentence(text)
                if self.mode != Mode::PlainChat
                    && without_citations(text).trim_end_matches('*').ends_with(':')
                    && may_count(text) =>
            {
                self.waiting.push(piece);
            }
            _ => self.write(piece),
        }
    }

    fn release(&mut self) {
        let pieces = std::mem::take(&mut self.waiting);
        let items = pieces.iter().filter(|piece| piece.is_an_item()).count();
        for (index, piece) in pieces.into_iter().enumerate() {
            if index <= 1 {
                self.listed = (index == 0).then_some(items);
            }
            self.write(piece);
        }
    }

    fn write(&mut self, piece: Piece) {
        match piece {
            Piece::Line { marker, is_an_item } => {
                if is_an_item {
                    self.listed = Some(self.listed.unwrap_or(0) + 1);
                }
                self.gap = "\n".repeat((self.gap.matches('\n').count() + 1).min(2)) + &marker;
                self.marker = marker;
            }
            Piece::Sentence(text) if self.mode == Mode::PlainChat => self.emit(&inert(&text)),
            Piece::Sentence(text) => self.verify(&text),
            Piece::Block(tag, body) => self.block(&tag, &body),
        }
    }

    fn block(&mut self, tag: &str, body: &str) {
        if let Some(extra) = self.offered.iter().find(|extra| extra.tag == tag) {
            let body = self.verifier.shown(body.into()).0;
            (extra.accept)(&body, &mut self.verifier, &mut self.extras);
        } else if self.mode == Mode::PlainChat {
            let language: String = tag.chars().take_while(char::is_ascii_alphanumeric).collect();
            self.gap = "\n\n".into();
            self.emit(&format!("```{language}\n{body}```"));
        } else {
            Cutter::whole(body).into_iter().for_each(|piece| self.write(piece));
        }
    }

    fn verify(&mut self, text: &str) {
        if text.len() >= SHORTEST_REPEAT && !text.starts_with('|') && !self.marker.starts_with(' ')
        {
            let times = self.said.entry(text.into()).and_modify(|times| *times += 1).or_insert(1);
            self.loops |= *times >= MOST_REPEATS;
            if *times > 1 {
                return;
            }
        }
        self.cites |= !self.verifier.valid_citations(text).is_empty();
        let is_an_item = self.marker.contains(|c: char| "-*+•".contains(c) || c.is_ascii_digit());
        let setting = Setting {
            listed: self.listed.filter(|_| !is_an_item),
            is_a_block_quote: self.marker.contains('>'),
        };
        match self.verifier.check(text, setting) {
            Ok(passed) if self.mode == Mode::QuotesOnly => {
                self.abstains |= passed.abstains;
                self.quote(&passed.cited, false);
            }
            Ok(passed) => {
                self.abstains |= passed.abstains;
                self.is_grounded |= passed.is_grounded() && !passed.abstains;
                let text = self.verifier.publish(passed);
                self.emit(text.trim());
            }
            Err(fault) => {
                let cited = self.verifier.valid_citations(text);
                self.quote(&cited, text.starts_with('|'));
                let replaced = !cited.is_empty();
                *self.faults.entry((fault, replaced)).or_default() += 1;
                (self.watchers.trace)(Step::Sentence {
                    text: self.verifier.shown(text.into()),
                    fault,
                    replaced,
                });
            }
        }
    }

    fn quote(&mut self, cited: &[usize], as_a_row: bool) {
        let fresh: Vec<_> =
            cited.iter().copied().filter(|position| self.quoted.insert(*position)).collect();
        if !fresh.is_empty() {
            self.is_grounded = true;
            let quotes = self.verifier.quotes(&fresh).join(" ");
            self.emit(&if as_a_row { format!("| {quotes} |") } else { quotes });
        }
    }

    fn emit(&mut self, sentence: &str) {
        if sentence.is_empty() {
            return;
        }
        let unspaced = sentence
            .trim_end_matches(|c: char| "[]0123456789".contains(c))
            .ends_with(['。', '！', '？']);
        let gap = std::mem::replace(&mut self.gap, if unspaced { "" } else { " " }.into());
        let gap = if self.text.is_empty() { gap.trim_start() } else { &gap };
        // A citation and a bracket that follows it would make a link.
        let apart = if gap.is_empty()
            && !self.text.is_empty()
            && !sentence.starts_with(char::is_alphabetic)
        {
            " "
        } else {
            ""
        };
        let text = format!("{gap}{apart}{sentence}");
        self.text.push_str(&text);
        let citations = self.verifier.citations.iter().skip(self.citations_sent).cloned().collect();
        self.citations_sent = self.verifier.citations.len();
        (self.watchers.listener)(Event::Text { text: self.verifier.shown(text), citations });
    }

    /// Adds what code owes whatever the writer said: the no-model `quotes`, and the figures.
    /// `None` if the writer said nothing.
    pub fn into_answer(mut self, quotes: &[Citation], mut notices: Vec<Notice>) -> Option<Answer> {
        let has_a_note = !self.extras.drafted_notes.is_empty();
        if self.is_blank() && self.faults.is_empty() && !self.abstains && !has_a_note {
            return None;
        }
        for (&(fault, replaced), &count) in &self.faults {
            let fate = if replaced { "replaced by its quote" } else { "dropped" };
            let detail = format!("{} {fate}: {}", counted(count, "sentence"), fault.reason());
            notices.push(Notice::new(
                if replaced { NoticeKind::Replaced } else { NoticeKind::Dropped },
                detail,
            ));
        }
        let (held, open): (Vec<_>, Vec<_>) = quotes.iter().partition(|it| it.is_for_display_only());
        let mut abstained = self.abstains && !self.is_grounded;
        if self.mode == Mode::PlainChat {
            notices.push(Notice::new(
                NoticeKind::NoSources,
                "there are no sources, so nothing in this answer is checked",
            ));
        } else if self.broke_off || !self.is_grounded && !self.abstains {
            if !self.is_grounded && !self.is_blank() {
                notices.push(Notice::new(
                    NoticeKind::Model,
                    "nothing that the model wrote rests on a source",
                ));
            }
            abstained = !self.add_quotes(&open) && !self.is_grounded;
        } else if !self.cites && self.is_grounded && self.verifier.figures.is_empty() {
            // A model that does not follow the format may have missed the point as well.
            let said = without_citations(&self.text);
            let unsaid = open.iter().copied().filter(|it| !said.contains(it.quote.0.expose()));
            self.add_quotes(&unsaid.collect::<Vec<_>>());
        }
        if abstained && (self.is_blank() || !self.abstains) {
            self.gap = "\n\n".into();
            self.emit(wording::NO_ANSWER);
        }
        let answer = self.verifier.shown(self.text);
        // Those for display come last, so that leaving them out moves no number.
        for citation in open.into_iter().chain(held) {
            self.verifier.number_of(citation);
        }
        if self.verifier.citations.iter().any(|citation| citation.from_image) {
            notices.push(Notice::new(
                NoticeKind::FromImage,
                "what was read from an image is not a checked quote",
            ));
        }
        Some(Answer {
            shareable: Some(answer.clone()),
            answer,
            abstained,
            kind: if self.mode == Mode::PlainChat {
                AnswerKind::Unchecked
            } else {
                AnswerKind::Written
            },
            lead: None,
            citations: self.verifier.citations,
            figures: self.verifier.figures,
            notices,
            extras: self.extras,
            tokens: Default::default(),
            trace: Default::default(),
        })
    }

    /// Whether there was anything to add.
    fn add_quotes(&mut self, quotes: &[&Citation]) -> bool {
        let mut lines: Vec<_> =
            self.verifier.figures.iter().map(|figure| inert(figure.value.0.expose())).collect();
        lines.extend(quotes.iter().map(|citation| self.verifier.quote(citation)));
        self.gap = "\n\n".into();
        self.emit(&lines.join("\n"));
        !lines.is_empty()
    }
}
