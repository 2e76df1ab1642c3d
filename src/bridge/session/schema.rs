//! Makes any JSON Schema fit Codex and the Responses API, without losing what it tells the model.
//!
//! Codex keeps only a few keywords, refuses some valid forms, and strips every description from a
//! large schema. The API refuses anything but a plain object at the top. What cannot stay in the
//! schema moves into descriptions; DSH still checks each call against the original.

use serde_json::{Map, Value, json};

/// Codex starts stripping at about 5,000 bytes.
const KEPT_WHOLE_BYTES: usize = 4000;

/// Codex reads our request with a limit on nesting.
const MAX_DEPTH: usize = 16;

const TYPES: [&str; 7] = ["array", "boolean", "integer", "null", "number", "object", "string"];
const COMBINATORS: [&str; 3] = ["anyOf", "oneOf", "allOf"];

/// The schema to send, and whether the tool's description must spell out the original.
pub fn adapt(original: &Value) -> (Value, bool) {
    let mut adapter = Adapter { root: original, lost: false };
    let top = adapter.flatten_top();
    let mut schema = adapter.node(&top, 0);
    if schema.to_string().len() > KEPT_WHOLE_BYTES {
        adapter.lost = true;
        remove_descriptions(&mut schema);
    }
    (schema, adapter.lost)
}

struct Adapter<'a> {
    root: &'a Value,
    lost: bool,
}

impl<'a> Adapter<'a> {
    /// One object with the properties of every alternative.
    fn flatten_top(&mut self) -> Value {
        let mut top = self.root.as_object().cloned().unwrap_or_default();
        let mut properties =
            top.get("properties").and_then(Value::as_object).cloned().unwrap_or_default();
        let listed = COMBINATORS.iter().filter_map(|key| self.root[key].as_array()).flatten();
        for branch in listed.chain([self.root]).map(|branch| self.target(branch).unwrap_or(branch))
        {
            for (name, schema) in branch["properties"].as_object().into_iter().flatten() {
                match properties.entry(name).or_insert_with(|| schema.clone()) {
                    known if known == schema => {}
                    known => match known.get_mut("anyOf").and_then(Value::as_array_mut) {
                        Some(alternatives) => alternatives.push(schema.clone()),
                        None => *known = json!({"anyOf": [known.take(), schema]}),
                    },
                }
            }
        }
        for key in COMBINATORS.into_iter().chain(["$ref", "enum", "const", "not"]) {
            self.lost |= top.shift_remove(key).is_some();
        }
        top.insert("type".into(), "object".into());
        top.insert("properties".into(), properties.into());
        top.into()
    }

    fn node(&mut self, schema: &Value, depth: usize) -> Value {
        let Some(keywords) = schema.as_object().filter(|_| depth <= MAX_DEPTH) else {
            self.lost |= *schema != true;
            return json!({});
        };
        let (mut kept, mut notes) = (Map::new(), Vec::new());
        for (key, value) in keywords {
            match self.keyword(key, value, depth + 1) {
                Some(value) => drop(kept.insert(key.clone(), value)),
                None if matches!(key.as_str(), "$schema" | "$id" | "$comment" | "title") => {}
                None if value.is_object() || value.is_array() => self.lost = true,
                None => notes.push(format!("{key}: {value}")),
            }
        }
        if !notes.is_empty() {
            let description = schema["description"].as_str().unwrap_or_default();
            let noted = format!("{description} ({})", notes.join(", "));
            kept.insert("description".into(), noted.trim_start().into());
        }
        let is_array = |kind: &Value| {
            kind == "array" || kind.as_array().is_some_and(|all| all.contains(&json!("array")))
        };
        if kept.get("type").is_some_and(is_array) {
            // Codex would claim that the items are strings.
            kept.entry("items").or_insert(json!({}));
        }
        // Codex empties a schema that has nothing but a description.
        self.lost |= kept.len() == 1 && kept.contains_key("description");
        kept.into()
    }

    /// The keyword's value if Codex passes it on, in this form.
    fn keyword(&mut self, key: &str, value: &Value, depth: usize) -> Option<Value> {
        let is_type = |name: &Value| TYPES.iter().any(|known| name == known);
        match (key, value) {
            ("description", Value::String(_)) | ("const", _) => Some(value.clone()),
            ("additionalProperties", Value::Bool(_)) => Some(value.clone()),
            ("type", Value::String(_)) if is_type(value) => Some(value.clone()),
            ("type", Value::Array(names)) if !names.is_empty() && names.iter().all(is_type) => {
                Some(value.clone())
            }
            ("enum", Value::Array(values)) if !values.is_empty() => Some(value.clone()),
            ("required", Value::Array(names)) if names.iter().all(Value::is_string) => {
                Some(value.clone())
            }
            ("$ref", Value::String(pointer)) if self.is_definition(pointer) => Some(value.clone()),
            ("$ref", _) => {
                self.lost = true;
                None
            }
            ("items" | "additionalProperties", Value::Object(_)) => Some(self.node(value, depth)),
            ("properties" | "$defs" | "definitions", Value::Object(schemas)) => Some(
                schemas
                    .iter()
                    .map(|(name, schema)| (name.clone(), self.node(schema, depth)))
                    .collect(),
            ),
            (_, Value::Array(schemas)) if COMBINATORS.contains(&key) && !schemas.is_empty() => {
                Some(schemas.iter().map(|schema| self.node(schema, depth)).collect())
            }
            _ => None,
        }
    }

    fn is_definition(&self, pointer: &str) -> bool {
        let is_listed = pointer.starts_with("#/$defs/") || pointer.starts_with("#/definitions/");
        is_listed && self.root.pointer(&pointer[1..]).is_some()
    }

    fn target(&self, schema: &Value) -> Option<&'a Value> {
        self.root.pointer(schema["$ref"].as_str()?.strip_prefix('#')?)
    }
}

/// Works on an adapted schema, where every nested object under these keywords is a schema.
fn remove_descriptions(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    keywords.shift_remove("description");
    for (key, value) in keywords {
        match (key.as_str(), value) {
            ("properties" | "$defs" | "definitions", Value::Object(schemas)) => {
                schemas.values_mut().for_each(remove_descriptions);
            }
            ("anyOf" | "oneOf" | "allOf", Value::Array(schemas)) => {
                schemas.iter_mut().for_each(remove_descriptions)
            }
            ("items" | "additionalProperties", schema) => remove_descriptions(schema),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constraints_that_codex_drops_move_into_the_description() {
        let original = json!({"type": "object", "required": ["n"], "properties": {
            "n": {"type": "integer", "description": "Count.", "minimum": 1, "default": 5},
        }});
        let (schema, lost) = adapt(&original);
        assert_eq!(
            schema["properties"]["n"],
            json!({"type": "integer", "description": "Count. (minimum: 1, default: 5)"})
        );
        assert_eq!((&schema["required"], lost), (&json!(["n"]), false));
    }

    #[test]
    fn alternatives_at_the_top_become_one_object() {
        let original = json!({
            "oneOf": [{"properties": {"kind": {"const": "a"}}, "required": ["kind"]}, {"$ref": "#/$defs/b"}],
            "$defs": {"b": {"properties": {"kind": {"const": "b"}, "size": {"type": "number"}}}},
        });
        let (schema, lost) = adapt(&original);
        assert!(lost && schema.get("oneOf").is_none() && schema.get("required").is_none());
        assert_eq!(
            schema["properties"],
            json!({"kind": {"anyOf": [{"const": "a"}, {"const": "b"}]}, "size": {"type": "number"}})
        );
    }
}
