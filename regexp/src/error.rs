//! What can go wrong, and the limits past which it does.

use std::fmt;

use crate::Flags;

/// How deep groups, or classes under `v`, may nest.
pub const MAX_NESTING: usize = 4096;
/// How many capturing groups a pattern may have.
pub const MAX_CAPTURES: usize = 32767;
/// How many tree nodes, character ranges and class strings a pattern may expand to.
pub const MAX_SIZE: usize = 1 << 21;
/// How many entries, of 16 bytes each, the backtrack stack may hold.
pub const MAX_STACK_ENTRIES: usize = 1 << 24;
/// How often a match from one start position may backtrack, unless its [`Scratch`](crate::Scratch) says otherwise.
pub const DEFAULT_BACKTRACK_LIMIT: u64 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// The pattern breaks the grammar or an early error rule. The reason is in V8's words.
    Syntax(&'static str),
    /// Past [`MAX_NESTING`].
    TooDeep,
    /// Past [`MAX_CAPTURES`].
    TooManyCaptures,
    /// Past [`MAX_SIZE`].
    TooLarge,
    /// A match went past [`MAX_STACK_ENTRIES`].
    StackOverflow,
    /// A match went past its backtrack limit.
    BacktrackLimit,
    /// The input's positions do not fit in 32 bits.
    InputTooLong,
}

impl Error {
    /// The message of the `SyntaxError` for a pattern that failed to compile.
    pub fn describe(self, pattern: &[u16], flags: Flags) -> String {
        format!("Invalid regular expression: /{}/{flags}: {self}", String::from_utf16_lossy(pattern))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Syntax(reason) => f.write_str(reason),
            Error::TooDeep => write!(f, "Regular expression is nested more than {MAX_NESTING} levels deep"),
            Error::TooManyCaptures => f.write_str("Too many captures"),
            Error::TooLarge => f.write_str("Regular expression too large"),
            Error::StackOverflow => {
                write!(f, "Regular expression needs more than {MAX_STACK_ENTRIES} backtrack entries")
            }
            Error::BacktrackLimit => f.write_str("Regular expression exceeded the backtrack limit"),
            Error::InputTooLong => f.write_str("String is too long for a regular expression"),
        }
    }
}

impl std::error::Error for Error {}
