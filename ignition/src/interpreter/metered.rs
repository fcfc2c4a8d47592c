//! What each bytecode costs on the virtual clock.

use upshift_vm::Vm;
use upshift_vm::events::Work;

use crate::Body;
use crate::bytecode::Opcode;

/// In multiples of a move between registers. What a bytecode allocates is charged apart.
fn weight(opcode: Opcode) -> u64 {
    use Opcode::*;
    match opcode {
        LdaGlobal | StaGlobal | GetNamed | GetKeyed | SetNamed | SetKeyed | ArrayNext | Div | Mod | Switch => 3,
        Call | Call0 | Call1 | Call2 | CallMethod | CallMethod0 | CallMethod1 | CallMethod2 => 10,
        TestInstanceOf | TestIn | ForInNext | AppendElement | JumpIfPlainArray | GetNamedFrom | ToString | Exp => 10,
        CreateClosure | CreateObject | CreateArray | CloneArray | CloneObject | CreateContext | CloneContext => 12,
        Construct | CallWithArray | ConstructWithArray | CallRuntime | ForInPrepare | Suspend | EnterGenerator => 20,
        _ => 1,
    }
}

/// The bytecode at `pc` is about to run.
#[inline]
pub(super) fn charge(vm: &Vm, body: &Body, pc: *const u8) {
    let bytes = &body.unit.code.bytes;
    let offset = body.offset_of(pc).index();
    let opcode = match Opcode::ALL[usize::from(bytes[offset])] {
        Opcode::Wide | Opcode::ExtraWide => Opcode::ALL[usize::from(bytes[offset + 1])],
        opcode => opcode,
    };
    body.owner.charge(vm, Work::Bytecode, weight(opcode));
}
