//! The user's npm settings, as far as a download needs them.
//!
//! A project's `.npmrc` is not read: the folder that the installer is started in says nothing
//! about the user, and must not be able to redirect their tokens.

use std::collections::HashMap;
use std::path::PathBuf;
use std::{env, io};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use fs_err as fs;
use reqwest::Url;

use crate::error::{Error, Result};

/// Has no `Debug`, since it holds tokens.
#[derive(Default)]
pub struct Npmrc(HashMap<String, String>);

impl Npmrc {
    /// Weakest first: npm's global file, the user's file, the environment.
    pub fn load() -> Result<Self> {
        let variables = Self::from_variables(env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        }));
        let global = variables.get("globalconfig").map(PathBuf::from);
        let user = variables.get("userconfig").map(PathBuf::from);
        let user = user.or_else(|| Some(env::home_dir()?.join(".npmrc")));
        let mut settings = Self::default();
        for path in [global, user].into_iter().flatten() {
            match fs::read(&path) {
                Ok(bytes) => {
                    settings
                        .read(&encoding_rs::UTF_8.decode(&bytes).0, &|name| env::var(name).ok());
                }
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(Error::from(error)),
            }
        }
        settings.0.extend(variables.0);
        Ok(settings)
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str).filter(|value| !["", "null", "false"].contains(value))
    }

    /// The `Authorization` header of the longest `//host/path` entry that `url` lies under.
    pub fn authorization(&self, url: &Url) -> Option<String> {
        let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
        let address = format!("//{}{port}{}", url.host_str()?, url.path());
        let mut folders = address.rmatch_indices('/').take_while(|&(end, _)| end > 1);
        folders.find_map(|(end, _)| {
            self.credentials(&address[..=end]).or_else(|| self.credentials(&address[..end]))
        })
    }

    fn credentials(&self, prefix: &str) -> Option<String> {
        let get = |name: &str| self.get(&format!("{prefix}:{name}"));
        if let Some(token) = get("_authToken") {
            return Some(format!("Bearer {token}"));
        }
        if let Some(encoded) = get("_auth") {
            return Some(format!("Basic {encoded}"));
        }
        let password = STANDARD.decode(get("_password")?).ok()?;
        let pair = [get("username")?.as_bytes(), b":", &password].concat();
        Some(format!("Basic {}", STANDARD.encode(pair)))
    }

    fn from_variables(variables: impl Iterator<Item = (String, String)>) -> Self {
        let settings =
            variables.filter(|(_, value)| !value.is_empty()).filter_map(|(name, value)| {
                let (prefix, key) = name.split_at_checked("npm_config_".len())?;
                let key = if key.starts_with("//") {
                    key.into()
                } else {
                    key.to_lowercase().replace('_', "-")
                };
                prefix.eq_ignore_ascii_case("npm_config_").then_some((key, value))
            });
        Self(settings.collect())
    }

    fn read(&mut self, text: &str, variable: &dyn Fn(&str) -> Option<String>) {
        // Keys under a `[section]` are not settings.
        let lines =
            text.split(['\r', '\n']).map(str::trim).take_while(|line| !line.starts_with('['));
        for line in lines.filter(|line| !line.starts_with(['#', ';'])) {
            if let Some((key, value)) = line.split_once('=') {
                self.0.insert(expand(&unquote(key), variable), expand(&unquote(value), variable));
            }
        }
    }
}

/// A quoted value is taken whole; a bare one ends at a comment.
fn unquote(text: &str) -> String {
    let text = text.trim();
    let inside = |quote: char| text.strip_prefix(quote)?.strip_suffix(quote);
    if let Some(inner) = inside('"').or_else(|| inside('\'')) {
        return serde_json::from_str(text).unwrap_or_else(|_| inner.to_owned());
    }
    let mut value = String::new();
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            ';' | '#' => break,
            '\\' => value.push(letters.next_if(|next| "\\;#".contains(*next)).unwrap_or(letter)),
            _ => value.push(letter),
        }
    }
    value.trim_end().to_owned()
}

/// Fills in `${NAME}`, which stays if it is not set, and `${NAME?}`, which then vanishes.
fn expand(text: &str, variable: &dyn Fn(&str) -> Option<String>) -> String {
    let (mut expanded, mut rest) = (String::new(), text);
    while let Some((before, (name, after))) =
        rest.split_once("${").and_then(|(before, tail)| Some((before, tail.split_once('}')?)))
    {
        expanded += before;
        expanded += &match name.strip_suffix('?') {
            Some(name) => variable(name).unwrap_or_default(),
            None => variable(name).unwrap_or_else(|| format!("${{{name}}}")),
        };
        rest = after;
    }
    expanded + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Npmrc {
        let mut settings = Npmrc::default();
        settings.read(text, &|name| (name == "TOKEN").then(|| "s3cret".to_owned()));
        settings
    }

    #[test]
    fn values_are_read_as_npm_reads_them() {
        let settings = parse(
            "; note\r\na = 1 # why\r\n\r\nb=\"x;y\"\nc='z'\nd=C:\\ca\\#1.pem\ne=${TOKEN}${NO?}${NO}\n\
             f=null\n[other]\na=2",
        );
        let values = ["a", "b", "c", "d", "e", "f"].map(|key| settings.get(key).unwrap_or("-"));
        assert_eq!(values, ["1", "x;y", "z", "C:\\ca#1.pem", "s3cret${NO}", "-"]);
    }

    #[test]
    fn credentials_go_only_to_their_own_host_and_path() {
        let settings = parse(
            "//registry.example/:_auth=b3V0ZXI=\n//registry.example/team/:_authToken=${TOKEN}\n\
             //registry.example:8443:username=li\n//registry.example:8443:_password=cHc=",
        );
        let header = |url: &str| settings.authorization(&url.parse().unwrap());
        assert_eq!(header("https://registry.example/team/a/b.tgz").unwrap(), "Bearer s3cret");
        assert_eq!(header("https://registry.example/team2/b.tgz").unwrap(), "Basic b3V0ZXI=");
        assert_eq!(header("https://registry.example:8443/b.tgz").unwrap(), "Basic bGk6cHc=");
        assert_eq!(header("https://registry.example.example/b.tgz"), None);
    }

    #[test]
    fn variables_are_read_in_any_letter_case() {
        let variables =
            [("NPM_CONFIG_HTTPS_PROXY", "p"), ("npm_config_//a/:_authToken", "t"), ("X", "y")];
        let settings = Npmrc::from_variables(
            variables.into_iter().map(|(name, value)| (name.into(), value.into())),
        );
        assert_eq!(settings.get("https-proxy"), Some("p"));
        assert_eq!(settings.get("//a/:_authToken"), Some("t"));
    }
}
