//! What the interpreter can tell a policy about one function's bytecode and feedback.

use std::ops::Range;

#[derive(Clone, Debug, Default)]
pub struct Survey {
    /// The offsets of each loop, from its header to its back edge.
    pub loops: Vec<Range<u32>>,
    pub sites: Sites,
}

/// How many sites of each kind a function has. The last three count among the first two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sites {
    pub calls: usize,
    pub properties: usize,
    /// Those that have never run.
    pub unreached: usize,
    /// The property accesses that tell several shapes apart.
    pub polymorphic: usize,
    /// Those that have seen too many shapes or keys, and the calls of several functions.
    pub megamorphic: usize,
}

impl Survey {
    /// How many loops lie around the bytecode at `offset`.
    pub fn loop_depth(&self, offset: u32) -> usize {
        self.loops.iter().filter(|range| range.contains(&offset)).count()
    }

    pub fn max_loop_depth(&self) -> usize {
        let mut loops = self.loops.clone();
        loops.sort_by_key(|range| range.start);
        let mut open_until = Vec::new();
        let mut deepest = 0;
        for range in loops {
            open_until.retain(|&end| end > range.start);
            open_until.push(range.end);
            deepest = deepest.max(open_until.len());
        }
        deepest
    }
}
