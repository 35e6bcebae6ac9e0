//! The tables that one request may query, and their names.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::cells::Cells;
use crate::names::Names;
use crate::union::union;
use crate::{Column, ColumnKind, Concern, Finding, Role, TableNotice, Tables, TypedTable, mask};

/// A longer name is a caption, and no part of a table's name. Excel allows a sheet this many.
const LONGEST_SHEET_NAME: usize = 31;

/// One source's tables, and what names them.
pub struct SourceTables {
    /// The file's name without its folder and extension.
    pub stem: String,
    /// The screen flagged that name.
    pub stem_is_flagged: bool,
    /// Its tables are all that it is, as with a CSV file or a workbook.
    pub is_data: bool,
    /// The tables.
    pub tables: Tables,
}

/// Who will see the tables and write the queries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// Sees every value that is not withheld.
    Person,
    /// Sees tokens in place of flagged text, and of text found only in hidden rows.
    Model,
}

/// Named tables.
#[derive(Default)]
pub struct Catalog {
    entries: Vec<Entry>,
}

/// One table that SQL can name.
pub struct Entry {
    /// Its name.
    pub name: String,
    /// Shorter or plainer names that also work.
    pub aliases: Vec<String>,
    /// Its columns and notices.
    pub table: TypedTable,
    /// Where its rows are from.
    pub origin: Origin,
    /// Its source is a data file, and no document with a table in it.
    pub is_data: bool,
}

/// Where a table's rows are from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// This one of the sources that the catalog was given.
    Source(usize),
    /// These other entries, which have the same columns.
    Union(Vec<usize>),
}

/// A notice in words.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Remark {
    /// Its sort.
    pub concern: Concern,
    /// The source that it is about, unless it is about several.
    pub source: Option<usize>,
    /// It starts with the table's name.
    pub text: String,
}

impl Catalog {
    /// Names the tables. Data files choose first, so that no document can take a name from one.
    pub fn new(mut sources: Vec<SourceTables>, audience: Audience) -> Self {
        if audience == Audience::Model {
            mask::apply(&mut sources);
        }
        let (mut catalog, mut names) = (Self::default(), Names::default());
        let (data, documents): (Vec<_>, Vec<_>) =
            sources.into_iter().enumerate().partition(|(_, source)| source.is_data);
        for sources in [data, documents] {
            let first = catalog.entries.len();
            sources.into_iter().for_each(|(index, source)| catalog.add(index, source));
            catalog.settle_names(first, &mut names);
            let unions = catalog.entries.len();
            catalog.add_unions(first);
            catalog.settle_names(unions, &mut names);
        }
        catalog
    }

    /// Every table. A union follows its parts.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    fn add(&mut self, index: usize, source: SourceTables) {
        let SourceTables { stem, is_data, tables: Tables { tables, .. }, .. } = source;
        let reserved = stem.is_empty() || stem.to_lowercase().starts_with("sqlite_");
        let stem = if reserved { format!("table_{stem}") } else { stem };
        let several_sheets = tables.array_windows().any(|[a, b]| a.sheet != b.sheet);
        // Beside sheets of notes, the one real table answers to the file's name too.
        let has_columns = |table: &TypedTable| table.columns.len() > 1;
        let has_one_table = tables.iter().filter(|table| has_columns(table)).count() == 1;
        let mut on_sheet = BTreeMap::<String, usize>::new();
        for table in tables {
            let is_sheet =
                is_data && (1..=LONGEST_SHEET_NAME).contains(&table.sheet.chars().count());
            let name = if is_sheet && several_sheets {
                format!("{stem}_{}", table.sheet)
            } else {
                stem.clone()
            };
            let number = on_sheet.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
            let suffix = if *number > 1 { format!("_{number}") } else { String::new() };
            let sheet = is_sheet.then(|| format!("{}{suffix}", table.sheet));
            let file = (has_one_table && has_columns(&table)).then(|| stem.clone());
            let aliases = sheet.into_iter().chain(file).collect();
            self.entries.push(Entry {
                name: name + &suffix,
                aliases,
                table,
                origin: Origin::Source(index),
                is_data,
            });
        }
    }

    /// Makes the names from entry `first` on unique, and keeps the aliases that fit only one.
    fn settle_names(&mut self, first: usize, names: &mut Names) {
        let entries = self.entries.get_mut(first..).unwrap_or_default();
        // Names as they are wanted go first, so that a second `sales` leaves `sales_2` to its file.
        let repeated: Vec<bool> = (entries.iter_mut())
            .map(|entry| {
                names.has(&entry.name) || {
                    entry.name = names.claim(&entry.name);
                    false
                }
            })
            .collect();
        let mut claims = BTreeMap::<String, usize>::new();
        for (entry, repeated) in entries.iter_mut().zip(repeated) {
            if repeated {
                entry.name = names.claim(&entry.name);
            }
            let plain: Vec<String> =
                entry.aliases.iter().chain([&entry.name]).map(|name| plain(name)).collect();
            entry.aliases.extend(plain);
            entry.aliases.iter_mut().for_each(|alias| *alias = alias.to_ascii_lowercase());
            entry.aliases.sort();
            entry.aliases.dedup();
            entry.aliases.iter().for_each(|alias| *claims.entry(alias.clone()).or_default() += 1);
        }
        for entry in entries {
            let usable = |alias: &String| {
                !alias.is_empty() && !alias.starts_with("sqlite_") && claims.get(alias) == Some(&1)
            };
            entry
                .aliases
                .retain(|alias| usable(alias) && !names.has(alias) && names.claim(alias) == *alias);
        }
    }

    /// Adds a table for each set of data files or sheets with the same columns.
    fn add_unions(&mut self, first: usize) {
        let mut alike = BTreeMap::<Vec<String>, Vec<usize>>::new();
        for (index, entry) in self.entries.iter().enumerate().skip(first) {
            let headed =
                !entry.table.notices.iter().any(|notice| notice.finding == Finding::NoHeader);
            let mut names: Vec<_> =
                entry.own_columns().map(|column| column.name.to_lowercase()).collect();
            names.sort();
            if entry.is_data && headed {
                alike.entry(names).or_default().push(index);
            }
        }
        let mut groups: Vec<_> = alike.into_values().filter(|parts| parts.len() > 1).collect();
        groups.sort();
        for parts in groups {
            let entries = self.parts(&parts);
            let name =
                format!("all_{}", shared_start(entries.iter().map(|entry| plain(&entry.name))));
            let table = union(&entries);
            self.entries.push(Entry {
                name,
                aliases: Vec::new(),
                table,
                origin: Origin::Union(parts),
                is_data: true,
            });
        }
    }

    fn parts(&self, parts: &[usize]) -> Vec<&Entry> {
        parts.iter().filter_map(|&part| self.entries.get(part)).collect()
    }

    /// The tables that an entry's rows are from: its parts, or itself.
    pub fn sources_of<'a>(&'a self, entry: &'a Entry) -> Vec<&'a Entry> {
        match &entry.origin {
            Origin::Source(_) => vec![entry],
            Origin::Union(parts) => self.parts(parts),
        }
    }

    /// A column's cells. A union's are put together only when they are asked for.
    pub(crate) fn cells(&self, entry: &Entry, column: &Column) -> Arc<Cells> {
        if let Some(cells) = &column.cells {
            return cells.clone();
        }
        let of_part = |part: &Entry| {
            let text = match (part.counterpart(&entry.table, column), column.role) {
                (Some(own), _) => return self.cells(part, own),
                (None, Role::Source) => Some(part.name.as_str()),
                (None, Role::UnitOf(index)) => (entry.table.columns.get(index))
                    .and_then(|numbers| part.counterpart(&entry.table, numbers)?.stated_unit()),
                (None, _) => None,
            };
            Arc::new(Cells::constant(text.unwrap_or_default(), part.table.rows))
        };
        let parts: Vec<Arc<Cells>> = self.sources_of(entry).into_iter().map(of_part).collect();
        let cells = Cells::chain(&parts.iter().map(Arc::as_ref).collect::<Vec<_>>());
        let is_names = column.kind == ColumnKind::Text && column.role == Role::Own;
        Arc::new(is_names.then(|| cells.unified()).flatten().unwrap_or(cells))
    }

    /// The notices that touch an entry's rows and those of its columns that `touches` accepts.
    pub fn remarks(&self, entry: &Entry, touches: impl Fn(&Column) -> bool) -> Vec<Remark> {
        let is_union = matches!(entry.origin, Origin::Union(_));
        let tables = self.sources_of(entry).into_iter().chain(is_union.then_some(entry));
        let remarks = tables.flat_map(|entry| {
            let columns = &entry.table.columns;
            let applies = |notice: &&TableNotice| {
                notice.column.is_none_or(|index| {
                    let of_it = |(at, column): &(usize, &Column)| {
                        *at == index || column.role == Role::StraysOf(index)
                    };
                    columns.iter().enumerate().filter(of_it).any(|(_, column)| touches(column))
                })
            };
            let remark = |notice: &TableNotice| Remark {
                concern: notice.finding.concern(),
                source: entry.source(),
                text: format!("table \"{}\" {}", entry.name, notice.describe(columns)),
            };
            entry.table.notices.iter().filter(applies).map(remark).collect::<Vec<_>>()
        });
        let mut remarks: Vec<Remark> = remarks.collect();
        remarks.sort_by_key(|remark| remark.concern);
        remarks
    }
}

impl Entry {
    /// Its source, unless it is a union.
    pub fn source(&self) -> Option<usize> {
        if let Origin::Source(index) = self.origin { Some(index) } else { None }
    }

    pub(crate) fn own_columns(&self) -> impl Iterator<Item = &Column> {
        self.table.columns.iter().filter(|column| column.role == Role::Own)
    }

    /// The column here that a union's column is made of.
    pub(crate) fn counterpart(&self, union: &TypedTable, column: &Column) -> Option<&Column> {
        let position = |column: &Column| {
            let name = column.name.to_lowercase();
            self.own_columns().position(|own| own.name.to_lowercase() == name)
        };
        let role = match column.role {
            Role::Own => return self.table.columns.get(position(column)?),
            Role::StraysOf(index) => Role::StraysOf(position(union.columns.get(index)?)?),
            Role::UnitOf(index) => Role::UnitOf(position(union.columns.get(index)?)?),
            role => role,
        };
        self.table.columns.iter().find(|own| own.role == role)
    }
}

/// A name that needs no quotes: `Sales 2024-01` becomes `sales_2024_01`.
fn plain(name: &str) -> String {
    let words: Vec<_> =
        name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("_").to_lowercase()
}

/// The words that all the names start with, or else `tables`.
fn shared_start(names: impl Iterator<Item = String>) -> String {
    let shared = names.reduce(|shared, name| {
        let words = shared.split('_').zip(name.split('_')).take_while(|(a, b)| a == b);
        words.map(|(word, _)| word).collect::<Vec<_>>().join("_")
    });
    shared.filter(|shared| !shared.is_empty()).unwrap_or_else(|| "tables".into())
}
