//! Takes sources in and answers questions over them.

pub mod screening;
