//! The top tier. `docs/turbofan.md` is its manual.
//!
//! The graph, its builder and its lowering are those of `upshift_jit`, which Maglev uses too. This crate adds:
//!
//! | module | its job |
//! | --- | --- |
//! | `passes` | what improves the graph |
//! | `cranelift` | from machine operations to Cranelift's IR, which selects instructions and allocates registers |

#![forbid(unsafe_code)]

mod cranelift;
mod passes;

use upshift_jit::ir::{BlockId, Graph};
use upshift_jit::{BackEnd, Stages};
use upshift_vm::events::Work;

pub const BACK_END: BackEnd = BackEnd {
    passes: passes::chosen,
    optimize,
    generate: cranelift::generate,
    phase: "cranelift",
    work: Work::CraneliftInstruction,
    is_slow: true,
};

fn optimize(graph: &mut Graph, _: Vec<BlockId>, stages: &mut Stages) -> Vec<BlockId> {
    let cfg = graph.tidy();
    stages.run_all(graph, cfg, |graph, _| graph.tidy()).layout(graph)
}

/// The names of the optimizations that can be switched off, in the order in which they first run.
pub fn pass_names() -> Vec<&'static str> {
    let mut names = upshift_jit::SWITCHES.to_vec();
    for pass in passes::PIPELINE {
        if !names.contains(&pass.name) {
            names.push(pass.name);
        }
    }
    names
}
