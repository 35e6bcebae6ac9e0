//! The text of sources: found by a search, or read in order.

use lazaret_store::{Passage, Source, SourceId};
use schemars::JsonSchema;
use serde::Serialize;

use super::{LONGEST_LABEL, LONGEST_LIST, Relay, RelayError, Remark, fitting, part_of};
use crate::evidence::Excerpt;
use crate::find::Patience;
use crate::{EngineError, Notice, NoticeKind, Progress, counted};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Hits {
    /// Best first.
    hits: Vec<Hit>,
    notices: Vec<Remark>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Hit {
    id: SourceId,
    source: String,
    #[serde(flatten)]
    text: Text,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Part {
    source: String,
    part: usize,
    parts: usize,
    passages: Vec<Text>,
    notices: Vec<Remark>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Text {
    page: Option<u32>,
    /// The headings that it stands under, and a table's column names.
    under: String,
    text: String,
}

impl Relay {
    pub async fn search(
        &self,
        query: &str,
        top: usize,
        progress: &Progress,
    ) -> Result<Hits, RelayError> {
        let scope = self.scope.for_a_model();
        let mut found = self.engine.find(&scope, query, top, Patience::Wait, progress).await?;
        let revisions = found.hits.iter().map(|hit| hit.passage.revision).collect();
        let clearance = self.clear(revisions).await?;
        let hits = found.hits.iter().filter_map(|hit| {
            let source = scope.source(hit.passage.revision)?;
            let text = self.passage(source, &hit.passage)?;
            let hit = Hit { id: source.id, source: self.label(&source.label), text };
            clearance.allows(source.revision).then_some(hit)
        });
        let hits = fitting(hits, LONGEST_LIST);
        if let more @ 1.. = found.hits.len() - hits.len() {
            let detail = format!("there was no room for {}", counted(more, "more passage"));
            found.notices.push(Notice::new(NoticeKind::Incomplete, detail));
        }
        Ok(Hits { hits, notices: self.remarks(&found.notices) })
    }

    /// One part, from 1, of the source with this id or name.
    pub async fn read(&self, wanted: &str, part: usize) -> Result<Part, RelayError> {
        let is_wanted =
            |source: &&Source| source.id.to_string() == wanted || source.label.expose() == wanted;
        let source = self.scope.sources().iter().find(is_wanted).ok_or(RelayError::NoSuchSource)?;
        if !source.review.standing.may_reach_a_model() {
            return Err(RelayError::Held);
        }
        let passages = self.engine.store.passages_of(self.scope.principal(), source.revision).await;
        let passages = passages.map_err(EngineError::from)?;
        if !self.clear([source.revision].into()).await?.allows(source.revision) {
            return Err(RelayError::NoSuchSource);
        }
        let texts = passages.iter().filter_map(|passage| self.passage(source, passage));
        let (passages, parts) = part_of(texts, part)?;
        let mut notices = Notice::all_about(source);
        if source.manifest.tables > 0 {
            let detail = "a long table is not shown in full; the sql tool reads every row";
            notices.push(Notice::new(NoticeKind::LongTable, detail));
        }
        let notices = self.only_remarks(notices.iter().collect());
        Ok(Part { source: self.label(&source.label), part, parts, passages, notices })
    }

    fn passage(&self, source: &Source, passage: &Passage) -> Option<Text> {
        let excerpt = Excerpt::new(source, 0, passage)?;
        let under = [excerpt.context().expose(), passage.header.expose()].join("\n");
        Some(Text {
            page: excerpt.lines().first()?.at.page,
            under: self.text(under.trim(), 2 * LONGEST_LABEL),
            text: self.text(passage.text.expose(), LONGEST_LIST / 2),
        })
    }
}
