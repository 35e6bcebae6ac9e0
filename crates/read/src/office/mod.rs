//! Office Open XML, OpenDocument and binary Excel files.
//!
//! A reader takes as seen only what it knows the application to draw, so that markup which it has
//! never heard of cannot become text.

pub(crate) mod docx;
pub(crate) mod odt;
pub(crate) mod pptx;
pub(crate) mod workbook;

mod canvas;
mod drawing;
mod equation;
mod flow;
mod numerals;
mod odf;
mod page;
mod paint;
mod parts;
mod picture;
mod unused;
mod xml;
