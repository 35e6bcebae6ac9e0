//! A figure is right, or its query is refused with the cause.

use lazaret_read::{Cell, CellKind, Document, Format, Place, Table};

use crate::{answer, file, files, of_document};

const SUM: &str = "SELECT sum(amount) FROM t";
const REGIONS: &str = "region,amount\nNorth,1\nｎorth,2\nNorth ,4\nSüd  Ost,8\nSÜD OST.,16";
const TIMES: &str = "day,amount\n2024-01-01 09:00,1\n2024-01-31 09:00,2\n2024-02-01 00:00,4";
const CURRENCIES: &str = "qty,amount,Currency\n1,10,USD\n2,20,EUR\n4,5,usd";
const STRAYS: &str = "item,amount\na,10\nb,50 (est.)\nc,20\nd,5";
const RESULTS: &str = "line,amount\nSales,100\nFees,50\nTotal revenue,150\nRent,30\nPay,40\nTotal costs,70\nNet income,80";

#[test]
fn untidy_tables_give_the_right_figure() {
    for (text, sql, expected) in [
        (REGIONS, "SELECT region, sum(amount) FROM t GROUP BY 1", "North|7 / Süd  Ost|24"),
        (REGIONS, "SELECT sum(amount) FROM t WHERE region IN ('NORTH', 'süd ost')", "31"),
        (REGIONS, "SELECT sum(amount) FROM t WHERE region <> 'north'", "24"),
        (REGIONS, "SELECT sum(amount) FROM t WHERE lower(region) = 'north'", "7"),
        ("id,amount\naB3x,1\nAb3X,2", "SELECT count(DISTINCT id) FROM t", "2"),
        (TIMES, "SELECT sum(amount) FROM t WHERE day BETWEEN '2024-01-01' AND '2024-01-31'", "3"),
        (
            TIMES,
            "SELECT sum(day <= '2024-01-31'), sum(day > '2024-01-31'), sum(day >= '2024-01-31') FROM t",
            "2|1|2",
        ),
        (
            TIMES,
            "SELECT sum(amount) FROM t WHERE date(day) = '2024-01-31' AND year(day) = 2024",
            "2",
        ),
        (CURRENCIES, "SELECT currency, sum(amount) FROM t GROUP BY 1", "EUR|20 / USD|15"),
        (CURRENCIES, "SELECT sum(qty) FROM t WHERE amount > 0", "7"),
        (STRAYS, "SELECT sum(amount) FROM t WHERE amount_text IS NULL", "35"),
        (RESULTS, "SELECT sum(amount) FROM t WHERE line IN ('Rent', 'Pay')", "70"),
        ("item,amount\na,10\nb,20,see the note\nc,5", SUM, "35"),
        ("item,qty,amount\na,1,100,\nb,2,200,", SUM, "300"),
        ("0,zero,,,,\n1,one,3,three,5,five\n2,two,4,four,6,six", "SELECT count(*) FROM t", "3"),
        ("a,b,amount\nA,Total,30\nA,x,10\nA,y,20\nB,Total,11\nB,x,5\nB,y,6", SUM, "41"),
        ("a,b,amount\nA,x,10\nA,y,20\nMay,,30\nB,x,5\nB,y,6\nJune,,11", SUM, "41"),
        ("item,amount\na,1\nb,2\n\nRows exported:,2", SUM, "3"),
        ("item;amount\na;€18,400\nb;€1,150", SUM, "19550"),
        (
            "day,item,amount\n2024-01-01,a,1\n2024-01-02,b,2\n,Carried forward,3\n,Brought forward,3\n2024-01-03,c,4",
            SUM,
            "7",
        ),
        (
            "kind,item,amount\nTravel,Taxi,10\n,Train,20\nTravel Total,,30\nFood,Tea,5\n,Soup,7\nFood Total,,12",
            "SELECT kind, sum(amount) FROM t GROUP BY 1",
            "Food|12 / Travel|30",
        ),
        (
            "Q1,amount\nHow was it?,What did you pay?\n\"{\"\"ImportId\"\":1}\",\"{\"\"ImportId\"\":2}\"\n5,10\n4,20\n3,40",
            "SELECT count(*), sum(amount) FROM t",
            "3|70",
        ),
    ] {
        assert_eq!(answer(&file(text), sql), expected, "{text}\n{sql}");
    }
}

#[test]
fn a_figure_that_would_be_wrong_is_refused() {
    let wide = format!("{}amount\n{}1", "a,".repeat(2000), "1,".repeat(2000));
    for (text, sql, cause) in [
        ("item,amount\na,10.00\nb,1,234.50\nc,5.00", SUM, "(A3:C3): 1 row with more cells"),
        ("item,amount,note\na,10.00,x\nb,1,234.50,\nc,5.00,y", SUM, "put quotes"),
        ("item,amount\na,10\nb,12,50\nc,5", SUM, "put quotes"),
        ("who,city,amount\nAda,Oslo,1\nLee, Bo,Rome,2\nCy,Hull,4\nDi,Bonn,8", SUM, "put quotes"),
        (CURRENCIES, SUM, "group or filter by \"Currency\""),
        (STRAYS, SUM, "(B3): 1 cell with digits"),
        ("month,amount\nFeb,10\nMar,20\nQ1,30\nApr,1\nMay,4\nQ2,5", SUM, "(A4:B4, A7:B7)"),
        ("item,amount\nOpening balance,100\nShop,-20\nClosing balance,80", SUM, "count twice"),
        (RESULTS, SUM, "(A8:B8): some rows seem to be totals"),
        ("area,amount\nAll areas,70\nN,10\nS,20\nE,40", SUM, "count twice"),
        ("area,amount\nN,10\nS,20\nE,30\nW,7\nTotal 2024,60", SUM, "count twice"),
        (
            "row,amount\nNorth,30\nFigs,10\nNuts,20\nSouth,12\nFigs,5\nNuts,7\nGrand Total,42",
            SUM,
            "count twice",
        ),
        (
            "who,amount\na,9\nb,100\nc,open\nd,open\ne,ask",
            "SELECT max(amount) FROM t",
            "compares as text",
        ),
        (TIMES, "SELECT count(*) FROM t WHERE day >= '20/01/2024'", "'2024-01-31'"),
        (TIMES, "SELECT count(*) FROM t WHERE day = '2024-01-31'", "date(\"day\")"),
        (TIMES, "SELECT count(*) FROM t WHERE strftime('%Y', day) = 2024", "year()"),
        (&wide, SUM, "2001 columns"),
    ] {
        let refusal = answer(&file(text), sql);
        assert!(refusal.starts_with("error") && refusal.contains(cause), "{text}\n{refusal}");
    }
}

#[test]
fn files_read_as_one_share_spellings_but_not_currencies() {
    let header = "region,amount,currency";
    let catalog = files(&[
        ("a", &format!("{header}\nNorth,1,USD")),
        ("b", &format!("{header}\nNORTH,2,EUR")),
    ]);
    assert_eq!(answer(&catalog, "SELECT region, count(*) FROM all_tables GROUP BY 1"), "North|2");
    assert!(answer(&catalog, "SELECT sum(amount) FROM all_tables").contains("several currencies"));
}

#[test]
fn a_workbook_answers_to_its_name_beside_notes_but_adds_no_unsaved_formula() {
    let mut workbook = Document::new(Format::Workbook);
    for (sheet, rows) in
        [("Notes", "Made by finance;In euros"), ("Data", "item,amount,tax;a,1,2;b,2,;c,4,3")]
    {
        let mut table = Table::new(sheet, Place::Cell { sheet: sheet.into(), row: 0, column: 0 });
        let cell = |text: &'static str| match text {
            "" => Cell { kind: CellKind::Uncomputed, ..Cell::default() },
            text => Cell::text(text),
        };
        rows.split(';').for_each(|row| table.push_row(row.split(',').map(cell)));
        workbook.push_table(table);
    }
    let catalog = of_document(&workbook);
    assert_eq!(answer(&catalog, SUM), "7");
    assert!(answer(&catalog, "SELECT sum(tax) FROM t").contains("(C3): 1 cell with a formula"));
}
