//! Tells headings, list items and footnotes from running text, and writes the document.

use std::collections::BTreeMap;

use kurbo::Rect;
use rayon::prelude::*;

use super::grid::Grid;
use super::hyphens::Hyphens;
use super::lines::Line;
use super::paragraphs::{BOLD, first_word, is_bullet, is_marker};
use super::{Part, Sheet, on_page};
use crate::pdf::geometry::median;
use crate::{Block, BlockKind, Document, Place, Table, TextBox, Unread};

/// Type this much larger than the running text is a heading's.
const HEADING_SIZE: f64 = 1.14;
const LONGEST_HEADING: usize = 200;
const DEEPEST_HEADING: usize = 6;

/// How the document's running text and its headings are set.
struct Style {
    size: f64,
    stem: f64,
    /// The sizes of headings in half points, the largest first.
    heading_sizes: Vec<i64>,
}

/// Text is ready page by page. A table waits for the page before, whose table it may go on from.
enum Set {
    Text(Block),
    Table(Grid),
}

pub fn write(sheets: Vec<Sheet>, pages: Vec<Vec<Part>>, document: &mut Document) {
    let paragraphs: Vec<&[Line]> = pages.iter().flatten().filter_map(lines_of).collect();
    let (style, hyphens) = rayon::join(
        || Style::of(&paragraphs),
        || {
            Hyphens::of(
                &pages.par_iter().flatten_iter().flat_map_iter(texts_of).collect::<Vec<_>>(),
            )
        },
    );
    let set = |(parts, sheet): (Vec<Part>, &Sheet)| -> Vec<Set> {
        let kinds = style.kinds(&parts, sheet.bounds);
        let set_one = |(part, kind)| match part {
            Part::Paragraph(lines) => Set::Text(block(kind, &lines, &sheet.place, &hyphens)),
            Part::Furniture(line) => Set::Text(block(kind, &[line], &sheet.place, &hyphens)),
            Part::Table(grid) => Set::Table(grid),
        };
        parts.into_iter().zip(kinds).map(set_one).collect()
    };
    let pages: Vec<Vec<Set>> = pages.into_par_iter().zip(&sheets).map(set).collect();
    for (sheet, parts) in sheets.into_iter().zip(pages) {
        for part in parts {
            match part {
                Set::Text(block) => document.push_block(block),
                Set::Table(grid) => {
                    let before = unfinished_table(document, &sheet.place);
                    let name = before.map_or_else(
                        || caption(document, &sheet.place),
                        |table| table.name.clone(),
                    );
                    let mut table =
                        grid.into_table(sheet.place.clone(), before.and_then(header_of), &hyphens);
                    table.name = name;
                    document.push_table(table);
                }
            }
        }
        sheet.hidden.into_iter().for_each(|hidden| document.push_hidden(hidden));
        document.unchecked_pages.extend(sheet.place.page().filter(|_| sheet.unchecked));
        document.unread.extend(sheet.unread.map(|cause| Unread { place: sheet.place, cause }));
    }
}

pub fn page_box(rect: Rect) -> crate::Rect {
    crate::Rect {
        left: rect.x0 as f32,
        top: rect.y0 as f32,
        right: rect.x1 as f32,
        bottom: rect.y1 as f32,
    }
}

fn lines_of(part: &Part) -> Option<&[Line]> {
    if let Part::Paragraph(lines) = part { Some(lines) } else { None }
}

/// The lines of a paragraph, or of each cell of a table.
fn texts_of(part: &Part) -> Vec<Vec<&str>> {
    match part {
        Part::Paragraph(lines) => vec![lines.iter().map(|line| line.text.as_str()).collect()],
        Part::Table(grid) => {
            let cells =
                grid.rows.iter().flat_map(|row| &row.cells).filter(|cell| !cell.is_figure());
            cells.map(|cell| cell.text.lines().collect()).collect()
        }
        Part::Furniture(_) => Vec::new(),
    }
}

fn block(kind: BlockKind, lines: &[Line], place: &Place, hyphens: &Hyphens) -> Block {
    let mut block = Block::new(kind, "").at(place.clone());
    for (index, line) in lines.iter().enumerate() {
        // The kind says that it is an item. A dash may be a minus, and a box may be a tick box.
        let is_item = index == 0 && matches!(kind, BlockKind::ListItem(_));
        let text = line.text.strip_prefix(['•', '◦', '▪', '‣', '∙', '·', '●']).filter(|_| is_item);
        let start =
            hyphens.append(&mut block.text, text.map_or(&line.text, str::trim_start)) as u32;
        if let Some(before) = block.boxes.last_mut() {
            before.range.end = before.range.end.min(start);
        }
        let rect = page_box(on_page(line.rect, line.angle));
        block.boxes.push(TextBox { range: start..block.text.len() as u32, rect });
    }
    block
}

/// The table that ends the page before, if nothing has come since.
fn unfinished_table<'d>(document: &'d Document, place: &Place) -> Option<&'d Table> {
    let is_content =
        |block: &&Block| !matches!(block.kind, BlockKind::Furniture | BlockKind::Footnote);
    match document.blocks.iter().rfind(is_content)? {
        Block { kind: BlockKind::Table(index), place: before, .. } if before != place => {
            document.table(*index)
        }
        _ => None,
    }
}

fn header_of(table: &Table) -> Option<Vec<String>> {
    let header = table.row(0).filter(|_| table.header_rows == 1)?;
    Some(header.cells().map(|cell| cell.stored.to_owned()).collect())
}

/// The caption or heading just above a table.
fn caption(document: &Document, place: &Place) -> String {
    let is_text = |block: &&Block| {
        block.place == *place && !matches!(block.kind, BlockKind::Table(_) | BlockKind::Furniture)
    };
    let above = || {
        document
            .blocks
            .iter()
            .rev()
            .take_while(is_text)
            .take(4)
            .filter(|block| block.text.len() <= LONGEST_HEADING)
    };
    let is_caption = |block: &&Block| {
        ["tab", "таб", "表"].iter().any(|start| block.text.to_lowercase().starts_with(start))
    };
    let is_heading = |block: &&Block| {
        matches!(block.kind, BlockKind::Heading(_)) && !block.text.starts_with('(')
    };
    above()
        .find(is_caption)
        .or_else(|| above().find(is_heading))
        .map(|block| block.text.clone())
        .unwrap_or_default()
}

fn half_points(size: f64) -> i64 {
    (2.0 * size).round() as i64
}

impl Style {
    fn of(paragraphs: &[&[Line]]) -> Self {
        let lines = || paragraphs.iter().copied().flatten();
        let mut lengths = BTreeMap::<i64, usize>::new();
        for line in lines() {
            *lengths.entry(half_points(line.size)).or_default() += line.text.len();
        }
        let usual = lengths.into_iter().max_by_key(|(_, length)| *length).unwrap_or_default().0;
        let running = lines().filter(|line| half_points(line.size) == usual);
        let stem = median(running.map(|line| line.stem));
        let mut style = Self { size: usual as f64 / 2.0, stem, heading_sizes: Vec::new() };

        let headings = paragraphs.iter().filter(|lines| style.is_heading(lines));
        let mut sizes: Vec<i64> =
            headings.filter_map(|lines| Some(half_points(lines.first()?.size))).collect();
        sizes.sort_unstable_by(|a, b| b.cmp(a));
        sizes.dedup();
        style.heading_sizes = sizes;
        style
    }

    fn is_heading(&self, lines: &[Line]) -> bool {
        let (Some(first), Some(last)) = (lines.first(), lines.last()) else { return false };
        let is_bold = self.stem > 0.0 && lines.iter().all(|line| line.stem > BOLD * self.stem);
        let is_large = first.size > HEADING_SIZE * self.size;
        let is_sentence = last.text.ends_with(['.', ',', ';']) && first.text.split(' ').count() > 6;
        lines.len() <= 3
            && lines.iter().map(|line| line.text.chars().count()).sum::<usize>() <= LONGEST_HEADING
            && first.text.chars().filter(|letter| letter.is_alphabetic()).count() >= 2
            && !is_bullet(first_word(&first.text))
            && !is_sentence
            && (is_large
                || is_bold
                    && first.size > 0.88 * self.size
                    && !first.text.starts_with(char::is_lowercase))
    }

    /// The kind of each part of one page. That of a table means nothing.
    fn kinds(&self, parts: &[Part], page: Rect) -> Vec<BlockKind> {
        let mut indents: Vec<f64> = Vec::new();
        let mut kind = |(index, part): (usize, &Part)| {
            let Some(lines @ [first, ..]) = lines_of(part) else { return BlockKind::Furniture };
            if self.is_heading(lines) {
                indents.clear();
                let level =
                    self.heading_sizes.partition_point(|size| *size > half_points(first.size));
                BlockKind::Heading((level + 1).min(DEEPEST_HEADING) as u8)
            } else if self.is_footnote(first, parts.get(index..).unwrap_or_default(), page) {
                BlockKind::Footnote
            } else if is_marker(first_word(&first.text)) && first.text.contains(' ') {
                let indent = if first.from_right { -first.rect.x1 } else { first.rect.x0 };
                // An item far from the last one is in another column.
                indents.retain(|outer| {
                    (0.6 * first.size..8.0 * first.size).contains(&(indent - outer))
                });
                indents.push(indent);
                BlockKind::ListItem((indents.len() - 1) as u8)
            } else {
                indents.clear();
                BlockKind::Paragraph
            }
        };
        parts.iter().enumerate().map(&mut kind).collect()
    }

    /// Small type with a mark in front, low on the page, with no running text under it.
    fn is_footnote(&self, first: &Line, rest: &[Part], page: Rect) -> bool {
        let is_small = |line: &Line| line.size < 0.93 * self.size;
        let is_under = |line: &&Line| line.rect.y0 > first.rect.y0 && line.rect.x0 < first.rect.x1;
        is_small(first)
            && first.angle == 0
            && first.rect.y0 > page.center().y
            && first.text.starts_with(|mark: char| mark.is_numeric() || "*†‡§¶".contains(mark))
            && first.text.chars().filter(|letter| letter.is_alphabetic()).count() >= 4
            && rest.iter().filter_map(|part| lines_of(part)?.first()).filter(is_under).all(is_small)
    }
}
