//! Tells one package's entries in `pnpm-lock.yaml` from the rest. Only pnpm writes this file, always
//! in one layout, so indentation is enough to find them.

use std::collections::BTreeSet;

/// Each locked package other than `except`, with where it comes from and its hash.
pub fn resolutions(text: &str, except: &str) -> BTreeSet<(String, String)> {
    let section = text.lines().skip_while(|line| *line != "packages:").skip(1);
    let mut found = BTreeSet::new();
    let mut package = "";
    for line in section.take_while(|line| line.is_empty() || indent(line) > 0) {
        if indent(line) == 2 {
            package = line.trim().trim_end_matches(':').trim_matches('\'');
        } else if line.starts_with("    resolution:") && !is_version_of(package, except) {
            found.insert((package.to_owned(), line.trim().to_owned()));
        }
    }
    found
}

/// The lockfile without the entries of `package`, which must depend on no other. pnpm locks the
/// package again on its next run if the manifest still wants it.
pub fn without(text: &str, package: &str) -> String {
    let mut kept = String::new();
    let mut section = "";
    let mut dropping_below = None;
    for line in text.split_inclusive('\n') {
        let (depth, key) = (indent(line), line.trim());
        if key.is_empty() || dropping_below.is_some_and(|top| depth > top) {
            kept += if key.is_empty() { line } else { "" };
            continue;
        }
        if depth == 0 {
            section = key;
        }
        let is_entry = match section {
            "importers:" => depth == 6 && key.strip_suffix(':') == Some(package),
            "packages:" | "snapshots:" => depth == 2 && is_version_of(key, package),
            _ => false,
        };
        dropping_below = is_entry.then_some(depth);
        kept += if is_entry { "" } else { line };
    }
    kept
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// Its packages for single platforms count as the package.
fn is_version_of(key: &str, package: &str) -> bool {
    // pnpm 8 begins a key with a slash.
    let rest = key.trim_start_matches('/').strip_prefix(package).unwrap_or_default();
    ["@", "-darwin-", "-linux-", "-win32-"].iter().any(|start| rest.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "lockfileVersion: '9.0'

importers:

  .:
    dependencies:
      ours:
        specifier: file:x.tgz
        version: file:x.tgz
      ours-not:
        specifier: 1.0.0
        version: 1.0.0

packages:

  '@a/b@2.0.0':
    resolution: {integrity: sha512-b}

  ours@file:x.tgz:
    resolution: {integrity: sha512-x, tarball: file:x.tgz}
    version: 1.0.0

  ours-not@1.0.0:
    resolution: {integrity: sha512-n}

snapshots:

  ours@file:x.tgz: {}

  ours-not@1.0.0: {}
";

    #[test]
    fn other_packages_are_listed_whatever_the_line_ends() {
        for text in [TEXT.to_owned(), TEXT.replace('\n', "\r\n")] {
            let names: Vec<_> = resolutions(&text, "ours").into_iter().map(|it| it.0).collect();
            assert_eq!(names, ["@a/b@2.0.0", "ours-not@1.0.0"]);
        }
    }

    #[test]
    fn only_the_package_s_own_entries_are_dropped() {
        let rest = without(TEXT, "ours");
        assert!(!rest.contains("x.tgz"));
        assert_eq!(rest.matches("ours-not").count(), 3);
        assert_eq!(resolutions(&rest, "none"), resolutions(TEXT, "ours"));
    }
}
