//! Whether each link from the sidecar to the account works, and a report to send for help.

use std::sync::Arc;

use serde::Serialize;

use super::account;
use crate::bridge::Bridge;
use crate::bridge::failure::Failure;
use crate::codex::account::Account;
use crate::codex::app_server::ServerError;
use crate::store::settings::Settings;

const LOG_LINES: usize = 40;

#[derive(Serialize)]
pub struct Health {
    versions: Versions,
    /// In order, up to the first that fails: each needs those before it.
    checks: Vec<Check>,
}

#[derive(Serialize)]
struct Versions {
    setup: &'static str,
    codex: Option<String>,
}

#[derive(Serialize)]
struct Check {
    id: &'static str,
    failure: Option<Failure>,
}

pub async fn check(bridge: &Arc<Bridge>) -> Health {
    let versions = Versions { setup: crate::VERSION, codex: None };
    let mut health = Health { versions, checks: vec![Check { id: "bridge", failure: None }] };
    if health.note("settings", bridge.settings()).is_some()
        && let Some(look) = health.note("codex", account::look(bridge).await)
    {
        health.versions.codex = Some(look.version);
        let signed_in = look.account.and_then(|account| match account {
            Account::SignedOut => Err(ServerError::SignedOut.into()),
            _ => Ok(()),
        });
        health.note("account", signed_in);
    }
    health
}

pub async fn report(bridge: &Arc<Bridge>) -> String {
    let log = bridge.log.last_lines(LOG_LINES);
    check(bridge).await.report(bridge.settings().ok().as_ref(), &log)
}

impl Health {
    fn note<T>(&mut self, id: &'static str, outcome: Result<T, Failure>) -> Option<T> {
        self.checks.push(Check { id, failure: outcome.as_ref().err().cloned() });
        outcome.ok()
    }

    /// A failure is given by its code, since its text may quote the user's configuration.
    fn report(&self, settings: Option<&Settings>, log: &str) -> String {
        let Versions { setup, codex } = &self.versions;
        let (system, cpu) = (std::env::consts::OS, std::env::consts::ARCH);
        let codex = codex.as_deref().unwrap_or("unknown");
        let mut lines = vec![format!("dsh-codex-setup {setup} on {system} {cpu}, Codex {codex}")];
        lines.extend(self.checks.iter().map(|Check { id, failure }| match failure {
            Some(failure) => format!("{id}: failed ({:?})", failure.code),
            None => format!("{id}: ok"),
        }));
        lines.push("\nSettings that differ from the defaults".into());
        lines.extend(settings.into_iter().flat_map(Settings::changes));
        lines.push(format!("\nLog\n{log}"));
        lines.join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bridge::failure::Code;

    #[test]
    fn the_report_names_changes_and_failures_but_quotes_no_secret() {
        let settings = Settings {
            env: [("KEY".into(), "secret".into())].into(),
            proxy: Some("http://me:secret@proxy.example".into()),
            command: Some("/home/secret/codex".into()),
            fast: true,
            ..Settings::default()
        };
        let failure = Some(Failure::new(Code::CodexUnavailable, "token = secret"));
        let health = Health {
            versions: Versions { setup: "1.0.0", codex: None },
            checks: vec![Check { id: "codex", failure }],
        };
        let report = health.report(Some(&settings), "a line");
        assert!(!report.contains("secret") && !report.contains("timeoutMs"), "{report}");
        for line in ["codex: failed (CodexUnavailable)", "env: (set)", "fast: true", "a line"] {
            assert!(report.lines().any(|it| it == line), "{report}");
        }
    }
}
