//! Entering and leaving: the stack check, the chain of frames, the parameters, and the budget.

use std::mem::offset_of;

use upshift_vm::{Code, Convention, Frame, NativeFrame, REGISTER_ARGUMENTS, Value, Vm};

use super::Lowering;
use super::needs::Need;
use crate::helpers::Helper;
use crate::ir::{Graph, NodeId, Op, Parameter, Width};
use crate::machine::{Address, Assembler, BinaryOp, Callee, Condition, Instr, MachineType, Point, Temp, Test, UnaryOp};

const ENGINE: Temp = Assembler::ENGINE;
const AREA: Temp = Assembler::AREA;

impl Lowering<'_> {
    pub(super) fn prologue(&mut self) {
        let incoming = [0, 1, 2, 3, 4, 5].map(|index| self.m.parameter(index));
        self.reserve_outgoing(0);
        let code = self.m.word(self.env.code as u64);
        let zero = self.m.int32(0);
        self.m.store(Width::U16, zero, Address::new(code, Code::IDLE_OFFSET));
        if self.is_linked {
            let start = self.m.here();
            let field = Some((Width::Word, Vm::STACK_LIMIT_OFFSET as i32));
            self.m.jump_if(Condition { test: Test::Above, left: ENGINE, right: AREA, field }, self.overflow);
            self.link(code);
            self.leave_link_unpriced(start);
        }
        self.load_parameters(incoming);
    }

    fn link(&mut self, code: Temp) {
        let previous = self.m.load_word(ENGINE, Vm::TOP_FRAME_OFFSET);
        let valid = self.m.word(0);
        self.m.store_word(previous, AREA, offset_of!(Frame, previous));
        self.m.store_word(code, AREA, offset_of!(Frame, owner));
        self.m.store_word(valid, AREA, NativeFrame::POISON_OFFSET);
        self.m.store_word(AREA, ENGINE, Vm::TOP_FRAME_OFFSET);
    }

    pub(super) fn unlink(&mut self) {
        if self.is_linked {
            let start = self.m.here();
            let previous = self.m.load_word(AREA, offset_of!(Frame, previous));
            self.m.store_word(previous, ENGINE, Vm::TOP_FRAME_OFFSET);
            self.leave_link_unpriced(start);
        }
    }

    /// Where the code has a frame only in order to be observed.
    fn leave_link_unpriced(&mut self, start: Point) {
        if !self.needs.can_collect {
            self.leave_unpriced(start);
        }
    }

    /// Leaves with an exception, past this code's own handlers.
    pub(super) fn check_termination(&mut self) {
        let is_terminating =
            self.m.test_field(Test::Equal, Width::Word, ENGINE, Vm::STACK_LIMIT_OFFSET, Vm::TERMINATING as i64);
        self.rarely(is_terminating, |l, _| {
            l.unlink();
            l.m.jump(l.overflow);
        });
    }

    pub(super) fn throw_overflow(&mut self) {
        self.m.bind(self.overflow);
        self.return_through(Helper::StackOverflow, &[]);
    }

    /// Returns what a helper does. The code has no frame by now, so the helper is given it to keep alive.
    fn return_through(&mut self, helper: Helper, arguments: &[Temp]) {
        self.charge_helper(helper);
        let code = self.m.word(self.env.code as u64);
        let arguments = [ENGINE, code].into_iter().chain(arguments.iter().copied());
        let result = self.m.call(MachineType::Word, Callee::Address(helper.address()), arguments);
        self.m.end(Instr::Return(result));
    }

    pub(super) fn count(&mut self, counter: NodeId) {
        let address = Address::new(self.raw(counter), 0);
        let amount = self.m.int32(1);
        self.m.push(Instr::Increment { width: Width::I32, address, amount });
    }

    pub(super) fn spend(&mut self, bytes: NodeId) -> Temp {
        let bytes = self.int(bytes);
        let budget = self.absolute(self.env.budget);
        let before = self.m.load(Width::I32, budget);
        let left = self.m.binary(BinaryOp::Sub, before, bytes);
        self.m.store(Width::I32, left, budget);
        left
    }

    pub(super) fn spend_and_return(&mut self, result: NodeId, callee: NodeId, bytes: NodeId) {
        let result = self.tagged(result);
        self.unlink();
        let left = self.spend(bytes);
        let is_due = self.m.test(Test::Less, left, 0);
        let tick = self.m.cold_label();
        self.m.jump_if(is_due, tick);
        self.m.end(Instr::Return(result));
        self.m.bind(tick);
        let callee = self.tagged(callee);
        self.return_through(Helper::TickAtReturn, &[callee, result]);
    }

    /// Code takes its arguments in registers if those can hold all that it reads.
    fn load_parameters(&mut self, [first, callee, this, second, third, new_target]: [Temp; 6]) {
        let mut arguments = Vec::new();
        let mut needs_memory = self.env.is_osr;
        let [start, count] = [second, third];
        for &node in &self.graph[Graph::ENTRY].nodes {
            let Op::Parameter(parameter) = self.graph[node].op else { continue };
            if self.needs.of(node) == Need::Nothing {
                continue;
            }
            needs_memory |= matches!(parameter, Parameter::Arguments | Parameter::ArgumentCount);
            self.temps[node.index()] = match parameter {
                Parameter::Callee => Some(callee),
                Parameter::This => Some(this),
                Parameter::NewTarget => Some(new_target),
                Parameter::Arguments => Some(start),
                Parameter::ArgumentCount => Some(self.m.unary(UnaryOp::Narrow, count)),
                Parameter::Argument(index) => {
                    arguments.push((node, index as usize));
                    None
                }
            };
        }
        let wanted = arguments.iter().map(|&(_, index)| index + 1).max().unwrap_or_default();
        if !needs_memory && wanted <= REGISTER_ARGUMENTS {
            self.m.function.convention = Convention::Registers;
            for (node, index) in arguments {
                self.temps[node.index()] = Some([first, second, third][index]);
            }
        } else if wanted > 0 {
            let has_all = self.m.test(Test::AboveOrEqual, count, wanted as i64);
            let start = self.usually(has_all, MachineType::Word, |_| start, |l| l.pad_arguments(start, count, wanted));
            for (node, index) in arguments {
                self.temps[node.index()] = Some(self.m.load_word(start, index * 8));
            }
        }
    }

    /// Copies too few arguments to where `undefined` follows them.
    fn pad_arguments(&mut self, start: Temp, count: Temp, wanted: usize) -> Temp {
        let padded = self.reserve_outgoing(wanted);
        let step = self.m.loop_label([MachineType::Word]);
        let end = self.m.word(wanted as u64);
        self.m.jump_with(step, &[end]);

        let after = self.m.bind_join(step);
        let index = self.m.with_constant(BinaryOp::Sub, after, 1);
        let at = |base| Address::new(base, 0).indexed(index, Width::Word);
        let is_given = Condition::new(Test::Below, index, count);
        let given = |l: &mut Self| l.m.load(Width::Word, at(start));
        let argument = self.either(is_given, MachineType::Word, given, |l| l.m.word(Value::UNDEFINED.bits()));
        self.m.store(Width::Word, argument, at(padded));
        let done = self.m.label();
        let was_first = self.m.test(Test::Equal, index, 0);
        self.m.jump_if(was_first, done);
        self.m.jump_with(step, &[index]);
        self.m.bind(done);
        padded
    }

    /// Makes room for outgoing arguments, and returns their address.
    pub(super) fn reserve_outgoing(&mut self, words: usize) -> Temp {
        let area_words = &mut self.m.function.area_words;
        *area_words = (size_of::<NativeFrame>() / 8 + words).max(*area_words as usize) as u32;
        self.m.area_address(size_of::<NativeFrame>())
    }
}
