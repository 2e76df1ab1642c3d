//! Reads the plugin's frames and runs each request as a task of its own.

use std::collections::HashMap;
use std::sync::Arc;

use tokio::io::{AsyncBufRead, BufReader};
use tokio::task::{AbortHandle, JoinSet};
use tracing::info;

use super::dispatch::Sidecar;
use super::session::head_start;
use super::shared::Bridge;
use super::{housekeeping, updates};
use crate::codex::server::pool::Pool;
use crate::codex::server::stored;
use crate::error::{Error, Result};
use crate::store::log::SidecarLog;
use crate::store::paths::Store;
use crate::sys::lines;
use crate::sys::observer::Unattended;
use crate::sys::release::VERSION;
use crate::wire::call::{Call, Outbox};
use crate::wire::frames::{FRAME_LIMIT, Incoming, decode};
use crate::wire::request::{Hello, Method};

/// Serves until the plugin closes either pipe, then ends every Codex.
pub fn serve() -> Result<()> {
    let store = Store::locate()?;
    SidecarLog::of(&store).start();
    // A request whose task had panicked would never be answered; a dead sidecar is restarted.
    std::panic::set_hook(Box::new(|panic| {
        panic.location().inspect(|place| tracing::error!("panic at {place}"));
        std::process::exit(1);
    }));
    Pool::run(&Unattended, async |pool| {
        let (outbox, writing) = Outbox::open(tokio::io::stdout());
        let mut stdin = BufReader::with_capacity(1 << 16, tokio::io::stdin());
        let greet = |hello| Bridge::new(hello, &store, pool, &outbox).map(Sidecar::new);
        tokio::select! {
            () = writing => {}
            () = read(&mut stdin, greet, &outbox) => {}
        }
        stored::until_deleted().await;
        Ok(())
    })
}

async fn read(
    stdin: &mut (impl AsyncBufRead + Unpin),
    greet: impl Fn(Hello) -> Result<Sidecar>,
    outbox: &Outbox,
) {
    let mut sidecar: Option<Arc<Sidecar>> = None;
    let mut tasks = JoinSet::new();
    let mut running: HashMap<u64, (Call, AbortHandle)> = HashMap::new();
    while let Ok(Some(line)) = lines::read(stdin, FRAME_LIMIT).await {
        while tasks.try_join_next().is_some() {}
        running.retain(|_, (_, task)| !task.is_finished());
        match (Incoming::parse(line), &sidecar) {
            (Some(Incoming::Request { id, method, params }), Some(sidecar)) => {
                let call = Call::new(id, outbox.clone());
                let task = tasks.spawn(sidecar.clone().handle(call.clone(), method, params));
                running.insert(id, (call, task));
            }
            (Some(Incoming::Request { id, method, params }), None) => {
                let greeted = match method {
                    Method::Hello => decode(&params).and_then(&greet).map(Arc::new),
                    _ => Err(Error::HelloMissing),
                };
                if let Ok(greeted) = &greeted {
                    info!("sidecar {VERSION} started as process {}", std::process::id());
                    tasks.spawn(housekeeping::sweep(greeted.clone()));
                    tasks.spawn(housekeeping::watch_files(greeted.clone()));
                    tasks.spawn(
                        greeted
                            .account
                            .clone()
                            .follow_quota(greeted.bridge.clone(), greeted.bridge.pool.news()),
                    );
                    tasks.spawn(updates::watch(greeted.bridge.clone()));
                    tasks.spawn(head_start::at_boot(greeted.bridge.clone()));
                    sidecar = Some(greeted.clone());
                }
                outbox.conclude(id, greeted.map(|_| VERSION.into())).await;
            }
            (Some(Incoming::Answer { id, question, answer }), _) => {
                running.get(&id).inspect(|(call, _)| call.answer(question, answer));
            }
            (Some(Incoming::Cancel { id }), _) => {
                running.remove(&id).inspect(|(_, task)| task.abort());
                // The step may have ended just now and left its turn waiting for tools.
                sidecar.as_ref().inspect(|sidecar| sidecar.release(id));
            }
            (Some(Incoming::Unusable { id, error }), _) => {
                running.remove(&id).inspect(|(_, task)| task.abort());
                outbox.conclude(id, Err(error)).await;
            }
            (None, _) => {}
        }
    }
}
