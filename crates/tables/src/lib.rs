//! Typed tables, and read-only SQL over them. Nothing here touches a file or the network.
//!
//! ```
//! use lazaret_tables::{Audience, Catalog, QueryLimits, SourceTables, Tables, Value};
//!
//! let file = "Sales in May\n\nregion;amount\nNorth;1.200,10\nSouth;0,20\nTotal;1.200,30\n";
//! let document = lazaret_read::read("sales.csv", file.as_bytes(), &Default::default())?;
//! let tables = Tables::of(&document, Default::default());
//! let source = SourceTables { stem: "sales".into(), stem_is_flagged: false, is_data: true, tables };
//! let catalog = Catalog::new(vec![source], Audience::Person);
//!
//! let limits = QueryLimits { time: std::time::Duration::from_secs(10), rows: 100 };
//! let result = catalog.query("SELECT sum(amount) FROM sales")?.run(limits)?;
//! assert_eq!(result.rows, [[Value::Real(1200.3)]]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod catalog;
mod cells;
mod conventions;
mod export;
mod layout;
mod mask;
mod matching;
mod names;
mod notice;
mod profile;
mod program;
mod refusals;
mod spelling;
mod sql;
mod stitch;
mod table;
mod typing;
mod union;
mod units;
mod variants;

pub use catalog::{Audience, Catalog, Entry, Origin, Remark, SourceTables};
pub use conventions::{Conventions, DateOrder, DecimalMark};
pub use layout::{Aside, Region, outline, outline_of_first};
pub use matching::{Mention, spaced_words};
pub use notice::{Basis, Concern, Finding, TableNotice};
pub use profile::Profile;
pub use sql::{Query, QueryLimits, Rows, SqlError, quoted};
pub use table::{Column, ColumnKind, Role, Tables, TypedTable, Value};
pub use typing::Typing;
pub use units::UnitKind;
