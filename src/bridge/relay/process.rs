//! The relay's own `codex app-server`: the user's configuration, without the containment.

use std::path::Path;
use std::time::{Duration, Instant};

use tokio::sync::Mutex;

use crate::codex::app_server::{AppServer, ServerError};
use crate::codex::launch::Launch;

/// Sub-agents and goals work in turns that DSH would neither show nor be able to stop.
pub const NO_TURNS_OF_ITS_OWN: [&str; 3] =
    ["agents.enabled=false", "features.multi_agent_v2=false", "features.goals=false"];

const OVERRIDES: [&str; 4] = [
    "tools.update_plan.enabled=true",
    "features.default_mode_request_user_input=true",
    "features.unbounded_connection_retries=false",
    "thread_unload_delay_secs=0",
];

const UNWANTED_NOTIFICATIONS: [&str; 4] =
    ["thread/settings/updated", "thread/started", "thread/status/changed", "turn/diff/updated"];

#[derive(Default)]
pub struct Process(Mutex<Option<Running>>);

struct Running {
    server: AppServer,
    launch: Launch,
    last_used: Instant,
}

impl Process {
    /// The process for `launch`, started in `cwd` if need be. An old one ends with its last thread.
    pub async fn server(&self, launch: &Launch, cwd: &Path) -> Result<AppServer, ServerError> {
        let mut current = self.0.lock().await;
        let fitting = current.take().filter(|it| it.server.is_alive() && it.launch == *launch);
        let server = match fitting {
            Some(running) => running.server,
            None => {
                let mut own = launch.clone();
                // First, so that `disabledFeatures` can still turn one of these off.
                own.overrides.splice(
                    ..0,
                    NO_TURNS_OF_ITS_OWN.into_iter().chain(OVERRIDES).map(String::from),
                );
                AppServer::start(&own, cwd, &UNWANTED_NOTIFICATIONS).await?
            }
        };
        *current = Some(Running {
            server: server.clone(),
            launch: launch.clone(),
            last_used: Instant::now(),
        });
        Ok(server)
    }

    pub async fn retire_if_idle_for(&self, limit: Duration) {
        self.0.lock().await.take_if(|running| running.last_used.elapsed() >= limit);
    }
}
