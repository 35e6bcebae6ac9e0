//! Picks the sentences that matter. It has no tools and sees one source at a time, and nothing
//! that it writes is passed on: only its choice of sentences is.

#![expect(clippy::disallowed_methods, reason = "its reply is read for sentence numbers")]

use futures::{StreamExt, stream};
use lazaret_guard::Untrusted;
use lazaret_llm::{Instructions, estimate_tokens};

use super::lane::in_turns;
use super::session::{Session, Setback};
use super::trace::Role;
use super::verify::{Words, cited_numbers, typed_values};
use super::{Citation, wording};
use crate::evidence::{Conversation, Excerpt, Prompt, Sheet};

pub(super) const CALLS_AT_ONCE: usize = 6;
const MOST_PICKS: usize = 20;
/// How many sentences stand in for a reply that names none.
const FALLBACK_PICKS: usize = 3;

pub(super) async fn extract_by_source(
    session: &Session<'_>,
    question: &Untrusted,
    excerpts: Vec<Excerpt>,
) -> Result<Vec<Excerpt>, Setback> {
    let mut sources: Vec<Vec<Excerpt>> = Vec::new();
    for excerpt in excerpts {
        let holds = |group: &&mut Vec<Excerpt>| {
            group.iter().any(|each| each.revision() == excerpt.revision())
        };
        match sources.iter_mut().find(holds) {
            Some(group) => group.push(excerpt),
            None => sources.push(vec![excerpt]),
        }
    }
    let calls: Vec<_> =
        sources.into_iter().map(|group| extract(session, question, group)).collect();
    let picks: Vec<_> = stream::iter(calls).buffered(CALLS_AT_ONCE).collect().await;
    Ok(in_turns(picks.into_iter().collect::<Result<Vec<_>, _>>()?))
}

/// One excerpt for each sentence picked, best first, in as many calls as the window needs.
pub(super) async fn extract(
    session: &Session<'_>,
    question: &Untrusted,
    mut unread: Vec<Excerpt>,
) -> Result<Vec<Excerpt>, Setback> {
    let other = estimate_tokens(wording::EXTRACTOR) + estimate_tokens(question.expose()) + 40;
    let (mut picks, mut most) = (Vec::new(), usize::MAX);
    while !unread.is_empty() {
        let clearance = session.clear(unread.iter().map(Excerpt::revision).collect()).await?;
        let mut prompt = Prompt::new(&clearance);
        let room = session.evidence_room(Role::Extractor, other).min(most);
        let sheet = prompt.evidence(&unread, &[], room);
        match (sheet.excerpts.is_empty(), sheet.left_out.is_empty()) {
            (true, true) => break,
            (true, false) => return Err(lazaret_llm::Error::Overflow { window: None }.into()),
            _ => {}
        }
        let sent = prompt.tokens();
        prompt.section("question", question);
        let conversation = Conversation::new(Instructions::new(wording::EXTRACTOR), prompt);
        match session.call(Role::Extractor, &conversation).await {
            Ok(reply) => {
                picks.push(picked(&sheet, question, &reply.text));
                unread = sheet.left_out;
            }
            Err(setback) if setback.is_overflow() => most = sent.min(room) * 2 / 3,
            Err(setback) => return Err(setback),
        }
    }
    Ok(in_turns(picks))
}

/// Some servers leave a model's reasoning in its reply.
pub(super) fn after_thinking(reply: &str) -> &str {
    reply.rsplit("</think>").next().unwrap_or_default().trim()
}

/// The numbers and dates of the sheet's sentences in one form, for the planner.
pub(super) fn values_in(sheet: &Sheet) -> Untrusted {
    let of_a_line = |((_, line), number): ((_, &Citation), usize)| {
        let values = typed_values(line.quote.0.expose()).join(", ");
        (!values.is_empty()).then(|| line.quote.0.derive(format!("Values in {number}: {values}")))
    };
    Untrusted::join(&sheet.lines().zip(1..).filter_map(of_a_line).collect::<Vec<_>>(), "\n")
}

fn picked(sheet: &Sheet, question: &Untrusted, reply: &Untrusted) -> Vec<Excerpt> {
    let lines: Vec<_> = sheet.lines().collect();
    let reply = after_thinking(reply.expose());
    let mut numbers = cited_numbers(reply);
    if numbers.is_empty() {
        numbers = cited_numbers(&format!("[{}]", reply.trim_end_matches('.')));
    }
    if numbers.is_empty() {
        // The model answered in prose, so take the sentences that are most like it.
        let wanted = Words::of(&format!("{reply} {}", question.expose()));
        let shared = |number: &usize| {
            let line = lines.get(number - 1).map(|(_, line)| Words::of(line.quote.0.expose()));
            std::cmp::Reverse(line.map(|words| words.shared_with(&wanted)))
        };
        numbers = (1..=lines.len()).collect();
        numbers.sort_by_cached_key(shared);
        numbers.truncate(FALLBACK_PICKS);
    }
    let chosen = numbers.into_iter().filter_map(|number| lines.get(number.checked_sub(1)?));
    let alone =
        chosen.filter_map(|(excerpt, line)| (*excerpt).clone().only(|it| it.is_same_as(line)));
    alone.take(MOST_PICKS).collect()
}
