//! The command that the model wrote, from the line that Codex makes of it.

/// Where only an administrator puts a shell. Any other program of that name might be the project's.
const SYSTEM_FOLDERS: [&str; 7] = [
    "/bin/",
    "/usr/bin/",
    "/usr/local/bin/",
    "/opt/homebrew/bin/",
    "/run/current-system/sw/bin/",
    r"c:\windows\system32\",
    r"c:\program files\",
];
const SHELLS: [&str; 6] = ["bash", "zsh", "sh", "pwsh", "powershell", "cmd"];
const FLAGS: [&str; 6] = ["-c", "-lc", "/c", "-command", "-noprofile", "-nologo"];

/// The script in `/bin/bash -c 'script'`; the whole line where that would hide anything.
pub fn script_of(line: &str) -> String {
    let words = shlex::split(line).unwrap_or_default();
    let [shell, flags @ .., script] = &words[..] else { return line.into() };
    let shell = shell.to_lowercase();
    let name = shell.rsplit(['/', '\\']).next().unwrap_or_default().trim_end_matches(".exe");
    let is_plain = SYSTEM_FOLDERS.iter().any(|folder| shell.starts_with(folder))
        && !shell.contains("..")
        && SHELLS.contains(&name)
        && !flags.is_empty()
        && flags.iter().all(|flag| FLAGS.contains(&flag.to_lowercase().as_str()));
    if is_plain { script.clone() } else { line.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_script_comes_back_as_it_was_written() {
        for script in [
            "ls",
            r#"echo 'done' "$HOME""#,
            "# note\nrm -r 'a b'\n",
            r"printf '\033[0m' | grep 'a\|^b' # 字",
        ] {
            for shell in
                [["/bin/bash", "-lc"], [r"C:\Program Files\PowerShell\7\pwsh.exe", "-Command"]]
            {
                assert_eq!(
                    script_of(&shlex::try_join(shell.into_iter().chain([script])).unwrap()),
                    script
                );
            }
        }
    }

    #[test]
    fn the_shell_is_left_out_only_where_nothing_is_hidden_by_it() {
        for kept in [
            "./bash -lc ls",
            "/bin/../tmp/sh -c ls",
            "/bin/bash -lc a b",
            "/bin/bash --rcfile x -c ls",
            "/bin/sh run.sh",
        ] {
            assert_eq!(script_of(kept), kept);
        }
    }
}
