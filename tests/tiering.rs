//! The rules of `docs/tiering.md` with TurboFan alone, seen through the natives and the event stream. `tiers.rs` has those
//! that take both native tiers.

mod common;

use common::select;
use serde_json::Value as Json;

/// The events of a fixture, which checks its own results. Compilation is synchronous, so that they repeat.
fn run(fixture: &str, flags: &[&str]) -> Vec<Json> {
    let flags = [&["--no-maglev", "--no-concurrent-recompilation"], flags].concat();
    common::events_of(&format!("tests/js/tiering/fixtures/{fixture}.js"), &flags)
}

/// Each tick's count and decision.
fn ticks<'a>(events: &'a [Json], function: &str) -> Vec<(u64, &'a str)> {
    let ticks = select(events, "tick", function).into_iter();
    ticks.map(|tick| (tick["ticks"].as_u64().unwrap(), tick["decision"].as_str().unwrap())).collect()
}

fn waiting(counts: std::ops::Range<u64>) -> Vec<(u64, &'static str)> {
    counts.map(|count| (count, "do-not-optimize")).collect()
}

#[test]
fn a_small_function_is_optimized_at_the_first_tick_without_a_change_of_feedback() {
    let events = run("small", &["--interrupt-budget=2000", "--ticks-before-optimization=1000"]);
    let mut changed = false;
    let mut decisions = Vec::new();
    for event in &events {
        if event["event"] == "tick" && event["function"] == "small" {
            decisions.push((changed, event["decision"].as_str().unwrap()));
        }
        changed = event["event"] == "feedback" || changed && event["event"] != "tick";
    }
    let (last, earlier) = decisions.split_last().unwrap();
    assert_eq!(*last, (false, "small-function"));
    assert!(earlier.iter().all(|&decision| decision == (true, "do-not-optimize")), "{earlier:?}");
}

#[test]
fn a_small_function_waits_while_feedback_changes_elsewhere() {
    let events = run("restless", &["--interrupt-budget=1", "--ticks-before-optimization=1000"]);
    assert_eq!(ticks(&events, "small"), [waiting(0..6), vec![(6, "small-function")]].concat());
}

#[test]
fn a_large_function_is_optimized_when_its_ticks_reach_the_formula() {
    for (base, allowance) in [(2, 1200), (5, 300)] {
        let flags =
            [format!("--ticks-before-optimization={base}"), format!("--bytecode-size-allowance-per-tick={allowance}")];
        let events = run("large", &[&flags[0], &flags[1]]);
        let length = select(&events, "tick", "large")[0]["bytecode_length"].as_u64().unwrap();
        let needed = base + length / allowance;
        assert!(needed > base);
        assert_eq!(ticks(&events, "large"), [waiting(0..needed), vec![(needed, "hot-and-stable")]].concat());
    }
}

#[test]
fn a_change_of_feedback_resets_the_ticks() {
    let events = run("feedback", &["--interrupt-budget=100", "--ticks-before-optimization=5"]);
    assert_eq!(ticks(&events, "shifting"), [waiting(0..4), waiting(0..5), vec![(5, "hot-and-stable")]].concat());
}

#[test]
fn a_long_loop_is_entered_by_on_stack_replacement() {
    for flags in [&["--concurrent-recompilation"][..], &[]] {
        let events = run("long-loop", flags);
        assert_eq!(select(&events, "install", "spin")[0]["osr"], true);
        assert_eq!(select(&events, "osr-entry", "spin")[0]["site"]["line"], 6);
    }
}

#[test]
fn code_from_the_compiler_thread_is_installed() {
    let events = run("prompt-install", &["--concurrent-recompilation"]);
    assert_eq!(select(&events, "install", "callee").len(), 1);
}

#[test]
fn an_eager_deoptimization_rebuilds_inlined_frames() {
    let events = run("eager", &[]);
    let inlined = select(&events, "compile", "outer")[0]["inlined"].to_string();
    assert!(inlined.contains("middle") && inlined.contains("inner"), "{inlined}");
    let [deopt] = select(&events, "deopt", "outer")[..] else { panic!("expected one deoptimization") };
    assert_eq!([&deopt["kind"], &deopt["reason"]], ["eager", "wrong shape"]);
    let without_id = |field: &str| deopt[field].as_str().unwrap().split_once('#').unwrap().0;
    assert_eq!(["expected", "actual"].map(without_id), ["{x}", "{y, x}"]);
    assert_eq!(deopt["site"]["line"], 5);
}

#[test]
fn a_wrong_shape_is_told_by_its_difference() {
    let events = common::events_of("tests/fixtures/shape-differences.js", &[]);
    for (name, ending) in [
        ("late", ", which adds n, and lacks m"),
        ("order", ", which has s before r"),
        ("class", ", which inherits from Square.prototype instead of Circle.prototype"),
        ("readOnly", ", which has r read-only instead of plain"),
        ("nearest", " adds z"),
    ] {
        let actual = select(&events, "deopt", &format!("{name}Reader"))[0]["actual"].as_str().unwrap();
        assert!(actual.ends_with(ending), "{actual}");
    }
}

#[test]
fn a_lazy_deoptimization_reaches_a_frame_that_is_waiting() {
    let events = run("lazy", &[]);
    let [deopt] = select(&events, "deopt", "outer")[..] else { panic!("expected one deoptimization") };
    assert_eq!([&deopt["kind"], &deopt["reason"]], ["lazy", "`step` was overwritten"]);
}

#[test]
fn a_function_that_keeps_changing_waits_longer_each_time_and_is_given_up() {
    let limits = ["--max-recompilations=3", "--bytecode-size-allowance-per-recompilation=100000"];
    let events = run("unstable", &[&["--interrupt-budget=500"][..], &limits].concat());
    let waits = ticks(&events, "unstable").into_iter().filter(|tick| tick.1 == "hot-and-stable").map(|tick| tick.0);
    assert_eq!(waits.collect::<Vec<_>>(), [2, 3, 6, 11, 18]);
    assert_eq!(select(&events, "compile", "unstable").len(), 4);
    assert_eq!(select(&events, "compile-failed", "unstable")[0]["reason"], "it was deoptimized 4 times");
}

#[test]
fn a_function_that_keeps_changing_ends_in_generic_code() {
    let events = run("unstable", &["--interrupt-budget=500", "--max-deopts=2"]);
    assert_eq!(select(&events, "deopt", "unstable").len(), 2);
    assert_eq!(select(&events, "install", "unstable").len(), 3);
}

#[test]
fn paths_that_are_met_late_do_not_end_speculation() {
    let events = run("late-shapes", &["--interrupt-budget=500", "--max-deopts=2"]);
    let reasons: Vec<_> = select(&events, "deopt", "read").iter().map(|deopt| &deopt["reason"]).collect();
    assert_eq!(reasons, ["this code had never run", "this code had never run", "wrong shape", "wrong shape"]);
}

#[test]
fn new_paths_and_lost_bets_together_stay_within_the_default_recompilations() {
    let flags = ["--interrupt-budget=100", "--bytecode-size-allowance-per-recompilation=100000"];
    let events = run("late-everything", &flags);
    let reasons: Vec<_> = select(&events, "deopt", "read").iter().map(|deopt| &deopt["reason"]).collect();
    assert_eq!(reasons, [["this code had never run"; 8], ["wrong shape"; 8]].concat());
    assert_eq!(select(&events, "install", "read").len(), 17);
}

#[test]
fn code_that_is_not_entered_ages() {
    let events = run("aged", &["--expose-gc", "--code-aging-threshold=3"]);
    assert_eq!(select(&events, "deopt", "idle")[0]["kind"], "aged");
    assert!(select(&events, "deopt", "busy").iter().all(|deopt| deopt["kind"] != "aged"));
}

#[test]
fn the_memory_of_aged_code_is_reused() {
    const SPACE: u64 = 1 << 20;
    let events = run("code-reuse", &["--expose-gc", "--code-aging-threshold=1", "--max-code-space-size=1"]);
    let bytes = |kind| -> u64 {
        select(&events, kind, "anonymous").iter().map(|event| event["code_bytes"].as_u64().unwrap()).sum()
    };
    assert!(bytes("compile") > 2 * SPACE && bytes("compile") - bytes("code-freed").min(bytes("compile")) < SPACE);
    assert_eq!(select(&events, "install", "anonymous").len(), 200);
}

#[test]
fn the_stream_begins_with_the_configuration_and_ends_with_a_summary() {
    let events = run("small", &["--interrupt-budget=2000"]);
    let config = &events[0];
    let summary = events.last().unwrap();
    assert_eq!([&config["event"], &summary["event"]], ["config", "summary"]);
    assert_eq!([&config["schema"], &config["flags"]["interrupt-budget"]], [1, 2000]);
    assert_eq!(summary["counts"]["tick"], events.iter().filter(|event| event["event"] == "tick").count());
}

#[test]
fn a_site_whose_objects_survive_is_tenured() {
    // What the old space gains between collections was allocated there.
    let tenured_megabytes = |events: &[Json]| {
        let collections: Vec<_> = events.iter().filter(|event| event["event"] == "gc").collect();
        let old = |event: &Json, when: &str| event[when]["old-pointer"].as_u64().unwrap();
        collections.windows(2).map(|pair| old(pair[1], "bytes_before") - old(pair[0], "bytes_after")).sum::<u64>() >> 20
    };
    let events = run("pretenuring", &[]);
    assert!(tenured_megabytes(&events) >= 8);
    assert!(select(&events, "deopt", "keep").is_empty());
    assert!(events.iter().any(|event| event["kind"] == "mark-step"));

    let events = run("pretenuring", &["--no-allocation-site-pretenuring", "--no-incremental-marking"]);
    assert!(tenured_megabytes(&events) == 0 && events.iter().all(|event| event["kind"] != "mark-step"));
}
