//! Character classes. Each reader starts just after the `[`.

use std::mem;

use super::escape::Place;
use super::{Parser, Result, ascii};
use crate::Error::{self, Syntax};
use crate::charset::{CharSet, ClassSet};
use crate::tree::NodeId;
use crate::{Flags, MAX_NESTING};

const UNTERMINATED: &str = "Unterminated character class";
const OUT_OF_ORDER: Error = Syntax("Range out of order in character class");
const BAD_RANGE: Error = Syntax("Invalid character class");
const BAD_CHARACTER: Error = Syntax("Invalid character in character class");
const BAD_OPERATION: Error = Syntax("Invalid set operation in character class");

enum ClassAtom {
    Char(u32),
    Set(CharSet),
}

/// A class under `v` whose `]` has not been read.
struct OpenClass {
    negated: bool,
    /// Unknown until something follows the first operand.
    operator: Option<Operator>,
    operands: Vec<ClassSet>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operator {
    Union,
    Intersection,
    Difference,
}

impl OpenClass {
    /// One class has one kind of operator.
    fn require(&mut self, operator: Operator) -> Result<()> {
        if *self.operator.get_or_insert(operator) == operator { Ok(()) } else { Err(BAD_OPERATION) }
    }

    fn evaluate(self) -> Result<ClassSet> {
        let mut operands = self.operands.into_iter();
        let set = match self.operator {
            None | Some(Operator::Union) => ClassSet::union(operands),
            Some(Operator::Intersection) => operands.next().unwrap_or_default().intersection(operands),
            Some(Operator::Difference) => operands.next().unwrap_or_default().difference(operands),
        };
        match self.negated {
            true if set.may_contain_strings => Err(Syntax("Negated character class may contain strings")),
            true => Ok(set.chars.complement().into()),
            false => Ok(set),
        }
    }
}

impl Parser<'_> {
    pub(super) fn class(&mut self) -> Result<NodeId> {
        if self.flags.contains(Flags::UNICODE_SETS) {
            let set = self.class_set_expression()?;
            self.class_set_node(set)
        } else {
            let set = self.class_ranges()?;
            self.set_node(set)
        }
    }

    fn class_ranges(&mut self) -> Result<CharSet> {
        let negated = self.eat("^");
        let mut ranges = Vec::new();
        let mut escapes = Vec::new();
        while !self.eat("]") {
            let first = self.class_atom()?;
            let atoms = if !self.sees("-]") && self.eat("-") {
                match (first, self.class_atom()?) {
                    (ClassAtom::Char(first), ClassAtom::Char(last)) if first > last => return Err(OUT_OF_ORDER),
                    (ClassAtom::Char(first), ClassAtom::Char(last)) => {
                        ranges.push((first, last));
                        continue;
                    }
                    _ if self.unicode => return Err(BAD_RANGE),
                    (first, last) => [Some(first), Some(ClassAtom::Char(b'-'.into())), Some(last)],
                }
            } else {
                [Some(first), None, None]
            };
            for atom in atoms.into_iter().flatten() {
                match atom {
                    ClassAtom::Char(c) => ranges.push((c, c)),
                    ClassAtom::Set(set) => escapes.push(set),
                }
            }
        }
        let set = CharSet::union(escapes.into_iter().chain([self.close_over_case(CharSet::new(ranges))]));
        Ok(if negated { set.complement() } else { set })
    }

    fn class_atom(&mut self) -> Result<ClassAtom> {
        if !self.eat("\\") {
            return self.next_char(UNTERMINATED).map(ClassAtom::Char);
        }
        match self.class_escape(Place::Class)? {
            Some(set) => Ok(ClassAtom::Set(set.chars)),
            None => self.character_escape(Place::Class).map(ClassAtom::Char),
        }
    }

    fn class_set_expression(&mut self) -> Result<ClassSet> {
        let mut enclosing = Vec::new();
        let mut class = self.open_class();
        loop {
            let operand = if self.eat("]") {
                let Some(outer) = enclosing.pop() else { return class.evaluate() };
                let inner = mem::replace(&mut class, outer).evaluate()?;
                self.charge(inner.chars.ranges().len() + inner.strings.len())?;
                inner
            } else {
                if !class.operands.is_empty() {
                    class.require(self.class_operator()?)?;
                }
                if self.eat("[") {
                    if enclosing.len() == MAX_NESTING {
                        return Err(Error::TooDeep);
                    }
                    enclosing.push(mem::replace(&mut class, self.open_class()));
                    continue;
                }
                self.class_operand(&mut class)?
            };
            class.operands.push(operand);
        }
    }

    fn open_class(&mut self) -> OpenClass {
        OpenClass { negated: self.eat("^"), operator: None, operands: Vec::new() }
    }

    fn class_operator(&mut self) -> Result<Operator> {
        if self.position == self.source.len() {
            Err(Syntax(UNTERMINATED))
        } else if self.sees("&&&") {
            Err(BAD_CHARACTER)
        } else if self.eat("&&") {
            Ok(Operator::Intersection)
        } else if self.eat("--") {
            Ok(Operator::Difference)
        } else {
            Ok(Operator::Union)
        }
    }

    /// Any operand but a nested class.
    fn class_operand(&mut self, class: &mut OpenClass) -> Result<ClassSet> {
        if self.eat("\\q{") {
            return self.class_strings();
        }
        if self.eat("\\") {
            if let Some(set) = self.class_escape(Place::Class)? {
                return Ok(set);
            }
            self.position -= 1;
        }
        let first = self.class_set_character()?;
        let mut last = first;
        if !self.sees("--") && self.eat("-") {
            class.require(Operator::Union)?;
            last = self.class_set_character()?;
        }
        if first > last {
            return Err(OUT_OF_ORDER);
        }
        Ok(self.close_over_case(CharSet::new([(first, last)])).into())
    }

    /// The rest of `\q{…|…}`.
    fn class_strings(&mut self) -> Result<ClassSet> {
        let mut members = Vec::new();
        let mut member = Vec::new();
        while !self.eat("}") {
            if self.eat("|") {
                members.push(mem::take(&mut member));
            } else {
                member.push(self.class_set_character()?);
            }
        }
        members.push(member);
        Ok(self.fold_class_set(ClassSet::of_strings(members)))
    }

    fn class_set_character(&mut self) -> Result<u32> {
        let c = self.next_char(UNTERMINATED)?;
        match ascii(c) {
            b'\\' if b"&-!#%,:;<=>@`~".contains(&self.peek()) => self.next_char(UNTERMINATED),
            b'\\' => self.character_escape(Place::Class),
            byte if b"()[]{}/-|".contains(&byte) => Err(BAD_CHARACTER),
            byte if byte == self.peek() && b"&!#$%*+,.:;<=>?@^`~".contains(&byte) => Err(BAD_OPERATION),
            _ => Ok(c),
        }
    }

    /// Makes set operations ignore case where `i` applies: characters are closed over, strings made canonical.
    pub(super) fn fold_class_set(&self, set: ClassSet) -> ClassSet {
        let Some(rule) = self.case_rule() else { return set };
        let fold = |string: &Vec<u32>| string.iter().map(|&c| rule.canonicalize(c)).collect();
        ClassSet { chars: rule.close(&set.chars), strings: set.strings.iter().map(fold).collect(), ..set }
    }
}
