//! Whether an administrator's configuration leaves the recipe in force.

use std::path::Path;

use serde_json::{Value, json};

use super::recipe;
use crate::codex::app_server::{AppServer, ServerError};
use crate::codex::managed;
use crate::codex::user_config::UserConfig;

const HOOKS: &str = "hooks";

/// Fails with the name of the first setting that would give Codex a capability of its own.
pub async fn check(server: &AppServer, config: &UserConfig) -> Result<(), ServerError> {
    let managed = &config.managed;
    if managed.requires("modelCatalogJson") {
        return Err(ServerError::Managed("model_catalog_json".into()));
    }
    managed.must_leave(&recipe::closed_capabilities(config))?;
    // An administrator's own hooks may run.
    let mut forced = managed.forced_features();
    forced.retain(|name| *name != HOOKS && !recipe::HARMLESS_FEATURES.contains(name));
    if forced.is_empty() {
        return Ok(());
    }
    let known = server.request("experimentalFeature/list", json!({"limit": 1000})).await?;
    let is_left_on = |name: &str| {
        let mut all = known["data"].as_array().into_iter().flatten();
        !recipe::DEFAULT_FEATURES.contains(&name)
            && all.any(|it| it["name"] == name && it["defaultEnabled"] == true)
    };
    let harmful = forced.into_iter().find(|name| !is_left_on(name));
    harmful.map_or(Ok(()), |name| Err(ServerError::Managed(format!("features.{name}"))))
}

/// Hooks that are forced on would bring the user's own with them, so each of those is turned off.
pub async fn keep_to_managed_hooks(
    server: &AppServer,
    config: &UserConfig,
    cwd: &Path,
    params: &mut Value,
) -> Result<(), ServerError> {
    if config.managed.forced_features().contains(&HOOKS) {
        for hook in managed::hooks(server, cwd).await?.iter().filter(|hook| !hook.is_managed) {
            params["config"][HOOKS]["state"][&hook.key]["enabled"] = false.into();
        }
    }
    Ok(())
}
