//! The flags that turn the web on, what is said about it, and asking before a suggested search.

use lazaret_engine::Engine;
use lazaret_engine::answer::Answer;
use lazaret_engine::approval::Action;
use lazaret_engine::store::{ApprovalId, Decision, Principal, RequestId};
use lazaret_engine::web::{Sent, WebRequest};

use crate::failure::Failure;
use crate::terminal::{self, FAINT};

#[derive(clap::Args)]
pub struct WebFlags {
    /// Search the web as well. Private names and numbers are taken out of the question first
    #[arg(long)]
    web: bool,
    /// Let these words of the question go to the web, although they look private
    #[arg(long, value_name = "WORDS", requires = "web")]
    allow: Vec<String>,
}

impl WebFlags {
    pub fn request(&self) -> Option<WebRequest> {
        self.web.then(|| WebRequest { allowed: self.allow.clone(), ..WebRequest::default() })
    }
}

/// Says what left the machine, and what did not.
pub fn report(answer: &Answer) {
    let Some(web) = &answer.extras.web else { return };
    for held in &web.held_back {
        let (words, kind) = (terminal::line(&held.words), held.kind);
        terminal::aside(format_args!(
            "{FAINT}held back:{FAINT:#} {words} ({kind}; --allow lets it through)"
        ));
    }
    for sent in &web.sent {
        let (done, what) = match sent {
            Sent::Query { to, words } => (format!("sent to {to}"), words),
            Sent::Fetch { url } => ("requested".into(), url),
        };
        terminal::aside(format_args!("{FAINT}{done}:{FAINT:#} {}", terminal::line(what)));
    }
}

/// Readies `request` for what follows `answer`. Returns whether to ask the same question again, with a
/// search that the user has just approved.
pub async fn go_on(
    engine: &Engine,
    answer: &Answer,
    request: &mut Option<WebRequest>,
) -> Result<bool, Failure> {
    let Some(request) = request else { return Ok(false) };
    request.approved = approved_query(engine, answer).await?;
    Ok(request.approved.is_some())
}

/// Asks the user about the search that the model suggested, and gives the approval if they agree.
async fn approved_query(engine: &Engine, answer: &Answer) -> Result<Option<ApprovalId>, Failure> {
    let query = answer.extras.pending.iter().find_map(|pending| match &pending.action {
        Action::WebQuery { words } => Some((pending, words)),
        Action::Note(_) => None,
    });
    let Some((pending, words)) = query else { return Ok(None) };
    let words = terminal::line(words);
    terminal::aside(format_args!(
        "The model has read your files, and suggests this search:\n  {words}"
    ));
    let Some(agreed) = terminal::confirm("Send exactly these words?")? else {
        terminal::aside("It was not sent, as there is no terminal to ask at.");
        return Ok(None);
    };
    let decision = if agreed { Decision::Approve } else { Decision::Deny };
    engine
        .decide(RequestId::random(), Principal::LOCAL, pending.id, &pending.fingerprint, decision)
        .await?;
    Ok(agreed.then_some(pending.id))
}
