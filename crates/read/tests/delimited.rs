//! CSV and JSON, from bytes to grids.
#![cfg(test)]

use lazaret_read::{Document, Limit, Limits, Options, Place, ReadError, Table, read};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn document(name: &str, text: &str) -> Document {
    read(name, text.as_bytes(), &Options::default()).unwrap()
}

fn cells(table: &Table) -> Vec<Vec<&str>> {
    table.rows().map(|row| row.cells().map(|cell| cell.stored).collect()).collect()
}

fn grid(table: &Table) -> String {
    cells(table).iter().map(|row| row.join("¦")).collect::<Vec<_>>().join(" / ")
}

#[test]
fn delimited_files_split_as_their_writers_meant() {
    for (text, expected) in [
        ("a,b\r\n1,-5\r\n", "a¦b / 1¦-5"),
        ("a,b\r1,2\r3,", "a¦b / 1¦2 / 3¦"),
        ("a;b\n1,5;2,5\n3,5;4,5", "a¦b / 1,5¦2,5 / 3,5¦4,5"),
        ("a\tb\nx, y\t2", "a¦b / x, y¦2"),
        ("a|b\n1|2", "a¦b / 1¦2"),
        ("sep=:\r\na:b\r\n1,2:3", "a¦b / 1,2¦3"),
        ("Sales, by region\n\na;b\n1;2", "Sales, by region /  / a¦b / 1¦2"),
        ("a,b,c\n1\n1,2,3,4", "a¦b¦c / 1 / 1¦2¦3¦4"),
        ("a, b\n1, \"x, y\"", "a¦ b / 1¦x, y"),
        ("a,b\n\"x\ny\",\"say \"\"hi\"\"\"\n\"\",2", "a¦b / x\ny¦say \"hi\" / ¦2"),
        ("amount\n1,50\n2,25", "amount / 1,50 / 2,25"),
        ("name\nAda\nByron, G\nCy\nDi", "name / Ada / Byron, G / Cy / Di"),
        ("a,b\n\"open,1\nnext,2", "a¦b / \"open¦1 / next¦2"),
        ("a,b\n\"open,1\n\"x, y\",2", "a¦b / \"open¦1 / x, y¦2"),
        ("a,b\n\"open,1\n12\" pipe,2\n3\",4", "a¦b / \"open¦1 / 12\" pipe¦2 / 3\"¦4"),
        ("a,b\n\"the \"big\" one, red\",1", "a¦b / the \"big\" one, red¦1"),
    ] {
        assert_eq!(grid(&document("t.csv", text).tables[0]), expected, "{text:?}");
    }
}

#[test]
fn records_become_tables_and_the_rest_lines() {
    let text = r#"{"shop": {"name": "Ada's", "tags": ["a", "b"]},
        "sales": [{"z": 1.5, "who": {"id": "007"}}, {"z": null, "paid": true}]}"#;
    let document = document("t.json", text);
    assert_eq!(document.blocks[0].text, "shop.name: Ada's\nshop.tags: a; b");
    assert_eq!(document.tables[0].name, "sales");
    assert_eq!(grid(&document.tables[0]), "z¦who.id¦paid / 1.5¦007¦ / ¦¦TRUE");
}

#[test]
fn json_as_people_write_it_is_read() {
    let text =
        "// prices\n[{\"a\": NaN, \"b\": \"NaN \\\" //,]\",}, // one\n{\"a\": -Infinity},\n]";
    assert_eq!(grid(&document("t.json", text).tables[0]), "a¦b / ¦NaN \" //,] / ¦");
}

#[test]
fn a_broken_json_line_is_reported_and_the_rest_are_read() {
    let document = document("t.jsonl", "{\"a\": 1}\n{\"a\": \n\n{\"a\": 3}\n");
    assert_eq!(grid(&document.tables[0]), "a / 1 / 3");
    assert_eq!(document.unread[0].place, Place::Line(2));
}

#[test]
fn bad_input_is_refused() {
    let options =
        Options { limits: Limits { cells: 3, ..Limits::default() }, ..Options::default() };
    for (name, text) in [("t.csv", "a,b\n1,2"), ("t.json", r#"[{"a": 1}, {"b": 2}]"#)] {
        let refusal = ReadError::TooLarge { limit: Limit::Cells, allowed: 3 };
        assert_eq!(read(name, text.as_bytes(), &options), Err(refusal));
    }
    let deep = read("t.json", "[".repeat(100_000).as_bytes(), &options);
    assert!(matches!(deep, Err(ReadError::Damaged { .. })));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_quoted_cells_come_back_and_survive_serialising(
        rows in prop::collection::vec(prop::array::uniform3("[a-cé\",; \n]{0,6}|x{250,260}"), 1..6),
    ) {
        let quote = |cell: &String| format!("\"{}\"", cell.replace('"', "\"\""));
        let lines: Vec<_> = rows.iter().map(|row| row.each_ref().map(quote).join(",")).collect();
        let table = &document("t.csv", &format!("a,b,c\n{}", lines.join("\n"))).tables[0];
        prop_assert_eq!(&cells(table)[1..], rows.as_slice());
        let json = serde_json::to_string(table).unwrap();
        prop_assert_eq!(&serde_json::from_str::<Table>(&json).unwrap(), table);
    }
}

#[test]
fn a_large_file_is_not_cut_inside_quotes() {
    // Nearly every line break is inside a cell, so a thread's share is all but sure to start in one.
    let note = "x,y\n".repeat(5000);
    for (rows, cell) in [(150, format!("\"{note}\"")), (150_000, "plain words in a cell".into())] {
        let text: String = (0..rows).map(|row| format!("{row},{cell}\n")).collect();
        let document =
            lazaret_read::read("t.csv", format!("sep=,\n{text}").as_bytes(), &Default::default());
        let table = &document.unwrap().tables[0];
        assert_eq!(table.height(), rows);
        for (row, number) in table.rows().zip(0..) {
            let cells: Vec<_> = row.cells().map(|cell| cell.stored).collect();
            assert_eq!(cells, [&format!("{number}"), cell.trim_matches('"')]);
        }
    }
}
