//! ECMAScript regular expressions. This crate knows nothing of JavaScript objects.
//!
//! ```text
//! pattern ─ parser ─▶ tree ─ analysis ─▶ facts ─ compiler ─▶ program ─▶ matcher
//!                                                               └─ search: where a match can start
//! ```
//!
//! # Invariants
//!
//! - **Nothing recurses.** The parser, the compiler and the matcher keep their stacks on the heap, and the tree is
//!   an arena, so the native stack that they use does not depend on the pattern or the input.
//! - **Flags end at the parser.** It turns `i`, `m`, `s` and their modifiers into sets and assertions. Later stages
//!   ask only whether a surrogate pair is one character.
//! - **Optimizations only skip work that would fail.** The order in which the remaining paths are tried is the
//!   specification's.
//! - **Positions count code units** in every mode.
//! - Every limit is a constant beside [`Error`].
//!
//! # Why the parser is our own
//!
//! `oxc_regular_expression` reads `&str`, which cannot hold a lone surrogate, and it recurses with no depth limit.

#![forbid(unsafe_code)]

mod analysis;
mod case;
mod charset;
mod compiler;
mod error;
mod flags;
mod matcher;
mod parser;
pub mod program;
mod properties;
mod search;
mod text;
mod tree;
mod window;
mod words;

pub use error::{DEFAULT_BACKTRACK_LIMIT, Error, MAX_CAPTURES, MAX_NESTING, MAX_SIZE, MAX_STACK_ENTRIES};
pub use flags::Flags;
pub use matcher::Scratch;
pub use search::Search;
pub use tree::GroupName;
pub use window::{Probe, Window};

use program::{CaseRule, Program};
use std::ops::Range;
use text::{Text, Unit};

/// The string to match against.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

/// Evaluates `$body` with the input as the kind of [`Text`] that it is.
macro_rules! with_text {
    ($input:expr, $unicode:expr, |$text:ident| $body:expr) => {
        match $input {
            Input::Latin1(units) => with_text!(Text::<u8, false>(units), |$text| $body),
            Input::Utf16(units) if $unicode => with_text!(Text::<u16, true>(units), |$text| $body),
            Input::Utf16(units) => with_text!(Text::<u16, false>(units), |$text| $body),
        }
    };
    ($value:expr, |$text:ident| $body:expr) => {{
        let $text = $value;
        $body
    }};
}

impl Input<'_> {
    #[inline(always)]
    pub fn length(self) -> usize {
        match self {
            Input::Latin1(units) => units.len(),
            Input::Utf16(units) => units.len(),
        }
    }

    /// The position after matching the units at `original` again, as a backreference does.
    pub fn backreference(
        self,
        unicode: bool,
        original: Range<usize>,
        position: usize,
        case: Option<CaseRule>,
        backward: bool,
    ) -> Option<usize> {
        with_text!(self, unicode, |text| text.backreference(original, position, case, backward))
    }
}

/// Checks a literal for early errors without compiling it. The error is a whole `SyntaxError` message.
pub fn validate(pattern: &[u16], flags: &[u16]) -> Result<(), String> {
    let flags = Flags::parse(flags).ok_or("Invalid regular expression flags")?;
    parser::check(pattern, flags).map_err(|error| error.describe(pattern, flags))
}

/// A compiled pattern. It is immutable; the state of a match is in a [`Scratch`].
#[derive(Debug)]
pub struct Regex {
    flags: Flags,
    names: Vec<GroupName>,
    program: Program,
    search: Search,
}

impl Regex {
    /// Compiles `pattern`. [`Error::describe`] words a failure for a `SyntaxError`.
    pub fn new(pattern: &[u16], flags: Flags) -> Result<Regex, Error> {
        let tree = parser::parse(pattern, flags)?;
        let facts = analysis::analyze(&tree);
        let program = compiler::compile(&tree, &facts);
        let search = Search::plan(&program, &facts[tree.root.index()]);
        Ok(Regex { flags, names: tree.names, program, search })
    }

    #[inline]
    pub fn flags(&self) -> Flags {
        self.flags
    }

    #[inline]
    pub fn program(&self) -> &Program {
        &self.program
    }

    #[inline]
    pub fn search(&self) -> &Search {
        &self.search
    }

    /// The number of captures, **including** capture 0, the whole match.
    #[inline]
    pub fn capture_count(&self) -> usize {
        self.program.capture_count
    }

    /// Roughly how much memory it holds.
    pub fn size_in_bytes(&self) -> usize {
        let Program { code, literals, classes, guards, switches, words, .. } = &self.program;
        let ranges: usize = classes.iter().map(|class| size_of_val(class.set.ranges())).sum();
        let tables = size_of_val(&classes[..]) + size_of_val(&guards[..]) + size_of_val(&switches[..]);
        let tries: usize = words.iter().map(|words| words.size_in_bytes()).sum();
        size_of_val(&code[..]) + size_of_val(&literals[..]) + tables + ranges + tries
    }

    /// The distinct group names, in order of first appearance.
    #[inline]
    pub fn group_names(&self) -> &[GroupName] {
        &self.names
    }

    /// Finds the first match at or after `start`, or exactly at `start` if `sticky`; the flags `g` and `y` are not
    /// consulted. After `Ok(true)`, `scratch` holds the captures.
    ///
    /// Under `u` or `v`, a `start` inside a surrogate pair means the start of that pair.
    pub fn exec(&self, input: Input, start: usize, sticky: bool, scratch: &mut Scratch) -> Result<bool, Error> {
        with_text!(input, self.program.unicode, |text| self.exec_on(text, start, sticky, scratch))
    }

    #[inline(never)]
    fn exec_on<U: Unit, const PAIRS: bool>(
        &self,
        text: Text<U, PAIRS>,
        start: usize,
        sticky: bool,
        scratch: &mut Scratch,
    ) -> Result<bool, Error> {
        if text.len() >= u32::MAX as usize {
            return Err(Error::InputTooLong);
        }
        let start = if text.splits_pair(start) { start - 1 } else { start };
        let Some((mut from, last)) = self.search.bounds(text.len(), start, sticky) else { return Ok(false) };
        if !sticky {
            let Some(candidate) = self.search.next_candidate(text, from, last) else { return Ok(false) };
            from = candidate;
        }
        scratch.prepare(&self.program);
        loop {
            if let Some(end) = matcher::attempt(&self.program, text, from, scratch)? {
                scratch.registers()[..2].copy_from_slice(&[from as u32, end as u32]);
                return Ok(true);
            }
            if from == last {
                return Ok(false);
            }
            let resume = self.search.after_failure(&self.program, text, from);
            let Some(candidate) = self.search.next_candidate(text, resume, last) else { return Ok(false) };
            from = candidate;
        }
    }
}
