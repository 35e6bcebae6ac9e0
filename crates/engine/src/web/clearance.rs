//! The one step between private things and the web lane: the user's words are filtered here.

use futures::{StreamExt, TryStreamExt, stream};
use lazaret_guard::address::{Address, Chooser, Reach};
use lazaret_guard::outbound::{Private, Prominence, Sanitised, Sanitiser};
use lazaret_read::{BlockKind, Document};
use lazaret_store::Origin;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::visit::Visit;
use crate::engine::blocking;
use crate::review::name_of;
use crate::{Engine, EngineError, Notice, NoticeKind, Scope, Shown};

const MOST_TYPED_URLS: usize = 10;

/// All of a message that the web lane may know. Only [`Engine::clear_for_web`] makes one.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cleared {
    pub(super) words: String,
    /// Public addresses that the user typed.
    pub(super) urls: Vec<String>,
}

impl std::fmt::Debug for Cleared {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Cleared")
    }
}

/// Words of the user's own that stayed at home.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct HeldBack {
    #[schemars(with = "String")]
    pub kind: Private,
    pub words: Shown,
}

impl Engine {
    /// Filters the user's own `message`. Intranet pages that it names join `scope`, as they are private.
    pub(super) async fn clear_for_web(
        &self,
        scope: &mut Scope,
        message: &str,
        allowed: &[String],
    ) -> Result<(Cleared, Vec<HeldBack>), EngineError> {
        let mut sanitiser = Sanitiser::new(&self.settings.secrets().blank_known(message));
        let mut typed = Vec::new();
        for (url, number) in sanitiser.urls().iter().zip(1..) {
            let cause = match self.fetcher.rules().vet(url, Chooser::User) {
                Ok(address) if number <= MOST_TYPED_URLS => {
                    typed.push(address);
                    continue;
                }
                Ok(_) => format!("only {MOST_TYPED_URLS} addresses in a question are fetched"),
                Err(refused) => refused.to_string(),
            };
            // Not the address itself, which may hold a password.
            scope.note(Notice::new(
                NoticeKind::Unread,
                format!("address {number} in the question: {cause}"),
            ));
        }
        let (intranet, public): (Vec<Address>, _) =
            typed.into_iter().partition(|address| address.reach() == Reach::Intranet);
        let mut inside = Visit::new(self, scope.principal());
        inside.read(intranet).await?;
        scope.absorb(inside.pages);

        let private = scope.sources().iter().filter(|source| source.manifest.origin != Origin::Web);
        let loads: Vec<_> = private
            .map(|source| async {
                Ok::<_, EngineError>((
                    name_of(source),
                    self.document(scope.principal(), source).await?,
                ))
            })
            .collect();
        let mut batches = std::pin::pin!(stream::iter(loads).buffered(4).try_ready_chunks(4));
        while let Some(batch) = batches.try_next().await.map_err(|failed| failed.1)? {
            sanitiser = blocking(move || {
                batch.iter().for_each(|(name, document)| compare(&mut sanitiser, name, document));
                sanitiser
            })
            .await?;
        }

        let mut private_names = self.store.private_names(scope.principal()).await?;
        private_names.extend(self.settings.web.private_names.iter().cloned());
        let Sanitised { text, held_back } = sanitiser.finish(&private_names, allowed);
        let held_back = held_back
            .into_iter()
            .map(|held| HeldBack { kind: held.kind, words: Shown::plain(held.words) });
        let urls = public.iter().map(|address| address.url().to_string()).collect();
        Ok((Cleared { words: text, urls }, held_back.collect()))
    }
}

/// Hidden and flagged text is as private as the rest.
fn compare(sanitiser: &mut Sanitiser, name: &str, document: &Document) {
    sanitiser.compare(name, Prominence::Title);
    for block in &document.blocks {
        let is_heading = matches!(block.kind, BlockKind::Heading(_));
        sanitiser
            .compare(&block.text, if is_heading { Prominence::Title } else { Prominence::Body });
    }
    for table in &document.tables {
        sanitiser.compare(&table.name, Prominence::Title);
        for (index, row) in table.rows().enumerate() {
            let prominence = if index == 0 { Prominence::Title } else { Prominence::Body };
            row.cells().for_each(|cell| sanitiser.compare(cell.stored, prominence));
        }
    }
    let unseen = document
        .hidden
        .iter()
        .map(|span| &span.text)
        .chain(document.metadata.iter().map(|field| &field.value));
    unseen.for_each(|text| sanitiser.compare(text, Prominence::Body));
}
