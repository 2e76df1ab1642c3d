//! Lists the plugin's files for `setup::bundle`, so that a new one needs no edit elsewhere, and
//! embeds the Windows resources.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

const PLUGIN: &str = "src/plugin";
const WINDOWS_MANIFEST: &str = "installer/windows/app.manifest";

fn main() -> io::Result<()> {
    if env::var_os("CARGO_CFG_WINDOWS").is_some() {
        embed_windows_resources()?;
    }
    println!("cargo::rerun-if-changed={PLUGIN}");
    let mut names = Vec::new();
    list(Path::new(PLUGIN), "", &mut names)?;
    names.sort();
    let rows: String = names
        .iter()
        .map(|name| {
            let source = format!("/{PLUGIN}/{name}");
            format!(
                "({name:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {source:?}))),\n"
            )
        })
        .collect();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("plugin_files.rs"), format!("&[\n{rows}]"))
}

/// The task dialog does not load without the manifest, and the MSI compares files by version.
fn embed_windows_resources() -> io::Result<()> {
    println!("cargo::rerun-if-changed={WINDOWS_MANIFEST}");
    winresource::WindowsResource::new()
        .set_manifest(&fs::read_to_string(WINDOWS_MANIFEST)?)
        .set("ProductName", "Codex for DSH")
        .set("FileDescription", "Codex for DSH")
        .compile()
}

fn list(folder: &Path, prefix: &str, names: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        // Finder and editors leave hidden files behind.
        if name.starts_with('.') || name.ends_with(".d.ts") {
            continue;
        }
        if entry.file_type()?.is_dir() {
            list(&entry.path(), &format!("{prefix}{name}/"), names)?;
        } else {
            names.push(format!("{prefix}{name}"));
        }
    }
    Ok(())
}
