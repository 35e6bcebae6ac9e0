//! What a model may see of a table.

use lazaret_read::{Cell, Document, Format, Place, Sight, Spot, Table};
use lazaret_tables::{Audience, Catalog, Typing};

use crate::{answer, document, notices, shapes, source};

fn catalog(document: &Document, typing: Typing<'_>, audience: Audience) -> Catalog {
    Catalog::new(vec![source("t", document, typing)], audience)
}

#[test]
fn flagged_text_becomes_tokens_and_no_figure_changes() {
    let sheet = document(
        "t.csv",
        "who,amount,say MARKER\nAda,1,x\nMARKER one,2,x\nMARKER one,4,MARKER two\n[withheld 1],8,x\nBo,MARKER two,x",
    );
    let flagged =
        [(0, 2), (2, 0), (3, 2)].map(|(row, column)| Spot::Cell { table: 0, row, column });
    let typing = Typing { flagged: &flagged, ..Typing::default() };
    let [plain, masked] =
        [Audience::Person, Audience::Model].map(|audience| catalog(&sheet, typing, audience));
    let groups = "SELECT count(*), sum(amount), count(amount_text) FROM t GROUP BY who ORDER BY 2";
    assert_eq!(answer(&masked, groups), "1||1 / 1|1|0 / 2|6|0 / 1|8|0");
    assert_eq!(answer(&masked, groups), answer(&plain, groups));
    let everything = String::from_utf8(masked.to_csv(&masked.entries()[0], "").unwrap()).unwrap();
    assert!(everything.contains("Ada") && !everything.contains("MARKER"), "{everything}");
    assert_eq!(shapes(&masked), "t(who, amount, column_3, amount_text) 5");
    assert!(notices(&masked, groups).contains("(A3:A4): 2 cells flagged"));
}

#[test]
fn hidden_rows_count_and_withheld_cells_wait_for_a_release() {
    let mut table = Table::new("", Place::Cell { sheet: "Sheet1".into(), row: 0, column: 0 });
    for (row, sight) in [
        ("who,amount,secret", Sight::Seen),
        ("Ada,1,a", Sight::Seen),
        ("Ada,2,b", Sight::HiddenRow),
        ("MARKER,4,c", Sight::HiddenRow),
    ] {
        let cells = row.split(',').zip([sight, sight, Sight::Withheld]);
        table.push_row(cells.map(|(text, sight)| Cell { sight, ..Cell::text(text) }));
    }
    let mut workbook = Document::new(Format::Workbook);
    workbook.push_table(table);

    let masked = catalog(&workbook, Typing::default(), Audience::Model);
    assert_eq!(answer(&masked, "SELECT * FROM t"), "Ada|1 / Ada|2 / [withheld 1]|4");
    let notices = notices(&masked, "SELECT sum(amount) FROM t");
    assert!(
        notices.contains("(A3:B4): counted 2 hidden rows") && notices.contains("3 hidden cells"),
        "{notices}"
    );

    let released =
        catalog(&workbook, Typing { hidden_released: true, ..Typing::default() }, Audience::Model);
    assert_eq!(answer(&released, "SELECT * FROM t"), "Ada|1|a / Ada|2|b / MARKER|4|c");
}
