//! What the lowering tells the virtual clock: the work of the calls that it emits, and which instructions only observe.
//! [`stretches`](super::stretches) prices the rest.

use upshift_vm::events::{Meter, Work};
use upshift_vm::{Code, Tier};

use super::Lowering;
use crate::helpers::{self, Helper};
use crate::ir::Width;
use crate::ir::kernel::Kernel;
use crate::machine::{BinaryOp, Instr, Point, Temp, UnaryOp};

/// The addresses that metered code uses.
#[derive(Clone, Copy)]
pub struct Metering {
    pub(super) trail_length: usize,
    pub(super) trail_entries: usize,
    /// Tells this code's stretches from those of other code.
    pub(super) serial: u32,
    /// Of the function's `Account`, if that is kept.
    pub(super) account: Option<usize>,
    /// Where a vector loop adds its operations, and what for each: to the clock's count, and to the function's time.
    tallies: [Option<(usize, u64)>; 2],
}

impl Metering {
    pub fn new(meter: &Meter, code: &Code) -> Metering {
        let account = code.function.account();
        let own_time = account.map(|account| account.native_address(Tier::TurboFan));
        Metering {
            trail_length: meter.trail.length_address(),
            trail_entries: meter.trail.entries_address(),
            serial: meter.count(Work::Compilation) as u32,
            account: account.map(|account| std::rc::Rc::as_ptr(account).addr()),
            tallies: [
                Some((meter.count_address(Work::NativeNode), 1)),
                own_time.map(|address| (address, meter.picoseconds(Work::NativeNode))),
            ],
        }
    }
}

pub(super) struct Charge {
    /// Of an instruction that runs whenever the work is done.
    pub at: Point,
    pub work: Work,
    pub count: u32,
}

/// The steps of a helper, beyond those of the simplest. What it allocates, searches for or calls is charged apart.
fn steps(helper: Helper) -> u32 {
    use Helper::*;
    match helper {
        Allocate | TickAtLoop | TickAtReturn => 60,
        Throw | ThrowUninitialized | ForInPrepare | NumberToString | ToString | ToNumber | PrimitiveToNumber => 12,
        Runtime | InstanceOf | Construct | ConstructWithArray | CallWithArray | SpreadArray | WorkOutDatePart => 8,
        Add | Binary | Unary | Compare | ForInNext | CreateArguments | CreateRest | CreateObject | CloneArray => 4,
        // Their call saves every register.
        _ if helper.is_rare() => 6,
        _ => 0,
    }
}

impl Lowering<'_> {
    pub(super) fn charge(&mut self, work: Work, count: u32) {
        if self.env.metering.is_some() && self.m.is_reachable() {
            self.charges.push(Charge { at: self.m.here(), work, count });
        }
    }

    pub(super) fn charge_helper(&mut self, helper: Helper) {
        self.charge(Work::HelperCall, 1);
        self.charge(Work::HelperStep, steps(helper));
    }

    /// Of the function at `address`, such as `Math.sin`.
    pub(super) fn charge_float_call(&mut self, address: usize) {
        self.charge(Work::LeafCall, 1);
        self.charge(Work::BuiltinStep, if address == helpers::modulo as *const () as usize { 0 } else { 5 });
    }

    /// The instructions from `start` to here cost nothing: observing a run must not change its virtual time.
    pub(super) fn leave_unpriced(&mut self, start: Point) {
        if self.env.metering.is_some() {
            let end = self.m.here();
            self.m.function.unpriced.push(start..end);
        }
    }

    /// Each step weighs as much as this many machine operations, once for each group of iterations.
    const KERNEL_STEP_NODES: u64 = 2;

    pub(super) fn meter_kernel(&mut self, kernel: &Kernel, iterations: Temp) {
        let Some(Metering { tallies, .. }) = self.env.metering else { return };
        let first = self.m.here();

        let groups = self.m.with_constant(BinaryOp::Shr, iterations, kernel.lanes().ilog2().into());
        let groups = self.m.unary(UnaryOp::ZeroExtend, groups);
        for (address, each) in tallies.into_iter().flatten() {
            let per_group = kernel.steps.len() as u64 * Self::KERNEL_STEP_NODES * each;
            let amount = self.m.with_constant(BinaryOp::Mul, groups, per_group as i64);
            let address = self.absolute(address);
            self.m.push(Instr::Increment { width: Width::Word, address, amount });
        }
        self.leave_unpriced(first);
    }
}
