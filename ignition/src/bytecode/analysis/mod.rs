//! What an optimizing compiler needs to know of a function's bytecode: loops and liveness.

mod liveness;
mod loops;
mod register_set;

pub use liveness::{Live, Liveness};
pub use loops::{Loop, LoopId, Loops};
pub use register_set::RegisterSet;

use super::Bytecode;

pub struct Analysis {
    pub loops: Loops,
    pub liveness: Liveness,
}

impl Analysis {
    pub fn new(code: &Bytecode) -> Analysis {
        let instrs: Vec<_> = code.iter().collect();
        let mut jump_targets: Vec<_> = instrs.iter().flat_map(|&(_, instr, _)| code.targets(instr)).collect();
        jump_targets.extend(code.handlers.iter().map(|handler| handler.target));
        jump_targets.sort_unstable();
        jump_targets.dedup();
        let liveness = Liveness::new(code, &instrs, &jump_targets);
        Analysis { loops: Loops::new(code, &instrs), liveness }
    }
}
