//! Words in pictures: reading them by OCR, and checking a scan's text layer against them.

use image::GrayImage;
use kurbo::{Affine, Rect};
use unicode_normalization::UnicodeNormalization;

use super::geometry::{Bands, median, share, share_in};
use super::layout::Word;
use super::sight::Verdict;
use super::words::Drawn;
use crate::colour::Rgb;
use crate::{HiddenReason, Ocr, OcrFailed, OcrWord};

/// Below this confidence, OCR is reading specks and drawings.
const NOISE: f32 = 25.0;

/// From this confidence, OCR is believed over a text layer.
const SURE: f32 = 85.0;

/// How many of the 256 greys still count as one shade of paper.
const PAPER_GRAIN: usize = 28;

/// A word that OCR found.
pub struct Found {
    pub word: Word,
    /// The box of its ink, on the page.
    pub ink: Rect,
    pub confidence: f32,
    /// OCR raises the contrast, and so reads what no person can.
    pub is_faint: bool,
}

/// Reads a picture. `to_page` turns its pixels into points.
pub fn recognise(
    ocr: &dyn Ocr,
    picture: &GrayImage,
    to_page: Affine,
) -> Result<Vec<Found>, OcrFailed> {
    let mut pgm = format!("P5\n{} {}\n255\n", picture.width(), picture.height()).into_bytes();
    pgm.extend_from_slice(picture);
    let mut words = ocr.words(&pgm)?;
    words.retain(|word| !word.text.trim().is_empty());
    let pixels = |word: &OcrWord| {
        let crate::Rect { left, top, right, bottom } = word.rect;
        Rect::new(left.into(), top.into(), right.into(), bottom.into())
    };
    let ink = |word: &OcrWord| to_page.transform_rect_bbox(pixels(word));
    let size_of = |words: &[OcrWord]| {
        let tall = median(words.iter().map(|word| ink(word).height()));
        1.15 * median(words.iter().map(|word| ink(word).height()).filter(|height| *height >= tall))
    };
    let usual = size_of(&words);
    let mut found = Vec::new();
    for line in words.chunk_by(|a, b| (a.paragraph, a.line) == (b.paragraph, b.line)) {
        // Ink is a rough measure of type, so a line is of the usual size unless it plainly is not.
        let size = Some(size_of(line)).filter(|size| !(0.65..1.35).contains(&(size / usual)));
        let size = size.unwrap_or(usual);
        let middle = median(line.iter().map(|word| ink(word).center().y));
        found.extend(line.iter().map(|read| {
            let ink = ink(read);
            let rect = Rect::new(ink.x0, middle - 0.475 * size, ink.x1, middle + 0.475 * size);
            let spaced = !read.text.ends_with(super::script::is_unspaced);
            let word = Word { text: read.text.clone(), rect, angle: 0, size, stem: 0.0, spaced };
            let is_faint = Shades::of(picture, pixels(read).inflate(2.0, 2.0)).ink == 0.0;
            Found { word, ink, confidence: read.confidence, is_faint }
        }));
    }
    Ok(found)
}

impl Found {
    pub fn is_noise(&self) -> bool {
        self.confidence < NOISE
    }
}

/// How a part of a picture divides into paper and ink, as shares of it.
pub struct Shades {
    pub paper: f64,
    pub ink: f64,
    /// Ink is darker than its paper, or lighter. Grain is both.
    is_one_sided: bool,
}

impl Shades {
    pub fn of_all(picture: &GrayImage) -> Self {
        Self::of(picture, Rect::new(0.0, 0.0, picture.width().into(), picture.height().into()))
    }

    fn of(picture: &GrayImage, rect: Rect) -> Self {
        let mut counts = [0_u32; 256];
        for y in rect.y0 as u32..picture.height().min(rect.y1 as u32) {
            for x in rect.x0 as u32..picture.width().min(rect.x1 as u32) {
                let grey = picture.get_pixel(x, y).0[0];
                counts.get_mut(usize::from(grey)).into_iter().for_each(|count| *count += 1);
            }
        }
        let all = f64::from(counts.iter().sum::<u32>().max(1));
        let shades = counts.windows(PAPER_GRAIN).zip(0_u64..).map(|(shade, first)| {
            let greys = shade.iter().zip(first..).map(|(count, grey)| u64::from(*count) * grey);
            (shade.iter().sum::<u32>(), greys.sum::<u64>())
        });
        let (paper, sum) = shades.max().unwrap_or_default();
        let ground = (sum / u64::from(paper.max(1))) as u8;
        let shows = |grey: u8| Rgb::from_bytes([grey; 3]).legible_on(Rgb::from_bytes([ground; 3]));
        let inked = || (0..=255).zip(counts).filter(|(grey, count)| *count > 0 && shows(*grey));
        let ink: u32 = inked().map(|(_, count)| count).sum();
        let darker: u32 = inked().filter(|(grey, _)| *grey < ground).map(|(_, count)| count).sum();
        let is_one_sided = 4 * darker.min(ink - darker) <= ink;
        Self { paper: f64::from(paper) / all, ink: f64::from(ink) / all, is_one_sided }
    }

    /// Whether there could be writing here: some ink, on an even ground.
    pub fn may_be_writing(&self) -> bool {
        self.ink > 0.005 && self.paper > 0.35 && self.is_one_sided
    }
}

/// Settles each word of the text layer, and leaves in `found` the words that the page lacks.
/// Returns false, and changes nothing, if OCR cannot read this writing at all.
pub fn check_layer(words: &mut Vec<Drawn>, found: &mut Vec<Found>) -> bool {
    let bands = Bands::new(found.iter().map(|found| found.ink));
    let mut layer: Vec<_> =
        words.iter_mut().filter(|word| word.verdict == Verdict::Layer).collect();
    let matches: Vec<_> = layer.iter().map(|word| compare(word, found, &bands)).collect();

    let is_foreign =
        |word: &&mut Drawn| word.word.text.chars().any(|c| c.is_alphabetic() && c > 'ɏ');
    if share(&layer, is_foreign) > 0.5
        && share(&matches, |found| found.is_confirmed()) < 0.3
        && share(&*found, |found| found.confidence >= SURE) < 0.5
    {
        return false;
    }
    for (index, word) in layer.iter_mut().enumerate() {
        let is_same = |index: usize| matches.get(index).is_none_or(|found| found.is_confirmed());
        // One smudged word among confirmed ones is more likely right than OCR's guess at it.
        let is_vouched_for = matches.get(index) == Some(&Match::Unclear)
            && matches.len() > 1
            && is_same(index.wrapping_sub(1))
            && is_same(index + 1);
        if matches.get(index) == Some(&Match::Part) {
            continue;
        }
        word.verdict = match is_same(index) || is_vouched_for {
            true => Verdict::Seen,
            false => Verdict::Hidden(HiddenReason::NotInScan),
        };
    }
    words.retain(|word| word.verdict != Verdict::Layer);
    drop_known(words, found);
    true
}

/// Drops from `found` what is already among the page's seen words.
fn drop_known(words: &[Drawn], found: &mut Vec<Found>) {
    let seen = words.iter().filter(|word| word.verdict == Verdict::Seen);
    let seen: Vec<Rect> = seen.map(|word| word.ink.union(word.word.on_page())).collect();
    let bands = Bands::new(seen.iter().copied());
    found.retain(|found| {
        let near = bands.near(found.ink).filter_map(|index| seen.get(index));
        near.map(|rect| share_in(found.ink, *rect)).sum::<f64>() < 0.4
    });
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Match {
    Same,
    /// A part of a longer word, which is better taken whole from OCR.
    Part,
    /// There is writing of about that length, which OCR is unsure of.
    Unclear,
    Different,
}

impl Match {
    fn is_confirmed(self) -> bool {
        matches!(self, Self::Same | Self::Part)
    }
}

fn compare(word: &Drawn, found: &[Found], bands: &Bands) -> Match {
    let rect = word.word.on_page();
    let near = bands.touching(rect.inflate(word.word.size, 0.0));
    let near: Vec<&Found> = near.into_iter().filter_map(|index| found.get(index)).collect();
    let near: Vec<&Found> = near.into_iter().filter(|found| !found.is_faint).collect();
    let claimed = letters(&word.word.text);

    // The two may part words differently, so a word also counts inside or across OCR's words.
    let run: Vec<char> = near.iter().flat_map(|found| letters(&found.word.text)).collect();
    let is_in_run = || claimed.is_empty() || run.windows(claimed.len()).any(|part| part == claimed);
    let under =
        near.iter().filter(|found| share_in(found.ink, rect).max(share_in(rect, found.ink)) > 0.3);
    let under: Vec<_> = under.collect();
    let read: Vec<char> = under.iter().flat_map(|found| letters(&found.word.text)).collect();
    let is_sure = under.iter().all(|found| found.confidence >= SURE);
    let is_cut_short =
        matches!(under.as_slice(), [whole] if !whole.is_noise() && read.len() > claimed.len());
    if is_in_run() {
        if is_cut_short { Match::Part } else { Match::Same }
    } else if is_sure {
        Match::Different
    } else if 3 * edit_distance(&claimed, &read) <= claimed.len() {
        Match::Same
    } else if claimed.len().abs_diff(read.len()) <= 2 {
        Match::Unclear
    } else {
        Match::Different
    }
}

fn letters(text: &str) -> Vec<char> {
    text.nfkd().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn edit_distance(from: &[char], to: &[char]) -> usize {
    let mut costs: Vec<usize> = (1..=to.len()).collect();
    let mut last = to.len();
    for (row, a) in from.iter().enumerate() {
        let mut diagonal = row;
        last = row + 1;
        for (cost, b) in costs.iter_mut().zip(to) {
            last = (diagonal + usize::from(a != b)).min(*cost + 1).min(last + 1);
            diagonal = std::mem::replace(cost, last);
        }
    }
    last
}
