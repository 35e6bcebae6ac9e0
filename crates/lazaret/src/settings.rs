//! Settings come from flags, then `LAZARET_*` variables, then one TOML file.

use std::path::PathBuf;

use config::{Config, ConfigError, Environment, File, FileFormat, Map, Value};
use etcetera::BaseStrategy;
use lazaret_engine::Settings;
use lazaret_engine::answer::tool_names;
use lazaret_server::ServerSettings;
use serde::de::DeserializeOwned;

use crate::failure::Failure;

#[derive(clap::Args)]
#[command(next_help_heading = "Settings")]
pub struct SettingFlags {
    /// The data folder [default: lazaret, in your user's data folder]
    #[arg(
        long,
        global = true,
        env = "LAZARET_HOME",
        value_name = "FOLDER",
        hide_env_values = true
    )]
    home: Option<PathBuf>,
    /// The settings file [default: lazaret.toml, in the data folder]
    #[arg(
        long,
        global = true,
        env = "LAZARET_CONFIG",
        value_name = "FILE",
        hide_env_values = true
    )]
    config: Option<PathBuf>,
    /// Any setting, such as limits.file_mb=500
    #[arg(long, global = true, value_name = "NAME=VALUE")]
    set: Vec<String>,
}

impl SettingFlags {
    pub fn load(self) -> Result<(Settings, ServerSettings), Failure> {
        let home = self.home.clone().map_or_else(default_home, Ok)?;
        let file = self.config.clone().unwrap_or_else(|| home.join("lazaret.toml"));
        let toml = match std::fs::read_to_string(&file) {
            Ok(toml) => toml,
            Err(_) if self.config.is_none() && !file.exists() => String::new(),
            Err(error) => return Err(Failure::Unopened { path: file, cause: error.kind() }),
        };
        let variables = Environment::with_prefix("LAZARET").prefix_separator("_").separator("__");
        let mut layers = Config::builder()
            .add_source(File::from_str(&toml, FileFormat::Toml))
            .add_source(variables.ignore_empty(true));
        for pair in &self.set {
            let (name, value) = pair
                .split_once('=')
                .ok_or_else(|| Failure::Usage("--set takes NAME=VALUE".into()))?;
            layers = layers.set_override(name, value).map_err(invalid)?;
        }
        let mut values: Map<String, Value> =
            layers.build().and_then(Config::try_deserialize).map_err(invalid)?;
        let server = values.remove("server").map(|table| read(table, "server.")).transpose()?;
        let mut settings: Settings = read(values.into(), "")?;
        // A slip here would leave on a tool that the operator believes to be off.
        if settings.answer.tools_off().any(|tool| !tool_names().contains(&tool)) {
            let known = tool_names().join(", ");
            return Err(Failure::Usage(format!("answer.tools_off takes these names: {known}")));
        }
        if self.home.is_some() || settings.home.as_os_str().is_empty() {
            settings.home = home;
        }
        Ok((settings, server.unwrap_or_default()))
    }
}

fn read<T: DeserializeOwned>(table: Value, prefix: &str) -> Result<T, Failure> {
    let mut unknown = Vec::new();
    let settings =
        serde_ignored::deserialize(table, |name| unknown.push(format!("{prefix}{name}")));
    // Other programs may have variables with our prefix, but a name in our file is a slip.
    match unknown.iter().find(|name| !is_from_a_variable(name)) {
        Some(name) => Err(Failure::Usage(format!("there is no setting called {name}"))),
        None => settings.map_err(invalid),
    }
}

fn default_home() -> Result<PathBuf, Failure> {
    let folders = etcetera::choose_base_strategy()
        .map_err(|_| Failure::Usage("there is no home folder; set LAZARET_HOME".into()))?;
    Ok(folders.data_dir().join("lazaret"))
}

fn is_from_a_variable(name: &str) -> bool {
    std::env::var_os(format!("LAZARET_{}", name.to_uppercase().replace('.', "__"))).is_some()
}

/// Names the setting but never its value or line, which may be a key.
fn invalid(error: ConfigError) -> Failure {
    Failure::Usage(match error {
        ConfigError::Type { key: Some(name), expected, .. } => {
            format!("the setting {name} takes {expected}")
        }
        ConfigError::At { key: Some(name), .. } => {
            format!("the setting {name} is not valid; docs/settings.md says what it takes")
        }
        ConfigError::FileParse { .. } => "the settings file is not valid TOML".into(),
        _ => "a setting is not valid; docs/settings.md lists them".into(),
    })
}
