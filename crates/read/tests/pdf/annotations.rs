//! Form fields, stamps and comments.

use lazaret_read::Document;
use lazaret_read::HiddenReason::{self, *};
use pdf_writer::{Dict, Name, Str};

use crate::fixture::{Entries, FORM, Fixture, LAYER_OFF, PAGE, hidden};

/// Reads a page with one annotation, which has these strings and whatever `more` adds.
fn annotated(subtype: &str, strings: &[(&str, &str)], more: Entries<'_>) -> Document {
    let annotate = |page: &mut Dict<'_>| {
        let mut all = page.insert(Name(b"Annots")).array();
        let mut one = all.push().dict();
        one.pair(Name(b"Subtype"), Name(subtype.as_bytes())).pair(Name(b"Rect"), PAGE);
        one.pairs(strings.iter().map(|(key, text)| (Name(key.as_bytes()), Str(text.as_bytes()))));
        more(&mut one);
    };
    let form = "BT /F 10 Tf 100 500 Td (drawn words) Tj ET";
    Fixture { page: Some(&annotate), form, ..Fixture::of("") }.read()
}

fn drawn(annotation: &mut Dict<'_>) {
    annotation.insert(Name(b"AP")).dict().pair(Name(b"N"), FORM);
}

#[test]
fn what_an_annotation_draws_is_text_and_the_rest_is_set_aside() {
    let check = |document: Document, seen: &str, aside: &[(HiddenReason, &str)]| {
        assert_eq!((&*document.visible_text(), &*hidden(&document)), (seen, aside));
    };
    let plain = &|_: &mut Dict<'_>| {};
    let unviewed = &|annotation: &mut Dict<'_>| drawn(annotation.pair(Name(b"F"), 32));
    let switched_off = &|annotation: &mut Dict<'_>| drawn(annotation.pair(Name(b"OC"), LAYER_OFF));

    check(annotated("FreeText", &[("Contents", "drawn words")], &drawn), "drawn words", &[]);
    check(annotated("FreeText", &[("Contents", "typed words")], plain), "typed words", &[]);
    check(
        annotated("Stamp", &[("Contents", "other")], &drawn),
        "drawn words",
        &[(Comment, "other")],
    );
    check(annotated("Stamp", &[], unviewed), "", &[(NotDisplayed, "drawn words")]);
    check(annotated("Stamp", &[], switched_off), "", &[(LayerOff, "drawn words")]);
    check(
        annotated("Widget", &[("V", "other")], &drawn),
        "drawn words",
        &[(NotDisplayed, "other")],
    );
    check(
        annotated("Widget", &[("V", "Ann Lee"), ("TU", "Name")], plain),
        "Ann Lee",
        &[(AlternativeText, "Name")],
    );
    check(
        annotated("Widget", &[("V", "white"), ("DA", "/F 9 Tf 1 g")], plain),
        "",
        &[(LowContrast, "white")],
    );
}

#[test]
fn a_comment_keeps_its_author_and_date() {
    let strings = [("Contents", "Check this"), ("T", "Reviewer"), ("M", "D:20240131093000Z")];
    let document = annotated("Text", &strings, &|_| {});
    assert_eq!(hidden(&document), [(Comment, "Check this")]);
    let note = &document.hidden[0];
    assert_eq!(
        (note.author.as_deref(), note.date.as_deref()),
        (Some("Reviewer"), Some("2024-01-31T09:30"))
    );
}
