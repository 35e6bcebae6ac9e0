//! Finding the rules that match an element, without trying them all.

use ego_tree::NodeId;
use foldhash::HashMap;
use scraper::ElementRef;
use scraper::selector::Simple;
use selectors::matching::{
    CompoundSelectorMatchingResult, MatchingContext, QuirksMode, matches_compound_selector_from,
    matches_selector,
};
use selectors::parser::{AncestorHashes, Combinator, Component, Selector};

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

pub struct Entry {
    selector: Selector<Simple>,
    ancestors: AncestorHashes,
    found: Match,
    /// In `A ~ B`, how many parts `B` has.
    after_sibling: Option<usize>,
}

/// For a parent and an `A ~ B` selector, the last child asked about and whether one before it is `A`.
/// Without it, each child would search all those before it again.
pub type SiblingCache = HashMap<(NodeId, *const Entry), (NodeId, bool)>;

impl Entry {
    fn matches(
        &self,
        element: ElementRef<'_>,
        context: &mut MatchingContext<'_, Simple>,
        siblings: &mut SiblingCache,
    ) -> bool {
        let (Some(parts), Some(parent)) = (self.after_sibling, element.parent()) else {
            return matches_selector(&self.selector, 0, Some(&self.ancestors), &element, context);
        };
        let own = matches_compound_selector_from(
            &self.selector,
            self.selector.len() - parts,
            context,
            &element,
        );
        if matches!(own, CompoundSelectorMatchingResult::NotMatched) {
            return false;
        }
        let key = (parent.id(), std::ptr::from_ref(self));
        let (asked, mut found) = siblings.get(&key).copied().unwrap_or((parent.id(), false));
        for sibling in element.prev_siblings().filter_map(ElementRef::wrap) {
            found = found || matches_selector(&self.selector, parts + 1, None, &sibling, context);
            if found || sibling.id() == asked {
                break;
            }
        }
        siblings.insert(key, (element.id(), found));
        found
    }
}

fn after_sibling(selector: &Selector<Simple>) -> Option<usize> {
    let mut parts = selector.iter();
    let count = parts.by_ref().count();
    (parts.next_sequence() == Some(Combinator::LaterSibling)).then_some(count)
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
                    after_sibling: after_sibling(selector),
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
        siblings: &mut SiblingCache,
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
            if entry.matches(element, context, siblings) {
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
