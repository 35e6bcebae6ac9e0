//! Answers a question over a scope.
//!
//! ```text
//! question + intent -> lanes, side by side -> writer -> verifier -> answer
//! ```
//!
//! The model is assumed to obey whatever it reads. So a `lane` has only the tools that what it
//! sees makes safe, the `writer` has none, and nothing reaches the user but through `verify`.

mod documents;
mod draft;
mod extractor;
pub(crate) mod extras;
mod history;
pub(crate) mod lane;
mod models;
mod overview;
mod paste;
mod pieces;
pub(crate) mod proposal;
mod question;
mod quoted;
#[doc(hidden)]
pub mod rehearsal;
mod result;
pub(crate) mod session;
mod trace;
pub(crate) mod verify;
mod wording;
mod writer;

use std::borrow::Cow;

use futures::channel::mpsc;
use futures::future::{OptionFuture, join_all};
use futures::{FutureExt, Stream, StreamExt, stream};
use lazaret_guard::Origins;
use lazaret_guard::screen::{Exposure, Weight, screen};
pub use lazaret_llm::{Usage, providers};
use regex::Regex;

use self::documents::Documents;
pub use self::extras::Extras;
use self::lane::{Gathered, LaneRun};
pub use self::models::AnswerSettings;
pub(crate) use self::models::LazyModels;
use self::overview::Overview;
pub use self::paste::{LONGEST_MESSAGE, LONGEST_QUESTION};
pub use self::proposal::Refusal;
pub use self::question::{Audience, Depth, Length, Options, Question, Turn};
pub use self::result::{Answer, AnswerKind, Citation, Event, Figure};
use self::session::{Intent, Listener, Session};
pub use self::trace::{Part, Role, Step, Trace, TracedSource};
pub use self::verify::Fault;
use crate::tables::{self, lane::Tables};
use crate::web::{Web, WebLane};
use crate::{Engine, EngineError, Progress, Scope, review};

const PASSAGES: usize = 8;

#[expect(clippy::expect_used, reason = "patterns are constant, and the tests compile each")]
pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// The names of all tools, for an operator to switch.
pub fn tool_names() -> Vec<&'static str> {
    let private = lane::tool_names::<Documents>().chain(lane::tool_names::<Tables>());
    private.chain(lane::tool_names::<WebLane>()).collect()
}

impl Engine {
    /// Dropping the future cancels the question, and any call to a model with it.
    pub async fn ask(
        &self,
        scope: &Scope,
        question: &Question,
        progress: &Progress,
    ) -> Result<Answer, EngineError> {
        self.answer_and_propose(scope, question, progress, &|_| {}).await
    }

    /// [`Engine::ask`] as it happens. The last item is the answer or an error.
    pub fn ask_live(
        &self,
        scope: Scope,
        question: Question,
        progress: Progress,
    ) -> impl Stream<Item = Result<Event, EngineError>> + Send + use<> {
        let (engine, (sender, events)) = (self.clone(), mpsc::unbounded());
        let work = async move {
            // The receiver is gone only when this future is too.
            let send = |item| drop(sender.unbounded_send(item));
            let answer = engine
                .answer_and_propose(&scope, &question, &progress, &|event| send(Ok(event)))
                .await;
            send(answer.map(|answer| Event::Answer(Box::new(answer))));
        };
        stream::select(events, work.into_stream().filter_map(|()| std::future::ready(None)))
    }

    /// A hash of all that decides behaviour: the screen, the prompts, the tools and the limits.
    pub fn policy_version(&self) -> String {
        let lanes = [
            lane::fingerprint::<Documents>(),
            lane::fingerprint::<WebLane>(),
            lane::fingerprint::<Tables>(),
        ];
        let settings = &self.settings;
        let all = (
            review::policy(settings),
            wording::ALL,
            tables::lane::WORDING,
            lanes,
            &settings.answer,
            settings.limits,
        );
        blake3::hash(format!("{all:?}").as_bytes()).to_hex().chars().take(16).collect()
    }

    /// For text that a model wrote after reading a source, or that may not be the user's own.
    pub(crate) fn would_quarantine(&self, text: &str) -> bool {
        self.settings.screen
            && screen(text, Exposure::Visible).iter().any(|it| it.weight == Weight::Quarantine)
    }

    pub(crate) async fn answer(
        &self,
        scope: &Scope,
        question: &Question,
        progress: &Progress,
        listener: Listener<'_>,
    ) -> Result<Answer, EngineError> {
        match question.text.trim().chars().count() {
            0 => return Err(EngineError::EmptyQuestion),
            1..=LONGEST_QUESTION => {}
            _ => return Err(EngineError::LongQuestion),
        }
        let options = question.options;
        let models = if options.depth == Depth::NoModel { None } else { self.models()? };
        let is_kept_local = |source: &lazaret_store::Source| source.local_model_only;
        let kept_from_model = models.is_some_and(|models| !models.are_local)
            && scope.sources().iter().any(is_kept_local);
        let mut scope = Cow::Borrowed(scope);
        let web = match &question.web {
            Some(request) => Some(self.web_lane(scope.to_mut(), &question.text, request).await?),
            None => None,
        };
        let web_lane = web.as_ref().map(|web| web.lane.clone());
        let mut answer = match models.filter(|_| !kept_from_model) {
            Some(models) => {
                let principal = scope.principal();
                let intent =
                    Intent { engine: self, models, principal, options, progress, listener };
                with_a_model(intent, &scope, question, web_lane).await?
            }
            None => self.without_a_model(&scope, question, web_lane, progress).await?,
        };
        if answer.kind == AnswerKind::Quoted && answer.figures.is_empty() {
            match Overview::wanted(&scope, &question.text).filter(|_| web.is_none()) {
                Some(overview) => self.lead_with_overview(&scope, overview, &mut answer).await?,
                None => self.answer_from_tables(&scope, &question.text, &mut answer).await?,
            }
        }
        if let Some(web) = web {
            web.conclude(self, scope.to_mut(), &mut answer).await?;
        }
        let mut notices = scope.notices();
        if kept_from_model {
            let detail = "a collection in scope is for a local model only, so the answer is quoted";
            notices.push(crate::Notice::new(crate::NoticeKind::Model, detail));
        }
        for notice in answer.notices {
            if !notices.contains(&notice) {
                notices.push(notice);
            }
        }
        answer.notices = notices;
        answer.tokens = answer.trace.tokens();
        answer.trace.policy = self.policy_version();
        answer.trace.sources = sources_used(&scope, &answer);
        Ok(answer)
    }

    async fn without_a_model(
        &self,
        scope: &Scope,
        question: &Question,
        web: Option<WebLane>,
        progress: &Progress,
    ) -> Result<Answer, EngineError> {
        let found = self.find(scope, &question.text, PASSAGES, question.patience, progress);
        let from_web = OptionFuture::from(web.as_ref().map(|web| web.quotes(progress)));
        let (found, from_web) = futures::join!(found, from_web);
        let mut gathered = quoted::gather(scope, found?);
        gathered.merge(from_web.transpose()?.unwrap_or_default());
        Ok(quoted::answer(gathered))
    }
}

async fn with_a_model(
    intent: Intent<'_>,
    scope: &Scope,
    question: &Question,
    web: Option<WebLane>,
) -> Result<Answer, EngineError> {
    let background = history::background(question, scope, intent.models.main.room());
    let mut lanes: Vec<LaneRun<'_>> = Vec::new();
    if !scope.sources().is_empty() {
        lanes.push(lane::run(Documents::new(scope, question, background.clone()), intent));
    }
    lanes.extend(Tables::new(intent.engine, scope, question).map(|lane| lane::run(lane, intent)));
    let may_suggest = web.is_some() && !lanes.is_empty();
    lanes.extend(web.map(|web| lane::run(web, intent)));
    let is_plain_chat = lanes.is_empty();

    let (mut gathered, mut steps) = (Gathered::default(), Vec::new());
    gathered.extras.extend(may_suggest.then_some(Web::SUGGESTION));
    gathered
        .extras
        .extend((!is_plain_chat).then(|| verify::note_block(question.save_to.is_some())));
    // Each runs to its end, or a failure over private text would change what the web lane sends.
    for outcome in join_all(lanes).await {
        let (found, taken) = outcome?;
        gathered.merge(found);
        steps.extend(taken);
    }
    let session = Session::new(intent, Part::Writer);
    let job =
        writer::Job { session: &session, question: &question.text, background, is_plain_chat };
    let workings = std::mem::take(&mut gathered.workings);
    let mut answer = job.write(gathered).await?;
    answer.extras.workings = workings.behind(&answer.figures);
    steps.extend(session.into_steps());
    answer.trace.steps = steps;
    Ok(answer)
}

fn sources_used(scope: &Scope, answer: &Answer) -> Vec<TracedSource> {
    let mut used: Origins = answer.answer.0.origins().clone();
    used.extend(answer.citations.iter().flat_map(|citation| citation.quote.0.origins()));
    for step in &answer.trace.steps {
        if let Step::Call { sent, .. } = step {
            used.extend(sent.0.origins());
        }
    }
    let sources = used.into_iter().filter_map(|revision| scope.source(revision));
    let traced = sources.map(|source| TracedSource {
        source: (&source.label).into(),
        revision: source.revision.to_string(),
        number: source.number,
    });
    traced.collect()
}
