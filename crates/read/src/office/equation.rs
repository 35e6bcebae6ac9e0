//! Equations, written out on one line.

use super::xml::Node;

/// Office Math. `run` gives the part of each `m:r` that is seen.
pub(super) fn office_math<'t>(node: Node<'t>, run: &mut dyn FnMut(Node<'t>) -> String) -> String {
    let settings = node.first();
    // A sign is one character; Word draws no more of it.
    let sign = |name, usual| -> String {
        settings.child(name).attribute("m:val").unwrap_or(usual).chars().take(1).collect()
    };
    let mut part = |name| office_math(node.child(name), run);
    match node.name() {
        "m:r" => run(node),
        "w:del" | "w:moveFrom" => String::new(),
        "m:phant" if settings.child("m:show").flag("m:val") == Some(false) => String::new(),
        "m:f" => format!("{}/{}", grouped(part("m:num")), grouped(part("m:den"))),
        "m:rad" => root(part("m:deg"), part("m:e")),
        "m:sSub" | "m:sSup" | "m:sSubSup" => scripts(part("m:e"), part("m:sub"), part("m:sup")),
        "m:limLow" => scripts(part("m:e"), part("m:lim"), String::new()),
        "m:limUpp" => scripts(part("m:e"), String::new(), part("m:lim")),
        "m:func" => format!("{} {}", part("m:fName"), part("m:e")),
        "m:nary" => {
            let operator = scripts(sign("m:chr", "∫"), part("m:sub"), part("m:sup"));
            format!("{operator} {}", part("m:e"))
        }
        name => {
            let parts = node.children().filter(|child| !child.name().ends_with("Pr"));
            let parts: Vec<_> = parts.map(|child| office_math(child, run)).collect();
            match name {
                "m:d" => [
                    sign("m:begChr", "("),
                    parts.join(&sign("m:sepChr", "|")),
                    sign("m:endChr", ")"),
                ]
                .concat(),
                "m:m" | "m:eqArr" | "m:oMathPara" => parts.join("; "),
                "m:mr" => parts.join(", "),
                _ => parts.concat(),
            }
        }
    }
}

/// Presentation MathML.
pub(super) fn math_ml(node: Node<'_>) -> String {
    let mut parts = node.children().map(math_ml);
    let mut next = || parts.next().unwrap_or_default();
    match node.name() {
        "math:mi" | "math:mn" | "math:mo" | "math:mtext" | "math:ms" => node.text().to_owned(),
        "math:annotation" | "math:annotation-xml" | "math:mphantom" => String::new(),
        "math:mfrac" => format!("{}/{}", grouped(next()), grouped(next())),
        "math:msqrt" => root(String::new(), parts.collect()),
        "math:mroot" => {
            let radicand = next();
            root(next(), radicand)
        }
        "math:msub" | "math:munder" => scripts(next(), next(), String::new()),
        "math:msup" | "math:mover" => scripts(next(), String::new(), next()),
        "math:msubsup" | "math:munderover" => scripts(next(), next(), next()),
        "math:mtable" => parts.collect::<Vec<_>>().join("; "),
        "math:mtr" => parts.collect::<Vec<_>>().join(", "),
        _ => parts.collect(),
    }
}

fn grouped(term: String) -> String {
    if term.chars().all(char::is_alphanumeric) { term } else { format!("({term})") }
}

fn root(degree: String, radicand: String) -> String {
    if degree.is_empty() {
        format!("√({radicand})")
    } else {
        format!("({radicand})^(1/{degree})")
    }
}

fn scripts(mut base: String, below: String, above: String) -> String {
    for (sign, script) in [("_", below), ("^", above)] {
        if !script.is_empty() {
            base.extend([sign, &grouped(script)]);
        }
    }
    base
}
