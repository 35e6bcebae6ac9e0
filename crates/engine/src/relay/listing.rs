//! What the sources are, and what the screen made of them, without any of their words.

use std::collections::{BTreeMap, HashMap};

use lazaret_guard::Untrusted;
use lazaret_guard::screen::FindingKind;
use lazaret_read::{Format, Spot};
use lazaret_store::{Collection, CollectionId, Source, SourceId, Standing};
use lazaret_tables::ColumnKind;
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    LONGEST_LABEL, LONGEST_LIST, LONGEST_NOTICES, Relay, RelayError, Remark, fitting, part_of,
};
use crate::engine::blocking;
use crate::review::quarantining;
use crate::tables::{Audience, TableSummary};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Listed {
    collections: Vec<NamedCollection>,
    sources: Vec<ListedSource>,
    part: usize,
    parts: usize,
    notices: Vec<Remark>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct NamedCollection {
    id: CollectionId,
    name: String,
}

#[derive(Debug, Serialize, JsonSchema)]
struct ListedSource {
    id: SourceId,
    source: String,
    format: Format,
    pages: Option<u32>,
    standing: Standing,
    /// How many tables it has. `tables` may hold only the first of them.
    total_tables: usize,
    tables: Vec<Table>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Table {
    /// What SQL calls it.
    name: String,
    rows: u32,
    total_columns: usize,
    columns: Vec<Column>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Column {
    name: String,
    #[serde(rename = "type")]
    #[schemars(with = "String")]
    kind: ColumnKind,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Scanned {
    /// How many sources were screened and found clean.
    clean: usize,
    /// All the others.
    sources: Vec<Flagged>,
    part: usize,
    parts: usize,
    notices: Vec<Remark>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Flagged {
    id: SourceId,
    source: String,
    standing: Standing,
    /// The words themselves are shown only to a person, by Lazaret.
    findings: Vec<Finding>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Finding {
    kind: FindingKind,
    reason: String,
    in_hidden_text: bool,
    count: usize,
}

impl Relay {
    /// One part of the list, from 1.
    pub async fn list(
        &self,
        collections: &[Collection],
        part: usize,
    ) -> Result<Listed, RelayError> {
        let tables = self.engine.tables(&self.scope, Audience::Model).await?;
        let summaries = blocking(move || tables.summaries()).await?;
        let mut tables = HashMap::<_, Vec<_>>::new();
        for table in &summaries {
            tables.entry(table.name.0.origins().first()).or_default().push(table);
        }
        let sources = self.scope.sources().iter().map(|source| {
            let own = tables.get(&Some(&source.revision)).map(Vec::as_slice).unwrap_or_default();
            ListedSource {
                id: source.id,
                source: self.label(&source.label),
                format: source.manifest.format,
                pages: source.manifest.pages,
                standing: source.review.standing,
                total_tables: own.len(),
                tables: fitting(own.iter().map(|table| self.table(table)), LONGEST_LIST),
            }
        });
        let (sources, parts) = part_of(sources, part)?;
        let collections = collections.iter().filter(|it| !it.local_model_only).map(|it| {
            NamedCollection { id: it.id, name: self.label(&Untrusted::new(&it.name, [])) }
        });
        let collections = fitting(collections, LONGEST_LIST);
        Ok(Listed { collections, sources, part, parts, notices: self.remarks(&[]) })
    }

    fn table(&self, table: &TableSummary) -> Table {
        let columns = table.columns.iter().map(|column| Column {
            name: self.text(column.name.0.expose(), LONGEST_LABEL),
            kind: column.kind,
        });
        Table {
            name: self.text(table.name.0.expose(), LONGEST_LABEL),
            rows: table.rows,
            total_columns: table.columns.len(),
            columns: fitting(columns, LONGEST_NOTICES),
        }
    }

    pub fn scan(&self, part: usize) -> Result<Scanned, RelayError> {
        if !self.engine.settings.screen {
            return Err(RelayError::ScreenOff);
        }
        let readable = self.scope.sources().iter().filter(|it| it.manifest.refusal.is_none());
        let (clean, others): (Vec<_>, Vec<_>) =
            readable.partition(|source| source.review.standing == Standing::Clean);
        let flagged = others.into_iter().map(|source| Flagged {
            id: source.id,
            source: self.label(&source.label),
            standing: source.review.standing,
            findings: findings(source),
        });
        let (sources, parts) = part_of(flagged, part)?;
        Ok(Scanned { clean: clean.len(), sources, part, parts, notices: self.remarks(&[]) })
    }
}

fn findings(source: &Source) -> Vec<Finding> {
    let mut counts = BTreeMap::<_, usize>::new();
    for flag in quarantining(&source.review.flags) {
        *counts.entry((flag.kind, matches!(flag.spot, Spot::Hidden(_)))).or_default() += 1;
    }
    let finding = |((kind, in_hidden_text), count): ((FindingKind, bool), usize)| Finding {
        kind,
        reason: kind.to_string(),
        in_hidden_text,
        count,
    };
    counts.into_iter().map(finding).collect()
}
