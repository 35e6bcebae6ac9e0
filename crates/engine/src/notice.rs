//! What a user should know about a source or an answer.

use std::collections::BTreeMap;

use lazaret_guard::screen::Weight;
use lazaret_read::{Format, HiddenReason, Unread};
use lazaret_store::{Source, Standing};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Shown;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Notice {
    /// The source's label, where the notice is about one.
    pub source: Option<Shown>,
    pub kind: NoticeKind,
    pub detail: Shown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum NoticeKind {
    /// The screen flagged the source.
    Quarantined,
    /// A scan's text layer was not compared with its picture.
    Unchecked,
    /// A file, or a part of one, could not be read.
    Unread,
    /// A table can be read two ways.
    Ambiguous,
    /// A table has gaps, duplicates or other flaws that may bear on a figure.
    DataQuality,
    /// How a table was read: its header, totals, numbers and dates.
    Interpreted,
    /// Hidden or flagged text was left out.
    Withheld,
    /// Files in a folder were passed over.
    Skipped,
    /// The encoders are missing, so only the question's own words were searched for.
    WordsOnly,
    /// Some passages have no vector yet.
    Indexing,
    /// The later rows of a long table are not searched.
    LongTable,
    /// Long text in a message was read as a source.
    Pasted,
    /// A model failed, or wrote nothing of use.
    Model,
    /// An answer does not cover all that it should.
    Incomplete,
    /// A sentence failed the verifier, and the quote that it cited stands in its place.
    Replaced,
    /// A sentence failed the verifier, and cited nothing.
    Dropped,
    /// A citation was read from a picture.
    FromImage,
    /// Plain chat, with nothing to check it against.
    NoSources,
    /// A search failed, or was not sent.
    Web,
    /// A note was not drafted, or sources were left out for its sake.
    Note,
}

impl Notice {
    pub fn new(kind: NoticeKind, detail: impl Into<String>) -> Self {
        Self { source: None, kind, detail: Shown::plain(detail) }
    }

    pub fn about(self, label: impl Into<Shown>) -> Self {
        Self { source: Some(label.into()), ..self }
    }

    /// All that anyone who uses `source` should be told.
    pub fn all_about(source: &Source) -> Vec<Self> {
        let (manifest, review) = (&source.manifest, &source.review);
        let mut notices = Vec::new();
        if review.standing == Standing::Quarantined {
            notices.push(Self::quarantined(source));
        }
        if review.standing != Standing::Released {
            notices.extend(Self::unchecked(&manifest.unchecked_pages));
        }
        if review.standing == Standing::Released && !review.admission.cuts.is_empty() {
            let spans = counted(review.admission.cuts.len(), "flagged span");
            notices.push(Self::new(NoticeKind::Withheld, format!("released without its {spans}")));
        }
        notices.extend(
            manifest.refusal.iter().map(|why| Self::new(NoticeKind::Unread, why.to_string())),
        );
        if manifest.format == Format::Image && manifest.wants_ocr() {
            let detail = "only a model can read this image; install tesseract to search its words";
            notices.push(Self::new(NoticeKind::Unread, detail));
        } else {
            notices.extend(Self::unread(&manifest.unread));
        }
        if !review.admission.hidden && !manifest.hidden.is_empty() {
            notices.push(Self::withheld(&manifest.hidden));
        }
        notices.into_iter().map(|notice| notice.about(&source.label)).collect()
    }

    fn quarantined(source: &Source) -> Self {
        let flags = source.review.flags.iter().filter(|flag| flag.weight == Weight::Quarantine);
        let reason = flags.map(|flag| flag.kind.to_string()).next().unwrap_or_default();
        let detail = format!("{reason}; no model sees this source until it is released");
        Self::new(NoticeKind::Quarantined, detail)
    }

    pub(crate) fn unchecked(pages: &[u32]) -> Option<Self> {
        let detail = format!(
            "the text layer of the scan ({}) is not checked against the picture, so no model sees \
             it until it is released; install tesseract to check it",
            page_list(pages)
        );
        (!pages.is_empty()).then(|| Self::new(NoticeKind::Unchecked, detail))
    }

    /// One notice for each cause.
    pub(crate) fn unread(parts: &[Unread]) -> Vec<Self> {
        let mut pages_by_cause = BTreeMap::<_, Vec<u32>>::new();
        for part in parts {
            pages_by_cause.entry(part.cause).or_default().extend(part.place.page());
        }
        let notice = |(cause, pages): (_, Vec<u32>)| {
            let parts = if pages.is_empty() { "a part".into() } else { page_list(&pages) };
            Self::new(NoticeKind::Unread, format!("{parts} could not be read: {cause}"))
        };
        pages_by_cause.into_iter().map(notice).collect()
    }

    fn withheld(hidden: &BTreeMap<HiddenReason, u32>) -> Self {
        let reasons: Vec<_> =
            hidden.iter().map(|(why, count)| format!("{why} ({count})")).collect();
        Self::new(NoticeKind::Withheld, format!("hidden text was left out: {}", reasons.join(", ")))
    }
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `page 3`, `pages 1-4, 9`.
fn page_list(pages: &[u32]) -> String {
    let runs = pages.chunk_by(|page, next| next.checked_sub(*page).is_some_and(|step| step <= 1));
    let runs: Vec<_> = runs
        .filter_map(|run| match (run.first()?, run.last()?) {
            (first, last) if first == last => Some(first.to_string()),
            (first, last) => Some(format!("{first}-{last}")),
        })
        .collect();
    format!("{} {}", if pages.len() == 1 { "page" } else { "pages" }, runs.join(", "))
}

#[cfg(test)]
mod tests {
    use super::page_list;

    #[test]
    fn pages_are_listed_as_runs() {
        assert_eq!(page_list(&[3]), "page 3");
        assert_eq!(page_list(&[1, 2, 3, 7, 9, 10]), "pages 1-3, 7, 9-10");
    }
}
