//! Telling the event stream of each call that leaves the code and has no frame. Unless events are recorded, this emits nothing.

use upshift_vm::Value;
use upshift_vm::events::{Activity, Detour};

use super::Lowering;
use crate::helpers;
use crate::ir::Width;
use crate::machine::{Assembler, BinaryOp, Callee, MachineType, Temp};

/// The addresses that observed code writes to.
#[derive(Clone, Copy)]
pub struct Observation {
    pub detour: usize,
    /// Under `--record-slow-paths`, for the position of each fall.
    pub position: Option<usize>,
}

impl Lowering<'_> {
    /// Emits `call`, whose time belongs to `activity`. `observe` calls what counts it, and gives the detour.
    pub(super) fn detour(
        &mut self,
        activity: Activity,
        observe: impl FnOnce(&mut Self) -> Temp,
        call: impl FnOnce(&mut Self) -> Temp,
    ) -> Temp {
        let Some(Observation { detour, position }) = self.env.observation else { return call(self) };
        let start = self.m.here();
        let cell = self.absolute(detour);
        let outer = self.m.load(Width::Word, cell);
        let inner = match position {
            Some(position) => {
                let recording = self.m.word(Detour::RECORDING.0);
                self.m.store(Width::Word, recording, cell);
                let address = self.absolute(position);
                let position = self.m.int32(self.graph[self.current].position.index() as i32);
                self.m.store(Width::I32, position, address);
                observe(self)
            }
            None => self.m.word(Detour::to(activity).0),
        };
        let frame = self.m.area_address(0);
        let holder = self.m.with_constant(BinaryOp::Shl, frame, Detour::HOLDER_SHIFT.into());
        let inner = self.m.binary(BinaryOp::Or, inner, holder);
        self.m.store(Width::Word, inner, cell);
        self.leave_unpriced(start);
        let result = call(self);
        let start = self.m.here();
        self.m.store(Width::Word, outer, cell);
        self.leave_unpriced(start);
        result
    }

    /// Emits `call`, of the function at `address`, which stands for a builtin. `operands` are tagged.
    pub(super) fn detour_to_leaf(
        &mut self,
        address: usize,
        operands: &[Temp],
        call: impl FnOnce(&mut Self) -> Temp,
    ) -> Temp {
        let observe = |l: &mut Self| {
            let address = l.m.word(address as u64);
            let absent = l.m.word(Value::HOLE.bits());
            let operands = operands.iter().copied().chain(std::iter::repeat(absent)).take(3);
            let observer = Callee::Address(helpers::observe_leaf as *const () as usize);
            l.m.call(MachineType::Word, observer, [Assembler::ENGINE, address].into_iter().chain(operands))
        };
        self.detour(Activity::Builtins, observe, call)
    }
}
