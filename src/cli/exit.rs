//! The process's exit codes. Scripts and detection rules depend on the numbers.

use serde::Serialize;

use crate::error::Error;
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Exit {
    Done = 0,
    Unexpected = 1,
    Usage = 2,
    NoDsh = 3,
    Network = 4,
    Mismatch = 5,
    PluginCommand = 6,
    Locked = 7,
    Unhealthy = 8,
    NotInstalled = 9,
    UpdateAvailable = 100,
    /// What shells report after Ctrl-C.
    Cancelled = 130,
}

impl Exit {
    pub fn of(error: &Error) -> Self {
        use Error::*;
        match error {
            NotUndone { cause, .. } | NotSwitched { cause, .. } => Self::of(cause),
            OfAnotherRelease { exit, .. } => Self::numbered(*exit),
            BadSeconds { .. }
            | BadUsage { .. }
            | UpdateTakesNoProfile { .. }
            | NoDryWindow
            | NoWindow
            | LogonAsSystem
            | BadApiKey { .. }
            | AccountsDamaged { .. }
            | NoSuchAccount { .. }
            | BadAccountName { .. }
            | AccountExists { .. }
            | AccountInUse { .. }
            | AccountIsShared
            | LockedByPolicy { .. }
            | NoDataFolder
            | ForeignStore { .. }
            | NewerStore
            | PathNotUnicode
            | SettingsNotJson { .. }
            | SettingsTooNew { .. }
            | SettingsFormatOdd { .. }
            | BadSetting { .. }
            | RowNotMapping
            | NoSuchCommand { .. }
            | PolicyUnreadable { .. }
            | PolicyTooLarge { .. }
            | PolicyEncoding { .. }
            | PolicyNotToml { .. }
            | BadPolicyKey { .. }
            | BadMachinePolicy { .. }
            | PolicyUnprotected { .. }
            | NoPolicyGiven
            | PairWithoutValue
            | KeyInsideValue { .. }
            | BadAddress { .. }
            | BadProxy
            | BadCertificateFile { .. }
            | BadRegistryToken
            | BadHash { .. }
            | NoHome
            | BadProfileName { .. }
            | KitMissing { .. }
            | NoSuchProfile { .. }
            | ManifestDamaged { .. }
            | NotYaml { .. }
            | YamlNotEditable { .. }
            | BadPlatform { .. }
            | BadCodexVersion { .. }
            | Unpinned { .. }
            | HashWithoutVersion
            | NoCodexAt { .. }
            | NoRegistry
            | KitIsFolder { .. }
            | KitUnusable { .. }
            | KitOfOtherVersion { .. }
            | KitForOtherMachine { .. }
            | Uncontained { .. }
            | ProbeUnfinished { .. }
            | Managed { .. }
            | ActingForAnother { .. }
            | Clash { .. }
            | PurgeUnsafe { .. }
            | UpdatesOff
            | NoUpdateKey
            | NoReleaseAddress
            | UpdateStateDamaged { .. }
            | ReleaseIsAdministered { .. }
            | NothingToRollBack => Self::Usage,
            NoApp { .. }
            | NoDsh { .. }
            | NoAppForLinux
            | UnrelatedApp { .. }
            | DshMissing { .. }
            | NotDsh { .. }
            | DesktopNeedsApp { .. }
            | AppVersionUnknown { .. }
            | AppTooOld { .. }
            | AppUnreadable { .. }
            | NoHostCli { .. }
            | DshNotStarted { .. } => Self::NoDsh,
            NoHttps { .. }
            | Unreachable { .. }
            | Stalled { .. }
            | Untrusted { .. }
            | Refused { .. }
            | Busy { .. }
            | SignInUnreachable { .. } => Self::Network,
            BadSignature { .. }
            | DownloadTooLarge { .. }
            | DownloadChanged { .. }
            | PinnedOtherwise { .. }
            | WrongCodexInPackage { .. }
            | KitChanged { .. }
            | NotAManifest
            | ManifestTooNew
            | ManifestUnsigned
            | ManifestExpired { .. }
            | ManifestReplayed
            | ReleaseOlder { .. }
            | NoBuild { .. }
            | ReleaseMislabelled { .. }
            | ReleaseDoesNotRun { .. }
            | PinRefused { .. }
            | PinUnproven { .. } => Self::Mismatch,
            PluginCommandFailed { .. }
            | PluginCommandStuck { .. }
            | NoPackageManager { .. }
            | PluginSourceGone { .. }
            | PnpmNeedsRegistry { .. }
            | ProfileFilledOtherwise { .. }
            | ReleaseAgeUnchecked { .. }
            | ProfileNotMade { .. }
            | BundleNotInPlace { .. } => Self::PluginCommand,
            StoreLocked { .. } | DshIsWriting { .. } | ChangedMeanwhile { .. } => Self::Locked,
            NotInstalled | NothingToUpdate => Self::NotInstalled,
            Cancelled => Self::Cancelled,
            _ => Self::Unexpected,
        }
    }

    fn numbered(number: Option<i32>) -> Self {
        use Exit::*;
        let mut failures =
            [Usage, NoDsh, Network, Mismatch, PluginCommand, Locked, NotInstalled, Cancelled]
                .into_iter();
        failures.find(|exit| Some(*exit as i32) == number).unwrap_or(Unexpected)
    }
}
