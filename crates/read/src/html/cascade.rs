//! The cascade: from the rules that match an element to its style.

use std::cmp::Reverse;
use std::rc::Rc;
use std::sync::LazyLock;

use foldhash::HashMap;
use html5ever::LocalName;
use precomputed_hash::PrecomputedHash;
use scraper::ElementRef;
use selectors::bloom::BloomFilter;
use selectors::matching::{
    MatchingContext, MatchingForInvalidation, MatchingMode, NeedsSelectorFlags, QuirksMode,
    SelectorCaches,
};

use super::attributes::presentation;
use super::css::colour::Rgba;
use super::css::length::Length;
use super::css::selector::Target;
use super::css::sheet::{Declaration, Sheet, parse_declarations};
use super::css::value::{Value, single};
use super::css::variables::Variables;
use super::paint::{Medium, Paint};
use super::properties::{Assignment, INITIAL};
use super::rules::{Match, Rules, SiblingCache};
use super::style::{Display, Overflow, Style};
use crate::ReadError;

/// Selector tests allowed for any page, and for each of its elements, so that time stays linear.
const TESTS_A_PAGE: usize = 20_000_000;
const TESTS_AN_ELEMENT: usize = 1000;

static BROWSER: LazyLock<Rules> = LazyLock::new(|| {
    let mut sheet = Sheet::default();
    sheet.add(include_str!("browser.css"));
    Rules::new(sheet, QuirksMode::NoQuirks)
});

/// An element's style and what follows from it. Elements that are styled alike share one.
#[derive(Default)]
pub struct Look {
    id: usize,
    pub style: Style,
    pub paint: Paint,
    /// It has a box with a size, which a plain inline element has not.
    pub boxed: bool,
}

/// The looks of an element and of the boxes generated at its start and end.
#[derive(Clone, Default)]
pub struct Looks {
    pub own: Rc<Look>,
    pub before: Option<Rc<Look>>,
    pub after: Option<Rc<Look>>,
}

/// All that an element's style depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Inputs<'a> {
    parent: usize,
    medium: Medium,
    browser: Vec<Match>,
    page: Vec<Match>,
    /// Not empty strings, which `memcmp` is slow to compare: they point at no memory.
    presentation: Option<String>,
    inline: Option<&'a str>,
}

pub struct Cascade<'a> {
    rules: Rules,
    quirks: QuirksMode,
    ancestors: Box<BloomFilter>,
    /// What the open elements put in `ancestors`, and where each one's share starts.
    hashes: Vec<u32>,
    hash_starts: Vec<usize>,
    /// The matches of the last element, kept for their memory.
    spare: (Vec<Match>, Vec<Match>),
    caches: SelectorCaches,
    siblings: SiblingCache,
    variables: Variables,
    known: HashMap<Inputs<'a>, Looks>,
    next_id: usize,
    tests_left: usize,
}

impl<'a> Cascade<'a> {
    pub fn new(sheet: Sheet, quirks: QuirksMode) -> Self {
        Self {
            rules: Rules::new(sheet, quirks),
            quirks,
            ancestors: Box::default(),
            hashes: Vec::new(),
            hash_starts: Vec::new(),
            spare: Default::default(),
            caches: SelectorCaches::default(),
            siblings: SiblingCache::default(),
            variables: Variables::default(),
            known: HashMap::default(),
            next_id: 0,
            tests_left: TESTS_A_PAGE,
        }
    }

    /// Styles an element. Those inside it follow, and then [`Cascade::leave`].
    pub fn enter(
        &mut self,
        element: ElementRef<'a>,
        parent: &Look,
        medium: Medium,
    ) -> Result<Looks, ReadError> {
        let (mut browser, mut page) = std::mem::take(&mut self.spare);
        browser.clear();
        page.clear();
        let mut inputs = Inputs {
            parent: parent.id,
            medium,
            browser,
            page,
            presentation: Some(presentation(element, self.quirks == QuirksMode::Quirks))
                .filter(|css| !css.is_empty()),
            inline: super::attribute(element, "style"),
        };
        let mut context = MatchingContext::new(
            MatchingMode::Normal,
            Some(&self.ancestors),
            &mut self.caches,
            self.quirks,
            NeedsSelectorFlags::No,
            MatchingForInvalidation::No,
        );
        BROWSER.find(element, &mut context, &mut self.siblings, &mut inputs.browser);
        let tests = self.rules.find(element, &mut context, &mut self.siblings, &mut inputs.page);
        self.tests_left = (self.tests_left + TESTS_AN_ELEMENT)
            .checked_sub(tests)
            .filter(|_| !self.rules.sheet.too_tangled)
            .ok_or_else(|| ReadError::damaged("its styles are too tangled to work out"))?;
        self.hash_starts.push(self.hashes.len());
        // An element with none inside it is nobody's ancestor.
        if element.child_elements().next().is_some() {
            for_each_hash(element, |hash| {
                self.ancestors.insert_hash(hash);
                self.hashes.push(hash);
            });
        }
        if let Some(looks) = self.known.get(&inputs) {
            self.spare = (inputs.browser, inputs.page);
            return Ok(looks.clone());
        }
        let own = self.look(&inputs, Target::Element, parent);
        let [before, after] = [Target::Before, Target::After].map(|target| {
            let styled = inputs.page.iter().any(|found| found.target == target);
            let look = styled.then(|| self.look(&inputs, target, &own));
            look.filter(|look| look.style.content.is_some())
        });
        let looks = Looks { own, before, after };
        self.known.insert(inputs, looks.clone());
        Ok(looks)
    }

    pub fn leave(&mut self) {
        let start = self.hash_starts.pop().unwrap_or(0);
        self.hashes.drain(start..).for_each(|hash| self.ancestors.remove_hash(hash));
    }

    fn look(&mut self, inputs: &Inputs<'_>, target: Target, parent: &Look) -> Rc<Look> {
        let own = |css: Option<&str>| {
            css.filter(|_| target == Target::Element).map(parse_declarations).unwrap_or_default()
        };
        let (presentation, inline) = (own(inputs.presentation.as_deref()), own(inputs.inline));
        let sheet = &self.rules.sheet;
        let is_root = inputs.medium == Medium::Root && target == Target::Element;
        let registered = if is_root { sheet.registered.as_slice() } else { &[] };
        let mut normal: Vec<&Declaration> = registered.iter().chain(&presentation).collect();
        normal.extend(in_order(sheet, &inputs.page, target, false));
        normal.extend(inline.iter().filter(|declaration| !declaration.important));
        let mut important = in_order(sheet, &inputs.page, target, true);
        important.extend(inline.iter().filter(|declaration| declaration.important));

        let mut unset = parent.style.inherited();
        let custom = normal.iter().chain(&important).filter(|d| d.name.starts_with("--"));
        let custom: Vec<_> = custom.map(|d| (d.name.as_str(), d.value.as_slice())).collect();
        unset.text.variables = self.variables.declare(unset.text.variables, &custom);
        let mut computer = Computer {
            variables: &mut self.variables,
            parent: &parent.style,
            lenient: self.quirks == QuirksMode::Quirks
                || matches!(inputs.medium, Medium::SvgText | Medium::SvgShape),
            unset,
        };
        let defaults = in_order(&BROWSER.sheet, &inputs.browser, target, false);
        let mut style = computer.compute(&[&defaults, &normal, &important]);
        if let Some(frame) = resting_frame(sheet, &style) {
            let frame: Vec<_> = frame.iter().collect();
            style = computer.compute(&[&defaults, &normal, &frame, &important]);
        }
        if is_root {
            style.text.root_font_size = style.text.font_size;
            if style.text.dark_scheme && !normal.iter().chain(&important).any(|d| d.name == "color")
            {
                style.text.colour = Rgba::WHITE;
            }
        }
        if parent.style.display == Display::Grid
            && parent.style.flattens_items
            && style.height.overflow != Overflow::Visible
        {
            style.height.most = Some(Length::ZERO);
        }
        let boxed = match style.display {
            Display::Contents => false,
            Display::Inline => {
                style.is_out_of_flow() || style.floats || parent.style.lays_out_items()
            }
            _ => true,
        };
        self.next_id += 1;
        let paint = parent.paint.inside(&style, inputs.medium, boxed);
        Rc::new(Look { id: self.next_id, style, paint, boxed })
    }
}

/// The matching rules' declarations, weakest first.
fn in_order<'s>(
    sheet: &'s Sheet,
    matches: &[Match],
    target: Target,
    important: bool,
) -> Vec<&'s Declaration> {
    let matches = matches.iter().filter(|found| found.target == target);
    let mut rules: Vec<_> = matches.filter_map(|m| Some((m, sheet.rules.get(m.rule)?))).collect();
    if important {
        rules.sort_by_key(|(found, rule)| (Reverse(&rule.layer), found.specificity, found.rule));
    } else {
        rules.sort_by_key(|(found, rule)| (&rule.layer, found.specificity, found.rule));
    }
    let declarations = rules.into_iter().flat_map(|(_, rule)| &rule.declarations);
    declarations.filter(|declaration| declaration.important == important).collect()
}

/// The step that an animation ends on, or never leaves.
fn resting_frame<'s>(sheet: &'s Sheet, style: &Style) -> Option<&'s [Declaration]> {
    let frames = style.animation.words.iter().find_map(|word| sheet.animations.get(word))?;
    let last = frames.iter().rfind(|frame| frame.is_last)?;
    let is_still = frames.len() > 1 && frames.iter().all(|f| f.declarations == last.declarations);
    (style.animation.stays_at_end || is_still).then_some(&last.declarations)
}

struct Computer<'a> {
    variables: &'a mut Variables,
    parent: &'a Style,
    unset: Style,
    lenient: bool,
}

impl Computer<'_> {
    /// Applies groups of declarations, weakest first. The first group is the browser's own.
    fn compute(&mut self, groups: &[&[&Declaration]]) -> Style {
        let mut style = self.unset.clone();
        for first in [true, false] {
            let declarations =
                groups.iter().copied().flatten().filter(|d| !d.name.starts_with("--"));
            for declaration in declarations {
                // `all` resets the properties of both rounds.
                if Style::comes_first(&declaration.name) == first || declaration.name == "all" {
                    let before = style.text.clone();
                    self.apply(
                        &mut style,
                        declaration,
                        groups.first().copied().unwrap_or_default(),
                    );
                    if declaration.name == "all" && !first {
                        (style.text.colour, style.text.font_size) =
                            (before.colour, before.font_size);
                    }
                }
            }
        }
        style
    }

    fn apply(&mut self, style: &mut Style, declaration: &Declaration, defaults: &[&Declaration]) {
        let uses_variable = declaration.value.iter().any(Value::uses_variable);
        let filled = uses_variable.then(|| {
            self.variables.substitute(&declaration.value, style.text.variables).unwrap_or_default()
        });
        let value = filled.as_ref().unwrap_or(&declaration.value);
        let reverted;
        let copied = match single(value).and_then(Value::word) {
            Some("inherit") => Some(self.parent),
            Some("initial") => Some(&*INITIAL),
            Some("unset") => Some(&self.unset),
            Some("revert" | "revert-layer") => {
                reverted = self.compute(&[defaults]);
                Some(&reverted)
            }
            _ => None,
        };
        let assignment = Assignment { value, copied, parent: self.parent, lenient: self.lenient };
        if style.assign(&declaration.name, assignment).is_none() && uses_variable {
            // It was too late to fall back on a weaker declaration.
            style.assign(&declaration.name, Assignment { copied: Some(&self.unset), ..assignment });
        }
    }
}

/// The hashes by which a selector can tell at once that it needs an ancestor that is not there.
fn for_each_hash(element: ElementRef<'_>, mut take: impl FnMut(u32)) {
    let element = element.value();
    take(element.name.local.precomputed_hash());
    take(element.name.ns.precomputed_hash());
    for (name, value) in element.attrs() {
        match name {
            "id" => take(LocalName::from(value).precomputed_hash()),
            "class" => value
                .split_ascii_whitespace()
                .for_each(|c| take(LocalName::from(c).precomputed_hash())),
            _ => {}
        }
    }
}
