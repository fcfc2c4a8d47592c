//! What the optimizer does with each bytecode, and what each pass does to a graph.

mod common;

use std::collections::BTreeSet;

use serde_json::Value as Json;
use upshift_ignition::bytecode::Opcode;

/// Each tier's name, and the flag that leaves it alone with the interpreter.
const TIERS: [(&str, &str); 2] = [("maglev", "--no-turbofan"), ("turbofan", "--no-maglev")];

fn stdout(command: &mut assert_cmd::Command) -> String {
    String::from_utf8(command.assert().success().get_output().stdout.clone()).unwrap()
}

fn of_kind<'a>(events: &'a [Json], kind: &'a str) -> impl Iterator<Item = &'a Json> {
    events.iter().filter(move |event| event["event"] == kind)
}

/// The first compilation of a whole function.
fn compilation<'a>(events: &'a [Json], function: &str) -> &'a Json {
    let found = of_kind(events, "compile").find(|event| event["function"] == function && event["osr"] == false);
    found.unwrap_or_else(|| panic!("{function} was not compiled"))
}

#[test]
fn every_bytecode_runs_as_native_code() {
    const SCRIPT: &str = "tests/js/jit/fixtures/every-bytecode.js";
    let listing = stdout(common::test_shell().args(["--print-bytecode", "--filter=use*", SCRIPT]));
    let words: BTreeSet<_> = listing.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    let names = Opcode::ALL.iter().map(|opcode| format!("{opcode:?}"));
    let missing: Vec<_> = names.filter(|name| !words.contains(name.as_str())).collect();
    assert!(missing.is_empty(), "{SCRIPT} has no use of {missing:?}");

    // The script checks the result of a call of each of those functions. That call must never have left native code.
    let functions: Vec<_> = words.into_iter().filter(|word| word.starts_with("use")).collect();
    for (tier, flag) in TIERS {
        let events = common::events_of(SCRIPT, &[flag, "--turbo-verify", "--assert-types"]);
        for function in &functions {
            assert_eq!(compilation(&events, function)["tier"], tier);
        }
        for kind in ["compile-failed", "exit", "deopt"] {
            assert_eq!(of_kind(&events, kind).next(), None);
        }

        // With no feedback each bytecode takes its generic path, even one that has never run.
        let events =
            common::events_of(SCRIPT, &[flag, &format!("--always-{tier}"), "--turbo-verify", "--assert-types"]);
        assert_eq!(of_kind(&events, "compile-failed").next(), None);
    }
}

#[test]
fn code_does_not_grow_as_the_product_of_calls_and_live_values() {
    for (tier, flag) in TIERS {
        let events = common::events_of("tests/js/jit/fixtures/many-live-values.js", &[flag]);
        let [small, large] = ["small", "large"].map(|name| compilation(&events, name)["code_bytes"].as_u64().unwrap());
        assert!(large < 5 * small, "four times the source took {tier} from {small} to {large} bytes");
    }
}

/// TurboFan works alone, unless the script asks for quick code's feedback.
fn tier_flag(script: &str) -> &'static str {
    let source = std::fs::read_to_string(common::root().join(script)).unwrap();
    if source.contains("%OptimizeMaglevOnNextCall") { "--maglev" } else { "--no-maglev" }
}

/// An id depends on how many shapes the library has made.
fn without_shape_id(line: &str) -> String {
    let starts = ["HasShape[", "Allocate(Object) ", "Allocate(Array) "];
    match starts.into_iter().find_map(|start| Some((start, line.split_once(start)?))) {
        Some((start, (before, after))) => format!("{before}{start}shape{}", after.trim_start_matches(char::is_numeric)),
        None => line.trim_end().to_owned(),
    }
}

/// `tests/passes/NAME.js` has a function `f`, and first a line with the passes to run. Its snapshot shows the graph
/// before and after the last of them. `INSTA_UPDATE=always` rewrites the snapshots.
#[test]
fn each_pass_matches_its_snapshot() {
    for name in upshift_turbofan::pass_names() {
        let script = format!("tests/passes/{name}.js");
        let source = std::fs::read_to_string(common::root().join(&script)).unwrap();
        let passes = source.lines().next().and_then(|line| line.strip_prefix("// passes: ")).unwrap();
        let flags =
            [&format!("--passes={passes}"), "--print-ir", "--turbo-verify", tier_flag(&script), "--filter=f", &script];
        let listing = stdout(common::test_shell().args(flags));
        let stages: Vec<_> = listing.rsplit("== IR of").next().unwrap().split("-- after ").skip(1).collect();
        let shown = stages[stages.len().saturating_sub(2)..].iter().map(|stage| format!("-- after {stage}"));
        let text = shown.collect::<String>().lines().map(without_shape_id).collect::<Vec<_>>().join("\n");
        insta::with_settings!({ snapshot_path => "passes", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, text);
        });
    }
}

/// What TurboFan made of the functions of one script.
struct Run {
    listing: String,
    events: Vec<Json>,
}

impl Run {
    fn new(script: &str, disabled: &[&str]) -> Run {
        let events = common::scratch_path("events.jsonl");
        let mut command = common::test_shell();
        command.args([tier_flag(script), "--no-use-osr", "--print-ir", "--turbo-verify", "--assert-types"]);
        command.arg(format!("--events={}", events.display()));
        command.args((!disabled.is_empty()).then(|| format!("--disable-pass={}", disabled.join(","))));
        let listing = stdout(command.args(["tests/passes/rules/check.js", script]));
        Run { listing, events: common::take_events(&events) }
    }

    /// The graph of a function's first compilation, after all passes.
    fn graph(&self, function: &str) -> &str {
        let title = format!("IR of {function} [turbofan");
        let stages = self.listing.split("== ").find(|section| section.starts_with(&title));
        stages.unwrap_or_else(|| panic!("{function} was not compiled")).rsplit("-- after ").next().unwrap()
    }

    /// How many nodes have `text` in their line.
    fn nodes(&self, function: &str, text: &str) -> u64 {
        let graph = self.graph(function);
        let describe = |line: &str| match line.trim().strip_prefix("Branch ").and_then(|rest| rest.split(' ').next()) {
            Some(condition) => format!("Branch on {}", definition(graph, condition).unwrap_or("a phi")),
            None => line.to_owned(),
        };
        graph.lines().filter(|line| describe(line).contains(text)).count() as u64
    }

    fn counter(&self, function: &str, pass: &str, name: &str) -> u64 {
        let is_it = |event: &&Json| event["function"] == function && event["tier"] == "turbofan";
        let reports = of_kind(&self.events, "compile").find(is_it).unwrap()["passes"].as_array().unwrap().iter();
        reports.filter(|report| report["name"] == pass).filter_map(|report| report["counters"][name].as_u64()).sum()
    }
}

/// The operation and inputs of the node with that name.
fn definition<'a>(graph: &'a str, node: &str) -> Option<&'a str> {
    let start = format!("{node}:");
    graph.lines().find_map(|line| Some(line.trim().strip_prefix(&start)?.split_once(" = ")?.1))
}

/// `tests/passes/rules/NAME.js` has a small function for each rule of a pass, and for each case where it must not fire.
/// The script runs with the pass and without it, and the comments before a function compare its two final graphs:
///
/// | comment | the nodes that have TEXT in their line |
/// | --- | --- |
/// | `// leaves N TEXT` | are N, and without the pass more |
/// | `// keeps N TEXT` | are N either way |
/// | `// adds N TEXT` | are N more than without the pass |
///
/// A branch reads `Branch on OPERATION`, or `Branch on a phi`. `// counts N NAME` gives one of the pass's counters. A
/// first line `// without: A,B` switches off the passes that would do the same work, or hide it.
#[test]
fn each_pass_follows_its_rules() {
    let mut faults = Vec::new();
    for pass in upshift_turbofan::pass_names() {
        let script = format!("tests/passes/rules/{pass}.js");
        let source = std::fs::read_to_string(common::root().join(&script)).unwrap();
        let mut disabled: Vec<_> =
            source.lines().take(1).filter_map(|line| line.strip_prefix("// without: ")).collect();
        let with = Run::new(&script, &disabled);
        disabled.push(pass);
        let without = Run::new(&script, &disabled);

        let rules = rules_in(&source);
        assert!(!rules.is_empty(), "{script} has no rules");
        for Rule { function, verb, count, text } in rules {
            let after = with.nodes(function, text);
            let before = without.nodes(function, text);
            let counted = with.counter(function, pass, text);
            let holds = match verb {
                "leaves" => after == count && before > count,
                "keeps" => after == count && before == count,
                "adds" => after == before + count,
                "counts" => counted == count,
                _ => panic!("{script}: what is `{verb}`?"),
            };
            if !holds {
                let found = format!("{before} without it, {after} with it, {counted} counted");
                faults.push(format!("{pass} {verb} {count} {text} in {function}? {found}\n{}", with.graph(function)));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

struct Rule<'a> {
    function: &'a str,
    verb: &'a str,
    count: u64,
    text: &'a str,
}

/// Each is a comment whose second word is a number, and is about the next function.
fn rules_in(source: &str) -> Vec<Rule<'_>> {
    let lines: Vec<_> = source.lines().collect();
    let rule_at = |index: usize| {
        let (verb, rest) = lines[index].strip_prefix("// ")?.split_once(' ')?;
        let (count, text) = rest.split_once(' ')?;
        let count = count.parse().ok()?;
        let declaration = lines[index..].iter().find(|line| !line.starts_with("//")).unwrap();
        let function = declaration.split([' ', '(']).nth(1).unwrap();
        Some(Rule { function, verb, count, text })
    };
    (0..lines.len()).filter_map(rule_at).collect()
}
