//! The Codex home of a named account: a login of its own, and the user's configuration.

use std::io;
use std::path::{Component, Path};

use fs_err as fs;

use crate::error::Result;
use crate::sys::files;

/// What a user writes into Codex's home, and the state of Windows' sandbox. Nothing unknown is
/// shared, since it might hold a login.
const SHARED: [&str; 15] = [
    "config.toml",
    ".env",
    "AGENTS.md",
    "AGENTS.override.md",
    "hooks.json",
    "managed_config.toml",
    "agents",
    "plugins",
    "prompts",
    "rules",
    "skills",
    ".sandbox",
    ".sandbox-bin",
    ".sandbox-secrets",
    "cap_sid",
];

/// Brings `home` up to date with the user's own home, which is only read.
pub fn mirror(users: &Path, home: &Path) -> Result<()> {
    let mut folder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(home)?;
    // A relative path in `config.toml` starts at the home.
    let texts = configured_texts(users);
    let named =
        texts.iter().map(Path::new).filter(|it| users.join(it).is_file()).filter_map(|path| {
            match path.components().find(|part| *part != Component::CurDir)? {
                Component::Normal(first) => {
                    first.to_str().filter(|it| !it.eq_ignore_ascii_case("auth.json"))
                }
                _ => None,
            }
        });
    for name in SHARED.into_iter().chain(named) {
        match share(&users.join(name), &home.join(name)) {
            // Another sidecar was quicker.
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            outcome => outcome?,
        }
    }
    Ok(())
}

/// Every string in the `config.toml` of `home`.
pub fn configured_texts(home: &Path) -> Vec<String> {
    let text = files::read_text(&home.join("config.toml")).ok().flatten().unwrap_or_default();
    let mut open = vec![toml::Value::Table(text.parse().unwrap_or_default())];
    let mut texts = Vec::new();
    while let Some(value) = open.pop() {
        match value {
            toml::Value::String(text) => texts.push(text),
            toml::Value::Array(items) => open.extend(items),
            toml::Value::Table(table) => open.extend(table.into_iter().map(|(_, it)| it)),
            _ => {}
        }
    }
    texts
}

#[cfg(unix)]
fn share(source: &Path, link: &Path) -> io::Result<()> {
    if fs::read_link(link).is_ok_and(|target| target == source) || !source.exists() {
        return Ok(());
    }
    if link.is_symlink() || link.is_file() {
        fs::remove_file(link)?;
    }
    fs::os::unix::fs::symlink(source, link)
}

/// Windows lets an ordinary user link only folders, so files are copied.
#[cfg(windows)]
fn share(source: &Path, link: &Path) -> io::Result<()> {
    if source.is_dir() {
        return if link.exists() { Ok(()) } else { junction::create(source, link) };
    }
    match (fs::read(source).ok(), fs::read(link).ok()) {
        (wanted, held) if wanted == held => Ok(()),
        (Some(wanted), _) => files::write_atomic(link, &wanted).map_err(io::Error::other),
        (None, _) => fs::remove_file(link),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_account_follows_the_users_configuration_and_never_gets_their_login() {
        let folder = tempfile::tempdir().unwrap();
        let (users, home) = (folder.path().join("users"), folder.path().join("home"));
        let write = |name: &str, text: &str| {
            files::write_atomic(&users.join(name), text.as_bytes()).unwrap()
        };
        for name in ["auth.json", "mine.md", "history.jsonl"] {
            write(name, name);
        }
        for config in ["a = 'auth.json'", "a = './auth.json'\n[b]\nfile = './mine.md'"] {
            write("config.toml", config);
            mirror(&users, &home).unwrap();
            assert_eq!(fs::read_to_string(home.join("config.toml")).unwrap(), config);
        }
        assert_eq!(fs::read_to_string(home.join("mine.md")).unwrap(), "mine.md");
        assert_eq!(fs::read_dir(&home).unwrap().count(), 2);
        fs::remove_file(users.join("config.toml")).unwrap();
        mirror(&users, &home).unwrap();
        assert!(!home.join("config.toml").exists());
        files::remove(&home).unwrap();
        assert!(users.join("mine.md").exists());
    }
}
