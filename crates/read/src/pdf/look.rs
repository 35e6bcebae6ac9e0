//! What only the rendered page can tell: doubtful words, scans, and fonts that spell nothing.

use hayro::RenderCache;
use hayro_interpret::hayro_syntax::page::Page;
use kurbo::Rect;

use super::fonts::UNKNOWN;
use super::geometry::{bounds, share};
use super::layout::Sheet;
use super::raster::Raster;
use super::scan::{self, Shades};
use super::scene::{Body, Ink, Pen, Scene};
use super::sight::Verdict;
use super::words::Drawn;
use crate::{HiddenReason, Ocr, UnreadCause};

/// Pixels a point: 300 to the inch for OCR, and a third of that to look for ink.
const OCR_SCALE: f64 = 300.0 / 72.0;
const INK_SCALE: f64 = 100.0 / 72.0;

/// The smallest doubtful type is rendered this many pixels high.
const PIXELS_AN_EM: f64 = 16.0;

/// How closely pixels must follow a painted glyph, which may stand on a busy picture.
const PAINTED_FIT: f32 = 0.4;

/// How closely they must follow an unpainted one, which other letters may resemble.
const UNPAINTED_FIT: f32 = 0.8;

/// A scan may bear this many words of real text, such as a stamp or a page number.
const STAMP_WORDS: usize = 40;

/// A smaller picture counts as a scan only beside as little as a page number.
const FOLIO_WORDS: usize = 6;

/// The share of a page that its scan covers.
const WHOLE_PAGE: f64 = 0.7;

/// A page with this many filled paths and no text may have its letters drawn as outlines.
const OUTLINED_LETTERS: usize = 100;

pub struct Look<'l, 'a> {
    page: &'a Page<'a>,
    cache: &'l RenderCache<'a>,
    scene: &'l Scene,
    ocr: Option<&'l dyn Ocr>,
}

impl<'l, 'a> Look<'l, 'a> {
    pub fn new(
        page: &'a Page<'a>,
        cache: &'l RenderCache<'a>,
        scene: &'l Scene,
        ocr: Option<&'l dyn Ocr>,
    ) -> Self {
        Self { page, cache, scene, ocr }
    }

    pub fn is_needed(&self, words: &[Drawn]) -> bool {
        words.iter().any(|word| is_open(word) || is_unmapped(word))
            || self.has_printed_picture()
            || self.may_be_scan(words)
    }

    /// Leaves every word seen or hidden, and adds to `sheet` what OCR finds besides.
    pub fn settle(&self, words: &mut Vec<Drawn>, sheet: &mut Sheet) {
        self.look_at_doubts(words);
        let has_layer = words.iter().any(|word| word.verdict == Verdict::Layer);
        let lost: usize =
            words.iter().filter(|word| is_unmapped(word)).map(|word| word.glyphs.len()).sum();
        // A few unknown glyphs among much text are signs and ornaments.
        let has_lost_text = words.iter().any(|word| is_unmapped(word) && word.glyphs.len() >= 4)
            && lost >= (self.scene.glyphs.len() / 20).min(60);
        words.retain(|word| !is_unmapped(word));
        if !has_layer && !has_lost_text && !self.is_scan(words) {
            sheet.unread = self.has_printed_picture().then_some(UnreadCause::Picture);
            return;
        }
        let outcome = self.ocr.map(|ocr| {
            let raster = self.render(self.scene.page, OCR_SCALE);
            scan::recognise(ocr, &raster.grey(self.scene.page), raster.from_page.inverse())
        });
        match outcome {
            Some(Ok(mut found)) => {
                let is_legible = scan::check_layer(words, &mut found);
                if has_lost_text && (!is_legible || found.iter().all(scan::Found::is_noise)) {
                    sheet.unread = Some(UnreadCause::UnmappedFont);
                }
                if is_legible {
                    sheet.add_found(found);
                }
            }
            _ if has_lost_text => sheet.unread = Some(UnreadCause::UnmappedFont),
            _ if has_layer => {}
            Some(Err(_)) => sheet.unread = Some(UnreadCause::OcrFailed),
            None => sheet.unread = Some(UnreadCause::NeedsOcr),
        }
        for word in words.iter_mut().filter(|word| word.verdict == Verdict::Layer) {
            word.verdict = Verdict::Seen;
            sheet.unchecked = true;
        }
    }

    /// Settles the doubts, and of a text layer what needs no OCR.
    fn look_at_doubts(&self, words: &mut [Drawn]) {
        let mut open: Vec<&mut Drawn> = words.iter_mut().filter(|word| is_open(word)).collect();
        let Some(smallest) = open.iter().map(|drawn| drawn.word.size).reduce(f64::min) else {
            return;
        };
        let is_all_layer = open.iter().all(|word| word.verdict == Verdict::Layer);
        let scale = match is_all_layer && open.len() > STAMP_WORDS {
            true => INK_SCALE,
            false => (PIXELS_AN_EM / smallest).clamp(1.0, 4.0),
        };
        let region = bounds(open.iter().map(|word| surroundings(word))).inflate(2.0, 2.0);
        let raster = self.render(region.intersect(self.scene.page), scale);
        let shows = |word: &Drawn, fit| raster.shows(self.scene.glyphs_of(&word.glyphs), fit);
        let has_writing =
            |word: &Drawn| Shades::of_all(&raster.grey(surroundings(word))).may_be_writing();
        let is_unshaped = |word: &Drawn| {
            self.scene.glyphs_of(&word.glyphs).iter().any(|glyph| glyph.letter.unshaped)
        };

        // Text can be a clip for a gradient, and then the page shows its very outlines.
        let layer = open.iter().filter(|word| word.verdict == Verdict::Layer).take(STAMP_WORDS);
        let is_stencil = share(layer, |word| shows(word, UNPAINTED_FIT) == Some(true)) > 0.8;
        // Some scanners put the text under the picture.
        let is_pictured = self.scene.pictured_share() > WHOLE_PAGE;
        for word in &mut open {
            let is_shown = match word.verdict {
                Verdict::Layer => is_stencil && shows(word, UNPAINTED_FIT) == Some(true),
                _ if word.pen == Pen::Stroke => {
                    shows(word, PAINTED_FIT) == Some(true)
                        || word.word.size > 14.0 && has_writing(word)
                }
                _ if is_unshaped(word) => self.stands_out(word, &raster),
                _ => shows(word, PAINTED_FIT).unwrap_or_else(|| has_writing(word)),
            };
            word.verdict = match word.verdict {
                _ if is_shown => Verdict::Seen,
                Verdict::Doubt(HiddenReason::Covered) if is_pictured && has_writing(word) => {
                    Verdict::Layer
                }
                Verdict::Doubt(reason) => Verdict::Hidden(reason),
                _ if has_writing(word) => Verdict::Layer,
                _ => Verdict::Hidden(HiddenReason::NotInScan),
            };
        }
    }

    /// For a font that only the viewer has, the colour is compared with what lies there instead.
    fn stands_out(&self, word: &Drawn, raster: &Raster) -> bool {
        let run = self.scene.runs.partition_point(|run| run.glyphs.end <= word.glyphs.start);
        let ground = raster.mean(word.ink);
        match self.scene.runs.get(run).map(|run| run.ink) {
            Some(Ink::Flat { colour, alpha }) => {
                word.verdict == Verdict::Doubt(HiddenReason::LowContrast)
                    && colour.over(ground, alpha).legible_on(ground)
            }
            _ => false,
        }
    }

    fn may_be_scan(&self, words: &[Drawn]) -> bool {
        let shapes = self.scene.shapes.iter();
        let outlines = shapes.filter(|shape| matches!(shape.body, Body::Filled(_)));
        match words.iter().filter(|word| word.verdict == Verdict::Seen).count() {
            0 => self.scene.pictured_share() > 0.02 || outlines.count() >= OUTLINED_LETTERS,
            1..=FOLIO_WORDS => self.scene.pictured_share() > 0.3,
            count => count <= STAMP_WORDS && self.scene.pictured_share() > WHOLE_PAGE,
        }
    }

    /// Tells a scan with a stamp on it from a photograph or a background with a title on it.
    fn is_scan(&self, words: &[Drawn]) -> bool {
        let seen = || words.iter().filter(|word| word.verdict == Verdict::Seen);
        let is_print = || {
            let raster = self.render(self.scene.page, 0.75);
            let shades = Shades::of_all(&raster.grey(self.scene.page));
            let typed = seen().map(|word| word.ink.area()).sum::<f64>() / self.scene.page.area();
            shades.ink > typed + 0.0002 && shades.paper > 0.6
        };
        self.may_be_scan(words)
            && (seen().next().is_none() || self.has_printed_picture() || is_print())
    }

    fn has_printed_picture(&self) -> bool {
        self.scene.bilevel_area > 0.15 * self.scene.page.area()
    }

    fn render(&self, region: Rect, scale: f64) -> Raster {
        Raster::of(self.page, self.cache, region, scale)
    }
}

fn is_open(word: &Drawn) -> bool {
    matches!(word.verdict, Verdict::Doubt(_) | Verdict::Layer)
}

/// Whether the font leaves most of a seen word's letters unknown.
fn is_unmapped(drawn: &Drawn) -> bool {
    let text = &drawn.word.text;
    drawn.verdict == Verdict::Seen
        && !text.is_ascii()
        && 2 * text.matches(UNKNOWN).count() > text.chars().count()
}

fn surroundings(drawn: &Drawn) -> Rect {
    drawn.ink.union(drawn.word.on_page()).inflate(0.1 * drawn.word.size, 0.1 * drawn.word.size)
}
