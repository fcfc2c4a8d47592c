//! Calls of JavaScript functions and of helpers.

use std::mem::offset_of;

use smallvec::SmallVec;
use upshift_vm::{Frame, Function, FunctionData, Leaf, RareCall, Value, Vm};

use super::Lowering;
use crate::helpers::Helper;
use crate::ir::{NodeId, Op, Width};
use crate::machine::{Address, Assembler, Callee, Instr, MachineType, Point, Safepoint, Temp, UnaryOp};

impl Lowering<'_> {
    /// Tells the collector and stack traces where the code is. The call must be the next instruction.
    fn safepoint(&mut self, argument_words: usize) {
        if !self.m.is_reachable() {
            return;
        }
        let number = self.m.int32(self.m.function.safepoints.len() as i32);
        self.m.store(Width::I32, number, Address::new(Assembler::AREA, offset_of!(Frame, position)));
        let at = Point(self.m.function.instrs.len() as u32);
        let position = self.graph[self.current].position;
        self.m.function.safepoints.push(Safepoint { at, position, argument_words: argument_words as u32 });
    }

    /// Calls a C function of the engine and words, which may collect.
    fn call_c(&mut self, callee: Callee, arguments: &[Temp], argument_words: usize) -> Temp {
        self.safepoint(argument_words);
        self.m.call(MachineType::Word, callee, [Assembler::ENGINE].into_iter().chain(arguments.iter().copied()))
    }

    /// Calls a helper from cold code, at no cost to the registers of the hot code around it.
    pub(super) fn call_rare(&mut self, helper: Helper, arguments: &[Temp]) -> Temp {
        debug_assert!(helper.is_rare());
        let field = |offset| Vm::RARE_CALL_OFFSET + offset;
        for (nth, &argument) in arguments.iter().enumerate() {
            self.m.store_word(argument, Assembler::ENGINE, field(offset_of!(RareCall, words) + nth * 8));
        }
        let address = self.m.word(helper.address() as u64);
        self.m.store_word(address, Assembler::ENGINE, field(offset_of!(RareCall, helper)));
        let collects = Op::Helper(helper).can_collect();
        if collects {
            self.safepoint(0);
        }
        self.m.push(Instr::RareCall { collects });
        self.m.load_word(Assembler::ENGINE, field(offset_of!(RareCall, words)))
    }

    /// Puts values on the stack, and returns their address and count.
    fn pass_in_memory(&mut self, nodes: &[NodeId]) -> [Temp; 2] {
        let start = self.reserve_outgoing(nodes.len());
        for (index, &node) in nodes.iter().enumerate() {
            let value = self.tagged(node);
            self.m.store_word(value, start, index * 8);
        }
        [start, self.m.word(nodes.len() as u64)]
    }

    pub(super) fn helper(&mut self, id: NodeId, helper: Helper) -> Temp {
        let (single, list) = self.graph[id].inputs.split_at(helper.operands().fixed.len());
        let in_memory = helper.takes_list().then(|| self.pass_in_memory(list));
        let mut arguments: SmallVec<[Temp; 5]> = single.iter().map(|&input| self.word_or_tagged(input)).collect();
        arguments.extend(in_memory.into_iter().flatten());
        if helper.is_rare() {
            self.call_rare(helper, &arguments)
        } else {
            self.call_c(Callee::Address(helper.address()), &arguments, list.len())
        }
    }

    pub(super) fn leaf(&mut self, leaf: &Leaf, inputs: &[NodeId]) -> Temp {
        let arguments = [0, 1, 2].map(|nth| self.tagged(inputs[nth]));
        self.call_c(Callee::Address(leaf.call as usize), &arguments, 0)
    }

    pub(super) fn call(&mut self, id: NodeId) -> Temp {
        let inputs = &self.graph[id].inputs;
        let ([start, count], new_target, argument_words) = if self.graph[id].op == Op::CallForwarding {
            let count = self.int(inputs[3]);
            let count = self.m.unary(UnaryOp::ZeroExtend, count);
            ([self.raw(inputs[2]), count], self.m.word(Value::UNDEFINED.bits()), 0)
        } else {
            (self.pass_in_memory(&inputs[3..]), self.tagged(inputs[2]), inputs.len() - 3)
        };
        let callee = self.tagged(inputs[0]);
        let this = self.tagged(inputs[1]);
        let data = self.m.load_word(callee, Function::DATA_OFFSET);
        let entry = Callee::Field(data, FunctionData::ENTRY_OFFSET as i32);
        self.call_c(entry, &[callee, this, start, count, new_target], argument_words)
    }
}
