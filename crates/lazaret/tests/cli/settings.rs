//! Where settings come from, and what is said of a bad one.

use crate::support::Desk;

#[test]
fn flags_beat_variables_which_beat_the_file() {
    let desk = Desk::new().with("LAZARET_CONFIG", "settings.toml");
    desk.write("big.txt", "word ".repeat(700_000)).write("settings.toml", "limits.file_mb = 1");
    desk.run(&["read", "big.txt"]).failed_with("limit of 1 MB; limits.file_mb raises it");
    let desk = desk.with("LAZARET_LIMITS__FILE_MB", "2").with("LAZARET_OF_ANOTHER_PROGRAM", "1");
    desk.run(&["read", "big.txt"]).failed_with("limit of 2 MB");
    desk.run(&["read", "big.txt", "--set", "limits.file_mb=3"]).failed_with("limit of 3 MB");
}

#[test]
fn a_bad_setting_is_named_and_its_value_is_not() {
    for (toml, cause) in [
        ("scren = 'CANARY'", "no setting called scren"),
        ("screen = 'CANARY'", "the setting screen"),
        ("answer.tools_off = 'CANARY'", "search_documents, read_document"),
        ("screen = CANARY", "not valid TOML"),
    ] {
        let desk = Desk::new();
        desk.write("settings.toml", toml).write("a.txt", "Words.");
        let outcome = desk.run(&["read", "a.txt", "--config", "settings.toml"]).failed_with(cause);
        assert!(!outcome.mentions("CANARY"), "{outcome:?}");
    }
}

#[test]
fn a_database_that_cannot_be_used_is_refused_without_its_password() {
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    for (url, cause) in [
        (format!("postgres://me:CANARY@{closed}/db"), "the database cannot be reached"),
        (format!("mysql://me:CANARY@{closed}/db"), "takes the form postgres://"),
        ("password=CANARY".into(), "takes the form postgres://"),
    ] {
        let desk = Desk::new().with("LAZARET_DATABASE_URL", &url);
        let outcome = desk.run(&["sources"]).failed_with(cause);
        assert!(!outcome.mentions("CANARY") && !desk.home().join("lazaret.db").exists());
    }
}

/// Each setting's dotted name and default, read from the settings' debug form.
fn defaults(debug_form: &str, table: &[&str]) -> Vec<(String, String)> {
    let mut tables: Vec<_> = table.iter().map(ToString::to_string).collect();
    let mut found = Vec::new();
    for line in debug_form.lines().skip(1).map(|line| line.trim().trim_end_matches(',')) {
        match line.split_once(": ") {
            Some((name, value)) if value.ends_with(" {") => tables.push(name.into()),
            Some((name, value)) => {
                found.push(([&tables[..], &[name.into()]].concat().join("."), value.into()))
            }
            None if line == "}" => drop(tables.pop()),
            None => {}
        }
    }
    found
}

#[test]
fn the_manual_lists_every_setting_with_its_default() {
    let rows = include_str!("../../../../docs/settings.md").lines().filter_map(|line| {
        let mut cells = line.strip_prefix("| `")?.split(" | ");
        Some((cells.next()?.trim_end_matches('`'), cells.next()?.replace(',', "")))
    });
    let mut listed: std::collections::BTreeMap<_, _> = rows.collect();
    let engine = defaults(&format!("{:#?}", lazaret_engine::Settings::default()), &[]);
    let server =
        defaults(&format!("{:#?}", lazaret_server::ServerSettings::default()), &["server"]);
    for (name, default) in engine.into_iter().chain(server) {
        let stated = listed.remove(name.as_str()).unwrap_or_else(|| panic!("{name} is not listed"));
        if default.parse::<u64>().is_ok() || default.parse::<bool>().is_ok() {
            assert_eq!(stated, default, "{name}");
        }
    }
    assert!(listed.is_empty(), "these are not settings: {listed:?}");
}
