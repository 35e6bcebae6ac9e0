//! What a chat or a server asks of the engine, over a data folder that the binary filled.

use futures::{StreamExt, TryStreamExt};
use lazaret_engine::answer::{Event, Question, Turn};
use lazaret_engine::find::EncoderChoice;
use lazaret_engine::store::{CollectionId, Principal};
use lazaret_engine::{Engine, Progress, Scope, Settings};
use lazaret_guard::Untrusted;
use serde_json::json;

use super::LIBRARY;
use crate::support::model::{Model, say};

fn with_an_engine(model: &Model, test: impl AsyncFnOnce(Engine, Scope)) {
    let desk = model.desk();
    desk.write("rules.md", LIBRARY).json(&["search", "library", "rules.md"]);
    let settings = Settings {
        home: desk.home(),
        database_url: desk.database.as_ref().map(|database| database.url().into()),
        model: Some("openai:scripted".into()),
        model_url: Some(model.url.clone()),
        encoders: EncoderChoice::Off,
        ..Settings::default()
    };
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let (engine, progress) = (Engine::open(settings).await.unwrap(), Progress::default());
        let scope = engine.scope_of(Principal::LOCAL, &[CollectionId::LOCAL], &progress).await;
        test(engine, scope.unwrap()).await;
    });
}

#[test]
fn a_summary_keeps_its_origins_and_goes_with_its_source() {
    let model = Model::start(|call| say(if call.is_for_the_writer() { "Yes." } else { "EGRET" }));
    with_an_engine(&model, async |engine, scope| {
        let turn = Turn {
            question: Untrusted::new("When does the library close?", []),
            answer: Untrusted::new("In the evening. ".repeat(200), scope.revisions()),
        };
        let long = vec![turn; 5];
        assert_eq!(engine.compact(&scope, &long[..3]).await.unwrap(), None);
        let history = engine.compact(&scope, &long).await.unwrap().unwrap();
        assert_eq!(
            (history.len(), &history[0].answer),
            (3, &Untrusted::new("EGRET", scope.revisions()))
        );

        let memory = vec![Untrusted::new("Call me Ann.", [])];
        let question =
            Question { text: "And on Fridays?".into(), history, memory, ..Question::default() };
        let sent = async |scope: &Scope| {
            engine.ask(scope, &question, &Progress::default()).await.unwrap();
            model.calls().last().unwrap().user()
        };
        let before = sent(&scope).await;
        assert!(
            ["EGRET", "In the evening", "Call me Ann.", "17:30"]
                .iter()
                .all(|it| before.contains(it)),
            "{before}"
        );

        engine.forget(Principal::LOCAL, &[scope.sources()[0].id]).await.unwrap();
        let after = sent(&Scope::empty(Principal::LOCAL)).await;
        assert!(
            !after.contains("EGRET") && !after.contains("evening") && after.contains("Ann"),
            "{after}"
        );
    });
}

#[test]
fn events_add_up_to_the_answer_and_the_audit_trace_has_no_text() {
    let model = Model::start(|call| {
        say(format!("It closes at 17:30 {}. It has 99 rooms. Come early.", call.cite("closes")))
    });
    with_an_engine(&model, async |engine, scope| {
        let question =
            Question { text: "When does the library close?".into(), ..Question::default() };
        let mut cancelled =
            Box::pin(engine.ask_live(scope.clone(), question.clone(), Progress::default()));
        assert!(matches!(cancelled.next().await, Some(Ok(Event::Step { .. }))));
        drop(cancelled);

        let events = engine.ask_live(scope, question, Progress::default());
        let events: Vec<_> = tokio::spawn(events.try_collect()).await.unwrap().unwrap();
        assert_eq!(model.calls().len(), 1);
        let texts: Vec<_> = events
            .iter()
            .map(|event| json!(event)["text"].clone())
            .filter(|it| !it.is_null())
            .collect();
        assert_eq!(texts, ["It closes at 17:30 [1].", " Come early."]);
        let Some(Event::Answer(answer)) = events.last() else { panic!("{events:?}") };
        assert_eq!(json!(answer.answer), "It closes at 17:30 [1]. Come early.");
        let audited = json!(answer.trace.clone().without_text()).to_string();
        assert!(
            audited.contains("writer")
                && !["library", "rules.md", "rooms"].iter().any(|it| audited.contains(it)),
            "{audited}"
        );
    });
}
