//! Puts a pinned Codex into the store.
//!
//! 1. The tarball streams into `codex/NAME.partial` and is unpacked into `codex/NAME.staged`.
//! 2. Its SHA-512 is compared with the pin.
//! 3. The staged Codex is started, and must report the pinned version.
//! 4. It is renamed to `codex/NAME`; what was there, and the tarball, are deleted.
//!
//! After a kill, the next run unpacks what it has of the tarball again and fetches the rest.

use std::fs;
use std::path::Path;

use super::package::Package;
use super::pins::Pin;
pub use super::registry::Source;
use super::unpack::Unpacker;
use super::{kit, version};
use crate::error::{Error, Exit, IoContext, Result};
use crate::net::{Download, Watch};
use crate::store::Store;

/// A package that is there, damaged or not, stays until its successor is proven. The caller holds the store's lock.
pub fn install(store: &Store, pin: &Pin, source: &Source, watch: Watch) -> Result<Package> {
    let package = Package::of(store, pin);
    let staged = package.staged();
    let partial = package.folder().with_added_extension("partial");
    if let Err(error) = stage(&staged, &partial, pin, source, watch) {
        let _ = staged.discard();
        if error.exit == Exit::Mismatch {
            let _ = fs::remove_file(partial);
        }
        return Err(error);
    }
    package.replace_by(&staged)?;
    let _ = fs::remove_file(partial);
    Ok(package)
}

fn stage(staged: &Package, partial: &Path, pin: &Pin, source: &Source, watch: Watch) -> Result<()> {
    let new_unpacker = || {
        staged.discard()?;
        fs::create_dir_all(staged.folder()).at("create", staged.folder())?;
        Ok(Unpacker::start(staged.folder()))
    };
    let unpacker = match source.offline {
        Some(path) => kit::read(path, pin, watch, new_unpacker()?)?,
        None => {
            let (client, request) = source.locate(pin)?;
            Download {
                client: &client,
                request: &request,
                integrity: &pin.integrity,
                partial,
                watch,
            }
            .run(new_unpacker)?
        }
    };
    staged.write_record(unpacker.finish()?)?;
    let found = version::of(&staged.executable())?;
    if found != pin.version {
        let message = format!("the package of Codex {} holds Codex {found}", pin.version);
        return Err(Error::new(Exit::Mismatch, message));
    }
    Ok(())
}
