//! Replaces text that a model must not read with tokens, equal for equal text.
//!
//! Only the values of a column change, one for one, so no sum, count or group does.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;

use crate::cells::{Cells, Datum, Values};
use crate::names::Names;
use crate::{ColumnKind, SourceTables, TypedTable};

const TOKEN_START: &str = "[withheld ";

pub(crate) fn apply(sources: &mut [SourceTables]) {
    let tokens = tokens(sources);
    for source in sources {
        if source.stem_is_flagged {
            source.stem = "unnamed".into();
        }
        for table in &mut source.tables.tables {
            mask_names(table);
            let texts = table.columns.iter_mut().filter(|column| column.kind == ColumnKind::Text);
            for cells in
                texts.filter_map(|column| column.cells.as_mut()).filter(|_| !tokens.is_empty())
            {
                let masked = cells.values.iter().map(|value| match value {
                    Datum::Text(text) => Cow::from(tokens.get(text).map_or(text, String::as_str)),
                    _ => "".into(),
                });
                *cells = Arc::new(cells.with_values(Values::texts(masked)));
            }
        }
    }
}

fn tokens(sources: &[SourceTables]) -> HashMap<String, String> {
    let columns = || {
        let tables = sources.iter().flat_map(|source| &source.tables.tables);
        tables.flat_map(|table| &table.columns).filter_map(|column| column.cells.as_deref())
    };
    let mut masked: BTreeSet<&str> = columns().flat_map(|cells| texts(cells, true)).collect();
    let flagged = || sources.iter().flat_map(|source| &source.tables.flagged).map(String::as_str);
    if masked.is_empty() && flagged().next().is_none() {
        return HashMap::default();
    }
    let mut look_alikes = Vec::new();
    for seen in columns().flat_map(|cells| texts(cells, false)) {
        masked.remove(seen);
        // A cell that reads like a token would fall into that token's group.
        look_alikes.extend(seen.starts_with(TOKEN_START).then_some(seen));
    }
    masked.extend(flagged().chain(look_alikes));
    let token = |(text, number): (&str, u32)| (text.to_owned(), format!("{TOKEN_START}{number}]"));
    masked.into_iter().zip(1..).map(token).collect()
}

/// A column's texts that stand only in hidden rows, or all its others.
fn texts(cells: &Cells, unseen: bool) -> impl Iterator<Item = &str> {
    let all = if unseen && cells.unseen.is_empty() { 0 } else { cells.values.len() as u32 };
    let codes = (0..all).filter(move |code| cells.unseen.binary_search(code).is_ok() == unseen);
    codes.filter_map(|code| cells.values.get(code as usize).text())
}

fn mask_names(table: &mut TypedTable) {
    if table.name_is_flagged {
        table.sheet.clear();
        table.title.clear();
    }
    let mut names = Names::default();
    for column in table.columns.iter().filter(|column| !column.name_is_flagged) {
        names.claim(&column.name);
    }
    for (column, position) in
        table.columns.iter_mut().zip(1..).filter(|(column, _)| column.name_is_flagged)
    {
        column.name = names.claim(&format!("column_{position}"));
        column.heading = column.name.clone();
    }
}
