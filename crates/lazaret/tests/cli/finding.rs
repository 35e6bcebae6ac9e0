//! What a question finds with no language model.

use serde_json::Value;

use crate::support::{Desk, notices};

const HANDBOOK: &str = "# Harbour handbook

## Ferry

The ferry leaves the harbour at seven. Dr. Okafor sells tickets for $3.50 at the gate.

## Opening hours

Nine to five on weekdays.

## Questions

Can I bring a dog?
Only on a short lead.

## History

The lighthouse was designed by Ada Berg. It was first lit in 1871. Gulls nest on the pier.
";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("handbook.md", HANDBOOK);
    desk.write("de.txt", "Die Häuser am Hafen wurden am 3. Mai gestrichen. Der Zug fährt später.");
    desk.write("fr.txt", "Le café est fermé le lundi. La bibliothèque ouvre à dix heures.");
    desk.write("ru.txt", "Паром уходит из гавани в семь часов. Билеты продаются в кассе порта.");
    desk.write("ja.txt", "図書館は九時に開きます。駐車場は建物の裏にあります。");
    desk.write("zh.txt", "博物馆每周一闭馆。门票价格是四十元。");
    desk.write("fares.csv", "Fares for 2031,,\n,,\nRoute,Adult,Child\nNorvik,12,6\nSkarv,30,15\n");
    desk
}

/// The same desk, with the encoders from this machine's cache.
fn with_encoders(desk: Desk) -> Desk {
    let cache = std::env::var("HF_HUB_CACHE").unwrap_or_default();
    desk.with("HF_HUB_OFFLINE", "0").with("HF_HUB_CACHE", &cache)
}

fn first_quote(answer: &Value) -> &str {
    answer["citations"][0]["quote"].as_str().unwrap_or_else(|| panic!("no quote: {answer:#}"))
}

fn check_quotes(desk: &Desk) {
    for (question, expected) in [
        ("Who is selling the tickets?", "Dr. Okafor sells tickets for $3.50 at the gate."),
        ("What are the opening hours?", "Nine to five on weekdays."),
        ("Can I bring my dog?", "Only on a short lead."),
        ("When was the lighthouse first lit?", "It was first lit in 1871."),
        ("Wann wurde das Haus gestrichen?", "Die Häuser am Hafen wurden am 3. Mai gestrichen."),
        ("Quand ouvre la BIBLIOTHEQUE ?", "La bibliothèque ouvre à dix heures."),
        ("Где продают билет?", "Билеты продаются в кассе порта."),
        ("駐車場はどこですか", "駐車場は建物の裏にあります。"),
        ("门票多少钱？", "门票价格是四十元。"),
        ("What is the child fare to Skarv?", "Skarv\t30\t15"),
    ] {
        let answer = desk.json(&["ask", question, "."]);
        assert!(first_quote(&answer).contains(expected), "{question}: {answer:#}");
    }
    for question in ["Who won the chess final in Lisbon?", "Кто открыл планету Нептун?"]
    {
        assert_eq!(desk.json(&["ask", question, "."])["abstained"], true, "{question}");
    }
}

#[test]
fn words_alone_find_the_sentence_in_each_language() {
    check_quotes(&desk());
}

#[test]
#[ignore = "needs the English encoders, which it downloads"]
fn english_encoders_spoil_no_language() {
    check_quotes(&with_encoders(desk()));
}

#[test]
#[ignore = "needs the English encoders, which it downloads"]
fn a_question_in_other_words_finds_its_answer() {
    let desk = with_encoders(desk());
    let quick = desk.json(&["ask", "When does the boat depart?", "handbook.md", "--quick"]);
    assert_eq!(notices(&quick, "indexing").len(), 1);
    let answer = desk.json(&["ask", "When does the boat depart?", "handbook.md"]);
    assert!(first_quote(&answer).starts_with("The ferry leaves the harbour at seven."));
    assert_eq!(answer["notices"], serde_json::json!([]));
}

#[test]
#[ignore = "needs the English encoders, which it downloads"]
fn index_builds_the_vectors_but_not_for_each_row_of_a_long_table() {
    let desk = with_encoders(Desk::new());
    let rows: String = (0..5000).map(|row| format!("Customer number {row},{row}\n")).collect();
    desk.write("long.csv", format!("Name,Amount\n{rows}"));
    let indexed = desk.json(&["index", "long.csv"]);
    assert!(indexed["passages"].as_u64() > Some(100), "{indexed}");
    assert!((1..10).contains(&indexed["vectors"].as_u64().unwrap()), "{indexed}");
    assert!(notices(&desk.json(&["search", "4321", "long.csv", "--quick"]), "indexing").is_empty());
}

#[test]
#[ignore = "needs the multilingual encoders, which it downloads"]
fn multilingual_encoders_answer_across_languages() {
    let desk = with_encoders(desk()).with("LAZARET_ENCODERS", "multilingual");
    let answer = desk.json(&["ask", "When does the ferry leave the harbour?", "ru.txt", "fr.txt"]);
    assert!(first_quote(&answer).starts_with("Паром уходит"));
}

#[test]
fn missing_encoders_are_a_notice_unless_they_are_switched_off() {
    let desk = desk();
    let ask = |more: &[&str]| desk.json(&[&["ask", "ferry", "handbook.md"], more].concat());
    assert!(notices(&ask(&[]), "words_only")[0].contains("HF_HUB_OFFLINE"));
    let elsewhere = ask(&["--set", "encoder_folder=nowhere"]);
    assert!(notices(&elsewhere, "words_only")[0].contains("could not be read"));
    assert!(notices(&ask(&["--set", "encoders=off"]), "words_only").is_empty());
    desk.run(&["index", "handbook.md"]).failed_with("the encoders are not available");
}

#[test]
fn a_row_comes_with_its_header_and_not_the_title_above_it() {
    let answer = desk().json(&["ask", "adult fare to Norvik", "fares.csv"]);
    assert_eq!(first_quote(&answer), "Norvik\t12\t6");
    assert_eq!(answer["citations"][0]["header"], "Route\tAdult\tChild");
}

#[test]
fn a_figure_is_found_under_the_name_that_a_statement_gives_it() {
    let desk = desk();
    desk.write(
        "cash_flows.csv",
        "Cash flows from investing activities,2031,2030\nSale of securities,40,35\n\
         \"Purchases of property, plant and equipment\",1577,1373\nAcquisitions,13,20\n",
    );
    let answer = desk.json(&["ask", "What was the FY2031 capex?", "."]);
    assert!(first_quote(&answer).contains("1577"), "{answer:#}");
}

#[test]
fn rows_beyond_the_index_are_named() {
    let desk = Desk::new();
    let rows: String = (1..20_005).map(|row| format!("{row}\n")).collect();
    desk.write("long.csv", format!("Ticket\n{rows}"));
    let found = desk.json(&["search", "19999", "long.csv"]);
    assert!(found["hits"][0]["text"].as_str().unwrap().contains("19999"));
    assert!(notices(&found, "long_table")[0].contains("leaves out 5;"));
}

#[test]
fn files_that_a_question_does_not_name_change_nothing() {
    let (alone, crowded) = (desk(), desk());
    crowded.write("other.txt", "The ferry is late. The ferry is blue.\n\n".repeat(400));
    crowded.json(&["search", "ferry", "."]);
    let search = ["search", "ferry tickets at the pier", "handbook.md", "--explain"];
    let [alone, crowded] = [alone, crowded].map(|desk| {
        let mut results = desk.json(&search);
        // Ids are random.
        results["hits"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|hit| drop(hit["revision"].take()));
        results
    });
    assert_eq!(alone, crowded);
}

#[test]
fn a_title_that_repeats_the_question_is_not_its_answer() {
    let desk = Desk::new();
    desk.write("letter.txt", "Audit letter\n\nWe recommend that two people approve each payment.");
    let answer = desk.json(&["ask", "What does the audit letter recommend?", "letter.txt"]);
    assert!(first_quote(&answer).contains("two people"), "{answer}");
}

#[test]
fn a_large_folder_is_searched_to_its_last_file() {
    let desk = Desk::new();
    for number in 0..520 {
        desk.write(format!("many/{number:03}.txt"), format!("The locker has the code c{number}."));
    }
    let found = desk.json(&["search", "locker c519", "many"]);
    assert_eq!(found["hits"][0]["source"], "many/519.txt");
}

#[test]
fn a_batch_keeps_its_order() {
    let desk = desk();
    let words = ["ferry", "dog", "\"* OR", "lighthouse", "?"];
    let lines = words.map(|word| serde_json::json!({"id": word, "question": word}).to_string());
    desk.write("questions.jsonl", lines.join("\n"));
    let replies = desk.run(&["search", "--batch", "questions.jsonl", "handbook.md"]).succeeded();
    let ids: Vec<_> = replies.json_lines().iter().map(|reply| reply["id"].clone()).collect();
    assert_eq!(ids, words);
}
