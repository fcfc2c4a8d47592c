//! What tiering asks of the compilers.

use std::borrow::Cow;
use std::time::Duration;

use upshift_vm::events::FunctionRef;
use upshift_vm::flags::Flags;
use upshift_vm::{Function, FunctionId, Gc, Tier, Tracer, Vm};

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

/// How a policy wants a function to be compiled, at its entry and at its loops.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Orders {
    /// In the compiler's queue, the highest goes first. The engine ranks equal ones.
    pub priority: f32,
    /// Takes the place of `--passes`.
    pub passes: Option<Vec<String>>,
    /// Adds to `--disable-pass`.
    pub disabled_passes: Vec<String>,
}

impl Orders {
    /// The flags of one compilation.
    pub fn apply_to<'a>(&self, flags: &'a Flags) -> Cow<'a, Flags> {
        let mut flags = Cow::Borrowed(flags);
        if self.passes.is_some() {
            flags.to_mut().passes.clone_from(&self.passes);
        }
        if !self.disabled_passes.is_empty() {
            flags.to_mut().disable_pass.extend_from_slice(&self.disabled_passes);
        }
        flags
    }
}

/// A compilation that waits for a thread, or runs on one.
#[derive(Clone, Debug)]
pub struct Queued {
    pub function: FunctionRef,
    pub tier: Tier,
    pub osr: bool,
    /// The size of its graph.
    pub nodes: usize,
    pub priority: f32,
    /// When it was queued, on the program's clock.
    pub since: Duration,
}

/// The compilers of the native tiers.
pub trait Compiler {
    /// Creates the [`Code`] at once, and installs it at once too unless a policy has asked and the flags let it wait
    /// for a thread. If the tier can never compile the function, it says so in the function's profile.
    fn compile(&self, vm: &Vm, request: Request, orders: &Orders);
    /// Installs what has been compiled concurrently and is still valid, and discards the code of what failed.
    fn install_finished(&self, vm: &Vm);
    /// Whether `install_finished` has work. It is asked often.
    fn has_finished(&self, vm: &Vm) -> bool;
    /// Returns when every request has finished.
    fn wait_idle(&self, vm: &Vm);
    /// The compilations whose code is still wanted, the most urgent first.
    fn queue(&self) -> Vec<Queued>;
    fn queue_length(&self) -> usize;
    /// Takes the function's compilations out of that queue, and discards their code.
    fn cancel(&self, vm: &Vm, function: FunctionId);
    fn trace(&self, tracer: &mut Tracer);
}
