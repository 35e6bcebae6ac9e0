//! An answer for a chat program, which renders Markdown and follows what it takes for a link.

use std::sync::LazyLock;

use regex::Regex;

use super::Answered;
use crate::Shown;
use crate::answer::verify::inert;
use crate::answer::{AnswerKind, pattern};

static EMAIL: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"));

/// An answer or a piece of one. It is inert already, but for what many renderers make a link of.
pub fn as_markdown(answer: &Shown) -> String {
    with_emails_as_code(answer.0.expose())
}

fn with_emails_as_code(inert_text: &str) -> String {
    if !EMAIL.is_match(inert_text) {
        return inert_text.into();
    }
    // A backslash before our backtick would turn the code inside out.
    let text = inert_text.replace('\\', "∖");
    let spans = text.split('`').zip([false, true].into_iter().cycle());
    let spans = spans
        .map(|(span, is_code)| if is_code { span.into() } else { EMAIL.replace_all(span, "`$0`") });
    spans.collect::<Vec<_>>().join("`")
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn code(text: &str) -> String {
    format!("` {} `", one_line(text).replace('`', "'"))
}

fn prose(text: &str) -> String {
    with_emails_as_code(&inert(&one_line(text)))
}

impl Answered {
    /// Stands between an answer and its footnotes.
    pub const RULE: &str = "\n\n---\n\n";

    /// The citations, figures and notices, to follow the answer.
    pub fn footnotes(&self) -> String {
        let citations = self.citations.iter().zip(1..).map(|(cited, number)| {
            let place = cited.place.iter().map(|place| format!(", {place}"));
            let source = code(&(cited.source.clone() + &place.collect::<String>()));
            match self.kind {
                AnswerKind::Quoted => format!("- [{number}] {source}"),
                _ => format!("- [{number}] {source}: “{}”", prose(&cited.quote)),
            }
        });
        let figures = self.figures.iter();
        let figures = figures.map(|it| format!("- {} from {}", code(&it.value), code(&it.sql)));
        let notices = self.notices.iter().map(|notice| match &notice.source {
            Some(source) => format!("- Note on {}: {}", code(source), prose(&notice.detail)),
            None => format!("- Note: {}", prose(&notice.detail)),
        });
        let lines: Vec<_> = citations.chain(figures).chain(notices).collect();
        if lines.is_empty() { String::new() } else { Self::RULE.to_owned() + &lines.join("\n") }
    }
}
