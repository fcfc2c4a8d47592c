//! Policies, schedules and the virtual clock.

mod common;

use std::collections::BTreeSet;
use std::fs;

use common::{events_of, scratch_file, scratch_path, select, upshift};
use serde_json::Value as Json;

const PROGRAM: &str = "examples/tiering.js";
const POLICIES: [&str; 5] = ["ticks", "invocations", "counter", "cost-benefit", "stability"];
const TIERS: [&str; 3] = ["--maglev", "--no-maglev", "--no-turbofan"];

/// What happened to `area`, with its number of calls at each tick.
fn story(flags: &[&str]) -> Vec<String> {
    let fixed = ["--no-concurrent-recompilation", "--exits-before-deopt=5", "--bytecode-size-allowance-per-exit=1000"];
    let events = events_of(PROGRAM, &[&fixed, flags].concat());
    let about_area = events.iter().filter(|event| event["function"] == "area");
    let about_area = about_area.filter(|event| event["tier"].is_string() || event["event"] == "tick");
    let line = |event: &Json| match event["event"].as_str().unwrap() {
        "tick" => format!("tick {} after {} calls", event["ticks"], event["invocations"]),
        kind => format!("{kind} {}", event["tier"].as_str().unwrap()),
    };
    about_area.map(line).collect()
}

/// The tier of each code that was installed.
fn installs(story: &[String]) -> Vec<String> {
    story.iter().filter_map(|line| line.strip_prefix("install ")).map(String::from).collect()
}

/// All that is the same in each run on the virtual clock, times included.
fn repeatable_events(program: &str, flags: &[&str]) -> Vec<Json> {
    let mut events = events_of(program, &[&["--predictable"], flags].concat());
    events.retain(|event| !["config", "gc", "summary"].iter().any(|kind| event["event"] == *kind));
    events
}

fn stderr(flag: &str) -> (Option<i32>, String) {
    let output = upshift().args([flag, PROGRAM]).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn each_policy_compiles_a_hot_function_at_times_of_its_own() {
    let mut stories = Vec::new();
    for policy in POLICIES {
        for (tiers, first) in TIERS.into_iter().zip(["maglev", "turbofan", "maglev"]) {
            let story = story(&[&format!("--policy={policy}"), tiers]);
            assert_eq!(installs(&story)[0], first, "{policy} {tiers}");
            assert!(!stories.contains(&story), "{policy} {tiers}: {story:?}");
            stories.push(story);
        }
    }
}

#[test]
fn each_model_climbs_to_the_top() {
    for flag in ["--policy=invocations", "--policy=counter", "--policy=cost-benefit"] {
        assert_eq!(
            installs(&story(&[flag, "--compile-cost-per-byte=1000", "--maglev-compile-cost-per-byte=100"]))[..2],
            ["maglev", "turbofan"],
            "{flag}"
        );
    }
}

#[test]
fn each_model_has_a_threshold_for_maglev() {
    let calls = |flags: &[&str]| {
        let events = events_of("tests/js/tiering/fixtures/climb.js", flags);
        let ticks = select(&events, "tick", "read");
        ticks.iter().find(|tick| tick["decision"] != "do-not-optimize").unwrap()["invocations"].as_u64().unwrap()
    };
    // A call runs all of the function's bytecode, and the counter is read once in 64 calls.
    let counted = calls(&["--policy=invocations", "--invocation-count-for-maglev=700"]);
    assert!((700..800).contains(&counted), "{counted}");
    let counted = calls(&["--policy=counter", "--counter-threshold-for-maglev=9000", "--counter-entry-weight=10"]);
    assert!((900..1000).contains(&counted), "{counted}");
}

#[test]
fn cost_benefit_skips_a_tier_that_does_not_pay() {
    let chosen = |flag| installs(&story(&["--policy=cost-benefit", flag])).into_iter().collect::<BTreeSet<_>>();
    assert_eq!(chosen("--maglev-compile-cost-per-byte=6000"), ["turbofan".into()].into());
    assert_eq!(chosen("--expected-maglev-speedup=100"), ["maglev".into()].into());
}

#[test]
fn a_script_can_decide_as_each_built_in_policy_does() {
    for policy in POLICIES {
        for tiers in TIERS {
            let script = story(&[&format!("--policy=examples/policies/{policy}.js"), tiers]);
            assert_eq!(script, story(&[&format!("--policy={policy}"), tiers]), "{policy} {tiers}");
        }
    }
}

#[test]
fn a_script_chooses_the_tier() {
    let chosen = |answer: &str| {
        let policy = scratch_file("policy.js", &format!("exports.onTick = (f) => f.name === 'area' && ({answer});"));
        installs(&story(&[&format!("--policy={policy}")]))
    };
    assert_eq!(chosen("{ tier: 'maglev' }"), ["maglev"; 2]);
    assert_eq!(chosen("{ tier: 'maglev', optimize: true }"), ["maglev"; 2]);
    assert_eq!(chosen("{ tier: 'turbofan' }"), ["turbofan"; 2]);
    assert_eq!(chosen("{ tier: f.tier === null ? 'maglev' : 'turbofan' }")[..2], ["maglev", "turbofan"]);
    assert_eq!(chosen("{ tier: 'maglev', optimize: false }"), [""; 0]);

    let policy = scratch_file("policy.js", "exports.onTick = () => ({ tier: 'sparkplug' });");
    let (status, text) = stderr(&format!("--policy={policy}"));
    assert!(status == Some(1) && text.contains("'sparkplug' }; expected a tier of 'maglev', 'turbofan'"), "{text}");
}

#[test]
fn a_policy_or_a_schedule_that_knows_one_tier_runs_as_without_maglev() {
    let policy = scratch_file("policy.js", "exports.onTick = (f) => f.name === 'pick' ? true : { optimize: false };");
    let schedule = scratch_file("schedule.txt", "version 1\nflag --interrupt-budget=20000\n1 pick\n0 pick");
    let [policy, schedule] = [format!("--policy={policy}"), format!("--replay-schedule={schedule}")];
    for flags in [[&*policy, "--interrupt-budget=20000"], [&schedule, "--maglev"]] {
        let events = repeatable_events("tests/js/tiering/fixtures/late-path.js", &flags);
        assert_eq!(select(&events, "deopt", "pick").len(), 1, "{flags:?}");
        let without = [&flags[..], &["--no-maglev"]].concat();
        assert_eq!(events, repeatable_events("tests/js/tiering/fixtures/late-path.js", &without), "{flags:?}");
    }
}

#[test]
fn a_script_sets_the_budget() {
    let policy = "export const initialBudget = (f) => f.bytecodeLength * 1000;
        export const onTick = (f) => ({ optimize: f.ticks === 1, budget: f.bytecodeLength * 3000 });";
    let story = story(&[&format!("--policy={}", scratch_file("policy.mjs", policy))]);
    let calls = |line: &str| line.split(' ').nth(3).unwrap().parse::<f64>().unwrap();
    assert_eq!((calls(&story[1]) / calls(&story[0])).round(), 4.0, "{story:?}");
    assert_eq!(story[2], "marked turbofan");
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
    for policy in POLICIES {
        for tiers in TIERS {
            let flags = [&format!("--policy={policy}"), tiers, "--interrupt-budget=20000"];
            let recorded = repeatable_events(PROGRAM, &[&flags[..], &[&format!("--record-schedule={path}")]].concat());
            assert!(recorded.iter().any(|event| event["event"] == "install"), "{flags:?}");
            assert!(repeatable_events(PROGRAM, &[&format!("--replay-schedule={path}")]) == recorded, "{flags:?}");
        }
    }
}

#[test]
fn a_schedule_names_the_tier() {
    let text = "version 2\nflag --interrupt-budget=9000\n3 maglev area\n0 maglev area\n1 turbofan area\n";
    let flag = format!("--replay-schedule={}", scratch_file("schedule.txt", text));
    let story = story(&[&flag]);
    assert_eq!(installs(&story)[..2], ["maglev", "turbofan"]);
    assert_eq!([&story[4], &story[10]], ["marked maglev", "marked turbofan"]);
    assert!(stderr(&flag).1.contains("schedule.txt:4 matched nothing: 0 maglev area"));
}

#[test]
fn a_schedule_of_version_1_is_followed_and_its_unused_lines_are_named() {
    let path = scratch_file("schedule.txt", "\u{feff}version 1\r\n0 area\r7 absent\r\n");
    let flag = format!("--replay-schedule={path}");
    assert_eq!(story(&[&flag])[1], "marked turbofan");
    let (_, text) = stderr(&flag);
    assert!(text.contains("schedule.txt:3") && text.contains("absent"), "{text}");
    let refusal = upshift().args([&flag, "--no-turbofan", PROGRAM]).assert().failure().get_output().stderr.clone();
    assert!(String::from_utf8(refusal).unwrap().contains("both tiers being off"));
}

#[test]
fn predictable_runs_are_identical() {
    let program = "const spin = (n) => { let sum = 0; for (let i = 0; i < n; i++) sum += Math.random(); return sum; };
        for (const delay of [30, 2, 10]) setTimeout(() => console.log(spin(3e5), Date.now(), performance.now()), delay);";
    let program = scratch_file("clock.js", program);
    let events = scratch_path("events.jsonl");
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

#[test]
fn a_flag_sets_how_many_shapes_a_site_tells_apart() {
    let program = "function read(box) { return box.a; } for (let i = 0; i < 12; i++) read({ ['p' + i]: 0, a: 1 });";
    let program = scratch_file("shapes.js", program);
    let states = |most: u32| {
        let events = events_of(&program, &[&format!("--max-polymorphic-shapes={most}")]);
        let changes = select(&events, "feedback", "read");
        (changes.len(), changes.last().unwrap()["to"] == "megamorphic")
    };
    assert_eq!([1, 8, 12].map(states), [(2, true), (9, true), (12, false)]);
}
