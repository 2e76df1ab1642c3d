//! What setup relies on the OS for. These also run under Wine.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use fs_err as fs;
use fs_err::File;

use super::writer_lock::WriterLock;
use crate::sys::process::{End, TREE};
use crate::sys::{process, runtime};

const PATIENCE: Duration = Duration::from_secs(120);

/// This test program again, as one of the processes in `setup` > `dsh` > `pnpm`.
fn acting(program: &Path, role: &str, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command
        .args(["dsh::operating_system_tests::actor", "--exact", "--ignored"])
        .env("ROLE", role)
        .env("FOLDER", folder);
    command.stdout(Stdio::null());
    command
}

fn act(role: &str, folder: &Path) -> Command {
    acting(&env::current_exe().unwrap(), role, folder)
}

#[test]
#[ignore = "a child process of the other tests"]
fn actor() {
    let (Ok(role), Some(folder)) = (env::var("ROLE"), env::var_os("FOLDER")) else { return };
    let folder = Path::new(&folder);
    match role.as_str() {
        "setup" => drop(process::query(act("dsh", folder), PATIENCE)),
        "dsh" => drop(act("pnpm", folder).status()),
        _ => {
            let alive = File::create(folder.join("alive")).unwrap();
            alive.lock().unwrap();
            fs::write(folder.join("started"), "").unwrap();
            thread::sleep(PATIENCE * 3);
        }
    }
}

fn until(what: &str, check: impl Fn() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !check() {
        assert!(Instant::now() < deadline, "timed out waiting for {what}");
        thread::sleep(Duration::from_millis(20));
    }
}

fn wait_for_the_last_process_to_end(folder: &Path) {
    until("pnpm to end", || File::open(folder.join("alive")).unwrap().try_lock().is_ok());
}

#[test]
fn stopping_a_program_ends_its_descendants() {
    let folder = tempfile::tempdir().unwrap();
    let started = |_: &[u8], _| folder.path().join("started").exists();
    let finished =
        runtime::block_on(process::run(act("dsh", folder.path()), TREE, PATIENCE, started))
            .unwrap();
    assert_eq!(finished.end, End::Stopped);
    wait_for_the_last_process_to_end(folder.path());
}

#[test]
fn killing_setup_ends_what_it_started() {
    let folder = tempfile::tempdir().unwrap();
    let mut setup = act("setup", folder.path()).spawn().unwrap();
    until("pnpm to start", || folder.path().join("started").exists());
    setup.kill().unwrap();
    setup.wait().unwrap();
    wait_for_the_last_process_to_end(folder.path());
}

#[test]
fn a_program_past_its_deadline_is_ended() {
    let folder = tempfile::tempdir().unwrap();
    let finished = process::query(act("pnpm", folder.path()), Duration::ZERO);
    assert_eq!(finished.unwrap().end, End::TimedOut);
}

#[test]
fn dsh_s_lock_is_taken_over_only_once_its_owner_has_ended() {
    let folder = tempfile::tempdir().unwrap();
    let lock = folder.path().join("package.json.lock");
    let mut owner = act("pnpm", folder.path()).spawn().unwrap();
    fs::write(&lock, format!("{}\n", owner.id())).unwrap();
    thread::scope(|scope| {
        let waiting = scope.spawn(|| WriterLock::take(&folder.path().join("package.json")));
        until("the owner to start", || folder.path().join("started").exists());
        let waited = !waiting.is_finished();
        owner.kill().unwrap();
        owner.wait().unwrap();
        assert!(waited);
        let _taken = waiting.join().unwrap().unwrap();
        assert_eq!(fs::read_to_string(&lock).unwrap(), format!("{}\n", std::process::id()));
    });
    assert!(!lock.exists());
}

#[cfg(windows)]
mod windows {
    use std::os::windows::fs::OpenOptionsExt;

    use windows_registry::CURRENT_USER;

    use super::*;
    use crate::dsh::app::App;
    use crate::dsh::find;
    use crate::sys::files;

    fn create_app(root: &Path) -> App {
        fs::create_dir_all(root.join("resources")).unwrap();
        fs::copy(env::current_exe().unwrap(), root.join("DeepSeek Harness.exe")).unwrap();
        App::at(root).unwrap()
    }

    #[test]
    fn the_app_is_found_through_the_registry_and_on_a_drive() {
        if find::app(None).is_some() {
            eprintln!("skipped: this machine has the App, whose registry keys must stay");
            return;
        }
        let folder = tempfile::tempdir().unwrap();
        let app = create_app(&folder.path().join("软件 & tools"));
        let guid = "1bf39983-50d0-5fe0-9ef4-cece76f67c5e";
        let launchers = app.root.join(r"resources\runtime\cli\bin");
        fs::create_dir_all(&launchers).unwrap();
        let uninstall = format!(r"Software\Microsoft\Windows\CurrentVersion\Uninstall\{guid}");
        for (key, name, value) in [
            (&*uninstall, "InstallLocation", &app.root),
            (&format!(r"Software\{guid}"), "InstallLocation", &app.root),
            (r"Software\DeepSeekHarness\Command", "Directory", &launchers),
        ] {
            CURRENT_USER.create(key).unwrap().set_string(name, value.to_str().unwrap()).unwrap();
            let found = find::app(None);
            CURRENT_USER.remove_tree(key).unwrap();
            assert_eq!(found.map(|it| it.root).as_ref(), Some(&app.root), "{key}");
        }

        let on_drive = tempfile::tempdir_in(r"C:\").unwrap();
        let app = create_app(&on_drive.path().join("DeepSeek Harness"));
        assert_eq!(find::app(None).map(|it| it.root), Some(app.root));
    }

    #[test]
    fn a_running_app_is_noticed() {
        let folder = tempfile::tempdir().unwrap();
        let app = create_app(folder.path());
        assert!(!app.is_running());
        let mut running = acting(&app.executable(), "pnpm", folder.path()).spawn().unwrap();
        until("the App to start", || folder.path().join("started").exists());
        let noticed = app.is_running();
        running.kill().unwrap();
        running.wait().unwrap();
        assert!(noticed);
    }

    #[test]
    fn a_file_held_open_is_replaced_and_deleted_once_it_is_let_go() {
        const SHARE_READ: u32 = 1;
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("package.json");
        fs::write(&path, "old").unwrap();
        let while_held = |operation: &(dyn Fn() + Sync)| {
            let held =
                std::fs::File::options().read(true).share_mode(SHARE_READ).open(&path).unwrap();
            assert!(fs::remove_file(&path).is_err());
            thread::scope(|scope| {
                scope.spawn(operation);
                // As a virus scanner does. A slow machine only makes this prove less.
                thread::sleep(Duration::from_millis(500));
                drop(held);
            });
        };
        while_held(&|| files::rewrite(&path, b"new").unwrap());
        assert_eq!(fs::read_to_string(&path).unwrap(), "new");
        while_held(&|| files::remove(&path).unwrap());
        assert!(!path.exists());
    }
}
