//! A Responses endpoint on loopback that notes the tools it is offered and answers "ok". Given
//! the tool that draws, it first asks for a local file to be edited.

use std::io;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::task::{JoinHandle, JoinSet};

use super::recipe::Ability;
use crate::codex::server::messages::items::OfferedTool;
use crate::sys::sync::lock;

const REQUEST_LIMIT: usize = 16 << 20;

#[derive(Default)]
pub struct Seen {
    /// The tools of each request.
    pub offers: Vec<Vec<String>>,
    /// Codex has sent a picture to be edited.
    pub has_picture: bool,
}

pub struct ProbeModel {
    url: String,
    seen: Arc<Mutex<Seen>>,
    serving: JoinHandle<()>,
}

impl ProbeModel {
    pub async fn start(picture: PathBuf) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let url = format!("http://{}", listener.local_addr()?);
        let seen = Arc::<Mutex<Seen>>::default();
        let noted = seen.clone();
        let serving = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((stream, _)) = listener.accept().await {
                let (noted, picture) = (noted.clone(), picture.clone());
                let service =
                    service_fn(move |request| answer(request, noted.clone(), picture.clone()));
                connections
                    .spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
            }
        });
        Ok(Self { url, seen, serving })
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// What has come since the last call.
    pub fn take_seen(&self) -> Seen {
        std::mem::take(&mut lock(&self.seen))
    }
}

impl Drop for ProbeModel {
    fn drop(&mut self) {
        self.serving.abort();
    }
}

async fn answer(
    request: Request<Incoming>,
    seen: Arc<Mutex<Seen>>,
    picture: PathBuf,
) -> hyper::http::Result<Response<Full<Bytes>>> {
    let is_for_the_model = request.uri() == "/responses";
    lock(&seen).has_picture |= request.uri() == "/images/edits";
    let body = Limited::new(request.into_body(), REQUEST_LIMIT).collect().await;
    match serde_json::from_slice::<ToolHolder>(&body.unwrap_or_default().to_bytes()) {
        Ok(request) if is_for_the_model => {
            let (tools, offers) = (request.tools(), &mut lock(&seen).offers);
            let (namespace, name) = Ability::Draw.tool();
            let item = if offers.is_empty() && tools.contains(&format!("{namespace}.{name}")) {
                let arguments = json!({"prompt": "probe", "referenced_image_paths": [picture.to_string_lossy()]});
                json!({"type": "function_call", "call_id": "probe", "namespace": namespace, "name": name, "arguments": arguments.to_string()})
            } else {
                json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "ok"}]})
            };
            offers.push(tools);
            Response::builder()
                .header("content-type", "text/event-stream")
                .body(reply(&item).into())
        }
        _ => Response::builder().status(StatusCode::NOT_FOUND).body(Full::default()),
    }
}

fn reply(item: &Value) -> String {
    let events = [
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": "probe"}}),
    ];
    events.map(|event| format!("data: {event}\n\n")).concat()
}

/// A request or one of its input items: some models get their tools in the one, some in the other.
#[derive(Deserialize)]
struct ToolHolder {
    input: Option<Vec<ToolHolder>>,
    tools: Option<Vec<OfferedTool>>,
}

impl ToolHolder {
    fn tools(&self) -> Vec<String> {
        let inner = self.input.iter().flatten().flat_map(Self::tools);
        inner.chain(self.tools.iter().flatten().flat_map(names)).collect()
    }
}

fn names(tool: &OfferedTool) -> Vec<String> {
    match &tool.tools {
        Some(inner) => {
            inner.iter().flat_map(names).map(|it| format!("{}.{it}", tool.label())).collect()
        }
        None => vec![tool.label().to_owned()],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tools_are_found_in_both_places() {
        let namespace = json!({"type": "namespace", "name": "dsh", "tools": [{"name": "probe"}]});
        let request = json!({
            "input": [{"type": "additional_tools", "tools": [namespace]}, {"type": "message"}],
            "tools": [{"type": "web_search"}],
        });
        assert_eq!(
            serde_json::from_value::<ToolHolder>(request).unwrap().tools(),
            ["dsh.probe", "web_search"]
        );
    }
}
