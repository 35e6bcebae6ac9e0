//! A running `lazaret serve`, and people who call it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::time::Duration;

use reqwest::header::HeaderMap;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use super::{Desk, Outcome};

pub const PASSWORD: &str = "amber ferry lantern";

pub struct Served {
    pub desk: Desk,
    /// With no slash at the end.
    pub url: String,
    /// The secret of the link that makes the first operator, if there is none yet.
    pub setup: Option<String>,
    child: Child,
}

/// Someone with a token, or a stranger.
#[derive(Clone)]
pub struct Caller {
    client: reqwest::Client,
    url: String,
    token: Option<String>,
}

#[derive(Debug)]
pub struct Replied {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Served {
    pub fn start(desk: Desk) -> Self {
        let has_operator =
            desk.run(&["user", "list", "--json"]).stdout.contains("\"operator\":true");
        let log = std::fs::File::options().create(true).append(true).open(desk.path("server.log"));
        let mut command = desk.command(&["serve", "--listen", "127.0.0.1:0"]);
        let mut child = command.stdout(Stdio::piped()).stderr(log.unwrap()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        let first = lines
            .next()
            .unwrap_or_else(|| panic!("{:?}", std::fs::read_to_string(desk.path("server.log"))));
        let url = first.rsplit(' ').next().unwrap().trim_end_matches('/').to_owned();
        let link = if has_operator { None } else { lines.nth(1) };
        let setup = link.map(|link| link.rsplit('/').next().unwrap().to_owned());
        Self { desk, url, setup, child }
    }

    /// Kills the server as a power cut would, and starts another on its data.
    pub fn restart(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
        *self = Self::start(std::mem::replace(&mut self.desk, Desk::new()));
    }

    /// Asks the server to stop, and returns whether it did so cleanly.
    pub fn stop(&mut self) -> bool {
        let pid = self.child.id().to_string();
        std::process::Command::new("sh").args(["-c", "kill \"$0\"", &pid]).status().unwrap();
        self.child.wait().unwrap().success()
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.desk.path("server.log")).unwrap()
    }

    #[expect(clippy::disallowed_methods, reason = "it has a timeout")]
    pub fn stranger(&self) -> Caller {
        let client = reqwest::Client::builder().timeout(Duration::from_secs(120)).no_proxy();
        // Loading the system's roots takes longer than most tests, and none speaks TLS.
        let client = client.redirect(reqwest::redirect::Policy::none()).tls_certs_only([]);
        Caller { client: client.build().unwrap(), url: self.url.clone(), token: None }
    }

    pub fn bearer(&self, token: &str) -> Caller {
        Caller { token: Some(token.into()), ..self.stranger() }
    }

    /// Adds `NAME@example.com` from the command line. The first is an operator.
    pub fn user(&self, name: &str) -> Caller {
        self.user_in("Default", name)
    }

    pub fn user_in(&self, tenant: &str, name: &str) -> Caller {
        let email = format!("{name}@example.com");
        let mut add =
            self.desk.command(&["user", "add", &email, "--tenant", tenant, "--password-stdin"]);
        let mut add = add
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        writeln!(add.stdin.take().unwrap(), "{PASSWORD}").unwrap();
        Outcome::from(add.wait_with_output().unwrap()).succeeded();
        self.bearer(self.desk.run(&["token", "create", &email]).succeeded().stdout.trim_end())
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        drop(self.child.kill());
        drop(self.child.wait());
    }
}

impl Caller {
    /// The same person, at a server that was started again.
    pub fn at(&self, served: &Served) -> Self {
        Self { url: served.url.clone(), ..self.clone() }
    }

    /// A request for a path under `/api/v1`, or from the root if it starts with a slash.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let base = if path.starts_with('/') { "" } else { "/api/v1/" };
        let request = self.client.request(method, format!("{}{base}{path}", self.url));
        self.token.iter().fold(request, RequestBuilder::bearer_auth)
    }

    pub async fn get(&self, path: &str) -> Replied {
        send(self.request(Method::GET, path)).await
    }

    pub async fn delete(&self, path: &str) -> Replied {
        send(self.request(Method::DELETE, path)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Replied {
        send(self.request(Method::POST, path).json(&body)).await
    }

    pub async fn put(&self, path: &str, body: Value) -> Replied {
        send(self.request(Method::PUT, path).json(&body)).await
    }

    pub async fn patch(&self, path: &str, body: Value) -> Replied {
        send(self.request(Method::PATCH, path).json(&body)).await
    }

    pub async fn id(&self) -> String {
        self.get("me").await.id()
    }

    pub async fn collection(&self, name: &str) -> String {
        self.post("collections", json!({"name": name})).await.id()
    }

    pub async fn send_file(
        &self,
        collection: &str,
        name: &str,
        bytes: impl AsRef<[u8]>,
    ) -> Replied {
        let request = self.request(Method::POST, &format!("collections/{collection}/uploads"));
        send(request.query(&[("name", name)]).body(bytes.as_ref().to_vec())).await
    }

    /// Waits for an upload to be ready or to fail.
    pub async fn finished(&self, upload: &str) -> Value {
        for _ in 0..3000 {
            let upload = self.get(&format!("uploads/{upload}")).await.ok();
            if upload["stage"] == "ready" || upload["stage"] == "failed" {
                return upload;
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        panic!("the upload never finished");
    }

    /// Uploads a file, and returns the source that it became.
    pub async fn upload(&self, collection: &str, name: &str, bytes: impl AsRef<[u8]>) -> Value {
        let upload = self.finished(&self.send_file(collection, name, bytes).await.id()).await;
        let source = upload["source"].as_str().unwrap_or_else(|| panic!("{upload}"));
        self.get(&format!("sources/{source}")).await.ok()
    }
}

pub async fn send(request: RequestBuilder) -> Replied {
    let response = request.send().await.unwrap();
    let (status, headers) = (response.status().as_u16(), response.headers().clone());
    Replied { status, headers, text: response.text().await.unwrap() }
}

impl Replied {
    /// The body of a success. An empty one is null.
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert!((200..300).contains(&self.status), "{self:#?}");
        serde_json::from_str(&self.text).unwrap_or_default()
    }

    #[track_caller]
    pub fn id(&self) -> String {
        text(&self.ok()["id"]).to_owned()
    }

    /// Asserts an error in the one format, and returns its message.
    #[track_caller]
    pub fn refused(&self, status: u16, code: &str) -> String {
        let body: Value = serde_json::from_str(&self.text).unwrap_or_default();
        assert_eq!((self.status, &body["error"]["code"]), (status, &json!(code)), "{self:#?}");
        assert_eq!(body["error"]["request_id"], self.header("x-request-id"));
        text(&body["error"]["message"]).to_owned()
    }

    #[track_caller]
    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }

    /// The `Cookie` header that a browser would send after this reply.
    pub fn cookies(&self) -> String {
        let set = self.headers.get_all("set-cookie").iter();
        set.filter_map(|cookie| cookie.to_str().unwrap().split(';').next())
            .collect::<Vec<_>>()
            .join("; ")
    }
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not text: {value}"))
}
