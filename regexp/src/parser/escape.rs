//! What follows a backslash. Each reader starts just after it.

use super::names::Target;
use super::{Parser, Result, ascii};
use crate::Error::Syntax;
use crate::Flags;
use crate::charset::{CharSet, ClassSet, MAX_CODE_POINT};
use crate::properties::Property;
use crate::text::{combine_surrogates, is_lead, is_trail};
use crate::tree::NodeId;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Atom,
    Class,
}

impl Parser<'_> {
    pub(super) fn atom_escape(&mut self) -> Result<NodeId> {
        let start = self.position;
        if self.peek() != b'0'
            && let Some(number) = self.number(10, usize::MAX)
        {
            if self.unicode || number <= self.census().groups {
                return self.backreference_node(Target::Number(number));
            }
            self.position = start;
        }
        if self.peek() == b'k' && (self.unicode || self.census().has_names) {
            if !self.eat("k<") {
                return Err(Syntax("Invalid named reference"));
            }
            let name = self.group_name()?;
            return self.backreference_node(Target::Name(name));
        }
        if let Some(set) = self.class_escape(Place::Atom)? {
            return self.class_set_node(set);
        }
        let c = self.character_escape(Place::Atom)?;
        self.char_node(c)
    }

    /// `\d`, `\s`, `\w`, `\p` and their complements, closed over case.
    pub(super) fn class_escape(&mut self, place: Place) -> Result<Option<ClassSet>> {
        let letter = self.peek();
        let negated = letter.is_ascii_uppercase();
        let chars = match letter.to_ascii_lowercase() {
            b'd' => CharSet::digits(),
            b's' => CharSet::spaces(),
            b'w' => self.close_over_case(CharSet::word()),
            b'p' if self.unicode => return self.property_escape(negated, place).map(Some),
            _ => return Ok(None),
        };
        self.position += 1;
        Ok(Some(if negated { chars.complement() } else { chars }.into()))
    }

    fn property_escape(&mut self, negated: bool, place: Place) -> Result<ClassSet> {
        let sets_mode = self.flags.contains(Flags::UNICODE_SETS);
        self.position += 1;
        let property = self.property_name().filter(|property| !property.is_of_strings() || (sets_mode && !negated));
        let property = property.ok_or(Syntax(match place {
            Place::Atom => "Invalid property name",
            Place::Class => "Invalid property name in character class",
        }))?;
        if self.check_only {
            return Ok(ClassSet { may_contain_strings: property.is_of_strings(), ..ClassSet::default() });
        }
        let mut set = property.members();
        self.charge(set.chars.ranges().len() + set.strings.len())?;
        // `u` complements before it ignores case, and `v` after.
        if negated && !sets_mode {
            set.chars = set.chars.complement();
        }
        set = self.fold_class_set(set);
        if negated && sets_mode {
            set.chars = set.chars.complement();
        }
        Ok(set)
    }

    fn property_name(&mut self) -> Option<Property> {
        self.eat("{").then_some(())?;
        let rest = &self.source[self.position..];
        let length = rest.iter().position(|&unit| unit == u16::from(b'}'))?;
        self.position += length + 1;
        Property::named(&String::from_utf16(&rest[..length]).ok()?)
    }

    pub(super) fn character_escape(&mut self, place: Place) -> Result<u32> {
        let start = self.position;
        let c = self.next_char("\\ at end of pattern")?;
        let in_class = place == Place::Class;
        let next = self.peek();
        Ok(match ascii(c) {
            b'b' if in_class => 0x08,
            b't' => 0x09,
            b'n' => 0x0A,
            b'v' => 0x0B,
            b'f' => 0x0C,
            b'r' => 0x0D,
            b'c' if next.is_ascii_alphabetic() || (in_class && !self.unicode && matches!(next, b'0'..=b'9' | b'_')) => {
                self.position += 1;
                u32::from(next % 32)
            }
            b'c' if self.unicode => return Err(Syntax("Invalid Unicode escape")),
            b'c' => {
                self.position = start;
                b'\\'.into()
            }
            b'0' if !next.is_ascii_digit() => 0,
            b'0'..=b'7' if self.unicode => return Err(Syntax("Invalid decimal escape")),
            first @ b'0'..=b'7' => {
                self.position = start;
                self.number(8, if first <= b'3' { 3 } else { 2 }).map_or(0, |value| value as u32)
            }
            b'x' if let Some(value) = self.hex_digits(2) => value,
            b'u' if let Some(value) = self.unicode_escape(self.unicode) => value,
            b'u' if self.unicode => return Err(Syntax("Invalid Unicode escape")),
            b'-' if in_class => c,
            byte if b"^$\\.*+?()[]{}|/".contains(&byte) => c,
            byte if self.unicode || (byte == b'k' && self.census().has_names) => return Err(Syntax("Invalid escape")),
            _ => c,
        })
    }

    /// Reads what follows `\u`. With `code_points`, that may be braces, or two escapes that form a pair.
    pub(super) fn unicode_escape(&mut self, code_points: bool) -> Option<u32> {
        if code_points && self.eat("{") {
            let value = self.number(16, usize::MAX).filter(|&value| value <= MAX_CODE_POINT.into())?;
            return self.eat("}").then_some(value as u32);
        }
        let first = self.hex_digits(4)?;
        let after_first = self.position;
        if code_points && is_lead(first) && self.eat("\\u") {
            match self.hex_digits(4) {
                Some(second) if is_trail(second) => return Some(combine_surrogates(first, second)),
                _ => self.position = after_first,
            }
        }
        Some(first)
    }

    /// Reads exactly `count` digits, or nothing.
    fn hex_digits(&mut self, count: usize) -> Option<u32> {
        (0..count).all(|distance| self.peek_at(distance).is_ascii_hexdigit()).then_some(())?;
        self.number(16, count).map(|value| value as u32)
    }
}
