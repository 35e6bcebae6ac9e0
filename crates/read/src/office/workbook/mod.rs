//! Workbooks. Each format's reader fills the same `Book` and `Sheet`, and one judge of sight
//! turns those into tables.

mod area;
mod condition;
mod dates;
mod drawings;
mod formulas;
mod grid;
mod model;
mod number_format;
mod sight;
mod style;
mod xlsx;

pub(super) use number_format::plotted_value;

use super::flow::Flow;
use super::parts::Parts;
use super::unused;
use crate::{Context, Document, Format, ReadError};

/// Goes by the bytes, since a workbook is often saved under another workbook's extension.
pub(crate) fn read(bytes: &[u8], context: &Context<'_>) -> Result<Document, ReadError> {
    let mut flow = Flow::new(Document::new(Format::Workbook), context);
    let parts = Parts::open(bytes, context)?;
    xlsx::read(&parts, &parts.main_part(&mut flow.document)?, &mut flow)?;
    unused::set_aside(&parts, &mut flow.document)?;
    Ok(flow.document)
}
