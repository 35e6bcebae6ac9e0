//! The one decision on what of a source may be used, and by whom.

#![expect(clippy::disallowed_methods, reason = "a source's name is screened with its text")]

use std::collections::BTreeSet;

use lazaret_guard::screen::Weight;
use lazaret_read::{Document, Spot};
use lazaret_store::{
    Admission, Cut, Flag, NewPassage, Principal, Release, Review, Source, Standing,
};

use crate::engine::blocking;
use crate::screening::{FINGERPRINT, screen_document};
use crate::{Engine, EngineError, Settings, find};

/// A review, and the passages that it lets into the index.
pub(crate) struct Reviewed {
    pub review: Review,
    pub passages: Vec<NewPassage>,
}

/// Names all that decides a review. A stored one with another name is made again.
pub(crate) fn policy(settings: &Settings) -> String {
    let screen = if settings.screen { FINGERPRINT } else { 0 };
    format!("{screen:016x}.{}", find::INDEX_VERSION)
}

pub(crate) fn review(
    settings: &Settings,
    name: &str,
    document: &Document,
    release: Option<&Release>,
) -> Reviewed {
    let flags = if settings.screen { screen_document(name, document) } else { Vec::new() };
    let release =
        release.filter(|release| release.findings.is_superset(&findings(name, document, &flags)));
    let standing = match release {
        Some(_) => Standing::Released,
        None if quarantining(&flags).next().is_some() => Standing::Quarantined,
        None if !document.unchecked_pages.is_empty() => Standing::Unchecked,
        None => Standing::Clean,
    };
    let cuts = match release {
        Some(Release { flagged: true, .. }) => Vec::new(),
        _ => quarantining(&flags).map(|flag| cut(document, flag)).collect(),
    };
    let admission = Admission { hidden: release.is_some_and(|release| release.hidden), cuts };
    let passages = find::passages(document, &admission);
    Reviewed { review: Review { policy: policy(settings), standing, flags, admission }, passages }
}

pub(crate) fn quarantining(flags: &[Flag]) -> impl Iterator<Item = &Flag> {
    flags.iter().filter(|flag| flag.weight == Weight::Quarantine)
}

/// Hidden text that holds an instruction goes whole: nobody has read the rest of it either.
fn cut(document: &Document, flag: &Flag) -> Cut {
    let range = match (flag.spot, document.text_at(flag.spot)) {
        (Spot::Hidden(_), Some(text)) => 0..text.len(),
        _ => flag.range.clone(),
    };
    Cut { spot: flag.spot, range }
}

/// Hashes of the flagged words, which stay the same when a new parser moves them.
pub(crate) fn findings(name: &str, document: &Document, flags: &[Flag]) -> BTreeSet<String> {
    let hash = |flag| blake3::hash(flagged_words(name, document, flag).as_bytes()).to_string();
    quarantining(flags).map(hash).collect()
}

pub(crate) fn flagged_words(name: &str, document: &Document, flag: &Flag) -> String {
    let text = document.text_at(flag.spot).unwrap_or(name.into());
    text.get(flag.range.clone()).unwrap_or(&text).to_owned()
}

/// The part of a source's name that came with it: the file's own name, and the way to a member.
pub(crate) fn own_name(file_key: &str, member: &str) -> String {
    format!("{}{member}", file_key.rsplit(['/', '\\']).next().unwrap_or(file_key))
}

pub(crate) fn name_of(source: &Source) -> String {
    own_name(source.file_key.expose(), source.member.expose())
}

impl Engine {
    /// Reviews again each source that an earlier policy reviewed.
    pub(crate) async fn under_present_policy(
        &self,
        principal: Principal,
        mut sources: Vec<Source>,
    ) -> Result<Vec<Source>, EngineError> {
        let policy = policy(&self.settings);
        for source in sources.iter_mut().filter(|source| source.review.policy != policy) {
            let release =
                self.store.release_of(principal, source.id, &source.manifest.content_hash).await?;
            let document = self.document(principal, source).await?;
            let (settings, name) = (self.settings.clone(), name_of(source));
            let Reviewed { review, passages } =
                blocking(move || review(&settings, &name, &document, release.as_ref())).await?;
            self.store.renew_review(principal, source, &review, &passages).await?;
            source.review = review;
        }
        Ok(sources)
    }
}
