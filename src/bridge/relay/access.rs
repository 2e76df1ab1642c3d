//! What Codex may do in a turn, given the permission mode and the DSH session's own level.

use std::path::PathBuf;

use serde::Deserialize;

use super::background::LeftRunning;
use crate::codex::server::managed::{Managed, allows};
use crate::codex::server::messages::config::WorkspaceWrite;
use crate::codex::server::messages::turn::{
    ApprovalPolicy, ApprovalsReviewer, Sandbox, SandboxPolicy, StartTurn,
};
use crate::config::settings::{PermissionMode, RelaySettings};
use crate::error::{Error, Result};

/// What a step needs beyond the conversation.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Surroundings {
    /// The backend has refused the reasoning of earlier turns.
    #[serde(skip)]
    pub drops_reasoning: bool,
    pub cwd: PathBuf,
    pub level: SessionLevel,
    /// The session can call the plugin's record-only tools.
    pub cards: bool,
    /// The step before, in this DSH turn, left a Codex turn running.
    #[serde(default)]
    pub continues: bool,
    /// DSH has pruned or compacted its history since that step, and sends only what is new.
    #[serde(default)]
    pub rewritten: bool,
    /// DSH's messages bring the project's `AGENTS.md`.
    pub has_project_instructions: bool,
    /// The commands that the conversation's last message lists.
    #[serde(default)]
    pub left_running: Vec<LeftRunning>,
    /// Why the session is read-only, in the user's language, if that is not their choice.
    pub caution: Option<String>,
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
    /// DSH's plan mode is on.
    pub planning: bool,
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
    /// Whether an allow rule of Codex's may take a command out of the sandbox.
    pub rules_may_escape: bool,
    writable_roots: Vec<PathBuf>,
}

impl Access {
    pub fn decide(settings: &RelaySettings, session: &SessionLevel) -> Self {
        let mode = settings.permission_mode;
        let reviewer = match mode {
            _ if session.planning => Reviewer::Nobody,
            PermissionMode::Inherit if session.asks => Reviewer::User,
            PermissionMode::ApproveForMe => Reviewer::Codex,
            _ => Reviewer::Nobody,
        };
        // Without a sandbox nothing comes up for review, and DSH cannot see Codex's commands first.
        let reviewed = session.asks || session.auto_review || reviewer == Reviewer::Codex;
        let sandbox = match (mode, session.sandbox) {
            _ if session.planning => Sandbox::ReadOnly,
            (PermissionMode::DangerouslyBypassApprovalsAndSandbox, _) => Sandbox::DangerFullAccess,
            (_, Sandbox::DangerFullAccess) if reviewed => Sandbox::WorkspaceWrite,
            (_, sandbox) => sandbox,
        };
        let sandbox =
            if settings.allow_bypass { sandbox } else { sandbox.min(Sandbox::WorkspaceWrite) };
        let rules_may_escape = sandbox == Sandbox::DangerFullAccess
            || (settings.allow_bypass && reviewer != Reviewer::Nobody);
        Self { sandbox, reviewer, rules_may_escape, writable_roots: session.writable_roots.clone() }
    }

    /// Whether all that `other` allows is allowed here too.
    pub fn covers(&self, other: &Self) -> bool {
        self.sandbox == Sandbox::DangerFullAccess
            || (self.sandbox >= other.sandbox
                && (self.reviewer == other.reviewer || other.reviewer == Reviewer::Nobody)
                && self.rules_may_escape >= other.rules_may_escape
                && other.writable_roots.iter().all(|root| self.writable_roots.contains(root)))
    }

    /// Fails with the name of the administrator's list that leaves this access out.
    pub fn check(&self, managed: &Managed) -> Result<()> {
        let (policy, reviewer) = self.approval();
        let lists = &managed.requirements;
        let verdicts = [
            ("allowed_sandbox_modes", allows(&lists.allowed_sandbox_modes, self.sandbox)),
            ("allowed_approval_policies", allows(&lists.allowed_approval_policies, policy)),
            ("allowed_approvals_reviewers", allows(&lists.allowed_approvals_reviewers, reviewer)),
        ];
        let refusing = verdicts.into_iter().find(|(_, is_allowed)| !is_allowed);
        refusing.map_or(Ok(()), |(setting, _)| Err(Error::Managed { setting: setting.into() }))
    }

    fn approval(&self) -> (ApprovalPolicy, ApprovalsReviewer) {
        match self.reviewer {
            Reviewer::Nobody => (ApprovalPolicy::Never, ApprovalsReviewer::User),
            Reviewer::User => (ApprovalPolicy::OnRequest, ApprovalsReviewer::User),
            Reviewer::Codex => (ApprovalPolicy::OnRequest, ApprovalsReviewer::AutoReview),
        }
    }

    /// Sets all three permission fields of `turn/start`, so that none falls back to a default.
    /// `options` is the user's `[sandbox_workspace_write]`, but the writable folders are DSH's to say.
    pub fn turn(&self, options: WorkspaceWrite) -> StartTurn {
        let (policy, reviewer) = self.approval();
        let WorkspaceWrite { network_access, exclude_slash_tmp, exclude_tmpdir_env_var } = options;
        let sandbox = match self.sandbox {
            Sandbox::ReadOnly => SandboxPolicy::ReadOnly,
            Sandbox::DangerFullAccess => SandboxPolicy::DangerFullAccess,
            Sandbox::WorkspaceWrite => SandboxPolicy::WorkspaceWrite {
                writable_roots: self.writable_roots.clone(),
                network_access,
                exclude_slash_tmp,
                exclude_tmpdir_env_var,
            },
        };
        StartTurn {
            approval_policy: Some(policy),
            approvals_reviewer: Some(reviewer),
            sandbox_policy: Some(sandbox),
            ..StartTurn::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn level(sandbox: Sandbox) -> SessionLevel {
        let writable_roots = vec!["/project".into()];
        SessionLevel { sandbox, asks: false, auto_review: false, planning: false, writable_roots }
    }

    #[test]
    fn a_loosening_covers_the_access_before_and_a_tightening_does_not() {
        let asking = |sandbox| SessionLevel { asks: true, ..level(sandbox) };
        let ascending = [
            SessionLevel { planning: true, ..level(Sandbox::DangerFullAccess) },
            asking(Sandbox::ReadOnly),
            asking(Sandbox::WorkspaceWrite),
            level(Sandbox::DangerFullAccess),
        ]
        .map(|level| Access::decide(&RelaySettings::default(), &level));
        for (rank, access) in ascending.iter().enumerate() {
            for (other_rank, other) in ascending.iter().enumerate() {
                assert_eq!(access.covers(other), rank >= other_rank, "{access:?} {other:?}");
            }
        }
    }

    #[test]
    fn only_the_bypass_mode_takes_the_sandbox_from_an_auto_review_session() {
        for mode in [PermissionMode::Inherit, PermissionMode::Never, PermissionMode::ApproveForMe] {
            for (asks, auto_review) in [(true, true), (true, false), (false, true)] {
                let session =
                    SessionLevel { asks, auto_review, ..level(Sandbox::DangerFullAccess) };
                let settings = RelaySettings { permission_mode: mode, ..RelaySettings::default() };
                assert_eq!(Access::decide(&settings, &session).sandbox, Sandbox::WorkspaceWrite);
            }
        }
    }

    #[test]
    fn a_policy_against_the_bypass_also_binds_full_access() {
        let session = level(Sandbox::DangerFullAccess);
        let settings = RelaySettings { allow_bypass: false, ..RelaySettings::default() };
        assert_eq!(Access::decide(&settings, &session).sandbox, Sandbox::WorkspaceWrite);
    }
}
