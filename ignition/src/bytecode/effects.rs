//! What a bytecode reads, writes and does to control flow.

use super::{AccumulatorUse, Instr, Opcode, Reg, RegOperand, Use};

impl Opcode {
    pub fn reads_accumulator(self) -> bool {
        matches!(self.accumulator_use(), AccumulatorUse::Read | AccumulatorUse::Update)
    }

    pub fn writes_accumulator(self) -> bool {
        matches!(self.accumulator_use(), AccumulatorUse::Write | AccumulatorUse::Update)
    }

    /// Whether the next bytecode can follow this one.
    pub fn falls_through(self) -> bool {
        !matches!(self, Opcode::Jump | Opcode::JumpLoop | Opcode::Throw | Opcode::Return | Opcode::ReturnOrThis)
    }

    /// Whether it can raise an exception that a handler could catch. A new bytecode can, unless it is listed here.
    #[rustfmt::skip]
    pub fn can_throw(self) -> bool {
        use Opcode::*;
        !matches!(
            self,
            Wide | ExtraWide | Ldar | Star | Mov
                | LdaUndefined | LdaNull | LdaTrue | LdaFalse | LdaHole | LdaInt | LdaConstant
                | LdaContextSlot | LdaImmutableContextSlot | StaContextSlot | AssignContextSlot
                | CreateContext | CloneContext |  GetPrototype | LogicalNot | ConvertThis | TypeOf
                | TestStrictEqual | TestUndefined | TestNull | TestNullish | TestTypeOf
                | Jump | JumpLoop | JumpIfTrue | JumpIfFalse | JumpIfUndefined | JumpIfNotUndefined | JumpIfNullish
                | JumpIfNotNullish | JumpIfHole | JumpIfNotHole | JumpIfObject | JumpIfPlainArray | Switch
                | CreateClosure | CreateObject | CreateArray | CloneArray
                | EnterGenerator | Suspend | Return | ReturnOrThis
        )
    }
}

impl<T: Copy> Instr<T> {
    /// Where it may jump. A `Switch` has its targets in a table instead.
    #[inline]
    pub fn target(mut self) -> Option<T> {
        if self.opcode().has_target() { self.target_mut().copied() } else { None }
    }

    /// Visits the registers that it reads, those that no operand names included, and returns the one that it writes.
    #[inline(always)]
    pub fn register_effects(mut self, mut read: impl FnMut(Reg)) -> Option<Reg> {
        let mut written = None;
        match self {
            Instr::EnterGenerator {} => read(Reg::NEW_TARGET),
            Instr::ReturnOrThis {} => [Reg::NEW_TARGET, Reg::THIS].into_iter().for_each(read),
            _ => self.visit_registers(|operand| match operand {
                RegOperand::Single(register, usage) => {
                    if usage != Use::Write {
                        read(*register);
                    }
                    if usage != Use::Read {
                        written = Some(*register);
                    }
                }
                RegOperand::List(list) => list.iter().for_each(&mut read),
            }),
        }
        written
    }

    #[inline]
    pub fn for_each_read(self, visit: impl FnMut(Reg)) {
        self.register_effects(visit);
    }

    /// The register that it writes. No bytecode writes two.
    #[inline]
    pub fn written_register(self) -> Option<Reg> {
        self.register_effects(|_| {})
    }
}
