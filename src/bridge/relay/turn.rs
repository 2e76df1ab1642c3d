//! Starts a Codex turn: finds or builds the thread, and gives it what it has not seen.

use std::sync::Arc;

use serde_json::json;
use tokio::sync::watch;
use tracing::debug;

use super::access::{Access, SessionLevel, Surroundings};
use super::background;
use super::conversation::Conversation;
use super::enforcer::Terms;
use super::outcome::Outcome;
use super::requests::Approval;
use super::thread_plan::{Grounds, ThreadPlan};
use super::transcript::{Entry, Transcript};
use super::verbatim::{self, Recording};
use crate::bridge::chunks::Prose;
use crate::bridge::history::item::{Item, Part, Role};
use crate::bridge::history::translation::History;
use crate::bridge::history::{images, translation};
use crate::bridge::shared::Bridge;
use crate::codex::server::cache_key::CacheKey;
use crate::codex::server::messages::items::Opaque;
use crate::codex::server::messages::turn::{Input, Sandbox, StartTurn};
use crate::config::settings::Settings;
use crate::error::Result;
use crate::wire::call::Call;
use crate::wire::model::Model;
use crate::wire::request::{Block, Message, StepRequest};

const PLANNING: &str = "DSH's plan mode is on for this turn only. Nothing can be written: read what you \
    need, then call `exit_plan_mode` with the complete plan, for the user to approve. That call \
    ends the turn; its result follows, with the permissions to carry out an approved plan.";

/// Codex puts its own context before the first thing that a thread is given. With this, every
/// thread of a conversation begins alike, whatever the permissions of its first turn.
const OPENING: &str = "The conversation begins here.";

/// Codex states permissions only when they change, and takes a new thread for read-only.
const READ_ONLY_AGAIN: &str = "Whatever earlier turns allowed, the sandbox is now read-only.";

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
    let plan = ThreadPlan::make(bridge, request, around, settings).await?;
    let ThreadPlan { launch, model, server, config, access, grounds } = &plan;
    let may_escape = access.rules_may_escape && access.sandbox == Sandbox::ReadOnly;
    if may_escape && !grounds.allow_rules.is_empty() {
        require_leave_for_rules(grounds, around.level.asks, call).await?;
    }

    let mut warm = warm.filter(|warm| warm.grounds == *grounds && warm.thread.server().is(server));
    let mut unseen = None;
    if let Some(conversation) = &mut warm {
        conversation.diverged |= around.rewritten;
        // The thread holds its own last reply already, unless a compaction has taken that away.
        let own_reply = matches!(request.messages.first(), Some(Message::Assistant { .. }));
        if conversation.catch_up() && (own_reply || around.rewritten) {
            unseen = Unseen::of(
                &request.messages[usize::from(own_reply)..],
                model,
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
            let key =
                CacheKey::of(&bridge.store, request.conversation.as_deref().unwrap_or_default());
            debug!("step {}: new thread from {} messages", call.id, request.messages.len());
            let params = plan.params(bridge, request, around, settings);
            let mut thread = plan.start(bridge, params, key.known.as_deref()).await?;
            key.note(&thread.cache_key);
            bridge.websockets.watch(&mut thread, launch, settings);
            let mut conversation = Conversation::new(thread, grounds.clone());
            let restored =
                (!around.drops_reasoning).then(|| verbatim::restore(&request.messages, &login));
            let messages = restored.as_ref().unwrap_or(&request.messages);
            let whole = Unseen::by_a_new_thread(messages, model);
            notes = open(&mut conversation.transcript, around, access);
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
    let options = bridge.turn_options(request, model, &config.preferences, settings)?;
    let ThreadPlan { launch, model, config, access, .. } = plan;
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
pub struct Unseen {
    pub items: Vec<Item>,
    /// The user's latest messages.
    pub input: Vec<Item>,
    /// With those that the thread holds.
    image_bytes: u64,
}

impl Unseen {
    pub fn by_a_new_thread(messages: &[Message], model: &Model) -> Self {
        let mut whole = Self::of(messages, model, 0).unwrap_or_default();
        whole.items.insert(0, note(OPENING.into()));
        whole
    }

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

async fn require_leave_for_rules(grounds: &Grounds, can_ask: bool, call: &Call) -> Result<()> {
    let approval = Approval {
        kind: "rules",
        subjects: grounds.rule_files(),
        cwd: None,
        reason: None,
        is_shown_by_its_record: false,
    };
    match can_ask && approval.is_given(None, call).await {
        true => Ok(()),
        false => Err(grounds.refusal_of_rules()),
    }
}
