//! Takes in an install that DSH made by name, as the plugin is loaded: the executable is copied into
//! the store, where pnpm never has to replace a running program, and the receipt is written.

use std::path::Path;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use tracing::debug;

use super::bundle::Bundle;
use super::request::{Asked, Request};
use super::{claim, tidy};
use crate::codex::package::choice::Codex;
use crate::dsh::find;
use crate::dsh::profile::Profile;
use crate::error::{Error, Result};
use crate::inspect::bundle::Paths;
use crate::inspect::by_name;
use crate::store::own_copy::{self, OwnCopy};
use crate::store::paths::Store;
use crate::store::receipt::{CodexChoice, Receipt};
use crate::sys::files::Depth;
use crate::sys::observer::Observer;
use crate::sys::release::this_version;

/// DSH's boot waits, and the holder of the store's lock may be downloading.
const LOCK_PATIENCE: Duration = Duration::from_secs(2);

struct Hurried(Instant);

impl Observer for Hurried {
    fn cancelled(&self) -> bool {
        self.0.elapsed() > LOCK_PATIENCE
    }
}

/// `host` is the program or script that DSH runs as. What stops the record, such as a broken
/// policy, is left for the sidecar to report.
pub fn adopt(store: &Store, bundle: &Path, host: &Path) -> Result<Paths> {
    let profile = profile_of(bundle).ok_or(Error::NotInstalled);
    profile.and_then(|profile| record(store, &profile, host)).or_else(|error| {
        debug!("{error}");
        let codex = Codex::chosen(store, &CodexChoice::Default)?;
        Ok(Paths::new(store, own_copy::running()?, codex.executable()))
    })
}

/// Node has resolved the links in `bundle`, which the home that commands name may have.
pub fn profile_of(bundle: &Path) -> Option<Profile> {
    let folder = bundle
        .ancestors()
        .find(|it| it.parent().is_some_and(|parent| parent.ends_with("profiles")))?;
    let real_home = folder.parent()?.parent()?;
    let named_home = find::home(None)
        .ok()
        .filter(|it| dunce::canonicalize(it).is_ok_and(|real| real == real_home));
    Some(Profile {
        home: named_home.unwrap_or(real_home.into()),
        name: folder.file_name()?.to_str()?.into(),
    })
}

fn record(store: &Store, profile: &Profile, host: &Path) -> Result<Paths> {
    let earlier =
        Receipt::all(store)?.into_iter().find(|it| it.is_for(&profile.home, &profile.name));
    let choice = earlier.as_ref().map(|it| it.codex_choice.clone()).unwrap_or_default();
    let asked = Asked::default();
    let fixed_choice = Request::resolve(store, &asked)?.fixed_choice;
    let codex = Codex::chosen(store, fixed_choice.as_ref().unwrap_or(&choice))?;
    let copy = OwnCopy::of_running(store)?;
    let paths = Paths::new(store, copy.executable().into(), codex.executable());
    let is_current =
        |it: &Receipt| it.copy == copy && it.codex == paths.codex && !by_name::has_replaced(it);
    if earlier.as_ref().is_some_and(is_current) && copy.is_intact(Depth::Sizes) {
        return Ok(paths);
    }

    let _lock = claim::claim(store, &store.lock_file(), &Hurried(Instant::now()))?;
    if !copy.is_intact(Depth::Sizes) {
        copy.place()?;
    }
    let now = Timestamp::now();
    let codex_version = codex.version().or(earlier.as_ref().map(|it| &it.codex_version));
    let receipt = Receipt {
        dsh_home: profile.home.clone(),
        profile: profile.name.clone(),
        dsh: find::dsh(&profile.name, None, Some(host)).map_or(host.into(), |it| it.location),
        version: this_version(),
        installed_at: now.as_second(),
        sidecar: paths.sidecar.clone(),
        copy,
        codex: paths.codex.clone(),
        codex_version: codex_version.ok_or(Error::NotInstalled)?.clone(),
        codex_choice: choice,
        registry: earlier.as_ref().and_then(|it| it.registry.clone()),
        spec: by_name::spec(profile).ok_or(Error::NotInstalled)?,
        files: Bundle::as_published().hashes(),
        companion: false,
        retired: earlier.map_or(Vec::new(), |it| it.retire(now)),
    };
    receipt.save(store)?;
    tidy::tidy(store, [profile.home.clone()])?;
    Ok(paths)
}
