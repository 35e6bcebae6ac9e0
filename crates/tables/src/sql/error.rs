//! Why a statement gave no result, in our own words.

use rusqlite::ErrorCode;
use serde::{Deserialize, Serialize};

/// Why a statement gave no result. The names in it are the statement's or the tables' own.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[expect(missing_docs, reason = "`Display` describes each")]
pub enum SqlError {
    #[error("the query is empty")]
    Empty,
    #[error("only one statement can be run at a time")]
    SeveralStatements,
    #[error("only a SELECT over the tables in scope can be run")]
    NotAllowed,
    #[error(
        "the query has a syntax error near {near}; put names with spaces or signs in double quotes"
    )]
    Syntax { near: String },
    #[error("there is no table {name}; the tables are: {}", known.join(", "))]
    NoSuchTable { name: String, known: Vec<String> },
    #[error("there is no column {name}; text goes in single quotes, and the columns are: {}", known.join(", "))]
    NoSuchColumn { name: String, known: Vec<String> },
    #[error("several tables have a column {name}; say which is meant")]
    AmbiguousColumn { name: String },
    #[error("there is no function {name}; the dialect is SQLite's")]
    NoSuchFunction { name: String },
    #[error("the function {name} has the wrong number of arguments")]
    Arguments { name: String },
    #[error("an aggregate or window function stands where none can; use HAVING or a subquery")]
    MisplacedAggregate,
    #[error(
        "the query does arithmetic on text that is not a number; see how the column was read with `lazaret tables`"
    )]
    NotANumber,
    #[error(
        "a percentile must be from 0 to 100, or from 0 to 1 for percentile_cont and percentile_disc"
    )]
    Percentile,
    #[error("LIMIT and OFFSET take whole numbers, and `/` keeps fractions; use floor()")]
    NotWhole,
    #[error("the table has {columns} columns, and SQL can read 2,000; split the file")]
    TooWide { columns: usize },
    #[error(
        "dates are compared as '2024-01-31' or '2024-01-31 09:30:00', however the file spells them"
    )]
    DateSpelling,
    #[error("the column {name} has times of day; to match a whole day, compare date({name})")]
    DayOfTime { name: String },
    #[error(
        "dates and strftime give text, which no number equals; quote the value, or use year() or month()"
    )]
    DateAsNumber,
    #[error("{0}")]
    Unsettled(String),
    #[error("the query ran past its time limit; tables.query_seconds raises it")]
    OutOfTime,
    #[error("the query ran past its memory limit; tables.query_mb raises it")]
    OutOfMemory,
    #[error("the query is too long, or makes a value that is")]
    TooBig,
    #[error("the query is not valid SQLite")]
    Invalid,
}

/// What our functions fail with. SQLite passes on nothing but a message.
pub(super) const NOT_A_NUMBER: &str = "lazaret: not a number";
pub(super) const BAD_PERCENTILE: &str = "lazaret: bad percentile";

pub(super) fn failure(message: &'static str) -> rusqlite::Error {
    rusqlite::Error::UserFunctionError(message.into())
}

impl From<rusqlite::Error> for SqlError {
    fn from(error: rusqlite::Error) -> Self {
        let (code, message) = match &error {
            rusqlite::Error::Empty => return Self::Empty,
            rusqlite::Error::MultipleStatement => return Self::SeveralStatements,
            rusqlite::Error::SqliteFailure(cause, message) => {
                (cause.code, message.as_deref().unwrap_or_default())
            }
            rusqlite::Error::SqlInputError { error, msg, .. } => (error.code, msg.as_str()),
            _ => return Self::Invalid,
        };
        match code {
            ErrorCode::AuthorizationForStatementDenied | ErrorCode::ReadOnly => Self::NotAllowed,
            ErrorCode::OperationInterrupted => Self::OutOfTime,
            ErrorCode::OutOfMemory => Self::OutOfMemory,
            ErrorCode::TypeMismatch => Self::NotWhole,
            ErrorCode::TooBig => Self::TooBig,
            _ => Self::from_message(message),
        }
    }
}

impl SqlError {
    fn from_message(message: &str) -> Self {
        let after = |start: &str| {
            let rest = message.strip_prefix(start)?;
            let name = rest.split(" - should this").next()?.trim_end_matches(": syntax error");
            Some(name.chars().take(100).collect::<String>())
        };
        let says = |words: &[&str]| words.iter().any(|words| message.contains(words));
        if let Some(name) = after("no such table: ") {
            Self::NoSuchTable { name, known: Vec::new() }
        } else if let Some(name) = after("no such column: ") {
            Self::NoSuchColumn { name, known: Vec::new() }
        } else if let Some(name) = after("ambiguous column name: ") {
            Self::AmbiguousColumn { name }
        } else if let Some(name) = after("no such function: ") {
            Self::NoSuchFunction { name }
        } else if let Some(name) = after("wrong number of arguments to function ") {
            Self::Arguments { name }
        } else if let Some(near) = after("near ").or_else(|| after("unrecognized token: ")) {
            Self::Syntax { near }
        } else if message == "incomplete input" {
            Self::Syntax { near: "its end".into() }
        } else if message == NOT_A_NUMBER {
            Self::NotANumber
        } else if message == BAD_PERCENTILE {
            Self::Percentile
        } else if says(&["misuse of", "aggregate functions are not allowed"]) {
            Self::MisplacedAggregate
        } else if says(&["not authorized", "may not be", "prohibited", "unsafe use"]) {
            Self::NotAllowed
        } else {
            Self::Invalid
        }
    }
}
