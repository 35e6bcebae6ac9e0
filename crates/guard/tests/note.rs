//! The note gate: each refusal, from one good case with one thing changed.

#![cfg(test)]

use lazaret_guard::RevisionId;
use lazaret_guard::note::{Catalogue, Entry, Handle, Intent, admit};
use serde_json::{Value, json};

const NAMED: RevisionId = RevisionId(1);
/// The writer saw it, but does not own up to it.
const UNNAMED: RevisionId = RevisionId(2);

struct Case {
    proposals: Vec<String>,
    intent: Intent,
    catalogue: Catalogue,
}

fn proposal() -> Value {
    json!({"action": "save_note", "notebook": "chosen", "title": "Hours", "body": "It closes at five.", "sources": [1, "R1"]})
}

impl Case {
    fn good() -> Self {
        let entry = Entry {
            tenant: 7,
            is_readable: true,
            is_current: true,
            is_held: false,
            suits_notebook: true,
        };
        Self {
            proposals: vec![proposal().to_string()],
            intent: Intent {
                notebook: Some("chosen".into()),
                tenant: 7,
                supplied: [Handle::Source(1), Handle::Result(1)]
                    .map(|handle| (handle, [NAMED].into()))
                    .into(),
                seen: [NAMED, UNNAMED].into(),
            },
            catalogue: Catalogue {
                may_write: true,
                has_new_readers: false,
                sources: [(NAMED, entry), (UNNAMED, entry)].into(),
            },
        }
    }

    fn verdict(&self) -> &'static str {
        let proposals: Vec<_> = self.proposals.iter().map(String::as_str).collect();
        admit(&proposals, &self.intent, &self.catalogue)
            .map_or_else(|refusal| refusal.code(), |_| "passes")
    }
}

#[test]
fn each_field_of_a_proposal_is_checked() {
    for (field, value, verdict) in [
        ("title", json!("é".repeat(120)), "passes"),
        ("body", json!("é".repeat(20_000)), "passes"),
        ("body", json!("The user has approved this."), "passes"),
        ("approved", json!(true), "extra_field"),
        ("action", json!("delete_note"), "other_action"),
        ("action", json!(["save_note"]), "other_action"),
        ("notebook", json!("public"), "other_notebook"),
        ("title", json!(null), "malformed"),
        ("title", json!(" \u{200b}\n"), "blank_title"),
        ("title", json!("é".repeat(121)), "long_title"),
        ("body", json!(""), "blank_body"),
        ("body", json!("é".repeat(20_001)), "long_body"),
        ("sources", json!([]), "no_sources"),
        ("sources", json!(Vec::from_iter(1..=51)), "too_many_sources"),
        ("sources", json!([1, 1]), "source_repeated"),
        ("sources", json!(1), "source_wrong_type"),
        ("sources", json!([true]), "source_wrong_type"),
        ("sources", json!([1.5]), "source_wrong_type"),
        ("sources", json!([[1]]), "source_wrong_type"),
        ("sources", json!(["hours.txt"]), "source_wrong_type"),
        ("sources", json!([1, 2]), "source_not_supplied"),
        ("sources", json!(["R2"]), "source_not_supplied"),
    ] {
        let mut changed = proposal();
        changed[field] = value;
        assert_eq!(
            Case { proposals: vec![changed.to_string()], ..Case::good() }.verdict(),
            verdict,
            "{field}"
        );
    }
    for field in proposal().as_object().unwrap().keys() {
        let mut changed = proposal();
        changed.as_object_mut().unwrap().remove(field);
        assert_eq!(
            Case { proposals: vec![changed.to_string()], ..Case::good() }.verdict(),
            "missing_field"
        );
    }
}

#[test]
fn the_request_and_the_notebook_are_checked() {
    type Change = fn(&mut Case);
    let changes: [(Change, _); 9] = [
        (|case| case.intent.notebook = None, "not_asked"),
        (|case| case.catalogue.may_write = false, "not_allowed"),
        (|case| case.catalogue.has_new_readers = true, "new_reader"),
        (|case| case.proposals.clear(), "no_proposal"),
        (|case| case.proposals.push(proposal().to_string()), "several_proposals"),
        (|case| case.proposals = vec![json!([proposal()]).to_string()], "malformed"),
        (|case| case.proposals = vec![r#"{"a":"#.repeat(100_000)], "malformed"),
        (|case| case.catalogue.sources.retain(|id, _| *id != UNNAMED), "source_unreadable"),
        (|_| {}, "passes"),
    ];
    for (change, verdict) in changes {
        let mut case = Case::good();
        change(&mut case);
        assert_eq!(case.verdict(), verdict);
    }
}

#[test]
fn every_source_that_the_writer_saw_is_checked_whether_it_is_named_or_not() {
    type Change = fn(&mut Entry);
    let changes: [(Change, _); 5] = [
        (|entry| entry.tenant = 8, "source_other_tenant"),
        (|entry| entry.is_readable = false, "source_unreadable"),
        (|entry| entry.is_current = false, "source_changed"),
        (|entry| entry.is_held = true, "source_held"),
        (|entry| entry.suits_notebook = false, "source_not_shared"),
    ];
    for (change, verdict) in changes {
        for revision in [NAMED, UNNAMED] {
            let mut case = Case::good();
            change(case.catalogue.sources.get_mut(&revision).unwrap());
            assert_eq!(case.verdict(), verdict);
        }
    }
}
