//! Events as JSON.

use std::time::Duration;

use serde_json::{Map, Value as Json, json};

use super::{Compilation, Event, FunctionRef, Site, Stage};
use crate::Tier;

pub(super) fn micros(time: Duration) -> Json {
    (time.as_micros() as u64).into()
}

/// The fields of one object followed by those of another.
pub(super) fn merge(mut first: Json, second: Json) -> Json {
    if let (Json::Object(first), Json::Object(second)) = (&mut first, second) {
        first.extend(second);
    }
    first
}

pub(super) fn function(function: &FunctionRef) -> Json {
    let FunctionRef { name, id, file, line, column } = function;
    json!({ "function": name, "function_id": id, "file": file, "line": line, "column": column })
}

pub(super) fn site(site: &Site) -> Json {
    let Site { file, line, column, bytecode_offset } = site;
    json!({ "file": file, "line": line, "column": column, "bytecode_offset": bytecode_offset })
}

fn object(fields: impl Iterator<Item = (&'static str, Json)>) -> Json {
    fields.map(|(name, value)| (name.into(), value)).collect::<Map<_, _>>().into()
}

fn compile(compilation: &Compilation) -> Json {
    let passes = compilation.passes.iter().map(|pass| {
        let counters = object(pass.counters.iter().map(|&(name, count)| (name, count.into())));
        json!({ "name": pass.name, "nodes": pass.nodes, "duration_us": micros(pass.time), "counters": counters })
    });
    json!({
        "tier": compilation.tier.name(),
        "osr": compilation.osr,
        "queued_us": micros(compilation.queued),
        "phases_us": object(compilation.phases.iter().map(|&(name, time)| (name, micros(time)))),
        "code_bytes": compilation.code_bytes,
        "nodes": compilation.nodes,
        "bytecode_length": compilation.bytecode_length,
        "instructions": compilation.instructions,
        "cranelift_instructions": if compilation.tier == Tier::TurboFan { compilation.instructions } else { 0 },
        "inlined": compilation.inlined.iter().map(function).collect::<Json>(),
        "passes": passes.collect::<Json>(),
    })
}

fn stage(stage: &Stage) -> Json {
    let lines = stage.lines.iter().map(|(text, at)| json!({ "text": text, "site": at.as_ref().map(site) }));
    json!({ "name": stage.name, "lines": lines.collect::<Json>() })
}

/// Every field of the event's line but `event` and `time_us`.
pub(super) fn fields(event: &Event) -> Json {
    let (subject, details) = match event {
        Event::Tick { function, tier, ticks, bytecode_length, decision, needed, invocations, back_edges, facts } => {
            let rule = json!({ "tier": tier.map(Tier::name), "ticks": ticks, "bytecode_length": bytecode_length, "decision": decision });
            let mut fields =
                merge(rule, json!({ "needed": needed, "invocations": invocations, "back_edges": back_edges }));
            if let Some(facts) = facts {
                fields["facts"] = facts.clone();
            }
            (function, fields)
        }
        Event::Feedback { function, site: at, from, to } => {
            (function, json!({ "site": site(at), "from": from, "to": to }))
        }
        Event::Marked { function, tier, reason, osr } => {
            (function, json!({ "tier": tier.name(), "reason": reason, "osr": osr }))
        }
        Event::Compile { function, compilation } => (function, compile(compilation)),
        Event::CompileFailed { function, tier, osr, reason } => {
            (function, json!({ "tier": tier.name(), "reason": reason, "osr": osr }))
        }
        Event::Install { function, tier, osr } => (function, json!({ "tier": tier.name(), "osr": osr })),
        Event::OsrEntry { function, tier, site: at } => (function, json!({ "tier": tier.name(), "site": site(at) })),
        Event::Exit { function, tier, osr, reason, site: at } => {
            (function, json!({ "tier": tier.name(), "osr": osr, "reason": reason, "site": site(at) }))
        }
        Event::Deopt { function, tier, kind, osr, reason, site: at, expected, actual } => {
            let kind = kind.name();
            let at = at.as_ref().map(site);
            let cause = json!({ "kind": kind, "reason": reason, "site": at, "expected": expected, "actual": actual });
            (function, merge(cause, json!({ "tier": tier.name(), "osr": osr })))
        }
        Event::CodeFreed { function, code_bytes } => (function, json!({ "code_bytes": code_bytes })),
        Event::Listing { function: subject, tier, osr, sources, stages } => {
            let sources =
                sources.iter().map(|source| merge(function(&source.function), json!({ "text": source.text })));
            let sources: Json = sources.collect();
            let stages: Json = stages.iter().map(stage).collect();
            (subject, json!({ "tier": tier.map(Tier::name), "osr": osr, "sources": sources, "stages": stages }))
        }
        Event::Measure { name, duration } => return json!({ "name": name, "duration_us": micros(*duration) }),
        Event::Gc { kind, pause, spaces } => {
            return json!({
                "kind": kind.name(),
                "pause_us": micros(*pause),
                "bytes_before": object(spaces.iter().map(|space| (space.name, space.bytes_before.into()))),
                "bytes_after": object(spaces.iter().map(|space| (space.name, space.bytes_after.into()))),
            });
        }
        Event::Loop { turn, phase, callbacks, ticks, microtasks, duration } => {
            let ran = json!({ "turn": turn, "phase": phase, "callbacks": callbacks, "duration_us": micros(*duration) });
            return merge(ran, json!({ "ticks": ticks, "microtasks": microtasks }));
        }
        Event::WasmCompile { name, module_bytes, functions, code_bytes, background, duration } => {
            let module = json!({ "name": name, "module_bytes": module_bytes, "function_count": functions });
            let work = json!({ "code_bytes": code_bytes, "background": background, "duration_us": micros(*duration) });
            return merge(module, work);
        }
        Event::Pool { job, queued, duration } => {
            return json!({ "job": job, "queued_us": micros(*queued), "duration_us": micros(*duration) });
        }
    };
    merge(function(subject), details)
}
