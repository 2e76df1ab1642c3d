//! The release address, and fetching from it.

use std::path::{Path, PathBuf};
use std::{env, fs};

use jiff::Timestamp;
use reqwest::Url;

use super::Job;
use super::manifest::{Manifest, Trust};
use super::state::{self, State};
use crate::codex::platform::Platform;
use crate::codex::{registry, version};
use crate::error::{Error, Exit, IoContext, Result};
use crate::net::{self, Client, Download, Request};
use crate::setup;
use crate::store::files;
use crate::store::policy::Policy;
use crate::store::settings::UpdateMode;

/// Only a build sets the keys. The address may be anybody's, since nothing from it is believed.
const KEYS: &str = match option_env!("DSH_CODEX_UPDATE_KEYS") {
    Some(keys) => keys,
    None => "",
};
const ADDRESS_VARIABLE: &str = "DSH_CODEX_UPDATE_URL";
const LARGEST_MANIFEST: u64 = 1 << 20;

/// Whether this build takes its updates from a throwaway key.
pub fn has_test_key() -> bool {
    Trust::of(KEYS).has_test_key()
}

/// Fails, with the reason, where updating is not possible at all.
pub fn address(policy: &Policy) -> Result<Url> {
    refuse_if_forbidden(policy)?;
    if Trust::of(KEYS).keys.is_empty() {
        return Err(Error::new(
            Exit::Usage,
            "this build has no update key, so it cannot verify a release",
        )
        .hint("install a newer version the way you installed this one"));
    }
    let candidates = [
        policy.update.url.clone(),
        env::var(ADDRESS_VARIABLE).ok(),
        option_env!("DSH_CODEX_RELEASE_URL").map(str::to_owned),
    ];
    let text = candidates.into_iter().flatten().find(|text| !text.is_empty()).ok_or_else(|| {
        Error::new(Exit::Usage, "this build has no release address")
            .hint(format!("set `{ADDRESS_VARIABLE}` to the folder that holds `update.json`"))
    })?;
    net::parse_address("the release address", &text)
}

pub fn refuse_if_forbidden(policy: &Policy) -> Result<()> {
    if policy.update.mode == Some(UpdateMode::Off) {
        return Err(
            Error::new(Exit::Usage, "the policy turns updates off").hint("ask your administrator")
        );
    }
    Ok(())
}

pub struct Server {
    client: Client,
    address: Url,
}

impl Server {
    pub fn locate(job: &Job, policy: &Policy) -> Result<Self> {
        let address = address(policy)?;
        Ok(Self { client: Client::new(&registry::route(job.proxy(policy).as_deref())?)?, address })
    }

    /// Fetches the manifest and, once it is verified, records it in `state`.
    pub fn manifest(&self, state: &mut State, job: &Job) -> Result<Manifest> {
        let request = self.request("update.json", LARGEST_MANIFEST);
        let document = self.client.get(&request, net::Watch::silent(job.observer.cancel_flag()))?;
        let trust = state.trust.entry(KEYS.to_owned()).or_insert_with(|| Trust::of(KEYS));
        let manifest = trust.accept(&document, Timestamp::now())?;
        Ok(state.manifest.insert(manifest).clone())
    }

    /// Downloads the release's executable, and returns it once it has started as that version.
    pub fn executable(&self, manifest: &Manifest, job: &Job) -> Result<PathBuf> {
        let (release, platform) = (&manifest.version, Platform::current());
        let asset = manifest.assets.get(platform.name()).ok_or_else(|| {
            Error::new(Exit::Mismatch, format!("release {release} has no build for {platform}"))
        })?;
        let name = format!("dsh-codex-setup-{release}-{platform}{}", platform.executable_suffix());
        let folder = state::downloads(job.store);
        let partial = folder.join(format!("{}.partial", asset.sha512.short()));
        let request = self.request(&name, asset.size);
        setup::watching(job.observer, |watch| {
            Download {
                client: &self.client,
                request: &request,
                integrity: &asset.sha512,
                partial: &partial,
                watch,
            }
            .run(|| Ok(()))
        })?;
        let staged = folder.join(name);
        make_executable(&partial)?;
        files::rename(&partial, &staged)?;
        let verdict = match version::of(&staged) {
            Ok(found) if found == *release => return Ok(staged),
            Ok(found) => format!("it is really version {found}"),
            Err(error) => error.message,
        };
        let _ = fs::remove_file(&staged);
        Err(Error::new(Exit::Mismatch, format!("release {release} is refused: {verdict}")))
    }

    fn request(&self, name: &str, limit: u64) -> Request {
        let mut url = self.address.clone();
        url.set_path(&format!("{}{name}", url.path()));
        Request { url, authorization: None, limit }
    }
}

fn make_executable(path: &Path) -> Result<()> {
    let permissions = fs::metadata(path).at("read", path)?.permissions();
    #[cfg(unix)]
    let permissions = {
        use std::os::unix::fs::PermissionsExt;
        fs::Permissions::from_mode(permissions.mode() | 0o111)
    };
    fs::set_permissions(path, permissions).at("write", path)
}
