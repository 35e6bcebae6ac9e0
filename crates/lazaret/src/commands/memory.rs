use std::io::Write;

use lazaret_engine::store::{MemoryId, Principal};
use lazaret_engine::{Engine, Settings, Shown};

use crate::failure::Failure;
use crate::terminal;

/// List or change what a model is always told, in your own words
#[derive(clap::Args)]
pub struct Memory {
    #[command(subcommand)]
    action: Option<Action>,
    /// List as a line of JSON for each
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List what is kept, with its numbers
    List,
    /// Keep these words
    Add { words: String },
    /// Put these words in place of one memory
    Edit { number: usize, words: String },
    /// Erase one memory
    Remove { number: usize },
    /// Erase them all
    Clear,
}

impl Memory {
    pub async fn run(self, settings: Settings) -> Result<(), Failure> {
        let (engine, user) = (Engine::open(settings).await?, Principal::LOCAL);
        let memories = engine.store().memories(user).await?;
        let numbered = |number: usize| -> Result<MemoryId, Failure> {
            let memory = number.checked_sub(1).and_then(|index| memories.get(index));
            memory
                .map(|memory| memory.id)
                .ok_or_else(|| Failure::Usage(format!("there is no memory {number}")))
        };
        match self.action.unwrap_or(Action::List) {
            Action::List if self.json => memories.iter().try_for_each(terminal::json)?,
            Action::List if memories.is_empty() => terminal::aside("Memory is empty."),
            Action::List => {
                for (memory, number) in memories.iter().zip(1..) {
                    writeln!(
                        terminal::out(),
                        "{number}. {}",
                        terminal::line(&Shown::plain(&memory.text))
                    )?;
                }
            }
            Action::Add { words } => drop(engine.remember(user, &words).await?),
            Action::Edit { number, words } => {
                engine.edit_memory(user, numbered(number)?, &words).await?
            }
            Action::Remove { number } => {
                engine.store().forget_memory(user, Some(numbered(number)?)).await?
            }
            Action::Clear => engine.store().forget_memory(user, None).await?,
        }
        Ok(())
    }
}
