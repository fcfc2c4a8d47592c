//! Calls of JavaScript functions and of helpers.

use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{AbiParam, InstBuilder, Signature, Value};
use upshift_codegen::{preserve_all_signature, word_signature};
use upshift_vm::FunctionData;

use super::Lowering;
use crate::helpers::Helper;
use crate::ir::{NodeId, Op};

impl Lowering<'_> {
    fn call_with(&mut self, signature: Signature, callee: Value, arguments: &[Value]) -> Option<Value> {
        let signature =
            *self.signatures.entry(signature).or_insert_with_key(|new| self.b.import_signature(new.clone()));
        let call = self.ins().call_indirect(signature, callee, arguments);
        self.b.inst_results(call).first().copied()
    }

    /// Calls a C function of the engine and words.
    pub(super) fn call_c(&mut self, callee: Value, arguments: &[Value]) -> Value {
        let arguments = [&[self.address(self.env.vm)], arguments].concat();
        let signature = word_signature(self.env.target.c_call_conv(), arguments.len(), 1);
        self.call_with(signature, callee, &arguments).expect("it has a result")
    }

    pub(super) fn call_helper(&mut self, helper: Helper, arguments: &[Value]) -> Value {
        let Some(&trampoline) = self.env.trampolines.get(&helper) else {
            let callee = self.address(helper.address());
            return self.call_c(callee, arguments);
        };
        let (vm, result, callee) = (self.address(self.env.vm), self.scratch_address(1), self.address(trampoline));
        self.call_with(preserve_all_signature(arguments.len() + 2), callee, &[&[vm], arguments, &[result]].concat());
        self.b.ins().stack_load(I64, I64, self.scratch, 0)
    }

    pub(super) fn call_float(&mut self, address: usize, arguments: &[Value]) -> Value {
        let (float, call_conv, callee) = (AbiParam::new(F64), self.env.target.c_call_conv(), self.address(address));
        let signature = Signature { params: vec![float; arguments.len()], returns: vec![float], call_conv };
        self.call_with(signature, callee, arguments).expect("it has a result")
    }

    /// Puts values on the stack, and returns their address and count.
    fn spill(&mut self, nodes: &[NodeId]) -> [Value; 2] {
        // Boxing calls no helper, so nothing else uses the scratch area meanwhile.
        for (index, &node) in nodes.iter().enumerate() {
            let value = self.tagged(node);
            self.store_scratch(value, index);
        }
        [self.scratch_address(nodes.len()), self.word(nodes.len() as u64)]
    }

    pub(super) fn helper(&mut self, id: NodeId, helper: Helper) -> Value {
        let (count, has_list) = helper.signature();
        let (single, list) = self.graph[id].inputs.split_at(count);
        let list = has_list.then(|| self.spill(list));
        let arguments: Vec<_> =
            single.iter().map(|&input| self.tagged(input)).chain(list.into_iter().flatten()).collect();
        if self.graph[id].op.is_call() {
            self.note_position(id);
        }
        self.call_helper(helper, &arguments)
    }

    pub(super) fn call(&mut self, id: NodeId) -> Value {
        let inputs = &self.graph[id].inputs;
        let ([start, count], new_target) = match self.graph[id].op {
            Op::CallForwarding => {
                let count = self.int(inputs[4]);
                (
                    [self.tagged(inputs[3]), self.ins().uextend(I64, count)],
                    self.word(upshift_vm::Value::UNDEFINED.bits()),
                )
            }
            _ => (self.spill(&inputs[4..]), self.tagged(inputs[3])),
        };
        self.note_position(id);
        let [data, callee, this] = [0, 1, 2].map(|nth| self.tagged(inputs[nth]));
        let entry = self.load_word(data, FunctionData::ENTRY_OFFSET);
        self.call_c(entry, &[callee, this, start, count, new_target])
    }
}
