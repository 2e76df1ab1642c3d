//! What Codex's report of a failed model request means.

use super::messages::events::{ErrorInfo, TurnError};
use crate::error::{Error, Trouble};
impl From<TurnError> for Error {
    fn from(TurnError { message, additional_details, codex_error_info }: TurnError) -> Self {
        let said = match additional_details {
            // A retry notice has the cause only in its details.
            Some(details) if message.starts_with("Reconnecting") => details,
            Some(details) => format!("{message}: {details}"),
            None => message,
        };
        let (kind, status) = match codex_error_info {
            Some(ErrorInfo::Plain(kind)) => (kind, None),
            Some(ErrorInfo::Detailed(info)) => info
                .into_iter()
                .next()
                .map_or_else(Default::default, |(kind, it)| (kind, it.http_status_code)),
            None => Default::default(),
        };
        let text = said.to_lowercase();
        let status = status.or_else(|| status_in(&text));
        Self::Turn {
            trouble: classify(&kind, status, &text),
            said,
            status,
            retry_after_ms: retry_delay_in(&text),
        }
    }
}

/// Codex 0.147 calls most failures `other`, so the text is consulted too.
fn classify(kind: &str, status: Option<u16>, text: &str) -> Trouble {
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    match (kind, status) {
        ("contextWindowExceeded", _) => Trouble::ContextFull,
        ("usageLimitExceeded" | "sessionBudgetExceeded", _) | (_, Some(402)) => Trouble::Quota,
        _ if kind.ends_with("SpendLimitExceeded") => Trouble::Quota,
        _ if mentions(&["context_length_exceeded"]) => Trouble::ContextFull,
        _ if mentions(&["newer version of codex"]) => Trouble::CodexTooOld,
        _ if mentions(&["encrypted_content", "encrypted content", "'rs_"]) => {
            Trouble::ReasoningRefused
        }
        _ if mentions(&["reason: max_output_tokens"]) => Trouble::OutputLimit,
        _ if mentions(&["incomplete response"]) => Trouble::Other,
        ("unauthorized", _) | (_, Some(401)) => Trouble::BadCredential,
        ("modelNotFound", _) | (_, Some(404)) => Trouble::NoSuchModel,
        ("rateLimitExceeded", _) | (_, Some(429)) => Trouble::RateLimit,
        _ if mentions(&["rate limit", "rate_limit"]) => Trouble::RateLimit,
        ("internalServerError" | "serverOverloaded" | "flexUnavailable", _) => Trouble::Server,
        (_, Some(500..)) => Trouble::Server,
        (_, Some(408)) => Trouble::Timeout,
        (_, Some(400..)) => Trouble::Other,
        ("httpConnectionFailed", _) => Trouble::Transport,
        _ if kind.starts_with("response") => Trouble::Transport,
        _ if mentions(&["stream disconnected", "error sending request", "connection failed"]) => {
            Trouble::Transport
        }
        _ => Trouble::Other,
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::wire::failure::{Code, Failure};

    #[test]
    fn a_retry_notice_is_judged_by_its_cause() {
        let notice = |details| {
            let error = json!({
                "message": "Reconnecting... 1/5",
                "codexErrorInfo": {"responseStreamDisconnected": {"httpStatusCode": null}},
                "additionalDetails": details,
            });
            Failure::from(Error::from(serde_json::from_value::<TurnError>(error).unwrap()))
        };
        let limited = notice("Rate limit reached. Please try again in 1.5s.");
        assert_eq!((limited.code, limited.provider_retry_after_ms), (Code::RateLimit, Some(1500)));
        let refused = notice("unexpected status 401 Unauthorized: bad key");
        assert_eq!((refused.code, refused.status), (Code::InvalidCredential, Some(401)));
        assert_eq!(notice("unexpected status 403 Forbidden: region").code, Code::CodexError);
        assert_eq!(notice("websocket closed").code, Code::Transport);
    }
}
