//! Embeds the Windows resources. The task dialog does not load without the manifest, and the MSI
//! compares files by version.

use std::{env, fs, io};

const WINDOWS_MANIFEST: &str = "installer/windows/app.manifest";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={WINDOWS_MANIFEST}");
    if env::var_os("CARGO_CFG_WINDOWS").is_none() {
        return Ok(());
    }
    winresource::WindowsResource::new()
        .set_manifest(&fs::read_to_string(WINDOWS_MANIFEST)?)
        .set("ProductName", "Codex for DSH")
        .set("FileDescription", "Codex for DSH")
        .compile()
}
