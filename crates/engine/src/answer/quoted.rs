//! The answer that needs no model: the quotes that retrieval chose, and any figures.

#![expect(clippy::disallowed_methods, reason = "quotes are made inert for Markdown")]

use lazaret_guard::Untrusted;

use super::lane::Gathered;
use super::verify::{figure_of, inert};
use super::{Answer, AnswerKind, Citation, wording};
use crate::find::Found;
use crate::{Scope, Shown};

pub(super) fn gather(scope: &Scope, found: Found) -> Gathered {
    let quotes = found.quotes.iter().filter_map(|quote| Citation::new(scope, quote)).collect();
    Gathered { quotes, notices: found.notices, ..Gathered::default() }
}

pub(super) fn inert_line(line: &Untrusted) -> Untrusted {
    line.derive(inert(line.expose()))
}

pub(super) fn answer(gathered: Gathered) -> Answer {
    let figures: Vec<_> = gathered.results.iter().map(figure_of).collect();
    let text = |keep: fn(&&Citation) -> bool| {
        let quotes = gathered.quotes.iter().filter(keep);
        let lines = quotes.flat_map(|citation| citation.header.iter().chain([&citation.quote]));
        let lines = figures.iter().map(|figure| &figure.value).chain(lines);
        let lines: Vec<_> = lines.map(|line| inert_line(&line.0)).collect();
        (!lines.is_empty()).then(|| Shown(Untrusted::join(&lines, "\n")))
    };
    let (everything, shareable) =
        (text(|_| true), text(|citation| !citation.is_for_display_only()));
    Answer {
        abstained: everything.is_none(),
        answer: everything.unwrap_or_else(|| Shown::plain(wording::NO_ANSWER)),
        kind: AnswerKind::Quoted,
        lead: None,
        citations: gathered.quotes,
        figures,
        notices: gathered.notices,
        extras: Default::default(),
        tokens: Default::default(),
        trace: Default::default(),
        shareable,
    }
}
