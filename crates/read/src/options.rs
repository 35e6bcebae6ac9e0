//! What a caller allows a reader, and how much of it one file has used.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};

use crate::{Document, Limit, Ocr, ReadError};

const MB: u64 = 1_000_000;

/// How a file is read.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// The most that one file may hold, its members included.
    pub limits: Limits,
    /// Opens an encrypted PDF.
    pub password: Option<&'a str>,
    /// Reads scans and images. Without it they are reported as unread.
    pub ocr: Option<&'a dyn Ocr>,
}

/// The most that one file may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// The file's size.
    pub file_mb: u64,
    /// All that is decompressed from it.
    pub unpacked_mb: u64,
    /// An image file's size.
    pub image_mb: u64,
    /// An image's pixels.
    pub megapixels: u64,
    /// Pages or slides.
    pub pages: u64,
    /// Cells in all its tables.
    pub cells: u64,
    /// Attachments or archives inside each other.
    pub nesting: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            file_mb: 200,
            unpacked_mb: 1000,
            image_mb: 10,
            megapixels: 100,
            pages: 10_000,
            cells: 20_000_000,
            nesting: 5,
        }
    }
}

impl Limits {
    /// Refuses an `amount` (bytes, pixels or a count) that passes the limit.
    pub fn check(&self, limit: Limit, amount: u64) -> Result<(), ReadError> {
        let (allowed, unit) = self.allowed(limit);
        if amount > allowed.saturating_mul(unit) {
            return Err(ReadError::TooLarge { limit, allowed });
        }
        Ok(())
    }

    fn allowed(&self, limit: Limit) -> (u64, u64) {
        match limit {
            Limit::FileMb => (self.file_mb, MB),
            Limit::UnpackedMb => (self.unpacked_mb, MB),
            Limit::ImageMb => (self.image_mb, MB),
            Limit::Megapixels => (self.megapixels, 1_000_000),
            Limit::Pages => (self.pages, 1),
            Limit::Cells => (self.cells, 1),
            Limit::Nesting => (self.nesting, 1),
        }
    }
}

/// One file's reading. Its members share the budgets, so that many small ones cannot add up to more.
#[derive(Clone)]
pub(crate) struct Context<'a> {
    pub options: &'a Options<'a>,
    depth: u64,
    spent: Arc<Spent>,
}

#[derive(Default)]
struct Spent {
    unpacked_bytes: AtomicU64,
    pages: AtomicU64,
    cells: AtomicU64,
}

impl<'a> Context<'a> {
    pub fn new(options: &'a Options<'a>) -> Self {
        Self { options, depth: 0, spent: Arc::default() }
    }

    /// The context of an attachment or archive member.
    pub fn nested(&self) -> Result<Self, ReadError> {
        self.options.limits.check(Limit::Nesting, self.depth + 1)?;
        Ok(Self { depth: self.depth + 1, ..self.clone() })
    }

    pub fn spend_unpacked(&self, bytes: u64) -> Result<(), ReadError> {
        self.spend(&self.spent.unpacked_bytes, Limit::UnpackedMb, bytes)
    }

    pub fn spend_pages(&self, pages: u64) -> Result<(), ReadError> {
        self.spend(&self.spent.pages, Limit::Pages, pages)
    }

    pub fn spend_cells(&self, cells: u64) -> Result<(), ReadError> {
        self.spend(&self.spent.cells, Limit::Cells, cells)
    }

    /// Gives back the cells of a draft that is thrown away, so that they are not paid for twice.
    pub fn discard(&self, draft: Document) {
        let less = |spent: u64| Some(spent.saturating_sub(draft.cell_count()));
        self.spent.cells.fetch_update(Ordering::Relaxed, Ordering::Relaxed, less).ok();
    }

    fn spend(&self, spent: &AtomicU64, limit: Limit, amount: u64) -> Result<(), ReadError> {
        // Checked alone first, so that an absurd amount cannot wrap the counter round.
        self.options.limits.check(limit, amount)?;
        let before = spent.fetch_add(amount, Ordering::Relaxed);
        self.options.limits.check(limit, before.saturating_add(amount))
    }
}
