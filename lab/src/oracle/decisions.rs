//! What the oracle has chosen, as CSV: a row for each function and each tier that it could have gone to.
//! `docs/oracle.md` describes the columns.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use upshift_tiering::Tier;
use upshift_tiering::policy::thresholds::NEVER;

use super::credit::Name;
use super::search::{Run, Search};
use super::{ladder, lowest_rung};
use crate::Result;
use crate::output::inert;
use crate::stream::Line;

/// Of the columns.
pub const VERSION: &str = "1";
/// The column of a feature is named as a policy script would read it.
pub const FEATURE: &str = "f.";
pub const GAIN: &str = "gain_ms_at_";

/// The part of a tick's `facts` that is exported.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Facts {
    key: String,
    time: f64,
    bytecode_length: u32,
    invocations: u32,
    back_edges: u32,
    bytes_run: u32,
    stable_bytes: u32,
    feedback_changes: u32,
    maglev_deopts: u32,
    loop_depth: u32,
    max_loop_depth: u32,
    sites: Sites,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Sites {
    calls: u32,
    properties: u32,
    unreached: u32,
    polymorphic: u32,
    megamorphic: u32,
}

impl Facts {
    fn features(&self) -> [(&'static str, u32); 13] {
        [
            ("bytecodeLength", self.bytecode_length),
            ("invocations", self.invocations),
            ("backEdges", self.back_edges),
            ("bytesRun", self.bytes_run),
            ("feedbackChanges", self.feedback_changes),
            ("maglevDeopts", self.maglev_deopts),
            ("loopDepth", self.loop_depth),
            ("maxLoopDepth", self.max_loop_depth),
            ("sites.calls", self.sites.calls),
            ("sites.properties", self.sites.properties),
            ("sites.unreached", self.sites.unreached),
            ("sites.polymorphic", self.sites.polymorphic),
            ("sites.megamorphic", self.sites.megamorphic),
        ]
    }
}

#[derive(Default)]
struct Life {
    /// By tier, at the first tick at which any rung could have sent the function there. A policy has to choose then.
    at_choice: [Option<Facts>; Tier::ALL.len()],
    at_last_tick: Facts,
}

/// What a policy would have known of each function that ticks, in a run in which all bytecode is counted.
#[derive(Default)]
pub struct Survey(BTreeMap<Name, Life>);

impl Survey {
    pub fn of(lines: &[Line]) -> Survey {
        let mut lives = BTreeMap::<Name, Life>::new();
        for line in lines {
            let Some(facts) = line.facts.as_deref() else { continue };
            let life = lives.entry(Name::of(line)).or_default();
            for tier in Tier::ALL.into_iter().filter(|&tier| facts.stable_bytes >= lowest_rung(tier)) {
                life.at_choice[tier as usize].get_or_insert_with(|| facts.clone());
            }
            life.at_last_tick.clone_from(facts);
        }
        Survey(lives)
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.0.keys()
    }

    pub fn key(&self, name: &Name) -> String {
        self.0[name].at_last_tick.key.clone()
    }
}

fn threshold_text(threshold: u32) -> String {
    if threshold == NEVER { "never".into() } else { threshold.to_string() }
}

fn ms_text(ms: f64) -> String {
    format!("{ms:.3}")
}

pub fn csv(program: &str, search: &Search<'_>, best: &Run) -> Result<Vec<u8>> {
    let rungs: BTreeSet<_> = Tier::ALL.into_iter().flat_map(ladder).collect();
    let mut writer = csv::Writer::from_writer(Vec::new());
    let subject = ["version", "program", "program_ms", "key", "function", "file", "line", "column", "tier"];
    let choice = ["compiled", "compiled_at_ms", "compilations", "threshold", "total_bytes_run", "features_at_ms"];
    let mut head: Vec<String> = subject.into_iter().chain(choice).map(String::from).collect();
    head.extend(Facts::default().features().map(|(name, _)| format!("{FEATURE}{name}")));
    head.extend(rungs.iter().map(|&rung| format!("{GAIN}{}", threshold_text(rung))));
    writer.write_record(head)?;
    for (name, life) in &search.survey.0 {
        for tier in Tier::ALL {
            let story = best.accounts.functions.get(name).map(|account| &account.tiers[tier as usize]);
            let marked_ms = story.and_then(|story| story.marked_ms);
            let at_choice = life.at_choice[tier as usize].as_ref();
            let Some(facts) = at_choice.or(marked_ms.map(|_| &life.at_last_tick)) else { continue };
            let mut row = vec![
                VERSION.into(),
                inert(program),
                ms_text(best.accounts.ms),
                inert(&facts.key),
                inert(&name.function),
                inert(&name.file),
                name.line.to_string(),
                name.column.to_string(),
                tier.name().into(),
                marked_ms.is_some().to_string(),
                marked_ms.map(ms_text).unwrap_or_default(),
                story.map_or(0, |story| story.compilations).to_string(),
                best.table.as_ref().map(|table| threshold_text(table.get(name, tier))).unwrap_or_default(),
                life.at_last_tick.bytes_run.to_string(),
                ms_text(facts.time),
            ];
            row.extend(facts.features().map(|(_, value)| value.to_string()));
            let gain = |rung| Some(ms_text(*search.rungs[tier as usize].get(rung)?.get(name).unwrap_or(&0.0)));
            row.extend(rungs.iter().map(|rung| gain(rung).unwrap_or_default()));
            writer.write_record(row)?;
        }
    }
    Ok(writer.into_inner()?)
}
