//! BigInts, and the arithmetic on words that stands in for theirs.

use upshift_vm::BigInt;

use super::Lowering;
use crate::ir::{BigIntForm, NodeId, Op, Width};
use crate::machine::{BinaryOp, Condition, Temp, Test, UnaryOp};

impl Lowering<'_> {
    pub(super) fn on_words(&mut self, id: NodeId) -> Temp {
        let node = &self.graph[id];
        if node.op == Op::Float64ToWord {
            let float = self.float(node.inputs[0]);
            return self.nearest_word(float);
        }
        let x = self.word_or_tagged(node.inputs[0]);
        let y = node.inputs.get(1).map_or(x, |&input| self.word_or_tagged(input));
        match node.op {
            Op::Word(op) => self.on_ints(op, x, y),
            Op::WordDivide { gives_remainder: true } => self.m.binary(BinaryOp::Rem, x, y),
            Op::WordDivide { gives_remainder: false } => self.m.binary(BinaryOp::Div, x, y),
            Op::WordToInt32 => self.m.unary(UnaryOp::Narrow, x),
            Op::WordToFloat64 => self.m.unary(UnaryOp::IntToFloat, x),
            Op::BigIntSummary(form) => self.summary(form, x),
            op => unreachable!("{op:?} is not on words"),
        }
    }

    fn summary(&mut self, form: BigIntForm, low: Temp) -> Temp {
        let plain = self.m.word(BigInt::ONE_LIMB);
        let with_top_bit = match form {
            BigIntForm::Uint63 => return plain,
            BigIntForm::Int64 => self.m.word(BigInt::ONE_LIMB | BigInt::NOT_UINT64),
            BigIntForm::Uint64 => self.m.word((2 * BigInt::ONE_LIMB) | BigInt::NOT_INT64),
            BigIntForm::Moderate => unreachable!("a word cannot hold it"),
        };
        let has_top_bit = self.m.test(Test::Less, low, 0);
        self.m.select(has_top_bit, with_top_bit, plain)
    }

    pub(super) fn bigint_fits(&mut self, bigint: NodeId, form: BigIntForm) -> Condition {
        let (test, operand) = match form {
            BigIntForm::Uint63 => (Test::NoBits, BigInt::NOT_INT64 | BigInt::NOT_UINT64),
            BigIntForm::Int64 => (Test::NoBits, BigInt::NOT_INT64),
            BigIntForm::Uint64 => (Test::NoBits, BigInt::NOT_UINT64),
            BigIntForm::Moderate => (Test::Below, BigIntForm::MODERATE_BITS / 64 * BigInt::ONE_LIMB),
        };
        let cell = self.tagged(bigint);
        self.m.test_field(test, Width::I32, cell, BigInt::SUMMARY_OFFSET, operand as i64)
    }
}
