//! XLSX and XLSM.

mod styles;

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use self::styles::Stylesheet;
use super::area::{Area, COLUMNS, ROWS, address};
use super::condition::{self, Rule};
use super::dates::Epoch;
use super::drawings::{table_ground, write_sheet};
use super::model::{Book, Entry, Sheet, Strings, Value};
use super::style::Change;
use crate::office::drawing::Palette;
use crate::office::flow::{Flow, Veil};
use crate::office::paint::Paint;
use crate::office::parts::{Part, Parts, unless_damaged};
use crate::office::picture::Fill;
use crate::office::xml::Node;
use crate::{HiddenReason, Place, ReadError};

struct Reader<'p> {
    parts: &'p Parts<'p>,
    main: &'p Part,
    styles: Stylesheet<'p>,
    book: Book,
    /// Whether some cell uses each of the shared strings.
    shared_used: Vec<bool>,
}

pub(super) fn read<'p>(
    parts: &'p Parts<'p>,
    main: &str,
    flow: &mut Flow<'_>,
) -> Result<(), ReadError> {
    let main = parts.get(main)?;
    let root = main.root();
    if !root.is("x:workbook") {
        return Err(ReadError::damaged("its main part is not a workbook"));
    }
    let palette = Palette::new(parts.related(main, "theme")?, Node::default());
    let mut styles = Stylesheet::new(parts.related(main, "styles")?.root(), palette);
    let epoch = Epoch::excel(root.child("x:workbookPr").is_set("date1904"));
    let mut book = Book { epoch, styles: styles.cell_styles(), ..Book::default() };
    let mut shared_used = Vec::new();
    parts.stream(main.target_of("sharedStrings"), "x:si", |item| {
        add_string(item, &styles, &mut book.strings);
        shared_used.push(false);
        parts.context.spend_unpacked(size_of::<usize>() as u64)
    })?;
    let mut reader = Reader { parts, main, styles, book, shared_used };

    let names = root.child("x:definedNames");
    for (index, listed) in root.child("x:sheets").children().enumerate() {
        let mut sheet = Sheet::new(
            &unescaped(listed.get("name")),
            !matches!(listed.get("state"), "" | "visible"),
        );
        flow.place = sheet.place((0, 0));
        let is_filter = |it: &Node<'_>| {
            it.get("name").ends_with("_FilterDatabase") && it.number("localSheetId") == Some(index)
        };
        let filter = || names.children().find(is_filter).and_then(|name| Area::parse(name.text()));
        let Some(part) = unless_damaged(reader.sheet(main.target(listed.get("r:id")), &mut sheet))?
        else {
            flow.damaged_here();
            continue;
        };
        if part.root().child("x:sheetPr").is_set("filterMode") {
            sheet.filtered.extend(filter().map(|area| area.rows));
        }
        let drawing =
            unless_damaged(parts.follow(&part, part.root().child("x:drawing").get("r:id")))?;
        write_sheet(&reader.book, sheet, drawing.unwrap_or(parts.get("")?), palette, parts, flow)?;
    }
    flow.place = Place::Flow;
    for name in names.children() {
        if name.text().contains('"') {
            flow.set_aside(
                &format!("{}: {}", name.get("name"), name.text()),
                HiddenReason::NotDisplayed,
            )?;
        }
        flow.set_aside(name.get("comment"), HiddenReason::Comment)?;
    }
    let unused = (0..).zip(&reader.shared_used).filter(|(_, used)| !**used);
    let unused: Vec<_> = unused.map(|(index, _)| reader.book.strings.get(index)).collect();
    flow.set_aside(&unused.join("\n"), HiddenReason::UnusedPart)
}

impl<'p> Reader<'p> {
    fn sheet(&mut self, name: &str, sheet: &mut Sheet) -> Result<Part, ReadError> {
        let mut next_row = 0;
        let part = self.parts.stream(name, "x:row", |row| {
            let number = row.number::<u32>("r").map_or(next_row, |number| number.saturating_sub(1));
            next_row = number.saturating_add(1);
            self.row(row, number, sheet)
        })?;
        let root = part.root().present().ok_or(ReadError::damaged("a sheet is missing"))?;
        sheet.usual_width = root.child("x:sheetFormatPr").number("defaultColWidth");
        sheet.usual_height = root.child("x:sheetFormatPr").number("defaultRowHeight");
        for column in root.all("x:cols").flat_map(Node::children) {
            let (first, last) =
                (column.number("min").unwrap_or(1_u32), column.number("max").unwrap_or(0));
            let width = if column.is_set("hidden") { Some(0.0) } else { column.number("width") };
            sheet.widths.extend(width.map(|width| (first.saturating_sub(1)..last, width)));
        }
        sheet.merges.extend(
            root.child("x:mergeCells").children().filter_map(|it| Area::parse(it.get("ref"))),
        );
        if let Some(id) = root.child("x:picture").attribute("r:id") {
            let paint = Fill::Picture { name: part.target(id), opacity: 1.0 }.paint(self.parts);
            sheet.grounds.push((Area { rows: 0..ROWS, columns: 0..COLUMNS }, paint));
        }
        sheet.filtered.extend(filtered_rows(root));
        for name in part.targets_of("table") {
            let table = self.parts.get(name)?.root();
            sheet.filtered.extend(filtered_rows(table));
            let style = table.child("x:tableStyleInfo").get("name");
            sheet
                .grounds
                .extend(Area::parse(table.get("ref")).and_then(|area| table_ground(area, style)));
        }
        self.rules(root, sheet);
        messages(root, sheet);
        unless_damaged(self.comments(&part, sheet))?;
        Ok(part)
    }

    fn row(&mut self, row: Node<'_>, number: u32, sheet: &mut Sheet) -> Result<(), ReadError> {
        let grouped = row.number("outlineLevel").unwrap_or(0_u8) > 0;
        sheet.describe_rows(
            number..number.saturating_add(1),
            row.is_set("hidden"),
            row.number("ht"),
            grouped,
        );
        let mut next_column = 0;
        for cell in row.all("x:c") {
            let (mut at, mut style, mut kind) = ((number, next_column), 0, "");
            for (name, value) in cell.attributes() {
                match name {
                    "r" => at = address(value).unwrap_or(at),
                    "s" => style = value.trim().parse().unwrap_or(0),
                    "t" => kind = value,
                    _ => {}
                }
            }
            next_column = at.1.saturating_add(1);
            let (mut value, mut has_formula) = (None, false);
            for child in cell.children() {
                match child.name() {
                    "x:v" => value = self.value(child.text(), kind).or(value),
                    "x:is" => {
                        value = Some(Value::Text(add_string(
                            child,
                            &self.styles,
                            &mut self.book.strings,
                        )))
                    }
                    "x:f" => {
                        has_formula = true;
                        sheet.formulas.add(at, child.text());
                    }
                    _ => {}
                }
            }
            let is_blank = |value: &Value| matches!(value, Value::Text(index) if self.book.strings.get(*index).is_empty());
            if let Some(value) =
                value.or(has_formula.then_some(Value::Uncomputed)).filter(|it| !is_blank(it))
            {
                sheet.push(Entry { at, style, value }, self.parts.context)?;
            }
        }
        Ok(())
    }

    fn value(&mut self, text: &str, kind: &str) -> Option<Value> {
        let strings = &mut self.book.strings;
        Some(match kind {
            "str" | "inlineStr" => Value::Text(strings.add(&unescaped(text))),
            _ if text.is_empty() => return None,
            "s" => {
                let index = text.trim().parse().ok()?;
                *self.shared_used.get_mut(index as usize)? = true;
                Value::Text(index)
            }
            "b" => Value::Boolean(matches!(text.trim(), "1" | "true")),
            "e" => Value::Error(strings.add(text)),
            "d" => self
                .book
                .epoch
                .serial(text)
                .map_or_else(|| Value::Error(strings.add(text)), Value::Number),
            _ => match text.trim().parse::<f64>() {
                Ok(number) if number.is_finite() => Value::Number(number),
                _ => Value::Error(strings.add(text)),
            },
        })
    }

    fn rules(&mut self, root: Node<'_>, sheet: &mut Sheet) {
        let extended = root.child("x:extLst").find_all("x14:conditionalFormatting");
        for group in root.all("x:conditionalFormatting").chain(extended) {
            let areas =
                Area::list(group.attribute("sqref").unwrap_or(group.child("xm:sqref").text()));
            let origin = areas.iter().map(Area::start).min().unwrap_or_default();
            for rule in group.children().filter(|it| it.local_name() == "cfRule").take(64) {
                let formulas =
                    rule.children().filter(|it| matches!(it.name(), "x:formula" | "xm:f"));
                let mut formulas = formulas.map(|formula| condition::parse(formula.text(), origin));
                let (first, second) = (formulas.next().flatten(), formulas.next().flatten());
                let operators = "between notBetween equal notEqual greaterThan lessThan greaterThanOrEqual lessThanOrEqual";
                let operator =
                    operators.split(' ').zip(1..).find(|it| it.0 == rule.get("operator"));
                let (test, change) = match rule.get("type") {
                    "colorScale" => (
                        None,
                        Change { fill: Some(Paint::Varied { opaque: true }), ..Change::default() },
                    ),
                    "cellIs" => (
                        operator.and_then(|it| condition::cell_is(it.1, first, second)),
                        self.styles.change(rule),
                    ),
                    _ => (first, self.styles.change(rule)),
                };
                let (priority, stops) =
                    (rule.number("priority").unwrap_or(0), rule.is_set("stopIfTrue"));
                sheet.rules.push((areas.clone(), Rule { test, change, priority, stops }));
            }
        }
    }

    fn comments(&self, part: &Part, sheet: &mut Sheet) -> Result<(), ReadError> {
        let people = self.parts.related(self.main, "person")?.root().children();
        let people: HashMap<_, _> =
            people.map(|it| (it.get("id"), it.get("displayName"))).collect();
        let mut threads = HashSet::default();
        for comment in self.parts.related(part, "threadedComment")?.root().children() {
            let (author, date) =
                (people.get(comment.get("personId")).copied(), comment.attribute("dT"));
            threads.insert(comment.get("ref"));
            let at = address(comment.get("ref")).unwrap_or_default();
            sheet.note(
                at,
                comment.first().text(),
                Veil { reason: HiddenReason::Comment, author, date },
            );
        }
        let root = self.parts.related(part, "comments")?.root();
        let authors: Vec<_> = root.child("x:authors").children().map(Node::text).collect();
        // A thread is saved again as a plain note, for older programs.
        for comment in
            root.child("x:commentList").children().filter(|it| !threads.contains(it.get("ref")))
        {
            let author =
                comment.number::<usize>("authorId").and_then(|it| authors.get(it)).copied();
            let at = address(comment.get("ref")).unwrap_or_default();
            sheet.note(
                at,
                &unescaped(&comment.words()),
                Veil { reason: HiddenReason::Comment, author, date: None },
            );
        }
        Ok(())
    }
}

fn filtered_rows(owner: Node<'_>) -> Option<std::ops::Range<u32>> {
    let filter = owner.child("x:autoFilter");
    let has_criterion = filter.all("x:filterColumn").any(|column| column.first().exists());
    Area::parse(filter.get("ref")).filter(|_| has_criterion).map(|area| area.rows)
}

/// What shows only on a click, under the pointer or in print.
fn messages(root: Node<'_>, sheet: &mut Sheet) {
    for node in root.descendants() {
        let (place, names): (_, &[&str]) = match node.name() {
            "x:dataValidation" | "x14:dataValidation" => {
                ("sqref", &["promptTitle", "prompt", "errorTitle", "error"])
            }
            "x:hyperlink" => ("ref", &["tooltip"]),
            "x:scenario" => ("", &["comment"]),
            _ => continue,
        };
        let at = Area::list(node.get(place)).first().map(Area::start).unwrap_or_default();
        names.iter().for_each(|name| {
            sheet.note(at, &unescaped(node.get(name)), HiddenReason::AlternativeText)
        });
    }
    root.child("x:headerFooter").children().for_each(|it| sheet.note_printed(it.text()));
}

fn add_string(item: Node<'_>, styles: &Stylesheet<'_>, strings: &mut Strings) -> u32 {
    for child in item.children() {
        if child.is("x:r") {
            strings.change_font(child.child("x:rPr").present().map(|font| styles.font(font)));
            strings.extend(&unescaped(child.child("x:t").text()));
        } else if child.is("x:t") {
            strings.extend(&unescaped(child.text()));
        }
    }
    strings.end()
}

/// Excel writes characters that XML cannot hold as `_x000D_`.
fn unescaped(mut text: &str) -> Cow<'_, str> {
    if !text.bytes().any(|byte| byte == b'_') {
        return text.into();
    }
    let mut units = Vec::new();
    while let Some((before, after)) = text.split_once("_x") {
        units.extend(before.encode_utf16());
        let escape = after.split_at_checked(4).and_then(|(digits, rest)| {
            u16::from_str_radix(digits, 16).ok().zip(rest.strip_prefix('_'))
        });
        match escape {
            Some((unit, _)) => units.push(unit),
            None => units.extend("_x".encode_utf16()),
        }
        text = escape.map_or(after, |(_, rest)| rest);
    }
    (String::from_utf16_lossy(&units) + text).into()
}
