//! Word's styles, and the look that they and direct formatting give to text.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::{switch, twips};
use crate::ReadError;
use crate::colour::Rgb;
use crate::office::canvas::Align;
use crate::office::drawing::Palette;
use crate::office::page::Setting;
use crate::office::paint::{
    Ink, LETTER_WIDTH, Paint, hex_colour, is_dingbat_font, named_colour, points, share, tinted,
};
use crate::office::parts::{Part, Parts};
use crate::office::xml::Node;

/// Longer chains of `basedOn` are loops.
const LONGEST_CHAIN: usize = 64;

pub(super) struct Styles<'p> {
    pub palette: Palette<'p>,
    pub settings: Node<'p>,
    by_id: HashMap<&'p str, (Node<'p>, OnceCell<Style<'p>>)>,
    /// The id of the default style of each type.
    defaults: HashMap<&'p str, &'p str>,
    default_look: Look,
    pub default_paragraph: Node<'p>,
    none: Style<'p>,
}

/// A style together with those that it is based on.
#[derive(Default)]
pub(super) struct Style<'p> {
    /// The `w:style` elements, the most basic first.
    pub chain: Vec<Node<'p>>,
    pub look: Look,
}

/// The run properties that bear on sight. `None` leaves one to be inherited.
#[derive(Clone, Copy, Default)]
pub(super) struct Look {
    vanish: Option<bool>,
    /// `Some(None)` is the automatic colour.
    colour: Option<Option<Paint>>,
    text_fill: Option<Paint>,
    outline: Option<Paint>,
    /// Embossed, engraved or shadowed letters show even in the colour of the page.
    relief: Option<bool>,
    shading: Option<Paint>,
    highlight: Option<Paint>,
    points: Option<f32>,
    complex_points: Option<f32>,
    complex: Option<bool>,
    stretch: Option<f32>,
    spacing: Option<f32>,
    raised: Option<f32>,
    fitted_width: Option<f32>,
    dingbats: Option<bool>,
}

impl Look {
    /// This look, with what it leaves open taken from `base`.
    pub fn over(self, base: Self) -> Self {
        Self {
            vanish: self.vanish.or(base.vanish),
            colour: self.colour.or(base.colour),
            text_fill: self.text_fill.or(base.text_fill.filter(|_| self.colour.is_none())),
            outline: self.outline.or(base.outline),
            relief: self.relief.or(base.relief),
            shading: self.shading.or(base.shading),
            highlight: self.highlight.or(base.highlight),
            points: self.points.or(base.points),
            complex_points: self.complex_points.or(base.complex_points),
            complex: self.complex.or(base.complex),
            stretch: self.stretch.or(base.stretch),
            spacing: self.spacing.or(base.spacing),
            raised: self.raised.or(base.raised),
            fitted_width: self.fitted_width.or(base.fitted_width),
            dingbats: self.dingbats.or(base.dingbats),
        }
    }

    pub fn vanishes(&self) -> bool {
        self.vanish == Some(true)
    }

    /// Raised or lowered by more than a page.
    pub fn is_displaced(&self) -> bool {
        self.raised.is_some_and(|points| points.abs() > 800.0)
    }

    pub fn ink(&self, text: &str, automatic: Option<Paint>) -> Ink {
        let is_complex = |letter| matches!(letter, '\u{590}'..='\u{e7f}');
        let complex = self.complex == Some(true)
            || text.chars().find(|it| it.is_alphabetic()).is_some_and(is_complex);
        let points = self.complex_points.filter(|_| complex).or(self.points).unwrap_or(10.0);
        let natural = || text.chars().count() as f32 * points * LETTER_WIDTH;
        let relief = (self.relief == Some(true)).then_some(Paint::Varied { opaque: true });
        Ink {
            fill: self.text_fill.or(self.colour.flatten()).or(automatic),
            edge: relief.or(self.outline).unwrap_or_default(),
            ground: self.highlight.unwrap_or_default().over(self.shading.unwrap_or_default()),
            points,
            stretch: self
                .fitted_width
                .map(|width| width / natural())
                .or(self.stretch)
                .unwrap_or(1.0),
            spacing: self.spacing.unwrap_or(0.0),
            dingbats: self.dingbats == Some(true),
        }
    }
}

impl<'p> Styles<'p> {
    pub fn new(parts: &'p Parts<'p>, main: &'p Part) -> Result<Self, ReadError> {
        let root = parts.related(main, "styles")?.root();
        let defaults = root.all("w:style").filter(|style| style.is_set("w:default"));
        let mut styles = Self {
            palette: Palette::new(parts.related(main, "theme")?, Node::default()),
            settings: parts.related(main, "settings")?.root(),
            by_id: root
                .all("w:style")
                .map(|it| (it.get("w:styleId"), (it, OnceCell::new())))
                .collect(),
            defaults: defaults.map(|it| (it.get("w:type"), it.get("w:styleId"))).collect(),
            default_look: Look::default(),
            default_paragraph: root.child("w:docDefaults").child("w:pPrDefault").child("w:pPr"),
            none: Style::default(),
        };
        styles.default_look =
            styles.look(root.child("w:docDefaults").child("w:rPrDefault").child("w:rPr"));
        Ok(styles)
    }

    /// The style that `reference` names, or else the default one of this type.
    pub fn get(&self, reference: Node<'_>, kind: &str) -> &Style<'p> {
        let named = reference.attribute("w:val").and_then(|id| self.by_id.get(id));
        let Some((node, style)) = named.or_else(|| self.by_id.get(self.defaults.get(kind)?)) else {
            return &self.none;
        };
        style.get_or_init(|| {
            let base =
                |it: &Node<'p>| Some(self.by_id.get(it.child("w:basedOn").attribute("w:val")?)?.0);
            let mut chain: Vec<_> =
                std::iter::successors(Some(*node), base).take(LONGEST_CHAIN).collect();
            chain.reverse();
            let looks = chain.iter().map(|style| self.look(style.child("w:rPr")));
            Style { look: looks.fold(Look::default(), |base, look| look.over(base)), chain }
        })
    }

    /// The look of a run that has these `properties` of its own.
    pub fn run(&self, table: Look, paragraph: Look, properties: Node<'_>) -> Look {
        let character = self.get(properties.child("w:rStyle"), "character").look;
        let mut look = character.over(paragraph).over(table).over(self.default_look);
        // Hidden is a toggle: each kind of style that sets it turns it over.
        let toggles = [table, paragraph, character].iter().filter(|it| it.vanishes()).count();
        look.vanish = Some(if toggles > 0 {
            toggles % 2 == 1 || self.default_look.vanishes()
        } else {
            look.vanishes()
        });
        self.look(properties).over(look)
    }

    pub fn look(&self, properties: Node<'_>) -> Look {
        let mut look = Look::default();
        for property in properties.children() {
            let value = property.get("w:val");
            let length = |unit| points(value, unit).map(|points| points as f32);
            match property.name() {
                "w:vanish" => look.vanish = switch(property),
                "w:color" => {
                    let colour = self
                        .colour(property, ["w:val", "w:themeColor", "w:themeTint", "w:themeShade"]);
                    look.colour = Some(colour.map(Paint::solid));
                }
                "w14:textFill" => look.text_fill = self.palette.paint_in(property),
                "w14:textOutline" => look.outline = self.palette.paint_in(property),
                "w14:glow" | "w14:shadow" => {
                    let drawn = self
                        .palette
                        .colour_in(property)
                        .filter(|_| look.outline.unwrap_or_default() == Paint::Clear);
                    look.outline = drawn.or(look.outline);
                }
                "w:emboss" | "w:imprint" | "w:shadow" => {
                    look.relief = look.relief.max(switch(property))
                }
                "w:shd" => look.shading = self.shading(property),
                "w:highlight" => {
                    look.highlight = Some(highlight(value).map(Paint::solid).unwrap_or_default())
                }
                "w:sz" => look.points = length(0.5),
                "w:szCs" => look.complex_points = length(0.5),
                "w:cs" | "w:rtl" => look.complex = look.complex.max(switch(property)),
                "w:w" => look.stretch = share(value, 100.0).filter(|share| *share > 0.0),
                "w:spacing" => look.spacing = length(0.05),
                "w:position" => look.raised = length(0.5),
                "w:fitText" => look.fitted_width = length(0.05).filter(|width| *width > 0.0),
                "w:rFonts" => look.dingbats = property.attribute("w:ascii").map(is_dingbat_font),
                _ => {}
            }
        }
        look
    }

    /// A colour whose value, theme colour, tint and shade are in the attributes of these names.
    fn colour(&self, node: Node<'_>, [value, theme, tint, shade]: [&str; 4]) -> Option<Rgb> {
        let byte =
            |name| u8::from_str_radix(node.get(name), 16).ok().map(|it| f32::from(it) / 255.0);
        let tint = byte(tint).map(|it| 1.0 - it).or(byte(shade).map(|it| it - 1.0)).unwrap_or(0.0);
        let themed = node.attribute(theme).and_then(|role| self.theme_colour(role));
        let value = node.get(value);
        themed
            .map(|it| tinted(it, tint))
            .or_else(|| hex_colour(value))
            .or_else(|| named_colour(value))
    }

    fn theme_colour(&self, role: &str) -> Option<Rgb> {
        let (key, usual) = match role {
            "background1" => ("bg1", "light1"),
            "background2" => ("bg2", "light2"),
            "text1" => ("t1", "dark1"),
            "text2" => ("t2", "dark2"),
            _ => (role, role),
        };
        let mapped = self.settings.child("w:clrSchemeMapping").attribute(&format!("w:{key}"));
        self.palette.scheme(match mapped.unwrap_or(usual) {
            "light1" => "lt1",
            "light2" => "lt2",
            "dark1" => "dk1",
            "dark2" => "dk2",
            "hyperlink" => "hlink",
            "followedHyperlink" => "folHlink",
            accent => accent,
        })
    }

    /// A `w:shd`: a fill, and over it a pattern that covers some share of it.
    pub fn shading(&self, node: Node<'_>) -> Option<Paint> {
        let fill = self.colour(
            node.present()?,
            ["w:fill", "w:themeFill", "w:themeFillTint", "w:themeFillShade"],
        );
        let covered = match node.get("w:val") {
            "nil" => return Some(Paint::Clear),
            "clear" | "" => return Some(fill.map(Paint::solid).unwrap_or_default()),
            "solid" => 1.0,
            pattern => pattern.strip_prefix("pct").and_then(|it| share(it, 100.0)).unwrap_or(0.4),
        };
        let pattern = self.colour(node, ["w:color", "w:themeColor", "w:themeTint", "w:themeShade"]);
        Some(Paint::solid(pattern.unwrap_or(Rgb::BLACK).over(fill.unwrap_or(Rgb::WHITE), covered)))
    }

    /// Word draws a page colour only where the settings ask for it.
    pub fn page_colour(&self, main: &'p Part, parts: &Parts<'_>) -> Paint {
        let background = main.root().child("w:background");
        if switch(self.settings.child("w:displayBackgroundShape")) != Some(true) {
            return Paint::WHITE;
        }
        let colour =
            self.colour(background, ["w:color", "w:themeColor", "w:themeTint", "w:themeShade"]);
        let drawn =
            background.child("v:background").present().filter(|it| it.child("v:fill").exists());
        let drawn = drawn.map(|shape| super::shapes::legacy_fill(shape, main).paint(parts));
        drawn.or(colour.map(Paint::solid)).unwrap_or_default().over(Paint::WHITE)
    }
}

fn highlight(name: &str) -> Option<Rgb> {
    named_colour(match name {
        "green" => "lime",
        "darkYellow" => "olive",
        "darkGray" => "gray",
        name => name,
    })
}

/// A paragraph's `w:pPr` elements, the nearest first.
pub(super) struct Properties<'p>(pub Vec<Node<'p>>);

impl<'p> Properties<'p> {
    pub fn all(&self, name: &str) -> impl Iterator<Item = Node<'p>> {
        self.0.iter().filter_map(move |properties| properties.child(name).present())
    }

    pub fn get(&self, name: &str) -> Node<'p> {
        self.all(name).next().unwrap_or_default()
    }

    pub fn setting(&self) -> Setting {
        let length = |element, names: &[&str]| {
            self.all(element).find_map(|node| names.iter().find_map(|name| twips(node, name)))
        };
        let spacing =
            self.all("w:spacing").find(|it| it.attribute("w:line").is_some()).unwrap_or_default();
        let (line, rule) =
            (twips(spacing, "w:line").filter(|it| *it != 0.0), spacing.get("w:lineRule"));
        let hanging = length("w:ind", &["w:hanging"]).map(|points| -points);
        Setting {
            indent: length("w:ind", &["w:left", "w:start"]).unwrap_or(0.0),
            first_line: hanging.or(length("w:ind", &["w:firstLine"])).unwrap_or(0.0),
            right_indent: length("w:ind", &["w:right", "w:end"]).unwrap_or(0.0),
            before: length("w:spacing", &["w:before"]).unwrap_or(0.0).max(0.0),
            after: length("w:spacing", &["w:after"]).unwrap_or(0.0).max(0.0),
            leading: line.filter(|_| matches!(rule, "auto" | "")).map(|it| it.abs() / 12.0),
            exact_line: line.filter(|_| rule == "exact").map(f64::abs),
            align: Align::named(self.get("w:jc").get("w:val")),
        }
    }
}
