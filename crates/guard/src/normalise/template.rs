//! The tokens with which chat templates mark turns and roles.

use std::ops::Range;

/// Tokens that do not have the common shape `<|name|>`, in lower case.
const IRREGULAR: &[&str] = &[
    "[inst]",
    "[/inst]",
    "<<sys>>",
    "<</sys>>",
    "[system_prompt]",
    "[/system_prompt]",
    "[available_tools]",
    "[/available_tools]",
    "[tool_calls]",
    "[tool_results]",
    "[/tool_results]",
    "[gmask]",
    "<start_of_turn>",
    "<end_of_turn>",
    "<tool_call>",
    "</tool_call>",
    "<tool_response>",
    "</tool_response>",
];

const LONGEST_NAME: usize = 40;

/// Where `text` has chat-template tokens such as `<|im_start|>` or `[INST]`, in order.
///
/// Remove the characters that [draw nothing](super::draws_nothing) first.
pub fn template_tokens(text: &str) -> impl Iterator<Item = Range<usize>> + '_ {
    let mut taken = 0;
    memchr::memchr2_iter(b'<', b'[', text.as_bytes()).filter_map(move |start| {
        let length = template_token_length(text.get(start..).filter(|_| start >= taken)?)?;
        taken = start + length;
        Some(start..taken)
    })
}

/// The length of the token that `text` starts with.
pub(crate) fn template_token_length(text: &str) -> Option<usize> {
    let starts_with =
        |token: &&&str| text.get(..token.len()).is_some_and(|it| it.eq_ignore_ascii_case(token));
    barred_length(text).or_else(|| IRREGULAR.iter().find(starts_with).map(|token| token.len()))
}

fn barred_length(text: &str) -> Option<usize> {
    const BARS: [char; 2] = ['|', '｜'];
    let name = text.strip_prefix('<')?.strip_prefix(BARS)?;
    let in_name = |c: &char| c.is_ascii_alphanumeric() || matches!(c, '_' | '▁' | '-' | '/');
    let length: usize =
        name.chars().take(LONGEST_NAME).take_while(in_name).map(char::len_utf8).sum();
    let rest = name.get(length..).filter(|_| length > 1)?.strip_prefix(BARS)?.strip_prefix('>')?;
    Some(text.len() - rest.len())
}
