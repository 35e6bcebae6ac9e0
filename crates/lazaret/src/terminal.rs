//! All that is printed. Results go to standard output, and everything else to standard error.

use std::fmt::Display;
use std::io::{BufWriter, IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use lazaret_engine::inspect::Location;
use lazaret_engine::{Notice, NoticeKind, Shown};
use serde::Serialize;

use crate::failure::Failure;

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARNING: Style = AnsiColor::Yellow.on_default();
pub const ALARM: Style = AnsiColor::Red.on_default().bold();

const WIDEST_LINE: usize = 100;
const NOTICES_OF_A_KIND: usize = 8;
/// Every sheet has a few of these, and they ask nothing of the user.
const NOTICES_OF_READING: usize = 3;

/// Standard output. Styles are dropped where it is not a terminal.
pub fn out() -> impl Write {
    anstream::stdout()
}

/// Prints one line of JSON.
pub fn json(value: &impl Serialize) -> Result<(), Failure> {
    let mut out = BufWriter::with_capacity(1 << 16, std::io::stdout().lock());
    serde_json::to_writer(&mut out, value).map_err(std::io::Error::from)?;
    writeln!(out)?;
    Ok(out.flush()?)
}

/// Text from a source or a model, without the characters that would steer a terminal.
#[expect(clippy::disallowed_methods, reason = "results are for the person who asked")]
pub fn text(shown: &Shown) -> String {
    harmless(shown.0.expose())
}

/// [`text`] on one line, so that it cannot pass for a line of ours.
pub fn line(shown: &Shown) -> String {
    text(shown).replace('\n', " ").replace('\t', " | ")
}

fn harmless(text: &str) -> String {
    let steers = |c: char| {
        c.is_control() && !matches!(c, '\n' | '\t')
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.replace(steers, "")
}

/// Wraps text for a terminal. In a pipe it is only indented, so that it can be searched.
pub fn wrapped(text: &str, first: &str, rest: &str) -> String {
    let width = match std::io::stdout().is_terminal() {
        true => textwrap::termwidth().min(WIDEST_LINE),
        false => usize::MAX,
    };
    textwrap::fill(
        text,
        textwrap::Options::new(width).initial_indent(first).subsequent_indent(rest),
    )
}

/// `report.pdf, page 3`.
pub fn place_in(source: &Shown, at: &Location) -> String {
    let member = at.member.as_ref().map(line).unwrap_or_default();
    let place = at.place.as_ref().map(|place| format!(", {}", line(place))).unwrap_or_default();
    format!("{}{member}{place}", line(source))
}

/// Rows under their headings, in plain columns.
pub fn listing<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let mut table = comfy_table::Table::new();
    table.load_style(comfy_table::presets::NOTHING).set_header(headings).add_rows(rows).trim_fmt()
}

/// Prints notices, and counts the rest where one kind would fill the screen.
pub fn notices(notices: &[Notice]) {
    for of_a_kind in notices.chunk_by(|a, b| a.kind == b.kind) {
        let is_routine = of_a_kind.iter().all(|notice| notice.kind == NoticeKind::Interpreted);
        let most = if is_routine { NOTICES_OF_READING } else { NOTICES_OF_A_KIND };
        for notice in of_a_kind.iter().take(most) {
            let (style, word) = match notice.kind {
                NoticeKind::Quarantined => (ALARM, "quarantined"),
                NoticeKind::Unchecked => (WARNING, "unchecked"),
                NoticeKind::Ambiguous => (WARNING, "ambiguous"),
                NoticeKind::DataQuality => (WARNING, "check"),
                NoticeKind::Unread => (WARNING, "unread"),
                _ => (FAINT, "note"),
            };
            let source = notice.source.as_ref().map(|source| format!("{}: ", line(source)));
            let (source, detail) = (source.unwrap_or_default(), line(&notice.detail));
            aside(format_args!("{style}{word}:{style:#} {source}{detail}"));
        }
        if let Some(more @ 1..) = of_a_kind.len().checked_sub(most) {
            aside(format_args!("{FAINT}and {more} more like these; --json lists all{FAINT:#}"));
        }
    }
}

/// Prints a line on standard error.
pub fn aside(message: impl Display) {
    // There is nowhere left to report that standard error is closed.
    let _ = writeln!(anstream::stderr(), "{message}");
}

pub fn error(failure: &Failure) {
    aside(format_args!("{ALARM}error:{ALARM:#} {}", harmless(&failure.to_string())));
}

/// Asks a yes-or-no question. With nobody there to ask, the answer is `None`.
pub fn confirm(question: &str) -> Result<Option<bool>, Failure> {
    if !(std::io::stdin().is_terminal() && std::io::stderr().is_terminal()) {
        return Ok(None);
    }
    write!(anstream::stderr(), "{STRONG}{question}{STRONG:#} [y/N] ")?;
    let mut reply = String::new();
    std::io::stdin().read_line(&mut reply)?;
    Ok(Some(matches!(reply.trim().to_lowercase().as_str(), "y" | "yes")))
}

/// Asks for something that is not shown as it is typed.
pub fn secret(prompt: &str) -> Result<String, Failure> {
    let terminal = console::Term::stderr();
    terminal.write_str(prompt)?;
    Ok(terminal.read_secure_line()?)
}

/// A panic's message may quote the text that caused it, so only its place is printed.
pub fn keep_text_out_of_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        aside(format_args!("{ALARM}error:{ALARM:#} internal fault at {place}"));
    }));
}
