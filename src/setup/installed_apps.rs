//! The user's entry in Windows' list of installed apps. It lasts as long as the store does.

use windows_registry::{CURRENT_USER, Result};

use super::command;
use crate::store::machine;
use crate::store::paths::Store;
use crate::store::receipt::Receipt;

const KEY: &str = r"Software\Microsoft\Windows\CurrentVersion\Uninstall\dsh-codex-setup";

/// The install works without the entry, so a failure is not reported.
pub fn refresh(store: &Store, receipts: &[Receipt]) {
    // What the MSI placed has the MSI's own entry.
    let own = receipts.iter().filter(|receipt| receipt.sidecar != machine::executable());
    match own.map(|receipt| &receipt.version).max() {
        Some(version) if store.is_usual() => _ = write(store, &version.to_string()),
        Some(_) => {}
        None => withdraw(store),
    }
}

pub fn withdraw(store: &Store) {
    if store.is_usual() {
        let _ = CURRENT_USER.remove_tree(KEY);
    }
}

fn write(store: &Store, version: &str) -> Result<()> {
    let program = command::path(store).display().to_string();
    let key = CURRENT_USER.create(KEY)?;
    key.set_string("DisplayName", "Codex for DSH")?;
    key.set_string("DisplayVersion", version)?;
    key.set_string("Publisher", "dsh-codex-setup")?;
    key.set_string("InstallLocation", store.root().display().to_string())?;
    key.set_string("ModifyPath", format!(r#""{program}" window"#))?;
    key.set_string("UninstallString", format!(r#""{program}" window --remove"#))?;
    key.set_string("QuietUninstallString", format!(r#""{program}" remove --all --purge --yes"#))?;
    key.set_u32("NoRepair", 1)
}
