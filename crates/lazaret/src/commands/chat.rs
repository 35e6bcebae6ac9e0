use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use lazaret_engine::answer::{Answer, Question};
use lazaret_engine::store::{ChatId, Principal, RequestId};
use lazaret_engine::web::WebRequest;
use lazaret_engine::{Engine, EngineError, Scope, Settings, Shown, Thread};
use tokio::io::{AsyncBufReadExt, BufReader};

use super::ask::{AnswerFlags, show, web};
use super::inputs::Inputs;
use crate::failure::Failure;
use crate::progress;
use crate::terminal::{self, FAINT, STRONG};

const USER: Principal = Principal::LOCAL;

/// Keep a conversation over files and folders, a question a line
#[derive(clap::Args)]
pub struct Chat {
    /// Files and folders. With none, a model answers unchecked
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Go on with the latest chat
    #[arg(long = "continue", group = "which")]
    latest: bool,
    /// Go on with this chat
    #[arg(long, value_name = "ID", group = "which")]
    resume: Option<ChatId>,
    /// Keep nothing: not the chat, and not the files
    #[arg(long, group = "which")]
    temporary: bool,
    /// List the chats that are kept
    #[arg(long, group = "which")]
    list: bool,
    /// Erase this chat
    #[arg(long, value_name = "ID", group = "which")]
    delete: Option<ChatId>,
    #[command(flatten)]
    flags: AnswerFlags,
    /// Print a line of JSON for each answer
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    inputs: Inputs,
}

impl Chat {
    pub async fn run(self, mut settings: Settings) -> Result<(), Failure> {
        let scratch = self.temporary.then(tempfile::tempdir).transpose()?;
        if let Some(scratch) = &scratch {
            settings = settings.kept_only_in(scratch.path().into());
        }
        let engine = Engine::open(settings).await?;
        if self.list {
            return self.list(&engine).await;
        }
        if let Some(id) = self.delete {
            return Ok(engine.store().delete_chat(USER, id).await?);
        }
        // Caught, so that a temporary chat's folder is erased however the chat ends.
        let stop = super::serve::told_to_stop()?;
        tokio::select! {
            ended = self.converse(&engine) => ended,
            () = stop => Ok(()),
        }
    }

    async fn converse(&self, engine: &Engine) -> Result<(), Failure> {
        let mut chat = match (self.resume, self.latest) {
            (Some(id), _) => Some(engine.store().chat(USER, id).await?.id),
            (None, true) => engine.store().chats(USER, "").await?.first().map(|chat| chat.id),
            (None, false) => None,
        };
        self.scope(engine).await?;
        let is_typed = std::io::stdin().is_terminal();
        if is_typed {
            greet();
        }
        let mut web = self.flags.web.request();
        let mut lines = BufReader::new(tokio::io::stdin()).lines();
        loop {
            if is_typed {
                write!(anstream::stderr(), "{STRONG}> {STRONG:#}")?;
            }
            let Some(line) = lines.next_line().await? else { return Ok(()) };
            let outcome = match line.trim().split_once(' ').unwrap_or((line.trim(), "")) {
                ("", _) => Ok(()),
                ("/help", _) => {
                    greet();
                    Ok(())
                }
                ("/exit" | "/quit", _) => return Ok(()),
                ("/remember", words) => {
                    engine.remember(USER, words).await.map(drop).map_err(Failure::from)
                }
                _ => self.turn(engine, &mut chat, &mut web, &line).await,
            };
            match outcome {
                Err(failure @ Failure::Engine(_)) if is_typed => terminal::error(&failure),
                outcome => outcome?,
            }
        }
    }

    /// The files as they are now, since they may change between two questions.
    async fn scope(&self, engine: &Engine) -> Result<Scope, Failure> {
        match self.paths.is_empty()
            && (self.flags.web.request().is_some() || engine.model()?.is_some())
        {
            true => Ok(Scope::empty(USER)),
            false => self.inputs.scope(engine, &self.paths).await,
        }
    }

    /// Answers, and again each time that the user agrees to a search which the model suggests.
    async fn turn(
        &self,
        engine: &Engine,
        chat: &mut Option<ChatId>,
        request: &mut Option<WebRequest>,
        message: &str,
    ) -> Result<(), Failure> {
        loop {
            let question = Question { web: request.clone(), ..self.flags.question(message.into()) };
            // An approval is used once, even by an answer that fails.
            request.iter_mut().for_each(|request| request.approved = None);
            let answer = self.answer(engine, chat, question).await?;
            if !web::go_on(engine, &answer, request).await? {
                return Ok(());
            }
        }
    }

    async fn answer(
        &self,
        engine: &Engine,
        chat: &mut Option<ChatId>,
        question: Question,
    ) -> Result<Answer, Failure> {
        let id = match *chat {
            Some(id) => id,
            None => *chat
                .insert(engine.store().create_chat(USER, "").await.map_err(EngineError::from)?.id),
        };
        let (scope, progress) = (self.scope(engine).await?, progress::bar());
        let thread = Thread::Chat { id, in_place_of: None };
        let exchange =
            engine.begin_exchange(RequestId::random(), scope, question, thread, &progress).await?;
        if self.json {
            let answer = exchange.answer(&progress).await?;
            terminal::notices(&answer.notices);
            web::report(&answer);
            return terminal::json(&answer).map(|()| answer);
        }
        show::live(exchange.events(progress), self.flags.explain).await
    }

    async fn list(&self, engine: &Engine) -> Result<(), Failure> {
        let chats = engine.store().chats(USER, "").await?;
        if self.json {
            return chats.iter().try_for_each(terminal::json);
        }
        let rows = chats.into_iter().map(|chat| {
            [
                chat.id.to_string(),
                chat.updated_at.strftime("%F %R").to_string(),
                terminal::line(&Shown::plain(chat.title)),
            ]
        });
        Ok(writeln!(
            terminal::out(),
            "{}",
            terminal::listing(["Id", "Last used (UTC)", "Title"], rows)
        )?)
    }
}

fn greet() {
    terminal::aside(format_args!(
        "{FAINT}Ask away. /remember WORDS keeps them; /exit or Ctrl-D ends the chat.{FAINT:#}"
    ));
}
