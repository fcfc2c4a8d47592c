//! `upshift lab`, on the virtual clock, so that no test depends on the machine's speed.
//! `.ci/run` runs the ignored ones too. `tests/pages` drives the pages.

mod common;
#[path = "lab/diff.rs"]
mod diff;
#[path = "lab/like_with_like.rs"]
mod like_with_like;
#[path = "lab/project.rs"]
mod project;
#[path = "lab/saving.rs"]
mod saving;
#[path = "lab/workloads.rs"]
mod workloads;

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use common::{QUICK_CLIMB, scratch_path, upshift};
use serde_json::Value as Json;

const ODD_NAMES: &str = "tests/fixtures/odd-names.js";
const GRID: [&str; 4] = ["--vary", "interrupt-budget=1000,100000", "--vary", "ticks-before-optimization=1,4"];

fn stdout(command: &mut Command) -> String {
    String::from_utf8(command.assert().success().get_output().stdout.clone()).unwrap()
}

fn lab(arguments: &[&str]) -> String {
    stdout(upshift().arg("lab").args(arguments))
}

fn scratch(name: &str) -> String {
    scratch_path(name).display().to_string()
}

fn bench(out: &str) -> String {
    let configs = ["--config", "base=", "--config", "same=", "--config", "slow=--jitless"];
    lab(&[&["bench", ODD_NAMES, "--clock=virtual", "--out", out], &configs[..]].concat())
}

fn row<'a>(table: &'a str, word: &str) -> &'a str {
    table.lines().find(|line| line.split_whitespace().any(|cell| cell == word)).expect(table)
}

#[test]
fn bench_finds_a_slowdown_and_no_difference_between_equals() {
    let table = bench(&scratch("results.json"));
    assert!(row(&table, "slow").ends_with("slower") && row(&table, "same").contains("inconclusive"), "{table}");
}

#[test]
fn a_trial_with_the_wrong_output_is_left_out() {
    let program = common::scratch_file("differs.js", "console.log(typeof gc);");
    let arguments = ["lab", "bench", &program, "--runs=3", "--config", "base=", "--config", "odd=--expose-gc"];
    let output = upshift().args(arguments).assert().failure().get_output().stdout.clone();
    let table = String::from_utf8(output).unwrap();
    assert!(row(&table, "wrong-output").contains("odd") && row(&table, "odd").contains("no trials"), "{table}");
}

#[test]
fn operations_are_chosen_by_name_and_must_agree() {
    let text = "module.exports = { sum: () => (i) => i + 1, later: () => async (i) => i, odd: () => () => typeof gc === 'function', no: 0 };";
    let suite = format!("operations={}", common::scratch_file("operations.js", text));
    let arguments = ["lab", "bench", "--suite", &suite, "--only=sum,later,odd", "--clock=virtual"];
    let configs = ["--config", "base=", "--config", "slow=--jitless --expose-gc"];
    let output = upshift().args(arguments).args(configs).assert().failure().get_output().stdout.clone();
    let table = String::from_utf8(output).unwrap();
    let has_row = |name: &str, end: &str| table.lines().any(|line| line.contains(name) && line.ends_with(end));
    assert!(table.contains("A million calls") && has_row("/sum ", "slower") && has_row("/later ", "slower"), "{table}");
    assert!(row(&table, "wrong-output").contains("/odd") && !table.contains("/no "), "{table}");
}

#[test]
fn a_run_resumes_with_the_trials_that_it_has() {
    let path = scratch("results.json");
    let read = || serde_json::from_slice::<Json>(&fs::read(&path).unwrap()).unwrap();
    bench(&path);
    let mut results = read();
    let trials = results["trials"].as_array_mut().unwrap();
    let all = trials.len();
    trials.truncate(1);
    trials[0]["ms"] = 1234.5.into();
    fs::write(&path, results.to_string()).unwrap();
    bench(&path);
    assert_eq!(read()["trials"].as_array().unwrap().len(), all);
    assert_eq!(read()["trials"][0]["ms"], 1234.5);
}

#[test]
#[ignore = "needs GNU parallel"]
fn jobs_run_by_gnu_parallel_merge_into_the_same_sweep() {
    let folder = scratch_path("jobs");
    fs::create_dir(&folder).unwrap();
    let sweep = |more: &[&str]| lab(&[&["sweep", ODD_NAMES], &GRID[..], more].concat());
    let jobs = sweep(&["--emit-jobs", "--out", folder.join("sweep.json").to_str().unwrap()]);
    Command::new("parallel").write_stdin(jobs).assert().success();
    let parts: Vec<PathBuf> = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(parts.len(), 5);
    assert_eq!(stdout(upshift().args(["lab", "report"]).args(&parts)), sweep(&[]));
}

#[test]
fn ablate_shows_what_a_pass_saves_and_how_often_it_fired() {
    let text = lab(&["ablate", "--only=closures", "--passes=inlining"]);
    assert!(row(&text, "inlining").contains("slower") && text.contains("calls inlined"), "{text}");
}

#[test]
fn no_policy_beats_the_oracle_whose_schedule_is_saved() {
    let out = scratch("oracle.json");
    let folder = scratch("schedules");
    lab(&["oracle", "--only=phases", "--iterations=1", "--steps=4", "--out", &out, "--schedules", &folder]);
    let results: Json = serde_json::from_slice(&fs::read(out).unwrap()).unwrap();
    let time = |config: usize| {
        results["trials"].as_array().unwrap().iter().find(|trial| trial["config"] == config).unwrap()["ms"].as_f64()
    };
    assert!((1..=4).all(|policy| time(0) <= time(policy)) && (1..=4).any(|policy| time(0) < time(policy)));
    assert!(fs::read_to_string(format!("{folder}/phases.schedule")).unwrap().contains("phases.js:"));
}

#[test]
fn explain_names_the_line_and_the_properties_of_a_deoptimization() {
    let text = lab(&["explain", "examples/tiering.js", "--flags=--no-maglev"]);
    for part in
        ["tiering.js:6; expected {width, height}", "found {label, width, height}", "not optimized: it never ran"]
    {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn explain_tells_the_tiers_apart() {
    let text = lab(&["explain", "examples/tiering.js", &format!("--flags={QUICK_CLIMB} --no-turbofan")]);
    let parts =
        ["it got quick code", "calls left Maglev's code, which was kept: wrong shape", "it lost its quick code"];
    for part in parts.into_iter().chain(["% of the run; maglev", "in quick code, and not optimized: --no-turbofan"]) {
        assert!(text.contains(part), "{part}: {text}");
    }
}

#[test]
fn explain_names_the_limit_that_keeps_a_function_in_the_interpreter() {
    let text = lab(&["explain", ODD_NAMES, "--clock=virtual", "--flags=--max-optimized-bytecode-size=10"]);
    assert!(text.contains("no tier takes more than 10 (--max-optimized-bytecode-size)"), "{text}");
    assert!(!text.contains("could not compile"), "{text}");
}

#[test]
fn inspect_begins_with_the_hottest_match() {
    let text =
        "const cold = { search() {} };\ncold.search();\nfunction search(n) {\n  while (n > 0) n--;\n}\nsearch(1e6);";
    let program = common::scratch_file("two.js", text);
    let printed = lab(&["inspect", &program, "--function=search", "--out", &scratch("page.html")]);
    let lines: Vec<_> = printed.lines().collect();
    assert!(lines[1].contains("two.js:3)") && lines[2..].iter().any(|line| line.contains("two.js:1)")), "{printed}");
}

#[test]
fn inspect_takes_a_place() {
    let text = "function outer() {\n  function inner() {\n    [1].map(() => 0);\n  }\n  inner();\n}\nouter();";
    let program = common::scratch_file("nest.js", text);
    for (place, expected) in
        [("2", &["inner"][..]), ("3", &["<anonymous>", "inner"]), ("3:15", &["<anonymous>"]), ("5", &["outer"])]
    {
        let printed =
            lab(&["inspect", &program, &format!("--function={program}:{place}"), "--out", &scratch("page.html")]);
        let mut names: Vec<_> = printed.lines().skip(1).filter_map(|line| line.split_whitespace().next()).collect();
        names.sort_unstable();
        assert_eq!(names, expected, "{place}");
    }
}

#[test]
fn reports_show_each_tier_and_its_exits() {
    let [results, trace] = ["results.json", "out.trace"].map(scratch);
    let configs = ["--config", &format!("both={QUICK_CLIMB}"), "--config", "top=--no-maglev"];
    let table = lab(&[&["bench", "examples/tiering.js", "--clock=virtual", "--out", &results], &configs[..]].concat());
    assert!(row(&table, "maglev").contains("both") && table.matches(" maglev ").count() == 1, "{table}");
    lab(&["report", &results, "--out", &trace]);
    let trace = fs::read_to_string(trace).unwrap();
    for name in ["quick", "quick compile", "optimized", "exit: wrong shape [maglev]"] {
        assert!(trace.contains(&format!("\"name\":\"{name}\"")), "{name}");
    }
}

#[test]
fn names_stay_text_in_csv() {
    let results = scratch("r.json");
    let csv = scratch("r.csv");
    bench(&results);
    lab(&["report", &results, "--out", &csv]);
    let csv = fs::read_to_string(csv).unwrap();
    assert!(csv.contains(",'=1+1") && !csv.contains(",=1+1"), "{csv}");
}

#[test]
fn an_event_stream_of_schema_1_opens() {
    let text = lab(&["report", "tests/fixtures/events-schema-1.jsonl"]);
    for part in ["4.2 ms: compilers 62%", "after 75 calls and 7475 back edges", "expected {width, height}#75"] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn results_of_version_1_open() {
    let saved = Path::new("tests/fixtures/results-version-1.json");
    let table = stdout(upshift().args(["lab", "report"]).arg(saved));
    assert!(row(&table, "slow").contains("2.984  slower"), "{table}");
}
