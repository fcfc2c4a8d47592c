//! A model of the processor's front end: its caches for code, and its branch predictors.
//!
//! The same instructions take several times as long in a large program as in a small loop, since they have to be fetched
//! and their branches are not foreseen. The model sees only the order in which pieces of code run, and numbers that the
//! engine has given them. So it says the same wherever they lie. Its sizes are those of a server of about 2023.

use std::cell::Cell;

use crate::FunctionId;

pub(super) const LINE_BYTES: u32 = 64;
/// The capacity of each cache, in lines.
const CACHE_LINES: [u64; 2] = [512, 3072];
const BRANCH_ENTRIES: usize = 8192;
const DISPATCH_ENTRIES: usize = 2048;
/// The history loses this many bits with each choice, so it reaches back over 16.
const HISTORY_SHIFT: u32 = 4;
/// So much bytecode is fetched at a time. With its feedback it fills `LINES_PER_BYTECODE_LINE`.
const BYTECODE_LINE_BYTES: u32 = 32;
const LINES_PER_BYTECODE_LINE: u64 = 3;
const BYTECODE_STAMPS: usize = 1 << 17;

fn spread(number: u64) -> u64 {
    number.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// How many lines a cache had taken in when it took in one piece of code.
#[derive(Clone, Default)]
pub(super) struct Stamp(Cell<u64>);

/// First in, first out: a piece is in it until its capacity has come in after that piece.
struct Cache {
    capacity: u64,
    taken_in: Cell<u64>,
}

impl Cache {
    fn new(capacity: u64) -> Cache {
        Cache { capacity, taken_in: Cell::new(capacity + 1) }
    }

    /// Takes the piece in, if it is not there.
    #[inline(always)]
    fn misses(&self, stamp: &Stamp, lines: u64) -> bool {
        let is_absent = self.taken_in.get() - stamp.0.get() > self.capacity;
        if is_absent {
            stamp.0.set(self.taken_in.get());
            self.taken_in.update(|total| total + lines);
        }
        is_absent
    }
}

#[derive(Clone, Copy, Default)]
struct Prediction {
    tag: u16,
    /// It was right the last time, and so outlasts one miss.
    is_sure: bool,
    target: u32,
}

/// After TAGE: a table by the branch alone, and one by the branch and the history, for those that the first got wrong.
struct Predictor<const ENTRIES: usize> {
    by_branch: Box<[Cell<Prediction>; ENTRIES]>,
    by_history: Box<[Cell<Prediction>; ENTRIES]>,
    history: Cell<u64>,
}

impl<const ENTRIES: usize> Predictor<ENTRIES> {
    fn new() -> Self {
        let table = || vec![Cell::default(); ENTRIES].try_into().ok().expect("it has that length");
        Predictor { by_branch: table(), by_history: table(), history: Cell::new(0) }
    }

    /// The place for `key`, and the tag that says that it is taken by that key.
    #[inline(always)]
    fn entry(table: &[Cell<Prediction>; ENTRIES], key: u64) -> (&Cell<Prediction>, u16) {
        let hash = spread(key ^ key >> 32);
        (&table[(hash >> 48) as usize % ENTRIES], (hash >> 32) as u16)
    }

    /// Learns that `branch` went to `target`.
    #[inline(always)]
    fn misses(&self, branch: u32, target: u32) -> bool {
        let history = self.history.get();
        self.history.set(history << HISTORY_SHIFT ^ spread(target.into()) >> 56);
        let (special, special_tag) = Self::entry(&self.by_history, history ^ u64::from(branch) << 20);
        let is_special = special.get().tag == special_tag;
        let (entry, tag) =
            if is_special { (special, special_tag) } else { Self::entry(&self.by_branch, branch.into()) };
        let old = entry.get();
        let is_known = old.tag == tag;
        if is_known && old.target == target {
            entry.set(Prediction { is_sure: true, ..old });
            return false;
        }
        entry.set(Prediction {
            tag,
            is_sure: false,
            target: if is_known && old.is_sure { old.target } else { target },
        });
        if is_known && !is_special {
            special.set(Prediction { tag: special_tag, is_sure: false, target });
        }
        true
    }
}

pub(super) struct Processor {
    caches: [Cache; CACHE_LINES.len()],
    branches: Predictor<BRANCH_ENTRIES>,
    dispatches: Predictor<DISPATCH_ENTRIES>,
    last_opcode: Cell<u8>,
    /// By a hash of the function and the line.
    bytecode_stamps: Box<[Stamp]>,
}

pub(super) type Stamps = [Stamp; CACHE_LINES.len()];

impl Processor {
    pub fn new() -> Processor {
        Processor {
            caches: CACHE_LINES.map(Cache::new),
            branches: Predictor::new(),
            dispatches: Predictor::new(),
            last_opcode: Cell::new(0),
            bytecode_stamps: vec![Stamp::default(); BYTECODE_STAMPS].into(),
        }
    }

    /// Fetches a piece of native code, and returns how many caches lacked it.
    #[inline(always)]
    pub fn fetch(&self, stamps: &Stamps, lines: u64) -> usize {
        self.caches.iter().zip(stamps).take_while(|(cache, stamp)| cache.misses(stamp, lines)).count()
    }

    #[inline(always)]
    pub fn mispredicts_branch(&self, branch: u32, target: u32) -> bool {
        self.branches.misses(branch, target)
    }

    /// Each handler ends in a jump of its own to the next.
    #[inline(always)]
    pub fn mispredicts_dispatch(&self, opcode: u8) -> bool {
        self.dispatches.misses(self.last_opcode.replace(opcode).into(), opcode.into())
    }

    /// Bytecode is data, but its handlers are code. One cache stands for both.
    #[inline(always)]
    pub fn lacks_bytecode(&self, function: FunctionId, offset: u32) -> bool {
        let line = (spread(function.0.into()) >> 40) as usize + (offset / BYTECODE_LINE_BYTES) as usize;
        let [first, _] = &self.caches;
        first.misses(&self.bytecode_stamps[line % BYTECODE_STAMPS], LINES_PER_BYTECODE_LINE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_is_fetched_again_only_from_the_caches_that_it_overflows() {
        for (pieces, misses) in [(100, 0), (1000, 1), (5000, 2)] {
            let processor = Processor::new();
            let code = vec![Stamps::default(); pieces];
            assert!(code.iter().all(|piece| processor.fetch(piece, 1) == 2));
            assert!(code.iter().all(|piece| processor.fetch(piece, 1) == misses), "{pieces}");
        }
    }

    #[test]
    fn a_pattern_is_learned_and_chance_is_not() {
        let misses = |outcome: fn(u64) -> bool| {
            let processor = Processor::new();
            (0..10_000).filter(|&turn| processor.mispredicts_branch(1, 2 + u32::from(outcome(turn)))).count()
        };
        assert!(misses(|turn| turn % 5 == 0) < 50);
        assert!(misses(|turn| spread(spread(turn) ^ spread(turn) >> 29) >> 63 == 0) > 4000);
    }
}
