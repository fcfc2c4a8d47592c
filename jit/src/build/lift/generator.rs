//! Generators and async functions. A resumption is a call that jumps to the bytecode after its `Suspend`.
//!
//! A `Suspend` saves only the live registers, and the resumption takes them out again, so that a generator keeps nothing
//! alive that its code can no longer read. Either tier, or the interpreter, may resume what another has suspended.

use upshift_ignition::bytecode::{BytecodeOffset, Instr, Reg, ResumeMode};
use upshift_ignition::runtime::Generator;
use upshift_vm::Kind;

use crate::build::Builder;
use crate::build::inline::Invocation;
use crate::helpers::Helper;
use crate::ir::{Access, Class, Compare, NodeId, Op, Reason, Type};

impl Builder<'_> {
    /// The registers that a `Suspend` saves, for the bytecodes after it.
    fn saved_registers(&self, suspend: BytecodeOffset, mode: Reg) -> Vec<(Reg, Access)> {
        let live = self.frame().analysis.liveness.live_out(suspend).registers;
        let saved = live.iter().filter(|&register| register > Reg::CONTEXT && register != mode);
        saved.map(|register| (register, Access::value(register.index(), Class::ENGINE))).collect()
    }

    pub fn suspend(&mut self, generator: NodeId, mode: Reg) -> NodeId {
        let offset = self.frame().offset;
        let count = self.body().unit.code.register_count;
        let store = self.load(Access::SAVED_REGISTERS, generator, Type::INTERNAL);
        let needed = self.int(count as i32);
        let capacity = self.load_int(Access::CAPACITY, store);
        let has_room = self.emit(Op::IntCompare(Compare::LessOrEqual), &[needed, capacity]);
        let reserve = |b: &mut Self| {
            b.mark_cold();
            let count = b.word(count as usize);
            b.helper(Helper::ReserveRegisters, &[generator, count])
        };
        let store = self.choose(has_room, |_| store, reserve);
        for (register, access) in self.saved_registers(offset, mode) {
            self.store(access, store, self.get(register));
        }
        let offset = self.int(offset.0 as i32);
        let result = self.accumulator();
        self.store(Access::RESUME_OFFSET, generator, offset);
        self.return_value(result);
        result
    }

    /// `generator.next(sent)`. One that is running or finished is left to the builtin.
    pub fn generator_next(&mut self, generator: NodeId, sent: NodeId) -> NodeId {
        self.require_kind(generator, Kind::Generator);
        let state = self.load_int(Access::RESUME_OFFSET, generator);
        let finished = self.int(Generator::FINISHED as i32);
        self.require_ints(state, Compare::Below, finished, Reason::Declined);
        let mode = self.int(ResumeMode::Next as i32);
        self.store(Access::RESUME_MODE, generator, mode);
        self.store(Access::SENT, generator, sent);
        let function = self.load(Access::GENERATOR_FUNCTION, generator, Type::FUNCTION);
        let call = Invocation { this: self.undefined(), arguments: &[], new_target: generator, frequency: 0.0 };
        self.plain_call(function, call)
    }

    pub fn enter_generator(&mut self) {
        let generator = self.get(Reg::NEW_TARGET);
        let registers = self.frame().registers.clone();
        let is_first_call = self.is(generator, Type::UNDEFINED);
        let first_call = self.branch(is_first_call, false);
        let left_at = self.load_int(Access::RESUME_OFFSET, generator);
        let running = self.int(Generator::RUNNING as i32);
        self.store(Access::RESUME_OFFSET, generator, running);
        let store = self.load(Access::SAVED_REGISTERS, generator, Type::INTERNAL);
        for (offset, instr, next) in self.body().unit.code.iter() {
            let Instr::Suspend { mode, .. } = instr else { continue };
            let here = self.int(offset.0 as i32);
            let left_here = self.emit(Op::IntCompare(Compare::Equal), &[left_at, here]);
            let elsewhere = self.branch(left_here, true);
            for (register, access) in self.saved_registers(offset, mode) {
                let value = self.load(access, store, Type::ANY);
                self.store(access, store, self.undefined());
                self.set(register, value);
            }
            let how = self.load_int(Access::RESUME_MODE, generator);
            let sent = self.load(Access::SENT, generator, Type::VALUE);
            self.store(Access::SENT, generator, self.undefined());
            self.set(mode, how);
            self.jump_in(0, next, sent);
            self.flow = elsewhere;
        }
        self.mark_cold();
        self.end(Op::Unreachable, &[], &[]);
        self.flow = first_call;
        self.frame_mut().registers = registers;
    }
}
