//! From an exit's sources to values: boxing, and making the objects that escape analysis had removed.

use rustc_hash::FxHashMap;
use upshift_vm::{BigInt, Code, Gc, Kind, List, Space, Value, Vm};

use super::{ExitTable, Recipe, Source};
use crate::helpers::from_arguments;
use crate::ir::{allocation_field, allocation_size};

pub struct Values<'a> {
    vm: &'a Vm,
    code: Gc<Code>,
    table: &'a ExitTable,
    /// It lies on the native stack, so the cells in it stay alive and in place.
    area: &'a [u64],
    /// The virtual objects that have been made, and the index of each.
    made: List,
    identities: FxHashMap<u32, usize>,
}

impl<'a> Values<'a> {
    pub fn new(vm: &'a Vm, code: Gc<Code>, table: &'a ExitTable, area: &'a [u64]) -> Values<'a> {
        Values { vm, code, table, area, made: List::new(vm), identities: FxHashMap::default() }
    }

    /// A virtual object has been made.
    pub fn bits(&self, source: Source) -> u64 {
        match source {
            Source::Bits(index) => self.table.constant_bits[index as usize],
            Source::Home(word, form) => form.boxed(self.area[word as usize]),
            Source::Constant(index) => self.code.constants.get().expect("it has constants").get(index as usize).bits(),
            Source::Virtual(index) => self.made[self.identities[&self.table.virtuals[index as usize].identity]].bits(),
        }
    }

    /// `None` for the result of a call that threw.
    pub fn outcome(&self, source: Source) -> Option<Value> {
        // SAFETY: the interpreter's registers hold values, and so does all that a check has looked at.
        Some(self.bits(source)).filter(|&bits| bits != 0).map(|bits| unsafe { Value::from_bits(bits) })
    }

    pub fn value(&self, source: Source) -> Value {
        self.outcome(source).unwrap_or_default()
    }

    pub fn make(&mut self, source: Source) {
        let Source::Virtual(index) = source else { return };
        let this = &self.table.virtuals[index as usize];
        if self.identities.contains_key(&this.identity) {
            return;
        }
        let parts = &self.table.parts[this.parts.range()];
        parts.iter().for_each(|&part| self.make(part));
        let object = match this.recipe {
            Recipe::Allocate(kind) => self.allocate(kind, parts),
            Recipe::BigInt(op) => {
                let [left, right] = [0, 1].map(|nth| self.value(parts[nth]).as_bigint().expect("it was checked"));
                BigInt::binary(self.vm, op, left, right).expect("the operands are of moderate size").into()
            }
            Recipe::Arguments(helper) => {
                let callee = self.value(parts[0]).as_function().expect("it is the callee");
                from_arguments(self.vm, helper, callee, self.bits(parts[1]) as *const Value, self.value(parts[2]))
            }
        };
        self.identities.insert(this.identity, self.made.len());
        self.made.push(self.vm, object);
    }

    /// What the `Allocate` would have done.
    fn allocate(&self, kind: Kind, fields: &[Source]) -> Value {
        let word = self.bits(fields[0]) as u32;
        let size = allocation_size(kind, fields.len());
        let cell = self.vm.heap.allocate(self.vm, Space::Young, word, kind as u8, size).as_ptr().cast::<u8>();
        for (nth, &field) in fields.iter().enumerate().skip(1) {
            let (offset, width) = allocation_field(kind, nth);
            let bytes = self.bits(field).to_le_bytes();
            // SAFETY: the field lies in the cell, and an int32's low bytes come first.
            unsafe { cell.offset(offset as isize).copy_from_nonoverlapping(bytes.as_ptr(), width.bytes() as usize) };
        }
        // SAFETY: the cell is complete.
        unsafe { Value::from_bits(cell as u64) }
    }
}
