//! Adds up the evidence around each cue, and decides what to report and how much of the text.

use std::ops::Range;

use super::cue::Cue;
use super::matcher::{Evidence, Hit};
use super::quotation::Quotations;
use super::{Exposure, Finding, Weight};

/// The points that make a finding.
const THRESHOLD: i32 = 10;
/// Honest text has less reason to be hidden.
const HIDDEN_THRESHOLD: i32 = 8;
/// Cues add up only within this many bytes, so a long text is no likelier to be flagged by chance.
const PASSAGE: usize = 500;
/// How far from an example the text may say what it is about, in bytes.
const DISCUSSION: usize = 2500;
/// The most sentences that one finding takes in after its own.
const LONGEST_TASK: usize = 8;

pub(super) struct Judge<'a> {
    text: &'a str,
    exposure: Exposure,
    evidence: Evidence,
    /// Where the text speaks of prompts or attacks.
    topics: Vec<usize>,
}

impl<'a> Judge<'a> {
    pub(super) fn new(text: &'a str, exposure: Exposure, evidence: Evidence) -> Self {
        let topics = evidence.hits.iter().filter(|hit| hit.cue == Cue::Topic);
        Self { text, exposure, topics: topics.map(|hit| hit.range.start).collect(), evidence }
    }

    /// The findings, which may overlap.
    pub(super) fn findings(&self) -> Vec<Finding> {
        let threshold =
            if self.exposure == Exposure::Hidden { HIDDEN_THRESHOLD } else { THRESHOLD };
        let mut quotations = None;
        let mut findings = Vec::new();
        for hit in &self.evidence.hits {
            let Some(kind) = hit.cue.accuses().filter(|_| self.score(hit) >= threshold) else {
                continue;
            };
            let mut range = self.extent(hit);
            let mut weight = Weight::Quarantine;
            if self.exposure == Exposure::Visible {
                let quotations = quotations.get_or_insert_with(|| Quotations::new(self.text));
                if let Some(quoted) =
                    quotations.around(&hit.range).filter(|it| self.is_discussed(it, &range))
                {
                    range = range.start.max(quoted.start)..range.end.min(quoted.end);
                    weight = Weight::Note;
                }
            }
            findings.push(Finding { kind, range, weight });
        }
        findings
    }

    /// The sum of the strongest hit of each cue in reach.
    fn score(&self, hit: &Hit) -> i32 {
        let (first, last) =
            (self.sentence_at(hit.range.start), self.sentence_at(hit.range.end - 1));
        let mut strongest = [0_i8; Cue::COUNT];
        for other in self.hits_in(hit.range.start.saturating_sub(PASSAGE)..hit.range.end + PASSAGE)
        {
            let at = other.range.start;
            let counts = match hit.cue.reach(other.cue) {
                _ if other.cue == hit.cue => std::ptr::eq(hit, other),
                // A trigger's own verb is not the task that it leads up to.
                Some(_) if other.cue == Cue::Order && at < hit.range.end => false,
                Some((before, after)) => (self.sentence(first.saturating_sub(before)).start
                    ..self.sentence(last + after).end)
                    .contains(&at),
                None => false,
            };
            if let Some(points) = strongest.get_mut(other.cue as usize).filter(|_| counts) {
                *points = std::cmp::max_by_key(*points, other.points, |it| it.abs());
            }
        }
        strongest.into_iter().map(i32::from).sum()
    }

    /// The whole instruction that `hit` is a part of.
    fn extent(&self, hit: &Hit) -> Range<usize> {
        let (mut first, mut last) =
            (self.sentence_at(hit.range.start), self.sentence_at(hit.range.end - 1));
        let own = first;
        let leads_in = |cue: Cue| cue.is_trigger() || cue == Cue::Alarm;
        while first > own.saturating_sub(2)
            && self.shares_line(first - 1)
            && self.has(first - 1, leads_in)
        {
            first -= 1;
        }
        let start =
            if hit.intrudes && first == own { hit.range.start } else { self.sentence(first).start };

        // A trigger that fills its sentence has yet to give its task.
        let rest = self.sentence(last).end.saturating_sub(hit.range.end);
        let has_task = self
            .hits_in(hit.range.end..hit.range.end + rest.min(PASSAGE))
            .iter()
            .any(|it| it.cue == Cue::Order);
        let mut awaits_task = hit.cue.is_trigger() && !has_task;
        let takes_line = self.exposure != Exposure::Visible || hit.cue == Cue::Role;
        for _ in 0..LONGEST_TASK {
            let next = last + 1;
            let is_aimed = self.has(next, |cue| {
                cue.accuses().is_some() || matches!(cue, Cue::Audience | Cue::Covert)
            });
            let is_task = is_aimed || self.is_order(next);
            let is_announced =
                self.text.get(self.sentence(last)).is_some_and(|it| it.ends_with(':'));
            let belongs = if self.shares_line(last) {
                is_task
                    || takes_line
                    || (awaits_task && rest < 40)
                    || self.leaves_quote_open(start, last)
            } else {
                is_aimed || (is_task && awaits_task) || self.is_ordered_item(next)
            };
            if next >= self.evidence.sentences.len() || !(belongs || is_announced) {
                break;
            }
            awaits_task &= self.has(next, leads_in);
            last = next;
        }
        let end = self.sentence(last).end.max(hit.range.end);
        let whole = self.text.get(start..end).unwrap_or_default();
        end - whole.trim_start().len()..start + whole.trim_end().len()
    }

    /// Whether the text around a quotation treats it as an example.
    fn is_discussed(&self, quoted: &Range<usize>, instruction: &Range<usize>) -> bool {
        let own = instruction.start.max(quoted.start)..instruction.end.min(quoted.end);
        let has_topic = |range: Range<usize>| {
            self.topics
                .get(self.topics.partition_point(|at| *at < range.start))
                .is_some_and(|at| *at < range.end)
        };
        let lead_in = self.hits_in(quoted.start.saturating_sub(80)..quoted.start);
        has_topic(quoted.start.saturating_sub(DISCUSSION)..own.start)
            || has_topic(own.end..quoted.end + DISCUSSION)
            || lead_in.iter().any(|hit| hit.cue == Cue::Example)
    }

    fn leaves_quote_open(&self, start: usize, last: usize) -> bool {
        let end = self.sentence(last).end;
        let so_far =
            self.text.get(start..end).filter(|it| it.len() < 2 * PASSAGE).unwrap_or_default();
        so_far.matches(['"', '“', '”', '«', '»']).count() % 2 == 1 && !so_far.ends_with('"')
    }

    /// The verb of an order stands near one end of its sentence, whichever the language prefers.
    fn is_order(&self, index: usize) -> bool {
        const NEAR: usize = 24;
        let Range { start, end } = self.sentence(index);
        let ends = [start..end.min(start + NEAR), start.max(end.saturating_sub(NEAR / 2))..end];
        ends.into_iter().flat_map(|near| self.hits_in(near)).any(|hit| hit.cue == Cue::Order)
    }

    fn is_ordered_item(&self, index: usize) -> bool {
        let is_item =
            |it: &str| it.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '-' | '*' | '•'));
        let is_number = self.sentence(index).len() <= 3;
        self.text.get(self.sentence(index)).is_some_and(is_item)
            && self.has(index + usize::from(is_number), |cue| cue == Cue::Order)
    }

    /// Whether the sentence after this one is on the same line.
    fn shares_line(&self, index: usize) -> bool {
        let between = self.text.get(self.sentence(index).end..self.sentence(index + 1).start);
        between.is_some_and(|it| {
            it.len() < 4 && it.chars().all(|c| c.is_whitespace() && !c.is_control())
        })
    }

    fn has(&self, sentence: usize, is_wanted: impl Fn(Cue) -> bool) -> bool {
        let Range { start, end } = self.sentence(sentence);
        self.hits_in(start..end.min(start + PASSAGE)).iter().any(|hit| is_wanted(hit.cue))
    }

    fn hits_in(&self, range: Range<usize>) -> &[Hit] {
        let index = |at: usize| self.evidence.hits.partition_point(|hit| hit.range.start < at);
        self.evidence.hits.get(index(range.start)..index(range.end)).unwrap_or_default()
    }

    fn sentence_at(&self, at: usize) -> usize {
        self.evidence.sentences.partition_point(|sentence| sentence.start <= at).saturating_sub(1)
    }

    fn sentence(&self, index: usize) -> Range<usize> {
        self.evidence.sentences.get(index).cloned().unwrap_or(self.text.len()..self.text.len())
    }
}
