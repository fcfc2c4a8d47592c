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
        let instrs = code.decode_all();
        Analysis { loops: Loops::new(code, &instrs), liveness: Liveness::new(code, &instrs) }
    }
}
