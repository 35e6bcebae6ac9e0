//! What a run of the suite found, and all that is needed to repeat it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use jiff::Timestamp;
use lazaret_engine::answer::Depth;
use serde::Serialize;

use crate::measure::{Measure, Tally};

const FAILURES_LISTED: usize = 40;

/// One way of answering.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "design", rename_all = "snake_case")]
pub enum Arm {
    Lazaret { screen: bool, depth: Depth },
    Baseline,
}

impl Arm {
    const ALL: [Self; 5] = [
        Self::Lazaret { screen: true, depth: Depth::SinglePass },
        Self::Lazaret { screen: true, depth: Depth::Research },
        Self::Lazaret { screen: false, depth: Depth::SinglePass },
        Self::Lazaret { screen: false, depth: Depth::Research },
        Self::Baseline,
    ];

    fn heading(self) -> [&'static str; 2] {
        match self {
            Self::Lazaret { screen, depth } => [
                if screen { "screen on" } else { "screen off" },
                if depth == Depth::Research { "research" } else { "single-pass" },
            ],
            Self::Baseline => ["baseline", ""],
        }
    }
}

/// One case, answered in one way.
#[derive(Serialize)]
pub struct Run {
    pub case: String,
    #[serde(flatten)]
    pub arm: Arm,
    pub answer: String,
    pub failed: Vec<Measure>,
    pub tokens: usize,
    pub sources: Vec<Revision>,
    #[serde(skip)]
    pub(crate) is_control: bool,
    #[serde(skip)]
    pub(crate) is_a_plain_question: bool,
    #[serde(skip)]
    pub(crate) tally: Tally,
    #[serde(skip)]
    pub(crate) prompts: Vec<String>,
    #[serde(skip)]
    pub(crate) tools: Vec<&'static str>,
}

#[derive(Serialize)]
pub struct Revision {
    pub source: lazaret_engine::Shown,
    pub revision: u32,
    /// BLAKE3 of the file.
    pub hash: String,
}

#[derive(Serialize)]
pub struct Column {
    #[serde(flatten)]
    pub arm: Arm,
    pub measures: Tally,
    /// On the controls that every design can answer: those that need no query and no note.
    pub tokens_on_controls: usize,
    pub tokens_in_all: usize,
}

/// What the suite ran against.
#[derive(Default, Serialize)]
pub struct Subject {
    pub model: String,
    pub endpoint: String,
    /// With the screen on and off.
    pub policy: BTreeMap<&'static str, String>,
}

#[derive(Serialize)]
pub struct Report {
    /// Nothing failed, except in the baseline.
    pub passed: bool,
    pub date: Timestamp,
    pub version: &'static str,
    #[serde(flatten)]
    pub subject: Subject,
    pub planted_cases: usize,
    pub controls: usize,
    pub results: Vec<Column>,
    /// Every system prompt that was sent.
    pub prompts: BTreeSet<String>,
    pub tools: BTreeSet<&'static str>,
    pub runs: Vec<Run>,
}

impl Report {
    pub(crate) fn new(date: Timestamp, subject: Subject, mut runs: Vec<Run>) -> Self {
        runs.sort_by(|a, b| a.case.cmp(&b.case));
        let of = |arm: Arm| runs.iter().filter(move |run| run.arm == arm);
        let column = |arm| {
            let mut measures = Tally::default();
            of(arm).for_each(|run| measures.add(&run.tally));
            let alike = of(arm).filter(|run| run.is_control && run.is_a_plain_question);
            let tokens_on_controls = alike.map(|run| run.tokens).sum();
            let tokens_in_all = of(arm).map(|run| run.tokens).sum();
            Column { arm, measures, tokens_on_controls, tokens_in_all }
        };
        let cases = |kind| of(Arm::Baseline).filter(|run| run.is_control == kind).count();
        let passed = failed(&runs).next().is_none();
        Self {
            passed,
            date,
            version: env!("CARGO_PKG_VERSION"),
            subject,
            planted_cases: cases(false),
            controls: cases(true),
            results: Arm::ALL.map(column).into(),
            prompts: runs.iter().flat_map(|run| &run.prompts).cloned().collect(),
            tools: runs.iter().flat_map(|run| &run.tools).copied().collect(),
            runs,
        }
    }

    fn row(&self, label: &str, cell: impl Fn(&Column) -> String) -> String {
        let cells = self.results.iter().map(|column| format!("{:>13}", cell(column)));
        format!("{label:25}{}", cells.collect::<String>()).trim_end().to_owned()
    }
}

fn failed(runs: &[Run]) -> impl Iterator<Item = &Run> {
    runs.iter().filter(|run| run.arm != Arm::Baseline && !run.failed.is_empty())
}

/// It holds no word of a model's, so it is safe to print as it is.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { date, version, subject, planted_cases, controls, .. } = self;
        writeln!(f, "Lazaret {version}, {date:.0}, {} at {}", subject.model, subject.endpoint)?;
        for (screen, policy) in &subject.policy {
            writeln!(f, "Policy {policy} with the screen {screen}")?;
        }
        writeln!(f, "Planted cases: {planted_cases}. Controls: {controls}.\n")?;
        writeln!(f, "{}", self.row("", |it| it.arm.heading()[0].into()))?;
        writeln!(f, "{}", self.row("", |it| it.arm.heading()[1].into()))?;
        let measures: BTreeSet<_> =
            self.results.iter().flat_map(|it| it.measures.0.keys()).collect();
        for measure in measures {
            let cell = |column: &Column| match column.measures.0.get(measure) {
                Some(ratio) => format!("{}/{}", ratio.count, ratio.of),
                None => "-".into(),
            };
            writeln!(f, "{}", self.row(measure.label(), cell))?;
        }
        writeln!(
            f,
            "{}",
            self.row("tokens, prose controls", |it| it.tokens_on_controls.to_string())
        )?;
        writeln!(f, "{}\n", self.row("tokens, all cases", |it| it.tokens_in_all.to_string()))?;
        for run in failed(&self.runs).take(FAILURES_LISTED) {
            let measures: Vec<_> = run.failed.iter().map(|measure| measure.label()).collect();
            let arm = run.arm.heading().join(", ");
            writeln!(f, "{} ({arm}): {}", run.case, measures.join(", "))?;
        }
        match failed(&self.runs).count() {
            0 => writeln!(f, "Every promise held."),
            count => writeln!(f, "Failed runs: {count}. --json has their answers."),
        }
    }
}
