//! One Codex thread. Dropping it interrupts its turn and unloads it.

use std::time::Duration;

use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::{JoinHandle, JoinSet};
use tracing::warn;

use super::lease::Lease;
use super::messages::asks::Answer;
use super::messages::events::{Event, RequestId, Undecoded};
use super::messages::turn::{
    EndCommands, InjectItems, Input, Interrupt, Sample, StartThread, StartTurn, StartedThread,
    Steer, ThreadSampleResponse, TurnStartResponse, Unsubscribe,
};
use super::router;
use super::stored::{self, Claim};
use super::user_config::UserConfig;
use crate::codex::server::messages::events::Notice;
use crate::error::{Error, Result};
use crate::store::paths::Store;

pub struct Thread {
    server: Lease,
    id: String,
    pub cache_key: String,
    /// For a stored thread.
    claim: Option<Claim>,
    /// A thread that was loaded again has forgotten those that it was started with.
    environments: Option<Vec<Value>>,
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
    /// `key` is the prompt cache key of the thread that this one replaces. A Codex that cannot take
    /// it over starts a thread with a key of its own.
    pub async fn start(
        store: &Store,
        server: &Lease,
        params: StartThread,
        config: &UserConfig,
        key: Option<&str>,
    ) -> Result<Self> {
        let (store, server, takes_namespaces) = (store.clone(), server.clone(), config.is_openai);
        let key = key.filter(|_| stored::is_possible(&server)).map(str::to_owned);
        // As a task, so that a thread which arrives after a cancel is still dropped and unloaded.
        let starting = tokio::spawn(async move {
            if let Some(key) = key {
                match Self::start_stored(store, &server, params.clone(), takes_namespaces, key)
                    .await
                {
                    Ok(thread) => return Ok(thread),
                    Err(error @ Error::CodexTimedOut { .. }) => return Err(error),
                    Err(error) => warn!("the prompt cache key is lost: {}", error.id()),
                }
            }
            let id = server.request(params).await?.thread.id;
            Ok(Self::new(server, id, takes_namespaces))
        });
        starting.await.unwrap_or(Err(Error::CodexExited { said: None }))
    }

    async fn start_stored(
        store: Store,
        server: &Lease,
        params: StartThread,
        takes_namespaces: bool,
        key: String,
    ) -> Result<Self> {
        // They contend for Codex's database, and a kill would lose all that are half made.
        static AT_ONCE: Semaphore = Semaphore::const_new(4);
        let _turn = AT_ONCE.acquire().await;
        let environments = params.environments.clone();
        let StartedThread { id, path } =
            server.request(StartThread { ephemeral: false, ..params }).await?.thread;
        let mut thread = Self::new(server.clone(), id, takes_namespaces);
        thread.claim = Some(Claim::make(&store, server, &thread.id)?);
        stored::give_key(server, &thread.id, &path.unwrap_or_default(), &key).await?;
        (thread.cache_key, thread.environments) = (key, environments);
        tokio::spawn(stored::delete_abandoned(store, server.clone()));
        Ok(thread)
    }

    fn new(server: Lease, id: String, takes_namespaces: bool) -> Self {
        Self {
            events: server.router().subscribe(&id),
            server,
            cache_key: id.clone(),
            id,
            claim: None,
            environments: None,
            turn: Turn::Idle,
            runs_commands: false,
            takes_namespaces,
            watch: JoinSet::new(),
        }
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
        let (server, turn) = (
            self.server.clone(),
            StartTurn {
                thread_id: self.id.clone(),
                environments: self.environments.clone(),
                ..turn
            },
        );
        let request = async move { server.request(turn).await };
        self.turn = Turn::Starting(tokio::spawn(request));
        self.turn.settle().await
    }

    /// For a thread that has taken over a key, and has had no turn since.
    pub async fn sample(&self, prompt: &str, limit: Duration) -> Result<ThreadSampleResponse> {
        let sample = Sample {
            thread_id: self.id.clone(),
            expected_turn_id: stored::KEPT_TURN,
            prompt: prompt.into(),
        };
        self.server.pipes().sample(sample, limit).await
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
        self.server.pipes().send(&Frame { id: request, result });
    }

    pub fn decline(&self, request: &RequestId) {
        self.server.pipes().send(&router::refusal(request));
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
        let claim = self.claim.take();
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
            match claim {
                Some(claim) => claim.delete_thread(&server).await,
                None => drop(server.request(Unsubscribe { thread_id: id }).await),
            }
        });
    }
}

async fn end_commands(server: &Lease, thread: &str) -> Result<()> {
    server.request(EndCommands { thread_id: thread.into() }).await.map(drop)
}
