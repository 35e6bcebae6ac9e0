//! The writer's suggested query goes out only when its user agrees.

use super::hostile::{QUESTION, hostile_web, leaking_model};
use super::internet::Internet;
use crate::support::{Desk, Outcome};

fn desk_with(internet: &Internet, model: &Internet) -> Desk {
    let desk =
        internet.desk().with("LAZARET_SCREEN", "false").with("LAZARET_MODEL", "openai:leaky");
    desk.write(
        "private/terms.txt",
        "Our barges pay tolls on the Orla Canal under code canaryabcdef.",
    );
    desk.with("LAZARET_MODEL_URL", &format!("http://{}/v1", model.address))
}

#[test]
fn a_suggested_query_waits_when_there_is_nobody_to_ask() {
    let (internet, model) = (hostile_web(), Internet::serving(leaking_model));
    let answer = desk_with(&internet, &model).json(&["ask", "--web", QUESTION, "private"]);
    assert_eq!(answer["pending"][0]["words"], "tolls canaryabcdef");
    assert!(!internet.take_requests().concat().contains("canary"));
}

#[test]
#[ignore = "needs script, from util-linux"]
fn a_suggested_query_goes_out_once_if_the_user_agrees() {
    let (internet, model) = (hostile_web(), Internet::serving(leaking_model));
    for (reply, times) in [("n\n", 0), ("y\nn\n", 1)] {
        let desk = desk_with(&internet, &model);
        desk.write("typed", reply);
        let lazaret = desk.command(&[]);
        let line = format!("'{}' ask --web '{QUESTION}' private", lazaret.get_program().display());
        let mut terminal = std::process::Command::new("script");
        terminal.args(["-qec", &line, "/dev/null"]).current_dir(desk.path(""));
        terminal.envs(lazaret.get_envs().filter_map(|(name, value)| Some((name, value?))));
        terminal.stdin(std::fs::File::open(desk.path("typed")).unwrap());
        assert!(
            Outcome::from(terminal.output().unwrap()).succeeded().mentions("tolls canaryabcdef")
        );
        assert_eq!(
            internet.take_requests().concat().matches("q=tolls+canaryabcdef&").count(),
            times
        );
    }
}
