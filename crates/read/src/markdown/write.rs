//! A document's visible text as Markdown.

use crate::{Block, BlockKind, Document, Table};

impl Document {
    /// All that a person sees, without the members, as Markdown with headings, lists and tables.
    ///
    /// The file's own text stays text: none of it renders as a link, an image or HTML.
    pub fn to_markdown(&self) -> String {
        let mut out = String::new();
        let mut list_depth: Option<u8> = None;
        let is_code = |block: &Block| block.kind == BlockKind::Code;
        for blocks in self.blocks.chunk_by(|a, b| is_code(a) && is_code(b)) {
            let Some(block) = blocks.first() else { continue };
            let outer_depth = list_depth.take();
            let continues_list =
                outer_depth.is_some() && matches!(block.kind, BlockKind::ListItem(_));
            if !out.is_empty() && !continues_list {
                out.push('\n');
            }
            match block.kind {
                BlockKind::Heading(level) => {
                    out.extend(["#".repeat(level.clamp(1, 6).into()), " ".into()]);
                    write_text(&mut out, &block.text, " ");
                }
                BlockKind::ListItem(depth) => {
                    // An item that skipped a level would render as code.
                    let depth = depth.min(outer_depth.map_or(0, |outer| outer.saturating_add(1)));
                    write_item(&mut out, &block.text, depth);
                    list_depth = Some(depth);
                }
                BlockKind::Code => write_code(&mut out, blocks),
                BlockKind::Table(index) => {
                    self.table(index).into_iter().for_each(|t| write_table(&mut out, t))
                }
                _ => write_text(&mut out, &block.text, "  \n"),
            }
            out.push('\n');
        }
        out
    }
}

fn write_item(out: &mut String, text: &str, depth: u8) {
    let indent = "    ".repeat(depth.into());
    let is_number =
        |number: &str| matches!(number.len(), 1 | 2) && number.bytes().all(|b| b.is_ascii_digit());
    let (marker, text) = match text.split_once(". ") {
        Some((number, rest)) if is_number(number) => (format!("{number}. "), rest),
        _ => ("- ".into(), text.trim_start_matches(['•', '◦', '▪'])),
    };
    out.extend([indent.as_str(), &marker]);
    write_text(out, text, &format!("  \n{indent}    "));
}

fn write_code(out: &mut String, blocks: &[Block]) {
    let code = blocks.iter().map(|block| block.text.as_str()).collect::<Vec<_>>().join("\n\n");
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    out.extend([&fence, "\n", &code, "\n", &fence]);
}

fn write_table(out: &mut String, table: &Table) {
    if matches!(table.place, crate::Place::Cell { .. }) && !table.name.trim().is_empty() {
        out.push_str("## ");
        write_text(out, &table.name, " ");
        out.push_str("\n\n");
    }
    let width = table.rows().map(|row| row.width()).max().unwrap_or(0);
    let rows = table.rows().filter(|row| row.cells().any(|cell| !cell.seen().is_empty()));
    for (index, row) in rows.enumerate() {
        out.push_str(if index == 0 { "|" } else { "\n|" });
        // A renderer fills short rows, but drops the cells that the header lacks.
        for column in 0..if index == 0 { width } else { row.width() } {
            out.push(' ');
            write_text(out, row.cell(column).map_or("", |cell| cell.seen()), " ");
            out.push_str(" |");
        }
        if index == 0 {
            out.extend(["\n|", &" --- |".repeat(width)]);
        }
    }
}

/// `text` as one line of Markdown that renders as itself, with no link, image or markup.
pub fn escape_markdown(text: &str) -> String {
    let mut escaped = String::new();
    write_text(&mut escaped, text, " ");
    escaped
}

/// Writes text so that it renders as itself.
fn write_text(out: &mut String, text: &str, line_break: &str) {
    let lines = text
        .split('\n')
        .flat_map(|line| line.split('\r'))
        .map(str::trim)
        .filter(|line| !line.is_empty());
    for (index, line) in lines.enumerate() {
        out.push_str(if index > 0 { line_break } else { "" });
        let mut rest = line;
        for (at, sign) in line.bytes().enumerate().filter(|(_, byte)| byte.is_ascii_punctuation()) {
            if is_syntax(sign.into(), line.split_at(at).0, line.split_at(at + 1).1) {
                let (before, after) = rest.split_at(rest.len() - (line.len() - at));
                out.extend([before, "\\"]);
                rest = after;
            }
        }
        out.push_str(rest);
    }
}

fn is_syntax(sign: char, before: &str, after: &str) -> bool {
    let wordy = char::is_alphanumeric;
    match sign {
        '\\' | '`' | '*' | '[' | ']' | '<' | '|' | '~' => true,
        '_' => !(before.ends_with(wordy) && after.starts_with(wordy)),
        '&' => after.starts_with(|c| wordy(c) || c == '#'),
        '#' => before.is_empty() || after.is_empty(),
        '>' | '=' => before.is_empty(),
        '-' | '+' => before.is_empty() && !after.starts_with(wordy),
        // Many renderers make links of bare addresses.
        ':' => after.starts_with("//") || before.is_empty(),
        '@' => before.ends_with(wordy),
        '.' if before.ends_with("www") => true,
        '.' | ')' => {
            !after.starts_with(wordy) && before.len() < 10 && before.parse::<u32>().is_ok()
        }
        _ => false,
    }
}
