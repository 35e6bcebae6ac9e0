//! Why a file could not be read, in our own words.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Why a file could not be read. No variant holds the file's text or another library's message.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum ReadError {
    /// The file has no bytes.
    #[error("the file is empty")]
    Empty,
    /// No reader takes this kind of file.
    #[error("this is {found}, which is not a supported type")]
    Unsupported {
        /// What the file is.
        found: String,
    },
    /// The name promises one type and the bytes are another.
    #[error("the name says {named}, but the content is {found}")]
    Misnamed {
        /// What the name says.
        named: String,
        /// What the bytes are.
        found: String,
    },
    /// The file is encrypted and no password was given, or the format takes none here.
    #[error("the file is password-protected")]
    PasswordProtected,
    /// The password does not open the file.
    #[error("the file is password-protected, and the password given does not open it")]
    WrongPassword,
    /// All of the file is pictures, and there is no OCR to read them.
    #[error("this is an image or a scan without a text layer; install tesseract to read it")]
    NeedsOcr,
    /// The file breaks its format's rules.
    #[error("the file is damaged: {cause}")]
    Damaged {
        /// The part that is wrong.
        cause: String,
    },
    /// The file passes one of the [`Limits`](crate::Limits).
    #[error("the file passes the limit of {allowed} {limit}; {} raises it", limit.setting())]
    TooLarge {
        /// Which limit.
        limit: Limit,
        /// Its value.
        allowed: u64,
    },
}

impl ReadError {
    /// Takes only a literal, so that neither the file nor a library can speak through the error.
    pub(crate) fn damaged(cause: &'static str) -> Self {
        Self::Damaged { cause: cause.into() }
    }
}

/// One of the [`Limits`](crate::Limits).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each is documented on `Limits`")]
pub enum Limit {
    FileMb,
    UnpackedMb,
    ImageMb,
    Megapixels,
    Pages,
    Cells,
    Nesting,
}

impl Limit {
    /// The setting that raises this limit.
    pub fn setting(self) -> &'static str {
        match self {
            Self::FileMb => "limits.file_mb",
            Self::UnpackedMb => "limits.unpacked_mb",
            Self::ImageMb => "limits.image_mb",
            Self::Megapixels => "limits.megapixels",
            Self::Pages => "limits.pages",
            Self::Cells => "limits.cells",
            Self::Nesting => "limits.nesting",
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::FileMb => "MB",
            Self::UnpackedMb => "MB unpacked",
            Self::ImageMb => "MB for an image",
            Self::Megapixels => "megapixels",
            Self::Pages => "pages",
            Self::Cells => "cells",
            Self::Nesting => "nested attachments",
        })
    }
}
