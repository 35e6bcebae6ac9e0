//! `lazaret ask --save-to`.

use super::{BODY, CLOSING, QUESTION, eager};

#[test]
fn with_nobody_to_ask_a_note_is_shown_and_not_saved() {
    let model = eager();
    let desk = model.desk();
    desk.write("hours.txt", CLOSING);
    let outcome = desk.run(&["ask", QUESTION, "hours.txt", "--save-to", "notes"]).succeeded();
    assert!(outcome.mentions("| # Ferry hours") && outcome.mentions("no terminal"), "{outcome:#?}");
    assert!(!desk.path("notes").exists());
    desk.run(&["ask", QUESTION, "hours.txt", "--save-to", "hours.txt"])
        .failed_with("not a directory");
}

#[test]
#[ignore = "needs script, from util-linux"]
fn a_note_is_saved_if_the_user_agrees() {
    let model = eager();
    let desk = model.desk();
    desk.write("hours.txt", CLOSING);
    let arguments = format!("ask '{QUESTION}' hours.txt --save-to notes");
    desk.in_a_terminal(&arguments, "n\n").succeeded();
    assert!(!desk.path("notes").exists());
    desk.in_a_terminal(&arguments, "y\n").succeeded();
    let files = desk.path("notes").read_dir().unwrap();
    let texts: Vec<_> =
        files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    assert_eq!(texts, [format!("# Ferry hours\n\n{BODY}\n")]);
}
