//! From pattern text to a [`Tree`]: the grammar of ECMA-262 §22.2.1 and Annex B.1.2, with its early errors.
//!
//! This file reads groups, alternatives and quantifiers. The groups that are open are a stack on the heap.

mod build;
mod class;
mod escape;
mod names;

use std::collections::HashMap;
use std::mem;

use crate::case::CaseRule;
use crate::charset::CharSet;
use crate::error::Error::{self, Syntax};
use crate::text::Text;
use crate::tree::{Assertion, ClassId, Look, Node, NodeId, Repeat, Tree, UNBOUNDED};
use crate::{Flags, MAX_CAPTURES, MAX_NESTING};
use names::Names;

type Result<T> = std::result::Result<T, Error>;

pub fn parse(pattern: &[u16], flags: Flags) -> Result<Tree> {
    Parser::new(pattern, flags, false).pattern()
}

/// Finds the errors that [`parse`] finds, without the cost of Unicode tables.
pub fn check(pattern: &[u16], flags: Flags) -> Result<()> {
    Parser::new(pattern, flags, true).pattern().map(drop)
}

struct Parser<'a> {
    source: &'a [u16],
    position: usize,
    /// The flags in force here, after modifiers.
    flags: Flags,
    unicode: bool,
    /// Only errors matter: properties are left empty and sets are not closed over case.
    check_only: bool,
    nodes: Vec<Node>,
    classes: Vec<CharSet>,
    class_ids: HashMap<CharSet, ClassId>,
    /// What has been spent of [`crate::MAX_SIZE`].
    size: usize,
    next_capture: usize,
    names: Names,
    /// The innermost open group; at the top level, the pattern itself.
    group: Group,
    enclosing: Vec<Group>,
}

#[derive(Default)]
struct Group {
    kind: GroupKind,
    outer_flags: Flags,
    alternatives: Vec<NodeId>,
    terms: Vec<NodeId>,
    /// The number of the first capture in the body, and in the current alternative.
    first_capture: usize,
    first_capture_of_alternative: usize,
}

#[derive(Clone, Copy, Default)]
enum GroupKind {
    #[default]
    Plain,
    Capture(usize),
    Look(Look),
}

impl<'a> Parser<'a> {
    fn new(source: &'a [u16], flags: Flags, check_only: bool) -> Parser<'a> {
        Parser {
            source,
            position: 0,
            flags,
            unicode: flags.either_unicode(),
            check_only,
            nodes: Vec::new(),
            classes: Vec::new(),
            class_ids: HashMap::new(),
            size: 0,
            next_capture: 1,
            names: Names::default(),
            group: Group::default(),
            enclosing: Vec::new(),
        }
    }

    fn pattern(mut self) -> Result<Tree> {
        while self.position < self.source.len() {
            self.term()?;
        }
        if !self.enclosing.is_empty() {
            return Err(Syntax("Unterminated group"));
        }
        let root = self.finish_body()?;
        let (names, references) = self.names.resolve(self.next_capture)?;
        let Parser { nodes, classes, next_capture: capture_count, unicode, .. } = self;
        Ok(Tree { nodes, root, classes, references, names, capture_count, unicode })
    }

    fn term(&mut self) -> Result<()> {
        if self.quantifier_bounds().is_some() {
            return Err(Syntax("Nothing to repeat"));
        }
        let multiline = self.flags.contains(Flags::MULTILINE);
        let c = self.next_char("Unterminated group")?;
        let atom = match ascii(c) {
            b'|' => return self.finish_alternative(),
            b'(' => return self.open_group(),
            b')' => return self.close_group(),
            b'^' => return self.assertion(if multiline { Assertion::LineStart } else { Assertion::InputStart }),
            b'$' => return self.assertion(if multiline { Assertion::LineEnd } else { Assertion::InputEnd }),
            b'\\' if matches!(self.peek(), b'b' | b'B') => {
                let negated = self.peek() == b'B';
                self.position += 1;
                return self
                    .assertion(Assertion::WordBoundary { negated, folded: self.case_rule() == Some(CaseRule::Fold) });
            }
            b'\\' => self.atom_escape()?,
            b'.' if self.flags.contains(Flags::DOT_ALL) => self.set_node(CharSet::default().complement())?,
            b'.' => self.set_node(CharSet::line_terminators().complement())?,
            b'[' => self.class()?,
            b'{' | b'}' | b']' if self.unicode => return Err(Syntax("Lone quantifier brackets")),
            _ => self.char_node(c)?,
        };
        self.quantify(atom, self.next_capture)
    }

    fn assertion(&mut self, assertion: Assertion) -> Result<()> {
        let node = self.add(Node::Assert(assertion))?;
        self.group.terms.push(node);
        Ok(())
    }

    /// Adds `atom` to the current alternative, with the quantifier that follows it, if any.
    fn quantify(&mut self, mut atom: NodeId, first_capture: usize) -> Result<()> {
        if let Some((min, max)) = self.quantifier_bounds() {
            if min > max {
                return Err(Syntax("numbers out of order in {} quantifier"));
            }
            let [min, max] = [min, max].map(|bound| u32::try_from(bound).unwrap_or(UNBOUNDED));
            let greedy = !self.eat("?");
            atom =
                self.repeat_node(Repeat { body: atom, min, max, greedy, captures: first_capture..self.next_capture })?;
        } else if self.unicode && self.peek() == b'{' {
            return Err(Syntax("Incomplete quantifier"));
        }
        self.group.terms.push(atom);
        Ok(())
    }

    fn quantifier_bounds(&mut self) -> Option<(u64, u64)> {
        let start = self.position;
        let first = self.peek();
        self.position += 1;
        let bounds = match first {
            b'*' => Some((0, u64::MAX)),
            b'+' => Some((1, u64::MAX)),
            b'?' => Some((0, 1)),
            b'{' => self.number(10, usize::MAX).and_then(|min| {
                let max = if self.eat(",") { self.number(10, usize::MAX).unwrap_or(u64::MAX) } else { min };
                self.eat("}").then_some((min, max))
            }),
            _ => None,
        };
        if bounds.is_none() {
            self.position = start;
        }
        bounds
    }

    fn open_group(&mut self) -> Result<()> {
        if self.enclosing.len() == MAX_NESTING {
            return Err(Error::TooDeep);
        }
        let outer_flags = self.flags;
        let looks = [("?=", false, false), ("?!", false, true), ("?<=", true, false), ("?<!", true, true)];
        let kind = if let Some((_, behind, negated)) = looks.into_iter().find(|look| self.eat(look.0)) {
            GroupKind::Look(Look { behind, negated })
        } else if self.eat("?<") {
            self.declare_name()?;
            self.new_capture()?
        } else if self.eat("?") {
            self.modifiers()?;
            GroupKind::Plain
        } else {
            self.new_capture()?
        };
        let first_capture = self.next_capture;
        let group =
            Group { kind, outer_flags, first_capture, first_capture_of_alternative: first_capture, ..Group::default() };
        self.enclosing.push(mem::replace(&mut self.group, group));
        Ok(())
    }

    fn new_capture(&mut self) -> Result<GroupKind> {
        if self.next_capture > MAX_CAPTURES {
            return Err(Error::TooManyCaptures);
        }
        self.next_capture += 1;
        Ok(GroupKind::Capture(self.next_capture - 1))
    }

    /// Reads the `ims-ims:` of a non-capturing group and applies it.
    fn modifiers(&mut self) -> Result<()> {
        let mut seen = Flags::default();
        let mut removing = false;
        loop {
            let flag = match ascii(self.next_char("Invalid group")?) {
                b'i' => Flags::IGNORE_CASE,
                b'm' => Flags::MULTILINE,
                b's' => Flags::DOT_ALL,
                b'-' if removing => return Err(Syntax("Multiple dashes in flag group")),
                b'-' => {
                    removing = true;
                    continue;
                }
                b':' if removing && seen == Flags::default() => return Err(Syntax("Invalid flag group")),
                b':' => return Ok(()),
                _ => return Err(Syntax("Invalid group")),
            };
            if seen.contains(flag) {
                return Err(Syntax("Repeated flag in flag group"));
            }
            seen = seen | flag;
            self.flags = if removing { self.flags.without(flag) } else { self.flags | flag };
        }
    }

    fn close_group(&mut self) -> Result<()> {
        let outer = self.enclosing.pop().ok_or(Syntax("Unmatched ')'"))?;
        let body = self.finish_body()?;
        let group = mem::replace(&mut self.group, outer);
        self.flags = group.outer_flags;
        let (atom, first_capture) = match group.kind {
            GroupKind::Plain => (body, group.first_capture),
            GroupKind::Capture(index) => (self.add(Node::Capture { index, body })?, index),
            GroupKind::Look(look) => {
                if (look.behind || self.unicode) && self.quantifier_bounds().is_some() {
                    return Err(Syntax("Invalid quantifier"));
                }
                (self.look_node(look, body)?, group.first_capture)
            }
        };
        self.quantify(atom, first_capture)
    }

    fn finish_alternative(&mut self) -> Result<()> {
        let terms = mem::take(&mut self.group.terms);
        let alternative = self.sequence_node(terms)?;
        self.group.alternatives.push(alternative);
        self.group.first_capture_of_alternative = self.next_capture;
        Ok(())
    }

    fn finish_body(&mut self) -> Result<NodeId> {
        self.finish_alternative()?;
        let alternatives = mem::take(&mut self.group.alternatives);
        self.alternatives_node(alternatives)
    }

    fn case_rule(&self) -> Option<CaseRule> {
        let rule = if self.unicode { CaseRule::Fold } else { CaseRule::Uppercase };
        (self.flags.contains(Flags::IGNORE_CASE) && !self.check_only).then_some(rule)
    }

    fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    /// The unit `distance` ahead, as [`ascii`] gives it; the end of the pattern is [`NOT_SYNTAX`] too.
    fn peek_at(&self, distance: usize) -> u8 {
        self.source.get(self.position + distance).map_or(NOT_SYNTAX, |&unit| ascii(unit.into()))
    }

    fn sees(&self, text: &str) -> bool {
        text.bytes().enumerate().all(|(distance, byte)| self.peek_at(distance) == byte)
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.sees(text);
        if found {
            self.position += text.len();
        }
        found
    }

    /// Reads a code point under `u` or `v`, and a code unit otherwise.
    fn next_char(&mut self, error_at_end: &'static str) -> Result<u32> {
        let next = match self.unicode {
            true => Text::<u16, true>(self.source).char_after(self.position),
            false => Text::<u16, false>(self.source).char_after(self.position),
        };
        let (c, after) = next.ok_or(Syntax(error_at_end))?;
        self.position = after;
        Ok(c)
    }

    /// Reads from one to `max_digits` digits. The value saturates.
    fn number(&mut self, radix: u32, max_digits: usize) -> Option<u64> {
        let start = self.position;
        let mut value = 0u64;
        while self.position - start < max_digits
            && let Some(digit) = char::from(self.peek()).to_digit(radix)
        {
            value = value.saturating_mul(radix.into()).saturating_add(digit.into());
            self.position += 1;
        }
        (self.position > start).then_some(value)
    }
}

/// Stands for every character outside ASCII, none of which has a meaning in the grammar.
const NOT_SYNTAX: u8 = 0x80;

fn ascii(c: u32) -> u8 {
    c.min(NOT_SYNTAX.into()) as u8
}
