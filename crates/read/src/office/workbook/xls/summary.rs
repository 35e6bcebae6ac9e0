//! The title, author and the like of an XLS workbook, as [MS-OLEPS] stores them.

use encoding_rs::WINDOWS_1252;

use crate::Document;
use crate::office::workbook::biff::Bytes;

const CODE_PAGE: u32 = 1;
const TEXT: u32 = 0x1e;

pub(super) fn read(stream: &[u8], document: &mut Document) {
    let start = Bytes(stream).skip(44).u32() as usize;
    let section = *Bytes(stream).skip(start);
    let mut index = section;
    let mut encoding = WINDOWS_1252;
    for _ in 0..index.skip(4).u32().min(32) {
        let (id, mut value) = (index.u32(), section);
        let kind = value.skip(index.u32() as usize).u32();
        let name = match id {
            CODE_PAGE => {
                encoding = codepage::to_encoding(value.u16()).unwrap_or(encoding);
                continue;
            }
            2 => "title",
            3 => "subject",
            4 => "author",
            5 => "keywords",
            6 => "description",
            8 => "last modified by",
            _ => continue,
        };
        if kind == TEXT {
            let length = value.u32() as usize;
            let text = encoding.decode_without_bom_handling(value.take(length)).0;
            document.push_metadata(name, text.trim_end_matches('\0'));
        }
    }
}
