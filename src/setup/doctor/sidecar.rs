//! The checks that go through the installed sidecar, asked as the plugin asks.

use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::time::timeout;

use super::check::{Check, Link};
use crate::store::receipt::Receipt;
use crate::store::settings::Layer;
use crate::store::{HOME_VARIABLE, Store};

const PROTOCOL: u32 = 1;
const PATIENCE: Duration = Duration::from_secs(180);
const EXIT_PATIENCE: Duration = Duration::from_secs(5);
const TOOL: &str = "read_token";

pub struct Sidecar {
    child: Child,
    stdin: ChildStdin,
    stdout: Lines<BufReader<ChildStdout>>,
    last_id: u64,
    version: String,
    /// The conversation so far, which the sidecar asks for when it builds a thread anew.
    history: Vec<Value>,
}

/// The code is one of the sidecar's own; the message may quote Codex.
pub struct Failure {
    code: String,
    message: String,
}

struct Reply {
    chunks: Vec<Value>,
    result: Value,
}

pub fn describe(started: &Result<Sidecar, Failure>, receipt: &Receipt) -> Check {
    let path = receipt.sidecar.display();
    match started {
        Ok(sidecar) => Check::ok(Link::Sidecar, format!("{} answers at {path}", sidecar.version)),
        Err(failure) => {
            let fix = "allow that file in your security software, then run `dsh-codex-setup`";
            Check::problem(Link::Sidecar, format!("`{path}` does not answer"), fix)
                .with_detail(&failure.message)
        }
    }
}

impl Sidecar {
    pub async fn start(store: &Store, receipt: &Receipt, row: &Layer) -> Result<Self, Failure> {
        let mut command = Command::new(&receipt.sidecar);
        command.arg("bridge").env(HOME_VARIABLE, store.root()).kill_on_drop(true);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().map_err(Failure::unreachable)?;
        let (Some(stdin), Some(stdout)) = (child.stdin.take(), child.stdout.take()) else {
            unreachable!("both are piped")
        };
        let stdout = BufReader::new(stdout).lines();
        let (version, history) = Default::default();
        let mut sidecar = Self { child, stdin, stdout, last_id: 0, version, history };
        let hello = json!({"protocol": PROTOCOL, "codex": receipt.codex, "config": row});
        sidecar.version = text(&sidecar.call("hello", hello).await?.result);
        Ok(sidecar)
    }

    /// Also gives the default model, if there is one.
    pub async fn check_models(&mut self) -> (Check, Option<Value>) {
        let models = match self.call("models", json!({"refresh": true})).await {
            Ok(mut reply) => reply.result["session"].take(),
            Err(failure) => return (failure.into_check(Link::Models, "no list came"), None),
        };
        let listed = models.as_array().into_iter().flatten().filter(|it| it["hidden"] != true);
        let Some(default) = models.get(0) else {
            let fix = "sign in again, or name a model with the `model` setting";
            return (Check::problem(Link::Models, "Codex lists none", fix), None);
        };
        let summary = format!("{}; the default is {}", listed.count(), text(&default["id"]));
        (Check::ok(Link::Models, summary), Some(default.clone()))
    }

    pub async fn check_round_trip(&mut self, model: &Value) -> Check {
        let id = text(&model["id"]);
        let fault = match self.round_trip(model).await {
            Ok(None) => {
                return Check::ok(
                    Link::Live,
                    format!("{id} called a tool and repeated its result"),
                );
            }
            Ok(Some(fault)) => fault,
            Err(failure) => return failure.into_check(Link::Live, "a model request failed"),
        };
        let fix = "try once more, then another model with the `model` setting";
        Check::problem(Link::Live, format!("{id} {fault}"), fix)
    }

    pub async fn stop(mut self) {
        drop(self.stdin);
        let _ = timeout(EXIT_PATIENCE, self.child.wait()).await;
    }

    /// What the model did wrong, if anything. The token is in no prompt, only in the tool's result.
    async fn round_trip(&mut self, model: &Value) -> Result<Option<&'static str>, Failure> {
        let mut random = [0; 8];
        aws_lc_rs::rand::fill(&mut random).map_err(Failure::unreachable)?;
        let token = hex::encode(random);
        let content = |text: &str| json!([{"type": "text", "text": text}]);
        let task = format!("Call `{TOOL}` once, then reply with the token that it returns.");
        let first =
            self.step(model, vec![json!({"role": "user", "content": content(&task)})]).await?;
        let blocks = first["content"].as_array().into_iter().flatten();
        let results: Vec<_> = (blocks.filter(|block| block["name"] == TOOL))
            .map(|call| {
                let content = content(&token);
                json!({"role": "tool", "callId": call["id"], "isError": false, "content": content})
            })
            .collect();
        if results.is_empty() {
            return Ok(Some("did not call the tool"));
        }
        let news = [first].into_iter().chain(results).collect();
        let answer = self.step(model, news).await?["content"].to_string();
        Ok((!answer.contains(&token)).then_some("did not repeat the tool's result"))
    }

    /// Adds `messages` to the conversation, and gives the reply as DSH would hand it back.
    async fn step(&mut self, model: &Value, messages: Vec<Value>) -> Result<Value, Failure> {
        let parameters = json!({"type": "object", "properties": {}});
        let request = json!({
            "conversation": "doctor",
            "model": model["id"],
            "effort": model["efforts"][0]["id"],
            "system": "You are checking a connection. Be brief.",
            "tools": [{"name": TOOL, "description": "Returns the token.", "parameters": parameters}],
            "after": (!self.history.is_empty()).then_some(self.last_id),
            "messages": messages,
        });
        self.history.extend(messages);
        let chunks = self.call("session.step", request).await?.chunks;
        let blocks = chunks.iter().filter_map(|chunk| chunk.get("block"));
        let content: Vec<_> = blocks.filter(|block| block["type"] != "reasoning").collect();
        let replay = chunks.last().map(|finish| &finish["replayState"]["response"]);
        Ok(json!({"role": "assistant", "content": content, "replay": replay}))
    }

    async fn call(&mut self, method: &str, params: Value) -> Result<Reply, Failure> {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params})).await?;
        let late = |_| Failure::unreachable(format!("no answer in {} s", PATIENCE.as_secs()));
        timeout(PATIENCE, self.reply()).await.map_err(late)?
    }

    async fn send(&mut self, frame: Value) -> Result<(), Failure> {
        self.stdin.write_all(format!("{frame}\n").as_bytes()).await.map_err(Failure::unreachable)
    }

    async fn reply(&mut self) -> Result<Reply, Failure> {
        let mut chunks = Vec::new();
        while let Some(line) = self.stdout.next_line().await.map_err(Failure::unreachable)? {
            let frame: Value = serde_json::from_str(&line).unwrap_or_default();
            if frame["id"] != self.last_id {
                continue;
            }
            if let Some(error) = frame.get("error") {
                return Err(Failure {
                    code: text(&error["code"]),
                    message: text(&error["message"]),
                });
            }
            if let Some(result) = frame.get("result") {
                return Ok(Reply { chunks, result: result.clone() });
            }
            if let Some(question) = frame.get("question") {
                let answer =
                    json!({"id": self.last_id, "question": question, "answer": self.history});
                self.send(answer).await?;
            }
            chunks.extend(frame.get("chunk").cloned());
        }
        Err(Failure::unreachable("the sidecar ended"))
    }
}

impl Failure {
    fn unreachable(cause: impl ToString) -> Self {
        Self { code: "no answer".into(), message: cause.to_string() }
    }

    fn into_check(self, link: Link, summary: &str) -> Check {
        let fix = match self.code.as_str() {
            "MISSING_CREDENTIAL" | "INVALID_CREDENTIAL" => "run `dsh-codex-setup login`",
            "CODEX_QUOTA" | "RATE_LIMIT" | "SERVER" => "wait, then try again",
            "TRANSPORT" | "TIMEOUT" => "check the proxy, and try the setting `transport: http`",
            "MODEL_NOT_FOUND" => "choose one of `dsh-codex-setup models` in the `model` setting",
            "CODEX_TOO_OLD" => "run `dsh-codex-setup update`",
            _ => "mend what the message names, or attach a `--report` to a bug report",
        };
        Check::problem(link, format!("{summary} ({})", self.code), fix).with_detail(self.message)
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
