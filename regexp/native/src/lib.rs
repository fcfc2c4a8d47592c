//! Regular expressions as machine code.
//!
//! A [`Matcher`] does what `upshift-regexp`'s interpreter does in one attempt, from one start position, for one width
//! of input. The search for start positions stays in that crate, where it scans with vector instructions.
//!
//! The code calls nothing, and keeps its choices on a stack of its own, so it cannot overflow the native stack. Where
//! it would need more than that, it **gives up**, and the interpreter repeats the attempt and finishes the search:
//!
//! - its stack is full, or it has backtracked [`MAX_BACKTRACKS`] times;
//! - under `u` or `v`, a class meets a surrogate;
//! - it reaches a backreference that ignores case or looks behind.
//!
//! So every limit and every error is the interpreter's, and an attempt costs at most twice what it would there.

mod emit;
mod sets;
mod stack;
mod translate;

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use upshift_codegen::{Options, Target};
use upshift_gc::{CodeBlock, CodeSpace};
use upshift_regexp::{Attempt, Error, Input, Regex, Scratch};

/// The size of a program, counted in simple instructions, past which compiling it takes too long.
pub const MAX_PROGRAM_SIZE: usize = 4096;
pub const MAX_BACKTRACKS: u32 = 1 << 26;

/// What the code returns in place of the end of a match.
const FAILED: i64 = -1;
const GAVE_UP: i64 = -2;

type Entry = unsafe extern "C" fn(*const u8, usize, usize, *mut u32, *mut u32) -> i64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Latin1,
    Utf16,
}

impl Width {
    #[inline(always)]
    pub fn of(input: Input) -> Width {
        match input {
            Input::Latin1(_) => Width::Latin1,
            Input::Utf16(_) => Width::Utf16,
        }
    }
}

pub struct Compiler {
    target: Target,
    space: CodeSpace,
    stack: Rc<RefCell<Vec<u32>>>,
}

impl Compiler {
    /// Reserves `capacity` bytes of addresses for code.
    pub fn new(capacity: usize) -> io::Result<Compiler> {
        let target = Target::host(Options::default()).map_err(io::Error::other)?;
        Ok(Compiler { target, space: CodeSpace::new(capacity)?, stack: Rc::new(vec![0; stack::BYTES / 4].into()) })
    }

    /// `None` if the program is too large, or the code space is full.
    pub fn compile(&self, regex: &Regex, width: Width) -> Option<Matcher> {
        let program = regex.program();
        if program.code.iter().map(|&instruction| translate::size(program, instruction)).sum::<usize>()
            > MAX_PROGRAM_SIZE
        {
            return None;
        }
        let (function, tables) = translate::translate(&self.target, program, width);
        let code = self.target.compile(function, false).expect("the translation is valid");
        let block = upshift_codegen::install(&self.target, &self.space, &code)?;
        Some(Matcher { block, width, register_count: program.register_count, stack: self.stack.clone(), tables })
    }
}

pub struct Matcher {
    block: CodeBlock,
    width: Width,
    register_count: usize,
    stack: Rc<RefCell<Vec<u32>>>,
    /// The code holds their addresses.
    tables: sets::Tables,
}

impl Matcher {
    pub fn size_in_bytes(&self) -> usize {
        self.block.size() + self.tables.size_in_bytes()
    }

    /// [`Regex::exec`], for the expression and the width that this was compiled for.
    #[inline(always)]
    pub fn exec(
        &self,
        regex: &Regex,
        input: Input,
        start: usize,
        sticky: bool,
        scratch: &mut Scratch,
    ) -> Result<bool, Error> {
        assert!(Width::of(input) == self.width);
        let (units, length) = match input {
            Input::Latin1(units) => (units.as_ptr(), units.len()),
            Input::Utf16(units) => (units.as_ptr().cast(), units.len()),
        };
        let stack = &mut *self.stack.borrow_mut();
        regex.exec_with(input, start, sticky, scratch, |start, registers| {
            assert!(start <= length && registers.len() >= self.register_count);
            // SAFETY: the block holds an `Entry`, which stays inside the input, the registers and the stack.
            let end = unsafe {
                let entry = std::mem::transmute::<*const u8, Entry>(self.block.as_ptr());
                entry(units, length, start, registers.as_mut_ptr(), stack.as_mut_ptr())
            };
            match end {
                FAILED => Attempt::Failed,
                GAVE_UP => Attempt::GaveUp,
                end => Attempt::EndsAt(end as usize),
            }
        })
    }
}
