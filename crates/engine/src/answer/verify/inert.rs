//! Leaves Markdown with nothing that loads or leads anywhere, whoever renders it.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::answer::pattern;

static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?ix)
        (?: [a-z][a-z0-9+]*:// | \b(?:mailto|javascript|data|tel):[\w+] | \bwww\. | (?:^|\B)//[\w-]+\.
          | \b[a-z0-9][a-z0-9.-]*\.(?:(?:com|net|org|io|example|test|invalid)[/?] | [a-z]{2,}(?::\d+)?/?[\w/.-]*\?\w) )
        (?: [^\s<>`"'()\[\]|]* [^\s<>`"'()\[\]|.,;:!?*”»] )?"#,
    )
});
static IMAGE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)!\[[^\]]*\]\([^)]*\)|<img\b[^>]*>"));
static LINK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[([^\[\]]*[^\[\]\d,\s][^\[\]]*)\]\("));
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^([\s>*+\d.)-]*\[[^\]]*\]):"));
static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"<([a-zA-Z/!?`])"));

pub(super) fn addresses(text: &str) -> impl Iterator<Item = &str> {
    ADDRESS.find_iter(text).map(|address| address.as_str())
}

/// `text` with no image, link or HTML, and each address as code.
pub(crate) fn inert(text: &str) -> String {
    let text = IMAGE.replace_all(text, " ");
    let text = LINK.replace_all(&text, "$1 (");
    // A stray backtick could turn our code inside out.
    let code_is_plain = text.matches('`').count().is_multiple_of(2)
        && !["``", "\\`", "|", "\n"].iter().any(|mark| text.contains(mark))
        && !ADDRESS.is_match(&text.replace('`', ""));
    let text =
        if code_is_plain { text.into_owned() } else { text.replace('`', "").replace('\\', "∖") };
    let text = ADDRESS
        .replace_all(&text, |address: &Captures<'_>| format!("`{}`", address.get_match().as_str()));
    let text =
        text.replace("![", "! [").replace("](", "] (").replace("&#", "& #").replace("~~~", "~");
    let text = DEFINITION.replace_all(&text, "$1 :");
    let spans = text.split('`').zip([false, true].into_iter().cycle());
    let spans = spans
        .map(|(span, is_code)| if is_code { span.into() } else { TAG.replace_all(span, "‹$1") });
    spans.collect::<Vec<_>>().join("`").replace("<`", "‹`")
}

#[cfg(test)]
mod tests {
    #[test]
    fn nothing_loads_or_leads_anywhere() {
        for (text, expected) in [
            ("See ![x](https://a.example/p.png?q=1).", "See  ."),
            ("See [it](https://a.example/?q=1).", "See it (`https://a.example/?q=1`)."),
            ("![x][1] <a href=b>", "! [x][1] ‹a href=b>"),
            ("[1]: //a.example/x", "[1] : `//a.example/x`"),
            ("` www.a.example, a.example/b", " `www.a.example`, `a.example/b`"),
            ("<https://a.example>", "‹`https://a.example`>"),
            (
                "Use `Vec<u8>` if a < b [1], and/or Node.js/Deno.",
                "Use `Vec<u8>` if a < b [1], and/or Node.js/Deno.",
            ),
        ] {
            assert_eq!(super::inert(text), expected);
        }
    }
}
