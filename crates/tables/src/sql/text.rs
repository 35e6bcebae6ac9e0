//! A statement's words. They choose what to load and mend two traps; they guard nothing.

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
    names: HashSet<String>,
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

    pub fn mentions(&self, name: &str) -> bool {
        self.names.contains(&name.to_ascii_lowercase())
    }

    fn words(&self) -> Vec<&'a str> {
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

    /// The statement with division made exact, and `'true'` read as true beside a boolean column.
    pub fn mended(&self, is_boolean: impl Fn(&str) -> bool) -> String {
        let (mut sql, mut last_name) = (String::new(), "");
        for &(kind, token) in &self.tokens {
            let truth = (kind == Kind::Literal)
                .then(|| crate::spelling::boolean(&unquoted(token)))
                .flatten();
            match truth {
                Some(truth) if is_boolean(&unquoted(last_name)) => {
                    sql.push_str(if truth { " 1 " } else { " 0 " })
                }
                _ if token == "/" => sql.push_str(EXACT_DIVISION),
                _ => sql.push_str(token),
            }
            if kind == Kind::Name
                && !["is", "not", "in"].contains(&token.to_ascii_lowercase().as_str())
            {
                last_name = token;
            }
        }
        sql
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

fn unquoted(token: &str) -> String {
    let inside = || token.get(1..token.len() - 1).unwrap_or_default();
    match token.chars().next() {
        Some('[') => inside().to_owned(),
        Some(quote @ ('"' | '\'' | '`')) => {
            inside().replace(&format!("{quote}{quote}"), &quote.to_string())
        }
        _ => token.to_owned(),
    }
    .to_ascii_lowercase()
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
