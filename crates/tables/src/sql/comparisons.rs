//! Values that a statement compares with a column, and that would match the wrong rows as written.

use std::collections::BTreeMap;

use super::SqlError;
use super::text::{Comparison, Statement};
use crate::spelling::{boolean, date};
use crate::{Column, ColumnKind};

/// What to put in place of such values, by their positions among the statement's tokens.
pub(super) fn mend(
    statement: &Statement<'_>,
    columns: &[&Column],
) -> Result<BTreeMap<usize, String>, SqlError> {
    // After these, a name may stand for text in another case than its column has.
    let changes_case = statement.calls(&["lower", "upper"]);
    let mut mends = BTreeMap::new();
    for comparison in statement.comparisons() {
        let named = columns.iter().filter(|it| it.name.eq_ignore_ascii_case(&comparison.subject));
        let named: Vec<&Column> = named.copied().collect();
        // Where tables share a name, it is not known whose column is meant.
        let column = named.first().filter(|first| named.iter().all(|it| it.kind == first.kind));
        let kind = column.map(|column| column.kind);
        let is_date = matches!(kind, Some(ColumnKind::Date | ColumnKind::Timestamp));
        let Some(text) = &comparison.text else {
            if comparison.subject == "strftime()"
                || (is_date && !statement.renames(&comparison.subject))
            {
                return Err(SqlError::DateAsNumber);
            }
            continue;
        };
        let mended = match column {
            Some(_) if kind == Some(ColumnKind::Boolean) => {
                boolean(text).map(|truth| format!(" {} ", u8::from(truth)))
            }
            Some(column) if is_date && !statement.renames(&comparison.subject) => {
                moment(column, &comparison, text)?
            }
            Some(column) if comparison.is_equality() && !changes_case && named.len() == 1 => {
                column.cells.as_ref().and_then(|cells| cells.spelling_of(text)).map(literal)
            }
            _ => None,
        };
        mends.extend(mended.map(|mended| (comparison.position, mended)));
    }
    Ok(mends)
}

/// A day that ends a range of times takes in all of that day.
fn moment(
    column: &Column,
    comparison: &Comparison,
    text: &str,
) -> Result<Option<String>, SqlError> {
    let fits = |(byte, form): (u8, u8)| byte == form || (form == b'0' && byte.is_ascii_digit());
    if !text.bytes().zip("0000-00-00 00:00:00".bytes()).all(fits) {
        return date::parse(text).map_or(Ok(None), |_| Err(SqlError::DateSpelling));
    }
    if column.kind != ColumnKind::Timestamp || text.len() != "0000-00-00".len() {
        return Ok(None);
    }
    if comparison.is_equality() {
        return Err(SqlError::DayOfTime { name: super::quoted(&column.name) });
    }
    let ends_day = ["<=", ">", "and"].contains(&comparison.operator.as_str());
    Ok(ends_day.then(|| literal(&format!("{text} 24:00:00"))))
}

fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}
