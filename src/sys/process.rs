//! The one way to run another program.

use std::io;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::time::timeout;

use super::runtime;
use crate::error::{Error, Result};

/// Past this, only the end of an output is kept; that is where errors are.
const OUTPUT_LIMIT: usize = 16 << 20;
const POLL: Duration = Duration::from_millis(10);
const END_PATIENCE: Duration = Duration::from_secs(2);

/// How a child's life is tied to ours.
#[derive(Debug, Clone, Copy)]
pub enum Tie {
    /// It and its descendants end with its handle. If we are killed, they get `grace` to end by
    /// themselves.
    Tree {
        /// Windows has no way to ask a tree to end.
        #[cfg_attr(windows, allow(dead_code))]
        grace: Duration,
    },
    /// Another copy of this program, which hears our Ctrl-C and rolls back by itself.
    Terminal { draws_progress: bool },
    /// Another copy of this program, which finishes its work even if we end.
    Detached,
}

pub const TREE: Tie = Tie::Tree { grace: Duration::ZERO };

pub struct Child {
    process: Box<dyn ChildWrapper>,
    #[cfg(unix)]
    guard: Option<tokio::process::Child>,
}

pub struct Pipes {
    pub stdin: ChildStdin,
    pub stdout: ChildStdout,
    pub stderr: ChildStderr,
}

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

/// Starts a program to talk to.
pub fn spawn(mut command: Command, tie: Tie) -> Result<(Child, Pipes)> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = Child::start(command, tie)?;
    let process = &mut child.process;
    let (Some(stdin), Some(stdout), Some(stderr)) =
        (process.stdin().take(), process.stdout().take(), process.stderr().take())
    else {
        unreachable!("all three are piped")
    };
    Ok((child, Pipes { stdin, stdout, stderr }))
}

/// Runs a program to its end. `stop` is asked often, with its output so far and how long it has
/// been silent.
pub async fn run(
    mut command: Command,
    tie: Tie,
    limit: Duration,
    stop: impl Fn(&[u8], Duration) -> bool,
) -> Result<Finished> {
    let draws = matches!(tie, Tie::Terminal { draws_progress: true });
    command.stdin(Stdio::null()).stdout(Stdio::piped());
    command.stderr(if draws { Stdio::inherit() } else { Stdio::piped() });
    let mut child = Child::start(command, tie)?;
    let mut stdout = Output::of(child.process.stdout().take());
    let mut stderr = Output::of(child.process.stderr().take());
    let (started, mut heard, mut poll) =
        (Instant::now(), Instant::now(), tokio::time::interval(POLL));
    let end = loop {
        tokio::select! {
            () = stdout.read_more(), if stdout.is_open() => heard = Instant::now(),
            () = stderr.read_more(), if stderr.is_open() => heard = Instant::now(),
            code = child.exit() => break End::Exited(code),
            _ = poll.tick() => {
                if stop(&stdout.bytes, heard.elapsed()) {
                    break End::Stopped;
                } else if started.elapsed() > limit {
                    break End::TimedOut;
                }
            }
        }
    };
    child.end().await;
    let _ = timeout(END_PATIENCE, async { tokio::join!(stdout.drain(), stderr.drain()) }).await;
    Ok(Finished { end, stdout: stdout.into_text(), stderr: stderr.into_text() })
}

/// [`run`], for a short query from blocking code.
pub fn query(command: Command, limit: Duration) -> Result<Finished> {
    runtime::block_on(run(command, TREE, limit, |_, _| false))
}

/// The trimmed answer of one of the system's own tools, if it gives one.
pub fn ask(program: &str, arguments: &[&str]) -> Option<String> {
    let mut command = Command::new(program);
    command.args(arguments);
    let finished = query(command, Duration::from_secs(20)).ok()?;
    finished.succeeded().then(|| finished.stdout.trim().to_owned())
}

/// Starts a program, and neither waits for it nor listens to it.
#[cfg(windows)]
pub fn detach(mut command: Command) -> Result<()> {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    runtime::block_on(async { Child::start(command, Tie::Detached).map(drop) })
}

impl Child {
    /// Waits for the program itself, not for its descendants.
    pub async fn exit(&mut self) -> Option<i32> {
        self.process.inner_mut().wait().await.ok()?.code()
    }

    /// Kills what is left of it, and waits until that is gone.
    pub async fn end(mut self) {
        #[cfg(unix)]
        if let Some(mut guard) = self.guard.take() {
            if let Some(stdin) = &mut guard.stdin {
                let _ = tokio::io::AsyncWriteExt::write_all(stdin, b"\n").await;
            }
            let _ = guard.wait().await;
        }
        let _ = self.process.start_kill();
        let _ = timeout(END_PATIENCE, self.exit()).await;
    }

    fn start(command: Command, tie: Tie) -> Result<Self> {
        let program = command.get_program().into();
        let mut command = tokio::process::Command::from(command);
        command.kill_on_drop(matches!(tie, Tie::Tree { .. }));
        Self::tied(command, tie)
            .map_err(|error| Error::NotStarted { program, said: error.to_string() })
    }

    /// Unix has no job objects. The leader of the child's group waits on a pipe of ours, so that a
    /// pnpm of a killed run cannot go on writing while the next run repairs the profile.
    #[cfg(unix)]
    fn tied(mut command: tokio::process::Command, tie: Tie) -> io::Result<Self> {
        const GUARD: &str = "read line || [ $0 = 0 ] || sleep $0; kill -s KILL 0";
        let mut guard = None;
        match tie {
            Tie::Tree { grace } => {
                let mut shell = tokio::process::Command::new("/bin/sh");
                shell.args(["-c", GUARD, &grace.as_secs().to_string()]).process_group(0);
                let leader = shell
                    .stdin(Stdio::piped())
                    .stdout(Stdio::null())
                    .stderr(Stdio::null())
                    .spawn()?;
                command
                    .process_group(leader.id().expect("it has not been waited for").cast_signed());
                guard = Some(leader);
            }
            Tie::Detached => _ = command.process_group(0),
            Tie::Terminal { .. } => {}
        }
        Ok(Self { process: CommandWrap::from(command).spawn()?, guard })
    }

    #[cfg(windows)]
    fn tied(command: tokio::process::Command, tie: Tie) -> io::Result<Self> {
        use process_wrap::tokio::{CreationFlags, JobObject, KillOnDrop};
        let hidden = CreationFlags(windows_sys::Win32::System::Threading::CREATE_NO_WINDOW);
        let mut command = CommandWrap::from(command);
        match tie {
            Tie::Tree { .. } => _ = command.wrap(hidden).wrap(KillOnDrop).wrap(JobObject),
            Tie::Detached => _ = command.wrap(hidden),
            Tie::Terminal { .. } => {}
        }
        Ok(Self { process: command.spawn()? })
    }
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.end == End::Exited(Some(0))
    }
}

struct Output<Pipe> {
    pipe: Option<Pipe>,
    bytes: Vec<u8>,
}

impl<Pipe: AsyncRead + Unpin> Output<Pipe> {
    fn of(pipe: Option<Pipe>) -> Self {
        Self { pipe, bytes: Vec::with_capacity(8192) }
    }

    fn is_open(&self) -> bool {
        self.pipe.is_some()
    }

    async fn read_more(&mut self) {
        let Some(pipe) = &mut self.pipe else { return };
        if !pipe.read_buf(&mut self.bytes).await.is_ok_and(|length| length > 0) {
            self.pipe = None;
        }
        if self.bytes.len() > 2 * OUTPUT_LIMIT {
            self.bytes.drain(..OUTPUT_LIMIT);
        }
    }

    async fn drain(&mut self) {
        while self.is_open() {
            self.read_more().await;
        }
    }

    fn into_text(self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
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
