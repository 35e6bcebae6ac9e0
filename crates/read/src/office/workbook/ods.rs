//! OpenDocument spreadsheets.

use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;
use kurbo::Size;

use super::area::{Address, Area, COLUMNS, ROWS};
use super::condition::{self, Comparison, Rule, Step, THIS_CELL};
use super::dates::Epoch;
use super::model::{Book, Entry, POINTS_A_CHARACTER, Sheet, Value};
use super::number_format::NumberFormat;
use super::ods_cover::covered_by;
use super::style::{Change, Font, Style};
use super::{grid, ods_format};
use crate::office::flow::Flow;
use crate::office::odf::{self, Look, Scope, Styles, Walk};
use crate::office::page::{Layers, Pages, Paper};
use crate::office::paint::Paint;
use crate::office::parts::Parts;
use crate::office::xml::Node;
use crate::{BlockKind, HiddenReason, Limit, ReadError};

/// The size of a cell whose style gives none, in points.
const USUAL_CELL: (f32, f32) = (64.0, 13.0);

struct Reader<'p> {
    parts: &'p Parts<'p>,
    styles: &'p Styles<'p>,
    book: Book,
    /// By the style's name and the format that the cell's type implies.
    known: HashMap<(&'p str, &'static str), u32>,
    column_styles: Vec<&'p str>,
    next_row: u32,
    shapes: Vec<(Address, Node<'p>)>,
}

pub(super) fn read(parts: &Parts<'_>, flow: &mut Flow<'_>) -> Result<(), ReadError> {
    let (body, styles) = odf::open(parts, "office:spreadsheet", &mut flow.document)?;
    let book = Book { epoch: Epoch::OpenDocument, ..Book::default() };
    let mut reader = Reader {
        parts,
        styles: &styles,
        book,
        known: HashMap::default(),
        column_styles: Vec::new(),
        next_row: 0,
        shapes: Vec::new(),
    };
    for table in body.all("table:table") {
        let hidden =
            styles.chain("table", table.get("table:style-name")).get("table:display") == "false";
        let mut sheet = Sheet::new(table.get("table:name"), hidden);
        (sheet.usual_width, sheet.usual_height) =
            (Some(USUAL_CELL.0 / POINTS_A_CHARACTER), Some(USUAL_CELL.1));
        (reader.next_row, reader.column_styles) = (0, Vec::new());
        reader.group(table, &mut sheet)?;
        let rulers = sheet.rulers();
        for &shape in &reader.shapes {
            sheet.cover(|_| covered_by(shape, &rulers, &styles, parts));
        }
        grid::write(&reader.book, sheet, flow)?;

        let paper = Paper::new(Size::new(1e9, 1e9), [0.0; 4]);
        let veil = hidden.then_some(HiddenReason::HiddenSheet.into());
        let mut shapes = Flow::new(std::mem::take(&mut flow.document), parts.context);
        let mut walk = Walk::new(
            parts,
            &mut shapes,
            Pages::new(parts, paper, Paint::WHITE, Layers::default()),
        );
        for ((row, column), shape) in reader.shapes.drain(..) {
            walk.flow.place =
                crate::Place::Cell { sheet: table.get("table:name").into(), row, column };
            walk.shape(
                shape,
                0.0,
                Scope {
                    styles: &styles,
                    veil,
                    kind: BlockKind::Paragraph,
                    column: paper.column(),
                    list: ("", 0),
                },
            )?;
        }
        flow.document = shapes.document;
    }
    flow.place = crate::Place::Flow;
    for node in body.children().filter(|it| !it.is("table:table")) {
        flow.set_aside(&odf::words(node), HiddenReason::NotDisplayed)?;
        for expression in
            node.children().map(|it| it.get("table:expression")).filter(|it| it.contains('"'))
        {
            flow.set_aside(expression, HiddenReason::NotDisplayed)?;
        }
    }
    Ok(())
}

fn repeated(node: Node<'_>, name: &str, first: u32, end: u32) -> Range<u32> {
    first..first.saturating_add(node.number(name).unwrap_or(1)).min(end).max(first)
}

impl<'p> Reader<'p> {
    fn group(&mut self, group: Node<'p>, sheet: &mut Sheet) -> Result<(), ReadError> {
        for node in group.children() {
            let closed = matches!(node.get("table:visibility"), "collapse");
            let style = |family| self.styles.chain(family, node.get("table:style-name"));
            match node.name() {
                "table:table-column" => {
                    let columns = repeated(
                        node,
                        "table:number-columns-repeated",
                        self.column_styles.len() as u32,
                        COLUMNS,
                    );
                    let width = style("table-column")
                        .length("style:column-width")
                        .map(|it| it as f32 / POINTS_A_CHARACTER);
                    self.column_styles
                        .resize(columns.end as usize, node.get("table:default-cell-style-name"));
                    sheet
                        .widths
                        .extend(closed.then_some(0.0).or(width).map(|width| (columns, width)));
                }
                "table:table-row" => {
                    let rows =
                        repeated(node, "table:number-rows-repeated", self.next_row, ROWS * 16);
                    self.next_row = rows.end;
                    let height = style("table-row").length("style:row-height").map(|it| it as f32);
                    let is_filtered = node.get("table:visibility") == "filter";
                    let reopens = is_filtered || group.is("table:table-row-group");
                    sheet.describe_rows(rows.clone(), closed || is_filtered, height, reopens);
                    self.row(node, rows, sheet)?;
                }
                "table:shapes" => self.shapes.extend(node.children().map(|shape| ((0, 0), shape))),
                "calcext:conditional-formats" => {
                    for format in node.children() {
                        let areas = Area::list(format.get("calcext:target-range-address"));
                        sheet.rules.extend(
                            format
                                .children()
                                .take(64)
                                .map(|it| (areas.clone(), self.rule(it, "calcext"))),
                        );
                    }
                }
                name if name.starts_with("table:table-") => self.group(node, sheet)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn row(&mut self, row: Node<'p>, rows: Range<u32>, sheet: &mut Sheet) -> Result<(), ReadError> {
        let mut next = 0;
        for cell in row.children() {
            let columns = repeated(cell, "table:number-columns-repeated", next, COLUMNS);
            let at = (rows.start, columns.start);
            next = columns.end;
            let merged = Area {
                rows: repeated(cell, "table:number-rows-spanned", at.0, u32::MAX),
                columns: repeated(cell, "table:number-columns-spanned", at.1, COLUMNS),
            };
            if merged.rows.len() * merged.columns.len() > 1 {
                sheet.merges.push(merged);
            }
            for child in cell.children() {
                match child.name() {
                    "office:annotation" => sheet.note(
                        at,
                        &odf::words(child),
                        odf::signed(child, HiddenReason::Comment),
                    ),
                    name if name.starts_with("draw:") => self.shapes.push((at, child)),
                    _ => {}
                }
            }
            let formula = cell.get("table:formula");
            sheet.formulas.add(
                at,
                &formula
                    .split_once('=')
                    .map_or("", |it| it.1)
                    .replace("[.", "")
                    .replace(":.", ":")
                    .replace(']', ""),
            );
            let Some((value, implied)) = self.value(cell) else { continue };
            let inherited = row
                .attribute("table:default-cell-style-name")
                .or(self.column_styles.get(at.1 as usize).copied());
            let style = self.style(
                cell.attribute("table:style-name").or(inherited).unwrap_or("Default"),
                implied,
            );
            self.parts
                .context
                .options
                .limits
                .check(Limit::Cells, rows.len() as u64 * columns.len() as u64)?;
            for at in rows.clone().flat_map(|row| columns.clone().map(move |column| (row, column)))
            {
                sheet.push(Entry { at, style, value }, self.parts.context)?;
            }
        }
        Ok(())
    }

    /// A cell's value, and the format that it has if its style names none.
    fn value(&mut self, cell: Node<'p>) -> Option<(Value, &'static str)> {
        let number = cell.number::<f64>("office:value").filter(|it| it.is_finite());
        let (date, shown) = (cell.get("office:date-value"), cell.child("text:p").text());
        let (number, implied) = match cell.get("office:value-type") {
            _ if cell.get("calcext:value-type") == "error" => {
                return Some((Value::Error(self.book.strings.add(shown)), ""));
            }
            "boolean" => return Some((Value::Boolean(cell.is_set("office:boolean-value")), "")),
            "float" | "currency" => (number, ""),
            "percentage" => (number, "0%"),
            "date" => (self.book.epoch.serial(date), if date.contains('T') { "d h" } else { "d" }),
            "time" => (self.book.epoch.serial(cell.get("office:time-value")), "h"),
            _ => (None, ""),
        };
        if let Some(number) = number {
            return Some((Value::Number(number), implied));
        }
        if let Some(text) = cell.attribute("office:string-value") {
            return Some((Value::Text(self.book.strings.add(text)), ""));
        }
        if !cell.child("text:p").exists() {
            return cell.attribute("table:formula").map(|_| (Value::Uncomputed, ""));
        }
        for (index, paragraph) in cell.all("text:p").enumerate() {
            self.book.strings.extend(if index > 0 { "\n" } else { "" });
            self.spans(paragraph, None);
        }
        Some((Value::Text(self.book.strings.end()), ""))
    }

    fn spans(&mut self, parent: Node<'p>, outer: Option<Look>) {
        for node in parent.nodes() {
            match node.name() {
                "text:s" | "text:tab" => self.book.strings.extend(" "),
                "text:line-break" => self.book.strings.extend("\n"),
                "text:span" => {
                    let look = self
                        .styles
                        .lineage("text", node.get("text:style-name"))
                        .look(outer.unwrap_or_default());
                    self.book.strings.change_font(Some(font(look)));
                    self.spans(node, Some(look));
                    self.book.strings.change_font(outer.map(font));
                }
                "text:a" | "text:date" | "text:sheet-name" | "text:title" => {
                    self.spans(node, outer)
                }
                _ => self.book.strings.extend(node.characters().unwrap_or_default()),
            }
        }
    }

    fn style(&mut self, name: &'p str, implied: &'static str) -> u32 {
        if let Some(index) = self.known.get(&(name, implied)) {
            return *index;
        }
        let chain = self.styles.chain("table-cell", name);
        let maps = chain.0.iter().flat_map(|style| style.all("style:map")).take(64);
        self.book.styles.push(Style {
            font: font(chain.look(Look::default())),
            fill: self.styles.fill(&chain).paint(self.parts),
            format: self
                .format(chain.get("style:data-style-name"))
                .unwrap_or_else(|| Rc::new(NumberFormat::parse(implied, &|_| None))),
            shrinks: chain.get("style:shrink-to-fit") == "true",
            rules: maps.map(|map| self.rule(map, "style")).collect(),
        });
        *self.known.entry((name, implied)).or_insert(self.book.styles.len() as u32 - 1)
    }

    fn format(&self, name: &str) -> Option<Rc<NumberFormat>> {
        let code = ods_format::code(self.styles.get("number", name).present()?, self.styles);
        Some(Rc::new(NumberFormat::parse(&code, &|_| None)))
    }

    /// A conditional format in the standard's vocabulary (`style`) or in LibreOffice's (`calcext`).
    fn rule(&self, node: Node<'p>, prefix: &str) -> Rule {
        let get = |name| node.get(&format!("{prefix}:{name}"));
        let name = get("apply-style-name");
        // LibreOffice names the style as it is displayed, without the escapes of its real name.
        let escaped = name.replace('_', "_5f_").replace(' ', "_20_");
        let is_real = self.styles.get("table-cell", name).exists();
        let chain = self.styles.lineage("table-cell", if is_real { name } else { &escaped });
        let scale = node.is("calcext:color-scale").then_some(Paint::Varied { opaque: true });
        let fill =
            Some(self.styles.fill(&chain).paint(self.parts)).filter(|it| *it != Paint::Clear);
        let change = Change {
            colour: chain.look(Look::default()).ink.fill,
            fill: fill.or(scale),
            format: self.format(chain.get("style:data-style-name")),
        };
        let origin = Area::parse(get("base-cell-address")).unwrap_or_default().start();
        let condition = [get("condition"), get("value")].concat();
        Rule {
            test: test(condition.trim_start_matches("of:"), origin),
            change,
            priority: 0,
            stops: true,
        }
    }
}

fn test(condition: &str, origin: Address) -> Option<Vec<Step>> {
    if let Some((comparison, operand)) =
        Comparison::strip(condition.trim_start_matches("cell-content()"))
    {
        return Some(
            [vec![THIS_CELL], condition::parse(operand, origin)?, vec![Step::Compare(comparison)]]
                .concat(),
        );
    }
    let (name, inside) = condition.strip_suffix(')')?.split_once('(')?;
    let operator = match name.trim_start_matches("cell-content-is-") {
        "is-true-formula" | "formula-is" => return condition::parse(inside, origin),
        "between" => 1,
        "not-between" => 2,
        _ => return None,
    };
    let (low, high) = inside.split_once(',')?;
    condition::cell_is(operator, condition::parse(low, origin), condition::parse(high, origin))
}

fn font(Look { ink, undisplayed }: Look) -> Font {
    Font { colour: ink.fill, points: Some(ink.points), dingbats: ink.dingbats, undisplayed }
}
