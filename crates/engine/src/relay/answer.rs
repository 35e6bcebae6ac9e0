//! A question from another program, and its answer.

use std::sync::LazyLock;

use lazaret_guard::Untrusted;
use lazaret_store::RequestId;
use regex::Regex;
use schemars::JsonSchema;
use serde::Serialize;

use super::{LONGEST_LABEL, LONGEST_LIST, LONGEST_NOTICES, Relay, Remark, fitting};
use crate::answer::{Answer, AnswerKind, LONGEST_QUESTION, Question, Turn, pattern};
use crate::{EngineError, Exchange, Progress, Thread};

const LONGEST_QUOTE: usize = 1500;
const TURNS_KEPT: usize = 20;

static CITATION: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[\d+\]"));

#[derive(Debug, Serialize, JsonSchema)]
pub struct Answered {
    /// In a written answer, `[1]` is the first citation.
    answer: String,
    /// The sources don't cover the question.
    abstained: bool,
    pub(super) kind: AnswerKind,
    pub(super) citations: Vec<Cited>,
    /// Numbers that code computed.
    pub(super) figures: Vec<Figure>,
    pub(super) notices: Vec<Remark>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Cited {
    pub source: String,
    pub page: Option<u32>,
    pub place: Option<String>,
    pub quote: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Figure {
    pub value: String,
    pub sql: String,
    pub sources: Vec<String>,
}

impl Relay {
    pub fn has_sources(&self) -> bool {
        !self.scope.sources().is_empty()
    }

    /// `earlier` is what the program says went before, so it is screened as a source would be.
    pub async fn begin_exchange(
        &self,
        request: RequestId,
        text: String,
        earlier: &[Turn],
        progress: &Progress,
    ) -> Result<Exchange, EngineError> {
        let screened = |text: &Untrusted, most: usize| {
            let start: String = text.expose().chars().take(most).collect();
            if self.engine.would_quarantine(&start) {
                Untrusted::default()
            } else {
                text.derive(start)
            }
        };
        let latest = earlier.iter().skip(earlier.len().saturating_sub(TURNS_KEPT));
        let history = latest.map(|turn| Turn {
            question: screened(&turn.question, LONGEST_QUESTION),
            answer: screened(&turn.answer, LONGEST_LIST),
        });
        let question = Question { text, history: history.collect(), ..Question::default() };
        // Only a model can use a held source, for its tables. Without one, that source's quotes
        // would take the place of those that can be passed on.
        let scope = match self.engine.settings.model {
            Some(_) => self.scope.clone(),
            None => self.scope.for_a_model(),
        };
        self.engine.begin_exchange(request, scope, question, Thread::Unsaved, progress).await
    }

    pub fn answered(&self, answer: Answer) -> Answered {
        let answer = answer.without_held_quotes();
        let citations = answer.citations.iter().map(|citation| Cited {
            source: self.label(&citation.source.0),
            page: citation.at.page,
            place: citation.at.place.as_ref().map(|place| self.label(&place.0)),
            quote: self.text(citation.quote.0.expose(), LONGEST_QUOTE),
        });
        let figures = answer.figures.iter().map(|figure| Figure {
            value: self.text(figure.value.0.expose(), LONGEST_LABEL),
            sql: self.text(figure.sql.0.expose(), LONGEST_NOTICES),
            sources: self.labels(&figure.sources),
        });
        Answered {
            answer: self.with_citations(answer.answer.0.expose()),
            abstained: answer.abstained,
            kind: answer.kind,
            // An answer's numbers point into this list, so it gets more room than others.
            citations: fitting(citations, 3 * LONGEST_LIST),
            figures: fitting(figures, LONGEST_LIST),
            notices: self.remarks(&answer.notices),
        }
    }

    /// Cleans all but the citation marks, which cleaning would rewrite.
    fn with_citations(&self, text: &str) -> String {
        let (text, rest) = text.split_at(text.floor_char_boundary(2 * LONGEST_LIST));
        let end = if rest.is_empty() { "" } else { "…" };
        let marks = CITATION.find_iter(text).map(|mark| mark.as_str()).chain([end]);
        let pieces = CITATION.split(text).zip(marks);
        pieces.map(|(words, mark)| self.text(words, usize::MAX) + mark).collect()
    }
}
