//! What a user asks to keep. It goes into every prompt as their own words, so it is kept short.

use lazaret_guard::Untrusted;
use lazaret_store::{Memory, MemoryId, Principal};

use crate::{Engine, EngineError};

pub(crate) const LONGEST_MEMORY: usize = 500;
pub(crate) const MOST_MEMORIES: usize = 50;

impl Engine {
    /// All of a user's memory, as a question takes it.
    pub async fn memory(&self, principal: Principal) -> Result<Vec<Untrusted>, EngineError> {
        let memories = self.store.memories(principal).await?.into_iter();
        Ok(memories.map(|memory| Untrusted::new(memory.text, [])).collect())
    }

    pub async fn remember(&self, principal: Principal, text: &str) -> Result<Memory, EngineError> {
        if self.store.memories(principal).await?.len() >= MOST_MEMORIES {
            return Err(EngineError::MemoryFull);
        }
        Ok(self.store.remember(principal, checked(text)?).await?)
    }

    pub async fn edit_memory(
        &self,
        principal: Principal,
        id: MemoryId,
        text: &str,
    ) -> Result<(), EngineError> {
        Ok(self.store.edit_memory(principal, id, checked(text)?).await?)
    }
}

fn checked(text: &str) -> Result<&str, EngineError> {
    let text = text.trim();
    (1..=LONGEST_MEMORY)
        .contains(&text.chars().count())
        .then_some(text)
        .ok_or(EngineError::MemoryLength)
}
