//! Getting the chosen Codex into the store, and accepting it for use.

use semver::Version;

use crate::codex::contain::verdict;
use crate::codex::package::choice::Codex;
use crate::codex::package::registry::Source;
use crate::codex::package::{download, version};
use crate::codex::server::launch::Launch;
use crate::config::settings::Settings;
use crate::error::{Error, Result};
use crate::store::paths::Store;
use crate::sys::observer::Observer;
use crate::sys::runtime;
use crate::text::text;
pub fn fetch(codex: &Codex, source: &Source, store: &Store, observer: &dyn Observer) -> Result<()> {
    let Codex::Fetched { pin, .. } = codex else { return Ok(()) };
    observer.step(text!("step-fetch", version = pin.version));
    download::install(store, pin, source, observer).map(drop)
}

/// Probes a Codex that this release was not tested with, and gives its version.
pub fn accept(codex: &Codex, store: &Store, observer: &dyn Observer) -> Result<Version> {
    let program = codex.executable();
    if let Some(version) = codex.version().filter(|_| verdict::is_vouched_for(store, &program)) {
        return Ok(version.clone());
    }
    observer.step(text!("step-check-codex"));
    let version = version::of(&program)?;
    let launch = Launch::new(store, &program, &Settings::default())?;
    match runtime::block_on(runtime::until_cancelled(
        observer,
        verdict::admit(store, &launch, &version.to_string()),
    )) {
        Ok(()) => Ok(version),
        Err(error @ (Error::Uncontained { .. } | Error::Cancelled)) => Err(error),
        Err(error) => Err(Error::ProbeUnfinished { cause: error.into() }),
    }
}
