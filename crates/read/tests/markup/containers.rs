use std::io::{Cursor, Write};

use lazaret_read::{Limits, Options};
use zip::write::SimpleFileOptions;

use crate::{members, read};

fn archive(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn one_bad_member_costs_only_itself() {
    let huge = vec![b'a'; 1_000_001];
    let bytes = archive(&[
        ("huge.txt", &huge),
        ("__MACOSX/._a.md", b"\0"),
        ("cut.zip", b"PK\x03\x04"),
        ("港/a.md", b"*Open*"),
    ]);
    let options =
        Options { limits: Limits { unpacked_mb: 1, ..Limits::default() }, ..Options::default() };
    assert_eq!(
        members(&lazaret_read::read("a.zip", &bytes, &options).unwrap()),
        [
            (
                "huge.txt",
                "the file passes the limit of 1 MB unpacked; limits.unpacked_mb raises it".into()
            ),
            ("cut.zip", "the file is damaged: its ZIP container is cut short or corrupt".into()),
            ("港/a.md", "Open".into()),
        ]
    );
}

#[test]
fn archives_nest_only_as_deep_as_the_limit() {
    for (depth, expected) in [(5, "Open"), (6, "limits.nesting")] {
        let bytes = (1..depth)
            .fold(archive(&[("a.txt", b"Open")]), |inner, _| archive(&[("a.zip", &inner)]));
        let outermost = read("a.zip", bytes);
        let innermost =
            (1..depth).fold(outermost, |mut outer, _| outer.members.remove(0).document.unwrap());
        assert!(members(&innermost)[0].1.contains(expected));
    }
}
