//! What Codex may do in a turn, given the permission mode and the DSH session's own level.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::store::settings::{PermissionMode, RelaySettings};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sandbox {
    ReadOnly,
    WorkspaceWrite,
    DangerFullAccess,
}

/// The DSH session's permissions as they stand.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SessionLevel {
    pub sandbox: Sandbox,
    /// The approval policy is `ask`.
    pub asks: bool,
    /// The preset is Auto review, whose approval policy differs between DSH's releases.
    pub auto_review: bool,
    pub writable_roots: Vec<PathBuf>,
}

/// Who decides when Codex wants to go beyond its sandbox.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reviewer {
    Nobody,
    User,
    Codex,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Access {
    pub sandbox: Sandbox,
    pub reviewer: Reviewer,
    writable_roots: Vec<PathBuf>,
}

impl Access {
    pub fn decide(settings: &RelaySettings, session: &SessionLevel) -> Self {
        let mode = settings.permission_mode;
        let reviewer = match mode {
            PermissionMode::Inherit if session.asks => Reviewer::User,
            PermissionMode::ApproveForMe => Reviewer::Codex,
            _ => Reviewer::Nobody,
        };
        // Without a sandbox nothing comes up for review, and DSH cannot see Codex's commands first.
        let reviewed = session.asks || session.auto_review || reviewer == Reviewer::Codex;
        let sandbox = match (mode, session.sandbox) {
            (PermissionMode::DangerouslyBypassApprovalsAndSandbox, _) => Sandbox::DangerFullAccess,
            (_, Sandbox::DangerFullAccess) if reviewed => Sandbox::WorkspaceWrite,
            (_, sandbox) => sandbox,
        };
        let sandbox =
            if settings.allow_bypass { sandbox } else { sandbox.min(Sandbox::WorkspaceWrite) };
        Self { sandbox, reviewer, writable_roots: session.writable_roots.clone() }
    }

    /// Sets all three permission fields of `turn/start`, so that none falls back to a default.
    /// `options` is the user's `[sandbox_workspace_write]`, but the writable folders are DSH's to say.
    pub fn apply(&self, turn: &mut Value, options: &Value) {
        let (policy, reviewer) = match self.reviewer {
            Reviewer::Nobody => ("never", "user"),
            Reviewer::User => ("on-request", "user"),
            Reviewer::Codex => ("on-request", "auto_review"),
        };
        turn["approvalPolicy"] = policy.into();
        turn["approvalsReviewer"] = reviewer.into();
        turn["sandboxPolicy"] = match self.sandbox {
            Sandbox::ReadOnly => json!({"type": "readOnly"}),
            Sandbox::DangerFullAccess => json!({"type": "dangerFullAccess"}),
            Sandbox::WorkspaceWrite => json!({
                "type": "workspaceWrite",
                "writableRoots": self.writable_roots,
                "networkAccess": options["network_access"] == true,
                "excludeSlashTmp": options["exclude_slash_tmp"] == true,
                "excludeTmpdirEnvVar": options["exclude_tmpdir_env_var"] == true,
            }),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_bypass_mode_takes_the_sandbox_from_an_auto_review_session() {
        for mode in [PermissionMode::Inherit, PermissionMode::Never, PermissionMode::ApproveForMe] {
            for (asks, auto_review) in [(true, true), (true, false), (false, true)] {
                let sandbox = Sandbox::DangerFullAccess;
                let session = SessionLevel { sandbox, asks, auto_review, writable_roots: vec![] };
                let settings = RelaySettings { permission_mode: mode, ..RelaySettings::default() };
                assert_eq!(Access::decide(&settings, &session).sandbox, Sandbox::WorkspaceWrite);
            }
        }
    }

    #[test]
    fn a_policy_against_the_bypass_also_binds_full_access() {
        let sandbox = Sandbox::DangerFullAccess;
        let session =
            SessionLevel { sandbox, asks: false, auto_review: false, writable_roots: vec![] };
        let settings = RelaySettings { allow_bypass: false, ..RelaySettings::default() };
        assert_eq!(Access::decide(&settings, &session).sandbox, Sandbox::WorkspaceWrite);
    }
}
