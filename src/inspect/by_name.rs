//! An install that DSH made from a registry, by the package's name.
//!
//! Its bundle is the same for everyone, so it has no `installation.json`. The executable comes in a
//! second package, and writes the receipt when DSH first loads the plugin.

use std::path::PathBuf;

use super::bundle::{FOLDER, NAME, installed_version};
use crate::codex::package::platform::Platform;
use crate::dsh::profile::Profile;
use crate::store::own_copy;
use crate::store::receipt::Receipt;

/// The profile's entry in `dependencies`, if the plugin came by name.
pub fn spec(profile: &Profile) -> Option<String> {
    let spec = profile.manifest().ok()?.entry(NAME).spec.filter(|it| !is_our_tarball(it))?;
    profile.package_dir(NAME).join("run.js").is_file().then_some(spec)
}

pub fn is_our_tarball(spec: &str) -> bool {
    spec.contains(FOLDER)
}

/// Whether the receipt is of what lay in the profile before DSH put this package there.
pub fn has_replaced(receipt: &Receipt) -> bool {
    let profile = Profile::of(receipt);
    spec(&profile).is_some_and(|spec| {
        spec != receipt.spec || installed_version(&profile).as_ref() != Some(&receipt.version)
    })
}

/// Windows on ARM runs the x64 build.
pub fn platform_package() -> String {
    format!("{NAME}-{}", Platform::current().name().replace("win32-arm64", "win32-x64"))
}

pub fn executable(profile: &Profile) -> PathBuf {
    profile.package_dir(&platform_package()).join(own_copy::file_name())
}
