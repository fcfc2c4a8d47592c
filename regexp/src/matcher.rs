//! The interpreter of [`Program`]s: one attempt, from one start position.
//!
//! An attempt that fails has popped every undo record, so the next one needs no reset.

use std::ops::Range;

use crate::case::CaseRule;
use crate::program::{Class, Guard, Instruction, Pc, Program, Register, Run, UNSET, Words};
use crate::text::{Text, Unit};
use crate::{DEFAULT_BACKTRACK_LIMIT, Error, MAX_STACK_ENTRIES};

/// A stack that grew past this many entries is given back before the next attempt.
const RETAINED_STACK_ENTRIES: usize = 1 << 16;

const BACKTRACKS_PER_LOOK: u64 = 1 << 12;

/// The memory that matching works in. Reuse one, for any number of patterns, and matching allocates nothing.
pub struct Scratch {
    registers: Vec<u32>,
    capture_count: usize,
    stack: Vec<Entry>,
    backtrack_limit: u64,
    steps: u64,
    must_stop: Box<dyn Fn() -> bool>,
}

#[derive(Clone, Copy, Debug)]
enum Entry {
    Undo {
        register: Register,
        value: u32,
    },
    Choice {
        pc: Pc,
        position: u32,
    },
    /// The `Greedy` at `pc` ended at `position`, and may end as early as `shortest`.
    GiveBack {
        pc: Pc,
        position: u32,
        shortest: u32,
    },
    /// The `Lazy` at `pc` ended at `position`, and may take `spare` more characters.
    TakeMore {
        pc: Pc,
        position: u32,
        spare: u32,
    },
    /// The `Words` at `pc` began at `position`, and has yet to try the endings from `ending` on.
    OtherWord {
        pc: Pc,
        position: u32,
        ending: u32,
    },
}

impl Default for Scratch {
    fn default() -> Scratch {
        Scratch::with_backtrack_limit(DEFAULT_BACKTRACK_LIMIT)
    }
}

impl Scratch {
    pub fn new() -> Scratch {
        Scratch::default()
    }

    pub fn with_backtrack_limit(backtrack_limit: u64) -> Scratch {
        Scratch {
            registers: Vec::new(),
            capture_count: 0,
            stack: Vec::new(),
            backtrack_limit,
            steps: 0,
            must_stop: Box::new(|| false),
        }
    }

    /// An attempt that backtracks for long asks `must_stop` now and then, and if so ends as at the backtrack limit.
    pub fn stop_when(&mut self, must_stop: impl Fn() -> bool + 'static) {
        self.must_stop = Box::new(must_stop);
    }

    /// The units that capture `index` of the last match spans; `None` if its group took no part. Capture 0 is the
    /// whole match. Meaningful only while the last `exec` is one that returned `Ok(true)`.
    #[inline]
    pub fn capture(&self, index: usize) -> Option<Range<usize>> {
        let &[start, end] = self.captures().as_chunks().0.get(index)?;
        (start != UNSET && end != UNSET).then_some(start as usize..end as usize)
    }

    /// The start and end of every capture in turn, with `u32::MAX` for both where a group took no part.
    #[inline]
    pub fn captures(&self) -> &[u32] {
        &self.registers[..2 * self.capture_count]
    }

    #[inline(always)]
    pub(crate) fn prepare(&mut self, program: &Program) {
        if self.registers.len() < program.register_count {
            self.registers.resize(program.register_count, UNSET);
        }
        self.capture_count = program.capture_count;
        if program.capture_count > 1 {
            self.registers[2..2 * program.capture_count].fill(UNSET);
        }
    }

    #[inline(always)]
    pub(crate) fn registers(&mut self) -> &mut [u32] {
        &mut self.registers
    }

    /// How many instructions have been interpreted in this scratch.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    #[inline(always)]
    fn push(&mut self, entry: Entry) -> Result<(), Error> {
        if self.stack.len() == self.stack.capacity() && self.stack.len() >= MAX_STACK_ENTRIES {
            return Err(Error::StackOverflow);
        }
        self.stack.push(entry);
        Ok(())
    }

    #[inline(always)]
    fn set_undoably(&mut self, register: Register, value: u32) -> Result<(), Error> {
        let value = std::mem::replace(&mut self.registers[register.index()], value);
        self.push(Entry::Undo { register, value })
    }

    fn clear(&mut self, registers: Range<usize>) -> Result<(), Error> {
        for index in registers {
            if self.registers[index] != UNSET {
                self.set_undoably(Register::new(index), UNSET)?;
            }
        }
        Ok(())
    }

    /// Drops the choices above `height`. The undo records stay, for when a choice below them is resumed.
    fn commit(&mut self, height: usize) {
        let mut kept = height;
        for index in height..self.stack.len() {
            if let undo @ Entry::Undo { .. } = self.stack[index] {
                self.stack[kept] = undo;
                kept += 1;
            }
        }
        self.stack.truncate(kept);
    }

    fn unwind(&mut self, height: usize) {
        for entry in self.stack.drain(height..).rev() {
            if let Entry::Undo { register, value } = entry {
                self.registers[register.index()] = value;
            }
        }
    }
}

/// Where the program's match from `start` ends.
#[inline(never)]
pub fn attempt<U: Unit, const PAIRS: bool>(
    program: &Program,
    text: Text<U, PAIRS>,
    start: usize,
    scratch: &mut Scratch,
) -> Result<Option<usize>, Error> {
    scratch.stack.clear();
    scratch.stack.shrink_to(RETAINED_STACK_ENTRIES);
    let mut machine = Machine { program, text, scratch };
    let mut budget = machine.scratch.backtrack_limit;
    let mut pc = Pc::new(0);
    let mut position = start;
    loop {
        if let Some(end) = machine.advance(pc, position)? {
            return Ok(Some(end));
        }
        let Some(choice) = machine.backtrack()? else { return Ok(None) };
        (pc, position) = choice;
        budget = budget.checked_sub(1).ok_or(Error::BacktrackLimit)?;
        if budget.is_multiple_of(BACKTRACKS_PER_LOOK) && (machine.scratch.must_stop)() {
            return Err(Error::BacktrackLimit);
        }
    }
}

struct Machine<'a, U, const PAIRS: bool> {
    program: &'a Program,
    text: Text<'a, U, PAIRS>,
    scratch: &'a mut Scratch,
}

/// The value in an `Option`, or else the path fails.
macro_rules! or_fail {
    ($option:expr) => {
        match $option {
            Some(value) => value,
            None => return Ok(None),
        }
    };
}

/// The path fails unless the condition holds.
macro_rules! require {
    ($condition:expr) => {
        or_fail!($condition.then_some(()))
    };
}

impl<U: Unit, const PAIRS: bool> Machine<'_, U, PAIRS> {
    /// Follows one path until it fails, or until it matches, which gives the end of the match.
    #[inline(always)]
    fn advance(&mut self, mut pc: Pc, mut position: usize) -> Result<Option<usize>, Error> {
        let program = self.program;
        let text = self.text;
        let code = &program.code[..];
        let classes = &program.classes[..];
        let guards = &program.guards[..];
        loop {
            let here = pc;
            pc = pc.next();
            self.scratch.steps += 1;
            match code[here.index()] {
                Instruction::Unit(unit) => {
                    require!(text.unit_after(position) == Some(unit.into()));
                    position += 1;
                }
                Instruction::Literal(span) => {
                    let literal = program.literal(span);
                    require!(text.has_literal(literal, position));
                    position += literal.len();
                }
                Instruction::Class(class) => position = or_fail!(text.class_after(&classes[class.index()], position)),
                Instruction::Words(words) => {
                    let words = &program.words[words.index()];
                    let ending = words.walk(text.0[position..].iter().map(|&unit| unit.into()));
                    position = or_fail!(self.take_word(here, words, position, ending)?);
                }
                Instruction::LiteralBackward(span) => {
                    let literal = program.literal(span);
                    position = or_fail!(position.checked_sub(literal.len()));
                    require!(text.has_literal(literal, position));
                }
                Instruction::ClassBackward(class) => {
                    position = or_fail!(text.class_before(&classes[class.index()], position))
                }
                Instruction::Possessive(run) => {
                    position = or_fail!(text.run(&classes[run.class.index()], run, position)).1
                }
                Instruction::Greedy { run, follow } => {
                    let (shortest, longest) = or_fail!(text.run(&classes[run.class.index()], run, position));
                    position = or_fail!(self.give_back(here, &guards[follow.index()], shortest, longest)?);
                }
                Instruction::Lazy { run, follow } => {
                    let class = &classes[run.class.index()];
                    let (shortest, _) = or_fail!(text.run(class, Run { max: run.min, ..run }, position));
                    position =
                        or_fail!(self.take_more(here, class, &guards[follow.index()], shortest, run.max - run.min)?);
                }
                Instruction::Backreference { reference, case, backward } => {
                    let captures = &program.references[reference.index()];
                    position = or_fail!(backreference(text, self.scratch, captures, case, backward, position));
                }
                Instruction::Assert(assertion) => require!(text.satisfies(assertion, position)),
                Instruction::Peek { class, look } => {
                    let class = &classes[class.index()];
                    let found = if look.behind {
                        text.class_before(class, position)
                    } else {
                        text.class_after(class, position)
                    };
                    require!(found.is_some() != look.negated);
                }
                Instruction::LookStart { state, negated, exit } => {
                    self.scratch.registers[state.index()] = position as u32;
                    self.scratch.registers[state.index() + 1] = self.scratch.stack.len() as u32;
                    if negated {
                        self.scratch.push(Entry::Choice { pc: exit, position: position as u32 })?;
                    }
                }
                Instruction::LookAccept { state } => {
                    position = self.scratch.registers[state.index()] as usize;
                    self.scratch.commit(self.scratch.registers[state.index() + 1] as usize);
                }
                Instruction::LookReject { state } => {
                    self.scratch.unwind(self.scratch.registers[state.index() + 1] as usize);
                    return Ok(None);
                }
                Instruction::Jump(target) => pc = target,
                Instruction::Fork { guard, first, second } => {
                    let paths = guards[guard.index()].0[text.slot(position)];
                    if paths & Guard::FIRST == 0 {
                        require!(paths != 0);
                        pc = second;
                    } else {
                        if paths & Guard::SECOND != 0 {
                            self.scratch.push(Entry::Choice { pc: second, position: position as u32 })?;
                        }
                        pc = first;
                    }
                }
                Instruction::Switch(table) => pc = program.switches[table.index()][text.slot(position)],
                Instruction::Save(register) => self.scratch.registers[register.index()] = position as u32,
                Instruction::SaveUndoable(register) => self.scratch.set_undoably(register, position as u32)?,
                Instruction::Clear { from, to } => self.scratch.clear(from.index()..to.index())?,
                Instruction::ResetCounter(counter) => self.scratch.set_undoably(counter, 0)?,
                Instruction::Increment(counter) => {
                    self.scratch.set_undoably(counter, self.scratch.registers[counter.index()] + 1)?;
                }
                Instruction::JumpIfBelow { counter, bound, target } => {
                    if self.scratch.registers[counter.index()] < bound {
                        pc = target;
                    }
                }
                Instruction::RequireProgress(mark) => require!(self.scratch.registers[mark.index()] != position as u32),
                Instruction::Fail => return Ok(None),
                Instruction::Match => return Ok(Some(position)),
            }
        }
    }

    /// Pops the stack down to a choice that is still open, and says where it resumes.
    #[inline(always)]
    fn backtrack(&mut self) -> Result<Option<(Pc, usize)>, Error> {
        let program = self.program;
        let text = self.text;
        loop {
            match or_fail!(self.scratch.stack.pop()) {
                Entry::Undo { register, value } => self.scratch.registers[register.index()] = value,
                Entry::Choice { pc, position } => return Ok(Some((pc, position as usize))),
                Entry::GiveBack { pc, position, shortest } => {
                    let Instruction::Greedy { follow, .. } = program.code[pc.index()] else { unreachable!() };
                    let shorter = text.step_back(position as usize);
                    if let Some(end) =
                        self.give_back(pc, &program.guards[follow.index()], shortest as usize, shorter)?
                    {
                        return Ok(Some((pc.next(), end)));
                    }
                }
                Entry::OtherWord { pc, position, ending } => {
                    let Instruction::Words(words) = program.code[pc.index()] else { unreachable!() };
                    let end = self.take_word(pc, &program.words[words.index()], position as usize, ending as usize)?;
                    return Ok(end.map(|end| (pc.next(), end)));
                }
                Entry::TakeMore { pc, position, spare } => {
                    let Instruction::Lazy { run, follow } = program.code[pc.index()] else { unreachable!() };
                    let class = &program.classes[run.class.index()];
                    let follow = &program.guards[follow.index()];
                    if let Some(longer) = text.class_after(class, position as usize)
                        && let Some(end) = self.take_more(pc, class, follow, longer, spare - 1)?
                    {
                        return Ok(Some((pc.next(), end)));
                    }
                }
            }
        }
    }

    /// Where the word with this ending ends, if there is one.
    fn take_word(&mut self, pc: Pc, words: &Words, start: usize, ending: usize) -> Result<Option<usize>, Error> {
        let length = words.endings[ending];
        require!(length != Words::NO_MORE);
        if words.endings[ending + 1] != Words::NO_MORE {
            self.scratch.push(Entry::OtherWord { pc, position: start as u32, ending: ending as u32 + 1 })?;
        }
        Ok(Some(start + length as usize))
    }

    /// Ends a greedy run at the last place, from `end` back to `shortest`, that `follow` allows.
    #[inline(always)]
    fn give_back(&mut self, pc: Pc, follow: &Guard, shortest: usize, mut end: usize) -> Result<Option<usize>, Error> {
        while follow.0[self.text.slot(end)] == 0 {
            require!(end > shortest);
            end = self.text.step_back(end);
        }
        if end > shortest {
            self.scratch.push(Entry::GiveBack { pc, position: end as u32, shortest: shortest as u32 })?;
        }
        Ok(Some(end))
    }

    /// Ends a lazy run at the first place, at most `spare` characters past `end`, that `follow` allows.
    #[inline(always)]
    fn take_more(
        &mut self,
        pc: Pc,
        class: &Class,
        follow: &Guard,
        mut end: usize,
        mut spare: u32,
    ) -> Result<Option<usize>, Error> {
        while follow.0[self.text.slot(end)] == 0 {
            spare = or_fail!(spare.checked_sub(1));
            end = or_fail!(self.text.class_after(class, end));
        }
        if spare > 0 {
            self.scratch.push(Entry::TakeMore { pc, position: end as u32, spare })?;
        }
        Ok(Some(end))
    }
}

/// The position after matching again whichever of `captures` is set. If none is, that matches the empty string.
#[inline(never)]
fn backreference<U: Unit, const PAIRS: bool>(
    text: Text<U, PAIRS>,
    scratch: &Scratch,
    captures: &[usize],
    case: Option<CaseRule>,
    backward: bool,
    position: usize,
) -> Option<usize> {
    let Some(original) = captures.iter().find_map(|&index| scratch.capture(index)) else { return Some(position) };
    text.backreference(original, position, case, backward)
}
