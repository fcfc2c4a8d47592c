//! The virtual clock: that runs repeat, what it prices, and `lab calibrate`.

mod common;

use std::fs::{self, File};
use std::process::{Command, Stdio};

use common::{events_of, root, scratch_file, scratch_path, upshift};
use serde_json::{Value as Json, json};

const REPEATABLE: &str = "tests/fixtures/repeatable.js";

fn summary(source: &str) -> Json {
    events_of(&scratch_file("program.js", source), &["--predictable"]).pop().unwrap()
}

fn micros(summary: &Json, activity: &str) -> u64 {
    summary["activity_us"][activity].as_u64().unwrap()
}

fn lab(arguments: &[&str]) -> (Option<i32>, String) {
    let output = upshift().arg("lab").args(arguments).output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn the_stream_is_the_same_whatever_surrounds_the_process() {
    let stream = |turn: usize| {
        let events = scratch_path(&"e".repeat(1 + 20 * turn));
        let words = common::engine_command_line();
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).args(["--predictable", "--expose-gc", &format!("--events={}", events.display())]);
        command.arg(root().join(REPEATABLE)).current_dir(root().join(["", "tests", "vm/src"][turn % 3]));
        command.envs((0..turn * 30).map(|index| (format!("PADDING{index}"), "x".repeat(index * 7))));
        command.stdout([Stdio::piped, Stdio::null, || File::create(scratch_path("out")).unwrap().into()][turn % 3]());
        assert!(command.output().unwrap().status.success());
        fs::read_to_string(events).unwrap()
    };
    let first = stream(0);
    for kind in ["install", "gc", "pool", "loop"] {
        assert!(first.contains(&format!(r#""event":"{kind}""#)), "{kind}");
    }
    for turn in 1..4 {
        assert_eq!(first.lines().zip(stream(turn).lines()).find(|(one, other)| one != other), None);
    }
}

#[test]
fn recording_does_not_move_the_clock() {
    let printed = |flags: &[&str]| {
        let run = upshift().args(["--predictable", "--expose-gc"]).args(flags).arg(REPEATABLE).assert().success();
        String::from_utf8(run.get_output().stdout.clone()).unwrap()
    };
    let plain = printed(&[]);
    assert_eq!(plain.split(' ').count(), 3, "{plain}");
    let events = format!("--events={}", scratch_path("events.jsonl").display());
    assert_eq!(printed(&[&events]), plain);
}

#[test]
fn the_collector_is_charged_for_what_survives() {
    let collector = |kept: u32| {
        let source = format!("const all = []; for (let i = 0; i < 3e5; i++) all[i % {kept}] = {{ i }};");
        micros(&summary(&source), "collector")
    };
    assert!(collector(300_000) > 3 * collector(10));
}

#[test]
fn parsing_goes_by_tokens_and_is_apart_from_compiling() {
    let code = summary(&format!("function unused(a) {{ {} }}", "a = a + 1;".repeat(50_000)));
    let comment = summary(&format!("function unused(a) {{ /* {} */ }}", "a = a + 1;".repeat(50_000)));
    assert!(micros(&code, "parser") > 4 * micros(&comment, "parser"));
    assert_eq!(micros(&code, "compilers"), 0);
}

#[test]
fn an_inner_function_is_not_paid_for_again_at_each_level() {
    let nested = |depth: usize| {
        let unused = format!("function unused(a) {{ {} }}", "a = a + 1;".repeat(20_000));
        micros(&summary(&format!("{}{unused}{}", "(function () {".repeat(depth), "})();".repeat(depth))), "parser")
    };
    assert!(nested(10) < 2 * nested(1));
}

#[test]
fn a_branch_that_cannot_be_foreseen_costs_more() {
    let misses = |choice: &str| {
        let source = format!(
            "const choices = Array.from({{ length: 1e5 }}, (_, i) => {choice}); let a = 0, b = 0;
            for (let round = 0; round < 10; round++) for (const choice of choices) if (choice) a++; else b += 2;"
        );
        summary(&source)["work"]["cost-missed-branch"].as_u64().unwrap()
    };
    assert!(misses("Math.random() < 0.5") > 200_000);
    assert!(misses("i % 2 === 0") < 20_000);
}

#[test]
fn the_lab_says_when_a_run_does_not_repeat() {
    let counter = json!(scratch_file("counter", ""));
    let source = format!(
        "const fs = require('fs'); fs.appendFileSync({counter}, 'x');
        for (let i = 0; i < 1e4 * fs.readFileSync({counter}).length; i += 1000);"
    );
    let bench = |program: &str| lab(&["bench", program, "--clock=virtual", "--config=upshift="]).1;
    let text = bench(&scratch_file("changes.js", &source));
    assert!(text.contains("NOT REPEATABLE") && text.contains("changes.js"), "{text}");
    assert!(!bench("examples/tiering.js").contains("NOT REPEATABLE"));
}

/// Of a machine on which `cost-a` is 2,000 picoseconds and `cost-b` 500.
fn measurements() -> String {
    let program = |index: u64| {
        let cell = |config: &str, a: u64, b: u64| {
            let ms = (a * 2000 + b * 500) as f64 / 1e3;
            let work = json!({ "cost-a": a * 1_000_000, "cost-b": b * 1_000_000 });
            json!({ "config": config, "work": work, "idle_ms": 0, "real_ms": [ms, ms, ms], "activity_ms": {} })
        };
        json!({ "name": format!("p{index}.js"), "cells": [cell("one", 10 + index, 1), cell("other", 1, 20 + index)] })
    };
    let price = |name| json!({ "name": name, "activity": "native", "picoseconds": 1000 });
    let all = json!({
        "format": "upshift-calibration",
        "version": 1,
        "is_cpu_time": false,
        "prices": [price("cost-a"), price("cost-b")],
        "programs": (0..20).map(program).collect::<Json>(),
    });
    scratch_file("measurements.json", &all.to_string())
}

#[test]
fn calibrate_shows_wrong_prices_and_mends_them() {
    let path = measurements();
    let (_, before) = lab(&["calibrate", "--from", &path]);
    assert!(before.contains("Of the 20 pairs that the real clock tells apart, 0 are ranked alike"), "{before}");
    let (status, after) = lab(&["calibrate", "--from", &path, "--fit", "--hold-out=p3,p17"]);
    assert_eq!(status, Some(0));
    assert!(after.contains("--cost-a=2000 --cost-b=500"), "{after}");
    let held_out = after.split_once("held out").unwrap().1;
    assert!(held_out.contains("of 1.00 at worst") && held_out.contains("Of the 2 pairs"), "{after}");
    assert!(lab(&["calibrate", "--from", &path, "--hold-out=q"]).1.contains("no program is named 'q'"));
}

#[test]
fn calibrate_saves_what_it_measures_and_overwrites_nothing() {
    let out = scratch_path("measured.json").display().to_string();
    let arguments =
        ["calibrate", "examples/tiering.js", "--config=a=", "--runs=1", "--cpu-time", "--fit", "--out", &out];
    let (status, text) = lab(&arguments);
    assert_eq!(status, Some(0), "{text}");
    assert!(text.starts_with(&lab(&["calibrate", "--from", &out, "--fit"]).1), "{text}");
    assert!(text.contains("--cost-token="), "{text}");
    let (status, text) = lab(&arguments);
    assert!(status == Some(9) && text.contains("exists"), "{text}");
}
