//! Calls that clobber no register.
//!
//! System V saves no float register across a call, so even a call in a cold block can make a hot loop spill. A call
//! with `CallConv::PreserveAll` costs its caller nothing but the argument registers, which it loads itself. These
//! trampolines have that convention: they save what the C convention clobbers, and call a C function.
//!
//! Cranelift allows the convention no results and no tail calls, and under `try_call` it preserves nothing.
//! Arguments go where C's go. Vector registers are saved to 128 bits, and the flags are not saved. Registers are
//! saved on the native stack, where the collector finds them, so the callee may collect.

use crate::target::{MachineCode, Target};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, Function, InstBuilder, MemFlagsData, Signature, UserFuncName};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};

/// A signature of 64-bit integers.
pub fn word_signature(call_conv: CallConv, params: usize, results: usize) -> Signature {
    let word = AbiParam::new(I64);
    Signature { params: vec![word; params], returns: vec![word; results], call_conv }
}

/// The signature with which to call a trampoline that takes `params` words.
pub fn preserve_all_signature(params: usize) -> Signature {
    word_signature(CallConv::PreserveAll, params, 0)
}

/// Calls `callee`, a C function of `params` words, and stores its result at the address that is passed after them.
pub fn preserve_all_trampoline(target: &Target, callee: usize, params: usize) -> MachineCode {
    let mut function = Function::with_name_signature(UserFuncName::default(), preserve_all_signature(params + 1));
    let mut context = FunctionBuilderContext::new();
    let mut b = FunctionBuilder::new(&mut function, &mut context);
    let entry = b.create_block();
    b.append_block_params_for_function_params(entry);
    b.switch_to_block(entry);
    let arguments = b.block_params(entry).to_vec();
    let signature = b.import_signature(word_signature(target.c_call_conv(), params, 1));
    let callee = b.ins().iconst(I64, callee as i64);
    let call = b.ins().call_indirect(signature, callee, &arguments[..params]);
    let result = b.inst_results(call)[0];
    b.ins().store(MemFlagsData::trusted(), result, arguments[params], 0);
    b.ins().return_(&[]);
    b.seal_all_blocks();
    b.finalize(target.frontend_config());
    target.compile(function, false).expect("a trampoline is valid")
}
