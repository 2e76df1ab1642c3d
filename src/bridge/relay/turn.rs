//! Starts a Codex turn: finds or builds the thread, and settles what Codex may do in it.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::watch;
use tracing::debug;

use super::access::{Access, SessionLevel, Surroundings};
use super::conversation::{Conversation, Grounds};
use super::enforcer::Terms;
use super::outcome::Outcome;
use super::requests::Approval;
use super::transcript::{Entry, Transcript};
use super::verbatim::{self, Recording};
use super::{background, confinement, rules};
use crate::bridge::chunks::Prose;
use crate::bridge::history::item::{Item, Part, Role};
use crate::bridge::history::translation::History;
use crate::bridge::history::{images, translation};
use crate::bridge::models;
use crate::bridge::session::tools::Toolbox;
use crate::bridge::shared::Bridge;
use crate::codex::contain::{recipe, verdict};
use crate::codex::server::cache_key::CacheKey;
use crate::codex::server::messages::items::Opaque;
use crate::codex::server::messages::turn::{
    ApprovalPolicy, Input, Sandbox, StartThread, StartTurn,
};
use crate::codex::server::pool;
use crate::codex::server::thread::Thread;
use crate::codex::server::user_config::UserConfig;
use crate::config::settings::{ContextWindow, Settings};
use crate::error::{Error, Result};
use crate::wire::call::Call;
use crate::wire::model::Model;
use crate::wire::request::{Block, Message, StepRequest};

const INSTRUCTION: &str = "You are running inside DeepSeek Harness (DSH), a chat application that \
    shows your messages as Markdown and puts your approval requests and questions to the user. Work \
    with your own tools. Earlier calls in the `dsh` namespace are a record of work already done: \
    of its tools, only those that you are offered are available.";

const PLANNING: &str = "DSH's plan mode is on for this turn only. Nothing can be written: read what you \
    need, then call `exit_plan_mode` with the complete plan, for the user to approve. That call \
    ends the turn; its result follows, with the permissions to carry out an approved plan.";

/// Codex puts its own context before the first thing that a thread is given. With this, every
/// thread of a conversation begins alike, whatever the permissions of its first turn.
const OPENING: &str = "The conversation begins here.";

/// Codex states permissions only when they change, and takes a new thread for read-only.
const READ_ONLY_AGAIN: &str = "Whatever earlier turns allowed, the sandbox is now read-only.";

const READ_ONLY_PROFILE: &str = "dsh_read_only";

/// Codex refuses more text as a turn's input, but not as history.
const INPUT_LIMIT: usize = 1 << 20;

pub async fn begin(
    bridge: &Arc<Bridge>,
    call: &Call,
    request: &mut StepRequest,
    warm: Option<Conversation>,
    around: &Surroundings,
    level: watch::Receiver<SessionLevel>,
    settings: &Settings,
) -> Result<Conversation> {
    if !around.cwd.is_dir() {
        return Err(Error::SessionFolderGone { folder: (&around.cwd).into() });
    }
    let launch = bridge.launch(settings).await?;
    let offer = models::offer(bridge, &launch).await?;
    let model = models::find(&offer, &request.model, settings);
    request.model.clone_from(&model.id);
    let server = bridge.pool.lease(&launch, confinement::outfit(&bridge.store)).await?;
    server.admit_once(verdict::admit(&bridge.store, &launch, server.version())).await?;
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
        config: confinement::thread_config(&config, settings, &launch)?,
    };
    if settings.context_window != ContextWindow::Default
        && let Some(tokens) = offer.window(&model.id, settings.context_window)
    {
        grounds.config["model_context_window"] = tokens.into();
    }
    if !grounds.allow_rules.is_empty() {
        if !access.rules_may_escape {
            rules::confine(&mut grounds.denied_reads, &bridge.store, server.version())
                .ok_or_else(|| refusal_of_rules(&grounds))?;
        } else if access.sandbox == Sandbox::ReadOnly {
            require_leave_for_rules(&grounds, around.level.asks, call).await?;
        }
    }

    let mut warm = warm.filter(|warm| warm.grounds == grounds && warm.thread.server().is(&server));
    let mut unseen = None;
    if let Some(conversation) = &mut warm {
        conversation.diverged |= around.rewritten;
        // The thread holds its own last reply already, unless a compaction has taken that away.
        let own_reply = matches!(request.messages.first(), Some(Message::Assistant { .. }));
        if conversation.catch_up() && (own_reply || around.rewritten) {
            unseen = Unseen::of(
                &request.messages[usize::from(own_reply)..],
                &model,
                conversation.image_bytes,
            );
        }
    }
    let login = launch.login.clone().unwrap_or_default();
    let mut notes = Vec::new();
    let (mut conversation, Unseen { mut items, input, image_bytes }) = match warm.zip(unseen) {
        Some(both) => both,
        None => {
            call.load_whole_history(request).await?;
            let mut params = thread_params(&config, &grounds, &model.id, request, around);
            if bridge.websockets.are_avoided(settings) {
                config.use_http(&mut params, server.version());
            }
            let key =
                CacheKey::of(&bridge.store, request.conversation.as_deref().unwrap_or_default());
            let started = async {
                server.require_login().await?;
                Thread::start(&bridge.store, &server, params, &config, key.known.as_deref()).await
            };
            let started = started.await;
            if matches!(started, Err(Error::SignedOut | Error::CodexTimedOut { .. })) {
                // Codex reads the login once, and a stuck process stays stuck.
                bridge.pool.retire(pool::Role::Native).await;
            }
            debug!("step {}: new thread from {} messages", call.id, request.messages.len());
            let mut thread = started?;
            key.note(&thread.cache_key);
            bridge.websockets.watch(&mut thread, &launch, settings);
            let mut conversation = Conversation::new(thread, grounds);
            let restored =
                (!around.drops_reasoning).then(|| verbatim::restore(&request.messages, &login));
            let messages = restored.as_ref().unwrap_or(&request.messages);
            let mut whole = Unseen::of(messages, &model, 0).unwrap_or_default();
            whole.items.insert(0, note(OPENING.into()));
            notes = open(&mut conversation.transcript, around, &access);
            let has_old_terms = messages.iter().any(|it| matches!(it, Message::Verbatim { .. }));
            notes.extend(
                (has_old_terms && access.sandbox == Sandbox::ReadOnly)
                    .then(|| READ_ONLY_AGAIN.into()),
            );
            (conversation, whole)
        }
    };
    conversation.image_bytes = image_bytes;
    notes.extend(around.level.planning.then(|| PLANNING.into()));
    let notes = Vec::from_iter(notes.into_iter().map(note));
    let recording = Recording::new(&login, &request.messages[start_of_input(&request.messages)..]);
    conversation.transcript.recording =
        notes.iter().try_fold(recording, |it, note| it.with(json!(note)));
    items.extend(notes);
    translation::inject(&conversation.thread, items, call).await?;
    let options = bridge.turn_options(request, &model, &config.preferences, settings)?;
    let params = StartTurn {
        input: input_of(input, call).await?,
        model: Some(model.id),
        ..access.turn(config.workspace_write).with(options)
    };
    let terms = Terms {
        bridge: bridge.clone(),
        level,
        access,
        is_planning: around.level.planning,
        login: launch.login,
    };
    conversation.begin(params, terms, settings.timeout()).await?;
    Ok(conversation)
}

/// What a thread lacks of DSH's history.
#[derive(Default)]
struct Unseen {
    items: Vec<Item>,
    /// The user's latest messages.
    input: Vec<Item>,
    /// With those that the thread holds.
    image_bytes: u64,
}

impl Unseen {
    /// `None` if the images would not fit beside the `held` bytes.
    fn of(messages: &[Message], model: &Model, held: u64) -> Option<Self> {
        let (_, mut items) = History::new(messages, model.accepts_images, false);
        let image_bytes = images::fit_budget(&mut items, held)?;
        let input = items.split_off(items.len() - (messages.len() - start_of_input(messages)));
        Some(Self { items, input, image_bytes })
    }
}

/// Shows what the user must know as a new thread begins, and gives the same for the model.
fn open(transcript: &mut Transcript, around: &Surroundings, access: &Access) -> Vec<String> {
    let caution = around.caution.clone().filter(|_| access.sandbox == Sandbox::ReadOnly);
    if let Some(text) = &caution {
        transcript.entries.extend([
            Entry::Speech(Prose::Text, format!("> {text}\n\n")),
            Entry::Pause(Prose::Text),
        ]);
    }
    for lost in &around.left_running {
        transcript.add_finished(lost.activity(), Outcome::noted("", "ended"));
    }
    let lost = (!around.left_running.is_empty()).then(|| background::note(&around.left_running));
    caution.into_iter().chain(lost).collect()
}

fn note(text: String) -> Item {
    Item::Message {
        role: Role::Developer,
        content: vec![Part::InputText { text }],
        opaque: Opaque::new(),
    }
}

/// The user's messages as input, which unlike history reaches Codex's skills and hooks.
pub async fn input_of(items: Vec<Item>, call: &Call) -> Result<Vec<Input>> {
    let mut input = Vec::new();
    for mut item in items {
        images::load(&mut item, call).await?;
        input.extend(item.parts_mut().iter().map(|part| match part {
            Part::InputImage { image_url } => Input::Image { url: image_url.clone() },
            text => Input::Text { text: text.text().into() },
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

fn thread_params(
    config: &UserConfig,
    grounds: &Grounds,
    model: &str,
    request: &StepRequest,
    around: &Surroundings,
) -> StartThread {
    let mut params = StartThread {
        dynamic_tools: recipe::dynamic_tools(Toolbox::new(&request.tools).specs(), config),
        config: grounds.config.clone(),
        // This parameter replaces the user's own instructions.
        developer_instructions: format!("{}\n\n{INSTRUCTION}", config.instructions)
            .trim_start()
            .into(),
        ..StartThread::new(model, &grounds.cwd, ApprovalPolicy::OnRequest)
    };
    // Started with more than read access, Codex marks the project as trusted in the user's
    // config.toml and starts the project's MCP servers. Each turn brings its own permissions.
    if !grounds.denied_reads.is_null() {
        // `sandbox` would discard the user's profile, and with it the files that they have hidden.
        (params.sandbox, params.permissions) = (None, Some(READ_ONLY_PROFILE));
        params.config["permissions"][READ_ONLY_PROFILE] =
            json!({"extends": ":read-only", "filesystem": grounds.denied_reads});
    }
    // From inside a script, a tool that waits for the user would have the model poll for it.
    params.config["features.code_mode.direct_only_tool_namespaces"] = json!([recipe::NAMESPACE]);
    // With an override file, Codex reads that in place of `AGENTS.md`.
    if around.has_project_instructions && !grounds.cwd.join("AGENTS.override.md").exists() {
        params.config["project_doc_max_bytes"] = 0.into();
    }
    params
}

async fn require_leave_for_rules(grounds: &Grounds, can_ask: bool, call: &Call) -> Result<()> {
    let approval = Approval {
        kind: "rules",
        subjects: rule_files(grounds),
        cwd: None,
        reason: None,
        is_shown_by_its_record: false,
    };
    match can_ask && approval.is_given(None, call).await {
        true => Ok(()),
        false => Err(refusal_of_rules(grounds)),
    }
}

fn refusal_of_rules(grounds: &Grounds) -> Error {
    Error::AllowRules {
        files: rule_files(grounds).iter().map(|file| format!("`{file}`")).collect(),
    }
}

fn rule_files(grounds: &Grounds) -> Vec<String> {
    grounds.allow_rules.iter().map(|file| file.display().to_string()).collect()
}
