//! Walks the OpenAPI document, so that no new route escapes the checks of access.

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::support::Desk;
use crate::support::served::{Caller, Served, send, text};

const CANARY: &str = "quokkazz";

const PUBLIC: &[&str] = &[
    "/health",
    "/api/v1/auth",
    "/api/v1/auth/sign-up",
    "/api/v1/auth/sign-in",
    "/api/v1/auth/refresh",
    "/api/v1/auth/invitation",
    "/api/v1/auth/oidc/{provider}",
    "/api/v1/auth/oidc/{provider}/callback",
];

/// These end the caller's own access, so they are tried last.
const FINAL: &[&str] = &["/api/v1/auth/sign-out", "/api/v1/me"];

struct Route {
    method: Method,
    path: String,
    operation: Value,
}

/// One of everything, by the name of its id's type. A route with an id of another type fails the test.
async fn belongings(owner: &Caller) -> Value {
    // A notebook is a collection, so this one serves the routes of both.
    let collection = owner.post("notebooks", json!({"name": CANARY})).await.id();
    let upload = owner
        .send_file(&collection, &format!("{CANARY}.csv"), format!("item,cost\n{CANARY},5\n"))
        .await
        .id();
    let source = owner.finished(&upload).await["source"].clone();
    let chat = owner.post("chats", json!({})).await.id();
    let question = json!({"question": CANARY, "collections": [collection]});
    let asked = owner.post(&format!("chats/{chat}/messages"), question).await;
    let (note, open_approval) = note_and_open_approval(owner, &collection).await;
    json!({
        "NoteId": note,
        "ApprovalId": open_approval,
        "ChatId": chat,
        "MessageId": asked.ok()["message"],
        "RequestId": asked.header("x-request-id"),
        "CollectionId": collection,
        "UploadId": upload,
        "RevisionId": owner.get(&format!("sources/{}", text(&source))).await.ok()["revision_id"],
        "SourceId": source,
        "MemoryId": owner.post("memory", json!({"text": CANARY})).await.id(),
        "TokenId": owner.post("me/tokens", json!({"name": CANARY, "scopes": ["read"]})).await.id(),
        "InvitationId": owner.post("invitations", json!({"email": format!("{CANARY}@example.com")})).await.id(),
        "TenantId": owner.post("tenants", json!({"name": CANARY})).await.id(),
        "UserId": owner.id().await,
    })
}

async fn note_and_open_approval(owner: &Caller, collection: &str) -> (String, Value) {
    owner.put("settings", json!({"controls": {"stage": "notes"}})).await.ok();
    owner.upload(collection, "lair.txt", format!("The {CANARY} sleeps in the hollow oak.")).await;
    let question = json!({"question": format!("Where does the {CANARY} sleep?"), "collections": [collection], "save_to": collection});
    let draft = async || owner.post("ask", question.clone()).await.ok()["pending"][0].clone();
    let first = draft().await;
    let (path, fingerprint) = (format!("approvals/{}", text(&first["id"])), &first["fingerprint"]);
    let decision = json!({"fingerprint": fingerprint, "decision": "approve"});
    owner.post(&format!("{path}/decision"), decision).await.ok();
    let commit = json!({"fingerprint": fingerprint, "idempotency_key": "first"});
    (owner.post(&format!("{path}/commit"), commit).await.id(), draft().await["id"].clone())
}

struct Walk {
    document: Value,
    ids: Value,
}

impl Walk {
    fn routes(&self) -> Vec<Route> {
        let mut routes = Vec::new();
        for (path, operations) in self.document["paths"].as_object().unwrap() {
            for (method, operation) in operations.as_object().unwrap() {
                let method = method.to_uppercase().parse().unwrap();
                routes.push(Route { method, path: path.clone(), operation: operation.clone() });
            }
        }
        routes.sort_by_key(|route| FINAL.iter().rev().position(|path| *path == route.path));
        routes
    }

    /// A value that fits `schema`, and names the owner's things wherever it can.
    fn example(&self, schema: &Value) -> Value {
        if let Some(name) = schema["$ref"].as_str().and_then(|path| path.rsplit('/').next()) {
            return match name {
                "Email" => json!("mallory@example.com"),
                _ if name.ends_with("Id") => json!(
                    self.ids[name]
                        .as_str()
                        .unwrap_or_else(|| panic!("add a {name} to `belongings`"))
                ),
                _ => self.example(&self.document["components"]["schemas"][name]),
            };
        }
        if let Some(first) = ["allOf", "anyOf", "oneOf"].iter().find_map(|key| schema[key].get(0)) {
            return self.example(first);
        }
        if let Some(value) = schema.get("const").or(schema["enum"].get(0)) {
            return value.clone();
        }
        match schema["type"].as_str().or(schema["type"][0].as_str()) {
            Some("object") => {
                let is_required = |name: &String| {
                    schema["required"].as_array().is_some_and(|all| all.contains(&json!(name)))
                };
                let fields = schema["properties"].as_object().into_iter().flatten();
                let fields = fields.filter(|(name, field)| {
                    is_required(name) || field.to_string().contains("Id\"")
                });
                Value::Object(
                    fields.map(|(name, field)| (name.clone(), self.example(field))).collect(),
                )
            }
            Some("array") => json!([self.example(&schema["items"])]),
            Some("integer" | "number") => json!(1),
            Some("boolean") => json!(true),
            _ => json!("item.txt"),
        }
    }

    /// A well-formed call of `route`, and whether it names anything of the owner's.
    fn call(&self, caller: &Caller, route: &Route) -> (RequestBuilder, bool) {
        let (mut path, mut query) = (route.path.clone(), Vec::new());
        for parameter in route.operation["parameters"].as_array().into_iter().flatten() {
            if parameter["required"] == true {
                let value = self.example(&parameter["schema"]).to_string().replace('"', "");
                match text(&parameter["in"]) {
                    "path" => {
                        path = path.replace(&format!("{{{}}}", text(&parameter["name"])), &value)
                    }
                    _ => query.push((text(&parameter["name"]).to_owned(), value)),
                }
            }
        }
        assert!(!path.contains('{'), "{path} has a parameter that the document does not describe");
        let schema = route.operation["requestBody"]["content"]["application/json"].get("schema");
        let body = schema.map(|schema| self.example(schema));
        let sent = format!("{path}{query:?}{body:?}");
        let names_theirs = self.ids.as_object().unwrap().values().any(|id| sent.contains(text(id)));
        let request = caller.request(route.method.clone(), &path).query(&query);
        (body.iter().fold(request, RequestBuilder::json), names_theirs)
    }

    /// All that the owner can read of what is theirs.
    async fn snapshot(&self, owner: &Caller) -> Vec<(String, String)> {
        let mut seen = Vec::new();
        for route in self.routes().iter().filter(|route| route.method == Method::GET) {
            let (request, names_theirs) = self.call(owner, route);
            let reply = send(request).await;
            let is_operator_s = route.operation["security"].to_string().contains("operate");
            if names_theirs || reply.text.contains(CANARY) && !is_operator_s {
                seen.push((
                    route.path.clone(),
                    if reply.status == 200 { reply.text } else { reply.status.to_string() },
                ));
            }
        }
        seen
    }
}

#[tokio::test]
async fn no_route_serves_a_stranger_or_another_user() {
    let served = Served::start(Desk::new());
    let owner = served.user("ada");
    let walk = Walk {
        document: served.stranger().get("/openapi.json").await.ok(),
        ids: belongings(&owner).await,
    };
    let before = walk.snapshot(&owner).await;
    assert!(before.iter().filter(|(_, text)| text.contains(CANARY)).count() >= 8, "{before:#?}");

    for route in walk.routes().iter().filter(|route| !PUBLIC.contains(&route.path.as_str())) {
        assert!(route.operation["security"].is_array(), "{} is documented as public", route.path);
        for stranger in [served.stranger(), served.bearer("lzr_0000000000000001forged")] {
            let reply = send(walk.call(&stranger, route).0).await;
            assert_eq!(reply.status, 401, "{} {}", route.method, route.path);
        }
    }
    for other in [served.user("mallory"), served.user_in("Elsewhere", "oscar")] {
        for route in walk.routes().iter().filter(|route| !PUBLIC.contains(&route.path.as_str())) {
            let (request, names_theirs) = walk.call(&other, route);
            let reply = send(request).await;
            let is_operator_s = route.operation["security"].to_string().contains("operate");
            let as_expected = match (is_operator_s, names_theirs) {
                (true, _) => reply.status == 403,
                (false, true) => reply.status == 404,
                (false, false) => reply.status < 500,
            };
            assert!(
                as_expected && !reply.text.contains(CANARY),
                "{} {}: {reply:#?}",
                route.method,
                route.path
            );
        }
    }
    assert_eq!(walk.snapshot(&owner).await, before);
}
