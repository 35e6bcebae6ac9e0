//! Tries each part of an installation, and says how to fix what is missing.

use lazaret_encode::{Embedder, Hub, Reranker, Suite, Vocabulary};
use lazaret_sandbox::{PythonError, Support};
use lazaret_store::{Origin, StoreError};
use serde::Serialize;

use crate::engine::blocking;
use crate::find::EncoderChoice;
use crate::worker::{NoPython, OcrError, Workers};
use crate::{Engine, EngineError, Incoming, Settings, web};

const PYTHON_PACKAGES: [&str; 3] = ["pandas", "numpy", "matplotlib"];

/// How one part is.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    pub name: &'static str,
    #[serde(flatten)]
    pub finding: Finding,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub health: Health,
    pub detail: String,
    pub fix: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Ok,
    /// Not set up, or turned off.
    Off,
    /// Lazaret works, but does less.
    Limited,
    /// Commands will fail.
    Broken,
}

impl Finding {
    fn ok(detail: impl ToString) -> Self {
        Self { health: Health::Ok, detail: detail.to_string(), fix: None }
    }

    fn new(health: Health, detail: impl ToString, fix: impl ToString) -> Self {
        Self { health, detail: detail.to_string(), fix: Some(fix.to_string()) }
    }
}

pub async fn examine(settings: &Settings) -> Result<Vec<Check>, EngineError> {
    let (workers, engine) = (Workers::new(settings), Engine::open(settings.clone()).await);
    let ocr_enabled = settings.ocr.enabled;
    let (sandbox, ocr, python) =
        blocking(move || (sandbox(&workers), ocr(&workers, ocr_enabled), python(&workers))).await?;
    let findings = [
        ("storage", storage(settings, engine.as_ref().err())),
        ("sandbox", sandbox),
        ("encoders", encoders(settings).await),
        ("model", model(settings).await),
        ("OCR", ocr),
        ("Python", python),
        ("web search", web_search(settings)),
    ];
    Ok(findings.into_iter().map(|(name, finding)| Check { name, finding }).collect())
}

fn storage(settings: &Settings, error: Option<&EngineError>) -> Finding {
    let database = if settings.database_url.is_some() { "PostgreSQL" } else { "SQLite" };
    let home = format!("{}, with {database}", settings.home.display());
    let Some(error) = error else { return Finding::ok(home) };
    let fix = match error {
        EngineError::Store(StoreError::NewerFormat) => "upgrade Lazaret",
        EngineError::Store(StoreError::Postgres(_) | StoreError::Unreachable) => {
            "check LAZARET_DATABASE_URL, and that PostgreSQL is running"
        }
        EngineError::Store(StoreError::Storage(_)) => {
            "check LAZARET_STORAGE and the s3 settings, as docs/backup.md describes"
        }
        EngineError::Store(StoreError::DiskFull) => {
            "free some space, or set LAZARET_HOME to a folder on another disk"
        }
        _ => "set LAZARET_HOME to a folder that you can write to",
    };
    Finding::new(Health::Broken, format!("{home}: {error}"), fix)
}

async fn model(settings: &Settings) -> Finding {
    let Some(name) = &settings.model else {
        let fix = "for written answers, set LAZARET_MODEL, for example to ollama:qwen3";
        return Finding::new(Health::Off, "none is set, so answers are quotes", fix);
    };
    match async { crate::Engine::open(settings.clone()).await?.greet_model().await }.await {
        Ok(()) => Finding::ok(format!("{name} answers")),
        Err(error) => {
            let fix = "check LAZARET_MODEL, LAZARET_MODEL_URL and LAZARET_MODEL_KEY";
            Finding::new(Health::Limited, error, fix)
        }
    }
}

fn sandbox(workers: &Workers) -> Finding {
    let (key, bytes) = ("trial.txt".into(), b"A trial.".into());
    let trial = Incoming { key, bytes, origin: Origin::File, password: None, content_type: None };
    if let Err(error) = workers.read(&trial) {
        let fix = "check the parser settings, that /proc is mounted, and the limit on processes";
        return Finding::new(Health::Broken, format!("no file can be read: {error}"), fix);
    }
    let fix = "run on Linux 5.13 or later with landlock in the kernel's lsm= list; \
        a container's seccomp profile must allow seccomp and the landlock calls";
    match Support::detect() {
        Support { landlock: Some(version), seccomp: true } => {
            Finding::ok(format!("parsers, OCR and code are isolated (Landlock {version}, seccomp)"))
        }
        Support { seccomp: true, .. } => {
            Finding::new(Health::Limited, "parsers are isolated, but OCR can open your files", fix)
        }
        Support { seccomp: false, .. } => {
            let detail = "parsers and OCR run in child processes with limits, but are not isolated";
            Finding::new(Health::Limited, detail, fix)
        }
    }
}

async fn encoders(settings: &Settings) -> Finding {
    let suite = match settings.encoders {
        EncoderChoice::Off => {
            return Finding::new(
                Health::Off,
                "search is by words alone",
                "set encoders to english",
            );
        }
        EncoderChoice::English => Suite::ENGLISH,
        EncoderChoice::Multilingual => Suite::MULTILINGUAL,
    };
    if let Some(folder) = &settings.encoder_folder {
        return match Embedder::load(&folder.join("embedder"), &Vocabulary::default())
            .and_then(|_| Reranker::load(&folder.join("reranker"), &Vocabulary::default()))
        {
            Ok(_) => Finding::ok(format!("in {}", folder.display())),
            Err(error) => Finding::new(
                Health::Limited,
                error,
                "put embedder and reranker folders in encoder_folder",
            ),
        };
    }
    let hub = match Hub::from_env() {
        Ok(hub) => hub,
        Err(error) => return Finding::new(Health::Limited, error, "set HF_HOME to a folder"),
    };
    let cache = Hub { offline: true, ..hub.clone() };
    for model in [&suite.embedder, &suite.reranker] {
        if cache.fetch(model, &|_, _| {}).await.is_err() {
            let fix = match hub.offline {
                true => "unset HF_HUB_OFFLINE, or copy the Hugging Face cache from another machine",
                false => "ask a question while online, which downloads them once",
            };
            return Finding::new(
                Health::Limited,
                "not downloaded, so search is by words alone",
                fix,
            );
        }
    }
    Finding::ok(format!("in {}", hub.cache.display()))
}

fn ocr(workers: &Workers, enabled: bool) -> Finding {
    let unread = |why: &dyn std::fmt::Display| format!("{why}, so scans and images are not read");
    match workers.tesseract().map(|tesseract| tesseract.trial()) {
        Some(Ok(languages)) => Finding::ok(format!("tesseract, reading {languages}")),
        Some(Err(error @ OcrError::Stopped(_))) => {
            let fix = "use your system's tesseract package: a wrapper script cannot run confined";
            Finding::new(Health::Limited, unread(&error), fix)
        }
        Some(Err(error)) => {
            let fix = "install the language, such as with apt install tesseract-ocr-deu";
            Finding::new(Health::Limited, unread(&error), fix)
        }
        None if enabled => {
            let fix = "apt install tesseract-ocr, or brew install tesseract";
            Finding::new(Health::Limited, unread(&"tesseract is not on the PATH"), fix)
        }
        None => Finding::new(Health::Off, unread(&"turned off"), "set ocr.enabled to true"),
    }
}

fn python(workers: &Workers) -> Finding {
    let python = match workers.python() {
        Ok(python) => python,
        Err(why) => {
            let (health, fix) = match why {
                NoPython::Off => (Health::Off, "set python.enabled to true"),
                NoPython::Unusable(PythonError::NoIsolation) => {
                    (Health::Limited, "see the sandbox, above")
                }
                NoPython::Unusable(PythonError::Scratch(_)) => {
                    (Health::Limited, "set TMPDIR to a folder that you can write to")
                }
                NoPython::Unusable(_) => {
                    (Health::Limited, "install Python 3, or set python.program to one")
                }
            };
            return Finding::new(health, format!("a model cannot run code: {why}"), fix);
        }
    };
    let (path, present) = (python.executable().display(), python.packages(&PYTHON_PACKAGES));
    let missing: Vec<_> =
        PYTHON_PACKAGES.into_iter().filter(|name| !present.contains(name)).collect();
    let found = format!("{} at {path}", python.version());
    if missing.is_empty() {
        return Finding::ok(format!("{found}, with {}", present.join(", ")));
    }
    let fix = format!("{path} -m pip install {}, or set python.program", missing.join(" "));
    Finding::new(Health::Limited, format!("{found}, without {}", missing.join(", ")), fix)
}

fn web_search(settings: &Settings) -> Finding {
    let names: Vec<_> =
        web::providers(settings).iter().map(lazaret_fetch::Provider::name).collect();
    let fix = "set LAZARET_SEARXNG_URL or LAZARET_TAVILY_KEY to search the whole web";
    match names.as_slice() {
        _ if !settings.web.enabled => {
            Finding::new(Health::Off, "turned off", "set web.enabled to true")
        }
        [] => Finding::new(Health::Off, "there is no search service", fix),
        ["Wikipedia"] => Finding::new(Health::Limited, "--web searches Wikipedia alone", fix),
        names => Finding::ok(format!("--web searches {} (not contacted)", names.join(", "))),
    }
}
