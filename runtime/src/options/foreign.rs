//! The names that V8 and Node have, and the engine's table of flags has not.
//!
//! Such a name is accepted only if the engine then does what was asked. Otherwise the message says what is lacking.

use std::fmt::Write;

use upshift_vm::flags::Flags;

/// V8's name, and ours for the same thing.
const RENAMED: &[(&str, &str)] = &[
    ("always-opt", "always-turbofan"),
    ("max-maglev-inline-depth", "max-maglev-inlining-depth"),
    ("print-bytecode-filter", "filter"),
    ("print-maglev-code", "print-opt-code"),
    ("print-opt-code-filter", "filter"),
    ("trace-deopt-verbose", "trace-deopt"),
    ("trace-gc-verbose", "trace-gc"),
    ("trace-opt-verbose", "trace-opt"),
];

/// A whole option of V8, and the flags that do the same.
const TRANSLATED: &[(&str, &[&str])] = &[
    ("disable-optimizing-compilers", &["no-opt"]),
    ("max-opt=0", &["no-opt"]),
    ("max-opt=1", &["no-opt"]),
    ("max-opt=2", &["no-turbofan"]),
    ("no-ignition-reo", &["disable-pass=bytecode-registers"]),
    ("no-maglev-inlining", &["max-maglev-inlining-depth=0"]),
    ("no-polymorphic-inlining", &["disable-pass=polymorphic-inlining"]),
    ("no-turbo-allocation-folding", &["disable-pass=allocation-folding"]),
    ("no-turbo-escape", &["disable-pass=escape-analysis"]),
    ("no-turbo-inlining", &["disable-pass=inlining"]),
    ("no-turbo-loop-peeling", &["disable-pass=loop-peeling"]),
    ("regexp-interpret-all", &["no-regexp-tier-up"]),
];

/// Options that ask for what is so in any case.
const ALWAYS_SO: &str = "async-context-frame async-stack-traces experimental-detect-module experimental-import-meta-resolve \
    experimental-json-modules experimental-modules experimental-top-level-await \
    experimental-vm-modules experimental-worker harmony-import-attributes ignition-reo lazy maglev-inlining max-opt=3 \
    napi-modules no-always-sparkplug no-baseline-batch-compilation no-concurrent-array-buffer-sweeping \
    no-concurrent-sparkplug no-experimental-sqlite no-experimental-webstorage \
    no-flush-baseline-code no-force-async-hooks-checks no-memory-reducer no-node-snapshot no-sparkplug no-use-openssl-ca \
    polymorphic-inlining turbo-allocation-folding turbo-escape turbo-inlining \
    turbo-loop-peeling use-bundled-ca use-ic zero-fill-buffers";

/// What is lacking, and the options that need it. A final `*` matches any ending.
const LACKING: &[(&str, &str)] = &[
    ("there is no Sparkplug; the quick tier is Maglev (--always-maglev)", "*sparkplug* baseline-batch-*"),
    ("there is no inspector", "inspect* debug debug-brk debug-port experimental-*-inspection"),
    ("there is no permission model", "permission* allow-addons allow-child-process allow-fs-* allow-net allow-w*"),
    ("there is no WASI", "experimental-wasi*"),
    ("WebAssembly has one compiler, Cranelift, and no options", "*wasm* *liftoff*"),
    ("there are no heap snapshots or heap profiles", "heap-prof* heapsnapshot-* heap-snapshot-* track-heap-objects"),
    ("there are no start-up snapshots; see --save-profile", "build-snapshot* snapshot-blob build-sea"),
    ("there is no tick log; see --cpu-prof and --perf-basic-prof", "prof prof-process log-* perf-prof-*"),
    ("there are no diagnostic reports", "report-* diagnostic-dir"),
    ("there are no trace events; see --events", "trace-event*"),
    ("there is no OpenSSL", "openssl-* *-fips use-openssl-ca secure-heap*"),
    ("the optimizers are not V8's; see --list-passes and --print-ir", "*turbo* *maglev* max-opt"),
    (
        "the collector is not V8's; see Memory in --help",
        "*-gc *-gc-* gc-* *-space-* *heap-size *marking* *compact* *sweep* *scaveng* minor-ms*",
    ),
    ("the language has no switches", "harmony* js-* use-strict"),
    (
        "it has no counterpart here",
        "experimental-* expose-* trace-* stress-* lazy* max-lazy flush-* use-ic future lite-mode \
        optimize-for-size hash-seed frozen-intrinsics icu-data-dir localstorage-file run v8-* always-osr concurrent-osr",
    ),
];

fn matches(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        None => pattern == name,
        Some((start, rest)) => name
            .strip_prefix(start)
            .is_some_and(|name| (0..=name.len()).any(|at| name.get(at..).is_some_and(|end| matches(rest, end)))),
    }
}

/// Sets one of the engine's flags, by its own name or by V8's.
pub fn set(flags: &mut Flags, name: &str, value: Option<&str>) -> Result<(), String> {
    let Err(refusal) = flags.set(name, value) else { return Ok(()) };
    let own = flags.to_json();
    // V8 needs no dash after `no`.
    let negated = name.strip_prefix("no").map(|rest| rest.trim_start_matches('-'));
    let plain = negated.unwrap_or(name);
    let name = &negated.map_or(name.into(), |plain| format!("no-{plain}"));
    let mut set_own = |name: &str, value| flags.set(name, value).map_err(|error| error.to_string());
    if own.get(plain).is_some() {
        return set_own(name, value);
    }
    if let Some((_, ours)) = RENAMED.iter().find(|row| row.0 == plain) {
        return set_own(&name.replace(plain, ours), value);
    }
    let whole = value.map_or(name.into(), |value| format!("{name}={value}"));
    if let Some((_, words)) = TRANSLATED.iter().find(|row| row.0 == whole) {
        return words.iter().try_for_each(|word| match word.split_once('=') {
            Some((name, value)) => set_own(name, Some(value)),
            None => set_own(word, None),
        });
    }
    if ALWAYS_SO.split(' ').any(|known| known == whole) {
        return Ok(());
    }
    Err(refuse(name, plain, own.as_object().into_iter().flat_map(|all| all.keys())).unwrap_or(refusal.to_string()))
}

/// A slip of the hand comes first, since the patterns of what is lacking are wide. `None` leaves the guess to the engine.
fn refuse<'a>(name: &str, plain: &str, own: impl Iterator<Item = &'a String>) -> Option<String> {
    let is_slip = |known: &str, word: &str| strsim::damerau_levenshtein(known, word) <= 1;
    if let Some(meant) = super::names().find(|known| is_slip(known, name)) {
        return Some(format!("unknown flag --{name}; did you mean --{meant}?"));
    }
    let own: Vec<&String> = own.collect();
    if own.iter().any(|known| is_slip(known, plain)) {
        return None;
    }
    if let Some((reason, _)) = LACKING.iter().find(|row| row.1.split(' ').any(|pattern| matches(pattern, plain))) {
        return Some(format!("--{name} is not supported: {reason}"));
    }
    let is_near = |known: &&String| known.contains(plain) || strsim::damerau_levenshtein(known, plain) <= 2;
    (!own.iter().any(is_near)).then(|| format!("bad option: --{name} (see --help)"))
}

pub fn help() -> String {
    let mut text = String::from("\nV8's names for the engine's flags:\n");
    for (theirs, ours) in RENAMED {
        _ = writeln!(text, "  --{theirs:<39}--{ours}");
    }
    for (theirs, ours) in TRANSLATED {
        _ = writeln!(text, "  --{theirs:<39}--{}", ours.join(" --"));
    }
    text += "\nAccepted, since they ask for what is always so:\n";
    for row in ALWAYS_SO.split(' ').collect::<Vec<_>>().chunks(4) {
        _ = writeln!(text, "  --{}", row.join(" --"));
    }
    text
}
