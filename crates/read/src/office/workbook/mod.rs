//! Workbooks. Each format's reader fills the same `Book` and `Sheet`, and one judge of sight
//! turns those into tables.

mod area;
mod biff;
mod condition;
mod dates;
mod drawings;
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

pub(super) use number_format::plotted_value;

use super::flow::Flow;
use super::parts::Parts;
use super::unused;
use crate::shape::Shape;
use crate::{Context, Document, Format, ReadError};

/// Goes by the bytes, since a workbook is often saved under another workbook's extension.
pub(crate) fn read(bytes: &[u8], context: &Context<'_>) -> Result<Document, ReadError> {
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
