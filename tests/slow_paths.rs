//! The census of slow paths, in the event stream and in `lab explain`.

mod common;

use serde_json::Value as Json;

const PROGRAM: &str = "tests/fixtures/slow-paths.js";
const CALLS: u64 = 58 * 2000;

fn summary(flags: &[&str]) -> Json {
    let path = common::scratch_path("events.jsonl");
    let events = format!("--events={}", path.display());
    common::upshift().args(flags).args([&events, PROGRAM]).assert().success().stdout("20183940000\n");
    common::take_events(&path).pop().unwrap()
}

fn path_at(summary: &Json, line: u32, name: &str) -> Json {
    let mut paths = summary["slow_paths"].as_array().unwrap().iter();
    paths.find(|path| path["site"]["line"] == line && path["name"] == name).expect(name).clone()
}

fn count(path: &Json) -> u64 {
    path["counts"].as_object().unwrap().values().filter_map(Json::as_u64).sum()
}

#[test]
fn each_tier_counts_every_fall_at_its_site() {
    for flag in ["--jitless", "--no-turbofan", "--no-maglev", "--predictable"] {
        let summary = summary(&["--record-slow-paths", "--no-concurrent-recompilation", flag]);
        let lookup = path_at(&summary, 7, "GetKeyed");
        assert_eq!((count(&lookup), &lookup["function"]), (CALLS, &"lookUp".into()), "{flag}");
        assert_eq!((&lookup["accesses"]["keys"], &lookup["accesses"]["shapes"]), (&58.into(), &1.into()), "{flag}");
        assert_eq!(count(&path_at(&summary, 17, "toSpliced")), 2000, "{flag}");
    }
}

#[test]
fn helpers_have_an_activity_of_their_own_on_both_clocks() {
    for flag in ["--predictable", "--no-predictable"] {
        let summary = summary(&["--no-concurrent-recompilation", flag]);
        assert!(summary["activity_us"]["helpers"].as_u64().unwrap() > 0, "{flag}");
        assert_eq!(summary["slow_paths"], Json::Array(Vec::new()));
    }
}

#[test]
fn explain_gives_the_reason_and_the_line() {
    let run = common::upshift().args(["lab", "explain", PROGRAM, "--clock=virtual", "--top=30"]).assert().success();
    let text = String::from_utf8_lossy(&run.get_output().stdout);
    for part in [
        "% in keyed lookup at tests/fixtures/slow-paths.js:7: 58 different keys on one shape",
        "7 | return table[key];",
        "% in generic arithmetic at tests/fixtures/slow-paths.js:11: with an int32 and an object",
    ] {
        assert!(text.contains(part), "{part}: {text}");
    }
}

#[test]
fn the_census_needs_a_stream() {
    common::upshift().args(["--record-slow-paths", PROGRAM]).assert().code(9);
}

#[test]
fn a_worker_runs_while_its_parent_takes_the_census() {
    let path = common::scratch_path("events.jsonl");
    let events = format!("--events={}", path.display());
    let program = "new (require('worker_threads').Worker)('console.log(6 * 7)', { eval: true })";
    common::upshift().args(["--record-slow-paths", &events, "-e", program]).assert().success().stdout("42\n");
    common::take_events(&path);
}
