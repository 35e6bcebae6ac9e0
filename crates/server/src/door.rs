//! What every request passes on its way in and out.

use std::net::{IpAddr, SocketAddr};
use std::time::Instant;

use axum::Json;
use axum::extract::{ConnectInfo, MatchedPath, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use ipnet::IpNet;
use lazaret_engine::store::RequestId;
use tracing::Instrument;
use url::Url;

use crate::ApiError;
use crate::app::App;

/// The address that a request came from, as far as trusted proxies tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Client(pub IpAddr);

const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self' blob:; connect-src 'self'; base-uri 'none'; form-action 'self'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'";

const SAFE_HEADERS: [(&str, &str); 7] = [
    ("content-security-policy", CONTENT_SECURITY_POLICY),
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
];

pub(crate) async fn admit(
    State(app): State<App>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Response {
    let (id, started) = (RequestId::random(), Instant::now());
    // The route's pattern, never its path: a path can hold a file's name or a search.
    let route =
        request.extensions().get::<MatchedPath>().map_or("none", MatchedPath::as_str).to_owned();
    let method = crate::telemetry::method_name(request.method());
    let is_for_openai = request.uri().path().starts_with("/v1/");
    let client = client(peer.ip(), request.headers(), &app.trusted_proxies);
    request.extensions_mut().insert(id);
    request.extensions_mut().insert(client);

    let span = tracing::error_span!("request", %id);
    let response =
        match check_origin(&app, &request).and_then(|()| app.limits.admit_address(client)) {
            Ok(()) => next.run(request).instrument(span.clone()).await,
            Err(refusal) => refusal.into_response(),
        };
    let (mut response, code) = with_error_body(response, id, is_for_openai);
    let headers = response.headers_mut();
    for (name, value) in SAFE_HEADERS {
        headers.entry(HeaderName::from_static(name)).or_insert(HeaderValue::from_static(value));
    }
    if app.url.scheme() == "https" {
        headers.insert(
            header::STRICT_TRANSPORT_SECURITY,
            HeaderValue::from_static("max-age=31536000"),
        );
    }
    headers.extend(
        HeaderValue::try_from(id.to_string())
            .map(|id| (HeaderName::from_static("x-request-id"), id)),
    );

    let (status, elapsed) = (response.status().as_u16(), started.elapsed());
    span.in_scope(|| tracing::info!(method, route, status, code, ms = elapsed.as_millis() as u64));
    app.metrics.observe(method, route, status, elapsed);
    response
}

fn with_error_body(
    mut response: Response,
    id: RequestId,
    is_for_openai: bool,
) -> (Response, Option<&'static str>) {
    let error = response.extensions_mut().remove::<ApiError>().or_else(|| {
        let status = response.status();
        let message = "this address does not take that method";
        (status == StatusCode::METHOD_NOT_ALLOWED)
            .then(|| ApiError::new(status, "wrong_method", message))
    });
    let Some(error) = error else { return (response, None) };
    let (mut head, _) = response.into_parts();
    head.headers.remove(header::CONTENT_LENGTH);
    if is_for_openai {
        if head.status == StatusCode::UNPROCESSABLE_ENTITY {
            head.status = StatusCode::BAD_REQUEST;
        }
        let body = Json(crate::openai::error_body(&error, id));
        return ((head, body).into_response(), Some(error.code));
    }
    ((head, Json(error.body(id))).into_response(), Some(error.code))
}

/// Refuses a name that was pointed at us by DNS rebinding, and a request made by another site's page.
fn check_origin(app: &App, request: &Request) -> Result<(), ApiError> {
    let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let host = header(header::HOST).or(request.uri().authority().map(Authority::as_str));
    let host =
        host.and_then(|host| host.parse::<Authority>().ok()).filter(|host| is_ours(&app.url, host));
    let Some(host) = host else {
        return Err(ApiError::forbidden("foreign_host", "this server does not go by that name"));
    };
    let is_own_page = |origin: &str| {
        origin == app.url.origin().ascii_serialization()
            || is_loopback(host.host()) && origin == format!("http://{host}")
    };
    match header(header::ORIGIN) {
        Some(origin) if !is_own_page(origin) => Err(ApiError::forbidden(
            "foreign_origin",
            "pages of other sites may not call this server",
        )),
        _ => Ok(()),
    }
}

/// Any port will do, since proxies and tunnels change it, and rebinding needs a foreign name.
fn is_ours(url: &Url, host: &Authority) -> bool {
    let is_public_name = url.host_str().is_some_and(|name| name.eq_ignore_ascii_case(host.host()));
    !host.as_str().contains('@') && (is_public_name || is_loopback(host.host()))
}

fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}

/// Walks back through `X-Forwarded-For` for as long as the one who wrote the entry is trusted.
fn client(peer: IpAddr, headers: &HeaderMap, trusted: &[IpNet]) -> Client {
    let lines = headers.get_all("x-forwarded-for").iter().rev();
    let mut hops = lines.flat_map(|line| line.to_str().unwrap_or_default().rsplit(','));
    let mut address = peer.to_canonical();
    while trusted.iter().any(|network| network.contains(&address))
        && let Some(Ok(earlier)) = hops.next().map(|hop| hop.trim().parse::<IpAddr>())
    {
        address = earlier.to_canonical();
    }
    // One IPv6 subscriber has a whole /64 to rotate through.
    match address {
        IpAddr::V4(_) => Client(address),
        IpAddr::V6(_) => {
            Client(IpNet::new(address, 64).map_or(address, |network| network.network()))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forwarded_addresses_count_only_from_trusted_proxies() {
        let trusted = ["10.0.0.0/8".parse().unwrap()];
        for (peer, forwarded, expected) in [
            ("192.0.2.1", "198.51.100.7", "192.0.2.1"),
            ("10.0.0.1", "198.51.100.7", "198.51.100.7"),
            ("10.0.0.1", "203.0.113.9, 198.51.100.7, 10.0.0.2", "198.51.100.7"),
            ("10.0.0.1", "nonsense", "10.0.0.1"),
            ("::ffff:10.0.0.1", "2001:db8:1:2:3:4:5:6", "2001:db8:1:2::"),
        ] {
            let mut headers = HeaderMap::new();
            headers.insert("x-forwarded-for", HeaderValue::from_static(forwarded));
            let expected = Client(expected.parse().unwrap());
            assert_eq!(client(peer.parse().unwrap(), &headers, &trusted), expected);
        }
    }
}
