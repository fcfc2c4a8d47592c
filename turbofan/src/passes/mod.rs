//! The passes. Each is a function from a tidy graph to one that is tidied after it, and each can be left out.

mod aliases;
mod allocation_folding;
mod bigints;
mod branch_threading;
mod code_motion;
mod dead_code;
mod escape_analysis;
mod ranges;
mod scoped;
mod truncation;
mod value_numbering;
mod vectorization;

use upshift_vm::flags::Flags;

use upshift_jit::passes::{Pass, representation};

/// In the order in which they run. Value numbering cleans up after the others, so it runs more than once.
pub const PIPELINE: &[Pass] = &[
    Pass { name: "gvn", run: value_numbering::run },
    Pass { name: "branch-threading", run: branch_threading::run },
    Pass { name: "escape-analysis", run: escape_analysis::run },
    Pass { name: "gvn", run: value_numbering::run },
    Pass { name: "dead-code", run: dead_code::run },
    Pass { name: "truncation", run: truncation::run },
    Pass { name: "range-analysis", run: ranges::run },
    Pass { name: "code-motion", run: code_motion::run },
    Pass { name: "gvn", run: value_numbering::run },
    Pass { name: "dead-code", run: dead_code::run },
    Pass { name: "vectorization", run: vectorization::run },
    representation::PASS,
    Pass { name: "allocation-folding", run: allocation_folding::run },
];

/// The passes that the flags ask for, in their order.
pub fn chosen(flags: &Flags) -> Vec<&'static Pass> {
    let mut passes: Vec<_> = match &flags.passes {
        Some(names) => names.iter().filter_map(|name| PIPELINE.iter().find(|pass| pass.name == name)).collect(),
        None => PIPELINE.iter().collect(),
    };
    passes.retain(|pass| flags.pass_enabled(pass.name));
    passes
}
