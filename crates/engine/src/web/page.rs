//! From an address to bytes that intake can take, like any file's.

use lazaret_fetch::{FetchError, Fetcher, Page};
use lazaret_guard::address::{Address, Chooser, Reach};
use lazaret_store::Origin;

use crate::{Incoming, Refusal, Settings};

/// The key is where the page really came from, after any redirects.
pub(super) async fn fetch(fetcher: &Fetcher, address: &Address) -> Result<Incoming, Refusal> {
    let Page { address, content_type, body, .. } = fetcher.fetch(address).await?;
    let origin = match address.reach() {
        Reach::Public => Origin::Web,
        Reach::Intranet => Origin::Intranet,
    };
    let (key, content_type) = (address.url().to_string(), Some(content_type));
    Ok(Incoming { key, bytes: body, origin, password: None, content_type })
}

/// Fetches a URL that the user gave in place of a file. It blocks, on one of the runtime's threads.
pub(crate) fn load(settings: &Settings, url: &str) -> Result<Incoming, Refusal> {
    if !settings.web.enabled {
        return Err(Refusal::WebOff);
    }
    let fetcher = settings.web.fetcher();
    let address = fetcher.rules().vet(url, Chooser::User).map_err(FetchError::from)?;
    let page = tokio::runtime::Handle::current().block_on(fetch(&fetcher, &address))?;
    Ok(Incoming { key: url.into(), ..page })
}

/// What a page is known by in the store, if `path` is a URL.
pub(crate) fn key_of(path: &std::path::Path) -> Option<String> {
    let text = path.to_str()?;
    let mut url =
        url::Url::parse(text).ok().filter(|url| url.has_host() && text.contains("://"))?;
    url.set_fragment(None);
    Some(url.into())
}

/// A URL with a password is refused, and the refusal must not repeat it.
pub(crate) fn label_of(key: &str) -> String {
    let Ok(mut url) = url::Url::parse(key) else { return key.into() };
    let _ = (url.set_username(""), url.set_password(None));
    url.into()
}
