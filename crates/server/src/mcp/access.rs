//! Whom a call is served as, and over which sources.

use std::path::PathBuf;

use lazaret_engine::relay::Relay;
use lazaret_engine::store::{ChatId, Collection, CollectionId, Principal, RequestId, TenantId};
use lazaret_engine::{Engine, LocalFiles, Progress, Scope};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Roots;
use crate::ApiError;
use crate::api::ask::scope_of;
use crate::app::App;
use crate::limits::Turn;

pub(super) enum Access {
    /// Whoever started the process. It reaches the roots, and nothing else in the store.
    Local {
        engine: Engine,
        roots: Roots,
        /// Hosts call tools side by side, and each would read the same new files.
        intake: tokio::sync::Mutex<()>,
    },
    Account {
        app: App,
        principal: Principal,
        request: RequestId,
    },
}

/// The arguments that every tool takes.
#[derive(Default, Deserialize, JsonSchema)]
pub(super) struct Within {
    /// Only these files and folders, inside the roots. A relative path starts at a root.
    #[schemars(with = "Vec<String>", default, skip_serializing_if = "Option::is_none")]
    pub paths: Option<Vec<String>>,
    /// Only these collections, by the ids that list_sources gives.
    #[schemars(with = "Vec<String>", default, skip_serializing_if = "Option::is_none")]
    pub collections: Option<Vec<CollectionId>>,
}

/// The sources of one call, for as long as it lasts.
pub(super) struct Opened {
    pub relay: Relay,
    pub request: RequestId,
    pub collections: Vec<Collection>,
    _scratch: Option<Scratch>,
    _turn: Option<Turn>,
}

/// Holds the files that an account's call named. Should erasing it fail, it expires by itself.
struct Scratch(Engine, Principal, ChatId);

impl Drop for Scratch {
    fn drop(&mut self) {
        let (engine, principal, chat) = (self.0.clone(), self.1, self.2);
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn(async move { engine.store().delete_chat(principal, chat).await });
        }
    }
}

impl Access {
    pub fn roots(&self) -> Roots {
        match self {
            Self::Local { roots, .. } => roots.clone(),
            Self::Account { app, principal, .. } if principal.tenant() == TenantId::DEFAULT => {
                app.mcp_roots.clone()
            }
            Self::Account { .. } => Roots::default(),
        }
    }

    pub async fn engine(&self) -> Result<Engine, ApiError> {
        match self {
            Self::Local { engine, .. } => Ok(engine.clone()),
            Self::Account { app, .. } => app.engine().await,
        }
    }

    /// With nothing named, a local call is over all roots, and an account's over its collections.
    pub async fn open(
        &self,
        engine: &Engine,
        within: Within,
        progress: &Progress,
    ) -> Result<Opened, ApiError> {
        let roots = self.roots();
        // The same words whether or not the path exists, so that none can be probed for.
        let outside = || ApiError::invalid("there is no such file or folder inside the roots");
        let paths =
            within.paths.iter().flatten().map(|path| roots.resolve(path).ok_or_else(outside));
        let paths = paths.collect::<Result<Vec<_>, _>>()?;
        let _alone = match self {
            Self::Local { intake, .. } => Some(intake.lock().await),
            Self::Account { .. } => None,
        };
        let mut named = within.collections.unwrap_or_default();
        let &Self::Account { ref app, principal, request } = self else {
            if !named.is_empty() {
                return Err(ApiError::not_found());
            }
            let paths = if paths.is_empty() { roots.folders().to_vec() } else { paths };
            let scope = take_in(engine, Principal::LOCAL, CollectionId::LOCAL, paths, progress);
            let (relay, request) = (engine.relay(scope.await?, None), RequestId::random());
            return Ok(Opened {
                relay,
                request,
                collections: Vec::new(),
                _scratch: None,
                _turn: None,
            });
        };
        let _turn = Some(app.limits.turn(principal.user())?);
        let collections = engine.store().collections(principal).await?;
        if paths.is_empty() && named.is_empty() {
            named.extend(collections.iter().map(|collection| collection.id));
        }
        let scope = match named.as_slice() {
            [] => Scope::empty(principal),
            named => scope_of(engine, principal, named).await?,
        };
        let (mut files, mut _scratch) = (None, None);
        if !paths.is_empty() {
            let chat = engine.store().create_scratch_chat(principal).await?;
            _scratch = Some(Scratch(engine.clone(), principal, chat.id));
            files = Some(take_in(engine, principal, chat.attachments, paths, progress).await?);
        }
        Ok(Opened { relay: engine.relay(scope, files), request, collections, _scratch, _turn })
    }
}

async fn take_in(
    engine: &Engine,
    principal: Principal,
    collection: CollectionId,
    paths: Vec<PathBuf>,
    progress: &Progress,
) -> Result<Scope, ApiError> {
    let walk = tokio::task::spawn_blocking(move || LocalFiles::find(&paths, None));
    let files = walk.await.map_err(|_| ApiError::internal())?;
    Ok(engine.take_in(principal, collection, files, progress).await?)
}
