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
    /// With each model's own request shape, and with the full shape for all.
    patched_files: [PathBuf; 2],
    pub is_for_gateway: bool,
    pub fetched_at: SystemTime,
    /// The login and the user's preferences at that time. With others, the list would differ.
    pub grounds: String,
    pub user_features: BTreeSet<String>,
    /// It has only what the catalog says until a process has been asked.
    pub offer: Offer,
}

impl Catalog {
    pub fn cached(folder: &Path, launch: &Launch) -> Option<Self> {
        Self::recorded(folder, launch)
            .filter(|catalog| catalog.has_files() && !catalog.has_other_grounds(launch))
    }

    /// The last one, even if it no longer holds.
    pub fn recorded(folder: &Path, launch: &Launch) -> Option<Self> {
        files::read_json(&record(folder, launch))
    }

    /// A gateway always gets the full shape: a lite request wraps even plain functions in a namespace.
    pub fn patched_file(&self, full_shape: bool) -> &Path {
        &self.patched_files[usize::from(full_shape || self.is_for_gateway)]
    }

    fn has_files(&self) -> bool {
        self.patched_files.iter().all(|file| file.is_file())
    }

    /// Whether a process that was started with this one will do for `wanted`.
    pub fn serves(&self, wanted: Option<&Self>) -> bool {
        self.has_files()
            && wanted.is_none_or(|wanted| {
                wanted.patched_files == self.patched_files
                    && wanted.is_for_gateway == self.is_for_gateway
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
        let lite_models = listed
            .models
            .iter()
            .filter(|it| it.use_responses_lite)
            .map(|it| it.slug.clone())
            .collect();
        let windows = listed.models.into_iter().filter_map(PrintedModel::window).collect();
        let mut write = |full_shape| {
            recipe::patch_catalog(&mut catalog, full_shape);
            let patched = catalog.to_string();
            let file = folder.join(format!("catalog-{}.json", files::digest(&patched)));
            files::write_atomic(&file, patched.as_bytes()).map(|()| file)
        };
        let patched_files = [write(false)?, write(true)?];
        files::remove_older(folder, UNUSED_FILE_LIFE);
        Ok(Self {
            patched_files,
            is_for_gateway: false,
            fetched_at: SystemTime::now(),
            grounds,
            user_features: BTreeSet::new(),
            offer: Offer { windows, lite_models, ..Offer::default() },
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
    #[serde(default)]
    use_responses_lite: bool,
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
