//! Codex's requests to its client: what each asks of the user, and how it is answered.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::activity::FileEdit;
use super::shell::script_of;
use crate::codex::server::messages::asks::{
    Answer, Choices, CommandApproval, Decision, Elicitation, ElicitationMeta, FileApproval,
    FileEntry, FilePermissions, GrantScope, InputQuestion, Permissions, PermissionsApproval,
    UserInput,
};
use crate::codex::server::messages::events::Ask;
use crate::codex::server::messages::items::{Action, PassingQuestion};
use crate::wire::call::Call;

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
    /// Its item's row holds all of it, so that the panel can show that in place of `subjects`.
    #[serde(skip)]
    pub is_shown_by_its_record: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Need {
    Approval {
        approval: Approval,
        allowed: Answer,
        declined: Answer,
    },
    Answers(Vec<UserQuestion>),
    /// Not something that DSH can ask: this is the reply.
    Declined(Answer),
}

/// In the shape of DSH's question service.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct UserQuestion {
    id: String,
    question: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    header: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    options: Vec<Choice>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
struct Choice {
    label: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    description: String,
}

#[derive(Deserialize)]
pub struct UserAnswer {
    id: String,
    #[serde(default)]
    selected: Vec<String>,
    custom: Option<String>,
}

impl Approval {
    /// Asks in DSH's approval panel. Anything but a clear yes is a no.
    pub async fn is_given(&self, record: Option<&str>, call: &Call) -> bool {
        let answer = call.ask::<bool>("approval", json!({"approval": self, "record": record}));
        answer.await.unwrap_or(false)
    }
}

/// The id of the item that the request is about.
pub fn item_of(ask: &Ask) -> Option<&str> {
    match ask {
        Ask::Command(CommandApproval { item_id, .. })
        | Ask::FileChange(FileApproval { item_id, .. })
        | Ask::Permissions(PermissionsApproval { item_id, .. }) => Some(item_id),
        _ => None,
    }
}

/// `started` is what that item does, if it has started. `None` for a request that we do not know.
pub fn need(ask: Ask, started: Option<&Action>, root: &Path) -> Option<Need> {
    let approval = |kind, subjects, reason| Approval {
        kind,
        subjects,
        cwd: None,
        reason,
        is_shown_by_its_record: false,
    };
    Some(match ask {
        Ask::Command(CommandApproval {
            network_approval_context: Some(network), reason, ..
        }) => decision(approval("network", vec![network.host], reason)),
        Ask::Command(CommandApproval { command, cwd, reason, additional_permissions, .. }) => {
            let is_its_own = matches!(started, Some(Action::CommandExecution { command: own, .. }) if Some(own) == command.as_ref());
            let command = command.map(|it| script_of(&it));
            let extra = describe_permissions(&additional_permissions.unwrap_or_default());
            decision(Approval {
                cwd,
                is_shown_by_its_record: is_its_own && extra.is_empty(),
                ..approval("command", command.into_iter().chain(extra).collect(), reason)
            })
        }
        Ask::FileChange(FileApproval { reason, .. }) => {
            let changes = if let Some(Action::FileChange { changes, .. }) = started {
                &changes[..]
            } else {
                &[]
            };
            let paths = FileEdit::list(changes, root).iter().map(FileEdit::places).collect();
            decision(Approval { is_shown_by_its_record: true, ..approval("edit", paths, reason) })
        }
        Ask::Permissions(PermissionsApproval { permissions, reason, .. }) => Need::Approval {
            approval: approval("permissions", describe_permissions(&permissions), reason),
            allowed: Answer::Permissions { permissions, scope: GrantScope::Turn },
            declined: Answer::Permissions {
                permissions: Permissions::default(),
                scope: GrantScope::Turn,
            },
        },
        Ask::Elicitation(Elicitation { message, meta }) => {
            let declined = Answer::Elicitation { action: Decision::Decline, content: None };
            let is_for_a_tool =
                |it: &ElicitationMeta| it.codex_approval_kind.as_deref() == Some("mcp_tool_call");
            let Some(meta) = meta.filter(is_for_a_tool) else {
                return Some(Need::Declined(declined));
            };
            let subjects = vec![message.unwrap_or_default(), meta.tool_params.to_string()];
            let allowed =
                Answer::Elicitation { action: Decision::Accept, content: Some(Map::new()) };
            Need::Approval { approval: approval("tool", subjects, None), allowed, declined }
        }
        // DSH's form has no hidden field.
        Ask::UserInput(UserInput { questions }) if questions.iter().any(|it| it.is_secret) => {
            Need::Declined(answers_reply(Vec::new()))
        }
        Ask::UserInput(UserInput { questions }) => {
            Need::Answers(questions.into_iter().map(question).collect())
        }
        Ask::ToolResult(_) | Ask::Other => return None,
    })
}

/// The reply to `item/tool/requestUserInput`, given DSH's answers.
pub fn answers_reply(answers: Vec<UserAnswer>) -> Answer {
    let by_id = answers.into_iter().map(|UserAnswer { id, selected, custom }| {
        let answers = selected.into_iter().chain(custom).filter(|it| !it.is_empty()).collect();
        (id, Choices { answers })
    });
    Answer::UserInput { answers: by_id.collect() }
}

/// Each question that was answered, with its answer below it.
pub fn as_text(questions: &[UserQuestion], answers: &[UserAnswer]) -> String {
    let pair = |UserQuestion { id, question, .. }: &UserQuestion| {
        let answer = answers.iter().find(|it| it.id == *id)?;
        let choices = Vec::from_iter(
            answer.selected.iter().chain(&answer.custom).filter(|it| !it.is_empty()).cloned(),
        );
        (!choices.is_empty()).then(|| format!("{question}\n{}", choices.join(", ")))
    };
    Vec::from_iter(questions.iter().filter_map(pair)).join("\n\n")
}

/// The questions that ride on an `agentMessage`. Codex does not wait for their answers.
pub fn passing_questions(questions: Vec<PassingQuestion>) -> Vec<UserQuestion> {
    let choice = |label| Choice { label, description: String::new() };
    let numbered = questions.into_iter().enumerate();
    numbered
        .map(|(number, it)| UserQuestion {
            id: number.to_string(),
            question: it.title,
            header: String::new(),
            options: it.options.into_iter().flatten().map(choice).collect(),
        })
        .collect()
}

fn decision(approval: Approval) -> Need {
    let [allowed, declined] =
        [Decision::Accept, Decision::Decline].map(|decision| Answer::Approval { decision });
    match approval.subjects.is_empty() {
        // Nobody can allow what they are not shown.
        true => Need::Declined(declined),
        false => Need::Approval { approval, allowed, declined },
    }
}

fn question(InputQuestion { id, question, header, options, .. }: InputQuestion) -> UserQuestion {
    let options = options
        .into_iter()
        .flatten()
        .map(|it| Choice { label: it.label, description: it.description });
    UserQuestion { id, question, header, options: options.collect() }
}

/// One line for each permission. A place that is no plain path is shown as it came.
fn describe_permissions(Permissions { file_system, network }: &Permissions) -> Vec<String> {
    let FilePermissions { read, write, entries, .. } = file_system.clone().unwrap_or_default();
    let mut lines = Vec::new();
    for (access, paths) in [("read", read), ("write", write)] {
        lines.extend(paths.iter().flatten().map(|path| format!("{access} {path}")));
    }
    for FileEntry { access, path } in entries.iter().flatten() {
        let path = path
            .get("path")
            .and_then(Value::as_str)
            .map_or_else(|| path.to_string(), str::to_owned);
        let line = format!("{access} {path}");
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    if network.as_ref().is_some_and(|network| network.enabled == Some(true)) {
        lines.push("network".to_owned());
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::codex::server::messages::events::{Event, Undecoded};

    fn need_of(method: &str, params: Value) -> Option<Need> {
        let params = serde_json::value::to_raw_value(&params).unwrap();
        let request = Undecoded { id: Some(0.into()), method: method.into(), params };
        let Ok(Event::Ask(_, ask)) = request.decode() else { panic!("{request:?}") };
        need(ask, None, Path::new("/"))
    }

    #[test]
    fn what_cannot_be_shown_or_asked_is_declined() {
        let secret = json!({"id": "key", "header": "", "question": "Token?", "isSecret": true});
        for (method, params, reply) in [
            (
                "item/fileChange/requestApproval",
                json!({"itemId": "i"}),
                json!({"decision": "decline"}),
            ),
            (
                "item/commandExecution/requestApproval",
                json!({"itemId": "i"}),
                json!({"decision": "decline"}),
            ),
            (
                "mcpServer/elicitation/request",
                json!({"mode": "url"}),
                json!({"action": "decline", "content": null}),
            ),
            ("item/tool/requestUserInput", json!({"questions": [secret]}), json!({"answers": {}})),
        ] {
            let Some(Need::Declined(answer)) = need_of(method, params) else { panic!("{method}") };
            assert_eq!(json!(answer), reply);
        }
        assert_eq!(need_of("attestation/generate", json!({})), None);
    }

    #[test]
    fn an_allow_is_never_one_of_the_lasting_grants_on_offer() {
        let params = json!({"itemId": "i", "command": "git push", "availableDecisions": ["acceptForSession"]});
        let need = need_of("item/commandExecution/requestApproval", params).unwrap();
        assert!(
            matches!(need, Need::Approval { allowed, .. } if json!(allowed) == json!({"decision": "accept"}))
        );
    }
}
