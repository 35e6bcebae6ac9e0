//! Child processes that can reach nothing but their inputs.
