//! Runs the pure steps on each side of a model, with no store and no model, for the fuzzer.

use lazaret_guard::Untrusted;
use lazaret_read::Spot;
use lazaret_store::Standing;

use super::draft::{Draft, Mode, Watchers};
use super::verify::Verifier;
use super::{Answer, Citation};
use crate::Shown;
use crate::evidence::{self, Excerpt, Sheet};

/// What a prompt would hold of a source's `text`.
pub fn cleaned(text: &str) -> String {
    evidence::clean(text)
}

/// The answer that comes of a `reply`, streamed in these pieces by a writer that saw these `lines`.
pub fn answer(question: &str, lines: &[&str], reply: &[&str]) -> Option<Answer> {
    let lines = lines.iter().zip(0..).map(|(line, index)| Citation {
        source: Shown::default(),
        at: Default::default(),
        quote: Shown::plain(*line),
        heading: None,
        header: None,
        standing: Standing::Clean,
        from_image: false,
        web: None,
        revision: String::new(),
        spot: Spot::Block(index),
        range: 0..line.len(),
    });
    let sheet = Sheet { excerpts: vec![Excerpt::made_up(lines.collect())], ..Sheet::default() };
    let verifier = Verifier::new(&sheet, question, Default::default());
    let watchers = Watchers { listener: &drop, trace: &drop };
    let mut draft = Draft::new(watchers, verifier, &[], Mode::Verified);
    let heard = reply.iter().try_for_each(|piece| draft.push(&Untrusted::new(*piece, [])));
    draft.close(heard.is_continue());
    draft.into_answer(&[], Vec::new())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_minus_is_dropped_only_where_the_question_or_the_words_carry_it() {
        let lines = ["The result was -5 in 2023.", "The result was 8 in 2024."];
        for (question, reply, is_right) in [
            ("What was the result?", "It was 5 [1].", false),
            ("How large was the loss?", "It was 5 [1].", true),
            ("How large was the loss?", "There was a profit of 5 [1].", false),
            ("What was the result?", "In all, {= 5 + 8} [1][2].", false),
            ("What was the result?", "In all, {= -5 + 8} [1][2].", true),
            ("What was the result?", "It moved by {= 8 - (-5)} [1][2].", true),
            ("What was the result?", "Twice the loss is {= 5 * 2} [1].", true),
        ] {
            let answer = super::answer(question, &lines, &[reply]).unwrap();
            assert_eq!(answer.notices.is_empty(), is_right, "{question} {reply}");
        }
    }
}
