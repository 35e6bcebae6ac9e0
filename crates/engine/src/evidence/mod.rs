//! The one way into a prompt.
//!
//! A model is called with a [`Conversation`], which is made of [`Prompt`]s, which need a fresh
//! [`Clearance`]. A prompt's structure is its lines and tags, and no text that is put in one keeps
//! a tag or a marker, so none can end its envelope.

#![expect(clippy::disallowed_methods, reason = "this is where source text becomes prompt text")]

mod clean;

use std::collections::HashSet;
use std::sync::Arc;

use lazaret_guard::{Origins, RevisionId, Secrets, Untrusted};
use lazaret_llm::{Image, Instructions, Message, Request, ToolSpec, Turn, estimate_tokens};
use lazaret_read::Spot;
use lazaret_store::{Passage, Principal, Source, Store, StoreError};

pub(crate) use self::clean::{clean, visible};
use self::clean::{clipped, one_line};
use crate::Shown;
use crate::answer::Citation;
use crate::find::Quote;
use crate::review::name_of;

const LONGEST_NAME: usize = 120;
const LONGEST_CELL: usize = 200;

/// Sentences from one place in a source whose prose a model may see. No other source makes one.
#[derive(Clone, Debug)]
pub(crate) struct Excerpt {
    revision: RevisionId,
    /// The number that a model knows the source by.
    handle: usize,
    version: u32,
    ordinal: u32,
    name: Untrusted,
    context: Untrusted,
    lines: Vec<Citation>,
}

impl Excerpt {
    pub fn new(source: &Source, handle: usize, passage: &Passage) -> Option<Self> {
        let quotes = passage.sentences.iter().filter_map(|each| Quote::new(passage, each));
        let lines = quotes.map(|quote| Citation::of(source, &quote)).collect();
        let excerpt = Self::of_lines(source, handle, lines)?;
        (passage.revision == source.revision).then(|| Self {
            ordinal: passage.ordinal,
            context: passage.context.clone(),
            ..excerpt
        })
    }

    pub fn of_lines(source: &Source, handle: usize, lines: Vec<Citation>) -> Option<Self> {
        source.review.standing.may_reach_a_model().then(|| Self {
            revision: source.revision,
            handle,
            version: source.number,
            ordinal: 0,
            name: name_for_a_model(source),
            context: Untrusted::default(),
            lines,
        })
    }

    /// For a rehearsal. No clearance covers it, so it enters no prompt.
    pub fn made_up(lines: Vec<Citation>) -> Self {
        let (name, context) = Default::default();
        Self { revision: RevisionId(0), handle: 1, version: 1, ordinal: 0, name, context, lines }
    }

    pub fn revision(&self) -> RevisionId {
        self.revision
    }

    pub fn handle(&self) -> usize {
        self.handle
    }

    pub fn name(&self) -> &Untrusted {
        &self.name
    }

    /// The headings and captions that it stands under.
    pub fn context(&self) -> &Untrusted {
        &self.context
    }

    pub fn lines(&self) -> &[Citation] {
        &self.lines
    }

    /// The lines that `keep` accepts, if there are any.
    pub fn only(mut self, keep: impl FnMut(&Citation) -> bool) -> Option<Self> {
        self.lines.retain(keep);
        (!self.lines.is_empty()).then_some(self)
    }

    pub fn tokens(&self) -> usize {
        let lines = self.lines.iter().map(|line| estimate_tokens(line.quote.0.expose()) + 4);
        lines.sum::<usize>() + estimate_tokens(&self.caption().join("; "))
    }

    fn opening(&self) -> String {
        let name = clipped(self.name.expose(), LONGEST_NAME).replace(['"', '<', '>'], "'");
        format!("<source {}v{} {name}>\n", self.handle, self.version)
    }

    /// Its page, headings and column names, less what its own lines say.
    fn caption(&self) -> Vec<String> {
        let first = self.lines.first();
        let page = first.and_then(|line| line.at.page).map(|page| format!("page {page}"));
        let header = first.and_then(|line| line.header.as_ref()).map(|header| header.0.expose());
        let parts = self.context.expose().lines().chain(header);
        let parts =
            parts.filter(|part| self.lines.iter().all(|line| line.quote.0.expose() != *part));
        page.into_iter().chain(parts.map(str::to_owned)).collect()
    }
}

/// The part of a source's name that was screened, unless it was flagged.
pub(crate) fn name_for_a_model(source: &Source) -> Untrusted {
    let flagged = source.review.admission.cuts.iter().any(|cut| cut.spot == Spot::Name);
    Untrusted::new(if flagged { String::new() } else { name_of(source) }, [source.revision])
}

/// What a query or a program gave. Its cells are figures.
#[derive(Clone, Debug)]
pub(crate) struct Computed {
    /// The SQL or the code, with the origins of the tables that it read.
    pub query: Untrusted,
    pub columns: Vec<Untrusted>,
    pub rows: Vec<Vec<Untrusted>>,
    /// `rows` may hold only the first of them.
    pub total_rows: usize,
    /// The labels of the sources that it read.
    pub sources: Vec<Shown>,
}

impl Computed {
    pub fn origins(&self) -> Origins {
        let texts = self.rows.iter().flatten().chain(&self.columns).chain([&self.query]);
        texts.flat_map(Untrusted::origins).copied().collect()
    }
}

/// The revisions that a user could still read a moment ago.
pub(crate) struct Clearance {
    readable: Origins,
    secrets: Arc<Secrets>,
}

impl Clearance {
    pub async fn check(
        store: &Store,
        principal: Principal,
        wanted: Origins,
        for_a_local_model: bool,
        secrets: Arc<Secrets>,
    ) -> Result<Self, StoreError> {
        let readable = if wanted.is_empty() {
            wanted
        } else if for_a_local_model {
            store.still_readable(principal, wanted).await?
        } else {
            store.still_free_to_leave(principal, wanted).await?
        };
        Ok(Self { readable, secrets })
    }

    pub fn covers(&self, origins: &Origins) -> bool {
        origins.is_subset(&self.readable)
    }

    pub fn allows(&self, revision: RevisionId) -> bool {
        self.readable.contains(&revision)
    }
}

/// The evidence that one prompt holds, in the order that it is numbered there, from 1.
#[derive(Default)]
pub(crate) struct Sheet {
    pub excerpts: Vec<Excerpt>,
    pub results: Vec<Computed>,
    /// What there was no room for.
    pub left_out: Vec<Excerpt>,
}

impl Sheet {
    pub fn lines(&self) -> impl Iterator<Item = (&Excerpt, &Citation)> {
        self.excerpts.iter().flat_map(|each| each.lines.iter().map(move |line| (each, line)))
    }
}

/// One user turn. Text from a revision that is not cleared is left out.
pub(crate) struct Prompt<'a> {
    clearance: &'a Clearance,
    text: String,
    origins: Origins,
    image: Option<Image>,
}

impl<'a> Prompt<'a> {
    pub fn new(clearance: &'a Clearance) -> Self {
        Self { clearance, text: String::new(), origins: Origins::new(), image: None }
    }

    pub fn tokens(&self) -> usize {
        estimate_tokens(&self.text)
    }

    /// A line of our own.
    pub fn say(&mut self, wording: &'static str) {
        self.text.extend([wording, "\n"]);
    }

    /// Any other text, in an envelope.
    pub fn section(&mut self, tag: &'static str, text: &Untrusted) {
        if !text.is_empty() && self.clearance.covers(text.origins()) {
            let body = clean(text.expose()).replace(&format!("</{tag}"), "…");
            self.text.push_str(&format!("<{tag}>{}</{tag}>\n", body.trim()));
            self.origins.extend(text.origins());
        }
    }

    pub fn show(&mut self, image: Image, revision: RevisionId) {
        if self.clearance.allows(revision) {
            self.image = Some(image);
            self.origins.insert(revision);
        }
    }

    /// Adds as much as `budget` tokens hold: results first, then excerpts from the front.
    pub fn evidence(&mut self, excerpts: &[Excerpt], results: &[Computed], budget: usize) -> Sheet {
        let mut sheet = Sheet::default();
        let before = self.tokens();
        let share = budget / (results.len() + usize::from(!excerpts.is_empty())).max(1);
        for result in results.iter().filter(|result| self.clearance.covers(&result.origins())) {
            sheet.results.push(self.result(sheet.results.len() + 1, result, share));
        }
        let mut room = budget.saturating_sub(self.tokens() - before);
        let (mut seen, mut sources) = (HashSet::new(), Vec::new());
        for excerpt in excerpts.iter().filter(|each| self.clearance.allows(each.revision)) {
            let is_new =
                |line: &Citation| seen.insert((excerpt.revision, line.spot, line.range.start));
            let Some(excerpt) = excerpt.clone().only(is_new) else { continue };
            let opens = !sources.contains(&excerpt.revision);
            let envelope = if opens { estimate_tokens(&excerpt.opening()) + 5 } else { 0 };
            match room.checked_sub(excerpt.tokens() + envelope) {
                Some(left) => {
                    room = left;
                    sources.extend(opens.then_some(excerpt.revision));
                    sheet.excerpts.push(excerpt);
                }
                None => sheet.left_out.push(excerpt),
            }
        }
        let rank = |each: &Excerpt| sources.iter().position(|source| *source == each.revision);
        sheet.excerpts.sort_by_cached_key(|each| (rank(each), each.ordinal));
        self.excerpts(&sheet.excerpts);
        sheet
    }

    fn excerpts(&mut self, excerpts: &[Excerpt]) {
        let mut numbers = 1..;
        for source in excerpts.chunk_by(|a, b| a.revision == b.revision) {
            self.text.extend(source.first().map(Excerpt::opening));
            let mut last_caption = Vec::new();
            for excerpt in source {
                let caption = excerpt.caption();
                if !caption.is_empty() && caption != last_caption {
                    self.text.push_str(&format!("({})\n", one_line(&caption.join("; "))));
                }
                last_caption = caption;
                for (line, number) in excerpt.lines.iter().zip(&mut numbers) {
                    self.text
                        .push_str(&format!("[{number}] {}\n", one_line(line.quote.0.expose())));
                }
                self.origins.insert(excerpt.revision);
            }
        }
        // Each opening tag ends the source before it, so one closing tag serves for all.
        self.text.extend((!excerpts.is_empty()).then_some("</source>\n"));
    }

    /// Adds the rows that fit, and gives back the result with only those.
    fn result(&mut self, number: usize, result: &Computed, budget: usize) -> Computed {
        let line = |cells: &[Untrusted]| {
            let cells = cells.iter().map(|cell| clipped(cell.expose(), LONGEST_CELL));
            cells.collect::<Vec<_>>().join(" | ")
        };
        let (query, columns) = (clipped(result.query.expose(), 1000), line(&result.columns));
        let mut text =
            format!("<result R{number} rows={}>\n{query}\n{columns}\n", result.total_rows);
        let (mut spent, mut rows) = (estimate_tokens(&text), Vec::new());
        for (row, index) in result.rows.iter().zip(1..) {
            let written = format!("row {index}: {}\n", line(row));
            spent += estimate_tokens(&written);
            if spent > budget && index > 1 {
                break;
            }
            text.push_str(&written);
            rows.push(row.clone());
        }
        self.text.extend([&text, "</result>\n"]);
        self.origins.extend(result.origins());
        Computed { rows, ..result.clone() }
    }

    fn into_message(self) -> Message {
        let text = self.clearance.secrets.blank_known(self.text.trim_end());
        Message::User(Untrusted::new(text, self.origins), self.image)
    }
}

/// All that one call to a model is sent.
pub(crate) struct Conversation(Request);

impl Conversation {
    pub fn new(instructions: Instructions, prompt: Prompt<'_>) -> Self {
        Self(Request { instructions, messages: vec![prompt.into_message()], tools: Vec::new() })
    }

    /// The tools are fixed here, before any of them has run.
    pub fn offering(mut self, tools: Vec<ToolSpec>) -> Self {
        self.0.tools = tools;
        self
    }

    /// Goes on after the model's own turn.
    pub fn reply(&mut self, turn: Turn, prompt: Prompt<'_>) {
        self.0.messages.extend([Message::Replay(turn), prompt.into_message()]);
    }

    pub fn request(&self) -> &Request {
        &self.0
    }
}
