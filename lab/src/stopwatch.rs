//! Timing a process from outside.
//!
//! Linux starts a child's peak memory at its parent's, and the lab grows large when it reads events. So each trial is the
//! child of a small process of its own, `upshift lab stopwatch`, which also keeps the time.
//!
//! That process also adopts the trial's orphans, and ends them, so that none disturbs a later trial. A process group would
//! miss those that detach themselves, and would keep Ctrl-C from the trial.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, set_child_subreaper, wait, waitpid};
use serde::{Deserialize, Serialize};
use wait4::Wait4;

use crate::{Error, Result, read, write};

#[derive(Serialize, Deserialize)]
pub struct Reading {
    /// As `wait` gives it, or `None` for a process that ran out of time.
    status: Option<i32>,
    pub ms: f64,
    /// Of all its threads, and of the children that it waited for.
    pub cpu_ms: f64,
    pub peak_mb: f64,
}

impl Reading {
    pub fn status(&self) -> Option<ExitStatus> {
        self.status.map(ExitStatus::from_raw)
    }
}

/// A command to which the one to be timed is added. [`collect`] then reads `report`.
pub fn command(engine: &Path, report: &Path, timeout: Duration) -> Command {
    let mut command = Command::new(engine);
    command.args(["lab", "stopwatch"]).arg(report).arg(timeout.as_secs().to_string()).arg("--");
    command
}

pub fn collect(mut command: Command, report: &Path) -> Result<Reading> {
    let status = command.status()?;
    if !status.success() {
        return Err(Error::new(format!("the process that times a trial ended with {status}")));
    }
    serde_json::from_str::<std::result::Result<Reading, String>>(&read(report)?)?.map_err(Error::usage)
}

/// The small process's part.
pub fn run(report: &Path, timeout: Duration, words: &[OsString]) -> Result<()> {
    let reading = time(timeout, words).map_err(|error| format!("cannot run {:?}: {error}", words[0]));
    write(report, serde_json::to_string(&reading)?)
}

fn time(timeout: Duration, words: &[OsString]) -> std::io::Result<Reading> {
    set_child_subreaper(Some(getpid()))?;
    let start = Instant::now();
    let child = Command::new(&words[0]).args(&words[1..]).spawn()?;
    let pid = Pid::from_child(&child);
    // The thread ends with this process, as soon as the child has.
    std::thread::spawn(move || {
        std::thread::sleep(timeout);
        _ = kill_process(pid, Signal::KILL);
    });
    let end = child.wait4()?;
    let elapsed = start.elapsed();
    end_orphans()?;
    Ok(Reading {
        status: (elapsed < timeout).then(|| end.status.into_raw()),
        ms: elapsed.as_secs_f64() * 1000.0,
        cpu_ms: (end.rusage.utime + end.rusage.stime).as_secs_f64() * 1000.0,
        peak_mb: end.rusage.maxrss as f64 / f64::from(1 << 20),
    })
}

/// The children of each become ours in turn.
fn end_orphans() -> std::io::Result<()> {
    // It fails when there is no child at all.
    while wait(WaitOptions::NOHANG).is_ok() {
        let mut orphans = children()?;
        orphans.retain(|&pid| kill_process(pid, Signal::KILL).is_ok());
        if orphans.is_empty() {
            break;
        }
        for pid in orphans {
            waitpid(Some(pid), WaitOptions::empty())?;
        }
    }
    Ok(())
}

fn children() -> std::io::Result<Vec<Pid>> {
    let own = format!("\nPPid:\t{}\n", std::process::id());
    let child = |entry: std::fs::DirEntry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let status = std::fs::read(entry.path().join("status")).ok()?;
        String::from_utf8_lossy(&status).contains(&own).then_some(pid)
    };
    Ok(std::fs::read_dir("/proc")?.flatten().filter_map(child).collect())
}
