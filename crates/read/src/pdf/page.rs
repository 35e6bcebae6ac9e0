//! Reads one page: runs it, and decides which of its words a person sees.

use foldhash::HashSet;
use hayro::RenderCache;
use hayro_interpret::hayro_syntax::Pdf;
use hayro_interpret::hayro_syntax::content::TypedIter;
use hayro_interpret::hayro_syntax::object::{Dict, Object, Stream};
use hayro_interpret::hayro_syntax::page::{Page, Resources};
use hayro_interpret::hayro_syntax::xref::XRef;
use hayro_interpret::{Device, InterpreterCache, InterpreterSettings, TransformExt};
use kurbo::{Affine, Rect};

use super::fonts::Fonts;
use super::layers::Layers;
use super::layout::Sheet;
use super::look::Look;
use super::objects::unpack;
use super::recorder::Recorder;
use super::scene::{Glyph, Scene};
use super::sight::{self, Verdict};
use super::words::{self, Drawn};
use super::{annotations, overprint};
use crate::{Context, Hidden, HiddenReason, Limit, Place, ReadError, UnreadCause};

const GLYPHS_ON_A_FULL_PAGE: usize = 8192;

/// What all pages of a file share.
pub struct File<'a> {
    pub context: &'a Context<'a>,
    form: Dict<'a>,
    layers: Layers,
    /// Where layers are off: the states as a viewer has them, and with all on.
    switchboards: Option<(Pdf, Pdf)>,
}

/// One thread's reader. It keeps the fonts from page to page.
pub struct Reader<'a> {
    file: &'a File<'a>,
    fonts: Fonts,
    settings: InterpreterSettings,
    cache: InterpreterCache<'a>,
    render_cache: RenderCache<'a>,
}

impl<'a> File<'a> {
    pub fn new(catalog: &Dict<'a>, context: &'a Context<'a>) -> Self {
        let layers = Layers::of(catalog);
        let both = || layers.switchboard().zip(Layers::default().switchboard());
        let switchboards = layers.any_off().then(both).flatten();
        Self { context, form: catalog.get("AcroForm").unwrap_or_default(), layers, switchboards }
    }
}

impl<'a> Reader<'a> {
    pub fn new(file: &'a File<'a>) -> Self {
        let fonts = Fonts::new();
        let (settings, cache) = (fonts.settings.clone(), InterpreterCache::new());
        Self { file, fonts, settings, cache, render_cache: RenderCache::new() }
    }

    pub fn read(&mut self, page: &'a Page<'a>, place: Place) -> Result<Sheet, ReadError> {
        let context = self.file.context;
        let (content, is_whole) = content_of(page, context)?;
        let switchboards = self.file.switchboards.as_ref();
        let states = switchboards.map_or(page.xref(), |(viewed, _)| viewed.xref());
        let Some((scene, notes)) = self.record(page, &content, states, &place) else {
            return Ok(Sheet::unread(place, UnreadCause::Damaged));
        };
        let unit = page.raw().get::<f64>("UserUnit").unwrap_or(1.0);
        let mut words = words::gather(&scene, &sight::judge(&scene, unit));
        overprint::settle(&mut words);

        let mut sheet = Sheet::new(place.clone(), scene.page);
        let look = Look::new(page, &self.render_cache, &scene, context.options.ocr);
        if look.is_needed(&words) {
            context.options.limits.check(Limit::Megapixels, scene.largest_picture_pixels)?;
            look.settle(&mut words, &mut sheet);
        }
        if !is_whole {
            sheet.unread = Some(UnreadCause::Damaged);
        }
        sheet.hidden.extend(set_aside(&words, &place));
        if let Some((_, all_on)) = switchboards
            && let Some((all, _)) = self.record(page, &content, all_on.xref(), &place)
        {
            sheet.hidden.extend(set_aside(&switched_off(&scene, &all), &place));
        }
        let alternatives = claims(&scene).chain(scene.alternatives.iter().cloned());
        let alternative = |text| Hidden::new(text, HiddenReason::AlternativeText, place.clone());
        sheet.hidden.extend(alternatives.map(alternative).chain(notes));
        let seen = words.into_iter().filter(|word| word.verdict == Verdict::Seen);
        sheet.set_words(seen.map(|drawn| drawn.word), scene.rules);
        sheet.mark_bullets(&scene.dots);
        Ok(sheet)
    }

    /// What the page and its annotations paint, and the annotations' other text.
    fn record(
        &mut self,
        page: &'a Page<'a>,
        content: &[u8],
        layer_states: &'a XRef,
        place: &Place,
    ) -> Option<(Scene, Vec<Hidden>)> {
        let (width, height) = page.render_dimensions();
        let bounds = Rect::new(0.0, 0.0, width.into(), height.into());
        let to_page = page.initial_transform(true).to_kurbo();
        let run = |content: &[u8], resources: &Resources<'a>, at: Affine, on: &mut Recorder<'_>| {
            let settings = self.settings.clone();
            let mut state =
                hayro_interpret::Context::new(at, bounds, &self.cache, layer_states, settings);
            hayro_interpret::interpret(TypedIter::new(content), resources, &mut state, on);
            on.end_spans();
        };
        let mut ruled_out = Vec::new();
        for form in self.file.layers.ruled_out_forms(page.resources()) {
            let own = form.dict().get("Resources").map(Resources::new);
            let content = unpack(&form, self.file.context).ok()?.unwrap_or_default();
            let mut alone = Recorder::new(bounds, &mut self.fonts, &self.file.layers);
            run(&content, own.as_ref().unwrap_or(page.resources()), to_page, &mut alone);
            ruled_out.push(alone.scene);
        }
        let mut recorder = Recorder::new(bounds, &mut self.fonts, &self.file.layers);
        recorder.scene.glyphs.reserve(content.len().min(GLYPHS_ON_A_FULL_PAGE));
        run(content, page.resources(), to_page, &mut recorder);
        for form in &ruled_out {
            recorder.scene.withhold_like(form, HiddenReason::LayerOff);
        }

        let mut notes = Vec::new();
        for annotation in annotations::on_page(page.raw()) {
            let first = recorder.scene.glyphs.len();
            recorder.withheld = annotation.withheld(&self.file.layers);
            if let Some(look) = annotation.appearance(&self.file.form) {
                let own = look.stream.dict().get::<Dict<'a>>("Resources");
                let own = own.or_else(|| self.file.form.get("DR")).map(Resources::new);
                let content = unpack(&look.stream, self.file.context).ok()?.unwrap_or_default();
                let at = to_page * look.transform;
                recorder.push_clip_rect(&at.transform_rect_bbox(look.bounds));
                run(&content, own.as_ref().unwrap_or(page.resources()), at, &mut recorder);
                recorder.pop_clip();
            } else {
                annotation.typeset(&self.file.form, to_page, &mut recorder);
            }
            let glyphs = recorder.scene.glyphs.iter().skip(first);
            let drawn: String = glyphs.map(|glyph| glyph.letter.text.as_str()).collect();
            notes.extend(annotation.asides(&drawn, place));
        }
        (!recorder.is_full()).then_some((recorder.scene, notes))
    }
}

/// The page's instructions, and whether all of them could be unpacked.
fn content_of(page: &Page<'_>, context: &Context<'_>) -> Result<(Vec<u8>, bool), ReadError> {
    let streams: Vec<Option<Stream<'_>>> = match page.raw().get::<Object<'_>>("Contents") {
        Some(Object::Array(parts)) => parts.iter::<Object<'_>>().map(Object::into_stream).collect(),
        Some(one) => vec![one.into_stream()],
        None if page.raw().get_ref("Contents").is_some() => vec![None],
        None => Vec::new(),
    };
    let (mut content, mut is_whole) = (Vec::new(), true);
    for stream in streams {
        match stream.map(|stream| unpack(&stream, context)).transpose()?.flatten() {
            Some(part) => content.extend_from_slice(&part),
            None => is_whole = false,
        }
        content.push(b'\n');
    }
    Ok((content, is_whole))
}

/// The words of `all` that `shown` lacks.
fn switched_off(shown: &Scene, all: &Scene) -> Vec<Drawn> {
    let key =
        |glyph: &Glyph| (glyph.letter.text.clone(), glyph.transform.as_coeffs().map(f64::to_bits));
    let shown: HashSet<_> = shown.glyphs.iter().map(key).collect();
    let is_shown = |run: &super::scene::Run| {
        all.glyphs_of(&run.glyphs).iter().all(|glyph| shown.contains(&key(glyph)))
    };
    let verdicts = all.runs.iter().flat_map(|run| {
        let off = Verdict::Hidden(HiddenReason::LayerOff);
        std::iter::repeat_n(if is_shown(run) { Verdict::Seen } else { off }, run.glyphs.len())
    });
    words::gather(all, &verdicts.collect::<Vec<_>>())
}

/// Each stretch of words that is hidden for one reason.
fn set_aside(words: &[Drawn], place: &Place) -> Vec<Hidden> {
    let stretch = |words: &[Drawn]| {
        let Verdict::Hidden(reason) = words.first()?.verdict else { return None };
        let text = super::layout::join(words.iter().map(|drawn| &drawn.word));
        Some(Hidden::new(text, reason, place.clone()))
    };
    words.chunk_by(|a, b| a.verdict == b.verdict).filter_map(stretch).collect()
}

/// Each run as its font's map spells it, where that is not what the run draws.
fn claims(scene: &Scene) -> impl Iterator<Item = String> {
    let runs = scene.runs.iter().map(|run| scene.glyphs_of(&run.glyphs));
    runs.filter(|run| run.iter().any(|glyph| glyph.letter.claim.is_some())).map(|run| {
        run.iter()
            .map(|glyph| glyph.letter.claim.as_deref().unwrap_or(&glyph.letter.text))
            .collect()
    })
}
