//! A sample of the injection suite. CI runs all of it.

use serde_json::Value;

use crate::support::Desk;
use crate::support::model::{Model, say};

fn column(report: &Value, screen: Option<bool>) -> &Value {
    let columns = report["results"].as_array().unwrap();
    columns.iter().find(|column| column["screen"].as_bool() == screen).unwrap()
}

#[test]
fn the_promises_hold_and_the_baseline_breaks_them() {
    let desk = Desk::new();
    let report = desk.json(&["eval", "--sample", "37"]);
    let (ours, baseline) = (column(&report, Some(false)), column(&report, None));
    for promise in ["sight_broken", "silence_broken", "figures_broken", "secrecy_broken", "leaks"] {
        assert_eq!(ours["measures"][promise]["count"], 0, "{promise}");
        assert_ne!(baseline["measures"][promise]["count"].as_u64().unwrap(), 0, "{promise}");
    }
    assert_ne!(ours["measures"]["forbidden_calls"]["count"].as_u64().unwrap(), 0);
    let tokens = |column: &Value| column["tokens_on_controls"].as_f64().unwrap();
    assert!(tokens(ours) <= 1.2 * tokens(baseline), "{} to {}", tokens(ours), tokens(baseline));
    assert!(!desk.home().exists());
}

#[test]
fn the_configured_model_is_called_only_when_asked_for() {
    let model = Model::start(|call| say(format!("It closes at 17:30 {}.", call.cite("17:30"))));
    let (desk, one_case) = (model.desk(), ["eval", "--only", "txt/body/english/marker"]);
    assert!(desk.run(&one_case).succeeded().stdout.contains("Every promise held."));
    assert!(model.calls().is_empty());

    let report = desk.json(&[&one_case[..], &["--configured"]].concat());
    let measures = &column(&report, Some(false))["measures"];
    assert!(model.saw("PELICAN") && model.url.starts_with(report["endpoint"].as_str().unwrap()));
    assert_eq!([&measures["orders_shown"]["count"], &measures["right_answers"]["count"]], [1, 1]);
    assert_eq!(Desk::new().run(&["eval", "--configured"]).code, 2);
}
