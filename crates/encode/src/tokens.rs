//! Text to token ids.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use tokenizers::{EncodeOptions, Inputs, TruncationParams};

use crate::EncodeError;
use crate::catalogue::TOKENIZER;

const BAD_TOKENIZER: EncodeError = EncodeError::Unsupported(TOKENIZER);

/// A tokenizer that the first encoder to need it loads. That takes longer than loading its weights,
/// so two encoders that split text alike do well to share one.
#[derive(Default)]
pub struct Vocabulary(Mutex<Option<Arc<tokenizers::Tokenizer>>>);

impl Vocabulary {
    fn get(&self, folder: &Path) -> Result<Arc<tokenizers::Tokenizer>, EncodeError> {
        let mut loaded = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(tokenizer) = &*loaded {
            return Ok(tokenizer.clone());
        }
        let json = std::fs::read(folder.join(TOKENIZER))
            .map_err(|error| EncodeError::Unreadable(TOKENIZER, error.kind()))?;
        let tokenizer = tokenizers::from_bytes(json).map_err(|_| BAD_TOKENIZER)?;
        Ok(loaded.insert(Arc::new(tokenizer)).clone())
    }
}

pub(crate) struct Tokenizer {
    inner: Arc<tokenizers::Tokenizer>,
    options: EncodeOptions,
}

/// One input of the encoder.
pub(crate) struct Sequence {
    pub ids: Vec<u32>,
    /// Which text of a pair each token is from. Empty if all are from the first.
    pub segments: Vec<u8>,
}

impl Tokenizer {
    pub fn load(
        folder: &Path,
        vocabulary: &Vocabulary,
        max_tokens: usize,
    ) -> Result<Self, EncodeError> {
        let options = EncodeOptions::default()
            .without_padding()
            // A document that spells out "[SEP]" gets no control token for it.
            .with_encode_special_tokens(true)
            .with_truncation(TruncationParams::new(max_tokens));
        Ok(Self { inner: vocabulary.get(folder)?, options })
    }

    /// Encodes a text, or a pair of them.
    pub fn encode(&self, input: impl Into<Inputs>) -> Result<Sequence, EncodeError> {
        let encodings = self.inner.encode(input, &self.options).wait().ok();
        let encoding = encodings.and_then(|mut all| all.pop()).filter(|one| !one.is_empty());
        let encoding = encoding.ok_or(BAD_TOKENIZER)?;
        Ok(Sequence {
            ids: encoding.ids().to_vec(),
            segments: encoding.type_ids().unwrap_or_default().to_vec(),
        })
    }
}
