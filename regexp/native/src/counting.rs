//! Code that counts the instructions that it runs.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Function, InstBuilder, MemFlagsData, Opcode};

/// Branches weigh more than the rest, since the text decides them and the processor often guesses wrong.
fn weight(opcode: Opcode) -> i64 {
    match opcode {
        Opcode::Iconst | Opcode::Jump => 0,
        Opcode::Brif => 2,
        Opcode::BrTable => 12,
        _ => 1,
    }
}

/// Has each block add its instructions to the word at `address`.
pub fn count_instructions(function: &mut Function, address: usize) {
    let mut cursor = FuncCursor::new(function);
    while let Some(block) = cursor.next_block() {
        let function = &*cursor.func;
        let weights: i64 =
            function.layout.block_insts(block).map(|inst| weight(function.dfg.insts[inst].opcode())).sum();
        if weights == 0 {
            continue;
        }
        cursor.goto_first_inst(block);
        let address = cursor.ins().iconst(I64, address as i64);
        let before = cursor.ins().load(I64, MemFlagsData::trusted(), address, 0);
        let after = cursor.ins().iadd_imm_s(before, weights);
        cursor.ins().store(MemFlagsData::trusted(), after, address, 0);
    }
}
