//! `lazaret doctor` says what is missing, and how to get it.

use serde_json::Value;

use crate::support::Desk;

fn check(report: &Value, name: &str) -> Value {
    report["checks"].as_array().unwrap().iter().find(|check| check["name"] == name).unwrap().clone()
}

#[test]
fn missing_programs_limit_lazaret_and_each_has_a_fix() {
    let report = Desk::new().with("PATH", "").json(&["doctor"]);
    assert_eq!(check(&report, "storage")["health"], "ok");
    for name in ["encoders", "OCR", "Python"] {
        let check = check(&report, name);
        assert!(check["health"] == "limited" && check["fix"].is_string(), "{check}");
    }
}

#[test]
fn one_setting_turns_python_off() {
    let report = Desk::new().with("LAZARET_PYTHON__ENABLED", "false").json(&["doctor"]);
    assert_eq!(check(&report, "Python")["health"], "off");
}

#[test]
fn an_unusable_data_folder_is_an_error() {
    let desk = Desk::new().with("PATH", "");
    desk.write("a-file", "");
    let outcome = desk.run(&["doctor", "--home", "a-file"]).failed_with("the storage needs fixing");
    assert!(outcome.mentions("set LAZARET_HOME"));
}

#[test]
#[ignore = "needs tesseract"]
fn tesseract_runs_confined_in_the_languages_that_are_set() {
    let ocr =
        |setting| check(&Desk::new().json(&["doctor", "--set", setting]), "OCR")["detail"].clone();
    assert_eq!(ocr("ocr.languages=eng"), "tesseract, reading eng");
    assert!(
        ocr("ocr.languages=eng+xyz")
            .as_str()
            .unwrap()
            .contains("names xyz, which is not installed")
    );
}
