//! Real connections to a server on loopback. These tests are inside the crate because the resolver
//! that they replace is private to it.

mod pages;
mod searches;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{IpAddr, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use futures::future::BoxFuture;

use crate::resolve::Network;
use crate::{Egress, Fetcher};

/// Only ever checked: every connection goes to the test's own server.
const PUBLIC: &str = "9.9.9.9";

/// A server, and a network on which every name leads to it.
struct World {
    server: SocketAddr,
    requests: Arc<Mutex<Vec<String>>>,
    lookups: Mutex<Vec<String>>,
}

impl World {
    /// `respond` gets each request's target, and writes the whole reply.
    fn new(respond: fn(&str, &mut TcpStream) -> std::io::Result<()>) -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (server, requests) = (listener.local_addr().unwrap(), Arc::<Mutex<Vec<_>>>::default());
        let log = requests.clone();
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let request = read_request(&stream);
                log.lock().unwrap().push(request.clone());
                thread::spawn(move || respond(request.split(' ').nth(1).unwrap(), &mut stream));
            }
        });
        Arc::new(Self { server, requests, lookups: Mutex::default() })
    }

    fn fetcher(self: &Arc<Self>, egress: Egress) -> Fetcher {
        Fetcher::on(self.clone(), egress)
    }

    fn url(&self, path: &str) -> url::Url {
        format!("http://{}{path}", self.server).parse().unwrap()
    }

    fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

impl Network for World {
    fn look_up<'a>(&'a self, name: &'a str) -> BoxFuture<'a, Vec<IpAddr>> {
        let mut lookups = self.lookups.lock().unwrap();
        let addresses: &[&str] = match name {
            "inside.example" => &["127.0.0.1"],
            "both.example" => &[PUBLIC, "::ffff:127.0.0.1"],
            "changing.example" if lookups.iter().any(|earlier| earlier == name) => &["127.0.0.1"],
            "unknown.example" => &[],
            _ => &[PUBLIC],
        };
        lookups.push(name.into());
        Box::pin(std::future::ready(addresses.iter().map(|ip| ip.parse().unwrap()).collect()))
    }

    fn socket(&self, _: IpAddr) -> SocketAddr {
        self.server
    }
}

fn read_request(stream: &TcpStream) -> String {
    let (mut reader, mut request) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut request).unwrap() > 2 {}
    let length =
        request.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    reader.take(length.unwrap_or(0)).read_to_string(&mut request).unwrap();
    request
}

fn reply(stream: &mut TcpStream, status: u16, headers: &str, body: &[u8]) -> std::io::Result<()> {
    write!(stream, "HTTP/1.1 {status} -\r\nconnection: close\r\n{headers}\r\n\r\n")?;
    stream.write_all(body)
}
