//! `diff`, and the causes of changepoints.

use crate::common::upshift;
use crate::project::Project;
use crate::row;

/// `total` is hot, and from iteration 21 on it meets many shapes.
const PROGRAM: &str =
    "function total(items) { let sum = 0; for (let i = 0; i < items.length; i++) sum += items[i].size; return sum; }
const alike = Array.from({ length: 500 }, (_, size) => ({ size }));
const unlike = alike.map(({ size }) => ({ ['key' + (size % 40)]: 0, size }));
const marks = [];
for (let iteration = 0; iteration < 40; iteration++) {
  const start = performance.now();
  for (let call = 0; call < 100; call++) total(iteration < 20 ? alike : unlike);
  marks.push(`@iteration ${start} ${performance.now() - start}`);
}
console.log(marks.join('\\n'));";

fn table<'a>(text: &'a str, title: &str) -> &'a str {
    text.split("\n\n").find(|table| table.lines().next().unwrap().contains(title)).expect(text)
}

/// The column `difference` of each row that has one.
fn differences(table: &str) -> Vec<f64> {
    let of_row = |line: &str| line.split(" ms").nth(2)?.trim().parse().ok();
    table.lines().filter_map(of_row).collect()
}

#[test]
fn a_difference_is_divided_among_tiers_and_functions() {
    let project = Project::with(&[("a.js", PROGRAM)]);
    let text = project.lab("diff a.js --config slow=--jitless --out r.json");
    assert!(table(&text, "by tier").lines().nth(2).unwrap().starts_with("  interpreter"), "{text}");
    let functions = table(&text, "by function");
    assert!(functions.lines().nth(2).unwrap().starts_with("  total (a.js:1)"), "{functions}");
    assert!(functions.contains("interpreter +") && functions.contains("upshift: Maglev at"), "{functions}");
    for title in ["by tier", "by file", "by function"] {
        let differences = differences(table(&text, title));
        let (whole, parts) = differences.split_last().unwrap();
        assert!(*whole > 1.0 && (parts.iter().sum::<f64>() - whole).abs() < 0.3, "{text}");
    }
    assert_eq!(project.lab("report r.json"), text);
}

#[test]
fn a_changepoint_names_its_compilation_or_deoptimization() {
    let text = Project::with(&[("a.js", PROGRAM)]).lab("diff a.js --config top=--no-maglev");
    let changes = table(&text, "Changepoints");
    assert!(changes.contains("total (a.js:1) got TurboFan's code"), "{changes}");
    assert!(
        row(changes, "21").contains("total (a.js:1) lost") && row(changes, "21").contains("wrong shape"),
        "{changes}"
    );
}

/// Under `--expose-gc`, its second line works on BigInts, and so allocates.
const WASTEFUL: &str = "const one = globalThis.gc ? 1n << 999n : 1;
for (let i = 0; i < 5e4; i++) globalThis.kept = one * one;";

#[test]
fn a_slow_path_is_named_with_its_operands() {
    let text = Project::with(&[("a.js", WASTEFUL)]).lab("diff a.js --config big=--expose-gc");
    let paths = table(&text, "by slow path");
    let first = paths.lines().nth(2).unwrap();
    assert!(
        first.contains(" at a.js:2 ") && first.contains(" +") && first.contains("a BigInt and a BigInt"),
        "{paths}"
    );
}

#[test]
fn two_event_streams_show_what_the_collector_cost() {
    let project = Project::with(&[("a.js", WASTEFUL)]);
    for flags in [&["--events=calm.jsonl"][..], &["--events=busy.jsonl", "--expose-gc"]] {
        upshift().current_dir(&project.0).arg("--predictable").args(flags).arg("a.js").assert().success();
    }
    let text = project.lab("diff calm.jsonl busy.jsonl");
    assert!(row(table(&text, "by collector's pause"), "scavenge").contains(" +"), "{text}");
    assert!(row(table(&text, "by tier"), "collector").contains(" +"), "{text}");
    project.refuses("diff a.js", "at least one --config");
}
