//! The one agent loop. A [`Lane`] says what it may see and which tools it may call.
//!
//! A lane is given its own value and its own [`Session`], so it has no way to another's results.

use futures::future::{BoxFuture, join_all};
use lazaret_guard::{Origins, Untrusted};
use lazaret_llm::{Instructions, Reply, ToolSpec};

use super::extras::Extra;
use super::proposal::{self, Arguments, Refusal};
use super::session::{Intent, Session, Setback};
use super::trace::{Part, Role, Step};
use super::{Citation, Depth, extractor, wording};
use crate::evidence::{Computed, Conversation, Excerpt, Prompt};
use crate::{EngineError, Notice, NoticeKind};

/// About 12,000 characters.
pub(crate) const TOKENS_A_RESULT: usize = 3500;

pub(crate) trait Lane: Send + Sync + Sized + 'static {
    const PART: Part;
    /// What its planner is told, after what every planner is told.
    const PLANNER: &'static str;
    const TOOLS: &'static [Tool<Self>];

    /// The user's words, as this lane may know them.
    fn question(&self) -> &Untrusted;

    /// Whatever else its planner starts with, each under a tag.
    fn briefing(&self) -> Vec<(&'static str, Untrusted)>;

    /// Whether a tool can work here.
    fn offers(&self, _tool: &str) -> bool {
        true
    }

    /// The one fixed step that is all of a single pass, and the start of research.
    fn first_step<'a>(&'a self, session: &'a Session<'_>) -> ToolRun<'a>;
}

pub(crate) type ToolRun<'a> = BoxFuture<'a, Result<Gathered, EngineError>>;

pub(crate) struct Tool<L> {
    pub spec: ToolSpec,
    pub run: for<'a> fn(&'a L, &'a Session<'_>, Arguments) -> ToolRun<'a>,
}

/// What a step, or a whole lane, has found.
#[derive(Default)]
pub(crate) struct Gathered {
    /// Raw text, best first. A planner gets only what the extractor picks from it.
    pub excerpts: Vec<Excerpt>,
    pub results: Vec<Computed>,
    pub workings: crate::tables::Workings,
    /// For the planner alone, such as why a query failed.
    pub remarks: Vec<Untrusted>,
    /// The quotes that answer with no model. They join the citations whatever the writer says.
    pub quotes: Vec<Citation>,
    pub notices: Vec<Notice>,
    /// What the writer may append.
    pub extras: Vec<Extra>,
    /// One pass was not enough.
    pub wants_research: bool,
    /// The excerpts stand for whole documents, so any that is left out is a gap to report.
    pub whole: bool,
}

impl Gathered {
    pub fn of(excerpts: Vec<Excerpt>) -> Self {
        Self { excerpts, ..Self::default() }
    }

    pub fn remark(text: impl Into<String>) -> Self {
        Self { remarks: vec![Untrusted::new(text, [])], ..Self::default() }
    }

    pub fn origins(&self) -> Origins {
        let mut origins: Origins = self.excerpts.iter().map(Excerpt::revision).collect();
        origins.extend(self.results.iter().flat_map(Computed::origins));
        origins.extend(self.remarks.iter().flat_map(Untrusted::origins));
        origins.extend(self.quotes.iter().flat_map(|line| line.quote.0.origins()));
        origins
    }

    /// Adds `other`. Excerpts take turns, so that both have a share of the writer's room.
    pub fn merge(&mut self, other: Self) {
        self.excerpts = in_turns([std::mem::take(&mut self.excerpts), other.excerpts]);
        self.results.extend(other.results);
        self.workings.merge(other.workings);
        self.remarks.extend(other.remarks);
        self.quotes.extend(other.quotes);
        self.notices.extend(other.notices);
        self.extras.extend(other.extras);
        self.whole |= other.whole;
    }
}

/// The first of each list, then the second of each, and so on.
pub(super) fn in_turns<T>(lists: impl IntoIterator<Item = Vec<T>>) -> Vec<T> {
    let mut all: Vec<_> = lists.into_iter().flat_map(|list| list.into_iter().enumerate()).collect();
    all.sort_by_key(|(turn, _)| *turn);
    all.into_iter().map(|(_, item)| item).collect()
}

pub(crate) type LaneRun<'a> = BoxFuture<'a, Result<(Gathered, Vec<Step>), EngineError>>;

pub(crate) fn run<L: Lane>(lane: L, intent: Intent<'_>) -> LaneRun<'_> {
    Box::pin(async move {
        let session = Session::new(intent, L::PART);
        let mut gathered = lane.first_step(&session).await?;
        let researches = match intent.options.depth {
            Depth::Research => true,
            Depth::Auto => gathered.wants_research || intent.options.challenge,
            Depth::NoModel | Depth::SinglePass => false,
        };
        if researches && !gathered.whole {
            let mut research = Research::new(&lane, &session);
            let ending = research.run(&gathered).await?;
            research.found.notices.extend(ending);
            research.found.merge(gathered);
            gathered = research.found;
        }
        Ok((gathered, session.into_steps()))
    })
}

pub(crate) fn tool_names<L: Lane>() -> impl Iterator<Item = &'static str> {
    L::TOOLS.iter().map(|tool| tool.spec.name)
}

/// All that decides what a lane's planner is told.
pub(crate) fn fingerprint<L: Lane>() -> String {
    format!("{}{:?}", L::PLANNER, L::TOOLS.iter().map(|tool| tool.spec).collect::<Vec<_>>())
}

struct Research<'a, L: Lane> {
    lane: &'a L,
    session: &'a Session<'a>,
    tools: Vec<&'static Tool<L>>,
    made: Vec<(&'static str, Arguments)>,
    /// Its excerpts are extracts.
    found: Gathered,
}

impl<'a, L: Lane> Research<'a, L> {
    fn new(lane: &'a L, session: &'a Session<'a>) -> Self {
        let allowed = |name| session.intent.allows(name) && lane.offers(name);
        let tools = L::TOOLS.iter().filter(|tool| allowed(tool.spec.name)).collect();
        Self { lane, session, tools, made: Vec::new(), found: Gathered::default() }
    }

    /// Gives a notice if it ended before the planner was done.
    async fn run(&mut self, first: &Gathered) -> Result<Option<Notice>, EngineError> {
        let (results, remarks) = (first.results.clone(), first.remarks.clone());
        let mut news = Gathered { results, remarks, ..Gathered::of(first.excerpts.clone()) };
        let mut so_far = None;
        let steps = if self.tools.is_empty() { 0 } else { self.session.intent.limits().lane_steps };
        for _ in 0..steps {
            let (conversation, reply) = match self.plan(so_far.take(), news).await {
                Ok(planned) => planned,
                Err(setback) => return Ok(Some(setback.notice("research ended there"))),
            };
            if reply.proposals.is_empty() {
                return Ok(None);
            }
            news = self.act(&reply).await?;
            self.found.results.extend(news.results.iter().cloned());
            self.found.notices.append(&mut news.notices);
            self.found.workings.merge(std::mem::take(&mut news.workings));
            self.found.extras.append(&mut news.extras);
            so_far = Some((conversation, reply));
        }
        self.found.excerpts.extend(news.excerpts.into_iter().filter(|_| steps > 0));
        let detail = format!("research stopped after {steps} steps (answer.lane_steps)");
        Ok((steps > 0).then(|| Notice::new(NoticeKind::Incomplete, detail)))
    }

    /// Tells the planner the news, with raw text reduced to extracts, and asks what comes next.
    async fn plan(
        &mut self,
        so_far: Option<(Conversation, Reply)>,
        mut news: Gathered,
    ) -> Result<(Conversation, Reply), Setback> {
        let raw = std::mem::take(&mut news.excerpts);
        news.excerpts =
            extractor::extract_by_source(self.session, self.lane.question(), raw).await?;
        self.found.excerpts.extend(news.excerpts.iter().cloned());

        let briefing = if so_far.is_none() { self.lane.briefing() } else { Vec::new() };
        let earlier = so_far.as_ref().map(|(conversation, _)| conversation.request());
        let seen = earlier.map(|request| request.origins()).unwrap_or_default();
        let used = earlier.map_or(0, |request| request.tokens());
        let mut wanted = news.origins();
        wanted.extend(seen.iter().chain(briefing.iter().flat_map(|(_, text)| text.origins())));
        let clearance = self.session.clear(wanted).await?;
        if !clearance.covers(&seen) {
            return Err(Setback::Revoked);
        }

        let mut prompt = Prompt::new(&clearance);
        briefing.iter().for_each(|(tag, text)| prompt.section(tag, text));
        news.remarks.iter().for_each(|remark| prompt.section("remark", remark));
        let room = self.session.evidence_room(Role::Planner, used + prompt.tokens()) / 2;
        let sheet = prompt.evidence(&news.excerpts, &news.results, room.min(TOKENS_A_RESULT));
        prompt.section("remark", &extractor::values_in(&sheet));
        if sheet.excerpts.is_empty() && sheet.results.is_empty() {
            prompt.say(wording::NOTHING_NEW);
        }
        let conversation = match so_far {
            Some((mut conversation, reply)) => {
                conversation.reply(reply.turn, prompt);
                conversation
            }
            None => {
                prompt.section("question", self.lane.question());
                let challenge =
                    wording::when(self.session.intent.options.challenge, wording::CHALLENGE);
                let instructions =
                    Instructions::new(wording::PLANNER).and(L::PLANNER).and(challenge);
                let tools = self.tools.iter().map(|tool| tool.spec).collect();
                Conversation::new(instructions, prompt).offering(tools)
            }
        };
        let reply = self.session.call(Role::Planner, &conversation).await?;
        Ok((conversation, reply))
    }

    /// Runs the proposals that pass, side by side.
    async fn act(&mut self, reply: &Reply) -> Result<Gathered, EngineError> {
        let (mut news, mut runs) = (Gathered::default(), Vec::new());
        for each in &reply.proposals {
            let still_on =
                self.tools.iter().filter(|tool| self.session.intent.allows(tool.spec.name));
            let tool = still_on.copied().find(|tool| proposal::names(each, &tool.spec));
            let spec = tool.map(|tool| &tool.spec);
            let checked = proposal::check(each, spec, reply.finish, reply.proposals.len());
            let name = spec.map(|spec| spec.name);
            let checked = checked.and_then(|arguments| {
                let call = (name.unwrap_or_default(), arguments.clone());
                if self.made.contains(&call) {
                    return Err(Refusal::Repeated);
                }
                self.made.push(call);
                Ok(arguments)
            });
            self.session.record_proposal(each, name, checked.as_ref().err().copied());
            match (checked, tool) {
                (Ok(arguments), Some(tool)) => {
                    self.session.announce(tool.spec.name);
                    runs.push((tool.run)(self.lane, self.session, arguments));
                }
                (checked, _) => {
                    news.remarks.extend(checked.err().map(|why| Untrusted::new(why.reason(), [])));
                }
            }
        }
        news.remarks.dedup();
        for result in join_all(runs).await {
            let mut result = result?;
            let mut spent = 0;
            result.excerpts.retain(|excerpt| {
                spent += excerpt.tokens();
                spent <= TOKENS_A_RESULT
            });
            news.merge(result);
        }
        Ok(news)
    }
}
