//! What tiering asks of the compilers.

use upshift_vm::{Function, Gc, Tier, Tracer, Vm};

/// A function to compile. It has bytecode, and no valid code of that tier for `osr_offset`.
#[derive(Clone, Copy)]
pub struct Request {
    pub function: Gc<Function>,
    pub tier: Tier,
    /// The header of the loop at which the code is entered, if not at the start.
    pub osr_offset: Option<u32>,
    pub cause: Cause,
}

/// Who has asked for a compilation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    Policy,
    /// A `%` native.
    Manual,
    /// `--always-maglev` or `--always-turbofan`, so there is no feedback yet.
    Always,
}

/// The compilers of the native tiers.
pub trait Compiler {
    /// Creates the [`Code`] at once, and installs it at once too unless a policy has asked and the flags let it wait
    /// for a thread. If the tier can never compile the function, it says so in the function's profile.
    fn compile(&self, vm: &Vm, request: Request);
    /// Installs what has been compiled concurrently and is still valid, and discards the code of what failed.
    fn install_finished(&self, vm: &Vm);
    /// Whether `install_finished` has work. It is asked often.
    fn has_finished(&self, vm: &Vm) -> bool;
    /// Returns when every request has finished.
    fn wait_idle(&self, vm: &Vm);
    fn trace(&self, tracer: &mut Tracer);
}
