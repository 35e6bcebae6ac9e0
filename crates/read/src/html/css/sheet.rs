//! Style sheets, flattened into the rules that apply on a desktop screen.

use cssparser::{
    AtRuleParser, CowRcStr, DeclarationParser, ParseError, Parser, ParserState,
    QualifiedRuleParser, RuleBodyItemParser, RuleBodyParser, StyleSheetParser,
};
use foldhash::HashMap;

use super::colour::data_in;
use super::condition::{media_holds, supports};
use super::selector::Selectors;
use super::value::{self, Value, comma_separated};
use crate::html::style::Style;

/// Matching a selector with more parts than this could take very long, or overflow the stack.
const HEAVIEST_SELECTOR: usize = 500;
const DEEPEST_IMPORT: u8 = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    pub name: String,
    pub value: Vec<Value>,
    pub important: bool,
}

pub struct Rule {
    pub selectors: Selectors,
    pub declarations: Vec<Declaration>,
    /// Its cascade layer. A rule in a greater one wins.
    pub layer: Vec<usize>,
}

/// One step of an animation.
pub struct Keyframe {
    pub is_last: bool,
    pub declarations: Vec<Declaration>,
}

/// The rules of any number of style sheets, in order.
#[derive(Default)]
pub struct Sheet {
    pub rules: Vec<Rule>,
    pub animations: HashMap<String, Vec<Keyframe>>,
    /// The initial values that `@property` gives.
    pub registered: Vec<Declaration>,
    /// Some rule was left out for its size, so the page cannot be judged.
    pub too_tangled: bool,
    /// Each layer's rank, by its outer layers and its name.
    layers: HashMap<(Vec<usize>, String), usize>,
    import_depth: u8,
}

impl Sheet {
    pub fn add(&mut self, css: &str) {
        let mut block = Block { sheet: self, selectors: None, layer: Vec::new(), held: Vec::new() };
        block.read(&mut Parser::new(css));
    }

    /// Adds the sheet in a `data:` URL. Any other is not at hand.
    pub fn import(&mut self, url: &str) {
        let Some(css) = data_in(url) else { return };
        self.too_tangled |= self.import_depth >= DEEPEST_IMPORT;
        if !self.too_tangled {
            self.import_depth += 1;
            self.add(&String::from_utf8_lossy(&css));
            self.import_depth -= 1;
        }
    }

    fn layer_within(&mut self, outer: &[usize], name: &[Value]) -> Vec<usize> {
        let mut names: Vec<String> = name.iter().filter_map(Value::word).map(Into::into).collect();
        if names.is_empty() {
            names.push(self.layers.len().to_string());
        }
        names.into_iter().take(16).fold(outer.to_vec(), |mut path, name| {
            let next = self.layers.len();
            path.push(*self.layers.entry((path.clone(), name)).or_insert(next));
            path
        })
    }
}

/// The declarations of a `style` attribute.
pub fn parse_declarations(css: &str) -> Vec<Declaration> {
    declarations(&mut Parser::new(css))
}

fn declarations(input: &mut Parser<'_>) -> Vec<Declaration> {
    let sheet = &mut Sheet::default();
    let mut block = Block { sheet, selectors: None, layer: Vec::new(), held: Vec::new() };
    RuleBodyParser::new(input, &mut block).for_each(drop);
    block.held
}

/// What stands between two braces, or a whole sheet.
struct Block<'a> {
    sheet: &'a mut Sheet,
    selectors: Option<&'a Selectors>,
    layer: Vec<usize>,
    /// Declarations that are not in a rule yet.
    held: Vec<Declaration>,
}

impl Block<'_> {
    fn read(&mut self, input: &mut Parser<'_>) {
        // As in a browser, what cannot be parsed is skipped.
        if self.selectors.is_some() {
            RuleBodyParser::new(input, self).for_each(drop);
        } else {
            StyleSheetParser::new(input, self).for_each(drop);
        }
        self.end_rule();
    }

    fn read_inner(&mut self, input: &mut Parser<'_>, own: Option<&Selectors>, layer: Vec<usize>) {
        self.end_rule();
        if own.is_some_and(|selectors| selectors.weight > HEAVIEST_SELECTOR) {
            self.sheet.too_tangled = true;
            return;
        }
        let selectors = own.or(self.selectors);
        Block { sheet: self.sheet, selectors, layer, held: Vec::new() }.read(input);
    }

    fn end_rule(&mut self) {
        if let Some(selectors) = self.selectors.filter(|_| !self.held.is_empty()) {
            self.sheet.rules.push(Rule {
                selectors: selectors.clone(),
                declarations: std::mem::take(&mut self.held),
                // A layer's own rules beat those of the layers inside it.
                layer: self.layer.iter().copied().chain([usize::MAX]).collect(),
            });
        }
    }
}

fn keyframes(input: &mut Parser<'_>) -> Vec<Keyframe> {
    let mut frames = Vec::new();
    let mut is_last = false;
    while let Ok(token) = input.next().cloned() {
        match token {
            cssparser::Token::Ident(word) => is_last |= word.eq_ignore_ascii_case("to"),
            cssparser::Token::Percentage { unit_value, .. } => is_last |= unit_value >= 1.0,
            cssparser::Token::CurlyBracketBlock => {
                let body = input.parse_nested_block(|i| Ok::<_, ParseError<()>>(declarations(i)));
                frames.push(Keyframe { is_last, declarations: body.unwrap_or_default() });
                is_last = false;
            }
            _ => {}
        }
    }
    frames
}

impl<'i> DeclarationParser<'i> for Block<'_> {
    type Declaration = ();
    type Error = ();

    fn parse_value(
        &mut self,
        name: CowRcStr<'i>,
        input: &mut Parser<'i>,
        _: &ParserState,
    ) -> Result<(), ParseError<()>> {
        let custom = name.starts_with("--");
        let name = if custom { name.to_string() } else { name.to_ascii_lowercase() };
        let mut value = value::parse(input)?;
        let important = matches!(value.as_slice(), [.., Value::Sign('!'), w] if w.is("important"));
        value.truncate(value.len() - 2 * usize::from(important));
        if custom || name == "initial-value" || Style::tracks(&name) {
            self.held.push(Declaration { name, value, important });
        }
        Ok(())
    }
}

impl<'i> QualifiedRuleParser<'i> for Block<'_> {
    type Prelude = Selectors;
    type QualifiedRule = ();
    type Error = ();

    fn parse_prelude(&mut self, input: &mut Parser<'i>) -> Result<Selectors, ParseError<()>> {
        Selectors::parse(input, self.selectors).ok_or_else(ParseError::unexpected_token)
    }

    fn parse_block(
        &mut self,
        selectors: Selectors,
        _: &ParserState,
        input: &mut Parser<'i>,
    ) -> Result<(), ParseError<()>> {
        self.read_inner(input, Some(&selectors), self.layer.clone());
        Ok(())
    }
}

enum AtRule {
    Scope(Option<Selectors>),
    Other(String, Vec<Value>),
}

impl<'i> AtRuleParser<'i> for Block<'_> {
    type Prelude = AtRule;
    type AtRule = ();
    type Error = ();

    fn parse_prelude(
        &mut self,
        name: CowRcStr<'i>,
        input: &mut Parser<'i>,
    ) -> Result<AtRule, ParseError<()>> {
        if !name.eq_ignore_ascii_case("scope") {
            return Ok(AtRule::Other(name.to_ascii_lowercase(), value::parse(input)?));
        }
        input.expect_parenthesis_block()?;
        let root = input.parse_nested_block(|input| Ok(Selectors::parse(input, self.selectors)))?;
        value::parse(input).map(|_| AtRule::Scope(root))
    }

    fn rule_without_block(&mut self, rule: AtRule, _: &ParserState) -> Result<(), ()> {
        let AtRule::Other(name, prelude) = rule else { return Err(()) };
        match (name.as_str(), prelude.as_slice()) {
            ("layer", names) => {
                comma_separated(names).for_each(|n| drop(self.sheet.layer_within(&self.layer, n)));
            }
            ("import", [Value::Url(url), media @ ..]) if media_holds(media) => {
                self.sheet.import(&url.text);
            }
            ("import", [Value::Text(url), media @ ..]) if media_holds(media) => {
                self.sheet.import(url);
            }
            _ => {}
        }
        Ok(())
    }

    fn parse_block(
        &mut self,
        rule: AtRule,
        _: &ParserState,
        input: &mut Parser<'i>,
    ) -> Result<(), ParseError<()>> {
        let layer = self.layer.clone();
        let (name, prelude) = match rule {
            AtRule::Other(name, prelude) => (name, prelude),
            AtRule::Scope(root) => {
                root.inspect(|root| self.read_inner(input, Some(root), layer));
                return Ok(());
            }
        };
        match (name.as_str(), prelude.as_slice()) {
            ("media", queries) if media_holds(queries) => self.read_inner(input, None, layer),
            ("supports", test) if supports(test) => self.read_inner(input, None, layer),
            // A container is taken to be as large as the window.
            ("container", [Value::Word(_), test @ ..] | test) if media_holds(test) => {
                self.read_inner(input, None, layer);
            }
            ("layer", name) => {
                let layer = self.sheet.layer_within(&layer, name);
                self.read_inner(input, None, layer);
            }
            ("keyframes" | "-webkit-keyframes", [Value::Word(name) | Value::Text(name)]) => {
                self.sheet.animations.insert(name.to_ascii_lowercase(), keyframes(input));
            }
            ("property", [Value::Word(name)]) => {
                let initial = declarations(input).into_iter().find(|d| d.name == "initial-value");
                self.sheet
                    .registered
                    .extend(initial.map(|d| Declaration { name: name.clone(), ..d }));
            }
            _ => {}
        }
        Ok(())
    }
}

impl RuleBodyItemParser<'_, (), ()> for Block<'_> {
    fn parse_declarations(&self) -> bool {
        true
    }

    fn parse_qualified(&self) -> bool {
        self.selectors.is_some()
    }
}
