//! What results keep of an event stream.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use upshift_tiering::Tier;

use crate::causes::Change;
use crate::ledger::Ledger;
use crate::results::Span;
use crate::stream::{FunctionId, Line, display_function, millis};

/// A study has many profiles, and keeps the hottest functions of each.
const MOST_FUNCTIONS: usize = 60;
/// Of scavenges and of measures, an even sample of at most this many is kept.
const MOST_SPANS: usize = 3000;
/// Likewise of each function's exits.
const MOST_EXITS: usize = 100;
/// By the wall clock, even a compilation that no queue has held reports a few microseconds.
const LEAST_QUEUED_US: u64 = 50;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    /// On the engine's clock, as all times here are.
    pub ms: f64,
    pub activity_ms: BTreeMap<String, f64>,
    /// The time of both native tiers' compilers, on any thread.
    pub compile_ms: f64,
    pub compilations: usize,
    pub deopts: usize,
    /// By name. Results from before there were two have none, and all their figures are TurboFan's.
    pub tiers: BTreeMap<String, TierTotals>,
    /// By pass, how often it did each thing that it does.
    pub passes: BTreeMap<String, BTreeMap<String, u64>>,
    /// On the virtual clock, the count behind each price.
    pub work: Option<BTreeMap<String, u64>>,
    /// Those that took longest, first.
    pub functions: Vec<Function>,
    pub collections: Vec<Episode>,
    pub measures: Vec<Episode>,
    /// The changepoints of this process's iterations, with their causes.
    pub changes: Vec<Change>,
    /// Only `diff` keeps one.
    pub ledger: Option<Ledger>,
    /// What `explain` says.
    pub explanation: String,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TierTotals {
    /// The time in its code.
    pub native_ms: f64,
    pub compile_ms: f64,
    pub compilations: usize,
    /// What those were given, without what was inlined, and what they made.
    pub bytecode_bytes: u64,
    pub code_bytes: u64,
    pub deopts: usize,
    /// Those that the code survived.
    pub exits: usize,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Function {
    pub name: String,
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub activity_ms: BTreeMap<String, f64>,
    /// The activity `native`, by tier.
    pub native_ms: BTreeMap<String, f64>,
    /// Each has the name of a [`Stage`].
    pub episodes: Vec<Episode>,
    /// Each is named by its reason and its tier, and takes no time.
    pub deopts: Vec<Episode>,
    /// Likewise.
    pub exits: Vec<Episode>,
}

/// What a function is at, in one tier.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// It waits for the compiler thread.
    Queued,
    Compiling,
    HasCode,
    HasCodeForLoop,
}

impl Stage {
    pub fn name(self, tier: Tier) -> &'static str {
        let names = match tier {
            Tier::Maglev => ["quick queued", "quick compile", "quick", "quick loop"],
            Tier::TurboFan => ["queued", "compile", "optimized", "optimized loop"],
        };
        names[self as usize]
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Episode {
    pub name: String,
    #[serde(flatten)]
    pub span: Span,
}

impl Episode {
    fn ending(name: &str, end_ms: f64, ms: f64) -> Episode {
        Episode { name: name.into(), span: Span { start_ms: (end_ms - ms).max(0.0), ms } }
    }
}

impl Function {
    pub fn ms(&self) -> f64 {
        self.activity_ms.values().sum()
    }

    pub fn label(&self) -> String {
        display_function(&self.name, &self.file, self.line)
    }
}

pub fn in_millis(times: &BTreeMap<String, u64>) -> BTreeMap<String, f64> {
    times.iter().map(|(name, &micros)| (name.clone(), millis(micros))).collect()
}

fn thinned<T>(items: impl Iterator<Item = T> + Clone, most: usize) -> impl Iterator<Item = T> {
    items.clone().step_by(items.count().div_ceil(most).max(1))
}

impl TierTotals {
    fn of(lines: &[Line], last: &Line, tier: Tier) -> TierTotals {
        let of_kind = |kind: &'static str| lines.iter().filter(move |line| line.event == kind && line.tier() == tier);
        TierTotals {
            native_ms: last.native_us.get(tier.name()).copied().map_or(0.0, millis),
            compile_ms: of_kind("compile").map(Line::compile_ms).sum::<f64>() + 0.0,
            compilations: of_kind("compile").count(),
            bytecode_bytes: of_kind("compile").map(|line| u64::from(line.bytecode_length)).sum(),
            code_bytes: of_kind("compile").map(|line| line.code_bytes).sum(),
            deopts: of_kind("deopt").count(),
            exits: of_kind("exit").count(),
        }
    }
}

impl Profile {
    pub fn of(lines: &[Line]) -> Profile {
        let mut profile = Profile::with_all_functions(lines);
        profile.functions.truncate(MOST_FUNCTIONS);
        profile
    }

    pub fn with_all_functions(lines: &[Line]) -> Profile {
        let of_kind = |kind: &'static str| lines.iter().filter(move |line| line.event == kind);
        let last = lines.last().expect("a stream has its config");
        let pauses = of_kind("gc").map(|line| Episode::ending(&line.kind, line.ms(), millis(line.pause_us)));
        let is_major = |pause: &Episode| pause.name == "mark-sweep";
        let measures = of_kind("measure").map(|line| Episode::ending(&line.name, line.ms(), millis(line.duration_us)));
        let tiers = Tier::ALL.map(|tier| (tier.name().to_owned(), TierTotals::of(lines, last, tier)));
        Profile {
            ms: last.ms(),
            activity_ms: in_millis(&last.activity_us),
            compile_ms: tiers.iter().map(|(_, totals)| totals.compile_ms).sum(),
            compilations: tiers.iter().map(|(_, totals)| totals.compilations).sum(),
            deopts: tiers.iter().map(|(_, totals)| totals.deopts).sum(),
            tiers: tiers.into(),
            passes: serde_json::from_value(last.passes.clone()).unwrap_or_default(),
            work: last.work.clone(),
            functions: functions(lines, last),
            collections: thinned(pauses.clone().filter(|pause| !is_major(pause)), MOST_SPANS)
                .chain(pauses.filter(is_major))
                .collect(),
            measures: thinned(measures, MOST_SPANS).collect(),
            ..Profile::default()
        }
    }

    pub fn quick(&self) -> TierTotals {
        self.tiers.get(Tier::Maglev.name()).copied().unwrap_or_default()
    }

    pub fn exits(&self) -> usize {
        self.tiers.values().fold(0, |sum, totals| sum.saturating_add(totals.exits))
    }
}

fn functions(lines: &[Line], last: &Line) -> Vec<Function> {
    let mut functions = BTreeMap::<FunctionId, Function>::new();
    let changes = lines.iter().filter(|line| ["compile", "install", "deopt", "exit"].contains(&line.event.as_str()));
    for line in changes.chain(&last.functions) {
        let function = functions.entry(line.function_id.unwrap_or_default()).or_insert_with(|| Function {
            name: line.function.clone(),
            file: line.file.clone(),
            line: line.line,
            column: line.column,
            ..Function::default()
        });
        let code = if line.osr { Stage::HasCodeForLoop } else { Stage::HasCode }.name(line.tier());
        let moment = || Episode::ending(&format!("{} [{}]", line.reason, line.tier().name()), line.ms(), 0.0);
        match line.event.as_str() {
            "compile" => {
                if line.queued_us >= LEAST_QUEUED_US {
                    let name = Stage::Queued.name(line.tier());
                    function.episodes.push(Episode::ending(
                        name,
                        line.ms() - line.compile_ms(),
                        millis(line.queued_us),
                    ));
                }
                let name = Stage::Compiling.name(line.tier());
                function.episodes.push(Episode::ending(name, line.ms(), line.compile_ms()));
            }
            "install" => function.episodes.push(Episode::ending(code, last.ms(), last.ms() - line.ms())),
            "deopt" => {
                let is_open =
                    |Episode { name, span }: &&mut Episode| name == code && span.start_ms + span.ms > line.ms();
                if let Some(Episode { span, .. }) = function.episodes.iter_mut().find(is_open) {
                    span.ms = line.ms() - span.start_ms;
                }
                function.deopts.push(moment());
            }
            "exit" => function.exits.push(moment()),
            _ => {
                function.activity_ms = in_millis(&line.activity_us);
                function.native_ms = in_millis(&line.native_us);
            }
        }
    }
    let mut functions: Vec<_> = functions.into_values().collect();
    functions.sort_by(|a, b| b.ms().total_cmp(&a.ms()));
    for function in &mut functions {
        function.exits = thinned(function.exits.iter().cloned(), MOST_EXITS).collect();
    }
    functions
}
