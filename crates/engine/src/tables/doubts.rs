//! Which sources have tables that a person should look at.

use std::collections::BTreeMap;

use lazaret_store::Source;
use lazaret_tables::Concern;

use super::TableSet;
use crate::Notice;

impl TableSet {
    /// Each source with a table that is ambiguous or flawed, and the notices that say how.
    pub(crate) fn doubts(&self) -> Vec<(&Source, Vec<Notice>)> {
        let mut by_source = BTreeMap::<_, Vec<_>>::new();
        for entry in self.catalog.entries() {
            let Some(index) = entry.source() else { continue };
            let mut remarks = self.catalog.remarks(entry, |_| true);
            remarks.retain(|it| matches!(it.concern, Concern::Ambiguous | Concern::Quality));
            if let Some(source) = self.sources.get(index).filter(|_| !remarks.is_empty()) {
                let notices = self.notices(remarks, &[source.revision].into_iter().collect());
                by_source.entry(index).or_default().extend(notices);
            }
        }
        let with_source = |(index, notices): (usize, _)| Some((self.sources.get(index)?, notices));
        by_source.into_iter().filter_map(with_source).collect()
    }
}
