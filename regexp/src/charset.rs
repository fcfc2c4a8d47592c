//! Sets of code points, as the parser builds them.

use std::collections::BTreeSet;

use crate::case::FOLDS_TO_ASCII;

pub const MAX_CODE_POINT: u32 = 0x10_FFFF;

/// Inclusive ranges that are sorted and neither overlap nor touch, so equal sets compare equal.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CharSet(Vec<(u32, u32)>);

impl CharSet {
    pub fn new(ranges: impl IntoIterator<Item = (u32, u32)>) -> CharSet {
        let mut ranges: Vec<_> = ranges.into_iter().collect();
        ranges.sort_unstable();
        ranges.dedup_by(|next, kept| {
            let joins = next.0 <= kept.1 + 1;
            if joins {
                kept.1 = kept.1.max(next.1);
            }
            joins
        });
        CharSet(ranges)
    }

    pub fn single(c: u32) -> CharSet {
        CharSet(vec![(c, c)])
    }

    pub fn digits() -> CharSet {
        CharSet(vec![(0x30, 0x39)])
    }

    pub fn word() -> CharSet {
        CharSet(vec![(0x30, 0x39), (0x41, 0x5A), (0x5F, 0x5F), (0x61, 0x7A)])
    }

    /// What `\b` takes for word characters.
    pub fn boundary_word(folded: bool) -> CharSet {
        let folding = FOLDS_TO_ASCII.iter().filter(|_| folded).map(|entry| CharSet::single(entry.0));
        CharSet::union(folding.chain([CharSet::word()]))
    }

    pub fn line_terminators() -> CharSet {
        CharSet(vec![(0x0A, 0x0A), (0x0D, 0x0D), (0x2028, 0x2029)])
    }

    /// WhiteSpace and LineTerminator.
    pub fn spaces() -> CharSet {
        let singles = [0x20, 0xA0, 0x1680, 0x202F, 0x205F, 0x3000, 0xFEFF].map(|c| (c, c));
        CharSet::new([(0x09, 0x0D), (0x2000, 0x200A), (0x2028, 0x2029)].into_iter().chain(singles))
    }

    pub fn ranges(&self) -> &[(u32, u32)] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The ranges of the members in `first..=last`.
    pub fn clip(&self, first: u32, last: u32) -> impl Iterator<Item = (u32, u32)> {
        let ranges = self.0.iter().map(move |range| (range.0.max(first), range.1.min(last)));
        ranges.filter(|range| range.0 <= range.1)
    }

    pub fn has_any_above(&self, c: u32) -> bool {
        self.0.last().is_some_and(|range| range.1 > c)
    }

    pub fn contains(&self, c: u32) -> bool {
        self.0.get(self.0.partition_point(|range| range.1 < c)).is_some_and(|range| range.0 <= c)
    }

    pub fn complement(&self) -> CharSet {
        let mut gaps = Vec::with_capacity(self.0.len() + 1);
        let mut next = 0;
        for &(first, last) in &self.0 {
            if next < first {
                gaps.push((next, first - 1));
            }
            next = last + 1;
        }
        if next <= MAX_CODE_POINT {
            gaps.push((next, MAX_CODE_POINT));
        }
        CharSet(gaps)
    }

    pub fn union(sets: impl IntoIterator<Item = CharSet>) -> CharSet {
        CharSet::new(sets.into_iter().flat_map(|set| set.0))
    }

    pub fn intersection(&self, other: &CharSet) -> CharSet {
        CharSet::union([self.complement(), other.complement()]).complement()
    }
}

/// A rough guess at how many of a thousand units of text or source code lie in a range.
pub fn commonness((first, last): (u32, u32)) -> u32 {
    let ascii = (first..=last.min(0x7F)).map(|unit| match unit as u8 {
        b' ' => 120,
        b'e' | b't' | b'a' | b'o' | b'i' | b'n' | b's' | b'r' => 45,
        b'a'..=b'z' => 12,
        b'0'..=b'9' | b'.' | b',' | b'\n' => 8,
        b'!'..=b'~' => 2,
        _ => 0,
    });
    let others = (last + 1).saturating_sub(first.max(0x80));
    ascii.sum::<u32>() + others.div_ceil(4).min(100)
}

/// The value of a class under `v`, whose members may be strings.
#[derive(Debug, Default)]
pub struct ClassSet {
    pub chars: CharSet,
    /// The members whose length is not one.
    pub strings: BTreeSet<Vec<u32>>,
    /// The specification's MayContainStrings, which goes by syntax and not by what is left in `strings`.
    pub may_contain_strings: bool,
}

impl From<CharSet> for ClassSet {
    fn from(chars: CharSet) -> ClassSet {
        ClassSet { chars, ..ClassSet::default() }
    }
}

impl ClassSet {
    pub fn of_strings(members: impl IntoIterator<Item = Vec<u32>>) -> ClassSet {
        let (singles, strings): (BTreeSet<_>, BTreeSet<_>) = members.into_iter().partition(|member| member.len() == 1);
        let chars = CharSet::new(singles.iter().map(|member| (member[0], member[0])));
        ClassSet { chars, may_contain_strings: !strings.is_empty(), strings }
    }

    pub fn union(operands: impl IntoIterator<Item = ClassSet>) -> ClassSet {
        let mut result = ClassSet::default();
        result.chars = CharSet::union(operands.into_iter().map(|operand| {
            result.strings.extend(operand.strings);
            result.may_contain_strings |= operand.may_contain_strings;
            operand.chars
        }));
        result
    }

    pub fn intersection(mut self, others: impl Iterator<Item = ClassSet>) -> ClassSet {
        let mut outside = vec![self.chars.complement()];
        for other in others {
            outside.push(other.chars.complement());
            self.strings.retain(|string| other.strings.contains(string));
            self.may_contain_strings &= other.may_contain_strings;
        }
        ClassSet { chars: CharSet::union(outside).complement(), ..self }
    }

    pub fn difference(mut self, others: impl Iterator<Item = ClassSet>) -> ClassSet {
        let removed = ClassSet::union(others);
        self.strings.retain(|string| !removed.strings.contains(string));
        ClassSet { chars: CharSet::union([self.chars.complement(), removed.chars]).complement(), ..self }
    }
}
