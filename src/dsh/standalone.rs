//! A `dsh` command from npm or from PyPI: its version, and where it is when it is not on the PATH.

use std::env;
use std::path::{Path, PathBuf};

use fs_err as fs;
use semver::Version;

use super::manifest::PackageJson;

const NPM_PACKAGE: &str = "@deepseek-ai/dsh";
const WHEEL: &str = "deepseek_harness_runtime_bin-";

/// Unknown for a command behind a version manager's shim.
pub fn version(command: &Path) -> Option<Version> {
    npm_version(command).or_else(|| wheel_version(command))
}

/// The newest that `npx` has run, else one that pip, pipx or uv has installed for this user.
pub fn off_the_path() -> Option<PathBuf> {
    let (home, data) = (dirs::home_dir()?, dirs::data_local_dir()?);
    let usual_cache = if cfg!(windows) { data.join("npm-cache") } else { home.join(".npm") };
    let cache = ["npm_config_cache", "NPM_CONFIG_CACHE"]
        .iter()
        .find_map(env::var_os)
        .map_or(usual_cache, PathBuf::from);
    let by_npx = entries(cache.join("_npx")).map(|run| run.join("node_modules/.bin"));
    let environments =
        env::var_os("VIRTUAL_ENV").map(PathBuf::from).into_iter().chain([home.join(".local")]);
    let by_python = environments
        .chain(entries(home.join("Library/Python")))
        .chain(dirs::config_dir().into_iter().flat_map(|it| entries(it.join("Python"))));
    newest(by_npx).or_else(|| newest(by_python.flat_map(|it| [it.join("bin"), it.join("Scripts")])))
}

/// PyPI's command has no default home.
pub fn needs_home_variable(command: &Path) -> bool {
    wheel_version(command).is_some()
}

/// Other programs are called `dsh` too, so only one with a version counts.
fn newest(folders: impl Iterator<Item = PathBuf>) -> Option<PathBuf> {
    let commands = folders.filter_map(|folder| which::which(folder.join("dsh")).ok());
    commands.filter_map(|it| Some((version(&it)?, it))).max().map(|(_, command)| command)
}

/// The command is a link into DSH's package, or a shim beside a folder that holds the package.
fn npm_version(command: &Path) -> Option<Version> {
    let command = dunce::canonicalize(command).ok()?;
    let folder = command.parent()?;
    ["..", "node_modules/@deepseek-ai/dsh", "../@deepseek-ai/dsh"].iter().find_map(|package| {
        let manifest = PackageJson::read(&folder.join(package))?;
        (manifest.name == NPM_PACKAGE).then_some(manifest.version)
    })
}

/// The command is a script of a Python environment, or the program inside the wheel.
fn wheel_version(command: &Path) -> Option<Version> {
    let command = dunce::canonicalize(command).ok()?;
    let prefix = command.ancestors().nth(2)?;
    let libraries = entries(prefix.join("lib")).chain([prefix.join("Lib"), prefix.into()]);
    let folders =
        libraries.map(|it| it.join("site-packages")).chain(prefix.parent().map(PathBuf::from));
    folders.flat_map(entries).find_map(|entry| {
        from_python(entry.file_name()?.to_str()?.strip_prefix(WHEEL)?.strip_suffix(".dist-info")?)
    })
}

/// PyPI's `0.2.1rc2` is npm's `0.2.1-rc.2`.
fn from_python(version: &str) -> Option<Version> {
    let stages = [("rc", "rc"), ("a", "alpha"), ("b", "beta")];
    let spelled = stages.iter().find_map(|(short, long)| {
        version.split_once(short).map(|(release, number)| format!("{release}-{long}.{number}"))
    });
    Version::parse(spelled.as_deref().unwrap_or(version)).ok()
}

fn entries(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_from_pypi_reads_as_on_npm() {
        for (python, npm) in
            [("0.2.1rc2", "0.2.1-rc.2"), ("0.2.3a1", "0.2.3-alpha.1"), ("1.0.0", "1.0.0")]
        {
            assert_eq!(from_python(python).unwrap().to_string(), npm);
        }
    }
}
