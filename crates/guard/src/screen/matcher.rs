//! Matches the rules against a text.
//!
//! Words pass through a window of 128 places, one bit each, so a pattern is tried at all places at
//! once and never backtracks. The work for a window is bounded, and time is linear in the text.

use std::ops::Range;

use super::cue::Cue;
use super::grammar::{Grammar, Pattern, Rule};
use crate::normalise::gap::Marks;
use crate::normalise::rejoin::each_joined_word;

/// A bit for each place in the window. A place is just before a word.
type Places = u128;

const EVERYWHERE: Places = Places::MAX;
const WINDOW: usize = Places::BITS as usize - 1;
/// Windows overlap by this many words within a sentence. A longer match may be missed.
const OVERLAP: usize = 48;

/// One match of a rule.
#[derive(Debug)]
pub(super) struct Hit {
    pub(super) cue: Cue,
    pub(super) points: i8,
    /// The words matched; only the last one, unless the cue can accuse.
    pub(super) range: Range<usize>,
    /// It starts with a capital in the middle of a sentence.
    pub(super) intrudes: bool,
}

/// All that the rules saw in a text, in order.
#[derive(Default)]
pub(super) struct Evidence {
    pub(super) hits: Vec<Hit>,
    pub(super) sentences: Vec<Range<usize>>,
}

impl Evidence {
    pub(super) fn gather(grammar: &Grammar, text: &str) -> Self {
        let mut window = Window {
            grammar,
            sets: vec![0; grammar.lexicon.set_count()],
            marks: [0; Marks::NAMED.len()],
            words: Vec::with_capacity(WINDOW),
            class_ends: vec![None; grammar.classes.len()],
            hits: Vec::new(),
        };
        let (mut sentences, mut sentence_start, mut last_end) = (Vec::new(), 0, 0);
        each_joined_word(
            text,
            |letters| grammar.lexicon.knows(letters),
            |word| {
                if let Some(marks) = word.gap.stop {
                    window.push(&[], marks | Marks::STOP, last_end.max(1) - 1..last_end);
                }
                if let Some(between) = word.gap.between {
                    sentences.push(sentence_start..between.start);
                    sentence_start = between.end;
                }
                last_end = word.range.end;
                window.push(word.letters, word.gap.marks, word.range);
            },
        );
        window.search(WINDOW);
        window.hits.sort_by_key(|hit| hit.range.start);
        Self { hits: window.hits, sentences }
    }
}

struct Window<'g> {
    grammar: &'g Grammar,
    /// For each set of words, the places before one of them.
    sets: Vec<Places>,
    marks: [Places; Marks::NAMED.len()],
    words: Vec<Range<usize>>,
    /// Where each class can end if it may start anywhere, once that has been worked out.
    class_ends: Vec<Option<Places>>,
    hits: Vec<Hit>,
}

impl Window<'_> {
    fn push(&mut self, letters: &[u8], marks: Marks, range: Range<usize>) {
        if self.words.len() == WINDOW {
            self.slide();
        }
        let place = 1 << self.words.len();
        self.words.push(range);
        let sets = &mut self.sets;
        self.grammar.lexicon.each_set(letters, |set| {
            sets.get_mut(usize::from(set)).into_iter().for_each(|places| *places |= place);
        });
        let mut marks = marks;
        while let Some(places) = self.marks.get_mut(marks.index()) {
            *places |= place;
            marks.0 &= marks.0 - 1;
        }
    }

    fn slide(&mut self) {
        let last_stop = self.marked(Marks::STOP).checked_ilog2().unwrap_or_default() as usize;
        let done = last_stop.max(WINDOW - OVERLAP);
        self.search(done);
        // One word stays as well, for the rules that look back.
        let dropped = done - 1;
        self.sets.iter_mut().chain(&mut self.marks).for_each(|places| *places >>= dropped);
        self.words.drain(..dropped);
        self.words.first_mut().into_iter().for_each(|word| *word = 0..0);
    }

    /// Records the matches that start before the place `limit`.
    fn search(&mut self, limit: usize) {
        self.class_ends.fill(None);
        for rule in &self.grammar.rules {
            let mut ends = self.ends(&rule.pattern, EVERYWHERE);
            while ends != 0 {
                self.record(rule, ends.trailing_zeros() as usize, limit);
                ends &= ends - 1;
            }
        }
    }

    fn record(&mut self, rule: &Rule, end: usize, limit: usize) {
        let last = end.saturating_sub(1);
        let mut first = last;
        if rule.cue.accuses().is_some() {
            // The shortest match that ends here, by halving.
            let (mut low, mut high) = (0, end);
            while high - low > 1 {
                let middle = low.midpoint(high);
                if self.ends(&rule.pattern, EVERYWHERE << middle) & (1 << end) == 0 {
                    high = middle;
                } else {
                    low = middle;
                }
            }
            first = low;
        }
        if let (Some(from), Some(to)) = (self.words.get(first), self.words.get(last))
            && first < limit
            && !from.is_empty()
        {
            let intrudes = self.marked(Marks::INTRUDES) & (1 << first) != 0;
            self.hits.push(Hit {
                cue: rule.cue,
                points: rule.points,
                range: from.start..to.end,
                intrudes,
            });
        }
    }

    fn marked(&self, mark: Marks) -> Places {
        self.marks.get(mark.index()).copied().unwrap_or_default()
    }

    /// Where `pattern` can end if it starts at one of `starts`.
    #[inline]
    fn ends(&mut self, pattern: &Pattern, starts: Places) -> Places {
        match pattern {
            Pattern::Word(set) => (starts & self.sets.get(usize::from(*set)).unwrap_or(&0)) << 1,
            Pattern::Mark(mark) => starts & self.marked(*mark),
            compound => self.compound_ends(compound, starts),
        }
    }

    fn compound_ends(&mut self, pattern: &Pattern, starts: Places) -> Places {
        match pattern {
            Pattern::Word(_) | Pattern::Mark(_) => self.ends(pattern, starts),
            Pattern::Class(index) => self.class(*index, starts),
            Pattern::Skip(most) => {
                let inside = !self.marked(Marks::SENTENCE);
                let passable = inside & !self.marked(Marks::STOP);
                (0..*most).fold(starts, |reached, _| reached | ((reached & passable) << 1 & inside))
            }
            Pattern::Sequence(steps) => self.sequence(steps, starts),
            Pattern::Any(choices) => choices.iter().fold(0, |ends, choice| {
                ends | match choice {
                    Pattern::Sequence(steps) => self.sequence(steps, starts),
                    other => self.ends(other, starts),
                }
            }),
            Pattern::Optional(inner) => starts | self.ends(inner, starts),
            Pattern::Repeat(inner) => {
                let (mut reached, mut new) = (starts, starts);
                while new != 0 {
                    new = self.ends(inner, new) & !reached;
                    reached |= new;
                }
                reached
            }
            Pattern::NotBefore(single) => {
                let width = u32::from(matches!(**single, Pattern::Word(_)));
                starts & !(self.ends(single, starts) >> width)
            }
            Pattern::NotAfter(inner) => starts & !self.ends(inner, EVERYWHERE),
        }
    }

    #[inline]
    fn sequence(&mut self, steps: &[Pattern], mut places: Places) -> Places {
        for step in steps {
            places = self.ends(step, places);
            if places == 0 {
                break;
            }
        }
        places
    }

    fn class(&mut self, index: usize, starts: Places) -> Places {
        let Some(pattern) = self.grammar.classes.get(index) else { return 0 };
        match self.class_ends.get(index) {
            Some(Some(ends)) if *ends == 0 || starts == EVERYWHERE => *ends,
            _ => {
                let ends = self.ends(pattern, starts);
                if let Some(known) = self.class_ends.get_mut(index).filter(|_| starts == EVERYWHERE)
                {
                    *known = Some(ends);
                }
                ends
            }
        }
    }
}
