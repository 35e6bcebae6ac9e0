//! A statement's words. They choose what to load and mend its traps; they guard nothing.

use std::collections::BTreeMap;

use foldhash::HashSet;

/// Makes the division after it exact, where SQLite would drop the remainder of whole numbers.
const EXACT_DIVISION: &str = "*1e0/";

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Name,
    Literal,
    Sign,
    Space,
}

pub(super) struct Statement<'a> {
    tokens: Vec<(Kind, &'a str)>,
    /// In lower case.
    pub names: HashSet<String>,
}

/// A name set against a value, as in `region = 'North'`.
pub(super) struct Comparison {
    /// In lower case. For a function's result it is the function's name and `()`.
    pub subject: String,
    /// Such as `<=` or `in`. The two ends of a range have `between` and `and`.
    pub operator: String,
    /// The value, unless it is a number.
    pub text: Option<String>,
    /// The value's place among the tokens.
    pub position: usize,
}

impl Comparison {
    pub fn is_equality(&self) -> bool {
        ["=", "==", "!=", "<>", "in", "is"].contains(&self.operator.as_str())
    }
}

impl<'a> Statement<'a> {
    pub fn new(mut sql: &'a str) -> Self {
        let mut tokens = Vec::new();
        while let Some((kind, (token, rest))) =
            next(sql).and_then(|(kind, end)| Some((kind, sql.split_at_checked(end)?)))
        {
            tokens.push((kind, token));
            sql = rest;
        }
        // SQLite takes `'text'` for a name where only a name can stand.
        let names = tokens.iter().filter(|(kind, _)| matches!(kind, Kind::Name | Kind::Literal));
        Self { names: names.map(|(_, token)| unquoted(token)).collect(), tokens }
    }

    pub fn words(&self) -> Vec<&'a str> {
        self.tokens
            .iter()
            .filter(|(kind, _)| *kind != Kind::Space)
            .map(|&(_, token)| token)
            .collect()
    }

    /// Whether it may read columns that it does not name.
    pub fn takes_all_columns(&self) -> bool {
        let is =
            |word: &str, wanted: &[&str]| wanted.iter().any(|one| one.eq_ignore_ascii_case(word));
        self.words().array_windows().any(|&[word, next]| {
            (next == "*" && is(word, &["select", "distinct", "all", ",", "."]))
                || is(word, &["natural"])
                || (is(word, &["in"]) && next != "(")
        })
    }

    /// Whether it calls one of these functions.
    pub fn calls(&self, functions: &[&str]) -> bool {
        let called =
            |name: &str| functions.iter().any(|function| function.eq_ignore_ascii_case(name));
        self.words().array_windows().any(|&[name, next]| next == "(" && called(name))
    }

    /// Whether it gives this name, in lower case, to something of its own.
    pub fn renames(&self, name: &str) -> bool {
        self.words()
            .array_windows()
            .any(|&[word, next]| word.eq_ignore_ascii_case("as") && unquoted(next) == name)
    }

    /// Each value that stands to the right of a name and an operator.
    pub fn comparisons(&self) -> Vec<Comparison> {
        let (mut subject, mut operator) = (String::new(), String::new());
        let (mut calls, mut found) = (Vec::new(), Vec::<Comparison>::new());
        for (position, &(kind, token)) in self.tokens.iter().enumerate() {
            let word = token.to_ascii_lowercase();
            let is_value = kind == Kind::Literal || token.starts_with(|c: char| c.is_ascii_digit());
            match word.as_str() {
                _ if kind == Kind::Space => {}
                _ if is_value && !operator.is_empty() => {
                    let text = (kind == Kind::Literal).then(|| inside_quotes(token));
                    found.push(Comparison {
                        subject: subject.clone(),
                        operator: operator.clone(),
                        text,
                        position,
                    });
                    if !["in", "between"].contains(&operator.as_str()) {
                        (subject, operator) = Default::default();
                    }
                }
                "not" => {}
                "=" | "<" | ">" | "!" | "in" | "is" | "between" => operator.push_str(&word),
                "and" if operator == "between" => operator = word,
                "," if operator == "in" => {}
                "(" if operator == "in" => calls.push(String::new()),
                "(" => {
                    calls.push(std::mem::take(&mut subject));
                    operator.clear();
                }
                ")" => {
                    (subject, operator) = (calls.pop().unwrap_or_default() + "()", String::new())
                }
                _ if kind == Kind::Name => (subject, operator) = (unquoted(token), String::new()),
                _ => (subject, operator) = Default::default(),
            }
        }
        found
    }

    /// The statement with division made exact, and with `mends` in place of those tokens.
    pub fn mended(&self, mends: &BTreeMap<usize, String>) -> String {
        let mend = |(position, &(_, token)): (usize, &(Kind, &'a str))| match mends.get(&position) {
            Some(mended) => mended.as_str(),
            None if token == "/" => EXACT_DIVISION,
            None => token,
        };
        self.tokens.iter().enumerate().map(mend).collect()
    }
}

/// A result column's name as the statement had it.
pub(super) fn unmended(name: &str) -> String {
    name.replace(EXACT_DIVISION, "/")
}

/// A name as SQL takes it, whatever signs it holds.
pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

pub(super) fn unquoted(token: &str) -> String {
    inside_quotes(token).to_ascii_lowercase()
}

fn inside_quotes(token: &str) -> String {
    let inside = || token.get(1..token.len() - 1).unwrap_or_default();
    match token.chars().next() {
        Some('[') => inside().to_owned(),
        Some(quote @ ('"' | '\'' | '`')) => {
            inside().replace(&format!("{quote}{quote}"), &quote.to_string())
        }
        _ => token.to_owned(),
    }
}

/// The first token's kind and length.
fn next(sql: &str) -> Option<(Kind, usize)> {
    let through = |from: usize, end: &str| {
        sql.get(from..)
            .and_then(|rest| rest.find(end))
            .map_or(sql.len(), |at| from + at + end.len())
    };
    let in_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '$' || !c.is_ascii();
    Some(match sql.chars().next()? {
        '-' if sql.starts_with("--") => (Kind::Space, through(2, "\n")),
        '/' if sql.starts_with("/*") => (Kind::Space, through(2, "*/")),
        '[' => (Kind::Name, through(1, "]")),
        quote @ ('"' | '\'' | '`') => {
            let mut end = through(1, sql.get(..1)?);
            while sql.get(end..)?.starts_with(quote) {
                end = through(end + 1, sql.get(..1)?);
            }
            (if quote == '\'' { Kind::Literal } else { Kind::Name }, end)
        }
        c if in_name(c) => (Kind::Name, sql.find(|c| !in_name(c)).unwrap_or(sql.len())),
        c if c.is_ascii_whitespace() => (Kind::Space, 1),
        _ => (Kind::Sign, 1),
    })
}
