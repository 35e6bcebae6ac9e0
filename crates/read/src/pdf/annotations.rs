//! What lies on top of a page: form fields, stamps, text boxes and comments.

use std::rc::Rc;

use hayro_interpret::hayro_syntax::content::TypedIter;
use hayro_interpret::hayro_syntax::content::ops::TypedInstruction;
use hayro_interpret::hayro_syntax::object::{self, Array, Dict, Name, Object, Stream};
use hayro_interpret::{Device, RectExt};
use kurbo::{Affine, Rect};

use super::fonts::{EM, Letter};
use super::layers::Layers;
use super::objects::{date_of, text_of};
use super::recorder::Recorder;
use super::scene::{Glyph, Ink, Pen};
use crate::colour::Rgb;
use crate::{Hidden, HiddenReason, Place};

const HIDDEN_OR_NOT_FOR_VIEW: u32 = 1 << 1 | 1 << 5;
const PASSWORD_FIELD: u32 = 1 << 13;
const DEEPEST_FIELD: usize = 16;

pub struct Annotation<'a> {
    dict: Dict<'a>,
    /// In the page's own coordinates.
    pub rect: Rect,
}

/// A stream that draws an annotation.
pub struct Appearance<'a> {
    pub stream: Stream<'a>,
    /// From its coordinates to the page's.
    pub transform: Affine,
    pub bounds: Rect,
}

pub fn on_page<'a>(page: &Dict<'a>) -> Vec<Annotation<'a>> {
    let dicts = page.get::<Array<'a>>("Annots").unwrap_or_default().filter_iter::<Dict<'a>>();
    let rect = |dict: &Dict<'_>| dict.get::<object::Rect>("Rect").map(|rect| rect.to_kurbo());
    dicts.map(|dict| Annotation { rect: rect(&dict).unwrap_or_default(), dict }).collect()
}

impl<'a> Annotation<'a> {
    /// Why a viewer does not draw it.
    pub fn withheld(&self, layers: &Layers) -> Option<HiddenReason> {
        let flags = self.dict.get::<u32>("F").unwrap_or(0);
        if flags & HIDDEN_OR_NOT_FOR_VIEW != 0 || self.is("Popup") {
            return Some(HiddenReason::NotDisplayed);
        }
        let layer = self.dict.get::<Dict<'_>>("OC")?;
        (!layers.shows(&layer)).then_some(HiddenReason::LayerOff)
    }

    /// What the file itself has drawn for it, unless `form` tells viewers to draw fields afresh.
    pub fn appearance(&self, form: &Dict<'_>) -> Option<Appearance<'a>> {
        if form.get::<bool>("NeedAppearances") == Some(true) && self.value().is_some() {
            return None;
        }
        let stream = match self.dict.get::<Dict<'a>>("AP")?.get::<Object<'a>>("N")? {
            Object::Stream(stream) => stream,
            Object::Dict(states) => states.get(self.dict.get::<Name<'_>>("AS")?)?,
            _ => return None,
        };
        let matrix = stream.dict().get::<[f64; 6]>("Matrix").map_or(Affine::IDENTITY, Affine::new);
        let bounds = stream.dict().get::<object::Rect>("BBox")?.to_kurbo();
        let drawn = matrix.transform_rect_bbox(bounds);
        let (across, up) = (self.rect.width() / drawn.width(), self.rect.height() / drawn.height());
        let fit = Affine::translate(-drawn.origin().to_vec2())
            .then_scale_non_uniform(across, up)
            .then_translate(self.rect.origin().to_vec2());
        Some(Appearance { stream, transform: fit * matrix, bounds })
    }

    /// Sets a field's value or a text box's words in its box, as a viewer does for want of an
    /// appearance.
    pub fn typeset(&self, form: &Dict<'_>, to_page: Affine, recorder: &mut Recorder<'_>) {
        let words = || text_of(&self.dict, "Contents").filter(|_| self.is("FreeText"));
        let Some(text) = self.value().or_else(words) else { return };
        let style = self.field("DA").and_then(|field| text_of(&field, "DA"));
        let (size, colour) = pen_of(&style.or_else(|| text_of(form, "DA")).unwrap_or_default());
        // Size 0 asks for text that fits the box.
        let fitting = (1.6 * self.rect.area() / text.chars().count() as f64).sqrt();
        let size = if size > 0.0 { size } else { fitting.min(self.rect.height()).min(12.0) };
        let advance = 0.45 * size;

        recorder.push_clip_rect(&to_page.transform_rect_bbox(self.rect));
        let first = recorder.scene.glyphs.len();
        let has_room_for_lines = self.rect.height() > 2.0 * size;
        let inset = if has_room_for_lines { size } else { self.rect.height() / 2.0 + 0.3 * size };
        let (mut x, mut y) = (self.rect.x0, self.rect.y1 - inset);
        for word in text.split_inclusive(char::is_whitespace) {
            let end = x + advance * word.chars().count() as f64;
            if has_room_for_lines && x > self.rect.x0 && end > self.rect.x1 {
                (x, y) = (self.rect.x0, y - 1.15 * size);
            }
            for letter in word.chars() {
                let letter = Rc::new(Letter::unshaped(letter.into(), 0.45 * EM));
                let transform = to_page * Affine::scale(size / EM).then_translate((x, y).into());
                recorder.scene.glyphs.push(Glyph::new(letter, transform));
                x += advance;
            }
            if has_room_for_lines && word.ends_with(['\r', '\n']) && word.len() > 1 {
                (x, y) = (self.rect.x0, y - 1.15 * size);
            }
        }
        recorder.end_run(first, Pen::Fill, Ink::Flat { colour, alpha: 1.0 }, false);
        recorder.pop_clip();
    }

    /// What it holds besides the text that was `drawn` for it.
    pub fn asides(&self, drawn: &str, place: &Place) -> Vec<Hidden> {
        let squeezed = |text: &str| text.split_whitespace().collect::<String>().to_lowercase();
        let drawn = squeezed(drawn);
        let aside = |text: Option<String>, reason| {
            let text = text.filter(|text| !drawn.contains(&squeezed(text)))?;
            Some(Hidden::new(text, reason, place.clone()))
        };
        let contents = text_of(&self.dict, "Contents").filter(|_| !self.is("Popup"));
        let note = if self.is("Link") || self.is("Widget") {
            aside(contents, HiddenReason::AlternativeText)
        } else {
            let (author, date) = (text_of(&self.dict, "T"), date_of(&self.dict, "M"));
            aside(contents, HiddenReason::Comment).map(|note| Hidden { author, date, ..note })
        };
        let value = aside(self.value(), HiddenReason::NotDisplayed);
        let tooltip = aside(text_of(&self.dict, "TU"), HiddenReason::AlternativeText);
        [note, value, tooltip].into_iter().flatten().collect()
    }

    /// The description of the file that is pinned here.
    pub fn attachment(&self) -> Option<Dict<'a>> {
        self.dict.get("FS")
    }

    fn is(&self, subtype: &str) -> bool {
        self.dict.get::<Name<'_>>("Subtype").is_some_and(|name| *name == *subtype.as_bytes())
    }

    fn value(&self) -> Option<String> {
        let flags = self.field("Ff").and_then(|field| field.get::<u32>("Ff")).unwrap_or(0);
        text_of(&self.field("V")?, "V").filter(|_| self.is("Widget") && flags & PASSWORD_FIELD == 0)
    }

    /// The field, this one or one above it, that has `key`.
    fn field(&self, key: &str) -> Option<Dict<'a>> {
        std::iter::successors(Some(self.dict.clone()), |field| field.get("Parent"))
            .take(DEEPEST_FIELD)
            .find(|field| field.contains_key(key))
    }
}

/// The size and colour in a style such as `/Helv 10 Tf 0 g`.
fn pen_of(style: &str) -> (f64, Rgb) {
    let (mut size, mut colour) = (0.0, Rgb::BLACK);
    let mut instructions = TypedIter::new(style.as_bytes());
    while let Some(instruction) = instructions.next() {
        match instruction {
            TypedInstruction::TextFont(font) => size = font.1.as_f64(),
            TypedInstruction::NonStrokeColorDeviceGray(grey) => colour = Rgb([grey.0.as_f32(); 3]),
            TypedInstruction::NonStrokeColorDeviceRgb(rgb) => {
                colour = Rgb([rgb.0, rgb.1, rgb.2].map(|channel| channel.as_f32()));
            }
            TypedInstruction::NonStrokeColorCmyk(cmyk) => {
                let light = |ink: object::Number| (1.0 - ink.as_f32()) * (1.0 - cmyk.3.as_f32());
                colour = Rgb([cmyk.0, cmyk.1, cmyk.2].map(light));
            }
            _ => {}
        }
    }
    (size, colour)
}
