//! What pnpm has noted about a profile's `node_modules`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use super::profile::Profile;
use super::yaml;
use crate::sys::files;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Modules {
    /// pnpm refuses to work with any other store.
    pub store_dir: Option<PathBuf>,
    registries: BTreeMap<String, String>,
}

impl Modules {
    pub fn of(profile: &Profile) -> Self {
        let read = |path: PathBuf| {
            let text = files::read_text(&path).ok()??;
            serde_json::from_value(yaml::read(&text, &path).ok()?).ok()
        };
        read(file(profile)).unwrap_or_default()
    }

    /// That of pnpm's last run, which may have been chosen on DSH's Plugins page.
    pub fn registry(mut self) -> Option<String> {
        self.registries.remove("default")
    }
}

pub fn file(profile: &Profile) -> PathBuf {
    profile.modules_dir().join(".modules.yaml")
}
