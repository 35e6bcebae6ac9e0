//! Gives what passed its place in the answer's lists of citations and figures.

use regex::Captures;

use super::{CITATION, Passed, Verifier, inert, without_citations};
use crate::answer::{Citation, Figure};

const MOST_QUOTES_IN_PLACE: usize = 3;

impl Verifier<'_> {
    /// The sentence with our own citation numbers in the place of the model's.
    pub(in crate::answer) fn publish(&mut self, passed: Passed) -> String {
        for figure in passed.figures {
            let is_same = |it: &Figure| {
                it.value.0.expose() == figure.value.0.expose()
                    && it.sql.0.expose() == figure.sql.0.expose()
            };
            if !self.figures.iter().any(is_same) {
                self.figures.push(figure);
            }
        }
        let own = self.valid_citations(&passed.text);
        let mut text = CITATION
            .replace_all(&passed.text, |group: &Captures<'_>| {
                let group = group.get_match().as_str();
                let marks = self.marks(&self.valid_citations(group));
                if group.starts_with(' ') && !marks.is_empty() {
                    format!(" {marks}")
                } else {
                    marks
                }
            })
            .into_owned();
        let added: Vec<_> =
            passed.cited.into_iter().filter(|position| !own.contains(position)).collect();
        if !added.is_empty() {
            let end = text.trim_end_matches(['.', '!', '?', '。', ':', '|', ' ']).len();
            let gap = if text.get(..end).is_some_and(|it| it.ends_with(']')) { "" } else { " " };
            text.insert_str(end, &format!("{gap}{}", self.marks(&added)));
        }
        // Moving citations may have brought the halves of a link together.
        inert(&text)
    }

    fn marks(&mut self, positions: &[usize]) -> String {
        let cited: Vec<_> = positions
            .iter()
            .filter_map(|it| self.lines.get(*it))
            .map(|line| line.citation)
            .collect();
        cited.into_iter().map(|citation| format!("[{}]", self.number_of(citation))).collect()
    }

    pub(in crate::answer) fn number_of(&mut self, citation: &Citation) -> usize {
        self.citations
            .iter()
            .position(|it| it.is_same_as(citation))
            .map(|it| it + 1)
            .unwrap_or_else(|| {
                self.citations.push(citation.clone());
                self.citations.len()
            })
    }

    /// The lines at `positions` in their own words, each with its citation.
    pub(in crate::answer) fn quotes(&mut self, positions: &[usize]) -> Vec<String> {
        let lines =
            positions.iter().take(MOST_QUOTES_IN_PLACE).filter_map(|it| self.lines.get(*it));
        let cited: Vec<_> = lines.map(|line| line.citation).collect();
        cited.into_iter().map(|citation| self.quote(citation)).collect()
    }

    pub(in crate::answer) fn quote(&mut self, citation: &Citation) -> String {
        let words =
            without_citations(citation.quote.0.expose()).replace('\t', ", ").replace('\n', " ");
        format!("“{}” [{}]", inert(&words), self.number_of(citation))
    }
}
