//! Runs a program with a deadline, and leaves none of its descendants behind.

use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

/// Only the end of a long output is kept; that is where errors are.
const OUTPUT_LIMIT: usize = 256 * 1024;
const POLL: Duration = Duration::from_millis(10);
const DRAIN_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    /// The exit code, or `None` after a signal.
    Exited(Option<i32>),
    TimedOut,
    /// The caller's `stop` said so.
    Stopped,
}

#[derive(Debug)]
pub struct Finished {
    pub end: End,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.end == End::Exited(Some(0))
    }
}

/// `stop` is asked often, with the output so far and how long the program has been silent.
pub fn run(
    mut command: Command,
    limit: Duration,
    stop: &dyn Fn(&[u8], Duration) -> bool,
) -> io::Result<Finished> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let (sender, blocks) = mpsc::channel();
    let mut tree = Tree::spawn(command, sender)?;
    let mut output = [Vec::new(), Vec::new()];
    let (started, mut heard) = (Instant::now(), Instant::now());
    let end = loop {
        match blocks.recv_timeout(POLL) {
            Ok((stream, block)) => {
                keep_tail(&mut output[stream], &block);
                heard = Instant::now();
            }
            Err(RecvTimeoutError::Disconnected) => thread::sleep(Duration::from_millis(1)),
            Err(RecvTimeoutError::Timeout) => {}
        }
        if let Some(status) = tree.child.try_wait()? {
            break End::Exited(status.code());
        } else if stop(&output[0], heard.elapsed()) {
            break End::Stopped;
        } else if started.elapsed() > limit {
            break End::TimedOut;
        }
    };
    drop(tree);
    let drained = Instant::now() + DRAIN_PATIENCE;
    while let Ok((stream, block)) =
        blocks.recv_timeout(drained.saturating_duration_since(Instant::now()))
    {
        keep_tail(&mut output[stream], &block);
    }
    let [stdout, stderr] = output.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ok(Finished { end, stdout, stderr })
}

type Block = (usize, Vec<u8>);

fn keep_tail(output: &mut Vec<u8>, block: &[u8]) {
    output.extend_from_slice(block);
    if output.len() > 2 * OUTPUT_LIMIT {
        output.drain(..output.len() - OUTPUT_LIMIT);
    }
}

fn forward(stream: usize, pipe: Option<impl Read + Send + 'static>, sender: Sender<Block>) {
    let Some(mut pipe) = pipe else { return };
    thread::spawn(move || {
        let mut block = [0; 8192];
        while let Ok(length @ 1..) = pipe.read(&mut block) {
            if sender.send((stream, block[..length].to_vec())).is_err() {
                break;
            }
        }
    });
}

/// A process group that ends when this value is dropped, and also when we are killed.
#[cfg(unix)]
struct Tree {
    child: std::process::Child,
    guard: std::process::Child,
}

#[cfg(unix)]
impl Tree {
    fn spawn(mut command: Command, sender: Sender<Block>) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        // Unix has no job objects. The group's leader waits for our end of a pipe to close, so
        // that a pnpm of a killed run cannot go on writing while the next run repairs the profile.
        let mut guard = Command::new("/bin/sh")
            .args(["-c", "read line; kill -s KILL 0"])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        let spawned = command.process_group(guard.id().cast_signed()).spawn();
        let mut child = spawned.inspect_err(|_| drop(guard.wait()))?;
        forward(0, child.stdout.take(), sender.clone());
        forward(1, child.stderr.take(), sender);
        Ok(Self { child, guard })
    }
}

#[cfg(unix)]
impl Drop for Tree {
    fn drop(&mut self) {
        // Waiting closes the guard's pipe.
        let _ = self.guard.wait();
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A job object that ends when this value is dropped, and also when we are killed.
#[cfg(windows)]
struct Tree {
    child: Box<dyn process_wrap::std::ChildWrapper>,
}

#[cfg(windows)]
impl Tree {
    fn spawn(command: Command, sender: Sender<Block>) -> io::Result<Self> {
        use process_wrap::std::{CommandWrap, CreationFlags, JobObject, KillOnDrop};
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        let flags = CreationFlags(CREATE_NO_WINDOW);
        let mut child =
            CommandWrap::from(command).wrap(flags).wrap(KillOnDrop).wrap(JobObject).spawn()?;
        forward(0, child.stdout().take(), sender.clone());
        forward(1, child.stderr().take(), sender);
        Ok(Self { child })
    }
}

#[cfg(windows)]
impl Drop for Tree {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}

#[cfg(unix)]
pub fn is_alive(pid: u32) -> bool {
    let Ok(pid @ 1..) = i32::try_from(pid) else { return false };
    // SAFETY: signal 0 only asks whether the process exists.
    let signalled = unsafe { libc::kill(pid, 0) } == 0;
    signalled || io::Error::last_os_error().kind() == io::ErrorKind::PermissionDenied
}

#[cfg(windows)]
pub fn is_alive(pid: u32) -> bool {
    use windows_sys::Win32::Foundation::{CloseHandle, WAIT_TIMEOUT};
    use windows_sys::Win32::System::Threading::{
        OpenProcess, PROCESS_SYNCHRONIZE, WaitForSingleObject,
    };
    // SAFETY: the handle is checked before use and closed once.
    unsafe {
        let process = OpenProcess(PROCESS_SYNCHRONIZE, 0, pid);
        if process.is_null() {
            return io::Error::last_os_error().kind() == io::ErrorKind::PermissionDenied;
        }
        let running = WaitForSingleObject(process, 0) == WAIT_TIMEOUT;
        CloseHandle(process);
        running
    }
}

/// The trimmed output of a short query to the system, if it succeeds.
pub fn ask(program: &str, arguments: &[&str]) -> Option<String> {
    let mut command = Command::new(program);
    command.args(arguments);
    let finished = run(command, Duration::from_secs(20), &|_, _| false).ok()?;
    finished.succeeded().then(|| finished.stdout.trim().to_owned())
}
