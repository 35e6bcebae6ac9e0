//! A web of the test's own: one server on loopback, which is both the proxy and SearXNG.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::json;

/// A status, a header and a body.
pub type Reply = (u16, String, Vec<u8>);

pub struct Internet {
    pub address: SocketAddr,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Internet {
    /// `respond` gets a whole URL from a request through the proxy, and a path from a direct one.
    pub fn new(respond: impl Fn(&str) -> Reply + Send + Sync + 'static) -> Self {
        Self::serving(move |request| respond(target_of(request)))
    }

    /// `respond` gets each request whole.
    pub fn serving(respond: impl Fn(&str) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let internet = Self { address: listener.local_addr().unwrap(), requests: Arc::default() };
        let (requests, respond) = (internet.requests.clone(), Arc::new(respond));
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (requests, respond) = (requests.clone(), respond.clone());
                thread::spawn(move || serve(stream, &requests, &*respond));
            }
        });
        internet
    }

    /// The requests since the last call, whole. Sorted, as some are sent side by side.
    pub fn take_requests(&self) -> Vec<String> {
        let mut requests = std::mem::take(&mut *self.requests.lock().unwrap());
        requests.sort();
        requests
    }

    pub fn take_targets(&self) -> Vec<String> {
        self.take_requests().iter().map(|request| target_of(request).into()).collect()
    }
}

fn target_of(request: &str) -> &str {
    request.split(' ').nth(1).unwrap_or_default()
}

fn serve(
    mut stream: TcpStream,
    log: &Mutex<Vec<String>>,
    respond: &dyn Fn(&str) -> Reply,
) -> std::io::Result<()> {
    let (mut reader, mut request) = (BufReader::new(&stream), String::new());
    while reader.read_line(&mut request)? > 2 {}
    let length =
        request.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    reader.take(length.unwrap_or(0)).read_to_string(&mut request)?;
    log.lock().unwrap().push(request.clone());
    let (status, header, body) = respond(&request);
    write!(stream, "HTTP/1.1 {status} -\r\nconnection: close\r\n{header}\r\n\r\n")?;
    stream.write_all(&body)
}

/// A page with the menu and footer that real ones have.
pub fn page(main: &str) -> Reply {
    let html = format!(
        "<!doctype html><title>A page</title><nav><a href=/>Home</a> <a href=/when>When did the \
         Orla Canal open? MENUWORD</a></nav><main>{main}</main><footer>All rights reserved</footer>"
    );
    (200, "content-type: text/html".into(), html.into())
}

pub fn results(urls: &[&str]) -> Reply {
    let entry = |url| json!({"url": url, "title": "The Orla Canal", "content": "About the canal."});
    let listing = json!({"results": urls.iter().map(entry).collect::<Vec<_>>()});
    (200, "content-type: application/json".into(), listing.to_string().into())
}

pub fn status(code: u16) -> Reply {
    (code, "content-type: text/plain".into(), Vec::new())
}
