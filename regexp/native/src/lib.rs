//! Regular expressions as machine code.
//!
//! A [`Matcher`] does a whole search as `upshift-regexp` does, for one width of input.
//!
//! | module | its job |
//! | --- | --- |
//! | `search` | the loop over start positions, around an attempt |
//! | `translate`, `backreference`, `choices` | the instructions that go straight on, and those that leave a choice |
//! | `characters`, `sets`, `scan` | stepping over characters, testing one against a set, and testing many at once |
//! | `emit`, `stack`, `stack_memory` | the machine's state |
//! | `counting` | code that counts its own work, for the virtual clock |
//!
//! The code keeps its choices on a stack of its own, so it cannot overflow the native stack. If that is full, the attempt
//! is repeated on a larger one. Past the largest, or when an attempt has backtracked [`MAX_BACKTRACKS`] times, it **gives
//! up**: the interpreter repeats the attempt and finishes the search. So every limit and every error is the interpreter's.

mod backreference;
mod characters;
mod choices;
mod counting;
mod emit;
mod scan;
mod search;
mod sets;
mod stack;
mod stack_memory;
mod translate;

use std::cell::Cell;
use std::io;
use std::rc::Rc;

use upshift_codegen::{MachineCode, Options, Target};
use upshift_gc::{CodeBlock, CodeSpace};
use upshift_regexp::program::UNSET;
use upshift_regexp::{Input, Regex};

use emit::Memory;
use stack_memory::StackMemory;

/// The size of a program, counted in simple instructions, past which compiling it takes too long.
pub const MAX_PROGRAM_SIZE: usize = 4096;
pub const MAX_BACKTRACKS: u32 = 1 << 26;

/// What the code returns.
const FAILED: i64 = 0;
const MATCHED: i64 = 1;
const GAVE_UP: i64 = 2;
const OVERFLOWED: i64 = 3;

/// `(units, length, start)`
type Entry = unsafe extern "C" fn(*const u8, usize, usize) -> i64;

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

/// The code space and the stack that the matchers of one thread share.
pub struct Compiler {
    target: Target,
    space: CodeSpace,
    stack: Rc<StackMemory>,
}

impl Compiler {
    /// Reserves `capacity` bytes of addresses for code.
    pub fn new(capacity: usize) -> io::Result<Compiler> {
        let target = Target::host(Options::default()).map_err(io::Error::other)?;
        Ok(Compiler { target, space: CodeSpace::new(capacity)?, stack: Rc::new(StackMemory::new()) })
    }

    /// `None` if the program is too large.
    pub fn job(&self, regex: &Regex, width: Width) -> Option<Job> {
        let program = regex.program();
        let size: usize = program.code.iter().map(|&instruction| translate::size(program, instruction)).sum();
        (size <= MAX_PROGRAM_SIZE).then(|| Job {
            target: self.target.clone(),
            stack: self.stack_address(),
            width,
            counter: None,
        })
    }

    /// `None` if the code space is full.
    pub fn install(&self, compiled: Compiled) -> Option<Matcher> {
        let Compiled { code, job, registers, capture_count, tables, .. } = compiled;
        assert!(job.stack == self.stack_address(), "the job is another compiler's");
        let block = upshift_codegen::install(&self.space, &code)?;
        // SAFETY: the block holds an `Entry`.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry>(block.as_ptr()) };
        let capture_words = 2 * capture_count;
        Some(Matcher { entry, registers, capture_words, width: job.width, block, tables, stack: self.stack.clone() })
    }

    /// Runs a job on this thread, and installs its code.
    pub fn compile(&self, regex: &Regex, width: Width) -> Option<Matcher> {
        self.install(self.job(regex, width)?.run(regex))
    }

    fn stack_address(&self) -> usize {
        Rc::as_ptr(&self.stack) as usize
    }
}

/// The slow part of compiling, which any thread can do.
pub struct Job {
    target: Target,
    stack: usize,
    width: Width,
    counter: Option<usize>,
}

impl Job {
    /// Has the code add the instructions that it runs to the word at `address`.
    ///
    /// # Safety
    /// The word is this thread's, and outlives the code.
    pub unsafe fn counting_at(self, address: usize) -> Job {
        Job { counter: Some(address), ..self }
    }

    pub fn run(self, regex: &Regex) -> Compiled {
        // The last counts the backtracks.
        let registers = vec![Cell::new(UNSET); regex.program().register_count + 1];
        let memory = Memory { registers: registers.as_ptr() as usize, stack: self.stack };
        let (mut function, tables) = search::translate(&self.target, regex, self.width, memory);
        let instructions = function.dfg.num_insts();
        self.counter.into_iter().for_each(|address| counting::count_instructions(&mut function, address));
        let code = self.target.compile(function, false).expect("the translation is valid");
        Compiled { code, job: self, registers, capture_count: regex.capture_count(), tables, instructions }
    }
}

/// Code that is yet to be installed.
pub struct Compiled {
    /// Cranelift's.
    pub instructions: usize,
    code: MachineCode,
    job: Job,
    registers: Vec<Cell<u32>>,
    capture_count: usize,
    tables: sets::Tables,
}

/// The code holds the addresses of its registers, its tables and the stack.
pub struct Matcher {
    entry: Entry,
    registers: Vec<Cell<u32>>,
    capture_words: usize,
    width: Width,
    block: CodeBlock,
    tables: sets::Tables,
    stack: Rc<StackMemory>,
}

#[derive(Clone, Copy, Debug)]
pub enum Outcome<'a> {
    /// The captures, as [`Scratch::captures`](upshift_regexp::Scratch::captures) has them, until the next search.
    Matched(&'a [Cell<u32>]),
    Failed,
    /// The interpreter has to search on from here.
    GaveUpAt(usize),
}

impl Matcher {
    pub fn size_in_bytes(&self) -> usize {
        self.block.size() + self.tables.size_in_bytes()
    }

    pub fn block(&self) -> &CodeBlock {
        &self.block
    }

    /// [`Regex::exec`], for the width that this was compiled for. It is sticky if the expression has the flag `y`.
    #[inline(always)]
    pub fn exec(&self, input: Input, start: usize) -> Outcome<'_> {
        let (units, length) = match input {
            Input::Latin1(units) => (units.as_ptr(), units.len()),
            Input::Utf16(units) => (units.as_ptr().cast(), units.len()),
        };
        assert!(Width::of(input) == self.width && start <= length && length < UNSET as usize);
        // SAFETY: the code stays inside the input, the registers and the stack, and runs no other matcher.
        let mut result = unsafe { (self.entry)(units, length, start) };
        if result == OVERFLOWED {
            // SAFETY: likewise.
            result = unsafe { self.retry(units, length) };
        }
        match result {
            FAILED => Outcome::Failed,
            // SAFETY: the captures are the first registers.
            MATCHED => Outcome::Matched(unsafe { self.registers.get_unchecked(..self.capture_words) }),
            _ => Outcome::GaveUpAt(self.last_start()),
        }
    }

    /// Searches on from the attempt that overflowed.
    ///
    /// # Safety
    /// The input is that of the last search.
    #[cold]
    unsafe fn retry(&self, units: *const u8, length: usize) -> i64 {
        // SAFETY: the function's contract.
        let search = || unsafe {
            let result = (self.entry)(units, length, self.last_start());
            if result == OVERFLOWED { self.retry(units, length) } else { result }
        };
        self.stack.with_more_room(search).unwrap_or(GAVE_UP)
    }

    #[inline]
    fn last_start(&self) -> usize {
        self.registers[0].get() as usize
    }
}
