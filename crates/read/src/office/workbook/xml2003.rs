//! The XML spreadsheets of Excel 2003. Prefixes are passed over, as programs write them carelessly.

use foldhash::HashMap;

use super::area::{Address, Area};
use super::grid;
use super::model::{Book, Entry, POINTS_A_CHARACTER, Sheet, Value};
use super::style::{Catalogue, Font, Style};
use crate::colour::Rgb;
use crate::office::flow::{Flow, Veil};
use crate::office::paint::{Paint, hex_colour, named_colour};
use crate::office::xml::{Node, Parser};
use crate::{Context, Document, HiddenReason, ReadError};

struct Reader<'t> {
    context: &'t Context<'t>,
    book: Book,
    /// Positions among the book's styles. The next has a date's format, for dates with none.
    styles: HashMap<&'t str, u32>,
}

pub(super) fn read(xml: &str, context: &Context<'_>) -> Result<Document, ReadError> {
    let mut parser = Parser::new(context);
    parser.feed(xml.trim_start().as_bytes())?;
    let tree = parser.finish()?;
    let mut reader = Reader { context, book: Book::default(), styles: HashMap::default() };
    reader.add_style(Node::default());
    all(child(tree.root(), "Styles"), "Style").for_each(|style| reader.add_style(style));
    let mut flow = Flow::new(Document::default(), context);
    for node in all(tree.root(), "Worksheet") {
        let hidden = child(child(node, "WorksheetOptions"), "Visible").text().contains("Hidden");
        let mut sheet = Sheet::new(get(node, "Name").unwrap_or_default(), hidden);
        reader.fill(&mut sheet, child(node, "Table"))?;
        grid::write(&reader.book, sheet, &mut flow)?;
    }
    Ok(flow.document)
}

impl<'t> Reader<'t> {
    fn style(&self, name: Option<&str>) -> u32 {
        self.styles.get(name.unwrap_or("Default")).copied().unwrap_or(0)
    }

    fn add_style(&mut self, node: Node<'t>) {
        let parent = self.book.styles.get(self.style(get(node, "Parent")) as usize);
        let mut style: Style = parent.cloned().unwrap_or_default();
        style.font = font(child(node, "Font"), style.font);
        style.fill = colour(child(node, "Interior")).map_or(style.fill, Paint::solid);
        let format = |code| Catalogue::default().parse_format(code);
        let code = get(child(node, "NumberFormat"), "Format");
        style.format = code.map_or(style.format, |code| format(format_code(code)));
        let dated = Style { format: format("yyyy-mm-dd h:mm"), ..style.clone() };
        let is_plain = code.is_none_or(|code| format_code(code) == "General");
        self.styles.insert(get(node, "ID").unwrap_or("Default"), self.book.styles.len() as u32);
        self.book.styles.extend([style.clone(), if is_plain { dated } else { style }]);
    }

    fn fill(&mut self, sheet: &mut Sheet, table: Node<'t>) -> Result<(), ReadError> {
        let mut column_styles = Vec::new();
        for (columns, column) in placed(table, "Column", "Span") {
            let width = number::<f32>(column, "Width").map(|points| points / POINTS_A_CHARACTER);
            let width = if is_hidden(column) { Some(0.0) } else { width };
            sheet.widths.extend(width.map(|width| (columns.clone(), width)));
            column_styles.push((columns, get(column, "StyleID")));
        }
        for (rows, row) in placed(table, "Row", "Span") {
            sheet.describe_rows(rows.clone(), is_hidden(row), number(row, "Height"), false);
            for (columns, cell) in placed(row, "Cell", "MergeAcross") {
                let at = (rows.start, columns.start);
                let of_column = || {
                    let found =
                        column_styles.get(column_styles.partition_point(|it| it.0.end <= at.1));
                    found.filter(|it| it.0.contains(&at.1))?.1
                };
                let style = get(cell, "StyleID").or(get(row, "StyleID")).or_else(of_column);
                self.add_cell(sheet, cell, at, self.style(style.or(get(table, "StyleID"))))?;
                let last = at.0.saturating_add(number(cell, "MergeDown").unwrap_or(0));
                if columns.len() > 1 || last > at.0 {
                    sheet.merges.push(Area { rows: at.0..last.saturating_add(1), columns });
                }
            }
        }
        Ok(())
    }

    fn add_cell(
        &mut self,
        sheet: &mut Sheet,
        cell: Node<'t>,
        at: Address,
        style: u32,
    ) -> Result<(), ReadError> {
        let (data, comment) = (child(cell, "Data"), child(cell, "Comment"));
        let words: String = comment.descendants().filter_map(Node::characters).collect();
        sheet.note(
            at,
            &words,
            Veil { author: get(comment, "Author"), ..HiddenReason::Comment.into() },
        );
        let formula = get(cell, "Formula");
        sheet.formulas.add(at, formula.unwrap_or_default());
        let (kind, text) = (get(data, "Type").unwrap_or_default(), data.text().trim());
        let number = match kind {
            "Number" => text.parse().ok().filter(|it: &f64| it.is_finite()),
            "DateTime" => self.book.epoch.serial(text),
            _ => None,
        };
        let value = match (number, kind) {
            (Some(number), _) => Value::Number(number),
            _ if data.nodes().next().is_none() && formula.is_none() => return Ok(()),
            _ if data.nodes().next().is_none() && kind != "String" => Value::Uncomputed,
            (_, "Boolean") => Value::Boolean(matches!(text, "1" | "true")),
            (_, "Error") => Value::Error(self.book.strings.add(text)),
            _ => {
                let own =
                    self.book.styles.get(style as usize).map(|it| it.font).unwrap_or_default();
                self.add_runs(data, own);
                Value::Text(self.book.strings.end())
            }
        };
        sheet.push(Entry { at, style: style + u32::from(kind == "DateTime"), value }, self.context)
    }

    fn add_runs(&mut self, parent: Node<'t>, outer: Font) {
        for node in parent.nodes() {
            if let Some(text) = node.characters() {
                self.book.strings.extend(text);
            } else {
                let inner = font(node, outer);
                self.book.strings.change_font(Some(inner));
                self.add_runs(node, inner);
                self.book.strings.change_font(Some(outer));
            }
        }
    }
}

/// The children of this name, each with the indexes that it takes. Its attribute `more` adds some.
fn placed<'t>(
    parent: Node<'t>,
    name: &str,
    more: &str,
) -> impl Iterator<Item = (std::ops::Range<u32>, Node<'t>)> {
    all(parent, name).scan(0_u32, move |next, node| {
        let first = number(node, "Index").map_or(*next, |index: u32| index.saturating_sub(1));
        *next = first.saturating_add(number(node, more).unwrap_or(0)).saturating_add(1);
        Some((first..*next, node))
    })
}

fn format_code(name: &str) -> &str {
    match name {
        "General Date" => "yyyy-mm-dd h:mm",
        "Long Date" | "Medium Date" | "Short Date" => "yyyy-mm-dd",
        "Long Time" | "Medium Time" | "Short Time" => "h:mm:ss",
        "Percent" => "0%",
        "Euro Currency" => "€0.00",
        "" | "General Number" | "Currency" | "Fixed" | "Standard" | "Scientific" | "Yes/No"
        | "True/False" | "On/Off" => "General",
        code => code,
    }
}

fn font(node: Node<'_>, outer: Font) -> Font {
    let name = get(node, "FontName").or(get(node, "Face"));
    let own =
        Font::excel(colour(node), number(node, "Size").or(outer.points), name.unwrap_or_default());
    Font {
        colour: colour(node).and(own.colour).or(outer.colour).or(own.colour),
        dingbats: name.map_or(outer.dingbats, |_| own.dingbats),
        ..own
    }
}

fn colour(node: Node<'_>) -> Option<Rgb> {
    let text = get(node, "Color")?;
    hex_colour(text).or_else(|| named_colour(text))
}

fn is_hidden(node: Node<'_>) -> bool {
    matches!(get(node, "Hidden"), Some("1" | "true"))
}

fn all<'t>(parent: Node<'t>, name: &str) -> impl Iterator<Item = Node<'t>> {
    parent.children().filter(move |node| local(node.name()) == name)
}

fn child<'t>(parent: Node<'t>, name: &str) -> Node<'t> {
    all(parent, name).next().unwrap_or_default()
}

fn get<'t>(node: Node<'t>, name: &str) -> Option<&'t str> {
    node.attributes().find(|(found, _)| local(found) == name).map(|(_, value)| value)
}

fn number<T: std::str::FromStr>(node: Node<'_>, name: &str) -> Option<T> {
    get(node, name)?.trim().parse().ok()
}

fn local(name: &str) -> &str {
    name.split_once(':').map_or(name, |(_, local)| local)
}
