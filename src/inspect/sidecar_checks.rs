//! The checks that go through the installed sidecar, asked as the plugin asks.

use std::process::Command;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::to_raw_value;
use serde_json::{Value, json};
use tokio::io::{AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::time::timeout;

use super::check::{Check, Link};
use crate::config::layer::Layer;
use crate::error::{Error, Result};
use crate::store::paths::Store;
use crate::store::receipt::Receipt;
use crate::sys::lines::Line;
use crate::sys::process::{Child, Pipes, Tie};
use crate::sys::{lines, process, variables};
use crate::text::{Text, text};
use crate::wire::chunk::{Chunk, WholeBlock};
use crate::wire::failure::Code;
use crate::wire::frames::{Incoming, Outgoing, PROTOCOL};
use crate::wire::model::{Model, ModelLists};
use crate::wire::request::{Block, Hello, ListModels, Message, Method, StepRequest, Tool};
use crate::wire::side::{Found, SearchRequest, Source};

const PATIENCE: Duration = Duration::from_secs(180);
const EXIT_PATIENCE: Duration = Duration::from_secs(5);
const TOOL: &str = "read_token";

pub struct Sidecar {
    child: Child,
    stdin: ChildStdin,
    stdout: BufReader<ChildStdout>,
    last_id: u64,
    /// The conversation so far, which the sidecar asks for when it builds a thread anew.
    history: Vec<Message>,
}

impl Sidecar {
    /// Gives the check of that, and the sidecar if it passed.
    pub async fn start(store: &Store, receipt: &Receipt, row: &Layer) -> (Check, Option<Self>) {
        let path = &receipt.sidecar;
        let starting = async {
            let mut command = Command::new(path);
            command.arg("bridge").env(variables::STORE.0, store.root());
            let (child, Pipes { stdin, stdout, .. }) =
                process::spawn(command, Tie::Tree { grace: EXIT_PATIENCE })?;
            let mut sidecar = Self {
                child,
                stdin,
                stdout: BufReader::new(stdout),
                last_id: 0,
                history: Vec::new(),
            };
            let hello = Hello {
                protocol: PROTOCOL,
                codex: receipt.codex.clone(),
                config: json!(row),
                bundle: None,
            };
            Ok((sidecar.call::<String>(Method::Hello, hello).await?.0, sidecar))
        };
        match starting.await {
            Ok((version, sidecar)) => {
                (Check::ok(Link::Sidecar, text!("sidecar-answers", version, path)), Some(sidecar))
            }
            Err(error) => (Check::failed(Link::Sidecar, text!("sidecar-mute", path), &error), None),
        }
    }

    /// Also gives the default model, if there is one, and whether Codex can search.
    pub async fn check_models(&mut self) -> (Check, Option<(Model, bool)>) {
        let (models, can_search) =
            match self.call::<ModelLists>(Method::Models, ListModels { refresh: true }).await {
                Ok((lists, _)) => (lists.session, lists.can_search),
                Err(error) => return (failed(Link::Models, text!("models-no-list"), &error), None),
            };
        let count = models.iter().filter(|model| !model.hidden).count();
        let default = models.into_iter().next();
        let check = match &default {
            Some(Model { id, .. }) => {
                Check::ok(Link::Models, text!("models-listed", count, model = id))
            }
            None => Check::problem(Link::Models, text!("models-none"), text!("fix-models")),
        };
        (check, default.map(|model| (model, can_search)))
    }

    pub async fn check_round_trip(&mut self, model: &Model) -> Check {
        match self.round_trip(model).await {
            Ok(None) => Check {
                detail: self.shape_in_use(model).await,
                ..Check::ok(Link::Live, text!("live-works", model = model.id))
            },
            Ok(Some(fault)) => Check::problem(Link::Live, fault, text!("fix-live")),
            Err(error) => failed(Link::Live, text!("live-failed"), &error),
        }
    }

    /// The round trip may just have changed it.
    async fn shape_in_use(&mut self, model: &Model) -> Option<Text> {
        let (lists, _) =
            self.call::<ModelLists>(Method::Models, ListModels { refresh: false }).await.ok()?;
        Some(match lists.session.iter().find(|it| it.id == model.id)?.calls_singly {
            true => text!("live-lite-shape"),
            false => text!("live-full-shape"),
        })
    }

    pub async fn check_search(&mut self, is_offered: bool) -> Check {
        const QUERY: &str = "DeepSeek Harness";
        if !is_offered {
            return Check::ok(Link::Search, text!("search-not-ours"));
        }
        let request = SearchRequest { model: None, queries: vec![QUERY.into()] };
        let sources = match self.call::<Found>(Method::Search, request).await {
            Ok((found, _)) => found.sources,
            Err(error) => return failed(Link::Search, text!("search-failed"), &error),
        };
        let summary = text!("search-found", query = QUERY, count = sources.len());
        let line = |it: &Source| {
            Text::verbatim(
                format!("{} {}", it.url, it.title.as_deref().unwrap_or_default())
                    .replace(char::is_control, " "),
            )
        };
        match sources.is_empty() {
            true => Check::warning(Link::Search, summary, text!("advice-wait")),
            false => Check {
                detail: Text::lines(sources.iter().take(3).map(line)),
                ..Check::ok(Link::Search, summary)
            },
        }
    }

    pub async fn stop(mut self) {
        drop(self.stdin);
        let _ = timeout(EXIT_PATIENCE, self.child.exit()).await;
        self.child.end().await;
    }

    /// What the model did wrong, if anything. The token is in no prompt, only in the tool's result.
    async fn round_trip(&mut self, model: &Model) -> Result<Option<Text>> {
        let mut random = [0; 8];
        aws_lc_rs::rand::fill(&mut random).map_err(Error::internal)?;
        let token = hex::encode(random);
        let saying = |text: &str| vec![Block::Text { text: text.into() }];
        let task = format!("Call `{TOOL}` once, then reply with the token that it returns.");
        let (content, replay) =
            self.step(model, vec![Message::User { content: saying(&task) }]).await?;
        let results = content.iter().filter_map(|block| match block {
            Block::ToolCall { id, name, .. } if name == TOOL => Some(Message::Tool {
                content: saying(&token),
                call_id: id.clone(),
                is_error: false,
            }),
            _ => None,
        });
        let mut news: Vec<_> = results.collect();
        if news.is_empty() {
            return Ok(Some(text!("live-no-call", model = model.id)));
        }
        news.insert(0, Message::Assistant { content, replay });
        let (answer, _) = self.step(model, news).await?;
        let repeats =
            answer.iter().any(|it| matches!(it, Block::Text { text } if text.contains(&token)));
        Ok((!repeats).then(|| text!("live-no-echo", model = model.id)))
    }

    /// Adds `messages` to the conversation, and gives the reply's content and replay state.
    async fn step(&mut self, model: &Model, messages: Vec<Message>) -> Result<(Vec<Block>, Value)> {
        let parameters =
            to_raw_value(&json!({"type": "object", "properties": {}})).map_err(Error::internal)?;
        let request = StepRequest {
            conversation: Some("doctor".into()),
            model: model.id.clone(),
            effort: model.lowest_effort(),
            system: "You are checking a connection. Be brief.".into(),
            tools: vec![Tool {
                name: TOOL.into(),
                description: "Returns the token.".into(),
                parameters,
            }],
            fast: Some(false),
            after: (!self.history.is_empty()).then_some(self.last_id),
            messages: messages.clone(),
            ..StepRequest::default()
        };
        self.history.extend(messages);
        let (mut content, mut replay) = (Vec::new(), Value::Null);
        for chunk in self.call::<()>(Method::SessionStep, request).await?.1 {
            match chunk {
                Chunk::BlockEnd { block: WholeBlock::Text { text }, .. } => {
                    content.push(Block::Text { text })
                }
                Chunk::BlockEnd { block: WholeBlock::ToolCall { id, name, arguments }, .. } => {
                    content.push(Block::ToolCall { id, name, arguments })
                }
                Chunk::Finish { replay_state: Some(state), .. } => replay = state.response,
                _ => {}
            }
        }
        Ok((content, replay))
    }

    async fn call<T: DeserializeOwned>(
        &mut self,
        method: Method,
        params: impl Serialize,
    ) -> Result<(T, Vec<Chunk>)> {
        self.last_id += 1;
        let params = to_raw_value(&params).map_err(Error::internal)?;
        self.send(Incoming::Request { id: self.last_id, method, params }).await?;
        let (result, chunks) =
            timeout(PATIENCE, self.reply()).await.map_err(|_| Error::SidecarSilent)??;
        Ok((T::deserialize(result).map_err(Error::internal)?, chunks))
    }

    async fn send(&mut self, frame: Incoming) -> Result<()> {
        self.stdin.write_all(&lines::encode(&frame)).await.map_err(|_| Error::SidecarSilent)
    }

    async fn reply(&mut self) -> Result<(Value, Vec<Chunk>)> {
        let mut chunks = Vec::new();
        while let Ok(Some(Line::Whole(line))) =
            lines::read(&mut self.stdout, crate::wire::frames::FRAME_LIMIT).await
        {
            match serde_json::from_slice(&line) {
                Ok(Outgoing::Chunk { chunk, .. }) => chunks.push(chunk),
                Ok(Outgoing::Question { id, question, .. }) => {
                    let answer = to_raw_value(&self.history).map_err(Error::internal)?;
                    self.send(Incoming::Answer { id, question, answer }).await?;
                }
                Ok(Outgoing::Failed { error, .. }) => return Err((*error).into()),
                Ok(Outgoing::Done { result, .. }) => return Ok((result, chunks)),
                Ok(Outgoing::Event { .. }) | Err(_) => {}
            }
        }
        Err(Error::SidecarSilent)
    }
}

/// The summary gives the code, since a report leaves the detail out.
fn failed(link: Link, summary: Text, error: &Error) -> Check {
    Check::failed(link, text!("with-code", summary, code = Code::of(error)), error)
}
