//! Keeps secrets out of text that is shown, stored or sent to a model.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;
use secrecy::{ExposeSecret, SecretString};
use url::Url;

const BLANK: &str = "[secret]";

/// Shorter values, such as the "none" that local servers take for a key, are ordinary words.
const SHORTEST_SECRET: usize = 6;

static KEY_SHAPES: LazyLock<Regex> = LazyLock::new(|| {
    crate::compile(
        r"(?x-u)
          \b(?i:bearer)\ +[\w.~+/=*-]{8,}
        | \b(?:sk|pk|rk|gsk|tvly|xai|hf|gh[opsu]|github_pat|glpat|xox[a-z])[-_][\w*.-]{8,}
        | \bAIza[\w-]{20,}
        | \b(?:AKIA|ASIA)[A-Z0-9]{16}
        | \beyJ[\w-]{8,}\.[\w-]+\.[\w-]*
        | \b[a-z][a-z0-9+]*://[\w.%+-]*:[!-?A-~]+@
        | \b(?i:api[_-]?key|token|secret|password)=[!-%'-~]+
        | \b[A-Za-z0-9]{32,}\b",
    )
});

/// The secrets that were configured: keys, tokens and connection strings.
#[derive(Clone, Debug, Default)]
pub struct Secrets(Vec<SecretString>);

impl Secrets {
    /// Adds a secret. For a connection string, its password alone is one too.
    pub fn add(&mut self, secret: &SecretString) {
        let secret = secret.expose_secret().trim();
        let mut forms = vec![secret.to_owned()];
        if let Some(password) = Url::parse(secret).ok().as_ref().and_then(Url::password) {
            forms.push(password.to_owned());
            forms.push(percent_decode_str(password).decode_utf8_lossy().into_owned());
        }
        forms.retain(|form| form.len() >= SHORTEST_SECRET);
        self.0.extend(forms.into_iter().map(SecretString::from));
        // Longest first, so that a secret that holds another is blanked whole.
        self.0.sort_by_key(|secret| std::cmp::Reverse(secret.expose_secret().len()));
    }

    /// Blanks the configured secrets and nothing else, as a prompt needs.
    pub fn blank_known(&self, text: &str) -> String {
        self.0
            .iter()
            .fold(text.to_owned(), |text, secret| text.replace(secret.expose_secret(), BLANK))
    }

    /// Blanks the configured secrets and anything shaped like a key, as an outside error needs.
    pub fn blank(&self, text: &str) -> String {
        KEY_SHAPES.replace_all(&self.blank_known(text), BLANK).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_and_their_look_alikes_are_blanked() {
        let mut secrets = Secrets::default();
        for secret in ["plain-words", "postgres://app:p%40ssword@db/main", "none"] {
            secrets.add(&secret.into());
        }
        for (text, expected) in [
            ("bad key plain-words.", "bad key [secret]."),
            ("cannot open postgres://app:p%40ssword@db/main", "cannot open [secret]"),
            ("wrong p@ssword", "wrong [secret]"),
            ("Incorrect key: sk-proj-ab****wxyz", "Incorrect key: [secret]"),
            ("Authorization: Bearer abc.def-123", "Authorization: [secret]"),
            ("mysql://root:hunter2@host/db", "[secret]host/db"),
            ("GET /search?api_key=abc&q=x", "GET /search?[secret]&q=x"),
            ("key 0123456789abcdef0123456789abcdef", "key [secret]"),
            ("none of the task-specific models exist", "none of the task-specific models exist"),
        ] {
            assert_eq!(secrets.blank(text), expected);
        }
        assert!(!format!("{secrets:?}").contains("plain-words"));
    }
}
