//! Web search and guarded page fetching.
