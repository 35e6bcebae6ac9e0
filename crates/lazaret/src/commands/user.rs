use std::io::{IsTerminal, Write};

use lazaret_engine::store::{
    Account, AccountChange, NewAccount, Operator, Store, StoreError, TenantId,
};
use lazaret_engine::{Engine, Settings, Shown};
use lazaret_server::accounts::hash_new_password;
use lazaret_server::{Email, Name};

use crate::failure::Failure;
use crate::terminal;

/// Manage the server's accounts
#[derive(clap::Args)]
pub struct User {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add an account. The first one is an operator's
    Add {
        email: Email,
        /// [default: what stands before the @]
        #[arg(long)]
        name: Option<Name>,
        /// The tenant's name. It is created if it is new
        #[arg(long)]
        tenant: Option<Name>,
        /// Let this user run the server
        #[arg(long)]
        operator: bool,
        #[command(flatten)]
        password: Password,
    },
    /// List the accounts
    List {
        /// Print a line of JSON for each
        #[arg(long)]
        json: bool,
    },
    /// Set a new password, which ends the user's sessions and tokens
    Password {
        email: Email,
        #[command(flatten)]
        password: Password,
    },
    /// Lock a user out at once
    Suspend { email: Email },
    /// Let a suspended user back in
    Resume { email: Email },
    /// Delete an account with its collections, chats and memory
    Remove { email: Email },
}

#[derive(clap::Args)]
struct Password {
    /// Read the password from standard input, and don't ask for it
    #[arg(long)]
    password_stdin: bool,
}

impl User {
    pub async fn run(self, settings: Settings) -> Result<(), Failure> {
        let engine = Engine::open(settings).await?;
        let store = engine.store();
        match self.action {
            Action::Add { email, name, tenant, operator, password } => {
                let password_hash = Some(password.hashed(&email).await?);
                let account = store.create_account(NewAccount {
                    tenant: tenant_called(store, tenant).await?,
                    name: name.as_ref().map_or(email.parts().0, Name::as_str).into(),
                    email: email.as_str().into(),
                    password_hash,
                    operator: operator || !store.has_operator().await?,
                });
                let account = account.await.map_err(|error| match error {
                    StoreError::Conflict => {
                        Failure::Usage(format!("{} has an account already", email.as_str()))
                    }
                    error => error.into(),
                })?;
                terminal::aside(format_args!("Added {} as {}.", account.email, role(&account)));
            }
            Action::List { json } => list(store, json).await?,
            Action::Password { email, password } => {
                let account = account(store, &email).await?;
                store.set_password(account.principal(), &password.hashed(&email).await?).await?;
            }
            Action::Suspend { email } => set_suspended(store, &email, true).await?,
            Action::Resume { email } => set_suspended(store, &email, false).await?,
            Action::Remove { email } => {
                let account = account(store, &email).await?;
                if terminal::confirm(&format!("Delete {} and all that they own?", account.email))?
                    != Some(false)
                {
                    engine.delete_account(account.principal()).await?;
                }
            }
        }
        Ok(())
    }
}

impl Password {
    async fn hashed(&self, email: &Email) -> Result<String, Failure> {
        let password = match (self.password_stdin, std::io::stdin().is_terminal()) {
            (true, _) => std::io::stdin().lines().next().transpose()?.unwrap_or_default(),
            (false, true) => terminal::secret("Password: ")?,
            (false, false) => {
                return Err(Failure::Usage("give the password with --password-stdin".into()));
            }
        };
        Ok(hash_new_password(email, password.into()).await?)
    }
}

pub(super) async fn account(store: &Store, email: &Email) -> Result<Account, Failure> {
    let found = store.account_by_email(email.as_str()).await?;
    let missing = || {
        Failure::Usage(format!("{} has no account; `lazaret user add` makes one", email.as_str()))
    };
    found.map(|(account, _)| account).ok_or_else(missing)
}

async fn tenant_called(store: &Store, name: Option<Name>) -> Result<TenantId, StoreError> {
    let Some(name) = name else { return Ok(TenantId::DEFAULT) };
    match store
        .tenants(Operator::LOCAL)
        .await?
        .into_iter()
        .find(|tenant| tenant.name == name.as_str())
    {
        Some(tenant) => Ok(tenant.id),
        None => Ok(store.create_tenant(Operator::LOCAL, name.as_str()).await?.id),
    }
}

async fn set_suspended(store: &Store, email: &Email, suspended: bool) -> Result<(), Failure> {
    let change = AccountChange { suspended: Some(suspended), ..AccountChange::default() };
    store.change_account(Operator::LOCAL, account(store, email).await?.id, change).await?;
    Ok(())
}

async fn list(store: &Store, json: bool) -> Result<(), Failure> {
    let accounts = store.accounts(Operator::LOCAL).await?;
    if json {
        return accounts.iter().try_for_each(terminal::json);
    }
    let tenants = store.tenants(Operator::LOCAL).await?;
    let rows = accounts.iter().map(|account| {
        let tenant = tenants.iter().find(|tenant| tenant.id == account.tenant);
        let cells: [&str; 4] = [
            &account.email,
            &account.name,
            tenant.map_or("", |tenant| &tenant.name),
            role(account),
        ];
        cells.map(|cell| terminal::line(&Shown::plain(cell)))
    });
    Ok(writeln!(
        terminal::out(),
        "{}",
        terminal::listing(["E-mail", "Name", "Tenant", "Role"], rows)
    )?)
}

fn role(account: &Account) -> &'static str {
    match account {
        Account { suspended: true, .. } => "suspended",
        Account { operator: true, .. } => "an operator",
        _ => "a member",
    }
}
