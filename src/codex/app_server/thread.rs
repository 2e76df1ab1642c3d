//! One Codex thread. Dropping it interrupts its turn and unloads it.

use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use super::{AppServer, Event, ServerError, router};

pub struct Thread {
    server: AppServer,
    id: String,
    events: mpsc::Receiver<Event>,
    turn: Turn,
    runs_commands: bool,
}

/// Stops one turn, and its thread's commands, from outside the task that reads the thread.
pub struct Brake {
    server: AppServer,
    thread: String,
    turn: Value,
}

#[derive(Default)]
enum Turn {
    #[default]
    Idle,
    /// The request runs as a task, so that a cancelled caller still learns what to interrupt.
    Starting(JoinHandle<Result<Value, ServerError>>),
    Running(Value),
}

impl AppServer {
    async fn end_commands(&self, thread: &str) -> Result<(), ServerError> {
        self.request("thread/backgroundTerminals/clean", json!({"threadId": thread}))
            .await
            .map(drop)
    }

    /// `params` are those of `thread/start`.
    pub async fn start_thread(&self, params: Value) -> Result<Thread, ServerError> {
        let server = self.clone();
        // As a task, so that a thread which arrives after a cancel is still dropped and unloaded.
        let starting = tokio::spawn(async move {
            let started = server.request("thread/start", params).await?;
            let id = started["thread"]["id"].as_str().unwrap_or_default().to_owned();
            Ok(Thread {
                events: server.router.subscribe(&id),
                server,
                id,
                turn: Turn::Idle,
                runs_commands: false,
            })
        });
        starting.await.unwrap_or_else(|_| Err(self.router.why_cut_off()))
    }
}

impl Thread {
    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn server(&self) -> &AppServer {
        &self.server
    }

    /// Whether Codex still has this thread.
    pub fn is_alive(&self) -> bool {
        !self.events.is_closed()
    }

    /// Appends Responses items to the thread's history.
    pub async fn inject(&self, items: &[impl Serialize]) -> Result<(), ServerError> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Params<'a, T> {
            thread_id: &'a str,
            items: &'a [T],
        }
        if items.is_empty() {
            return Ok(());
        }
        let params = Params { thread_id: &self.id, items };
        self.server.request("thread/inject_items", params).await.map(drop)
    }

    /// `params` are those of `turn/start`, without the thread's id.
    pub async fn start_turn(&mut self, mut params: Value) -> Result<(), ServerError> {
        params["threadId"] = self.id.as_str().into();
        let server = self.server.clone();
        let request = async move { server.request("turn/start", params).await };
        self.turn = Turn::Starting(tokio::spawn(request));
        self.turn.settle().await
    }

    /// Adds input to the running turn. Fails if that is over.
    pub async fn steer(&self, input: &[Value]) -> Result<(), ServerError> {
        let Turn::Running(turn) = &self.turn else {
            return Err(ServerError::Refused("no turn is running".into()));
        };
        let params = json!({"threadId": self.id, "expectedTurnId": turn, "input": input});
        self.server.request("turn/steer", params).await.map(drop)
    }

    /// Ends the commands that the thread has running, which survive the end of their turn.
    pub async fn end_commands(&self) -> Result<(), ServerError> {
        self.server.end_commands(&self.id).await
    }

    /// For the turn that is running.
    pub fn brake(&self) -> Brake {
        let turn = if let Turn::Running(turn) = &self.turn { turn.clone() } else { Value::Null };
        Brake { server: self.server.clone(), thread: self.id.clone(), turn }
    }

    pub fn end_commands_on_drop(&mut self) {
        self.runs_commands = true;
    }

    /// The thread's next event. A request among them must be answered or declined.
    pub async fn next(&mut self) -> Result<Event, ServerError> {
        let event = self.events.recv().await.ok_or_else(|| self.server.router.why_cut_off())?;
        if event.method == "turn/completed" {
            self.turn = Turn::Idle;
        }
        Ok(event)
    }

    pub fn answer(&self, request: &Value, result: impl Serialize) {
        #[derive(Serialize)]
        struct Answer<'a, T> {
            id: &'a Value,
            result: T,
        }
        self.server.send(&Answer { id: request, result });
    }

    pub fn decline(&self, request: &Value) {
        self.server.send(&router::refusal(request));
    }
}

impl Brake {
    /// The commands end at once, since Codex may never answer for a turn that is over, and again
    /// afterwards, since the turn may have started one meanwhile.
    pub async fn pull(self) {
        let interrupt = async {
            let params = json!({"threadId": self.thread, "turnId": self.turn});
            let _ = self.server.request("turn/interrupt", params).await;
            self.server.end_commands(&self.thread).await
        };
        let _ = tokio::join!(interrupt, self.server.end_commands(&self.thread));
    }
}

impl Turn {
    async fn settle(&mut self) -> Result<(), ServerError> {
        if let Self::Starting(request) = self {
            let reply = request.await.unwrap_or_else(|_| Err(ServerError::Exited(String::new())));
            *self = reply
                .as_ref()
                .map_or(Self::Idle, |reply| Self::Running(reply["turn"]["id"].clone()));
            reply?;
        }
        Ok(())
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        let (server, id) = (self.server.clone(), std::mem::take(&mut self.id));
        let (mut turn, runs_commands) = (std::mem::take(&mut self.turn), self.runs_commands);
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        // The inbox stays open until the turn is interrupted. Closed, it would decline a tool call
        // that is on its way, and Codex would spend a model request on that answer.
        let inbox = std::mem::replace(&mut self.events, mpsc::channel(1).1);
        runtime.spawn(async move {
            let _ = turn.settle().await;
            if let Turn::Running(turn) = turn {
                let params = json!({"threadId": id, "turnId": turn});
                let _ = server.request("turn/interrupt", params).await;
            }
            if runs_commands {
                let _ = server.end_commands(&id).await;
            }
            server.router.unsubscribe(&id);
            drop(inbox);
            let _ = server.request("thread/unsubscribe", json!({"threadId": id})).await;
        });
    }
}
