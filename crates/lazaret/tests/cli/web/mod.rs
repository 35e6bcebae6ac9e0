//! The web, on a server that each test sets up on loopback.

mod api;
mod approval;
mod hostile;
mod internet;
mod research;
mod sources;

use crate::support::Desk;

impl internet::Internet {
    /// A desk whose every request comes here, with no name looked up.
    fn desk(&self) -> Desk {
        let url = format!("http://{}", self.address);
        Desk::new()
            .with("LAZARET_SEARXNG_URL", &url)
            .with("LAZARET_WEB__PROXY", &url)
            .with("LAZARET_WEB__PROXY_CHECKS_ADDRESSES", "true")
    }
}
