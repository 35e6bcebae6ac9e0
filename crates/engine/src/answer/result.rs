//! What a question gives.

use lazaret_guard::Untrusted;
use lazaret_llm::Usage;
use lazaret_read::{Format, Spot};
use lazaret_store::{Source, Standing};
use schemars::JsonSchema;
use serde::Serialize;

use super::extras::Extras;
use super::trace::{Part, Trace};
use super::{Turn, wording};
use crate::find::Quote;
use crate::inspect::Location;
use crate::web::WebPage;
use crate::{Notice, Scope, Shown};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Answer {
    /// Markdown with no images and no links. In a written answer, `[1]` is the first citation.
    pub answer: Shown,
    /// The sources don't cover the question.
    pub abstained: bool,
    pub kind: AnswerKind,
    /// What code says before the quotes of a quoted answer. `answer` starts with it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lead: Option<Shown>,
    pub citations: Vec<Citation>,
    pub figures: Vec<Figure>,
    pub notices: Vec<Notice>,
    #[serde(flatten)]
    pub extras: Extras,
    pub tokens: Usage,
    #[serde(skip)]
    pub trace: Trace,
    /// `answer` without the quotes that are for display only. `None` if nothing else is left.
    #[serde(skip)]
    pub(super) shareable: Option<Shown>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AnswerKind {
    /// Quotes that code chose.
    Quoted,
    /// A model's sentences, each verified.
    Written,
    /// Plain chat: there were no sources to check it against.
    Unchecked,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Citation {
    pub source: Shown,
    #[serde(flatten)]
    pub at: Location,
    pub quote: Shown,
    pub heading: Option<Shown>,
    /// For a table row, the table's header.
    pub header: Option<Shown>,
    /// A quote from a source that may not reach a model is for display only.
    pub standing: Standing,
    /// OCR or a model read these words from a picture, so they are not a checked quote.
    pub from_image: bool,
    /// Set for a fetched page.
    pub web: Option<WebPage>,
    pub revision: String,
    /// The quote is these bytes of this text of that revision.
    pub spot: Spot,
    pub range: std::ops::Range<usize>,
}

/// A number that code computed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Figure {
    pub value: Shown,
    /// The query, program or expression that gave it.
    pub sql: Shown,
    pub sources: Vec<Shown>,
}

/// What a door can show while an answer is made.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    /// `doing` is a tool's name or a role: `extractor`, `planner`, `writer`.
    Step { part: Part, doing: &'static str },
    /// Verified text, with the citations that it is the first to use. The pieces of a written
    /// answer add up to its `answer`. A quoted answer has none.
    Text { text: Shown, citations: Vec<Citation> },
    /// Always the last.
    Answer(Box<Answer>),
}

impl Citation {
    pub fn new(scope: &Scope, quote: &Quote) -> Option<Self> {
        Some(Self::of(scope.source(quote.revision)?, quote))
    }

    pub(crate) fn of(source: &Source, quote: &Quote) -> Self {
        let if_any = |text: &Untrusted| (!text.is_empty()).then(|| text.into());
        Self {
            source: (&source.label).into(),
            at: (&quote.sentence.place).into(),
            quote: (&quote.text).into(),
            heading: if_any(&quote.heading),
            header: if_any(&quote.header),
            standing: source.review.standing,
            from_image: source.manifest.format == Format::Image,
            web: WebPage::of(source),
            revision: quote.revision.to_string(),
            spot: quote.sentence.spot,
            range: quote.sentence.offset..quote.sentence.offset + quote.text.len(),
        }
    }

    /// It is from a held source, and may enter no history, note or reply to another program.
    pub fn is_for_display_only(&self) -> bool {
        !self.standing.may_reach_a_model()
    }

    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        (&self.revision, self.spot, &self.range) == (&other.revision, other.spot, &other.range)
    }
}

impl Answer {
    /// Makes this a quoted answer that opens with `lead`.
    pub(crate) fn lead_with(&mut self, lead: &Untrusted) {
        let quotes = std::mem::take(&mut self.citations);
        let quoted = super::quoted::answer(super::lane::Gathered { quotes, ..Default::default() });
        let lead = super::quoted::inert_line(lead);
        let after_lead = |quotes: Option<&Shown>| {
            Shown(Untrusted::join([&lead].into_iter().chain(quotes.map(|it| &it.0)), "\n"))
        };
        self.answer = after_lead((!quoted.abstained).then_some(&quoted.answer));
        self.shareable = Some(after_lead(quoted.shareable.as_ref()));
        (self.citations, self.abstained, self.lead) = (quoted.citations, false, Some(lead.into()));
    }

    /// The answer without the quotes that are for display only. Citation numbers still hold.
    #[must_use]
    pub fn without_held_quotes(mut self) -> Self {
        self.citations.retain(|citation| !citation.is_for_display_only());
        self.abstained |= self.shareable.is_none();
        self.answer = self.shareable.clone().unwrap_or_else(|| Shown::plain(wording::NO_ANSWER));
        self
    }

    /// What a conversation keeps of this answer to `question`.
    pub fn as_turn(&self, question: &str) -> Turn {
        let answer = self.clone().without_held_quotes().answer.0;
        Turn { question: Untrusted::new(question, []), answer }
    }
}
