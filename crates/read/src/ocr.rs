//! The door to an OCR engine, which the caller supplies.

use serde::{Deserialize, Serialize};

use crate::Rect;

/// Reads the words in a picture.
pub trait Ocr: Sync {
    /// The words of a binary PGM picture, in reading order.
    fn words(&self, pgm: &[u8]) -> Result<Vec<OcrWord>, OcrFailed>;
}

/// One word that OCR found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OcrWord {
    /// The word.
    pub text: String,
    /// Its box, in pixels.
    pub rect: Rect,
    /// From 0 to 100.
    pub confidence: f32,
    /// The same for all words of a paragraph.
    pub paragraph: u32,
    /// The same for all words of a line.
    pub line: u32,
}

/// The engine crashed or ran out of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[error("OCR failed")]
pub struct OcrFailed;
