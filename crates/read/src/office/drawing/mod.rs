//! DrawingML: the shapes, text, tables, charts and diagrams that all three Office formats share.

mod chart;
mod colour;
mod shape;
mod stage;
mod table;
mod text;

pub(super) use colour::Palette;
pub(super) use shape::{EMU, Shape, Source, flatten, placeholder};
pub(super) use stage::Stage;
pub(super) use table::Region;
