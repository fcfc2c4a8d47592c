//! Encoded bytecode, with the tables that describe its control flow and its source positions.

use super::{BytecodeOffset, Decoder, Instr};

/// The encoded bytecodes of one function.
///
/// Loops nest properly. Each is contiguous from its header to its one `JumpLoop`, is entered only at the header,
/// and shares that header with no other loop. A handler lies after everything that it covers.
#[derive(Clone, Debug, Default)]
pub struct Bytecode {
    pub bytes: Box<[u8]>,
    /// The size of the frame, from `r0` on.
    pub register_count: u32,
    pub jump_tables: Box<[JumpTable]>,
    /// Sorted and disjoint: each range has its innermost handler.
    pub handlers: Box<[Handler]>,
    /// Sorted. A bytecode belongs to the source position of the last entry that is not after it.
    pub positions: Box<[(BytecodeOffset, u32)]>,
}

/// The targets of a `Switch` for the cases `first`, `first + 1` and so on. Other values fall through.
#[derive(Clone, Debug)]
pub struct JumpTable<T = BytecodeOffset> {
    pub first: i32,
    pub targets: Box<[T]>,
}

impl JumpTable {
    #[inline]
    pub fn target(&self, case: i32) -> Option<BytecodeOffset> {
        self.targets.get(case.wrapping_sub(self.first) as u32 as usize).copied()
    }
}

/// An exception from `start..end` goes to `target`, in the accumulator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handler {
    pub start: BytecodeOffset,
    pub end: BytecodeOffset,
    pub target: BytecodeOffset,
}

impl Bytecode {
    pub fn iter(&self) -> Decoder<'_> {
        Decoder::new(&self.bytes)
    }

    pub(super) fn decode_all(&self) -> Vec<(BytecodeOffset, Instr, BytecodeOffset)> {
        // Few functions average less than two bytes a bytecode.
        let mut instrs = Vec::with_capacity(self.bytes.len() / 2);
        instrs.extend(self.iter());
        instrs
    }

    /// The handler for the bytecode that the byte at `offset` is part of.
    pub fn handler_at(&self, offset: BytecodeOffset) -> Option<BytecodeOffset> {
        let handler = self.handlers.get(self.handlers.partition_point(|handler| handler.end <= offset))?;
        (handler.start <= offset).then_some(handler.target)
    }

    /// The source position of the bytecode that the byte at `offset` is part of.
    pub fn position_at(&self, offset: BytecodeOffset) -> u32 {
        let after = self.positions.partition_point(|&(start, _)| start <= offset);
        self.positions[..after].last().map_or(0, |&(_, position)| position)
    }

    /// Everywhere that `instr` may jump to.
    #[inline]
    pub fn targets(&self, instr: Instr) -> impl Iterator<Item = BytecodeOffset> {
        let table: &[BytecodeOffset] = match instr {
            Instr::Switch { table, .. } => &self.jump_tables[table.index()].targets,
            _ => &[],
        };
        instr.target().into_iter().chain(table.iter().copied())
    }
}
