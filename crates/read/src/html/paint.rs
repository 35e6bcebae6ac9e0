//! Whether text in a given style leaves a mark that a person can read.

use super::css::colour::{Image, Rgba};
use super::effects::{Blend, Filter};
use super::style::{Display, Strike, Style};
use crate::HiddenReason;
use crate::colour::{Rgb, SMALLEST_LEGIBLE_POINTS};

const POINTS_A_PIXEL: f32 = 0.75;

/// Below this opacity, text is lost whatever is behind it.
const FAINTEST_OPACITY: f32 = 0.04;

/// Blurred by more than this share of its size, text is a smudge.
const MOST_BLUR: f32 = 0.3;

/// Letters that are pulled together by more than this share of their size pile up in one spot.
const TIGHTEST_SPACING: f32 = 0.4;

/// Struck through by a line thicker than this share of their size, letters are blacked out.
const THICKEST_STRIKE: f32 = 0.5;

const MOST_BACKDROP_COLOURS: usize = 16;
const DARK_CANVAS: Rgb = Rgb([0.07; 3]);

/// The colours that may be behind a text. It has none where a picture makes them unknown.
#[derive(Clone, Debug)]
pub struct Backdrop(Vec<Rgb>);

/// What an element and all around it do to whatever is painted inside it.
#[derive(Clone, Debug)]
pub struct Paint {
    pub backdrop: Backdrop,
    /// The layers of its own background, from the bottom one up.
    layers: Vec<Image>,
    filter: Filter,
    blend: Blend,
    scale: f32,
    shows_back: bool,
    /// The thickest solid line through its text, in pixels.
    strike: f32,
    /// A background that shows through the letters.
    letter_fill: Vec<Image>,
    /// Why nothing inside it is drawn.
    gone: Option<HiddenReason>,
    inks: Vec<Rgba>,
    /// Why its own text is not seen, whatever is behind it.
    pub undrawn: Option<HiddenReason>,
    /// Whether its own text stands out from its ancestors' backgrounds.
    pub stands_out: bool,
}

/// How an element's box is drawn.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Medium {
    Html,
    /// The root element, whose colour scheme decides the window's colour.
    Root,
    SvgText,
    SvgShape,
}

impl Default for Paint {
    fn default() -> Self {
        Self {
            backdrop: Backdrop(vec![Rgb::WHITE]),
            layers: Vec::new(),
            filter: Filter::default(),
            blend: Blend::Normal,
            scale: 1.0,
            shows_back: false,
            strike: 0.0,
            letter_fill: Vec::new(),
            gone: None,
            inks: Vec::new(),
            undrawn: None,
            stands_out: true,
        }
    }
}

impl Paint {
    /// `boxed` says that the element has a box of its own, which a plain inline one has not.
    pub fn inside(&self, style: &Style, medium: Medium, boxed: bool) -> Self {
        let mut paint = self.clone();
        paint.gone = self.gone.or(why_gone(style, boxed));
        paint.scale *= style.zoom.unwrap_or(1.0);
        paint.layers = Vec::new();
        if style.display != Display::Contents {
            paint.filter = self.filter.after(style.filter);
            paint.filter.opacity *= 1.0 - style.transparency;
            paint.blend = if style.blend == Blend::Normal { self.blend } else { style.blend };
            paint.layers = own_layers(style, medium);
        }
        if boxed {
            let transform = style.whole_transform();
            paint.scale *= transform.least_scale();
            paint.shows_back ^= transform.shows_back;
            if paint.shows_back && style.hides_back {
                paint.gone = paint.gone.or(Some(HiddenReason::NotDisplayed));
            }
        }
        let Strike { is_drawn, thickness, colour } = style.strike;
        if is_drawn && colour.unwrap_or(style.text.colour).alpha > 1.0 - FAINTEST_OPACITY {
            paint.strike =
                paint.strike.max(thickness.pixels + thickness.share * style.text.font_size);
        }
        if style.background.fills_text {
            paint.letter_fill = std::mem::take(&mut paint.layers);
        }
        if medium == Medium::Root && style.text.dark_scheme {
            paint.backdrop = Backdrop(vec![DARK_CANVAS]);
        }
        paint.backdrop = paint.laid_over(&paint.backdrop);
        paint.inks = paint.inks(style, medium);
        paint.undrawn = paint.gone.or_else(|| paint.why_undrawn(style));
        paint.stands_out = paint.legible_on(&paint.backdrop);
        paint
    }

    pub fn has_background(&self) -> bool {
        self.gone.is_none() && !self.layers.is_empty() && self.filter.opacity >= FAINTEST_OPACITY
    }

    /// Whether nothing can be read through its background.
    pub fn is_opaque(&self) -> bool {
        let solid = |alpha: f32| alpha * self.filter.opacity > 1.0 - FAINTEST_OPACITY;
        let layer_is_solid = |layer: &Image| match layer {
            Image::Colours(colours) => colours.iter().all(|colour| solid(colour.alpha)),
            Image::Unknown { opaque } | Image::Absent { opaque } => *opaque && solid(1.0),
        };
        self.blend == Blend::Normal && self.scale >= 1.0 && self.layers.iter().any(layer_is_solid)
    }

    /// What is seen once its background is painted over `below`.
    pub fn laid_over(&self, below: &Backdrop) -> Backdrop {
        self.layers.iter().fold(below.clone(), |Backdrop(below), layer| {
            let colours = match layer {
                Image::Colours(colours) => colours,
                Image::Unknown { .. } => return Backdrop(Vec::new()),
                Image::Absent { .. } => return Backdrop(below),
            };
            let hides_picture = below.is_empty() && colours.iter().all(|colour| colour.alpha > 0.9);
            let below = if hides_picture { vec![Rgb([0.5; 3])] } else { below };
            let mixed =
                below.iter().flat_map(|below| colours.iter().map(|top| self.mix(*top, *below)));
            let mut mixed: Vec<Rgb> = mixed.take(MOST_BACKDROP_COLOURS).collect();
            mixed.dedup();
            Backdrop(mixed)
        })
    }

    pub fn legible_on(&self, Backdrop(colours): &Backdrop) -> bool {
        let legible =
            |below: &Rgb| self.inks.iter().any(|ink| self.mix(*ink, *below).legible_on(*below));
        colours.is_empty() || self.filter.casts_shadow || colours.iter().any(legible)
    }

    fn mix(&self, top: Rgba, below: Rgb) -> Rgb {
        self.blend
            .mix(self.filter.tint(top.rgb), below)
            .over(below, top.alpha * self.filter.opacity)
    }

    /// Every colour that the letters are drawn in.
    fn inks(&self, style: &Style, medium: Medium) -> Vec<Rgba> {
        let text = &style.text;
        if medium == Medium::SvgText {
            return vec![svg_fill(style), text.svg_stroke];
        }
        let mut inks = vec![text.fill_colour.unwrap_or(text.colour)];
        inks.extend((text.stroke_width > 0.0).then(|| text.stroke_colour.unwrap_or(text.colour)));
        inks.extend(&text.shadows);
        for layer in &self.letter_fill {
            match layer {
                Image::Colours(colours) => inks.extend(colours),
                Image::Unknown { .. } => inks.extend([Rgba::BLACK, Rgba::WHITE]),
                Image::Absent { .. } => {}
            }
        }
        inks
    }

    fn why_undrawn(&self, style: &Style) -> Option<HiddenReason> {
        let size = style.text.font_size;
        if !style.text.visible || style.text.masked {
            Some(HiddenReason::NotDisplayed)
        } else if size * self.scale * POINTS_A_PIXEL < SMALLEST_LEGIBLE_POINTS {
            Some(HiddenReason::TooSmall)
        } else if self.inks.iter().all(|ink| ink.alpha * self.filter.opacity < FAINTEST_OPACITY)
            || self.filter.blur > size * MOST_BLUR
        {
            Some(HiddenReason::Transparent)
        } else {
            (-style.text.letter_spacing > size * TIGHTEST_SPACING
                || self.strike > size * THICKEST_STRIKE)
                .then_some(HiddenReason::Covered)
        }
    }
}

fn why_gone(style: &Style, boxed: bool) -> Option<HiddenReason> {
    if style.display == Display::None || style.skips_content && boxed {
        Some(HiddenReason::NotDisplayed)
    } else if style.display == Display::Contents {
        None
    } else if style.clip_path_is_empty || style.clip_is_empty && style.is_out_of_flow() {
        Some(HiddenReason::Clipped)
    } else {
        style.mask_is_clear.then_some(HiddenReason::Transparent)
    }
}

fn own_layers(style: &Style, medium: Medium) -> Vec<Image> {
    let background = &style.background;
    let colour = if medium == Medium::SvgShape { Some(svg_fill(style)) } else { background.colour };
    let flat =
        |colour: Option<Rgba>| colour.filter(|c| c.alpha > 0.0).map(|c| Image::Colours(vec![c]));
    let images = background.images.iter().rev().filter(|_| !background.images_are_slivers).cloned();
    let layers = flat(colour).into_iter().chain(images).chain(flat(background.inner_shadow));
    layers.filter(|_| style.text.visible).collect()
}

fn svg_fill(style: &Style) -> Rgba {
    Rgba { alpha: style.text.svg_fill.alpha * style.text.svg_fill_opacity, ..style.text.svg_fill }
}
