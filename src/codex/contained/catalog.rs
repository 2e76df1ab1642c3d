//! Codex's model catalog: fetched, patched by the recipe, and kept in the store's cache.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::recipe;
use crate::codex::app_server::ServerError;
use crate::codex::launch::Launch;
use crate::codex::login;
use crate::codex::models::Model;
use crate::store::files;

/// A running Codex reads its catalog file again for each thread, so old ones linger a while.
const UNUSED_FILE_LIFE: Duration = Duration::from_secs(7 * 24 * 3600);

/// All that is known about one Codex without starting it. The cache key holds our version, so
/// another release never reads this shape.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Catalog {
    pub patched_file: PathBuf,
    pub fetched_at: SystemTime,
    /// The login and the user's `model` at that time. With others, the list would differ.
    pub grounds: String,
    /// The real context windows, which the patch hides from Codex.
    pub windows: BTreeMap<String, u64>,
    pub user_features: BTreeSet<String>,
    /// Empty until a process has been asked for them.
    pub models: Vec<Model>,
}

impl Catalog {
    pub fn cached(folder: &Path, launch: &Launch) -> Option<Self> {
        Self::recorded(folder, launch)
            .filter(|catalog| catalog.patched_file.is_file() && !catalog.has_other_grounds(launch))
    }

    /// The last one, even if it no longer holds.
    pub fn recorded(folder: &Path, launch: &Launch) -> Option<Self> {
        serde_json::from_slice(&fs::read(record(folder, launch)).ok()?).ok()
    }

    pub fn has_other_grounds(&self, launch: &Launch) -> bool {
        self.grounds != grounds(launch)
    }

    /// Asks Codex, which asks the backend when it is signed in.
    pub async fn fetch(folder: &Path, launch: &Launch, cwd: &Path) -> Result<Self, ServerError> {
        let grounds = grounds(launch);
        let mut catalog = print_catalog(launch, cwd).await?;
        let windows = (catalog["models"].as_array().into_iter().flatten())
            .filter_map(|model| {
                let usable = model["effective_context_window_percent"].as_u64().unwrap_or(100);
                let window = model["context_window"].as_u64()?.checked_mul(usable)? / 100;
                Some((model["slug"].as_str()?.to_owned(), window))
            })
            .collect();
        recipe::patch_catalog(&mut catalog);
        let patched = catalog.to_string();
        let patched_file = folder.join(format!("catalog-{}.json", files::digest(&patched)));
        files::write_atomic(&patched_file, patched.as_bytes())
            .map_err(|error| ServerError::Start(error.message))?;
        prune(folder);
        Ok(Self {
            patched_file,
            fetched_at: SystemTime::now(),
            grounds,
            windows,
            user_features: BTreeSet::new(),
            models: Vec::new(),
        })
    }

    /// A cache that cannot be written only makes the next start slower.
    pub fn save(&self, folder: &Path, launch: &Launch) {
        if let Ok(json) = serde_json::to_vec(self) {
            let _ = files::write_atomic(&record(folder, launch), &json);
        }
    }
}

async fn print_catalog(launch: &Launch, cwd: &Path) -> Result<Value, ServerError> {
    let output = launch.output(&["debug", "models"], cwd).await?;
    if output.status.code().is_none() {
        return Err(ServerError::Exited(String::new()));
    }
    serde_json::from_slice(&output.stdout).map_err(|_| {
        let said = String::from_utf8_lossy(&output.stderr);
        let said: Vec<_> =
            said.lines().filter(|line| !line.starts_with("WARNING")).take(6).collect();
        ServerError::Start(format!(
            "it gave no model catalog ({}). {}",
            output.status,
            said.join(" ")
        ))
    })
}

fn grounds(launch: &Launch) -> String {
    files::digest(&(&launch.login, login::configured(launch, &["model"])))
}

/// Where the catalog of this binary, home and provider is recorded.
fn record(folder: &Path, launch: &Launch) -> PathBuf {
    let binary = fs::metadata(&launch.program).ok().map(|file| (file.len(), file.modified().ok()));
    let home = std::env::var_os("CODEX_HOME");
    let key = (&launch.program, binary, home, &launch.env, &launch.overrides);
    folder.join(format!("models-{}.json", files::digest(&key)))
}

fn prune(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = entry.metadata().ok().and_then(|file| file.modified().ok()?.elapsed().ok());
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_ours = name.starts_with("catalog-") || name.starts_with("models-");
        if is_ours && age.is_some_and(|age| age > UNUSED_FILE_LIFE) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
