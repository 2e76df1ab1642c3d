//! Unpacks a tarball while it arrives.
//!
//! Inflating is the slowest stage, so it has a thread to itself: the caller's thread receives and
//! hashes the tarball, and a third writes and hashes the files. The bytes are not verified yet, so
//! nothing in them is trusted.

use std::cell::Cell;
use std::io::{
    BufRead, Read, Write, {self},
};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::{
    JoinHandle, {self},
};

use bytes::{Buf, Bytes};
use flate2::bufread::GzDecoder;
use fs_err as fs;
use sha2::{Digest, Sha256};

use super::folder::{FileRecord, Files};
use crate::error::{Error, Result};
use crate::net::verified::Sink;
use crate::text::{Text, text};

const BLOCK: usize = 1 << 18;
/// Blocks in flight between two stages, which bounds memory.
const QUEUE: usize = 12;
/// The tar crate holds a long name or an extended header in memory.
const LARGEST_HEADER: u64 = 1 << 20;

/// Codex 0.177.4 has 49 files and 420 MB.
const LIMITS: Limits = Limits { entries: 10_000, bytes: 4 << 30 };

#[derive(Clone, Copy)]
struct Limits {
    entries: usize,
    bytes: u64,
}

enum Failure {
    /// Reported only if the tarball's hash turns out to be right.
    Archive(Text),
    Disk(Error),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Archive(Text::verbatim(error))
    }
}

pub struct Unpacker {
    input: Option<SyncSender<io::Result<Bytes>>>,
    worker: Option<JoinHandle<Result<Files, Failure>>>,
    outcome: Option<Result<Files, Failure>>,
}

impl Unpacker {
    /// Unpacks into `folder`, without the tarball's top folder.
    pub fn start(folder: &Path) -> Self {
        Self::limited(folder.to_owned(), LIMITS)
    }

    fn limited(folder: PathBuf, limits: Limits) -> Self {
        let (input, chunks) = sync_channel(QUEUE);
        let worker = thread::spawn(move || unpack(Pipe::new(chunks), &folder, limits));
        Self { input: Some(input), worker: Some(worker), outcome: None }
    }

    pub fn finish(mut self) -> Result<Files> {
        self.join();
        match self.outcome.take() {
            Some(Ok(files)) => Ok(files),
            Some(Err(Failure::Disk(error))) => Err(error),
            Some(Err(Failure::Archive(cause))) => Err(Error::NotUnpacked { cause }),
            None => Err(Error::internal("unpacking crashed")),
        }
    }

    fn join(&mut self) {
        self.input = None;
        if let Some(worker) = self.worker.take() {
            self.outcome = worker.join().ok();
        }
    }
}

impl Sink for Unpacker {
    fn take(&mut self, chunk: Bytes) -> Result<()> {
        if self.input.as_ref().is_some_and(|input| input.send(Ok(chunk)).is_err()) {
            self.join();
        }
        match &self.outcome {
            Some(Err(Failure::Disk(error))) => Err(error.clone()),
            _ => Ok(()),
        }
    }
}

/// The folder is about to be deleted, so nothing may still write to it.
impl Drop for Unpacker {
    fn drop(&mut self) {
        self.join();
    }
}

fn unpack(tarball: Pipe, folder: &Path, limits: Limits) -> Result<Files, Failure> {
    let (output, blocks) = sync_channel(QUEUE);
    thread::scope(|scope| {
        scope.spawn(move || inflate(tarball, &output));
        write_entries(Pipe::new(blocks), folder, limits)
    })
}

fn inflate(tarball: Pipe, output: &SyncSender<io::Result<Bytes>>) {
    let mut decoder = GzDecoder::new(tarball);
    loop {
        let mut block = Vec::with_capacity(BLOCK);
        let outcome = (&mut decoder).take(BLOCK as u64).read_to_end(&mut block);
        let last = !matches!(outcome, Ok(BLOCK));
        if output.send(outcome.map(|_| block.into())).is_err() || last {
            return;
        }
    }
}

fn write_entries(tar: Pipe, folder: &Path, limits: Limits) -> Result<Files, Failure> {
    let allowance = Cell::new(LARGEST_HEADER);
    let mut archive = tar::Archive::new(Metered { inner: tar, allowance: &allowance });
    let (mut files, mut bytes, mut buffer) = (Files::new(), 0_u64, vec![0; BLOCK]);
    for (count, entry) in archive.entries()?.enumerate() {
        let mut entry = entry?;
        bytes = bytes.saturating_add(entry.size());
        if count >= limits.entries || bytes > limits.bytes {
            let Limits { entries, bytes } = limits;
            return Err(Failure::Archive(text!("tar-too-large", entries, bytes)));
        }
        allowance.set(entry.size() + LARGEST_HEADER);
        let kind = entry.header().entry_type();
        if kind.is_dir() || kind.is_pax_global_extensions() {
            continue;
        }
        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let name = match inner_name(&path) {
            None => return Err(Failure::Archive(text!("tar-unsafe", name = format!("{path:?}")))),
            Some(_) if !kind.is_file() => {
                return Err(Failure::Archive(text!("tar-not-plain", name = format!("{path:?}"))));
            }
            Some(name) => name.to_owned(),
        };
        let executable = entry.header().mode()? & 0o111 != 0;
        let record = write_file(&mut entry, &folder.join(&name), executable, &mut buffer)?;
        if record.size != entry.size() {
            return Err(Failure::Archive(text!("tar-cut", name = format!("{path:?}"))));
        }
        files.insert(name, record);
    }
    Ok(files)
}

fn write_file(
    content: &mut impl Read,
    path: &Path,
    executable: bool,
    buffer: &mut [u8],
) -> Result<FileRecord, Failure> {
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    fs_err::os::unix::fs::OpenOptionsExt::mode(
        &mut options,
        if executable { 0o755 } else { 0o644 },
    );
    let created = (path.parent().map_or(Ok(()), fs::create_dir_all))
        .and_then(|()| options.write(true).create_new(true).open(path));
    let mut file = created.map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists
        | io::ErrorKind::NotADirectory
        | io::ErrorKind::InvalidFilename => error.into(),
        _ => Failure::Disk(Error::from(error)),
    })?;
    let (mut hasher, mut size) = (Sha256::new(), 0);
    loop {
        let length = content.read(buffer)?;
        if length == 0 {
            return Ok(FileRecord { size, executable, sha256: hex::encode(hasher.finalize()) });
        }
        hasher.update(&buffer[..length]);
        file.write_all(&buffer[..length]).map_err(|error| Failure::Disk(error.into()))?;
        size += length as u64;
    }
}

/// The path below the top folder, if it stays there on every OS.
fn inner_name(path: &str) -> Option<&str> {
    let is_safe = |part: &str| {
        let stem = part.split('.').next().unwrap_or_default().trim_end().to_uppercase();
        let is_device = ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&stem.as_str())
            || (stem.chars().count() == 4
                && (stem.starts_with("COM") || stem.starts_with("LPT"))
                && stem.ends_with(char::is_numeric));
        // Windows drops a final dot or space, which also covers `.` and `..`.
        !(part.is_empty()
            || is_device
            || part.ends_with(['.', ' '])
            || part.contains(|letter: char| letter.is_control() || "\\:".contains(letter)))
    };
    path.split('/').all(is_safe).then_some(path.split_once('/')?.1)
}

/// The receiving end of a stage, as a reader.
struct Pipe {
    chunks: Receiver<io::Result<Bytes>>,
    current: Bytes,
}

impl Pipe {
    fn new(chunks: Receiver<io::Result<Bytes>>) -> Self {
        Self { chunks, current: Bytes::new() }
    }
}

impl BufRead for Pipe {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.current.is_empty() {
            let Ok(chunk) = self.chunks.recv() else { break };
            self.current = chunk?;
        }
        Ok(&self.current)
    }

    fn consume(&mut self, amount: usize) {
        self.current.advance(amount);
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}

/// Stops the tar crate from reading more than the current entry and the next one's headers.
struct Metered<'a> {
    inner: Pipe,
    allowance: &'a Cell<u64>,
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        let left = self.allowance.get().checked_sub(length as u64);
        self.allowance.set(left.ok_or_else(|| io::Error::other("an entry's header is too large"))?);
        Ok(length)
    }
}

#[cfg(test)]
mod tests;
