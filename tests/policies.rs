//! Policies, schedules and the virtual clock.

mod common;

use std::fs;

use common::{events_of, scratch_file, scratch_path, upshift};
use serde_json::Value as Json;

const PROGRAM: &str = "examples/tiering.js";
const POLICIES: [&str; 4] = ["ticks", "invocations", "counter", "cost-benefit"];

/// What happened to `area`, with its number of calls at each tick.
fn story(flags: &[&str]) -> Vec<String> {
    let events = events_of(PROGRAM, &[&["--no-concurrent-recompilation"], flags].concat());
    let about_area = events.iter().filter(|event| event["function"] == "area" && event["event"] != "feedback");
    let line = |event: &Json| match event["event"].as_str().unwrap() {
        "tick" => format!("tick {} after {} calls", event["ticks"], event["invocations"]),
        kind => kind.into(),
    };
    about_area.map(line).collect()
}

fn stderr(flag: &str) -> (Option<i32>, String) {
    let output = upshift().args([flag, PROGRAM]).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn each_policy_optimizes_a_hot_function_at_a_time_of_its_own() {
    let mut stories = Vec::new();
    for policy in POLICIES {
        let story = story(&[&format!("--policy={policy}")]);
        assert!(story.contains(&"install".into()), "{policy}: {story:?}");
        assert!(!stories.contains(&story), "{policy}: {story:?}");
        stories.push(story);
    }
}

#[test]
fn a_script_can_decide_as_each_built_in_policy_does() {
    for policy in POLICIES {
        assert_eq!(
            story(&[&format!("--policy=examples/policies/{policy}.js")]),
            story(&[&format!("--policy={policy}")])
        );
    }
}

#[test]
fn a_script_sets_the_budget() {
    let policy = "export const initialBudget = (f) => f.bytecodeLength * 1000;
        export const onTick = (f) => ({ optimize: f.ticks === 1, budget: f.bytecodeLength * 3000 });";
    let story = story(&[&format!("--policy={}", scratch_file("policy.mjs", policy))]);
    let calls = |line: &str| line.split(' ').nth(3).unwrap().parse::<f64>().unwrap();
    assert_eq!((calls(&story[1]) / calls(&story[0])).round(), 4.0, "{story:?}");
    assert_eq!(story[2], "marked");
}

#[test]
fn a_policy_that_throws_stops_the_run() {
    let policy = scratch_file("throws.js", "exports.onTick = function decide() { throw new Error('no idea'); };");
    let (status, text) = stderr(&format!("--policy={policy}"));
    assert_eq!(status, Some(1));
    assert!(text.contains("no idea") && text.contains("throws.js:1"), "{text}");
}

#[test]
fn a_recorded_schedule_is_replayed() {
    let path = scratch_path("schedule.txt").display().to_string();
    let recorded = story(&["--ticks-before-optimization=4", &format!("--record-schedule={path}")]);
    assert_ne!(recorded, story(&[]));
    assert_eq!(story(&[&format!("--replay-schedule={path}")]), recorded);
}

#[test]
fn a_schedule_of_version_1_is_followed_and_its_unused_lines_are_named() {
    let path = scratch_file("schedule.txt", "\u{feff}version 1\r\n0 area\r7 absent\r\n");
    let flag = format!("--replay-schedule={path}");
    assert_eq!(story(&[&flag])[1], "marked");
    let (_, text) = stderr(&flag);
    assert!(text.contains("schedule.txt:3") && text.contains("absent"), "{text}");
}

#[test]
fn predictable_runs_are_identical() {
    let program = "const spin = (n) => { let sum = 0; for (let i = 0; i < n; i++) sum += Math.random(); return sum; };
        for (const delay of [30, 2, 10]) setTimeout(() => console.log(spin(3e5), Date.now(), performance.now()), delay);";
    let (program, events) = (scratch_file("clock.js", program), scratch_path("events.jsonl"));
    let run = || {
        let mut command = upshift();
        command.args(["--predictable", &format!("--events={}", events.display()), &program]);
        let printed = command.assert().success().get_output().stdout.clone();
        let stream = fs::read_to_string(&events).unwrap();
        let is_exact = |line: &&str| !line.contains(r#""event":"gc""#) && !line.contains(r#""event":"summary""#);
        (printed, stream.lines().filter(is_exact).collect::<String>())
    };
    let first = run();
    assert!(first.1.contains(r#""event":"osr-entry""#));
    assert_eq!(first, run());
}

#[test]
fn time_is_charged_to_the_collector_on_both_clocks() {
    let program = scratch_file(
        "collects.js",
        "const all = Array.from({ length: 3e5 }, () => ({})); for (let i = 0; i < 40; i++) gc();",
    );
    for clock in ["--predictable", "--no-predictable"] {
        let events = events_of(&program, &["--expose-gc", clock]);
        assert!(events.last().unwrap()["activity_us"]["collector"].as_u64().unwrap_or(0) > 0, "{clock}");
    }
}
