//! What an interpreted frame keeps alive: only the registers that its bytecode may yet read.
//!
//! A dead register is weak. So nothing is spent on clearing it while the frame runs, and it still holds a valid value
//! after a collection. Liveness is worked out for a function when a collection first meets its frame, or when it
//! first suspends.

use std::cell::OnceCell;

use upshift_vm::{Trace, Tracer, Value};

use super::reflection::may_show_arguments;
use super::stack::Registers;
use crate::Body;
use crate::bytecode::Reg;
use crate::bytecode::analysis::Liveness;

/// Of bytes of bytecode times registers. The analysis of a larger function could take too long, so all of it is live.
const MAX_ANALYSED_SIZE: usize = 1 << 28;
/// Likewise of bytes alone. Such a function is the wrapper of a bundle, or the like, and runs once.
const MAX_ANALYSED_BYTES: usize = 128 << 10;

/// A part of a [`Body`].
#[derive(Default)]
pub(crate) struct Retention(OnceCell<Option<Box<Liveness>>>);

#[inline(always)]
fn liveness(body: &Body) -> Option<&Liveness> {
    let code = &body.unit.code;
    let is_small = || {
        code.bytes.len() <= MAX_ANALYSED_BYTES && code.bytes.len() * code.register_count as usize <= MAX_ANALYSED_SIZE
    };
    body.retention.0.get_or_init(|| is_small().then(|| Box::new(Liveness::of(code)))).as_deref()
}

impl Registers {
    /// Tells which registers may be read after the running bytecode.
    #[inline(always)]
    pub fn live_after(self) -> impl Fn(Reg) -> bool {
        let body = self.body();
        let live = liveness(body).map(|liveness| liveness.live_out(body.offset_of(self.pc())).registers);
        move |register| live.is_none_or(|live| live.contains(register))
    }

    /// Whether the frame below has called this one, which will not look at the operands of that call again.
    fn has_taken_its_arguments(self) -> bool {
        let body = self.body();
        let is_gathering = body.gathers_arguments && self.pc() == body.start();
        !self.return_pc().is_null() && !is_gathering && !may_show_arguments(body.owner)
    }

    /// `above` is the next frame in the interpreter's stack.
    pub fn trace(self, above: Option<Registers>, tracer: &mut Tracer) {
        let body = self.body();
        let registers = self.all();
        registers[..Reg::NEW_TARGET.index()].trace(tracer);
        // Optimized code has taken over the rest.
        if self.pc().is_null() {
            return;
        }
        let Some(liveness) = liveness(body) else { return registers.trace(tracer) };
        let offset = body.offset_of(self.pc());
        let after = liveness.live_out(offset).registers;
        let only_waits = above.is_some_and(Registers::has_taken_its_arguments);
        let before = if only_waits { after } else { liveness.live_in(offset).registers };
        let shown_count = if may_show_arguments(body.owner) { body.unit.parameter_count } else { 0 };
        let shown = Reg::FIRST_PARAMETER.0..Reg::FIRST_PARAMETER.0 + shown_count;
        for (index, field) in registers.iter().enumerate().skip(Reg::NEW_TARGET.index()) {
            let register = Reg(index as u32);
            if before.contains(register) || after.contains(register) || shown.contains(&register.0) {
                field.trace(tracer);
            } else {
                tracer.visit_weak(field.raw(), Value::UNDEFINED.bits());
            }
        }
    }
}
