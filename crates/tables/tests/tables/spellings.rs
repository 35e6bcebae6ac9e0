//! Numbers and dates in every usual spelling.

use jiff::ToSpan;
use lazaret_tables::{Audience, Catalog, Conventions, DateOrder, DecimalMark, Typing, outline};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{answer, document, file, notices, source};

/// A file whose column `v` holds these cells.
fn column<T: AsRef<str>>(cells: impl IntoIterator<Item = T>) -> String {
    let rows = cells.into_iter().zip(1..).map(|(cell, row)| format!("r{row}\t{}\n", cell.as_ref()));
    format!("name\tv\n{}", rows.collect::<String>())
}

fn with(conventions: Conventions, text: &str) -> Catalog {
    let typing = Typing { conventions, ..Typing::default() };
    Catalog::new(vec![source("t", &document("t.csv", text), typing)], Audience::Person)
}

#[test]
fn cells_are_read_as_their_writers_meant() {
    for (cells, expected) in [
        ("1,234.5|1,234|-7", "1234.5 / 1234 / -7"),
        ("1.234,5|1.234|7,-", "1234.5 / 1234 / 7"),
        ("1,200|1,234|7", "1200 / 1234 / 7"),
        ("$1,234|($5.50)|$-3|-$4|$ -", "1234 / -5.5 / -3 / -4 / "),
        ("1 234,50 €|12,00 €|5- €", "1234.5 / 12 / -5"),
        ("1'234.50|12,34,567|−3|４２", "1234.5 / 1234567 / -3 / 42"),
        ("12.5%|7 %|(1%)", "0.125 / 0.07 / -0.01"),
        ("1.5e3|2E-2|.5|+3", "1500 / 0.02 / 0.5 / 3"),
        ("$1.5m|$2 billion|$30k", "1500000 / 2000000000 / 30000"),
        ("12 kg|3.5kg|4*|5[1]", "12 / 3.5 / 4 / 5"),
        ("1|n/a|NaN|#N/A|about 5|2|3", "1 /  /  /  /  / 2 / 3"),
        ("007|12|0", "007 / 12 / 0"),
        ("4111111111111111111|5", "4111111111111111111 / 5"),
        ("536379|C536379|536380", "536379 / C536379 / 536380"),
        ("1.2.10|9-3-12|2010-11", "1.2.10 / 9-3-12 / 2010-11"),
        ("NA|-|Chad", "NA / - / Chad"),
        ("TRUE|false|True", "1 / 0 / 1"),
        ("13/02/2024|01/02/2024", "2024-02-13 / 2024-02-01"),
        ("2/13/24|1/2/99", "2024-02-13 / 1999-01-02"),
        ("1.2.2024|3.4.2024", "2024-02-01 / 2024-04-03"),
        (
            "Monday, March 4th, 2024|5-Mar-24|6. März 2024|7 марта 2024 г.|2024年3月8日|45360",
            "2024-03-04 / 2024-03-05 / 2024-03-06 / 2024-03-07 / 2024-03-08 / 2024-03-09",
        ),
        ("Jan 2024|February 2024", "2024-01 / 2024-02"),
        (
            "2024-01-31T23:30:00-01:00|1/13/2024 12:05 AM|2024-01-02",
            "2024-02-01 00:30:00 / 2024-01-13 00:05:00 / 2024-01-02 00:00:00",
        ),
        ("2024-01-31|2024-02-30|2024-03-01", "2024-01-31 /  / 2024-03-01"),
    ] {
        assert_eq!(
            answer(&file(&column(cells.split('|'))), "SELECT v FROM t"),
            expected,
            "{cells}"
        );
    }
}

#[test]
fn what_reads_two_ways_is_refused_until_a_setting_says_which() {
    let numbers = |mark| Conventions { decimal_mark: Some(mark), date_order: None };
    let dates = |order| Conventions { date_order: Some(order), decimal_mark: None };
    for (cells, flag, setting, expected) in [
        ("1,234|2,345", "--decimal-mark", numbers(DecimalMark::Point), "2345"),
        ("1,234|2,345", "--decimal-mark", numbers(DecimalMark::Comma), "2.345"),
        ("1.234|5", "--decimal-mark", numbers(DecimalMark::Comma), "1234"),
        ("1,5|2.5|3,456", "--decimal-mark", numbers(DecimalMark::Comma), "3.456"),
        ("01/02/2024|03/04/2024", "--date-order", dates(DateOrder::DayFirst), "2024-04-03"),
        ("01/02/2024|03/04/2024", "--date-order", dates(DateOrder::MonthFirst), "2024-03-04"),
        ("01/02/03|03/04/05", "--date-order", dates(DateOrder::YearFirst), "2003-04-05"),
    ] {
        let text = column(cells.split('|'));
        let refusal = answer(&file(&text), "SELECT max(v) FROM t");
        assert!(
            refusal.starts_with("error: table \"t\" column \"v\" (B2:B") && refusal.contains(flag),
            "{refusal}"
        );
        assert!(notices(&file(&text), "SELECT * FROM t").contains(flag));
        assert_eq!(answer(&with(setting, &text), "SELECT max(v) FROM t"), expected);
    }
    let settled = with(dates(DateOrder::MonthFirst), &column(["13/02/2024", "01/03/2024"]));
    assert_eq!(answer(&settled, "SELECT max(v) FROM t"), "2024-03-01");
}

#[test]
fn the_rest_of_the_table_settles_a_column_and_says_so() {
    let catalog = file("a;b\n1,5;1.234\n2,25;2.345");
    assert_eq!(answer(&catalog, "SELECT sum(b) FROM t"), "3579");
    assert!(notices(&catalog, "SELECT b FROM t").contains("like the table's other columns"));

    let crowds = file("game;Attendance\nfirst;34,471\nsecond;12,003");
    assert_eq!(answer(&crowds, "SELECT sum(attendance) FROM t"), "46474");
    assert!(notices(&crowds, "SELECT attendance FROM t").contains("--decimal-mark changes that"));
}

#[test]
fn mixed_currencies_are_added_only_apart() {
    let catalog = file(&column(["$5", "€7", "USD 1.50"]));
    assert!(answer(&catalog, "SELECT sum(v) FROM t").contains("mixed currencies or units ($, €)"));
    assert_eq!(answer(&catalog, "SELECT v_unit, sum(v) FROM t GROUP BY 1"), "$|6.5 / €|7");
}

#[test]
fn numbers_are_dates_only_under_a_heading_that_says_so() {
    let catalog = file(
        "Order date,Sales to date,created_at\n45306,45306,1705312800\n20240203,45325,1706918400000",
    );
    assert_eq!(
        answer(&catalog, "SELECT * FROM t"),
        "2024-01-15|45306|2024-01-15 10:00:00 / 2024-02-03|45325|2024-02-03 00:00:00"
    );
}

fn spell(
    cents: i64,
    (group, mark): (&str, &str),
    currency: (&str, &str),
    negative: (&str, &str),
) -> String {
    let digits = (cents.abs() / 100).to_string();
    let groups: Vec<_> =
        digits.as_bytes().rchunks(3).rev().map(|g| str::from_utf8(g).unwrap()).collect();
    let amount =
        format!("{}{}{mark}{:02}{}", currency.0, groups.join(group), cents.abs() % 100, currency.1);
    if cents < 0 { format!("{}{amount}{}", negative.0, negative.1) } else { amount }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn money_in_any_spelling_adds_up_to_the_cent(
        cents in prop::collection::vec(prop_oneof![-9999_i64..9999, -99_999_999_999_i64..99_999_999_999], 1..30),
        marks in prop::sample::select(&[("", "."), ("", ","), (",", "."), (".", ","), (" ", ","), ("\u{202f}", ","), ("'", ".")]),
        currency in prop::sample::select(&[("", ""), ("€", ""), ("", " €"), ("CHF ", ""), ("", "\u{a0}zł"), ("$", "")]),
        negative in prop::sample::select(&[("-", ""), ("(", ")"), ("", "-"), ("−", "")]),
    ) {
        let catalog = file(&column(cents.iter().map(|&cents| spell(cents, marks, currency, negative))));
        let total: f64 = spell(cents.iter().sum(), ("", "."), ("", ""), ("-", "")).parse().unwrap();
        prop_assert_eq!(answer(&catalog, "SELECT count(v), sum(v) FROM t"), format!("{}|{total}", cents.len()));
    }

    #[test]
    fn dates_in_any_spelling_are_right_or_refused(
        days in prop::collection::vec(0_i32..25_000, 1..5),
        format in prop::sample::select(&[
            "%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%-m/%-d/%Y", "%d.%m.%Y", "%d-%m-%y", "%m/%d/%y",
            "%-d %b %Y", "%B %-d, %Y", "%d-%b-%y", "%a, %d %B %Y", "%Y-%m-%dT00:00:00Z", "%m/%d/%Y 12:00 AM",
        ]),
    ) {
        let dates: Vec<_> = days.iter().map(|days| jiff::civil::date(1960, 1, 1) + days.days()).collect();
        let read = answer(&file(&column(dates.iter().map(|date| date.strftime(format).to_string()))), "SELECT v FROM t");
        if read.contains("--date-order") {
            prop_assert!(dates.iter().all(|date| date.day() <= 12));
        } else {
            prop_assert_eq!(read, dates.iter().map(ToString::to_string).collect::<Vec<_>>().join(" / "));
        }
    }

    #[test]
    fn every_row_of_any_grid_is_accounted_for(
        rows in prop::collection::vec(
            prop::collection::vec("|||a|b|Total|1|2|3,5|2020|EUR|1/2/2024|Note:|-|[-(€1.,:é ]{1,6}", 1..4), 1..14),
    ) {
        let text = format!("sep=;\n{}", rows.iter().map(|row| row.join(";") + "\n").collect::<String>());
        let mut placed: Vec<u32> = Vec::new();
        for region in outline(&document("t.csv", &text).tables[0]) {
            placed.extend(region.header_rows.chain(region.rows).chain(region.set_aside.iter().map(|aside| aside.0)));
        }
        placed.sort();
        let filled = (0..).zip(&rows).filter(|(_, row)| !row.concat().trim().is_empty());
        let filled: Vec<u32> = filled.map(|(index, _)| index).collect();
        prop_assert_eq!(&placed, &filled);
        prop_assert!(filled.is_empty() || !answer(&file(&text), "SELECT * FROM t").starts_with("error"));
    }
}
