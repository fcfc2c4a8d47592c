//! What stack traces ask of frames, of bytecode and of suspended functions.

use upshift_vm::{Activation, CallKind, Frame, StackFrame, Value, Waiter};

use super::stack::Registers;
use crate::body_of;
use crate::bytecode::{BytecodeOffset, Instr, Reg, decode_at};
use crate::runtime::Generator;

/// A register that the bytecode is done with may have been cleared by a collection.
pub fn activation(frame: &Frame) -> Activation {
    match Registers::of(frame) {
        Some(frame) if !frame.pc().is_null() => Activation {
            closure: Some(frame.callee()),
            this: frame.get(Reg::THIS),
            new_target: frame.get(Reg::NEW_TARGET),
        },
        _ => Activation::default(),
    }
}

pub fn call_kind(at: StackFrame) -> CallKind {
    use Instr::*;
    let Some(body) = body_of(at.function) else { return CallKind::Other };
    match decode_at(&body.unit.code.bytes, BytecodeOffset(at.bytecode_offset)).0 {
        Call { .. } | Call0 { .. } | Call1 { .. } | Call2 { .. } => CallKind::Plain,
        Construct { .. } | ConstructWithArray { .. } => CallKind::Construct,
        _ => CallKind::Other,
    }
}

pub fn waiter(value: Value) -> Option<Waiter> {
    let generator = value.as_instance::<Generator>()?;
    let offset = generator.resume_offset.get();
    Some(Waiter {
        function: generator.function.get(),
        position: if offset < Generator::FINISHED { offset } else { 0 },
        this: generator.registers.get().values().get(Reg::THIS.index()).copied().unwrap_or_default(),
        promise: generator.promise(),
    })
}
