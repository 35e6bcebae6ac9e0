//! Typing a CSV file makes up no digit, and gives tables that SQL can read whole.

use std::time::Duration;

use lazaret_tables::{
    Audience, Catalog, ColumnKind, QueryLimits, SourceTables, SqlError, Tables, Value, quoted,
};

use crate::documents::read;
use crate::{Target, text_of};

pub const TARGET: Target = Target { name: "tables", check, seeds };

const LIMITS: QueryLimits = QueryLimits { time: Duration::from_secs(60), rows: usize::MAX };
/// The digits that a 64-bit fraction is sure to keep.
const PRECISION: usize = 14;

fn check(input: &[u8]) {
    let Some(document) = text_of(input).and_then(|_| read("csv", input)) else { return };
    let tables = Tables::of(&document, Default::default());
    let stored = postcard::to_stdvec(&tables).unwrap();
    // A query meets them as they come back from the cache.
    let tables: Tables = postcard::from_bytes(&stored).unwrap();

    let text = document.visible_text();
    let has_other_digits = text.contains(|c: char| c.is_numeric() && !c.is_ascii());
    let digits = (!has_other_digits).then(|| digits_of(&text));
    let source = SourceTables { stem: "t".into(), stem_is_flagged: false, is_data: true, tables };
    let catalog = Catalog::new(vec![source], Audience::Person);
    for entry in catalog.entries() {
        for column in &entry.table.columns {
            let sql = format!("SELECT {} FROM {}", quoted(&column.name), quoted(&entry.name));
            let result = match catalog.query(&sql).and_then(|query| query.run(LIMITS)) {
                Err(SqlError::Unsettled(_)) => continue,
                result => result.unwrap(),
            };
            assert_eq!(result.total, entry.table.rows as usize, "{sql}");
            for value in result.rows.iter().flatten() {
                assert_typed(value, column.kind, digits.as_deref());
            }
        }
    }
}

fn digits_of(text: &str) -> String {
    text.chars().filter(char::is_ascii_digit).collect()
}

fn assert_typed(value: &Value, kind: ColumnKind, written: Option<&str>) {
    let digits = digits_of(&value.to_string());
    let digits = digits.trim_matches('0');
    let is_written = written.is_none_or(|written| written.contains(digits));
    let fits = match (value, kind) {
        (Value::Null, _) | (Value::Integer(0 | 1), ColumnKind::Boolean) => true,
        (Value::Integer(_), ColumnKind::Integer) => is_written,
        (Value::Real(number), ColumnKind::Decimal) => {
            number.is_finite() && (is_written || digits.len() > PRECISION)
        }
        (Value::Text(day), ColumnKind::Date) => day.parse::<jiff::civil::Date>().is_ok(),
        (Value::Text(_), ColumnKind::Month | ColumnKind::Timestamp | ColumnKind::Text) => true,
        _ => false,
    };
    assert!(fits, "{value:?} in a column of {kind}");
}

fn seeds() -> Vec<Vec<u8>> {
    let files = [
        include_str!("../../../examples/sales.csv"),
        "Sales in May\n\nregion;amount\nNorth;1.200,10\nSouth;0,20\nTotal;1.200,30\n",
        "day,paid,ok\n31/01/2024,\"$1,200.50\",yes\n1 Feb 24,(45),no\n2024-03-05 09:30,€3k,n/a\n",
        "\t2023\t\t2024\t\nitem\tQ1\tQ2\tQ1\tQ2\nA\t1\t2\t3\t4\nSubtotal\t1\t2\t3\t4\nEast\nB\t5%\t-\t1e3\t7-\n",
        "id,month,weight\n007,Jan 2024,5 kg\n9007199254740993,2024-02,1 234,5 kg\n\na,a\n1,2\n",
    ];
    files.map(Vec::from).into()
}
