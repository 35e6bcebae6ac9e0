//! Shows a revision to a person: its text with all that was held back in place, and its pages.

mod content;
mod page;

use std::ops::Range;

use lazaret_guard::RevisionId;
use lazaret_read::{Document, Rect, Spot};
use lazaret_store::{Principal, StoreError};
use schemars::JsonSchema;
use serde::Serialize;

pub use self::content::Content;
pub(crate) use self::page::PageJob;
use crate::engine::blocking;
use crate::{Engine, EngineError};

/// Where a quote is.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Whereabouts {
    /// The offset of its piece in the revision's content.
    pub offset: usize,
    pub page: Option<u32>,
    /// Its lines on that page, in points from the top left corner. Only a PDF has any.
    pub boxes: Vec<Rect>,
}

impl Engine {
    /// `limit` pieces of a revision, from `offset` on.
    pub async fn content(
        &self,
        principal: Principal,
        revision: RevisionId,
        offset: usize,
        limit: usize,
    ) -> Result<Content, EngineError> {
        let source = self.store.revision(principal, revision).await?;
        let document = self.document(principal, &source).await?;
        blocking(move || Content::of(&source, &document, offset, limit)).await
    }

    /// Finds these bytes of the text at `spot`.
    pub async fn locate(
        &self,
        principal: Principal,
        revision: RevisionId,
        spot: Spot,
        range: Range<usize>,
    ) -> Result<Whereabouts, EngineError> {
        let source = self.store.revision(principal, revision).await?;
        let document = self.document(principal, &source).await?;
        let found = blocking(move || {
            let order = content::reading_order(&source, &document);
            Some(Whereabouts {
                offset: order.iter().position(|piece| *piece == content::piece_of(spot))?,
                page: document.place_of(spot).page(),
                boxes: boxes(&document, spot, &range).unwrap_or_default(),
            })
        });
        Ok(found.await?.ok_or(StoreError::NotFound)?)
    }
}

fn boxes(document: &Document, spot: Spot, range: &Range<usize>) -> Option<Vec<Rect>> {
    match content::piece_of(spot) {
        Spot::Block(index) => {
            let lines = document.blocks.get(index as usize)?.boxes.iter();
            let part = |line: &lazaret_read::TextBox| {
                part_of(line.rect, line.range.start as usize..line.range.end as usize, range)
            };
            Some(lines.filter_map(part).collect())
        }
        Spot::Row { table, row } => {
            Some(vec![*document.table(table)?.row_boxes.get(row as usize)?])
        }
        _ => None,
    }
}

/// The stretch of a line's box that `wanted` takes up, were all its letters of one width.
fn part_of(rect: Rect, line: Range<usize>, wanted: &Range<usize>) -> Option<Rect> {
    let (start, end) = (line.start.max(wanted.start), line.end.min(wanted.end));
    let edge = |at: usize| {
        rect.left + (rect.right - rect.left) * (at - line.start) as f32 / line.len() as f32
    };
    (start < end).then(|| Rect { left: edge(start), right: edge(end), ..rect })
}
