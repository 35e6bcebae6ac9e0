//! The file as a whole: passwords, attachments, limits and damage.

use lazaret_read::{Limit, Limits, Options, Place, ReadError, Unread, UnreadCause};
use pdf_writer::{Dict, Name, Str};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::fixture::{ATTACHED, Fixture, text};

/// What the standard security handler stores for the password "harbour", and for none.
const HARBOUR: &str = "e6619de31b41a13336573b42d9ac349a";
const NO_PASSWORD: &str = "f1de5c21d3fda4288149de48ec407f45";

fn replaced(bytes: &[u8], from: &str, to: &str) -> Vec<u8> {
    let at = bytes.windows(from.len()).rposition(|part| part == from.as_bytes()).unwrap();
    [&bytes[..at], to.as_bytes(), &bytes[at + from.len()..]].concat()
}

/// A file that asks for a password. Its filter is the identity, so its streams stay as they are.
fn locked(check: &str) -> Vec<u8> {
    let zeros = "00".repeat(16);
    let lock = format!(
        "/ID [(id) (id)] /Encrypt << /Filter /Standard /V 4 /R 4 /Length 128 /P -4 /CF << >> \
         /StmF /Identity /StrF /Identity /O <{zeros}{zeros}> /U <{check}{zeros}> >> /Root"
    );
    replaced(&Fixture::of(text(100, 500, "Opened")).bytes(), "/Root", &lock)
}

#[test]
fn a_password_opens_the_file() {
    let cases = [
        (HARBOUR, None, Err(ReadError::PasswordProtected)),
        (HARBOUR, Some("pier"), Err(ReadError::WrongPassword)),
        (HARBOUR, Some("harbour"), Ok("Opened".into())),
        (NO_PASSWORD, Some("meant for another file"), Ok("Opened".into())),
    ];
    for (check, password, expected) in cases {
        let read = lazaret_read::read(
            "a.pdf",
            &locked(check),
            &Options { password, ..Options::default() },
        );
        assert_eq!(read.map(|document| document.visible_text()), expected);
    }
}

#[test]
fn metadata_and_attachments_stay_apart_from_the_text() {
    let attach = |catalog: &mut Dict<'_>| {
        let mut names = catalog.insert(Name(b"Names")).dict();
        let mut tree = names.insert(Name(b"EmbeddedFiles")).dict();
        let mut listed = tree.insert(Name(b"Names")).array();
        let mut file = listed.item(Str(b"key")).push().dict();
        file.pair(Name(b"F"), Str(b"fares.txt"))
            .insert(Name(b"EF"))
            .dict()
            .pair(Name(b"F"), ATTACHED);
    };
    let fixture = Fixture {
        catalog: Some(&attach),
        attached: b"Two euros",
        ..Fixture::of(text(100, 500, "Page"))
    };
    let document = fixture.read();
    assert_eq!(document.visible_text(), "Page");
    assert_eq!(
        (&*document.metadata[0].name, &*document.metadata[0].value),
        ("title", "Расписание")
    );
    let [member] = document.members.as_slice() else { panic!("{:?}", document.members) };
    assert_eq!(member.name, "fares.txt");
    assert_eq!(member.document.as_ref().unwrap().visible_text(), "Two euros");
}

#[test]
fn limits_are_kept() {
    let fixture = Fixture { pages: vec![" ".repeat(600_000); 2], ..Fixture::default() };
    let cases = [
        (Limits { pages: 1, ..Limits::default() }, Limit::Pages),
        (Limits { unpacked_mb: 1, ..Limits::default() }, Limit::UnpackedMb),
    ];
    for (limits, limit) in cases {
        let read = fixture.read_with(&Options { limits, ..Options::default() });
        assert_eq!(read, Err(ReadError::TooLarge { limit, allowed: 1 }));
    }
}

#[test]
fn damage_is_named() {
    let pages = vec![text(100, 500, "Whole"), text(100, 500, "Lost")];
    let bytes = Fixture { pages, ..Fixture::default() }.bytes();
    let read = |bytes: &[u8]| lazaret_read::read("a.pdf", bytes, &Options::default());
    let document = read(&replaced(&bytes, "/Contents 103", "/Contents 999")).unwrap();
    assert_eq!(document.visible_text(), "Whole");
    assert_eq!(document.unread, [Unread { place: Place::Page(2), cause: UnreadCause::Damaged }]);
    assert!(matches!(read(&bytes[..40]), Err(ReadError::Damaged { .. })));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_layout_loses_or_repeats_a_word(
        slots in proptest::collection::btree_map((0..8, 0..24), 0..3_usize, 1..120),
        rules in proptest::collection::vec((0..8, 0..24, 1..8, 1..24), 0..12),
    ) {
        let word = |(&(column, row), &kind): (&(i32, i32), &usize)| {
            let word = format!("{}{column}{row:02}7", ["", "W", "w"][kind]);
            (text(60 + 45 * column, 600 - 14 * row, &word), word)
        };
        let frame = |(column, row, width, height): &(i32, i32, i32, i32)| {
            format!("{} {} {} {} re S ", 56 + 45 * column, 610 - 14 * row, 45 * width, -14 * height)
        };
        let (content, words): (String, Vec<String>) = slots.iter().map(word).unzip();
        let document = Fixture::of(content + &rules.iter().map(frame).collect::<String>()).read();
        let rows = document.tables.iter().flat_map(|table| table.rows().skip(table.header_rows as usize));
        let body = rows.map(|row| row.line()).chain(document.blocks.iter().map(|block| block.text.clone()));
        let (all, body) = (document.visible_text(), body.collect::<Vec<_>>().join(" "));
        for word in words {
            // A header's name may stand over several columns.
            prop_assert!(all.contains(&word) && body.matches(&word).count() <= 1, "{word} in {all}");
        }
    }
}
