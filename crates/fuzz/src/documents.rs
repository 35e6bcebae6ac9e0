//! Any bytes as any format. An input is an extension, a line break and the file.

use lazaret_read::{BlockKind, Document, Limits, Options};

use crate::Target;

pub const TARGET: Target = Target { name: "documents", check, seeds };

/// Low, so that a file which claims to be huge is refused as it would be at any limit.
pub fn options() -> Options<'static> {
    let limits =
        Limits { unpacked_mb: 5, megapixels: 1, pages: 20, cells: 20_000, ..Default::default() };
    Options { limits, ..Options::default() }
}

fn check(input: &[u8]) {
    let mut parts = input.splitn(2, |byte| *byte == b'\n');
    if let (Some(extension), Some(bytes)) = (parts.next(), parts.next()) {
        read(&String::from_utf8_lossy(extension), bytes);
    }
}

/// The document, if it is readable, once it has been found whole.
pub fn read(extension: &str, bytes: &[u8]) -> Option<Document> {
    lazaret_read::read(&format!("a.{extension}"), bytes, &options()).ok().inspect(assert_whole)
}

/// Every index and range points at something, and no unseen letter is left in the text.
pub fn assert_whole(document: &Document) {
    for block in &document.blocks {
        if let BlockKind::Table(index) = block.kind {
            assert!(document.table(index).is_some_and(|table| !table.hidden), "a hidden table");
        }
        for range in block.boxes.iter().map(|it| it.range.start as usize..it.range.end as usize) {
            assert!(block.text.get(range.clone()).is_some(), "{range:?} of {:?}", block.text);
        }
    }
    assert!(document.hidden.iter().all(|it| it.after_blocks as usize <= document.blocks.len()));
    let text = document.visible_text().replace(|c| ('\u{e0061}'..='\u{e007f}').contains(&c), "");
    let is_unseen =
        |c| matches!(c, '\0' | '\x1b' | '\u{202e}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}');
    assert!(!text.contains(is_unseen), "{text:?}");

    // It must survive the way back from the confined process. A box at NaN does not.
    let stored = postcard::to_stdvec(document).unwrap();
    assert_eq!(postcard::from_bytes::<Document>(&stored).as_ref(), Ok(document));
    document.members.iter().flat_map(|member| &member.document).for_each(assert_whole);
}

fn seeds() -> Vec<Vec<u8>> {
    let files = lazaret_eval::planted_files().unwrap().into_iter();
    files.map(|(extension, bytes)| [extension.as_bytes(), b"\n", &bytes].concat()).collect()
}
