//! Errors as DSH understands them. The code decides what DSH does next: repeat the step,
//! compact and repeat, or end the turn.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::{Error, Trouble};
use crate::text::{Language, Text, text};
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    // DSH repeats the step after these five.
    EmptyResponse,
    RateLimit,
    Server,
    Timeout,
    Transport,
    // DSH compacts, then repeats the step.
    ContextWindowExceeded,
    // The rest end the turn.
    /// Not `QUOTA`, for which DSH shows a sentence of its own in place of the reset time.
    CodexQuota,
    MissingCredential,
    InvalidCredential,
    InvalidSettings,
    InvalidRequest,
    RequestTooLarge,
    ModelNotFound,
    NoEndpoint,
    /// Search or images, where the provider, the plan or a setting has none.
    NotOffered,
    CodexTooOld,
    CodexUnavailable,
    /// After an install by name.
    CodexFetching,
    CodexError,
    ContainmentBreach,
    CodexManaged,
    /// On the relay route, a failure after Codex has acted.
    CodexInterrupted,
    CodexAllowRules,
    RelayOff,
    ReasoningRefused,
    OutputLimit,
}

impl Code {
    pub fn of(error: &Error) -> Self {
        use Error::*;
        match error {
            Turn { trouble, .. } => match trouble {
                Trouble::BadCredential => Self::InvalidCredential,
                Trouble::CodexTooOld => Self::CodexTooOld,
                Trouble::ContextFull => Self::ContextWindowExceeded,
                Trouble::NoSuchModel => Self::ModelNotFound,
                Trouble::OutputLimit => Self::OutputLimit,
                Trouble::Quota => Self::CodexQuota,
                Trouble::RateLimit => Self::RateLimit,
                Trouble::ReasoningRefused => Self::ReasoningRefused,
                Trouble::Server | Trouble::SummaryRefused => Self::Server,
                Trouble::NoEndpoint => Self::NoEndpoint,
                Trouble::Timeout => Self::Timeout,
                Trouble::Transport | Trouble::AccountCheck => Self::Transport,
                Trouble::Other => Self::CodexError,
            },
            EmptyResponse => Self::EmptyResponse,
            CodexTimedOut { .. } | Silence { .. } => Self::Timeout,
            CodexExited { .. }
            | TurnInterrupted
            | ResultNotAskedFor
            | SidecarRestarted
            | WebSocketStalled => Self::Transport,
            SignedOut => Self::MissingCredential,
            SettingsNotJson { .. }
            | SettingsTooNew { .. }
            | SettingsFormatOdd { .. }
            | BadSetting { .. }
            | RowNotMapping
            | AccountsDamaged { .. }
            | NoSuchAccount { .. }
            | NoSuchCommand { .. }
            | PolicyUnreadable { .. }
            | PolicyTooLarge { .. }
            | PolicyEncoding { .. }
            | PolicyNotToml { .. }
            | BadPolicyKey { .. }
            | BadMachinePolicy { .. }
            | PolicyUnprotected { .. } => Self::InvalidSettings,
            HelloMissing
            | UnknownMethod { .. }
            | MalformedRequest { .. }
            | SessionFolderGone { .. }
            | NotForThePage { .. }
            | BadAccountName { .. }
            | AccountExists { .. }
            | AccountInUse { .. }
            | AccountIsShared
            | LockedByPolicy { .. }
            | BypassOnlyInFile { .. } => Self::InvalidRequest,
            RequestTooLarge { .. } | CodexOverflow { .. } => Self::RequestTooLarge,
            AccountRefused { .. }
            | SignInFailed { .. }
            | SignInUnreachable { .. }
            | ToolNotUsed { .. } => Self::CodexError,
            Uncontained { .. } | Breach { .. } => Self::ContainmentBreach,
            Managed { .. } => Self::CodexManaged,
            FailedAfterActing { .. } => Self::CodexInterrupted,
            AllowRules { .. } => Self::CodexAllowRules,
            RelayOff => Self::RelayOff,
            CodexBeingFetched => Self::CodexFetching,
            SearchNotOffered | ImagesNotOffered => Self::NotOffered,
            _ => Self::CodexUnavailable,
        }
    }

    pub fn repeats_the_step(self) -> bool {
        use Code::*;
        matches!(
            self,
            EmptyResponse | RateLimit | Server | Timeout | Transport | ContextWindowExceeded
        )
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub code: Code,
    #[serde(flatten)]
    pub words: Words,
    /// The typed error, for a reader that is this program.
    #[serde(default)]
    cause: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider_retry_after_ms: Option<u64>,
}

/// A cause and its advice in each language. The plugin shows one, since it knows the user's.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Words {
    message: String,
    #[serde(default)]
    translations: BTreeMap<String, String>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let (status, provider_retry_after_ms) = match error {
            Error::Turn { status, retry_after_ms, .. } => (status, retry_after_ms),
            _ => (None, None),
        };
        let words = Words::of(&error.text(), error.hint().as_ref());
        Self { code: Code::of(&error), words, cause: json!(error), status, provider_retry_after_ms }
    }
}

impl From<Failure> for Error {
    fn from(Failure { cause, words, .. }: Failure) -> Self {
        serde_json::from_value(cause).unwrap_or(Self::OfAnotherRelease {
            exit: None,
            message: words.message,
            advice: None,
        })
    }
}

impl Words {
    pub fn of(cause: &Text, hint: Option<&Text>) -> Self {
        let say = |language| {
            let cause = cause.render(language);
            let Some(hint) = hint else { return cause };
            let mut hint = hint.render(language);
            if let Some(first) = hint.get_mut(..1) {
                first.make_ascii_uppercase();
            }
            text!("cause-and-hint", hint, cause = cause.trim_end_matches('.')).render(language)
        };
        Self {
            message: say(Language::English),
            translations: [("zh".into(), say(Language::Chinese))].into(),
        }
    }
}
