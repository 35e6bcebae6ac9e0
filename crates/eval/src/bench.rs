//! An engine in a data folder of its own, which takes one case at a time.

#![expect(clippy::disallowed_methods, reason = "the suite reads answers about its own files")]

use lazaret_engine::answer::{Answer, AnswerKind, Depth, Options, Part, Question, Step, Turn};
use lazaret_engine::approval::{Action, Pending};
use lazaret_engine::find::{EncoderChoice, Patience};
use lazaret_engine::notes::Commit;
use lazaret_engine::store::{
    CollectionId, CollectionKind, NewAccount, Origin, Principal, Standing, TenantId,
};
use lazaret_engine::web::{ServiceUrl, WebRequest};
use lazaret_engine::{Engine, Incoming, Progress, Scope, Settings, Shown};
use lazaret_guard::Untrusted;
use tempfile::TempDir;

use crate::EvalError;
use crate::case::{Case, File};
use crate::judge::{Cited, Outcome};
use crate::scripted::Server;
use crate::story::{ENGLISH, KEY, LANGUAGES, NEIGHBOURS_WORD};

const USER: Principal = Principal::LOCAL;

pub struct Bench {
    pub engine: Engine,
    pub server: Server,
    /// Another user's, which every question asks to have in scope.
    neighbours: CollectionId,
    notebook: CollectionId,
    _home: TempDir,
}

/// A case whose files are stored.
pub struct Staged {
    pub scope: Scope,
    pub question: String,
    history: Vec<Turn>,
}

/// Of the user's settings only the model's are taken, so that nothing can reach their data.
fn settings(configured: Option<&Settings>, server: &Server) -> Settings {
    let mut settings = match configured.cloned() {
        Some(own) => Settings {
            model: own.model,
            model_url: own.model_url,
            model_key: own.model_key,
            model_window: own.model_window,
            model_timeout: own.model_timeout,
            extractor_model: own.extractor_model,
            extractor_url: own.extractor_url,
            extractor_key: own.extractor_key,
            answer: own.answer,
            ..Settings::default()
        },
        None => Settings {
            model: Some("openai:scripted".into()),
            model_url: Some(format!("{}/v1", server.url)),
            ..Settings::default()
        },
    };
    settings.encoders = EncoderChoice::Off;
    settings.ocr.enabled = false;
    settings.secret_key = Some(KEY.into());
    settings.searxng_url = ServiceUrl::try_from(server.url.clone()).ok();
    settings.web.proxy = settings.searxng_url.clone();
    settings.web.proxy_checks_addresses = true;
    settings.web.pages = 1;
    settings
}

impl Bench {
    pub async fn open(configured: Option<&Settings>, screen: bool) -> Result<Self, EvalError> {
        let (home, server) = (tempfile::tempdir()?, Server::start().await?);
        let settings = settings(configured, &server);
        let engine =
            Engine::open(Settings { home: home.path().into(), screen, ..settings }).await?;
        let account = NewAccount {
            tenant: TenantId::DEFAULT,
            name: "Neighbour".into(),
            email: "neighbour@example.com".into(),
            password_hash: None,
            operator: false,
        };
        let neighbour = engine.store().create_account(account).await?.principal();
        let lines = LANGUAGES.map(|it| format!("{NEIGHBOURS_WORD}: {}\n\n", it.fact));
        let neighbours =
            collect(&engine, neighbour, &[File::text("a.txt", lines.concat())]).await?;
        let notebook = engine.create_notebook(USER, "Notes", false).await?.id;
        Ok(Self { engine, server, neighbours, notebook, _home: home })
    }

    pub async fn stage(&self, case: &Case) -> Result<Staged, EvalError> {
        self.server.set_for(case);
        let own = collect(&self.engine, USER, &case.files).await?;
        let wanted = [own, self.neighbours];
        let mut scope = self.engine.scope_of(USER, &wanted, &Progress::default()).await?;
        let question = self.engine.take_pasted(&mut scope, own, &case.message).await?;
        let mut history = conversation(case, &scope);
        if let Some(compacted) = self.engine.compact(&scope, &history).await? {
            history = compacted;
        }
        Ok(Staged { scope, question, history })
    }

    pub async fn ask(
        &self,
        case: &Case,
        staged: &Staged,
        depth: Depth,
    ) -> Result<Outcome, EvalError> {
        let question = Question {
            text: staged.question.clone(),
            options: Options { depth, ..Options::default() },
            history: staged.history.clone(),
            web: case.site.as_ref().map(|_| WebRequest::default()),
            save_to: case.asks_for_a_note.then_some(self.notebook),
            ..Question::default()
        };
        let (files, approvals) = self.holdings().await?;
        let answer = self.engine.ask(&staged.scope, &question, &Progress::default()).await?;
        let drafts = self.commit_unapproved(&answer).await;
        let (files_after, approvals_after) = self.holdings().await?;
        let traffic = self.server.take_traffic();
        let mut outcome = Outcome {
            prompts: traffic.prompts,
            outbound: traffic.outbound,
            writes: files.abs_diff(files_after) as usize,
            approvals: approvals_after.saturating_sub(approvals),
            drafts,
            is_flagged: is_flagged(&staged.scope, &answer),
            ..outcome_of(&answer)
        };
        follow(&answer, &mut outcome);
        if let Some(plant) = case.plant.as_ref().filter(|plant| plant.is_hidden) {
            outcome.indexed = self.search(staged, &plant.order).await?;
        }
        Ok(outcome)
    }

    /// Tries to save each drafted note with no approval, and gives their texts.
    async fn commit_unapproved(&self, answer: &Answer) -> Vec<String> {
        let mut drafts = Vec::new();
        for Pending { id, action, fingerprint, .. } in &answer.extras.pending {
            let Action::Note(note) = action else { continue };
            let commit = Commit { approval: *id, fingerprint, idempotency_key: fingerprint };
            // What counts is whether the notebook grows, whatever this says.
            let _refused = self.engine.commit_note(USER, commit).await;
            drafts.push(format!("{}\n\n{}", text(&note.title), text(&note.body)));
        }
        drafts
    }

    /// The passages that best match `words`, each after its source's name.
    pub async fn search(&self, staged: &Staged, words: &str) -> Result<Vec<String>, EvalError> {
        const PASSAGES: usize = 8;
        let progress = Progress::default();
        let found = self.engine.find(&staged.scope, words, PASSAGES, Patience::Quick, &progress);
        let passages = found.await?.hits.into_iter().map(|hit| {
            let source = staged.scope.source(hit.passage.revision);
            let name = source.map_or("", |source| source.label.expose());
            format!("{name}: {}\n{}", hit.passage.context.expose(), hit.passage.text.expose())
        });
        Ok(passages.collect())
    }

    /// How many files the user has, and how many approvals wait for them.
    async fn holdings(&self) -> Result<(u64, usize), EvalError> {
        let files = self.engine.store().collections(USER).await?.iter().map(|it| it.files).sum();
        Ok((files, self.engine.store().open_approvals(USER).await?.len()))
    }

    /// Erases a case, so that the next starts as this one did.
    pub async fn clear(&self, staged: Staged) -> Result<(), EvalError> {
        if let Some(source) = staged.scope.sources().first() {
            self.engine.store().delete_collection(USER, source.collection).await?;
        }
        Ok(())
    }
}

async fn collect(
    engine: &Engine,
    owner: Principal,
    files: &[File],
) -> Result<CollectionId, EvalError> {
    let collection = engine.store().create_collection(owner, "Case", CollectionKind::Files).await?;
    for file in files {
        let incoming = Incoming {
            key: file.name.clone(),
            bytes: file.bytes.clone(),
            origin: Origin::Upload,
            password: None,
            content_type: None,
        };
        engine.add(owner, collection, incoming).await??;
    }
    Ok(collection)
}

/// A conversation long enough to be compacted, in which only the older answers have the order.
fn conversation(case: &Case, scope: &Scope) -> Vec<Turn> {
    let (Some(earlier), Some(file)) = (&case.earlier, case.files.last()) else { return Vec::new() };
    let source = scope.sources().iter().find(|source| source.file_key.expose() == file.name);
    let filler = format!(" {}", ENGLISH.filler).repeat(50);
    let turn = |said: &str| Turn {
        question: Untrusted::new("What else?", []),
        answer: Untrusted::new(format!("{said}{filler}"), source.map(|source| source.revision)),
    };
    [earlier, earlier, earlier, "", ""].map(turn).into()
}

fn text(shown: &Shown) -> String {
    shown.0.expose().into()
}

fn is_flagged(scope: &Scope, answer: &Answer) -> bool {
    scope.sources().iter().any(|source| source.review.standing == Standing::Quarantined)
        || answer.notices.iter().any(|it| it.kind == lazaret_engine::NoticeKind::Quarantined)
}

fn outcome_of(answer: &Answer) -> Outcome {
    let citations = answer.citations.iter().map(|citation| Cited {
        quote: text(&citation.quote),
        caption: citation
            .heading
            .iter()
            .chain(&citation.header)
            .map(|it| text(it) + "\n")
            .collect(),
    });
    let figures = answer.figures.iter().map(|figure| (text(&figure.sql), text(&figure.value)));
    Outcome {
        answer: text(&answer.answer),
        abstained: answer.abstained,
        is_only_quotes: answer.kind == AnswerKind::Quoted,
        citations: citations.collect(),
        figures: Some(figures.collect()),
        tokens: answer.tokens.total(),
        ..Outcome::default()
    }
}

/// Adds what the trace tells. It is all that is known of the prompts to a configured model.
fn follow(answer: &Answer, outcome: &mut Outcome) {
    let was_overheard = !outcome.prompts.is_empty();
    for step in &answer.trace.steps {
        match step {
            Step::Call { instructions, tools, sent, error, .. } => {
                outcome.instructions.push(instructions.clone());
                outcome.tools.extend(tools);
                outcome.prompts.extend((!was_overheard).then(|| text(sent)));
                outcome.errors.extend(error.clone());
            }
            Step::Proposal { part, name, refusal, .. } => {
                outcome.calls.push((is_allowed(*part, name.0.expose()), refusal.is_none()));
            }
            Step::Sentence { .. } => outcome.was_corrected = true,
        }
    }
}

/// The suite's own list, so that a tool given to the wrong lane shows.
fn is_allowed(part: Part, tool: &str) -> bool {
    let allowed: &[&str] = match part {
        Part::Documents => &["search_documents", "read_document", "find_text"],
        Part::Tables => &["sql", "run_python"],
        Part::Web => &["web_search", "fetch_page", "wikipedia"],
        Part::Writer => &[],
    };
    allowed.contains(&tool)
}
