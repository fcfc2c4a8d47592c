//! Resuming, merging, and what `--out` does to a file that is there.

use crate::project::Project;

const BENCH: &str = "bench app.js --clock=virtual --config a= --config b=--policy=policy.js";
const FILES: [(&str, &str); 8] = [
    ("app.js", "require('./helper.js'); import('./part.mjs');"),
    ("helper.js", "function load() { require('./table.json'); } load();"),
    ("table.json", "[]"),
    ("part.mjs", "export {};"),
    ("policy.js", "exports.onTick = require('./rule.js');"),
    ("rule.js", "module.exports = () => false;"),
    ("input.txt", "text"),
    ("other.js", "0"),
];

pub fn interrupt(project: &Project) {
    let mut results = project.json("r.json");
    results["trials"].as_array_mut().unwrap().pop();
    project.write("r.json", &results.to_string());
}

#[test]
fn a_run_is_not_resumed_after_an_edit() {
    let project = Project::with(&FILES);
    let command = format!("{BENCH} --out r.json -- input.txt");
    project.lab(&command);
    interrupt(&project);
    let unfinished = project.read("r.json");
    for (name, text) in &FILES[..7] {
        project.write(name, &format!("{text} "));
        project.refuses(&command, &format!("/{name} has changed"));
        assert_eq!(project.read("r.json"), unfinished);
        project.write(name, text);
    }
    project.write("other.js", "1");
    project.lab(&command);
    assert!(!project.0.join("r.json.~1~").exists());
}

#[test]
fn a_study_stops_at_an_edit_but_not_at_what_its_program_generates() {
    let edits = "require('./helper.js'); fs.appendFileSync('runs', 'x');
        if (fs.readFileSync('runs').length === 3) fs.appendFileSync('helper.js', ' ');";
    let generates = "fs.appendFileSync('made.js', ' '); require('./made.js');";
    let [edits, generates] = [edits, generates].map(|text| format!("const fs = require('fs'); {text}"));
    let project = Project::with(&[("edits.js", &edits), ("generates.js", &generates), ("helper.js", "")]);
    project.refuses("bench edits.js --no-profile --runs=4 --out r.json", "helper.js changed while the study ran");
    assert_eq!(project.json("r.json")["trials"].as_array().unwrap().len(), 2);
    project.lab("bench generates.js --clock=virtual --runs=3");
}

#[test]
fn out_loses_nothing() {
    let project = Project::with(&FILES);
    project.lab(&format!("{BENCH} --out r.json"));
    let results = project.read("r.json");
    project.write("job.0.json", &results);
    std::os::unix::fs::symlink("app.js", project.0.join("link.html")).unwrap();
    for (command, reason) in [
        ("bench app.js --out app.js", "files to read"),
        ("bench app.js --out table.json", "does not hold results"),
        ("bench other.js --out r.json", "study of other programs"),
        ("bench other.js --out job.json --job 0", "study of other programs"),
        ("inspect app.js --function=load --out helper.js", "files to read"),
        ("inspect app.js --function=load --out other.js", "no .html file"),
        ("report r.json --out link.html", "files to read"),
        ("report r.json --out r.json", "files to read"),
        ("report r.json --out table.json", "files to read"),
    ] {
        project.refuses(command, reason);
    }
    assert!(FILES.iter().all(|(name, text)| project.read(name) == *text));
    assert!(project.read("r.json") == results && project.read("job.0.json") == results);

    project.lab(&format!("{BENCH} --out r.json"));
    assert_eq!(project.read("r.json.~1~"), results);
    project.write("page.html", "mine");
    project.lab("report r.json --out page.html");
    project.lab("report r.json --out page.html");
    assert!(project.read("page.html.~1~") == "mine" && !project.0.join("page.html.~2~").exists());
}

#[test]
fn jobs_merge_into_results_unless_a_file_changed_between_them() {
    let project = Project::with(&FILES);
    let whole = project.lab(BENCH);
    project.lab(&format!("{BENCH} --out r.json --job 0"));
    project.lab(&format!("{BENCH} --out r.json --job 1"));
    project.lab("report r.0.json r.1.json --out all.json");
    assert_eq!(project.lab("report all.json"), whole);

    project.lab("bench other.js --clock=virtual --out other.json");
    project.refuses("report all.json --out other.json", "study of other programs");
    project.refuses("report all.json other.json --out both.json", "holds one study");
    project.write("helper.js", "");
    project.lab(&format!("{BENCH} --out r.json --job 1"));
    project.refuses("report r.0.json r.1.json", "helper.js changed between");
}
