//! A scan's results as SARIF 2.1.0, which code scanning in CI systems reads.

use std::collections::BTreeMap;

use lazaret_engine::Shown;
use lazaret_engine::inspect::{Finding, Scan};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::terminal;

const NOT_IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn log(scans: &[Scan]) -> Value {
    let (mut rules, mut results, mut notifications) = (BTreeMap::new(), Vec::new(), Vec::new());
    for scan in scans {
        for (level, findings) in [("error", &scan.findings), ("note", &scan.notes)] {
            for finding in findings {
                let rule =
                    json!({"id": finding.kind, "shortDescription": {"text": finding.reason}});
                rules.insert(finding.kind, rule);
                results.push(result(&scan.source, level, finding));
            }
        }
        let refusal = scan.error.iter().map(|error| ("error", error.clone()));
        let gaps = scan.notices.iter().map(|notice| ("warning", terminal::line(&notice.detail)));
        notifications.extend(refusal.chain(gaps).map(|(level, text)| {
            json!({"level": level, "message": message(&text), "locations": [location(&scan.source, None)]})
        }));
    }
    let driver = json!({
        "name": "Lazaret",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": Vec::from_iter(rules.into_values()),
    });
    let invocation = json!({
        "executionSuccessful": scans.iter().any(|scan| scan.error.is_none()),
        "toolExecutionNotifications": notifications,
    });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "invocations": [invocation], "results": results}],
    })
}

/// The flagged words stay out of the message, which is rendered, and read by review bots.
fn result(source: &Shown, level: &str, finding: &Finding) -> Value {
    let (member, place) = (&finding.at.member, finding.at.place.as_ref().map(terminal::line));
    let line = place.as_ref().filter(|_| member.is_none());
    let line = line.and_then(|place| place.strip_prefix("line ")?.parse().ok());
    let page = finding.at.page.map(|page| format!("page {page}"));
    let parts = [Some(finding.reason.clone()), page, finding.found_in.clone()];
    json!({
        "ruleId": finding.kind,
        "level": level,
        "message": message(&parts.into_iter().flatten().collect::<Vec<_>>().join("; ")),
        "locations": [location(source, line)],
        "properties": {"text": finding.text, "place": place, "member": member},
    })
}

/// Square brackets would start a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]")})
}

fn location(source: &Shown, line: Option<u32>) -> Value {
    let path = terminal::text(source);
    let encoded = utf8_percent_encode(path.trim_start_matches("./"), NOT_IN_A_PATH);
    let uri = match &path {
        url if url.starts_with("http://") || url.starts_with("https://") => url.clone(),
        full if full.starts_with('/') => format!("file://{encoded}"),
        _ => encoded.to_string(),
    };
    let region = json!({"startLine": line.unwrap_or(1)});
    json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}})
}
