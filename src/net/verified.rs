//! A download that outlives its process: the bytes so far wait in a file for the next run.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;

use bytes::Bytes;
use sha2::{Digest, Sha512};

use super::{Client, Integrity, Request, Watch, redacted};
use crate::error::{Error, Exit, IoContext, Result};

const BLOCK: u64 = 1 << 18;

/// Takes the bytes as they come, before they are verified.
pub trait Sink {
    fn take(&mut self, chunk: Bytes) -> Result<()>;
}

impl Sink for () {
    fn take(&mut self, _: Bytes) -> Result<()> {
        Ok(())
    }
}

pub struct Download<'a> {
    pub client: &'a Client,
    pub request: &'a Request,
    pub integrity: &'a Integrity,
    /// Holds the whole verified file afterwards; the caller moves or deletes it.
    pub partial: &'a Path,
    pub watch: Watch<'a>,
}

impl Download<'_> {
    /// Returns a sink that has taken exactly the expected bytes.
    pub fn run<S: Sink>(&self, mut new_sink: impl FnMut() -> Result<S>) -> Result<S> {
        loop {
            let mut sink = new_sink()?;
            let (found, resumed) = self.pass(&mut sink)?;
            if found == *self.integrity {
                return Ok(sink);
            }
            fs::remove_file(self.partial).at("delete", self.partial)?;
            // What an earlier run left may be at fault, so only a whole download is judged.
            if !resumed {
                return Err(mismatch(&redacted(&self.request.url), self.integrity, &found)
                    .hint("a mirror, proxy or sign-in page changed the file: try another source"));
            }
        }
    }

    fn pass(&self, sink: &mut impl Sink) -> Result<(Integrity, bool)> {
        let path = self.partial;
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder).at("create", folder)?;
        }
        let mut file =
            File::options().read(true).append(true).create(true).open(path).at("open", path)?;
        let quiet = Watch::silent(self.watch.cancel);
        let (mut hasher, kept) = read_into(&mut file, path, None, quiet, sink)?;
        if Integrity::of(hasher.clone()) != *self.integrity {
            self.client.stream(self.request, kept, self.watch, &mut |chunk| {
                sink.take(chunk.clone())?;
                hasher.update(&chunk);
                file.write_all(&chunk).at("write", path)
            })?;
        }
        Ok((Integrity::of(hasher), kept > 0))
    }
}

/// Feeds a local file to `sink`; returns its hash and length.
pub fn read_into(
    reader: &mut impl Read,
    path: &Path,
    total: Option<u64>,
    watch: Watch,
    sink: &mut impl Sink,
) -> Result<(Sha512, u64)> {
    let (mut hasher, mut length) = (Sha512::new(), 0);
    loop {
        watch.check()?;
        let mut block = Vec::with_capacity(BLOCK as usize);
        if reader.take(BLOCK).read_to_end(&mut block).at("read", path)? == 0 {
            return Ok((hasher, length));
        }
        hasher.update(&block);
        length += block.len() as u64;
        sink.take(block.into())?;
        (watch.progress)(length, total);
    }
}

pub fn mismatch(what: &str, expected: &Integrity, found: &Integrity) -> Error {
    let message = format!("the hash of {what} does not match: expected {expected}, found {found}");
    Error::new(Exit::Mismatch, message)
}
