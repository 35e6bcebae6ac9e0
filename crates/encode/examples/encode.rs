//! Encodes each line of standard input, and prints the results as JSON lines.
//!
//! `encode FOLDER` prints vectors from the embedder in that folder, and `encode FOLDER QUESTION`
//! prints scores from a reranker.

use std::error::Error;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use lazaret_encode::{Embedder, Reranker, Vocabulary};

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let folder = arguments.next().ok_or("usage: encode FOLDER [QUESTION] < LINES")?;
    let lines: Vec<_> = io::stdin().lines().collect::<Result<_, _>>()?;
    let (folder, vocabulary) = (Path::new(&folder), Vocabulary::default());
    let rows = match arguments.next() {
        None => Embedder::load(folder, &vocabulary)?.embed(&lines)?,
        Some(question) => vec![Reranker::load(folder, &vocabulary)?.score(&question, &lines)?],
    };
    let mut out = BufWriter::new(io::stdout().lock());
    for row in rows {
        writeln!(out, "{}", serde_json::to_string(&row)?)?;
    }
    Ok(out.flush()?)
}
