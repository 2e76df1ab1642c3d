//! The text for a bug report, in English. It is free of secrets by what goes in, not by a search for them:
//! our own summaries, the harmless settings, and the sidecar's log of codes and numbers.

use jiff::Timestamp;

use super::check::Check;
use super::findings::Findings;
use crate::codex::package::platform::Platform;
use crate::store::log::SidecarLog;
use crate::store::paths::Store;
use crate::sys::release::VERSION;
use crate::text::Language;

const LOG_LINES: usize = 200;

pub fn support_report(store: &Store, profiles: &[Findings]) -> String {
    let (now, platform) = (Timestamp::now(), Platform::current());
    let mut lines = vec![format!("dsh-codex-setup {VERSION} on {platform}, {now:.0}")];
    for Findings { profile, checks, changed_settings, codex_version } in profiles {
        let name = profile.as_ref().map_or("?", |profile| &profile.name);
        lines
            .push(format!("\nProfile `{name}`, Codex {}", codex_version.as_deref().unwrap_or("?")));
        for check in checks {
            lines.extend(
                Check { detail: None, ..check.clone() }.lines(Language::English, |state| state),
            );
        }
        lines.extend(changed_settings.iter().map(|change| format!("  setting  {change}")));
    }
    lines.push("\nThe end of the sidecar's log".into());
    lines.extend(
        SidecarLog::of(store).last_lines(LOG_LINES).lines().map(|line| format!("  {line}")),
    );
    let mut text = lines.join("\n") + "\n";
    // The home folder's name is the user's own.
    if let Some(home) = dirs::home_dir().filter(|home| home.parent().is_some()) {
        text = text.replace(&*home.to_string_lossy(), "~");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::super::check::Link;
    use super::*;
    use crate::config::settings::Settings;
    use crate::error::Error;
    use crate::text::text;

    #[test]
    fn the_report_names_changes_and_failures_but_quotes_no_secret() {
        let settings = Settings {
            env: [("KEY".into(), "secret".into())].into(),
            proxy: Some("http://me:secret@proxy.example".into()),
            command: Some("/home/secret/codex".into()),
            fast: Some(true),
            ..Settings::default()
        };
        let error = Error::CodexRefused { said: "token = secret".into() };
        let checks = vec![Check::failed(Link::Codex, text!("codex-dead"), &error)];
        let findings =
            Findings { changed_settings: settings.changes(), ..Findings::new(None, checks) };
        let folder = tempfile::tempdir().unwrap();
        let store = Store::at(folder.path());
        std::io::Write::write_all(&mut SidecarLog::of(&store), b"a line").unwrap();
        let report = support_report(&store, &[findings]);
        assert!(!report.contains("secret") && !report.contains("timeoutMs"), "{report}");
        for end in ["problem  codex        it does not start", "env: (set)", "fast: true", "a line"]
        {
            assert!(report.lines().any(|line| line.ends_with(end)), "{report}");
        }
    }
}
