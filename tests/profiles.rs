//! `--save-profile` and `--load-profile`.

mod common;

use std::fs;
use std::path::PathBuf;

use common::{root, scratch_path, select, take_events, upshift};
use serde_json::{Value as Json, json};

const OUTPUT: &str = "2716110000\n";
const LOAD: &str = "--load-profile=profile.json";
const SAVE: &str = "--save-profile=profile.json";

/// A scratch folder with a copy of the program in `tests/fixtures/warm-start`.
struct Folder(PathBuf);

impl Folder {
    fn new() -> Folder {
        let folder = scratch_path("warm-start");
        fs::create_dir(&folder).unwrap();
        for name in ["main.js", "shapes.js"] {
            fs::copy(root().join("tests/fixtures/warm-start").join(name), folder.join(name)).unwrap();
        }
        Folder(folder)
    }

    fn with_profile() -> Folder {
        let folder = Folder::new();
        assert_eq!(folder.output(&[SAVE, "--predictable", "main.js"]), OUTPUT);
        folder
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.join(name)).unwrap()
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::write(self.0.join(name), text).unwrap();
    }

    fn profile(&self) -> Json {
        serde_json::from_str(&self.read("profile.json")).unwrap()
    }

    fn run(&self, arguments: &[&str]) -> assert_cmd::assert::Assert {
        upshift().current_dir(&self.0).args(arguments).assert()
    }

    fn output(&self, arguments: &[&str]) -> String {
        String::from_utf8(self.run(arguments).success().stderr("").get_output().stdout.clone()).unwrap()
    }

    /// The message of a run that ends before its program starts.
    fn refusal(&self, flag: &str) -> String {
        String::from_utf8(self.run(&[flag, "main.js"]).code(1).stdout("").get_output().stderr.clone()).unwrap()
    }

    fn events(&self, arguments: &[&str]) -> Vec<Json> {
        assert_eq!(self.output(&[&["--events=events.jsonl"], arguments].concat()), OUTPUT);
        take_events(&self.0.join("events.jsonl"))
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.0).unwrap();
    }
}

fn counter(events: &[Json], name: &str) -> u64 {
    events.last().unwrap()["passes"]["profile"][name].as_u64().unwrap_or(0)
}

fn calls_before_quick_code(events: &[Json], function: &str) -> u64 {
    let ticks = select(events, "tick", function);
    let chosen = ticks.iter().find(|tick| tick["decision"] != "do-not-optimize").unwrap();
    chosen["invocations"].as_u64().unwrap()
}

#[test]
fn a_profile_has_functions_compiled_early_and_spares_them_exits() {
    let folder = Folder::with_profile();
    let cold = folder.events(&["--predictable", "main.js"]);
    let warm = folder.events(&["--predictable", LOAD, "main.js"]);
    assert_eq!(select(&warm, "marked", "total")[0]["reason"], "profile");
    assert!(calls_before_quick_code(&warm, "total") * 4 < calls_before_quick_code(&cold, "total"));
    assert!(!select(&cold, "exit", "step").is_empty());
    assert!(select(&warm, "exit", "step").is_empty());
    assert!(!select(&cold, "feedback", "kindOf").is_empty());
    assert!(select(&warm, "feedback", "kindOf").is_empty());
}

#[test]
fn predictable_runs_repeat_and_have_no_thread() {
    let folder = Folder::with_profile();
    let first = folder.profile();
    folder.output(&[SAVE, "--predictable", "main.js"]);
    assert_eq!(folder.profile()["functions"], first["functions"]);

    let story = || {
        let mut events = folder.events(&["--predictable", LOAD, "main.js"]);
        events.retain(|event| !["config", "gc", "summary"].iter().any(|kind| event["event"] == *kind));
        events
    };
    assert_eq!(story(), story());

    let threads = "require('./main.js');
        const names = fs.readdirSync('/proc/self/task').map((id) => fs.readFileSync(`/proc/self/task/${id}/comm`, 'utf8'));
        names.some((name) => /parser|compiler/.test(name))";
    assert_eq!(folder.output(&["--predictable", LOAD, "-p", threads]), format!("{OUTPUT}false\n"));
    assert_eq!(folder.output(&[LOAD, "-p", threads]), format!("{OUTPUT}true\n"));
}

/// Runs `code` once the thread has done all that it can, which is when it sleeps.
fn when_thread_is_idle(code: &str) -> String {
    let is_asleep = "(id) => fs.readFileSync(`/proc/self/task/${id}/stat`, 'utf8').includes('(parser) S')";
    format!("for (let n = 0; n < 1000; ) n = fs.readdirSync('/proc/self/task').some({is_asleep}) ? n + 1 : 0; {code}")
}

#[test]
fn modules_and_functions_are_parsed_ahead() {
    let folder = Folder::with_profile();
    let events = folder.events(&[LOAD, "-e", &when_thread_is_idle("require('./main.js')")]);
    assert_eq!(counter(&events, "modules read ahead"), 2);
    assert!(counter(&events, "functions parsed ahead") >= 8);
}

#[test]
fn a_module_that_changes_after_it_was_read_ahead_runs_as_it_is_now() {
    let folder = Folder::with_profile();
    let edit = "fs.writeFileSync('shapes.js', fs.readFileSync('shapes.js', 'utf8').replace('unit = 3', 'unit = 4'));
        new (require('./shapes.js').Circle)(2).area()";
    assert_eq!(folder.output(&[LOAD, "-p", &when_thread_is_idle(edit)]), "16\n");
}

#[test]
fn a_stale_profile_changes_nothing() {
    let folder = Folder::with_profile();
    folder.write("shapes.js", folder.read("shapes.js").replace("side * side", "side + 1000"));
    let expected = folder.output(&["main.js"]);
    assert_ne!(expected, OUTPUT);
    assert_eq!(folder.output(&[LOAD, "main.js"]), expected);

    // Not even if it takes the new text for the old.
    let stale = folder.profile();
    folder.output(&[SAVE, "--predictable", "main.js"]);
    let mut forged = folder.profile();
    forged["functions"] = stale["functions"].clone();
    folder.write("profile.json", forged.to_string());
    assert_eq!(folder.output(&[LOAD, "main.js"]), expected);

    folder.write("shapes.js", folder.read("shapes.js").replace("side + 1000", "side + * 00"));
    let errors = [&["main.js"][..], &[LOAD, "main.js"]].map(|it| folder.run(it).code(1).get_output().stderr.clone());
    assert_eq!(errors[0], errors[1]);
    fs::remove_file(folder.0.join("shapes.js")).unwrap();
    assert_eq!(folder.output(&[LOAD, "-p", &when_thread_is_idle("1")]), "1\n");
}

#[test]
fn an_edited_profile_changes_nothing() {
    let folder = Folder::with_profile();
    let saved = folder.profile();
    for seed in 0..16 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut profile = saved.clone();
        profile["heap_bytes"] = json!(random.u64(..) >> random.u32(..64));
        let functions = profile["functions"].as_array_mut().unwrap();
        random.shuffle(functions);
        for function in functions {
            let places = (0..function["bytecode_length"].as_u64().unwrap()).chain([u32::MAX.into()]);
            function["operands"] = places.clone().map(|at| json!([at, random.u8(..) & random.u8(..)])).collect();
            function["exits"] = places.clone().map(|at| json!([at, random.u8(..3), random.u8(..3) * 127])).collect();
            function["megamorphic"] = places.filter(|_| random.bool()).collect();
            for tier in ["maglev", "turbofan"] {
                function[tier] = (0..random.usize(..4)).map(|_| random.u32(..) >> random.u32(..32)).collect();
            }
            if random.u8(..8) == 0 {
                function["span"][random.usize(..2)] = json!(random.u32(..) >> random.u32(..32));
            }
        }
        folder.write("profile.json", profile.to_string());
        let flags = [LOAD, "--assert-types", "--turbo-verify", "--profile-patience=1000", "main.js"];
        assert_eq!(folder.output(&flags), OUTPUT, "seed {seed}");
    }
}

#[test]
fn a_damaged_profile_is_refused_by_name() {
    let folder = Folder::with_profile();
    let whole = folder.read("profile.json");
    let mut cases = vec![
        (whole.replace(r#""version":1"#, r#""version":2"#), "it is of version 2, and this release reads version 1"),
        (r#"{"format":"upshift-profile","version":7}"#.into(), "it is of version 7"),
        (whole.replacen(r#""script":0"#, r#""script":900"#, 1), "it is damaged: it has no script 900"),
        (whole.replacen(r#""script":0"#, r#""script":-1"#, 1), "it is damaged: invalid value"),
        (whole.repeat(2), "it is damaged: trailing characters"),
        (String::new(), "no profile"),
        (folder.read("main.js"), "no profile"),
        (r#"{"version":1}"#.into(), "no profile"),
    ];
    let ends = [40, whole.len() / 2, whole.rfind(",\n").unwrap(), whole.len() - 2];
    cases.extend(ends.map(|end| (whole[..end].into(), "it is damaged: EOF")));
    for (text, problem) in cases {
        folder.write("profile.json", text);
        let message = folder.refusal(LOAD);
        assert!(message.contains("cannot load the profile profile.json: ") && message.contains(problem), "{message}");
    }
    assert!(folder.refusal("--load-profile=missing").contains("cannot load the profile missing: No such file"));
}

#[test]
fn a_profile_that_an_editor_has_reformatted_is_read() {
    let folder = Folder::with_profile();
    let profile: Json = folder.profile().as_object().unwrap().clone().into_iter().rev().collect();
    folder.write("profile.json", format!("\u{feff}{profile:#}").replace('\n', "\r\n"));
    assert!(counter(&folder.events(&[LOAD, "main.js"]), "functions found") >= 8);
}

#[test]
fn saving_replaces_nothing_but_a_profile() {
    let folder = Folder::new();
    let program = folder.read("main.js");
    fs::create_dir(folder.0.join("folder")).unwrap();
    std::os::unix::fs::symlink("main.js", folder.0.join("link")).unwrap();
    for name in ["main.js", "folder", "link"] {
        let message = folder.refusal(&format!("--save-profile={name}"));
        assert!(
            message.contains(&format!("cannot save the profile {name}: something that is no profile")),
            "{message}"
        );
    }
    assert_eq!(folder.read("main.js"), program);
    assert!(folder.refusal("--save-profile=missing/file").contains("cannot save the profile missing/file"));

    folder.run(&[SAVE, "-e", "fs.writeFileSync('profile.json', 'mine')"]).code(1);
    assert_eq!(folder.read("profile.json"), "mine");

    folder.write("profile.json", r#"{"format":"upshift-profile","vers"#);
    folder.output(&[SAVE, "main.js"]);
    assert_eq!(folder.profile()["version"], 1);
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 5);
}

#[test]
fn a_profile_is_saved_however_the_program_ends() {
    let endings = [
        ("process.exit(3)", 3),
        ("throw 1", 1),
        ("Promise.reject(1)", 1),
        ("setTimeout(() => process.chdir('..'))", 0),
    ];
    for (ending, status) in endings {
        let folder = Folder::new();
        folder.run(&[SAVE, "-e", &format!("require('./main.js'); {ending}")]).code(status);
        assert!(folder.read("profile.json").contains("shapes.js"), "{ending}");
    }
}

#[test]
fn one_command_line_saves_and_loads() {
    let folder = Folder::new();
    assert_eq!(counter(&folder.events(&[LOAD, SAVE, "main.js"]), "functions found"), 0);
    for _ in 0..2 {
        let events = folder.events(&[LOAD, SAVE, "--gc-interval=1000", "main.js"]);
        assert_eq!(select(&events, "marked", "total")[0]["reason"], "profile");
    }
}

#[test]
fn a_forked_child_has_no_profile() {
    let folder = Folder::with_profile();
    let program = "const cluster = require('cluster');
        if (process.send) {
          console.log(process.execArgv);
          process.disconnect();
        } else {
          require('child_process').fork(__filename).on('exit', () => cluster.fork());
        }";
    folder.write("forks.js", program);
    assert_eq!(folder.output(&[LOAD, SAVE, "--expose-gc", "forks.js"]), "[ '--expose-gc' ]\n".repeat(2));
}

#[test]
fn a_profile_of_version_1_opens() {
    let folder = Folder::new();
    let released = root().join("tests/fixtures/released/profile-1.json");
    let events = folder.events(&[&format!("--load-profile={}", released.display()), "main.js"]);
    assert!(counter(&events, "functions found") >= 8);
}
