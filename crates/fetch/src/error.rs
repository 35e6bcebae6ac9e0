//! Why a request failed, without the URL, the query or the server's own words.

use std::error::Error;

use lazaret_guard::address::Refused;

/// Why a page or a search gave nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "`Display` describes each")]
pub enum FetchError {
    #[error(transparent)]
    Refused(#[from] Refused),
    #[error("its host name is not known")]
    UnknownHost,
    #[error("no connection could be made, or its certificate is not trusted")]
    Unreachable,
    #[error("the reply broke off or is damaged")]
    Broken,
    #[error("it takes over {0} seconds; web.limits.seconds raises that")]
    Time(u64),
    #[error("it is over {mb} MB; web.limits.{setting} raises that")]
    TooLarge { mb: u64, setting: &'static str },
    #[error("it redirects over {0} times; web.limits.redirects raises that")]
    Redirects(u32),
    #[error("it is not a web page, PDF or text")]
    ContentType,
    #[error("the server answered with status {0}")]
    Status(u16),
    #[error("the server asks for fewer requests; try again later")]
    RateLimited,
    #[error("it refuses to answer in JSON; add json to search.formats in SearXNG's settings")]
    JsonOff,
    #[error("it does not accept the key")]
    Key,
    #[error("the reply is not a list of results")]
    NotResults,
    #[error("web.proxy is not usable, or this system has no root certificates")]
    NoClient,
}

impl From<reqwest::Error> for FetchError {
    fn from(error: reqwest::Error) -> Self {
        let mut causes = std::iter::successors(error.source(), |&cause| cause.source());
        let from_resolver = causes.find_map(|cause| cause.downcast_ref::<Self>());
        from_resolver.copied().unwrap_or(if error.is_connect() {
            Self::Unreachable
        } else {
            Self::Broken
        })
    }
}
