//! Theme colours, colour changes and fills.

use crate::colour::Rgb;
use crate::office::paint::{Paint, hex_colour, named_colour, relight, share};
use crate::office::parts::Part;
use crate::office::picture::Fill;
use crate::office::xml::Node;

/// Gives colours their meaning.
#[derive(Clone, Copy, Default)]
pub(in crate::office) struct Palette<'p> {
    /// `a:themeElements`.
    theme: Node<'p>,
    /// Maps roles such as `bg1` to the theme's colours.
    map: Node<'p>,
    /// What `phClr` stands for in the theme's fills.
    placeholder: Option<Paint>,
}

impl<'p> Palette<'p> {
    pub fn new(theme: &'p Part, map: Node<'p>) -> Self {
        Self { theme: theme.root().child("a:themeElements"), map, placeholder: None }
    }

    /// A theme colour, by its role or by its own name.
    pub fn scheme(&self, role: &str) -> Option<Rgb> {
        let name = match self.map.attribute(role).unwrap_or(role) {
            "bg1" => "lt1",
            "tx1" => "dk1",
            "bg2" => "lt2",
            "tx2" => "dk2",
            name => name,
        };
        let entry = self.theme.child("a:clrScheme").children().find(|it| it.local_name() == name);
        match (entry.and_then(|entry| Self::default().colour_in(entry)), name) {
            (Some(Paint::Flat(colour, _)), _) => Some(colour),
            (_, "lt1") => Some(Rgb::WHITE),
            (_, "dk1") => Some(Rgb::BLACK),
            _ => None,
        }
    }

    /// The colour that stands directly in `parent`.
    pub fn colour_in(&self, parent: Node<'_>) -> Option<Paint> {
        parent.children().find_map(|node| self.colour(node))
    }

    fn colour(&self, node: Node<'_>) -> Option<Paint> {
        let value = value_of(node);
        let part = |name| share(node.get(name), 100_000.0).unwrap_or(0.0).clamp(0.0, 1.0);
        let mut alpha = 1.0;
        let mut colour = match node.local_name() {
            "srgbClr" => hex_colour(value)?,
            "prstClr" => named_colour(value)?,
            "scrgbClr" => Rgb(["r", "g", "b"].map(|name| gamma(part(name)))),
            "hslClr" => from_hsl(node.number("hue").unwrap_or(0.0), part("sat"), part("lum")),
            "sysClr" => match value {
                "window" | "highlightText" => Rgb::WHITE,
                "windowText" => Rgb::BLACK,
                _ => hex_colour(node.get("lastClr"))?,
            },
            "schemeClr" if value == "phClr" => {
                let Paint::Flat(colour, opacity) = self.placeholder? else { return None };
                alpha = opacity;
                colour
            }
            "schemeClr" => self.scheme(value)?,
            _ => return None,
        };
        for change in node.children() {
            let by = share(value_of(change), 100_000.0).unwrap_or(1.0);
            match change.local_name() {
                // Word's own text effects count transparency, not opacity.
                "alpha" if change.is("w14:alpha") => alpha = 1.0 - by,
                "alpha" => alpha = by,
                "alphaMod" => alpha *= by,
                "alphaOff" => alpha += by,
                name => colour = changed(colour, name, by),
            }
        }
        Some(Paint::Flat(colour, alpha.clamp(0.0, 1.0)))
    }

    /// The fill that stands directly in `parent`, taking a picture as varied.
    pub fn paint_in(&self, parent: Node<'_>) -> Option<Paint> {
        parent.children().find_map(|node| self.paint(node))
    }

    fn paint(&self, fill: Node<'_>) -> Option<Paint> {
        Some(match fill.local_name() {
            "noFill" => Paint::Clear,
            "solidFill" => self.colour_in(fill)?,
            "gradFill" => Paint::blend(fill.first().children().filter_map(|it| self.colour_in(it))),
            "pattFill" => Paint::blend(fill.children().filter_map(|it| self.colour_in(it))),
            "blipFill" => Paint::Varied { opaque: false },
            _ => return None,
        })
    }

    /// The fill that stands directly in `parent`, which is an element of `part`.
    pub fn fill_in(&self, parent: Node<'p>, part: &'p Part) -> Option<Fill<'p>> {
        parent.children().find_map(|node| {
            if node.local_name() != "blipFill" {
                return self.paint(node).map(Fill::Paint);
            }
            let blip = node.child("a:blip");
            let keyed = if blip.child("a:clrChange").exists() { 0.5 } else { 1.0 };
            let opacity = share(blip.child("a:alphaModFix").get("amt"), 100_000.0).unwrap_or(keyed);
            Some(Fill::Picture { name: part.target(blip.get("r:embed")), opacity })
        })
    }

    /// One of the theme's fills, in the colour that `reference` gives it.
    pub fn theme_fill(&self, reference: Node<'_>) -> Option<Paint> {
        let (list, index) = match reference.number::<usize>("idx")? {
            0 | 1000 => return Some(Paint::Clear),
            index @ ..1000 => ("a:fillStyleLst", index - 1),
            index => ("a:bgFillStyleLst", index - 1001),
        };
        let placeholder = self.colour_in(reference);
        let fill = self.theme.child("a:fmtScheme").child(list).children().nth(index);
        fill.and_then(|fill| Self { placeholder, ..*self }.paint(fill)).or(placeholder)
    }
}

fn value_of(node: Node<'_>) -> &str {
    node.attribute("val").unwrap_or(node.get("w14:val"))
}

fn changed(colour: Rgb, change: &str, by: f32) -> Rgb {
    let in_linear_light = |change: &dyn Fn(f32) -> f32| {
        Rgb(colour.0.map(|channel| gamma(change(channel.powf(2.2)).clamp(0.0, 1.0))))
    };
    match change {
        "lum" => relight(colour, |_| by),
        "lumMod" => relight(colour, |old| old * by),
        "lumOff" => relight(colour, |old| old + by),
        "tint" => in_linear_light(&|channel| 1.0 - (1.0 - channel) * by),
        "shade" => in_linear_light(&|channel| channel * by),
        "inv" => Rgb(colour.0.map(|channel| 1.0 - channel)),
        "gray" => Rgb([gamma(colour.luminance()); 3]),
        _ => {
            let mut channels = colour.0;
            for (channel, name) in channels.iter_mut().zip(["red", "green", "blue"]) {
                let linear = channel.powf(2.2);
                *channel = match change.strip_prefix(name) {
                    Some("") => gamma(by),
                    Some("Mod") => gamma(linear * by),
                    Some("Off") => gamma(linear + by),
                    _ => *channel,
                };
            }
            Rgb(channels)
        }
    }
}

fn gamma(linear: f32) -> f32 {
    linear.clamp(0.0, 1.0).powf(1.0 / 2.2)
}

/// The hue counts in 60,000ths of a degree.
fn from_hsl(hue: f32, saturation: f32, lightness: f32) -> Rgb {
    let reach = saturation * lightness.min(1.0 - lightness);
    Rgb([0.0, 8.0, 4.0].map(|start: f32| {
        let step = (start + hue / 1_800_000.0).rem_euclid(12.0);
        lightness - reach * (step - 3.0).min(9.0 - step).clamp(-1.0, 1.0)
    }))
}
