//! Text fields that can hold only what is valid. Each rule's message starts with "must".

use std::str::FromStr;

use email_address::EmailAddress;
use schemars::JsonSchema;
use serde::Deserialize;

/// An e-mail address. It is kept in lower case.
#[derive(Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Email(String);

/// One line of 1 to 200 characters.
#[derive(Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Name(String);

/// What a file is called: a label of 1 to 1,000 bytes, which is never used as a path.
#[derive(Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub(crate) struct FileName(String);

fn email(text: &str) -> Result<String, &'static str> {
    let options = email_address::Options::default().without_display_text().without_domain_literal();
    let address =
        one_line(text, 254).filter(|text| EmailAddress::parse_with_options(text, options).is_ok());
    address.map(|address| address.to_lowercase()).ok_or("must be an e-mail address")
}

fn name(text: &str) -> Result<String, &'static str> {
    one_line(text, 200).ok_or("must be one line of 1 to 200 characters")
}

fn file_name(text: &str) -> Result<String, &'static str> {
    one_line(text, 1000)
        .filter(|name| name.len() <= 1000)
        .ok_or("must be one line of 1 to 1,000 bytes")
}

fn one_line(text: &str, longest: usize) -> Option<String> {
    let text = text.trim();
    let fits = (1..=longest).contains(&text.chars().count()) && !text.contains(char::is_control);
    fits.then(|| text.to_owned())
}

macro_rules! checked_by {
    ($($field:ident: $check:ident;)*) => {$(
        impl FromStr for $field {
            type Err = &'static str;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                $check(text).map(Self)
            }
        }

        impl TryFrom<String> for $field {
            type Error = &'static str;

            fn try_from(text: String) -> Result<Self, Self::Error> {
                text.parse()
            }
        }

        impl $field {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }
    )*};
}

checked_by! {
    Email: email;
    Name: name;
    FileName: file_name;
}

impl Email {
    /// What stands before and after the `@`.
    pub fn parts(&self) -> (&str, &str) {
        self.0.rsplit_once('@').unwrap_or_default()
    }
}
