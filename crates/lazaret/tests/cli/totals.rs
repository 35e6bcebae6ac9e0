//! Figures with no model: the queries that code writes from a question's words.

use serde_json::{Value, json};

use crate::support::{Desk, notices};

const COSTS: &str = "Costs, first quarter\n\n\
    Invoice no,Date,Depot,Category,Litres,Net amount\n\
    101,2025-01-14,Hull,Fuel,10,£100.10\n\
    102,2025-01-20,Leeds,fuel,20,£200.20\n\
    103,2025-02-13,Hull,Tyres,,\"£1,400.00\"\n\
    104,2025-03-15,Leeds,Fuel,40,£50.00\n\
    105,2024-03-16,Leeds,Repairs,,£7.00\n\
    Total,,,,70,\"£1,757.30\"\n";

fn desk() -> Desk {
    let desk = Desk::new().with("LAZARET_ENCODERS", "off");
    desk.write("costs.csv", COSTS);
    desk
}

/// The rows of the query that the question led to.
fn computed(answer: &Value) -> &Value {
    &answer["results"].as_array().unwrap().last().unwrap_or(&Value::Null)["rows"]
}

#[test]
fn a_plain_question_gets_its_figure() {
    let desk = desk();
    for (question, rows) in [
        ("What is the total amount?", json!([[1757.3]])),
        ("how much did we spend on fuel", json!([[350.3]])),
        ("How much did the Leeds depot spend on fuel in January?", json!([[200.2]])),
        ("Total net amount for March 2025", json!([[50]])),
        ("How many litres in Leeds?", json!([[60]])),
        ("How many rows have category fuel?", json!([[3]])),
        ("How many different depots are there?", json!([[2]])),
        ("What's the average and the highest amount for fuel in Leeds?", json!([[125.1, 200.2]])),
        ("What did we spend on tyres in Q1?", json!([[1400]])),
        ("Add up the litres", json!([[70]])),
        ("Lowest litres", json!([[10]])),
        ("Total amount by depot", json!([["Hull", 1500.1], ["Leeds", 257.2]])),
        ("Which depot spent least?", json!([["Leeds", 257.2], ["Hull", 1500.1]])),
        ("Which depot has the most rows?", json!([["Leeds", 3], ["Hull", 2]])),
        ("Sum of litres per month for fuel", json!([["2025-01", 30], ["2025-03", 40]])),
    ] {
        let answer = desk.json(&["ask", question, "."]);
        let numbers = |rows: &Value| rows.to_string().replace(".0]", "]");
        assert_eq!(numbers(computed(&answer)), numbers(&rows), "{question}: {answer}");
        assert_eq!(answer["abstained"], false);
    }
}

#[test]
fn the_answer_says_what_was_computed_and_its_query_runs_again() {
    let desk = desk();
    let answer = desk.json(&["ask", "How much did we spend on fuel?", "."]);
    let lead = r#"Over the 3 rows of "costs" where "Category" = 'Fuel', the sum of "Net amount" is 350.3."#;
    assert_eq!((&answer["lead"], &answer["figures"][0]["value"]), (&json!(lead), &json!("350.3")));
    let again = desk.json(&["sql", answer["figures"][0]["sql"].as_str().unwrap(), "."]);
    assert_eq!(again["rows"], json!([[350.3]]));
    let groups = desk.json(&["ask", "Total amount by depot", "."]);
    assert_eq!(groups["figures"][0]["value"], "Hull | 1500.1\nLeeds | 257.2");
}

#[test]
fn a_word_that_is_not_understood_gives_no_sum_and_is_named() {
    let desk = desk();
    for (question, cause) in [
        ("Total amount, not counting fuel", "“not”"),
        ("Total amount of fuel over 100", "“over”"),
        ("Total amount of fuel > 100", "“>”"),
        ("Total amount up to March", "“up”"),
        ("Total amount from January to March", "“january”"),
        ("Total amount for Bristol", "“bristol”"),
        ("Average amount per litre", "“per”"),
        ("What is the total for fuel?", r#""Litres""#),
    ] {
        let answer = desk.json(&["ask", question, "."]);
        assert!(notices(&answer, "incomplete").concat().contains(cause), "{question}: {answer}");
        let figures = answer["figures"].as_array().unwrap();
        assert!(figures.iter().all(|it| it["sql"].as_str().unwrap().contains("count(*)")));
    }
    assert_eq!(desk.json(&["ask", "How many moons has Mars?", "."])["abstained"], true);
}

#[test]
fn files_of_one_shape_are_added_up_unless_one_is_named() {
    let desk = Desk::new().with("LAZARET_ENCODERS", "off");
    desk.write("sales north.csv", "item,revenue\nrope,1\nnet,2")
        .write("sales south.csv", "item,revenue\nrope,40");
    let all = desk.json(&["ask", "What is the total revenue?", "."]);
    assert_eq!(computed(&all), &json!([[43]]));
    assert_eq!(all["widgets"][0]["data"]["rows"], json!([["sales south", 40], ["sales north", 3]]));
    assert_eq!(computed(&desk.json(&["ask", "Total revenue in the north", "."])), &json!([[3]]));

    desk.write("plan.csv", "revenue,owner\n500,Ann\n600,Bo");
    let either = desk.json(&["ask", "What is the total revenue?", "."]);
    assert!(notices(&either, "incomplete")[0].contains(r#"also fits "plan""#), "{either}");
}

#[test]
fn numbers_that_can_be_read_two_ways_are_not_added() {
    let desk = Desk::new().with("LAZARET_ENCODERS", "off");
    desk.write("paid.csv", "Who;Amount\nAnn;1,250\nBo;2,100");
    let ask =
        |flags: &[&str]| desk.json(&[&["ask", "What is the total amount?", "."], flags].concat());
    let refused = ask(&[]);
    assert!(notices(&refused, "ambiguous")[0].contains("--decimal-mark"));
    assert!(refused["notices"][0]["source"].as_str().unwrap().ends_with("paid.csv"), "{refused}");
    assert_eq!(computed(&ask(&["--decimal-mark", "point"])), &json!([[3350]]));
}

#[test]
fn rows_that_a_search_found_never_pass_for_all() {
    let desk = Desk::new().with("LAZARET_ENCODERS", "off");
    let rows =
        (1..=300).map(|id| format!("{id},{}\n", if id % 3 == 0 { "open" } else { "closed" }));
    desk.write("orders.csv", format!("id,status\n{}", rows.collect::<String>()));
    let shown = desk.run(&["ask", "Show orders with status open", "."]).succeeded().stdout;
    assert!(shown.starts_with("100 of the 300 rows") && shown.contains("and 90 more"), "{shown}");
    assert!(!shown.contains("closed"));
}

#[test]
fn a_note_has_a_line_for_each_group() {
    let drafted = desk().run(&["ask", "Total amount by depot", ".", "--save-to", "notes"]);
    assert!(drafted.stderr.contains("| Hull | 1500.1\n"), "{drafted:#?}");
}
