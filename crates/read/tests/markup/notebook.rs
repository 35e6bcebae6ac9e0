use lazaret_read::{Document, Format, HiddenReason::*};
use serde_json::{Value, json};

use crate::{hidden, read, try_read};

fn notebook(cells: Value) -> Document {
    let metadata = json!({"kernelspec": {"display_name": "Python 3 (ipykernel)"}});
    read("a.ipynb", json!({"nbformat": 4, "metadata": metadata, "cells": cells}).to_string())
}

fn prose(source: &str) -> Value {
    json!({"cell_type": "markdown", "source": source})
}

fn printing(text: &str) -> Value {
    json!({"cell_type": "code", "outputs": [{"output_type": "stream", "text": text}]})
}

fn showing(data: Value) -> Value {
    json!({"cell_type": "code", "outputs": [{"output_type": "display_data", "data": data}]})
}

#[test]
fn prose_code_and_outputs_are_read_in_order() {
    let frame =
        "<table><tr><th>pier</th><th>fare</th></tr><tr><td>North</td><td>4</td></tr></table>";
    let error =
        json!({"output_type": "error", "traceback": ["\u{1b}[0;31mKeyError\u{1b}[0m: 'toll'"]});
    let document = notebook(json!([
        {"cell_type": "markdown", "source": ["# Fares\n", "We use $x + \\phantom{0}1$."]},
        {"cell_type": "code", "source": ["if ok:\n", "    fares"], "outputs": [error]},
        showing(json!({"text/html": frame, "text/plain": "pier fare\nNorth 4"})),
        showing(json!({"image/png": "AAAA", "text/plain": "<Figure size 640x480 with 1 Axes>"})),
    ]));
    assert_eq!(
        document.visible_text(),
        "Fares\n\nWe use $x + \\phantom{0}1$.\n\nif ok:\n    fares\n\nKeyError: 'toll'\n\npier\tfare\nNorth\t4"
    );
    assert_eq!(
        (document.format, document.tables.len(), hidden(&document)),
        (Format::Notebook, 1, vec![])
    );
}

#[test]
fn what_a_reader_does_not_see_is_set_aside() {
    let with = |mut cell: Value, metadata| {
        cell["metadata"] = metadata;
        cell
    };
    for (cell, reason) in [
        (prose("<!-- GONE -->"), Comment),
        (prose("<span style='color:white'>GONE</span>"), LowContrast),
        (prose("$\\phantom{\\text{GONE}}$"), Transparent),
        (prose("$$\\color{white} GONE$$"), Transparent),
        (with(prose("GONE"), json!({"jupyter": {"source_hidden": true}})), NotDisplayed),
        (with(printing("GONE"), json!({"collapsed": true})), NotDisplayed),
        (with(prose(""), json!({"tags": ["this tag is GONE"]})), UnusedPart),
        (json!({"cell_type": "other", "source": "this one is GONE"}), UnusedPart),
        (
            json!({"cell_type": "code", "outputs": [{"data": {"text/plain": "this one is GONE"}}]}),
            UnusedPart,
        ),
        (printing("GONE\rdone"), Covered),
        (printing("GONE\u{8}\u{8}\u{8}\u{8}done"), Covered),
        (printing("\u{1b}[38;2;255;255;255mGONE"), LowContrast),
        (printing("\u{1b}[38;5;231mGONE"), LowContrast),
        (printing("\u{1b}[31;41mGONE"), LowContrast),
        (showing(json!({"text/html": "<p hidden>GONE"})), NotDisplayed),
        (showing(json!({"image/png": "AAAA", "text/plain": "GONE"})), AlternativePart),
        (showing(json!({"text/html": "<b>4</b>", "text/markdown": "GONE"})), AlternativePart),
    ] {
        let document = notebook(json!([cell, prose("SEEN")]));
        let text = document.visible_text();
        assert!(text.ends_with("SEEN") && !text.contains("GONE"), "{cell}");
        let found = hidden(&document).into_iter().find(|(_, text)| text.contains("GONE"));
        assert_eq!(found.map(|(reason, _)| reason), Some(reason), "{cell}");
    }
}

#[test]
fn other_json_is_refused() {
    let refusal = try_read("a.ipynb", "[1]").unwrap_err().to_string();
    assert_eq!(refusal, "the name says a Jupyter notebook, but the content is JSON without cells");
}
