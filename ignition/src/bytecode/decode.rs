//! Safe decoding, for everything but the dispatch loop.

use super::{BytecodeOffset, Instr, Opcode};

/// The bytecode at `offset`, and the offset of the next one. A prefix is folded into the bytecode that it widens.
pub fn decode_at(bytes: &[u8], offset: BytecodeOffset) -> (Instr, BytecodeOffset) {
    let (start, width) = match Opcode::ALL[usize::from(bytes[offset.index()])] {
        Opcode::Wide => (offset.index() + 1, 2),
        Opcode::ExtraWide => (offset.index() + 1, 4),
        _ => (offset.index(), 1),
    };
    let instr = Instr::decode(bytes, start, width);
    (instr, BytecodeOffset((start + instr.opcode().size(width)) as u32))
}

/// Iterates over (offset, bytecode, next offset).
#[derive(Clone)]
pub struct Decoder<'a> {
    bytes: &'a [u8],
    offset: BytecodeOffset,
}

impl<'a> Decoder<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Decoder::starting_at(bytes, BytecodeOffset(0))
    }

    pub fn starting_at(bytes: &'a [u8], offset: BytecodeOffset) -> Self {
        Decoder { bytes, offset }
    }
}

impl Iterator for Decoder<'_> {
    type Item = (BytecodeOffset, Instr, BytecodeOffset);

    fn next(&mut self) -> Option<Self::Item> {
        let offset = self.offset;
        (offset.index() < self.bytes.len()).then(|| {
            let (instr, next) = decode_at(self.bytes, offset);
            self.offset = next;
            (offset, instr, next)
        })
    }
}
