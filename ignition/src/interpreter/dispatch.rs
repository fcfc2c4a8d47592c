//! How one bytecode leads to the next.
//!
//! Each row of `handlers` is compiled twice. Its *fast* handler has the machine's state in processor registers, and
//! ends by calling the next bytecode's fast handler, which the compiler turns into a jump. It calls nothing else:
//! where the row says `slow_path()?`, it gives up and returns to [`run`], which has the *full* handler run the same
//! bytecode from its start. So a fast handler saves no registers and has no native frame, and a row must change
//! nothing before its last `slow_path()?`.
//!
//! Stable Rust does not promise tail calls. An optimized build makes them in functions that lend no local to another,
//! as these do not; any other build runs the full handlers alone. Should a handler keep its frame all the same, the
//! next back edge or return that finds the native stack used up goes through [`run`], which frees it.

use upshift_vm::events::Meter;
use upshift_vm::ic::Operands;
use upshift_vm::{JsResult, Throw, Value, Vm};

use super::Ignition;
use super::handlers::handler;
use super::stack::Registers;
use crate::Body;
use crate::bytecode::{Opcode, Reg};

/// Where the running frame goes on; or with no `pc`, what the frame that entered the loop has returned.
#[derive(Clone, Copy)]
pub(super) struct Continuation {
    pc: *const u8,
    accumulator: JsResult,
}

impl Continuation {
    #[inline(always)]
    pub fn at(pc: *const u8, accumulator: Value) -> Continuation {
        Continuation { pc, accumulator: Ok(accumulator) }
    }
}

/// Why a bytecode does not go on to another.
pub(super) enum Stop {
    /// A fast handler needs the full one, or a full one wants to start again.
    Slow,
    Throw,
    /// The frame that entered the loop is gone, with this result.
    Exit(JsResult),
}

impl From<Throw> for Stop {
    #[inline(always)]
    fn from(_: Throw) -> Stop {
        Stop::Throw
    }
}

pub(super) type Step<T = ()> = Result<T, Stop>;

/// Runs the bytecode at `pc`, in the running frame, which has these registers and this body.
pub(super) type Handler = unsafe fn(&Vm, *const u8, Value, Registers, &Body) -> Continuation;

/// The state of the interpreter during one bytecode. It lives in processor registers.
pub(super) struct Machine<'a, const FAST: bool> {
    pub vm: &'a Vm,
    /// The bytecode that is running, from its prefix.
    pub pc: *const u8,
    /// The one that will run next.
    pub next: *const u8,
    pub accumulator: Value,
    pub frame: Registers,
    pub body: &'a Body,
}

impl<const FAST: bool> Machine<'_, FAST> {
    #[inline(always)]
    pub fn get(&self, register: Reg) -> Value {
        self.frame.get(register)
    }

    /// Comes before anything that calls a function: it may allocate, throw, or look at the frame.
    #[inline(always)]
    pub fn slow_path(&self) -> Step {
        if FAST {
            std::hint::cold_path();
            return Err(Stop::Slow);
        }
        self.frame.set_pc(self.pc);
        Ok(())
    }

    /// Comes before a bytecode changes anything, if what it calls may run for long. The first time, it gives up and has
    /// [`run`] clear the dead stack, so that neither its own native frame nor those below it hold stale words.
    #[inline(always)]
    pub fn start_on_clear_stack(&self) -> Step {
        let restarting = &Ignition::running(self.vm).restarting;
        if restarting.replace(std::ptr::null()) == self.pc {
            return Ok(());
        }
        restarting.set(self.pc);
        self.vm.stack_needs_clearing.set(true);
        Err(Stop::Slow)
    }

    /// Whether fast handlers that did not end in a jump may have used up the native stack.
    #[inline(always)]
    pub fn has_piled_up(&self) -> bool {
        let pointer: usize;
        // SAFETY: it only reads a register. The address of a local would give the handler a frame.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            std::arch::asm!("mov {}, rsp", out(reg) pointer, options(nomem, nostack, preserves_flags));
            #[cfg(target_arch = "aarch64")]
            std::arch::asm!("mov {}, sp", out(reg) pointer, options(nomem, nostack, preserves_flags));
        }
        FAST && pointer < self.vm.stack_limit.get()
    }

    /// Adds `operands` to a feedback byte.
    #[inline(always)]
    pub fn note(&self, feedback: *mut u8, operands: Operands) -> Step {
        self.note_bits(feedback, operands.bits(), |bits| Operands::from_bits_retain(bits).to_string())
    }

    /// Adds `bits` to a feedback byte. `describe` puts its states into words for events.
    #[inline(always)]
    pub fn note_bits(&self, feedback: *mut u8, bits: u8, describe: fn(u8) -> String) -> Step {
        #[cold]
        #[inline(never)]
        fn changed(vm: &Vm, body: &Body, before: u8, after: u8, describe: fn(u8) -> String) {
            body.owner.feedback_changed(vm, || (describe(before), describe(after)));
        }
        // SAFETY: the byte is an operand of the running bytecode.
        let before = unsafe { feedback.read() };
        if bits & !before != 0 {
            self.slow_path()?;
            // SAFETY: as above. Nobody decodes the bytecode while it runs.
            unsafe { feedback.write(before | bits) };
            changed(self.vm, self.body, before, before | bits, describe);
        }
        Ok(())
    }

    /// The end of every handler. `accumulator` is what it began with.
    #[inline(always)]
    pub fn finish(self, step: Step, accumulator: Value) -> Continuation {
        match step {
            // SAFETY: bytecode never runs off its end, and the machine describes the running frame.
            Ok(()) if FAST => unsafe {
                lookup::<true, 1>(self.next)(self.vm, self.next, self.accumulator, self.frame, self.body)
            },
            Ok(()) => Continuation::at(self.next, self.accumulator),
            Err(Stop::Slow) => Continuation::at(self.pc, accumulator),
            Err(Stop::Throw) => unwind(self.vm),
            Err(Stop::Exit(result)) => Continuation { pc: std::ptr::null(), accumulator: result },
        }
    }
}

type Table = [Handler; Opcode::ALL.len()];

const fn table<const FAST: bool, const W: usize>() -> Table {
    let mut table = [handler::<FAST, W>(Opcode::Wide); Opcode::ALL.len()];
    let mut index = 0;
    while index < table.len() {
        table[index] = handler::<FAST, W>(Opcode::ALL[index]);
        index += 1;
    }
    table
}

static FULL_HANDLERS: [Table; 3] = [table::<false, 1>(), table::<false, 2>(), table::<false, 4>()];
#[cfg(tail_calls)]
static FAST_HANDLERS: [Table; 2] = [table::<true, 1>(), table::<true, 2>()];

/// The handler for operands of width `W`.
///
/// # Safety
/// `opcode` points to one.
#[inline(always)]
unsafe fn lookup<const FAST: bool, const W: usize>(opcode: *const u8) -> Handler {
    let table = match FAST {
        #[cfg(tail_calls)]
        true => &FAST_HANDLERS[W / 2],
        _ => &FULL_HANDLERS[W / 2],
    };
    // SAFETY: the table has every opcode.
    unsafe { *table.get_unchecked(usize::from(*opcode)) }
}

/// The handler of the prefix for width `W`.
pub(super) unsafe fn prefix<const FAST: bool, const W: usize>(
    vm: &Vm,
    pc: *const u8,
    accumulator: Value,
    frame: Registers,
    body: &Body,
) -> Continuation {
    // The widest operands are too rare to have fast handlers.
    if FAST && W == 4 {
        return Continuation::at(pc, accumulator);
    }
    // SAFETY: an opcode follows a prefix.
    unsafe { lookup::<FAST, W>(pc.add(1))(vm, pc, accumulator, frame, body) }
}

/// Runs the frame on top, and whatever it calls, until a frame that was entered from outside the loop is gone.
#[inline(always)]
pub(super) fn run(vm: &Vm, mut at: Continuation) -> JsResult {
    #[inline(always)]
    fn step<const FAST: bool>(vm: &Vm, Continuation { pc, accumulator }: Continuation) -> Continuation {
        // SAFETY: a continuation with a `pc` has an accumulator, and belongs to the frame on top.
        unsafe {
            let frame = Registers::current(vm);
            lookup::<FAST, 1>(pc)(vm, pc, accumulator.unwrap_unchecked(), frame, frame.body())
        }
    }
    #[inline(always)]
    fn full_step(vm: &Vm, at: Continuation) -> Continuation {
        /// `at` passes through, so that the loop's frame need not keep a copy of the accumulator.
        #[cold]
        #[inline(never)]
        fn after_clearing(vm: &Vm, at: Continuation) -> Continuation {
            vm.clear_dead_stack();
            std::hint::black_box(at)
        }
        step::<false>(vm, if vm.stack_needs_clearing.get() { after_clearing(vm, at) } else { at })
    }
    /// Under `--predictable`, each bytecode runs by itself and is charged for.
    #[cold]
    #[inline(never)]
    fn run_metered(vm: &Vm, meter: &Meter, mut at: Continuation) -> JsResult {
        super::metered::charge_entry(vm);
        while !at.pc.is_null() {
            // SAFETY: as in `step`.
            let body = unsafe { Registers::current(vm) }.body();
            if Ignition::running(vm).restarting.get() != at.pc {
                super::metered::charge(meter, body, at.pc);
            }
            at = full_step(vm, at);
        }
        at.accumulator
    }
    if let Some(meter) = vm.events.meter() {
        return run_metered(vm, meter, at);
    }
    while !at.pc.is_null() {
        if cfg!(tail_calls) {
            at = step::<true>(vm, at);
            if at.pc.is_null() {
                break;
            }
        }
        at = full_step(vm, at);
    }
    at.accumulator
}

/// Takes the pending exception to the innermost handler, or out of the loop. The frame on top is interpreted.
#[cold]
#[inline(never)]
pub(super) fn unwind(vm: &Vm) -> Continuation {
    loop {
        // SAFETY: a frame with a `return_pc` was called by an interpreted one.
        let frame = unsafe { Registers::current(vm) };
        let body = frame.body();
        if let Some(handler) = body.unit.code.handler_at(body.offset_of(frame.pc()))
            && !vm.is_terminating()
        {
            body.enter_handler(vm, handler);
            return Continuation::at(body.address_of(handler), vm.catch(Throw));
        }
        Ignition::running(vm).stack.pop(vm, frame);
        if frame.return_pc().is_null() {
            return Continuation { pc: std::ptr::null(), accumulator: Err(Throw) };
        }
    }
}
