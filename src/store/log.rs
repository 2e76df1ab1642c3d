//! The sidecar's log. Lines hold our own words, codes and numbers: never a prompt, a setting's
//! value or text from Codex, any of which may be secret.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::PathBuf;

use super::Store;

/// A full log becomes `bridge.1.log`, replacing the one before.
const FULL_BYTES: u64 = 1 << 20;

pub struct Log(PathBuf);

impl Log {
    pub fn new(store: &Store) -> Self {
        Self(store.logs_dir())
    }

    /// A log that cannot be written must not fail a turn.
    pub fn write(&self, line: &str) {
        let _ = self.append(&format!(
            "{:.3} [{}] {line}\n",
            jiff::Timestamp::now(),
            std::process::id()
        ));
    }

    /// For a report, so without any line that names an address, which may hold a token.
    pub fn last_lines(&self, count: usize) -> String {
        let text = fs::read_to_string(self.0.join("bridge.log")).unwrap_or_default();
        let lines: Vec<_> = text.lines().filter(|line| !line.contains("://")).collect();
        lines[lines.len().saturating_sub(count)..].join("\n")
    }

    /// Opens the file each time, as the sidecars of other profiles may have rotated it.
    fn append(&self, line: &str) -> io::Result<()> {
        let path = self.0.join("bridge.log");
        match fs::metadata(&path) {
            Ok(file) if file.len() >= FULL_BYTES => fs::rename(&path, self.0.join("bridge.1.log"))?,
            Ok(_) => {}
            Err(_) => fs::create_dir_all(&self.0)?,
        }
        OpenOptions::new().create(true).append(true).open(path)?.write_all(line.as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_gets_no_line_with_an_address() {
        let folder = tempfile::tempdir().unwrap();
        let log = Log::new(&Store::at(folder.path()));
        log.write("started");
        log.write("update: https://mirror.example/TOKEN/update.json answered 404");
        assert!(log.last_lines(10).ends_with("] started"));
    }

    #[test]
    fn two_files_at_most_are_kept() {
        let folder = tempfile::tempdir().unwrap();
        let log = Log::new(&Store::at(folder.path()));
        for line in ["a".repeat(1 << 20), "b".repeat(1 << 20), "last".into()] {
            log.write(&line);
        }
        assert_eq!(fs::read_dir(&log.0).unwrap().count(), 2);
        assert!(fs::read_to_string(log.0.join("bridge.1.log")).unwrap().ends_with("bb\n"));
        assert!(fs::read_to_string(log.0.join("bridge.log")).unwrap().ends_with("] last\n"));
    }
}
