//! The end of a chat, as its next message needs it. It costs the same however long the chat is.

use std::collections::HashMap;

use lazaret_guard::{Origins, RevisionId, Untrusted};

use crate::sql::{owned_by, rows_of};
use crate::{ChatId, MessageId, Principal, Store, StoreError};

/// What later turns are told of a message.
pub struct Remembered {
    pub id: MessageId,
    /// `None` where `answer` is a summary of this message and all before it.
    pub question: Option<String>,
    pub answer: Untrusted,
}

/// Where the messages before `$2` end in the chat `$1`, or all of them if `$2` is null.
fn end(principal: Principal) -> String {
    format!(
        "SELECT CASE WHEN CAST($2 AS BIGINT) IS NULL
           THEN (SELECT COALESCE(MAX(position) + 1, 0) FROM messages WHERE chat_id = $1)
           ELSE (SELECT position FROM messages WHERE chat_id = $1 AND id = $2) END
         FROM chats WHERE id = $1 AND {}",
        owned_by(principal)
    )
}

impl Store {
    /// The latest summary and the messages after it, oldest first, among the `most` that come last
    /// or before the message `before`.
    pub async fn latest_turns(
        &self,
        principal: Principal,
        chat: ChatId,
        before: Option<MessageId>,
        most: u16,
    ) -> Result<Vec<Remembered>, StoreError> {
        // One transaction, so that no text is read without the origins that it was stored with.
        let mut transaction = self.snapshot(principal).await?;
        let select = rows_of(end(principal)).bind(chat.0).bind(before.map(|id| id.0));
        let (end,): (Option<i64>,) = select.fetch_one(&mut *transaction).await?;
        let end = end.ok_or(StoreError::NotFound)?;
        let select = sqlx::query_scalar(
            "SELECT COALESCE(MAX(position), $2) FROM messages
             WHERE chat_id = $1 AND position >= $2 AND position < $3 AND summary IS NOT NULL",
        );
        let select = select.bind(chat.0).bind(end - i64::from(most)).bind(end);
        let start: i64 = select.fetch_one(&mut *transaction).await?;

        let select = sqlx::query_as(
            "SELECT m.id, o.revision_id FROM messages m JOIN message_origins o ON o.message_id = m.id
             AND o.part = CASE WHEN m.summary IS NULL THEN 'recollection' ELSE 'summary' END
             WHERE m.chat_id = $1 AND m.position >= $2 AND m.position < $3",
        );
        let rows = select.bind(chat.0).bind(start).bind(end).fetch_all(&mut *transaction).await?;
        let mut origins = HashMap::<i64, Origins>::new();
        for (message, revision) in rows {
            origins.entry(message).or_default().insert(RevisionId(revision));
        }
        let select = sqlx::query_as(
            "SELECT id, question, recollection, summary FROM messages
             WHERE chat_id = $1 AND position >= $2 AND position < $3 ORDER BY position",
        );
        let rows: Vec<(i64, String, String, Option<String>)> =
            select.bind(chat.0).bind(start).bind(end).fetch_all(&mut *transaction).await?;
        let remembered = rows.into_iter().map(|(id, question, recollection, summary)| Remembered {
            id: MessageId(id),
            question: summary.is_none().then_some(question),
            answer: Untrusted::new(
                summary.unwrap_or(recollection),
                origins.remove(&id).unwrap_or_default(),
            ),
        });
        Ok(remembered.collect())
    }

    /// What the web lane was let know of the last `most` questions that used it, oldest first.
    pub async fn cleared_questions(
        &self,
        principal: Principal,
        chat: ChatId,
        before: Option<MessageId>,
        most: u16,
    ) -> Result<Vec<String>, StoreError> {
        let select = rows_of(format!(
            "SELECT cleared FROM messages WHERE chat_id = $1 AND position < ({})
             AND cleared IS NOT NULL ORDER BY position DESC LIMIT {most}",
            end(principal)
        ));
        let select = select.bind(chat.0).bind(before.map(|id| id.0));
        let rows: Vec<(String,)> = select.fetch_all(&mut *self.connect(principal).await?).await?;
        Ok(rows.into_iter().rev().map(|(cleared,)| cleared).collect())
    }
}
