//! Testing whether a unit is in a set: by comparing if the set is one range or all but one, and else by a table.

use std::collections::HashSet;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};
use upshift_regexp::program::{CharSet, END_SLOT, Guard, WIDE_SLOT};

use crate::Width;
use crate::emit::Emitter;

const MAX_LATIN1: u32 = u8::MAX as u32;
const MAX_UNIT: u32 = u16::MAX as u32;

/// Constant data. A table stays where it is, and equal ones are shared.
#[derive(Default)]
pub struct Tables(HashSet<Box<[u8]>>);

impl Tables {
    fn address_of(&mut self, bytes: &[u8]) -> i64 {
        self.0.insert(bytes.into());
        self.0.get(bytes).expect("it was just added").as_ptr() as i64
    }

    pub fn size_in_bytes(&self) -> usize {
        self.0.iter().map(|table| table.len()).sum()
    }
}

/// Where one of a guard's paths can match.
pub struct Allowed {
    pub units: CharSet,
    pub at_end: bool,
}

impl Allowed {
    pub fn by(guard: &Guard, path: u8) -> Allowed {
        let range = |slot: usize| (slot as u32, if slot == WIDE_SLOT { MAX_UNIT } else { slot as u32 });
        let units = CharSet::new((0..=WIDE_SLOT).filter(|&slot| guard.0[slot] & path != 0).map(range));
        Allowed { units, at_end: guard.0[END_SLOT] & path != 0 }
    }
}

/// The members in `first..=last`.
fn clip(set: &CharSet, first: u32, last: u32) -> Vec<(u32, u32)> {
    let ranges = set.ranges().iter().map(|range| (range.0.max(first), range.1.min(last)));
    ranges.filter(|range| range.0 <= range.1).collect()
}

impl Emitter<'_> {
    fn max_unit(&self) -> u32 {
        if self.width == Width::Latin1 { MAX_LATIN1 } else { MAX_UNIT }
    }

    pub fn has_every_unit(&self, set: &CharSet) -> bool {
        clip(&set.complement(), 0, self.max_unit()).is_empty()
    }

    pub fn look_up(&mut self, table: &[u8], index: Value) -> Value {
        let address = self.tables.address_of(table);
        let table = self.constant(address);
        let address = self.b.ins().iadd(table, index);
        self.b.ins().uload8(I64, MemFlagsData::trusted(), address, 0)
    }

    /// Goes on here if `unit` is in `set`, and to `otherwise` if not.
    pub fn require_in(&mut self, set: &CharSet, unit: Value, otherwise: Block) {
        let [inside] = self.blocks();
        self.branch_on(set, unit, (0, self.max_unit()), inside, otherwise);
        self.b.switch_to_block(inside);
    }

    /// The same for a class, to which half of a pair means nothing.
    pub fn require_class(&mut self, class: &CharSet, unit: Value, otherwise: Block) {
        if self.pairs {
            let kind = self.b.ins().band_imm_u(unit, 0xF800);
            self.jump_if_constant(kind, IntCC::Equal, 0xD800, self.give_up);
        }
        self.require_in(class, unit, otherwise);
    }

    /// Goes on here if a guard allows a path at the position, and to `otherwise` if not.
    pub fn require_allowed(&mut self, allowed: &Allowed, otherwise: Block) {
        let [inside] = self.blocks();
        self.jump_if_at(self.length, if allowed.at_end { inside } else { otherwise });
        let unit = self.unit(0);
        self.branch_on(&allowed.units, unit, (0, self.max_unit()), inside, otherwise);
        self.b.switch_to_block(inside);
    }

    /// `unit` is known to lie in `first..=last`.
    fn branch_on(&mut self, set: &CharSet, unit: Value, (first, last): (u32, u32), inside: Block, outside: Block) {
        let members = clip(set, first, last);
        let (test, yes, no) = match (&members[..], &clip(&set.complement(), first, last)[..]) {
            ([], _) => return self.jump(outside),
            (_, []) => return self.jump(inside),
            (&[range], _) => (self.is_in_range(unit, range), inside, outside),
            (_, &[range]) => (self.is_in_range(unit, range), outside, inside),
            _ if last == MAX_LATIN1 => {
                let mut table = [0; WIDE_SLOT];
                members.iter().for_each(|range| table[range.0 as usize..=range.1 as usize].fill(1));
                (self.look_up(&table, unit), inside, outside)
            }
            _ if first == 0 => {
                let [wide] = self.blocks();
                self.jump_if_constant(unit, IntCC::UnsignedGreaterThan, MAX_LATIN1.into(), wide);
                self.branch_on(set, unit, (0, MAX_LATIN1), inside, outside);
                self.b.switch_to_block(wide);
                return self.branch_on(set, unit, (MAX_LATIN1 + 1, last), inside, outside);
            }
            _ => (self.is_in_bitmap(unit, &members), inside, outside),
        };
        self.b.ins().brif(test, yes, &[], no, &[]);
    }

    fn is_in_range(&mut self, unit: Value, (first, last): (u32, u32)) -> Value {
        if first == last {
            return self.b.ins().icmp_imm_u(IntCC::Equal, unit, i64::from(first));
        }
        let distance = self.add(unit, -i64::from(first));
        self.b.ins().icmp_imm_u(IntCC::UnsignedLessThanOrEqual, distance, i64::from(last - first))
    }

    fn is_in_bitmap(&mut self, unit: Value, members: &[(u32, u32)]) -> Value {
        let mut bitmap = vec![0; (MAX_UNIT as usize + 1) / 8];
        members.iter().flat_map(|range| range.0..=range.1).for_each(|c| bitmap[c as usize / 8] |= 1 << (c % 8));
        let index = self.b.ins().ushr_imm_u(unit, 3);
        let bit = self.b.ins().band_imm_u(unit, 7);
        let byte = self.look_up(&bitmap, index);
        let shifted = self.b.ins().ushr(byte, bit);
        self.b.ins().band_imm_u(shifted, 1)
    }
}
