//! The prefix by which the readers know each namespace.

/// For a namespace that no application of these formats understands.
pub(super) const UNKNOWN: &str = "?";

/// The vocabularies of shapes in slides, sheets, diagrams and documents are alike, and share `p`.
pub(super) fn prefix_of(uri: &str) -> &'static str {
    let under = |base: &str| uri.strip_prefix(base);
    if let Some(rest) = under("http://schemas.openxmlformats.org/") {
        transitional(rest)
    } else if let Some(rest) = under("http://purl.oclc.org/ooxml/") {
        transitional(&rest.replacen('/', "/2006/", 1))
    } else if let Some(rest) = under("http://schemas.microsoft.com/office/") {
        microsoft(rest)
    } else if let Some(rest) = under("urn:oasis:names:tc:opendocument:xmlns:") {
        open_document(rest.strip_suffix(":1.0").unwrap_or_default())
    } else {
        match uri {
            "urn:schemas-microsoft-com:vml" => "v",
            "urn:schemas-microsoft-com:office:office" => "o",
            "urn:schemas-microsoft-com:office:word" => "w10",
            "http://purl.org/dc/elements/1.1/" | "http://purl.org/dc/terms/" => "dc",
            "http://www.w3.org/1999/xlink" => "xlink",
            "http://www.w3.org/1998/Math/MathML" => "math",
            "http://openoffice.org/2009/office" => "officeooo",
            "urn:org:documentfoundation:names:experimental:office:xmlns:loext:1.0" => "loext",
            "urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0" => "calcext",
            _ => UNKNOWN,
        }
    }
}

fn transitional(path: &str) -> &'static str {
    match path {
        "wordprocessingml/2006/main" => "w",
        "spreadsheetml/2006/main" => "x",
        "drawingml/2006/main" => "a",
        "presentationml/2006/main"
        | "drawingml/2006/picture"
        | "drawingml/2006/spreadsheetDrawing"
        | "drawingml/2006/chartDrawing" => "p",
        "drawingml/2006/wordprocessingDrawing" => "wp",
        "drawingml/2006/chart" => "c",
        "drawingml/2006/diagram" => "dgm",
        "officeDocument/2006/relationships" => "r",
        "officeDocument/2006/math" => "m",
        "markup-compatibility/2006" => "mc",
        _ => UNKNOWN,
    }
}

fn microsoft(path: &str) -> &'static str {
    match path {
        "word/2010/wordprocessingShape"
        | "word/2010/wordprocessingGroup"
        | "word/2010/wordprocessingCanvas"
        | "drawing/2008/diagram" => "p",
        "word/2010/wordml" => "w14",
        "word/2010/wordprocessingDrawing" => "wp14",
        "word/2015/wordml/symex" => "w16se",
        "drawing/2010/main" => "a14",
        "powerpoint/2010/main" => "p14",
        "spreadsheetml/2009/9/main" => "x14",
        "excel/2006/main" => "xm",
        "drawing/2014/chartex" | "drawing/2015/9/8/chartex" | "drawing/2015/10/21/chartex" => "cx",
        _ => UNKNOWN,
    }
}

fn open_document(name: &str) -> &'static str {
    match name {
        "office" => "office",
        "style" => "style",
        "text" => "text",
        "table" => "table",
        "drawing" => "draw",
        "xsl-fo-compatible" => "fo",
        "svg-compatible" => "svg",
        "datastyle" => "number",
        "chart" => "chart",
        "meta" => "meta",
        "manifest" => "manifest",
        _ => UNKNOWN,
    }
}
