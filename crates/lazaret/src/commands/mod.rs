//! The subcommands. Each has a file with its flags and a `run`.

mod ask;
mod backup;
mod chat;
mod doctor;
mod eval;
mod forget;
pub mod help;
mod index;
mod inputs;
mod manual;
mod mcp;
mod memory;
mod read;
mod release;
mod restore;
mod sarif;
mod scan;
mod search;
mod serve;
mod sources;
mod spellings;
mod sql;
mod tables;
mod token;
mod user;
mod worker;

use std::process::ExitCode;

use lazaret_engine::Settings;
use lazaret_server::ServerSettings;

use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub enum Command {
    Ask(ask::Ask),
    Chat(chat::Chat),
    Search(search::Search),
    Sql(sql::Sql),
    Tables(tables::Tables),
    Index(index::Index),
    Read(read::Read),
    Scan(scan::Scan),
    Release(release::Release),
    Sources(sources::Sources),
    Forget(forget::Forget),
    Memory(memory::Memory),
    Serve(serve::Serve),
    Worker(worker::Worker),
    Mcp(mcp::Mcp),
    User(user::User),
    Token(token::Token),
    Backup(backup::Backup),
    Restore(restore::Restore),
    Doctor(doctor::Doctor),
    Eval(eval::Eval),
    Completions(manual::Completions),
    Man(manual::Man),
}

impl Command {
    pub async fn run(
        self,
        (settings, server): (Settings, ServerSettings),
    ) -> Result<ExitCode, Failure> {
        match self {
            Self::Ask(command) => command.run(settings).await?,
            Self::Chat(command) => command.run(settings).await?,
            Self::Search(command) => command.run(settings).await?,
            Self::Sql(command) => command.run(settings).await?,
            Self::Tables(command) => command.run(settings).await?,
            Self::Index(command) => command.run(settings).await?,
            Self::Read(command) => command.run(settings).await?,
            Self::Scan(command) => return command.run(settings).await,
            Self::Release(command) => command.run(settings).await?,
            Self::Sources(command) => command.run(settings).await?,
            Self::Memory(command) => command.run(settings).await?,
            Self::Serve(command) => command.run(settings, server).await?,
            Self::Worker(command) => command.run(settings, server).await?,
            Self::Mcp(command) => command.run(settings).await?,
            Self::Completions(command) => command.run()?,
            Self::Man(command) => command.run()?,
            Self::User(command) => command.run(settings).await?,
            Self::Token(command) => command.run(settings).await?,
            Self::Forget(command) => command.run(settings).await?,
            Self::Backup(command) => command.run(settings).await?,
            Self::Restore(command) => command.run(settings).await?,
            Self::Doctor(command) => command.run(settings).await?,
            Self::Eval(command) => return command.run(settings),
        }
        Ok(ExitCode::SUCCESS)
    }
}
