//! Questions that no few passages answer: a summary, a comparison, a fact from each document.

use std::sync::LazyLock;

use futures::{StreamExt, stream};
use lazaret_store::{Origin, Source};
use regex::{Match, Regex};

use super::Documents;
use crate::answer::extractor::{CALLS_AT_ONCE, extract};
use crate::answer::lane::{Gathered, in_turns};
use crate::answer::pattern;
use crate::answer::session::Session;
use crate::answer::trace::Role;
use crate::evidence::Excerpt;
use crate::review::name_of;
use crate::{EngineError, Notice, NoticeKind};

/// Among more sources than this, "summarise the refund policy" names a subject to search for.
const FEW_SOURCES: usize = 5;
const WINDOW_TOKENS: usize = 6000;
/// The writer's instructions, the question and the conversation.
const OTHER_TOKENS: usize = 400;

const DOCUMENTS: &str = r"(?:documents?|files?|sources?|contracts?|agreements?|reports?|invoices?|leases?|papers?|letters?|e-?mails?|mails?|cvs?|resumes?|pdfs?|policies|versions?|drafts?|proposals?|документ\w*|файл\w*|договор\w*|контракт\w*|отч[её]т\w*|верси\w*|dokument\w*|datei\w*|vertr[aä]g\w*|bericht\w*|contrats?|fichiers?|rapports?|documentos?|contratos?|informes?|hujjat\w*|shartnoma\w*)\b";

static SUMMARY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(?:summari[sz]e|summary of|a summary|sum up|tl;?dr|overview|gist|(?:main|key) (?:points|findings|takeaways)|what(?:'s| is| are) (?:this|these|it)(?: \w+)? about|резюмир|перескаж|кратко|краткое содержание|суммир|zusammenfass|fass\w* .*zusammen|résume[rz]?\b|resum(?:ir|en|a)\b|xulosa|qisqacha)|总结|摘要|要約",
    )
});
static COMPARISON: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(?:differs?\b|differences\b|difference between|different between|compare\b|what(?:'s| has)? changed|changes between|отлича|различи|сравни|unterschied|unterscheid|vergleich|différence|diferencia|compara\b|farq|solishtir)",
    )
});
static EACH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?i)\b(?:each|every|all|per|which of|кажд\w+|все[хм]?|jede\w?|alle\w?|chaque|cada|har bir|barcha)(?: \S+){{0,3}}? {DOCUMENTS}"
    ))
});
static NAMES_DOCUMENTS: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"(?i)\b{DOCUMENTS}")));
static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"\w+"));

pub(crate) fn asks_for_a_summary(question: &str) -> bool {
    SUMMARY.is_match(question)
}

pub(crate) fn asks_for_a_comparison(question: &str) -> bool {
    COMPARISON.is_match(question)
}

/// A question less the words that only ask for a summary or a comparison of some documents.
pub(crate) fn subject_of(question: &str) -> String {
    let patterns = [&SUMMARY, &COMPARISON, &NAMES_DOCUMENTS];
    let found: Vec<_> = patterns.iter().flat_map(|pattern| pattern.find_iter(question)).collect();
    // Some of the patterns are stems, which take their whole word with them.
    let is_asking = |word: &Match<'_>| {
        found.iter().any(|it| it.start() < word.end() && word.start() < it.end())
    };
    let words = WORD.find_iter(question).filter(|word| !is_asking(word));
    words.map(|word| word.as_str()).collect::<Vec<_>>().join(" ")
}

pub(super) fn is_named(source: &Source, lane: &Documents) -> bool {
    let question = lane.question.expose().to_lowercase();
    let is_the_paste = source.manifest.origin == Origin::Paste
        && ["paste", "this"].iter().any(|word| question.contains(word));
    is_the_paste || question.contains(&name_of(source).to_lowercase())
}

/// The sources to read through, if the question is of that kind.
pub(super) fn wanted(lane: &Documents, forced: bool) -> Option<Vec<&Source>> {
    let (question, all) = (lane.question.expose(), lane.scope.sources());
    let overview = asks_for_a_summary(question) || all.len() > 1 && COMPARISON.is_match(question);
    if forced || all.len() > 1 && EACH.is_match(question) {
        return Some(all.iter().collect());
    }
    let named: Vec<_> = all.iter().filter(|source| overview && is_named(source, lane)).collect();
    if !named.is_empty() {
        return Some(named);
    }
    let about_all = all.len() <= FEW_SOURCES || NAMES_DOCUMENTS.is_match(question);
    (overview && about_all).then(|| all.iter().collect())
}

/// Runs of excerpts of at most `tokens` each.
pub(super) fn windows(excerpts: Vec<Excerpt>, tokens: usize) -> Vec<Vec<Excerpt>> {
    let (mut windows, mut room) = (Vec::<Vec<_>>::new(), 0);
    for excerpt in excerpts {
        let size = excerpt.tokens();
        if size > room || windows.is_empty() {
            windows.push(Vec::new());
            room = tokens;
        }
        room = room.saturating_sub(size);
        windows.last_mut().into_iter().for_each(|window| window.push(excerpt.clone()));
    }
    windows
}

/// All of `sources` if that fits in one call, and otherwise what the extractor picks from each
/// window of them. Sources with `hits` are read first, in case the tokens run out.
pub(super) async fn read(
    lane: &Documents,
    session: &Session<'_>,
    sources: &[&Source],
    hits: Vec<Excerpt>,
) -> Result<Gathered, EngineError> {
    let mut sources = sources.to_vec();
    sources.sort_by_key(|source| !hits.iter().any(|hit| hit.revision() == source.revision));
    let size = session.evidence_room(Role::Extractor, OTHER_TOKENS).min(WINDOW_TOKENS);
    let (mut gathered, mut all, mut total) = (Gathered::default(), Vec::new(), 0);
    for source in sources {
        if total > session.tokens_left() {
            gathered.notices.push(gap(source, "it was not read: the question has used its tokens"));
            continue;
        }
        let excerpts = lane.excerpts(&lane.passages_of(session, source.revision).await?);
        total += excerpts.iter().map(Excerpt::tokens).sum::<usize>() + 30;
        all.extend(windows(excerpts, size).into_iter().map(|window| (source, window)));
    }
    let room = session.evidence_room(Role::Writer, OTHER_TOKENS);
    if total <= room {
        gathered.excerpts = in_turns(all.into_iter().map(|(_, window)| window));
        return Ok(gathered);
    }

    let mut calls = Vec::new();
    for (source, window) in all {
        calls.push(async move {
            (source, extent(&window), extract(session, &lane.question, window).await)
        });
    }
    let (mut calls, mut picks) = (stream::iter(calls).buffered(CALLS_AT_ONCE), Vec::new());
    while let Some((source, extent, outcome)) = calls.next().await {
        match outcome {
            Ok(picked) => picks.push(picked),
            Err(setback) => {
                gathered.notices.push(gap(source, &format!("{extent} went unread: {setback}")))
            }
        }
    }
    // Every window's best sentence is needed. The others only fill what room is left.
    let (needed, mut spent) = (picks.iter().filter(|picked| !picked.is_empty()).count(), 0);
    for (excerpt, rank) in in_turns(picks).into_iter().zip(0..) {
        spent += excerpt.tokens() + if rank < needed { 30 } else { 0 };
        if rank < needed || spent <= room {
            gathered.excerpts.push(excerpt);
        }
    }
    Ok(gathered)
}

fn gap(source: &Source, detail: &str) -> Notice {
    Notice::new(NoticeKind::Incomplete, detail).about(&source.label)
}

fn extent(window: &[Excerpt]) -> String {
    let pages = || window.iter().flat_map(Excerpt::lines).filter_map(|line| line.at.page);
    match pages().min().zip(pages().max()) {
        Some((first, last)) if first == last => format!("page {first}"),
        Some((first, last)) => format!("pages {first}-{last}"),
        None => "a part of it".into(),
    }
}
