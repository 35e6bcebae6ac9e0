//! Signing in through an OpenID Connect provider, by the code flow with PKCE.

use std::time::Duration;

use axum::http::StatusCode;
use lazaret_engine::store::Identity;
use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreGenderClaim, CoreIdToken,
    CoreJweContentEncryptionAlgorithm, CoreJwsSigningAlgorithm, CoreProviderMetadata,
};
use openidconnect::{
    AdditionalClaims, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet,
    EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IdToken, IssuerUrl, Nonce,
    PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope, TokenResponse,
};
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::settings::{OidcSettings, items};
use crate::{ApiError, Email};

const GOOGLE: &str = "https://accounts.google.com";
const TIMEOUT: Duration = Duration::from_secs(10);

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

/// What the browser carries, in a cookie, from the start of a sign-in to its end.
#[derive(Serialize, Deserialize)]
pub(crate) struct Pending {
    state: String,
    nonce: String,
    verifier: String,
}

/// Someone whom the provider vouches for.
pub(crate) struct Vouched {
    pub identity: Identity,
    pub email: Email,
    pub name: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
struct HostedDomain {
    hd: Option<String>,
}

impl AdditionalClaims for HostedDomain {}

pub(crate) struct Provider<'a> {
    settings: &'a OidcSettings,
    client: Client,
}

impl<'a> Provider<'a> {
    /// Fetches the provider's endpoints and present keys.
    pub async fn discover(settings: &'a OidcSettings, callback: Url) -> Result<Self, ApiError> {
        let issuer = IssuerUrl::new(settings.issuer.clone()).map_err(|_| unreachable_provider())?;
        let metadata = CoreProviderMetadata::discover_async(issuer, &send).await;
        let secret =
            settings.client_secret.as_ref().map(|secret| secret.expose_secret().to_owned());
        let client = CoreClient::from_provider_metadata(
            metadata.map_err(|_| unreachable_provider())?,
            ClientId::new(settings.client_id.clone()),
            secret.map(ClientSecret::new),
        );
        Ok(Self { settings, client: client.set_redirect_uri(RedirectUrl::from_url(callback)) })
    }

    /// Where to send the browser, and what it must bring back.
    pub fn begin(&self) -> (Url, Pending) {
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let flow = CoreAuthenticationFlow::AuthorizationCode;
        let (url, state, nonce) =
            (self.client.authorize_url(flow, CsrfToken::new_random, Nonce::new_random))
                .add_scopes(["email", "profile"].map(|scope| Scope::new(scope.into())))
                .set_pkce_challenge(challenge)
                .url();
        let (state, nonce) = (state.into_secret(), nonce.secret().clone());
        (url, Pending { state, nonce, verifier: verifier.into_secret() })
    }

    /// Trades the code for an ID token, and checks its signature, issuer, audience, time and nonce.
    pub async fn finish(
        &self,
        pending: Pending,
        state: &str,
        code: String,
    ) -> Result<Vouched, ApiError> {
        if blake3::hash(state.as_bytes()) != blake3::hash(pending.state.as_bytes()) {
            return Err(not_vouched());
        }
        let exchange = self
            .client
            .exchange_code(AuthorizationCode::new(code))
            .map_err(|_| unreachable_provider())?;
        let exchange = exchange.set_pkce_verifier(PkceCodeVerifier::new(pending.verifier));
        let tokens = exchange.request_async(&send).await.map_err(|_| not_vouched())?;
        let token: IdToken<
            HostedDomain,
            CoreGenderClaim,
            CoreJweContentEncryptionAlgorithm,
            CoreJwsSigningAlgorithm,
        > = tokens
            .id_token()
            .map(CoreIdToken::to_string)
            .and_then(|token| token.parse().ok())
            .ok_or_else(not_vouched)?;

        let claims = token.claims(&self.client.id_token_verifier(), &Nonce::new(pending.nonce));
        let claims = claims.map_err(|_| not_vouched())?;
        let email = claims.email().and_then(|email| email.parse::<Email>().ok());
        let email =
            email.filter(|_| claims.email_verified() == Some(true)).ok_or_else(not_vouched)?;
        let (_, domain) = email.parts();
        // Anyone can open a Google account under an address that they once held. Google is the
        // authority on an address only if it is Gmail's, or its domain is hosted there.
        let owned = self.settings.issuer != GOOGLE
            || domain == "gmail.com"
            || claims.additional_claims().hd.is_some();
        if !owned
            || !items(&self.settings.domains).any(|allowed| allowed.eq_ignore_ascii_case(domain))
        {
            return Err(ApiError::forbidden(
                "domain_not_allowed",
                "that e-mail domain may not sign in here",
            ));
        }
        Ok(Vouched {
            identity: Identity {
                issuer: self.settings.issuer.clone(),
                subject: claims.subject().to_string(),
            },
            name: claims.name().and_then(|name| name.get(None)).map(|name| name.to_string()),
            email,
        })
    }
}

#[expect(clippy::disallowed_methods, reason = "it has the timeout `TIMEOUT`")]
async fn send(request: HttpRequest) -> Result<HttpResponse, reqwest::Error> {
    let client =
        reqwest::Client::builder().timeout(TIMEOUT).redirect(reqwest::redirect::Policy::none());
    let reply = client.build()?.execute(request.try_into()?).await?;
    let mut response = HttpResponse::default();
    (*response.status_mut(), *response.headers_mut()) = (reply.status(), reply.headers().clone());
    *response.body_mut() = reply.bytes().await?.into();
    Ok(response)
}

fn unreachable_provider() -> ApiError {
    ApiError::new(
        StatusCode::BAD_GATEWAY,
        "provider_unreachable",
        "the sign-in provider could not be reached",
    )
}

pub(crate) fn not_vouched() -> ApiError {
    ApiError::new(
        StatusCode::UNAUTHORIZED,
        "not_vouched_for",
        "the provider did not confirm who you are",
    )
}
