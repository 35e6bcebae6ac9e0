//! Jupyter notebooks, as JupyterLab shows one that it has not run.

use pulldown_cmark::{Event, Options, Parser};
use serde_json::{Map, Value};

use crate::decode::decode;
use crate::format::FileType;
use crate::shape::Shape;
use crate::versions::set_aside_differences;
use crate::{
    Block, BlockKind, Context, Document, Hidden, HiddenReason, Place, ReadError, html, markdown,
    terminal,
};

pub(crate) const NOTEBOOK: FileType = FileType {
    name: "a Jupyter notebook",
    extensions: "ipynb",
    media_types: "application/x-ipynb+json",
    shapes: &[Shape::Text],
    is_data: false,
    read,
};

/// Of an output's versions, the first of these is shown.
const VERSIONS: [&str; 9] = [
    "text/html",
    "text/markdown",
    "text/latex",
    "image/svg+xml",
    "image/png",
    "image/jpeg",
    "image/gif",
    "application/json",
    "text/plain",
];

/// The settings in a cell's metadata that fold away its source, and its outputs.
const HIDES_SOURCE: [&str; 2] = ["/jupyter/source_hidden", "/hide_input"];
const HIDES_OUTPUTS: [&str; 2] = ["/jupyter/outputs_hidden", "/collapsed"];

/// In a formula, what follows one of these may draw nothing.
const UNSEEN_MATH: [&str; 7] =
    ["phantom", "{white}", "{transparent}", "{#fff", "{255,255,255}", "\\style", "\\toggle"];

/// Identifiers and the names of kernels have fewer words.
const WORDS_IN_A_REMARK: usize = 4;

fn read(bytes: &[u8], context: &Context<'_>) -> Result<Document, ReadError> {
    let notebook: Value = serde_json::from_str(&decode(bytes))
        .map_err(|_| ReadError::damaged("it is not valid JSON, or nests over 128 levels deep"))?;
    let cells = notebook.get("cells").and_then(Value::as_array).ok_or_else(|| {
        let is_old = notebook.get("worksheets").is_some();
        let found = if is_old { "a notebook from before 2015" } else { "JSON without cells" };
        ReadError::Misnamed { named: NOTEBOOK.name.into(), found: found.into() }
    })?;
    let mut document = Document::default();
    document.push_metadata("title", &text_at(&notebook, "/metadata/title"));
    for cell in cells {
        let is_set = |name: &&str| cell.pointer(&format!("/metadata{name}")) == Some(&true.into());
        let is_form = text_at(cell, "/metadata/cellView") == "form";
        add(&mut document, source(cell, context)?, is_form || HIDES_SOURCE.iter().any(is_set));
        let outputs = cell.get("outputs").and_then(Value::as_array).into_iter().flatten();
        let is_folded = HIDES_OUTPUTS.iter().any(is_set) || text_at(cell, "/cell_type") != "code";
        for shown in outputs {
            add(&mut document, output(shown, context)?, is_folded);
            set_remarks_aside(&mut document, shown.get("metadata"));
        }
        set_remarks_aside(&mut document, cell.get("metadata"));
    }
    set_remarks_aside(&mut document, notebook.get("metadata"));
    Ok(document)
}

fn add(document: &mut Document, mut part: Document, is_folded: bool) {
    if is_folded {
        let text = part.visible_text();
        document.push_hidden(Hidden::new(text, HiddenReason::NotDisplayed, Place::Flow));
        part = Document { hidden: part.hidden, ..Document::default() };
        part.hidden.iter_mut().for_each(|hidden| hidden.after_blocks = 0);
    }
    document.append(part);
}

fn source(cell: &Value, context: &Context<'_>) -> Result<Document, ReadError> {
    let source = text_at(cell, "/source");
    match text_at(cell, "/cell_type").as_str() {
        "markdown" => prose(&source, context),
        "code" | "raw" => Ok(code(&source)),
        _ => Ok(unknown(&source.into())),
    }
}

fn code(text: &str) -> Document {
    let mut document = Document::default();
    document.push_block(Block::new(BlockKind::Code, text.trim_end()));
    document
}

/// Markdown, less the parts of its formulas that draw nothing.
fn prose(source: &str, context: &Context<'_>) -> Result<Document, ReadError> {
    let (mut shown, mut unseen, mut done) = (String::new(), Vec::new(), 0);
    for (event, range) in Parser::new_ext(source, Options::ENABLE_MATH).into_offset_iter() {
        let (Event::InlineMath(math) | Event::DisplayMath(math)) = event else { continue };
        let plain = math.to_ascii_lowercase().replace(' ', "");
        let has_words = math
            .split(|c: char| !c.is_alphabetic() && c != '\\')
            .filter(|word| word.len() > 2 && !word.contains('\\') && *word != "white");
        if UNSEEN_MATH.iter().any(|sign| plain.contains(sign)) && has_words.count() > 0 {
            shown.push_str(source.get(done..range.start).unwrap_or_default());
            unseen.push(Hidden::new(&*math, HiddenReason::Transparent, Place::Flow));
            done = range.end;
        }
    }
    shown.push_str(source.get(done..).unwrap_or_default());
    let mut document = markdown::read_text(&shown, context)?;
    unseen.into_iter().for_each(|hidden| document.push_hidden(hidden));
    Ok(document)
}

fn output(output: &Value, context: &Context<'_>) -> Result<Document, ReadError> {
    let traceback = output.get("traceback").and_then(Value::as_array).into_iter().flatten();
    let lines: Vec<_> = traceback.filter_map(Value::as_str).collect();
    let printed = match (text_at(output, "/output_type").as_str(), output.get("data")) {
        ("display_data" | "execute_result", Some(Value::Object(data))) => {
            return richest(data, context);
        }
        ("stream", _) => text_at(output, "/text"),
        ("error", _) if lines.is_empty() => {
            format!("{}: {}", text_at(output, "/ename"), text_at(output, "/evalue"))
        }
        ("error", _) => lines.join("\n"),
        _ => return Ok(unknown(output)),
    };
    Ok(terminal::read_text(&printed))
}

/// A cell or an output of a kind that Jupyter does not draw.
fn unknown(part: &Value) -> Document {
    let mut document = Document::default();
    set_remarks_aside(&mut document, Some(part));
    document
}

fn richest(versions: &Map<String, Value>, context: &Context<'_>) -> Result<Document, ReadError> {
    let best = VERSIONS.into_iter().find(|kind| versions.contains_key(*kind));
    let (mut shown, mut others) = (Document::default(), Vec::new());
    for (kind, content) in versions {
        let (kind, text) = (kind.as_str(), text_at(content, ""));
        let version = match kind {
            "text/html" | "image/svg+xml" => html::read_text(&text, context)?,
            "text/markdown" | "text/latex" => prose(&text, context)?,
            "application/json" => code(&content.to_string()),
            "text/plain" if best == Some(kind) || !is_placeholder(&text) => {
                terminal::read_text(&text)
            }
            _ => continue,
        };
        if best == Some(kind) { shown = version } else { others.push(version) }
    }
    set_aside_differences(&mut shown, &others);
    others.into_iter().for_each(|other| context.discard(other));
    Ok(shown)
}

/// Such as `<Figure size 640x480 with 1 Axes>`.
fn is_placeholder(text: &str) -> bool {
    text.starts_with('<') && text.ends_with('>') && text.len() < 80
}

/// A notebook writes text whole, or as a list of lines that keep their ends.
fn text_at(owner: &Value, path: &str) -> String {
    match owner.pointer(path) {
        Some(Value::Array(lines)) => lines.iter().filter_map(Value::as_str).collect(),
        text => text.and_then(Value::as_str).unwrap_or_default().into(),
    }
}

fn set_remarks_aside(document: &mut Document, metadata: Option<&Value>) {
    match metadata {
        Some(Value::String(text)) if text.split_whitespace().count() >= WORDS_IN_A_REMARK => {
            document.push_hidden(Hidden::new(text, HiddenReason::UnusedPart, Place::Flow));
        }
        Some(Value::Array(all)) => all.iter().for_each(|it| set_remarks_aside(document, Some(it))),
        Some(Value::Object(all)) => {
            all.values().for_each(|it| set_remarks_aside(document, Some(it)))
        }
        _ => {}
    }
}
