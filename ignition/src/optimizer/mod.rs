//! The bytecode optimizers. Each rewrites a [`Listing`] in linear time, and any of them may be switched off.

mod dead_code;
mod peephole;
mod registers;

use crate::bytecode::Listing;

pub struct Pass {
    /// As `--list-passes` and `--disable-pass` spell it.
    pub name: &'static str,
    pub description: &'static str,
    run: fn(&mut Listing),
}

/// In the order in which they run.
pub const PASSES: &[Pass] = &[
    Pass { name: "bytecode-peephole", description: "shortens and removes jumps", run: peephole::run },
    Pass { name: "bytecode-dead-code", description: "removes bytecodes that nothing reaches", run: dead_code::run },
    Pass { name: "bytecode-registers", description: "removes needless loads, stores and moves", run: registers::run },
];

/// Which of [`PASSES`] run. By default, all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PassSet {
    disabled: u32,
}

impl PassSet {
    /// The passes whose names `is_enabled` accepts.
    pub fn matching(mut is_enabled: impl FnMut(&str) -> bool) -> PassSet {
        let disabled = PASSES.iter().enumerate().filter(|(_, pass)| !is_enabled(pass.name));
        PassSet { disabled: disabled.map(|(index, _)| 1 << index).sum() }
    }

    /// Returns how many bytecodes each pass has removed.
    pub fn run(self, listing: &mut Listing) -> [u32; PASSES.len()] {
        let mut removed = [0; PASSES.len()];
        let mut count = listing.instruction_count();
        for (index, pass) in PASSES.iter().enumerate() {
            if self.disabled >> index & 1 == 0 {
                (pass.run)(listing);
                let before = std::mem::replace(&mut count, listing.instruction_count());
                removed[index] = before.saturating_sub(count) as u32;
            }
        }
        removed
    }
}
