//! Whether an administrator's configuration leaves the recipe in force.

use std::path::Path;

use super::recipe;
use crate::codex::server::lease::Lease;
use crate::codex::server::managed;
use crate::codex::server::messages::config::ListFeatures;
use crate::codex::server::messages::turn::StartThread;
use crate::codex::server::user_config::UserConfig;
use crate::error::{Error, Result};

const HOOKS: &str = "hooks";

/// Fails with the name of the first setting that would give Codex a capability of its own.
pub async fn check(server: &Lease, config: &UserConfig) -> Result<()> {
    let managed = &config.managed;
    if managed.requirements.model_catalog_json.is_some() {
        return Err(Error::Managed { setting: "model_catalog_json".into() });
    }
    managed.must_leave(&recipe::closed_capabilities(config))?;
    // An administrator's own hooks may run.
    let mut forced = managed.forced_features();
    forced.retain(|name| *name != HOOKS && !recipe::HARMLESS_FEATURES.contains(name));
    if forced.is_empty() {
        return Ok(());
    }
    let known = server.request(ListFeatures { limit: 1000 }).await?.data;
    let is_left_on = |name: &str| {
        !recipe::DEFAULT_FEATURES.contains(&name)
            && known.iter().any(|it| it.name == name && it.default_enabled)
    };
    let harmful = forced.into_iter().find(|name| !is_left_on(name));
    harmful.map_or(Ok(()), |name| Err(Error::Managed { setting: format!("features.{name}") }))
}

/// Hooks that are forced on would bring the user's own with them, so each of those is turned off.
pub async fn keep_to_managed_hooks(
    server: &Lease,
    config: &UserConfig,
    cwd: &Path,
    params: &mut StartThread,
) -> Result<()> {
    if config.managed.forced_features().contains(&HOOKS) {
        for hook in managed::hooks(server, cwd).await?.iter().filter(|hook| !hook.is_managed) {
            params.config[HOOKS]["state"][&hook.key]["enabled"] = false.into();
        }
    }
    Ok(())
}
