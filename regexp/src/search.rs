//! Finding the positions at which a match is worth attempting.
//!
//! The *window* says which slots each of a match's first few units can be. It comes from following every path of
//! the program that far, and it holds for a start that is past position 0 and has a whole window of input ahead.
//! So a path through `^` or `$` does not weaken it; the positions where those paths can match are simply tried.

use memchr::memmem::Finder;

use crate::analysis::{Facts, SLOT_COUNT, Slots, WIDE_SLOT};
use crate::program::{Instruction, Pc, Program, Run};
use crate::text::{Text, Unit};
use crate::tree::{Assertion, ClassId, UNBOUNDED};

/// One bit of a `u8` for each offset.
const MAX_WINDOW: usize = 8;
/// On less input than this, setting up `memmem` or `memchr` costs more than it saves.
const MIN_VECTOR_SCAN: usize = 16;

#[derive(Debug)]
pub struct Search {
    min_length: usize,
    anchored_start: bool,
    /// If every match ends at the end of the input, the longest that one can be.
    max_distance_to_end: usize,
    /// Whether some path goes through `^`.
    tries_zero: bool,
    width: usize,
    /// Bit `n` of an entry is set if the slot cannot be at offset `n` of a match.
    mismatches: [u8; SLOT_COUNT],
    /// An offset in the window that has at most three possible units, all likely to be rare.
    rare: Option<(usize, [u8; 3])>,
    /// The literal that every match starts with.
    prefix: Option<Box<Finder<'static>>>,
    /// The class of the unbounded run that every match starts with.
    leading_run: Option<ClassId>,
}

impl Search {
    pub fn plan(program: &Program, facts: &Facts) -> Search {
        let window = Window::of(program);
        let offsets = &window.offsets[..window.width];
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
            tries_zero: window.meets_input_start,
            width: window.width,
            mismatches,
            rare: rarest_offset(offsets),
            prefix,
            leading_run: leading_run(program),
        }
    }

    /// The first and the last start that lengths and anchors allow.
    #[inline(always)]
    pub fn bounds(&self, length: usize, start: usize, sticky: bool) -> Option<(usize, usize)> {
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
    pub fn after_failure<U: Unit, const PAIRS: bool>(
        &self,
        program: &Program,
        text: Text<U, PAIRS>,
        failed: usize,
    ) -> usize {
        // A later start in the same run could only end the run at places that have been tried.
        1 + self.leading_run.map_or(failed, |class| text.end_of_run(&program.classes[class.index()], failed))
    }

    /// The first position in `from..=last` at which a match may start.
    #[inline(always)]
    pub fn next_candidate<U: Unit, const PAIRS: bool>(
        &self,
        text: Text<U, PAIRS>,
        mut from: usize,
        last: usize,
    ) -> Option<usize> {
        if self.anchored_start {
            return (from == 0).then_some(0);
        }
        while from <= last {
            if self.width > 0 && !(from == 0 && self.tries_zero) {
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
        let tail = units.len() + 1 - self.width;
        let mut from = 0;
        let mut false_alarms = 0;
        while let Some(distance) = U::find_any(&units[from + offset..tail + offset], needles) {
            from += distance;
            let mut window = units[from..from + self.width].iter().enumerate();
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
        let complete = 1u32 << (self.width - 1);
        let mut state = !0u32;
        let end = units.iter().position(|unit| {
            state = state << 1 | u32::from(self.mismatches[unit.slot()]);
            state & complete == 0
        });
        (end.unwrap_or(units.len()) + 1).saturating_sub(self.width)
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
    // A rough guess at how common a unit is in text and source code.
    let frequency = |unit: u8| match unit {
        b' ' | b'e' | b't' | b'a' | b'o' | b'i' | b'n' | b's' | b'r' => 8,
        b'a'..=b'z' | b'0'..=b'9' | b'.' | b',' => 3,
        _ => 1,
    };
    let candidates = offsets.iter().enumerate().filter_map(|(offset, slots)| {
        if slots.contains(WIDE_SLOT) || slots.iter().nth(3).is_some() {
            return None;
        }
        let mut needles = [slots.iter().next()? as u8; 3];
        needles.iter_mut().zip(slots.iter()).for_each(|(needle, slot)| *needle = slot as u8);
        Some((slots.iter().map(|slot| frequency(slot as u8)).sum::<u32>(), offset, needles))
    });
    candidates.min().map(|(_, offset, needles)| (offset, needles))
}

/// A walk over every pair of an instruction and an offset at which a path can reach it.
struct Window<'a> {
    program: &'a Program,
    offsets: [Slots; MAX_WINDOW],
    /// Shrinks to the offset of the earliest match, or of the earliest step of unknown length.
    width: usize,
    meets_input_start: bool,
    pending: Vec<(Pc, usize)>,
}

impl Window<'_> {
    fn of(program: &Program) -> Window<'_> {
        let offsets = [Slots::NONE; MAX_WINDOW];
        let pending = vec![(Pc::new(0), 0)];
        let mut window = Window { program, offsets, width: MAX_WINDOW, meets_input_start: false, pending };
        let mut seen = vec![0u8; program.code.len()];
        while let Some((pc, offset)) = window.pending.pop() {
            if offset < window.width && seen[pc.index()] >> offset & 1 == 0 {
                seen[pc.index()] |= 1 << offset;
                window.visit(pc, offset);
            }
        }
        window
    }

    fn visit(&mut self, pc: Pc, offset: usize) {
        match self.program.code[pc.index()] {
            Instruction::Unit(unit) => self.literal(&[unit], pc, offset),
            Instruction::Literal(span) => self.literal(self.program.literal(span), pc, offset),
            Instruction::Class(class) => self.run(Run { class, min: 1, max: 1 }, pc, offset),
            Instruction::Possessive(run) | Instruction::Greedy { run, .. } | Instruction::Lazy { run, .. } => {
                self.run(run, pc, offset);
            }
            Instruction::Backreference { .. } | Instruction::Match => self.width = offset,
            Instruction::Assert(Assertion::InputStart) => self.meets_input_start = true,
            Instruction::Assert(Assertion::InputEnd) | Instruction::Fail => {}
            Instruction::Jump(target) | Instruction::LookStart { exit: target, .. } => {
                self.pending.push((target, offset))
            }
            Instruction::Fork { first, second, .. } => self.pending.extend([(first, offset), (second, offset)]),
            Instruction::JumpIfBelow { target, .. } => self.pending.extend([(target, offset), (pc.next(), offset)]),
            Instruction::Switch(table) => {
                let targets = self.program.switches[table.index()].chunk_by(|a, b| a == b);
                self.pending.extend(targets.map(|same| (same[0], offset)));
            }
            Instruction::Assert(_)
            | Instruction::Peek { .. }
            | Instruction::Save(_)
            | Instruction::SaveUndoable(_)
            | Instruction::Clear { .. }
            | Instruction::ResetCounter(_)
            | Instruction::Increment(_)
            | Instruction::RequireProgress(_) => self.pending.push((pc.next(), offset)),
            Instruction::LiteralBackward(_)
            | Instruction::ClassBackward(_)
            | Instruction::LookAccept { .. }
            | Instruction::LookReject { .. } => unreachable!("the walk steps over lookarounds"),
        }
    }

    fn literal(&mut self, units: &[u16], pc: Pc, offset: usize) {
        for (slots, &unit) in self.offsets[offset..].iter_mut().zip(units) {
            *slots = *slots | Slots::of_char(unit.into());
        }
        self.pending.push((pc.next(), offset + units.len()));
    }

    fn run(&mut self, run: Run, pc: Pc, offset: usize) {
        let set = &self.program.classes[run.class.index()].set;
        if self.program.unicode && set.has_any_above(0xFFFF) {
            self.width = offset + 1;
        }
        let members = Slots::of_ranges(set.ranges());
        for slots in self.offsets[offset..].iter_mut().take(run.max as usize) {
            *slots = *slots | members;
        }
        let counts = run.min as usize..=MAX_WINDOW.min(run.max as usize);
        self.pending.extend(counts.map(|count| (pc.next(), offset + count)));
    }
}
