//! The plugin bundle: the embedded files plus this installation's paths, as a tarball for pnpm.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::inspect::bundle::{Hashes, NAME, Paths, sha256};
use crate::sys::release::VERSION;

/// `scripts/bundle` makes the two scripts, and they are committed so that a build needs no Node.
const FILES: [(&str, &[u8]); 8] = [
    ("client.js", include_bytes!("../plugin/built/client.js")),
    ("cordis.patch.yml", include_bytes!("../../cordis.patch.yml")),
    ("detail/en.md", include_bytes!("../../locales/en/plugin-page.md")),
    ("detail/zh.md", include_bytes!("../../locales/zh/plugin-page.md")),
    ("host/index.js", include_bytes!("../plugin/built/host.js")),
    ("icon.svg", include_bytes!("../plugin/icon.svg")),
    ("locale/en.json", include_bytes!("../../locales/en/plugin-card.json")),
    ("locale/zh.json", include_bytes!("../../locales/zh/plugin-card.json")),
];
const MANIFEST: &str = include_str!("../plugin/package.json");

#[derive(Debug)]
pub struct Bundle {
    files: BTreeMap<String, Vec<u8>>,
}

impl Bundle {
    pub fn new(store: &Path, sidecar: &Path, codex: &Path) -> Result<Self> {
        let Self { mut files } = Self::as_published();
        let mut add =
            |name: &str, json: Value| files.insert(name.into(), format!("{json:#}\n").into());
        let mut manifest: Value =
            serde_json::from_str(MANIFEST).expect("the embedded manifest is JSON");
        manifest["version"] = VERSION.into();
        add("package.json", manifest);
        let paths =
            Paths { format: 1, store: store.into(), sidecar: sidecar.into(), codex: codex.into() };
        add("installation.json", serde_json::to_value(paths).map_err(|_| Error::PathNotUnicode)?);
        Ok(Self { files })
    }

    /// The files that the package of this release has too.
    pub fn as_published() -> Self {
        Self { files: FILES.map(|(name, bytes)| (name.to_owned(), bytes.to_vec())).into() }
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

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::inspect::bundle::damaged_files;
    use crate::sys::files;

    fn bundle(store: &str) -> Bundle {
        Bundle::new(Path::new(store), Path::new("sidecar"), Path::new("codex")).unwrap()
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

        for language in ["en", "zh"] {
            let entry: Value =
                files::read_json(&package.join(format!("locale/{language}.json"))).unwrap();
            assert!(entry["meta"]["description"].as_str().unwrap().contains("Codex"));
            assert!(package.join(entry["meta"]["detail"].as_str().unwrap()).is_file());
        }

        fs::write(package.join("cordis.patch.yml"), "[]").unwrap();
        fs::remove_file(package.join("host/index.js")).unwrap();
        assert_eq!(damaged_files(&package, &hashes), ["cordis.patch.yml", "host/index.js"]);
    }
}
