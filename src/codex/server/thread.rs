//! One Codex thread. Dropping it interrupts its turn and unloads it.

use serde::Serialize;
use serde_json::value::RawValue;
use tokio::sync::mpsc;
use tokio::task::{JoinHandle, JoinSet};

use super::lease::Lease;
use super::messages::events::{Answer, Event, RequestId, Undecoded};
use super::messages::turn::{
    EndCommands, InjectItems, Input, Interrupt, StartThread, StartTurn, Steer, TurnStartResponse,
    Unsubscribe,
};
use super::router;
use super::user_config::UserConfig;
use crate::codex::server::messages::events::Notice;
use crate::error::{Error, Result};

pub struct Thread {
    server: Lease,
    id: String,
    events: mpsc::Receiver<Undecoded>,
    turn: Turn,
    runs_commands: bool,
    /// Its provider understands tools in a namespace.
    pub takes_namespaces: bool,
    /// Gives a failure that Codex would not report. It is dropped when the model is first heard.
    watch: JoinSet<Option<Error>>,
}

/// Stops one turn, and its thread's commands, from outside the task that reads the thread.
pub struct Brake {
    server: Lease,
    thread: String,
    turn: Option<String>,
}

#[derive(Default)]
enum Turn {
    #[default]
    Idle,
    /// The request runs as a task, so that a cancelled caller still learns what to interrupt.
    Starting(JoinHandle<Result<TurnStartResponse>>),
    Running(String),
}

impl Thread {
    pub async fn start(server: &Lease, params: StartThread, config: &UserConfig) -> Result<Self> {
        let (server, takes_namespaces) = (server.clone(), config.is_openai);
        // As a task, so that a thread which arrives after a cancel is still dropped and unloaded.
        let starting = tokio::spawn(async move {
            let id = server.request(params).await?.thread.id;
            let events = server.router().subscribe(&id);
            Ok(Self {
                server,
                id,
                events,
                turn: Turn::Idle,
                runs_commands: false,
                takes_namespaces,
                watch: JoinSet::new(),
            })
        });
        starting.await.unwrap_or(Err(Error::CodexExited { said: None }))
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn server(&self) -> &Lease {
        &self.server
    }

    /// Whether Codex still has this thread.
    pub fn is_alive(&self) -> bool {
        !self.events.is_closed()
    }

    /// Appends Responses items to the thread's history.
    pub async fn inject(&self, items: Vec<Box<RawValue>>) -> Result<()> {
        if items.is_empty() {
            return Ok(());
        }
        self.server.request(InjectItems { thread_id: self.id.clone(), items }).await.map(drop)
    }

    pub async fn start_turn(&mut self, turn: StartTurn) -> Result<()> {
        let (server, turn) =
            (self.server.clone(), StartTurn { thread_id: self.id.clone(), ..turn });
        let request = async move { server.request(turn).await };
        self.turn = Turn::Starting(tokio::spawn(request));
        self.turn.settle().await
    }

    /// Adds input to the running turn. Returns false if that is over.
    pub async fn steer(&self, input: &[Input]) -> bool {
        let Turn::Running(turn) = &self.turn else { return false };
        let (thread_id, expected_turn_id) = (self.id.clone(), turn.clone());
        self.server
            .request(Steer { thread_id, expected_turn_id, input: input.into() })
            .await
            .is_ok()
    }

    /// Ends the commands that the thread has running, which survive the end of their turn.
    pub async fn end_commands(&self) -> Result<()> {
        end_commands(&self.server, &self.id).await
    }

    /// For the turn that is running.
    pub fn brake(&self) -> Brake {
        let turn = if let Turn::Running(turn) = &self.turn { Some(turn.clone()) } else { None };
        Brake { server: self.server.clone(), thread: self.id.clone(), turn }
    }

    pub fn end_commands_on_drop(&mut self) {
        self.runs_commands = true;
    }

    /// Makes [`Self::next`] fail if `watch` gives an error before the model has been heard.
    pub fn watch_until_heard(
        &mut self,
        watch: impl Future<Output = Option<Error>> + Send + 'static,
    ) {
        self.watch.spawn(watch);
    }

    /// The thread's next event. A request among them must be answered or declined.
    pub async fn next(&mut self) -> Result<Event> {
        let received = tokio::select! {
            biased;
            received = self.events.recv() => received,
            Some(Ok(Some(failure))) = self.watch.join_next() => return Err(failure),
        };
        let event = received.ok_or_else(|| self.server.router().why_cut_off())?.decode()?;
        if let Event::Notice(notice) = &event {
            if matches!(notice, Notice::TurnCompleted(_)) {
                self.turn = Turn::Idle;
            }
            if !self.watch.is_empty() && notice.is_from_the_model() {
                self.watch = JoinSet::new();
            }
        }
        Ok(event)
    }

    pub fn answer(&self, request: &RequestId, result: Answer) {
        #[derive(Serialize)]
        struct Frame<'a> {
            id: &'a RequestId,
            result: Answer,
        }
        self.server.send(&Frame { id: request, result });
    }

    pub fn decline(&self, request: &RequestId) {
        self.server.send(&router::refusal(request));
    }
}

impl Brake {
    /// Leaves the commands running.
    pub async fn interrupt(&self) {
        if let Some(turn_id) = self.turn.clone() {
            let _ =
                self.server.request(Interrupt { thread_id: self.thread.clone(), turn_id }).await;
        }
    }

    /// The commands end at once, since Codex may never answer for a turn that is over, and again
    /// afterwards, since the turn may have started one meanwhile.
    pub async fn pull(self) {
        let interrupt = async {
            self.interrupt().await;
            end_commands(&self.server, &self.thread).await
        };
        let _ = tokio::join!(interrupt, end_commands(&self.server, &self.thread));
    }
}

impl Turn {
    async fn settle(&mut self) -> Result<()> {
        if let Self::Starting(request) = self {
            let reply = request.await.unwrap_or(Err(Error::CodexExited { said: None }));
            *self = reply.as_ref().map_or(Self::Idle, |reply| Self::Running(reply.turn.id.clone()));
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
            if let Turn::Running(turn_id) = turn {
                let _ = server.request(Interrupt { thread_id: id.clone(), turn_id }).await;
            }
            if runs_commands {
                let _ = end_commands(&server, &id).await;
            }
            server.router().unsubscribe(&id);
            drop(inbox);
            let _ = server.request(Unsubscribe { thread_id: id }).await;
        });
    }
}

async fn end_commands(server: &Lease, thread: &str) -> Result<()> {
    server.request(EndCommands { thread_id: thread.into() }).await.map(drop)
}
