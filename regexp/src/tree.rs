//! The parsed pattern. A node's children come before it in the arena, so one forward pass visits bottom-up.

use std::ops::Range;

use crate::case::CaseRule;
use crate::charset::CharSet;

/// The `max` of a repetition that has none. No input is this long.
pub const UNBOUNDED: u32 = u32::MAX;

/// Declares an index into one table.
macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(u32);

        impl $name {
            #[inline(always)]
            pub fn new(index: usize) -> $name {
                $name(index as u32)
            }

            #[inline(always)]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
pub(crate) use id;

id!(NodeId);
id!(
    /// An index into [`Tree::classes`], and into the program's classes.
    ClassId
);
id!(
    /// An index into [`Tree::references`].
    ReferenceId
);

/// A group name with the captures that bear it. At most one of them takes part in a match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GroupName {
    pub name: Vec<u16>,
    pub captures: Vec<usize>,
}

#[derive(Debug)]
pub struct Tree {
    pub nodes: Vec<Node>,
    pub root: NodeId,
    /// Distinct sets, already closed over case where `i` applies.
    pub classes: Vec<CharSet>,
    /// The captures that each backreference can mean.
    pub references: Vec<Vec<usize>>,
    pub names: Vec<GroupName>,
    /// Includes capture 0.
    pub capture_count: usize,
    pub unicode: bool,
}

#[derive(Debug)]
pub enum Node {
    /// Under `u` or `v`, never a surrogate: that is a `Class`, so that it cannot match half of a pair.
    Char(u32),
    Class(ClassId),
    Sequence(Vec<NodeId>),
    /// Two or more.
    Alternatives(Vec<NodeId>),
    Capture {
        index: usize,
        body: NodeId,
    },
    Repeat(Repeat),
    Look {
        look: Look,
        body: NodeId,
    },
    Assert(Assertion),
    Backreference {
        reference: ReferenceId,
        case: Option<CaseRule>,
    },
}

#[derive(Debug)]
pub struct Repeat {
    pub body: NodeId,
    pub min: u32,
    pub max: u32,
    pub greedy: bool,
    /// The captures in `body`, which each iteration clears.
    pub captures: Range<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Look {
    pub behind: bool,
    pub negated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assertion {
    InputStart,
    InputEnd,
    LineStart,
    LineEnd,
    /// With `folded`, the characters that fold to ASCII letters are word characters too.
    WordBoundary {
        negated: bool,
        folded: bool,
    },
}
