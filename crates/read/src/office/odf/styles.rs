//! OpenDocument's styles.

use foldhash::HashMap;

use crate::office::paint::{Ink, Paint, hex_colour, is_dingbat_font, points, share};
use crate::office::picture::Fill;
use crate::office::xml::Node;

/// Longer chains of parents are loops.
const LONGEST_CHAIN: usize = 32;

pub(in crate::office) struct Styles<'p> {
    /// By family, or by element for those that have none, and by name.
    named: HashMap<(&'p str, &'p str), Node<'p>>,
    /// `styles.xml`.
    pub common: Node<'p>,
}

/// A style and its ancestors, the nearest first.
pub(in crate::office) struct Chain<'p>(pub Vec<Node<'p>>);

/// How text is drawn.
#[derive(Clone, Copy, Default)]
pub(in crate::office) struct Look {
    pub ink: Ink,
    pub undisplayed: bool,
}

impl<'p> Styles<'p> {
    /// `own` is the file whose automatic styles count.
    pub fn new(common: Node<'p>, own: Node<'p>) -> Self {
        let automatic = own.child("office:automatic-styles");
        let key = |style: Node<'p>| {
            let family = if style.name().starts_with("number:") { "number" } else { style.name() };
            let name = style.attribute("style:name").unwrap_or(style.get("draw:name"));
            ((style.attribute("style:family").unwrap_or(family), name), style)
        };
        Self {
            named: common
                .child("office:styles")
                .children()
                .chain(automatic.children())
                .map(key)
                .collect(),
            common,
        }
    }

    pub fn get(&self, family: &str, name: &str) -> Node<'p> {
        self.named.get(&(family, name)).copied().unwrap_or_default()
    }

    /// Without the family's default style.
    pub fn lineage(&self, family: &str, name: &str) -> Chain<'p> {
        let find = |name: &str| self.get(family, name).present().filter(|_| !name.is_empty());
        let parent = |style: &Node<'p>| find(style.get("style:parent-style-name"));
        Chain(std::iter::successors(find(name), parent).take(LONGEST_CHAIN).collect())
    }

    pub fn chain(&self, family: &str, name: &str) -> Chain<'p> {
        let mut chain = self.lineage(family, name);
        chain.0.push(self.get(family, ""));
        chain
    }

    /// The area fill that the nearest of the styles which has one sets.
    pub fn fill(&self, chain: &Chain<'p>) -> Fill<'p> {
        let areas = chain.0.iter().flat_map(|style| style.children());
        let areas: Vec<_> = areas.filter(|it| !it.is("style:text-properties")).collect();
        let get = |name| areas.iter().find_map(|it| it.attribute(name)).unwrap_or_default();
        let colour = |text| hex_colour(text).map(Paint::solid).unwrap_or_default();
        let clearness = share(get("style:background-transparency"), 1.0).unwrap_or(0.0);
        let opacity = share(get("draw:opacity"), 1.0).unwrap_or(1.0 - clearness);
        let decides = |it: &&Node<'p>| {
            it.attribute("draw:fill")
                .or(it.attribute("fo:background-color"))
                .or(it.first().attribute("xlink:href"))
                .is_some()
        };
        let Some(area) = areas.iter().find(decides) else { return Fill::default() };
        let paint = match (
            area.get("draw:fill"),
            area.child("style:background-image").attribute("xlink:href"),
        ) {
            (_, Some(name)) => return Fill::Picture { name, opacity },
            ("bitmap", _) => {
                let name =
                    self.get("draw:fill-image", get("draw:fill-image-name")).get("xlink:href");
                return Fill::Picture { name, opacity };
            }
            ("gradient", _) => {
                let gradient = self.get("draw:gradient", get("draw:fill-gradient-name"));
                Paint::blend(
                    ["draw:start-color", "draw:end-color"].map(|it| colour(gradient.get(it))),
                )
            }
            ("solid", _) if !get("draw:fill-color").is_empty() => colour(get("draw:fill-color")),
            ("none", _) => Paint::Clear,
            _ => colour(area.get("fo:background-color")),
        };
        Fill::Paint(paint.faded(opacity))
    }
}

impl<'p> Chain<'p> {
    /// An attribute of the styles or of their properties, empty where none has it.
    pub fn get(&self, name: &str) -> &'p str {
        let mut nodes =
            self.0.iter().flat_map(|style| std::iter::once(*style).chain(style.children()));
        nodes.find_map(|node| node.attribute(name)).unwrap_or_default()
    }

    pub fn length(&self, name: &str) -> Option<f64> {
        points(self.get(name), 1.0)
    }

    /// The look of text in this style, inside text that has the `outer` look.
    pub fn look(&self, outer: Look) -> Look {
        self.0
            .iter()
            .rev()
            .fold(outer, |look, style| look.with(style.child("style:text-properties")))
    }
}

impl Look {
    fn with(mut self, properties: Node<'_>) -> Self {
        let ink = &mut self.ink;
        for (name, value) in properties.attributes() {
            match name {
                "fo:color" => ink.fill = hex_colour(value).map(Paint::solid),
                "fo:background-color" => {
                    ink.ground = hex_colour(value).map(Paint::solid).unwrap_or_default()
                }
                "fo:font-size" if value.ends_with('%') => {
                    ink.points *= share(value, 1.0).unwrap_or(1.0)
                }
                "fo:font-size" => {
                    ink.points = points(value, 1.0).map_or(ink.points, |it| it as f32)
                }
                "style:text-scale" => ink.stretch = share(value, 100.0).unwrap_or(1.0),
                "fo:letter-spacing" => ink.spacing = points(value, 1.0).unwrap_or(0.0) as f32,
                "style:font-name" | "fo:font-family" => ink.dingbats = is_dingbat_font(value),
                "text:display" => {
                    self.undisplayed = value == "none"
                        || value == "condition" && is_true(properties.get("text:condition"))
                }
                _ => {}
            }
        }
        let raised = properties.get("style:text-position").split_whitespace().nth(1);
        ink.points *=
            raised.and_then(|size| share(size, 100.0)).filter(|it| *it < 0.5).unwrap_or(1.0);
        if properties.is_set("style:use-window-font-color") {
            ink.fill = None;
        }
        if let Some(opacity) =
            share(properties.get("loext:opacity"), 1.0).filter(|it| *it > 0.0 || ink.fill.is_some())
        {
            ink.fill = ink.fill.map(|fill| fill.faded(opacity));
        }
        self
    }
}

/// Whether a condition that hides text may hold. Only a plain "no" is known not to.
pub(super) fn is_true(condition: &str) -> bool {
    !matches!(condition.trim_start_matches("ooow:").to_lowercase().as_str(), "" | "0" | "false")
}
