//! The part of a compilation that needs no heap, and so can run on the compiler thread.

use std::time::{Duration, Instant};

use upshift_codegen::MachineCode;
use upshift_vm::events::{Meter, PassReport, Work};

use crate::deopt::ExitTable;
use crate::ir::Graph;
use crate::listing::Snapshot;
use crate::lower::{Environment, Lowered, lower};
use crate::passes::{Counters, Pass};

pub struct Job {
    pub graph: Graph,
    pub environment: Environment,
    pub passes: Vec<&'static Pass>,
    pub verifies: bool,
    pub prints_ir: bool,
    pub prints_clif: bool,
    pub submitted: Instant,
}

pub struct Output {
    pub code: Result<(MachineCode, ExitTable), String>,
    pub queued: Duration,
    pub phases: Vec<(&'static str, Duration)>,
    pub passes: Vec<PassReport>,
    pub cranelift_instructions: usize,
    /// The graph as it was built, and after each pass.
    pub snapshots: Vec<Snapshot>,
}

impl Output {
    /// Replaces the times that were measured with those of the virtual clock, and returns their sum.
    pub fn apply_prices(&mut self, meter: &Meter) -> Duration {
        self.passes.iter_mut().for_each(|pass| pass.time = meter.price(Work::PassNode, pass.nodes as u64));
        let back_end = meter.price(Work::CraneliftInstruction, self.cranelift_instructions as u64);
        self.phases = vec![("optimize", self.passes.iter().map(|pass| pass.time).sum()), ("cranelift", back_end)];
        self.queued = Duration::ZERO;
        self.phases.iter().map(|phase| phase.1).sum()
    }
}

impl Job {
    pub fn run(mut self) -> Output {
        let (queued, mut snapshots, mut passes) = (self.submitted.elapsed(), Vec::new(), Vec::new());
        let mut clock = Instant::now();
        let mut lap = || std::mem::replace(&mut clock, Instant::now()).elapsed();

        let mut cfg = self.graph.tidy();
        let mut inspect = |graph: &Graph, cfg: &_, stage: &'static str| {
            if self.prints_ir {
                snapshots.push(Snapshot { stage, lines: graph.lines() });
            }
            if self.verifies
                && let Err(fault) = graph.verify(cfg)
            {
                panic!("--turbo-verify: after {stage}, {fault}\n{graph}");
            }
        };
        inspect(&self.graph, &cfg, "building");
        for pass in self.passes {
            let (mut counters, nodes) =
                (Counters::default(), cfg.order.iter().map(|&id| self.graph[id].nodes.len()).sum());
            (pass.run)(&mut self.graph, &cfg, &mut counters);
            cfg = self.graph.tidy();
            inspect(&self.graph, &cfg, pass.name);
            passes.push(PassReport { name: pass.name, nodes, time: lap(), counters: counters.0 });
        }
        let optimizing = passes.iter().map(|pass| pass.time).sum();

        let Lowered { function, exits, instructions: cranelift_instructions } =
            lower(&self.graph, &cfg, &self.environment);
        let lowering = lap();
        let code = self.environment.target.compile(function, self.prints_clif);
        let phases = vec![("optimize", optimizing), ("lower", lowering), ("cranelift", lap())];
        Output {
            code: code.map(|code| (code, exits)).map_err(|error| error.to_string()),
            queued,
            phases,
            passes,
            cranelift_instructions,
            snapshots,
        }
    }
}
