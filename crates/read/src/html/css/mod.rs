//! The CSS language: style sheets, selectors, conditions and values.

pub(super) mod colour;
pub(super) mod condition;
pub(super) mod grammar;
pub(super) mod length;
pub(super) mod selector;
pub(super) mod sheet;
pub(super) mod value;
pub(super) mod variables;
