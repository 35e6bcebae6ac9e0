//! Numbers in several units are not added up, wherever the table says so.

use crate::{answer, file, files};

const SUM: &str = "SELECT sum(amount) FROM t";
const ORDER: &str = "item,qty,unit,price,amount\nflour,2,kg,3,6\nyeast,500,g,0.01,5\nsalt,1,kg,2,2";

fn table(heading: &str, [first, second]: [&str; 2]) -> String {
    format!("item,amount,{heading}\na,2,{first}\nb,500,{second}\nc,1,{first}")
}

#[test]
fn a_column_of_units_is_known_by_its_heading_or_by_its_values() {
    for (heading, units) in [
        ("unit", ["kg", "g"]),
        ("Units", ["KG", "G"]),
        ("Unit of measure", ["box", "each"]),
        ("ui", ["Each", "Kit"]),
        ("UoM", ["BX", "EA"]),
        ("Einheit", ["Stück", "Palette"]),
        ("ед. изм.", ["кг", "шт"]),
        ("amount_unit", ["mg/dL", "mmol/L"]),
        ("unit", ["MIO_EUR", "PC_GDP"]),
        ("unit", ["mW", "MW"]),
        ("given in", ["litres", "ml"]),
        ("given in", ["thousands", "millions"]),
        ("currency_id", ["840", "978"]),
        ("paid in", ["USD", "EUR"]),
        ("paid in", ["$", "€"]),
    ] {
        let catalog = file(&table(heading, units));
        let refusal = answer(&catalog, SUM);
        assert!(refusal.ends_with(&format!("filter by \"{heading}\"")), "{units:?}: {refusal}");
        let first = format!("{SUM} WHERE \"{heading}\" = '{}'", units[0]);
        assert_eq!(answer(&catalog, &first), "3");
    }
}

#[test]
fn other_columns_of_short_words_refuse_nothing() {
    for (heading, values) in [
        ("unit", ["kg", "KG"]),
        ("unit", ["kg", "n/a"]),
        ("Business unit", ["Sales", "Export"]),
        ("unit", ["G", "M"]),
        ("unit", ["Flat 3", "Block M"]),
        ("size", ["M", "L"]),
        ("plan", ["month", "year"]),
    ] {
        assert_eq!(answer(&file(&table(heading, values)), SUM), "503", "{heading} {values:?}");
    }
}

#[test]
fn only_what_mixes_the_units_is_refused() {
    for (sql, expected) in [
        ("SELECT sum(qty) FROM t", None),
        ("SELECT max(t.qty) FROM t", None),
        ("SELECT unit, sum(qty) FROM t", None),
        ("SELECT sum(qty), count(DISTINCT unit) FROM t", None),
        ("SELECT sum(qty * price), sum(qty) FROM t", None),
        ("SELECT sum(q) FROM (SELECT qty * 2 AS q FROM t)", None),
        ("SELECT sum(amount), sum(t.price * t.qty) FROM t", Some("13|13")),
        ("SELECT unit, sum(qty) FROM t GROUP BY 1", Some("g|500 / kg|3")),
        ("SELECT unit AS u, sum(qty) FROM t GROUP BY u", Some("g|500 / kg|3")),
        ("SELECT sum(qty) FROM t GROUP BY unit", Some("500 / 3")),
        ("SELECT sum(iif(unit = 'g', qty / 1000, qty)) FROM t", Some("3.5")),
        ("SELECT count(qty) FROM t", Some("3")),
    ] {
        let given = answer(&file(ORDER), sql);
        assert!(
            expected.map_or(given.contains("several units"), |it| it == given),
            "{sql}: {given}"
        );
    }
}

#[test]
fn files_read_as_one_keep_their_units_apart() {
    let catalog = files(&[("a", "amount,unit\n2,kg\n1,kg"), ("b", "amount,unit\n500,g\n5,g")]);
    assert_eq!(answer(&catalog, "SELECT sum(amount) FROM b"), "505");
    assert!(answer(&catalog, "SELECT sum(amount) FROM all_tables").contains("several units"));

    let under = |unit| format!("item,amount\n,{unit}\na,2\nb,5\nc,9");
    let catalog = files(&[("a", &under("kg")), ("b", &under("g"))]);
    assert!(answer(&catalog, "SELECT sum(amount) FROM all_tables").contains("(g, kg)"));
}

#[test]
fn a_program_is_refused_what_sql_is() {
    let given = |text: &str, code| {
        let catalog = file(text);
        catalog.to_csv(&catalog.entries()[0], code).map(|csv| String::from_utf8(csv).unwrap())
    };
    for code in ["t['qty'].sum()", "t.qty.sum() # in one unit"] {
        assert!(given(ORDER, code).unwrap_err().ends_with("filter by \"unit\""));
    }
    assert!(given(ORDER, "t.groupby('unit')['qty'].sum()").unwrap().contains("yeast,500,g"));
    assert!(given(ORDER, "t.sum()").unwrap().contains("yeast,withheld,g,0.01,5"));
    let strays = "item,amount\na,10\nb,50 (est.)\nc,20\nd,5";
    assert!(given(strays, "t[\"amount\"].sum()").unwrap_err().contains("1 cell with digits"));
}
