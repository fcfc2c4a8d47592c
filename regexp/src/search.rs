//! Finding the positions at which a match is worth attempting: by lengths, anchors and the [`Window`].
//!
//! The scans here are the interpreter's. Native code makes its own from the same facts.

use memchr::memmem::Finder;

use crate::analysis::{Facts, SLOT_COUNT, Slots, WIDE_SLOT};
use crate::charset::commonness;
use crate::program::{Instruction, Program};
use crate::text::{Text, Unit};
use crate::tree::{ClassId, UNBOUNDED};
use crate::window::{MAX_WINDOW, Window};

/// On less input than this, setting up `memmem` or `memchr` costs more than it saves.
const MIN_VECTOR_SCAN: usize = 16;

#[derive(Debug)]
pub struct Search {
    pub min_length: usize,
    pub anchored_start: bool,
    /// If every match ends at the end of the input, the longest that one can be.
    pub max_distance_to_end: usize,
    pub window: Window,
    /// Bit `n` of an entry is set if the slot cannot be at offset `n` of a match.
    mismatches: [u8; SLOT_COUNT],
    /// An offset in the window that has at most three possible units, all likely to be rare.
    rare: Option<(usize, [u8; 3])>,
    /// The literal that every match starts with.
    prefix: Option<Box<Finder<'static>>>,
    /// The class of the unbounded run that every match starts with. If an attempt fails, a later start in the
    /// same run could only end the run at places that have been tried.
    pub leading_run: Option<ClassId>,
}

impl Search {
    pub(crate) fn plan(program: &Program, facts: &Facts) -> Search {
        let mut offsets = [Slots::NONE; MAX_WINDOW];
        let window = Window::of(program, |at, ranges| offsets[at] = offsets[at] | Slots::of_ranges(ranges));
        let offsets = &offsets[..window.width];
        let mut mismatches = [((1u32 << window.width) - 1) as u8; SLOT_COUNT];
        for (offset, slots) in offsets.iter().enumerate() {
            slots.iter().for_each(|slot| mismatches[slot] &= !(1 << offset));
        }
        let opening = program.code.iter().find(|next| !matches!(next, Instruction::Save(_) | Instruction::Assert(_)));
        let prefix = match opening {
            Some(&Instruction::Literal(span)) => {
                let bytes: Option<Vec<u8>> = program.literal(span).iter().map(|&unit| unit.try_into().ok()).collect();
                bytes.filter(|_| !facts.anchored_start).map(|bytes| Box::new(Finder::new(&bytes).into_owned()))
            }
            _ => None,
        };
        Search {
            min_length: facts.min_length as usize,
            anchored_start: facts.anchored_start,
            max_distance_to_end: if facts.anchored_end { facts.max_length } else { UNBOUNDED } as usize,
            window,
            mismatches,
            rare: rarest_offset(offsets),
            prefix,
            leading_run: leading_run(program),
        }
    }

    /// The first and the last start that lengths and anchors allow.
    #[inline(always)]
    pub(crate) fn bounds(&self, length: usize, start: usize, sticky: bool) -> Option<(usize, usize)> {
        let first = start.max(length.saturating_sub(self.max_distance_to_end));
        let mut last = length.checked_sub(self.min_length)?;
        if self.anchored_start {
            last = 0;
        } else if sticky {
            last = last.min(start);
        }
        (first <= last).then_some((first, last))
    }

    /// Where to search on, now that the attempt at `failed` has.
    #[inline(always)]
    pub(crate) fn after_failure<U: Unit, const PAIRS: bool>(
        &self,
        program: &Program,
        text: Text<U, PAIRS>,
        failed: usize,
    ) -> usize {
        1 + self.leading_run.map_or(failed, |class| text.end_of_run(&program.classes[class.index()], failed))
    }

    /// The first position in `from..=last` at which a match may start.
    #[inline(always)]
    pub(crate) fn next_candidate<U: Unit, const PAIRS: bool>(
        &self,
        text: Text<U, PAIRS>,
        mut from: usize,
        last: usize,
    ) -> Option<usize> {
        if self.anchored_start {
            return (from == 0).then_some(0);
        }
        while from <= last {
            if self.window.width > 0 && !(from == 0 && self.window.meets_input_start) {
                from += self.scan(&text.0[from..])?;
            }
            if !text.splits_pair(from) {
                return (from <= last).then_some(from);
            }
            from += 1;
        }
        None
    }

    /// The first index in `units` at which the window fits, or at which too few units are left to tell.
    #[inline(always)]
    fn scan<U: Unit>(&self, units: &[U]) -> Option<usize> {
        if units.len() >= MIN_VECTOR_SCAN {
            if let (Some(prefix), Some(bytes)) = (&self.prefix, U::as_latin1(units)) {
                return prefix.find(bytes);
            }
            if let Some((offset, needles)) = self.rare {
                return Some(self.scan_for_rare(units, offset, needles));
            }
        }
        Some(self.scan_each(units))
    }

    fn scan_for_rare<U: Unit>(&self, units: &[U], offset: usize, needles: [u8; 3]) -> usize {
        let tail = units.len() + 1 - self.window.width;
        let mut from = 0;
        let mut false_alarms = 0;
        while let Some(distance) = U::find_any(&units[from + offset..tail + offset], needles) {
            from += distance;
            let mut window = units[from..from + self.window.width].iter().enumerate();
            if window.all(|(offset, unit)| self.mismatches[unit.slot()] >> offset & 1 == 0) {
                return from;
            }
            from += 1;
            false_alarms += 1;
            if false_alarms > 4 + from / MIN_VECTOR_SCAN {
                // The units are not rare in this input.
                return from + self.scan_each(&units[from..]);
            }
        }
        tail
    }

    /// The shift-or algorithm: bit `n` of `state` is clear if the last `n + 1` units fit the start of the window.
    #[inline(always)]
    fn scan_each<U: Unit>(&self, units: &[U]) -> usize {
        let complete = 1u32 << (self.window.width - 1);
        let mut state = !0u32;
        let end = units.iter().position(|unit| {
            state = state << 1 | u32::from(self.mismatches[unit.slot()]);
            state & complete == 0
        });
        (end.unwrap_or(units.len()) + 1).saturating_sub(self.window.width)
    }
}

fn leading_run(program: &Program) -> Option<ClassId> {
    // A backreference would make the rest of the match depend on where the run started.
    if !program.references.is_empty() {
        return None;
    }
    match program.code.iter().find(|next| !matches!(next, Instruction::Save(_)))? {
        Instruction::Possessive(run) | Instruction::Greedy { run, .. } | Instruction::Lazy { run, .. } => {
            (run.max == UNBOUNDED).then_some(run.class)
        }
        _ => None,
    }
}

fn rarest_offset(offsets: &[Slots]) -> Option<(usize, [u8; 3])> {
    let candidates = offsets.iter().enumerate().filter_map(|(offset, slots)| {
        if slots.contains(WIDE_SLOT) || slots.iter().nth(3).is_some() {
            return None;
        }
        let mut needles = [slots.iter().next()? as u8; 3];
        needles.iter_mut().zip(slots.iter()).for_each(|(needle, slot)| *needle = slot as u8);
        Some((slots.iter().map(|slot| commonness((slot as u32, slot as u32))).sum::<u32>(), offset, needles))
    });
    candidates.min().map(|(_, offset, needles)| (offset, needles))
}
