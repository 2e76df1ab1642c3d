//! The offline kit: a zip that holds Codex's tarball as the registry serves it.
//!
//! A kit carries no hash that we would believe. It is checked against the same pins as a download.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::pins::{Pin, Pins};
use super::platform::Platform;
use super::registry::{LARGEST_TARBALL, Source};
use crate::error::{Error, Exit, IoContext, Result};
use crate::net::{self, Download, Integrity, Sink, Watch};
use crate::store::files;

/// Writes the kit for `pin` to `output`. An interrupted run leaves a `.partial` that it resumes.
pub fn pack(pin: &Pin, source: &Source, watch: Watch, output: &Path) -> Result<()> {
    if output.is_dir() {
        return Err(Error::new(Exit::Usage, format!("`{}` is a folder", output.display()))
            .hint("name the kit's file, as in `-o kit.zip`"));
    }
    let (client, request) = source.locate(pin)?;
    let partial = output.with_added_extension(format!("{}.partial", pin.integrity.short()));
    let download = Download {
        client: &client,
        request: &request,
        integrity: &pin.integrity,
        partial: &partial,
        watch,
    };
    let outcome = download.run(|| Ok(()));
    if outcome.is_err() && fs::metadata(&partial).is_ok_and(|file| file.len() == 0) {
        let _ = fs::remove_file(&partial);
    }
    outcome?;
    let staged = partial.with_extension("staged");
    if let Err(error) = write_zip(pin, &partial, &staged) {
        let _ = fs::remove_file(&staged);
        return Err(Error::io("write", output, &error));
    }
    files::rename(&staged, output)?;
    fs::remove_file(&partial).at("delete", &partial)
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
pub(super) fn read<S: Sink>(kit: &Path, pin: &Pin, watch: Watch, mut sink: S) -> Result<S> {
    const COPY_AGAIN: &str = "copy the kit again, or make a new one with `dsh-codex-setup pack`";
    let unusable = |error: &dyn std::error::Error| {
        let message = format!("`{}` is not a usable offline kit", kit.display());
        Error::caused(Exit::Usage, message, error).hint(COPY_AGAIN)
    };
    let file = File::open(kit).map_err(|error| unusable(&error))?;
    let mut zip = ZipArchive::new(file).map_err(|error| unusable(&error))?;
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
    let entry = zip.by_index(index).map_err(|error| unusable(&error))?;
    let total = Some(entry.size());
    let mut tarball = EndAtDamage(entry.take(LARGEST_TARBALL));
    let found = Integrity::of(net::read_into(&mut tarball, kit, total, watch, &mut sink)?.0);
    if found != pin.integrity {
        let what = format!("Codex in `{}`", kit.display());
        return Err(net::mismatch(&what, &pin.integrity, &found).hint(COPY_AGAIN));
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
    let contents = held
        .map_or("no Codex".into(), |(version, platform)| format!("Codex {version} for {platform}"));
    let Pin { version, platform, .. } = pin;
    let message =
        format!("`{}` holds {contents}; {version} for {platform} is needed", kit.display());
    Error::new(Exit::Usage, message).hint(match held {
        Some((other, same)) if same == *platform => {
            format!("add `--codex-version {other}` to use it")
        }
        _ => format!("make one with `dsh-codex-setup pack --target {platform} -o kit.zip`"),
    })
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
