//! Earlier turns and memory, on their way into a prompt.

#![expect(clippy::disallowed_methods, reason = "turns are measured, and a summary is screened")]

use lazaret_guard::Untrusted;
use lazaret_llm::{Instructions, estimate_tokens};

use super::session::{Intent, Session};
use super::trace::{Part, Role};
use super::verify::without_citations;
use super::{Options, Question, Turn, wording};
use crate::{Engine, EngineError, Progress, Scope};

/// A history longer than this is compacted.
const LONGEST_HISTORY: usize = 3000;
const TURNS_KEPT_WHOLE: usize = 2;
const LONGEST_SUMMARY: usize = 3000;

pub(super) type Sections = Vec<(&'static str, Untrusted)>;

fn tokens(turn: &Turn) -> usize {
    estimate_tokens(turn.question.expose()) + estimate_tokens(turn.answer.expose()) + 20
}

/// The latest turns that fit in `room` tokens, less any answer from a source that is now held.
/// A prompt leaves out what came from a source that is no longer readable.
fn recent(history: &[Turn], scope: &Scope, mut room: usize) -> Sections {
    let is_held = |revision| {
        scope.source(revision).is_some_and(|source| !source.review.standing.may_reach_a_model())
    };
    let mut sections = Vec::new();
    for turn in history.iter().rev() {
        if !turn.answer.origins().iter().copied().any(is_held) && tokens(turn) <= room {
            let answer = turn.answer.derive(without_citations(turn.answer.expose()));
            sections.push(("earlier_answer", answer));
        }
        if estimate_tokens(turn.question.expose()) > room {
            break;
        }
        sections.push(("earlier_question", turn.question.clone()));
        room = room.saturating_sub(tokens(turn));
    }
    sections.reverse();
    sections
}

/// Memory and the conversation so far, in at most a third of the model's room.
pub(super) fn background(question: &Question, scope: &Scope, model_room: usize) -> Sections {
    let mut room = model_room / 3;
    let mut sections = Vec::new();
    for memory in &question.memory {
        if let Some(left) = room.checked_sub(estimate_tokens(memory.expose()) + 8) {
            sections.push(("memory", memory.clone()));
            room = left;
        }
    }
    sections.extend(recent(&question.history, scope, room.min(2 * LONGEST_HISTORY)));
    sections
}

impl Engine {
    /// Folds the older turns of a long history into one summary, which keeps all their origins.
    /// `None` means that the history stays as it is: it is short, or no model could summarise it.
    pub async fn compact(
        &self,
        scope: &Scope,
        history: &[Turn],
    ) -> Result<Option<Vec<Turn>>, EngineError> {
        let (older, latest) = history.split_at(history.len().saturating_sub(TURNS_KEPT_WHOLE));
        let Some(models) = self.models()? else { return Ok(None) };
        let longest = LONGEST_HISTORY.min(models.main.room() / 3);
        if older.len() < 2 || history.iter().map(tokens).sum::<usize>() <= longest {
            return Ok(None);
        }
        let intent = Intent {
            engine: self,
            models,
            principal: scope.principal(),
            options: Options::default(),
            progress: &Progress::default(),
            listener: &|_| {},
        };
        let session = Session::new(intent, Part::Writer);
        let sections = recent(older, scope, session.evidence_room(Role::Extractor, 100));
        let summary =
            session.call_on(Role::Extractor, Instructions::new(wording::SUMMARY), &sections);
        let Ok(reply) = summary.await else { return Ok(None) };
        let text = reply.text.expose().rsplit("</think>").next().unwrap_or_default().trim();
        let text = text.get(..text.floor_char_boundary(LONGEST_SUMMARY)).unwrap_or(text);
        if text.is_empty() || self.looks_planted_in_chat(text) {
            return Ok(None);
        }
        let summary = Turn { question: Untrusted::default(), answer: reply.text.derive(text) };
        Ok(Some([summary].into_iter().chain(latest.iter().cloned()).collect()))
    }
}
