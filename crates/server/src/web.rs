//! Serves the web app. Its files are in the binary; a debug build reads them from the source tree.
//!
//! They stand under a path that holds their hash, so a browser keeps them for good, and a visit
//! costs one small request for the page.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::{Arc, LazyLock, OnceLock, PoisonError, RwLock};

use axum::Router;
use axum::body::Bytes;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::ApiError;
use crate::app::App;
use crate::extract::Path;

/// The scripts in these folders wait until a page needs them. The rest are fetched at once.
const ON_DEMAND: [&str; 4] = ["operator/", "pages/", "viewer/", "widgets/"];

#[derive(rust_embed::Embed)]
#[folder = "web/app"]
struct Files;

struct Bundle {
    version: String,
    page: Asset,
    assets: BTreeMap<String, Asset>,
}

struct Asset {
    media_type: &'static str,
    plain: Bytes,
    gzipped: OnceLock<Option<Bytes>>,
}

static BUNDLE: LazyLock<RwLock<Arc<Bundle>>> = LazyLock::new(|| Arc::new(Bundle::load()).into());

pub(crate) fn routes() -> Router<App> {
    Router::new().route("/", get(page)).route("/app/{version}/{*path}", get(asset))
}

fn bundle() -> Arc<Bundle> {
    BUNDLE.read().unwrap_or_else(PoisonError::into_inner).clone()
}

async fn page(headers: HeaderMap) -> Response {
    if cfg!(debug_assertions) {
        *BUNDLE.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(Bundle::load());
    }
    let bundle = bundle();
    bundle.page.reply(&headers, &bundle.version, "no-cache")
}

async fn asset(
    Path((version, path)): Path<(String, String)>,
    headers: HeaderMap,
) -> Result<Response, ApiError> {
    let bundle = bundle();
    let asset = bundle.assets.get(&path).filter(|_| version == bundle.version);
    let asset = asset.ok_or_else(ApiError::not_found)?;
    Ok(asset.reply(&headers, &version, "max-age=31536000, immutable"))
}

impl Bundle {
    fn load() -> Self {
        let mut assets = BTreeMap::new();
        if !cfg!(debug_assertions) || read_folder("", &mut assets).is_err() {
            assets.extend(Files::iter().filter_map(|path| {
                let asset = Asset::new(&path, Files::get(&path)?.data.into_owned());
                Some((path.into_owned(), asset))
            }));
        }
        let mut hasher = blake3::Hasher::new();
        for (path, asset) in &assets {
            hasher.update(path.as_bytes()).update(blake3::hash(&asset.plain).as_bytes());
        }
        let version: String = hasher.finalize().to_hex().chars().take(16).collect();

        let template = assets.remove("index.html").map(|page| page.plain).unwrap_or_default();
        // Named in the page, they load side by side, and not one level of imports after another.
        let preloads: String = (assets.keys())
            .filter(|path| path.ends_with(".js"))
            .filter(|path| !ON_DEMAND.iter().any(|folder| path.starts_with(folder)))
            .map(|path| format!(r#"<link rel="modulepreload" href="./{path}" />"#))
            .collect();
        let page = String::from_utf8_lossy(&template)
            .replace("<!-- modules -->", &preloads)
            .replace(r#"="./"#, &format!(r#"="/app/{version}/"#));
        Self { version, page: Asset::new("index.html", page.into()), assets }
    }
}

/// Reads the source tree, so that a change to a script needs no new build.
fn read_folder(folder: &str, assets: &mut BTreeMap<String, Asset>) -> std::io::Result<()> {
    for entry in std::fs::read_dir(format!("{}/web/app/{folder}", env!("CARGO_MANIFEST_DIR")))? {
        let entry = entry?;
        let path = format!("{folder}{}", entry.file_name().display());
        if entry.file_type()?.is_dir() {
            read_folder(&format!("{path}/"), assets)?;
        } else {
            assets.insert(path.clone(), Asset::new(&path, std::fs::read(entry.path())?));
        }
    }
    Ok(())
}

impl Asset {
    fn new(path: &str, bytes: Vec<u8>) -> Self {
        let media_type = match path.rsplit('.').next() {
            Some("html") => "text/html; charset=utf-8",
            Some("js") => "text/javascript; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => "application/octet-stream",
        };
        Self { media_type, plain: bytes.into(), gzipped: OnceLock::new() }
    }

    fn reply(&self, request: &HeaderMap, version: &str, caching: &str) -> Response {
        let tag = format!(r#"W/"{version}""#);
        let has = |name, text: &str| {
            request.get(name).and_then(|it| it.to_str().ok()).is_some_and(|it| it.contains(text))
        };
        let headers = [
            (header::CONTENT_TYPE, self.media_type),
            (header::CACHE_CONTROL, caching),
            (header::ETAG, &tag),
            (header::VARY, "accept-encoding"),
        ];
        if has(header::IF_NONE_MATCH, &tag) {
            return (StatusCode::NOT_MODIFIED, headers).into_response();
        }
        match has(header::ACCEPT_ENCODING, "gzip").then(|| self.gzipped()).flatten() {
            Some(body) => (headers, [(header::CONTENT_ENCODING, "gzip")], body).into_response(),
            None => (headers, self.plain.clone()).into_response(),
        }
    }

    fn gzipped(&self) -> Option<Bytes> {
        let compress = || {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
            encoder.write_all(&self.plain).ok()?;
            encoder.finish().ok().map(Bytes::from)
        };
        self.gzipped.get_or_init(compress).clone()
    }
}
