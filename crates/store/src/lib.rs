//! Sources, revisions and their indexes in a database.
