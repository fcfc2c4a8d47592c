//! The specification's two Canonicalize rules.
//!
//! Matching does not canonicalize, except for backreferences. The parser instead closes each set: it adds every
//! character that has the same canonical form as a member.

use std::sync::LazyLock;

use icu_casemap::CaseMapper;
use icu_properties::{CodePointSetData, props::ChangesWhenCasemapped};

use crate::charset::CharSet;

/// The only characters outside ASCII that fold into it, each with its folded form.
pub const FOLDS_TO_ASCII: [(u32, u8); 2] = [(0x17F, b's'), (0x212A, b'k')];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaseRule {
    /// Without `u` or `v`: the upper case, if that is one code unit and does not lead into ASCII.
    Uppercase,
    /// With `u` or `v`: simple case folding.
    Fold,
}

/// A character that has a case mapping.
struct Cased {
    c: u32,
    canonical: u32,
    /// The index of the next equivalent character; these links form a ring.
    next: usize,
}

impl CaseRule {
    pub fn canonicalize(self, c: u32) -> u32 {
        match (u8::try_from(c), self) {
            (Ok(byte @ ..0x80), CaseRule::Uppercase) => byte.to_ascii_uppercase().into(),
            (Ok(byte @ ..0x80), CaseRule::Fold) => byte.to_ascii_lowercase().into(),
            _ => {
                let table = self.table();
                table.binary_search_by_key(&c, |entry| entry.c).map_or(c, |index| table[index].canonical)
            }
        }
    }

    pub fn close(self, set: &CharSet) -> CharSet {
        let mut ranges = set.ranges().to_vec();
        for &range in set.ranges() {
            // Most patterns are ASCII, and should not pay for building the table.
            if range.1 < 0x80 {
                self.add_ascii_equivalents(range, &mut ranges)
            } else {
                self.add_equivalents(range, &mut ranges)
            }
        }
        CharSet::new(ranges)
    }

    fn add_ascii_equivalents(self, (first, last): (u32, u32), out: &mut Vec<(u32, u32)>) {
        for (a, z) in [(0x41, 0x5A), (0x61, 0x7A)] {
            if first <= z && last >= a {
                out.push((first.max(a) ^ 0x20, last.min(z) ^ 0x20));
            }
        }
        for (c, folded) in FOLDS_TO_ASCII {
            let is_member = |letter: u8| (first..=last).contains(&letter.into());
            if self == CaseRule::Fold && (is_member(folded) || is_member(folded.to_ascii_uppercase())) {
                out.push((c, c));
            }
        }
    }

    fn add_equivalents(self, (first, last): (u32, u32), out: &mut Vec<(u32, u32)>) {
        let table = self.table();
        let from = table.partition_point(|entry| entry.c < first);
        for member in table[from..].iter().take_while(|entry| entry.c <= last) {
            let mut other = &table[member.next];
            while !(first..=last).contains(&other.c) {
                out.push((other.c, other.c));
                other = &table[other.next];
            }
        }
    }

    /// Sorted by character.
    fn table(self) -> &'static [Cased] {
        static UPPERCASE: LazyLock<Vec<Cased>> = LazyLock::new(|| build_table(single_unit_uppercase));
        static FOLD: LazyLock<Vec<Cased>> = LazyLock::new(|| build_table(|c| CaseMapper::new().simple_fold(c)));
        match self {
            CaseRule::Uppercase => &UPPERCASE,
            CaseRule::Fold => &FOLD,
        }
    }
}

fn single_unit_uppercase(c: char) -> char {
    let mut buffer = [0; 4];
    let upper = CaseMapper::new().uppercase_to_string(c.encode_utf8(&mut buffer), &"und".parse().expect("a valid tag"));
    match upper.parse::<char>() {
        Ok(upper) if upper.len_utf16() == 1 && (c.is_ascii() || !upper.is_ascii()) => upper,
        _ => c,
    }
}

fn build_table(canonicalize: fn(char) -> char) -> Vec<Cased> {
    let chars = CodePointSetData::new::<ChangesWhenCasemapped>().iter_ranges().flatten().filter_map(char::from_u32);
    let mut table: Vec<_> = chars.map(|c| Cased { c: c.into(), canonical: canonicalize(c).into(), next: 0 }).collect();
    let mut order: Vec<_> = table.iter().enumerate().map(|(index, entry)| (entry.canonical, index)).collect();
    order.sort_unstable();
    for ring in order.chunk_by(|a, b| a.0 == b.0) {
        for (position, &(_, index)) in ring.iter().enumerate() {
            table[index].next = ring[(position + 1) % ring.len()].1;
        }
    }
    table
}
