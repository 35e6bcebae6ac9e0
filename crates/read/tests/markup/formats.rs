use std::io::Cursor;

use lazaret_read::{Limits, Options, is_supported_name};

use crate::{read, try_read};

#[test]
fn a_refusal_says_what_the_file_is() {
    let mut locked = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    locked.create_stream("EncryptedPackage").unwrap();
    let locked = locked.into_inner().into_inner();
    let cases: [(&str, &[u8], &str); 7] = [
        ("a.txt", b"", "the file is empty"),
        ("a.txt", b"%PDF-1.7\n", "the name says text, but the content is a PDF"),
        (
            "a.md",
            b"\x89PNG\r\n\x1a\n\0\0\0\r",
            "the name says Markdown, but the content is an image in PNG format",
        ),
        (
            "a.zip",
            b"<!DOCTYPE HTML><p>",
            "the name says a ZIP archive, but the content is a web page",
        ),
        (
            "a.eml",
            b"Just a note.",
            "the name says an e-mail, but the content is text without mail headers",
        ),
        (
            "a.gz",
            b"\x1f\x8b\x08\0\0\0",
            "this is a file in GZ format, which is not a supported type",
        ),
        ("a.msg", &locked, "the file is password-protected"),
    ];
    for (name, bytes, message) in cases {
        assert_eq!(try_read(name, bytes).unwrap_err().to_string(), message);
    }
}

#[test]
fn text_that_starts_like_a_signature_is_text() {
    for text in ["BMW makes cars.", "MZ made motorcycles.", "GIF is a format."] {
        assert_eq!(read("заметка.TXT", text).visible_text(), text);
    }
    assert!(is_supported_name("a.b/Page.HTM") && !is_supported_name("a.txt.exe"));
    assert!(is_supported_name("a.b/README") && !is_supported_name("a.txt/id_rsa"));
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let options =
        Options { limits: Limits { file_mb: 1, ..Limits::default() }, ..Options::default() };
    let error = lazaret_read::read("a.txt", &vec![b'a'; 1_000_001], &options).unwrap_err();
    assert_eq!(error.to_string(), "the file passes the limit of 1 MB; limits.file_mb raises it");
}
