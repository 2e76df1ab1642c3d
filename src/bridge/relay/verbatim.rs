//! A turn as Codex's thread holds it, logged with its last reply.
//!
//! DSH's rows say what Codex did, but not in the model's words. A thread rebuilt from them would
//! lose the prompt cache and the reasoning, so a turn that DSH has not altered is given back verbatim.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::wire::request::Message;

/// Its key in a message's replay state.
pub const KEY: &str = "turn";
const FORMAT: &str = "dsh-codex-setup/turn/1";

/// More than a context holds: Codex has compacted such a turn.
const SIZE_LIMIT: usize = 2 << 20;

#[derive(Serialize, Deserialize)]
struct Logged {
    format: String,
    /// How many messages before the last reply belong to the turn.
    messages: usize,
    /// Of the login, which alone can use the reasoning, and of what those messages told Codex.
    digest: String,
    items: Vec<Value>,
}

/// A turn in progress.
pub struct Recording {
    messages: usize,
    hasher: Sha256,
    items: Vec<Value>,
    bytes: usize,
}

impl Recording {
    pub fn new(login: &str, input: &[Message]) -> Self {
        let mut recording = Self {
            messages: 0,
            hasher: Sha256::new_with_prefix(login),
            items: Vec::new(),
            bytes: 0,
        };
        recording.cover(input);
        recording
    }

    /// Takes the messages that DSH has logged since the step before.
    pub fn cover(&mut self, messages: &[Message]) {
        self.messages += messages.len();
        for message in messages.iter().filter(|it| !matches!(it, Message::Assistant { .. })) {
            self.hasher.update(json!(message).to_string());
        }
    }

    /// `None` if the turn is not to be logged. DSH keeps images apart, and they have a budget.
    pub fn with(mut self, mut item: Value) -> Option<Self> {
        item.as_object_mut()?.shift_remove("internal_chat_message_metadata_passthrough");
        let kind = item["type"].as_str()?;
        // A change of effort. A rebuilt thread begins at the new one.
        if kind == "configuration_update" {
            return Some(self);
        }
        let is_history = ["message", "reasoning"].contains(&kind)
            || kind.ends_with("_call")
            || kind.ends_with("_output");
        let text = item.to_string();
        self.bytes += text.len();
        let fits = is_history
            && !kind.starts_with("image")
            && !text.contains(r#""image_url":"#)
            && self.bytes <= SIZE_LIMIT;
        self.items.push(item);
        fits.then_some(self)
    }

    pub fn finish(self) -> Value {
        let digest = self.digest();
        json!(Logged { format: FORMAT.into(), messages: self.messages, digest, items: self.items })
    }

    fn digest(&self) -> String {
        hex::encode(self.hasher.clone().finalize())
    }
}

/// Puts each turn that was logged verbatim in the place of its messages, if those are unchanged.
pub fn restore(messages: &[Message], login: &str) -> Vec<Message> {
    let mut restored = Vec::new();
    for message in messages {
        let intact = |logged: Logged| {
            let start = restored.len().checked_sub(logged.messages)?;
            let is_intact = logged.format == FORMAT
                && Recording::new(login, &restored[start..]).digest() == logged.digest;
            is_intact.then_some((start, logged.items))
        };
        let logged = match message {
            Message::Assistant { replay, .. } => Logged::deserialize(&replay[KEY]).ok(),
            _ => None,
        };
        match logged.and_then(intact) {
            Some((start, items)) => {
                restored.truncate(start);
                restored.push(Message::Verbatim { items });
            }
            None => restored.push(message.clone()),
        }
    }
    restored
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::request::Block;

    #[test]
    fn a_turn_is_restored_only_whole_unpruned_and_for_its_login() {
        let saying = |text: &str| vec![Block::Text { text: text.into() }];
        let user = |text| Message::User { content: saying(text) };
        let reply = |replay| Message::Assistant { content: Vec::new(), replay };
        let turn = |result| {
            let content = saying(result);
            vec![
                user("task"),
                reply(Value::Null),
                Message::Tool { content, call_id: "c".into(), is_error: false },
            ]
        };
        let item = json!({"type": "reasoning"});
        let logged = Recording::new("me", &turn("long")).with(item.clone()).unwrap().finish();
        let restored = |earlier: &[Message], login| {
            let last = [reply(json!({KEY: logged}))];
            restore(&[&[user("checkpoint")], earlier, &last].concat(), login)
        };
        assert!(
            matches!(&restored(&turn("long"), "me")[..], [Message::User { .. }, Message::Verbatim { items }] if *items == [item])
        );
        assert_eq!(restored(&turn("pruned"), "me").len(), 5);
        assert_eq!(restored(&turn("long")[1..], "me").len(), 4);
        assert_eq!(restored(&turn("long"), "you").len(), 5);
        let picture = json!({"type": "message", "content": [{"image_url": "data:"}]});
        assert!(Recording::new("me", &[]).with(picture).is_none());
    }
}
