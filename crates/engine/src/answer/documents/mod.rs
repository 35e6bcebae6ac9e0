//! The documents lane. It sees private text, so none of its tools leads anywhere else.

#![expect(
    clippy::disallowed_methods,
    reason = "its tools search text, and screen an image's report"
)]

mod find_text;
mod images;
mod read_document;
mod search_documents;
mod whole;

use std::collections::HashMap;

use lazaret_guard::{RevisionId, Untrusted};
use lazaret_store::Passage;
pub(super) use whole::{asks_for_a_comparison, asks_for_a_summary, subject_of};

use super::history::Sections;
use super::lane::{Gathered, Lane, Tool, ToolRun, in_turns};
use super::overview::Overview;
use super::session::{Intent, Session};
use super::trace::Part;
use super::{Length, PASSAGES, Question};
use crate::evidence::{Excerpt, name_for_a_model};
use crate::find::{Found, Patience};
use crate::{EngineError, Notice, NoticeKind, Scope};

const LISTED_SOURCES: usize = 30;
/// The first step does what these tools do, and obeys their switches.
const SEARCH: &str = search_documents::TOOL.spec.name;
const READ: &str = read_document::TOOL.spec.name;

pub(super) struct Documents {
    /// Held sources included: their quotes still serve the person.
    everything: Scope,
    /// The sources whose prose a model may see.
    scope: Scope,
    handles: HashMap<RevisionId, usize>,
    question: Untrusted,
    question_before: Option<Untrusted>,
    background: Sections,
    patience: Patience,
}

impl Lane for Documents {
    const PART: Part = Part::Documents;
    const PLANNER: &'static str = "Your tools read the user's documents. Search again in other \
        words, and for each part of the question.";
    const TOOLS: &'static [Tool<Self>] =
        &[search_documents::TOOL, read_document::TOOL, find_text::TOOL];

    fn question(&self) -> &Untrusted {
        &self.question
    }

    fn briefing(&self) -> Sections {
        let sources = self.scope.sources().iter().zip(1..).take(LISTED_SOURCES);
        let names = sources.map(|(source, handle)| {
            let name = name_for_a_model(source);
            ("sources", name.derive(format!("id={handle} {}", name.expose())))
        });
        self.background.iter().cloned().chain(names).collect()
    }

    fn first_step<'a>(&'a self, session: &'a Session<'_>) -> ToolRun<'a> {
        Box::pin(async move {
            let (pictures, retrieved) =
                futures::join!(images::read(self, session), self.retrieve(session));
            let mut gathered = retrieved?;
            match whole::wanted(self, session.intent.options.whole) {
                Some(sources) if session.intent.allows(READ) => {
                    let read = match self.changes(session).await? {
                        Some(mut changes) => {
                            gathered.quotes = std::mem::take(&mut changes.quotes);
                            changes
                        }
                        None => whole::read(self, session, &sources, gathered.excerpts).await?,
                    };
                    gathered.notices.extend(read.notices);
                    (gathered.excerpts, gathered.whole) = (read.excerpts, true);
                }
                Some(_) => gathered.merge(switched_off(READ, "no source was read through")),
                None => {}
            }
            gathered.merge(pictures?);
            Ok(gathered)
        })
    }
}

impl Documents {
    pub fn new(scope: &Scope, question: &Question, background: Sections) -> Self {
        let for_a_model = scope.for_a_model();
        let earlier = question.history.iter().map(|turn| &turn.question);
        Self {
            everything: scope.clone(),
            handles: for_a_model.revisions().into_iter().zip(1..).collect(),
            scope: for_a_model,
            question: Untrusted::new(&question.text, []),
            question_before: earlier.rev().find(|text| !text.is_empty()).cloned(),
            background,
            patience: question.patience,
        }
    }

    fn excerpts<'a>(&self, passages: impl IntoIterator<Item = &'a Passage>) -> Vec<Excerpt> {
        let excerpt = |passage: &Passage| {
            let handle = *self.handles.get(&passage.revision)?;
            Excerpt::new(self.scope.source(passage.revision)?, handle, passage)
        };
        passages.into_iter().filter_map(excerpt).collect()
    }

    async fn search(
        &self,
        session: &Session<'_>,
        query: &str,
        top: usize,
    ) -> Result<Vec<Excerpt>, EngineError> {
        let Intent { engine, progress, .. } = session.intent;
        let found = engine.find(&self.scope, query, top, Patience::Quick, progress).await?;
        Ok(self.hits(&found))
    }

    fn hits(&self, found: &Found) -> Vec<Excerpt> {
        self.excerpts(found.hits.iter().map(|hit| &hit.passage))
    }

    async fn passages_of(
        &self,
        session: &Session<'_>,
        revision: RevisionId,
    ) -> Result<Vec<Passage>, EngineError> {
        Ok(session.intent.engine.store.passages_of(session.intent.principal, revision).await?)
    }

    /// Between two versions of a text, code finds what changed. A model that read each on its own
    /// could not.
    async fn changes(&self, session: &Session<'_>) -> Result<Option<Gathered>, EngineError> {
        let Intent { engine, principal, options, .. } = session.intent;
        let wanted =
            Overview::wanted(&self.scope, self.question.expose()).filter(|_| !options.whole);
        let Some(Overview::Comparison(old, new)) = wanted else { return Ok(None) };
        let differences = engine.differences(principal, old, new).await?;
        Ok((differences.are_versions && !differences.quotes.is_empty()).then(|| Gathered {
            excerpts: self.excerpts(&differences.passages),
            quotes: differences.quotes,
            notices: differences.notices,
            ..Gathered::default()
        }))
    }

    async fn retrieve(&self, session: &Session<'_>) -> Result<Gathered, EngineError> {
        let Intent { engine, progress, options, .. } = session.intent;
        session.announce(SEARCH);
        let top = if options.length == Length::Thorough || options.challenge {
            2 * PASSAGES
        } else {
            PASSAGES
        };
        let question = self.question.expose();
        let found = engine.find(&self.everything, question, top, self.patience, progress).await?;
        if !session.intent.allows(SEARCH) {
            // The person still gets the quotes that need no model.
            let mut gathered = super::quoted::gather(&self.everything, found);
            gathered.merge(switched_off(SEARCH, "the model was given no search results"));
            return Ok(gathered);
        }
        let mut excerpts = self.hits(&found);
        if excerpts.len() < found.hits.len() {
            excerpts = self.search(session, question, top).await?;
        }
        if let Some(before) = &self.question_before {
            let in_context = format!("{} {question}", before.expose());
            excerpts = in_turns([excerpts, self.search(session, &in_context, top / 2).await?]);
        }
        let unanswered = found.quotes.is_empty() && self.question_before.is_none();
        let mut wants_research = unanswered && excerpts.len() >= top;
        if excerpts.is_empty() && session.intent.allows(READ) {
            // The question may be in another language than the sources. Short ones can be read.
            let revisions = self.scope.revisions().into_iter().take(PASSAGES);
            let places: Vec<_> =
                revisions.flat_map(|it| (0..=PASSAGES as u32).map(move |at| (it, at))).collect();
            let mut openings = engine.store.passages_at(session.intent.principal, &places).await?;
            openings.sort_by_key(|passage| (passage.ordinal, self.handles.get(&passage.revision)));
            wants_research = openings.len() > PASSAGES;
            excerpts = self.excerpts(openings.iter().take(PASSAGES));
        }
        Ok(Gathered { excerpts, wants_research, ..super::quoted::gather(&self.everything, found) })
    }
}

fn switched_off(tool: &str, consequence: &str) -> Gathered {
    let detail = format!("the tool {tool} is switched off, so {consequence}");
    Gathered { notices: vec![Notice::new(NoticeKind::Incomplete, detail)], ..Gathered::default() }
}
