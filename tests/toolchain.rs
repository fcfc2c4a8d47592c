//! The fault in rustc that `docs/architecture.md` describes.

mod common;

use assert_cmd::Command;

fn stdout(command: &mut Command) -> String {
    String::from_utf8(command.assert().success().get_output().stdout.clone()).unwrap()
}

fn output_at(level: &str) -> String {
    let program = common::scratch_path("rustc-fault");
    let source = common::root().join("tests/fixtures/rustc-fault.rs");
    stdout(Command::new("rustc").arg(format!("-Copt-level={level}")).arg(source).arg("-o").arg(&program));
    stdout(&mut Command::new(program))
}

/// If a later compiler fails this, it has the fault too. Once `rust-version` is past the fault, its section can go.
#[test]
fn rustc_1_95_miscompiles_a_comparison_that_is_also_a_number() {
    let has_fault = stdout(Command::new("rustc").arg("--version")).starts_with("rustc 1.95.0 ");
    assert_eq!(output_at("0"), "1");
    assert_eq!(output_at("3"), if has_fault { "0" } else { "1" });
}
