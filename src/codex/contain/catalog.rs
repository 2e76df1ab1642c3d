//! Codex's model catalog: fetched, patched by the recipe, and kept in the store's cache.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use fs_err as fs;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::recipe;
use crate::codex::server::launch::Launch;
use crate::codex::server::messages::events::unreadable;
use crate::codex::server::models::{Offer, Window};
use crate::codex::server::{login, preferences};
use crate::error::{Error, Result};
use crate::sys::files;
use crate::sys::files::Stamp;
use crate::sys::process::Finished;
use crate::text::text;

/// A running Codex reads its catalog file again for each thread, so old ones linger a while.
const UNUSED_FILE_LIFE: Duration = Duration::from_secs(7 * 24 * 3600);

/// All that is known about one Codex without starting it. The cache key holds our version, so
/// another release never reads this shape.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Catalog {
    /// For OpenAI, and for a gateway.
    patched_files: [PathBuf; 2],
    pub is_for_gateway: bool,
    pub fetched_at: SystemTime,
    /// The login and the user's preferences at that time. With others, the list would differ.
    pub grounds: String,
    pub user_features: BTreeSet<String>,
    /// It has only the windows until a process has been asked.
    pub offer: Offer,
}

impl Catalog {
    pub fn cached(folder: &Path, launch: &Launch) -> Option<Self> {
        Self::recorded(folder, launch).filter(|catalog| {
            catalog.patched_file().is_file() && !catalog.has_other_grounds(launch)
        })
    }

    /// The last one, even if it no longer holds.
    pub fn recorded(folder: &Path, launch: &Launch) -> Option<Self> {
        files::read_json(&record(folder, launch))
    }

    pub fn patched_file(&self) -> &Path {
        &self.patched_files[usize::from(self.is_for_gateway)]
    }

    /// Whether a process that was started with this one will do for `wanted`.
    pub fn serves(&self, wanted: Option<&Self>) -> bool {
        self.patched_file().is_file()
            && wanted.is_none_or(|wanted| {
                wanted.patched_file() == self.patched_file()
                    && wanted.user_features.is_subset(&self.user_features)
            })
    }

    pub fn has_other_grounds(&self, launch: &Launch) -> bool {
        self.grounds != grounds(launch)
    }

    /// Asks Codex, which asks the backend when it is signed in.
    pub async fn fetch(folder: &Path, launch: &Launch, cwd: &Path) -> Result<Self> {
        let grounds = grounds(launch);
        fs::create_dir_all(cwd)?;
        let printed = launch.output(&["debug", "models"], cwd).await?;
        let mut catalog: Value =
            serde_json::from_str(&printed.stdout).map_err(|_| no_catalog(&printed))?;
        let listed =
            Printed::deserialize(&catalog).map_err(|it| unreadable("debug models", &it))?;
        let windows = listed.models.into_iter().filter_map(PrintedModel::window).collect();
        let mut write = |is_for_gateway| {
            recipe::patch_catalog(&mut catalog, is_for_gateway);
            let patched = catalog.to_string();
            let file = folder.join(format!("catalog-{}.json", files::digest(&patched)));
            files::write_atomic(&file, patched.as_bytes()).map(|()| file)
        };
        let patched_files = [write(false)?, write(true)?];
        prune(folder);
        Ok(Self {
            patched_files,
            is_for_gateway: false,
            fetched_at: SystemTime::now(),
            grounds,
            user_features: BTreeSet::new(),
            offer: Offer { windows, ..Offer::default() },
        })
    }

    /// A cache that cannot be written only makes the next start slower.
    pub fn save(&self, folder: &Path, launch: &Launch) {
        if let Ok(json) = serde_json::to_vec(self) {
            let _ = files::write_atomic(&record(folder, launch), &json);
        }
    }
}

/// What we read of `codex debug models`.
#[derive(Deserialize)]
struct Printed {
    models: Vec<PrintedModel>,
}

#[derive(Deserialize)]
struct PrintedModel {
    slug: String,
    context_window: Option<u64>,
    max_context_window: Option<u64>,
    effective_context_window_percent: Option<u64>,
}

impl PrintedModel {
    fn window(self) -> Option<(String, Window)> {
        let usual = self.context_window.or(self.max_context_window)?;
        let usable_percent = self.effective_context_window_percent.unwrap_or(100);
        Some((
            self.slug,
            Window { usual, largest: self.max_context_window.unwrap_or(usual), usable_percent },
        ))
    }
}

fn no_catalog(printed: &Finished) -> Error {
    let said: Vec<_> =
        printed.stderr.lines().filter(|line| !line.starts_with("WARNING")).take(6).collect();
    Error::CodexNotStarted { cause: text!("no-catalog", said = said.join(" ")) }
}

fn grounds(launch: &Launch) -> String {
    files::digest(&(&launch.login, login::configured(launch, &preferences::KEYS)))
}

/// Where the catalog of this binary, home and provider is recorded.
fn record(folder: &Path, launch: &Launch) -> PathBuf {
    let binary = Stamp::of(&launch.program);
    let home = std::env::var_os("CODEX_HOME");
    let key = (&launch.program, binary, home, &launch.env, &launch.overrides);
    folder.join(format!("models-{}.json", files::digest(&key)))
}

fn prune(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = files::age(&entry.path());
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_ours = name.starts_with("catalog-") || name.starts_with("models-");
        if is_ours && age.is_some_and(|age| age > UNUSED_FILE_LIFE) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
