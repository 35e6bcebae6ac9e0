//! What each glyph says and what it draws, worked out once.

use std::rc::Rc;
use std::sync::{Arc, mpsc};

use foldhash::{HashMap, HashMapExt};
use hayro_font::{CharCode, FontCache, FontGlyph, StandardFont};
use hayro_interpret::font::{FontQuery, Glyph, GlyphId, GlyphRun, OutlineGlyph};
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::{CacheKey, InterpreterSettings, Paint};
use kurbo::{BezPath, ParamCurve, Rect, Shape};
use skrifa::MetadataProvider;
use skrifa::instance::{LocationRef, Size};
use unicode_normalization::UnicodeNormalization;

use super::type3::traced;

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
    /// It is the box that a font draws for a letter that it lacks.
    pub is_lacking: bool,
    pub is_space: bool,
    pub is_alphanumeric: bool,
}

/// What a font program itself says of its glyphs, apart from the PDF's map of them.
#[derive(Default)]
struct Program {
    /// It stands in for a font that the file does not embed.
    is_stand_in: bool,
    /// The ASCII letters and digits, where its word on them can be trusted.
    letters: HashMap<u32, char>,
    /// All that it maps, read when the PDF first fails to.
    fallback: Option<HashMap<u32, char>>,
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

    pub fn new(said: Option<String>, advance: f64, outline: BezPath, ink: Option<Rect>) -> Self {
        let edge: f64 = outline.segments().map(|part| part.start().distance(part.end())).sum();
        let area = outline.area().abs();
        let solid = ink.is_some_and(|ink| ink.area() > 0.3 * EM * EM && area > 0.9 * ink.area());
        let blank = if ink.is_some() { UNKNOWN } else { " " };
        let mut text = said.unwrap_or_else(|| blank.into());
        if !text.trim().is_empty() {
            text = text.trim().into();
        }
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

    /// The letters of a run, whose glyphs are all of one font.
    pub fn letters<'a>(
        &mut self,
        run: &GlyphRun<'_, 'a>,
        paint: &Paint<'a>,
    ) -> impl Iterator<Item = Rc<Letter>> {
        let mut font = None;
        run.glyphs().iter().map(move |glyph| {
            let key = match &**glyph {
                // Many fonts fall back on glyph 0 of one stand-in, each meaning another letter.
                Glyph::Outline(glyph) if glyph.glyph_id() == GlyphId::NOTDEF => {
                    return Rc::new(self.outlined(glyph));
                }
                Glyph::Outline(glyph) => {
                    let font = *font.get_or_insert_with(|| glyph.identifier().font_key());
                    (font, glyph.glyph_id().to_u32(), glyph.char_code())
                }
                Glyph::Type3(glyph) => (glyph.cache_key(), 0, glyph.char_code()),
            };
            if let Some(letter) = self.letters.get(&key) {
                return Rc::clone(letter);
            }
            let letter = Rc::new(match &**glyph {
                Glyph::Outline(glyph) => self.outlined(glyph),
                Glyph::Type3(glyph) => traced(glyph, paint),
            });
            self.letters.insert(key, Rc::clone(&letter));
            letter
        })
    }

    fn outlined(&mut self, glyph: &OutlineGlyph) -> Letter {
        self.programs.extend(self.stand_ins.try_iter().filter_map(stand_in));
        let program = self.programs.entry(glyph.identifier().font_key());
        let program = program.or_insert_with(|| embedded(glyph).unwrap_or_default());
        let id = glyph.glyph_id().to_u32();
        let said = spelled(glyph.as_unicode()).or_else(|| {
            let all =
                program.fallback.get_or_insert_with(|| all_letters(glyph).unwrap_or_default());
            spelled(all.get(&id).copied().map(BfString::Char))
        });
        let declared = glyph.advance_width().map_or(EM / 2.0, f64::from);

        // Our stand-ins have only Latin letters, while a viewer finds the others in the system.
        let is_missing = id == 0 && said.as_ref().is_none_or(|text| !text.is_ascii());
        // Only for a composite font does hayro give out a stand-in's data.
        if program.is_stand_in && (is_missing || glyph.font_data().is_some()) {
            let unmapped = if glyph.char_code() <= 32 { " " } else { UNKNOWN };
            let letter =
                Letter::new(said.or(Some(unmapped.into())), declared, BezPath::new(), None);
            let unshaped = Letter::unshaped(letter.text, declared);
            return Letter { stretched: true, claim: letter.claim, ..unshaped };
        }
        let own_advance = program.advances.get(&id).copied();
        let outline = glyph.outline();
        let ink = Some(outline.control_box()).filter(|ink| ink.area() > 0.0);
        let mut letter = Letter::new(said, own_advance.unwrap_or(declared), outline, ink);
        letter.is_lacking = id == 0;
        letter.stretched = program.is_stand_in && own_advance.is_none();
        if let Some(drawn) =
            program.letters.get(&id).filter(|drawn| program.belies(**drawn, &letter.text))
        {
            letter.claim = Some(std::mem::replace(&mut letter.text, drawn.to_string()));
            letter.is_space = false;
        }
        letter
    }
}

impl Program {
    /// Whether a glyph that draws `drawn` cannot be what the PDF has `said` it is.
    fn belies(&self, drawn: char, said: &str) -> bool {
        // An embedded font may share a glyph between cases, or between alphabets.
        let may_share = !self.is_stand_in && !said.is_ascii();
        drawn.is_ascii_alphanumeric()
            && !may_share
            && !said.nfkd().collect::<String>().eq_ignore_ascii_case(drawn.encode_utf8(&mut [0; 4]))
    }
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
    let (map, metrics) =
        (font.charmap(), font.glyph_metrics(Size::unscaled(), LocationRef::default()));
    let tops = |letters: &str| -> Vec<f32> {
        let boxes = letters.chars().filter_map(|letter| metrics.bounds(map.map(letter)?));
        boxes.map(|ink| ink.y_max).filter(|top| *top > 0.0).collect()
    };
    // A subset's own map is often made up. In a true one, the short letters are the shorter.
    let (short, tall) = (tops("acemnorsuvwxz"), tops("bdhkl"));
    let is_true = short.len() >= 5
        && !tall.is_empty()
        && short.iter().all(|short| tall.iter().all(|tall| *tall > 1.15 * short));
    let alphabet = ('a'..='z').chain('A'..='Z').chain('0'..='9').filter(|_| is_true);
    let mut letters: Vec<_> =
        alphabet.filter_map(|letter| Some((map.map(letter)?.to_u32(), letter))).collect();
    letters.sort_unstable();
    let unshared = letters.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() == 1);
    Some(Program { letters: unshared.flatten().copied().collect(), ..Program::default() })
}

fn all_letters(glyph: &OutlineGlyph) -> Option<HashMap<u32, char>> {
    let data = glyph.font_data()?.data;
    let map = skrifa::FontRef::new((*data).as_ref()).ok()?.charmap();
    let mut letters = HashMap::new();
    for (code, id) in map.mappings().take(usize::from(u16::MAX)) {
        if let Some(letter) = char::from_u32(code).filter(|_| id.to_u32() != 0) {
            letters.entry(id.to_u32()).or_insert(letter);
        }
    }
    Some(letters)
}

/// The text as a person would type it, or `None` for codes that mean nothing outside the font.
pub fn spelled(mapped: Option<BfString>) -> Option<String> {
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
