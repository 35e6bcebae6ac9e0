//! Typed tables, and read-only SQL over them.
