//! Signing in through a provider that the test runs.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, KeyPair};
use axum::routing::{get, post};
use axum::{Json, Router};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use reqwest::{Method, Url};
use serde_json::{Value, json};

use crate::support::Desk;
use crate::support::served::{Replied, Served, send};

struct Provider {
    issuer: String,
    key: EcdsaKeyPair,
    /// The ID token that the next code is traded for.
    next: Arc<Mutex<String>>,
}

fn new_key() -> EcdsaKeyPair {
    EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap()
}

fn signed(key: &EcdsaKeyPair, claims: &Value) -> String {
    let body =
        format!("{}.{}", BASE64.encode(r#"{"alg":"ES256"}"#), BASE64.encode(claims.to_string()));
    format!("{body}.{}", BASE64.encode(key.sign(&SystemRandom::new(), body.as_bytes()).unwrap()))
}

impl Provider {
    async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (issuer, key) = (format!("http://{}", listener.local_addr().unwrap()), new_key());
        let metadata = json!({
            "issuer": issuer,
            "authorization_endpoint": format!("{issuer}/authorize"),
            "token_endpoint": format!("{issuer}/token"),
            "jwks_uri": format!("{issuer}/keys"),
            "response_types_supported": ["code"],
            "subject_types_supported": ["public"],
            "id_token_signing_alg_values_supported": ["ES256"],
        });
        let (x, y) = key.public_key().as_ref()[1..].split_at(32);
        let keys = json!({"keys": [{"kty": "EC", "crv": "P-256", "x": BASE64.encode(x), "y": BASE64.encode(y)}]});
        let next = Arc::new(Mutex::new(String::new()));
        let id_token = next.clone();
        let token = async move |form: String| {
            assert!(form.contains("code_verifier="));
            Json(
                json!({"access_token": "-", "token_type": "Bearer", "id_token": *id_token.lock().unwrap()}),
            )
        };
        let routes = Router::new()
            .route("/.well-known/openid-configuration", get(Json(metadata)))
            .route("/keys", get(Json(keys)))
            .route("/token", post(token));
        tokio::spawn(axum::serve(listener, routes).into_future());
        Self { issuer, key, next }
    }

    fn server(&self) -> Served {
        let desk = Desk::new().with("LAZARET_SERVER__OIDC__STAFF__ISSUER", &self.issuer);
        let desk = desk.with("LAZARET_SERVER__OIDC__STAFF__CLIENT_ID", "lazaret");
        Served::start(desk.with("LAZARET_SERVER__OIDC__STAFF__DOMAINS", "example.com, example.org"))
    }

    /// Goes through a sign-in as a browser would, with the ID token that `mint` makes of honest claims.
    async fn sign_in(
        &self,
        served: &Served,
        mint: impl FnOnce(Value) -> String,
        state: Option<&str>,
    ) -> Replied {
        let begun = served.stranger().get("auth/oidc/staff").await;
        let asked: HashMap<_, _> =
            Url::parse(begun.header("location")).unwrap().query_pairs().into_owned().collect();
        let now = jiff::Timestamp::now().as_second();
        *self.next.lock().unwrap() = mint(json!({
            "iss": self.issuer, "aud": "lazaret", "sub": "7", "iat": now, "exp": now + 600,
            "nonce": asked["nonce"], "email": "Ada@example.com", "email_verified": true, "name": "Ada",
        }));
        let back = served.stranger().request(Method::GET, "auth/oidc/staff/callback");
        let back = back.query(&[("code", "c"), ("state", state.unwrap_or(&asked["state"]))]);
        send(back.header("cookie", begun.cookies())).await
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn only_an_id_token_that_is_right_in_every_way_signs_in() {
    let provider = Provider::start().await;
    let served = provider.server();
    let honest = |claims| signed(&provider.key, &claims);
    let refused = |reply: Replied, code: &str| {
        assert_eq!(reply.header("location"), format!("/#/sign-in/{code}"));
        assert!(!reply.cookies().contains("lzr_"));
    };

    let signed_in = provider.sign_in(&served, honest, None).await;
    let me =
        send(served.stranger().request(Method::GET, "me").header("cookie", signed_in.cookies()))
            .await
            .ok();
    assert_eq!((&me["email"], &me["operator"]), (&json!("ada@example.com"), &json!(false)));

    refused(provider.sign_in(&served, honest, Some("another")).await, "not_vouched_for");
    refused(
        provider.sign_in(&served, |claims| signed(&new_key(), &claims), None).await,
        "not_vouched_for",
    );
    let unsigned = |claims: Value| {
        format!("{}.{}.", BASE64.encode(r#"{"alg":"none"}"#), BASE64.encode(claims.to_string()))
    };
    refused(provider.sign_in(&served, unsigned, None).await, "not_vouched_for");
    for (claim, value, code) in [
        ("aud", json!("another-app"), "not_vouched_for"),
        ("iss", json!("https://another.example"), "not_vouched_for"),
        ("exp", json!(1), "not_vouched_for"),
        ("nonce", json!("replayed"), "not_vouched_for"),
        ("email_verified", json!(false), "not_vouched_for"),
        ("email", json!("ada@example.com.example"), "domain_not_allowed"),
        ("sub", json!("the next holder of the address"), "already_exists"),
    ] {
        let mint = |mut claims: Value| {
            claims[claim] = value;
            honest(claims)
        };
        refused(provider.sign_in(&served, mint, None).await, code);
    }
}
