//! Reads pictures with the `tesseract` program, each in a confined process of its own.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Condvar, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use lazaret_read::{OcrWord, Rect};
use lazaret_sandbox::{Limits, Program, Stop, find_on_path};

use super::{MB, OcrSettings, cores};
use crate::Settings;

/// Each language slows every page. Someone with more has installed the whole set.
const MOST_DEFAULT_LANGUAGES: usize = 6;

/// Data that is installed as a language is, and reads no words.
const NOT_LANGUAGES: &[&str] = &["osd", "equ", "snum"];

/// The `tesseract` on the `PATH`.
pub struct Tesseract {
    program: PathBuf,
    settings: OcrSettings,
    private: Vec<PathBuf>,
    data: OnceLock<Result<Data, OcrError>>,
    free_cores: Mutex<usize>,
    freed: Condvar,
}

struct Data {
    folder: PathBuf,
    languages: String,
}

/// Why tesseract reads nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OcrError {
    #[error("tesseract has no language installed")]
    NoLanguage,
    #[error("ocr.languages names {0}, which is not installed")]
    MissingLanguage(String),
    #[error("tesseract {0}")]
    Stopped(#[from] Stop),
}

impl Tesseract {
    pub(super) fn find(settings: &Settings) -> Option<Self> {
        Some(Self {
            program: settings.ocr.enabled.then(|| find_on_path("tesseract"))??,
            settings: settings.ocr.clone(),
            private: settings.private_folders(),
            data: OnceLock::new(),
            free_cores: Mutex::new(cores()),
            freed: Condvar::new(),
        })
    }

    /// Reads a blank picture to show that it works, and gives the languages in use.
    pub fn trial(&self) -> Result<&str, OcrError> {
        self.wait_for_turn().words(&[b"P5 32 32 255\n".as_slice(), &[255; 32 * 32]].concat())?;
        Ok(&self.data()?.languages)
    }

    /// However many files are being read, one tesseract runs on each core.
    pub(super) fn wait_for_turn(&self) -> Turn<'_> {
        let free = self.free_cores.lock().unwrap_or_else(PoisonError::into_inner);
        *self.freed.wait_while(free, |free| *free == 0).unwrap_or_else(PoisonError::into_inner) -=
            1;
        Turn(self)
    }

    /// Only tesseract knows where its data is. It is asked unconfined, and is given no picture.
    fn data(&self) -> Result<&Data, OcrError> {
        let ask = || {
            let listing =
                Command::new(&self.program).arg("--list-langs").stdin(Stdio::null()).output();
            let listing = listing.map_err(|error| Stop::NotStarted(error.kind()))?.stdout;
            let listing = String::from_utf8_lossy(&listing);
            let languages = choose_languages(&listing, self.settings.languages.as_deref())?;
            // Version 4 does not name the folder. Its packages all use this one.
            let folder =
                listing.split('"').nth(1).unwrap_or("/usr/share/tesseract-ocr/4.00/tessdata");
            let folder = std::path::absolute(folder).map_err(|_| OcrError::NoLanguage)?;
            Ok(Data { folder, languages })
        };
        self.data.get_or_init(ask).as_ref().map_err(Clone::clone)
    }
}

/// The right to run one tesseract.
pub(super) struct Turn<'a>(&'a Tesseract);

impl Turn<'_> {
    pub fn words(self, pgm: &[u8]) -> Result<Vec<OcrWord>, OcrError> {
        // tesseract takes what is no picture for a list of files and addresses to read.
        if !pgm.starts_with(b"P5") {
            return Err(Stop::Crashed.into());
        }
        let Tesseract { program, settings, private, .. } = self.0;
        let Data { folder, languages } = self.0.data()?;
        let limits = Limits {
            time: Duration::from_secs(settings.seconds),
            memory_bytes: settings.memory_mb.saturating_mul(MB),
            output_bytes: 20 * MB,
        };
        let finished = Program::new(program)
            .args(["stdin", "stdout", "-l", languages, "-c", "tessedit_create_tsv=1"])
            .env("TESSDATA_PREFIX", folder)
            // Its own threads cost more than they gain, and pages already run side by side.
            .env("OMP_THREAD_LIMIT", "1")
            .reading([folder])
            .never_reading(private)
            .run(pgm, limits);
        finished.ending?;
        Ok(words_of(&String::from_utf8_lossy(&finished.output)))
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        *self.0.free_cores.lock().unwrap_or_else(PoisonError::into_inner) += 1;
        self.0.freed.notify_one();
    }
}

fn choose_languages(listing: &str, wanted: Option<&str>) -> Result<String, OcrError> {
    let installed: Vec<_> = listing.lines().skip(1).map(str::trim).collect();
    let mut chosen: Vec<_> =
        wanted.unwrap_or_default().split(['+', ',', ' ']).filter(|name| !name.is_empty()).collect();
    if let Some(missing) = chosen.iter().find(|name| !installed.contains(name)) {
        return Err(OcrError::MissingLanguage((*missing).into()));
    }
    if chosen.is_empty() {
        chosen = installed.into_iter().filter(|name| !NOT_LANGUAGES.contains(name)).collect();
        chosen.sort_by_key(|name| *name != "eng");
        if chosen.len() > MOST_DEFAULT_LANGUAGES {
            chosen.truncate(1);
        }
    }
    if chosen.is_empty() { Err(OcrError::NoLanguage) } else { Ok(chosen.join("+")) }
}

/// The table has a row for each page, block, paragraph, line and word, in reading order.
fn words_of(tsv: &str) -> Vec<OcrWord> {
    let (mut paragraph, mut line) = (0, 0);
    let word = |row: &str| {
        let cells: Vec<_> = row.split('\t').collect();
        let [level, .., left, top, width, height, confidence, text] = *cells else { return None };
        paragraph += u32::from(level == "3");
        line += u32::from(level == "4");
        let text = Some(text.trim()).filter(|text| level == "5" && !text.is_empty())?.into();
        let number = |cell: &str| cell.parse::<f32>().ok();
        let (left, top) = (number(left)?, number(top)?);
        let rect = Rect { left, top, right: left + number(width)?, bottom: top + number(height)? };
        Some(OcrWord { text, rect, confidence: number(confidence)?, paragraph, line })
    };
    tsv.lines().filter_map(word).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn languages_are_those_asked_for_or_those_installed() {
        for (installed, wanted, expected) in [
            ("deu eng osd", None, Ok("eng+deu")),
            ("afr amh ara asm aze bel eng", None, Ok("eng")),
            ("deu eng fra", Some("fra, deu"), Ok("fra+deu")),
            ("eng", Some("eng+rus"), Err(OcrError::MissingLanguage("rus".into()))),
            ("osd", None, Err(OcrError::NoLanguage)),
        ] {
            let listing = format!("List of available languages:\n{}", installed.replace(' ', "\n"));
            assert_eq!(choose_languages(&listing, wanted), expected.map(String::from));
        }
    }
}
