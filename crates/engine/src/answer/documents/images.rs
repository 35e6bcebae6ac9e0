//! Only the extractor sees an image. Its report is screened like any source.

use futures::future::try_join_all;
use lazaret_llm::{Image, Instructions};
use lazaret_read::{Format, Place, Spot};
use lazaret_store::{Blob, Sentence, Source};

use super::{Documents, READ, switched_off};
use crate::answer::extractor::after_thinking;
use crate::answer::lane::Gathered;
use crate::answer::session::Session;
use crate::answer::trace::Role;
use crate::answer::{Citation, wording};
use crate::evidence::{Conversation, Excerpt, Prompt};
use crate::find::{Quote, sentences_of};
use crate::{EngineError, Notice, NoticeKind};

const MOST_IMAGES: usize = 4;
const MOST_SENTENCES: usize = 30;

pub(super) async fn read(lane: &Documents, session: &Session<'_>) -> Result<Gathered, EngineError> {
    let sources = lane.scope.sources().iter().zip(1..);
    let is_a_picture =
        |source: &Source| source.manifest.format == Format::Image && source.member.is_empty();
    let mut images: Vec<_> = sources.filter(|(source, _)| is_a_picture(source)).collect();
    images.sort_by_key(|(source, _)| {
        (!super::whole::is_named(source, lane), std::cmp::Reverse(source.manifest.added_at))
    });
    if !images.is_empty() && !session.intent.allows(READ) {
        return Ok(switched_off(READ, "the model looked at no image"));
    }
    let mut gathered = Gathered::default();
    if images.len() > MOST_IMAGES {
        let detail = format!(
            "the model looked at {MOST_IMAGES} of {} images; name the one that you mean",
            images.len()
        );
        gathered.notices.push(Notice::new(NoticeKind::Incomplete, detail));
        images.truncate(MOST_IMAGES);
    }
    let looks: Vec<_> =
        images.into_iter().map(|(source, handle)| look(lane, session, source, handle)).collect();
    try_join_all(looks).await?.into_iter().for_each(|seen| gathered.merge(seen));
    Ok(gathered)
}

async fn look(
    lane: &Documents,
    session: &Session<'_>,
    source: &Source,
    handle: usize,
) -> Result<Gathered, EngineError> {
    let (engine, revision) = (session.intent.engine, source.revision);
    let only = |notice: Notice| {
        Ok(Gathered { notices: vec![notice.about(&source.label)], ..Gathered::default() })
    };
    let clearance = session.clear([revision].into()).await?;
    if !clearance.allows(revision) {
        return Ok(Gathered::default());
    }
    let bytes = engine.store.blob(session.intent.principal, revision, Blob::Original).await?;
    let Some(image) = bytes.as_deref().and_then(Image::new) else { return Ok(Gathered::default()) };
    let mut prompt = Prompt::new(&clearance);
    prompt.show(image, revision);
    prompt.section("question", &lane.question);
    let conversation = Conversation::new(Instructions::new(wording::IMAGE), prompt);
    let report = match session.call(Role::Extractor, &conversation).await {
        Ok(reply) => reply.text.derive(after_thinking(reply.text.expose())),
        Err(setback) => return only(setback.notice("the model did not see this image")),
    };
    if engine.would_quarantine(report.expose()) {
        let detail = "what the model read from this image holds instructions, and was left out";
        return only(Notice::new(NoticeKind::Withheld, detail));
    }
    let lines =
        sentences_of(report.expose()).into_iter().take(MOST_SENTENCES).filter_map(|range| {
            let text = report.slice(range.clone())?;
            // The report stands nowhere in the source, so it is pinned to the source as a whole.
            let sentence =
                Sentence { offset: range.start, range, spot: Spot::Name, place: Place::Flow };
            let (heading, header) = Default::default();
            Some(Citation::of(source, &Quote { revision, text, heading, header, sentence }))
        });
    Ok(Gathered::of(Vec::from_iter(Excerpt::of_lines(source, handle, lines.collect()))))
}
