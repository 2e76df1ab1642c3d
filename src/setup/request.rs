//! What the caller asks of setup.

use std::path::PathBuf;

use crate::store::policy::Policy;

/// The default installs into the usual DSH with the choices of the previous install.
#[derive(Debug, Clone, Default)]
pub struct Request {
    pub profiles: Vec<String>,
    pub dsh: Option<PathBuf>,
    pub dsh_home: Option<PathBuf>,
    pub codex_version: Option<String>,
    pub codex_sha512: Option<String>,
    pub codex: Option<PathBuf>,
    pub registry: Option<String>,
    pub offline: Option<PathBuf>,
    pub proxy: Option<String>,
    pub policy: Option<PathBuf>,
    pub replace: bool,
    pub dry_run: bool,
    /// A person asked for a repair: hash every file, and switch the plugin on if it is off.
    pub repair: bool,
    /// Install this version even over a newer one, as a rollback must.
    pub allow_downgrade: bool,
    /// A copy of this executable that is used where it is, such as the machine-wide one.
    pub sidecar: Option<PathBuf>,
}

impl Request {
    /// This request, overruled by whatever `policy` decides.
    #[must_use]
    pub fn under(mut self, policy: &Policy) -> Self {
        let policy = policy.clone();
        if policy.codex_version.is_some() {
            (self.codex_version, self.codex_sha512) = (policy.codex_version, policy.codex_sha512);
            self.codex = None;
        }
        if policy.registry.is_some() || policy.offline.is_some() {
            (self.registry, self.offline) = (policy.registry, policy.offline);
        }
        self.proxy = policy.proxy.or(self.proxy);
        self.profiles = policy.profiles.unwrap_or(self.profiles);
        self
    }
}
