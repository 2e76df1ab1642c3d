//! Our row in a profile's configuration.

use super::bundle::ROW;
use crate::config::in_force;
use crate::config::layer::Layer;
use crate::config::settings::Settings;
use crate::dsh::config_file::{ConfigFile, Section};
use crate::dsh::profile::Profile;
use crate::dsh::yaml;
use crate::store::paths::Store;
/// Our settings in `profile`, or the defaults if they are broken: setup is no place to fail on that.
pub fn our_settings(store: &Store, profile: &Profile) -> Settings {
    in_force::settings(store, &row_config(profile)).unwrap_or_default()
}

/// The `config` of our row, less the values that only DSH can evaluate.
pub fn row_config(profile: &Profile) -> Layer {
    fn drop_expressions(table: &mut Layer) {
        table.retain(|_, value| !yaml::is_expression(value));
        table.values_mut().filter_map(|value| value.as_object_mut()).for_each(drop_expressions);
    }
    let row = our_rows(profile).into_iter().rfind(|row| !row.config.is_empty());
    let mut config = row.map(|row| row.config).unwrap_or_default();
    drop_expressions(&mut config);
    config
}

pub fn is_row_disabled(profile: &Profile) -> bool {
    our_rows(profile).iter().any(|row| row.disabled)
}

/// Weakest first.
fn our_rows(profile: &Profile) -> Vec<Section> {
    let layers = ConfigFile::about_codex(profile).unwrap_or_default();
    layers.iter().flat_map(|layer| layer.sections(ROW).into_iter().rev()).collect()
}
