//! "Summarise these" and "what differs?" have no words to search for. Code answers them in quotes.

#![expect(
    clippy::disallowed_methods,
    reason = "sentences are compared and measured, and only quoted"
)]

use std::cmp::Reverse;
use std::collections::HashSet;
use std::hash::Hash;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use lazaret_guard::Untrusted;
use lazaret_read::Spot;
use lazaret_store::{Passage, Principal, Sentence, Source};
use lazaret_tables::spaced_words;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::documents::{asks_for_a_comparison, asks_for_a_summary, subject_of};
use super::{Answer, Citation};
use crate::engine::blocking;
use crate::find::Quote;
use crate::review::name_of;
use crate::{Engine, EngineError, Notice, NoticeKind, Scope, counted};

const MOST_OPENINGS: usize = 24;
const OPENINGS_OF_A_SOURCE: usize = 8;
/// Anything shorter is a title, a date or a page number.
const SHORTEST_OPENING: usize = 25;
const SENTENCE_ENDS: [char; 6] = ['.', '!', '?', '。', '।', '؟'];
const MOST_DIFFERENCES: usize = 40;
/// After this the comparison is still right, but may list sentences that only moved.
const PATIENCE: Duration = Duration::from_secs(2);

const OPENINGS: &str =
    "No model wrote a summary. These sentences open the main parts of each source.";
const DIFFERENCES: &str =
    "These sentences differ between the two sources, in their order. The rest are the same.";
const UNRELATED: &str =
    "The two sources have few sentences in common. These open the main parts of each.";
const SAME: &str = "The two sources have the same sentences, in the same order.";
const GAPS: &str = " What the notices say was left out is not compared.";
const WHICH_TWO: &str = "Name the two sources to compare, or ask over only those.";

/// Words that name no subject, beside the stop words.
const PLAIN_WORDS: [&str; 12] = [
    "two", "main", "key", "folder", "attached", "short", "brief", "briefly", "please", "give",
    "show", "list",
];

static STOP_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    let languages = ["en", "de", "fr", "es", "ru"].into_iter();
    languages.flat_map(stop_words::get).copied().chain(PLAIN_WORDS).collect()
});

pub(super) enum Overview<'a> {
    Summary(Vec<&'a Source>),
    Comparison(&'a Source, &'a Source),
    ComparisonOfMany,
}

pub(super) struct Differences {
    /// Each change as it was and then as it is, in the order of the text.
    pub quotes: Vec<Citation>,
    /// Those that hold any change, in the same order.
    pub passages: Vec<Passage>,
    /// A third or more of their sentences are the same.
    pub are_versions: bool,
    pub notices: Vec<Notice>,
}

fn words(text: &str) -> HashSet<String> {
    spaced_words(text).split_whitespace().map(String::from).collect()
}

impl<'a> Overview<'a> {
    /// `None` if the question has a subject to search for, as "summarise the refund policy" has.
    pub fn wanted(scope: &'a Scope, question: &str) -> Option<Self> {
        let compares = asks_for_a_comparison(question) && scope.sources().len() > 1;
        if scope.sources().is_empty() || !(compares || asks_for_a_summary(question)) {
            return None;
        }
        let (asked, mut subject) = (words(question), words(&subject_of(question)));
        let mut ranked: Vec<_> = (scope.sources().iter())
            .map(|source| {
                let name = name_of(source);
                let mut name = words(name.rsplit('/').next().unwrap_or_default());
                subject.retain(|word| !name.contains(word));
                name.retain(|word| {
                    asked.contains(word)
                        && (word.contains(char::is_numeric) || !STOP_WORDS.contains(word.as_str()))
                });
                (name.len(), source)
            })
            .collect();
        if subject.iter().any(|word| !STOP_WORDS.contains(word.as_str())) {
            return None;
        }
        ranked.sort_by_key(|(shared, _)| Reverse(*shared));
        let least = ranked.get(usize::from(compares))?.0;
        let named: HashSet<_> = ranked
            .iter()
            .filter(|(shared, _)| *shared >= least)
            .map(|(_, it)| it.revision)
            .collect();
        let named: Vec<_> =
            scope.sources().iter().filter(|it| named.contains(&it.revision)).collect();
        Some(match named.as_slice() {
            _ if !compares => Self::Summary(named),
            [old, new] => Self::Comparison(old, new),
            _ => Self::ComparisonOfMany,
        })
    }
}

impl Engine {
    /// Puts an overview in the place of the quotes that a search found.
    pub(super) async fn lead_with_overview(
        &self,
        scope: &Scope,
        overview: Overview<'_>,
        answer: &mut Answer,
    ) -> Result<(), EngineError> {
        let (lead, (quotes, notices)) = match overview {
            Overview::Summary(sources) => (OPENINGS, self.openings(scope, &sources).await?),
            Overview::ComparisonOfMany => (WHICH_TWO, Default::default()),
            Overview::Comparison(old, new) => {
                match self.differences(scope.principal(), old, new).await? {
                    Differences { are_versions: false, .. } => {
                        (UNRELATED, self.openings(scope, &[old, new]).await?)
                    }
                    Differences { quotes, notices, .. } if quotes.is_empty() => {
                        (SAME, (quotes, notices))
                    }
                    Differences { quotes, notices, .. } => (DIFFERENCES, (quotes, notices)),
                }
            }
        };
        answer.citations = quotes;
        answer.notices.extend(notices);
        let is_partial =
            |notice: &Notice| matches!(notice.kind, NoticeKind::LongTable | NoticeKind::Unread);
        let has_gaps = [DIFFERENCES, SAME].contains(&lead)
            && scope.notices().iter().chain(&answer.notices).any(is_partial);
        answer
            .lead_with(&Untrusted::new(format!("{lead}{}", if has_gaps { GAPS } else { "" }), []));
        answer.abstained = answer.citations.is_empty() && lead != SAME;
        Ok(())
    }

    async fn openings(
        &self,
        scope: &Scope,
        sources: &[&Source],
    ) -> Result<(Vec<Citation>, Vec<Notice>), EngineError> {
        let share = (MOST_OPENINGS / sources.len().max(1)).clamp(1, OPENINGS_OF_A_SOURCE);
        let mut quotes = Vec::new();
        for source in sources.iter().take(MOST_OPENINGS) {
            let passages = self.store.passages_of(scope.principal(), source.revision).await?;
            let sections =
                passages.chunk_by(|a, b| !a.heading.is_empty() && a.heading == b.heading);
            let mut openings: Vec<_> = sections
                .filter_map(|section| sentences(section).find(|line| line.is_prose()))
                .collect();
            if openings.is_empty() {
                // Slides and tables have no full sentences.
                openings.extend(passages.chunks(1).filter_map(|passage| sentences(passage).next()));
            }
            let spread = openings.iter().step_by(openings.len().div_ceil(share).max(1));
            quotes.extend(spread.map(|line| line.cited(source)));
        }
        Ok((quotes, beyond(MOST_OPENINGS, sources.len(), "more source")))
    }

    /// The first sentences that differ between two revisions, each with whether it is in `new`.
    /// An earlier revision is in no index, so both are cut into sentences again.
    pub(crate) async fn revised_sentences(
        &self,
        principal: Principal,
        old: &Source,
        new: &Source,
    ) -> Result<Vec<(bool, Untrusted)>, EngineError> {
        let read = async |source: &Source| {
            let (document, admission) =
                (self.document(principal, source).await?, source.review.admission.clone());
            blocking(move || {
                let passages = crate::find::passages(&document, &admission);
                let texts = passages.iter().flat_map(|passage| {
                    passage.sentences.iter().filter_map(|it| passage.text.get(it.range.clone()))
                });
                texts.map(String::from).collect::<Vec<_>>()
            })
            .await
        };
        let (was, is) = (read(old).await?, read(new).await?);
        let (old, new) = (old.revision, new.revision);
        blocking(move || {
            let sentence = |(is_new, index): (bool, usize)| {
                let (texts, revision) = if is_new { (&is, new) } else { (&was, old) };
                Some((is_new, Untrusted::new(texts.get(index)?, [revision])))
            };
            changes(&was, &is).into_iter().take(MOST_DIFFERENCES).filter_map(sentence).collect()
        })
        .await
    }

    pub(super) async fn differences(
        &self,
        principal: Principal,
        old: &Source,
        new: &Source,
    ) -> Result<Differences, EngineError> {
        let before = self.store.passages_of(principal, old.revision).await?;
        let after = self.store.passages_of(principal, new.revision).await?;
        let (old, new) = (old.clone(), new.clone());
        blocking(move || compare((&old, &before), (&new, &after))).await
    }
}

fn compare(
    (old, before): (&Source, &[Passage]),
    (new, after): (&Source, &[Passage]),
) -> Differences {
    let [before, after] = [before, after].map(|passages| sentences(passages).collect::<Vec<_>>());
    let [was, is] =
        [&before, &after].map(|lines| lines.iter().map(Line::wording).collect::<Vec<_>>());
    let line = |(is_new, index): (bool, usize)| match is_new {
        false => before.get(index).map(|line| (old, line)),
        true => after.get(index).map(|line| (new, line)),
    };
    let changed: Vec<_> = changes(&was, &is).into_iter().filter_map(line).collect();
    let (total, mut seen) = (before.len() + after.len(), HashSet::new());
    let passages = changed
        .iter()
        .map(|(_, line)| line.passage)
        .filter(|it| seen.insert((it.revision, it.ordinal)));
    Differences {
        quotes: changed
            .iter()
            .take(MOST_DIFFERENCES)
            .map(|(source, line)| line.cited(source))
            .collect(),
        passages: passages.cloned().collect(),
        // In short texts, one sentence in common is enough.
        are_versions: total > 0
            && (3 * changed.len() <= 2 * total || changed.len() < total.min(MOST_DIFFERENCES)),
        notices: beyond(MOST_DIFFERENCES, changed.len(), "more differing sentence"),
    }
}

/// Where each changed item is, and whether in `is`. One that was replaced stands before its replacement.
fn changes<T: Eq + Hash>(was: &[T], is: &[T]) -> Vec<(bool, usize)> {
    let deadline = Some(Instant::now() + PATIENCE);
    let mut changed = Vec::new();
    for step in capture_diff_slices_deadline(Algorithm::Patience, was, is, deadline) {
        let (tag, mut gone, mut come) = step.as_tag_tuple();
        while tag != DiffTag::Equal && !(gone.is_empty() && come.is_empty()) {
            changed.extend(gone.next().map(|index| (false, index)));
            changed.extend(come.next().map(|index| (true, index)));
        }
    }
    changed
}

fn beyond(most: usize, total: usize, noun: &str) -> Vec<Notice> {
    let left_out = total.checked_sub(most).filter(|more| *more > 0);
    let notice = |more| {
        Notice::new(NoticeKind::Incomplete, format!("the quotes leave out {}", counted(more, noun)))
    };
    left_out.map(notice).into_iter().collect()
}

struct Line<'a> {
    passage: &'a Passage,
    sentence: &'a Sentence,
    text: Untrusted,
}

fn sentences(passages: &[Passage]) -> impl Iterator<Item = Line<'_>> {
    passages.iter().flat_map(|passage| {
        passage.sentences.iter().filter_map(move |sentence| {
            Some(Line { passage, sentence, text: passage.text.slice(sentence.range.clone())? })
        })
    })
}

impl Line<'_> {
    fn is_prose(&self) -> bool {
        let text = self.text.expose();
        !matches!(self.sentence.spot, Spot::Row { .. })
            && text.len() >= SHORTEST_OPENING
            && text
                .trim_end_matches(|it: char| it.is_ascii_digit() || "[]\"”»)".contains(it))
                .ends_with(SENTENCE_ENDS)
    }

    /// What must be equal: a row's header too, and not how the lines were wrapped.
    fn wording(&self) -> (&str, Vec<&str>) {
        let words = self.text.expose().split([' ', '\n', '\u{a0}']).filter(|word| !word.is_empty());
        (self.passage.header.expose(), words.collect())
    }

    fn cited(&self, source: &Source) -> Citation {
        let Passage { revision, heading, header, .. } = self.passage.clone();
        let (text, sentence) = (self.text.clone(), self.sentence.clone());
        Citation::of(source, &Quote { revision, text, heading, header, sentence })
    }
}
