mod note;
pub mod show;
pub mod web;

use std::path::PathBuf;

use lazaret_engine::answer::{Answer, Audience, Depth, Length, Options, Question, Trace};
use lazaret_engine::find::Patience;
use lazaret_engine::store::{CollectionId, Principal};
use lazaret_engine::{Engine, EngineError, LocalFiles, Scope, Settings};
use serde::Serialize;
use serde::de::{DeserializeOwned, IntoDeserializer};

use super::inputs::Inputs;
use super::spellings::Spellings;
use crate::batch::{Questions, QuestionsAndPaths, reply_to_each};
use crate::failure::Failure;
use crate::{progress, terminal};

/// Answer a question from files and folders, with exact quotes
#[derive(clap::Args)]
#[command(override_usage = "lazaret ask [OPTIONS] QUESTION PATH...\n       \
                            lazaret ask [OPTIONS] --batch FILE PATH...")]
pub struct Ask {
    #[command(flatten)]
    arguments: QuestionsAndPaths,
    #[command(flatten)]
    flags: AnswerFlags,
    /// Let the model see this quarantined file, less its flagged spans, for this question only
    #[arg(long, value_name = "PATH")]
    admit: Vec<PathBuf>,
    /// Draft a note, and save it as a new Markdown file in this folder if you approve it
    #[arg(long, value_name = "NOTEBOOK", conflicts_with = "batch")]
    save_to: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    spellings: Spellings,
    #[command(flatten)]
    inputs: Inputs,
}

/// How to answer.
#[derive(clap::Args)]
pub struct AnswerFlags {
    /// auto, no-model, single-pass or research
    #[arg(long, default_value = "auto", value_parser = choice::<Depth>)]
    depth: Depth,
    /// general, expert or executive
    #[arg(long, default_value = "general", value_parser = choice::<Audience>)]
    audience: Audience,
    /// brief, normal or thorough
    #[arg(long, default_value = "normal", value_parser = choice::<Length>)]
    length: Length,
    /// Let the model choose quotes, and write nothing
    #[arg(long)]
    quotes_only: bool,
    /// Also look for evidence against
    #[arg(long)]
    challenge: bool,
    /// Read every source through, however the question is worded
    #[arg(long)]
    whole: bool,
    /// Don't wait for files to be indexed by meaning
    #[arg(long)]
    quick: bool,
    /// Show what each call was sent, what was refused or replaced, and the tokens spent
    #[arg(long)]
    pub explain: bool,
    #[command(flatten)]
    pub web: web::WebFlags,
}

fn choice<T: DeserializeOwned>(word: &str) -> Result<T, serde::de::value::Error> {
    T::deserialize(word.into_deserializer())
}

impl AnswerFlags {
    pub fn question(&self, text: String) -> Question {
        let Self { depth, audience, length, quotes_only, challenge, whole, .. } = *self;
        let options = Options { depth, audience, length, quotes_only, challenge, whole };
        let patience = Patience::unless_quick(self.quick);
        Question { text, patience, options, web: self.web.request(), ..Question::default() }
    }
}

#[derive(Serialize)]
struct Explained {
    #[serde(flatten)]
    answer: Answer,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace: Option<Trace>,
}

impl Ask {
    pub async fn run(self, settings: Settings) -> Result<(), Failure> {
        let (questions, paths) = self.arguments.split()?;
        let engine = Engine::open(self.spellings.over(settings)).await?;
        let has_a_model = self.flags.depth != Depth::NoModel && engine.model()?.is_some();
        if !has_a_model && matches!(self.flags.depth, Depth::SinglePass | Depth::Research) {
            return Err(Failure::Usage("that depth needs a model: set LAZARET_MODEL".into()));
        }
        let has_a_paste = matches!(&questions, Questions::One(text) if is_a_paste(text));
        let mut scope = match paths.is_empty()
            && (has_a_model || has_a_paste || self.flags.web.request().is_some())
        {
            true => Scope::empty(Principal::LOCAL),
            false => self.inputs.scope(&engine, &paths).await?,
        };
        if !self.admit.is_empty() {
            scope.admit_once(LocalFiles::is_under(&self.admit));
        }
        let notebook = match &self.save_to {
            Some(folder) => Some(note::Notebook::open(&engine, folder).await?),
            None => None,
        };
        let save_to = notebook.as_ref().map(|notebook| notebook.id);
        let progress = progress::bar();
        let memory = engine.memory(Principal::LOCAL).await?;
        let prepare = async |message: String| {
            let mut scope = scope.clone();
            let words = engine.take_pasted(&mut scope, CollectionId::LOCAL, &message).await?;
            Ok::<_, EngineError>((
                scope,
                Question { memory: memory.clone(), save_to, ..self.flags.question(words) },
            ))
        };
        let ask = async |message| {
            let (scope, question) = prepare(message).await?;
            let answer = engine.ask(&scope, &question, &progress).await?;
            Ok(Explained { trace: self.flags.explain.then(|| answer.trace.clone()), answer })
        };
        let answer = match questions {
            Questions::One(message) if self.json => {
                let explained = ask(message).await?;
                terminal::json(&explained)?;
                web::report(&explained.answer);
                terminal::notices(&explained.answer.notices);
                explained.answer
            }
            Questions::One(message) => {
                let (scope, mut question) = prepare(message).await?;
                loop {
                    let events = engine.ask_live(scope.clone(), question.clone(), progress.clone());
                    let answer = show::live(events, self.flags.explain).await?;
                    if !web::go_on(&engine, &answer, &mut question.web).await? {
                        break answer;
                    }
                }
            }
            Questions::Batch(batch) => {
                terminal::notices(&scope.notices());
                return reply_to_each(batch, ask).await;
            }
        };
        match notebook {
            Some(notebook) => notebook.offer(&engine, &answer).await,
            None => Ok(()),
        }
    }
}

fn is_a_paste(message: &str) -> bool {
    message.chars().count() > lazaret_engine::answer::LONGEST_QUESTION
}
