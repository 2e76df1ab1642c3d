//! Starts a Codex turn: finds or builds the thread, and settles what Codex may do in it.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::watch;

use super::Surroundings;
use super::access::{Access, Sandbox, SessionLevel};
use super::conversation::{Conversation, Grounds};
use super::enforcer::Terms;
use super::requests::Approval;
use super::{confinement, rules};
use crate::bridge::Bridge;
use crate::bridge::failure::{Code, Failure};
use crate::bridge::history::{self, History, Item, Opaque, Part, Role};
use crate::bridge::protocol::Call;
use crate::bridge::request::{Block, Message, StepRequest};
use crate::codex::app_server::{AppServer, ServerError, Thread};
use crate::codex::probe;
use crate::codex::user_config::UserConfig;
use crate::store::settings::{Settings, Transport};

const INSTRUCTION: &str = "You are running inside DeepSeek Harness (DSH), a chat application that \
    shows your messages as Markdown and puts your approval requests and questions to the user. Work \
    with your own tools. Earlier calls in the `dsh` namespace are a record of work already done: \
    those tools are not available.";

const PLANNING: &str = "DSH's plan mode is on for this turn only. Nothing can be written: read what you \
    need and answer with a plan. The user will turn plan mode off to have it carried out.";

const READ_ONLY_PROFILE: &str = "dsh_read_only";

/// Codex refuses more text as a turn's input, but not as history.
const INPUT_LIMIT: usize = 1 << 20;

pub async fn begin(
    bridge: &Arc<Bridge>,
    call: &Call,
    request: &mut StepRequest,
    around: &Surroundings,
    level: watch::Receiver<SessionLevel>,
    settings: &Settings,
) -> Result<Conversation, Failure> {
    let relay = &bridge.relay;
    let warm = request.conversation.as_ref().and_then(|id| relay.warm.take(id, request.after));
    if !around.cwd.is_dir() {
        let cause = format!("The session's folder `{}` does not exist.", around.cwd.display());
        return Err(Failure::new(Code::InvalidRequest, cause));
    }
    let launch = bridge.launch(settings).await?;
    let model = bridge.model(&request.model, settings, &launch).await?;
    let server = relay.process.server(&launch, bridge.contained.cwd()?).await?;
    probe::admit(&bridge.store, &launch, server.version()).await?;
    let config = UserConfig::read(&server, &around.cwd).await?;
    let access = Access::decide(&settings.relay, &around.level);
    access.check(&config.managed)?;
    let mut grounds = Grounds {
        cwd: around.cwd.clone(),
        allow_rules: rules::allowing_files(&config.folders),
        denied_reads: match access.sandbox {
            Sandbox::DangerFullAccess => Value::Null,
            _ => config.denied_reads.clone(),
        },
        config: confinement::thread_config(&config)?,
    };
    if !grounds.allow_rules.is_empty() {
        if !access.rules_may_escape {
            rules::confine(&mut grounds.denied_reads, &bridge.store, server.version())
                .ok_or_else(|| refusal_of_rules(&grounds))?;
        } else if access.sandbox == Sandbox::ReadOnly {
            require_leave_for_rules(&grounds, around.level.asks, call).await?;
        }
    }

    let warm = warm.filter(|warm| {
        warm.grounds == grounds && warm.thread.is_alive() && warm.thread.server().is_same(&server)
    });
    let (mut conversation, unseen) = match (warm, request.messages.as_slice()) {
        // The thread holds its own last reply already.
        (Some(warm), [Message::Assistant { .. }, unseen @ ..]) => (warm, unseen),
        _ => {
            request.load_whole_history(call).await?;
            let started = start_thread(&server, &config, &grounds, &model.id, settings).await;
            if matches!(started, Err(ServerError::SignedOut | ServerError::TimedOut(_))) {
                // Codex reads the login once, and a stuck process stays stuck.
                relay.process.retire_if_idle_for(Duration::ZERO).await;
            }
            bridge.log.write(&format!("step {}: new relay thread", call.id));
            (Conversation::new(started?, grounds), request.messages.as_slice())
        }
    };
    let (earlier, news) = unseen.split_at(start_of_input(unseen));
    let (_, mut items) = History::new(earlier, model.accepts_images, false);
    if around.level.planning {
        let content = vec![Part::InputText { text: PLANNING.into() }];
        items.push(Item::Message { role: Role::Developer, content, opaque: Opaque::new() });
    }
    history::inject(&conversation.thread, items, call).await?;
    let mut params = json!({
        "input": input_of(news, model.accepts_images, call).await?,
        "model": model.id,
        "effort": request.effort.as_ref().or(model.default_effort.as_ref()),
        "serviceTier": model.fast_tier.filter(|_| settings.fast),
        "summary": "auto",
    });
    access.apply(&mut params, &config.workspace_write);
    let terms = Terms { bridge: bridge.clone(), level, access, login: launch.login };
    conversation.begin(params, terms, settings.timeout()).await?;
    Ok(conversation)
}

/// The user's messages as input, which unlike history reaches Codex's skills and hooks.
pub async fn input_of(
    messages: &[Message],
    accepts_images: bool,
    call: &Call,
) -> Result<Vec<Value>, Failure> {
    let mut input = Vec::new();
    for mut item in History::new(messages, accepts_images, false).1 {
        history::load_images(&mut item, call).await?;
        input.extend(item.parts_mut().iter().map(|part| match part {
            Part::InputImage { image_url } => json!({"type": "image", "url": image_url}),
            text => json!({"type": "text", "text": text.text()}),
        }));
    }
    Ok(input)
}

/// Where the closing run of user messages begins, or as much of it as Codex takes as input.
fn start_of_input(messages: &[Message]) -> usize {
    let mut length = 0;
    let fitting = messages.iter().rev().take_while(|message| {
        let Message::User { content } = message else { return false };
        for block in content {
            length += if let Block::Text { text } = block { text.len() + 1 } else { 0 };
        }
        length < INPUT_LIMIT
    });
    messages.len() - fitting.count()
}

async fn start_thread(
    server: &AppServer,
    config: &UserConfig,
    grounds: &Grounds,
    model: &str,
    settings: &Settings,
) -> Result<Thread, ServerError> {
    let mut params = json!({
        "model": model,
        "cwd": grounds.cwd,
        "ephemeral": true,
        "experimentalRawEvents": true,
        "approvalPolicy": "on-request",
        "approvalsReviewer": "user",
        "config": grounds.config,
        // This parameter replaces the user's own instructions.
        "developerInstructions": format!("{}\n\n{INSTRUCTION}", config.instructions).trim_start(),
    });
    // Started with more than read access, Codex marks the project as trusted in the user's
    // config.toml and starts the project's MCP servers. Each turn brings its own permissions.
    if grounds.denied_reads.is_null() {
        params["sandbox"] = "read-only".into();
    } else {
        // `sandbox` would discard the user's profile, and with it the files that they have hidden.
        params["permissions"] = READ_ONLY_PROFILE.into();
        params["config"]["permissions"][READ_ONLY_PROFILE] =
            json!({"extends": ":read-only", "filesystem": grounds.denied_reads});
    }
    if settings.transport == Transport::Http {
        config.use_http(&mut params, server.version());
    }
    server.require_login().await?;
    server.start_thread(params).await
}

async fn require_leave_for_rules(
    grounds: &Grounds,
    can_ask: bool,
    call: &Call,
) -> Result<(), Failure> {
    let approval =
        Approval { kind: "rules", subjects: rule_files(grounds), cwd: None, reason: None };
    match can_ask && approval.is_given(None, call).await {
        true => Ok(()),
        false => Err(refusal_of_rules(grounds)),
    }
}

fn refusal_of_rules(grounds: &Grounds) -> Failure {
    let cause = format!(
        "The allow rules in `{}` let Codex run commands outside this session's sandbox, and that is \
         not approved",
        rule_files(grounds).join("`, `")
    );
    Failure::new(Code::CodexAllowRules, cause)
}

fn rule_files(grounds: &Grounds) -> Vec<String> {
    grounds.allow_rules.iter().map(|file| file.display().to_string()).collect()
}
