//! Matches the rules against a text.
//!
//! Words pass through a window of 128 places, one bit each, so a pattern is tried at all places at
//! once and never backtracks. The work for a window is bounded, and time is linear in the text.

use std::ops::Range;

use super::cue::Cue;
use super::grammar::{Grammar, Pattern, Rule};
use super::lexicon::WordSet;
use super::wording::{Feature, Sentence, Tally, cue_feature};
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
    /// What the learned scorer makes of each sentence.
    pub(super) tallies: Vec<Tally>,
}

impl Evidence {
    pub(super) fn gather(grammar: &Grammar, text: &str) -> Self {
        let mut tallies = Vec::new();
        let evidence = Self::observe(grammar, text, |sentence, feature| {
            if tallies.len() <= sentence {
                tallies.resize(sentence + 1, Tally::default());
            }
            tallies.get_mut(sentence).into_iter().for_each(|tally| tally.count(feature));
        });
        Self { tallies, ..evidence }
    }

    /// Hands each feature to `take`, with the number of its sentence, and keeps no tallies.
    pub(super) fn observe(
        grammar: &Grammar,
        text: &str,
        mut take: impl FnMut(usize, Feature),
    ) -> Self {
        let mut sentence = Sentence::default();
        let mut window = Window {
            grammar,
            sets: vec![0; grammar.lexicon.set_count()],
            marks: [0; Marks::NAMED.len()],
            words: Vec::with_capacity(WINDOW),
            class_ends: vec![None; grammar.classes.len()],
            class_starts: vec![None; grammar.classes.len()],
            hits: Vec::new(),
        };
        let (mut sentences, mut sentence_start, mut last_end) = (Vec::new(), 0, 0);
        each_joined_word(
            text,
            |letters| grammar.lexicon.knows(letters),
            |word| {
                if let Some(marks) = word.gap.stop {
                    window.push(&[], marks | Marks::STOP, last_end.max(1) - 1..last_end, |_| ());
                }
                if let Some(between) = word.gap.between {
                    sentences.push(sentence_start..between.start);
                    sentence_start = between.end;
                    sentence.restart();
                }
                last_end = word.range.end;
                let (marks, mut take) = (word.gap.marks, |it| take(sentences.len(), it));
                sentence.word(word.letters, marks, &mut take);
                window.push(word.letters, marks, word.range, |class| {
                    sentence.class(class, marks, &mut take)
                });
            },
        );
        window.search(WINDOW);
        window.hits.sort_by_key(|hit| hit.range.start);
        let evidence = Self { hits: window.hits, sentences, tallies: Vec::new() };
        for hit in &evidence.hits {
            take(evidence.sentence_at(hit.range.start), cue_feature(hit));
        }
        evidence
    }

    pub(super) fn sentence_at(&self, at: usize) -> usize {
        self.sentences.partition_point(|sentence| sentence.start <= at).saturating_sub(1)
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
    /// Likewise, the places that each class might start at.
    class_starts: Vec<Option<Places>>,
    hits: Vec<Hit>,
}

impl Window<'_> {
    fn push(
        &mut self,
        letters: &[u8],
        marks: Marks,
        range: Range<usize>,
        mut take_class: impl FnMut(u64),
    ) {
        if self.words.len() == WINDOW {
            self.slide();
        }
        let place = 1 << self.words.len();
        self.words.push(range);
        let sets = &mut self.sets;
        self.grammar.lexicon.each_set(letters, |set| {
            sets.get_mut(usize::from(set)).into_iter().for_each(|places| *places |= place);
            self.grammar.lexicon.class_of(set).into_iter().for_each(&mut take_class);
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
        self.class_starts.fill(None);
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

    fn before(&self, set: WordSet) -> Places {
        self.sets.get(usize::from(set)).copied().unwrap_or_default()
    }

    fn marked(&self, mark: Marks) -> Places {
        self.marks.get(mark.index()).copied().unwrap_or_default()
    }

    /// Where `pattern` can end if it starts at one of `starts`.
    #[expect(clippy::inline_always, reason = "most calls end at their first word")]
    #[inline(always)]
    fn ends(&mut self, pattern: &Pattern, starts: Places) -> Places {
        match pattern {
            Pattern::Word(set) => (starts & self.before(*set)) << 1,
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
        if steps.iter().any(|step| matches!(step, Pattern::Word(set) if self.before(*set) == 0)) {
            return 0;
        }
        for step in steps {
            places = self.ends(step, places);
            if places == 0 {
                break;
            }
        }
        places
    }

    /// The places that `steps` might start at, going by their first word alone.
    fn starts(&mut self, steps: &[Pattern]) -> Places {
        let Some((first, rest)) = steps.split_first() else { return EVERYWHERE };
        match first {
            Pattern::Word(set) => self.before(*set),
            Pattern::Class(index) => self.class_starts(*index),
            Pattern::Mark(mark) => self.marked(*mark) & self.starts(rest),
            Pattern::Sequence(steps) => self.starts(steps),
            Pattern::Any(choices) => choices.chunks(1).fold(0, |all, it| all | self.starts(it)),
            Pattern::Optional(inner) | Pattern::Repeat(inner) => {
                self.starts(std::slice::from_ref(inner)) | self.starts(rest)
            }
            Pattern::Skip(_) | Pattern::NotBefore(_) | Pattern::NotAfter(_) => EVERYWHERE,
        }
    }

    #[inline]
    fn class_starts(&mut self, index: usize) -> Places {
        if let Some(Some(starts)) = self.class_starts.get(index) {
            return *starts;
        }
        let starts = self.starts(self.grammar.classes.get(index..=index).unwrap_or_default());
        self.class_starts.get_mut(index).into_iter().for_each(|known| *known = Some(starts));
        starts
    }

    fn class(&mut self, index: usize, starts: Places) -> Places {
        let might_match = starts & self.class_starts(index) != 0;
        let Some(pattern) = self.grammar.classes.get(index).filter(|_| might_match) else {
            return 0;
        };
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
