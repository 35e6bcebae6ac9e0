//! The one call that writes the answer. It has no tools.

use std::collections::BTreeSet;

use lazaret_guard::{Origins, Untrusted};
use lazaret_llm::{Finish, Instructions, estimate_tokens};

use super::draft::{Draft, Mode, Watchers};
use super::history::Sections;
use super::lane::Gathered;
use super::session::{Session, Setback};
use super::trace::Role;
use super::verify::Verifier;
use super::wording::{self, when};
use super::{Answer, quoted};
use crate::evidence::{Clearance, Conversation, Prompt, Sheet};
use crate::{EngineError, Notice, NoticeKind};

/// How often a prompt that the server finds too long is packed again, smaller.
const PACKINGS: usize = 4;

pub(super) struct Job<'a> {
    pub session: &'a Session<'a>,
    pub question: &'a str,
    pub background: Sections,
    pub is_plain_chat: bool,
}

impl Job<'_> {
    /// The written answer, or the quoted one if the model gives nothing.
    pub async fn write(&self, mut gathered: Gathered) -> Result<Answer, EngineError> {
        let mut most = usize::MAX;
        for packing in 1..=PACKINGS {
            let mut wanted: Origins = gathered.origins();
            wanted.extend(self.background.iter().flat_map(|(_, text)| text.origins()));
            let clearance = self.session.clear(wanted).await?;
            gathered.quotes.retain(|line| clearance.covers(line.quote.0.origins()));
            gathered.results.retain(|result| clearance.covers(&result.origins()));

            let (conversation, sheet) = self.pack(&gathered, &clearance, most);
            let has_evidence = !sheet.excerpts.is_empty() || !sheet.results.is_empty();
            let outcome = if has_evidence || self.is_plain_chat {
                self.attempt(&conversation, &sheet, &gathered).await
            } else if sheet.left_out.is_empty() {
                break;
            } else {
                Err(lazaret_llm::Error::Overflow { window: None }.into())
            };
            match outcome {
                Ok(answer) => return Ok(answer),
                Err(setback) if setback.is_overflow() && has_evidence && packing < PACKINGS => {
                    most =
                        sheet.excerpts.iter().map(|it| it.tokens()).sum::<usize>().max(600) * 2 / 3;
                }
                Err(Setback::Model(error)) if self.is_plain_chat => return Err(error.into()),
                Err(setback) => {
                    gathered.notices.push(setback.notice("the answer is quoted from the sources"));
                    break;
                }
            }
        }
        Ok(quoted::answer(gathered))
    }

    fn pack(
        &self,
        gathered: &Gathered,
        clearance: &Clearance,
        most: usize,
    ) -> (Conversation, Sheet) {
        let instructions = self.instructions(gathered);
        let mut prompt = Prompt::new(clearance);
        self.background.iter().for_each(|(tag, text)| prompt.section(tag, text));
        let other = prompt.tokens()
            + estimate_tokens(self.question)
            + estimate_tokens(&instructions.text())
            + 40;
        let room = self.session.evidence_room(Role::Writer, other).min(most);
        let sheet = prompt.evidence(&gathered.excerpts, &gathered.results, room);
        prompt.section("question", &Untrusted::new(self.question, []));
        (Conversation::new(instructions, prompt), sheet)
    }

    /// Only the wording that this evidence calls for.
    fn instructions(&self, gathered: &Gathered) -> Instructions {
        let options = self.session.intent.options;
        if self.is_plain_chat {
            return wording::styled(Instructions::new(wording::CHAT), options);
        }
        let sources: BTreeSet<_> = gathered.excerpts.iter().map(|it| it.revision()).collect();
        let instructions = Instructions::new(wording::WRITER)
            .and(when(sources.len() > 1, wording::DISAGREEMENT))
            .and(wording::ARITHMETIC)
            .and(when(!gathered.results.is_empty(), wording::RESULTS))
            .and(when(gathered.whole, wording::WHOLE));
        let extras: BTreeSet<_> = gathered.extras.iter().map(|extra| extra.wording).collect();
        extras.into_iter().fold(wording::styled(instructions, options), Instructions::and)
    }

    async fn attempt(
        &self,
        conversation: &Conversation,
        sheet: &Sheet,
        gathered: &Gathered,
    ) -> Result<Answer, Setback> {
        let verifier = Verifier::new(sheet, self.question, conversation.request().origins());
        let intent = self.session.intent;
        let mode = match (self.is_plain_chat, intent.options.quotes_only) {
            (true, _) => Mode::PlainChat,
            (_, true) => Mode::QuotesOnly,
            _ => Mode::Verified,
        };
        let trace = |step| self.session.record(step);
        let watchers = Watchers { listener: intent.listener, trace: &trace };
        let mut draft = Draft::new(watchers, verifier, &gathered.extras, mode);
        let outcome =
            self.session.stream(Role::Writer, conversation, |piece| draft.push(&piece)).await;
        let mut notices = gathered.notices.clone();
        match outcome {
            Ok(reply) if reply.finish == Finish::Complete => draft.close(true),
            Ok(_) => {
                draft.close(false);
                notices
                    .push(Notice::new(NoticeKind::Incomplete, "the model's answer was cut short"));
            }
            Err(setback) if draft.is_blank() => return Err(setback),
            Err(setback) => {
                draft.break_off();
                notices.push(setback.notice("the quotes that answer follow what it wrote"));
            }
        }
        if gathered.whole {
            let labels = sheet.left_out.iter().filter_map(|it| Some(&it.lines().first()?.source));
            let detail =
                "there was no room for all of this source in the answer (answer.evidence_tokens)";
            notices.extend(
                labels.map(|it| Notice::new(NoticeKind::Incomplete, detail).about(it.clone())),
            );
        }
        draft.into_answer(&gathered.quotes, notices).ok_or(Setback::Empty)
    }
}
