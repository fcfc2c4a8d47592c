//! What each bytecode costs on the virtual clock.

use upshift_vm::Vm;
use upshift_vm::events::{Meter, Work};

use crate::Body;
use crate::bytecode::Opcode;

/// What a bytecode allocates, searches for or calls is charged apart.
fn work(opcode: Opcode) -> (Work, u64) {
    use Opcode::*;
    match opcode {
        LdaGlobal | StaGlobal | GetNamed | GetKeyed | SetNamed | SetKeyed | ArrayNext | Switch => (Work::Bytecode, 3),
        Div | Mod | Return | ReturnOrThis => (Work::Bytecode, 3),
        Call | Call0 | Call1 | Call2 | CallMethod | CallMethod0 | CallMethod1 | CallMethod2 => {
            (Work::InterpretedCall, 1)
        }
        Construct | CallWithArray | ConstructWithArray | Suspend | EnterGenerator => (Work::InterpretedCall, 2),
        TestIn | ForInNext | AppendElement | GetNamedFrom | GetPrototype | TypeOf | Exp => (Work::SlowBytecode, 1),
        CreateClosure | CreateObject | CreateArray | CloneArray | CreateContext | CloneContext => {
            (Work::SlowBytecode, 1)
        }
        TestInstanceOf | CloneObject | CallRuntime | ForInPrepare | Throw => (Work::SlowBytecode, 2),
        _ => (Work::Bytecode, 1),
    }
}

/// The bytecode at `pc` is about to run.
#[inline(never)]
pub(super) fn charge(meter: &Meter, body: &Body, pc: *const u8) {
    let bytes = &body.unit.code.bytes;
    let offset = body.offset_of(pc).index();
    let opcode = match Opcode::ALL[usize::from(bytes[offset])] {
        Opcode::Wide | Opcode::ExtraWide => Opcode::ALL[usize::from(bytes[offset + 1])],
        opcode => opcode,
    };
    let (work, count) = work(opcode);
    meter.add_for(&body.owner, work, count);
    meter.dispatch(&body.owner, offset as u32, opcode as u8);
}

/// Native code or a builtin has called the function on top.
pub(super) fn charge_entry(vm: &Vm) {
    vm.charge(Work::InterpretedCall, 2);
}
