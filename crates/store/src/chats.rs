//! Conversations. Whatever a model wrote is kept with the revisions that it came from.

use std::collections::HashMap;

use jiff::Timestamp;
use lazaret_guard::{Origins, RevisionId, Untrusted};
use schemars::JsonSchema;
use serde::Serialize;
use sqlx::AnyConnection;

use crate::database::Reach;
use crate::erase::Erasure;
use crate::sql::{found, list, now, owned_by, rows_of, statement, text, time};
use crate::{
    ChatId, CollectionId, CollectionKind, MessageId, Principal, Store, StoreError, collections,
};

#[derive(Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Chat {
    pub id: ChatId,
    /// Empty until the first question names it.
    pub title: String,
    /// The collection that holds the files attached to this chat.
    pub attachments: CollectionId,
    #[schemars(with = "String")]
    pub updated_at: Timestamp,
}

/// A question and its answer.
#[derive(Clone)]
pub struct Message {
    pub id: MessageId,
    pub question: String,
    /// As the API shows it. `None` once a source that it quotes is deleted.
    pub answer: Option<serde_json::Value>,
    /// What later turns are told of the answer.
    pub recollection: Untrusted,
    /// Stands for this message and all before it.
    pub summary: Option<Untrusted>,
    /// All of the question that the web lane was let know, if it was on.
    pub cleared: Option<String>,
    pub created_at: Timestamp,
}

pub struct NewMessage<'a> {
    pub id: MessageId,
    pub question: &'a str,
    pub answer: serde_json::Value,
    /// The revisions whose words stand in `answer`.
    pub quoted: Origins,
    pub recollection: Untrusted,
    pub cleared: Option<String>,
    /// An earlier message that this one replaces, with all after it.
    pub in_place_of: Option<MessageId>,
}

const TITLE_CHARACTERS: usize = 80;

/// A subquery for the chat `$1`, if it is `principal`'s.
fn own_chat(principal: Principal) -> String {
    format!("(SELECT id FROM chats WHERE id = $1 AND {})", owned_by(principal))
}

fn select_chats(principal: Principal) -> String {
    format!("SELECT id, title, attachments_id, updated_at FROM chats WHERE {}", owned_by(principal))
}

fn chat((id, title, attachments, updated_at): (i64, String, i64, i64)) -> Chat {
    Chat {
        id: ChatId(id),
        title,
        attachments: CollectionId(attachments),
        updated_at: time(updated_at),
    }
}

impl Store {
    /// The chats in which `words` stand, the latest first. No words means all.
    pub async fn chats(&self, principal: Principal, words: &str) -> Result<Vec<Chat>, StoreError> {
        let sql =
            format!("{} AND scratch = 0 ORDER BY updated_at DESC, id", select_chats(principal));
        let mut chats: Vec<_> = rows_of(sql)
            .fetch_all(&mut *self.connect(principal).await?)
            .await?
            .into_iter()
            .map(chat)
            .collect();
        let words = words.trim().to_lowercase();
        if !words.is_empty() {
            // Matched here, as SQLite folds the case of ASCII letters only.
            let sql = format!(
                "SELECT chat_id, question || ' ' || recollection FROM messages
                 WHERE chat_id IN (SELECT id FROM chats WHERE {})",
                owned_by(principal)
            );
            let texts: Vec<(i64, String)> =
                rows_of(sql).fetch_all(&mut *self.connect(principal).await?).await?;
            let has_words = |text: &str| text.to_lowercase().contains(&words);
            let matching: std::collections::HashSet<_> =
                texts.iter().filter(|(_, text)| has_words(text)).map(|(id, _)| *id).collect();
            chats.retain(|chat| has_words(&chat.title) || matching.contains(&chat.id.0));
        }
        Ok(chats)
    }

    pub async fn chat(&self, principal: Principal, id: ChatId) -> Result<Chat, StoreError> {
        let sql = format!("{} AND id = $1", select_chats(principal));
        Ok(chat(rows_of(sql).bind(id.0).fetch_one(&mut *self.connect(principal).await?).await?))
    }

    pub async fn create_chat(&self, principal: Principal, title: &str) -> Result<Chat, StoreError> {
        self.insert_chat(principal, title, false).await
    }

    /// A chat that is never listed, and that expires if nobody deletes it.
    pub async fn create_scratch_chat(&self, principal: Principal) -> Result<Chat, StoreError> {
        self.insert_chat(principal, "", true).await
    }

    /// Erases the scratch chats that a crash left behind.
    pub(crate) async fn remove_scratch_chats_before(&self, moment: i64) -> Result<(), StoreError> {
        let select = sqlx::query_scalar(
            "SELECT attachments_id FROM chats WHERE scratch = 1 AND updated_at < $1",
        );
        let left =
            select.bind(moment).fetch_all(&mut *self.connect(Reach::Installation).await?).await?;
        for attachments in left {
            let mut erasure = Erasure::begin(self, Reach::Installation).await?;
            collections::erase(&mut erasure, CollectionId(attachments)).await?;
            erasure.commit(self).await?;
        }
        Ok(())
    }

    async fn insert_chat(
        &self,
        principal: Principal,
        title: &str,
        scratch: bool,
    ) -> Result<Chat, StoreError> {
        let (id, at) = (ChatId::random(), now());
        let mut transaction = self.write_to(principal, id.0).await?;
        let attachments =
            collections::create(&mut transaction, principal, "", CollectionKind::Attachments)
                .await?;
        let insert =
            sqlx::query("INSERT INTO chats VALUES ($1, $2, $3, $4, $5, $6, $7)").bind(id.0);
        let insert = insert.bind(principal.tenant.0).bind(principal.user.0).bind(attachments.0);
        insert
            .bind(text(title))
            .bind(at)
            .bind(i64::from(scratch))
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await?;
        Ok(Chat { id, title: title.into(), attachments, updated_at: time(at) })
    }

    pub async fn rename_chat(
        &self,
        principal: Principal,
        id: ChatId,
        title: &str,
    ) -> Result<(), StoreError> {
        let sql = format!("UPDATE chats SET title = $2 WHERE id IN {}", own_chat(principal));
        found(
            statement(sql)
                .bind(id.0)
                .bind(text(title))
                .execute(&mut *self.connect(principal).await?)
                .await?,
        )
    }

    /// Erases a chat with its messages and attachments.
    pub async fn delete_chat(&self, principal: Principal, id: ChatId) -> Result<(), StoreError> {
        let chat = self.chat(principal, id).await?;
        let mut erasure = Erasure::begin(self, principal).await?;
        collections::erase(&mut erasure, chat.attachments).await?;
        erasure.commit(self).await
    }

    /// A chat's messages, the oldest first.
    pub async fn messages(
        &self,
        principal: Principal,
        id: ChatId,
    ) -> Result<Vec<Message>, StoreError> {
        let sql = format!(
            "SELECT id, question, answer, recollection, summary, created_at, cleared FROM messages
             WHERE chat_id IN {} ORDER BY position",
            own_chat(principal)
        );
        // One transaction, so that no text is read without the origins that it was stored with.
        let mut transaction = self.snapshot(principal).await?;
        let rows = rows_of(sql).bind(id.0).fetch_all(&mut *transaction).await?;
        let select = sqlx::query_as(
            "SELECT message_id, part, revision_id FROM message_origins
             WHERE message_id IN (SELECT id FROM messages WHERE chat_id = $1)",
        );
        let mut origins = HashMap::<(i64, String), Origins>::new();
        for (message, part, revision) in select.bind(id.0).fetch_all(&mut *transaction).await? {
            origins.entry((message, part)).or_default().insert(RevisionId(revision));
        }
        type MessageRow =
            (i64, String, Option<String>, String, Option<String>, i64, Option<String>);
        let message = |(id, question, answer, recollection, summary, at, cleared): MessageRow| {
            let mut text = |text, part: &str| {
                Untrusted::new(text, origins.remove(&(id, part.into())).unwrap_or_default())
            };
            Ok(Message {
                id: MessageId(id),
                question,
                answer: answer.as_deref().map(serde_json::from_str).transpose()?,
                recollection: text(recollection, "recollection"),
                summary: summary.map(|summary| text(summary, "summary")),
                cleared,
                created_at: time(at),
            })
        };
        rows.into_iter().map(message).collect()
    }

    #[expect(clippy::disallowed_methods, reason = "the text is stored with its origins")]
    pub async fn add_message(
        &self,
        principal: Principal,
        chat: ChatId,
        new: NewMessage<'_>,
    ) -> Result<(), StoreError> {
        let id = new.id;
        let mut transaction = self.write_to(principal, chat.0).await?;
        let title: String = new
            .question
            .lines()
            .next()
            .unwrap_or_default()
            .chars()
            .take(TITLE_CHARACTERS)
            .collect();
        let touch = statement(format!(
            "UPDATE chats SET updated_at = $2, title = COALESCE(NULLIF(title, ''), $3) WHERE id IN {}",
            own_chat(principal)
        ));
        found(touch.bind(chat.0).bind(now()).bind(text(&title)).execute(&mut *transaction).await?)?;
        if let Some(first) = new.in_place_of {
            delete_from(&mut transaction, principal, chat, first).await?;
        }
        let answer =
            all_exist(&mut transaction, &new.quoted).await?.then(|| new.answer.to_string());
        let recalled =
            answer.is_some() && all_exist(&mut transaction, new.recollection.origins()).await?;
        sqlx::query(
            "INSERT INTO messages SELECT $1, $2, $3, COUNT(*), $4, $5, $6, NULL, $7, $8
             FROM messages WHERE chat_id = $3",
        )
        .bind(id.0)
        .bind(principal.tenant.0)
        .bind(chat.0)
        .bind(text(new.question))
        .bind(answer)
        .bind(if recalled { text(new.recollection.expose()) } else { String::new() })
        .bind(now())
        .bind(new.cleared.as_deref().map(text))
        .execute(&mut *transaction)
        .await?;
        add_origins(&mut transaction, principal, id, "quoted", &new.quoted).await?;
        add_origins(&mut transaction, principal, id, "recollection", new.recollection.origins())
            .await?;
        Ok(transaction.commit().await?)
    }

    /// Lets `summary` stand for a message and all before it.
    #[expect(clippy::disallowed_methods, reason = "the text is stored with its origins")]
    pub async fn summarise_up_to(
        &self,
        principal: Principal,
        chat: ChatId,
        last: MessageId,
        summary: &Untrusted,
    ) -> Result<(), StoreError> {
        let mut transaction = self.write_to(principal, chat.0).await?;
        if !all_exist(&mut transaction, summary.origins()).await? {
            return Ok(());
        }
        let sql = format!(
            "UPDATE messages SET summary = $3 WHERE id = $2 AND chat_id IN {}",
            own_chat(principal)
        );
        found(
            statement(sql)
                .bind(chat.0)
                .bind(last.0)
                .bind(text(summary.expose()))
                .execute(&mut *transaction)
                .await?,
        )?;
        add_origins(&mut transaction, principal, last, "summary", summary.origins()).await?;
        Ok(transaction.commit().await?)
    }

    /// Erases a message and all after it.
    pub async fn delete_messages_from(
        &self,
        principal: Principal,
        chat: ChatId,
        first: MessageId,
    ) -> Result<(), StoreError> {
        let mut transaction = self.write_to(principal, chat.0).await?;
        delete_from(&mut transaction, principal, chat, first).await?;
        transaction.commit().await?;
        self.purge_journal().await
    }
}

async fn delete_from(
    connection: &mut AnyConnection,
    principal: Principal,
    chat: ChatId,
    first: MessageId,
) -> Result<(), StoreError> {
    let delete = statement(format!(
        "DELETE FROM messages WHERE chat_id IN {}
         AND position >= (SELECT position FROM messages WHERE id = $2 AND chat_id = $1)",
        own_chat(principal)
    ));
    found(delete.bind(chat.0).bind(first.0).execute(connection).await?)
}

/// A source that was erased while a model wrote could never take the model's words with it.
async fn all_exist(connection: &mut AnyConnection, origins: &Origins) -> Result<bool, StoreError> {
    let ids = list(origins.iter().map(|id| id.0));
    let count = rows_of::<(i64,)>(format!("SELECT COUNT(*) FROM revisions WHERE id IN {ids}"));
    Ok(count.persistent(false).fetch_one(connection).await?.0 as usize == origins.len())
}

async fn add_origins(
    connection: &mut AnyConnection,
    principal: Principal,
    message: MessageId,
    part: &'static str,
    origins: &Origins,
) -> Result<(), StoreError> {
    for revision in origins {
        let insert = sqlx::query(
            "INSERT INTO message_origins VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
        );
        let insert = insert.bind(principal.tenant.0).bind(message.0).bind(part).bind(revision.0);
        insert.execute(&mut *connection).await?;
    }
    Ok(())
}
