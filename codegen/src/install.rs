//! Putting machine code in the code space.
//!
//! `cranelift-jit` frees only whole modules, so a function that has relocations is linked by a module of its own, which borrows a
//! block of the code space and is then thrown away.

use crate::libcalls;
use crate::target::{MachineCode, Target};
use cranelift_codegen::ir::Signature;
use cranelift_jit::{BranchProtection, JITBuilder, JITMemoryKind, JITMemoryProvider, JITModule};
use cranelift_module::{Module, ModuleRelocTarget, ModuleResult};
use std::io;
use std::ops::Range;
use upshift_gc::{CodeBlock, CodeSpace};

/// Returns `None` if the space is full, or the operating system refuses to make it writable.
pub fn install(target: &Target, space: &CodeSpace, code: &MachineCode) -> Option<CodeBlock> {
    let mut block = space.allocate(code.bytes.len())?;
    block.write(|bytes| link(target, code, bytes)).ok()?.then_some(block)
}

fn link(target: &Target, code: &MachineCode, destination: &mut [u8]) -> bool {
    if code.relocations.is_empty() {
        destination.copy_from_slice(&code.bytes);
        return true;
    }
    let mut builder = JITBuilder::with_isa(target.isa.clone(), Box::new(|call| call.to_string()));
    for relocation in &code.relocations {
        if let ModuleRelocTarget::LibCall(call) = relocation.name {
            builder.symbols(libcalls::address(call).map(|address| (call.to_string(), address)));
        }
    }
    let Range { start, end } = destination.as_mut_ptr_range();
    builder.memory_provider(Box::new(Loan(start as usize..end as usize)));
    let mut module = JITModule::new(builder);
    // Nothing calls the function through the module, so its signature does not matter here.
    module.declare_anonymous_function(&Signature::new(target.c_call_conv())).is_ok_and(|id| {
        module.define_function_bytes(id, CodeSpace::ALIGNMENT as u64, &code.bytes, &code.relocations).is_ok()
            && module.finalize_definitions().is_ok()
    })
}

/// Writable memory for one function. The code space sees to protection and to the instruction cache.
struct Loan(Range<usize>);

impl JITMemoryProvider for Loan {
    fn allocate(&mut self, size: usize, align: u64, _: JITMemoryKind) -> io::Result<*mut u8> {
        let range = std::mem::take(&mut self.0);
        if size <= range.len() && range.start.is_multiple_of(align as usize) {
            Ok(range.start as *mut u8)
        } else {
            Err(io::ErrorKind::OutOfMemory.into())
        }
    }

    unsafe fn free_memory(&mut self) {}

    fn finalize(&mut self, _: BranchProtection) -> ModuleResult<()> {
        Ok(())
    }
}
