//! `node:test` and `--test`, on the project in `fixtures/test-runner`.

mod common;

use assert_cmd::assert::Assert;
use common::upshift;

fn run(arguments: &str) -> Assert {
    upshift().current_dir("tests/fixtures/test-runner").args(arguments.split(' ')).assert()
}

fn output(assert: Assert) -> String {
    String::from_utf8(assert.get_output().stdout.clone()).unwrap()
}

/// The names of the tests and suites that passed.
fn passed(arguments: &str) -> Vec<String> {
    let text = output(run(&format!("--test-reporter=tap {arguments}")).success());
    text.lines().filter_map(|line| Some(line.trim().strip_prefix("ok ")?.split_once(" - ")?.1.into())).collect()
}

#[test]
fn each_outcome_is_reported_as_in_node() {
    for mode in ["", "--test ", "--test --test-isolation=none "] {
        let expected = include_str!("fixtures/test-runner/outcomes.out");
        run(&format!("{mode}--test-reporter=./reporter.mjs outcomes.js")).code(1).stdout(expected);
    }
}

#[test]
fn files_are_found_and_tests_are_selected() {
    assert_eq!(passed("--test"), ["shape", "adds", "carries <&>", "sums"]);
    assert_eq!(passed("--test lib"), ["shape"]);
    assert_eq!(passed("--test --test-shard=1/2"), ["shape"]);
    assert_eq!(passed("--test --test-only test/*.js"), ["carries <&>", "sums"]);
    assert_eq!(passed("--test --test-name-pattern=/ADD/i test"), ["adds", "sums"]);
    assert_eq!(passed("--test --test-skip-pattern=sums.adds test"), ["carries <&>", "sums"]);
}

#[test]
fn a_file_that_is_missing_or_crashes_fails_the_run() {
    run("--test nowhere.js").code(1).stderr("Could not find 'nowhere.js'\n");
    let text = output(run("--test lib/helper.js").code(1));
    assert!(text.contains("this is no test file") && text.contains("ℹ fail 1"), "{text}");
}

#[test]
fn an_early_exit_hides_no_failure() {
    let text = output(run("--test exits-early.js").code(1));
    assert!(text.contains("exited before reporting it") && text.contains("ℹ fail 1"), "{text}");
}

#[test]
fn a_name_stays_text_in_xml() {
    let text = output(run("--test --test-reporter=junit test").success());
    assert!(text.contains(r#"<testcase name="carries &lt;&amp;&gt;""#), "{text}");
}
