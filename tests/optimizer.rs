//! What the optimizer does with each bytecode, and what each pass does to a graph.

mod common;

use std::collections::BTreeSet;

use upshift_ignition::bytecode::Opcode;

fn stdout(command: &mut assert_cmd::Command) -> String {
    String::from_utf8(command.assert().success().get_output().stdout.clone()).unwrap()
}

#[test]
fn every_bytecode_runs_as_native_code() {
    const SCRIPT: &str = "tests/js/jit/fixtures/every-bytecode.js";
    let listing = stdout(common::test_shell().args(["--print-bytecode", "--filter=use*", SCRIPT]));
    let words: BTreeSet<_> = listing.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    let names = Opcode::ALL.iter().map(|opcode| format!("{opcode:?}"));
    let missing: Vec<_> = names.filter(|name| !words.contains(name.as_str())).collect();
    assert!(missing.is_empty(), "{SCRIPT} has no use of {missing:?}");

    // The script itself checks that each of those functions is optimized.
    let events = common::events_of(SCRIPT, &["--turbo-verify"]);
    assert!(events.iter().all(|event| event["event"] != "compile-failed"));
}

/// `tests/passes/NAME.js` has a function `f`, and first a line with the passes to run. Its snapshot shows the graph
/// before and after the last of them. `INSTA_UPDATE=always` rewrites the snapshots.
#[test]
fn each_pass_matches_its_snapshot() {
    for name in upshift_turbofan::pass_names() {
        let script = format!("tests/passes/{name}.js");
        let source = std::fs::read_to_string(common::root().join(&script)).unwrap();
        let passes = source.lines().next().and_then(|line| line.strip_prefix("// passes: ")).unwrap();
        let flags = [&format!("--passes={passes}"), "--print-ir", "--turbo-verify", "--filter=f", &script];
        let listing = stdout(common::test_shell().args(flags));
        let stages: Vec<_> = listing.split("-- after ").skip(1).collect();
        let shown = stages[stages.len().saturating_sub(2)..].iter().map(|stage| format!("-- after {stage}"));
        let text = shown.collect::<String>().lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
        insta::with_settings!({ snapshot_path => "passes", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, text);
        });
    }
}
