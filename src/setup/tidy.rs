//! What follows every install.

use std::path::PathBuf;

use super::command;
use crate::codex::package::folder;
use crate::error::Result;
use crate::inspect::unrecorded::Unrecorded;
use crate::store::own_copy;
use crate::store::paths::Store;
use crate::store::receipt::Receipt;
/// Moves the stable command on, and deletes the versions that no profile can be using.
pub fn tidy(store: &Store, homes: impl IntoIterator<Item = PathBuf>) -> Result<()> {
    let receipts = Receipt::all(store)?;
    command::refresh(store, &receipts)?;
    #[cfg(windows)]
    super::installed_apps::refresh(store, &receipts);
    if !Unrecorded::find(store, homes)?.is_empty() {
        return Ok(());
    }
    let (copies, codexes): (Vec<_>, Vec<_>) = (receipts.iter())
        .flat_map(|receipt| {
            let retired = receipt.retired.iter().map(|old| (&old.copy, old.codex.clone()));
            retired.chain([(&receipt.copy, receipt.codex.clone())])
        })
        .unzip();
    own_copy::prune(store, &copies);
    folder::prune(store, &codexes);
    Ok(())
}
