//! What the first few units of a match can be.
//!
//! The *window* comes from following every path of the program that far. It holds for a start that is past position 0
//! and has a whole window of input ahead. So a path through `^` or `$` does not weaken it; the positions where those
//! paths can match are simply tried.

use crate::charset::CharSet;
use crate::program::{Instruction, Pc, Program, Run};
use crate::text::units_of;
use crate::tree::Assertion;

/// One bit of a `u8` for each offset.
pub const MAX_WINDOW: usize = 8;

#[derive(Clone, Copy, Debug)]
pub struct Window {
    /// The offset of the earliest match, or of the earliest step of unknown length.
    pub width: usize,
    /// Whether some path goes through `^`.
    pub meets_input_start: bool,
}

/// The unit at `offset` from the start of a match is one of `units`.
#[derive(Clone, Debug)]
pub struct Probe {
    pub offset: i32,
    pub units: CharSet,
}

impl Window {
    /// Tells `note` of each offset that a path reaches, with the characters that it takes there.
    pub(crate) fn of(program: &Program, note: impl FnMut(usize, &[(u32, u32)])) -> Window {
        let window = Window { width: MAX_WINDOW, meets_input_start: false };
        let mut walk = Walk { program, note, window, pending: vec![(Pc::new(0), 0)] };
        let mut seen = vec![0u8; program.code.len()];
        while let Some((pc, offset)) = walk.pending.pop() {
            if offset < walk.window.width && seen[pc.index()] >> offset & 1 == 0 {
                seen[pc.index()] |= 1 << offset;
                walk.visit(pc, offset);
            }
        }
        walk.window
    }

    /// A probe for each offset in the window, and one for the unit before it if anything is known of that.
    pub fn probes(program: &Program) -> Vec<Probe> {
        let mut offsets = vec![Vec::new(); MAX_WINDOW];
        let window = Window::of(program, |offset, ranges| offsets[offset].extend_from_slice(ranges));
        offsets.truncate(window.width);
        let probe = |(ranges, offset)| Probe { offset, units: first_units(CharSet::new(ranges), program.unicode) };
        let mut probes: Vec<_> = offsets.into_iter().zip(0..).map(probe).collect();
        let before = unit_before(program, probes.first().map(|probe| &probe.units));
        probes.extend(before.map(|units| Probe { offset: -1, units }));
        probes
    }
}

/// The units that the members of `set` begin with.
fn first_units(set: CharSet, unicode: bool) -> CharSet {
    let lead = |c: u32| units_of(c).next().map_or(c, u32::from);
    let astral = set.clip(0x1_0000, u32::MAX).filter(|_| unicode);
    CharSet::new(set.clip(0, 0xFFFF).chain(astral.map(|(first, last)| (lead(first), lead(last)))))
}

/// What the assertions that open the program say of the unit before a match, which begins with one of `first`.
fn unit_before(program: &Program, first: Option<&CharSet>) -> Option<CharSet> {
    for &instruction in &program.code {
        match instruction {
            Instruction::Assert(Assertion::LineStart) => return Some(CharSet::line_terminators()),
            Instruction::Assert(Assertion::WordBoundary { negated: false, folded }) => {
                let others = CharSet::boundary_word(folded).complement();
                return first?.intersection(&others).is_empty().then_some(others);
            }
            Instruction::Peek { class, look } if look.behind && !program.unicode => {
                let set = &program.classes[class.index()].set;
                return Some(if look.negated { set.complement() } else { set.clone() });
            }
            Instruction::Save(_) | Instruction::SaveUndoable(_) | Instruction::Assert(_) | Instruction::Peek { .. } => {
            }
            _ => break,
        }
    }
    None
}

/// A walk over every pair of an instruction and an offset at which a path can reach it.
struct Walk<'a, F> {
    program: &'a Program,
    note: F,
    window: Window,
    pending: Vec<(Pc, usize)>,
}

impl<F: FnMut(usize, &[(u32, u32)])> Walk<'_, F> {
    fn visit(&mut self, pc: Pc, offset: usize) {
        match self.program.code[pc.index()] {
            Instruction::Unit(unit) => self.literal(&[unit], pc, offset),
            Instruction::Literal(span) => self.literal(self.program.literal(span), pc, offset),
            Instruction::Class(class) => self.run(Run { class, min: 1, max: 1 }, pc, offset),
            Instruction::Possessive(run) | Instruction::Greedy { run, .. } | Instruction::Lazy { run, .. } => {
                self.run(run, pc, offset);
            }
            Instruction::Words(words) => {
                let openings = &self.program.words[words.index()].openings;
                for (at, units) in (offset..MAX_WINDOW).zip(openings) {
                    (self.note)(at, units.ranges());
                }
                self.window.width = self.window.width.min(offset + openings.len());
            }
            Instruction::Backreference { .. } | Instruction::Match => self.window.width = offset,
            Instruction::Assert(Assertion::InputStart) => self.window.meets_input_start = true,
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
        for (at, &unit) in (offset..MAX_WINDOW).zip(units) {
            (self.note)(at, &[(unit.into(), unit.into())]);
        }
        self.pending.push((pc.next(), offset + units.len()));
    }

    fn run(&mut self, run: Run, pc: Pc, offset: usize) {
        let set = &self.program.classes[run.class.index()].set;
        if self.program.unicode && set.has_any_above(0xFFFF) {
            self.window.width = offset + 1;
        }
        for at in (offset..self.window.width).take(run.max as usize) {
            (self.note)(at, set.ranges());
        }
        let counts = run.min as usize..=MAX_WINDOW.min(run.max as usize);
        self.pending.extend(counts.map(|count| (pc.next(), offset + count)));
    }
}
