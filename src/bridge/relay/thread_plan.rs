//! What a native thread is made of: its Codex, its model, and what it may do.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::access::{Access, Surroundings};
use super::{confinement, rules};
use crate::bridge::models;
use crate::bridge::session::tools::Toolbox;
use crate::bridge::shared::Bridge;
use crate::codex::contain::{recipe, verdict};
use crate::codex::server::launch::Launch;
use crate::codex::server::lease::Lease;
use crate::codex::server::messages::turn::{ApprovalPolicy, Sandbox, StartThread};
use crate::codex::server::pool;
use crate::codex::server::thread::Thread;
use crate::codex::server::user_config::UserConfig;
use crate::config::settings::{ContextWindow, Settings};
use crate::error::{Error, Result};
use crate::wire::model::Model;
use crate::wire::request::StepRequest;

const INSTRUCTION: &str = "You are running inside DeepSeek Harness (DSH), a chat application that \
    shows your messages as Markdown and puts your approval requests and questions to the user. Work \
    with your own tools. Earlier calls in the `dsh` namespace are a record of work already done: \
    of its tools, only those that you are offered are available.";

const READ_ONLY_PROFILE: &str = "dsh_read_only";

pub struct ThreadPlan {
    pub launch: Launch,
    pub model: Model,
    pub server: Lease,
    pub config: UserConfig,
    pub access: Access,
    pub grounds: Grounds,
}

/// What a thread takes in at its start and cannot change.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Grounds {
    pub cwd: PathBuf,
    pub allow_rules: Vec<PathBuf>,
    /// Null without a sandbox: after one such turn a thread has forgotten them for good.
    pub denied_reads: Value,
    pub config: Value,
}

impl ThreadPlan {
    pub async fn make(
        bridge: &Bridge,
        request: &mut StepRequest,
        around: &Surroundings,
        settings: &Settings,
    ) -> Result<Self> {
        if !around.cwd.is_dir() {
            return Err(Error::SessionFolderGone { folder: (&around.cwd).into() });
        }
        let launch = bridge.launch(settings).await?;
        let offer = models::offer(bridge, &launch).await?;
        let model = models::find(&offer, &request.model, settings);
        request.model.clone_from(&model.id);
        let server = bridge.pool.lease(&launch, confinement::outfit(&bridge.store)).await?;
        server.admit_once(verdict::admit(&bridge.store, &launch, server.version())).await?;
        let config = UserConfig::read(&server, &around.cwd).await?;
        let access = Access::decide(&settings.relay, &around.level);
        access.check(&config.managed)?;
        let mut grounds = Grounds {
            cwd: around.cwd.clone(),
            allow_rules: rules::allowing_files(&config.folders),
            denied_reads: match access.sandbox {
                Sandbox::DangerFullAccess => Value::Null,
                _ => config.denied_reads.clone(),
            },
            config: confinement::thread_config(&config, settings, &launch)?,
        };
        if settings.context_window != ContextWindow::Default
            && let Some(tokens) = offer.window(&model.id, settings.context_window)
        {
            grounds.config["model_context_window"] = tokens.into();
        }
        if !grounds.allow_rules.is_empty() && !access.rules_may_escape {
            rules::confine(&mut grounds.denied_reads, &bridge.store, server.version())
                .ok_or_else(|| grounds.refusal_of_rules())?;
        }
        Ok(Self { launch, model, server, config, access, grounds })
    }

    pub fn params(
        &self,
        bridge: &Bridge,
        request: &StepRequest,
        around: &Surroundings,
        settings: &Settings,
    ) -> StartThread {
        let Self { model, server, config, grounds, .. } = self;
        let mut params = StartThread {
            dynamic_tools: recipe::dynamic_tools(Toolbox::new(&request.tools).specs(), config),
            config: grounds.config.clone(),
            // This parameter replaces the user's own instructions.
            developer_instructions: format!("{}\n\n{INSTRUCTION}", config.instructions)
                .trim_start()
                .into(),
            ..StartThread::new(&model.id, &grounds.cwd, ApprovalPolicy::OnRequest)
        };
        // Started with more than read access, Codex marks the project as trusted in the user's
        // config.toml and starts the project's MCP servers. Each turn brings its own permissions.
        if !grounds.denied_reads.is_null() {
            // `sandbox` would discard the user's profile, and with it the files that they have hidden.
            (params.sandbox, params.permissions) = (None, Some(READ_ONLY_PROFILE));
            params.config["permissions"][READ_ONLY_PROFILE] =
                json!({"extends": ":read-only", "filesystem": grounds.denied_reads});
        }
        // From inside a script, a tool that waits for the user would have the model poll for it.
        params.config["features.code_mode.direct_only_tool_namespaces"] =
            json!([recipe::NAMESPACE]);
        // With an override file, Codex reads that in place of `AGENTS.md`.
        if around.has_project_instructions && !grounds.cwd.join("AGENTS.override.md").exists() {
            params.config["project_doc_max_bytes"] = 0.into();
        }

        params.begin_at(request.effort.as_deref().or(model.default_effort.as_deref()));
        if bridge.websockets.are_avoided(settings) {
            config.use_http(&mut params, server.version());
        }
        params
    }

    pub async fn start(
        &self,
        bridge: &Bridge,
        params: StartThread,
        key: Option<&str>,
    ) -> Result<Thread> {
        let started = async {
            self.server.require_login().await?;
            Thread::start(&bridge.store, &self.server, params, &self.config, key).await
        };
        let started = started.await;
        if matches!(started, Err(Error::SignedOut | Error::CodexTimedOut { .. })) {
            // Codex reads the login once, and a stuck process stays stuck.
            bridge.pool.retire(pool::Role::Native).await;
        }
        started
    }
}

impl Grounds {
    pub fn refusal_of_rules(&self) -> Error {
        Error::AllowRules {
            files: self.rule_files().iter().map(|file| format!("`{file}`")).collect(),
        }
    }

    pub fn rule_files(&self) -> Vec<String> {
        self.allow_rules.iter().map(|file| file.display().to_string()).collect()
    }
}
