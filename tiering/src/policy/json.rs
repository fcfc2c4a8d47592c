//! What a script is told, and `--record-facts` records. `examples/policies/policy.d.ts` declares it. Times are in
//! milliseconds.

use std::time::Duration;

use serde_json::{Value as Json, json};
use upshift_vm::events::{Compilation, FunctionRef, Site};
use upshift_vm::{Sites, Tier};

use super::{Caller, Departure, Effort, Facts};
use crate::Queued;

const MOST_CALLERS: usize = 16;

/// The properties of `f` that are found out only if a script reads them.
pub const LOOKED_UP: [&str; 7] =
    ["loopDepth", "maxLoopDepth", "sites", "compilations", "allCompilations", "callers", "queue"];

/// As `performance.now` computes them.
pub fn millis(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

fn function(FunctionRef { name, id, file, line, column }: &FunctionRef) -> Json {
    json!({ "name": name, "id": id, "file": file, "line": line, "column": column })
}

fn site(Site { file, line, column, bytecode_offset }: &Site) -> Json {
    json!({ "file": file, "line": line, "column": column, "bytecodeOffset": bytecode_offset })
}

fn with<const N: usize>(mut object: Json, fields: [(&str, Json); N]) -> Json {
    fields.into_iter().for_each(|(name, value)| object[name] = value);
    object
}

fn efforts(effort: impl Fn(Tier) -> Effort) -> Json {
    let describe = |tier: Tier| {
        let Effort { count, time, bytecode_length } = effort(tier);
        (tier.name(), json!({ "count": count, "time": millis(time), "bytecodeLength": bytecode_length }))
    };
    Tier::ALL.into_iter().map(describe).collect()
}

fn caller(caller: &Caller) -> Json {
    with(function(&caller.function), [("tier", caller.tier.map(Tier::name).into()), ("site", site(&caller.site))])
}

fn queued(job: &Queued) -> Json {
    let fields = [
        ("tier", job.tier.name().into()),
        ("osr", job.osr.into()),
        ("nodes", job.nodes.into()),
        ("priority", job.priority.into()),
        ("since", millis(job.since).into()),
    ];
    with(function(&job.function), fields)
}

pub fn compilation(compilation: &Compilation) -> Json {
    json!({
        "tier": compilation.tier.name(),
        "osr": compilation.osr,
        "time": millis(compilation.phases.iter().map(|&(_, time)| time).sum()),
        "queued": millis(compilation.queued),
        "nodes": compilation.nodes,
        "codeBytes": compilation.code_bytes,
        "inlined": compilation.inlined.iter().map(function).collect::<Json>(),
    })
}

pub fn departure(Departure { tier, osr, kind, reason, site: at }: Departure) -> Json {
    json!({ "tier": tier.name(), "osr": osr, "kind": kind.name(), "reason": reason, "site": at.as_ref().map(site) })
}

impl Facts<'_> {
    /// All but those in [`LOOKED_UP`].
    pub fn to_json(&self, time: Duration) -> Json {
        let fields = [
            ("key", self.key().into()),
            ("time", millis(time).into()),
            ("tier", self.tier.map(Tier::name).into()),
            ("marked", self.marked.map(Tier::name).into()),
            ("nextTier", self.next_tier.map(Tier::name).into()),
            ("topTier", self.top_tier.map(Tier::name).into()),
            ("loopTier", self.loop_tier.map(Tier::name).into()),
            ("ticks", self.ticks.into()),
            ("bytecodeLength", self.bytecode_length.into()),
            ("invocations", self.invocations.into()),
            ("backEdges", self.back_edges.into()),
            ("bytesRun", self.bytes_run().into()),
            ("stableBytes", self.stable_bytes().into()),
            ("feedbackChanges", self.feedback_changes().into()),
            ("feedbackChanged", self.feedback_changed.into()),
            ("deopts", self.deopts.into()),
            ("maglevDeopts", self.maglev_deopts.into()),
            ("queueLength", self.queue_length().into()),
        ];
        with(function(&self.function()), fields)
    }

    /// One of [`LOOKED_UP`].
    pub fn look_up(&self, property: &str) -> Json {
        match property {
            "loopDepth" => self.loop_depth().into(),
            "maxLoopDepth" => self.survey().max_loop_depth().into(),
            "sites" => {
                let Sites { calls, properties, unreached, polymorphic, megamorphic } = self.survey().sites;
                json!({
                    "calls": calls,
                    "properties": properties,
                    "unreached": unreached,
                    "polymorphic": polymorphic,
                    "megamorphic": megamorphic,
                })
            }
            "compilations" => efforts(|tier| self.compilations(tier)),
            "allCompilations" => efforts(|tier| self.all_compilations(tier)),
            "callers" => self.callers(MOST_CALLERS).iter().map(caller).collect(),
            "queue" => self.queue().iter().map(queued).collect(),
            _ => Json::Null,
        }
    }

    /// For a `tick` event. It leaves out what is about other functions.
    pub(crate) fn to_record(self) -> Json {
        let own = ["loopDepth", "maxLoopDepth", "sites", "compilations"];
        with(self.to_json(self.time()), own.map(|property| (property, self.look_up(property))))
    }
}
