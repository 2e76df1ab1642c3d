//! Which release this is.

use semver::Version;
/// Tests of updating build the same source under a second version.
pub const VERSION: &str = match option_env!("DSH_CODEX_BUILD_VERSION") {
    Some(version) => version,
    None => env!("CARGO_PKG_VERSION"),
};

pub fn this_version() -> Version {
    VERSION.parse().expect("the build's version has three numbers")
}
