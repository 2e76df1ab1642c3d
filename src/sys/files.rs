//! File operations that survive a kill, and Windows' habit of holding files open.

use std::fmt;
use std::io::{
    Write, {self},
};
use std::path::Path;
use std::time::{Duration, SystemTime};

use backon::{BlockingRetryable, ConstantBuilder};
use fs_err as fs;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::release::VERSION;
use crate::error::{Error, Result};

/// Virus scanners and indexers hold a new file open for a few seconds.
const HELD_FILE_PATIENCE: Duration = Duration::from_secs(10);

/// How closely to look at large files.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    Sizes,
    Hashes,
}

/// A file's size and time, which show that it has changed without its being read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    size: u64,
    modified: SystemTime,
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        Some(Self { size: metadata.len(), modified: metadata.modified().ok()? })
    }
}

/// A JSON file of ours or of another program's; `None` if it is missing or has another shape.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

/// How long ago the file was last written.
pub fn age(path: &Path) -> Option<Duration> {
    Stamp::of(path)?.modified.elapsed().ok()
}

/// Reads a text file without its byte order mark; `None` if it does not exist.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Ok(text) => Ok(Some(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error.into()),
    }
}

/// Replaces `path` in one step, creating its folder. Only the owner can read the new file.
pub fn write_atomic(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let (file, staged) = tempfile::NamedTempFile::new_in(folder)?.into_parts();
    let mut file = fs::File::from_parts(file, path);
    file.write_all(bytes).and_then(|()| file.sync_all())?;
    drop(file);
    rename(&staged, path)
}

/// Replaces a file that is the user's, keeping its permissions and any link that leads to it.
pub fn rewrite(path: &Path, bytes: &[u8]) -> Result<()> {
    let Ok(target) = dunce::canonicalize(path) else { return write_atomic(path, bytes) };
    let permissions = fs::metadata(&target)?.permissions();
    write_atomic(&target, bytes)?;
    Ok(fs::set_permissions(&target, permissions)?)
}

/// Deletes a file, a link or a whole folder, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    let outcome = retry_while_held(|| {
        // Windows deletes a link to a folder as a folder; neither call follows a link.
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
    });
    match outcome {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            Err(Error::NotDeleted { cause: Box::new(error.into()) })
        }
        _ => Ok(()),
    }
}

pub fn rename(from: &Path, to: &Path) -> Result<()> {
    Ok(retry_while_held(|| fs::rename(from, to))?)
}

/// Repeats `operation` while Windows reports that another process has the file open.
pub fn retry_while_held<T>(operation: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    const SHARING_VIOLATION: i32 = 32;
    // fs-err keeps an error's kind but not its number, and this one has no kind of its own.
    let held =
        [io::ErrorKind::PermissionDenied, io::Error::from_raw_os_error(SHARING_VIOLATION).kind()];
    let retry = operation.retry(polling(Duration::from_millis(100), HELD_FILE_PATIENCE));
    retry.when(|error| cfg!(windows) && held.contains(&error.kind())).call()
}

/// Tries again every `interval`, for as long as `patience`.
pub fn polling(interval: Duration, patience: Duration) -> ConstantBuilder {
    let attempts = patience.div_duration_f32(interval) as usize;
    ConstantBuilder::new().with_delay(interval).with_max_times(attempts)
}

/// A short name for `value`, for caches. Another release may name the same value differently.
pub fn digest(value: &impl fmt::Debug) -> String {
    lasting_name(&format!("{VERSION} {value:?}"))
}

/// A file's SHA-256 in hex, read in constant memory.
pub fn sha256(path: &Path) -> Result<String> {
    use io::BufRead;
    let mut file = io::BufReader::with_capacity(1 << 18, fs::File::open(path)?);
    let mut hasher = Sha256::new();
    loop {
        let block = file.fill_buf()?;
        if block.is_empty() {
            return Ok(hex::encode(hasher.finalize()));
        }
        hasher.update(block);
        let length = block.len();
        file.consume(length);
    }
}

/// A short name for any text, the same in every release.
pub fn lasting_name(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..16])
}

/// Deletes the files in a cache's `folder` that have not been written for `life`.
pub fn remove_older(folder: &Path, life: Duration) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if age(&entry.path()).is_some_and(|age| age > life) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
