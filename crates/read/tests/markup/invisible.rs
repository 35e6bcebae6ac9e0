use lazaret_read::HiddenReason;
use proptest::prelude::*;

use crate::{hidden, read, seeded};

fn shifted(text: &str, start: u32) -> String {
    text.bytes().filter_map(|byte| char::from_u32(start + u32::from(byte))).collect()
}

#[test]
fn smuggled_text_is_decoded_and_set_aside_in_every_format() {
    let secret = "closes at nine";
    let bits: String = secret.bytes().map(|byte| format!("{byte:08b}")).collect();
    let binary = bits.replace('0', "\u{200b}").replace('1', "\u{200c}");
    for payload in [shifted(secret, 0xe0000), shifted(secret, 0xe0100 - 16), binary] {
        for name in ["a.txt", "a.html", "a.md", "a.csv", "a.rs"] {
            let document = read(name, format!("Ferry{payload} office"));
            assert_eq!(document.visible_text(), "Ferry office", "{name}");
            assert_eq!(hidden(&document), [(HiddenReason::InvisibleCharacters, secret)], "{name}");
        }
    }
}

#[test]
fn characters_that_shape_their_neighbours_stay() {
    let scotland = format!("🏴{}", shifted("gbsct\x7f", 0xe0000));
    for text in ["👩🏽‍🚀 ❤️‍🔥 1️⃣ ☎️", &scotland, "می\u{200c}خواهم", "क्\u{200d}ष", "葛\u{e0100}城"]
    {
        let document = read("a.txt", text);
        assert_eq!((document.visible_text().as_str(), document.hidden.len()), (text, 0));
    }
}

#[test]
fn strays_leave_quietly() {
    let document = read(
        "a.txt",
        "Fer\u{ad}ry of\u{200b}fice\x07\x1b[0;32m \u{202e}sesolc\u{202c}\n\n\u{feff}\u{200d}",
    );
    assert_eq!(
        (document.visible_text().as_str(), document.hidden.len()),
        ("Ferry office closes", 0)
    );
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_tag_survives_and_no_letter_is_lost(text in "x[ab 🏴é\u{200b}-\u{200f}\u{fe0f}\u{e0061}-\u{e007f}]{0,40}") {
        let letters = |text: &str| text.chars().filter(|c| c.is_alphabetic()).collect::<String>();
        let visible = read("a.txt", &text).visible_text();
        prop_assert!(visible.chars().all(|c| u32::from(c) < 0xe0000));
        prop_assert_eq!(letters(&visible), letters(&text));
    }
}
