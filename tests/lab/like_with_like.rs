//! Trials are pooled and compared only where they are alike.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::common::upshift;
use crate::project::Project;
use crate::row;
use crate::saving::interrupt;

/// Runs the lab in a folder of the project, with one more variable. Returns its complaint, if it fails.
fn complaint(project: &Project, folder: &str, (name, value): (&str, &str), line: &str) -> Option<String> {
    let mut command = upshift();
    let output = command.current_dir(project.0.join(folder)).env(name, value).arg("lab").args(line.split(' ')).output();
    output.map(|output| (!output.status.success()).then(|| String::from_utf8(output.stderr).unwrap())).unwrap()
}

#[test]
fn a_run_is_not_resumed_in_another_folder_or_environment() {
    let program = "require('./dep.js')";
    let project = Project::with(&[("x/a.js", program), ("y/a.js", program), ("x/dep.js", "1"), ("y/dep.js", "2")]);
    let line = "bench a.js --clock=virtual --runs=2 --out ../r.json";
    let run = |folder, options| complaint(&project, folder, ("NODE_OPTIONS", options), line);
    assert_eq!(run("x", ""), None);
    interrupt(&project);
    assert!(run("y", "").unwrap().contains("the folder of a.js has changed"));
    assert!(run("x", "--jitless").unwrap().contains("NODE_OPTIONS has changed"));
    assert_eq!(run("x", ""), None);
}

#[test]
fn a_run_is_not_resumed_with_another_engine_of_that_name() {
    let project = Project::with(&[("a.js", ""), ("one/other", "#!/bin/sh\n"), ("two/other", "#!/bin/sh\n")]);
    for engine in ["one/other", "two/other"] {
        fs::set_permissions(project.0.join(engine), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let line = "bench a.js --engine e=other --runs=1 --no-profile --out r.json";
    let run = |folder| complaint(&project, ".", ("PATH", project.0.join(folder).to_str().unwrap()), line);
    assert_eq!(run("one"), None);
    interrupt(&project);
    assert!(run("two").unwrap().contains("the file behind 'other' has changed"));
    project.write("one/other", "#!/bin/sh\n\n");
    assert!(run("one").unwrap().contains("one/other has changed"));
}

#[test]
fn an_edit_during_the_first_trial_is_not_taken_for_output() {
    let once = |step: &str| {
        format!("const fs = require('fs'); if (!fs.existsSync('done')) fs.writeFileSync('done', ''), {step};")
    };
    let edits = format!("require('./dep.js'); {}", once("fs.writeFileSync('dep.js', '2')"));
    let project = Project::with(&[("a.js", &edits), ("dep.js", "1")]);
    let line = "bench a.js --no-profile --runs=3 --out r.json";
    project.refuses(line, "dep.js changed while the study ran");
    project.refuses(line, "dep.js has changed since");

    let caches = format!("{} require('./cache.js');", once("fs.writeFileSync('cache.js', '')"));
    Project::with(&[("a.js", &caches)]).lab(line);
}

#[test]
fn jobs_of_two_builds_do_not_merge() {
    let project = Project::with(&[("a.js", "")]);
    for job in [0, 1] {
        project.lab(&format!("bench a.js --clock=virtual --runs=2 --out r.json --job {job}"));
    }
    let mut results = project.json("r.1.json");
    results["engine_build"] = "another".into();
    project.write("r.1.json", &results.to_string());
    project.refuses("report r.0.json r.1.json", "upshift changed between r.1.json");
}

#[test]
fn a_program_of_fixed_time_is_judged_by_its_score() {
    let project = Project::with(&[
        ("suite.json", r#"{ "version": 1, "programs": [{ "file": "a.js", "fixed_time": true }] }"#),
        ("a.js", "console.log(`@score ${process.execArgv.some((word) => /=(7|gvn)$/.test(word)) ? 25 : 100} points`);"),
    ]);
    let sweep = project.lab("sweep --suite . --vary random-seed=7");
    assert_eq!(row(&sweep, "random-seed=7").matches("4.000").count(), 2, "{sweep}");
    let ablation = project.lab("ablate --suite . --passes gvn");
    assert!(row(&ablation, "gvn").contains("4.000  slower"), "{ablation}");
    let diff = project.lab("diff --suite . --config b=--random-seed=7");
    assert!(diff.contains("0.250") && !diff.contains("share"), "{diff}");
    project.refuses("oracle --suite .", "a runs for a set time");
}

#[test]
fn outputs_are_compared_as_bytes() {
    for (one, other) in [("[0xfe]", "[0xff]"), ("[65, 13, 10]", "[65, 10]"), ("[0xef, 0xbb, 0xbf, 65]", "[65]")] {
        let text = format!("process.stdout.write(Buffer.from(globalThis.gc ? {one} : {other}));");
        Project::with(&[("a.js", &text)]).refuses("bench a.js --clock=virtual --config b=--expose-gc", "wrong-output");
    }
}

#[test]
fn options_of_node_reach_a_program_in_another_folder() {
    let project = Project::with(&[
        ("in/suite.json", r#"{ "version": 1, "programs": [{ "file": "a.js" }] }"#),
        ("in/a.js", "console.log(`@score ${one + two + three + +process.env.FOUR} sum`);"),
        ("one.js", "globalThis.one = 1;"),
        ("two.js", "globalThis.two = 2;"),
        ("three.mjs", "globalThis.three = 3;"),
        (".env", "FOUR=4"),
    ]);
    let flags = "-r ./one --require=./two.js --import ./three.mjs --env-file .env --no-warnings";
    let line = ["lab", "bench", "--suite=in", "--clock=virtual", "--out=r.json", "--flags", flags];
    upshift().current_dir(&project.0).args(line).assert().success();
    assert_eq!(project.json("r.json")["trials"][0]["scores"]["sum"], 10.0);
}

#[test]
fn no_option_is_ignored() {
    let project = Project::with(&[("a.js", "")]);
    upshift().current_dir(&project.0).args(["--events=s.jsonl", "a.js"]).assert().success();
    for option in ["--runs=2", "--clock=wall", "--flags=--jitless", "--suite=x", "--only=x", "--emit-jobs"] {
        project.refuses(&format!("diff s.jsonl s.jsonl {option}"), "is for running programs");
    }
    project.lab("diff s.jsonl s.jsonl --top 2 --out=r.json");
    project.refuses("bench a.js --out r.csv", "results are JSON");
}

#[test]
fn nothing_that_a_trial_started_outlives_it() {
    let starts = "const child = require('child_process').spawn('sleep', ['60'], { detached: true, stdio: 'ignore' });
        require('fs').writeFileSync('pid', `${child.pid}`);";
    let project = Project::with(&[("hangs.js", starts), ("leaves.js", &format!("{starts} child.unref();"))]);
    let is_alive = || Path::new("/proc").join(project.read("pid")).exists();
    project.lab("bench leaves.js --runs=1 --no-profile");
    assert!(!is_alive());
    project.refuses("bench hangs.js --runs=1 --no-profile --timeout=2", "still running");
    assert!(!is_alive());
}

#[test]
fn a_ratio_says_how_many_pairs_it_has_left() {
    let text = "const fs = require('fs'); if (globalThis.gc) fs.appendFileSync('runs', 'x');
        const drifts = globalThis.gc && fs.readFileSync('runs').length === 2;
        for (let i = 0; i < 40; i++) console.log(`@iteration ${i} ${drifts ? 10 + i * i : 10}`);";
    let table = Project::with(&[("a.js", text)]).lab("bench a.js --runs=3 --no-profile --config b=--expose-gc");
    assert!(table.contains("(2 of 3 pairs)"), "{table}");
}
