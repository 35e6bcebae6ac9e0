//! A property's value as a small tree.

use std::fmt;
use std::sync::{Arc, OnceLock};

use cssparser::{ParseError, Parser, Token};

use super::colour::Image;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// In lower case, unless it names a custom property.
    Word(String),
    /// The unit is empty for a plain number.
    Number(f32, String),
    Text(String),
    Hash(String),
    Url(Arc<Url>),
    /// Plain brackets are a function with no name.
    Function(String, Vec<Value>),
    Sign(char),
}

/// An address, with the picture in it once that has been looked at.
#[derive(Debug)]
pub struct Url {
    pub text: String,
    pub picture: OnceLock<Option<Image>>,
}

impl PartialEq for Url {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Value {
    fn url(text: &str) -> Self {
        Self::Url(Arc::new(Url { text: text.into(), picture: OnceLock::new() }))
    }

    pub fn word(&self) -> Option<&str> {
        if let Self::Word(word) = self { Some(word) } else { None }
    }

    pub fn is(&self, word: &str) -> bool {
        self.word() == Some(word)
    }

    pub fn function(&self) -> Option<(&str, &[Self])> {
        if let Self::Function(name, arguments) = self { Some((name, arguments)) } else { None }
    }

    /// How many values the tree holds.
    pub fn weight(&self) -> usize {
        1 + self.function().map_or(0, |(_, inner)| inner.iter().map(Self::weight).sum())
    }

    pub fn uses_variable(&self) -> bool {
        self.function().is_some_and(|(name, inner)| {
            matches!(name, "var" | "env") || inner.iter().any(Self::uses_variable)
        })
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(word) => f.write_str(word),
            Self::Number(number, unit) => write!(f, "{number}{unit}"),
            Self::Text(text) => cssparser::serialize_string(text, f),
            Self::Url(url) => cssparser::serialize_string(&url.text, f),
            Self::Hash(digits) => write!(f, "#{digits}"),
            Self::Sign(sign) => write!(f, "{sign}"),
            Self::Function(name, arguments) => {
                write!(f, "{name}(")?;
                arguments.iter().try_for_each(|argument| write!(f, "{argument} "))?;
                f.write_str(")")
            }
        }
    }
}

/// All that is left of the input.
pub fn parse(input: &mut Parser<'_>) -> Result<Vec<Value>, ParseError<()>> {
    let mut values = Vec::new();
    while let Ok(token) = input.next() {
        values.push(match token.clone() {
            Token::Ident(word) if word.starts_with("--") => Value::Word(word.to_string()),
            Token::Ident(word) => Value::Word(word.to_ascii_lowercase()),
            Token::Number { value, .. } => Value::Number(value, String::new()),
            Token::Percentage { unit_value, .. } => Value::Number(unit_value * 100.0, "%".into()),
            Token::Dimension { value, unit, .. } => Value::Number(value, unit.to_ascii_lowercase()),
            Token::QuotedString(text) => Value::Text(text.to_string()),
            Token::Hash(digits) | Token::IDHash(digits) => Value::Hash(digits.to_string()),
            Token::UnquotedUrl(url) => Value::url(&url),
            Token::Function(name) => {
                let (name, arguments) =
                    (name.to_ascii_lowercase(), input.parse_nested_block(parse)?);
                match arguments.as_slice() {
                    [Value::Text(url)] if name == "url" => Value::url(url),
                    _ => Value::Function(name, arguments),
                }
            }
            Token::ParenthesisBlock => {
                Value::Function(String::new(), input.parse_nested_block(parse)?)
            }
            Token::Delim(sign) => Value::Sign(sign),
            Token::Comma => Value::Sign(','),
            Token::Colon => Value::Sign(':'),
            // What looked like a declaration is a nested rule, as in `a:hover { }`.
            Token::CurlyBracketBlock => return Err(ParseError::unexpected_token()),
            _ => Value::Sign('?'),
        });
    }
    Ok(values)
}

pub fn parse_text(text: &str) -> Vec<Value> {
    parse(&mut Parser::new(text)).unwrap_or_default()
}

pub fn comma_separated(values: &[Value]) -> impl DoubleEndedIterator<Item = &[Value]> {
    values.split(|value| *value == Value::Sign(','))
}

pub fn single(values: &[Value]) -> Option<&Value> {
    if let [value] = values { Some(value) } else { None }
}

/// Whether `word` is among the space-separated `words`.
pub fn among(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|listed| listed == word)
}
