use encoding_rs::{SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
use lazaret_read::{BlockKind, Place};

use crate::read;

#[test]
fn every_everyday_encoding_reads_the_same() {
    let cases = [
        (WINDOWS_1252, "Die Fähre kostet 15 € für Erwachsene."),
        (WINDOWS_1251, "Паромная касса закрывается в пять часов."),
        (SHIFT_JIS, "フェリーの窓口は五時に閉まります。"),
    ];
    for (encoding, text) in cases {
        let marked = format!("\u{feff}{text}");
        let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [&*encoding.encode(text).0, text.as_bytes(), marked.as_bytes(), &little, &big]
        {
            assert_eq!(read("note.txt", bytes).visible_text(), text);
        }
    }
}

#[test]
fn wrapped_lines_are_joined_whatever_ends_them() {
    let text = "Times\n=====\n\nThe ferry office by the northern pier closes\nat five.\n- Bring a ticket\n\n\nEnd\0\n";
    for ending in ["\n", "\r\n", "\r"] {
        let document = read("note.txt", text.replace('\n', ending));
        let blocks: Vec<_> =
            document.blocks.iter().map(|b| (b.kind, b.text.as_str(), b.place.clone())).collect();
        let wrapped = "The ferry office by the northern pier closes at five.\n- Bring a ticket";
        assert_eq!(
            blocks,
            [
                (BlockKind::Heading(1), "Times", Place::Line(1)),
                (BlockKind::Paragraph, wrapped, Place::Line(4)),
                (BlockKind::Paragraph, "End", Place::Line(9)),
            ]
        );
    }
}

#[test]
fn logs_and_code_keep_their_lines() {
    let log = read("ferry.log", "2031-05-01 09:00 the ferry left the northern pier\n".repeat(100));
    assert_eq!(log.blocks[0].text.lines().count(), 31);
    assert_eq!(log.blocks[1].place, Place::Line(32));
    let code = "def fare():\n    # A comment that is long enough to look wrapped\n    return 4";
    assert_eq!(read("fare.PY", code).visible_text(), code);
}
