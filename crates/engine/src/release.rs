//! A person lets a source's held or hidden text through.

use jiff::Timestamp;
use lazaret_read::Spot;
use lazaret_store::{Principal, Release, Source, Standing};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::blocking;
use crate::inspect::{Finding, HiddenText};
use crate::review::{Reviewed, findings, name_of, quarantining, review};
use crate::{Engine, EngineError, Shown};

/// What a release lets through, beside the visible text of a held source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Terms {
    /// Admit hidden text.
    pub hidden: bool,
    /// Admit the flagged spans.
    pub flagged: bool,
}

/// What a release on some terms changes, for the person to see first.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Preview {
    pub source: Shown,
    /// How the source stands before the release.
    pub standing: Standing,
    /// Hidden text that becomes part of the source.
    pub hidden: Vec<HiddenText>,
    /// Flagged spans that become part of it.
    pub admitted: Vec<Finding>,
    /// Flagged spans that stay out.
    pub left_out: Vec<Finding>,
}

/// Whether anything of `source` is, or once was, held back.
pub fn has_anything_to_release(source: &Source) -> bool {
    source.review.standing != Standing::Clean || !source.manifest.hidden.is_empty()
}

impl Engine {
    pub async fn preview_release(
        &self,
        principal: Principal,
        source: &Source,
        terms: Terms,
    ) -> Result<Preview, EngineError> {
        let document = self.document(principal, source).await?;
        let name = name_of(source);
        let flags: Vec<_> = quarantining(&source.review.flags).collect();
        let (admitted, left_out): (Vec<_>, Vec<_>) = flags.iter().partition(|flag| {
            terms.flagged && (terms.hidden || !matches!(flag.spot, Spot::Hidden(_)))
        });
        let describe = |flags: Vec<_>| {
            flags.into_iter().map(|flag| Finding::new(&name, &document, flag)).collect()
        };
        let hidden = document.hidden.iter().zip(0..).filter(|(_, index)| {
            terms.hidden && !flags.iter().any(|flag| flag.spot == Spot::Hidden(*index))
        });
        Ok(Preview {
            source: (&source.label).into(),
            standing: source.review.standing,
            hidden: hidden.map(|(span, _)| HiddenText::from(span)).collect(),
            admitted: describe(admitted),
            left_out: describe(left_out),
        })
    }

    /// Releases this revision of `source`, or with `None` takes its release back.
    pub async fn release(
        &self,
        principal: Principal,
        source: &Source,
        terms: Option<Terms>,
    ) -> Result<Source, EngineError> {
        let document = self.document(principal, source).await?;
        let name = name_of(source);
        let release = terms.map(|Terms { hidden, flagged }| Release {
            by: principal.user(),
            at: Timestamp::now(),
            hidden,
            flagged,
            findings: findings(&name, &document, &source.review.flags),
        });
        let (settings, terms) = (self.settings.clone(), release.clone());
        let Reviewed { review, passages } =
            blocking(move || review(&settings, &name, &document, terms.as_ref())).await?;
        self.store.set_release(principal, source, release.as_ref(), &review, &passages).await?;
        Ok(Source { review, ..source.clone() })
    }
}
