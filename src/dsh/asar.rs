//! Reads Electron's `app.asar`: 16 bytes of lengths, a JSON index, then the files' contents.

use std::collections::BTreeMap;
use std::io::{
    BufReader, Read, Seek, SeekFrom, {self},
};

use serde::Deserialize;
use serde::de::DeserializeOwned;

/// The App's index is a few megabytes.
const INDEX_LIMIT: u32 = 64 << 20;

pub struct Archive<R> {
    source: R,
    root: Entry,
    contents_start: u64,
}

#[derive(Deserialize)]
struct Entry {
    files: Option<BTreeMap<Box<str>, Entry>>,
    #[serde(default)]
    size: u64,
    /// A decimal string, absent for files kept outside the archive.
    offset: Option<Box<str>>,
}

impl<R: Read + Seek> Archive<R> {
    pub fn open(mut source: R) -> io::Result<Self> {
        let mut lengths = [0; 4];
        for length in &mut lengths {
            let mut bytes = [0; 4];
            source.read_exact(&mut bytes)?;
            *length = u32::from_le_bytes(bytes);
        }
        let [first, header, _, index] = lengths;
        if first != 4 || index > header || index > INDEX_LIMIT {
            return Err(io::Error::new(io::ErrorKind::InvalidData, "not an asar archive"));
        }
        let root = serde_json::from_reader(BufReader::new(source.by_ref().take(index.into())))?;
        Ok(Self { source, root, contents_start: 8 + u64::from(header) })
    }

    pub fn contains(&self, path: &str) -> bool {
        self.entry(path).is_some()
    }

    /// The shortest path of a file that `wanted` accepts.
    pub fn find(&self, wanted: impl Fn(&str) -> bool) -> Option<String> {
        let mut folders = std::collections::VecDeque::from([(String::new(), &self.root)]);
        while let Some((prefix, folder)) = folders.pop_front() {
            for (name, entry) in folder.files.iter().flatten() {
                let path = format!("{prefix}{name}");
                if entry.files.is_some() {
                    folders.push_back((path + "/", entry));
                } else if wanted(&path) {
                    return Some(path);
                }
            }
        }
        None
    }

    pub fn read_json<T: DeserializeOwned>(&mut self, path: &str) -> Option<T> {
        let entry = self.entry(path)?;
        let start = self.contents_start.checked_add(entry.offset.as_ref()?.parse().ok()?)?;
        let size = entry.size;
        self.source.seek(SeekFrom::Start(start)).ok()?;
        serde_json::from_reader(BufReader::new(self.source.by_ref().take(size))).ok()
    }

    fn entry(&self, path: &str) -> Option<&Entry> {
        path.split('/').try_fold(&self.root, |entry, name| entry.files.as_ref()?.get(name))
    }
}

#[cfg(test)]
pub mod tests {
    use std::io::Cursor;

    use serde_json::{Value, json};

    use super::*;

    pub fn pack(files: &[(&str, &str)]) -> Vec<u8> {
        let (mut index, mut contents) = (json!({}), String::new());
        for (path, text) in files {
            let entry = path.split('/').fold(&mut index, |entry, name| &mut entry["files"][name]);
            *entry = json!({ "size": text.len(), "offset": contents.len().to_string() });
            contents += text;
        }
        let mut index = index.to_string().into_bytes();
        let length = index.len() as u32;
        index.resize(index.len().next_multiple_of(4), 0);
        let padded = index.len() as u32;
        let lengths = [4, padded + 8, padded + 4, length].map(u32::to_le_bytes).concat();
        [lengths, index, contents.into_bytes()].concat()
    }

    #[test]
    fn files_are_found_and_read() {
        let bytes = pack(&[("a/b/c/x.json", "1"), ("z/x.json", "[2]")]);
        let mut archive = Archive::open(Cursor::new(bytes)).unwrap();
        assert_eq!(archive.find(|path| path.ends_with("x.json")).unwrap(), "z/x.json");
        assert_eq!(archive.read_json::<Value>("z/x.json"), Some(json!([2])));
        assert!(archive.contains("a/b/c/x.json") && !archive.contains("a/x.json"));
    }

    #[test]
    fn a_cut_archive_is_refused() {
        let bytes = pack(&[("x.json", "[1]")]);
        for length in 0..bytes.len() {
            let archive = Archive::open(Cursor::new(&bytes[..length]));
            assert_eq!(archive.ok().and_then(|mut it| it.read_json::<Value>("x.json")), None);
        }
    }
}
