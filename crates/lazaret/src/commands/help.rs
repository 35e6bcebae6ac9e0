//! The examples that end each command's `--help` and manual page.

use clap::{Command, CommandFactory};

use crate::Arguments;

/// Each is shown under its command. The first of some is also shown in the overview.
const EXAMPLES: &[&str] = &[
    r#"ask "When does the lease end?" contracts/"#,
    r#"ask "How much did we spend on fuel?" costs.xlsx"#,
    r#"ask "Summarise the risks" reports/ --set model=ollama:qwen3"#,
    r#"ask "What differs?" old.docx new.docx"#,
    "ask --batch questions.jsonl reports/ --json",
    "chat contracts/",
    r#"search "notice period" contracts/ --top 10"#,
    r#"sql "SELECT Route, sum(Revenue) FROM sales GROUP BY 1" sales.csv"#,
    r#"sql "SELECT * FROM sales" sales.csv --csv"#,
    "tables budget.xlsx",
    "index reports/",
    "read report.pdf --format markdown",
    "read offer.docx --hidden",
    "scan inbox/",
    "scan docs/ --sarif",
    "scan - --stdin-name page.html",
    "release offer.pdf",
    "sources contracts/",
    "forget old-contracts/",
    "mcp ~/Documents/contracts",
    "serve",
    "serve --listen 0.0.0.0:8470 --public-url https://lazaret.example.org",
    "serve --no-jobs",
    "worker",
    "user add ada@example.com --password-stdin",
    "token create ada@example.com",
    "backup /var/backups/",
    "restore lazaret-2027-01-31-020000.tar",
    "doctor --set model=ollama:qwen3",
    "eval",
    "eval --configured --sample 40",
    "completions bash",
    "man ~/.local/share/man/man1",
];

const IN_THE_OVERVIEW: [&str; 5] = ["ask", "sql", "scan", "read", "serve"];

/// The whole command line, with its examples.
pub fn command() -> Command {
    let overview = IN_THE_OVERVIEW.into_iter().filter_map(|name| examples_of(name).next());
    with(Arguments::command(), overview).mut_subcommands(|command| {
        let examples: Vec<_> = examples_of(command.get_name()).collect();
        if examples.is_empty() { command } else { with(command, examples) }
    })
}

fn examples_of(name: &str) -> impl Iterator<Item = &'static str> {
    EXAMPLES.iter().copied().filter(move |example| example.split(' ').next() == Some(name))
}

fn with(command: Command, examples: impl IntoIterator<Item = &'static str>) -> Command {
    let lines: String = examples.into_iter().map(|it| format!("\n  lazaret {it}")).collect();
    command.after_help(format!("Examples:{lines}"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_example_is_a_valid_command() {
        for example in super::EXAMPLES {
            let spans = example.split('"').zip([false, true].into_iter().cycle());
            let words = spans.flat_map(|(span, is_quoted)| match is_quoted {
                true => vec![span],
                false => span.split_whitespace().collect(),
            });
            let parsed =
                super::command().try_get_matches_from(["lazaret"].into_iter().chain(words));
            assert!(parsed.is_ok(), "{example}: {parsed:?}");
        }
    }
}
