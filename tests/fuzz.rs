//! Short runs of the differential fuzzer. `docs/fuzzing.md` says how to make a long one.

use std::fs;

use assert_cmd::cargo::cargo_bin_cmd;

const UPSHIFT: &str = env!("CARGO_BIN_EXE_upshift");

fn fuzz(arguments: &[&str]) -> (Option<i32>, String) {
    let output = cargo_bin_cmd!("upshift").args(["lab", "fuzz"]).args(arguments).output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

/// An empty folder.
fn folder(name: &str) -> String {
    let path = format!("{}/fuzz-{name}", env!("CARGO_TARGET_TMPDIR"));
    _ = fs::remove_dir_all(&path);
    fs::create_dir_all(&path).unwrap();
    path
}

/// An engine that is a shell script, in which `$0` is upshift.
fn wrapped(script: &str) -> String {
    format!("--engine=sh -c '{script}' '{UPSHIFT}'")
}

/// An engine whose native tiers run some code before some programs.
fn planting(faults: &[(&str, &str)]) -> String {
    let edits: String = faults.iter().map(|(name, code)| format!("s|// Program {name},|{code}//|;")).collect();
    // The shell gives way to upshift, so that ending a hung run leaves no process behind.
    let copy = format!("{}/$$.js", env!("CARGO_TARGET_TMPDIR"));
    let edit_input = format!(r#"sed "{edits}" >"{copy}"; exec <"{copy}"; rm "{copy}""#);
    wrapped(&format!(r#"case $1 in --jitless) ;; *) {edit_input};; esac; exec "$0" "$@""#))
}

#[test]
fn the_tiers_agree_on_long_programs_that_reach_every_pass() {
    let (status, summary) = fuzz(&["--only=long", "--count=60", "--jobs=2", "--out", &folder("long")]);
    assert!(status == Some(0) && summary.starts_with("60 long and 0 short programs agreed"), "{summary}");
    for pass in upshift_turbofan::pass_names() {
        assert!(summary.contains(&format!("pass {pass}: ")), "{pass} never fired\n{summary}");
    }
}

#[test]
fn the_tiers_agree_on_short_programs() {
    let (status, summary) = fuzz(&["--only=short", "--count=30", "--jobs=2", "--out", &folder("short")]);
    assert!(status == Some(0) && summary.starts_with("0 long and 3000 short programs agreed"), "{summary}");
}

#[test]
fn short_programs_run_native_code() {
    let (_, batch) = fuzz(&["--only=short", "--count=1", "--print"]);
    let flags = ["--allow-natives-syntax", "--trace-opt", "--shell", "-", "--", "OptimizeFunctionOnNextCall"];
    for program in batch.split("// Program").skip(1).take(20) {
        let run = cargo_bin_cmd!("upshift").args(flags).write_stdin(format!("//{program}")).assert().success();
        assert!(String::from_utf8_lossy(&run.get_output().stderr).contains("compil"), "{program}");
    }
}

#[test]
fn a_run_has_both_sizes_and_may_end_by_time() {
    let (status, summary) = fuzz(&["--count=1", "--out", &folder("both")]);
    assert!(status == Some(0) && summary.starts_with("1 long and 100 short programs agreed"), "{summary}");
    assert_eq!(fuzz(&["--minutes=0.01", "--out", &folder("timed")]).0, Some(0));
    assert_eq!(fuzz(&["--minutes=-1"]).0, Some(9));
}

#[test]
fn a_difference_is_shrunk_and_saved() {
    let out = folder("planted");
    let (status, _) = fuzz(&["--seed=3", "--max-differences=1", &planting(&[("3", "print(0);")]), "--out", &out]);
    let saved = fs::read_to_string(format!("{out}/3.js")).unwrap();
    assert_eq!(status, Some(1));
    assert!(saved.contains("--always-") && saved.contains("got: 0") && saved.len() < 1000, "{saved}");
}

#[test]
fn each_fault_in_a_batch_is_blamed_on_its_program() {
    let out = folder("blamed");
    let engine = planting(&[("3-0", "quit(7);"), ("3-40", "print(0);"), ("3-41", "throw 1;"), ("3-99", "quit(8);")]);
    let (status, summary) = fuzz(&["--only=short", "--seed=3", "--count=1", &engine, "--out", &out]);
    assert!(status == Some(1) && summary.contains("0 long and 96 short programs agreed"), "{summary}");
    for (name, symptom) in
        [("3-0", "status: 7"), ("3-40", "wrong result"), ("3-41", "status: 1"), ("3-99", "status: 8")]
    {
        let file = format!("{out}/{name}.js");
        assert!(summary.lines().any(|line| line.contains(symptom) && line.ends_with(&file)), "{summary}");
        assert!(fs::read_to_string(file).unwrap().len() < 1000);
    }
}

#[test]
fn a_batch_goes_on_after_a_hang() {
    let out = folder("hung");
    let engine = planting(&[("3-5", "for(;;);")]);
    let (_, summary) =
        fuzz(&["--only=short", "--seed=3", "--count=1", "--timeout=30", "--shrink-time=0", &engine, "--out", &out]);
    assert!(summary.contains("99 short programs agreed") && summary.contains("1  hang; "), "{summary}");
    assert!(fs::exists(format!("{out}/3-5.js")).unwrap());
}

#[test]
fn a_fault_that_needs_an_earlier_program_is_saved_with_it() {
    let out = folder("together");
    // The realms of a batch share `print`.
    let engine = planting(&[("3-2", "print.harmed=1;"), ("3-9", "if(print.harmed)quit(7);")]);
    let (_, summary) = fuzz(&["--only=short", "--seed=3", "--count=1", &engine, "--out", &out]);
    let saved = fs::read_to_string(format!("{out}/3-9.js")).unwrap();
    assert!(summary.contains("status: 7; batch; "), "{summary}");
    assert!(saved.contains("Program 3-2,") && saved.matches("batch.push(").count() == 2, "{saved}");
}

#[test]
fn only_the_flags_that_an_engine_lists_are_used() {
    let commands = |help: &str, count: &str| {
        let log = format!("{}/log", folder("flags"));
        let script = format!(
            r#"case $1 in --help) echo {help};; --list-passes) echo a;; *) echo "$*" >>"{log}"; "$0" --jitless --shell -;; esac"#
        );
        assert_eq!(fuzz(&["--only=short", count, &wrapped(&script)]).0, Some(0));
        fs::read_to_string(log).unwrap()
    };
    let old = commands("nothing", "--count=8");
    let new = commands("--always-maglev --assert-types --ticks-in-maglev=N", "--count=16");
    for word in [
        "--assert-types",
        "--ticks-in-maglev=",
        "--no-maglev",
        "--no-turbofan",
        "OptimizeMaglevOnNextCall OptimizeFunction",
    ] {
        assert!(new.contains(word) && !old.contains(word), "{word}\n{old}\n{new}");
    }
}
