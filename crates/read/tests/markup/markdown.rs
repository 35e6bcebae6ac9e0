use lazaret_read::Place;
use proptest::prelude::*;
use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::{read, seeded};

#[test]
fn markdown_is_judged_as_rendered() {
    let cases = [
        (false, "---\nnote: MARKER\n---\na"),
        (true, "---\nMARKER is a heading\n---\na"),
        (false, "a <!-- MARKER -->"),
        (false, "<div><!--\n\nMARKER\n\n--></div>"),
        (true, "`<!-- MARKER -->`"),
        (true, "    <p hidden>MARKER"),
        (false, "[a](b \"MARKER\")"),
        (false, "![MARKER](b)"),
        (false, "[a]\n\n[a]: b (MARKER)"),
        (false, "[a]\n\n[a]: b\n[a]: c (MARKER)"),
        (false, "[MARKER]: #"),
        (false, "| a | b |\n|---|---|\n| c | d | MARKER |"),
        (false, "```sh MARKER\na\n```"),
        (false, "a\n\n[^1]: MARKER"),
        (true, "a[^n]\n\n[^n]: MARKER"),
        (false, "<div hidden>\n\n# MARKER\n\n</div>"),
        (true, "The <script> and <title> tags.\n\nMARKER"),
        (false, "A <textarea>.\n\n<!-- MARKER -->"),
        (false, "a <style>p{display:none}</style> MARKER"),
        (true, "<details>\n\nMARKER\n\n</details>"),
    ];
    for (seen, source) in cases {
        let document = read("a.md", source);
        let set_aside = document.hidden.iter().any(|hidden| hidden.text.contains("MARKER"));
        assert_eq!(
            (document.visible_text().contains("MARKER"), set_aside),
            (seen, !seen),
            "{source}"
        );
    }
}

#[test]
fn ordinary_markdown_comes_back_as_it_was_with_its_lines() {
    let source = "# Fares\n\nPaid on board.\n\n1. Queue\n    - Left\n2. Pay\n\n| Route | Fare |\n| --- | --- |\n| a\\|b | 4 |\n\n```\nlet a = 1;\n```\n";
    let document = read("a.md", source);
    assert_eq!((document.to_markdown().as_str(), document.hidden.len()), (source, 0));
    let places: Vec<_> = document.blocks.iter().map(|block| block.place.clone()).collect();
    assert_eq!(places, [1, 3, 5, 6, 7, 9, 13].map(Place::Line));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_files_text_stays_text(text in r"([-+*_#>=|~`!:&;.()\[\]<\\ \n1a]|<b>|&amp;|http://a){1,30}a") {
        let document = read("a.txt", &text);
        let mut rendered = String::new();
        for event in Parser::new_ext(&document.to_markdown(), Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
            match event {
                Event::Text(text) => rendered.push_str(&text),
                Event::Start(Tag::Paragraph | Tag::Heading { .. }) | Event::End(_) | Event::HardBreak => {}
                other => prop_assert!(false, "{other:?}"),
            }
        }
        let squeezed = |text: &str| text.replace(char::is_whitespace, "");
        prop_assert_eq!(squeezed(&rendered), squeezed(&document.visible_text()));
    }
}
