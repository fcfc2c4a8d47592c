//! How functions move among the interpreter, Maglev and TurboFan under the tick rule.

mod common;

use common::select;
use serde_json::Value as Json;

/// Every constant of the way up, so that no test depends on their defaults.
const RULE: [&str; 10] = [
    "--no-concurrent-recompilation",
    "--interrupt-budget=2000",
    "--interrupt-budget-for-maglev=500",
    "--ticks-before-maglev=1",
    "--bytecode-size-allowance-per-maglev-tick=100000",
    "--ticks-in-maglev=3",
    "--ticks-before-optimization=2",
    "--max-bytecode-size-for-early-opt=0",
    "--exits-before-deopt=3",
    "--bytecode-size-allowance-per-exit=100000",
];

/// The events of a fixture, which checks its own results.
fn run(fixture: &str, flags: &[&str]) -> Vec<Json> {
    common::events_of(&format!("tests/js/tiering/fixtures/{fixture}.js"), &[&RULE, flags].concat())
}

/// The function's changes of tier, such as `install maglev` or `install turbofan loop`.
fn moves(events: &[Json], function: &str) -> Vec<String> {
    let is_move = |event: &&Json| ["install", "osr-entry", "exit", "deopt"].iter().any(|kind| event["event"] == *kind);
    let describe = |event: &Json| {
        let [kind, tier] = ["event", "tier"].map(|field| event[field].as_str().unwrap());
        format!("{kind} {tier}{}", if event["osr"] == true { " loop" } else { "" })
    };
    events.iter().filter(|event| event["function"] == function).filter(is_move).map(describe).collect()
}

/// The count of each tick at which the policy gave that reason.
fn ticks_of(events: &[Json], function: &str, decision: &str) -> Vec<u64> {
    let ticks = select(events, "tick", function).into_iter().filter(|tick| tick["decision"] == decision);
    ticks.map(|tick| tick["ticks"].as_u64().unwrap()).collect()
}

#[test]
fn a_function_climbs_falls_to_its_quick_code_and_climbs_again() {
    let events = run("climb", &[]);
    let up = ["install maglev", "install turbofan"];
    let down = ["deopt turbofan", "exit maglev", "exit maglev", "exit maglev", "deopt maglev"];
    assert_eq!(moves(&events, "read"), [&up[..], &down, &up].concat());
    // The second time, each tier has one tick of back-off.
    assert_eq!(ticks_of(&events, "read", "warm"), [1, 2]);
    assert_eq!(ticks_of(&events, "read", "hot-and-stable"), [5, 6]);
}

#[test]
fn ticks_say_in_which_tier_they_fell() {
    let events = run("small", &[]);
    let tiers: Vec<_> = select(&events, "tick", "small").iter().map(|tick| tick["tier"].as_str()).collect();
    assert_eq!(tiers, [&[None; 2][..], &[Some("maglev"); 6]].concat());
}

#[test]
fn turbofan_survives_new_paths_only_where_there_is_quick_code() {
    let exits = ["exit turbofan"; 3];
    let start = [&["install maglev", "install turbofan"][..], &exits, &["deopt turbofan"]].concat();
    assert_eq!(moves(&run("late-path", &[]), "pick")[..6], start);
    let alone = ["install turbofan", "deopt turbofan", "install turbofan"];
    assert_eq!(moves(&run("late-path", &["--no-maglev"]), "pick"), alone);
}

#[test]
fn one_long_call_climbs_through_both_tiers() {
    let climb = ["install maglev loop", "osr-entry maglev", "install turbofan loop", "exit maglev loop"];
    for thread in ["--no-concurrent-recompilation", "--concurrent-recompilation"] {
        assert_eq!(moves(&run("long-loop", &[thread]), "spin")[..5], [&climb[..], &["osr-entry turbofan"]].concat());
    }
}

#[test]
fn a_later_loop_does_not_wait_for_turbofan_in_the_interpreter() {
    let events = run("two-loops", &[]);
    let entries = select(&events, "osr-entry", "run").into_iter();
    let entries = entries.map(|entry| (entry["site"]["line"].as_u64().unwrap(), entry["tier"].as_str().unwrap()));
    assert_eq!(entries.collect::<Vec<_>>(), [(4, "maglev"), (4, "turbofan"), (5, "maglev"), (5, "turbofan")]);
}

#[test]
fn quick_code_finds_what_the_compiler_thread_has_finished() {
    let events = run("climb", &["--predictable", "--concurrent-recompilation", "--cost-cranelift-instruction=1000"]);
    assert_eq!(moves(&events, "read")[..2], ["install maglev", "install turbofan"]);
}

#[test]
fn a_wish_for_the_next_call_is_not_lost_to_code_that_arrives_before_it() {
    let events = run("wish-and-install", &["--no-use-osr"]);
    assert_eq!(moves(&events, "work"), ["install maglev", "install turbofan"]);
}

#[test]
fn each_switch_leaves_the_other_tiers() {
    let installed = |flag| {
        let mut tiers: Vec<_> = moves(&run("climb", &[flag]), "read");
        tiers.retain(|step| step.starts_with("install"));
        tiers
    };
    assert_eq!(installed("--no-turbofan"), ["install maglev"; 2]);
    assert_eq!(installed("--no-maglev"), ["install turbofan"; 2]);
    assert!(run("climb", &["--no-opt"]).iter().all(|event| event["event"] != "tick" && event["event"] != "install"));
}

#[test]
fn always_maglev_compiles_at_the_first_call_and_lets_a_function_climb() {
    let events = run("climb", &["--always-maglev"]);
    assert_eq!(select(&events, "marked", "read")[0]["reason"], "always-maglev");
    assert_eq!(moves(&events, "read")[..2], ["install maglev", "install turbofan"]);
    assert!(select(&events, "tick", "read").iter().all(|tick| tick["tier"] == "maglev"));
}

#[test]
fn code_ages_in_each_tier() {
    let events = run("aged-quick", &["--expose-gc", "--code-aging-threshold=3"]);
    assert_eq!(moves(&events, "climbed"), ["install maglev", "install turbofan", "deopt maglev", "deopt turbofan"]);
    assert_eq!(select(&events, "deopt", "climbed")[0]["kind"], "aged");
}

#[test]
fn a_function_that_one_tier_gives_up_goes_on_in_the_other() {
    let limits = ["--max-recompilations=1", "--bytecode-size-allowance-per-recompilation=100000"];
    let refusing_tiers = |events: &[Json]| -> Vec<Json> {
        select(events, "compile-failed", "unstable").iter().map(|failure| failure["tier"].clone()).collect()
    };
    let events = run("unstable", &[&limits[..], &["--exits-before-deopt=0"]].concat());
    assert_eq!(refusing_tiers(&events), ["maglev", "turbofan"]);
    for tier in ["install maglev", "install turbofan"] {
        assert_eq!(moves(&events, "unstable").iter().filter(|step| *step == tier).count(), 2, "{tier}");
    }
}

#[test]
fn quick_code_backs_off_as_it_is_lost() {
    let events = run("unstable", &["--no-turbofan", "--exits-before-deopt=0"]);
    assert_eq!(ticks_of(&events, "unstable", "warm")[..4], [1, 2, 5, 10]);
}

#[test]
fn the_summary_divides_native_time_between_the_tiers() {
    let events = run("climb", &["--predictable", "--ticks-in-maglev=20"]);
    let summary = events.last().unwrap();
    let read = summary["functions"].as_array().unwrap().iter().find(|function| function["function"] == "read");
    for subject in [summary, read.unwrap()] {
        let times = ["maglev", "turbofan"].map(|tier| subject["native_us"][tier].as_u64().unwrap());
        let native = subject["activity_us"]["native"].as_u64().unwrap();
        assert!(times.iter().all(|&time| time > 0) && native.abs_diff(times.iter().sum()) <= 2, "{subject}");
    }
}

#[test]
fn the_compiler_thread_takes_the_hotter_function_first() {
    const NAMES: [&str; 3] = ["first", "lukewarm", "hot"];
    let flags = [
        "--predictable",
        "--no-maglev",
        "--interrupt-budget=1000",
        "--max-bytecode-size-for-early-opt=0",
        "--cost-cranelift-instruction=400000000",
    ];
    let events = common::events_of("tests/js/tiering/fixtures/queue.js", &flags);
    let order = |kind: &str| -> Vec<_> {
        let of_kind = events.iter().filter(|event| event["event"] == kind);
        of_kind.map(|event| event["function"].as_str().unwrap()).filter(|name| NAMES.contains(name)).collect()
    };
    assert_eq!(order("marked"), NAMES);
    assert_eq!(order("install"), ["first", "hot", "lukewarm"]);
}
