//! Takes sources in and answers questions over them.
