//! Tables, with rules and without.

use lazaret_read::Table;

use crate::fixture::{Fixture, lines, set, text};

/// Sets rows whose cells are parted by `|`, each cell starting at its own x.
fn rows(top: i32, xs: &[i32], rows: &[&str]) -> String {
    let row = |(row, index): (&&str, i32)| -> String {
        row.split('|').zip(xs).map(|(cell, x)| text(*x, top - 13 * index, cell)).collect()
    };
    rows.iter().zip(0..).map(row).collect()
}

fn lines_of(table: &Table) -> Vec<String> {
    table.rows().map(|row| row.line().replace('\t', "|")).collect()
}

#[test]
fn a_statement_keeps_each_figure_with_its_label_and_year() {
    let body = [
        "In millions||2024||2023",
        "Revenue|$|1,200|$|1,100",
        "Costs:",
        "Fuel, repairs and the wages of the crews and",
        "of the harbour staff||\\(700\\)||\\(650\\)",
        "Grants||40",
        "Profit|$|540|$|450",
    ];
    let content = [
        set("B", 14, 60, 690, "Statement of income"),
        text(385, 663, "Year ended 31 March"),
        rows(650, &[60, 350, 380, 430, 460], &body),
        text(
            60,
            550,
            "The notes that follow this statement are a part of it, and should be read together with it in every case.",
        ),
    ];
    let document = Fixture::of(content.concat()).read();
    let [table] = document.tables.as_slice() else { panic!("{}", document.visible_text()) };
    let expected = [
        "In millions|Year ended 31 March 2024|Year ended 31 March 2023",
        "Revenue|$1,200|$1,100",
        "Costs:",
        "Fuel, repairs and the wages of the crews and of the harbour staff|(700)|(650)",
        "Grants|40",
        "Profit|$540|$450",
    ];
    assert_eq!(lines_of(table), expected);
    assert_eq!(
        (&*table.name, table.header_rows, table.row_boxes.len()),
        ("Statement of income", 1, 6)
    );
}

#[test]
fn rules_keep_wrapped_cells_together() {
    let level = [700, 680, 640, 600].map(|y| format!("50 {y} m 450 {y} l S "));
    let upright = [50, 250, 450].map(|x| format!("{x} 600 m {x} 700 l S "));
    let cells = [
        rows(686, &[55, 255], &["Risk|Answer"]),
        lines(55, 666, &["Fog closes the harbour for", "Several days."]),
        lines(255, 666, &["Passengers go by", "Island Air."]),
        rows(626, &[55, 255], &["An engine fails.|A spare boat is hired."]),
    ];
    let document = Fixture::of(level.concat() + &upright.concat() + &cells.concat()).read();
    let expected = [
        "Risk|Answer",
        "Fog closes the harbour for Several days.|Passengers go by Island Air.",
        "An engine fails.|A spare boat is hired.",
    ];
    assert_eq!(lines_of(&document.tables[0]), expected);
}

#[test]
fn a_table_painted_column_by_column_is_still_read_in_rows() {
    let columns = [["Pier", "North", "South"], ["Boats", "12", "7"], ["Staff", "30", "18"]];
    let content: String =
        columns.iter().zip([60, 200, 300]).map(|(cells, x)| lines(x, 600, cells)).collect();
    assert_eq!(
        lines_of(&Fixture::of(content).read().tables[0]),
        ["Pier|Boats|Staff", "North|12|30", "South|7|18"]
    );
}

#[test]
fn a_table_takes_its_header_on_to_the_next_page() {
    let xs = [60, 200, 300];
    let pages = vec![
        rows(200, &xs, &["Pier|Boats|Staff", "North|12|30", "South|7|18"]),
        rows(750, &xs, &["East|3|9", "West|5|11"]),
    ];
    let document = Fixture { pages, ..Fixture::default() }.read();
    assert_eq!(lines_of(&document.tables[1]), ["Pier|Boats|Staff", "East|3|9", "West|5|11"]);
}

#[test]
fn lists_and_framed_columns_are_not_tables() {
    let list = rows(600, &[60, 90], &["1.|Buy a ticket", "2.|Wait at the gate", "3.|Go aboard"]);
    let prose = ["the boat leaves the pier and then it turns"; 20];
    let frame = "50 300 500 400 re S 300 300 m 300 700 l S 50 670 m 550 670 l S ";
    let heads = rows(680, &[60, 310], &["Outward|Homeward"]);
    let framed = [frame, &heads, &lines(60, 650, &prose), &lines(310, 650, &prose)].concat();
    for content in [list, framed] {
        assert_eq!(Fixture::of(content).read().tables, []);
    }
}
