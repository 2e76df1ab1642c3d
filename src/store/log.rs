//! The three logs, which are English. `bridge.log` holds our own words, codes and numbers: never
//! a prompt, a setting's value or text from Codex, any of which may be secret.

use std::io;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use fs_err as fs;
use tracing::{Level, info};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::MakeWriter;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use super::paths::Store;
use crate::error::{Error, Result};
use crate::sys::sync::lock;
use crate::sys::{files, variables};

/// A full log becomes `bridge.1.log`, replacing the one before.
const FULL_BYTES: u64 = 1 << 20;

/// The sidecar's log, which the sidecars of all profiles share.
#[derive(Clone)]
pub struct SidecarLog(PathBuf);

/// The log of one run of `logon` or of the window. It is saved only when asked, since such a run
/// may have to leave no store behind.
#[derive(Clone, Default)]
pub struct RunLog(Arc<Mutex<Vec<u8>>>);

/// Sends this process's events to `writer`. Those of libraries are left out: they quote addresses.
pub fn start(level: Level, writer: impl for<'a> MakeWriter<'a> + Send + Sync + 'static) {
    let lines = tracing_subscriber::fmt::layer().with_target(false).with_writer(writer);
    let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    // A command that has a log of its own keeps it under `--verbose`.
    let _ =
        tracing_subscriber::registry().with(lines.log_internal_errors(false)).with(ours).try_init();
}

/// The level that `DSH_CODEX_LOG` names, if any.
pub fn chosen_level() -> Option<Level> {
    variables::LOG_LEVEL.get()?.trim().parse().ok()
}

/// Those of a log, after those of its full predecessor.
pub fn lines(file: &Path) -> Vec<String> {
    let texts =
        [&file.with_extension("1.log"), file].map(|it| fs::read_to_string(it).unwrap_or_default());
    texts.iter().flat_map(|text| text.lines()).map(String::from).collect()
}

impl SidecarLog {
    pub fn of(store: &Store) -> Self {
        Self(store.logs_dir().join("bridge.log"))
    }

    pub fn start(self) {
        start(chosen_level().unwrap_or(Level::INFO), move || self.clone());
    }

    /// For a report, so without any line that names an address, which may hold a token.
    pub fn last_lines(&self, count: usize) -> String {
        let mut lines = lines(&self.0);
        lines.retain(|line| !line.contains("://"));
        lines[lines.len().saturating_sub(count)..].join("\n")
    }
}

/// Opens the file for each line, as another sidecar may have rotated it.
impl Write for SidecarLog {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        match fs::metadata(&self.0) {
            Ok(file) if file.len() >= FULL_BYTES => {
                fs::rename(&self.0, self.0.with_extension("1.log"))?
            }
            Ok(_) => {}
            Err(_) => fs::create_dir_all(self.0.parent().unwrap_or(&self.0))?,
        }
        fs::OpenOptions::new().create(true).append(true).open(&self.0)?.write(line)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl RunLog {
    /// It has the debug level, since nobody saw what the run's programs printed.
    pub fn start() -> Self {
        let log = Self::default();
        let writer = log.clone();
        start(Level::DEBUG, move || writer.clone());
        log
    }

    /// Ends the log with `error`, if there is one, and gives the file's path.
    pub fn save(&self, store: &Store, name: &str, error: Option<&Error>) -> Result<PathBuf> {
        if let Some(error) = error {
            tracing::error!("error: {error}");
            error.hint().inspect(|hint| info!("hint: {hint}"));
        }
        let path = store.logs_dir().join(name);
        files::write_atomic(&path, &lock(&self.0)).map(|()| path)
    }
}

impl Write for RunLog {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        lock(&self.0).write(line)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_gets_no_line_with_an_address() {
        let folder = tempfile::tempdir().unwrap();
        let mut log = SidecarLog::of(&Store::at(folder.path()));
        log.write_all(b"started\nupdate: https://mirror.example/TOKEN/update.json answered 404\n")
            .unwrap();
        assert_eq!(log.last_lines(10), "started");
    }

    #[test]
    fn two_files_at_most_are_kept() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::at(folder.path());
        for line in ["a".repeat(1 << 20), "b".repeat(1 << 20), "last".into()] {
            SidecarLog::of(&store).write_all(line.as_bytes()).unwrap();
        }
        let read = |name| fs::read_to_string(store.logs_dir().join(name)).unwrap();
        assert_eq!(fs::read_dir(store.logs_dir()).unwrap().count(), 2);
        assert!(read("bridge.1.log").ends_with("bb"));
        assert_eq!(read("bridge.log"), "last");
    }
}
