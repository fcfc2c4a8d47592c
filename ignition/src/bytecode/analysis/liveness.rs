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

impl Entry {
    fn new(start: usize, accumulator: bool) -> Entry {
        Entry((start as u32) << 1 | u32::from(accumulator))
    }
}

pub struct Liveness {
    /// For each byte that starts a bytecode, its index in `entries`.
    indices: Vec<u32>,
    /// Before and after.
    entries: Vec<[Entry; 2]>,
    pool: Vec<u64>,
    words: usize,
}

struct State {
    registers: RegisterSet,
    accumulator: bool,
}

/// What is known of a bytecode that is jumped to.
struct Target {
    offset: BytecodeOffset,
    live: Entry,
    is_header: bool,
}

/// In order.
fn find_targets(code: &Bytecode, instrs: &[(BytecodeOffset, Instr, BytecodeOffset)]) -> Vec<Target> {
    let mut offsets: Vec<_> = code.handlers.iter().map(|handler| handler.target).collect();
    instrs.iter().for_each(|&(_, instr, _)| offsets.extend(code.targets(instr)));
    offsets.sort_unstable();
    offsets.dedup();
    offsets.into_iter().map(|offset| Target { offset, live: Entry::default(), is_header: false }).collect()
}

impl Liveness {
    pub fn of(code: &Bytecode) -> Liveness {
        Liveness::new(code, &code.decode_all())
    }

    pub(super) fn new(code: &Bytecode, instrs: &[(BytecodeOffset, Instr, BytecodeOffset)]) -> Liveness {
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
        let mut targets = find_targets(code, instrs);
        let slot = |targets: &[Target], offset| targets.partition_point(|target| target.offset < offset);
        let mut stale = true;
        while std::mem::take(&mut stale) {
            liveness.restart_pool(&mut targets);
            let mut pending_targets = targets.len();
            for (index, &(offset, instr, _)) in instrs.iter().enumerate().rev() {
                let opcode = instr.opcode();
                if !opcode.falls_through() {
                    state.registers.0.fill(0);
                    state.accumulator = false;
                }
                for target in code.targets(instr) {
                    let slot = slot(&targets, target);
                    targets[slot].is_header |= target <= offset;
                    let there = liveness.load(targets[slot].live);
                    state.registers.insert_all(&there.registers);
                    state.accumulator |= there.accumulator;
                }
                let handler = opcode.can_throw().then(|| code.handler_at(offset)).flatten();
                let for_handler = handler.map(|handler| targets[slot(&targets, handler)].live);
                for_handler.inspect(|&entry| state.registers.insert_all(&liveness.load(entry).registers));
                let after = liveness.store(&state);

                instr.written_register().inspect(|&register| state.registers.remove(register));
                instr.for_each_read(|register| state.registers.insert(register));
                for_handler.inspect(|&entry| state.registers.insert_all(&liveness.load(entry).registers));
                state.accumulator = opcode.reads_accumulator() || state.accumulator && !opcode.writes_accumulator();
                let before = liveness.store(&state);
                liveness.entries[index] = [before, after];

                if let Some(target) = targets[..pending_targets].last_mut().filter(|target| target.offset == offset) {
                    pending_targets -= 1;
                    stale |= target.is_header && liveness.load(target.live) != liveness.load(before);
                    target.live = before;
                }
            }
        }
        liveness
    }

    /// Keeps only what the next sweep reads before it writes: the empty set, which comes first, and the loops' headers.
    fn restart_pool(&mut self, targets: &mut [Target]) {
        let mut pool = vec![0; self.words];
        for target in targets {
            if target.is_header {
                let live = self.load(target.live);
                target.live = Entry::new(pool.len(), live.accumulator);
                pool.extend_from_slice(live.registers.0);
            } else {
                target.live = Entry::default();
            }
        }
        self.pool = pool;
    }

    #[inline]
    fn store(&mut self, state: &State) -> Entry {
        // Sets are a word or two, too short to be worth a call of `memcmp`.
        if !self.pool[self.pool.len() - self.words..].iter().eq(&state.registers.0) {
            self.pool.extend_from_slice(&state.registers.0);
        }
        Entry::new(self.pool.len() - self.words, state.accumulator)
    }

    #[inline]
    fn load(&self, Entry(bits): Entry) -> Live<'_> {
        Live { registers: RegisterSet(&self.pool[(bits >> 1) as usize..][..self.words]), accumulator: bits & 1 != 0 }
    }

    #[inline]
    fn get(&self, offset: BytecodeOffset, side: usize) -> Live<'_> {
        self.load(self.entries[self.indices[offset.index()] as usize][side])
    }

    /// What is live before the bytecode at `offset`.
    #[inline]
    pub fn live_in(&self, offset: BytecodeOffset) -> Live<'_> {
        self.get(offset, 0)
    }

    /// What is live after the bytecode at `offset`, on any of its ways out.
    #[inline]
    pub fn live_out(&self, offset: BytecodeOffset) -> Live<'_> {
        self.get(offset, 1)
    }
}
