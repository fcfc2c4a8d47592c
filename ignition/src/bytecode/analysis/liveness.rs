//! Which registers hold a value that may yet be read, before and after each bytecode.
//!
//! What a handler needs is live both before and after every bytecode that can throw to it, since a lazy
//! deoptimization leaves from the state after a call and may then have an exception to deliver.
//!
//! Backward sweeps run until the sets at the jump targets stand still. Neighbouring bytecodes mostly have the same
//! registers live, so they share one copy of the set.

use super::RegisterSet;
use crate::bytecode::{Bytecode, BytecodeOffset, Instr};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Live<'a> {
    pub registers: RegisterSet<&'a [u64]>,
    pub accumulator: bool,
}

/// Where a set starts in the pool, shifted left to make room for the accumulator's bit.
#[derive(Clone, Copy, Default)]
struct Entry(u32);

pub struct Liveness {
    /// For each byte that starts a bytecode, its index in `entries`.
    indices: Vec<u32>,
    /// Before and after.
    entries: Vec<[Entry; 2]>,
    pool: Vec<u64>,
    words: usize,
}

#[derive(Clone, PartialEq)]
struct State {
    registers: RegisterSet,
    accumulator: bool,
}

impl Liveness {
    pub fn of(code: &Bytecode) -> Liveness {
        Liveness::new(code, &code.iter().collect::<Vec<_>>())
    }

    pub(super) fn new(code: &Bytecode, instrs: &[(BytecodeOffset, Instr, BytecodeOffset)]) -> Liveness {
        let mut targets: Vec<_> = instrs.iter().flat_map(|&(_, instr, _)| code.targets(instr)).collect();
        targets.extend(code.handlers.iter().map(|handler| handler.target));
        targets.sort_unstable();
        targets.dedup();
        let mut state = State { registers: RegisterSet::empty(code.register_count), accumulator: false };
        let mut liveness = Liveness {
            indices: vec![0; code.bytes.len()],
            entries: vec![Default::default(); instrs.len()],
            pool: Vec::new(),
            words: state.registers.0.len(),
        };
        for (index, &(offset, ..)) in instrs.iter().enumerate() {
            liveness.indices[offset.index()] = index as u32;
        }
        let mut at_targets = vec![state.clone(); targets.len()];
        let slot = |target| targets.partition_point(|&other| other < target);
        let mut is_header = vec![false; targets.len()];
        let mut stale = true;
        while std::mem::take(&mut stale) {
            liveness.pool.clear();
            let mut pending_targets = targets.len();
            for (index, &(offset, instr, _)) in instrs.iter().enumerate().rev() {
                let opcode = instr.opcode();
                if !opcode.falls_through() {
                    state.registers.0.fill(0);
                    state.accumulator = false;
                }
                for target in code.targets(instr) {
                    is_header[slot(target)] |= target <= offset;
                    let there = &at_targets[slot(target)];
                    state.registers.insert_all(&there.registers);
                    state.accumulator |= there.accumulator;
                }
                let handler = opcode.can_throw().then(|| code.handler_at(offset)).flatten();
                let for_handler = handler.map(|handler| &at_targets[slot(handler)].registers);
                for_handler.inspect(|registers| state.registers.insert_all(registers));
                let after = liveness.store(&state);

                instr.written_register().inspect(|&register| state.registers.remove(register));
                instr.for_each_read(|register| state.registers.insert(register));
                for_handler.inspect(|registers| state.registers.insert_all(registers));
                state.accumulator = opcode.reads_accumulator() || state.accumulator && !opcode.writes_accumulator();
                liveness.entries[index] = [liveness.store(&state), after];

                if targets[..pending_targets].last() == Some(&offset) {
                    pending_targets -= 1;
                    if at_targets[pending_targets] != state {
                        at_targets[pending_targets] = state.clone();
                        stale |= is_header[pending_targets];
                    }
                }
            }
        }
        liveness
    }

    fn store(&mut self, state: &State) -> Entry {
        if !self.pool.ends_with(&state.registers.0) {
            self.pool.extend_from_slice(&state.registers.0);
        }
        Entry(((self.pool.len() - self.words) as u32) << 1 | u32::from(state.accumulator))
    }

    #[inline]
    fn get(&self, offset: BytecodeOffset, side: usize) -> Live<'_> {
        let Entry(bits) = self.entries[self.indices[offset.index()] as usize][side];
        Live { registers: RegisterSet(&self.pool[(bits >> 1) as usize..][..self.words]), accumulator: bits & 1 != 0 }
    }

    /// What is live before the bytecode at `offset`.
    pub fn live_in(&self, offset: BytecodeOffset) -> Live<'_> {
        self.get(offset, 0)
    }

    /// What is live after the bytecode at `offset`, on any of its ways out.
    #[inline]
    pub fn live_out(&self, offset: BytecodeOffset) -> Live<'_> {
        self.get(offset, 1)
    }
}
