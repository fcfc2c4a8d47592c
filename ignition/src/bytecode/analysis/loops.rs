//! The tree of loops.

use super::RegisterSet;
use crate::bytecode::{Bytecode, BytecodeOffset, Instr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LoopId(pub u32);

#[derive(Clone, Debug)]
pub struct Loop {
    pub header: BytecodeOffset,
    /// The loop's `JumpLoop`.
    pub back_edge: BytecodeOffset,
    /// Just past the `JumpLoop`.
    pub end: BytecodeOffset,
    pub parent: Option<LoopId>,
    /// The registers written in it, inner loops included.
    pub assigned: RegisterSet,
}

impl Loop {
    pub fn contains(&self, offset: BytecodeOffset) -> bool {
        (self.header..self.end).contains(&offset)
    }
}

/// A function's loops in the order of their headers, so that each comes after its parent.
pub struct Loops(Vec<Loop>);

impl Loops {
    pub(super) fn new(code: &Bytecode, instrs: &[(BytecodeOffset, Instr, BytecodeOffset)]) -> Loops {
        let mut loops = Vec::new();
        for &(back_edge, instr, end) in instrs {
            if let Instr::JumpLoop { target: header } = instr {
                let assigned = RegisterSet::empty(code.register_count);
                loops.push(Loop { header, back_edge, end, parent: None, assigned });
            }
        }
        loops.sort_unstable_by_key(|found| found.header);

        let mut current = None::<LoopId>;
        let mut next = 0;
        for &(offset, instr, _) in instrs {
            if let Some(entered) = loops.get_mut(next).filter(|candidate| candidate.header == offset) {
                entered.parent = current.replace(LoopId(next as u32));
                next += 1;
            }
            let Some(id) = current else { continue };
            let (outer, [innermost, ..]) = loops.split_at_mut(id.0 as usize) else { continue };
            if let Some(register) = instr.written_register() {
                innermost.assigned.insert(register);
            }
            if offset == innermost.back_edge {
                current = innermost.parent;
                if let Some(parent) = current.map(|id| &mut outer[id.0 as usize]) {
                    parent.assigned.insert_all(&innermost.assigned);
                }
            }
        }
        Loops(loops)
    }

    pub fn all(&self) -> &[Loop] {
        &self.0
    }

    pub fn with_header(&self, header: BytecodeOffset) -> Option<LoopId> {
        self.0.binary_search_by_key(&header, |candidate| candidate.header).ok().map(|index| LoopId(index as u32))
    }

    /// The innermost loop around `offset`.
    pub fn around(&self, offset: BytecodeOffset) -> Option<LoopId> {
        let last_entered = self.0.partition_point(|candidate| candidate.header <= offset).checked_sub(1)?;
        std::iter::successors(Some(LoopId(last_entered as u32)), |&id| self[id].parent)
            .find(|&id| self[id].contains(offset))
    }
}

impl std::ops::Index<LoopId> for Loops {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.0[id.0 as usize]
    }
}
