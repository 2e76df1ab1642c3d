//! A Responses endpoint on loopback that notes the tools it is offered and answers "ok".

use std::io;
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{JoinHandle, JoinSet};

const REQUEST_LIMIT: u64 = 16 << 20;

type Offers = Arc<Mutex<Vec<Vec<String>>>>;

pub struct Model {
    url: String,
    offers: Offers,
    serving: JoinHandle<()>,
}

impl Model {
    pub async fn start() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let url = format!("http://{}", listener.local_addr()?);
        let offers = Offers::default();
        let noted = offers.clone();
        let serving = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((stream, _)) = listener.accept().await {
                connections.spawn(answer(stream, noted.clone()));
            }
        });
        Ok(Self { url, offers, serving })
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// The tools of each request since the last call.
    pub fn take_offers(&self) -> Vec<Vec<String>> {
        std::mem::take(&mut self.offers.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.serving.abort();
    }
}

async fn answer(mut stream: TcpStream, offers: Offers) -> io::Result<()> {
    let mut request = BufReader::new((&mut stream).take(REQUEST_LIMIT));
    let mut head = String::new();
    while request.read_line(&mut head).await? > "\r\n".len() {}
    let head = head.to_ascii_lowercase();
    let length =
        head.lines().find_map(|it| it.strip_prefix("content-length:")?.trim().parse().ok());
    let mut body = Vec::new();
    request.take(length.unwrap_or(0)).read_to_end(&mut body).await?;
    let (status, text) = match serde_json::from_slice(&body) {
        Ok(body) if head.starts_with("post /responses ") => {
            offers.lock().unwrap_or_else(PoisonError::into_inner).push(tools_in(&body));
            ("200 OK", reply())
        }
        _ => ("404 Not Found", String::new()),
    };
    let headers = "content-type: text/event-stream\r\nconnection: close";
    let length = text.len();
    let response =
        format!("HTTP/1.1 {status}\r\n{headers}\r\ncontent-length: {length}\r\n\r\n{text}");
    stream.write_all(response.as_bytes()).await
}

fn reply() -> String {
    let content = json!([{"type": "output_text", "text": "ok"}]);
    let message = json!({"type": "message", "role": "assistant", "content": content});
    let events = [
        json!({"type": "response.output_item.done", "item": message}),
        json!({"type": "response.completed", "response": {"id": "probe"}}),
    ];
    events.map(|event| format!("data: {event}\n\n")).concat()
}

/// Some models get their tools in a field, and others in an input item.
fn tools_in(request: &Value) -> Vec<String> {
    let holders = items(&request["input"]).chain([request]);
    holders.flat_map(|holder| items(&holder["tools"])).flat_map(names).collect()
}

fn names(tool: &Value) -> Vec<String> {
    let name = tool["name"].as_str().or(tool["type"].as_str()).unwrap_or_default();
    match tool["tools"].as_array() {
        Some(inner) => inner.iter().flat_map(names).map(|it| format!("{name}.{it}")).collect(),
        None => vec![name.to_owned()],
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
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
        assert_eq!(tools_in(&request), ["dsh.probe", "web_search"]);
    }
}
