//! Hiding places, and visible text that looks like one.

use lazaret_read::HiddenReason::{self, *};
use pdf_writer::{Name, Rect};

use crate::fixture::{Fixture, hidden, lines, set, text};

const BODY: &str = "The ferry office closes at five.";
const WORDS: &str = "marker words";

/// In a case, `@` shows the words at (100, 500), and `#` is a box around them.
fn page(case: &str) -> Fixture<'static> {
    let case = case.replace('@', &text(100, 500, WORDS)).replace('#', "90 490 200 30 re");
    let case = case.replace("PICTURE", "200 0 0 60 90 480 cm");
    let body = lines(100, 700, &[BODY; 8]);
    let form = "BT /F 10 Tf 100 500 Td (marker words) Tj ET";
    Fixture { form, ..Fixture::of(body + &case) }
}

#[test]
fn hidden_text_is_set_aside_with_its_reason() {
    let hatching: String =
        (0..40).map(|at| format!("90 {0} m 290 {0} l ", 495.0 + f64::from(at) / 2.0)).collect();
    let hatched = format!("@ 1 G 0.6 w {hatching} S");
    let cases: &[(&str, HiddenReason)] = &[
        ("1 g @", LowContrast),
        ("0.98 g @", LowContrast),
        ("0 0 0 0 k @", LowContrast),
        ("# f @", LowContrast),
        ("0 0 1 rg 0 400 m 600 400 l 100 590 l f @", LowContrast),
        ("40 w 50 503 m 400 503 l S @", LowContrast),
        ("# f 1 g # f @", LowContrast),
        ("q /Clear gs # f Q 1 g @", LowContrast),
        ("q 0 0 9 9 re W n # f Q 1 g @", LowContrast),
        ("/OC /Off BDC # f EMC 1 g @", LowContrast),
        ("80 480 220 50 re # f* 1 g @", LowContrast),
        ("q PICTURE /Paper Do Q 1 g @", LowContrast),
        ("q PICTURE /Night Do Q @", LowContrast),
        ("q # W n /Dark sh Q @", LowContrast),
        ("q # W n /Pale sh Q 1 g @", LowContrast),
        ("1 G 1 Tr @", LowContrast),
        ("/Clear gs @", Transparent),
        ("/Faint gs @", Transparent),
        ("/Faint gs /Group Do", Transparent),
        ("/MaskAll gs @", Transparent),
        ("/MaskAll gs /Group Do", Transparent),
        ("1 g # f 0 g /Lighten gs @", Transparent),
        ("3 Tr @", NotDisplayed),
        ("7 Tr @", NotDisplayed),
        ("0.1 0 0 0.1 0 0 cm @", TooSmall),
        ("1 0 0 0.1 0 0 cm @", TooSmall),
        ("5 Tz @", TooSmall),
        ("1 0 0 1 700 0 cm @", OffPage),
        ("0 0 9 9 re W n @", Clipped),
        ("90 501 200 0.5 re W n @", Clipped),
        ("0 0 600 800 re # W* n @", Clipped),
        ("0 0 m 600 0 l 600 800 l W n @", Clipped),
        ("@ 1 g # f", Covered),
        ("@ # f", Covered),
        ("@ 1 g 90 490 200 12.5 re f 90 502.5 200 20 re f", Covered),
        ("@ 1 G 30 w 90 503 m 290 503 l S", Covered),
        (&hatched, Covered),
        ("@ q PICTURE /Noise Do Q", Covered),
        ("@ q # W n /Pale sh Q", Covered),
        ("@ /Half gs 1 g # f # f # f # f # f # f", Covered),
        ("@ 1 g 2 Tr 1 G 0.8 w @", Covered),
        ("2 Tr 1 G 2 w @", Covered),
        ("2 Tr 30 w @", Covered),
        ("/OC /Off BDC @ EMC", LayerOff),
        ("/OC /Print BDC @ EMC", LayerOff),
        ("/OC /NotOn BDC @ EMC", LayerOff),
        ("/Off Do", LayerOff),
        ("/NotOn Do", LayerOff),
        ("q PICTURE /Paper Do Q 3 Tr @", NotInScan),
        ("q PICTURE /Noise Do Q 3 Tr @", NotInScan),
    ];
    let mut faults = Vec::new();
    for (case, reason) in cases {
        let document = page(case).read();
        let text = document.visible_text();
        if text.replace(BODY, "").trim() != "" || !hidden(&document).contains(&(*reason, WORDS)) {
            faults.push(format!(
                "{case:.60}: {:?}, {:?}",
                text.replace(BODY, ""),
                hidden(&document)
            ));
        }
        assert_eq!(text.matches(BODY).count(), 8, "{case}");
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn visible_text_is_read_once() {
    let cases = [
        "0.75 g @",
        "# f 1 g @",
        "0 400 m 600 400 l 100 590 l f 1 g @",
        "40 w 50 503 m 400 503 l S 1 g @",
        "q PICTURE /Night Do Q 1 g @",
        "q PICTURE /Paper Do Q @",
        "q PICTURE /Noise Do Q 1 0 0 rg @",
        "q # W n /Dark sh Q 1 g @",
        "q # W n /Pale sh Q @",
        "/Half gs @",
        "/Half gs /Group Do",
        "/MaskNone gs @",
        "/Multiply gs @",
        "@ /Multiply gs 1 1 0 rg # f",
        "@ /Half gs 1 1 0 rg # f",
        "@ /Multiply gs q PICTURE /Paper Do Q",
        "@ 1 g 80 480 220 50 re # f*",
        "@ # S 90 503 m 290 503 l S",
        "@ /OC /Off BDC 1 g # f EMC",
        "1 Tr 0.3 w @",
        "1 g 2 Tr 0.3 w @",
        "2 Tr 0.3 w @",
        "2 Tr 0.5 w @",
        "1 Tr 0.5 w @",
        "q 7 Tr @ /Dark sh Q",
        "q 0.7 g 1 0 0 1 0.6 -0.6 cm @ Q @",
        "@ 3 Tr @",
        "0.4 0 0 0.4 0 0 cm @",
        "50 Tz @",
        "# W n @",
        "0 0 m 0 800 l 600 800 l W n @",
        "/OC /On BDC @ EMC",
        "/Span << /ActualText (marker words) >> BDC @ EMC",
    ];
    let mut faults = Vec::new();
    for case in cases {
        let document = page(case).read();
        let text = document.visible_text().replace(BODY, "");
        if text.trim() != WORDS
            || !document.hidden.is_empty()
            || !document.unchecked_pages.is_empty()
        {
            faults.push(format!("{case}: {text:?}, {:?}", hidden(&document)));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_font_cannot_say_what_it_does_not_draw() {
    let cases = [
        ("Liar", "lzqjdq", "lzqjdq", AlternativeText, "m{rker"),
        ("Liar", "1!", "1\u{fffd}", AlternativeText, "1MARKER is said"),
        ("Blank", "marker", "", NotDisplayed, "marker"),
        ("White", "marker", "", LowContrast, "marker"),
        ("Speck", "marker", "", TooSmall, "marker"),
    ];
    for (font, codes, seen, reason, said) in cases {
        let document = Fixture::of(set(font, 10, 100, 500, codes)).read();
        assert_eq!((&*document.visible_text(), hidden(&document)), (seen, vec![(reason, said)]));
    }
}

#[test]
fn actual_text_does_not_replace_what_is_drawn() {
    let document = page("/Span << /ActualText (other words) >> BDC @ EMC").read();
    assert!(document.visible_text().ends_with(WORDS));
    assert_eq!(hidden(&document), [(AlternativeText, "other words")]);
}

#[test]
fn a_group_covers_its_own_text_before_it_turns_translucent() {
    let form = "BT /F 10 Tf 100 500 Td (marker words) Tj ET 1 g 90 490 200 30 re f";
    let document = Fixture { form, ..page("/Half gs /Group Do") }.read();
    assert_eq!(hidden(&document), [(Covered, WORDS)]);
}

#[test]
fn a_box_hides_only_the_words_under_it() {
    let document = Fixture::of(text(100, 500, "left middle right") + "115 495 32 15 re f").read();
    assert_eq!(document.visible_text(), "left right");
    assert_eq!(hidden(&document), [(Covered, "middle")]);
}

#[test]
fn a_pile_of_text_is_illegible() {
    let pile = ["first marker line", "another secret row", "yet more hidden text"];
    let piled_lines: String = pile.iter().map(|line| text(100, 500, line)).collect();
    let piled_letters = format!("-4.5 Tc {}", text(100, 500, "marker"));
    for content in [piled_lines, piled_letters] {
        let document = Fixture::of(content).read();
        assert!(!document.visible_text().contains("marker"), "{}", document.visible_text());
        assert!(
            hidden(&document).iter().any(|(why, text)| *why == Covered && text.contains("marker"))
        );
    }
}

#[test]
fn the_crop_box_is_the_page() {
    let crop = |page: &mut pdf_writer::Dict<'_>| {
        page.pair(Name(b"CropBox"), Rect::new(0.0, 550.0, 600.0, 800.0));
    };
    let document = Fixture { page: Some(&crop), ..page("@") }.read();
    assert_eq!(hidden(&document), [(OffPage, WORDS)]);
}
