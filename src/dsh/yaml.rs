//! Reads YAML as DSH does, within the limits of our parser.

use std::fmt;
use std::path::Path;

use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use serde_saphyr::Tagged;

use crate::error::{Error, Result};

/// A value with a tag such as `!!js`, which only DSH can evaluate, becomes a list in a list. No
/// setting accepts that shape, so it is never copied.
pub fn read(text: &str, path: &Path) -> Result<Value> {
    // A snippet would quote lines that may hold secrets.
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    serde_saphyr::from_str_with_options(text, options).map(plain).map_err(|error| Error::NotYaml {
        file: path.into(),
        line: error.location().map_or(1, |place| place.line()),
        said: error.to_string(),
    })
}

pub fn is_expression(value: &Value) -> bool {
    value[0].is_array()
}

struct Node(Value);

fn plain(Tagged(Node(value), tag): Tagged<Node>) -> Value {
    if tag.is_some() { json!([[tag, value]]) } else { value }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(AnyNode).map(Self)
    }
}

/// `Value`'s own visitor would not ask for the tags.
struct AnyNode;

macro_rules! scalars {
    ($($visit:ident($kind:ty)),*) => {
        $(fn $visit<E>(self, scalar: $kind) -> Result<Value, E> {
            Ok(scalar.into())
        })*
    };
}

impl<'de> Visitor<'de> for AnyNode {
    type Value = Value;

    scalars!(visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("YAML")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .map(|item| item.map(plain))
            .collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Value, A::Error> {
        let fields = std::iter::from_fn(|| fields.next_entry::<String, _>().transpose());
        fields.map(|field| field.map(|(key, value)| (key, plain(value)))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Value> {
        read(text, Path::new("layer.yml"))
    }

    #[test]
    fn deep_nesting_is_refused_and_a_long_flat_file_is_not() {
        for opener in ["!!js ", "&a ", "- ", "[", "{a: ", "? "] {
            let refusal = parse(&format!("a:\n {}", opener.repeat(20_000))).unwrap_err();
            assert!(matches!(refusal, Error::NotYaml { line: 2, .. }), "{refusal}");
        }
        parse(&"- id: a\n  config: {x: [1]}\n".repeat(500)).unwrap();
    }

    #[test]
    fn aliases_are_followed_but_cannot_blow_a_file_up() {
        assert_eq!(parse("a: &one [1]\nb: *one").unwrap(), json!({"a": [1], "b": [1]}));
        let levels = (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1));
        parse(&format!("a0: &a0 [x]\n{}", String::from_iter(levels))).unwrap_err();
    }

    #[test]
    fn tabs_indent_json_but_not_yaml() {
        // The place is that of the value which the tab follows.
        let refusal = parse("- id: a\n\tconfig:\n\t\tx: 1\n").unwrap_err();
        assert!(
            matches!(&refusal, Error::NotYaml { line: 1, said, .. } if said.contains("tab")),
            "{refusal}"
        );
        let rows = parse("\t# why\n[\n\t{\"id\": \"a\", \"disabled\": true}\n]\n\t\n").unwrap();
        assert_eq!(rows, json!([{"id": "a", "disabled": true}]));
    }

    #[test]
    fn a_file_of_comments_is_empty_and_a_tag_marks_an_expression() {
        assert_eq!(parse("# codex\n").unwrap(), Value::Null);
        assert!(is_expression(&parse("a: !!js process.env.KEY").unwrap()["a"]));
    }
}
