//! Running the `upshift` binary from integration tests.

#![allow(dead_code, reason = "each test binary uses a part of this")]

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use assert_cmd::Command;
use serde_json::Value as Json;

/// Long enough for a debug build under emulation: it only turns a hang into a failure.
const TIMEOUT: Duration = Duration::from_secs(300);

/// Under these, `examples/tiering.js` passes through every tier and survives exits, whatever the defaults are.
pub const QUICK_CLIMB: &str = "--no-concurrent-recompilation --interrupt-budget-for-maglev=8000 --ticks-before-maglev=0 \
    --ticks-in-maglev=2 --exits-before-deopt=5 --bytecode-size-allowance-per-exit=1000";

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The words that start the engine: through cargo's runner where the tests themselves are emulated.
pub fn engine_command_line() -> Vec<String> {
    let variable = format!("CARGO_TARGET_{}_UNKNOWN_LINUX_GNU_RUNNER", std::env::consts::ARCH.to_uppercase());
    let runner = std::env::var(variable).unwrap_or_default();
    runner.split_whitespace().chain([env!("CARGO_BIN_EXE_upshift")]).map(String::from).collect()
}

/// The engine, in the project's root folder.
pub fn upshift() -> Command {
    let words = engine_command_line();
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).current_dir(root()).timeout(TIMEOUT);
    command
}

/// The shell, with natives and the assertions. Add flags and scripts.
pub fn test_shell() -> Command {
    let mut command = upshift();
    command.args(["--shell", "--allow-natives-syntax", "tests/js/assert.js"]);
    command
}

/// A path that no other test uses.
pub fn scratch_path(name: &str) -> PathBuf {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    let unique = format!("{}-{}-{name}", std::process::id(), NEXT.fetch_add(1, Ordering::Relaxed));
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(unique)
}

/// Reads the file of `--events`, and removes it.
pub fn take_events(path: &Path) -> Vec<Json> {
    let text = std::fs::read_to_string(path).unwrap();
    std::fs::remove_file(path).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The events of a script that passes in [`test_shell`].
pub fn events_of(script: &str, flags: &[&str]) -> Vec<Json> {
    let path = scratch_path("events.jsonl");
    test_shell().args(flags).arg(format!("--events={}", path.display())).arg(script).assert().success();
    take_events(&path)
}

/// The events of one kind about one function.
pub fn select<'a>(events: &'a [Json], kind: &str, function: &str) -> Vec<&'a Json> {
    events.iter().filter(|event| event["event"] == kind && event["function"] == function).collect()
}

/// Writes a file that no other test uses, and returns its path.
pub fn scratch_file(name: &str, text: &str) -> String {
    let path = scratch_path(name);
    std::fs::write(&path, text).unwrap();
    path.display().to_string()
}
