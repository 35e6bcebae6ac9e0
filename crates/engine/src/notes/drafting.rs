//! From a question that asks for a note to an approval that waits for its user.

#![expect(
    clippy::disallowed_methods,
    reason = "a proposal is put to the gate, and stored for review"
)]

use std::collections::{BTreeMap, BTreeSet};

use lazaret_guard::note::{self, Catalogue, Handle, Intent, LONGEST_TITLE, Refusal};
use lazaret_guard::{Origins, Untrusted};
use lazaret_store::{
    AuditKind, CollectionId, NoteTerms, Origin, Principal, RequestId, Source, UserId,
};
use serde_json::json;

use super::{ProposedNote, one_line};
use crate::answer::session::Listener;
use crate::answer::verify::inert;
use crate::answer::{Answer, AnswerKind, Citation, Figure, Question};
use crate::approval::{Action, Pending};
use crate::controls::Stage;
use crate::{Engine, EngineError, Notice, NoticeKind, Progress, Scope, counted};

/// What the writer calls the notebook. Its real name may be someone else's words, and stays out.
const CHOSEN: &str = "chosen";

/// One proposal as the writer gave it.
#[derive(Clone, Debug)]
pub(crate) struct Drafted {
    /// It has the origins of all that the writer saw.
    pub json: Untrusted,
    pub supplied: BTreeMap<Handle, Origins>,
    /// `None` if it is malformed, or its title or the whole of its body failed.
    pub verified: Option<Verified>,
}

/// What of a proposal passed the verifier.
#[derive(Clone, Debug)]
pub(crate) struct Verified {
    pub title: Untrusted,
    pub body: Untrusted,
    /// `[1]` in the body is the first.
    pub citations: Vec<Citation>,
    pub figures: Vec<Figure>,
    pub corrected: usize,
}

/// The notebook that the user chose, and who could read it then.
struct Destination {
    notebook: CollectionId,
    readers: BTreeSet<UserId>,
}

impl Engine {
    /// Answers, and puts whatever the writer proposed to the gate and into the audit log.
    pub(crate) async fn answer_and_propose(
        &self,
        scope: &Scope,
        question: &Question,
        progress: &Progress,
        listener: Listener<'_>,
    ) -> Result<Answer, EngineError> {
        let (principal, request) =
            (scope.principal(), question.request.unwrap_or_else(RequestId::random));
        let (mut answer, destination) = match question.save_to {
            Some(notebook) => {
                let (mut scope, mut question) = (scope.clone(), question.clone());
                let destination = self.narrow_for(notebook, &mut scope, &mut question).await?;
                (self.answer(&scope, &question, progress, listener).await?, Some(destination))
            }
            None => (self.answer(scope, question, progress, listener).await?, None),
        };
        let mut drafts = std::mem::take(&mut answer.extras.drafted_notes);
        if destination.is_some() && answer.kind == AnswerKind::Quoted && !answer.abstained {
            drafts.push(note_of_quotes(&question.text, &answer));
        }
        if destination.is_some() || !drafts.is_empty() {
            match self.propose_note(principal, request, destination, &drafts).await? {
                Ok(pending) => answer.extras.pending.push(pending),
                Err(refusal) => {
                    answer.extras.note_refusal = Some(refusal);
                    answer.notices.push(Notice::new(
                        NoticeKind::Note,
                        format!("no note was drafted: {refusal}"),
                    ));
                    let detail = json!({"action": "note", "refusal": refusal});
                    self.audit(request, Some(principal), AuditKind::ProposalBlocked, detail).await;
                }
            }
        }
        for pending in &answer.extras.pending {
            let mut detail = json!({"action": pending.action.kind(), "approval": pending.id});
            if let (Action::Note(note), Some(detail)) = (&pending.action, detail.as_object_mut()) {
                detail.insert("notebook".into(), json!(note.notebook));
                detail.insert("revisions".into(), json!(note.sources));
            }
            self.audit(request, Some(principal), AuditKind::ProposalMade, detail).await;
        }
        if let Some(approval) = question.web.as_ref().and_then(|web| web.approved) {
            let detail = json!({"action": "web_query", "approval": approval});
            self.audit(request, Some(principal), AuditKind::ActionCompleted, detail).await;
        }
        Ok(answer)
    }

    /// Takes out of a request all that may not end up in `notebook`, before any model sees it.
    async fn narrow_for(
        &self,
        notebook: CollectionId,
        scope: &mut Scope,
        question: &mut Question,
    ) -> Result<Destination, EngineError> {
        let principal = scope.principal();
        let collections = scope.sources().iter().map(|source| source.collection).collect();
        let (readership, suited) = self.store.readership(principal, notebook, collections).await?;
        if !self.has_reached(Stage::Drafts, principal) {
            return Err(Refusal::NotesOff.into());
        }
        if scope.has_admitted_once() {
            return Err(Refusal::AdmittedOnce.into());
        }
        let suits = |source: &Source| {
            suited.contains(&source.collection) || source.manifest.origin == Origin::Web
        };
        let is_held = |source: &Source| !source.review.standing.may_reach_a_model();
        let unsuited = scope.sources().iter().filter(|source| !suits(source)).count();
        if unsuited > 0 {
            let sources = counted(unsuited, "source");
            let detail = format!(
                "left out {sources}, which not every member or model that reads the notebook may read"
            );
            scope.note(Notice::new(NoticeKind::Note, detail));
        }
        scope.narrowed(is_held).notices().into_iter().for_each(|notice| scope.note(notice));
        let is_left_out = |source: &Source| is_held(source) || !suits(source);
        for turn in &mut question.history {
            if turn.answer.origins().iter().filter_map(|it| scope.source(*it)).any(is_left_out) {
                turn.answer = Untrusted::default();
            }
        }
        scope.retain(|source| !is_left_out(source));
        if readership.users.len() > 1 {
            question.memory.clear();
            question.history.clear();
            question.web.iter_mut().for_each(|web| web.earlier.clear());
        }
        Ok(Destination { notebook, readers: readership.users })
    }

    async fn propose_note(
        &self,
        principal: Principal,
        request: RequestId,
        destination: Option<Destination>,
        drafts: &[Drafted],
    ) -> Result<Result<Pending, Refusal>, EngineError> {
        let mut intent = Intent {
            notebook: destination.is_some().then(|| CHOSEN.into()),
            tenant: principal.tenant().0,
            ..Intent::default()
        };
        for draft in drafts {
            intent
                .seen
                .extend(draft.json.origins().iter().chain(draft.supplied.values().flatten()));
            intent.supplied.extend(draft.supplied.clone());
        }
        let catalogue = match &destination {
            Some(Destination { notebook, readers }) => {
                let terms = NoteTerms { notebook: *notebook, readers, sources: &intent.seen };
                self.store.note_catalogue(principal, terms).await?
            }
            None => Catalogue::default(),
        };
        match prepare(request, destination, drafts, intent, &catalogue) {
            Ok(note) => {
                let origins = note.sources.clone();
                Ok(Ok(self.propose(principal, Action::Note(note), &origins).await?))
            }
            Err(refusal) => Ok(Err(refusal)),
        }
    }
}

/// The note as it will be shown and saved: the verifier's words, not the writer's own.
fn prepare(
    request: RequestId,
    destination: Option<Destination>,
    drafts: &[Drafted],
    intent: Intent,
    catalogue: &Catalogue,
) -> Result<ProposedNote<String>, Refusal> {
    let proposals: Vec<_> = drafts.iter().map(|draft| draft.json.expose()).collect();
    let proposal = note::admit(&proposals, &intent, catalogue)?;
    let Destination { notebook, readers } = destination.ok_or(Refusal::NotAsked)?;
    let verified =
        drafts.first().and_then(|draft| draft.verified.as_ref()).ok_or(Refusal::Unverified)?;
    let (title, body) = (verified.title.expose().to_owned(), with_references(verified));
    note::check_text(&title, &body)?;
    let named = proposal.sources.iter().filter_map(|handle| intent.supplied.get(handle));
    let quoted = verified.citations.iter().map(|citation| citation.quote.0.origins());
    let cited = named.chain(quoted).flatten().copied().collect();
    Ok(ProposedNote {
        request,
        notebook,
        readers,
        title,
        body,
        sources: intent.seen,
        cited,
        corrected: verified.corrected,
    })
}

/// The body, and under it what each citation and figure stands for.
fn with_references(note: &Verified) -> String {
    let citations = note.citations.iter().zip(1..).map(|(citation, number)| {
        let place = citation.at.place.as_ref().map(|place| format!(", {}", place.0.expose()));
        format!("[{number}] {}{}", citation.source.0.expose(), place.unwrap_or_default())
    });
    let figures = note.figures.iter().map(|figure| format!("Computed: {}", figure.sql.0.expose()));
    let lines: String =
        citations.chain(figures).map(|line| format!("\n- {}", inert(&one_line(&line)))).collect();
    let body = note.body.expose();
    if lines.is_empty() { body.to_owned() } else { format!("{body}\n\nSources:\n{lines}") }
}

/// With no writer, code proposes the figures and quotes that answer, under the question.
fn note_of_quotes(question: &str, answer: &Answer) -> Drafted {
    let Answer { lead, citations, figures, .. } = answer.clone().without_held_quotes();
    let words =
        |text: &Untrusted| text.derive(inert(&one_line(&text.expose().replace('\t', ", "))));
    let computed = lead.iter().chain(figures.iter().map(|figure| &figure.value));
    let rows = computed.flat_map(|text| text.0.expose().lines().map(|row| text.0.derive(row)));
    let mut lines: Vec<_> = rows.map(|row| words(&row)).collect();
    for (citation, number) in citations.iter().zip(1..) {
        lines.extend(citation.header.iter().map(|header| words(&header.0)));
        let quote = words(&citation.quote.0);
        lines.push(quote.derive(format!("> {} [{number}]", quote.expose())));
    }
    let body = Untrusted::join(&lines, "\n\n");
    let question = inert(&one_line(question));
    let title = match question.chars().count() > LONGEST_TITLE {
        // Cutting may leave half of a code span, whose address would then be a link.
        true => inert(&question.chars().take(LONGEST_TITLE - 20).chain(['…']).collect::<String>()),
        false => question,
    };
    let mut seen = body.origins().clone();
    seen.extend(figures.iter().flat_map(|figure| figure.sql.0.origins()));
    let json = json!({"action": note::ACTION, "notebook": CHOSEN, "title": title, "body": body.expose(), "sources": [1]});
    Drafted {
        json: Untrusted::new(json.to_string(), seen.iter().copied()),
        supplied: [(Handle::Source(1), seen)].into(),
        verified: Some(Verified {
            title: Untrusted::new(title, []),
            body,
            citations,
            figures,
            corrected: 0,
        }),
    }
}
