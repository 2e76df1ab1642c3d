//! The offline kit: a zip that holds Codex's tarball as the registry serves it.
//!
//! A kit carries no hash that we would believe. It is checked against the same pins as a download.

use std::io::{
    Read, Write, {self},
};
use std::path::Path;

use fs_err as fs;
use fs_err::File;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::pins::{Pin, Pins};
use super::platform::Platform;
use super::registry::{LARGEST_TARBALL, Source};
use crate::error::{Error, Result};
use crate::net::integrity::Integrity;
use crate::net::verified::{Download, Sink, read_into};
use crate::sys::files;
use crate::sys::observer::Observer;
use crate::text::text;

/// Writes the kit for `pin` to `output`. An interrupted run leaves a `.partial` that it resumes.
pub fn pack(pin: &Pin, source: &Source, observer: &dyn Observer, output: &Path) -> Result<()> {
    if output.is_dir() {
        return Err(Error::KitIsFolder { path: output.into() });
    }
    let (client, resource) = source.locate(pin)?;
    let partial = output.with_added_extension(format!("{}.partial", pin.integrity.short()));
    let download = Download {
        client: &client,
        resource: &resource,
        integrity: &pin.integrity,
        partial: &partial,
        observer,
    };
    let outcome = download.run(|| Ok(()));
    if outcome.is_err() && fs::metadata(&partial).is_ok_and(|file| file.len() == 0) {
        let _ = fs::remove_file(&partial);
    }
    outcome?;
    let staged = partial.with_extension("staged");
    if let Err(error) = write_zip(pin, &partial, &staged) {
        let _ = fs::remove_file(&staged);
        return Err(Error::from(error));
    }
    files::rename(&staged, output)?;
    Ok(fs::remove_file(&partial)?)
}

/// The command that installs from a kit of `pin`.
pub fn command(pin: &Pin) -> String {
    let mut command = "dsh-codex-setup --offline KIT.zip".to_owned();
    if pin.version != Pins::built_in().default {
        command += &format!(" --codex-version {}", pin.version);
    }
    if Pins::built_in().choose(pin.platform, Some(&pin.version.to_string()), None).is_err() {
        command += &format!(" --codex-sha512 {}", pin.integrity);
    }
    command
}

fn write_zip(pin: &Pin, tarball: &Path, path: &Path) -> io::Result<()> {
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let mut zip = ZipWriter::new(io::BufWriter::with_capacity(1 << 18, File::create(path)?));
    zip.start_file(pin.file_name(), options)?;
    io::copy(&mut io::BufReader::with_capacity(1 << 18, File::open(tarball)?), &mut zip)?;
    zip.start_file("README.txt", options)?;
    let (Pin { version, platform, .. }, command) = (pin, command(pin));
    write!(
        zip,
        "Codex {version} for {platform}. Leave this kit zipped, and run:\r\n\r\n{command}\r\n"
    )?;
    zip.finish()?.into_inner()?.sync_all()
}

/// Returns `sink` once it has taken exactly the pinned tarball.
pub fn read<S: Sink>(kit: &Path, pin: &Pin, observer: &dyn Observer, mut sink: S) -> Result<S> {
    let unusable = |cause| Error::KitUnusable { kit: kit.into(), cause };
    let not_zip =
        |error: zip::result::ZipError| unusable(text!("kit-not-zip", said = error.to_string()));
    let file = File::open(kit).map_err(|error| unusable(Error::from(error).text()))?;
    let mut zip = ZipArchive::new(file).map_err(not_zip)?;
    // Someone who unzips a kit and zips it again gets a folder around the tarball.
    let names: Vec<String> = (0..zip.len())
        .map(|index| zip.by_index_raw(index).ok().and_then(|entry| entry.enclosed_name()))
        .map(|path| {
            path.as_deref()
                .and_then(Path::file_name)
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned()
        })
        .collect();
    let index = names.iter().position(|name| *name == pin.file_name());
    let index = index.ok_or_else(|| wrong_kit(kit, pin, &names))?;
    let entry = zip.by_index(index).map_err(not_zip)?;
    let total = Some(entry.size());
    let mut tarball = EndAtDamage(entry.take(LARGEST_TARBALL));
    let found = Integrity::of(read_into(&mut tarball, total, observer, &mut sink)?.0);
    if found != pin.integrity {
        return Err(Error::KitChanged {
            kit: kit.into(),
            expected: pin.integrity.to_string(),
            found: found.to_string(),
        });
    }
    Ok(sink)
}

fn wrong_kit(kit: &Path, pin: &Pin, names: &[String]) -> Error {
    let held = names.iter().find_map(|name| {
        let release = name.strip_prefix("codex-")?.strip_suffix(".tgz")?;
        let platform =
            Platform::ALL.into_iter().find(|platform| release.ends_with(platform.name()))?;
        Some((release.strip_suffix(platform.name())?.strip_suffix('-')?, platform))
    });
    let (kit, needed, platform) = (kit.into(), pin.version.to_string(), pin.platform.to_string());
    let held = match held {
        Some((version, same)) if same == pin.platform => {
            return Error::KitOfOtherVersion { kit, held: version.into(), needed, platform };
        }
        Some((version, other)) => text!("kit-holds", version, platform = other.name()),
        None => text!("kit-holds-none"),
    };
    Error::KitForOtherMachine { kit, held, needed, platform }
}

/// Leaves a failed zip checksum to the hash check, so that damage always gives the same error.
struct EndAtDamage<R>(R);

impl<R: Read> Read for EndAtDamage<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::InvalidData => Ok(0),
            outcome => outcome,
        }
    }
}
