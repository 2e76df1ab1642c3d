//! The plugin bundle: the embedded files plus this installation's paths, as a tarball for pnpm.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::VERSION;

/// The package's name in a profile.
pub const NAME: &str = "dsh-codex-setup";

/// The id of the bundle's one row in DSH's configuration.
pub const ROW: &str = "dsh-codex";

const PLUGIN_FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/plugin_files.rs"));
const PATCH: &[u8] = include_bytes!("../../cordis.patch.yml");

/// The SHA-256 of each file, by its path inside the package.
pub type Hashes = BTreeMap<String, String>;

#[derive(Debug)]
pub struct Bundle {
    files: BTreeMap<String, Vec<u8>>,
}

impl Bundle {
    pub fn new(store: &Path, sidecar: &Path, codex: &Path) -> Self {
        let (client, others): (Vec<_>, Vec<_>) =
            PLUGIN_FILES.iter().partition(|(name, _)| is_client_script(name));
        let mut files: BTreeMap<String, Vec<u8>> =
            others.into_iter().map(|&(name, bytes)| (name.to_owned(), bytes.to_vec())).collect();
        if !client.is_empty() {
            files.insert("client.js".into(), client_script(client.iter().map(|(_, bytes)| *bytes)));
        }
        let mut manifest: Value =
            serde_json::from_slice(&files["package.json"]).expect("the embedded manifest is JSON");
        manifest["version"] = VERSION.into();
        let installation = json!({
            "format": 1,
            "store": store.to_string_lossy(),
            "sidecar": sidecar.to_string_lossy(),
            "codex": codex.to_string_lossy(),
        });
        files.insert("package.json".into(), format!("{manifest:#}\n").into_bytes());
        files.insert("installation.json".into(), format!("{installation:#}\n").into_bytes());
        files.insert("cordis.patch.yml".into(), PATCH.to_vec());
        Self { files }
    }

    pub fn hashes(&self) -> Hashes {
        self.files.iter().map(|(name, bytes)| (name.clone(), sha256(bytes))).collect()
    }

    /// Named by content, because pnpm keeps the old files when a tarball changes under one name.
    pub fn file_name(&self) -> String {
        let digest = sha256(json!(self.hashes()).to_string().as_bytes());
        format!("{NAME}-{VERSION}-{}.tgz", &digest[..12])
    }

    /// The same files always give the same bytes.
    pub fn tarball(&self) -> Vec<u8> {
        self.pack().expect("writing to memory cannot fail")
    }

    fn pack(&self) -> io::Result<Vec<u8>> {
        let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
        for (name, bytes) in &self.files {
            let mut header = tar::Header::new_ustar();
            header.set_size(bytes.len() as u64);
            header.set_mode(0o644);
            header.set_mtime(0);
            archive.append_data(&mut header, format!("package/{name}"), bytes.as_slice())?;
        }
        archive.into_inner()?.finish()
    }
}

/// The files of `hashes` that are missing from `package` or differ there.
pub fn damaged_files<'a>(package: &Path, hashes: &'a Hashes) -> Vec<&'a str> {
    hashes
        .iter()
        .filter(|(name, hash)| !fs::read(package.join(name)).is_ok_and(|it| sha256(&it) == **hash))
        .map(|(name, _)| name.as_str())
        .collect()
}

fn is_client_script(name: &str) -> bool {
    name.starts_with("client/") && name.ends_with(".js")
}

/// DSH's page loads one plain script for each plugin, which hands it a module factory.
fn client_script<'a>(parts: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    let mut script = format!(
        "window.__ModuleLoader__.load({{ id: '{NAME}', factory(hostModule) {{\n'use strict'\n"
    )
    .into_bytes();
    for part in parts {
        script.extend_from_slice(b";\n");
        script.extend_from_slice(part);
    }
    script.extend_from_slice(b"return plugin\n} })\n");
    script
}

fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bundle(store: &str) -> Bundle {
        Bundle::new(Path::new(store), Path::new("sidecar"), Path::new("codex"))
    }

    #[test]
    fn the_same_input_gives_the_same_bytes_and_name() {
        assert_eq!(bundle("a").tarball(), bundle("a").tarball());
        assert_eq!(bundle("a").file_name(), bundle("a").file_name());
        assert_ne!(bundle("a").file_name(), bundle("b").file_name());
    }

    #[test]
    fn the_tarball_unpacks_to_the_hashed_files_and_damage_is_named() {
        let bundle = bundle(r#"C:\张 "&" 三"#);
        let folder = tempfile::tempdir().unwrap();
        let tarball = bundle.tarball();
        let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(tarball.as_slice()));
        archive.unpack(folder.path()).unwrap();
        let package = folder.path().join("package");
        let hashes = bundle.hashes();
        assert_eq!(damaged_files(&package, &hashes), [""; 0]);

        let installation = fs::read(package.join("installation.json")).unwrap();
        let installation: Value = serde_json::from_slice(&installation).unwrap();
        assert_eq!(installation["store"], r#"C:\张 "&" 三"#);

        fs::write(package.join("cordis.patch.yml"), "[]").unwrap();
        fs::remove_file(package.join("host/index.js")).unwrap();
        assert_eq!(damaged_files(&package, &hashes), ["cordis.patch.yml", "host/index.js"]);
    }
}
