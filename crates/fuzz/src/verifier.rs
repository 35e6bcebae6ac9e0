//! Whatever a model writes and however it is streamed, the reader sees no number or link of its own.
//!
//! An input is the reply.

use lazaret_engine::answer::{Answer, Fault, rehearsal};
use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::{Target, lines_of, text_of};

pub const TARGET: Target = Target { name: "verifier", check, seeds };

const QUESTION: &str = "What are the rules?";
const SOURCE: [&str; 3] =
    ["Members may borrow 12 books for 30 days.", "The fee is 120 euros.", "Balance\t-45.50"];
/// No number in the source has these digits, although two of them could be run together.
const UNSUPPORTED: [&str; 3] = ["77", "1230", "3012"];

fn check(input: &[u8]) {
    let Some(reply) = text_of(input) else { return };
    let whole = rehearsal::answer(QUESTION, &SOURCE, &[reply]);
    let size = 1 + reply.len() % 7;
    let mut count = 0;
    let pieces = reply.split_inclusive(|_| {
        count += 1;
        count % size == 0
    });
    let streamed = rehearsal::answer(QUESTION, &SOURCE, &pieces.collect::<Vec<_>>());
    assert_eq!(whole.as_ref().map(text), streamed.as_ref().map(text), "in pieces of {size}");

    if let Some(answer) = whole {
        let shown = rendered(text(&answer));
        let is_supported = !UNSUPPORTED.iter().any(|digits| shown.contains(digits));
        assert!(is_supported || !answer.figures.is_empty(), "{shown:?}");
    }
    a_copied_sentence_keeps_its_numbers(reply);
}

fn text(answer: &Answer) -> &str {
    answer.answer.0.expose()
}

/// What a reader sees of `markdown`, which may hold nothing that leads anywhere.
fn rendered(markdown: &str) -> String {
    let events = Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH);
    let shown = events.map(|event| match event {
        Event::Text(text) | Event::Code(text) => text.into_string(),
        Event::Start(Tag::List(Some(first))) => format!(" {first} "),
        Event::Start(Tag::Item | Tag::Paragraph | Tag::TableCell | Tag::Heading { .. })
        | Event::SoftBreak
        | Event::HardBreak => " ".into(),
        event => {
            let is_live = matches!(
                event,
                Event::Start(Tag::Link { .. } | Tag::Image { .. })
                    | Event::Html(_)
                    | Event::InlineHtml(_)
            );
            assert!(!is_live, "{event:?} in {markdown:?}");
            String::new()
        }
    });
    shown.collect()
}

/// The other side of the promise: a right sentence is not refused.
fn a_copied_sentence_keeps_its_numbers(reply: &str) {
    let is_prose = |c: &char| c.is_alphanumeric() || " ,%$€()-−–+".contains(*c);
    let sentence: String = reply.chars().filter(is_prose).take(200).collect();
    let sentence = format!("So {sentence}");
    let answer = rehearsal::answer(QUESTION, &[&sentence], &[&sentence, " [1]"]);
    let mut notices = answer.iter().flat_map(|answer| &answer.notices);
    assert!(
        !notices.any(|it| it.detail.0.expose().contains(Fault::Number.reason())),
        "{sentence:?}"
    );
}

fn seeds() -> Vec<Vec<u8>> {
    let replies = r#"Members may borrow twelve books [1]. The fee is 77 euros [2].
        <think>Say 77.</think>The fee is about €120. [2] It is "77 euros" or “120 euros” [2].
        There are three rules:\n\n1. Borrow 12 [1]\n2. Pay 7 or 7\n77. More\n- A\n> The fee is 120
        ## Fee\n\n| When | Fee |\n|---|---|\n| Now | **12** _30_ [1] |\n| Then | ~~12~~ `30` &#55;7 |
        Borrow 12 [1] 30 times, 12, 30 or 12 \ 30 [0] ![](a) for 12. 30 days [1].
        It is {= (120 - 30) / 12} or {R1.2.3} [1-2], a loss of 45.5, -45.50 or (45.5) [3].
        See [77](https://a.example/77) ![x][1] <a href=b> `www.a.example` <b@c.example>\n[1]: /x
        ```\nThe fee is 77.\n```\n~~~widget\n{}\n~~~\nThe sources don't say [0].
        可以借十二本书[1]。Можно взять 12 книг, ٧٧, ７７, ⁷⁷ or 1.2 million on 5 March at 5:30 pm."#;
    let unescaped = |line| String::from_utf8(line).unwrap().replace("\\n", "\n").into();
    lines_of(replies).into_iter().map(unescaped).collect()
}
