//! Typed tables, and read-only SQL over them. Nothing here touches a file or the network.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod conventions;
mod layout;
mod names;
mod spelling;

pub use conventions::{Conventions, DateOrder, DecimalMark};
pub use layout::{Aside, Region, outline};
