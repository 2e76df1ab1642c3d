//! Every setting, with its default and its rule. The comments on the fields make the table in
//! docs/settings.md.

use std::collections::{BTreeMap, HashSet};
use std::num::{NonZeroU32, NonZeroU64};
use std::time::Duration;

use serde::de::{Error as _, IntoDeserializer};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::json;

use crate::net::address::Proxy;
use crate::text::{Text, text};

/// The relay route's id, which is fixed.
pub const RELAY_PROVIDER: &str = "codex-relay";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Settings {
    /// Id of the provider [Codex](codex.md).
    #[serde(deserialize_with = "provider_id")]
    pub provider: String,
    /// Id of its agent preset.
    #[serde(deserialize_with = "preset_id")]
    pub preset: String,
    /// `true` starts every new session on Codex; see [the default model](inside-dsh.md#codex-as-the-default).
    pub default: Option<bool>,
    /// The [account](account.md#several-accounts) in use, by its name. Without one it is the login
    /// of the Codex CLI.
    pub account: Option<String>,
    /// The model of a new Codex session. A default model written for `headless` outranks it. By
    /// default it is Codex's own.
    pub model: Option<String>,
    /// A full list that replaces discovery; see below.
    #[serde(deserialize_with = "model_list")]
    #[cfg_attr(test, schemars(with = "String"))]
    pub models: Option<Vec<ModelSetting>>,
    /// Age at which the discovered list is fetched again, in the background.
    pub model_cache_ttl_ms: u32,
    /// A provider id from Codex's `config.toml`, in place of the one chosen there.
    pub model_provider: Option<String>,
    /// Another Codex than the pinned one. A bare name is sought on `PATH` and in the usual install
    /// folders. It must pass the [containment probe](security.md#containment).
    pub command: Option<String>,
    /// Longest silence from Codex within a step.
    pub timeout_ms: NonZeroU32,
    /// Limit for starting Codex or a thread.
    pub handshake_timeout_ms: NonZeroU32,
    /// Warm threads kept for each provider; each costs about 1 MB.
    pub max_cached_sessions: NonZeroU32,
    /// Idle time after which a thread is freed.
    pub session_idle_timeout_ms: NonZeroU32,
    /// Wait between asking Codex's process tree to end and killing it.
    pub dispose_grace_ms: u32,
    /// Added to Codex's environment, such as `CODEX_HOME`.
    pub env: BTreeMap<String, String>,
    /// More Codex features to turn off; it never weakens containment.
    #[serde(deserialize_with = "feature_names")]
    pub disabled_features: Vec<String>,
    /// DSH's retry policy for both providers; see below.
    #[cfg_attr(test, schemars(with = "String"))]
    pub retry_policy: Option<RetryPolicy>,
    /// One [proxy](network.md) for downloads, login and model traffic. A bare `HOST:PORT` means
    /// HTTP. Loopback is exempt unless you set `NO_PROXY`.
    #[serde(deserialize_with = "proxy_address")]
    pub proxy: Option<String>,
    /// `http` never tries a WebSocket, for proxies that break them. `auto` changes to HTTP for half an
    /// hour after one has stalled or broken.
    #[cfg_attr(test, schemars(with = "String"))]
    pub transport: Transport,
    /// Whether a conversation uses the Fast service tier until its own switch is moved. Fast spends
    /// more quota. Without this setting, Codex's `service_tier` decides.
    pub fast: Option<bool>,
    /// `max` or a number of tokens, up to what the model allows. `default` is Codex's own window. A
    /// longer conversation spends more quota on every request.
    #[cfg_attr(test, schemars(with = "String"))]
    pub context_window: ContextWindow,
    /// Which sessions [search the web](codex.md#web-search-and-images) through Codex: `codex`, `all` or `off`.
    #[cfg_attr(test, schemars(with = "String"))]
    pub search: Reach,
    /// Which sessions can [generate images](codex.md#web-search-and-images): `codex`, `all` or `off`.
    #[cfg_attr(test, schemars(with = "String"))]
    pub images: Reach,
    /// Or `auto`, `off`; see [updates](install.md#updates).
    #[cfg_attr(test, schemars(with = "String"))]
    pub update: UpdateMode,
    pub login: LoginSettings,
    pub relay: RelaySettings,
}

impl Default for Settings {
    fn default() -> Self {
        let positive = |value| NonZeroU32::new(value).expect("the defaults are positive");
        Self {
            provider: "codex-local".into(),
            preset: "codex".into(),
            default: None,
            account: None,
            model: None,
            models: None,
            model_cache_ttl_ms: 300_000,
            model_provider: None,
            command: None,
            timeout_ms: positive(600_000),
            handshake_timeout_ms: positive(60_000),
            max_cached_sessions: positive(64),
            session_idle_timeout_ms: positive(3_600_000),
            dispose_grace_ms: 3000,
            env: BTreeMap::new(),
            disabled_features: Vec::new(),
            retry_policy: None,
            proxy: None,
            transport: Transport::Auto,
            fast: None,
            context_window: ContextWindow::Default,
            search: Reach::Codex,
            images: Reach::Codex,
            login: LoginSettings::default(),
            update: UpdateMode::Notify,
            relay: RelaySettings::default(),
        }
    }
}

impl Settings {
    /// What differs from the defaults, for a report. A value that may hold a secret or a user's
    /// name is only said to be set.
    pub fn changes(&self) -> Vec<String> {
        let (defaults, values) = (json!(Self::default()), json!(self));
        (values.as_object().into_iter().flatten())
            .filter(|(key, value)| defaults[key] != **value)
            .map(|(key, value)| match key.as_str() {
                "env" | "proxy" | "command" | "account" | "login" => format!("{key}: (set)"),
                _ => format!("{key}: {value}"),
            })
            .collect()
    }

    pub fn model_cache_ttl(&self) -> Duration {
        Duration::from_millis(self.model_cache_ttl_ms.into())
    }

    pub fn timeout(&self) -> Duration {
        Duration::from_millis(self.timeout_ms.get().into())
    }

    pub fn handshake_timeout(&self) -> Duration {
        Duration::from_millis(self.handshake_timeout_ms.get().into())
    }

    pub fn session_idle_timeout(&self) -> Duration {
        Duration::from_millis(self.session_idle_timeout_ms.get().into())
    }

    pub fn thread_room(&self) -> usize {
        self.max_cached_sessions.get() as usize
    }

    pub fn dispose_grace(&self) -> Duration {
        Duration::from_millis(self.dispose_grace_ms.into())
    }
}

/// One entry of `models`. What it leaves out comes from Codex's catalog.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ModelSetting {
    pub id: String,
    pub name: Option<String>,
    pub description: Option<String>,
    pub context_window: Option<NonZeroU64>,
    pub input_modalities: Option<Vec<String>>,
    pub reasoning_efforts: Option<Vec<String>>,
    pub default_reasoning_effort: Option<String>,
}

/// Makes these enums accept their words in any letter case, and with spaces around them. That is
/// the trait's doing: `Enum::deserialize` names the strict function that serde derives.
macro_rules! keywords {
    ($($name:ident),*) => {$(
        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                let word = String::deserialize(input)?.trim().to_lowercase();
                Self::deserialize(word.into_deserializer())
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
                Self::serialize(self, output)
            }
        }
    )*};
}

keywords!(Transport, UpdateMode, PermissionMode, RetryMode, Reach, LoginMethod);

/// The sessions that get a feature.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(remote = "Self", rename_all = "kebab-case")]
pub enum Reach {
    Codex,
    All,
    Off,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ContextWindow {
    Default,
    Max,
    #[serde(untagged)]
    Tokens(u64),
}

impl<'de> Deserialize<'de> for ContextWindow {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        /// DSH's own prompt and tools take half of this. A smaller number was meant as thousands.
        const LEAST: u64 = 16_000;
        let value = serde_json::Value::deserialize(input)?;
        let word = value.as_str().map_or(value.to_string(), |it| it.trim().to_lowercase());
        match (word.as_str(), word.parse()) {
            ("default", _) => Ok(Self::Default),
            ("max", _) => Ok(Self::Max),
            (_, Ok(tokens @ LEAST..)) => Ok(Self::Tokens(tokens)),
            _ => Err(refusal::<D>(text!("expected-window", least = LEAST))),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LoginSettings {
    /// `chatgpt` or `api`. A login of the other kind counts as none, and cannot be made.
    #[cfg_attr(test, schemars(with = "String"))]
    pub method: Option<LoginMethod>,
    /// The id of a ChatGPT workspace. A login to another counts as none, and cannot be made.
    pub workspace: Option<String>,
}

/// Spelt as Codex's `forced_login_method`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(remote = "Self", rename_all = "kebab-case")]
pub enum LoginMethod {
    Chatgpt,
    Api,
}

/// How Codex reaches its built-in provider.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(remote = "Self", rename_all = "kebab-case")]
pub enum Transport {
    /// WebSockets, and HTTP once they have failed.
    Auto,
    Http,
}

/// What the sidecar does about a new release.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(remote = "Self", rename_all = "kebab-case")]
pub enum UpdateMode {
    Notify,
    Auto,
    Off,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RelaySettings {
    /// `false` removes the provider "Codex (native)".
    pub enabled: bool,
    /// `false` keeps that provider from ever running without a sandbox.
    pub allow_bypass: bool,
    /// Or `never`, `approve-for-me`, `dangerously-bypass-approvals-and-sandbox`; see
    /// [Codex (native)](codex-native.md).
    #[cfg_attr(test, schemars(with = "String"))]
    pub permission_mode: PermissionMode,
}

impl Default for RelaySettings {
    fn default() -> Self {
        Self { enabled: true, allow_bypass: true, permission_mode: PermissionMode::Inherit }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(remote = "Self", rename_all = "kebab-case")]
pub enum PermissionMode {
    #[default]
    Inherit,
    Never,
    ApproveForMe,
    DangerouslyBypassApprovalsAndSandbox,
}

/// Spelt as in DSH's own providers, with DSH's defaults.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct RetryPolicy {
    pub mode: RetryMode,
    pub max_retries: u32,
    pub retryable_codes: Vec<String>,
    #[serde(deserialize_with = "backoff")]
    pub backoff: Backoff,
}

impl Default for RetryPolicy {
    fn default() -> Self {
        let codes = ["EMPTY_RESPONSE", "RATE_LIMIT", "SERVER", "TIMEOUT", "TRANSPORT"];
        Self {
            mode: RetryMode::Normal,
            max_retries: 5,
            retryable_codes: codes.map(String::from).into(),
            backoff: Backoff::default(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(remote = "Self", rename_all = "kebab-case")]
pub enum RetryMode {
    Normal,
    Always,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Backoff {
    pub initial_delay_ms: u32,
    pub max_delay_ms: u32,
    pub jitter_ratio: f64,
}

impl Default for Backoff {
    fn default() -> Self {
        Self { initial_delay_ms: 500, max_delay_ms: 10_000, jitter_ratio: 0.1 }
    }
}

fn checked<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    source: D,
    expected: Text,
    holds: impl Fn(&T) -> bool,
) -> Result<T, D::Error> {
    let value = T::deserialize(source)?;
    if holds(&value) { Ok(value) } else { Err(refusal::<D>(expected)) }
}

/// Serde carries only a string, so `layer::expectation` reads the text back from JSON.
fn refusal<'de, D: Deserializer<'de>>(expected: Text) -> D::Error {
    D::Error::custom(json!(expected))
}

fn is_plain_name(name: &str) -> bool {
    !name.is_empty()
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

fn provider_id<'de, D: Deserializer<'de>>(source: D) -> Result<String, D::Error> {
    let expected = text!("expected-provider");
    checked(source, expected, |id: &String| is_plain_name(id) && id != RELAY_PROVIDER)
}

fn preset_id<'de, D: Deserializer<'de>>(source: D) -> Result<String, D::Error> {
    // DSH 0.1 ignores a preset whose folder has any other name.
    checked(source, text!("expected-preset"), |id: &String| {
        is_plain_name(id) && !id.starts_with('-') && !id.contains('_') && *id == id.to_lowercase()
    })
}

fn feature_names<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<String>, D::Error> {
    checked(source, text!("expected-features"), |names: &Vec<String>| {
        names.iter().all(|name| is_plain_name(name))
    })
}

fn model_list<'de, D: Deserializer<'de>>(source: D) -> Result<Option<Vec<ModelSetting>>, D::Error> {
    let expected = text!("expected-models");
    let list = checked(source, expected, |models: &Vec<ModelSetting>| {
        let mut ids = HashSet::new();
        !models.is_empty()
            && models.iter().all(|model| !model.id.is_empty() && ids.insert(&model.id))
    });
    list.map(Some)
}

fn proxy_address<'de, D: Deserializer<'de>>(source: D) -> Result<Option<String>, D::Error> {
    let proxy: Result<Proxy, _> = String::deserialize(source)?.parse();
    proxy.map(|proxy| Some(proxy.address())).map_err(|error| refusal::<D>(error.text()))
}

fn backoff<'de, D: Deserializer<'de>>(source: D) -> Result<Backoff, D::Error> {
    let expected = text!("expected-backoff");
    checked(source, expected, |backoff: &Backoff| {
        (1..=backoff.max_delay_ms).contains(&backoff.initial_delay_ms)
            && (0.0..=1.0).contains(&backoff.jitter_ratio)
    })
}
