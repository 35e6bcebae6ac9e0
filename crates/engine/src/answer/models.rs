//! The configured models, and the limits on their use.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use lazaret_guard::{Secrets, Untrusted};
use lazaret_llm::{ConfigError, Instructions, Model, ModelSettings, Request};
use serde::Deserialize;

use crate::{Engine, EngineError, Settings};

#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub struct AnswerSettings {
    /// The most evidence in one call.
    pub evidence_tokens: usize,
    /// The most that one question may spend.
    pub request_tokens: usize,
    /// The most turns of a lane's planner.
    pub lane_steps: usize,
    /// Names of tools that are switched off, with commas between.
    pub tools_off: String,
}

impl AnswerSettings {
    pub fn tools_off(&self) -> impl Iterator<Item = &str> {
        self.tools_off.split(',').map(str::trim).filter(|name| !name.is_empty())
    }
}

impl Default for AnswerSettings {
    fn default() -> Self {
        let tools_off = String::new();
        Self { evidence_tokens: 8000, request_tokens: 500_000, lane_steps: 10, tools_off }
    }
}

pub(crate) struct Models {
    /// The planner and the writer.
    pub main: Model,
    extractor: Option<Model>,
    pub secrets: Arc<Secrets>,
    /// Nothing that is sent to them leaves the operator's machines.
    pub are_local: bool,
}

/// Made when the first question needs them.
pub(crate) type LazyModels = OnceLock<Result<Option<Models>, ConfigError>>;

impl Models {
    fn new(settings: &Settings) -> Result<Option<Self>, ConfigError> {
        let Some(name) = &settings.model else { return Ok(None) };
        let secrets = settings.secrets();
        let main = ModelSettings {
            name: name.clone(),
            url: settings.model_url.clone(),
            key: settings.model_key.clone(),
            window: settings.model_window,
            timeout: Duration::from_secs(settings.model_timeout.clamp(1, 86_400)),
        };
        let extractor = settings.extractor_model.as_ref().map(|other| {
            // A key goes only to the server that it was given for.
            let same_server = settings.extractor_url.is_none()
                && other.split(':').next() == name.split(':').next();
            let base = if same_server { main.clone() } else { ModelSettings::new("") };
            ModelSettings {
                name: other.clone(),
                url: settings.extractor_url.clone().or(base.url),
                key: settings.extractor_key.clone().or(base.key),
                window: base.window,
                timeout: main.timeout,
            }
        });
        let connect = |settings: ModelSettings| Model::new(&settings, secrets.clone());
        let (main, extractor) = (connect(main)?, extractor.map(connect).transpose()?);
        let on_loopback = main.is_local() && extractor.as_ref().is_none_or(Model::is_local);
        let are_local = settings.model_is_local || on_loopback;
        Ok(Some(Self { main, extractor, secrets: Arc::new(secrets), are_local }))
    }

    pub fn extractor(&self) -> &Model {
        self.extractor.as_ref().unwrap_or(&self.main)
    }
}

impl Engine {
    pub(crate) fn models(&self) -> Result<Option<&Models>, EngineError> {
        let models = self.models.get_or_init(|| Models::new(&self.settings));
        Ok(models.as_ref().map_err(Clone::clone)?.as_ref())
    }

    /// The model that writes answers, if one is set.
    pub fn model(&self) -> Result<Option<&Model>, EngineError> {
        Ok(self.models()?.map(|models| &models.main))
    }

    /// Makes one small call, to learn whether the model's name, address and key are right.
    pub async fn greet_model(&self) -> Result<(), EngineError> {
        let greeting =
            Request::new(Instructions::new("Reply with one word."), Untrusted::new("Hello.", []));
        self.model()?.ok_or(EngineError::NoModel)?.complete(&greeting).await?;
        Ok(())
    }

    /// Whether nothing that is sent to a model leaves the operator's machines.
    pub fn models_are_local(&self) -> Result<bool, EngineError> {
        Ok(self.models()?.is_none_or(|all| all.are_local))
    }
}
