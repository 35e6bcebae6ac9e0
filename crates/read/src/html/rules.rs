//! Finding the rules that match an element, without trying them all.

use foldhash::HashMap;
use scraper::ElementRef;
use scraper::selector::Simple;
use selectors::matching::{MatchingContext, QuirksMode, matches_selector};
use selectors::parser::{AncestorHashes, Component, Selector};

use super::css::selector::Target;
use super::css::sheet::{Rule, Sheet};

/// A sheet whose selectors are filed under something that an element must have to match them.
#[derive(Default)]
pub struct Rules {
    pub sheet: Sheet,
    /// By the id, class, tag or attribute name, in lower case.
    filed: HashMap<String, Vec<Entry>>,
    unfiled: Vec<Entry>,
}

struct Entry {
    selector: Selector<Simple>,
    ancestors: AncestorHashes,
    found: Match,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Match {
    pub target: Target,
    pub specificity: u32,
    pub rule: usize,
}

impl Rules {
    pub fn new(sheet: Sheet, quirks: QuirksMode) -> Self {
        let mut rules = Self::default();
        for (rule, Rule { selectors, .. }) in sheet.rules.iter().enumerate() {
            for (selector, &target) in selectors.list.slice().iter().zip(&selectors.targets) {
                let entries = match key(selector) {
                    Some(key) => rules.filed.entry(key.to_ascii_lowercase()).or_default(),
                    None => &mut rules.unfiled,
                };
                entries.push(Entry {
                    selector: selector.clone(),
                    ancestors: AncestorHashes::new(selector, quirks),
                    found: Match { target, specificity: selector.specificity(), rule },
                });
            }
        }
        Self { sheet, ..rules }
    }

    /// Adds the element's matches to `found`, and gives how many selectors it tried.
    pub fn find(
        &self,
        element: ElementRef<'_>,
        context: &mut MatchingContext<'_, Simple>,
        found: &mut Vec<Match>,
    ) -> usize {
        if self.sheet.rules.is_empty() {
            return 0;
        }
        let filed = keys(element).filter_map(|key| {
            if key.bytes().any(|byte| byte.is_ascii_uppercase()) {
                self.filed.get(&key.to_ascii_lowercase())
            } else {
                self.filed.get(key)
            }
        });
        let mut tried = 0;
        for entry in filed.flatten().chain(&self.unfiled) {
            tried += 1;
            if matches_selector(&entry.selector, 0, Some(&entry.ancestors), &element, context) {
                found.push(entry.found);
            }
        }
        tried
    }
}

fn keys(element: ElementRef<'_>) -> impl Iterator<Item = &str> {
    let element = element.value();
    let attributes = element.attrs().flat_map(|(name, value)| {
        let words = if matches!(name, "class" | "id") { value } else { "" };
        words.split_ascii_whitespace().chain([name])
    });
    attributes.chain([element.name()])
}

/// The rarest thing that the selector asks of the element itself.
fn key(selector: &Selector<Simple>) -> Option<&str> {
    let ranked = selector.iter().filter_map(|component| match component {
        Component::ID(name) => Some((3, &*name.0)),
        Component::Class(name) => Some((2, &*name.0)),
        Component::LocalName(name) => Some((1, &*name.lower_name.0)),
        Component::AttributeInNoNamespaceExists { local_name, .. }
        | Component::AttributeInNoNamespace { local_name, .. } => Some((0, &*local_name.0)),
        _ => None,
    });
    ranked.max().map(|(_, key)| key).filter(|key| !key.contains(char::is_whitespace) || *key == " ")
}
