//! What an operator changes while the server runs. Every change is a version that can be gone back to.

use std::collections::BTreeSet;
use std::sync::{Arc, PoisonError, RwLock};

use jiff::Timestamp;
use lazaret_store::{Operator, SettingsVersion, StoreError, UserId};
use schemars::JsonSchema;
use secrecy::SecretString;
use serde::{Deserialize, Serialize};

use crate::answer::tool_names;
use crate::{Engine, EngineError};

/// How far a model's note can get.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// No note is drafted. A new server starts here.
    #[default]
    ReadOnly,
    /// Notes are drafted and shown, but cannot be saved.
    Drafts,
    /// Approved notes are saved.
    Notes,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Controls {
    /// In place of the one in the settings file.
    pub model: Option<ModelChoice>,
    pub stage: Stage,
    /// Tools that no model may use, from this moment.
    pub tools_off: BTreeSet<String>,
    /// In place of the setting `screen`.
    pub screen: Option<bool>,
    /// How long prompts are kept, encrypted, for the audit log. With 0 they are not.
    pub keep_prompts_days: u8,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ModelChoice {
    /// `PROVIDER:NAME`.
    pub name: String,
    /// The provider's own, unless given.
    pub url: Option<String>,
    /// Its context window, in tokens.
    pub window: Option<u32>,
    /// It runs on your own machines, though its URL is not loopback.
    #[serde(default)]
    pub local: bool,
}

/// One version of the controls, as it is shown. The model's key never is.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct ControlsVersion {
    /// 0 until something is changed.
    pub number: u32,
    pub changed_by: Option<UserId>,
    #[schemars(with = "Option<String>")]
    pub changed_at: Option<Timestamp>,
    pub controls: Controls,
    pub has_model_key: bool,
    /// The policy version that these controls gave when they were set.
    pub policy_version: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Stored {
    controls: Controls,
    sealed_key: Option<Vec<u8>>,
    policy_version: String,
}

/// The latest controls that this process has seen. All engines of a process share it.
#[derive(Default)]
pub(crate) struct Live(RwLock<Latest>);

#[derive(Clone, Default)]
struct Latest {
    /// Its number and time. A restore can bring a lower number, or the same one again.
    version: Option<(u32, Timestamp)>,
    controls: Controls,
    settings: Option<(Arc<crate::Settings>, Arc<crate::answer::LazyModels>)>,
}

impl ModelChoice {
    /// What a key is sealed for, so that it never goes to another server than it was given for.
    fn server(&self) -> String {
        format!(
            "model {} {}",
            self.name.split(':').next().unwrap_or_default(),
            self.url.as_deref().unwrap_or_default()
        )
    }
}

impl From<SettingsVersion<Stored>> for ControlsVersion {
    fn from(
        SettingsVersion { number, changed_by, changed_at, body }: SettingsVersion<Stored>,
    ) -> Self {
        Self {
            number,
            changed_by: Some(changed_by),
            changed_at: Some(changed_at),
            controls: body.controls,
            has_model_key: body.sealed_key.is_some(),
            policy_version: Some(body.policy_version),
        }
    }
}

impl Engine {
    /// This engine under the latest controls. Call it on the engine that [`Engine::open`] gave.
    pub async fn under_controls(&self) -> Result<Self, EngineError> {
        let read = || self.live.0.read().unwrap_or_else(PoisonError::into_inner).clone();
        loop {
            let (seen, stored) = (read().version, self.latest_version().await?);
            let version = stored.as_ref().map(|stored| (stored.number, stored.changed_at));
            if version == seen {
                break;
            }
            let next = stored.map_or_else(Latest::default, |SettingsVersion { body, .. }| {
                let Self { settings, models, .. } = self.with_controls(&body);
                Latest { version, controls: body.controls, settings: Some((settings, models)) }
            });
            let mut latest = self.live.0.write().unwrap_or_else(PoisonError::into_inner);
            // If another request was first, either may have read later, so this one reads again.
            if latest.version == seen {
                *latest = next;
                break;
            }
        }
        Ok(match read().settings {
            Some((settings, models)) => Self { settings, models, ..self.clone() },
            None => self.clone(),
        })
    }

    /// The controls as this process last saw them. A running answer asks again at each step.
    pub fn controls(&self) -> Controls {
        self.live.0.read().unwrap_or_else(PoisonError::into_inner).controls.clone()
    }

    /// Whether neither the settings nor an operator has switched `tool` off.
    pub fn allows_tool(&self, tool: &str) -> bool {
        self.settings.answer.tools_off.split(',').all(|name| name.trim() != tool)
            && !self.controls().tools_off.contains(tool)
    }

    /// Every version, the newest first, down to the one that a new server has.
    pub async fn controls_history(&self, _: Operator) -> Result<Vec<ControlsVersion>, EngineError> {
        let versions = self.store.settings_versions::<Stored>(u32::MAX).await?;
        Ok(versions
            .into_iter()
            .map(ControlsVersion::from)
            .chain([ControlsVersion::default()])
            .collect())
    }

    /// Makes `controls` the next version. With no new key, the last one stays if its server does.
    pub async fn set_controls(
        &self,
        operator: Operator,
        controls: Controls,
        key: Option<SecretString>,
    ) -> Result<(), EngineError> {
        if controls.tools_off.iter().any(|tool| !tool_names().contains(&tool.as_str())) {
            return Err(EngineError::UnknownTool);
        }
        let stored = self.with_key(controls, key).await?;
        self.with_controls(&stored).model()?;
        self.add_version(operator, stored).await
    }

    /// Makes a copy of an earlier version the next one.
    pub async fn roll_back(&self, operator: Operator, number: u32) -> Result<(), EngineError> {
        let versions = self.store.settings_versions::<Stored>(u32::MAX).await?;
        let earlier = versions
            .into_iter()
            .find(|version| version.number == number)
            .map(|version| version.body);
        let earlier = earlier.or_else(|| (number == 0).then(Stored::default));
        self.add_version(operator, earlier.ok_or(StoreError::NotFound)?).await
    }

    /// The engine that [`Engine::set_controls`] would give, to try a model out before it is saved.
    pub async fn trying(
        &self,
        _: Operator,
        model: Option<ModelChoice>,
        key: Option<SecretString>,
    ) -> Result<Self, EngineError> {
        Ok(self
            .with_controls(&self.with_key(Controls { model, ..Controls::default() }, key).await?))
    }

    async fn latest_version(&self) -> Result<Option<SettingsVersion<Stored>>, EngineError> {
        Ok(self.store.settings_versions(1).await?.pop())
    }

    async fn with_key(
        &self,
        controls: Controls,
        key: Option<SecretString>,
    ) -> Result<Stored, EngineError> {
        let server = controls.model.as_ref().map(ModelChoice::server);
        let sealed_key = match (&server, key) {
            (Some(server), Some(key)) => Some(self.seal(server, &key).await?),
            _ => (self.latest_version().await?.map(|version| version.body))
                .filter(|last| last.controls.model.as_ref().map(ModelChoice::server) == server)
                .and_then(|last| last.sealed_key),
        };
        Ok(Stored { controls, sealed_key, policy_version: String::new() })
    }

    async fn add_version(&self, operator: Operator, stored: Stored) -> Result<(), EngineError> {
        let number = self.latest_version().await?.map_or(1, |version| version.number + 1);
        let stored =
            Stored { policy_version: self.with_controls(&stored).policy_version(), ..stored };
        self.store.add_settings_version(operator, number, &stored).await?;
        self.under_controls().await.map(drop)
    }

    fn with_controls(&self, Stored { controls, sealed_key, .. }: &Stored) -> Self {
        let mut settings = crate::Settings::clone(&self.settings);
        settings.screen = controls.screen.unwrap_or(settings.screen);
        settings.answer.tools_off.extend(controls.tools_off.iter().flat_map(|tool| [",", tool]));
        if let Some(model) = &controls.model {
            // Without its key the model refuses, and the operator can still reach the settings to mend it.
            let key = sealed_key.as_ref().and_then(|sealed| {
                let key = self.unseal(&model.server(), sealed);
                key.inspect_err(
                    |error| tracing::error!(cause = %error, "the model's key is unusable"),
                )
                .ok()
            });
            (settings.model, settings.model_url, settings.model_key) =
                (Some(model.name.clone()), model.url.clone(), key);
            settings.model_is_local = model.local;
            settings.model_window = model.window.map(|tokens| tokens as usize);
            // The file's extractor was chosen to go with the file's model.
            (settings.extractor_model, settings.extractor_url, settings.extractor_key) =
                (None, None, None);
        }
        Self { settings: Arc::new(settings), models: Arc::default(), ..self.clone() }
    }
}
