//! Text that is saved as `.xls` because Excel opens it, as many systems export their reports.

use super::{WORKBOOK, xml2003};
use crate::decode::decode;
use crate::{Context, Document, ReadError, delimited, html, mail};

/// How much of the start tells what kind of text it is.
const HEAD_BYTES: usize = 4096;

pub(super) fn read(bytes: &[u8], context: &Context<'_>) -> Result<Document, ReadError> {
    let head = decode(bytes.get(..HEAD_BYTES).unwrap_or(bytes)).trim_start().to_ascii_lowercase();
    let has = |text| head.contains(text);
    let is_markup = head.starts_with('<') && has(">") || has("<table") || has("<html");
    let document = if head.starts_with("mime-version:") {
        (mail::mime::EML.read)(bytes, context)?
    } else if has("urn:schemas-microsoft-com:office:spreadsheet")
        && has("workbook")
        && !has("<html")
    {
        return xml2003::read(&decode(bytes), context);
    } else if is_markup {
        html::read_as_sheets(bytes, context)?
    } else {
        return (delimited::CSV.read)(bytes, context);
    };
    // Most often it is a login page that came in place of the download.
    if document.tables.is_empty() {
        let found = "a web page without a table".into();
        return Err(ReadError::Misnamed { named: WORKBOOK.name.into(), found });
    }
    Ok(document)
}
