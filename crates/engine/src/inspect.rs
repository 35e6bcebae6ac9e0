//! Reads or screens a file without storing it.

use std::sync::Arc;

use futures::{Stream, StreamExt, stream};
use lazaret_guard::screen::{FindingKind, Weight};
use lazaret_read::{Document, Hidden, HiddenReason, Place, Spot, Table};
use lazaret_store::Flag;
use schemars::JsonSchema;
use serde::Serialize;

use crate::engine::blocking;
use crate::intake::{LocalFile, Part, files_at_once, flatten};
use crate::review::{flagged_words, own_name};
use crate::screening::screen_document;
use crate::worker::Workers;
use crate::{
    Engine, EngineError, Incoming, LocalFiles, Notice, NoticeKind, Refusal, Settings, Shown,
};

/// The part of the engine that needs no data folder.
#[derive(Clone)]
pub struct Inspector {
    settings: Arc<Settings>,
    workers: Arc<Workers>,
}

/// One file, parsed or refused.
pub struct Inspected {
    label: String,
    name: String,
    parts: Result<Vec<Part>, Refusal>,
}

/// How a document's text is written out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TextFormat {
    #[default]
    Text,
    Markdown,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Reading {
    Read {
        source: Shown,
        /// All that is visible, in the file and then in its members.
        text: Shown,
        hidden: Vec<HiddenText>,
        tables: Vec<TableOutline>,
        pages: Option<u32>,
        members: Vec<Shown>,
        notices: Vec<Notice>,
    },
    Refused {
        source: Shown,
        error: String,
    },
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct HiddenText {
    pub text: Shown,
    /// `kind`, in plain words.
    pub reason: String,
    pub kind: HiddenReason,
    #[serde(flatten)]
    pub at: Location,
    pub author: Option<Shown>,
    pub date: Option<Shown>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct TableOutline {
    pub name: Shown,
    pub columns: Vec<Shown>,
    pub rows: usize,
}

/// Where in a file something is.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Location {
    pub page: Option<u32>,
    /// In words, such as `page 3` or `Sheet1!B2`.
    pub place: Option<Shown>,
    /// The way to the attachment or archive member that holds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub member: Option<Shown>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Scan {
    pub source: Shown,
    pub verdict: Verdict,
    /// What quarantines the file.
    pub findings: Vec<Finding>,
    /// Instructions that the file visibly quotes and discusses.
    pub notes: Vec<Finding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The parts that could not be screened.
    pub notices: Vec<Notice>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Clean,
    Quarantined,
    Refused,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Finding {
    pub kind: FindingKind,
    /// `kind`, in plain words.
    pub reason: String,
    pub text: Shown,
    #[serde(flatten)]
    pub at: Location,
    /// Where the words are, if not in the visible text.
    pub found_in: Option<String>,
}

impl Engine {
    pub fn inspector(&self) -> Inspector {
        Inspector { settings: self.settings.clone(), workers: self.workers.clone() }
    }
}

impl Inspector {
    pub fn new(settings: Settings) -> Self {
        Self { workers: Arc::new(Workers::new(&settings)), settings: Arc::new(settings) }
    }

    /// Parses one file, and makes of it what `report` does.
    pub async fn one<T: Send + 'static>(
        &self,
        incoming: Incoming,
        report: impl FnOnce(Inspected) -> T + Send + 'static,
    ) -> Result<T, EngineError> {
        let inspector = self.clone();
        blocking(move || report(inspector.parse(incoming.key.clone(), Ok(incoming)))).await
    }

    /// The same for many files, in parallel and in order.
    pub fn each<T: Send + 'static>(
        &self,
        local: LocalFiles,
        report: impl Fn(Inspected) -> T + Copy + Send + 'static,
    ) -> impl Stream<Item = Result<T, EngineError>> {
        let LocalFiles { files, unreachable, password, .. } = local;
        let unreachable = unreachable.into_iter().map(|(label, refusal)| (label, Err(refusal)));
        let files = files.into_iter().map(|file| (file.label.clone(), Ok(file)));
        let jobs = unreachable.chain(files).map(move |(label, file): (_, Result<LocalFile, _>)| {
            let (inspector, password) = (self.clone(), password.clone());
            blocking(move || {
                let incoming = file.and_then(|file| file.load(&inspector.settings, password));
                report(inspector.parse(label, incoming))
            })
        });
        stream::iter(jobs).buffered(files_at_once())
    }

    fn parse(&self, label: String, incoming: Result<Incoming, Refusal>) -> Inspected {
        let name = own_name(&label, "");
        let parts = incoming.and_then(|incoming| Ok(flatten(self.workers.read(&incoming)?)));
        Inspected { label, name, parts }
    }
}

impl Inspected {
    pub fn reading(self, format: TextFormat) -> Reading {
        let source = Shown::plain(&self.label);
        let parts = match &self.parts {
            Ok(parts) => parts,
            Err(refusal) => return Reading::Refused { source, error: refusal.to_string() },
        };
        let (mut text, mut hidden, mut tables) = (String::new(), Vec::new(), Vec::new());
        for (member, document) in self.documents() {
            let own_text = match format {
                TextFormat::Text => document.visible_text(),
                TextFormat::Markdown => document.to_markdown(),
            };
            if text.is_empty() {
                text = own_text;
            } else if !own_text.is_empty() {
                text.extend(["\n\n", &own_text]);
            }
            hidden.extend(document.hidden.iter().map(HiddenText::from).map(|mut span| {
                span.at.member = non_empty(member);
                span
            }));
            tables.extend(document.tables.iter().filter(|table| !table.hidden).flat_map(outlines));
        }
        let members = parts.iter().skip(1).map(|(member, _)| self.label_of(member)).collect();
        let pages = self.documents().next().and_then(|(_, file)| file.pages);
        let (text, notices) = (Shown::plain(text), self.notices());
        Reading::Read { source, text, hidden, tables, pages, members, notices }
    }

    pub fn scan(self) -> Scan {
        let (mut findings, mut notes) = (Vec::new(), Vec::new());
        let nothing = Document::default();
        for (member, document) in self.parts.iter().flatten() {
            let (name, document) =
                (own_name(&self.name, member), document.as_ref().unwrap_or(&nothing));
            for flag in screen_document(&name, document) {
                let mut finding = Finding::new(&name, document, &flag);
                finding.at.member = non_empty(member);
                match flag.weight {
                    Weight::Quarantine => findings.push(finding),
                    Weight::Note => notes.push(finding),
                }
            }
        }
        let error = self.parts.as_ref().err().map(Refusal::to_string);
        let verdict = match (&error, findings.is_empty()) {
            (Some(_), _) => Verdict::Refused,
            (None, true) => Verdict::Clean,
            (None, false) => Verdict::Quarantined,
        };
        let notices = self.notices();
        Scan { source: Shown::plain(self.label), verdict, findings, notes, error, notices }
    }

    fn documents(&self) -> impl Iterator<Item = (&str, &Document)> {
        let parts = self.parts.iter().flatten();
        parts.filter_map(|(member, document)| Some((member.as_str(), document.as_ref().ok()?)))
    }

    fn label_of(&self, member: &str) -> Shown {
        Shown::plain(format!("{}{member}", self.label))
    }

    fn notices(&self) -> Vec<Notice> {
        let about = |(member, document): &Part| {
            let notices = match document {
                Err(refusal) => vec![Notice::new(NoticeKind::Unread, refusal.to_string())],
                Ok(Document { unread, unchecked_pages, .. }) => Notice::unread(unread)
                    .into_iter()
                    .chain(Notice::unchecked(unchecked_pages))
                    .collect(),
            };
            let label = self.label_of(member);
            notices.into_iter().map(move |notice| notice.about(label.clone()))
        };
        self.parts.iter().flatten().flat_map(about).collect()
    }
}

fn outlines(table: &Table) -> Vec<TableOutline> {
    let outline = |region: lazaret_tables::Region| TableOutline {
        name: Shown::plain(if table.name.is_empty() { &region.title } else { &table.name }),
        columns: region.columns.into_iter().map(Shown::plain).collect(),
        rows: region.rows.len(),
    };
    lazaret_tables::outline(table).into_iter().map(outline).collect()
}

fn non_empty(text: &str) -> Option<Shown> {
    (!text.is_empty()).then(|| Shown::plain(text))
}

impl From<&Place> for Location {
    fn from(place: &Place) -> Self {
        Self { page: place.page(), place: non_empty(&place.to_string()), member: None }
    }
}

impl From<&Hidden> for HiddenText {
    fn from(span: &Hidden) -> Self {
        Self {
            text: Shown::plain(&span.text),
            reason: span.reason.to_string(),
            kind: span.reason,
            at: (&span.place).into(),
            author: span.author.as_deref().map(Shown::plain),
            date: span.date.as_deref().map(Shown::plain),
        }
    }
}

impl Finding {
    pub(crate) fn new(name: &str, document: &Document, flag: &Flag) -> Self {
        let found_in = match flag.spot {
            Spot::Block(_) | Spot::Row { .. } | Spot::Cell { .. } => None,
            Spot::Hidden(index) => document
                .hidden
                .get(index as usize)
                .map(|span| format!("hidden text: {}", span.reason)),
            Spot::TableName(_) => Some("a table's name".into()),
            Spot::Metadata(_) => Some("the file's properties".into()),
            Spot::Formula(_) => Some("a formula".into()),
            Spot::Name => Some("the file's name".into()),
        };
        Self {
            kind: flag.kind,
            reason: flag.kind.to_string(),
            text: Shown::plain(flagged_words(name, document, flag)),
            at: (&document.place_of(flag.spot)).into(),
            found_in,
        }
    }
}
