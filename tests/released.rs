//! The files in `fixtures/released` were written by release 0.1.0, and must open whole. Never rewrite them.

mod common;

use std::fs;
use std::path::PathBuf;

use serde_json::Value as Json;

fn folder() -> PathBuf {
    common::root().join("tests/fixtures/released")
}

/// The standard output of a run in that folder, which must succeed and complain of nothing.
fn run(arguments: &[&str]) -> String {
    let run = common::upshift().current_dir(folder()).args(arguments).assert().success().stderr("");
    String::from_utf8(run.get_output().stdout.clone()).unwrap()
}

/// What `lab report` prints, and what it writes to a file of that name.
fn report(file: &str, name: &str) -> (String, String) {
    let path = common::scratch_path(name);
    let printed = run(&["lab", "report", file, "--out", path.to_str().unwrap()]);
    (printed, fs::read_to_string(path).unwrap())
}

/// Each function that is marked for optimization while the program runs with `flag`.
fn marked_under(flag: &str) -> Vec<Json> {
    let path = common::scratch_path("events.jsonl");
    let events = format!("--events={}", path.display());
    assert_eq!(run(&["--predictable", flag, &events, "program.js"]), "3000006\n");
    let marks = common::take_events(&path).into_iter().filter(|event| event["event"] == "marked");
    marks.map(|event| event["function"].clone()).collect()
}

#[test]
fn results_give_the_table_that_was_exported_from_them() {
    let (printed, table) = report("results-1.json", "results.csv");
    assert_eq!(table, fs::read_to_string(folder().join("results-1.csv")).unwrap());
    assert!(printed.contains("45.8 ms  0.937  faster"), "{printed}");
}

/// Whether `new` has every field of `old`, with the same value.
fn keeps(new: &Json, old: &Json) -> bool {
    match (new, old) {
        (Json::Object(_), Json::Object(fields)) => fields.iter().all(|(name, field)| keeps(&new[name], field)),
        (Json::Array(new), Json::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| keeps(new, old))
        }
        _ => new == old,
    }
}

#[test]
fn results_that_are_saved_again_keep_every_field() {
    let released = fs::read_to_string(folder().join("results-1.json")).unwrap();
    let (_, saved) = report("results-1.json", "results.json");
    let [saved, released] = [saved, released].map(|text| serde_json::from_str::<Json>(&text).unwrap());
    assert!(keeps(&saved, &released) && !keeps(&released, &saved));
}

#[test]
fn events_can_be_set_against_those_of_a_new_run() {
    let path = common::scratch_path("events.jsonl").display().to_string();
    run(&["--predictable", "--jitless", &format!("--events={path}"), "program.js"]);
    let printed = run(&["lab", "diff", "events-1.jsonl", &path]);
    let whole = printed.lines().find(|line| line.contains("the whole run")).expect(&printed);
    assert!(whole.contains(" 48.5 ms ") && printed.contains("events-1.jsonl: TurboFan at"), "{printed}");
}

#[test]
fn events_are_read_from_the_first_to_the_summary() {
    let (printed, trace) = report("events-1.jsonl", "events.trace");
    let facts = [
        "48.5 ms: interpreter 85%, compilers 8%, native 5%, collector 3%",
        "it was marked: script, at stable tick 2, after 24578 calls",
        "it was optimized, in 0.2 ms",
        "it was deoptimized (eager): wrong shape at program.js:2",
        "to polymorphic {width, height}#179 {depth, width, height}#241",
    ];
    for fact in facts {
        assert!(printed.contains(fact), "{fact}: {printed}");
    }
    assert_eq!(trace.matches("\"scavenge\"").count(), 10);
}

#[test]
fn the_schedule_is_replayed() {
    assert_eq!(marked_under("--replay-schedule=schedule-1.txt"), ["area"]);
}

#[test]
fn the_policy_decides() {
    assert_eq!(marked_under("--policy=policy.js"), ["area"]);
}
