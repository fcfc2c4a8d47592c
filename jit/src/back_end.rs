//! What makes a tier: its passes, and its way from machine operations to machine code.

use upshift_codegen::{MachineCode, Target};
use upshift_vm::FrameMap;
use upshift_vm::events::Work;
use upshift_vm::flags::Flags;

use crate::deopt::{Move, Site};
use crate::ir::{BlockId, Graph};
use crate::job::Stages;
use crate::machine::Function;
use crate::passes::Pass;

#[derive(Clone, Copy)]
pub struct BackEnd {
    /// The passes that the flags ask for, in their order.
    pub passes: fn(&Flags) -> Vec<&'static Pass>,
    /// Runs them. It takes the blocks in the order in which they were built, and returns that in which to lower them.
    pub optimize: fn(&mut Graph, Vec<BlockId>, &mut Stages) -> Vec<BlockId>,
    pub generate: fn(&Function, &Settings) -> Result<Generated, String>,
    /// What events call the last step.
    pub phase: &'static str,
    /// What the virtual clock counts for that step.
    pub work: Work,
    /// Whether it takes long enough to be worth another thread.
    pub is_slow: bool,
}

pub struct Settings {
    pub target: Target,
    /// The address of the `Code`.
    pub code: usize,
    pub keeps_text: bool,
}

pub struct Generated {
    pub code: MachineCode,
    /// By temp, as [`Homes`](crate::machine::Homes) gives them.
    pub homes: Vec<u32>,
    pub frame_map: FrameMap,
    pub sites: Vec<Site>,
    pub moves: Vec<Move>,
    /// How many units of the back end's `work` it took.
    pub instructions: usize,
}
