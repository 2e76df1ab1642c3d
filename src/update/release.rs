//! The release address, and fetching from it.

use std::path::{Path, PathBuf};

use fs_err as fs;
use jiff::Timestamp;
use reqwest::Url;

use super::job::Job;
use super::manifest::{Manifest, Trust};
use super::state;
use super::state::State;
use crate::codex::package::platform::Platform;
use crate::codex::package::version;
use crate::config::policy::Policy;
use crate::config::settings::UpdateMode;
use crate::error::{Error, Result};
use crate::net::address::parse_address;
use crate::net::client::{Client, Resource};
use crate::net::npmrc::Npmrc;
use crate::net::route::Route;
use crate::net::verified::Download;
use crate::sys::{files, variables};
use crate::text::text;

/// Only a build sets the keys. The address may be anybody's, since nothing from it is believed.
const KEYS: &str = match option_env!("DSH_CODEX_UPDATE_KEYS") {
    Some(keys) => keys,
    None => "",
};

const LARGEST_MANIFEST: u64 = 1 << 20;

/// Whether this build takes its updates from a throwaway key.
pub fn has_test_key() -> bool {
    Trust::of(KEYS).has_test_key()
}

/// Fails, with the reason, where updating is not possible at all.
pub fn address(policy: &Policy) -> Result<Url> {
    refuse_if_forbidden(policy)?;
    if Trust::of(KEYS).keys.is_empty() {
        return Err(Error::NoUpdateKey);
    }
    let candidates = [
        policy.update.url.clone(),
        variables::UPDATE_URL.get(),
        option_env!("DSH_CODEX_RELEASE_URL").map(str::to_owned),
    ];
    let text = candidates
        .into_iter()
        .flatten()
        .find(|text| !text.is_empty())
        .ok_or_else(|| Error::NoReleaseAddress)?;
    parse_address(text!("the-release-address"), &text)
}

pub fn refuse_if_forbidden(policy: &Policy) -> Result<()> {
    if policy.update.mode == Some(UpdateMode::Off) {
        return Err(Error::UpdatesOff);
    }
    Ok(())
}

pub struct Server {
    client: Client,
    address: Url,
}

impl Server {
    pub fn locate(job: &Job) -> Result<Self> {
        let address = address(&job.request.policy)?;
        let route = Route::for_downloads(job.request.proxy.as_deref(), &Npmrc::load()?)?;
        Ok(Self { client: Client::new(&route)?, address })
    }

    /// Fetches the manifest and, once it is verified, records it in `state`.
    pub fn manifest(&self, state: &mut State, job: &Job) -> Result<Manifest> {
        let request = self.request("update.json", LARGEST_MANIFEST);
        let document = self.client.get(&request, job.observer)?;
        let trust = state.trust.entry(KEYS.to_owned()).or_insert_with(|| Trust::of(KEYS));
        let manifest = trust.accept(&document, Timestamp::now())?;
        Ok(state.manifest.insert(manifest).clone())
    }

    /// Downloads the release's executable, and returns it once it has started as that version.
    pub fn executable(&self, manifest: &Manifest, job: &Job) -> Result<PathBuf> {
        let (release, platform) = (&manifest.version, Platform::current());
        let asset = manifest.assets.get(platform.name()).ok_or_else(|| Error::NoBuild {
            release: release.to_string(),
            platform: platform.to_string(),
        })?;
        let name = format!("dsh-codex-setup-{release}-{platform}{}", platform.executable_suffix());
        let folder = state::downloads(job.store());
        let partial = folder.join(format!("{}.partial", asset.sha512.short()));
        let request = self.request(&name, asset.size);
        Download {
            client: &self.client,
            resource: &request,
            integrity: &asset.sha512,
            partial: &partial,
            observer: job.observer,
        }
        .run(|| Ok(()))?;
        let staged = folder.join(name);
        make_executable(&partial)?;
        files::rename(&partial, &staged)?;
        let refusal = match version::of(&staged) {
            Ok(found) if found == *release => return Ok(staged),
            Ok(found) => {
                Error::ReleaseMislabelled { release: release.to_string(), found: found.to_string() }
            }
            Err(error) => {
                Error::ReleaseDoesNotRun { release: release.to_string(), cause: error.into() }
            }
        };
        let _ = fs::remove_file(&staged);
        Err(refusal)
    }

    fn request(&self, name: &str, limit: u64) -> Resource {
        let mut url = self.address.clone();
        url.set_path(&format!("{}{name}", url.path()));
        Resource { url, authorization: None, limit }
    }
}

fn make_executable(path: &Path) -> Result<()> {
    let permissions = fs::metadata(path)?.permissions();
    #[cfg(unix)]
    let permissions = {
        use std::os::unix::fs::PermissionsExt;
        std::fs::Permissions::from_mode(permissions.mode() | 0o111)
    };
    Ok(fs::set_permissions(path, permissions)?)
}
