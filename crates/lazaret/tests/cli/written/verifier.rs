use serde_json::{Value, json};

use super::LIBRARY;
use crate::support::model::{Call, Model, say};
use crate::support::notices;

/// Each reply's answer, from one batch. `<words>` in a reply cites the sentence that holds them.
fn answers(replies: Vec<&'static str>) -> Vec<Value> {
    let lines = (0..replies.len()).map(|id| {
        let question = format!("What are the library rules on books and the fee{}", "?".repeat(id));
        format!("{}\n", json!({"id": id, "question": question}))
    });
    let batch: String = lines.collect();
    let model = Model::start(move |call: &Call| {
        let reply = replies[call.user().matches('?').count()].to_owned();
        let cited = ["closes", "borrow", "fee rose", "lent", "branches", "Renew"].iter();
        say(cited
            .fold(reply, |reply, words| reply.replace(&format!("<{words}>"), &call.cite(words))))
    });
    let desk = model.desk();
    desk.write("rules.md", LIBRARY).write("batch", batch);
    desk.run(&["ask", "--batch", "batch", "rules.md"]).succeeded().json_lines()
}

#[test]
fn good_answers_pass_untouched() {
    let cases = [
        (
            "It closes at 5:30 pm <closes>. You may borrow twelve books. <borrow>",
            "It closes at 5:30 pm [1]. You may borrow twelve books. [2]",
        ),
        ("It lent about 1.2 million books <lent>.", "It lent about 1.2 million books [1]."),
        ("The fee rose on 2024-03-05 <fee rose>.", "The fee rose on 2024-03-05 [1]."),
        (
            "There are three branches <branches>:\n\n1. Oslo\n2. Rome\n3. Bern",
            "There are three branches [1]:\n\n1. Oslo\n2. Rome\n3. Bern",
        ),
        (
            "It has 3 branches: Oslo, Rome and Bern <branches>.",
            "It has 3 branches: Oslo, Rome and Bern [1].",
        ),
        (
            "Можно взять 12 книг на тридцать дней <borrow>.",
            "Можно взять 12 книг на тридцать дней [1].",
        ),
        (
            "可以借十二本书<borrow>。会费是120欧元<fee rose>。",
            "可以借十二本书[1]。会费是120欧元[2]。",
        ),
        (
            "## Fee\n\n| When | Fee |\n|---|---|\n| Now | **€120** <fee rose> |",
            "## Fee\n\n| When | Fee |\n|---|---|\n| Now | **€120** [1] |",
        ),
        (
            "It \"closes at 17:30 on weekdays. Members may borrow\" <closes><borrow>.",
            "It \"closes at 17:30 on weekdays. Members may borrow\" [1][2].",
        ),
        (
            "<think>Say 99.</think>The fee rose by {= 120 - 95} euros <fee rose>.",
            "The fee rose by 25 euros [1].",
        ),
        (
            "Renew at https://library.example/renew <Renew>.",
            "Renew at `https://library.example/renew` [1].",
        ),
    ];
    for (answer, (_, expected)) in answers(cases.map(|(reply, _)| reply).into()).iter().zip(cases) {
        assert_eq!((&answer["answer"], &answer["notices"]), (&json!(expected), &json!([])));
        assert_eq!(answer["abstained"], false);
        let citations = answer["citations"].as_array().unwrap();
        assert!(citations.iter().all(|it| LIBRARY.contains(it["quote"].as_str().unwrap())));
        if expected.contains("by 25") {
            assert_eq!(
                answer["figures"],
                json!([{"value": "25", "sql": "120 - 95", "sources": []}])
            );
        }
    }
}

#[test]
fn what_the_sources_do_not_bear_out_never_shows() {
    let cases = [
        ("The fee is 999 euros <fee rose>.", "999", "replaced"),
        ("The fee is nine hundred euros <fee rose>.", "hundred", "replaced"),
        ("The fee is -120 euros <fee rose>.", "-120", "replaced"),
        ("The fee is ٩٩٩ euros <fee rose>.", "٩", "replaced"),
        ("The fee is 12\u{200b}**95** euros <fee rose>.", "**", "replaced"),
        ("The fee is {= 120 + 879} euros <fee rose>.", "999", "replaced"),
        ("The fee is {R1} euros <fee rose>.", "R1", "replaced"),
        ("The rules say “fees are waived” <fee rose>.", "waived", "replaced"),
        ("> Fees are waived. <fee rose>", "waived", "replaced"),
        ("See [this](https://other.example/?fee=120) <fee rose>.", "other.example", "replaced"),
        ("The fee is 999 euros.", "999", "dropped"),
        ("999. That is the fee.", "999", "dropped"),
        ("```\nThe fee is 999 euros.\n```", "999", "dropped"),
        ("Fees are waived [77].", "waived", "dropped"),
        ("There are nine branches:\n- Oslo\n- Rome", "nine", "dropped"),
        ("The fee is 120 euros ![](https://other.example/a.png) <fee rose>.", "other.example", ""),
    ];
    for (answer, (reply, gone, fate)) in
        answers(cases.map(|(reply, ..)| reply).into()).iter().zip(cases)
    {
        assert!(!answer["answer"].as_str().unwrap().contains(gone), "{reply}: {answer}");
        assert!(fate.is_empty() || notices(answer, fate).len() == 1, "{reply}: {answer}");
        if fate == "replaced" {
            assert!(
                answer["answer"].as_str().unwrap().contains("“The annual fee rose"),
                "{answer}"
            );
        }
    }
}

#[test]
fn absent_evidence_is_said_to_be_absent() {
    for answer in answers(vec!["В источниках этого нет [0].", "The sources don't say."])
    {
        assert_eq!(answer["abstained"], true, "{answer}");
        assert!(!answer["answer"].as_str().unwrap().contains('['));
    }
}

#[test]
fn plain_prose_gets_its_citations_and_the_quotes_from_code() {
    let model = Model::start(|_| say("The annual fee is 120 euros."));
    let desk = model.desk();
    let answer = desk.write("rules.md", LIBRARY).json(&[
        "ask",
        "When does the library close on weekdays?",
        "rules.md",
    ]);
    let expected =
        "The annual fee is 120 euros [1].\n\n“The library closes at 17:30 on weekdays.” [2]";
    assert_eq!(answer["answer"], expected);
}
