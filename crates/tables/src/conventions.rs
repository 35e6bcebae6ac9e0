//! What a user may say about spellings that a table does not settle.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How to read what can be read two ways. A column that settles the matter itself overrules this.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Conventions {
    /// For dates such as `01/02/2024`.
    pub date_order: Option<DateOrder>,
    /// For numbers such as `1,234`.
    pub decimal_mark: Option<DecimalMark>,
}

impl Conventions {
    /// These, with `others` for what these leave open.
    #[must_use]
    pub fn or(self, others: Self) -> Self {
        Self {
            date_order: self.date_order.or(others.date_order),
            decimal_mark: self.decimal_mark.or(others.decimal_mark),
        }
    }
}

/// The order of a date's parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    /// `31/01/2024`
    DayFirst,
    /// `01/31/2024`
    MonthFirst,
    /// `24/01/31`
    YearFirst,
}

/// What stands before a number's fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}
