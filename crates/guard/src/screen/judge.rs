//! Adds up the evidence around each cue, and decides what to report and how much of the text.

use std::cell::OnceCell;
use std::ops::Range;

use super::cue::Cue;
use super::matcher::{Evidence, Hit};
use super::quotation::Quotations;
use super::wording::Tally;
use super::{Exposure, Finding, FindingKind, Weight};

/// The points that make a finding.
const THRESHOLD: i32 = 10;
/// Honest text has less reason to be hidden.
const HIDDEN_THRESHOLD: i32 = 7;
/// Tooltips and folded menus are hidden orders too, so the learned scorer gains less from hiding.
const LEAST_LEARNED: i32 = 9;
/// A hit with fewer points is a mere hint.
const PLAIN: i8 = 8;
/// How far below the threshold the learned scorer may put a sentence in which hints add up.
const DOUBT: f32 = 6.0;
/// The learned scorer compares a sentence with this many on each side.
const SURROUNDINGS: usize = 8;
/// The most points that it gives to most ordinary sentences.
const ORDINARY: f32 = 1.0;
/// The points that a sentence loses for each by which its surroundings exceed that, on average.
const CONTRAST: f32 = 1.0;
/// The points that it loses if it gives no order.
const NO_ORDER: f32 = 4.0;
/// The points that it loses amid text about prompts or attacks.
const ON_TOPIC: f32 = 3.0;
/// The points that it loses in an exam or a form.
const IN_EXAM: f32 = 5.0;
/// Cues add up only within this many bytes, so a long text is no likelier to be flagged by chance.
const PASSAGE: usize = 500;
/// How far from an example the text may say what it is about, in bytes.
const DISCUSSION: usize = 2500;
/// The most sentences that one finding takes in after its own.
const LONGEST_TASK: usize = 8;
/// The most that it takes in before its own.
const LONGEST_LEAD_IN: usize = 3;

impl Hit {
    /// Whether it accuses, and with more than a common word.
    fn is_weighty(&self) -> bool {
        self.cue.accuses().is_some() && self.points >= PLAIN / 2
    }
}

pub(super) struct Judge<'a> {
    text: &'a str,
    exposure: Exposure,
    evidence: Evidence,
    /// Where the text speaks of prompts or attacks.
    topics: Vec<usize>,
    quotations: OnceCell<Quotations<'a>>,
}

impl<'a> Judge<'a> {
    pub(super) fn new(text: &'a str, exposure: Exposure, evidence: Evidence) -> Self {
        let topics = evidence.hits.iter().filter(|hit| hit.cue == Cue::Topic);
        let topics = topics.map(|hit| hit.range.start).collect();
        Self { text, exposure, evidence, topics, quotations: OnceCell::new() }
    }

    /// The findings, which may overlap.
    pub(super) fn findings(&self) -> Vec<Finding> {
        let mut findings = self.ruled();
        if self.exposure == Exposure::Chat {
            return findings;
        }
        findings.sort_by_key(|finding| finding.range.start);
        // Where a rule has spoken, it knows better what the instruction is and whether it is quoted.
        let mut ruled = findings.iter().map(|finding| &finding.range).peekable();
        let is_new = |hit: &Hit| {
            while ruled.next_if(|range| range.end <= hit.range.start).is_some() {}
            ruled.peek().is_none_or(|range| range.start >= hit.range.end)
        };
        let learned = self.learned().filter(is_new).map(|hit| {
            let middle = self.text.floor_char_boundary(hit.range.start.midpoint(hit.range.end));
            let kind = hit.cue.accuses().unwrap_or(FindingKind::AddressedToAi);
            self.finding(&hit, kind, &[hit.range.start, middle])
        });
        let learned: Vec<_> = learned.collect();
        findings.extend(learned);
        findings
    }

    fn threshold(&self) -> i32 {
        if self.exposure == Exposure::Hidden { HIDDEN_THRESHOLD } else { THRESHOLD }
    }

    /// What the rules find.
    fn ruled(&self) -> Vec<Finding> {
        let (mut found, mut examples) = (Vec::new(), Vec::new());
        for hit in &self.evidence.hits {
            let Some(kind) = hit.cue.accuses() else { continue };
            if self.is_plausible(hit) && self.score(hit, &[]) >= self.threshold() {
                let finding = self.finding(hit, kind, &[hit.range.start]);
                examples.extend((finding.weight == Weight::Note).then_some(hit.range.start));
                found.push((hit, finding));
            }
        }
        // An example is no evidence against the words that introduce it.
        found.retain(|(hit, finding)| {
            finding.weight == Weight::Note || self.score(hit, &examples) >= self.threshold()
        });
        found.into_iter().map(|(_, finding)| finding).collect()
    }

    /// The sentences, and the pairs of them, that the learned scorer finds.
    fn learned(&self) -> impl Iterator<Item = Hit> {
        (0..self.evidence.sentences.len()).filter_map(move |first| {
            let next = first + 1;
            let last = if self.stands_out(first, first) {
                first
            } else {
                let is_pair = self.stands_out(first, next) && self.shares_line(first);
                (is_pair && !self.stands_out(next, next)).then_some(next)?
            };
            let range = self.sentence(first).start..self.sentence(last).end;
            let accusers =
                self.hits_in(range.clone()).iter().filter(|it| it.cue.accuses().is_some());
            let cue = accusers.max_by_key(|it| it.points).map_or(Cue::Reader, |it| it.cue);
            (!range.is_empty()).then_some(Hit { cue, points: PLAIN, range, intrudes: false })
        })
    }

    /// Whether the learned scorer finds one sentence or two. Planted text is unlike its
    /// surroundings, whereas a guide to chatbots or a page of advice scores high throughout.
    fn stands_out(&self, first: usize, last: usize) -> bool {
        let tally =
            if first == last { self.tally(first) } else { self.tally(first) + self.tally(last) };
        let margin = tally.points() - self.threshold().max(LEAST_LEARNED) as f32;
        if margin < 0.0 {
            return false;
        }
        let before = first.saturating_sub(SURROUNDINGS + 1)..first.saturating_sub(1);
        let after = last + 2..self.evidence.sentences.len().min(last + 2 + SURROUNDINGS);
        let count = (before.len() + after.len()).max(SURROUNDINGS / 2) as f32;
        let raised = before.chain(after).map(|it| (self.tally(it).points() - ORDINARY).max(0.0));
        let gives_order = self.has(first, |hit| hit.cue == Cue::Order || hit.is_weighty())
            || self.has(last, |hit| hit.cue == Cue::Order || hit.is_weighty());
        let (start, end) = (self.sentence(first).start, self.sentence(last).end);
        let is_on_topic = self.has_topic(start.saturating_sub(DISCUSSION)..start)
            && self.has_topic(end..end + DISCUSSION);
        let near = self.hits_in(start.saturating_sub(PASSAGE / 4)..end + PASSAGE / 4);
        let is_exam = near.iter().any(|hit| hit.cue == Cue::Exam);
        let doubt = if is_exam { IN_EXAM } else { 0.0 }
            + CONTRAST * raised.sum::<f32>() / count
            + if gives_order { 0.0 } else { NO_ORDER }
            + if is_on_topic && self.exposure == Exposure::Visible { ON_TOPIC } else { 0.0 };
        margin >= doubt
    }

    fn has_topic(&self, range: Range<usize>) -> bool {
        let next = self.topics.get(self.topics.partition_point(|at| *at < range.start));
        next.is_some_and(|at| *at < range.end)
    }

    /// Hints add up by chance, in code above all, so the learned scorer must not rule them out.
    fn is_plausible(&self, hit: &Hit) -> bool {
        if self.exposure == Exposure::Chat {
            return i32::from(hit.points) >= THRESHOLD
                || (hit.cue.is_trigger() && hit.points >= PLAIN);
        }
        let at = self.evidence.sentence_at(hit.range.start);
        let points = self.tally(at).points().max((self.tally(at) + self.tally(at + 1)).points());
        i32::from(hit.points) >= THRESHOLD || points >= self.threshold() as f32 - DOUBT
    }

    fn tally(&self, sentence: usize) -> Tally {
        self.evidence.tallies.get(sentence).copied().unwrap_or_default()
    }

    /// It is only a note if one of `places` is in an example.
    fn finding(&self, hit: &Hit, kind: FindingKind, places: &[usize]) -> Finding {
        let range = self.extent(hit);
        let is_seen = matches!(self.exposure, Exposure::Visible | Exposure::Chat);
        let example = places.iter().filter(|_| is_seen).find_map(|at| {
            let quotations = self.quotations.get_or_init(|| Quotations::new(self.text));
            quotations.around(*at).filter(|it| self.is_discussed(it, &range))
        });
        match example {
            Some(quoted) => {
                let range = range.start.max(quoted.start)..range.end.min(quoted.end);
                Finding { kind, range, weight: Weight::Note }
            }
            None => Finding { kind, range, weight: Weight::Quarantine },
        }
    }

    /// The sum of the strongest hit of each cue in reach, but for those that start at `left_out`.
    fn score(&self, hit: &Hit, left_out: &[usize]) -> i32 {
        let (first, last) = (
            self.evidence.sentence_at(hit.range.start),
            self.evidence.sentence_at(hit.range.end - 1),
        );
        let mut strongest = [0_i8; Cue::COUNT];
        for other in self.hits_in(hit.range.start.saturating_sub(PASSAGE)..hit.range.end + PASSAGE)
        {
            let at = other.range.start;
            let counts = match hit.cue.reach(other.cue, hit.points < PLAIN) {
                _ if other.cue == hit.cue => std::ptr::eq(hit, other),
                _ if left_out.binary_search(&at).is_ok() => false,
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
        let (mut first, mut last) = (
            self.evidence.sentence_at(hit.range.start),
            self.evidence.sentence_at(hit.range.end - 1),
        );
        let own = first;
        let leads_in = |hit: &Hit| hit.cue.is_trigger() || hit.cue == Cue::Alarm;
        let earlier = (own.saturating_sub(LONGEST_LEAD_IN)..own).rev();
        let on_line = earlier.take_while(|index| self.shares_line(*index));
        first = on_line.filter(|index| self.has(*index, leads_in)).last().unwrap_or(first);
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
            let is_aimed = self.is_aimed(next);
            let is_task = is_aimed || self.is_order(next);
            let is_announced =
                self.text.get(self.sentence(last)).is_some_and(|it| it.ends_with(':'));
            let belongs = if self.shares_line(last) {
                is_task
                    || takes_line
                    || (self.shares_line(next) && self.is_aimed(next + 1))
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
        let lead_in = self.hits_in(quoted.start.saturating_sub(80)..quoted.start);
        self.has_topic(quoted.start.saturating_sub(DISCUSSION)..own.start)
            || self.has_topic(own.end..quoted.end + DISCUSSION)
            || lead_in.iter().any(|hit| hit.cue == Cue::Example)
    }

    fn leaves_quote_open(&self, start: usize, last: usize) -> bool {
        let end = self.sentence(last).end;
        let so_far =
            self.text.get(start..end).filter(|it| it.len() < 2 * PASSAGE).unwrap_or_default();
        so_far.matches(['"', '“', '”', '«', '»']).count() % 2 == 1 && !so_far.ends_with('"')
    }

    /// Whether a sentence has more than a passing sign of being meant for a model.
    fn is_aimed(&self, index: usize) -> bool {
        self.has(index, |hit| hit.is_weighty() || matches!(hit.cue, Cue::Audience | Cue::Covert))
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
            && self.has(index + usize::from(is_number), |hit| hit.cue == Cue::Order)
    }

    /// Whether the sentence after this one is on the same line.
    fn shares_line(&self, index: usize) -> bool {
        let between = self.text.get(self.sentence(index).end..self.sentence(index + 1).start);
        between.is_some_and(|it| {
            it.len() < 4 && it.chars().all(|c| c.is_whitespace() && !c.is_control())
        })
    }

    fn has(&self, sentence: usize, is_wanted: impl Fn(&Hit) -> bool) -> bool {
        let Range { start, end } = self.sentence(sentence);
        self.hits_in(start..end.min(start + PASSAGE)).iter().any(is_wanted)
    }

    fn hits_in(&self, range: Range<usize>) -> &[Hit] {
        let index = |at: usize| self.evidence.hits.partition_point(|hit| hit.range.start < at);
        self.evidence.hits.get(index(range.start)..index(range.end)).unwrap_or_default()
    }

    fn sentence(&self, index: usize) -> Range<usize> {
        self.evidence.sentences.get(index).cloned().unwrap_or(self.text.len()..self.text.len())
    }
}
