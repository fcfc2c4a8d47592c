//! Testing a boxed value's type, in as few steps as what is known of it allows.

use smallvec::SmallVec;
use upshift_vm::{Header, Kind, Value};

use super::Lowering;
use crate::ir::{Type, Width};
use crate::machine::{Address, BinaryOp, Condition, Target, Temp, Test};

/// Where each run of kinds of one type starts.
const KINDS: [(Kind, Type); 8] = [
    (Kind::ValueArray, Type::INTERNAL),
    (Kind::FIRST_STRING, Type::STRING),
    (Kind::Symbol, Type::SYMBOL),
    (Kind::BigInt, Type::BIGINT),
    (Kind::FIRST_OBJECT, Type::OTHER_OBJECT),
    (Kind::Array, Type::ARRAY),
    (Kind::Promise, Type::OTHER_OBJECT),
    (Kind::FIRST_CALLABLE, Type::FUNCTION),
];

/// The answer is yes if any holds.
type Alternatives = SmallVec<[Condition; 4]>;

impl Lowering<'_> {
    pub(super) fn is_int(&mut self, value: Temp) -> Condition {
        self.m.test(Test::AboveOrEqual, value, Value::INT_TAG as i64)
    }

    pub(super) fn is_cell(&mut self, value: Temp) -> Condition {
        self.m.test(Test::NoBits, value, upshift_gc::NOT_POINTER_MASK as i64)
    }

    pub(super) fn test_kind(&mut self, test: Test, cell: Temp, kind: Kind) -> Condition {
        self.m.test_field(test, Width::U8, cell, Header::KIND_OFFSET, kind as i64)
    }

    /// Jumps if it is as `expected` that a value of the type `given` is of the type `test`.
    pub(super) fn jump_on_type(&mut self, value: Temp, test: Type, given: Type, expected: bool, target: Target) {
        // A double may have been reboxed as an int32 on its way here.
        let given =
            if given.intersects(Type::DOUBLE) && !test.contains(Type::DOUBLE) { given | Type::INT32 } else { given };
        if given.is(test) || given.excludes(test) {
            if given.is(test) == expected {
                self.m.jump(target);
            }
            return;
        }
        let cells = given & Type::CELL;
        let others = given - Type::CELL;
        let ends = self.ends(expected, target);
        let mut alternatives = self.immediate_tests(value, test & others, others);
        if cells.is(test) {
            alternatives.insert(0, self.is_cell(value));
        } else if cells.intersects(test) {
            if !others.is_empty() {
                alternatives.iter().for_each(|&condition| self.m.jump_if(condition, ends.yes));
                let is_cell = self.is_cell(value);
                self.m.jump_if(!is_cell, ends.no);
            }
            alternatives = self.kind_tests(value, test, cells - test);
        }
        let last = alternatives.pop();
        alternatives.iter().for_each(|&condition| self.m.jump_if(condition, ends.yes));
        self.finish(last, ends);
    }

    /// For the types that are no cells.
    fn immediate_tests(&mut self, value: Temp, mut test: Type, given: Type) -> Alternatives {
        let mut alternatives = Alternatives::new();
        if test.contains(Type::DOUBLE) && (given - test).contains(Type::INT32) {
            let bits = self.m.with_constant(BinaryOp::Sub, value, Value::DOUBLE_OFFSET as i64);
            alternatives.push(self.m.test(Test::Below, bits, (Value::INT_TAG - Value::DOUBLE_OFFSET) as i64));
        } else if test.contains(Type::DOUBLE) {
            alternatives.push(self.m.test(Test::AboveOrEqual, value, Value::DOUBLE_OFFSET as i64));
        } else if test.contains(Type::INT32) {
            alternatives.push(self.is_int(value));
        }
        for (ty, ignored_bits, expected) in [
            (Type::NULLISH, Value::UNDEFINED_BIT, Value::NULL),
            (Type::BOOLEAN, 1, Value::FALSE),
            (Type::UNDEFINED, 0, Value::UNDEFINED),
            (Type::NULL, 0, Value::NULL),
            (Type::HOLE, 0, Value::HOLE),
        ] {
            if test.contains(ty) {
                test -= ty;
                let masked = match ignored_bits {
                    0 => value,
                    _ => self.m.with_constant(BinaryOp::And, value, !ignored_bits as i64),
                };
                alternatives.push(self.m.test(Test::Equal, masked, expected.bits() as i64));
            }
        }
        alternatives
    }

    /// One test for each range of kinds that has some that are `wanted` and none that are `excluded`.
    fn kind_tests(&mut self, cell: Temp, wanted: Type, excluded: Type) -> Alternatives {
        let mut alternatives = Alternatives::new();
        let mut first = 0;
        for run in KINDS.split(|&(_, ty)| excluded.contains(ty)) {
            let end = KINDS.get(first + run.len()).map(|&(kind, _)| kind);
            if run.iter().any(|&(_, ty)| wanted.contains(ty)) {
                let start = run[0].0;
                alternatives.push(match end {
                    None => self.test_kind(Test::AboveOrEqual, cell, start),
                    Some(end) if first == 0 => self.test_kind(Test::Below, cell, end),
                    Some(end) if end as u8 == start as u8 + 1 => self.test_kind(Test::Equal, cell, start),
                    Some(end) => {
                        let kind = self.m.load(Width::U8, Address::new(cell, Header::KIND_OFFSET));
                        let index = self.m.with_constant(BinaryOp::Sub, kind, start as i64);
                        self.m.test(Test::Below, index, end as i64 - start as i64)
                    }
                });
            }
            first += run.len() + 1;
        }
        alternatives
    }
}
