//! Every way to fail, with its data.
//!
//! A variant's name is the id of its message in `locales/*/errors.ftl`, and its fields are that
//! message's variables. `cli::exit` and `wire::failure` map it to a code, last.

use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::text::Text;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[rustfmt::skip]
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "id", rename_all = "kebab-case")]
#[error("{}", self.text())]
pub enum Error {
    // Anywhere
    Cancelled,
    File { fault: FileFault, path: Option<String>, said: String },
    NotDeleted { cause: Box<Error> },
    NotStarted { program: Place, said: String },
    Internal { said: String },
    BadSeconds { variable: String, value: String },

    // The command line
    BadUsage { cause: Text },
    UpdateTakesNoProfile { option: String },
    NoDryWindow,
    NoWindow,
    LogonAsSystem,
    BadApiKey { cause: Text },

    // The store
    NoDataFolder,
    ForeignStore { folder: Place, example: Place },
    StoreLocked { lock: Place },
    NewerStore,
    PathNotUnicode,
    BadSignature { said: String },
    CopyBlocked { copy: Place },

    // Settings and policy
    SettingsNotJson { file: Place, line: u64, said: String },
    SettingsTooNew { file: Place, format: String },
    SettingsFormatOdd { file: Place, format: String },
    BadSetting { key: String, origin: Text, cause: Text },
    RowNotMapping,
    NoSuchCommand { command: String },
    PolicyUnreadable { file: Place, cause: Box<Error> },
    PolicyTooLarge { file: Place },
    PolicyEncoding { file: Place },
    PolicyNotToml { file: Place, line: u64, said: String },
    BadPolicyKey { file: Place, key: String, cause: Text },
    BadMachinePolicy { cause: Box<Error>, remedy: Text },
    PolicyUnprotected { file: Place, open: Place, commands: Vec<String> },
    NoPolicyGiven,
    PairWithoutValue,
    KeyInsideValue { name: String, key: String },
    PolicyNotPlaced { cause: Box<Error> },

    // The network
    BadAddress { what: Text },
    BadProxy,
    BadCertificateFile { file: Place },
    BadRegistryToken,
    BadHash { given: String },
    NoHttps { said: String },
    Unreachable { way: Text, said: String },
    Stalled { way: Text, seconds: String },
    Untrusted { way: Text, said: String },
    Refused { address: String, status: u64, reason: String },
    Busy { address: String, status: u64, reason: String, wait_seconds: Option<u64> },
    DownloadTooLarge { address: String, limit: u64 },
    DownloadChanged { address: String, expected: String, found: String },

    // DSH
    NoHome,
    BadProfileName { name: String },
    NoSuchProfile { name: String, home: Place, known: Vec<String> },
    NoAppForLinux,
    NoApp { looked: Vec<Text>, unrelated: Text },
    NoDsh { looked: Vec<Text>, unrelated: Text },
    UnrelatedApp { path: Place },
    DshMissing { path: Place },
    NotDsh { path: Place },
    DesktopNeedsApp { path: Place },
    AppVersionUnknown { app: Place },
    AppTooOld { app: Place, version: String, oldest: String },
    AppUnreadable { archive: Place, said: String },
    NoHostCli { archive: Place },
    DshNotStarted { cause: Box<Error> },
    ManifestDamaged { file: Place, cause: Text },
    NotYaml { file: Place, line: u64, said: String },
    YamlNotEditable { file: Place },
    DshIsWriting { file: Place },
    ChangedMeanwhile { file: Place },
    PluginCommandFailed { folder: Place, said: String },
    PluginCommandStuck { seconds: u64 },
    NoPackageManager { said: String },
    PluginSourceGone { profile: String, plugin: String, origin: Place },
    PnpmNeedsRegistry { said: String },
    ProfileFilledOtherwise { profile: String, file: Place, said: String },
    ReleaseAgeUnchecked { package: String },
    ProfileNotMade { cause: Box<Error> },
    BundleNotInPlace { fault: Text },

    // Codex's package
    BadPlatform { given: String, known: Vec<String> },
    BadCodexVersion { given: String, example: String },
    Unpinned { version: String, platform: String, known: Vec<String> },
    PinnedOtherwise { version: String, platform: String },
    HashWithoutVersion,
    NoCodexAt { path: Place },
    NoRegistry,
    NotUnpacked { cause: Text },
    WrongCodexInPackage { pinned: String, found: String },
    DoesNotRun { program: Place, said: String },
    PrintsNoVersion { program: Place, said: String },
    KitIsFolder { path: Place },
    KitMissing { path: Place },
    KitUnusable { kit: Place, cause: Text },
    KitChanged { kit: Place, expected: String, found: String },
    KitOfOtherVersion { kit: Place, held: String, needed: String, platform: String },
    KitForOtherMachine { kit: Place, held: Text, needed: String, platform: String },

    // A running Codex
    CodexNotStarted { cause: Text },
    CodexNotFetched { cause: Box<Error> },
    CodexBeingFetched,
    CodexExited { said: Option<String> },
    CodexTimedOut { request: String },
    CodexRefused { said: String },
    CodexUnreadable { method: String, said: String },
    CodexOverflow { mebibytes: u64 },
    SignedOut,
    AccountRefused { said: String },
    SignInUnreachable { said: String },
    SignInFailed { said: String },
    Uncontained { what: Text },
    ProbeUnfinished { cause: Box<Error> },
    Managed { setting: String },

    // A turn
    /// What Codex reports about a model request.
    Turn { trouble: Trouble, said: String, status: Option<u16>, retry_after_ms: Option<u64> },
    Silence { milliseconds: u64 },
    WebSocketStalled,
    EmptyResponse,
    TurnInterrupted,
    ResultNotAskedFor,
    SidecarRestarted,
    FailedAfterActing { cause: Box<Error> },
    Breach { what: Text },
    AllowRules { files: Vec<String> },
    RelayOff,
    SessionFolderGone { folder: Place },

    // Search and images
    SearchNotOffered,
    ImagesNotOffered,
    ToolNotUsed { said: String },

    // Accounts
    AccountsDamaged { file: Place },
    NoSuchAccount { name: String, known: Vec<String> },
    BadAccountName { longest: u64 },
    AccountExists { name: String },
    AccountInUse { name: String },
    AccountIsShared,

    // The sidecar's protocol
    OtherProtocol { theirs: u64, ours: u64 },
    HelloMissing,
    UnknownMethod { method: String },
    MalformedRequest { said: String },
    RequestTooLarge { mebibytes: u64 },
    NotForThePage { key: String },
    LockedByPolicy { key: String },
    BypassOnlyInFile { key: String },
    SidecarSilent,

    // Installing and removing
    NotInstalled,
    ActingForAnother { account: String, profile: Place },
    Clash { profile: String, plugins: Vec<String> },
    JournalUnreadable { file: Place },
    NotUndone { cause: Box<Error>, second: Box<Error> },
    PurgeUnsafe { receipt: Place },

    // Updating
    UpdatesOff,
    NoUpdateKey,
    NoReleaseAddress,
    UpdateStateDamaged { file: Place },
    NotAManifest,
    ManifestTooNew,
    ManifestUnsigned,
    ManifestExpired { time: String },
    ManifestReplayed,
    ReleaseOlder { release: String, ours: String },
    NoBuild { release: String, platform: String },
    ReleaseMislabelled { release: String, found: String },
    ReleaseDoesNotRun { release: String, cause: Box<Error> },
    ReleaseIsAdministered { release: String },
    NothingToUpdate,
    NothingToRollBack,
    NotSwitched { profile: String, cause: Box<Error> },
    PinRefused { stays: String, cause: Box<Error> },
    PinUnproven { stays: String, cause: Box<Error> },
    EndedWithoutWord { program: Place },
    /// From another release of this program, whose error this one has no variant for.
    OfAnotherRelease { exit: Option<i32>, message: String, advice: Option<String> },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FileFault {
    NotFound,
    Denied,
    DiskFull,
    Encoding,
    Other,
}

/// Why a model request failed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Trouble {
    /// The account check before a turn, for lack of a network or a server.
    AccountCheck,
    BadCredential,
    CodexTooOld,
    ContextFull,
    /// The provider has nothing at the address.
    NoEndpoint,
    NoSuchModel,
    OutputLimit,
    Quota,
    RateLimit,
    ReasoningRefused,
    Server,
    SummaryRefused,
    Timeout,
    Transport,
    Other,
}

/// A path as it is shown. Unlike a `PathBuf`, it can always be written as JSON.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place(String);

impl Error {
    pub fn text(&self) -> Text {
        Text::of(self)
    }

    pub fn hint(&self) -> Option<Text> {
        self.text().hint()
    }

    /// The variant's name alone, which is safe to log.
    pub fn id(&self) -> String {
        self.text().id().to_owned()
    }

    pub fn silence(limit: std::time::Duration) -> Self {
        Self::Silence { milliseconds: limit.as_millis() as u64 }
    }

    pub fn internal(cause: impl ToString) -> Self {
        Self::Internal { said: cause.to_string() }
    }
}

/// What a library says of a failure, down to its first cause.
pub fn said_by(error: &dyn std::error::Error) -> String {
    let mut said = error.to_string();
    for cause in std::iter::successors(error.source(), |cause| cause.source()) {
        let cause = cause.to_string();
        if !said.ends_with(&cause) {
            said = format!("{said}: {cause}");
        }
    }
    said
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::*;
        let said = error.to_string();
        // fs-err has the path only in its sentence.
        let path = said.split('`').nth(1).map(str::to_owned);
        let fault = match error.kind() {
            _ if path.is_none() => FileFault::Other,
            NotFound => FileFault::NotFound,
            PermissionDenied | ReadOnlyFilesystem => FileFault::Denied,
            StorageFull | QuotaExceeded => FileFault::DiskFull,
            InvalidData => FileFault::Encoding,
            _ => FileFault::Other,
        };
        Self::File { fault, path, said }
    }
}

impl<P: AsRef<Path>> From<P> for Place {
    fn from(path: P) -> Self {
        Self(path.as_ref().to_string_lossy().into_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Language;

    #[test]
    fn a_cause_and_its_hint_are_translated_with_the_error_that_holds_them() {
        let cause = Box::new(Error::DshIsWriting { file: "a".into() });
        let error = Error::NotSwitched { profile: "web".into(), cause };
        assert_eq!(error.to_string(), "could not switch profile `web`: DSH is still changing `a`");
        assert_eq!(error.text().render(Language::Chinese), "无法切换配置 `web`：DSH 仍在修改 `a`");
        assert_eq!(
            error.hint().unwrap().render(Language::Chinese),
            "请等待 DSH 完成安装后重新运行"
        );
        assert_eq!(serde_json::from_value::<Error>(serde_json::json!(error)).unwrap(), error);
    }

    #[test]
    fn a_failed_file_operation_names_its_path_in_both_languages() {
        let error = Error::from(fs_err::read("no such file").unwrap_err());
        assert!(error.to_string().contains("`no such file`") && error.hint().is_none());
        assert_eq!(error.text().render(Language::Chinese), "找不到 `no such file`");
    }
}
