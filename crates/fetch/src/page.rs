//! Fetches one page, a redirect at a time.

use lazaret_guard::address::{Address, Reach};
use reqwest::Response;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderName, LOCATION};

use crate::client::{Route, body_within};
use crate::{FetchError, Fetcher};

const PDF: &str = "application/pdf";
const MEDIA_TYPES: &[&str] = &[
    "text/html",
    "application/xhtml+xml",
    PDF,
    "text/plain",
    "text/markdown",
    "text/csv",
    "application/json",
];

/// What a server sent. All of it is untrusted.
pub struct Page {
    /// Where it came from, after any redirects.
    pub address: Address,
    /// One of the allowed types, such as `text/html`.
    pub media_type: &'static str,
    /// The whole header, which may name a charset.
    pub content_type: String,
    /// The content, decompressed.
    pub body: Vec<u8>,
}

impl Fetcher {
    /// Fetches `address` as it is.
    pub async fn fetch(&self, address: &Address) -> Result<Page, FetchError> {
        self.in_time(async {
            let (mut address, most) = (address.clone(), self.egress.limits.redirects);
            for _ in 0..=most {
                let response = self.get(&address).await?;
                match (response.status().as_u16(), header(&response, LOCATION)) {
                    (301 | 302 | 303 | 307 | 308, Some(location)) => {
                        address = self.rules().vet_redirect(&address, &location)?;
                    }
                    (200 | 203, _) => return self.read(address, response).await,
                    (status, _) => return Err(FetchError::Status(status)),
                }
            }
            Err(FetchError::Redirects(most))
        })
        .await
    }

    async fn get(&self, address: &Address) -> Result<Response, FetchError> {
        let (url, reach) = (address.url(), address.reach());
        let by_proxy = self.egress.proxy.is_some() && reach == Reach::Public;
        // A proxy makes its own lookup, so this check is all that can be done from here.
        if let Some(name) = url.domain().filter(|_| by_proxy && !self.egress.proxy_checks_addresses)
        {
            self.resolver(reach).sockets(name).await?;
        }
        let client =
            self.client(if by_proxy { Route::Proxy } else { Route::Checked(reach) }, url)?;
        Ok(client.get(url.clone()).header(ACCEPT, MEDIA_TYPES.join(", ")).send().await?)
    }

    async fn read(&self, address: Address, response: Response) -> Result<Page, FetchError> {
        let content_type = header(&response, CONTENT_TYPE).unwrap_or_default();
        let named = content_type.split(';').next().unwrap_or_default().trim();
        let allowed = MEDIA_TYPES.iter().find(|allowed| allowed.eq_ignore_ascii_case(named));
        let media_type = *allowed.ok_or(FetchError::ContentType)?;
        let limits = self.egress.limits;
        let body = match media_type {
            PDF => body_within(response, limits.pdf_mb, "pdf_mb").await?,
            _ => body_within(response, limits.page_mb, "page_mb").await?,
        };
        Ok(Page { address, media_type, content_type, body })
    }
}

fn header(response: &Response, name: HeaderName) -> Option<String> {
    response.headers().get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into())
}
