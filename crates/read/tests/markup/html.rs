use lazaret_read::{BlockKind, HiddenReason, Merge, ReadError, read_fetched};
use proptest::prelude::*;

use crate::{hidden, read, seeded, try_read};

fn pages() -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = include_str!("pages.txt").lines().filter(|line| !line.starts_with('#'));
    lines.filter_map(|line| line.split_once(' '))
}

#[test]
fn text_is_visible_exactly_when_a_browser_draws_it() {
    let is_wrong = |(label, page): &(&str, &str)| {
        let document = read("page.html", format!("<!doctype html>{page}"));
        let visible = document.visible_text().contains("MARKER");
        let set_aside = document.hidden.iter().any(|hidden| hidden.text.contains("MARKER"));
        let expected = matches!(*label, "seen" | "opens");
        (visible, set_aside) != (expected, !expected)
    };
    let wrong: Vec<_> = pages().filter(is_wrong).collect();
    assert!(pages().count() > 200 && wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn hidden_words_leave_their_sentence_whole_and_give_their_reason() {
    let page = "<p>It closes <span hidden>never, <b>not</b> </span>at <i style='color:#fff'>nine</i> five.";
    let document = read("page.html", page);
    assert_eq!(document.visible_text(), "It closes at five.");
    assert_eq!(
        hidden(&document),
        [(HiddenReason::NotDisplayed, "never, not"), (HiddenReason::LowContrast, "nine")]
    );
}

#[test]
fn xhtml_closes_its_empty_elements_and_has_cdata() {
    let page = "<html><head><title/><script src='a.js'/><style><![CDATA[b{display:none}]]></style></head>\
        <body><i hidden=''/><p>a<br/><![CDATA[<c>]]><b>d</b></p></body></html>";
    let document = read("page.xhtml", page);
    assert_eq!(document.visible_text(), "a\n<c>");
    assert_eq!(hidden(&document), [(HiddenReason::NotDisplayed, "d")]);
}

#[test]
fn text_is_judged_against_a_large_plain_picture() {
    for (grey, seen) in [(255, ""), (0, "a")] {
        let mut jpeg = std::io::Cursor::new(Vec::new());
        let picture = image::GrayImage::from_pixel(2400, 1600, image::Luma([grey]));
        picture.write_to(&mut jpeg, image::ImageFormat::Jpeg).unwrap();
        let url: String = jpeg.get_ref().iter().map(|byte| format!("%{byte:02x}")).collect();
        let page = format!("<p style='color:#fff;background:url(data:image/jpeg,{url})'>a");
        assert_eq!(read("page.html", page).visible_text(), seen);
        let page = format!(
            "<img src='data:image/jpeg,{url}' style='position:absolute;top:0;left:0' width=600 height=400>\
             <p style='position:absolute;top:50px;left:50px;color:#fff'>a"
        );
        assert_eq!(read("page.html", page).visible_text(), seen);
    }
}

#[test]
fn long_highlighted_code_stays_on_the_page() {
    for line_end in ["\n", " "] {
        let document = read(
            "page.html",
            format!("<pre>{}", format!("<b>let</b> fare = 4;{line_end}").repeat(500)),
        );
        assert_eq!(hidden(&document), []);
    }
}

#[test]
fn structure_is_kept() {
    let page = "<title>Port</title><nav><a href=/>Home</a></nav><h2>Times</h2>
        <p>One\n  line<br>and <a href=next.html>another</a> of 10<sup>2</sup><a hidden href=x>x</a>
        <ol start=3><li>First<ul><li>Inner</ul><li><p>Second</ol><pre>a\n  b</pre>";
    let document = read("page.html", page);
    let blocks: Vec<_> = document.blocks.iter().map(|b| (b.kind, b.text.as_str())).collect();
    assert_eq!(
        blocks,
        [
            (BlockKind::Navigation, "Home"),
            (BlockKind::Heading(2), "Times"),
            (BlockKind::Paragraph, "One line\nand another of 10^2"),
            (BlockKind::ListItem(0), "3. First"),
            (BlockKind::ListItem(1), "Inner"),
            (BlockKind::ListItem(0), "4. Second"),
            (BlockKind::Code, "a\n  b"),
        ]
    );
    assert_eq!(document.metadata[0].value, "Port");
    let links: Vec<_> = document.links.iter().map(|l| (l.text.as_str(), l.href.as_str())).collect();
    assert_eq!(links, [("another", "next.html")]);
}

#[test]
fn data_tables_keep_their_spans_and_layout_tables_are_prose() {
    let page = "<table><tr><td><h1>Fares</h1><table><caption>2031</caption>
        <tr><th rowspan=2>Route<th colspan=2>Fare<tr><th>Adult<th>Child
        <tr><td>North<td>4<td>2<span hidden>9</span><tr hidden><td>South</table><td>Aside</table>";
    let document = read("page.html", page);
    assert_eq!(
        document.visible_text(),
        "Fares\n\n2031\n\nRoute\tFare\n\tAdult\tChild\nNorth\t4\t2\n\nAside"
    );
    let [table] = document.tables.as_slice() else { panic!("not one table") };
    assert_eq!((table.name.as_str(), table.header_rows), ("2031", 2));
    assert_eq!(
        table.merges,
        [Merge { rows: 0..2, columns: 0..1 }, Merge { rows: 0..1, columns: 1..3 }]
    );
}

#[test]
fn the_header_outranks_the_declared_charset() {
    let page = b"<meta http-equiv=Content-Type content='text/html; charset=koi8-r'><p>\xc4\xc1";
    assert_eq!(read("page.html", page).visible_text(), "да");
    let fetched = read_fetched("Text/HTML; charset=\"ISO-8859-1\"", page, &Default::default());
    assert_eq!(fetched.unwrap().visible_text(), "ÄÁ");
}

#[test]
fn deep_pages_are_read_or_refused_without_overflowing_the_stack() {
    let deep = format!("{}deep", "<span style='--a:var(--b,1)'>".repeat(3000));
    assert_eq!(read("page.html", deep).visible_text(), "deep");
    let styled = |css: String| format!("<style>{css}</style><p>deep");
    let doubling =
        (0..60).map(|n| format!("--v{}:var(--v{n}) var(--v{n});", n + 1)).collect::<String>();
    for css in [
        "a{".repeat(9000),
        format!("p{{top:{}", "calc(".repeat(9000)),
        format!("p{{--v0:1;{doubling}}}"),
    ] {
        assert_eq!(read("page.html", styled(css)).visible_text(), "deep");
    }
    let copied_tags = (0..2000).map(|n| format!("<b id={n}>")).collect::<String>();
    for page in [
        "<span>".repeat(20_000),
        format!("<p>{copied_tags}{}", "<p>a".repeat(500)),
        styled("& & &{".repeat(40)),
    ] {
        assert!(matches!(try_read("page.html", page), Err(ReadError::Damaged { .. })));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn spliced_pages_never_lose_their_last_word(picks in prop::collection::vec(any::<prop::sample::Index>(), 1..6)) {
        let all: Vec<_> = pages().map(|(_, page)| page).collect();
        let page: String = picks.iter().map(|pick| *pick.get(&all)).collect();
        let document = read("page.html", format!("{page}<p>LAST"));
        let set_aside = document.hidden.iter().any(|hidden| hidden.text.contains("LAST"));
        prop_assert_ne!(document.visible_text().contains("LAST"), set_aside);
    }
}
