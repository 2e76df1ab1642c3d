//! Holds our messages against the schema that each pinned Codex generates of its own protocol.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::{Map, Value, json};

use super::asks::Answer;
use super::events::{Ask, Notice};
use super::requests;
use crate::codex::package::pins::{Pin, Pins};
use crate::sys::{files, process};

/// Codex sends these to a client that asks for raw events, and leaves them out of its list.
const UNLISTED: [(&str, &str); 2] = [
    ("rawResponseItem/completed", "RawResponseItemCompletedNotification"),
    ("rawResponse/completed", "RawResponseCompletedNotification"),
];

/// The place of each variant of `Answer`, and Codex's name for it.
const ANSWERS: [(usize, &str); 6] = [
    (0, "DynamicToolCallResponse"),
    (1, "ToolRequestUserInputResponse"),
    (2, "CommandExecutionRequestApprovalResponse"),
    (2, "FileChangeRequestApprovalResponse"),
    (3, "PermissionsRequestApprovalResponse"),
    (4, "McpServerElicitationRequestResponse"),
];

/// What the older pin does not have. We use each only if it is there.
const LACKING_IN_0_147: [&str; 16] = [
    "AccountSessionsResponse is missing",
    "ConfigRequirementsReadResponse.requirements.allowedModelProviders is missing",
    "ConfigRequirementsReadResponse.requirements.modelProvider is missing",
    "GetAccountRateLimitsResponse.ordinaryUsageAllowed is missing",
    "GetAccountRateLimitsResponse.rateLimits.individualLimit.unit is missing",
    "GetAccountRateLimitsResponse.rateLimits.normalModelSlug is missing",
    "ThreadSampleResponse is missing",
    "account/rateLimits/updated.rateLimits.individualLimit.unit is missing",
    "account/rateLimits/updated.rateLimits.normalModelSlug is missing",
    "accountSession/list is missing",
    "item/completed.item:agentMessage.questions is missing",
    "item/started.item:agentMessage.questions is missing",
    "rawResponseItem/completed.item:additional_tools is missing",
    "thread/revert is missing",
    "thread/sample is missing",
    "thread/sample/cancel is missing",
];

#[test]
#[ignore = "needs the Codexes that scripts/prepare fetches; scripts/test runs it"]
fn each_pinned_codex_speaks_our_messages() {
    for pin in Pins::built_in().for_this_machine() {
        let lacking =
            if pin.version.to_string() == "0.147.0" { &LACKING_IN_0_147[..] } else { &[] };
        assert_eq!(differences(&generated_by(&pin)), lacking, "Codex {}", pin.version);
    }
}

#[test]
fn a_renamed_retyped_or_newly_optional_field_is_found() {
    let ours =
        json!({"type": "object", "required": ["a"], "properties": {"a": {"type": "string"}}});
    let found = |theirs: Value| {
        let mut comparison =
            Comparison { ours: &ours, theirs: &theirs, sending: false, found: Vec::new() };
        comparison.compare(&ours, &[&theirs], "m");
        comparison.found
    };
    let object = |required: &str, name: &str, kind: &str| json!({"type": "object", "required": [required], "properties": {name: {"type": kind}}});
    assert_eq!(found(object("a", "a", "string")), [""; 0]);
    assert_eq!(found(object("b", "b", "string")), ["m.a is missing"]);
    assert_eq!(found(object("a", "a", "integer")), ["m.a has another type"]);
    assert_eq!(found(object("", "a", "string")), ["m.a may be absent"]);
}

fn generated_by(pin: &Pin) -> Value {
    let package =
        format!(".cache/codex/{}/package/vendor/{}/bin/codex", pin.version, pin.platform.triple());
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join(package));
    command.args(["app-server", "generate-json-schema", "--experimental", "--out"]);
    command.arg(folder.path()).env("CODEX_HOME", folder.path());
    assert!(process::query(command, Duration::from_secs(60)).unwrap().succeeded());
    files::read_json(&folder.path().join("codex_app_server_protocol.schemas.json")).unwrap()
}

fn differences(theirs: &Value) -> Vec<String> {
    let named = |name: &str| {
        let definitions = &theirs["definitions"];
        definitions["v2"].get(name).or(definitions.get(name))
    };
    let params = |list: &str, method: &str| {
        let mut all = named(list)?["oneOf"].as_array()?.iter().map(|it| &it["properties"]);
        let listed = all.find(|it| it["method"]["enum"][0] == method).map(|it| &it["params"]);
        listed.or_else(|| named(UNLISTED.iter().find(|it| it.0 == method)?.1))
    };
    let mut found = Vec::new();
    let mut check =
        |path: &str, root: &Value, ours: &Value, counterpart: Option<&Value>, sending| {
            let mut comparison = Comparison { ours: root, theirs, sending, found: Vec::new() };
            match counterpart {
                Some(counterpart) => comparison.compare(ours, &[counterpart], path),
                None => comparison.found.push(format!("{path} is missing")),
            }
            found.extend(comparison.found);
        };
    for (method, request, reply) in requests::schemas() {
        let (request, reply) = (request.as_value(), reply.as_value());
        check(method, request, request, params("ClientRequest", method), true);
        if let Some(name) = reply["title"].as_str().filter(|name| *name != "Ignored") {
            check(name, reply, reply, named(name), false);
        }
    }
    for (list, schemas) in
        [("ServerNotification", Notice::schemas()), ("ServerRequest", Ask::schemas())]
    {
        for (method, schema) in schemas {
            check(method, schema.as_value(), schema.as_value(), params(list, method), false);
        }
    }
    let answers = schemars::schema_for!(Answer).to_value();
    for (variant, name) in ANSWERS {
        check(name, &answers, &answers["anyOf"][variant], named(name), true);
    }
    found.sort();
    found.dedup();
    found
}

/// The two documents that references point into, and what has been found.
struct Comparison<'a> {
    ours: &'a Value,
    theirs: &'a Value,
    sending: bool,
    found: Vec<String>,
}

/// One alternative of a schema, with what it shares with its siblings merged in.
type Shape = Map<String, Value>;

impl Comparison<'_> {
    fn compare(&mut self, ours: &Value, theirs: &[&Value], path: &str) {
        let theirs: Vec<_> = theirs.iter().flat_map(|it| shapes(it, self.theirs)).collect();
        let ours = shapes(ours, self.ours);
        if theirs.iter().chain(&ours).any(|shape| kind(shape).is_none()) {
            return;
        }
        if !self.sending
            && theirs.iter().any(|it| kind(it) == Some("null"))
            && ours.iter().all(|it| kind(it) != Some("null"))
        {
            self.found.push(format!("{path} may be null"));
        }
        for shape in ours.iter().filter(|it| {
            kind(it) != Some("null") && word(it) != Some("other") && tag(it) != Some("other")
        }) {
            let fits = |it: &&Shape| {
                kind(it) == kind(shape)
                    && [(word(it), word(shape)), (tag(it), tag(shape))]
                        .iter()
                        .all(|(a, b)| a.is_none() || b.is_none() || a == b)
            };
            let fitting: Vec<_> = theirs.iter().filter(fits).collect();
            match (tag(shape).or(word(shape)), fitting.is_empty()) {
                (Some(name), true) => self.found.push(format!("{path}:{name} is missing")),
                (None, true) => self.found.push(format!("{path} has another type")),
                (Some(name), false) => {
                    self.compare_inside(shape, &fitting, &format!("{path}:{name}"))
                }
                (None, false) => self.compare_inside(shape, &fitting, path),
            }
        }
    }

    fn compare_inside(&mut self, ours: &Shape, theirs: &[&Shape], path: &str) {
        let property = |shape: &Shape, name: &str| shape.get("properties")?.get(name).cloned();
        if let Some(items) = ours.get("items") {
            self.compare(
                items,
                &Vec::from_iter(theirs.iter().filter_map(|it| it.get("items"))),
                path,
            );
        }
        for (name, schema) in
            ours.get("properties").and_then(Value::as_object).into_iter().flatten()
        {
            let counterparts: Vec<_> = theirs.iter().filter_map(|it| property(it, name)).collect();
            let path = format!("{path}.{name}");
            if counterparts.is_empty() {
                let is_open = theirs
                    .iter()
                    .any(|it| it.get("additionalProperties").is_some_and(|it| it != false));
                self.found.extend((!is_open).then(|| format!("{path} is missing")));
            } else if !self.sending
                && required(ours).contains(&&**name)
                && !theirs.iter().all(|it| required(it).contains(&&**name))
            {
                self.found.push(format!("{path} may be absent"));
            } else {
                self.compare(schema, &Vec::from_iter(&counterparts), &path);
            }
        }
        let needed = required(theirs[0])
            .into_iter()
            .filter(|name| self.sending && theirs.iter().all(|it| required(it).contains(name)));
        self.found.extend(
            needed
                .filter(|name| property(ours, name).is_none())
                .map(|name| format!("{path}.{name} is not sent")),
        );
    }
}

/// Each has one type at most, and one constant at most.
fn shapes(schema: &Value, root: &Value) -> Vec<Shape> {
    let mut own = schema.as_object().cloned().unwrap_or_default();
    let one = |key: &str, value: &Value| json!({key: value});
    let alternatives: Vec<Value> = if let Some(pointer) = own.remove("$ref") {
        vec![root.pointer(&pointer.as_str().unwrap()[1..]).unwrap().clone()]
    } else if let Some(Value::Array(list)) =
        ["allOf", "anyOf", "oneOf"].iter().find_map(|key| own.remove(*key))
    {
        list
    } else if let Some(Value::Array(words)) = own.remove("enum") {
        words.iter().map(|word| one("const", word)).collect()
    } else if let Some(Value::Array(kinds)) = own.get("type").cloned() {
        kinds.iter().map(|kind| one("type", kind)).collect()
    } else {
        return vec![own];
    };
    let merged = |alternative: Shape| {
        let mut both = Value::Object(own.clone());
        let needed = json!([required(&own), required(&alternative)].concat());
        json_patch::merge(&mut both, &alternative.into());
        both["required"] = needed;
        shapes(&both, root)
    };
    alternatives.iter().flat_map(|it| shapes(it, root)).flat_map(merged).collect()
}

fn kind(shape: &Shape) -> Option<&str> {
    shape.get("type")?.as_str().map(|kind| if kind == "integer" { "number" } else { kind })
}

fn word(shape: &Shape) -> Option<&str> {
    shape.get("const")?.as_str()
}

fn tag(shape: &Shape) -> Option<&str> {
    let tag = shape.get("properties")?.get("type")?;
    tag["const"].as_str().or(tag["enum"][0].as_str())
}

fn required(shape: &Shape) -> Vec<&str> {
    let names = shape.get("required").and_then(Value::as_array).into_iter().flatten();
    names.filter_map(Value::as_str).collect()
}
