//! Iterations, arguments, marks and suite files.

use serde_json::Value as Json;

use crate::project::Project;
use crate::row;

fn iterations(trial: &Json) -> Vec<f64> {
    trial["iterations"].as_array().unwrap().iter().map(|iteration| iteration["ms"].as_f64().unwrap()).collect()
}

#[test]
fn an_iteration_ends_when_its_work_does() {
    let wait = "new Promise((resolve) => setTimeout(resolve, 40))";
    let project = Project::with(&[
        ("timers.js", &format!("(async () => {{ await {wait}; await {wait}; }})();")),
        ("files.js", "require('fs').readFile(__filename, () => setTimeout(() => {}, 80));"),
        ("listener.js", "process.once('beforeExit', () => setTimeout(() => {}, 80));"),
        ("awaits.mjs", &format!("await {wait}; {wait};")),
    ]);
    for program in ["timers.js", "timers.js --flags=--shell", "files.js", "listener.js", "awaits.mjs"] {
        let times = iterations(&project.trial(&format!("--iterations=3 {program}")));
        assert!(times.len() == 3 && times[1..].iter().all(|ms| (78.0..86.0).contains(ms)), "{program}: {times:?}");
    }
}

#[test]
fn an_iteration_that_fails_or_never_ends_fails_its_trial() {
    let project = Project::with(&[
        ("rejects.mjs", "await 0; throw new RangeError('late');"),
        ("stuck.mjs", "await new Promise(() => {});"),
        ("exits.js", "process.exit(0);"),
    ]);
    for (program, reason) in
        [("rejects.mjs", "RangeError: late"), ("stuck.mjs", "never settled"), ("exits.js", "before its last")]
    {
        project.refuses(&format!("bench --clock=virtual --iterations=2 {program}"), reason);
    }
}

#[test]
fn a_module_is_compiled_once_and_finds_what_it_would_alone() {
    let main = "\u{feff}#!/usr/bin/env upshift\r\nimport assert from 'node:assert'\r\n\
        export { other } from 'dependency'\r\n\
        import { count, bump } from '../state.js';\r\n\
        export function hot(n) { let sum = 0; for (let i = 0; i < n; i++) sum = (sum + i * i) % 7919; return sum; }\r\n\
        export default function () { return 'é😀'; }\r\n\
        const before = count; export { before };\r\n\
        bump(); assert.equal(count, before + 1); assert.equal(this, undefined);\r\n\
        assert.equal((await import('../state.js')).count, count);\r\n\
        assert.equal(import.meta.filename, process.argv[1]); assert.match(import.meta.url, /project.src.main.js$/);\r\n\
        hot(20000);";
    let project = Project::with(&[
        ("package.json", r#"{ "type": "module" }"#),
        ("src/main.js", main),
        ("state.js", "export let count = 0; export const bump = () => count++;"),
        ("node_modules/dependency/index.js", "exports.other = 1;"),
        ("plain/package.json", "{}"),
        ("plain/detected.js", "export default (1, 2)\nconsole.log(3)"),
    ]);
    let trial = project.trial("--iterations=12 src/main.js");
    let functions = trial["profile"]["functions"].as_array().unwrap();
    let lines: Vec<_> = functions.iter().filter(|function| function["name"] == "hot").map(|hot| &hot["line"]).collect();
    assert!(iterations(&trial).len() == 12 && lines == [5], "{lines:?}");
    assert_eq!(project.0.join("src").read_dir().unwrap().count(), 1);
    assert_eq!(iterations(&project.trial("--iterations=2 plain/detected.js")).len(), 2);
}

#[test]
fn a_program_gets_its_arguments_and_marks_its_iterations() {
    let text =
        "if (require.main === module) for (const ms of process.argv.slice(2)) console.log(`@iteration 0 ${-ms}`);";
    let project = Project::with(&[("marks.js", text)]);
    assert_eq!(iterations(&project.trial("marks.js -- -3 -1.5")), [3.0, 1.5]);
    assert_eq!(iterations(&project.trial("marks.js --iterations=2 -- -3")), [3.0, 3.0]);
    project.refuses("bench --only=json -- 3", "take no arguments");
}

#[test]
fn each_process_has_a_class() {
    let text = "const shape = { rise: (i) => 0.5 + i / 3, wave: (i) => 1 + (i >> 2 & 1), warm: (i) => (i < 4 ? 5 : 1) }[process.argv[2]];
        for (let i = 0; i < 40; i++) console.log(`@iteration ${i} ${shape(i)}`);";
    let entries = ["rise", "wave", "warm"]
        .map(|name| format!(r#"{{ "name": "{name}", "file": "a.js", "arguments": ["{name}"] }}"#));
    let suite = format!(r#"{{ "version": 1, "programs": [{}] }}"#, entries.join(","));
    let text = Project::with(&[("a.js", text), ("suite.json", &suite)]).lab("bench --suite . --clock=virtual");
    let (_, table) = text.split_once("Warm-up and steady state").unwrap();
    assert!(
        row(table, "rise").ends_with("no steady state") && row(table, "wave").ends_with("no steady state"),
        "{table}"
    );
    assert!(row(table, "warm").contains("warm-up") && row(table, "warm").contains("iteration 5 "), "{table}");
    assert!(table.contains("1 of 3"), "{table}");
}

#[test]
fn a_suite_is_set_up_once_and_its_programs_run_in_its_folder() {
    let suite = r#"{ "version": 1, "setup": [{ "run": "printf 7 >> made", "creates": "made" }], "programs": [
        { "file": "scored.js", "arguments": ["6"], "fixed_time": true },
        { "file": "classic.js", "scripts": ["library.js"], "arguments": ["2"], "iterations": 3 },
        { "file": "sized.js", "sizes": [0, 2, 6] }] }"#;
    let project = Project::with(&[
        ("in/suite.json", suite),
        (
            "in/scored.js",
            "console.log(`@score ${require('fs').readFileSync('made') * process.argv[2] * (globalThis.gc ? 2 : 1)} my points`);",
        ),
        ("in/library.js", "var wait = (tens) => setTimeout(() => {}, tens * 10);"),
        ("in/classic.js", "wait(globalThis.arguments[0]);"),
        ("in/sized.js", "console.log(`@iteration 0 ${100 + process.argv[2] ** 2}`);"),
    ]);
    let times = iterations(&project.trial("--suite in --only classic"));
    assert!(times.len() == 3 && (19.0..23.0).contains(&times[2]), "{times:?}");
    let text = project.lab("bench --suite in/suite.json --skip classic --clock=virtual --config double=--expose-gc");
    assert!(row(&text, "84.00").ends_with("2.000") && row(&text, "42.00").contains("my points"), "{text}");
    assert!(row(&text, "9.0").contains("2 to 6"), "{text}");
    assert!(!text.split_once("Scores").unwrap().0.contains("scored"), "{text}");
}

#[test]
fn a_bad_suite_is_refused_with_its_fault() {
    let project = Project::with(&[("a.js", "")]);
    for (suite, reason) in [
        (r#"{ "version": 2, "programs": [] }"#, "reads 1"),
        (r#"{ "version": 1, "programs": [{ "file": "a.js", "args": [] }] }"#, "unknown field `args`"),
        (r#"{ "version": 1, "programs": [{ "file": "b.js" }] }"#, "b.js"),
        (r#"{ "version": 1, "programs": [{ "file": "a.js", "fixed_time": true }] }"#, "ended before any score"),
        (r#"{ "version": 1, "programs": [{ "file": "a.js" }, { "file": "a.js" }] }"#, "two programs are named 'a'"),
        (r#"{ "version": 1, "programs": [{ "file": "a.js" }], "setup": [{ "run": "exit 3" }] }"#, "`exit 3` ended"),
    ] {
        project.write("suite.json", suite);
        project.refuses("bench --suite suite.json --clock=virtual", reason);
    }
}

#[test]
fn the_wall_clock_comes_with_memory_processor_time_and_pauses() {
    let text = "if (globalThis.gc) { globalThis.kept = Buffer.alloc(100 << 20, 1); gc(); }";
    let project = Project::with(&[("a.js", text), ("hangs.js", "setInterval(() => {}, 100);")]);
    let configs = "--config small= --config large=--expose-gc --baseline large";
    let table = project.lab(&format!("bench a.js --runs=1 --no-profile --pauses --out r.json {configs}"));
    let results = project.json("r.json");
    let trials = results["trials"].as_array().unwrap();
    let [large, small] = [0, 1].map(|config| trials.iter().find(|trial| trial["config"] == config).unwrap());
    let growth = large["peak_mb"].as_f64().unwrap() - small["peak_mb"].as_f64().unwrap();
    assert!(trials.len() == 2 && (90.0..130.0).contains(&growth), "{growth}");
    assert!(large["cpu_ms"].as_f64() > Some(0.0) && large["pauses"]["count"].as_u64() > Some(0));
    assert!(table.contains("peak memory") && table.contains("99th percentile"), "{table}");
    project.lab("report r.json --out r.csv");
    let csv = project.read("r.csv");
    let memory = format!("large,0,ok,peak megabytes,,,,{}\n", large["peak_mb"]);
    assert!(csv.contains(",ms,value\n") && csv.contains(&memory) && csv.contains(",longest pause,"), "{csv}");
    project.refuses("bench hangs.js --runs=1 --no-profile --timeout=1", "still running after 1 s");
    project.refuses("bench a.js --runs=1 --engine none=./absent", "cannot run");
}
