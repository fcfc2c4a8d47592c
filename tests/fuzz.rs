//! A short run of the differential fuzzer. `docs/fuzzing.md` says how to make a long one.

use assert_cmd::cargo::cargo_bin_cmd;

fn fuzz(arguments: &[&str]) -> (Option<i32>, String) {
    let output = cargo_bin_cmd!("upshift").args(["lab", "fuzz"]).args(arguments).output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn the_tiers_agree_on_programs_that_reach_every_pass() {
    let (status, summary) = fuzz(&["--count=60", "--jobs=2", "--out", env!("CARGO_TARGET_TMPDIR")]);
    assert!(status == Some(0) && summary.starts_with("60 programs agreed"), "{summary}");
    for pass in upshift_turbofan::pass_names() {
        assert!(summary.contains(&format!("pass {pass}: ")), "{pass} never fired\n{summary}");
    }
}

#[test]
fn a_difference_is_shrunk_and_saved() {
    // An engine that prints one line too many under one set of flags.
    let script = r#"case "$*" in *--always-turbofan*) echo wrong;; esac; exec "$0" "$@""#;
    let engine = format!("sh -c '{script}' '{}'", env!("CARGO_BIN_EXE_upshift"));
    let out = format!("{}/planted", env!("CARGO_TARGET_TMPDIR"));
    let (status, _) = fuzz(&["--seed=3", "--max-differences=1", "--engine", &engine, "--out", &out]);
    let saved = std::fs::read_to_string(format!("{out}/3.js")).unwrap();
    assert_eq!(status, Some(1));
    assert!(saved.contains("--always-turbofan") && saved.contains("got: wrong") && saved.len() < 1000, "{saved}");
}
