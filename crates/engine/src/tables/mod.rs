//! The tables in a scope, and figures computed over them.

#![expect(
    clippy::disallowed_methods,
    reason = "a table is named after its source, and queries are run"
)]

mod briefing;
mod choice;
mod doubts;
mod figuring;
mod job;
mod kept;
pub(crate) mod lane;
mod matching;
mod python;
mod reckoning;
mod result;
mod settings;
mod summary;
mod widget;
mod workings;

use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use lazaret_guard::{Origins, Untrusted};
use lazaret_read::Spot;
use lazaret_store::{Principal, Source};
pub use lazaret_tables::{Audience, Conventions, DateOrder, DecimalMark, SqlError};
use lazaret_tables::{Catalog, Concern, Entry, Remark, SourceTables};

pub(crate) use self::job::SqlJob;
pub(crate) use self::kept::TypingAhead;
pub use self::python::{Picture, Png};
pub use self::result::{Cell, QueryResult};
pub use self::settings::TableSettings;
pub use self::summary::{ColumnSummary, TableSummary};
pub use self::widget::{Card, ChartKind, Data, Headline, Tab, Widget};
pub use self::workings::Workings;
use crate::engine::blocking;
use crate::intake::files_at_once;
use crate::review::name_of;
use crate::{Engine, EngineError, Notice, NoticeKind, Scope, Shown};

/// A scope's tables, as one audience may see them. Clones share them.
#[derive(Clone)]
pub struct TableSet {
    catalog: Arc<Catalog>,
    /// In the order that the catalog was given them.
    sources: Arc<[Source]>,
    /// Whose turn a query over them takes.
    principal: Principal,
}

impl Engine {
    /// Every table in `scope`. A quarantined source's tables are among them.
    pub async fn tables(&self, scope: &Scope, audience: Audience) -> Result<TableSet, EngineError> {
        let sources = scope.sources().iter().filter(|source| source.manifest.tables > 0);
        let sources: Arc<[Source]> = sources.cloned().collect();
        let loads: Vec<_> =
            sources.iter().map(|source| self.tables_of(scope.principal(), source)).collect();
        let tables = stream::iter(loads).buffered(files_at_once()).try_collect().await?;
        let catalog = blocking(move || Catalog::new(tables, audience)).await?;
        Ok(TableSet { catalog: Arc::new(catalog), sources, principal: scope.principal() })
    }

    async fn tables_of(
        &self,
        principal: Principal,
        source: &Source,
    ) -> Result<SourceTables, EngineError> {
        let flagged: Vec<Spot> = source.review.admission.cuts.iter().map(|cut| cut.spot).collect();
        let name = name_of(source);
        let file = name.rsplit(['/', '\\']).next().unwrap_or_default();
        Ok(SourceTables {
            stem: file.rsplit_once('.').map_or(file, |(stem, _)| stem).to_owned(),
            stem_is_flagged: flagged.contains(&Spot::Name),
            is_data: is_data(source),
            tables: self.typed(principal, source, flagged).await?,
        })
    }
}

fn is_data(source: &Source) -> bool {
    source.manifest.format.is_data()
}

impl TableSet {
    pub fn is_empty(&self) -> bool {
        self.catalog.entries().is_empty()
    }

    fn sources_of<'a>(&'a self, entry: &'a Entry) -> impl Iterator<Item = &'a Source> {
        self.catalog
            .sources_of(entry)
            .into_iter()
            .filter_map(|part| self.sources.get(part.source()?))
    }

    fn origins<'a>(&'a self, entries: impl IntoIterator<Item = &'a Entry>) -> Origins {
        entries
            .into_iter()
            .flat_map(|entry| self.sources_of(entry))
            .map(|source| source.revision)
            .collect()
    }

    /// The labels of the sources that these entries are from, each once.
    fn labels<'a>(&'a self, entries: impl IntoIterator<Item = &'a Entry>) -> Vec<Shown> {
        let origins = self.origins(entries);
        let sources = self.sources.iter().filter(|source| origins.contains(&source.revision));
        sources.map(|source| (&source.label).into()).collect()
    }

    fn notices(&self, remarks: Vec<Remark>, origins: &Origins) -> Vec<Notice> {
        let notice = |remark: Remark| Notice {
            source: remark
                .source
                .and_then(|index| self.sources.get(index))
                .map(|source| (&source.label).into()),
            kind: match remark.concern {
                Concern::Ambiguous => NoticeKind::Ambiguous,
                Concern::Withheld => NoticeKind::Withheld,
                Concern::Quality => NoticeKind::DataQuality,
                Concern::Decision => NoticeKind::Interpreted,
            },
            detail: Untrusted::new(remark.text, origins.iter().copied()).into(),
        };
        remarks.into_iter().map(notice).collect()
    }
}
