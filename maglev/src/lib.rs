//! The quick native tier. `docs/maglev.md` is its manual.
//!
//! It takes the same graph as TurboFan and lowers it in the same way, but runs almost no pass, and goes from machine
//! operations straight to bytes: one forward walk allocates registers and emits code.
//!
//! | module | its job |
//! | --- | --- |
//! | `walk` | that walk |
//! | `registers` | what each register holds at one place |
//! | `edges`, `moves` | agreeing on registers where paths meet |
//! | `exits` | an exit as a row that says where each value already lies |
//! | `emitter`, `buffer` | what an architecture must encode, and where the bytes go |
//! | `x64`, `aarch64` | the encodings |
//! | `tests` | running all that on this processor, beside plain Rust |

#![cfg_attr(not(test), forbid(unsafe_code))]

mod aarch64;
mod buffer;
mod edges;
mod emitter;
mod exits;
mod moves;
mod registers;
#[cfg(test)]
mod tests;
mod walk;
mod x64;

use upshift_jit::ir::{BlockId, Cfg, Graph};
use upshift_jit::passes::{Pass, representation};
use upshift_jit::{BackEnd, Stages};
use upshift_vm::events::Work;
use upshift_vm::flags::Flags;

pub const BACK_END: BackEnd = BackEnd {
    passes,
    optimize,
    generate: if cfg!(target_arch = "aarch64") { aarch64::generate } else { walk::generate::<x64::X64> },
    phase: "emit",
    work: Work::MaglevInstruction,
    is_slow: false,
};

fn passes(flags: &Flags) -> Vec<&'static Pass> {
    [&representation::PASS].into_iter().filter(|pass| flags.pass_enabled(pass.name)).collect()
}

/// Unboxing phis pays only in loops. Without one, not even the control flow is analysed.
fn optimize(graph: &mut Graph, order: Vec<BlockId>, stages: &mut Stages) -> Vec<BlockId> {
    if graph.has_loops {
        let cfg = Cfg::with_order(graph, order);
        graph.type_phis(&cfg);
        return stages.run_all(graph, cfg, |_, cfg| cfg).order;
    }
    stages.inspect(graph, "building");
    order
}
