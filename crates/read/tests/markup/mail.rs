use std::io::{Cursor, Write};

use lazaret_read::HiddenReason;

use crate::{hidden, members, read};

const MESSAGE: &str = "\
From: =?utf-8?q?Zo=C3=AB?= <desk@example.org>
To: reader@example.org
Subject: Times
Date: Mon, 1 Jan 2024 09:00:00 +0000
X-Note: closes at eight
Content-Type: multipart/mixed; boundary=outer

This is a message in MIME format.
It closes at ten.
--outer
Content-Type: multipart/alternative; boundary=inner

--inner
Content-Type: text/plain

It closes at *five* <https://example.org/times>.

It closes at nine.
--inner
Content-Type: text/html

<p>It closes at <b>five</b>.<p style='display:none'>Preview
--inner--
--outer
Content-Type: text/plain; name=fares.txt
Content-Transfer-Encoding: quoted-printable

Die F=E4hre kostet 15 =80 f=FCr Erwachsene.
--outer
Content-Type: application/pdf; name=fares.txt

%PDF-1.7
--outer
Content-Type: message/rfc822

Subject: Earlier

Hello.
--outer--
";

#[test]
fn a_message_is_read_as_a_client_shows_it() {
    for ending in ["\n", "\r\n", "\r"] {
        let document = read("a.eml", MESSAGE.replace('\n', ending));
        assert_eq!(
            document.visible_text(),
            "Times\n\nFrom: Zoë <desk@example.org>\nTo: reader@example.org\nDate: Mon, 1 Jan 2024 09:00:00 +0000\n\nIt closes at five."
        );
        assert_eq!(
            hidden(&document),
            [
                (HiddenReason::MailHeader, "X-Note: closes at eight"),
                (HiddenReason::NotDisplayed, "Preview"),
                (HiddenReason::AlternativePart, "It closes at nine."),
                (HiddenReason::UnusedPart, "It closes at ten."),
            ]
        );
        assert_eq!(
            members(&document),
            [
                ("fares.txt", "Die Fähre kostet 15 € für Erwachsene.".into()),
                ("fares.txt (2)", "the name says text, but the content is a PDF".into()),
                ("attachment.eml", "Earlier\n\nHello.".into()),
            ]
        );
    }
}

#[test]
fn each_message_of_a_mailbox_is_a_member() {
    let mailbox = "From a Mon Jan  1 09:00:00 2024\nSubject: One\n\n>From here.\n\nFrom there.\n\nFrom b Mon Jan  1 09:00:00 2024\nSubject: Two\n\nBye.\n";
    assert_eq!(
        members(&read("a.mbox", mailbox)),
        [
            ("message 1.eml", "One\n\nFrom here.\n\nFrom there.".into()),
            ("message 2.eml", "Two\n\nBye.".into())
        ]
    );
}

#[test]
fn forwarding_without_end_stops_at_the_limit() {
    let mut document =
        read("a.eml", "Subject: Again\nContent-Type: message/rfc822\n\n".repeat(20_000));
    for _ in 0..5 {
        document = document.members.remove(0).document.unwrap();
    }
    assert!(members(&document)[0].1.contains("limits.nesting"));
}

fn outlook_file(rtf: &[u8]) -> Vec<u8> {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let sent =
        [&[0; 32][..], &[0x40, 0, 0x39, 0, 0, 0, 0, 0], &133_485_732_000_000_000_u64.to_le_bytes()];
    let streams = [
        ("__properties_version1.0", sent.concat()),
        ("__substg1.0_0037001F", utf16("Fähre")),
        ("__substg1.0_1000001F", utf16("It closes at nine.")),
        ("__substg1.0_10090102", rtf.to_vec()),
        ("__attach_version1.0_#00000000/__substg1.0_3707001F", utf16("fares.txt")),
        ("__attach_version1.0_#00000000/__substg1.0_37010102", b"Four euros.".to_vec()),
    ];
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    file.create_storage("__attach_version1.0_#00000000").unwrap();
    for (path, bytes) in streams {
        file.create_stream(path).unwrap().write_all(&bytes).unwrap();
    }
    file.into_inner().into_inner()
}

#[test]
fn an_outlook_message_is_read_from_its_formatted_body() {
    let stored = |rtf: &str| [&[0; 8][..], b"MELA\0\0\0\0", rtf.as_bytes()].concat();
    // The packed example of MS-OXRTFCP, section 3.1.1.
    let packed = b"\x2d\0\0\0\x2b\0\0\0LZFu\xf1\xc5\xc7\xa7\x03\0\x0a\0rcpg125\x42\x32\x0a\xf3 hel\x09\0 bw\x05\xb0ld}\x0a\x80\x0f\xa0";
    let cases = [
        (packed.to_vec(), "hello world"),
        (
            stored(
                r"{\rtf1\fromhtml1{\*\htmltag1 <p>}\htmlrtf x\htmlrtf0 F\'fcnf{\*\htmltag1 <i hidden>}acht}",
            ),
            "Fünf",
        ),
        (
            stored(
                r"{\rtf1{\fonttbl{\f0 Arial;}}{\colortbl;\red255\green255\blue255;}F\u252?nf{\v acht}{\cf1 zehn}}",
            ),
            "Fünf",
        ),
    ];
    for (rtf, body) in cases {
        let document = read("a.msg", outlook_file(&rtf));
        assert_eq!(
            document.visible_text(),
            format!("Fähre\n\nDate: Mon, 1 Jan 2024 09:00:00 +0000\n\n{body}")
        );
        assert_eq!(
            hidden(&document).last(),
            Some(&(HiddenReason::AlternativePart, "It closes at nine."))
        );
        assert_eq!(members(&document), [("fares.txt", "Four euros.".into())]);
    }
}
