//! Failures as DSH understands them. The code decides what DSH does next: repeat the step,
//! compact and repeat, or end the turn.

use std::time::Duration;

use serde::Serialize;
use serde_json::Value;

use crate::codex::app_server::ServerError;
use crate::error::{Error, Exit};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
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
    CodexTooOld,
    CodexUnavailable,
    CodexError,
    ContainmentBreach,
    CodexManaged,
    /// On the relay route, a failure after Codex has acted.
    CodexInterrupted,
    CodexAllowRules,
    RelayOff,
    // The session route deals with these two itself.
    ReasoningRefused,
    OutputLimit,
}

impl Code {
    pub fn repeats_the_step(self) -> bool {
        use Code::*;
        matches!(
            self,
            EmptyResponse | RateLimit | Server | Timeout | Transport | ContextWindowExceeded
        )
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub code: Code,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider_retry_after_ms: Option<u64>,
}

impl Failure {
    /// Adds what to do, in both languages: the host half is not told which one the page shows.
    pub fn new(code: Code, cause: impl Into<String>) -> Self {
        let mut message = cause.into();
        if let Some([english, chinese]) = advice(code) {
            message = format!("{}. {english} {chinese}", message.trim_end_matches('.'));
        }
        Self { code, message, status: None, provider_retry_after_ms: None }
    }

    pub fn silence(limit: Duration) -> Self {
        Self::new(
            Code::Timeout,
            format!("Codex sent nothing for {} ms (`timeoutMs`).", limit.as_millis()),
        )
    }

    /// From the `error` of an `error` notification or of a failed turn.
    pub fn from_codex(error: &Value) -> Self {
        // A retry notice says only "Reconnecting…" and has the cause in its details.
        let message = error["message"].as_str().unwrap_or("Codex reported a failure");
        let cause = match error["additionalDetails"].as_str() {
            Some(details) if message.starts_with("Reconnecting") => details.to_owned(),
            Some(details) => format!("{message}: {details}"),
            None => message.to_owned(),
        };
        let info = &error["codexErrorInfo"];
        let detailed = info.as_object().and_then(|info| info.iter().next());
        let kind = detailed.map(|(kind, _)| kind.as_str()).or(info.as_str()).unwrap_or_default();
        let text = cause.to_lowercase();
        let status = detailed
            .and_then(|(_, details)| details["httpStatusCode"].as_u64()?.try_into().ok())
            .or_else(|| status_in(&text));
        Self {
            status,
            provider_retry_after_ms: retry_delay_in(&text),
            ..Self::new(classify(kind, status, &text), cause)
        }
    }
}

fn advice(code: Code) -> Option<[&'static str; 2]> {
    Some(match code {
        Code::MissingCredential | Code::InvalidCredential => [
            "Sign in under Settings > Models, or run `dsh-codex-setup login`.",
            "请在“设置 > 模型”中登录，或运行 `dsh-codex-setup login`。",
        ],
        Code::CodexQuota => [
            "Wait for the quota to reset, or choose another provider.",
            "请等待额度重置，或改用其他提供方。",
        ],
        Code::CodexTooOld => [
            "Run `dsh-codex-setup update`, or choose another model.",
            "请运行 `dsh-codex-setup update`，或改用其他模型。",
        ],
        Code::CodexInterrupted => [
            "Codex had already acted, so the step was not repeated: send a message to go on.",
            "Codex 已执行过操作，因此未自动重试：发送消息即可继续。",
        ],
        Code::CodexAllowRules => [
            "Allow it if you are asked, remove those rules, or use the provider \"Codex\".",
            "请在询问时允许、删除这些规则，或改用提供方“Codex”。",
        ],
        Code::CodexManaged => [
            "Ask your administrator to change it, or choose another provider.",
            "请联系管理员修改该设置，或改用其他提供方。",
        ],
        Code::RelayOff => ["Choose another provider.", "请改用其他提供方。"],
        Code::ModelNotFound => ["Choose another model.", "请改用其他模型。"],
        Code::InvalidSettings => ["Correct or remove that setting.", "请修正或删除该设置。"],
        Code::CodexUnavailable | Code::ContainmentBreach => {
            ["Run `dsh-codex-setup doctor`.", "请运行 `dsh-codex-setup doctor`。"]
        }
        _ => return None,
    })
}

/// Codex 0.147 calls most failures `other`, so the text is consulted too.
fn classify(kind: &str, status: Option<u16>, text: &str) -> Code {
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    match (kind, status) {
        ("contextWindowExceeded", _) => Code::ContextWindowExceeded,
        ("usageLimitExceeded" | "sessionBudgetExceeded", _) | (_, Some(402)) => Code::CodexQuota,
        _ if kind.ends_with("SpendLimitExceeded") => Code::CodexQuota,
        _ if mentions(&["context_length_exceeded"]) => Code::ContextWindowExceeded,
        _ if mentions(&["newer version of codex"]) => Code::CodexTooOld,
        _ if mentions(&["encrypted_content", "encrypted content", "'rs_"]) => {
            Code::ReasoningRefused
        }
        _ if mentions(&["reason: max_output_tokens"]) => Code::OutputLimit,
        _ if mentions(&["incomplete response"]) => Code::CodexError,
        ("unauthorized", _) | (_, Some(401)) => Code::InvalidCredential,
        ("modelNotFound", _) | (_, Some(404)) => Code::ModelNotFound,
        ("rateLimitExceeded", _) | (_, Some(429)) => Code::RateLimit,
        _ if mentions(&["rate limit", "rate_limit"]) => Code::RateLimit,
        ("internalServerError" | "serverOverloaded" | "flexUnavailable", _) => Code::Server,
        (_, Some(500..)) => Code::Server,
        (_, Some(408)) => Code::Timeout,
        (_, Some(400..)) => Code::CodexError,
        ("httpConnectionFailed", _) => Code::Transport,
        _ if kind.starts_with("response") => Code::Transport,
        _ if mentions(&["stream disconnected", "error sending request", "connection failed"]) => {
            Code::Transport
        }
        _ => Code::CodexError,
    }
}

fn status_in(text: &str) -> Option<u16> {
    let (_, rest) = text.split_once("unexpected status ").or(text.split_once("last status: "))?;
    rest.get(..3)?.parse().ok()
}

/// The delay in "try again in 1.5s" or "try again in 20ms".
fn retry_delay_in(text: &str) -> Option<u64> {
    let (_, rest) = text.split_once("try again in ")?;
    let (number, unit) =
        rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit() && letter != '.')?);
    let scale = match unit.trim_start() {
        unit if unit.starts_with("ms") => 1.0,
        unit if unit.starts_with('s') => 1000.0,
        _ => return None,
    };
    Some((number.parse::<f64>().ok()? * scale) as u64).filter(|delay| *delay > 0)
}

impl From<ServerError> for Failure {
    fn from(error: ServerError) -> Self {
        let code = match error {
            ServerError::Start(_) | ServerError::Refused(_) => Code::CodexUnavailable,
            ServerError::Exited(_) => Code::Transport,
            ServerError::TimedOut(_) => Code::Timeout,
            ServerError::Overflow => Code::RequestTooLarge,
            ServerError::SignedOut => Code::MissingCredential,
            ServerError::Uncontained(_) => Code::ContainmentBreach,
            ServerError::Managed(_) => Code::CodexManaged,
        };
        Self::new(code, error.to_string())
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let code =
            if error.exit == Exit::Usage { Code::InvalidSettings } else { Code::CodexUnavailable };
        Self::new(code, error.message)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_retry_notice_is_judged_by_its_cause() {
        let notice = |details| {
            Failure::from_codex(&json!({
                "message": "Reconnecting... 1/5",
                "codexErrorInfo": {"responseStreamDisconnected": {"httpStatusCode": null}},
                "additionalDetails": details,
            }))
        };
        let limited = notice("Rate limit reached. Please try again in 1.5s.");
        assert_eq!((limited.code, limited.provider_retry_after_ms), (Code::RateLimit, Some(1500)));
        let refused = notice("unexpected status 401 Unauthorized: bad key");
        assert_eq!((refused.code, refused.status), (Code::InvalidCredential, Some(401)));
        assert_eq!(notice("unexpected status 403 Forbidden: region").code, Code::CodexError);
        assert_eq!(notice("websocket closed").code, Code::Transport);
    }
}
