//! The checks of a running Codex: it starts, is contained and is signed in.

use std::path::Path;

use super::check::{Check, Link};
use crate::codex::contain::{administered, verdict};
use crate::codex::server::account::Account;
use crate::codex::server::launch::{Launch, text_override};
use crate::codex::server::lease::Lease;
use crate::codex::server::messages::requests::{Execute, ReadSandboxReadiness};
use crate::codex::server::messages::turn::SandboxPolicy;
use crate::codex::server::pool::{Outfit, Pool};
use crate::codex::server::quota::{Quota, Stop};
use crate::codex::server::user_config::{UNELEVATED_SANDBOX, UserConfig};
use crate::codex::server::{managed, quota};
use crate::config::settings::{LoginSettings, Settings};
use crate::dsh::profile::{DESKTOP, Profile};
use crate::error::{Error, Result};
use crate::store::paths::Store;
use crate::sys::variables::is_in_dotenv;
use crate::text::{Text, text};
/// A Codex that has started and read its configuration.
pub struct Running {
    pub server: Lease,
    pub config: UserConfig,
}

/// Gives the check of that, and the Codex if it passed. `hashed` is one whose files were checked.
pub async fn start(
    pool: &Pool,
    launch: &Launch,
    hashed: Option<&Path>,
) -> (Check, Option<Running>) {
    let problem = |summary, fix, error: Error| {
        (Check::problem(Link::Codex, summary, fix).with_detail(error.text()), None)
    };
    let server = match pool.lease_for_account(launch).await {
        Ok(server) => server,
        Err(error) => return problem(text!("codex-dead"), text!("fix-codex"), error),
    };
    let config = match UserConfig::read(&server, &launch.home()).await {
        Ok(config) => config,
        Err(error) => {
            return problem(
                text!("codex-config"),
                text!("fix-config", file = launch.home().join("config.toml")),
                error,
            );
        }
    };
    let version = server.version();
    let summary = match hashed == Some(&launch.program) {
        true => text!("codex-ours", version),
        false => text!("codex-own", version, path = launch.program),
    };
    (Check::ok(Link::Codex, summary), Some(Running { server, config }))
}

/// The probe is signed out, so it would not see what the account's workspace has fixed.
pub async fn containment(
    store: &Store,
    launch: &Launch,
    Running { server, config }: &Running,
    probes: &Probes,
) -> Check {
    let proof = async {
        administered::check(server, config).await?;
        let models = probes.outcome(store, launch, server.version()).await?;
        Ok((models, managed::hooks(server, server.home()).await?))
    };
    let failed = |summary, error| Check::failed(Link::Containment, summary, &error);
    match proof.await {
        Ok((models, mut hooks)) => {
            hooks.retain(|hook| hook.is_managed);
            let summary = text!("contained", models, hooks = hooks.len());
            let listed = hooks
                .iter()
                .map(|hook| text!("hook-origin", event = hook.event_name, file = hook.source_path));
            Check { detail: Text::lines(listed), ..Check::ok(Link::Containment, summary) }
        }
        Err(error @ Error::Managed { .. }) => failed(text!("contained-managed"), error),
        Err(error @ Error::Uncontained { .. }) => failed(text!("contained-not"), error),
        Err(error) => {
            failed(text!("contained-unknown"), Error::ProbeUnfinished { cause: error.into() })
        }
    }
}

/// The probes of one run of `doctor`. Profiles mostly share their Codex.
#[derive(Default)]
pub struct Probes(tokio::sync::Mutex<Vec<(Launch, Result<usize>)>>);

impl Probes {
    async fn outcome(&self, store: &Store, launch: &Launch, version: &str) -> Result<usize> {
        let mut known = self.0.lock().await;
        if let Some((_, outcome)) = known.iter().find(|(probed, _)| probed == launch) {
            return outcome.clone();
        }
        let outcome = verdict::renew(store, launch, version).await;
        known.push((launch.clone(), outcome.clone()));
        outcome
    }
}

/// Runs a command in the sandbox that Codex (native) would get.
pub async fn windows_sandbox(pool: &Pool, launch: &Launch, config: &UserConfig) -> Check {
    let mut outfit = Outfit::for_account();
    let mut kind = text!("sandbox-chosen");
    if config.lacks_sandbox {
        outfit.overrides.push(text_override("windows.sandbox", UNELEVATED_SANDBOX));
        kind = text!("sandbox-unelevated");
    }
    let complaint = async {
        let server = pool.start_apart(launch, &outfit).await?;
        let status = server.request(ReadSandboxReadiness).await?.status;
        if status != "ready" {
            return Ok(Some(text!("sandbox-state", status)));
        }
        let ran = server
            .request(Execute {
                command: vec!["cmd", "/c", "exit"],
                sandbox_policy: SandboxPolicy::ReadOnly,
            })
            .await?;
        Ok((ran.exit_code != 0).then(|| Text::verbatim(ran.stderr)))
    };
    match complaint.await.unwrap_or_else(|error: Error| Some(error.text())) {
        None => Check::ok(Link::Sandbox, text!("sandbox-works", kind)),
        Some(detail) => {
            Check::problem(Link::Sandbox, text!("sandbox-fails", kind), text!("fix-sandbox"))
                .with_detail(detail)
        }
    }
}

/// `found` is the account with its quota.
pub fn login(found: Result<(Account, Result<Quota>)>, settings: &Settings) -> Check {
    let unconfirmed = |error| Check::failed(Link::Login, text!("login-unconfirmed"), &error);
    let missing = |summary| Check::problem(Link::Login, summary, text!("fix-login"));
    match found {
        Err(error) | Ok((_, Err(error))) => unconfirmed(error),
        Ok((Account::SignedOut, _)) if settings.login != LoginSettings::default() => {
            missing(text!("login-not-allowed"))
        }
        Ok((Account::SignedOut, _)) => missing(text!("login-none")),
        Ok((Account::Expired, _)) => missing(text!("login-expired")),
        Ok((Account::ApiKey, _)) => Check::ok(Link::Login, text!("login-key")),
        Ok((Account::Provider, _)) => Check::ok(Link::Login, text!("login-needless")),
        Ok((Account::Chatgpt { email, plan_name, .. }, Ok(quota))) => {
            let quota::Summary { quota, credits, stop, .. } = quota.summary();
            let general = quota.iter().filter(|it| it.bucket.is_none());
            let used = general.map(|it| it.window.used_percent).fold(0.0, f64::max);
            let summary = text!("login-plan", plan = plan_name, used = used.round());
            let check = match stop {
                Some(Stop::SpendLimit) => Check::warning(Link::Login, summary, text!("fix-spend")),
                None if used < 100.0 || credits.is_some() => Check::ok(Link::Login, summary),
                _ => Check::warning(Link::Login, summary, text!("fix-quota")),
            };
            Check { detail: email.map(Text::verbatim), ..check }
        }
    }
}

/// The fault in the variable that the provider reads its key from, if it has one. `profile` is
/// absent inside DSH, whose own environment is then the one at hand.
pub fn provider_key(
    config: &UserConfig,
    launch: &Launch,
    profile: Option<&Profile>,
) -> Option<Check> {
    let name = config.env_key.as_ref()?;
    let file = launch.home().join(".env");
    let is_saved = launch.env.contains_key(name)
        || is_in_dotenv(&file, name)
        || profile.is_some_and(|it| is_in_dotenv(&it.home.join(".env"), name));
    let fix = text!("fix-env-key", name, file);
    match launch.variable(name) {
        _ if is_saved => None,
        None => Some(Check::problem(Link::Login, text!("env-key-unset", name), fix)),
        Some(_) => profile
            .filter(|it| it.name == DESKTOP)
            .map(|_| Check::warning(Link::Login, text!("env-key-shell", name), fix)),
    }
}
