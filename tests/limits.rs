//! `docs/limits.md`: the process's memory map, and what happens past a limit when memory is scarce too.

mod common;

use std::collections::BTreeSet;
use std::process::{Command, Stdio};

use common::{engine_command_line, events_of, root, scratch_file};

const CHURN: &str = "tests/fixtures/compiles-without-end.js";

/// The permissions that mappings without a file have had, by looking as often as possible while the engine runs.
fn anonymous_permissions(flags: &[&str]) -> BTreeSet<String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_upshift"));
    let mut child = command.args(flags).args([CHURN, "300"]).current_dir(root()).stdout(Stdio::null()).spawn().unwrap();
    let mut seen = BTreeSet::new();
    while child.try_wait().unwrap().is_none() {
        for line in std::fs::read_to_string(format!("/proc/{}/maps", child.id())).unwrap_or_default().lines() {
            let columns: Vec<_> = line.split_whitespace().collect();
            assert!(!columns[1].contains("wx"), "{line}");
            seen.extend((columns.len() == 5).then(|| columns[1].to_owned()));
        }
    }
    assert!(child.wait().unwrap().success());
    seen
}

#[test]
fn no_page_is_both_writable_and_executable() {
    assert!(anonymous_permissions(&["--no-concurrent-recompilation"]).contains("r-xp"));
    assert!(anonymous_permissions(&["--always-maglev"]).contains("r-xp"));
    assert!(anonymous_permissions(&["--interrupt-budget=5000"]).contains("rw-p"));
}

#[test]
fn without_the_jit_no_page_of_ours_is_executable() {
    let seen = anonymous_permissions(&["--jitless"]);
    assert!(seen.contains("rw-p") && !seen.contains("r-xp"), "{seen:?}");
}

#[test]
fn with_a_full_code_space_functions_stay_in_the_interpreter() {
    let program =
        "const all = Array.from({ length: 600 }, (_, n) => Function('a', `return a${' + a'.repeat(20)} + ${n}`));
        all.forEach((f, n) => assertSame(n + 21, f(1)));";
    for tier in ["--always-maglev", "--always-turbofan"] {
        let events = events_of(&scratch_file("many.js", program), &[tier, "--max-code-space-size=1"]);
        let count = |kind: &str| events.iter().filter(|event| event["event"] == kind).count();
        assert!(count("install") > 0 && count("compile-failed") > 0, "{tier}");
    }
}

#[test]
fn code_that_died_before_a_marking_began_is_freed_by_it() {
    let program = "for (let n = 0; n < 100; n++) Function(`return ${n}`)();
        for (let n = 0, recent = []; n < 100; n++) recent[n % 10] = Array(1e5).fill(0);";
    let events = events_of(&scratch_file("dead-code.js", program), &["--always-turbofan"]);
    let first_cycle: Vec<_> = events.iter().take_while(|event| event["kind"] != "mark-sweep").collect();
    assert!(first_cycle.len() < events.len() && first_cycle.iter().any(|event| event["kind"] == "mark-step"));
    // The stack is scanned conservatively, and may hold on to a few.
    assert!(first_cycle.iter().filter(|event| event["event"] == "code-freed").count() >= 90);
}

#[test]
fn the_text_of_discarded_functions_brings_on_a_collection() {
    let program = "const text = `/*${'x'.repeat(1e5)}*/`; for (let n = 0; n < 2000; n++) Function(text + n);";
    let events = events_of(&scratch_file("texts.js", program), &[]);
    assert!(events.iter().any(|event| event["kind"] == "mark-sweep"));
}

#[test]
fn each_refusal_is_clear_in_two_gigabytes_of_address_space() {
    let refusals = [
        ("(function f() { f() })()", "RangeError: Maximum call stack"),
        ("eval('['.repeat(1e6))", "RangeError"),
        ("JSON.parse('['.repeat(1e7))", "Error"),
        ("'x'.repeat(2 ** 30)", "RangeError: Invalid string length"),
        ("for (let s = 'x'; ; s += s);", "RangeError: Invalid string length"),
        ("new Array(2 ** 32)", "RangeError: Invalid array length"),
        ("new ArrayBuffer(2 ** 35)", "RangeError"),
        ("1n << 2n ** 31n", "RangeError"),
        ("Math.max(...Array(1e6))", "RangeError"),
        ("for (const all = []; ; ) all.push(Array(1e5).fill(0));", "out of memory"),
    ];
    for (code, message) in refusals {
        let mut command = assert_cmd::Command::new("sh");
        command.args(["-c", "ulimit -v 2000000 && exec \"$@\"", "sh"]).args(engine_command_line()).args(["-e", code]);
        let output = command.timeout(std::time::Duration::from_secs(120)).output().unwrap();
        let text = String::from_utf8_lossy(&output.stderr);
        assert!(matches!(output.status.code(), Some(1 | 134)) && text.contains(message), "{code}: {}", output.status);
    }
}

#[test]
fn memory_that_the_system_refuses_is_not_blamed_on_a_flag() {
    // The first is refused pages of the heap, the second a large cell, and the third memory for Rust.
    let programs = [
        "for (let list = null; ; ) list = { list };",
        "for (const all = []; ; ) all.push(Array(1e5).fill(0));",
        "const text = `/*${'x'.repeat(1e6)}*/`; for (const all = []; ; ) all.push(Function(text));",
    ];
    for code in programs {
        let mut command = assert_cmd::Command::new("sh");
        command.args(["-c", "ulimit -v 300000 && exec \"$@\"", "sh"]).args(engine_command_line()).args(["-e", code]);
        command.assert().code(134).stderr("upshift: out of memory: the system refuses to give the process more\n");
    }
}
