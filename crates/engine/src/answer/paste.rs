//! Long pasted text is not the user's words. It becomes a private source.

use lazaret_guard::Untrusted;
use lazaret_store::{CollectionId, Origin};

use super::documents::asks_for_a_summary;
use crate::find::sentences_of;
use crate::{Engine, EngineError, Incoming, Notice, NoticeKind, Scope};

/// In characters.
pub const LONGEST_QUESTION: usize = 2000;
/// In characters.
pub const LONGEST_MESSAGE: usize = 200_000;

/// What is asked of a paste that comes with no question.
const IMPLIED_QUESTION: &str = "Summarise the pasted text.";

impl Engine {
    /// Gives the user's own words in `message`. If it is long, the rest is stored in `collection`,
    /// which should be theirs alone, and joins the scope.
    pub async fn take_pasted(
        &self,
        scope: &mut Scope,
        collection: CollectionId,
        message: &str,
    ) -> Result<String, EngineError> {
        match message.chars().count() {
            ..=LONGEST_QUESTION => return Ok(message.to_owned()),
            length if length > LONGEST_MESSAGE => return Err(EngineError::LongMessage),
            _ => {}
        }
        let own = own_words(message).filter(|(words, _)| !self.looks_planted_in_chat(words));
        let (words, pasted) = own.unwrap_or((IMPLIED_QUESTION, message));
        let hash = blake3::hash(pasted.as_bytes()).to_hex();
        let key = format!("pasted-{}.txt", hash.get(..8).unwrap_or_default());
        let label = Untrusted::new(&key, []);
        let incoming = Incoming {
            key,
            bytes: pasted.into(),
            origin: Origin::Paste,
            password: None,
            content_type: None,
        };
        let notice = match self.add(scope.principal(), collection, incoming).await? {
            Ok(sources) => {
                scope.add(sources);
                Notice::new(
                    NoticeKind::Pasted,
                    "the long text in your message was read as a source",
                )
            }
            Err(refusal) => Notice::new(NoticeKind::Unread, refusal.to_string()),
        };
        scope.note(notice.about(label));
        Ok(words.to_owned())
    }
}

/// The request that opens or closes a long message, and the rest of it.
fn own_words(message: &str) -> Option<(&str, &str)> {
    let sentences = sentences_of(message);
    let (first, last) = (sentences.first()?, sentences.last()?);
    let opening_end = message.get(..first.end)?.find(": ").filter(|colon| {
        message.get(..*colon).is_some_and(|lead| asks_for_a_summary(lead) || lead.contains("this"))
    });
    let (opening, after) = message.split_at_checked(opening_end.map_or(first.end, |at| at + 1))?;
    let (before, closing) = message.split_at_checked(last.start)?;
    let asks =
        |words: &str| words.trim_end().ends_with(['?', '？', '؟']) || asks_for_a_summary(words);
    if asks(opening) {
        Some((opening.trim(), after))
    } else if asks(closing) {
        Some((closing.trim(), before))
    } else {
        opening.ends_with([':', '：']).then(|| (opening.trim(), after))
    }
}

#[cfg(test)]
mod tests {
    use super::own_words;

    #[test]
    fn the_request_is_told_from_the_paste() {
        for (message, words) in [
            ("When is it due?\n\nDear Ann. Is May fine?", Some("When is it due?")),
            ("Dear Ann. Pay in May.\nWhen is it due?\n", Some("When is it due?")),
            ("Translate this: Dear Ann. Pay in May.", Some("Translate this:")),
            ("Subject: rent\nDear Ann. Pay in May.", None),
        ] {
            assert_eq!(own_words(message).map(|(words, _)| words), words);
        }
    }
}
