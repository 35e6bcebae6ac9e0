//! OpenDocument's data styles, as the Excel format codes that say the same.

use crate::office::odf::Styles;
use crate::office::xml::Node;

pub(super) fn code(style: Node<'_>, styles: &Styles<'_>) -> String {
    let conditional = style.all("style:map").take(3).map(|map| {
        let condition = map.get("style:condition").trim_start_matches("value()");
        format!("[{condition}]{}", section(styles.get("number", map.get("style:apply-style-name"))))
    });
    let mut sections: Vec<_> = conditional.collect();
    // The fourth section is the one for text.
    if style.is("number:text-style") && !sections.is_empty() {
        sections.resize(3, "General".into());
    }
    sections.push(section(style));
    sections.join(";")
}

fn section(style: Node<'_>) -> String {
    let literal = |text: &str| format!("\"{}\"", text.replace('"', "'"));
    let piece = |node: Node<'_>| match node.local_name() {
        "text-properties" => {
            node.attribute("fo:color").map(|it| format!("[{it}]")).unwrap_or_default()
        }
        "number"
            if node.attribute("number:decimal-places") == Some("0")
                && !node.is_set("number:grouping") =>
        {
            let mut code = "#".to_owned()
                + &"0".repeat(node.number::<u8>("number:min-integer-digits").unwrap_or(1).into());
            let digits = code.len();
            let position = |text: &Node<'_>| text.number("number:position").unwrap_or(0);
            let mut texts: Vec<_> = node.children().take(digits).collect();
            texts.sort_by_key(position);
            for embedded in texts {
                let at = digits.saturating_sub(position(&embedded));
                code.insert_str(code.floor_char_boundary(at), &literal(embedded.text()));
            }
            code
        }
        "number" | "scientific-number" | "fraction" | "boolean" => "General".into(),
        "text" if style.is("number:percentage-style") && node.text().trim() == "%" => "%".into(),
        "text" => literal(node.text()),
        "currency-symbol" => format!("[${}]", node.text()),
        "text-content" => "@".into(),
        "year" | "month" | "day" | "day-of-week" | "quarter" | "week-of-year" => "d".into(),
        "hours" if style.flag("number:truncate-on-overflow") == Some(false) => "[h]".into(),
        "hours" | "minutes" | "seconds" => "s".into(),
        _ => String::new(),
    };
    style.children().map(piece).collect()
}
