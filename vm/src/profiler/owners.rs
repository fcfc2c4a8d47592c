//! From the addresses in a sample to functions.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::SubjectId;
use super::capture::{RawFrame, RawSample};
use crate::NativeFrame;

pub(super) enum Owner {
    Function(SubjectId),
    Code(NativeCode),
    Other,
}

/// A copy of what a `Code` knows of its positions, which outlives it.
pub(super) struct NativeCode {
    pub addresses: Range<usize>,
    pub function: SubjectId,
    /// Each position's function, and the position of the call at which that was inlined.
    pub positions: Box<[(SubjectId, Option<u32>)]>,
    /// Ranges of offsets in the machine code, in order, each with its position.
    pub locations: Box<[(Range<u32>, u32)]>,
    /// The position of each safepoint.
    pub safepoints: Box<[u32]>,
}

#[derive(Default)]
pub(super) struct Owners {
    by_address: FxHashMap<usize, Owner>,
    /// The address of each `Code`, by that of its machine code. No two overlap.
    by_start: BTreeMap<usize, usize>,
}

impl NativeCode {
    fn position_at(&self, address: usize) -> Option<u32> {
        let offset = (address - self.addresses.start) as u32;
        let (range, position) = self.locations.get(self.locations.partition_point(|(range, _)| range.end <= offset))?;
        range.contains(&offset).then_some(*position)
    }

    /// Where a frame is that waits for a call. A call that cannot collect notes no safepoint.
    fn position_of_call(&self, frame: &RawFrame) -> Option<u32> {
        let last_byte_of_call = frame.below.wrapping_sub(1);
        if self.addresses.contains(&last_byte_of_call) {
            return self.position_at(last_byte_of_call);
        }
        self.safepoints.get(NativeFrame::safepoint_of(frame.position) as usize).copied()
    }

    fn push_functions(&self, position: Option<u32>, stack: &mut Vec<SubjectId>) {
        let at = |position: Option<u32>| self.positions.get(position? as usize);
        match at(position) {
            Some(innermost) => {
                stack.extend(std::iter::successors(Some(innermost), |inner| at(inner.1)).map(|outer| outer.0));
            }
            None => stack.push(self.function),
        }
    }
}

impl Owners {
    pub fn insert(&mut self, address: usize, owner: Owner) {
        if let Owner::Code(code) = &owner {
            self.by_start.extract_if(code.addresses.clone(), |_, _| true).for_each(drop);
            self.by_start.insert(code.addresses.start, address);
        }
        self.by_address.insert(address, owner);
    }

    /// The code that holds an instruction, and the address of its `Code`.
    fn code_at(&self, instruction: usize) -> Option<(usize, &NativeCode)> {
        let (_, &address) = self.by_start.range(..=instruction).next_back()?;
        let Owner::Code(code) = self.by_address.get(&address)? else { return None };
        code.addresses.contains(&instruction).then_some((address, code))
    }

    /// The functions that were running, innermost first.
    pub fn resolve(&self, sample: &RawSample) -> Vec<SubjectId> {
        let mut stack = Vec::new();
        let mut frames = sample.frames.iter().peekable();
        if let Some((address, code)) = self.code_at(sample.program_counter) {
            code.push_functions(code.position_at(sample.program_counter), &mut stack);
            // On its way in or out, code has no frame.
            frames.next_if(|frame| frame.owner == address);
        }
        for frame in frames {
            match self.by_address.get(&frame.owner) {
                Some(Owner::Function(subject)) => stack.push(*subject),
                Some(Owner::Code(code)) => code.push_functions(code.position_of_call(frame), &mut stack),
                Some(Owner::Other) | None => {}
            }
        }
        stack
    }
}
