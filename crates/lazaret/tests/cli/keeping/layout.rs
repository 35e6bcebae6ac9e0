//! Documents and passages are stored without field names, so a changed type would misread them.

use std::collections::BTreeSet;

use lazaret_engine::store::{Contents, NewPassage};
use lazaret_read::{
    BlockKind, CellKind, Document, Format, HiddenReason, Limit, Place, ReadError, Sight, Spot,
    UnreadCause,
};
use serde_reflection::{ContainerFormat, Registry, Tracer, TracerConfig};

const RECORDED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/releases/layout.txt");

/// Each stored type is traced alone, since generic types such as `Range` go by one name.
fn traced() -> serde_reflection::Result<[Registry; 3]> {
    macro_rules! trace {
        ($($type:ty),*) => {{
            let mut tracer = Tracer::new(TracerConfig::default());
            $(tracer.trace_simple_type::<$type>()?;)*
            tracer.registry()?
        }};
    }
    // An enum is traced before what holds it. One that is left out fails the test by its name.
    let document = trace!(
        Limit, Format, Place, Sight, CellKind, BlockKind, HiddenReason, UnreadCause, ReadError,
        Result<Document, ReadError>
    );
    Ok([document, trace!(Place, Spot, NewPassage), trace!(Contents)])
}

/// A line for each struct and each variant, so that a variant added at the end changes no line.
fn layout() -> BTreeSet<String> {
    let lines = traced().unwrap().into_iter().flatten().flat_map(|(name, format)| match format {
        ContainerFormat::Enum(variants) => Vec::from_iter(
            variants.iter().map(|(at, variant)| format!("{name} {at} {}", shown(variant))),
        ),
        format => vec![format!("{name} {}", shown(&format))],
    });
    lines.collect()
}

fn shown(format: &impl serde::Serialize) -> String {
    serde_json::to_string(format).unwrap().replace('"', "")
}

#[test]
fn stored_types_are_laid_out_as_recorded() {
    let (layout, recorded) = (layout(), std::fs::read_to_string(RECORDED).unwrap());
    let changed = Vec::from_iter(recorded.lines().filter(|it| !layout.contains(*it)));
    let added = Vec::from_iter(layout.iter().filter(|now| !recorded.lines().any(|it| it == *now)));
    let added = String::from_iter(added.iter().map(|line| format!("{line}\n")));
    assert!(
        changed.is_empty(),
        "Stored values would be misread. Convert them, or read them by their parser_version, and \
         only then change these lines of {RECORDED}:\n{}\nto:\n{added}",
        changed.join("\n")
    );
    assert!(added.is_empty(), "Nothing stored is harmed. Add to {RECORDED}:\n{added}");
}
