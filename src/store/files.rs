//! File operations that survive a kill, and Windows' habit of holding files open.

use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{fmt, fs, thread};

use sha2::{Digest, Sha256};

use crate::error::{Error, IoContext, Result};

/// Virus scanners and indexers hold a new file open for a few seconds.
const HELD_FILE_PATIENCE: Duration = Duration::from_secs(10);

/// Reads a text file without its byte order mark; `None` if it does not exist.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Ok(text) => Ok(Some(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) if error.kind() == io::ErrorKind::InvalidData => {
            Err(Error::io("read", path, &error).hint("save the file with the encoding UTF-8"))
        }
        Err(error) => Err(Error::io("read", path, &error)),
    }
}

/// Replaces `path` in one step, creating its folder. Only the owner can read the new file.
pub fn write_atomic(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder).at("create", folder)?;
    let mut staged = tempfile::NamedTempFile::new_in(folder).at("write in", folder)?;
    staged.write_all(bytes).and_then(|()| staged.as_file().sync_all()).at("write", path)?;
    rename(&staged.into_temp_path(), path)
}

/// Replaces a file that is the user's, keeping its permissions and any link that leads to it.
pub fn rewrite(path: &Path, bytes: &[u8]) -> Result<()> {
    let Ok(target) = dunce::canonicalize(path) else { return write_atomic(path, bytes) };
    let permissions = fs::metadata(&target).at("read", path)?.permissions();
    write_atomic(&target, bytes)?;
    fs::set_permissions(&target, permissions).at("write", path)
}

/// Deletes a file, a link or a whole folder, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    let outcome = retry_while_held(|| {
        // Windows deletes a link to a folder as a folder; neither call follows a link.
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
    });
    match outcome {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            Err(Error::io("delete", path, &error).hint("close DSH and try again"))
        }
        _ => Ok(()),
    }
}

pub fn rename(from: &Path, to: &Path) -> Result<()> {
    retry_while_held(|| fs::rename(from, to)).at("replace", to)
}

/// Repeats `operation` while Windows reports that another process has the file open.
pub fn retry_while_held<T>(mut operation: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let deadline = Instant::now() + HELD_FILE_PATIENCE;
    loop {
        match operation() {
            Err(error)
                if cfg!(windows)
                    && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION))
                    && Instant::now() < deadline =>
            {
                thread::sleep(Duration::from_millis(100));
            }
            outcome => return outcome,
        }
    }
}

/// A short name for `value`, for caches. Another release may name the same value differently.
pub fn digest(value: &impl fmt::Debug) -> String {
    hex::encode(&Sha256::digest(format!("{} {value:?}", crate::VERSION))[..16])
}

/// A file's SHA-256 in hex, read in constant memory.
pub fn sha256(path: &Path) -> Result<String> {
    use io::BufRead;
    let mut file = io::BufReader::with_capacity(1 << 18, fs::File::open(path).at("open", path)?);
    let mut hasher = Sha256::new();
    loop {
        let block = file.fill_buf().at("read", path)?;
        if block.is_empty() {
            return Ok(hex::encode(hasher.finalize()));
        }
        hasher.update(block);
        let length = block.len();
        file.consume(length);
    }
}
