//! A download that outlives its process: the bytes so far wait in a file for the next run.

use std::io::{Read, Write};
use std::path::Path;

use bytes::Bytes;
use fs_err as fs;
use sha2::{Digest, Sha512};

use super::address::redacted;
use super::client::{Client, Resource};
use super::integrity::Integrity;
use crate::error::{Error, Result};
use crate::sys::observer::Observer;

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
    pub resource: &'a Resource,
    pub integrity: &'a Integrity,
    /// Holds the whole verified file afterwards; the caller moves or deletes it.
    pub partial: &'a Path,
    pub observer: &'a dyn Observer,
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
            fs::remove_file(self.partial)?;
            // What an earlier run left may be at fault, so only a whole download is judged.
            if !resumed {
                let (expected, found) = (self.integrity.to_string(), found.to_string());
                return Err(Error::DownloadChanged {
                    address: redacted(&self.resource.url),
                    expected,
                    found,
                });
            }
        }
    }

    fn pass(&self, sink: &mut impl Sink) -> Result<(Integrity, bool)> {
        let path = self.partial;
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder)?;
        }
        let mut file = fs::OpenOptions::new().read(true).append(true).create(true).open(path)?;
        let (mut hasher, kept) = read_into(&mut file, None, self.observer, sink)?;
        let mut length = kept;
        if Integrity::of(hasher.clone()) != *self.integrity {
            self.client.stream(self.resource, kept, self.observer, &mut |chunk, total| {
                sink.take(chunk.clone())?;
                hasher.update(&chunk);
                length += chunk.len() as u64;
                total.inspect(|total| self.observer.bytes(length, *total));
                Ok(file.write_all(&chunk)?)
            })?;
        }
        Ok((Integrity::of(hasher), kept > 0))
    }
}

/// Feeds a local file to `sink`; returns its hash and length. Progress needs a `total`.
pub fn read_into(
    reader: &mut impl Read,
    total: Option<u64>,
    observer: &dyn Observer,
    sink: &mut impl Sink,
) -> Result<(Sha512, u64)> {
    let (mut hasher, mut length) = (Sha512::new(), 0);
    loop {
        observer.go_on()?;
        let mut block = Vec::with_capacity(BLOCK as usize);
        if reader.take(BLOCK).read_to_end(&mut block)? == 0 {
            return Ok((hasher, length));
        }
        hasher.update(&block);
        length += block.len() as u64;
        sink.take(block.into())?;
        total.inspect(|total| observer.bytes(length, *total));
    }
}
