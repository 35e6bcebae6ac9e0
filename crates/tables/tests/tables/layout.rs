//! Titles, headers, totals, notes and several tables in one grid.

use lazaret_read::{Block, BlockKind, Cell, Document, Format, Merge, Place, Table};

use crate::{answer, document, file, files, notices, of_document, shapes};

const HEADER: &str = "region,item,day,amount\n";
const NORTH: &str = "North,nails,2024-01-15,100.10\nNorth,screws,2024-02-03,20.20\n";
const SOUTH: &str = "South,nails,2024-02-28,3.30\nSouth,glue,2024-03-09,40.00\n";

#[test]
fn every_everyday_form_gives_the_clean_table_s_figures() {
    let clean = format!("{HEADER}{NORTH}{SOUTH}");
    for (form, notice) in [
        (clean.clone(), ""),
        (format!("Sales report\n\n{clean}"), "(A1:D1): left out 1 title row"),
        (format!("Sales report,,,\nFirst quarter,,,\n{clean}"), "(A1:D2): left out 2 title rows"),
        (format!("Exported:,2024-04-01\nBy:,Ada\n{clean}"), "2 title rows"),
        (format!("Report,Sales\nRun on,2024-04-01\nRows,4\n\n{clean}"), "3 title rows"),
        (format!("\n,,,\n{HEADER}\n{NORTH},,,\n\n{SOUTH},,,\n"), ""),
        (clean.replace('\n', "\n\n"), ""),
        (format!("What,,When,How much\n{clean}"), "(A1:D2): the header takes 2 rows"),
        (format!("{HEADER},,,EUR\n{NORTH}{SOUTH}"), "the header takes 2 rows"),
        (format!("{HEADER}{NORTH}{HEADER}{SOUTH}"), "(A4:D4): left out 1 repeated header"),
        (
            format!("Sales Page 1\n{HEADER}{NORTH}\nSales Page 2\n{HEADER}{SOUTH}"),
            "repeated header",
        ),
        (format!("{clean}Total,,,163.60\n"), "(A6:D6): left out 1 total row, so that"),
        (format!("{clean}\n,,GRAND TOTAL:,163.60\n"), "1 total row"),
        (format!("{clean},,,163.60\n"), "1 total row"),
        (format!("{clean}Alle Regionen,,,163.60\n"), "1 total row"),
        (format!("{clean}Итого,,,163.60\n"), "1 total row"),
        (format!("{HEADER}Total,,,163.60\n{NORTH}{SOUTH}"), "1 total row"),
        (format!("{clean}Total,,,170\n"), "do not add up to"),
        (format!("{clean}Total,,,163.60\nAverage,,,40.90\n"), "1 summary row"),
        (
            format!("{HEADER}{NORTH}North total,,,120.30\n{SOUTH}Subtotal,,,43.30\nTotal,,,163.60"),
            "(A4:D4, A7:D8): left out 3 total rows",
        ),
        (format!("{HEADER}Up north\n{NORTH}\nDown south\n{SOUTH}"), "2 section headings"),
        (format!("{clean}\nAll figures net\nPrepared by Ada\n"), "(A7:D8): left out 2 notes"),
        (format!("{clean}Total,,,163.60\nSource: the ledger\n"), "1 note"),
        (clean.lines().map(|line| format!(",{},\n", line.replacen(',', ",,", 1))).collect(), ""),
    ] {
        let catalog = file(&form);
        let sql = "SELECT count(*), sum(amount), min(day), max(day), count(DISTINCT region) FROM t";
        assert_eq!(answer(&catalog, sql), "4|163.6|2024-01-15|2024-03-09|2", "{form}");
        let notices = notices(&catalog, sql);
        assert!(
            notices.contains(notice) && notices.is_empty() == notice.is_empty(),
            "{form}{notices}"
        );
    }
}

#[test]
fn rows_that_only_look_like_totals_or_headers_stay() {
    for (text, expected) in [
        ("supplier,city,amount\nShell,Oslo,10\nTotal,Paris,25\nBP,Hull,5", "3|40"),
        ("supplier,amount\nShell,10\nTotal Gas Ltd,10\nBP,5", "3|25"),
        ("supplier,city,amount\nShell,Oslo,10\nBP,Hull,5\nTotal,Paris,25", "3|40"),
        ("name,amount\nAda,1\nBo,2\nCy,3", "3|6"),
        ("name,amount\nAda,pending\nBo,2\nCy,3\nDi,4", "4|9"),
        ("name,city,amount\nAda,Oslo,1\nBo,,\nCy,Hull,3\nDi,,", "4|4"),
        ("name,city,amount\nAda,Oslo,1\n\nBo,Rome,2\nCy,Hull,3", "3|6"),
    ] {
        assert_eq!(answer(&file(text), "SELECT count(*), sum(amount) FROM t"), expected, "{text}");
    }
}

#[test]
fn headers_and_tables_are_told_apart() {
    for (text, expected) in [
        ("Ada,12\nBo,7\n", "t(column_1, column_2) 2"),
        ("Country,2022,2023\nChad,12.5,13\nPeru,7,8", "t(Country, 2022, 2023) 2"),
        ("Hand,1,2,3\nPair,5,10,15\nFlush,6,12,18", "t(Hand, 1, 2, 3) 2"),
        ("Who,2024-01-31,2024-02-29\nAda,1,2\nBo,3,4", "t(Who, 2024-01-31, 2024-02-29) 2"),
        (",value\n0,1.5\n1,2.5", "t(column_1, value) 2"),
        ("a,A,a\n1,2,3", "t(a, A_2, a_3) 1"),
        ("who,2021,2022,2023\n,2021,2022,2023\nAda,1,2,4\nBo,3,5,9", "t(who, 2021, 2022, 2023) 2"),
        ("a,b,,,\n1,2,,,\n3,5,,c,d\n7,9,,4,6\n2,1,,8,3", "t(a, b) 4; t_2(c, d) 2"),
        ("name,city\n", "t(name, city) 0"),
        ("name\nAda\nBo\n\nCy", "t(name) 3"),
        (
            "Region,Sales,,Costs,\n,Q1,Q2,Q1,Q2\nNorth,1,2,3,4\nSouth,5,6,7,9",
            "t(Region, Sales Q1, Sales Q2, Costs Q1, Costs Q2) 2",
        ),
        (
            "Staff\nname,age\nAda,36\nBo,41\n\nStock\nitem,count,price\nnails,5,0.5\nglue,2,3",
            "t(name, age) 2; t_2(item, count, price) 2",
        ),
        (
            "name,age,,item,price\nAda,36,,nails,0.5\nBo,41,,glue,3\nCy,29,,,",
            "t(name, age) 3; t_2(item, price) 2",
        ),
        (
            "Budget\nitem,cost\nrent,5\nfood,3\n\nActual\nitem,cost\nrent,6\nfood,4",
            "t(item, cost) 2; t_2(item, cost) 2; all_t(item, cost, source_table) 4",
        ),
    ] {
        assert_eq!(shapes(&file(text)), expected, "{text}");
    }
}

#[test]
fn merged_cells_head_columns_and_fill_rows() {
    let mut sheet = document("t.csv", "Team,Goals,\n,for,against\nRed,1,2\n,3,4\nBlue,5,\n,,7");
    let merge = |rows, columns| Merge { rows, columns };
    sheet.tables[0].merges = vec![
        merge(0..2, 0..1),
        merge(0..1, 1..3),
        merge(2..4, 0..1),
        merge(4..6, 0..1),
        merge(4..6, 1..2),
    ];
    let catalog = of_document(&sheet);
    assert_eq!(catalog.entries()[0].table.columns[2].heading, "Goals against");
    let sql = r#"SELECT Team, sum("for"), sum(against) FROM t GROUP BY 1"#;
    assert_eq!(answer(&catalog, sql), "Blue|5|7 / Red|4|6");
}

#[test]
fn a_table_runs_on_over_pages_until_prose_ends_it() {
    let mut report = Document::new(Format::Pdf);
    for (page, rows) in
        (1..).zip(["item,cost a,1 b,2", "item,cost c,3", "d,4 e,5 Total,15", "item,cost f,6 g,7"])
    {
        let kind = if page == 4 { BlockKind::Paragraph } else { BlockKind::Furniture };
        report.push_block(Block::new(kind, "Acme Ltd"));
        let mut table = Table::new("", Place::Page(page));
        rows.split(' ').for_each(|row| table.push_row(row.split(',').map(Cell::text)));
        report.push_table(table);
    }
    let catalog = of_document(&report);
    assert_eq!(shapes(&catalog), "t(item, cost) 5; t_2(item, cost) 2");
    assert!(notices(&catalog, "SELECT * FROM t").contains("(page 3, row 3): left out 1 total row"));
}

#[test]
fn files_of_one_name_stay_apart_and_files_of_one_shape_join() {
    let catalog = files(&[
        ("sales 2024-01", "item,amount\nnails,1.5\nglue,2"),
        ("sales 2024-02", "Amount,Item\n4,nails\nlost,tape\n8,glue"),
        ("staff", "name,age\nAda,36"),
        ("staff", "name,city\nBo,Oslo"),
    ]);
    for (sql, expected) in [
        ("SELECT item, sum(amount) FROM all_sales_2024 GROUP BY 1", "glue|10 / nails|5.5 / tape|"),
        (
            "SELECT source_table, amount_text FROM all_sales_2024 WHERE item = 'tape'",
            "sales 2024-02|lost",
        ),
        (r#"SELECT count(*) FROM "sales 2024-01", sales_2024_02"#, "6"),
        ("SELECT * FROM staff, staff_2", "Ada|36|Bo|Oslo"),
    ] {
        assert_eq!(answer(&catalog, sql), expected);
    }
    let mixed = files(&[("a", "item,cost\nx,€1"), ("b", "item,cost\ny,$2")]);
    assert!(answer(&mixed, "SELECT sum(cost) FROM all_tables").contains("mixed currencies"));
    assert_eq!(
        answer(&mixed, "SELECT cost_unit, sum(cost) FROM all_tables GROUP BY 1"),
        "$|2 / €|1"
    );
}

#[test]
fn a_figure_carries_only_the_notices_that_touch_it() {
    let catalog = file("who,a,b\nAda,1,#DIV/0!\nada,,2\nAda,3,4\nAda,3,4\nBo,1,2,checked");
    let on_a = notices(&catalog, "SELECT sum(a) FROM t");
    for expected in [
        "\"a\" (B3): 1 cell with no value",
        "(A5:D5): kept 1 exact duplicate",
        "(A6:D6): 1 row with more cells",
    ] {
        assert!(on_a.contains(expected), "{on_a}");
    }
    assert!(!on_a.contains("error") && !on_a.contains("letter case"), "{on_a}");
    let on_others = notices(&catalog, "SELECT who, sum(b) FROM t GROUP BY who");
    assert!(on_others.contains("(C2): 1 cell with a spreadsheet error"), "{on_others}");
    assert!(on_others.contains("(A3): 1 cell differing"), "{on_others}");
}
