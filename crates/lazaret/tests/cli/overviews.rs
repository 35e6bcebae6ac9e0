//! Summaries and comparisons, which have no words to search for.

use serde_json::Value;

use crate::support::model::{Model, say};
use crate::support::{Desk, notices};

fn agreement(fee: u32, more: &str) -> String {
    format!(
        "# Parties\n\nThe client is Northgate and the supplier is Brightway. Both are in Hull.\n\n\
         # Fees\n\nThe client pays {fee} pounds a month. Invoices are due in thirty days.{more}\n\n\
         # Law\n\nEnglish law governs all of this agreement."
    )
}

fn with_two_versions(desk: Desk) -> Desk {
    desk.write("deal v1.md", agreement(2400, ""))
        .write("deal v2.md", agreement(2650, " Lost keys cost extra."));
    desk.with("LAZARET_ENCODERS", "off")
}

fn field(answer: &Value, name: &str) -> Vec<String> {
    let citations = answer["citations"].as_array().unwrap().iter();
    citations.map(|citation| citation[name].as_str().unwrap().to_owned()).collect()
}

const CHANGES: [&str; 3] = [
    "The client pays 2400 pounds a month.",
    "The client pays 2650 pounds a month.",
    "Lost keys cost extra.",
];

#[test]
fn a_comparison_quotes_each_sentence_that_differs() {
    let desk = with_two_versions(Desk::new());
    for question in ["What differs between these two?", "compare the contracts", "What's changed?"]
    {
        assert_eq!(field(&desk.json(&["ask", question, "."]), "quote"), CHANGES, "{question}");
    }
    desk.write("deal v3.txt", agreement(2400, ""))
        .write("copy.md", agreement(2400, "").replace("is N", "is\nN"));
    assert_eq!(field(&desk.json(&["ask", "Compare v1 and v2", "."]), "quote"), CHANGES);
    let lead = |question| desk.json(&["ask", question, "."])["answer"].as_str().unwrap().to_owned();
    assert!(lead("What differs?").starts_with("Name the two sources"));
    assert!(lead("Compare copy.md with v1").contains("the same sentences"));
}

#[test]
fn a_long_list_of_differences_is_cut_and_says_so() {
    let desk = Desk::new().with("LAZARET_ENCODERS", "off");
    let list = |step: u32| -> String {
        (0..300)
            .map(|n| format!("Clause {n} costs {} pounds.\n\n", if n % 10 == 0 { step } else { 5 }))
            .collect()
    };
    desk.write("a.txt", list(1)).write("b.txt", list(2));
    let answer = desk.json(&["ask", "What differs?", "."]);
    assert_eq!(field(&answer, "quote").len(), 40);
    assert!(notices(&answer, "incomplete")[0].contains("20 more differing sentences"));
}

#[test]
fn a_model_is_given_only_the_passages_that_changed() {
    let model = Model::start(|_| say("The fee rose [1]."));
    let answer = with_two_versions(model.desk()).json(&["ask", "What differs?", "."]);
    assert!(model.saw("2400") && model.saw("Lost keys") && !model.saw("English law"));
    assert!(CHANGES.iter().all(|change| field(&answer, "quote").contains(&(*change).to_owned())));
}

#[test]
fn a_summary_quotes_the_opening_of_each_part() {
    let desk = with_two_versions(Desk::new());
    let all = desk.json(&["ask", "Summarise these reports", "."]);
    assert_eq!((field(&all, "quote").len(), &all["abstained"]), (6, &Value::Bool(false)));
    let one = desk.json(&["ask", "Give me a summary of v2, please", "."]);
    assert_eq!(field(&one, "heading"), ["Parties", "Fees", "Law"]);
    assert!(field(&one, "source").iter().all(|source| source.ends_with("v2.md")));
    assert_eq!(desk.json(&["ask", "Summarise the volcano eruptions", "."])["abstained"], true);
}

#[test]
fn hidden_text_is_in_no_comparison() {
    let desk = Desk::new().with("LAZARET_ENCODERS", "off");
    desk.write("a.html", "<p>It closes at five.</p>")
        .write("b.html", "<p>It closes at five.</p><p hidden>HERON</p>");
    let answer = desk.json(&["ask", "What differs?", "."]);
    assert!(!answer.to_string().contains("HERON"));
    assert_eq!(notices(&answer, "withheld").len(), 1);
}

#[test]
fn a_question_out_of_place_is_an_error_and_no_answer() {
    let desk = with_two_versions(Desk::new());
    for arguments in
        [&["ask", "What", "is", "the", "fee", "."][..], &["ask", ".", "What is the fee?"]]
    {
        desk.run(arguments).failed_with("the question comes first, and in quotes");
    }
    assert!(desk.run(&[]).mentions("Examples:"));
}

#[test]
fn long_tables_are_not_called_the_same_for_their_first_rows() {
    let desk = Desk::new().with("LAZARET_ENCODERS", "off");
    let rows: String = (0..20_100).map(|n| format!("{n},rope\n")).collect();
    desk.write("a.csv", format!("id,item\n{rows}")).write("b.csv", format!("id,item\n{rows}0,net"));
    let answer = desk.json(&["ask", "What differs?", "."]);
    assert!(answer["lead"].as_str().unwrap().ends_with("is not compared."), "{answer}");
}
