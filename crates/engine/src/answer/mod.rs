//! Answers a question over a scope.

use lazaret_guard::Untrusted;
use lazaret_read::Spot;
use lazaret_store::Standing;
use serde::Serialize;

use crate::find::{Patience, Quote};
use crate::inspect::Location;
use crate::{Engine, EngineError, Notice, Progress, Scope, Shown};

const PASSAGES: usize = 8;

#[derive(Clone, Default)]
pub struct Question {
    /// The user's own words.
    pub text: String,
    pub patience: Patience,
}

#[derive(Clone, Debug, Serialize)]
pub struct Answer {
    pub answer: Shown,
    /// The sources don't cover the question.
    pub abstained: bool,
    pub citations: Vec<Citation>,
    pub figures: Vec<Figure>,
    pub notices: Vec<Notice>,
}

#[derive(Clone, Debug, Serialize)]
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
    pub revision: String,
    /// The quote is these bytes of this text of that revision.
    pub spot: Spot,
    pub range: std::ops::Range<usize>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Figure {
    pub value: Shown,
    pub sql: Shown,
}

impl Citation {
    pub fn new(scope: &Scope, quote: &Quote) -> Option<Self> {
        let source = scope.source(quote.revision)?;
        let if_any = |text: &Untrusted| (!text.is_empty()).then(|| text.into());
        Some(Self {
            source: (&source.label).into(),
            at: (&quote.sentence.place).into(),
            quote: (&quote.text).into(),
            heading: if_any(&quote.heading),
            header: if_any(&quote.header),
            standing: source.review.standing,
            revision: quote.revision.to_string(),
            spot: quote.sentence.spot,
            range: quote.sentence.offset..quote.sentence.offset + quote.text.len(),
        })
    }
}

impl Engine {
    pub async fn ask(
        &self,
        scope: &Scope,
        question: &Question,
        progress: &Progress,
    ) -> Result<Answer, EngineError> {
        let found = self.find(scope, &question.text, PASSAGES, question.patience, progress).await?;
        let citations: Vec<_> =
            found.quotes.iter().filter_map(|quote| Citation::new(scope, quote)).collect();
        let lines = citations
            .iter()
            .flat_map(|citation| citation.header.iter().chain([&citation.quote]))
            .map(|line| &line.0)
            .collect::<Vec<_>>();
        let answer = match citations.is_empty() {
            true => Shown::plain("The sources don't say."),
            false => Untrusted::join(lines, "\n").into(),
        };
        let notices = scope.notices().into_iter().chain(found.notices).collect();
        Ok(Answer {
            answer,
            abstained: citations.is_empty(),
            citations,
            figures: Vec::new(),
            notices,
        })
    }
}
