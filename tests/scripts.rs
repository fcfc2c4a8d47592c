//! Runs the JavaScript under `tests/`, as one test for each file and set of flags, named `FLAG-SET::PATH`:
//!
//! ```sh
//! cargo test --test scripts -- jitless::cases/gc
//! ```
//!
//! - `cases/**/NAME.js` or `.mjs` runs as under Node and must print exactly `NAME.out`. A line `// exit: N` gives its status,
//!   and a line `// flags: …` what it needs besides.
//! - `js/**/NAME.js` checks itself in the shell: see `js/assert.js`. Files in a `fixtures` folder are not tests.

mod common;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{ExitCode, Output};

use libtest_mimic::{Arguments, Failed, Trial};
use walkdir::WalkDir;

/// A name, and flags with spaces between them.
type FlagSet = (&'static str, &'static str);

const DEFAULT: FlagSet = ("default", "");
const JITLESS: FlagSet = ("jitless", "--jitless");
const ALWAYS_MAGLEV: FlagSet = ("always-maglev", "--always-maglev --assert-types --turbo-verify");
const ALWAYS_TURBOFAN: FlagSet = ("always-turbofan", "--always-turbofan --assert-types --turbo-verify");
const MAGLEV_ALONE: FlagSet = ("maglev-alone", "--no-turbofan --assert-types --turbo-verify");
const TURBOFAN_ALONE: FlagSet = ("turbofan-alone", "--no-maglev --assert-types --turbo-verify");
const DEOPT_STRESS: FlagSet = ("deopt-stress", "--deopt-every-n-times=97");
const GC_STRESS: FlagSet = ("gc-stress", "--gc-interval=1000");
const SMALL_BUDGET: FlagSet = ("small-budget", "--interrupt-budget=1000 --no-concurrent-recompilation");
const PREDICTABLE: FlagSet = ("predictable", "--predictable");

const CASES: &[(&str, &[FlagSet])] = &[
    ("cases/jit", &[DEFAULT, JITLESS, ALWAYS_MAGLEV, ALWAYS_TURBOFAN, MAGLEV_ALONE, TURBOFAN_ALONE]),
    ("cases/jit", &[DEOPT_STRESS, GC_STRESS, SMALL_BUDGET]),
    ("cases/gc", &[DEFAULT, JITLESS, ALWAYS_TURBOFAN, MAGLEV_ALONE, TURBOFAN_ALONE, PREDICTABLE]),
    ("cases/limits", &[DEFAULT, JITLESS]),
    ("cases/loop", &[DEFAULT, JITLESS, GC_STRESS]),
    ("cases/node", &[DEFAULT, JITLESS, GC_STRESS]),
    ("cases/options", &[DEFAULT]),
    ("cases/safety", &[DEFAULT]),
    ("cases/tooling", &[DEFAULT]),
    ("cases/source", &[DEFAULT, JITLESS, GC_STRESS]),
    ("cases/wasm", &[DEFAULT, GC_STRESS]),
];
const SELF_CHECKING: [FlagSet; 7] = [
    DEFAULT,
    JITLESS,
    ALWAYS_MAGLEV,
    ALWAYS_TURBOFAN,
    MAGLEV_ALONE,
    TURBOFAN_ALONE,
    ("gc-stress", "--gc-interval=100"),
];

/// The scripts in a folder that is named for a Cargo feature need that feature.
const FEATURES: [(&str, bool); 3] =
    [("intl", cfg!(feature = "intl")), ("temporal", cfg!(feature = "temporal")), ("wasm", cfg!(feature = "wasm"))];

fn scripts_in(folder: &str) -> Vec<PathBuf> {
    let walk = WalkDir::new(common::root().join("tests").join(folder)).sort_by_file_name().into_iter();
    let entries = walk.filter_entry(|entry| entry.file_name() != "fixtures" && entry.file_name() != "assert.js");
    let paths = entries.map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "js" || extension == "mjs")).collect()
}

/// What follows `prefix` on one of the script's first lines.
fn directive(script: &Path, prefix: &str) -> Option<String> {
    let bytes = fs::read(script).unwrap();
    String::from_utf8_lossy(&bytes).lines().take(5).find_map(|line| Some(line.strip_prefix(prefix)?.trim().to_owned()))
}

fn check_status(output: &Output, expected: i32) -> Result<(), Failed> {
    if output.status.code() == Some(expected) {
        return Ok(());
    }
    Err(format!("{}, expected {expected}\n{}", output.status, String::from_utf8_lossy(&output.stderr)).into())
}

fn run_case(script: &Path, flags: &str) -> Result<(), Failed> {
    let own_flags = directive(script, "// flags:").unwrap_or_default();
    let flags = flags.split_whitespace().chain(own_flags.split_whitespace());
    let output = common::upshift().args(flags).arg(script).output()?;
    check_status(&output, directive(script, "// exit:").map_or(Ok(0), |code| code.parse())?)?;
    let expected = fs::read_to_string(script.with_extension("out"))?;
    let actual = String::from_utf8(output.stdout)?;
    if actual != expected {
        return Err(format!("expected:\n{expected}\ngot:\n{actual}").into());
    }
    Ok(())
}

fn run_self_checking(script: &Path, flags: &str) -> Result<(), Failed> {
    check_status(&common::test_shell().args(flags.split_whitespace()).arg(script).output()?, 0)
}

fn trial(script: &Path, (set, flags): (&str, &str), run: fn(&Path, &str) -> Result<(), Failed>) -> Trial {
    let name = format!("{set}::{}", script.strip_prefix(common::root().join("tests")).unwrap().display());
    let lacks_feature = FEATURES.iter().any(|&(feature, is_on)| !is_on && name.contains(&format!("/{feature}/")));
    let script = script.to_owned();
    let flags = flags.to_owned();
    Trial::test(name, move || run(&script, &flags)).with_ignored_flag(lacks_feature)
}

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for &(folder, sets) in CASES {
        for script in scripts_in(folder) {
            trials.extend(sets.iter().map(|&set| trial(&script, set, run_case)));
        }
    }
    for script in scripts_in("js") {
        let is_wasm = script.parent().is_some_and(|folder| folder.ends_with("wasm"));
        // There is no WebAssembly under --jitless.
        let sets = SELF_CHECKING.into_iter().filter(|&set| !is_wasm || set != JITLESS);
        match directive(&script, "// flags:") {
            Some(flags) => trials.push(trial(&script, ("own-flags", &flags), run_self_checking)),
            None => trials.extend(sets.map(|set| trial(&script, set, run_self_checking))),
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
