//! One question from the arguments, or many from a file.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use futures::StreamExt;
use lazaret_engine::EngineError;
use serde::{Deserialize, Serialize};

use crate::failure::Failure;
use crate::terminal;

/// While one question is in the database, another keeps the cores busy.
const QUESTIONS_AT_ONCE: usize = 3;

#[derive(clap::Args)]
pub struct QuestionsAndPaths {
    /// The question (left out with --batch), then files and folders
    #[arg(value_name = "QUESTION PATH", required = true)]
    words: Vec<OsString>,
    /// Take questions from JSON lines of {"id", "question"}, and print a JSON line for each
    #[arg(long, value_name = "FILE")]
    batch: Option<PathBuf>,
}

pub enum Questions {
    One(String),
    Batch(Vec<Asked>),
}

#[derive(Deserialize)]
pub struct Asked {
    pub id: serde_json::Value,
    #[serde(alias = "query")]
    pub question: String,
}

/// A line of a batch's output.
#[derive(Serialize)]
pub struct Reply<T> {
    pub id: serde_json::Value,
    #[serde(flatten)]
    pub result: T,
}

impl QuestionsAndPaths {
    pub fn split(self) -> Result<(Questions, Vec<PathBuf>), Failure> {
        let mut words = self.words.into_iter();
        let questions = match self.batch {
            Some(file) => Questions::Batch(read_batch(&file)?),
            None => Questions::One(words.next().unwrap_or_default().to_string_lossy().into_owned()),
        };
        let paths: Vec<_> = words.map(PathBuf::from).collect();
        match (&questions, paths.first()) {
            (Questions::One(question), Some(path)) if is_misplaced(question, path) => {
                let path = path.display();
                Err(Failure::Usage(format!(
                    "there is no file or folder “{path}”; the question comes first, and in quotes"
                )))
            }
            _ => Ok((questions, paths)),
        }
    }
}

/// Whether the first path is really the question, or the second word of one with no quotes.
fn is_misplaced(question: &str, path: &Path) -> bool {
    let is_a_word = |text: &str| text.chars().all(char::is_alphabetic);
    let is_swapped = || Path::new(question).exists() && path.to_string_lossy().contains([' ', '?']);
    !path.exists() && (is_swapped() || is_a_word(question) && is_a_word(&path.to_string_lossy()))
}

/// Prints a line for each question, in their order.
pub async fn reply_to_each<T: Serialize>(
    batch: Vec<Asked>,
    reply: impl AsyncFn(String) -> Result<T, EngineError>,
) -> Result<(), Failure> {
    let reply = &reply;
    let replies = batch.into_iter().map(|Asked { id, question }| async move {
        reply(question).await.map(|result| Reply { id, result })
    });
    let mut replies = futures::stream::iter(replies).buffered(QUESTIONS_AT_ONCE);
    while let Some(reply) = replies.next().await {
        terminal::json(&reply?)?;
    }
    Ok(())
}

fn read_batch(file: &Path) -> Result<Vec<Asked>, Failure> {
    let text = std::fs::read_to_string(file)
        .map_err(|error| Failure::Unopened { path: file.into(), cause: error.kind() })?;
    let lines = text.trim_start_matches('\u{feff}').lines().zip(1..);
    let asked = |(line, number): (&str, u64)| {
        let asked = serde_json::from_str::<Asked>(line).ok();
        asked.filter(|asked| !asked.question.trim().is_empty()).ok_or_else(|| {
            let file = file.display();
            Failure::Usage(format!("line {number} of {file} is not JSON with an id and a question"))
        })
    };
    lines.filter(|(line, _)| !line.trim().is_empty()).map(asked).collect()
}
