//! An answer in a terminal.

use std::io::{IsTerminal, Write};
use std::pin::pin;

use futures::{Stream, StreamExt};
use lazaret_engine::EngineError;
use lazaret_engine::answer::{Answer, AnswerKind, Citation, Event, Step, Trace};
use lazaret_engine::tables::Widget;

use crate::failure::Failure;
use crate::terminal::{self, ACCENT, FAINT, STRONG, aside, line, text};

/// Prints each sentence as it is verified, then the citations and the notices.
pub async fn live(
    events: impl Stream<Item = Result<Event, EngineError>>,
    explain: bool,
) -> Result<Answer, Failure> {
    let mut events = pin!(events);
    let mut last_step = "";
    while let Some(event) = events.next().await {
        match event? {
            Event::Step { doing, .. } => {
                if std::mem::replace(&mut last_step, doing) != doing
                    && std::io::stderr().is_terminal()
                {
                    aside(format_args!("{FAINT}{}…{FAINT:#}", doing.replace('_', " ")));
                }
            }
            Event::Text { text: piece, .. } => {
                let mut out = terminal::out();
                write!(out, "{}", text(&piece))?;
                out.flush()?;
            }
            Event::Answer(answer) => {
                grounds(&answer)?;
                super::web::report(&answer);
                terminal::notices(&answer.notices);
                if explain {
                    trace(&answer.trace);
                }
                return Ok(*answer);
            }
        }
    }
    Err(EngineError::Internal.into())
}

/// All that follows the written sentences, or stands in their place.
fn grounds(answer: &Answer) -> Result<(), Failure> {
    let mut out = terminal::out();
    match answer.kind {
        AnswerKind::Quoted if answer.abstained && answer.lead.is_none() => {
            writeln!(out, "{}", text(&answer.answer))?
        }
        AnswerKind::Quoted => {}
        AnswerKind::Written => writeln!(out, "\n")?,
        AnswerKind::Unchecked => writeln!(out)?,
    }
    if let Some(lead) = &answer.lead {
        writeln!(out, "{}\n", terminal::wrapped(&line(lead), "", ""))?;
    }
    crate::widgets::print(&mut out, &answer.extras)?;
    for figure in &answer.figures {
        let is_drawn =
            |it: &Widget| matches!(it, Widget::Table { data, .. } if data.sql == figure.sql);
        if !(answer.lead.is_some() && answer.extras.widgets.iter().any(is_drawn)) {
            writeln!(out, "{STRONG}{}{STRONG:#}", text(&figure.value))?;
        }
        writeln!(out, "  {ACCENT}{}{ACCENT:#}\n", line(&figure.sql))?;
    }
    for (citation, number) in answer.citations.iter().zip(1..) {
        let mark =
            if answer.kind == AnswerKind::Written { format!("[{number}] ") } else { String::new() };
        let indent = " ".repeat(mark.len());
        if let Some(header) = &citation.header {
            writeln!(out, "{}", terminal::wrapped(&line(header), &indent, &indent))?;
        }
        writeln!(out, "{}", terminal::wrapped(&line(&citation.quote), &mark, &indent))?;
        writeln!(out, "{indent}  {ACCENT}{}{ACCENT:#}\n", place(citation))?;
    }
    Ok(())
}

fn place(citation: &Citation) -> String {
    let mut place = terminal::place_in(&citation.source, &citation.at);
    if let Some(heading) = citation.heading.as_ref().filter(|_| citation.at.place.is_none()) {
        place += &format!(", under “{}”", line(heading));
    }
    if let Some(page) = &citation.web {
        place += &format!(" (from the web, {})", page.fetched_at.strftime("%F %R UTC"));
    }
    if citation.from_image { format!("{place} (read from an image)") } else { place }
}

fn trace(trace: &Trace) {
    let heading = |words: String| aside(format_args!("{STRONG}{words}{STRONG:#}"));
    let quoted = |label: &str, body: String| {
        aside(format_args!("  {label}:\n{}", textwrap::indent(body.trim_end(), "  | ")));
    };
    heading(format!("policy {}", trace.policy));
    for source in &trace.sources {
        aside(format_args!(
            "  {}, revision {} ({})",
            line(&source.source),
            source.number,
            source.revision
        ));
    }
    for step in &trace.steps {
        match step {
            Step::Call { role, model, instructions, tools, sent, reply, tokens, error, .. } => {
                heading(format!(
                    "{} ({model}): {} tokens in, {} out",
                    role.name(),
                    tokens.input,
                    tokens.output
                ));
                quoted("instructions", instructions.clone());
                if !tools.is_empty() {
                    quoted("tools", tools.join(", "));
                }
                quoted("sent", text(sent));
                quoted(
                    if error.is_some() { "error" } else { "reply" },
                    error.clone().unwrap_or_else(|| text(reply)),
                );
            }
            Step::Proposal { name, arguments, refusal, .. } => {
                heading(refusal.map_or("A call ran.", |refusal| refusal.reason()).into());
                quoted("call", format!("{} {}", line(name), line(arguments)));
            }
            Step::Sentence { text: sentence, fault, replaced } => {
                heading(format!(
                    "A sentence was {}: {}.",
                    if *replaced { "replaced" } else { "dropped" },
                    fault.reason()
                ));
                quoted("sentence", text(sentence));
            }
        }
    }
    let tokens = trace.tokens();
    heading(format!("{} tokens in, {} out", tokens.input, tokens.output));
}
