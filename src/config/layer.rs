//! Settings as one source gives them, and why it may be refused.

use serde_json::{Map, Value};

use super::settings::Settings;
use crate::error::{Error, Result};
use crate::text::{Text, text};
/// Some settings, by their names in the manual.
pub type Layer = Map<String, Value>;

/// Checks one layer by itself, so that the error names both the key and where it was set.
pub fn validate(origin: Text, layer: &Layer) -> Result<Settings> {
    let mut present = Layer::new();
    merge(&mut present, layer);
    serde_path_to_error::deserialize(Value::Object(present)).map_err(|error| Error::BadSetting {
        key: error.path().to_string(),
        origin,
        cause: expectation(&error.inner().to_string()),
    })
}

pub fn is_valid(layer: &Layer) -> bool {
    validate(Text::verbatim(""), layer).is_ok()
}

/// Objects merge key by key, and `null` removes.
pub fn merge(target: &mut Layer, patch: &Layer) {
    let mut merged = Value::Object(std::mem::take(target));
    json_patch::merge(&mut merged, &Value::Object(patch.clone()));
    if let Value::Object(merged) = merged {
        *target = merged;
    }
}

/// Serde's complaint as a text of ours. It leaves out the value, which may be a secret.
pub fn expectation(complaint: &str) -> Text {
    if let Ok(own_rule) = serde_json::from_str(complaint) {
        return own_rule;
    }
    let (_, expected) = complaint.rsplit_once("expected ").unwrap_or(("", complaint));
    let quoted = expected.split('`').skip(1).step_by(2);
    let choices: Vec<_> = quoted.map(|word| format!("`{word}`")).collect();
    match expected {
        _ if complaint.starts_with("unknown field") => text!("unknown-key", choices),
        _ if complaint.starts_with("missing field") => text!("missing-key", choices),
        _ if complaint.starts_with("unknown variant") => text!("expected-choice", choices),
        "a boolean" => text!("expected-flag"),
        "a string" | "path string" => text!("expected-text"),
        "a sequence" => text!("expected-list"),
        "f64" => text!("expected-number"),
        "u32" => text!("expected-count"),
        "a nonzero u32" | "a nonzero u64" => text!("expected-positive"),
        _ if expected == "a map" || expected.starts_with("struct") => text!("expected-mapping"),
        _ => Text::verbatim(complaint),
    }
}

/// The patch for a key such as `relay.enabled`.
pub fn patch_of(key: &str, value: Value) -> Layer {
    Layer::from_iter([match key.split_once('.') {
        Some((outer, inner)) => (outer.to_owned(), patch_of(inner, value).into()),
        None => (key.to_owned(), value),
    }])
}

pub fn pointer(key: &str) -> String {
    format!("/{}", key.replace('.', "/"))
}

/// A `null` counts: in the policy it fixes the default, also for all the keys below it.
pub fn is_set_in(key: &str, layer: &Layer) -> bool {
    let (outer, rest) =
        key.split_once('.').map_or((key, None), |(outer, rest)| (outer, Some(rest)));
    match (layer.get(outer), rest) {
        (Some(Value::Object(table)), Some(rest)) => is_set_in(rest, table),
        (fixed, _) => fixed.is_some(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::text::Language;

    fn layer(value: Value) -> Layer {
        serde_json::from_value(value).unwrap()
    }

    #[test]
    fn a_keyword_may_have_any_letter_case() {
        let settings = validate(
            Text::verbatim("a test"),
            &layer(json!({"transport": " HTTP", "update": "Off"})),
        );
        let settings = json!(settings.unwrap());
        assert_eq!([&settings["transport"], &settings["update"]], ["http", "off"]);
    }

    #[test]
    fn a_bad_value_names_its_key() {
        for (bad, key) in [
            (json!({"timeoutMs": "long"}), "`timeoutMs`"),
            (json!({"timeoutMs": 0}), "`timeoutMs`"),
            (json!({"relay": {"permissionMode": {"never": null}}}), "`relay.permissionMode`"),
            (json!({"timeoutMS": 5}), "`timeoutMS`"),
            (json!({"provider": "codex-relay"}), "`provider`"),
            (json!({"preset": "../x"}), "`preset`"),
            (json!({"proxy": "ftp://proxy.example"}), "`proxy`"),
            (json!({"models": [{"id": "a"}, {"id": "a"}]}), "`models`"),
            (json!({"models": [{"id": "a", "contextWindow": 0}]}), "`models[0].contextWindow`"),
            (json!({"disabledFeatures": ["a=true"]}), "`disabledFeatures`"),
            (json!({"relay": {"permissionMode": "yes"}}), "`relay.permissionMode`"),
            (json!({"retryPolicy": {"backoff": {"jitterRatio": 2}}}), "`retryPolicy.backoff`"),
        ] {
            let error = validate(Text::verbatim("a test"), &layer(bad)).unwrap_err();
            assert!(error.to_string().contains(key), "{error}");
            let chinese = error.text().render(Language::Chinese);
            assert!(chinese.contains(key) && !chinese.contains("expected"), "{chinese}");
        }
    }

    #[test]
    fn a_proxy_without_a_scheme_means_http() {
        let settings = validate(Text::verbatim(""), &layer(json!({"proxy": "127.0.0.1:7890"})));
        assert_eq!(settings.unwrap().proxy.unwrap(), "http://127.0.0.1:7890");
    }
}
