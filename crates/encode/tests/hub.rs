//! Downloads from a hub on loopback.
#![cfg(test)]

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use lazaret_encode::{EncodeError, Hub, Model, ModelFile};

const MODEL: Model = Model {
    repository: "owner/name",
    commit: "c0ffee",
    files: &[ModelFile {
        name: "weights",
        bytes: 3,
        sha256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
    }],
};

/// A hub that gives every request the same reply, with its cache and the requests that it got.
fn serve(status: u16, length: usize, body: &'static str) -> (Hub, tempfile::TempDir, Requests) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let cache = tempfile::tempdir().unwrap();
    let endpoint = format!("http://{}/", listener.local_addr().unwrap());
    let requests = Requests::default();
    let seen = Arc::clone(&requests);
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            seen.lock().unwrap().push(head[0].clone());
            write!(stream, "HTTP/1.1 {status} X\r\nContent-Length: {length}\r\n\r\n{body}")
                .unwrap();
        }
    });
    (Hub { endpoint, cache: cache.path().into(), offline: false }, cache, requests)
}

type Requests = Arc<Mutex<Vec<String>>>;

#[tokio::test]
async fn two_commands_at_once_download_the_pinned_commit_once() {
    let (hub, cache, requests) = serve(200, 3, "abc");
    let shown = Mutex::new(None);
    let progress = |done, total| *shown.lock().unwrap() = Some((done, total));
    let (first, second) = tokio::join!(hub.fetch(&MODEL, &progress), hub.fetch(&MODEL, &progress));
    let folder = cache.path().join("models--owner--name/snapshots/c0ffee");
    assert_eq!((first, second), (Ok(folder.clone()), Ok(folder.clone())));
    assert_eq!(std::fs::read(folder.join("weights")).unwrap(), b"abc");
    assert_eq!(*requests.lock().unwrap(), ["GET /owner/name/resolve/c0ffee/weights HTTP/1.1"]);
    assert_eq!(*shown.lock().unwrap(), Some((3, 3)));
    assert_eq!(Hub { offline: true, ..hub }.fetch(&MODEL, &progress).await, Ok(folder));
}

#[tokio::test]
async fn a_bad_download_leaves_no_file() {
    for (status, length, body, expected) in [
        (200, 3, "abd", EncodeError::Checksum),
        (200, 4, "abcd", EncodeError::Checksum),
        (200, 3, "ab", EncodeError::CutOff),
        (403, 3, "abc", EncodeError::Refused(403)),
    ] {
        let (hub, cache, _) = serve(status, length, body);
        assert_eq!(hub.fetch(&MODEL, &|_, _| ()).await, Err(expected));
        let folder = cache.path().join("models--owner--name/snapshots/c0ffee");
        assert_eq!(std::fs::read_dir(folder).unwrap().count(), 0);
    }
}

#[tokio::test]
async fn offline_contacts_nothing() {
    let (hub, _cache, requests) = serve(200, 3, "abc");
    let fetched = Hub { offline: true, ..hub }.fetch(&MODEL, &|_, _| ()).await;
    assert_eq!(fetched, Err(EncodeError::Offline));
    assert!(requests.lock().unwrap().is_empty());
}
