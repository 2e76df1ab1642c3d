//! What Codex's report of a failed model request means.

use serde_json::Value;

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
        of_request(&kind, status, &said)
    }
}

/// The failure of a request that Codex made, from its kind and status where it gives them.
pub fn of_request(kind: &str, status: Option<u16>, said: &str) -> Error {
    let text = said.to_lowercase();
    let status = status.or_else(|| status_in(&text));
    Error::Turn {
        trouble: classify(kind, status, &text),
        said: plain_words(said),
        status,
        retry_after_ms: retry_delay_in(&text),
    }
}

/// Codex quotes a server's whole answer. This keeps the sentence in it, and drops JSON, HTML and
/// the address, which may hold a gateway's key.
pub fn plain_words(said: &str) -> String {
    let said = said.split(", url: ").next().unwrap_or(said);
    let starts =
        ["{\"", "{}", "{ ", "{\n", "{\r", "[{", "Some(\"", "<!DOCTYPE", "<!doctype", "<html"];
    let Some(start) = starts.iter().filter_map(|it| said.find(it)).min() else {
        return said.into();
    };
    let (before, body) = said.split_at(start);
    let first_value =
        |text: &str| serde_json::Deserializer::from_str(text).into_iter::<Value>().next()?.ok();
    let sentence = match first_value(body.trim_start_matches("Some(")) {
        Some(Value::String(quoted)) => Some(plain_words(&quoted)),
        body => body.and_then(|body| {
            let places = [
                "/error/message",
                "/detail/message",
                "/detail",
                "/message",
                "/error_description",
                "/error",
                "/error/code",
            ];
            places.iter().find_map(|it| body.pointer(it)?.as_str()).map(plain_words)
        }),
    };
    let before =
        before.split("; content-type=").next().unwrap_or(before).trim_end_matches([':', ' ']);
    let parts = [before, sentence.as_deref().unwrap_or_default()];
    Vec::from_iter(parts.into_iter().filter(|it| !it.is_empty())).join(": ")
}

/// What a broken connection is called. After the same opening words, anything else is the
/// backend's own error.
const CONNECTION_WORDS: [&str; 16] = [
    "websocket",
    "stream closed",
    "error sending request",
    "connect",
    "io error",
    "timed out",
    "timeout",
    "decoding",
    "transport",
    "network",
    "eof",
    "tls",
    "certificate",
    "proxy",
    "dns",
    "handshake",
];

/// Codex 0.147 calls most failures `other`, so the text is consulted too.
fn classify(kind: &str, status: Option<u16>, text: &str) -> Trouble {
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    let (answer, address) = text.split_once(", url: ").unwrap_or((text, ""));
    let cut_by = text.split_once("stream disconnected before completion: ").map(|(_, cause)| cause);
    // OpenAI answers an outage with a bare 404. On a WebSocket, that comes with no address.
    let is_from_openai = address.contains("/backend-api/")
        || address.contains("//api.openai.com/")
        || (address.is_empty() && text.contains("unexpected status"));
    match (kind, status) {
        ("contextWindowExceeded", _) => Trouble::ContextFull,
        ("usageLimitExceeded" | "sessionBudgetExceeded", _) | (_, Some(402)) => Trouble::Quota,
        _ if kind.ends_with("SpendLimitExceeded") => Trouble::Quota,
        _ if mentions(&["usage_limit_reached", "insufficient_quota"]) => Trouble::Quota,
        _ if mentions(&["context_length_exceeded"]) => Trouble::ContextFull,
        _ if mentions(&["newer version of codex"]) => Trouble::CodexTooOld,
        _ if mentions(&["encrypted_content", "encrypted content", "'rs_"]) => {
            Trouble::ReasoningRefused
        }
        _ if mentions(&["reasoning.summary", "reasoning summar"]) => Trouble::SummaryRefused,
        _ if mentions(&["reason: max_output_tokens"]) => Trouble::OutputLimit,
        _ if mentions(&["incomplete response"]) => Trouble::Other,
        ("unauthorized", _) | (_, Some(401)) => Trouble::BadCredential,
        _ if mentions(&["could not be refreshed"]) => Trouble::BadCredential,
        _ if mentions(&["workspace routing discovery"]) => Trouble::AccountCheck,
        ("modelNotFound", _) => Trouble::NoSuchModel,
        _ if mentions(&["model is not supported", "model_not_found"]) => Trouble::NoSuchModel,
        (_, Some(404)) if answer.contains("model") => Trouble::NoSuchModel,
        (_, Some(404)) if is_from_openai => Trouble::Server,
        (_, Some(404 | 405)) => Trouble::NoEndpoint,
        ("rateLimitExceeded", _) | (_, Some(429)) => Trouble::RateLimit,
        _ if mentions(&["rate limit", "rate_limit"]) => Trouble::RateLimit,
        ("internalServerError" | "serverOverloaded" | "flexUnavailable", _) => Trouble::Server,
        _ if mentions(&["capacity"]) => Trouble::Server,
        (_, Some(500..)) => Trouble::Server,
        (_, Some(408)) => Trouble::Timeout,
        (_, Some(400..)) => Trouble::Other,
        _ if cut_by.is_some_and(|cause| !CONNECTION_WORDS.iter().any(|it| cause.contains(it))) => {
            Trouble::Server
        }
        ("httpConnectionFailed", _) => Trouble::Transport,
        // Every retry notice is of such a kind, whatever its cause.
        _ if kind.starts_with("response") && !mentions(&CONNECTION_WORDS) => Trouble::Server,
        _ if kind.starts_with("response") => Trouble::Transport,
        _ if mentions(&["stream disconnected", "error sending request", "connection failed"]) => {
            Trouble::Transport
        }
        _ => Trouble::Other,
    }
}

fn status_in(text: &str) -> Option<u16> {
    let openings = ["unexpected status ", "last status: ", "http ", " failed: "];
    openings.iter().find_map(|it| text.split_once(it)?.1.get(..3)?.parse().ok())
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
    fn a_servers_answer_is_cut_down_to_its_sentence() {
        for (said, shown) in [
            (r#"{"detail":"No such model."}"#, "No such model."),
            (r#"unexpected status 502: {"a":[1]}, url: https://x/KEY"#, "unexpected status 502"),
            (r#"unexpected status 502: {"error":{"mess"#, "unexpected status 502"),
            ("status 403: <!DOCTYPE html><p>blocked", "status 403"),
            (r#"http 429: Some("{\"error\":{\"message\":\"Limit\"}}")"#, "http 429: Limit"),
            (r#"401; content-type=a/b; body={"error":"revoked"}"#, "401: revoked"),
            ("use {name} here", "use {name} here"),
        ] {
            assert_eq!(plain_words(said), shown);
        }
    }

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
