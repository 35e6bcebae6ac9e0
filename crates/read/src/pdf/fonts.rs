//! What each glyph says and what it draws, worked out once.

use std::rc::Rc;
use std::sync::{Arc, mpsc};

use foldhash::{HashMap, HashMapExt};
use hayro_font::{CharCode, FontCache, FontGlyph, StandardFont};
use hayro_interpret::font::{FontQuery, Glyph, GlyphId, GlyphRun, OutlineGlyph, Type3Glyph};
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::{
    BlendMode, CacheKey, ClipPath, Device, DrawMode, DrawProps, Image, ImageDrawProps,
    InterpreterSettings, Paint, SoftMask,
};
use kurbo::{Affine, BezPath, ParamCurve, Rect, Shape};
use skrifa::MetadataProvider;
use unicode_normalization::UnicodeNormalization;

/// Glyph units to the em.
pub const EM: f64 = 1000.0;

/// Stands for a glyph whose font does not say which letter it is.
pub const UNKNOWN: &str = "\u{fffd}";

/// One glyph of one font, in glyph units.
#[derive(Clone, Default)]
pub struct Letter {
    pub text: String,
    /// What the file says that the glyph is, where it plainly draws something else.
    pub claim: Option<String>,
    pub advance: f64,
    /// The stand-in font is stretched to fit, so its transform says nothing of the advance.
    pub stretched: bool,
    /// `None` where it draws nothing.
    pub ink: Option<Rect>,
    /// Empty where the shape is unknown: a bitmap, or a font that the viewer supplies.
    pub outline: BezPath,
    /// The mean thickness of its strokes, which tells bold from regular in any font.
    pub stem: f64,
    /// It fills its box, and so covers what is under it.
    pub solid: bool,
    /// It sets a colour of its own.
    pub coloured: bool,
    /// Rendering leaves it out, since its font is the viewer's to supply.
    pub unshaped: bool,
    pub is_space: bool,
    pub is_alphanumeric: bool,
}

/// What a font program itself says of its glyphs, apart from the PDF's map of them.
#[derive(Default)]
struct Program {
    /// It stands in for a font that the file does not embed.
    is_stand_in: bool,
    letters: HashMap<u32, char>,
    advances: HashMap<u32, f64>,
}

/// One thread's glyphs of one file.
pub struct Fonts {
    pub settings: InterpreterSettings,
    letters: HashMap<(u128, u32, u32), Rc<Letter>>,
    programs: HashMap<u128, Program>,
    stand_ins: mpsc::Receiver<StandardFont>,
}

impl Letter {
    /// A letter whose shape the viewer chooses.
    pub fn unshaped(text: String, advance: f64) -> Self {
        let is_space = text.trim().is_empty();
        let ink = (!is_space).then(|| Rect::new(0.0, 0.0, advance.max(EM / 4.0), 0.7 * EM));
        Self { text, advance, ink, is_space, unshaped: true, ..Self::default() }
    }

    /// Whether it says a letter and draws none.
    pub fn is_blank(&self) -> bool {
        self.ink.is_none() && !self.is_space
    }

    fn new(said: Option<String>, advance: f64, outline: BezPath, ink: Option<Rect>) -> Self {
        let edge: f64 = outline.segments().map(|part| part.start().distance(part.end())).sum();
        let area = outline.area().abs();
        let solid = ink.is_some_and(|ink| ink.area() > 0.3 * EM * EM && area > 0.9 * ink.area());
        let blank = if ink.is_some() { UNKNOWN } else { " " };
        let mut text = said.unwrap_or_else(|| blank.into());
        let mut claim = None;
        // A ligature holds a few letters, and no glyph a sentence.
        if text.chars().count() as f64 > 3.0 + advance.clamp(0.0, 2.0 * EM) / 250.0 {
            claim = Some(std::mem::replace(&mut text, blank.into()));
        }
        let is_space = text.trim().is_empty();
        let stem = 2.0 * area / edge.max(1.0);
        let is_alphanumeric = text.starts_with(char::is_alphanumeric);
        let plain = Self { text, claim, advance, ink, outline, ..Self::default() };
        Self { stem, solid, is_space, is_alphanumeric, ..plain }
    }
}

impl Fonts {
    pub fn new() -> Self {
        let (sender, stand_ins) = mpsc::channel();
        let font_resolver = Arc::new(move |query: &FontQuery| {
            let font = match query {
                FontQuery::Standard(font) => *font,
                FontQuery::Fallback(wanted) => wanted.pick_standard_font(),
            };
            sender.send(font).ok().map(|()| font.get_font_data())
        });
        let settings = InterpreterSettings { font_resolver, ..Default::default() };
        Self { settings, letters: HashMap::new(), programs: HashMap::new(), stand_ins }
    }

    pub fn letter<'a>(&mut self, glyph: &Glyph<'a>, paint: &Paint<'a>) -> Rc<Letter> {
        let key = match glyph {
            // Any number of fonts fall back on glyph 0 of one stand-in, each meaning another letter.
            Glyph::Outline(glyph) if glyph.glyph_id() == GlyphId::NOTDEF => {
                return Rc::new(self.outlined(glyph));
            }
            Glyph::Outline(glyph) => {
                (glyph.identifier().font_key(), glyph.glyph_id().to_u32(), glyph.char_code())
            }
            Glyph::Type3(glyph) => (glyph.cache_key(), 0, glyph.char_code()),
        };
        if let Some(letter) = self.letters.get(&key) {
            return Rc::clone(letter);
        }
        let letter = Rc::new(match glyph {
            Glyph::Outline(glyph) => self.outlined(glyph),
            Glyph::Type3(glyph) => traced(glyph, paint),
        });
        self.letters.insert(key, Rc::clone(&letter));
        letter
    }

    fn outlined(&mut self, glyph: &OutlineGlyph) -> Letter {
        self.programs.extend(self.stand_ins.try_iter().filter_map(stand_in));
        let program = self.programs.entry(glyph.identifier().font_key());
        let program = program.or_insert_with(|| embedded(glyph).unwrap_or_default());
        let id = glyph.glyph_id().to_u32();
        let drawn = program.letters.get(&id).copied();
        let said = spelled(glyph.as_unicode()).or_else(|| spelled(drawn.map(BfString::Char)));
        let own_advance = program.advances.get(&id).copied();
        let stretched = program.is_stand_in && own_advance.is_none();
        let advance = own_advance.or(glyph.advance_width().map(f64::from)).unwrap_or(EM / 2.0);

        // Our stand-ins have only Latin letters, while a viewer finds the others in the system.
        // Only for a composite font does hayro give out a stand-in's data.
        let is_missing = id == 0 || glyph.font_data().is_some();
        if program.is_stand_in && is_missing && said.as_ref().is_none_or(|text| !text.is_ascii()) {
            let unmapped = if glyph.char_code() <= 32 { " " } else { UNKNOWN };
            let letter = Letter::new(said.or(Some(unmapped.into())), advance, BezPath::new(), None);
            return Letter {
                stretched: true,
                claim: letter.claim,
                ..Letter::unshaped(letter.text, advance)
            };
        }
        let outline = glyph.outline();
        let ink = Some(outline.control_box()).filter(|ink| ink.area() > 0.0);
        let mut letter = Letter { stretched, ..Letter::new(said, advance, outline, ink) };
        if let Some(drawn) = drawn.filter(|drawn| program.is_stand_in && belies(*drawn, &letter)) {
            letter.claim = Some(std::mem::replace(&mut letter.text, drawn.into()));
            letter.is_space = false;
        }
        letter
    }
}

/// Whether a glyph that draws `drawn` cannot be the letter that the file says it is.
fn belies(drawn: char, letter: &Letter) -> bool {
    drawn.is_ascii_alphanumeric() && !letter.text.nfkd().eq([drawn])
}

fn stand_in(font: StandardFont) -> Option<(u128, Program)> {
    let font =
        FontCache::new().standard_font(font, &InterpreterSettings::default().font_resolver)?;
    let mut program = Program { is_stand_in: true, ..Program::default() };
    let mut key = None;
    for value in 32..127 {
        let code = CharCode { value, len: 1 };
        let id = font.map_code(code);
        if let FontGlyph::Outline(glyph) = font.glyph(id, code)
            && let Some(BfString::Char(letter)) = glyph.as_unicode()
            && id != GlyphId::NOTDEF
        {
            key = Some(glyph.identifier().font_key());
            program.letters.insert(id.to_u32(), letter);
            let advance = font.code_advance(code).x / font.glyph_stretch(id, code);
            program.advances.insert(id.to_u32(), advance);
        }
    }
    Some((key?, program))
}

fn embedded(glyph: &OutlineGlyph) -> Option<Program> {
    let data = glyph.font_data()?.data;
    let font = skrifa::FontRef::new((*data).as_ref()).ok()?;
    let mut program = Program::default();
    for (code, id) in font.charmap().mappings().take(usize::from(u16::MAX)) {
        if let Some(letter) = char::from_u32(code).filter(|_| id.to_u32() != 0) {
            program.letters.entry(id.to_u32()).or_insert(letter);
        }
    }
    Some(program)
}

/// The text as a person would type it, or `None` for codes that mean nothing outside the font.
fn spelled(mapped: Option<BfString>) -> Option<String> {
    let mapped = match mapped? {
        BfString::Char(letter) => letter.into(),
        BfString::String(letters) => letters,
    };
    let mut text = String::new();
    for letter in mapped.chars() {
        match letter {
            // Word processors take their bullets from these places in Symbol and Wingdings.
            '\u{f0b7}' | '\u{f0a7}' | '\u{f0a8}' | '\u{f0d8}' | '\u{f076}' | '\u{f0fc}'
            | '\u{f06c}' | '\u{f06e}' => text.push('•'),
            '\u{f02d}' | '\u{ad}' | '\u{2010}' | '\u{2011}' => text.push('-'),
            // Ligatures, Arabic letter forms, and radicals that share a glyph with a character.
            '\u{fb00}'..='\u{fdf9}' | '\u{fe70}'..='\u{fefc}' | '\u{2e80}'..='\u{2fdf}' => {
                text.extend([letter].into_iter().nfkc().filter(|part| *part != ' '));
            }
            _ if letter.is_whitespace() => text.push(' '),
            '\u{e000}'..='\u{f8ff}' | '\u{fffd}'..='\u{ffff}' => return None,
            _ if letter.is_control() => return None,
            _ => text.push(letter),
        }
    }
    (!text.is_empty()).then_some(text)
}

/// A Type 3 glyph is a small page of its own, which has to be run to learn what it draws.
fn traced<'a>(glyph: &Type3Glyph<'a>, paint: &Paint<'a>) -> Letter {
    let mut tracer = Tracer { given: paint.cache_key(), ..Tracer::default() };
    glyph.interpret(&mut tracer, Affine::IDENTITY, Affine::IDENTITY, paint);
    let advance = glyph.advance_width().map_or(0.0, f64::from);
    let letter = Letter::new(spelled(glyph.as_unicode()), advance, tracer.outline, tracer.ink);
    Letter { coloured: tracer.coloured, ..letter }
}

#[derive(Default)]
struct Tracer {
    given: u128,
    outline: BezPath,
    ink: Option<Rect>,
    coloured: bool,
}

impl Tracer {
    fn mark(&mut self, rect: Rect) {
        self.ink = Some(self.ink.map_or(rect, |ink| ink.union(rect)));
    }
}

impl<'a> Device<'a> for Tracer {
    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        let path = props.transform * path;
        self.mark(path.control_box());
        self.coloured |= props.paint.cache_key() != self.given;
        if matches!(mode, DrawMode::Fill(_)) {
            self.outline.extend(path);
        }
    }

    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, _: &DrawMode) {
        self.coloured = true;
        for glyph in run.glyphs() {
            let em = Rect::new(0.0, 0.0, EM / 2.0, 0.7 * EM);
            self.mark((props.transform * glyph.transform()).transform_rect_bbox(em));
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        self.mark(props.transform.transform_rect_bbox(pixels));
        self.coloured |= matches!(image, Image::Raster(_));
    }

    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(
        &mut self,
        _: f32,
        _: Option<SoftMask<'a>>,
        _: BlendMode,
        _: bool,
        _: bool,
    ) {
    }
    fn pop_transparency_group(&mut self) {}
}
