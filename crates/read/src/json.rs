//! JSON and JSON Lines. Records become tables, and anything else `path: value` lines.

use std::borrow::Cow;
use std::fmt;

use foldhash::HashMap;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::decode::decode;
use crate::format::FileType;
use crate::shape::Shape;
use crate::{
    Block, BlockKind, Cell, CellKind, Context, Document, Format, Place, ReadError, Table, Unread,
    UnreadCause,
};

/// A path is repeated for each value below it, so a long one keeps only its end.
const LONGEST_PATH: usize = 200;

/// A JSON value that keeps the order of its keys.
enum Node<'a> {
    Scalar(Cow<'a, str>, CellKind),
    List(Vec<Node<'a>>),
    Object(Vec<(Node<'a>, Node<'a>)>),
}

pub(crate) const JSON: FileType = FileType {
    name: "JSON",
    extensions: "json jsonl ndjson",
    media_types: "application/json application/jsonl application/x-ndjson",
    shapes: &[Shape::Text],
    is_data: true,
    read,
};

fn read(bytes: &[u8], context: &Context<'_>) -> Result<Document, ReadError> {
    let text = decode(bytes);
    let mut document = Document::new(Format::Json);
    let parse = |text| {
        serde_json::Deserializer::from_str(text).into_iter().collect::<Result<Vec<Node<'_>>, _>>()
    };
    let strict;
    let values = match parse(&text) {
        Ok(values) => values,
        Err(_) => {
            strict = made_strict(&text);
            parse(&strict).or_else(|_| sound_lines(&strict, &mut document))?
        }
    };
    let root = <[Node<'_>; 1]>::try_from(values).map_or_else(Node::List, |[only]| only);
    let mut writer = Writer { document, lines: String::new(), context };
    writer.write("", &root)?;
    writer.end_paragraph();
    Ok(writer.document)
}

/// Mends what programs and people write and JSON forbids: `NaN`, line comments, last commas.
fn made_strict(text: &str) -> String {
    let mut strict = String::with_capacity(text.len());
    for mut rest in text.lines().map(|line| if line.starts_with("```") { "" } else { line }) {
        let (mut in_string, mut escaped) = (false, false);
        while let Some(next) = rest.chars().next().filter(|_| in_string || !rest.starts_with("//"))
        {
            let word = ["NaN", "Infinity", "-Infinity"]
                .into_iter()
                .find(|word| !in_string && rest.starts_with(word));
            if !in_string && matches!(next, ']' | '}') && strict.trim_end().ends_with(',') {
                strict.remove(strict.trim_end().len() - 1);
            }
            match word {
                Some(_) => strict.push_str("null"),
                None => strict.push(next),
            }
            in_string ^= next == '"' && !escaped;
            escaped = next == '\\' && !escaped;
            rest = rest.get(word.map_or(next.len_utf8(), str::len)..).unwrap_or_default();
        }
        strict.push('\n');
    }
    strict
}

/// The records of a JSON Lines file in which some lines are broken. Those are reported.
fn sound_lines<'a>(text: &'a str, document: &mut Document) -> Result<Vec<Node<'a>>, ReadError> {
    let broken = ReadError::damaged("it is not valid JSON, or nests over 128 levels deep");
    if !text.trim_start().starts_with('{') {
        return Err(broken);
    }
    let mut records = Vec::new();
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
        match serde_json::from_str(line) {
            Ok(record @ Node::Object(_)) => records.push(record),
            _ => {
                let place = Place::Line(number);
                document.unread.push(Unread { place, cause: UnreadCause::Damaged });
            }
        }
    }
    if records.len() < document.unread.len() { Err(broken) } else { Ok(records) }
}

struct Writer<'c> {
    document: Document,
    lines: String,
    context: &'c Context<'c>,
}

impl Writer<'_> {
    fn write(&mut self, path: &str, node: &Node<'_>) -> Result<(), ReadError> {
        match node {
            Node::List(items) if are_records(items) => {
                let table = records(path, items, self.context)?;
                self.push_table(table);
            }
            Node::List(items) if items.len() > 1 && items.iter().all(Node::is_flat_list) => {
                let table = grid(path, items, self.context)?;
                self.push_table(table);
            }
            Node::List(items) if !node.is_flat_list() => {
                for (item, number) in items.iter().zip(1_u64..) {
                    self.write(&below(path, &number.to_string()), item)?;
                }
            }
            Node::Object(fields) => {
                for (key, value) in fields {
                    self.write(&below(path, &key.text()), value)?;
                }
                self.end_paragraph();
            }
            Node::List(_) | Node::Scalar(..) => {
                self.context.spend_unpacked(path.len() as u64)?;
                let colon = if path.is_empty() { "" } else { ": " };
                self.lines.extend([path, colon, &node.text(), "\n"]);
            }
        }
        Ok(())
    }

    fn push_table(&mut self, table: Table) {
        self.end_paragraph();
        self.document.push_table(table);
    }

    fn end_paragraph(&mut self) {
        let lines = std::mem::take(&mut self.lines);
        self.document.push_block(Block::new(BlockKind::Paragraph, lines.trim_end()));
    }
}

fn below(path: &str, key: &str) -> String {
    let kept = path.get(path.ceil_char_boundary(path.len().saturating_sub(LONGEST_PATH))..);
    kept.filter(|kept| !kept.is_empty()).map_or_else(|| key.into(), |kept| format!("{kept}.{key}"))
}

/// Objects, perhaps with a `null` among them.
fn are_records(items: &[Node<'_>]) -> bool {
    let is_record = |item: &Node<'_>| matches!(item, Node::Object(fields) if !fields.is_empty());
    items.iter().any(is_record)
        && items.iter().all(|item| is_record(item) || item.text().is_empty())
}

fn records(name: &str, items: &[Node<'_>], context: &Context<'_>) -> Result<Table, ReadError> {
    let mut columns = HashMap::default();
    let mut names = Vec::new();
    for item in items {
        item.visit_fields("", &mut |path, _| {
            if !columns.contains_key(path) {
                columns.insert(path.to_owned(), names.len());
                names.push(path.to_owned());
            }
        });
    }
    context.spend_cells((items.len() as u64).saturating_mul(names.len() as u64))?;
    let mut table = Table::new(name, Place::Flow);
    table.header_rows = 1;
    table.push_row(names.iter().map(|name| Cell::text(name)));
    for item in items {
        let mut row = vec![None; names.len()];
        item.visit_fields("", &mut |path, value| {
            if let Some(cell) = columns.get(path).and_then(|&column| row.get_mut(column)) {
                *cell = Some(value);
            }
        });
        for value in row {
            value.unwrap_or(&Node::NULL).push_to(&mut table);
        }
        table.end_row();
    }
    Ok(table)
}

fn grid(name: &str, rows: &[Node<'_>], context: &Context<'_>) -> Result<Table, ReadError> {
    let mut table = Table::new(name, Place::Flow);
    for row in rows {
        if let Node::List(cells) = row {
            context.spend_cells(cells.len() as u64)?;
            cells.iter().for_each(|cell| cell.push_to(&mut table));
            table.end_row();
        }
    }
    Ok(table)
}

impl Node<'_> {
    const NULL: Node<'static> = Node::Scalar(Cow::Borrowed(""), CellKind::Text);

    fn is_flat_list(&self) -> bool {
        matches!(self, Self::List(items) if items.iter().all(|item| matches!(item, Self::Scalar(..))))
    }

    /// The value on one line.
    fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Scalar(text, _) => text.as_ref().into(),
            Self::List(items) => items.iter().map(Self::text).collect::<Vec<_>>().join("; ").into(),
            Self::Object(fields) => {
                let fields =
                    fields.iter().map(|(key, value)| format!("{}: {}", key.text(), value.text()));
                fields.collect::<Vec<_>>().join(", ").into()
            }
        }
    }

    /// Visits an object's fields, and those of the objects inside it.
    fn visit_fields<'n>(&'n self, path: &str, visit: &mut impl FnMut(&str, &'n Self)) {
        let Self::Object(fields) = self else { return };
        for (key, value) in fields {
            let path = if path.is_empty() { key.text() } else { below(path, &key.text()).into() };
            match value {
                Self::Object(_) => value.visit_fields(&path, visit),
                _ => visit(&path, value),
            }
        }
    }

    fn push_to(&self, table: &mut Table) {
        let kind = if let Self::Scalar(_, kind) = self { *kind } else { CellKind::Text };
        table.push_cell(Cell { kind, ..Cell::text(&self.text()) });
    }
}

impl<'de> Deserialize<'de> for Node<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

fn number<'a>(value: impl ToString) -> Node<'a> {
    Node::Scalar(value.to_string().into(), CellKind::Number)
}

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Node<'de>, E> {
        Ok(Node::NULL)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node<'de>, E> {
        Ok(Node::Scalar(if value { "TRUE" } else { "FALSE" }.into(), CellKind::Boolean))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Node<'de>, E> {
        Ok(number(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Node<'de>, E> {
        Ok(number(value))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Node<'de>, E> {
        Ok(number(value))
    }

    fn visit_borrowed_str<E>(self, value: &'de str) -> Result<Node<'de>, E> {
        Ok(Node::Scalar(value.into(), CellKind::Text))
    }

    fn visit_str<E>(self, value: &str) -> Result<Node<'de>, E> {
        Ok(Node::Scalar(value.to_owned().into(), CellKind::Text))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Node<'de>, A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose());
        items.collect::<Result<_, _>>().map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Node<'de>, A::Error> {
        let fields = std::iter::from_fn(|| fields.next_entry().transpose());
        fields.collect::<Result<_, _>>().map(Node::Object)
    }
}
