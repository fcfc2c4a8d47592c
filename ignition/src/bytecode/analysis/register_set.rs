//! A set of registers.

use crate::bytecode::Reg;

/// One bit for each register of a frame, in words that it owns or borrows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterSet<W = Box<[u64]>>(pub(super) W);

impl<W: AsRef<[u64]>> RegisterSet<W> {
    #[inline]
    pub fn contains(&self, register: Reg) -> bool {
        self.0.as_ref()[register.index() / 64] >> (register.0 % 64) & 1 != 0
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.0.as_ref().iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The members, in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = Reg> {
        self.0
            .as_ref()
            .iter()
            .enumerate()
            .flat_map(|(index, &word)| upshift_gc::set_bits(word).map(move |bit| Reg((index * 64 + bit) as u32)))
    }
}

impl RegisterSet {
    pub(super) fn empty(register_count: u32) -> Self {
        RegisterSet(vec![0; register_count.div_ceil(64) as usize].into())
    }

    pub(super) fn insert(&mut self, register: Reg) {
        self.0[register.index() / 64] |= 1 << (register.0 % 64);
    }

    pub(super) fn remove(&mut self, register: Reg) {
        self.0[register.index() / 64] &= !(1 << (register.0 % 64));
    }

    pub(super) fn insert_all(&mut self, other: &RegisterSet<impl AsRef<[u64]>>) {
        self.0.iter_mut().zip(other.0.as_ref()).for_each(|(word, other)| *word |= other);
    }
}
