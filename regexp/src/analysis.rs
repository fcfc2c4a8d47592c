//! What can be known of each node before any input is seen.
//!
//! The main fact is what may come next in the input if a node is to match. It is coarse: what comes next is one of
//! [`SLOT_COUNT`] *slots*, so that the matcher can test it with one table lookup. Every set here may be too large,
//! and never too small. The facts describe matching forward; a lookbehind's body does not use the sets.

use std::ops::{BitAnd, BitOr};

use crate::charset::CharSet;
use crate::tree::{Assertion, Node, Tree, UNBOUNDED};

/// Slots below this one are the Latin-1 units. This one is every other unit.
pub const WIDE_SLOT: usize = 256;
pub const END_SLOT: usize = 257;
pub const SLOT_COUNT: usize = 258;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slots([u64; 5]);

impl Slots {
    pub const NONE: Slots = Slots([0; 5]);
    pub const ALL: Slots = Slots([!0, !0, !0, !0, 0b11]);
    const END: Slots = Slots([0, 0, 0, 0, 0b10]);

    pub fn of_char(c: u32) -> Slots {
        Slots::of_ranges(&[(c, c)])
    }

    pub fn of_ranges(ranges: &[(u32, u32)]) -> Slots {
        let mut slots = Slots::NONE;
        for &(first, last) in ranges {
            let [first, last] = [first, last].map(|c| WIDE_SLOT.min(c as usize));
            for word in first / 64..=last / 64 {
                let from_first = !0 << first.saturating_sub(word * 64);
                let to_last = !0 >> (word * 64 + 63).saturating_sub(last);
                slots.0[word] |= from_first & to_last;
            }
            if last == WIDE_SLOT {
                break;
            }
        }
        slots
    }

    pub fn contains(self, slot: usize) -> bool {
        self.0[slot / 64] >> (slot % 64) & 1 == 1
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        self.0.into_iter().enumerate().flat_map(|(word, mut bits)| {
            (0..bits.count_ones()).map(move |_| {
                let bit = bits.trailing_zeros() as usize;
                bits &= bits - 1;
                word * 64 + bit
            })
        })
    }
}

impl BitOr for Slots {
    type Output = Slots;

    fn bitor(self, other: Slots) -> Slots {
        Slots(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitAnd for Slots {
    type Output = Slots;

    fn bitand(self, other: Slots) -> Slots {
        Slots(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Facts {
    /// The slots at which the node can match and move on.
    pub consumes: Slots,
    /// The slots at which it can match the empty string.
    pub passes: Slots,
    /// In code units. The maximum may be [`UNBOUNDED`].
    pub min_length: u32,
    pub max_length: u32,
    /// Whether each match starts at the start of the input, and whether it ends at its end.
    pub anchored_start: bool,
    pub anchored_end: bool,
    /// Whether it matches wherever it is tried.
    pub is_sure: bool,
}

impl Facts {
    const EMPTY: Facts = Facts {
        consumes: Slots::NONE,
        passes: Slots::ALL,
        min_length: 0,
        max_length: 0,
        anchored_start: false,
        anchored_end: false,
        is_sure: true,
    };
    /// An empty match that may be refused.
    const CONDITION: Facts = Facts { is_sure: false, ..Facts::EMPTY };

    /// The slots at which the node can match, and then something that starts at one of the slots in `follow`.
    pub fn first(&self, follow: Slots) -> Slots {
        self.consumes | (self.passes & follow)
    }

    fn character(consumes: Slots, min_length: u32, max_length: u32) -> Facts {
        Facts { consumes, passes: Slots::NONE, min_length, max_length, ..Facts::CONDITION }
    }

    fn then(self, next: Facts) -> Facts {
        Facts {
            consumes: self.first(next.consumes),
            passes: self.passes & next.passes,
            min_length: self.min_length.saturating_add(next.min_length),
            max_length: self.max_length.saturating_add(next.max_length),
            anchored_start: self.anchored_start || next.anchored_start,
            anchored_end: self.anchored_end || next.anchored_end,
            is_sure: self.is_sure && next.is_sure,
        }
    }

    fn or(self, other: Facts) -> Facts {
        Facts {
            consumes: self.consumes | other.consumes,
            passes: self.passes | other.passes,
            min_length: self.min_length.min(other.min_length),
            max_length: self.max_length.max(other.max_length),
            anchored_start: self.anchored_start && other.anchored_start,
            anchored_end: self.anchored_end && other.anchored_end,
            is_sure: self.is_sure || other.is_sure,
        }
    }

    fn repeated(self, min: u32, max: u32) -> Facts {
        let min_length = self.min_length.saturating_mul(min);
        let some = Facts { min_length, max_length: self.max_length.saturating_mul(max), ..self };
        if min == 0 { some.or(Facts::EMPTY) } else { some }
    }

    fn of_assertion(assertion: Assertion) -> Facts {
        match assertion {
            Assertion::InputStart => Facts { anchored_start: true, ..Facts::CONDITION },
            Assertion::InputEnd => Facts { passes: Slots::END, anchored_end: true, ..Facts::CONDITION },
            Assertion::LineEnd => Facts {
                passes: Slots::END | Slots::of_ranges(CharSet::line_terminators().ranges()),
                ..Facts::CONDITION
            },
            Assertion::LineStart | Assertion::WordBoundary { .. } => Facts::CONDITION,
        }
    }
}

/// The facts of each node, by its index.
pub fn analyze(tree: &Tree) -> Vec<Facts> {
    let mut all: Vec<Facts> = Vec::with_capacity(tree.nodes.len());
    for node in &tree.nodes {
        let facts = match node {
            &Node::Char(c) => {
                let length = 1 + u32::from(c > 0xFFFF);
                Facts::character(Slots::of_char(c), length, length)
            }
            Node::Class(class) => {
                let set = &tree.classes[class.index()];
                let max_length = if tree.unicode && set.has_any_above(0xFFFF) { 2 } else { 1 };
                let min_length = if set.clip(0, 0xFFFF).next().is_none() { max_length } else { 1 };
                Facts::character(Slots::of_ranges(set.ranges()), min_length, max_length)
            }
            Node::Sequence(terms) => terms.iter().map(|term| all[term.index()]).fold(Facts::EMPTY, Facts::then),
            Node::Alternatives(options) => {
                options.iter().map(|option| all[option.index()]).reduce(Facts::or).unwrap_or(Facts::EMPTY)
            }
            Node::Capture { body, .. } => all[body.index()],
            Node::Repeat(repeat) => all[repeat.body.index()].repeated(repeat.min, repeat.max),
            Node::Look { look, .. } if look.behind || look.negated => Facts::CONDITION,
            Node::Look { body, .. } => Facts { passes: all[body.index()].first(Slots::ALL), ..Facts::CONDITION },
            &Node::Assert(assertion) => Facts::of_assertion(assertion),
            Node::Backreference { .. } => Facts { consumes: Slots::ALL, max_length: UNBOUNDED, ..Facts::CONDITION },
        };
        all.push(facts);
    }
    all
}
