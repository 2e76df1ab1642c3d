//! Codex's requests to its client: what each asks of the user, and how it is answered.

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::activity::{list, paths, text, without_shell};
use crate::bridge::protocol::Call;

/// What an approval is for. The plugin puts it into the user's language.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Approval {
    pub kind: &'static str,
    /// The command, paths, permissions or tool.
    pub subjects: Vec<String>,
    /// Where a command runs.
    pub cwd: Option<String>,
    /// The model's own justification.
    pub reason: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Need {
    Approval {
        approval: Approval,
        allowed: Value,
        declined: Value,
    },
    /// In the shape of DSH's question service.
    Answers(Vec<Value>),
    /// Not something that DSH can ask: this is the reply.
    Declined(Value),
}

impl Approval {
    /// Asks in DSH's approval panel. Anything but a clear yes is a no.
    pub async fn is_given(&self, record: Option<&str>, call: &Call) -> bool {
        let answer = call.ask::<bool>("approval", json!({"approval": self, "record": record}));
        answer.await.unwrap_or(false)
    }
}

/// `item` is the started item that the request names, if there is one. `None` for an unknown method.
pub fn need(method: &str, params: &Value, item: Option<&Value>) -> Option<Need> {
    let approval = |kind, subjects| Approval {
        kind,
        subjects,
        cwd: params["cwd"].as_str().filter(|_| kind == "command").map(str::to_owned),
        reason: params["reason"].as_str().map(str::to_owned),
    };
    let declined = json!({"decision": "decline"});
    let decision = |approval: Approval| match approval.subjects.is_empty() {
        // Nobody can allow what they are not shown.
        true => Need::Declined(declined.clone()),
        false => Need::Approval {
            approval,
            allowed: json!({"decision": "accept"}),
            declined: declined.clone(),
        },
    };
    Some(match method {
        "item/commandExecution/requestApproval" => {
            if let Some(host) = params["networkApprovalContext"]["host"].as_str() {
                return Some(decision(approval("network", vec![host.to_owned()])));
            }
            let command = params["command"].as_str().map(|it| without_shell(it).to_owned());
            let extra = describe_permissions(&params["additionalPermissions"]);
            decision(approval("command", command.into_iter().chain(extra).collect()))
        }
        "item/fileChange/requestApproval" => {
            let paths = item.map(paths).unwrap_or_default();
            decision(approval("edit", paths.into_iter().map(str::to_owned).collect()))
        }
        "item/permissions/requestApproval" => Need::Approval {
            approval: approval("permissions", describe_permissions(&params["permissions"])),
            allowed: json!({"permissions": params["permissions"], "scope": "turn"}),
            declined: json!({"permissions": {}, "scope": "turn"}),
        },
        "mcpServer/elicitation/request" => {
            let (meta, declined) = (&params["_meta"], json!({"action": "decline"}));
            if meta["codex_approval_kind"] != "mcp_tool_call" {
                return Some(Need::Declined(declined));
            }
            let subjects = vec![text(&params["message"]).into(), meta["tool_params"].to_string()];
            let allowed = json!({"action": "accept", "content": {}});
            Need::Approval { approval: approval("tool", subjects), allowed, declined }
        }
        "item/tool/requestUserInput" => {
            let questions = list(&params["questions"]);
            // DSH's form has no hidden field.
            if questions.iter().any(|question| question["isSecret"] == true) {
                return Some(Need::Declined(answers_reply(&[])));
            }
            Need::Answers(questions.iter().map(question).collect())
        }
        _ => return None,
    })
}

/// The reply to `item/tool/requestUserInput`, given DSH's answers.
pub fn answers_reply(answers: &[Value]) -> Value {
    let by_id = answers
        .iter()
        .map(|answer| (text(&answer["id"]).to_owned(), json!({"answers": choices(answer)})));
    json!({"answers": Map::from_iter(by_id)})
}

/// The questions that ride on an `agentMessage`. Codex does not wait for their answers.
pub fn passing_questions(item: &Value) -> Vec<Value> {
    let numbered = list(&item["questions"]).iter().enumerate();
    numbered
        .map(|(number, it)| {
            let options: Vec<_> =
                list(&it["options"]).iter().map(|it| json!({"label": it})).collect();
            question(
                &json!({"id": number.to_string(), "question": it["title"], "options": options}),
            )
        })
        .collect()
}

fn question(source: &Value) -> Value {
    let mut question = pick(source, &["id", "question", "header"]);
    let options = list(&source["options"]);
    if !options.is_empty() {
        question["options"] =
            options.iter().map(|it| pick(it, &["label", "description"])).collect();
    }
    question
}

fn pick(source: &Value, keys: &[&str]) -> Value {
    let present = keys.iter().filter_map(|&key| Some((key, source[key].as_str()?)));
    present.filter(|(_, value)| !value.is_empty()).collect()
}

fn choices(answer: &Value) -> Vec<&str> {
    let all = list(&answer["selected"]).iter().chain([&answer["custom"]]);
    all.map(text).filter(|choice| !choice.is_empty()).collect()
}

/// One line for each permission. An entry of an unknown shape is shown as it came.
fn describe_permissions(permissions: &Value) -> Vec<String> {
    let files = &permissions["fileSystem"];
    let mut lines = Vec::new();
    for access in ["read", "write"] {
        lines.extend(list(&files[access]).iter().map(|path| format!("{access} {}", text(path))));
    }
    for entry in list(&files["entries"]) {
        let target = &entry["path"];
        let path = target["path"].as_str().map_or_else(|| target.to_string(), str::to_owned);
        let line = format!("{} {path}", text(&entry["access"]));
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    if permissions["network"]["enabled"] == true {
        lines.push("network".to_owned());
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_cannot_be_shown_or_asked_is_declined() {
        for (method, params, reply) in [
            ("item/fileChange/requestApproval", json!({}), json!({"decision": "decline"})),
            ("item/commandExecution/requestApproval", json!({}), json!({"decision": "decline"})),
            ("mcpServer/elicitation/request", json!({"mode": "url"}), json!({"action": "decline"})),
            (
                "item/tool/requestUserInput",
                json!({"questions": [{"id": "key", "question": "Token?", "isSecret": true}]}),
                json!({"answers": {}}),
            ),
        ] {
            assert_eq!(need(method, &params, None), Some(Need::Declined(reply)));
        }
        assert_eq!(need("attestation/generate", &json!({}), None), None);
    }

    #[test]
    fn an_allow_is_never_one_of_the_lasting_grants_on_offer() {
        let params = json!({"command": "git push", "availableDecisions": ["acceptForSession"]});
        let need = need("item/commandExecution/requestApproval", &params, None).unwrap();
        assert!(
            matches!(need, Need::Approval { allowed, .. } if allowed == json!({"decision": "accept"}))
        );
    }
}
