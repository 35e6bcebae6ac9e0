//! Accounts, sessions and tokens.

use std::time::Duration;

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::Desk;
use crate::support::served::{Caller, PASSWORD, Replied, Served, send, text};

async fn sign_in(served: &Served, email: &str, password: &str) -> Replied {
    served.stranger().post("auth/sign-in", json!({"email": email, "password": password})).await
}

async fn sign_up(served: &Served, email: &str, invitation: Option<&str>) -> Replied {
    let form =
        json!({"name": "Ada", "email": email, "password": PASSWORD, "invitation": invitation});
    served.stranger().post("auth/sign-up", form).await
}

async fn session(served: &Served, name: &str) -> (Caller, Value) {
    let tokens = sign_in(served, &format!("{name}@example.com"), PASSWORD).await.ok();
    (
        served.bearer(text(&tokens["access_token"])),
        json!({"refresh_token": tokens["refresh_token"]}),
    )
}

#[tokio::test]
async fn the_setup_link_works_once_and_after_it_only_invitations_do() {
    let served = Served::start(Desk::new());
    sign_up(&served, "eve@example.com", None).await.refused(403, "invitation_needed");
    let first = sign_up(&served, "Ada@Example.com", served.setup.as_deref()).await.ok();
    assert_eq!(first["account"]["email"], "ada@example.com");
    assert_eq!(first["account"]["operator"], true);
    sign_up(&served, "eve@example.com", served.setup.as_deref())
        .await
        .refused(403, "bad_invitation");

    let ada = served.bearer(text(&first["access_token"]));
    let invitation = ada.post("invitations", json!({"email": "bo@example.com"})).await.ok();
    let secret = text(&invitation["link"]).rsplit('/').next();
    sign_up(&served, "eve@example.com", secret).await.refused(403, "bad_invitation");
    assert_eq!(sign_up(&served, "bo@example.com", secret).await.ok()["account"]["operator"], false);
    assert!(!served.desk.keeps(PASSWORD) && !served.desk.keeps(text(&first["access_token"])));
}

#[tokio::test]
async fn open_sign_up_makes_members_only_and_refuses_weak_passwords() {
    let served = Served::start(Desk::new().with("LAZARET_SERVER__OPEN_SIGNUP", "true"));
    let weak = json!({"name": "Eve", "email": "eve@example.com", "password": "password1"});
    served.stranger().post("auth/sign-up", weak).await.refused(422, "weak_password");
    assert_eq!(sign_up(&served, "eve@example.com", None).await.ok()["account"]["operator"], false);
}

#[tokio::test]
async fn guessing_is_throttled_alike_whether_or_not_the_account_exists() {
    let served = Served::start(Desk::new().with("LAZARET_SERVER__SIGN_INS_A_MINUTE", "1000"));
    served.user("ada");
    let mut messages = Vec::new();
    for email in ["ada@example.com", "nobody@example.com"] {
        messages.push(sign_in(&served, email, "wrong").await.refused(401, "wrong_password"));
        // Twice the allowance, in case its window ends meanwhile.
        let mut statuses = Vec::new();
        for _ in 0..21 {
            statuses.push(sign_in(&served, email, "wrong").await.status);
        }
        assert!(statuses.contains(&429), "{statuses:?}");
    }
    assert_eq!(messages[0], messages[1]);
}

#[tokio::test]
async fn a_forwarded_address_does_not_escape_the_limit_unless_its_proxy_is_trusted() {
    for (trusted, throttled) in [("", true), ("127.0.0.1", false)] {
        let desk = Desk::new().with("LAZARET_SERVER__SIGN_INS_A_MINUTE", "2");
        let served = Served::start(desk.with("LAZARET_SERVER__TRUSTED_PROXIES", trusted));
        let mut statuses = Vec::new();
        for host in 1..=5 {
            let request = served.stranger().request(Method::POST, "auth/refresh");
            let request = request.header("x-forwarded-for", format!("198.51.100.{host}"));
            statuses.push(send(request.json(&json!({"refresh_token": "guess"}))).await.status);
        }
        assert_eq!(statuses.contains(&429), throttled, "{statuses:?}");
    }
}

#[tokio::test]
async fn a_refresh_token_rotates_and_its_replay_ends_the_session() {
    let served = Served::start(Desk::new());
    served.user("ada");
    let (_, refresh) = session(&served, "ada").await;
    served.bearer(text(&refresh["refresh_token"])).get("me").await.refused(401, "not_signed_in");
    let renewed = served.stranger().post("auth/refresh", refresh.clone()).await.ok();
    let ada = served.bearer(text(&renewed["access_token"]));
    ada.get("me").await.ok();
    served.stranger().post("auth/refresh", refresh).await.refused(401, "not_signed_in");
    ada.get("me").await.refused(401, "not_signed_in");
}

#[tokio::test]
async fn tokens_expire() {
    for (kind, refreshes) in [("ACCESS", true), ("REFRESH", false)] {
        let served =
            Served::start(Desk::new().with(&format!("LAZARET_SERVER__{kind}_TOKEN_SECONDS"), "1"));
        served.user("ada");
        let (ada, refresh) = session(&served, "ada").await;
        tokio::time::sleep(Duration::from_millis(1100)).await;
        assert_eq!(ada.get("me").await.status == 401, refreshes);
        assert_eq!(served.stranger().post("auth/refresh", refresh).await.status == 200, refreshes);
    }
}

#[tokio::test]
async fn every_way_of_ending_access_takes_effect_at_once() {
    let served = Served::start(Desk::new());
    let (operator, token) = (served.user("ada"), served.user("bo"));
    let user = format!("users/{}", token.id().await);

    let (bo, refresh) = session(&served, "bo").await;
    bo.post("auth/sign-out", json!({})).await.ok();
    bo.get("me").await.refused(401, "not_signed_in");
    served.stranger().post("auth/refresh", refresh).await.refused(401, "not_signed_in");

    operator.patch(&user, json!({"suspended": true})).await.ok();
    token.get("me").await.refused(401, "not_signed_in");
    sign_in(&served, "bo@example.com", PASSWORD).await.refused(401, "wrong_password");
    operator.patch(&user, json!({"suspended": false})).await.ok();

    let made = token.post("me/tokens", json!({"name": "Script", "scopes": ["read"]})).await.ok();
    token.delete(&format!("me/tokens/{}", text(&made["id"]))).await.ok();
    served.bearer(text(&made["token"])).get("me").await.refused(401, "not_signed_in");

    let (bo, _) = session(&served, "bo").await;
    let new = "violet harbour compass";
    bo.post("me/password", json!({"current": "wrong", "new": new}))
        .await
        .refused(401, "wrong_password");
    let changed = bo.post("me/password", json!({"current": PASSWORD, "new": new})).await.ok();
    bo.get("me").await.refused(401, "not_signed_in");
    token.get("me").await.refused(401, "not_signed_in");

    operator.post(&format!("{user}/password"), json!({"password": PASSWORD})).await.ok();
    served.bearer(text(&changed["access_token"])).get("me").await.refused(401, "not_signed_in");
    session(&served, "bo").await;
}

#[tokio::test]
async fn a_token_cannot_do_or_grant_more_than_its_scopes() {
    let served = Served::start(Desk::new());
    let scopes = json!({"name": "Script", "scopes": ["read", "account"]});
    let script =
        served.bearer(text(&served.user("ada").post("me/tokens", scopes).await.ok()["token"]));
    script.get("collections").await.ok();
    script.post("collections", json!({"name": "New"})).await.refused(403, "missing_scope");
    script.get("users").await.refused(403, "missing_scope");
    script
        .post("me/tokens", json!({"name": "More", "scopes": ["write"]}))
        .await
        .refused(403, "missing_scope");
}

#[tokio::test]
async fn a_browser_gets_cookies_that_change_nothing_without_the_header() {
    let served = Served::start(Desk::new());
    served.user("ada");
    let post = |path, body: Value| served.stranger().request(Method::POST, path).json(&body);
    let form = json!({"email": "ada@example.com", "password": PASSWORD});
    let signed_in = send(post("auth/sign-in", form).header("x-lazaret-csrf", "1")).await;
    assert!(!signed_in.text.contains("lzr_"));
    for cookie in signed_in.headers.get_all("set-cookie") {
        assert!(cookie.to_str().unwrap().contains("HttpOnly; SameSite=Strict"), "{cookie:?}");
    }
    let create =
        || post("collections", json!({"name": "New"})).header("cookie", signed_in.cookies());
    send(create()).await.refused(403, "csrf");
    send(create().header("x-lazaret-csrf", "1")).await.ok();
    let refresh = || post("auth/refresh", json!({})).header("cookie", signed_in.cookies());
    send(refresh()).await.refused(401, "not_signed_in");
    send(refresh().header("x-lazaret-csrf", "1")).await.ok();
}

#[tokio::test]
async fn the_last_operator_stays() {
    let served = Served::start(Desk::new());
    let ada = served.user("ada");
    let user = format!("users/{}", ada.id().await);
    ada.patch(&user, json!({"operator": false})).await.refused(409, "last_operator");
    ada.patch(&user, json!({"suspended": true})).await.refused(409, "last_operator");
    ada.delete("me").await.refused(409, "last_operator");
}
