//! A profile's `package.json`: what is installed, and which bundles are selected.

use std::path::{MAIN_SEPARATOR, Path};

use semver::Version;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::sys::files;
use crate::text::{Text, text};

const BUNDLES: &str = "/dsh/profile/bundles";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Manifest(Value);

/// What an installed package's own `package.json` says of it.
#[derive(Deserialize)]
pub struct PackageJson {
    pub name: String,
    pub version: Version,
}

impl PackageJson {
    pub fn read(folder: &Path) -> Option<Self> {
        files::read_json(&folder.join("package.json"))
    }
}

/// All that a manifest says about one package.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub spec: Option<String>,
    /// Its place among the selected bundles, which decides whose rows win.
    pub position: Option<usize>,
}

impl Default for Manifest {
    fn default() -> Self {
        Self(json!({}))
    }
}

impl Manifest {
    pub fn parse(text: &str) -> Result<Self, Text> {
        let text = text.trim_start_matches('\u{feff}');
        let fields: Map<_, _> = serde_json::from_str(text)
            .map_err(|error| text!("not-json", said = error.to_string(), line = error.line()))?;
        let value = Value::Object(fields);
        for path in ["/dependencies", "/dsh", "/dsh/profile"] {
            if value.pointer(path).is_some_and(|it| !it.is_object() && !it.is_null()) {
                return Err(text!("not-object", key = path[1..].replace('/', ".")));
            }
        }
        if value.pointer(BUNDLES).is_some_and(|it| !it.is_array() && !it.is_null()) {
            return Err(text!("bundles-not-list"));
        }
        Ok(Self(value))
    }

    /// As DSH writes it.
    pub fn to_text(&self) -> String {
        format!("{:#}\n", self.0)
    }

    pub fn set_name(&mut self, name: &str) {
        self.0["name"] = name.into();
    }

    /// Each package's name and where it came from.
    pub fn dependencies(&self) -> impl Iterator<Item = (&str, &str)> {
        let entries = self.0["dependencies"].as_object().into_iter().flatten();
        entries.filter_map(|(name, spec)| Some((name.as_str(), spec.as_str()?)))
    }

    pub fn entry(&self, package: &str) -> Entry {
        let mut bundles = self.0.pointer(BUNDLES).and_then(Value::as_array).into_iter().flatten();
        Entry {
            // On Windows pnpm saves a `file:` path with backslashes, whichever it was given.
            spec: self.0["dependencies"][package]
                .as_str()
                .map(|it| it.replace(MAIN_SEPARATOR, "/")),
            position: bundles.position(|name| name == package),
        }
    }

    pub fn is_selected(&self, package: &str) -> bool {
        self.entry(package).position.is_some()
    }

    pub fn set_entry(&mut self, package: &str, entry: &Entry) {
        match (&entry.spec, self.0.get_mut("dependencies").and_then(Value::as_object_mut)) {
            (Some(spec), _) => self.0["dependencies"][package] = spec.as_str().into(),
            (None, Some(dependencies)) => drop(dependencies.shift_remove(package)),
            (None, None) => {}
        }
        self.set_position(package, entry.position);
    }

    /// `None` switches the bundle off; a position past the end puts it last.
    pub fn set_position(&mut self, package: &str, position: Option<usize>) {
        if self.entry(package).position == position {
            return;
        }
        let list = &mut self.0["dsh"]["profile"]["bundles"];
        let mut bundles = list.as_array().cloned().unwrap_or_default();
        bundles.retain(|name| name != package);
        if let Some(position) = position {
            bundles.insert(position.min(bundles.len()), package.into());
        }
        *list = bundles.into();
    }

    /// Equal but for layout. pnpm drops `dependencies` once it is empty.
    pub fn means_the_same(&self, other: &Self) -> bool {
        let meaning = |manifest: &Self| {
            let mut value = manifest.0.clone();
            if manifest.dependencies().next().is_none() {
                value["dependencies"] = Value::Null;
            }
            value
        };
        meaning(self) == meaning(other)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str =
        r#"{"dependencies":{"a":"1","b":"2"},"dsh":{"profile":{"bundles":["base","a","b"]}}}"#;

    #[test]
    fn an_entry_goes_back_where_it_was() {
        let before = Manifest::parse(TEXT).unwrap();
        let mut manifest = before.clone();
        manifest.set_entry("a", &Entry::default());
        assert_eq!(manifest.entry("b").position, Some(1));
        assert!(!manifest.means_the_same(&before));
        manifest.set_entry("a", &before.entry("a"));
        assert!(manifest.means_the_same(&before));
    }

    #[test]
    fn a_wrong_shape_is_named() {
        assert!(
            Manifest::parse(r#"{"dsh":{"profile":[]}}"#)
                .unwrap_err()
                .to_string()
                .contains("dsh.profile")
        );
        assert!(Manifest::parse("[]").is_err());
        assert!(Manifest::parse(&format!("\u{feff}{TEXT}\r\n")).is_ok());
    }
}
