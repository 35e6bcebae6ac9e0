//! The `run_python` tool: a model's code, confined, on copies of the masked tables.

use lazaret_guard::{Origins, Untrusted};
use lazaret_llm::{Parameter, ParameterKind, ToolSpec};
use lazaret_sandbox::{PythonInput, PythonRun};
use lazaret_tables::Entry;
use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use super::lane::Tables;
use super::{TableSet, Workings, widget};
use crate::answer::lane::{Gathered, Tool};
use crate::engine::blocking;
use crate::evidence::Computed;
use crate::{Engine, EngineError, Shown, Work};

pub(super) const TOOL: Tool<Tables> = Tool {
    spec: ToolSpec {
        name: "run_python",
        description: "Runs Python for what SQL cannot do. Table T is the file T.csv in the current \
            folder; write that name out in full. pandas, numpy and matplotlib may be installed. Print each \
            result on a line, as label: number. A plot saved as a .png file there is shown to the user.",
        parameters: &[Parameter {
            name: "code",
            description: "The program.",
            kind: ParameterKind::Text(8000),
        }],
    },
    run: |lane, session, arguments| {
        Box::pin(async move {
            let (engine, code) = (lane.engine.clone(), arguments.text("code"));
            let tables = lane.tables().ok_or(EngineError::Internal)?.clone();
            let _place = engine.place_for(Work::Program, session.intent.principal).await?;
            blocking(move || run(&engine, &tables, &code)).await
        })
    },
};

/// A picture that a model's program drew. Nothing checks what it shows.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Picture {
    /// The program.
    pub code: Shown,
    /// In Base64.
    #[schemars(with = "String")]
    pub png: Png,
}

/// A PNG file's bytes. They serialise as Base64.
#[derive(Clone)]
pub struct Png(pub Vec<u8>);

impl std::fmt::Debug for Png {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Png({} bytes)", self.0.len())
    }
}

impl Serialize for Png {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&base64::display::Base64Display::new(
            &self.0,
            &base64::engine::general_purpose::STANDARD,
        ))
    }
}

fn run(engine: &Engine, tables: &TableSet, code: &Untrusted) -> Gathered {
    let mut files: Vec<(&Entry, String)> = Vec::new();
    for entry in tables.catalog.entries() {
        let names = entry.aliases.iter().chain([&entry.name]).map(|name| format!("{name}.csv"));
        let is_plain = |name: &String| !name.contains(['/', '\\']) && !name.starts_with('.');
        files.extend(
            names
                .filter(|name| is_plain(name) && names_file(code.expose(), name))
                .map(|name| (entry, name)),
        );
    }
    if files.is_empty() {
        return Gathered::remark(
            "The program names no table's file, such as \"sales.csv\" for the table sales.",
        );
    }
    let entries = || files.iter().map(|&(entry, _)| entry);
    let mut origins = tables.origins(entries());
    origins.extend(code.origins());
    let remark = |text, origins| Gathered {
        remarks: vec![Untrusted::new(text, origins)],
        ..Gathered::default()
    };
    let contents = entries().map(|entry| tables.catalog.to_csv(entry, code.expose()));
    let contents: Vec<Vec<u8>> = match contents.collect() {
        Ok(contents) => contents,
        Err(reason) => return remark(format!("The program was not run: {reason}."), origins),
    };
    let inputs: Vec<_> =
        files.iter().zip(&contents).map(|((_, name), bytes)| PythonInput { name, bytes }).collect();
    let outcome = engine.workers.python().and_then(|python| {
        Ok(python.run(code.expose(), &inputs, engine.settings.python.limits)?)
    });
    let PythonRun { output, ending, pictures, .. } = match outcome {
        Ok(run) => run,
        Err(error) => return Gathered::remark(format!("Python could not be run: {error}")),
    };
    if let Err(stop) = ending {
        return remark(format!("{output}\nThe program {stop}."), origins);
    }
    let code = Untrusted::new(code.expose(), origins.iter().copied());
    let remarks = entries().flat_map(|entry| {
        tables.catalog.remarks(entry, |column| code.expose().contains(&column.name))
    });
    let rows = rows_of(&output, &origins);
    Gathered {
        notices: tables.notices(remarks.collect(), &origins),
        workings: Workings {
            pictures: pictures
                .into_iter()
                .map(|picture| Picture { code: (&code).into(), png: Png(picture.png) })
                .collect(),
            results: Vec::new(),
        },
        results: vec![Computed {
            query: code,
            columns: Vec::new(),
            total_rows: rows.len(),
            rows,
            sources: tables.labels(entries()),
        }],
        extras: vec![widget::EXTRA],
        ..Gathered::default()
    }
}

/// Whether `name` stands in the code as a whole file name, and not as the end of a longer one.
fn names_file(code: &str, name: &str) -> bool {
    code.match_indices(name)
        .any(|(at, _)| code.get(..at).is_some_and(|before| before.ends_with(['"', '\'', '/'])))
}

/// A row for each line, in which each number is a cell of its own and so a figure.
fn rows_of(output: &str, origins: &Origins) -> Vec<Vec<Untrusted>> {
    let is_number = |word: &str| word.parse::<f64>().is_ok_and(f64::is_finite);
    let row = |line: &str| {
        let words: Vec<&str> =
            line.split_whitespace().map(|word| word.trim_end_matches([':', ','])).collect();
        let cells = words.chunk_by(|a, b| !is_number(a) && !is_number(b));
        cells.map(|cell| Untrusted::new(cell.join(" "), origins.iter().copied())).collect()
    };
    output.lines().filter(|line| !line.trim().is_empty()).map(row).collect()
}
