//! Calls of JavaScript functions and of helpers.

use std::mem::offset_of;

use smallvec::SmallVec;
use upshift_vm::events::{Activity, Work, call_metered_leaf};
use upshift_vm::{FunctionData, Leaf, NativeFrame, REGISTER_ARGUMENTS, RareCall, Value, Vm};

use super::Lowering;
use crate::helpers::Helper;
use crate::ir::{NodeId, Op};
use crate::machine::{Assembler, BinaryOp, Callee, Instr, MachineType, Safepoint, Temp, UnaryOp};

/// Those of a call that come before its arguments.
const FIXED_INPUTS: usize = 4;

/// How many JavaScript values a call passes as its list of arguments.
enum Passed {
    InMemory(usize),
    InRegisters(usize),
}

impl Lowering<'_> {
    /// Tells the collector and stack traces where the code is. The call must be the next instruction.
    fn safepoint(&mut self, arguments: Passed) {
        if !self.m.is_reachable() {
            return;
        }
        let (argument_words, in_registers) = match arguments {
            Passed::InMemory(count) => (count, 0),
            Passed::InRegisters(count) => (0, count),
        };
        let word = self.m.word(NativeFrame::call_word(self.m.function.safepoints.len(), in_registers));
        self.m.store_word(word, Assembler::AREA, NativeFrame::CALL_OFFSET);
        let at = self.m.here();
        let position = self.graph[self.current].position;
        self.m.function.safepoints.push(Safepoint { at, position, argument_words: argument_words as u32 });
    }

    /// Calls a C function of the engine and words, which may collect.
    fn call_c(&mut self, callee: Callee, arguments: &[Temp], argument_words: usize) -> Temp {
        self.safepoint(Passed::InMemory(argument_words));
        self.m.call(MachineType::Word, callee, [Assembler::ENGINE].into_iter().chain(arguments.iter().copied()))
    }

    /// Calls a helper from cold code, at no cost to the registers of the hot code around it.
    pub(super) fn call_rare(&mut self, helper: Helper, arguments: &[Temp]) -> Temp {
        debug_assert!(helper.is_rare());
        self.charge_helper(helper);
        let observe = |l: &mut Self| l.call_saving_registers(helper.observer(), arguments, false);
        let call =
            |l: &mut Self| l.call_saving_registers(helper.address(), arguments, Op::Helper(helper).can_collect());
        self.detour(Activity::Helpers, observe, call)
    }

    fn call_saving_registers(&mut self, address: usize, arguments: &[Temp], collects: bool) -> Temp {
        let field = |offset| Vm::RARE_CALL_OFFSET + offset;
        for (nth, &argument) in arguments.iter().enumerate() {
            self.m.store_word(argument, Assembler::ENGINE, field(offset_of!(RareCall, words) + nth * 8));
        }
        let address = self.m.word(address as u64);
        self.m.store_word(address, Assembler::ENGINE, field(offset_of!(RareCall, helper)));
        if collects {
            self.safepoint(Passed::InMemory(0));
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
            return self.call_rare(helper, &arguments);
        }
        self.charge_helper(helper);
        let observe = |l: &mut Self| {
            let arguments = [Assembler::ENGINE].into_iter().chain(arguments.iter().copied());
            l.m.call(MachineType::Word, Callee::Address(helper.observer()), arguments)
        };
        self.detour(Activity::Helpers, observe, |l| l.call_c(Callee::Address(helper.address()), &arguments, list.len()))
    }

    pub(super) fn leaf(&mut self, leaf: &'static Leaf, inputs: &[NodeId]) -> Temp {
        let arguments = [0, 1, 2].map(|nth| self.tagged(inputs[nth]));
        let address = leaf.call as usize;
        self.charge(Work::LeafCall, 1);
        self.detour_to_leaf(address, &arguments, |l| {
            if l.env.metering.is_none() {
                return l.call_c(Callee::Address(address), &arguments, 0);
            }
            let [this, first, second] = arguments;
            let leaf = l.m.word(std::ptr::from_ref(leaf) as u64);
            l.call_c(Callee::Address(call_metered_leaf as *const () as usize), &[this, first, second, leaf], 0)
        })
    }

    fn call_in_registers(&mut self, inputs: &[NodeId]) -> Temp {
        // An adaptor may need the room.
        self.reserve_outgoing(REGISTER_ARGUMENTS);
        let [callee, this, new_target, data, first, second, third] = std::array::from_fn(|nth| match inputs.get(nth) {
            Some(&input) => self.tagged(input),
            None => self.m.word(Value::UNDEFINED.bits()),
        });
        let entry = Callee::Field(data, FunctionData::REGISTER_ENTRY_OFFSET as i32);
        self.safepoint(Passed::InRegisters(inputs.len() - FIXED_INPUTS));
        self.m.call(MachineType::Word, entry, [first, callee, this, second, third, new_target])
    }

    pub(super) fn call(&mut self, id: NodeId) -> Temp {
        let inputs = &self.graph[id].inputs;
        if self.graph[id].op == Op::Call && inputs.len() - FIXED_INPUTS <= REGISTER_ARGUMENTS {
            return self.call_in_registers(inputs);
        }
        let ([start, count], argument_words) = if let Op::CallForwarding { skipped } = self.graph[id].op {
            let start = self.raw(inputs[FIXED_INPUTS]);
            let start =
                if skipped == 0 { start } else { self.m.with_constant(BinaryOp::Add, start, 8 * i64::from(skipped)) };
            let count = self.int(inputs[FIXED_INPUTS + 1]);
            let count = self.m.unary(UnaryOp::ZeroExtend, count);
            ([start, count], 0)
        } else {
            (self.pass_in_memory(&inputs[FIXED_INPUTS..]), inputs.len() - FIXED_INPUTS)
        };
        let new_target = self.tagged(inputs[2]);
        let callee = self.tagged(inputs[0]);
        let this = self.tagged(inputs[1]);
        let data = self.tagged(inputs[3]);
        let entry = Callee::Field(data, FunctionData::ENTRY_OFFSET as i32);
        self.call_c(entry, &[callee, this, start, count, new_target], argument_words)
    }
}
