//! Workbooks. Each format's reader fills the same `Book` and `Sheet`, and one judge of sight
//! turns those into tables.

mod area;
mod biff;
mod condition;
mod dates;
mod drawings;
mod exported;
mod formulas;
mod grid;
mod model;
mod number_format;
mod ods;
mod ods_cover;
mod ods_format;
mod ruler;
mod sight;
mod style;
mod xls;
mod xlsb;
mod xlsx;
mod xml2003;

pub(super) use number_format::plotted_value;

use super::flow::Flow;
use super::parts::Parts;
use super::unused;
use crate::format::FileType;
use crate::shape::Shape;
use crate::{Context, Document, Format, ReadError};

pub(crate) const WORKBOOK: FileType = FileType {
    name: "a workbook",
    extensions: "xlsx xlsm xltx xlsb ods",
    media_types: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet \
        application/vnd.oasis.opendocument.spreadsheet",
    shapes: &[Shape::Zip, Shape::Compound],
    is_data: true,
    read,
};

pub(crate) const XLS: FileType = FileType {
    extensions: "xls",
    media_types: "application/vnd.ms-excel",
    shapes: &[Shape::Zip, Shape::Compound, Shape::Text],
    read: |bytes, context| match Shape::Zip.fits(bytes) || Shape::Compound.fits(bytes) {
        true => read(bytes, context),
        false => exported::read(bytes, context),
    },
    ..WORKBOOK
};

/// Goes by the bytes, since a workbook is often saved under another workbook's extension.
fn read(bytes: &[u8], context: &Context<'_>) -> Result<Document, ReadError> {
    let mut flow = Flow::new(Document::new(Format::Workbook), context);
    if Shape::Compound.fits(bytes) {
        xls::read(bytes, &mut flow)?;
        return Ok(flow.document);
    }
    let parts = Parts::open(bytes, context)?;
    if parts.package.find("META-INF/manifest.xml").or(parts.package.find("content.xml")).is_some()
        && parts.package.find("_rels/.rels").is_none()
    {
        ods::read(&parts, &mut flow)?;
    } else {
        match parts.main_part(&mut flow.document)? {
            main if main.ends_with(".bin") => xlsb::read(&parts, &main, bytes, &mut flow)?,
            main => xlsx::read(&parts, &main, &mut flow)?,
        }
    }
    unused::set_aside(&parts, &mut flow.document)?;
    Ok(flow.document)
}
