//! Reads the plugin's frames and runs each request as a task of its own.

use std::collections::HashMap;
use std::sync::Arc;

use tokio::io::{AsyncBufRead, BufReader};
use tokio::task::{AbortHandle, JoinSet};

use super::failure::{Code, Failure};
use super::protocol::{self, Call, FRAME_LIMIT, Incoming, Outbox};
use super::{Bridge, session};
use crate::codex::{app_server, lines};
use crate::store::Store;

/// Serves until the plugin closes either pipe, then ends every Codex.
pub async fn serve(store: Store) {
    let (outbox, writing) = Outbox::open(tokio::io::stdout());
    let mut stdin = BufReader::with_capacity(1 << 16, tokio::io::stdin());
    tokio::select! {
        () = writing => {}
        () = read(&mut stdin, store, outbox) => {}
    }
    app_server::stop_all().await;
}

async fn read(stdin: &mut (impl AsyncBufRead + Unpin), store: Store, outbox: Outbox) {
    let mut bridge: Option<Arc<Bridge>> = None;
    let mut tasks = JoinSet::new();
    let mut running: HashMap<u64, (Call, AbortHandle)> = HashMap::new();
    while let Ok(Some(line)) = lines::read(stdin, FRAME_LIMIT).await {
        while tasks.try_join_next().is_some() {}
        running.retain(|_, (_, task)| !task.is_finished());
        match (Incoming::parse(line), &bridge) {
            (Some(Incoming::Request { id, method, params }), Some(bridge)) => {
                let call = Call::new(id, outbox.clone());
                let task = tasks.spawn(bridge.clone().handle(call.clone(), method, params));
                running.insert(id, (call, task));
            }
            (Some(Incoming::Request { id, method, params }), None) => {
                let greeted = match method.as_str() {
                    "hello" => protocol::decode(&params)
                        .and_then(|hello| Bridge::new(hello, &store, &outbox)),
                    _ => Err(Failure::new(
                        Code::InvalidRequest,
                        "The first request must be `hello`.",
                    )),
                };
                if let Ok(greeted) = &greeted {
                    tasks.spawn(greeted.clone().keep_house());
                    tasks.spawn(greeted.clone().watch_for_updates());
                    tasks.spawn(greeted.clone().watch_model_sources());
                    tasks.spawn(session::at_boot(greeted.clone()));
                    bridge = Some(greeted.clone());
                }
                outbox.conclude(id, greeted.map(|_| crate::VERSION.into())).await;
            }
            (Some(Incoming::Answer { id, question, answer }), _) => {
                running.get(&id).inspect(|(call, _)| call.answer(question, answer));
            }
            (Some(Incoming::Cancel { id }), _) => {
                running.remove(&id).inspect(|(_, task)| task.abort());
                // The step may have ended just now and left its turn waiting for tools.
                bridge.as_ref().inspect(|bridge| bridge.release(id));
            }
            (Some(Incoming::Unusable { id, failure }), _) => {
                running.remove(&id).inspect(|(_, task)| task.abort());
                outbox.conclude(id, Err(failure)).await;
            }
            (None, _) => {}
        }
    }
}
