//! What results keep of an event stream.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::results::Span;
use crate::stream::{FunctionId, Line, display_name, display_place, millis};

const MOST_FUNCTIONS: usize = 60;
/// Of scavenges and of measures, an even sample of at most this many is kept.
const MOST_SPANS: usize = 3000;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    /// On the engine's clock, as all times here are.
    pub ms: f64,
    pub activity_ms: BTreeMap<String, f64>,
    /// The optimizer's time, on any thread.
    pub compile_ms: f64,
    pub compilations: usize,
    pub deopts: usize,
    /// By pass, how often it did each thing that it does.
    pub passes: BTreeMap<String, BTreeMap<String, u64>>,
    /// On the virtual clock, the count behind each price.
    pub work: Option<BTreeMap<String, u64>>,
    /// Those that took longest, first.
    pub functions: Vec<Function>,
    pub collections: Vec<Episode>,
    pub measures: Vec<Episode>,
    /// What `explain` says.
    pub explanation: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Function {
    pub name: String,
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub activity_ms: BTreeMap<String, f64>,
    /// Each is named `compile`, `optimized` or `optimized loop`.
    pub episodes: Vec<Episode>,
    /// Each is named by its reason, and takes no time.
    pub deopts: Vec<Episode>,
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
        format!("{} ({})", display_name(&self.name), display_place(&self.file, self.line))
    }
}

pub fn times(line: &Line) -> BTreeMap<String, f64> {
    line.activity_us.iter().map(|(activity, &micros)| (activity.clone(), millis(micros))).collect()
}

fn thinned(episodes: impl Iterator<Item = Episode> + Clone) -> impl Iterator<Item = Episode> {
    episodes.clone().step_by(episodes.count().div_ceil(MOST_SPANS).max(1))
}

impl Profile {
    pub fn of(lines: &[Line]) -> Profile {
        let of_kind = |kind: &'static str| lines.iter().filter(move |line| line.event == kind);
        let last = lines.last().expect("a stream has its config");
        let pauses = of_kind("gc").map(|line| Episode::ending(&line.kind, line.ms(), millis(line.pause_us)));
        let is_major = |pause: &Episode| pause.name == "mark-sweep";
        let measures = of_kind("measure").map(|line| Episode::ending(&line.name, line.ms(), millis(line.duration_us)));
        Profile {
            ms: last.ms(),
            activity_ms: times(last),
            compile_ms: of_kind("compile").map(Line::compile_ms).sum::<f64>() + 0.0,
            compilations: of_kind("compile").count(),
            deopts: of_kind("deopt").count(),
            passes: serde_json::from_value(last.passes.clone()).unwrap_or_default(),
            work: last.work.clone(),
            functions: functions(lines, last),
            collections: thinned(pauses.clone().filter(|pause| !is_major(pause)))
                .chain(pauses.filter(is_major))
                .collect(),
            measures: thinned(measures).collect(),
            explanation: String::new(),
        }
    }
}

fn functions(lines: &[Line], last: &Line) -> Vec<Function> {
    let mut functions = BTreeMap::<FunctionId, Function>::new();
    let changes = lines.iter().filter(|line| ["compile", "install", "deopt"].contains(&line.event.as_str()));
    for line in changes.chain(&last.functions) {
        let function = functions.entry(line.function_id.unwrap_or_default()).or_insert_with(|| Function {
            name: line.function.clone(),
            file: line.file.clone(),
            line: line.line,
            column: line.column,
            ..Function::default()
        });
        let tier = if line.osr { "optimized loop" } else { "optimized" };
        match line.event.as_str() {
            "compile" => function.episodes.push(Episode::ending("compile", line.ms(), line.compile_ms())),
            "install" => function.episodes.push(Episode::ending(tier, last.ms(), last.ms() - line.ms())),
            "deopt" => {
                let is_open =
                    |Episode { name, span }: &&mut Episode| name == tier && span.start_ms + span.ms > line.ms();
                if let Some(Episode { span, .. }) = function.episodes.iter_mut().find(is_open) {
                    span.ms = line.ms() - span.start_ms;
                }
                function.deopts.push(Episode::ending(&line.reason, line.ms(), 0.0));
            }
            _ => function.activity_ms = times(line),
        }
    }
    let mut functions: Vec<_> = functions.into_values().collect();
    functions.sort_by(|a, b| b.ms().total_cmp(&a.ms()));
    functions.truncate(MOST_FUNCTIONS);
    functions
}
