//! The oracle, the thresholds that it searches with, and learning from its decisions.

mod common;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;

use common::{events_of, scratch_file, scratch_path, select, upshift};
use serde_json::{Value as Json, json};

/// Many functions of two kinds, which only hindsight tells apart: some go on, and some stop once they seem warm.
fn crowd() -> String {
    let mut program = String::from("let sum = 0;\n");
    for index in 0..60 {
        let (name, calls) = if index % 2 == 0 { ("lasting", 40_000) } else { ("brief", 500) };
        let body = "x = (x * 31 + 7) & 1023; ".repeat(6);
        _ = writeln!(program, "function {name}{index}(x) {{ {body}return x; }}");
        _ = writeln!(program, "for (let i = 0; i < {calls}; i++) sum ^= {name}{index}(i);");
    }
    scratch_file("crowd.js", &(program + "console.log(sum);"))
}

fn stdout(arguments: &[&str]) -> String {
    String::from_utf8(upshift().args(arguments).assert().success().get_output().stdout.clone()).unwrap()
}

fn stderr(arguments: &[&str]) -> String {
    String::from_utf8(upshift().args(arguments).assert().failure().get_output().stderr.clone()).unwrap()
}

#[test]
fn a_few_runs_decide_for_many_functions_and_a_policy_is_learned() {
    let [out, folder, policy] =
        ["oracle.json", "decisions", "learned.js"].map(|name| scratch_path(name).display().to_string());
    let program = crowd();
    stdout(&["lab", "oracle", &program, "--policy=ticks", "--steps=11", "--out", &out, "--decisions", &folder]);
    let results: Json = serde_json::from_slice(&fs::read(out).unwrap()).unwrap();
    let time = |config: usize| {
        results["trials"].as_array().unwrap().iter().find(|trial| trial["config"] == config).unwrap()["ms"]
            .as_f64()
            .unwrap()
    };
    assert!(time(0) < time(1));

    let path = fs::read_dir(folder).unwrap().next().unwrap().unwrap().path();
    let text = fs::read_to_string(&path).unwrap();
    let head = text.lines().next().unwrap();
    let rows: Vec<BTreeMap<_, _>> =
        text.lines().skip(1).map(|line| head.split(',').zip(line.split(',')).collect()).collect();
    let compiled = |kind: &str| -> Vec<_> {
        let own = rows.iter().filter(|row| row["tier"] == "maglev" && row["function"].starts_with(kind));
        own.map(|row| row["compiled"]).collect()
    };
    assert_eq!(compiled("lasting"), ["true"; 30]);
    assert_eq!(compiled("brief"), ["false"; 30]);
    // The schedule is replayed without the thresholds that it was found with.
    assert!((rows[0]["program_ms"].parse::<f64>().unwrap() - time(0)).abs() < 0.002);

    stdout(&["lab", "learn", path.to_str().unwrap(), "--out", &policy]);
    assert_eq!(stdout(&[&format!("--policy={policy}"), &program]), stdout(&[&program]));
}

/// In each program, small functions gain `small` by the lower threshold, and large ones lose by it.
fn table(small: [f64; 4]) -> String {
    let mut text =
        String::from("\u{feff}version,program,program_ms,tier,f.noise,f.size,gain_ms_at_2048,gain_ms_at_32768\r\n");
    for (program, small) in small.into_iter().enumerate() {
        for size in 0..16 {
            _ = write!(
                text,
                "1,p{program},100,maglev,{},{size},{},0\r\n",
                size % 3,
                if size < 8 { small } else { -3.0 }
            );
        }
    }
    text
}

#[test]
fn the_learner_finds_the_feature_that_matters_in_most_programs() {
    let learn = |small| stdout(&["lab", "learn", &scratch_file("table.csv", &table(small)), "--depth=3"]);
    let split = "function maglevThreshold(f) {\n  if (f.size < 8) {\n    return 2048;\n  }\n  return 32768;\n}";
    assert!(learn([1.0; 4]).contains(split));
    assert!(learn([8.0, -1.0, -1.0, -1.0]).contains("function maglevThreshold(f) {\n  return 32768;\n}"));
}

#[test]
fn the_learner_names_the_line_of_a_mistake() {
    let refusal =
        |from, to| stderr(&["lab", "learn", &scratch_file("table.csv", &table([1.0; 4]).replacen(from, to, 1))]);
    assert!(refusal("-3", "much").contains("table.csv:10: expected a number for gain_ms_at_2048, not 'much'"));
    assert!(refusal("1,p1", "2,p1").contains("table.csv:18: this upshift reads version 1"));
    assert!(refusal("program_ms", "ms").contains("there is no column program_ms"));
}

#[test]
fn single_functions_get_thresholds_of_their_own() {
    let program = "tests/fixtures/hot-functions.js";
    let events = events_of(program, &["--policy=stability", "--record-facts"]);
    let key = |name| select(&events, "tick", name)[0]["facts"]["key"].as_str().unwrap();
    let own =
        json!({ "version": 1, "maglev": { key("first"): null, key("second"): 4096 }, "turbofan": { key("third"): 0 } });
    let file = format!("--thresholds={}", scratch_file("thresholds.json", &format!("\u{feff}{own}\r\n")));
    let events = events_of(program, &["--policy=stability", "--record-facts", "--disable-pass=inlining", &file]);
    let first_step = |name| {
        let tick = select(&events, "tick", name).into_iter().find(|tick| tick["decision"] == "stable")?;
        Some((select(&events, "marked", name)[0]["tier"].as_str()?, tick["facts"]["stableBytes"].as_u64()?.ilog2()))
    };
    let steps = [None, Some(("maglev", 12)), Some(("turbofan", 11)), Some(("maglev", 15))];
    assert_eq!(["first", "second", "third", "fourth"].map(first_step), steps);

    assert!(stderr(&[&file, program]).contains("--thresholds needs --policy=stability"));
    for (text, cause) in
        [(r#"{"version":2}"#, r#""version": 1"#), (r#"{"version":1,"maglev":{"f":-1}}"#, "for f, not -1")]
    {
        let file = format!("--thresholds={}", scratch_file("thresholds.json", text));
        assert!(stderr(&["--policy=stability", &file, program]).contains(cause));
    }
}
