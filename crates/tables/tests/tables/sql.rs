//! What a statement can do, and what it cannot.

use std::time::Duration;

use lazaret_tables::{QueryLimits, SqlError};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{LIMITS, answer, file, files, run};

const SALES: &str = "day,region,units,price,paid\n2024-01-15,North,3,19.99,true\n\
    2024-01-20,Süd,1,0.10,false\n2024-02-03,North,2,0.20,true\n2024-05-09,East,10,1.005,true\n";

#[test]
fn statistics_windows_and_months_work() {
    let catalog = files(&[("t", SALES), ("regions", "name,head\nNorth,Ada\nEast,Bo")]);
    for (sql, expected) in [
        ("SELECT sum(price) FROM t WHERE price < 1", "0.3"),
        ("SELECT sum(units * price), sum(units), total(units), avg(units) FROM t", "70.52|16|16|4"),
        ("SELECT sum(units), count(*) FROM t WHERE region = 'West'", "|0"),
        (
            "SELECT median(units), percentile(units, 25), percentile_disc(units, 0.5) FROM t",
            "2.5|1.75|2",
        ),
        ("SELECT round(stddev(units), 3), var_pop(units), sqrt(16) FROM t", "4.082|12.5|4"),
        ("SELECT round(price, 2), round(1250, -2) FROM t WHERE units = 10", "1.01|1300"),
        ("SELECT sum(units) / count(price) / 8, '1/2' /* a/b */ FROM t", "0.5|1/2"),
        (
            "SELECT strftime('%Y-%m', day), sum(units) FROM t GROUP BY 1",
            "2024-01|4 / 2024-02|2 / 2024-05|10",
        ),
        (
            "SELECT date_trunc('quarter', day), year(day), month(day) FROM t WHERE units = 10",
            "2024-04-01|2024|5",
        ),
        (
            "SELECT sum(price) OVER (ORDER BY day ROWS 1 PRECEDING) FROM t",
            "19.99 / 20.09 / 0.3 / 1.205",
        ),
        ("SELECT median(units) OVER (ORDER BY day ROWS 2 PRECEDING) FROM t", "3 / 2 / 2 / 2"),
        (
            "SELECT head, sum(units) FROM t JOIN regions ON name = region GROUP BY 1",
            "Ada|5 / Bo|10",
        ),
        ("WITH big AS (SELECT * FROM t WHERE units > 2) SELECT count(*) FROM big;", "2"),
        ("SELECT sum(paid), sum(paid = 'true'), sum(paid = FALSE) FROM t", "3|3|1"),
        ("SELECT upper(region) FROM t WHERE units = '1'", "SÜD"),
        ("SELECT count(*) FROM t WHERE region = 'north' COLLATE NOCASE", "2"),
    ] {
        assert_eq!(answer(&catalog, sql), expected, "{sql}");
    }
    assert_eq!(run(&catalog, "SELECT units/2 FROM t").unwrap().columns, ["units/2"]);
}

#[test]
fn nothing_but_reading_the_tables_is_possible() {
    let catalog = file(SALES);
    for sql in [
        "DELETE FROM t",
        "UPDATE t SET units = 0",
        "INSERT INTO t (units) VALUES (1)",
        "CREATE TABLE x (a)",
        "CREATE TEMP VIEW x AS SELECT 1",
        "ATTACH ':memory:' AS other",
        "PRAGMA database_list",
        "SELECT * FROM pragma_database_list",
        "SELECT count(*) FROM pragma_function_list",
        "SELECT * FROM sqlite_master",
        "SELECT count(*) FROM sqlite_schema",
        "SELECT * FROM dbstat",
        "SELECT load_extension('x')",
        "VACUUM",
        "BEGIN",
        "EXPLAIN SELECT 1",
        "SELECT 1; DELETE FROM t",
    ] {
        assert_eq!(run(&catalog, sql), Err(SqlError::NotAllowed), "{sql}");
    }
}

#[test]
fn a_failure_names_its_cause() {
    let catalog = file(SALES);
    for (sql, expected) in [
        (" -- nothing", "is empty"),
        ("SELECT 1; SELECT 2", "only one statement"),
        ("SELECT * FROM sales", "no table sales; the tables are: \"t\""),
        (
            r#"SELECT "unit" FROM t"#,
            "no column \"unit\"; text goes in single quotes, and the columns are: \"day\"",
        ),
        ("SELECT FROM t", "syntax error near \"FROM\""),
        ("SELECT 'open", "syntax error near"),
        ("SELECT sum(region) FROM t", "text that is not a number"),
        ("SELECT percentile_cont(units, 90) FROM t", "from 0 to 1"),
        ("SELECT * FROM t WHERE sum(units) > 1", "use HAVING"),
        ("SELECT * FROM t LIMIT 3 / 2", "use floor()"),
        ("SELECT zeroblob(100000000)", "too long"),
    ] {
        assert!(answer(&catalog, sql).contains(expected), "{sql}: {}", answer(&catalog, sql));
    }
}

#[test]
fn limits_stop_an_endless_query_and_cut_a_long_result() {
    let catalog = file(SALES);
    let endless =
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n";
    let no_time = QueryLimits { time: Duration::ZERO, ..LIMITS };
    assert_eq!(catalog.query(endless).unwrap().run(no_time), Err(SqlError::OutOfTime));
    let cut =
        catalog.query("SELECT * FROM t").unwrap().run(QueryLimits { rows: 3, ..LIMITS }).unwrap();
    assert_eq!((cut.rows.len(), cut.total), (3, 4));
}

#[test]
fn exported_text_is_never_a_formula() {
    let catalog = file("=name,amount\n=1+1,-5\n@x,2\n\"a;=b\",3");
    let csv = run(&catalog, "SELECT * FROM t").unwrap().to_csv();
    assert_eq!(String::from_utf8(csv).unwrap(), "'=name,amount\n'=1+1,-5\n'@x,2\n\"a;=b\",3\n");
}

#[test]
fn a_column_of_mostly_unique_values_still_groups_by_value() {
    let rows: String = (0..140_000).map(|row| format!("k{},1\n", row % 70_000)).collect();
    let sql = "SELECT count(*), min(n), max(n) FROM (SELECT sum(v) AS n FROM t GROUP BY k)";
    assert_eq!(answer(&file(&format!("k,v\n{rows}")), sql), "70000|2|2");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default()
    })]

    /// Our own sorting and look-ups give what SQLite gives on a plain copy of the rows.
    #[test]
    fn shortcuts_agree_with_sqlite(
        rows in prop::collection::vec(("|a|B|b|é|1", "|1|1\\.0|2\\.5|-3|10", "1|2|3"), 2..25),
    ) {
        let lines: String = rows.iter().map(|(a, b, c)| format!("x,{a},{b},{c}\n")).collect();
        let catalog = file(&format!("k,a,b,c\n{lines}"));
        for sql in [
            "SELECT a, b, count(*) FROM # GROUP BY a, b ORDER BY a DESC, b",
            "SELECT b, a, sum(c) FROM # GROUP BY b, a",
            "SELECT a, b, c FROM # ORDER BY b DESC NULLS FIRST, a COLLATE NOCASE, a, c",
            "SELECT a, b FROM # ORDER BY b DESC, a",
            "SELECT count(*) FROM (SELECT DISTINCT b, a FROM #)",
            "SELECT min(c), (SELECT max(b) FROM #), (SELECT min(b) FROM #) FROM #",
            "SELECT count(*) FROM # WHERE b IN (1, '2.5', NULL, 'x') OR a = 1",
            "SELECT count(*) FROM # WHERE a IN (1, 2, 'b')",
            "SELECT count(*), count(y.k) FROM # AS x LEFT JOIN # AS y ON x.b = y.c",
            "SELECT count(*) FROM # AS x JOIN # AS y ON x.c = y.a",
        ] {
            let on_copy = format!("WITH copy AS MATERIALIZED (SELECT * FROM t) {}", sql.replace('#', "copy"));
            let expected = answer(&catalog, &on_copy);
            prop_assert!(!expected.starts_with("error"), "{}", expected);
            prop_assert_eq!(answer(&catalog, &sql.replace('#', "t")), expected, "{}", sql);
        }
    }
}
