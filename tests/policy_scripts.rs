//! What a policy script sees and can do, and what it is told of its mistakes.

mod common;

use std::collections::BTreeSet;
use std::fs;

use common::{root, scratch_file, scratch_path, select, take_events, upshift};
use serde_json::{Value as Json, json};

const PROGRAM: &str = "tests/fixtures/hot-functions.js";
const OUTPUT: [u64; 2] = [5_600_000, 18_000];
const HOT: &str = "const HOT = ['first', 'second', 'third', 'fourth'];";

/// What the policy has given to `note`, and the events.
fn run(policy: &str, flags: &[&str]) -> (Vec<Json>, Vec<Json>) {
    let prelude = format!("{HOT} const note = (value) => console.error(JSON.stringify(value));");
    let policy = format!("--policy={}", scratch_file("policy.js", &(prelude + policy)));
    let events = scratch_path("events.jsonl");
    let mut command = upshift();
    command.args([&policy, "--predictable", &format!("--events={}", events.display())]).args(flags).arg(PROGRAM);
    let result = command.assert().success().stdout(format!("{}\n{}\n", OUTPUT[0], OUTPUT[1]));
    let notes = String::from_utf8_lossy(&result.get_output().stderr).into_owned();
    (notes.lines().map(|line| serde_json::from_str(line).unwrap()).collect(), take_events(&events))
}

fn refusal(policy: &str, flags: &[&str]) -> String {
    let policy = format!("--policy={}", scratch_file("policy.js", policy));
    let result = upshift().arg(policy).args(flags).arg(PROGRAM).assert().code(1);
    String::from_utf8_lossy(&result.get_output().stderr).into_owned()
}

fn names<'a>(events: &'a [Json], kind: &str) -> Vec<&'a str> {
    events.iter().filter(|event| event["event"] == kind).map(|event| event["function"].as_str().unwrap()).collect()
}

#[test]
fn a_policy_reads_the_clock_of_the_program() {
    let policy = "exports.onTick = (f) => { note([performance.now(), f.time]); };
        exports.onFinish = () => note([performance.now(), performance.now()]);";
    let (notes, events) = run(policy, &[]);
    let moments: Vec<_> =
        events.iter().filter(|event| event["event"] == "tick" || event["event"] == "summary").collect();
    assert!(notes.len() > 10 && notes.len() == moments.len());
    for (note, event) in notes.iter().zip(moments) {
        assert_eq!(note[0], note[1]);
        assert!(
            (note[0].as_f64().unwrap() * 1000.0 - event["time_us"].as_f64().unwrap()).abs() < 1.001,
            "{note} {event}"
        );
    }
}

#[test]
fn a_policy_sees_callers_and_loops_in_both_tiers_that_tick() {
    let policy = "const seen = new Set();
        exports.onTick = (f) => {
          if (f.name !== 'first' && f.name !== 'drive') return false;
          seen.add(JSON.stringify([f.name, f.tier, f.loopDepth, f.maxLoopDepth, f.callers[0].name, f.callers[0].site.line]));
          return { tier: 'maglev' };
        };
        exports.onFinish = () => seen.forEach((text) => note(JSON.parse(text)));";
    let (notes, _) = run(policy, &["--disable-pass=inlining"]);
    for tier in [None, Some("maglev")] {
        assert!(notes.contains(&json!(["first", tier, 0, 0, "drive", 10])), "{notes:?}");
        assert!(notes.contains(&json!(["drive", tier, 2, 2, "", 15])), "{notes:?}");
    }
}

#[test]
fn a_policy_sees_the_feedback_of_the_function_itself() {
    let policy = "exports.initialBudget = () => 1000;
        exports.onTick = (f) => {
          if (f.name === 'first') note({ ...f, sites: f.sites });
          return { budget: f.invocations < 390000 ? 50000 : 1000 };
        };";
    let (notes, _) = run(policy, &[]);
    let number = |note: &Json, name: &str| note[name].as_u64().unwrap();
    let (before, after): (Vec<_>, Vec<_>) = notes.iter().partition(|note| number(note, "invocations") <= 400_000);
    let [before, after] = [*before.last().unwrap(), after[0]];
    assert!(number(before, "bytesRun") - number(before, "stableBytes") < 20);
    assert!(number(after, "stableBytes") <= 1020);
    assert_eq!(number(after, "feedbackChanges"), number(before, "feedbackChanges") + 1);
    let sites = |polymorphic| json!({ "calls": 0, "properties": 1, "unreached": 0, "polymorphic": polymorphic, "megamorphic": 0 });
    assert_eq!([&before["sites"], &after["sites"]], [&sites(0), &sites(1)]);
}

#[test]
fn the_hooks_follow_the_events() {
    let policy = "exports.onTick = (f) => f.name === 'first' && { tier: 'maglev', reason: `after ${f.ticks} ticks` };
        exports.onCompile = (f, c) => note(['compile', c.codeBytes, c.time, f.compilations.maglev, f.allCompilations.maglev]);
        exports.onInstall = (f, code) => note(['install', f.tier, code]);
        exports.onExit = (f, reason, exit) => note(['exit', reason, exit.site.line]);
        exports.onDeopt = (f, reason, deopt) => note(['deopt', reason, deopt.site.line, deopt.kind, deopt.tier]);";
    let (notes, events) = run(policy, &["--exits-before-deopt=2"]);
    let kinds: Vec<_> = notes.iter().map(|note| note[0].as_str().unwrap()).collect();
    assert_eq!(kinds, ["compile", "install", "exit", "exit", "deopt"]);
    assert_eq!(select(&events, "marked", "first")[0]["reason"], "after 0 ticks");
    assert_eq!(notes[0][1], select(&events, "compile", "first")[0]["code_bytes"]);
    let time = notes[0][2].as_f64().unwrap();
    for effort in [&notes[0][3], &notes[0][4]] {
        assert!(time > 0.0 && effort["count"] == 1 && (effort["time"].as_f64().unwrap() - time).abs() < 0.001);
    }
    assert_eq!(notes[1], json!(["install", "maglev", { "tier": "maglev", "osr": false }]));
    assert_eq!(notes[2], json!(["exit", "wrong shape", 2]));
    assert_eq!(notes[4], json!(["deopt", "wrong shape", 2, "eager", "maglev"]));
}

/// The four functions tick one after another, while the compiler is busy with the first.
const SLOW_COMPILER: &str = "--cost-cranelift-instruction=20000000";

#[test]
fn a_priority_orders_the_queue() {
    for (sign, order) in [(1, ["first", "fourth", "third", "second"]), (-1, ["first", "second", "third", "fourth"])] {
        let policy = format!(
            "exports.onTick = (f) => HOT.includes(f.name) && {{ optimize: true, priority: {sign} * (HOT.indexOf(f.name) / 2 - 1) }};
            exports.onInstall = (f) => note([f.queueLength, f.queue.map((job) => job.name)]);"
        );
        let (notes, events) = run(&policy, &[SLOW_COMPILER]);
        assert_eq!(names(&events, "install"), order);
        assert_eq!(notes[0], json!([3, order[1..]]));
    }
}

#[test]
fn a_compilation_is_cancelled_whether_it_waits_or_runs() {
    let policy = "const asked = new Set();
        exports.onTick = (f) => {
          if (!HOT.includes(f.name) || asked.has(f.id)) return false;
          asked.add(f.id);
          const unwanted = f.name === 'fourth' ? f.queue.filter((job) => job.name !== 'second') : [];
          return { optimize: true, cancel: unwanted.map((job) => job.id) };
        };";
    let (_, events) = run(policy, &[SLOW_COMPILER]);
    assert_eq!(names(&events, "compile"), ["first", "second", "fourth"]);
    assert_eq!(names(&events, "install"), ["second", "fourth"]);
    assert_eq!(names(&events, "compile-failed"), ["third", "first"]);
    assert_eq!(select(&events, "compile-failed", "first")[0]["reason"], "the policy cancelled it");
}

#[test]
fn cancelling_without_end_leaves_the_results_alone() {
    let policy = "exports.initialBudget = () => 3000;
        exports.onTick = (f) => ({ optimize: true, cancel: f.ticks % 2 ? f.queue.map((job) => job.id) : true, budget: 30000 });";
    for clock in ["--predictable", "--no-predictable"] {
        assert!(names(&run(policy, &[clock]).1, "marked").len() > 4);
    }
}

#[test]
fn passes_are_chosen_for_each_function() {
    let policy = "const ORDERS = { first: { passes: ['dead-code', 'gvn'] }, drive: { disablePasses: ['inlining', 'gvn'] }, second: {} };
        exports.onTick = (f) => f.name in ORDERS && { optimize: true, ...ORDERS[f.name] };";
    let (_, events) = run(policy, &["--no-concurrent-recompilation"]);
    let passes = |name| -> Vec<_> {
        let all = select(&events, "compile", name)[0]["passes"].as_array().unwrap().iter();
        all.map(|pass| pass["name"].as_str().unwrap())
            .filter(|name| ["gvn", "dead-code", "truncation"].contains(name))
            .collect()
    };
    assert_eq!(passes("first"), ["dead-code", "gvn"]);
    assert_eq!(passes("drive"), ["dead-code", "truncation", "dead-code"]);
    assert!(passes("second").contains(&"gvn") && passes("second").contains(&"truncation"));
    assert!(select(&events, "compile", "drive").iter().all(|event| event["inlined"] == json!([])));
}

#[test]
fn a_key_outlasts_the_run_and_the_folder_but_not_an_edit() {
    let policy = scratch_file(
        "policy.js",
        "exports.onTick = (f) => { if (f.name === 'first' && f.ticks === 0 && f.invocations < 4e5) console.error(f.key); };",
    );
    let key = |ending: &str| {
        let folder = scratch_path("folder");
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("app.js"), fs::read_to_string(root().join(PROGRAM)).unwrap() + ending).unwrap();
        let result = upshift().arg(format!("--policy={policy}")).arg(folder.join("app.js")).assert().success();
        String::from_utf8(result.get_output().stderr.clone()).unwrap()
    };
    assert!(key("").starts_with("first@app.js:2:1#"));
    assert_eq!(key(""), key(""));
    assert_ne!(key(""), key("// edited"));
}

#[test]
fn parameters_have_the_types_of_their_defaults_and_are_kept_by_a_schedule() {
    let policy =
        "note([parameter('a_number', 1), parameter('word', 'x'), parameter('isOn', false), parameter('left', 7)]);
        exports.onTick = () => false;";
    let schedule = scratch_path("schedule.txt").display().to_string();
    let flags = ["--policy.a-number=2.5e3", "--policy.word=p,q=r s", "--policy-parameter=isOn=true"];
    let expected = [json!([2500, "p,q=r s", true, 7])];
    assert_eq!(run(policy, &[&flags[..], &[&format!("--record-schedule={schedule}")]].concat()).0, expected);
    assert_eq!(run(policy, &[&format!("--replay-schedule={schedule}")]).0, expected);
}

#[test]
fn a_sweep_sets_parameters() {
    let out = scratch_path("sweep.json");
    let mut command = upshift();
    command.args(["lab", "sweep", PROGRAM, "--flags=--policy=examples/policies/stability.js"]);
    command.args(["--vary", "policy.maglev=32768,1e9", "--out"]).arg(&out).assert().success();
    let results: Json = serde_json::from_slice(&fs::read(out).unwrap()).unwrap();
    let time = |config: usize| {
        results["trials"].as_array().unwrap().iter().find(|trial| trial["config"] == config).unwrap()["ms"]
            .as_f64()
            .unwrap()
    };
    assert!(time(0) == time(1) && time(2) > 2.0 * time(1));
}

#[test]
fn a_misspelt_hook_names_the_nearest() {
    let slips = [
        ("onTik", "onTick"),
        ("ontick", "onTick"),
        ("onDeoptimize", "onDeopt"),
        ("initalBudget", "initialBudget"),
        ("initial_budget", "initialBudget"),
        ("budget", "initialBudget"),
        ("wantsOSR", "wantsOsr"),
        ("shouldOsr", "wantsOsr"),
        ("onCompiled", "onCompile"),
    ];
    for (slip, hook) in slips {
        let text = refusal(&format!("exports.onTick = exports.{slip} = () => false;"), &[]);
        assert!(text.contains(&format!("{slip} is no hook; did you mean {hook}?")), "{text}");
    }
    for policy in ["export const onTik = () => true;", "export default new (class { onTik() {} })();"] {
        assert!(refusal(policy, &[]).contains("did you mean onTick?"), "{policy}");
    }
    let (_, events) = run(
        "module.exports = { limit: 3, score: (f) => f.ticks, onTick(f) { return this.score(f) > this.limit; } };",
        &[],
    );
    assert_eq!(events.iter().find(|event| event["decision"] == "script").unwrap()["ticks"], 4);
}

#[test]
fn other_mistakes_name_their_cause() {
    let declares = "const n = parameter('threshold', 1); exports.onTick = () => false;";
    let mistakes: [(&str, &[&str], &str); 12] = [
        ("exports.onTick = () => false; exports.wantsOsr = false;", &[], "the hook wantsOsr must be a function"),
        ("", &[], "must export a function onTick"),
        (declares, &["--policy.treshold=2"], "did you mean --policy.threshold?"),
        (declares, &["--policy.threshold=many"], "bad value 'many' for --policy.threshold: expected a number"),
        (declares, &["--policy=ticks", "--policy.threshold=2"], "only a script has parameters"),
        ("exports.onTick = () => parameter('late', true);", &[], "while the script is loaded"),
        ("exports.onTick = () => ({ priorty: 1 });", &[], "reason, priority, passes"),
        ("exports.onTick = () => ({ priority: NaN });", &[], "expected a number"),
        ("exports.onTick = () => ({ cancel: ['first'] });", &[], "a list of ids"),
        ("exports.onTick = () => ({ passes: ['gnv'] });", &[], "did you mean 'gvn'?"),
        ("let old; exports.onTick = (f) => { old?.callers; old = f; };", &[], "during the hook"),
        ("exports.onTick = () => false; exports.onFinish = () => { throw new Error('late'); };", &[], "onFinish threw"),
    ];
    for (policy, flags, cause) in mistakes {
        let text = refusal(policy, flags);
        assert!(text.contains(cause), "{policy}: {text}");
    }
}

#[test]
fn a_policy_and_a_program_work_under_any_name_and_encoding() {
    let policy = "// ø\r\nexport const onTick = (f) => { if (f.ticks === 0) console.log('é😀'); };\r\n";
    let program = "let sum = 0; // ø\r\nfor (let i = 0; i < 2e4; i++) sum = 1;\r\nconsole.log('한😀');";
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| text.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect(),
        |text| text.chars().flat_map(|c| u32::from(c).to_be_bytes()).collect(),
    ];
    for (encode, names) in
        encodings.into_iter().zip([["MINE.JS", "a.js"], ["MINE.MJS", "a.mjs"], ["mine.mjs", "A.JS"], ["mine", "a.cjs"]])
    {
        for mark in ["", "\u{feff}"] {
            let paths = names.map(scratch_path);
            fs::write(&paths[0], encode(&format!("{mark}{policy}"))).unwrap();
            fs::write(&paths[1], encode(&format!("{mark}{program}"))).unwrap();
            upshift()
                .arg(format!("--policy={}", paths[0].display()))
                .arg(&paths[1])
                .assert()
                .success()
                .stdout("é😀\n한😀\n");
        }
    }
}

#[test]
fn the_declarations_name_all_that_a_script_is_given() {
    let policy = "const names = new Set();
        const gather = (value) => Object.entries(value ?? {}).forEach(([name, part]) => {
          if (!Array.isArray(value)) names.add(name);
          if (typeof part === 'object') gather(part);
        });
        const look = (f, ...details) => {
          Object.getOwnPropertyNames(Object.getPrototypeOf(f)).forEach((name) => f[name]);
          gather([f, ...details]);
        };
        exports.onTick = (f) => (look(f), { tier: f.nextTier });
        exports.onCompile = exports.onInstall = exports.onExit = exports.onDeopt = look;
        exports.onFinish = () => names.forEach(note);";
    let (notes, _) = run(policy, &[SLOW_COMPILER, "--disable-pass=inlining"]);
    let given = notes.iter().map(|name| name.as_str().unwrap()).filter(|name| !["maglev", "turbofan"].contains(name));
    let declarations = fs::read_to_string(root().join("examples/policies/policy.d.ts")).unwrap();
    let declared = declarations.lines().filter_map(|line| line.trim().strip_prefix("readonly ")?.split(':').next());
    assert_eq!(given.collect::<BTreeSet<_>>(), declared.collect());
}

#[test]
fn the_shipped_policies_reach_both_tiers() {
    let program = scratch_file("spin.js", "let sum = 0; for (let i = 0; i < 2e7; i++) sum ^= i;");
    for name in ["queue", "learned"] {
        let events = common::events_of(&program, &[&format!("--policy=examples/policies/{name}.js"), "--predictable"]);
        let entered = events.iter().filter(|event| event["event"] == "osr-entry").map(|event| &event["tier"]);
        assert_eq!(entered.collect::<Vec<_>>(), ["maglev", "turbofan"], "{name}");
    }
}
