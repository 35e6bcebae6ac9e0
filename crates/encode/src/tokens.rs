//! Text to token ids.

use std::path::Path;

use tokenizers::{EncodeOptions, Inputs, TruncationParams};

use crate::EncodeError;
use crate::catalogue::TOKENIZER;

const BAD_TOKENIZER: EncodeError = EncodeError::Unsupported(TOKENIZER);

pub(crate) struct Tokenizer {
    inner: tokenizers::Tokenizer,
    options: EncodeOptions,
}

/// One input of the encoder.
pub(crate) struct Sequence {
    pub ids: Vec<u32>,
    /// Which text of a pair each token is from. Empty if all are from the first.
    pub segments: Vec<u8>,
}

impl Tokenizer {
    pub fn load(folder: &Path, max_tokens: usize) -> Result<Self, EncodeError> {
        let json = std::fs::read(folder.join(TOKENIZER))
            .map_err(|error| EncodeError::Unreadable(TOKENIZER, error.kind()))?;
        let options = EncodeOptions::default()
            .without_padding()
            // A document that spells out "[SEP]" gets no control token for it.
            .with_encode_special_tokens(true)
            .with_truncation(TruncationParams::new(max_tokens));
        Ok(Self { inner: tokenizers::from_bytes(json).map_err(|_| BAD_TOKENIZER)?, options })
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
