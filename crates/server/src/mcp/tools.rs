//! The tools. A new one is its arguments, a function and an entry in `TOOLS`.

use std::num::{NonZeroU8, NonZeroUsize};
use std::sync::Arc;

use futures::future::BoxFuture;
use lazaret_engine::relay::{Answered, Hits, Listed, Part, RelayError, Rows, Scanned};
use lazaret_engine::{Engine, Progress};
use rmcp::handler::server::common::{schema_for_output, schema_for_type};
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::access::{Access, Opened, Within};
use crate::ApiError;
use crate::extract::fields;

type Schema = fn() -> Arc<JsonObject>;

pub(super) struct Tool {
    pub name: &'static str,
    title: &'static str,
    description: &'static str,
    /// The engine's own tool of this kind. An operator who turns that off turns this off too.
    switch: Option<&'static str>,
    takes: Schema,
    gives: Schema,
    run: for<'a> fn(Call<'a>, Value) -> BoxFuture<'a, Result<Value, ApiError>>,
}

struct Call<'a> {
    access: &'a Access,
    engine: Engine,
    within: Within,
    progress: &'a Progress,
}

pub(super) static TOOLS: [Tool; 6] = [
    Tool {
        name: "ask",
        title: "Ask the documents",
        description: "Answers a question from the documents, with quotes and computed figures, or \
            says that they don't answer it.",
        switch: None,
        takes: schema_for_type::<Ask>,
        gives: schema_for_output::<Answered>,
        run: |call, arguments| Box::pin(ask(call, arguments)),
    },
    Tool {
        name: "search",
        title: "Search the documents",
        description: "Finds the passages that best match a query, by words and by meaning.",
        switch: Some("search_documents"),
        takes: schema_for_type::<Search>,
        gives: schema_for_output::<Hits>,
        run: |call, arguments| Box::pin(search(call, arguments)),
    },
    Tool {
        name: "read",
        title: "Read a document",
        description: "Gives the visible text of one source, a few pages at a time.",
        switch: Some("read_document"),
        takes: schema_for_type::<Read>,
        gives: schema_for_output::<Part>,
        run: |call, arguments| Box::pin(read(call, arguments)),
    },
    Tool {
        name: "sql",
        title: "Query the tables",
        description: "Runs one SELECT, in SQLite's dialect, over the tables in spreadsheets and \
            documents. list_sources gives their names and columns.",
        switch: Some("sql"),
        takes: schema_for_type::<Sql>,
        gives: schema_for_output::<Rows>,
        run: |call, arguments| Box::pin(sql(call, arguments)),
    },
    Tool {
        name: "scan",
        title: "Screen for planted instructions",
        description: "Says which sources have instructions aimed at a model, and of what kind. It \
            never repeats their words.",
        switch: None,
        takes: schema_for_type::<List>,
        gives: schema_for_output::<Scanned>,
        run: |call, arguments| Box::pin(scan(call, arguments)),
    },
    Tool {
        name: "list_sources",
        title: "List the sources",
        description: "Lists the sources with their ids, tables and columns, and which are held.",
        switch: None,
        takes: schema_for_type::<List>,
        gives: schema_for_output::<Listed>,
        run: |call, arguments| Box::pin(list_sources(call, arguments)),
    },
];

impl Tool {
    /// With only those arguments of [`Within`] that this caller has a use for.
    pub fn described_for(&self, access: &Access) -> rmcp::model::Tool {
        let (mut takes, within) = (JsonObject::clone(&(self.takes)()), schema_for_type::<Within>());
        takes.remove("title");
        let offered = [
            ("paths", !access.roots().folders().is_empty()),
            ("collections", matches!(access, Access::Account { .. })),
        ];
        if let (Some(Value::Object(own)), Some(common)) =
            (takes.get_mut("properties"), within.get("properties"))
        {
            let names = offered.into_iter().filter_map(|(name, offered)| offered.then_some(name));
            own.extend(names.filter_map(|name| Some((name.into(), common.get(name)?.clone()))));
        }
        let hints = ToolAnnotations::new().read_only(true).destructive(false).open_world(false);
        rmcp::model::Tool::new(self.name, self.description, takes)
            .with_title(self.title)
            .with_raw_output_schema((self.gives)())
            .with_annotations(hints)
    }

    pub async fn call(
        &self,
        access: &Access,
        mut arguments: JsonObject,
        progress: &Progress,
    ) -> Result<Value, ApiError> {
        let engine = access.engine().await?;
        if self.switch.is_some_and(|switch| !engine.allows_tool(switch)) {
            return Err(ApiError::forbidden("tool_off", "the operator has turned this tool off"));
        }
        let (paths, collections) = (arguments.remove("paths"), arguments.remove("collections"));
        let within = fields(json!({"paths": paths, "collections": collections}))?;
        (self.run)(Call { access, engine, within, progress }, arguments.into()).await
    }
}

impl Call<'_> {
    async fn open(self) -> Result<Opened, ApiError> {
        self.access.open(&self.engine, self.within, self.progress).await
    }
}

impl From<RelayError> for ApiError {
    fn from(error: RelayError) -> Self {
        match error {
            RelayError::Engine(error) => error.into(),
            other => Self::invalid(other.to_string()),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Ask {
    /// One whole question. Lazaret does not see the conversation.
    question: String,
}

async fn ask(call: Call<'_>, arguments: Value) -> Result<Value, ApiError> {
    let (Ask { question }, progress) = (fields(arguments)?, call.progress);
    let opened = call.open().await?;
    if !opened.relay.has_sources() {
        return Err(ApiError::invalid("there are no sources here to answer from"));
    }
    let exchange = opened.relay.begin_exchange(opened.request, question, &[], progress).await?;
    let answer = exchange.answer(progress).await?;
    Ok(json!(opened.relay.answered(answer)))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Search {
    query: String,
    /// How many passages: 5 unless given.
    top: Option<NonZeroU8>,
}

async fn search(call: Call<'_>, arguments: Value) -> Result<Value, ApiError> {
    let (Search { query, top }, progress) = (fields(arguments)?, call.progress);
    let (opened, top) = (call.open().await?, top.map_or(5, |top| top.get().into()));
    let hits = opened.relay.search(&query, top, progress).await?;
    Ok(json!(hits))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Read {
    /// Its id or name, as another tool gave it, or a file's path inside the roots.
    source: String,
    /// Which part, from 1.
    part: Option<NonZeroUsize>,
}

async fn read(mut call: Call<'_>, arguments: Value) -> Result<Value, ApiError> {
    let Read { mut source, part } = fields(arguments)?;
    if let Some(path) = call.access.roots().resolve(&source).filter(|path| path.is_file()) {
        source = path.to_string_lossy().into_owned();
        call.within = Within { paths: Some(vec![source.clone()]), collections: None };
    }
    let opened = call.open().await?;
    let part = opened.relay.read(&source, part.map_or(1, NonZeroUsize::get)).await?;
    Ok(json!(part))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Sql {
    /// One SELECT. Put a name that has spaces or signs in double quotes.
    query: String,
}

async fn sql(call: Call<'_>, arguments: Value) -> Result<Value, ApiError> {
    let Sql { query } = fields(arguments)?;
    let opened = call.open().await?;
    let rows = opened.relay.sql(query).await?;
    Ok(json!(rows))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct List {
    /// Which part of a long list, from 1.
    part: Option<NonZeroUsize>,
}

async fn scan(call: Call<'_>, arguments: Value) -> Result<Value, ApiError> {
    let List { part } = fields(arguments)?;
    let opened = call.open().await?;
    let scanned = opened.relay.scan(part.map_or(1, NonZeroUsize::get))?;
    Ok(json!(scanned))
}

async fn list_sources(call: Call<'_>, arguments: Value) -> Result<Value, ApiError> {
    let List { part } = fields(arguments)?;
    let opened = call.open().await?;
    let listed = opened.relay.list(&opened.collections, part.map_or(1, NonZeroUsize::get)).await?;
    Ok(json!(listed))
}
