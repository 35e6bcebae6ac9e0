//! Words, paragraphs and the order of reading.

use lazaret_read::BlockKind::{Footnote, Furniture, Heading, ListItem, Paragraph};
use pdf_writer::Name;

use crate::fixture::{Fixture, blocks, lines, set, text};

const LEFT: [&str; 4] = [
    "The ferry leaves the north pier every hour and",
    "calls at both of the islands before it turns for",
    "home. In winter the last boat leaves at four,",
    "and when the wind is strong the crossing may",
];
const RIGHT: [&str; 4] = [
    "take twice as long as the timetable says it will.",
    "Bicycles travel free of charge on the lower deck",
    "and dogs are welcome anywhere but the cafe,",
    "which closes ten minutes before the boat lands.",
];

#[test]
fn columns_are_read_downwards_however_they_are_painted() {
    let (left, right) = (lines(60, 700, &LEFT), lines(300, 700, &RIGHT));
    let by_line: String =
        left.lines().zip(right.lines()).map(|(a, b)| format!("{a}\n{b}\n")).collect();
    let title = set("B", 18, 150, 740, "A guide to the island ferries");
    let prose = [LEFT, RIGHT].concat().join(" ");
    for columns in [format!("{left}{right}"), format!("{right}{left}"), by_line] {
        let document = Fixture::of(columns + &title).read();
        assert_eq!(
            blocks(&document),
            [(Heading(1), "A guide to the island ferries"), (Paragraph, &prose)]
        );
    }
}

#[test]
fn a_turned_page_reads_the_same() {
    let content =
        format!("0.7 0 0 0.7 0 0 cm {}{}", lines(60, 700, &LEFT), lines(300, 700, &RIGHT));
    for degrees in [90, 180, 270] {
        let turn = |page: &mut pdf_writer::Dict<'_>| _ = page.pair(Name(b"Rotate"), degrees);
        let document = Fixture { page: Some(&turn), ..Fixture::of(&content) }.read();
        assert_eq!(document.visible_text(), [LEFT, RIGHT].concat().join(" "));
    }
}

#[test]
fn words_come_from_where_the_glyphs_stand() {
    let cases = [
        ("BT /F 10 Tf 100 500 Td [(T) 80 (wo) -280 (wor) -20 (ds)] TJ ET".into(), "Two words"),
        (text(130, 500, "second") + &text(100, 500, "first"), "first second"),
        (format!("3 Tc {}", text(100, 500, "ANNUAL REPORT")), "ANNUAL REPORT"),
        ("BT /F 10 Tf 100 500 Td [(f) -110 (\\250) 440 (ur)] TJ ET".into(), "für"),
        (text(100, 500, "Total 120") + &set("F", 6, 142, 504, "3"), "Total 120 ³"),
        (text(100, 500, "Fares ............ 12"), "Fares 12"),
        (
            set("Hebrew", 10, 100, 500, "ed")
                + &text(116, 500, "12")
                + &set("Hebrew", 10, 131, 500, "cba"),
            "אבג 12 דה",
        ),
    ];
    for (content, expected) in cases {
        assert_eq!(Fixture::of(content).read().visible_text(), expected);
    }
}

#[test]
fn vertical_lines_are_read_from_the_right() {
    let column = |x, codes: &str| -> String {
        codes
            .chars()
            .zip(0..)
            .map(|(code, at)| set("Kana", 10, x, 500 - 10 * at, &code.to_string()))
            .collect()
    };
    let document = Fixture::of(column(100, "gij") + &column(114, "ace")).read();
    assert_eq!(document.visible_text(), "あいうえおか");
}

#[test]
fn only_the_hyphens_of_line_breaks_are_dropped() {
    let cases = [
        (["the new time-", "table is out"], "", "the new timetable is out"),
        (["a well-", "known pier"], "", "a well-known pier"),
        (["the Baden-", "Baden boat"], "", "the Baden-Baden boat"),
        (["from 2019-", "2020 on"], "", "from 2019-2020 on"),
        (["both pre-", "and post-war"], "", "both pre- and post-war"),
        (["they co-", "operate now"], "We co-operate.", "they co-operate now"),
    ];
    for (broken, elsewhere, expected) in cases {
        let document = Fixture::of(lines(100, 500, &broken) + &text(100, 300, elsewhere)).read();
        assert_eq!(document.blocks[0].text, expected);
    }
}

#[test]
fn blocks_keep_their_part_in_the_document() {
    let content = [
        set("B", 20, 60, 680, "Ferries"),
        set("B", 10, 60, 650, "Times"),
        lines(60, 636, &RIGHT[1..]),
        text(60, 580, "\\225 Cars"),
        text(80, 568, "a\\) Vans"),
        text(60, 556, "\\225 Bicycles"),
        set("F", 7, 60, 150, "1 Not on holidays."),
    ];
    let prose = RIGHT[1..].join(" ");
    let expected = [
        (Heading(1), "Ferries"),
        (Heading(2), "Times"),
        (Paragraph, &prose),
        (ListItem(0), "Cars"),
        (ListItem(1), "a) Vans"),
        (ListItem(0), "Bicycles"),
        (Footnote, "1 Not on holidays."),
    ];
    assert_eq!(blocks(&Fixture::of(content.concat()).read()), expected);
}

#[test]
fn what_comes_back_in_the_margins_is_furniture() {
    let page = |number: usize| {
        let footer = text(60, 30, &format!("Harbour guide, sheet {}", number + 10));
        footer
            + &text(60, 770, "Island Ferries")
            + &text(60, 730, LEFT[number])
            + &text(60, 400, "Text")
    };
    let document = Fixture { pages: (0..3).map(page).collect(), ..Fixture::default() }.read();
    let second = [
        (Furniture, "Island Ferries"),
        (Paragraph, LEFT[1]),
        (Paragraph, "Text"),
        (Furniture, "Harbour guide, sheet 11"),
    ];
    assert_eq!(blocks(&document)[4..8], second);
    assert!(document.blocks[4..8].iter().all(|block| block.place.page() == Some(2)));
}

#[test]
fn each_line_has_its_box() {
    let document = Fixture::of(lines(60, 700, &LEFT[..2])).read();
    let block = &document.blocks[0];
    let second = &block.boxes[1];
    assert_eq!(
        block.text.get(second.range.start as usize..second.range.end as usize),
        Some(LEFT[1])
    );
    assert_eq!((second.rect.left, second.rect.top, second.rect.bottom), (60.0, 104.5, 114.0));
}
