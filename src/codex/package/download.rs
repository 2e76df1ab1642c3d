//! Puts a pinned Codex into the store.
//!
//! 1. The tarball streams into `codex/NAME.partial` and is unpacked into `codex/NAME.staged`.
//! 2. Its SHA-512 is compared with the pin.
//! 3. The staged Codex is started, and must report the pinned version.
//! 4. It is renamed to `codex/NAME`; what was there, and the tarball, are deleted.
//!
//! After a kill, the next run unpacks what it has of the tarball again and fetches the rest.

use std::path::Path;

use fs_err as fs;

use super::folder::Package;
use super::pins::Pin;
use super::registry::Source;
use super::unpack::Unpacker;
use super::{kit, version};
use crate::error::{Error, Result};
use crate::net::verified::Download;
use crate::store::paths::Store;
use crate::sys::observer::Observer;

/// A package that is there, damaged or not, stays until its successor is proven. The caller holds the store's lock.
pub fn install(
    store: &Store,
    pin: &Pin,
    source: &Source,
    observer: &dyn Observer,
) -> Result<Package> {
    let package = Package::of(store, pin);
    let staged = package.staged();
    let partial = package.folder().with_added_extension("partial");
    if let Err(error) = stage(&staged, &partial, pin, source, observer) {
        let _ = staged.discard();
        if matches!(error, Error::DownloadTooLarge { .. } | Error::WrongCodexInPackage { .. }) {
            let _ = fs::remove_file(partial);
        }
        return Err(error);
    }
    package.replace_by(&staged)?;
    let _ = fs::remove_file(partial);
    Ok(package)
}

fn stage(
    staged: &Package,
    partial: &Path,
    pin: &Pin,
    source: &Source,
    observer: &dyn Observer,
) -> Result<()> {
    let new_unpacker = || {
        staged.discard()?;
        fs::create_dir_all(staged.folder())?;
        Ok(Unpacker::start(staged.folder()))
    };
    let unpacker = match source.offline {
        Some(path) => kit::read(path, pin, observer, new_unpacker()?)?,
        None => {
            let (client, resource) = source.locate(pin)?;
            Download {
                client: &client,
                resource: &resource,
                integrity: &pin.integrity,
                partial,
                observer,
            }
            .run(new_unpacker)?
        }
    };
    staged.write_record(unpacker.finish()?)?;
    let found = version::of(&staged.executable())?;
    if found != pin.version {
        return Err(Error::WrongCodexInPackage {
            pinned: pin.version.to_string(),
            found: found.to_string(),
        });
    }
    Ok(())
}
