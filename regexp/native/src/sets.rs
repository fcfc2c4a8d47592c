//! Testing whether a unit is in a set: by comparing if the set is simple, and else by a table.

use std::collections::{HashMap, HashSet};

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};
use upshift_regexp::program::{CharSet, END_SLOT, Guard, WIDE_SLOT};

use crate::Width;
use crate::emit::Emitter;

const MAX_LATIN1: u32 = u8::MAX as u32;
const MAX_UNIT: u32 = u16::MAX as u32;
/// Beyond Latin-1, a table has a bitmap for each distinct page of characters.
const PAGE_BITS: u32 = 8;
const PAGE_BYTES: usize = (1 << PAGE_BITS) / 8;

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

impl Emitter<'_> {
    pub fn max_unit(&self) -> u32 {
        if self.width == Width::Latin1 { MAX_LATIN1 } else { MAX_UNIT }
    }

    pub fn has_every_unit(&self, set: &CharSet) -> bool {
        set.complement().clip(0, self.max_unit()).next().is_none()
    }

    pub fn look_up(&mut self, table: &[u8], index: Value) -> Value {
        let address = self.tables.address_of(table);
        let table = self.constant(address);
        let address = self.b.ins().iadd(table, index);
        self.b.ins().uload8(I64, MemFlagsData::trusted(), address, 0)
    }

    pub fn look_up_word(&mut self, table: &[u32], index: Value) -> Value {
        let bytes: Vec<u8> = table.iter().flat_map(|word| word.to_le_bytes()).collect();
        let address = self.tables.address_of(&bytes);
        let table = self.constant(address);
        let offset = self.b.ins().ishl_imm_u(index, 2);
        let address = self.b.ins().iadd(table, offset);
        self.b.ins().uload32(MemFlagsData::new().with_notrap(), address, 0)
    }

    /// Goes on here if `unit` is in `set`, and to `otherwise` if not.
    pub fn require_in(&mut self, set: &CharSet, unit: Value, otherwise: Block) {
        self.require_within(set, unit, (0, self.max_unit()), otherwise);
    }

    /// The same for a character that is known to lie in `bounds`.
    pub fn require_within(&mut self, set: &CharSet, c: Value, bounds: (u32, u32), otherwise: Block) {
        let [inside] = self.blocks();
        self.branch_on(set, c, bounds, inside, otherwise);
        self.b.switch_to_block(inside);
    }

    /// Goes on here if a guard allows a path at `position`, and to `otherwise` if not.
    pub fn require_allowed(&mut self, allowed: &Allowed, position: Value, otherwise: Block) {
        if allowed.at_end && self.has_every_unit(&allowed.units) {
            return;
        }
        let [inside] = self.blocks();
        self.jump_if(position, IntCC::Equal, self.length, if allowed.at_end { inside } else { otherwise });
        let unit = self.unit_at(position, 0);
        self.branch_on(&allowed.units, unit, (0, self.max_unit()), inside, otherwise);
        self.b.switch_to_block(inside);
    }

    /// `c` is known to lie in `first..=last`.
    fn branch_on(&mut self, set: &CharSet, c: Value, (first, last): (u32, u32), inside: Block, outside: Block) {
        let members: Vec<_> = set.clip(first, last).collect();
        let others: Vec<_> = set.complement().clip(first, last).collect();
        let (test, yes, no) = match (&members[..], &others[..]) {
            ([], _) => return self.jump(outside),
            (_, []) => return self.jump(inside),
            (&[range], _) => (self.is_in_range(c, range), inside, outside),
            (_, &[range]) => (self.is_in_range(c, range), outside, inside),
            // As the two cases of a letter are.
            (&[lower, upper], _) if let Some(bit) = distinguishing_bit(lower, upper) => {
                let raised = self.b.ins().bor_imm_u(c, i64::from(bit));
                (self.is_in_range(raised, upper), inside, outside)
            }
            _ if last == MAX_LATIN1 => {
                let mut table = [0; WIDE_SLOT];
                members.iter().for_each(|range| table[range.0 as usize..=range.1 as usize].fill(1));
                (self.look_up(&table, c), inside, outside)
            }
            _ if first == 0 && members[0].0 <= MAX_LATIN1 => {
                let [wide] = self.blocks();
                self.jump_if_constant(c, IntCC::UnsignedGreaterThan, MAX_LATIN1.into(), wide);
                self.branch_on(set, c, (0, MAX_LATIN1), inside, outside);
                self.b.switch_to_block(wide);
                return self.branch_on(set, c, (MAX_LATIN1 + 1, last), inside, outside);
            }
            _ if span(&others) < span(&members) => (self.is_in_ranges(c, &others, inside), outside, inside),
            _ => (self.is_in_ranges(c, &members, outside), inside, outside),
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

    /// A character that lies beyond all the ranges goes to `beyond` instead.
    fn is_in_ranges(&mut self, c: Value, ranges: &[(u32, u32)], beyond: Block) -> Value {
        let least = ranges[0].0;
        let distance = self.add(c, -i64::from(least));
        self.jump_if_constant(distance, IntCC::UnsignedGreaterThan, span(ranges).into(), beyond);
        let mut bitmap = vec![0u8; (span(ranges) as usize / 8 + 1).next_multiple_of(PAGE_BYTES)];
        for bit in ranges.iter().flat_map(|range| range.0 - least..=range.1 - least) {
            bitmap[bit as usize / 8] |= 1 << (bit % 8);
        }
        let shifted = if span(ranges) < u64::BITS {
            let word = self.constant(i64::from_le_bytes(*bitmap.first_chunk().expect("there is a page")));
            self.b.ins().ushr(word, distance)
        } else {
            let byte = self.look_up_by_page(&bitmap, distance);
            let bit = self.b.ins().band_imm_u(distance, 7);
            self.b.ins().ushr(byte, bit)
        };
        self.b.ins().band_imm_u(shifted, 1)
    }

    /// The byte of `bitmap` that holds `bit`.
    fn look_up_by_page(&mut self, bitmap: &[u8], bit: Value) -> Value {
        let mut pages = Vec::new();
        let mut known = HashMap::new();
        let place = |page| {
            *known.entry(page).or_insert_with(|| {
                pages.extend_from_slice(page);
                (pages.len() - PAGE_BYTES) as u32
            })
        };
        let places: Vec<u32> = bitmap.chunks(PAGE_BYTES).map(place).collect();
        let number = self.b.ins().ushr_imm_u(bit, i64::from(PAGE_BITS));
        let page = self.look_up_word(&places, number);
        let byte = self.b.ins().ushr_imm_u(bit, 3);
        let byte = self.b.ins().band_imm_u(byte, PAGE_BYTES as i64 - 1);
        let index = self.b.ins().iadd(page, byte);
        self.look_up(&pages, index)
    }
}

/// The distance from the least member of some ranges to the greatest.
fn span(ranges: &[(u32, u32)]) -> u32 {
    ranges[ranges.len() - 1].1 - ranges[0].0
}

/// The bit that turns each member of `lower` into one of `upper`, and is set in all of those.
fn distinguishing_bit(lower: (u32, u32), upper: (u32, u32)) -> Option<u32> {
    let bit = upper.0 - lower.0;
    let is_one_block = bit.is_power_of_two() && lower.0 & bit == 0 && lower.0 / bit == lower.1 / bit;
    (is_one_block && upper.1 - lower.1 == bit).then_some(bit)
}
