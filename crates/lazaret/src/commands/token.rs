use std::io::Write;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use lazaret_engine::store::{Power, TokenId};
use lazaret_engine::{Engine, Settings, Shown};
use lazaret_server::{Email, Name};
use secrecy::ExposeSecret;

use super::user::account;
use crate::failure::Failure;
use crate::terminal;

/// Manage a user's API tokens
#[derive(clap::Args)]
pub struct Token {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print a new bearer token. It cannot be shown again
    Create {
        email: Email,
        /// What the token is for
        #[arg(long, default_value = "Command line")]
        name: Name,
        /// What it may do, with commas between [default: all that its user may]
        #[arg(long, value_delimiter = ',', value_parser = scope_parser())]
        scope: Vec<Power>,
        /// How long it lasts [default: until it is revoked]
        #[arg(long)]
        days: Option<u16>,
    },
    /// List a user's tokens
    List {
        email: Email,
        /// Print a line of JSON for each
        #[arg(long)]
        json: bool,
    },
    /// Revoke a token at once
    Revoke { email: Email, id: TokenId },
}

fn scope_parser() -> impl TypedValueParser<Value = Power> {
    PossibleValuesParser::new(Power::ALL.map(Power::name))
        .try_map(|name| serde_json::from_value(name.into()))
}

impl Token {
    pub async fn run(self, settings: Settings) -> Result<(), Failure> {
        let engine = Engine::open(settings).await?;
        let store = engine.store();
        let (Action::Create { email, .. }
        | Action::List { email, .. }
        | Action::Revoke { email, .. }) = &self.action;
        let principal = account(store, email).await?.principal();
        match self.action {
            Action::Create { name, scope, days, .. } => {
                let powers =
                    if scope.is_empty() { Power::ALL.into() } else { scope.into_iter().collect() };
                let lifetime = days.map(|days| Duration::from_hours(u64::from(days) * 24));
                let (_, token) =
                    store.create_api_token(principal, name.as_str(), &powers, lifetime).await?;
                writeln!(terminal::out(), "{}", token.expose_secret())?;
            }
            Action::List { json: true, .. } => {
                store.api_tokens(principal).await?.iter().try_for_each(terminal::json)?
            }
            Action::List { .. } => {
                let rows = store.api_tokens(principal).await?.into_iter().map(|token| {
                    let scopes: Vec<_> = token.scopes.into_iter().map(Power::name).collect();
                    let expires =
                        token.expires_at.map_or("never".into(), |at| at.strftime("%F").to_string());
                    [
                        token.id.to_string(),
                        terminal::line(&Shown::plain(token.name)),
                        scopes.join(","),
                        expires,
                    ]
                });
                writeln!(
                    terminal::out(),
                    "{}",
                    terminal::listing(["Id", "Name", "Scopes", "Expires"], rows)
                )?;
            }
            Action::Revoke { id, .. } => store.revoke_api_token(principal, id).await?,
        }
        Ok(())
    }
}
