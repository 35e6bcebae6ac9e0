//! What is private, or public, by its shape alone.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{Private, covered};
use crate::compile;

const CURRENCY: &str =
    "USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|RUB|BRL|MXN|ZAR";
const SCALE: &str = "k|m|mm|mn|bn|b|mio|mrd|thousand|million|billion|trillion|lakh|crore";
const NUMBER: &str = r"\d+(?:[.,'’]\d+| \d{3}\b)*";
const EXTENSIONS: &str = "pdf|docx?|odt|rtf|xls[xmb]?|ods|csv|tsv|pptx?|odp|txt|md|html?|jsonl?|xml|\
    ya?ml|toml|ini|env|log|sql|db|eml|msg|mbox|zip|7z|gz|png|jpe?g|tiff?|webp|pem|key|py|rs|sh";

/// Where a pattern has a group, that alone is private. The first kind to match a place names it.
static PRIVATE: LazyLock<Vec<(Regex, Private)>> = LazyLock::new(|| {
    let amounts = format!(
        r"(?i)(?:\p{{Sc}}|\b(?:{CURRENCY})) ?{NUMBER}(?: ?(?:{SCALE})\b)?|{NUMBER} ?(?:(?:{SCALE})\b ?)?(?:\p{{Sc}}|(?:{CURRENCY}|dollars?|euros?|pounds?|francs?|yen|rupees?|kr)\b)|\b{NUMBER} ?(?:thousand|million|billion|trillion|mio|mn|bn)\b"
    );
    let patterns = [
        (r"[^\s<>(),;:]+@[\w-]+(?:\.[\w-]+)*".into(), Private::Email),
        (r"(?s)-----BEGIN.*?(?:-----END[^-]*-----|$)".into(), Private::Key),
        (r"(?i)\b(?:password|passwd|passphrase|secret|token|key|pin)\s*[:=]\s*(\S+)".into(), Private::Key),
        (r"(?i)\b(?:password|passphrase|token|bearer|pin) (?:is |was )?(\S*[\d!#$%&*_]\S*)".into(), Private::Key),
        (r"\b(?:sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|hf|tvly)[-_][\w-]{8,}|\b(?:AKIA|ASIA|AIza|eyJ)[\w.-]{12,}".into(), Private::Key),
        (r"(?i)\b[a-z][a-z+]*://\S+|\b\d{1,3}(?:\.\d{1,3}){3}\b(?::\d+)?|\b[\w.-]+\.(?:internal|local|corp|lan)\b".into(), Private::Host),
        (format!(r#"(?i)["“'‘`][^"“”'‘’`\n]{{1,120}}\.(?:{EXTENSIONS})["”'’`]|[\w~/\\:.()-]*[\w)]\.(?:{EXTENSIONS})\b"#), Private::FileName),
        (r"(?:^|\s)((?:~|\.\.?)?/[\w.-]+(?:/[\w.-]+)+|(?:~/|[A-Za-z]:\\|\\\\)\S+)".into(), Private::FileName),
        // An IBAN, in groups or not.
        (r"(?i)\b[a-z]{2}\d\d(?: [a-z]{4})?(?: ?[a-z]*\d[a-z\d]{2,3}){3,8}(?: ?\d{1,3})?\b".into(), Private::Number),
        (amounts, Private::Amount),
        (r"[+(]*\d(?:[ ()./-]{0,2}\d){6,}".into(), Private::Number),
        (r"\b\d{1,3}(?:[,.'’]\d{3})+(?:[.,]\d+)?\b|\b\d{3,}[.,]\d\d\b|\b\d{2,}[kK]\b".into(), Private::Amount),
        (r"\b(?:\p{L}+-)?\w*\d{5}\w*|\b\d\d-\d\d-\d\d\b".into(), Private::Number),
    ];
    patterns.into_iter().map(|(pattern, kind): (String, _)| (compile(&pattern), kind)).collect()
});

/// Standards, laws, dates and runs of years, whose digits are nobody's secret.
static PUBLIC: LazyLock<Regex> = LazyLock::new(|| {
    let (year, day) = (r"(?:1[5-9]|20)\d\d", r"(?:[012]?\d|3[01])");
    compile(&format!(
        r"\b(?:(?i:ISO|IEC|IEEE|RFC|NIST|FIPS|DIN|ANSI|ASTM|ETSI|IFRS|IAS|SOC|CVE|CWE|PEP|ECMA|WCAG)|EN|BS|SP)(?:[ /](?:IEC|EN|ISO|SP|TS|TR))*[ -]?\d{{1,5}}(?:[.:-]\d{{1,7}}){{0,2}}\b|\b{year}-[01]\d-{day}\b|\b{day}[./-]{day}[./-]{year}\b|\b{year}(?:(?: ?- ?|[ /]){year})+\b|\b{year}/\d{{2,4}}\b"
    ))
});

static URL: LazyLock<Regex> = LazyLock::new(|| compile(r#"(?i)\bhttps?://[^\s<>"“”`]+"#));
static LONG_TOKEN: LazyLock<Regex> = LazyLock::new(|| compile(r"[A-Za-z\d+/_=-]{16,}"));

/// The message without its web addresses, and those.
pub(super) fn split_off_urls(message: &str) -> (String, Vec<String>) {
    let urls =
        URL.find_iter(message).map(|url| without_closing_marks(url.as_str()).into()).collect();
    (URL.replace_all(message, " ").into(), urls)
}

/// A sentence's own full stop or bracket is no part of the address that it follows.
fn without_closing_marks(url: &str) -> &str {
    const MARKS: [char; 9] = ['.', ',', ';', ':', '!', '?', '\'', '’', '。'];
    let url = url.trim_end_matches(MARKS);
    let unopened = |(open, close)| {
        url.strip_suffix(close).filter(|_| url.matches(close).count() > url.matches(open).count())
    };
    [('(', ')'), ('[', ']')].into_iter().find_map(unopened).unwrap_or(url).trim_end_matches(MARKS)
}

pub(super) fn public_references(message: &str) -> Vec<Range<usize>> {
    PUBLIC.find_iter(message).map(|found| found.range()).collect()
}

pub(super) fn private_values(
    message: &str,
    public: &[Range<usize>],
) -> Vec<(Range<usize>, Private)> {
    let mut found = Vec::new();
    for (pattern, kind) in PRIVATE.iter() {
        let matches = pattern.captures_iter(message).filter_map(|all| all.iter().flatten().last());
        found.extend(matches.map(|found| (found.range(), *kind)));
    }
    let keys = LONG_TOKEN.find_iter(message).filter(|token| looks_random(token.as_str()));
    found.extend(keys.map(|key| (key.range(), Private::Key)));
    // `ISO 9001 2015` is two public numbers, but a number that only starts like a year is not.
    found.retain(|(range, kind)| {
        let text = message.get(range.clone()).unwrap_or_default();
        let digits = text.match_indices(char::is_numeric).map(|(at, _)| range.start + at);
        let outside = digits.clone().filter(|at| !covered(&(*at..at + 1), public)).count();
        !matches!(kind, Private::Number) || outside == digits.count() || outside > 4
    });
    found
}

/// Words keep to letters of one case, or to digits, for long stretches. Keys change all the time.
fn looks_random(token: &str) -> bool {
    let classes: Vec<_> = token
        .bytes()
        .filter(u8::is_ascii_alphanumeric)
        .map(|c| (c.is_ascii_digit(), c.is_ascii_uppercase()))
        .collect();
    let changes = classes.chunk_by(PartialEq::eq).count();
    let longest_part = token.split(['-', '/', '_']).map(str::len).max().unwrap_or(0);
    longest_part >= 12 && changes * 3 > classes.len()
}
