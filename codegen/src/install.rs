//! Putting machine code in the code space.

use upshift_gc::{CodeBlock, CodeSpace};

use crate::target::MachineCode;

/// Returns `None` if the space is full, or the operating system refuses to make it writable.
pub fn install(space: &CodeSpace, code: &MachineCode) -> Option<CodeBlock> {
    let mut block = space.allocate(code.bytes.len())?;
    block.write(|bytes| bytes.copy_from_slice(&code.bytes)).ok()?;
    Some(block)
}
