//! The file for a bug report. It is free of secrets by what goes in, not by a search for them:
//! our own summaries, the harmless settings, and the sidecar's log of codes and numbers.

use std::fs;
use std::path::Path;

use super::{Check, Diagnosis};
use crate::codex::platform::Platform;
use crate::error::{IoContext, Result};
use crate::setup::defaults;
use crate::store::Store;
use crate::store::log::Log;

const LOG_LINES: usize = 200;

pub fn write_report(store: &Store, diagnosis: &Diagnosis, file: &Path) -> Result<()> {
    let (now, platform) = (jiff::Timestamp::now(), Platform::current());
    let mut lines = vec![format!("dsh-codex-setup {} on {platform}, {now:.0}", diagnosis.version)];
    for findings in &diagnosis.profiles {
        lines.push(format!("\nProfile `{}`", findings.profile.name));
        for check in &findings.checks {
            lines.extend(Check { detail: None, ..check.clone() }.lines(|state| state));
        }
        let changes = defaults::our_settings(store, &findings.profile).changes();
        lines.extend(changes.iter().map(|change| format!("  setting  {change}")));
    }
    lines.push("\nThe end of the sidecar's log".into());
    lines.extend(Log::new(store).last_lines(LOG_LINES).lines().map(|line| format!("  {line}")));
    let mut text = lines.join("\n") + "\n";
    // The home folder's name is the user's own.
    if let Some(home) = dirs::home_dir().filter(|home| home.parent().is_some()) {
        text = text.replace(&*home.to_string_lossy(), "~");
    }
    fs::write(file, text).at("write", file)
}
