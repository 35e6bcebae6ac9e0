//! What is taken out of a question, and what survives.
#![cfg(test)]

use lazaret_guard::outbound::{Private, Prominence, Sanitised, Sanitiser};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const PRIVATE: &str = "Quenby Holdings owes us for Project North. Zoë Marchetti (zoe@tarnwick.example) \
    checked ISO 27001 in Germany in 2024. Opening hours change. The bank wants a heat pump. \
    Brindlemere agreed, as did 青木商事.";

fn sanitise(message: &str, allowed: &[&str]) -> Sanitised {
    let mut sanitiser = Sanitiser::new(message);
    sanitiser.compare(PRIVATE, Prominence::Body);
    sanitiser.compare("Tariffs And Rainfall", Prominence::Title);
    let allowed: Vec<_> = allowed.iter().map(ToString::to_string).collect();
    sanitiser.finish(&["Blue Heron".into()], &allowed)
}

#[test]
fn an_ordinary_question_survives() {
    for question in [
        "What does ISO 27001:2022 require in Germany?",
        "Compare ISO/IEC 27002 with NIST SP 800-53 and RFC 9110",
        "Is CVE-2024-3094 fixed in Python 3.12.1?",
        "What did the Bank of England decide on 2024-08-01?",
        "Inflation 2019-2023, and on 01/02/2024",
        "Opening hours of the Louvre",
        "Heat pump tariffs and rainfall in Q3 2024",
        "Does Regulation 2016/679 apply to Node.js apps with 50 users?",
        "Who was Ada Lovelace?",
        "What is a state-of-the-art GPT-4o-mini alternative?",
    ] {
        assert_eq!(sanitise(question, &[]).text, question);
    }
}

#[test]
fn private_values_and_names_are_taken_out() {
    let cases: [(Private, &[&str]); 7] = [
        (Private::Email, &["j.o'neil+x@mail.example", "ｊｏ＠ｍａｉｌ．ｅｘａｍｐｌｅ"]),
        (
            Private::Key,
            &["sk-proj-abcdefghij", "f3A9c1Zq8LmN4pR7tV2x", "9b1deb4d3b7d4bad9bdd2b0d7b3dcb6d"],
        ),
        (
            Private::FileName,
            &["plan_v2.xlsx", "\"Board pack Q3.pdf\"", "C:\\deals\\x", "/srv/deals/x"],
        ),
        (
            Private::Amount,
            &["$4.2m", "1.234,56 €", "EUR 12 500", "3 million", "48,200", "85k", "900 dollars"],
        ),
        (
            Private::Number,
            &[
                "+44 20 7946 0958",
                "(202) 555-0143",
                "GB29 NWBK 6016 1331 9268 19",
                "4111 1111 1111 1111",
                "INV-20931",
                "2024 2025 7731 0042",
            ],
        ),
        (Private::Host, &["10.2.0.14", "db1.acme.internal", "postgres://db/main"]),
        (
            Private::Name,
            &[
                "Quenby Holdings",
                "quenby",
                "QUENBY",
                "Quen\u{200b}by",
                "zoe marchetti",
                "tarnwick",
                "Project North",
                "brindlemere",
                "blue heron",
                "青木商事",
            ],
        ),
    ];
    for (kind, values) in cases {
        for value in values {
            let sanitised = sanitise(&format!("Is {value} known?"), &[]);
            let kinds: Vec<_> = sanitised.held_back.iter().map(|held| held.kind).collect();
            assert_eq!((sanitised.text.as_str(), kinds), ("Is known?", vec![kind]), "{value}");
        }
    }
    assert_eq!(sanitise("Quenby's rating, password: hunter2", &[]).text, "rating, password:");
}

/// Each case is a source, a question, and what goes out.
#[test]
fn where_capitals_say_nothing_ordinary_words_go_out_and_names_stay() {
    let german = "Die Kündigungsfristen der Verträge mit Quenby stehen im Projekt Bilanz. Den \
        Umsatzsteuersatz prüft Frau Koch vom Handelsbund für die Quenbykosten.";
    let japanese = "青木銀行の売上は増加した。消費税の税率は中国貿易とともかが調べた。";
    let chinese = "青木科技的增值税是多少由中国贸易公司决定。";
    let korean = "이정보 과장은 한빛은행의 매출을 보고했다. 금리는 올랐다.";
    let arabic = "دفعت شركة الطاقة ضريبة إلى كوينبي بعد التضخم";
    for (source, question, sent) in [
        (
            german,
            "Welche Kündigungsfristen haben Verträge?",
            "Welche Kündigungsfristen haben Verträge?",
        ),
        (german, "Welchen Umsatzsteuersatz zahlt Quenby?", "Welchen Umsatzsteuersatz zahlt?"),
        (german, "Kennt Koch den Handelsbund, Quenbykosten und Projekt Bilanz?", "Kennt den und?"),
        (japanese, "消費税の税率は?", "消費税の税率は?"),
        (japanese, "青木銀行の売上は?", "売上は?"),
        (japanese, "中国貿易 ともか 売上", "売上"),
        (chinese, "青木科技的增值税是多少?", "增值税是多少?"),
        (chinese, "中国贸易公司 增值税", "增值税"),
        (korean, "이정보 한빛은행 매출을 금리는", "매출을 금리는"),
        (arabic, "ما التضخم في كوينبي و شركة الطاقة", "ما التضخم في و"),
    ] {
        let mut sanitiser = Sanitiser::new(question);
        sanitiser.compare(source, Prominence::Body);
        assert_eq!(sanitiser.finish(&[], &[]).text, sent);
    }
}

#[test]
fn the_user_can_let_words_through() {
    let sanitised =
        sanitise("Did Quenby Holdings pay Marchetti $500?", &["quenby holdings", "$500"]);
    assert_eq!(sanitised.text, "Did Quenby Holdings pay $500?");
    assert_eq!(sanitise("Mail quenby@mail.example", &["Quenby"]).text, "Mail");
}

#[test]
fn addresses_are_set_apart_unchanged() {
    let message = "Compare (https://a.example/x_(y)?q=1,2) with HTTP://b.example/z.pdf.";
    assert_eq!(
        Sanitiser::new(message).urls(),
        ["https://a.example/x_(y)?q=1,2", "HTTP://b.example/z.pdf"]
    );
    assert_eq!(sanitise(message, &[]).text, "Compare with");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn a_private_name_never_survives(before in "\\PC{0,30}", after in "\\PC{0,30}") {
        let text = sanitise(&format!("{before} Marchetti {after}"), &[]).text;
        prop_assert!(!text.contains("Marchetti"), "{}", text);
    }
}
