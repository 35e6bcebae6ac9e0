//! A sentence's dates and numbers in one form, read by code so that no model can change them.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex::{Captures, Regex};

use super::numbers::claims;
use crate::answer::pattern;

const MOST_VALUES: usize = 6;

/// Slashes are left alone: 05/03/2024 is two different days.
static DATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\b(?:[0-9]{1,2} [A-Za-z]+ |[A-Za-z]+ [0-9]{1,2}, |[0-9]{2}\.[0-9]{2}\.)[0-9]{4}\b")
});
const DATE_FORMS: [&str; 5] = ["%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y", "%d.%m.%Y"];

/// ISO dates and plain decimals, less those that are ambiguous or are written so already.
pub(in crate::answer) fn typed_values(sentence: &str) -> Vec<String> {
    let mut values = Vec::new();
    let rest = DATE.replace_all(sentence, |found: &Captures<'_>| {
        let text = found.get_match().as_str();
        let date = DATE_FORMS.iter().find_map(|form| Date::strptime(form, text).ok());
        values.extend(date.map(|date| date.to_string()));
        if date.is_some() { ";" } else { text }.to_owned()
    });
    values.extend(claims(&rest).iter().filter_map(|it| Some(it.sure_value()?.to_string())));
    values.retain(|value| !sentence.contains(value));
    values.truncate(MOST_VALUES);
    values
}

#[cfg(test)]
mod tests {
    #[test]
    fn values_are_typed_where_that_is_certain_and_says_more() {
        for (sentence, expected) in [
            ("On 5 March 2024 it lent 1,234,567 books.", "2024-03-05 1234567"),
            ("By Jan 9, 2025 or 01.02.2025: thirty days.", "2025-01-09 2025-02-01 30"),
            ("It made −$1.2 million.", "-1200000"),
            ("At 17:30 on 05/03/2024, 12 paid 1.234 each.", ""),
        ] {
            assert_eq!(super::typed_values(sentence).join(" "), expected);
        }
    }
}
