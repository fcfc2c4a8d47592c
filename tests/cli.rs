//! The command line, and what it says when something is wrong.

mod common;

use common::{QUICK_CLIMB, scratch_path, upshift};

/// The exit status and standard error. A signal fails the test.
fn failure(arguments: &[&str]) -> (i32, String) {
    let output = upshift().args(arguments).output().unwrap();
    (output.status.code().expect("it exits by itself"), String::from_utf8(output.stderr).unwrap())
}

#[track_caller]
fn assert_fails(arguments: &[&str], status: i32, messages: &[&str]) {
    let (actual, text) = failure(arguments);
    assert_eq!(actual, status, "{text}");
    assert!(messages.iter().all(|message| text.contains(message)) && !text.contains("panicked"), "{text}");
}

fn stdout(arguments: &[&str]) -> String {
    String::from_utf8(upshift().args(arguments).assert().success().get_output().stdout.clone()).unwrap()
}

#[test]
fn a_missing_file_is_named() {
    assert_fails(&["no-such-file.js"], 1, &["no-such-file.js"]);
    assert_fails(&["--shell", "no-such-file.js"], 1, &["no-such-file.js", "No such file"]);
}

#[test]
fn a_syntax_error_shows_its_place() {
    let path = scratch_path("broken.js");
    std::fs::write(&path, "let a = 1;\nlet b = (a;\n").unwrap();
    for mode in ["--shell", "--no-shell"] {
        let expected =
            format!("{}:2:11\nlet b = (a;\n          ^\n\nSyntaxError: Unexpected token ';'\n", path.display());
        assert_eq!(failure(&[mode, path.to_str().unwrap()]), (1, expected));
    }
}

#[test]
fn runaway_recursion_is_a_range_error() {
    for tier in ["--jitless", "--use-osr", "--always-maglev", "--always-turbofan"] {
        let message = "RangeError: Maximum call stack size exceeded";
        assert_fails(&[tier, "-e", "function f() { return f() + 1; } f();"], 1, &[message]);
    }
}

#[test]
fn a_full_heap_names_the_flag() {
    let program = "const all = []; for (;;) all.push({ list: [all.length] });";
    let (status, text) = failure(&["--max-old-space-size=32", "-e", program]);
    assert!(status != 0 && text.contains("out of memory") && text.contains("--max-old-space-size"), "{text}");
}

#[test]
fn a_mistyped_flag_names_the_nearest() {
    assert_fails(&["--trace-deotp", "-e", "0"], 9, &["--trace-deopt"]);
    assert_fails(&["--disable-pass=gnv", "-e", "0"], 9, &["'gvn'"]);
    assert_fails(&["--interrupt-budget=many", "-e", "0"], 9, &["--interrupt-budget"]);
}

#[test]
fn a_tier_that_is_off_cannot_be_asked_for() {
    assert_fails(&["--always-maglev", "--no-maglev", "-e", "0"], 9, &["--no-maglev contradicts --always-maglev"]);
    assert_fails(&["--always-turbofan", "--no-opt", "-e", "0"], 9, &["--no-opt contradicts --always-turbofan"]);
}

#[test]
fn a_program_gets_only_the_documented_natives() {
    for name in ["Await", "DisposeNext", "ArrayIteratorAt", "Absent"] {
        let message = format!("SyntaxError: %{name} is not defined");
        assert_fails(&["--allow-natives-syntax", "-e", &format!("%{name}(1, 2)")], 1, &[&message]);
    }
}

#[test]
fn code_comes_from_arguments_or_standard_input() {
    assert_eq!(stdout(&["-p", "6 * 7"]), "42\n");
    assert_eq!(stdout(&["-e", "console.log(process.argv.slice(1))", "a", "b"]), "[ 'a', 'b' ]\n");
    assert_eq!(stdout(&["--shell", "-e", "var a = 1", "-e", "print(a, arguments)", "--", "x"]), "1 x\n");
    upshift().write_stdin("console.log('in')").assert().success().stdout("in\n");
}

#[test]
fn each_stage_of_the_optimizer_can_be_printed() {
    let program = "function hot(a) { return a + 1; } function other() {} hot(1); other();";
    for (flag, title) in [("ir", "== IR of hot"), ("clif", "== Cranelift IR of hot"), ("opt-code", "== Code of hot")] {
        let text = stdout(&["--shell", "--always-turbofan", &format!("--print-{flag}"), "--filter=hot", "-e", program]);
        assert!(text.starts_with(title) && !text.contains("of other"), "{text}");
    }
    for (flag, title) in [("--print-ir", "== IR of hot [maglev]"), ("--print-opt-code", "== Code of hot [maglev]")] {
        let text = stdout(&["--shell", "--always-maglev", flag, "--filter=hot", "-e", program]);
        assert!(text.starts_with(title), "{text}");
    }
}

#[test]
fn the_example_goes_up_and_down_and_up_again() {
    let output = upshift()
        .args(QUICK_CLIMB.split(' '))
        .args(["--trace-opt", "--trace-deopt", "examples/tiering.js"])
        .assert()
        .success();
    let text = String::from_utf8_lossy(&output.get_output().stderr);
    let mut lines = text.lines().filter(|line| line.contains("area"));
    for step in ["[maglev]: warm", "[turbofan]: hot", "wrong shape", "[maglev]: warm", "[turbofan]: hot"] {
        assert!(lines.any(|line| line.contains(step)), "no `{step}` in\n{text}");
    }
}

#[test]
fn single_threaded_starts_no_thread_to_compile_or_collect() {
    let program = "const { readdirSync, readFileSync } = require('fs');
        const kept = [];
        for (let i = 0; i < 1e6; i++) kept.push({ i });
        for (const id of readdirSync('/proc/self/task')) console.log(readFileSync(`/proc/self/task/${id}/comm`, 'utf8'));";
    let helpers = |flag| {
        let names = stdout(&["--no-maglev", flag, "--eval", program]);
        ["compiler", "heap"].map(|helper| names.lines().any(|name| name == helper))
    };
    assert_eq!(helpers("--no-single-threaded"), [true, true]);
    assert_eq!(helpers("--single-threaded"), [false, false]);
    assert_eq!(helpers("--predictable"), [false, false]);
}
