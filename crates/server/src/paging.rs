//! Every list comes a page at a time.

use axum::Json;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ApiError;

const USUAL_PAGE: u32 = 100;
const LARGEST_PAGE: u32 = 1000;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
pub(crate) struct Paging {
    /// How many items to pass over.
    offset: Option<u32>,
    /// How many to return: 100 unless given, and 1,000 at most.
    limit: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "PageOf{T}")]
pub(crate) struct Page<T> {
    pub items: Vec<T>,
    /// How many there are on all pages.
    pub total: usize,
}

pub(crate) type Listing<T> = Result<Json<Page<T>>, ApiError>;

impl Paging {
    pub fn offset(self) -> usize {
        self.offset.unwrap_or_default() as usize
    }

    pub fn limit(self) -> usize {
        self.limit.unwrap_or(USUAL_PAGE).min(LARGEST_PAGE) as usize
    }

    pub fn of<T>(self, all: Vec<T>) -> Page<T> {
        let total = all.len();
        Page { items: all.into_iter().skip(self.offset()).take(self.limit()).collect(), total }
    }

    pub fn reply<T>(self, all: Vec<T>) -> Listing<T> {
        Ok(Json(self.of(all)))
    }
}
