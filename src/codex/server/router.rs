//! Hands each line from Codex to whoever waits for it, without ever waiting itself.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::{broadcast, mpsc, oneshot, watch};

use super::messages::events::Undecoded;
use crate::error::{Error, Result};
use crate::sys::lines;
use crate::sys::lines::Line;
use crate::sys::sync::lock;

/// The longest line taken from Codex, which echoes what it is sent.
pub const FRAME_LIMIT: u64 = 128 << 20;

const OVERFLOW: Error = Error::CodexOverflow { mebibytes: FRAME_LIMIT >> 20 };

/// A thread with this many unread events is given up, so that it cannot hold up the others.
const INBOX_EVENTS: usize = 1 << 17;

#[derive(Deserialize)]
struct Frame {
    id: Option<Value>,
    method: Option<String>,
    #[serde(default, alias = "result")]
    params: Box<RawValue>,
    error: Option<Refusal>,
}

#[derive(Deserialize)]
struct Refusal {
    message: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Addressed {
    thread_id: String,
}

type Reply = Result<Box<RawValue>>;

pub struct Router {
    waiting: Mutex<Waiting>,
    /// Set once the process is gone.
    ending: watch::Sender<Option<Error>>,
    stdin: mpsc::WeakUnboundedSender<Vec<u8>>,
}

#[derive(Default)]
struct Waiting {
    last_id: u64,
    replies: HashMap<u64, oneshot::Sender<Reply>>,
    threads: HashMap<String, mpsc::Sender<Undecoded>>,
    notifications: Option<broadcast::Sender<Arc<Undecoded>>>,
}

pub struct ExpectedReply<'a> {
    pub id: u64,
    router: &'a Router,
    receiver: oneshot::Receiver<Reply>,
}

pub fn refusal(id: &Value) -> Value {
    json!({"id": id, "error": {"code": -32601, "message": "declined by the client"}})
}

impl Router {
    pub fn new(stdin: mpsc::WeakUnboundedSender<Vec<u8>>) -> Self {
        let waiting =
            Waiting { notifications: Some(broadcast::Sender::new(64)), ..Waiting::default() };
        Self { waiting: Mutex::new(waiting), ending: watch::Sender::new(None), stdin }
    }

    pub fn expect_reply(&self) -> Result<ExpectedReply<'_>> {
        let mut waiting = self.waiting();
        if !self.is_open() {
            return Err(self.why_cut_off());
        }
        waiting.last_id += 1;
        let (id, (sender, receiver)) = (waiting.last_id, oneshot::channel());
        waiting.replies.insert(id, sender);
        Ok(ExpectedReply { id, router: self, receiver })
    }

    pub fn subscribe(&self, thread: &str) -> mpsc::Receiver<Undecoded> {
        let (sender, receiver) = mpsc::channel(INBOX_EVENTS);
        let mut waiting = self.waiting();
        if self.is_open() {
            waiting.threads.insert(thread.to_owned(), sender);
        }
        receiver
    }

    pub fn unsubscribe(&self, thread: &str) {
        self.waiting().threads.remove(thread);
    }

    pub fn notifications(&self) -> broadcast::Receiver<Arc<Undecoded>> {
        let sender = self.waiting().notifications.clone();
        sender.unwrap_or_else(|| broadcast::Sender::new(1)).subscribe()
    }

    pub fn route(&self, line: Line) {
        let frame = match line {
            Line::Whole(line) => serde_json::from_slice::<Frame>(&line),
            Line::Oversized(ends) => return self.overflow(&ends),
        };
        match frame {
            Ok(Frame { id, method: Some(method), params, .. }) => {
                self.deliver(Undecoded { id, method, params });
            }
            Ok(Frame { id, params, error, .. }) => {
                let reply =
                    error.map_or(Ok(params), |it| Err(Error::CodexRefused { said: it.message }));
                self.reply(id.and_then(|id| id.as_u64()), reply);
            }
            // A wrapper script named by `command` may print lines of its own.
            Err(_) => {}
        }
    }

    /// Wakes everyone who waits on this process.
    pub fn close(&self, said: Option<String>) {
        let mut waiting = self.waiting();
        self.ending
            .send_modify(|ending| *ending = ending.take().or(Some(Error::CodexExited { said })));
        *waiting = Waiting::default();
    }

    pub fn is_open(&self) -> bool {
        self.ending.borrow().is_none()
    }

    pub async fn closed(&self) {
        let _ = self.ending.subscribe().wait_for(Option::is_some).await;
    }

    pub fn why_cut_off(&self) -> Error {
        self.ending.borrow().clone().unwrap_or(OVERFLOW)
    }

    fn deliver(&self, event: Undecoded) {
        let mut waiting = self.waiting();
        let thread =
            serde_json::from_str::<Addressed>(event.params.get()).ok().map(|it| it.thread_id);
        let unread = match thread.as_ref().and_then(|thread| waiting.threads.get(thread)) {
            Some(inbox) => match inbox.try_send(event) {
                Ok(()) => return,
                Err(refused) => refused.into_inner(),
            },
            None => event,
        };
        if let (Some(id), Some(stdin)) = (&unread.id, self.stdin.upgrade()) {
            let _ = stdin.send(lines::encode(&refusal(id)));
        }
        match (thread, &waiting.notifications) {
            (Some(thread), _) => drop(waiting.threads.remove(&thread)),
            (None, Some(listeners)) if unread.id.is_none() => {
                drop(listeners.send(Arc::new(unread)))
            }
            (None, _) => {}
        }
    }

    fn reply(&self, id: Option<u64>, reply: Reply) {
        if let Some(sender) = id.and_then(|id| self.waiting().replies.remove(&id)) {
            let _ = sender.send(reply);
        }
    }

    fn overflow(&self, ends: &str) {
        let thread = ends.split_once(r#""threadId":""#).and_then(|(_, rest)| rest.split_once('"'));
        match thread {
            Some((thread, _)) => self.unsubscribe(thread),
            None => self.reply(lines::leading_id(ends), Err(OVERFLOW)),
        }
    }

    fn waiting(&self) -> MutexGuard<'_, Waiting> {
        lock(&self.waiting)
    }
}

impl ExpectedReply<'_> {
    pub async fn receive(&mut self) -> Reply {
        (&mut self.receiver).await.unwrap_or_else(|_| Err(self.router.why_cut_off()))
    }
}

impl Drop for ExpectedReply<'_> {
    fn drop(&mut self) {
        self.router.waiting().replies.remove(&self.id);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(message: Value) -> Line {
        Line::Whole(lines::encode(&message))
    }

    #[tokio::test]
    async fn an_oversized_event_cuts_off_only_its_thread() {
        let (stdin, _frames) = mpsc::unbounded_channel();
        let router = Router::new(stdin.downgrade());
        let (mut first, mut second) = (router.subscribe("a"), router.subscribe("b"));
        router.route(Line::Oversized(r#"{"method":"m","params":{"threadId":"a","item":"…"#.into()));
        router.route(line(json!({"method": "m", "params": {"threadId": "b"}})));
        assert!(first.recv().await.is_none());
        assert_eq!(router.why_cut_off(), OVERFLOW);
        assert_eq!(second.recv().await.unwrap().method, "m");
    }

    #[tokio::test]
    async fn a_request_that_nobody_waits_for_is_declined() {
        let (stdin, mut frames) = mpsc::unbounded_channel();
        let router = Router::new(stdin.downgrade());
        // Codex numbers its own requests, so this id may equal one of ours.
        let mut ours = router.expect_reply().unwrap();
        router.route(line(json!({"id": ours.id, "method": "ask", "params": {"threadId": "x"}})));
        assert_eq!(frames.recv().await.unwrap(), lines::encode(&refusal(&json!(ours.id))));
        router.route(line(json!({"id": ours.id, "result": "mine"})));
        assert_eq!(ours.receive().await.unwrap().get(), r#""mine""#);
    }
}
