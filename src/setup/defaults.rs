//! DSH's defaults that name something which is about to go, and our row's own switch.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::json;

use super::journal::Rewrite;
use crate::config::layer::Layer;
use crate::config::settings::{RELAY_PROVIDER, Settings};
use crate::dsh::config_file::{ConfigFile, Section};
use crate::dsh::profile::{PATCH, Profile};
use crate::error::Result;
use crate::inspect::bundle::ROW;
use crate::inspect::row::{our_settings, row_config};
use crate::store::paths::Store;
use crate::sys::files;

const MODEL_ROW: &str = "agent-default-model";
const PERMISSION_ROW: &str = "permission";
const STANDARD_PRESET: &str = "standard";

/// Where the default agent preset is kept: by early hosts, then by 0.2.
const PRESET_FIELDS: [(&str, &str); 3] = [
    ("agent-presets", "default"),
    ("agent-preset-registry", "default"),
    ("agent-preset-registry", "selectedDefault"),
];

/// The names that will stop working.
#[derive(Debug, Default)]
pub struct Leaving {
    pub providers: Vec<String>,
    pub presets: Vec<String>,
    /// Whether they go on working in another profile, which reads the home's files too.
    pub used_elsewhere: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Reset {
    pub default: Kind,
    pub was: String,
    pub file: PathBuf,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Model,
    Preset,
    Permission,
}

/// Planned edits of the user's files.
#[derive(Debug, Default)]
pub struct Edits {
    pub rewrites: Vec<Rewrite>,
    pub resets: Vec<Reset>,
}

impl Edits {
    /// Adds `patch` to the `config` of our row in the profile's own file, as a further row.
    pub fn configure_our_row(&mut self, profile: &Profile, patch: &Layer) -> Result<()> {
        if patch.is_empty() {
            return Ok(());
        }
        // A row's `config` replaces the one before it.
        let mut config = row_config(profile);
        config.extend(patch.clone());
        let path = profile.file(PATCH);
        let planned = self.rewrites.extract_if(.., |rewrite| rewrite.path == path).next();
        let read = |text| ConfigFile::parse(path.clone(), false, text);
        let before = read(files::read_text(&path)?.unwrap_or_default())?;
        let mut after = planned.map_or(Ok(before.clone()), |rewrite| read(rewrite.after))?;
        after.append(&json!({"id": ROW, "config": config}))?;
        self.rewrites.extend(Rewrite::between(&before, &after));
        Ok(())
    }
}

impl Leaving {
    pub fn ours(store: &Store, profile: &Profile) -> Self {
        let (usual, settings) = (Settings::default(), our_settings(store, profile));
        Self {
            providers: vec![usual.provider, settings.provider, RELAY_PROVIDER.to_owned()],
            presets: vec![usual.preset, settings.preset, RELAY_PROVIDER.to_owned()],
            used_elsewhere: false,
        }
    }
}

/// False if a row of ours in the profile would be outranked by the home's, or would displace a
/// value that only DSH can evaluate.
pub fn is_row_ours_to_configure(profile: &Profile) -> bool {
    let (layers, plain) =
        (ConfigFile::about_codex(profile).unwrap_or_default(), row_config(profile));
    let rows = layers
        .iter()
        .flat_map(|layer| layer.sections(ROW).into_iter().rev().map(|row| (layer.shared, row)));
    let in_force = rows.rev().find(|(_, row)| !row.config.is_empty());
    profile.file(PATCH).is_file()
        && in_force.is_none_or(|(shared, row)| !shared && row.config == plain)
}

/// Plans to reset the defaults that name what is `leaving`, and to switch our row on.
pub fn plan(profile: &Profile, leaving: Option<&Leaving>, switch_on: bool) -> Result<Edits> {
    let mut edits = Edits::default();
    if leaving.is_none() && !switch_on {
        return Ok(edits);
    }
    for before in ConfigFile::about_codex(profile)? {
        let mut layer = before.clone();
        if let Some(leaving) = leaving.filter(|it| !(it.used_elsewhere && layer.shared)) {
            edits.resets.extend(reset(&mut layer, leaving)?);
        }
        for row in layer.sections(ROW).iter().filter(|row| switch_on && row.disabled) {
            layer.remove(&format!("{}/disabled", row.pointer))?;
        }
        edits.rewrites.extend(Rewrite::between(&before, &layer));
    }
    Ok(edits)
}

fn reset(layer: &mut ConfigFile, leaving: &Leaving) -> Result<Vec<Reset>> {
    let mut resets = Vec::new();
    let file = layer.path.clone();
    let mut note =
        |default, was: &str| resets.push(Reset { default, was: was.into(), file: file.clone() });
    let named = |section: &Section, field: &str, names: &[String]| {
        names.iter().find(|name| section.config.get(field).is_some_and(|it| it == *name)).cloned()
    };
    for section in layer.sections(MODEL_ROW) {
        if let Some(provider) = named(&section, "provider", &leaving.providers) {
            layer.remove(if section.only_config {
                &section.pointer
            } else {
                &section.config_pointer
            })?;
            note(Kind::Model, &provider);
        }
    }
    for (id, field) in PRESET_FIELDS {
        for section in layer.sections(id) {
            let Some(preset) = named(&section, field, &leaving.presets) else { continue };
            // A row's `config` replaces DSH's own whole, so the field cannot just be left out.
            if section.only_config && section.config.len() == 1 {
                layer.remove(&section.pointer)?;
            } else {
                layer.set(&section.config_pointer, field, STANDARD_PRESET)?;
            }
            note(Kind::Preset, &preset);
        }
    }
    // The same access under DSH's own name: going back to DSH's default could grant more.
    for section in layer.sections(PERMISSION_ROW) {
        let preset =
            section.config.get("defaultPreset").and_then(|it| it.as_str()).unwrap_or_default();
        if let Some(base @ ("read-only" | "workspace-write" | "danger-full-access")) =
            preset.strip_prefix("codex-")
            && section.config.get("presets").is_none_or(|table| table.get(base).is_some())
        {
            layer.set(&section.config_pointer, "defaultPreset", base)?;
            note(Kind::Permission, preset);
        }
    }
    Ok(resets)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn after_reset(text: &str) -> (Value, Vec<Kind>) {
        let mut layer = ConfigFile::parse("layer.yml".into(), false, text.into()).unwrap();
        let leaving = Leaving {
            providers: vec!["codex-local".into()],
            presets: vec!["codex".into()],
            used_elsewhere: false,
        };
        let resets = reset(&mut layer, &leaving).unwrap();
        (layer.value().clone(), resets.iter().map(|reset| reset.default).collect())
    }

    #[test]
    fn the_settings_of_an_early_host_are_reset() {
        let (value, kinds) = after_reset(
            "agent-default-model:\n  provider: codex-local\n  model: m\nagent-presets:\n  default: codex\n\
             theme:\n  dark: true\npermission:\n  defaultPreset: codex-read-only\n",
        );
        assert_eq!(
            value,
            json!({"theme": {"dark": true}, "permission": {"defaultPreset": "read-only"}})
        );
        assert_eq!(kinds, [Kind::Model, Kind::Preset, Kind::Permission]);
    }

    #[test]
    fn the_rows_of_a_later_host_are_reset() {
        let (value, _) = after_reset(
            "- id: agent-default-model\n  config: {provider: codex-local, model: m}\n\
             - id: agent-preset-registry\n  config:\n    default: minimal\n    selectedDefault: codex\n",
        );
        let config = json!({"default": "minimal", "selectedDefault": "standard"});
        assert_eq!(value, json!([{"id": "agent-preset-registry", "config": config}]));
    }

    #[test]
    fn other_defaults_are_left_alone() {
        let text = "agent-default-model: {provider: codex-other}\npermission: {defaultPreset: codex-mine}\n";
        assert_eq!(after_reset(text).1, []);
    }
}
