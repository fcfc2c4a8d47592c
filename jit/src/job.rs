//! The part of a compilation that needs no heap, and so can run on the compiler thread.

use std::time::{Duration, Instant};

use upshift_codegen::MachineCode;
use upshift_vm::events::{BlockCounts, Meter, PassReport, Stretch, Work};
use upshift_vm::{Convention, FrameMap};

use crate::back_end::{BackEnd, Generated, Settings};
use crate::deopt::ExitTable;
use crate::ir::{BlockId, Cfg, Claims, Graph};
use crate::listing::Snapshot;
use crate::lower::{Environment, lower};
use crate::passes::{Counters, Pass};

pub struct Job {
    pub back_end: BackEnd,
    pub graph: Graph,
    pub order: Vec<BlockId>,
    pub environment: Environment,
    pub settings: Settings,
    pub stages: Stages,
    pub submitted: Instant,
}

pub struct Compiled {
    pub code: MachineCode,
    pub exits: ExitTable,
    pub frame_map: FrameMap,
    pub convention: Convention,
    pub stretches: Box<[Stretch]>,
}

pub struct Output {
    pub compiled: Result<Compiled, String>,
    pub queued: Duration,
    pub phases: [(&'static str, Duration); 3],
    pub passes: Vec<PassReport>,
    pub instructions: usize,
    /// The graph as it was built and after each pass, and the machine operations.
    pub snapshots: Vec<Snapshot>,
    pub block_counts: BlockCounts,
}

impl Output {
    /// Replaces the times that were measured with those of the virtual clock, and returns their sum.
    pub fn apply_prices(&mut self, meter: &Meter, back_end: Work) -> Duration {
        for pass in &mut self.passes {
            pass.time = meter.price(Work::PassNode, pass.nodes as u64);
        }
        let optimizing = self.passes.iter().map(|pass| pass.time).sum();
        // The back end's price includes the lowering.
        let times = [optimizing, Duration::ZERO, meter.price(back_end, self.instructions as u64)];
        for (phase, time) in self.phases.iter_mut().zip(times) {
            phase.1 = time;
        }
        self.queued = Duration::ZERO;
        times.into_iter().sum()
    }
}

/// Runs passes, and times, checks and prints what they do.
#[derive(Default)]
pub struct Stages {
    pub passes: Vec<&'static Pass>,
    verifies: bool,
    prints: bool,
    claims: Claims,
    reports: Vec<PassReport>,
    snapshots: Vec<Snapshot>,
}

impl Stages {
    pub fn new(passes: Vec<&'static Pass>, verifies: bool, prints: bool) -> Stages {
        Stages { passes, verifies, prints, ..Stages::default() }
    }

    /// Runs each pass, and `after` it whatever brings the graph and its `Cfg` up to date.
    pub fn run_all(&mut self, graph: &mut Graph, mut cfg: Cfg, after: impl Fn(&mut Graph, Cfg) -> Cfg) -> Cfg {
        self.inspect(graph, "building");
        for pass in std::mem::take(&mut self.passes) {
            let start = Instant::now();
            let nodes = cfg.order.iter().map(|&block| graph[block].nodes.len()).sum();
            let mut counters = Counters::default();
            (pass.run)(graph, &cfg, &mut counters);
            cfg = after(graph, cfg);
            self.reports.push(PassReport { name: pass.name, nodes, time: start.elapsed(), counters: counters.0 });
            self.inspect(graph, pass.name);
        }
        cfg
    }

    pub fn inspect(&mut self, graph: &Graph, stage: &'static str) {
        if self.prints {
            self.snapshots.push(Snapshot { stage, lines: graph.lines() });
        }
        if self.verifies {
            if let Err(fault) = graph.verify(&Cfg::new(graph), &self.claims) {
                panic!("--turbo-verify: after {stage}, {fault}\n{graph}");
            }
            self.claims = graph.claims();
        }
    }
}

impl Job {
    pub fn run(self) -> Output {
        let Job { back_end, mut graph, order, mut environment, settings, mut stages, submitted } = self;
        let start = Instant::now();
        let order = (back_end.optimize)(&mut graph, order, &mut stages);
        let optimized = Instant::now();
        let is_listed = environment.has_locations && stages.prints;
        if is_listed && environment.metering.is_some() {
            environment.block_counts = BlockCounts::new(graph.blocks.len());
        }
        let function = lower(&graph, &order, &environment);
        drop(graph);
        let lowered = Instant::now();
        let generated = (back_end.generate)(&function, &settings);
        if is_listed {
            stages.snapshots.push(Snapshot { stage: "lowering", lines: function.lines() });
        }
        let instructions = generated.as_ref().map_or(0, |generated| generated.instructions);
        let compiled = generated.map(|Generated { code, homes, frame_map, sites, moves, .. }| {
            let mut exits = ExitTable { sites, moves, ..function.exits };
            exits.settle(&homes);
            Compiled { code, exits, frame_map, convention: function.convention, stretches: function.stretches }
        });
        Output {
            compiled,
            queued: start - submitted,
            phases: [
                ("optimize", optimized - start),
                ("lower", lowered - optimized),
                (back_end.phase, lowered.elapsed()),
            ],
            passes: stages.reports,
            instructions,
            snapshots: stages.snapshots,
            block_counts: environment.block_counts,
        }
    }
}
