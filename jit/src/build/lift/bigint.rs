//! Operators on BigInts.
//!
//! The builder knows two things of each BigInt that it computes: its [`Extent`], and a word with its low 64 bits. The low
//! bits of a sum, a product, a left shift or a bitwise result need only those of the operands. So:
//!
//! | the result | becomes |
//! | --- | --- |
//! | has an extent of at most 64 bits | an operation on words, and [a box](crate::ir::BigIntForm) |
//! | has always fitted an int64 | the same, with a check for overflow |
//! | otherwise | a call, which is pure, and beside it the operation on words |
//!
//! In `(h * prime) & mask` the product is of the last kind and the `&` of the first, so nothing uses the call. Feedback
//! gives the extent of an operand that comes from elsewhere, and a guard makes it true.

use upshift_vm::ic::Operands;
use upshift_vm::{BigInt, BinaryOp, Kind, UnaryOp};

use super::extent::Extent;
use crate::build::Builder;
use crate::helpers::Helper;
use crate::ir::{Access, BigIntForm, Compare, FloatOp, FloatUnary, IntOp, NodeId, Op, Reason, Type};

#[derive(Clone, Copy)]
pub struct KnownBigInt {
    node: NodeId,
    low: NodeId,
    extent: Extent,
}

/// The form that all operands have had.
fn form_of(seen: Operands) -> BigIntForm {
    if !seen.contains(Operands::NOT_INT64) {
        BigIntForm::Int64
    } else if !seen.contains(Operands::NOT_UINT64) {
        BigIntForm::Uint64
    } else {
        BigIntForm::Moderate
    }
}

impl Builder<'_> {
    pub fn on_bigints(&mut self, op: BinaryOp, left: NodeId, right: NodeId, seen: Operands) -> NodeId {
        let form = form_of(seen);
        let on_words = match op {
            BinaryOp::Add => IntOp::Add,
            BinaryOp::Sub => IntOp::Sub,
            BinaryOp::Mul => IntOp::Mul,
            BinaryOp::BitOr => IntOp::Or,
            BinaryOp::BitXor => IntOp::Xor,
            BinaryOp::BitAnd => IntOp::And,
            BinaryOp::Div | BinaryOp::Mod => return self.divide_bigints(op, left, right, form),
            BinaryOp::Shl | BinaryOp::Sar => return self.shift_bigint(op, left, right, seen),
            BinaryOp::Exp => return self.call_bigint_operator(op, [left, right]),
            BinaryOp::Shr => return self.give_up(Reason::WrongType),
        };
        let operands = [left, right].map(|operand| self.wrapping_operand(operand, form));
        let low = self.emit(Op::Word(on_words), &operands.map(|operand| operand.low));
        self.wrapping_result(op, operands, low, Extent::of_result(op, operands[0].extent, operands[1].extent), seen)
    }

    pub fn on_bigint(&mut self, op: UnaryOp, operand: NodeId, seen: Operands) -> NodeId {
        let (op, right) = BigInt::as_binary(op);
        let right = self.constant(BigInt::from_i64(self.vm, right));
        self.on_bigints(op, operand, right, seen)
    }

    pub fn compare_bigints(&mut self, compare: Compare, operands: [NodeId; 2], seen: Operands) -> NodeId {
        let [left, right] = operands.map(|operand| self.require_bigint(operand, form_of(seen)));
        let both_fit = |form| left.extent.fits(form) && right.extent.fits(form);
        let on_words = match compare {
            _ if both_fit(BigIntForm::Int64) => compare,
            _ if !both_fit(BigIntForm::Uint64) => {
                let order = self.helper(Helper::CompareBigInts, &operands);
                let zero = self.int(0);
                return self.emit(Op::IntCompare(compare), &[order, zero]);
            }
            Compare::Less => Compare::Below,
            Compare::LessOrEqual => Compare::BelowOrEqual,
            _ => compare,
        };
        self.emit(Op::WordCompare(on_words), &[left.low, right.low])
    }

    /// Compares numbers, and BigInts that a double holds exactly.
    pub fn compare_numerics(&mut self, compare: Compare, operands: [NodeId; 2]) -> NodeId {
        let operands = operands.map(|operand| {
            let exact = |b: &mut Self| {
                let float = b.bigint_to_number(operand);
                b.require_size_below(float, (1u64 << 53) as f64);
                float
            };
            let is_number = self.is(operand, Type::NUMBER);
            self.choose(is_number, |b| b.emit(Op::AsFloat64, &[operand]), exact)
        });
        self.emit(Op::FloatCompare(compare), &operands)
    }

    pub fn is_nonzero_bigint(&mut self, value: NodeId) -> NodeId {
        let low = self.require_low_bits(value);
        let zero = self.word(0);
        let has_no_low_bits = self.emit(Op::WordCompare(Compare::Equal), &[low, zero]);
        let is_huge = |b: &mut Self| {
            let is_small = b.emit(Op::BigIntFits(BigIntForm::Int64), &[value]);
            b.emit(Op::Not, &[is_small])
        };
        self.choose(has_no_low_bits, is_huge, |b| b.graph.boolean(true))
    }

    /// `BigInt.asIntN` or `BigInt.asUintN`, for 1 to 64 bits.
    pub fn wrap_bigint(&mut self, value: NodeId, bits: u64, is_signed: bool) -> NodeId {
        let low = self.require_low_bits(value);
        if !is_signed {
            let masked = self.with_word(IntOp::And, low, u64::MAX >> (64 - bits));
            return self.box_bigint(masked, Extent::unsigned(bits));
        }
        let raised = self.with_word(IntOp::Shl, low, 64 - bits);
        let extended = self.with_word(IntOp::Sar, raised, 64 - bits);
        self.box_bigint(extended, Extent::signed(bits - 1))
    }

    /// `BigInt(value)` of a whole number. It expects an int32, unless the value `may_be_wide`.
    pub fn number_to_bigint(&mut self, value: NodeId, may_be_wide: bool) -> NodeId {
        if self.graph[value].op == Op::Uint32ToFloat64 {
            let extended = self.emit(Op::Int32ToWord, &[self.graph[value].inputs[0]]);
            let low = self.with_word(IntOp::And, extended, u32::MAX.into());
            return self.box_bigint(low, Extent::unsigned(32));
        }
        if !may_be_wide || self.ty(value) == Type::INT32 {
            let int = self.require_int32(value);
            let low = self.emit(Op::Int32ToWord, &[int]);
            return self.box_bigint(low, Extent::signed(31));
        }
        let float = self.require_float64(value);
        self.require_size_below(float, (1u64 << 51) as f64);
        let low = self.emit(Op::Float64ToWord, &[float]);
        let back = self.emit(Op::WordToFloat64, &[low]);
        let is_whole = self.emit(Op::FloatCompare(Compare::Equal), &[float, back]);
        self.require(is_whole, Reason::Declined);
        self.box_bigint(low, Extent::signed(51))
    }

    /// `Number(value)`, if the value is known to be a BigInt of at most 64 bits.
    pub fn known_bigint_to_number(&mut self, value: NodeId) -> Option<NodeId> {
        let KnownBigInt { low, extent, .. } = self.known_bigint(value)?;
        Some(match extent.word_form()? {
            _ if extent.bits < 32 => self.emit(Op::WordToInt32, &[low]),
            BigIntForm::Uint64 => {
                // Each half is exact, so only their sum rounds.
                let upper = self.with_word(IntOp::Shr, low, 32);
                let lower = self.with_word(IntOp::And, low, u32::MAX.into());
                let [upper, lower] = [upper, lower].map(|half| self.emit(Op::WordToFloat64, &[half]));
                let scale = self.constant((1u64 << 32) as f64);
                let scaled = self.emit(Op::Float(FloatOp::Mul), &[upper, scale]);
                self.emit(Op::Float(FloatOp::Add), &[scaled, lower])
            }
            _ if extent == Extent::unsigned(32) => {
                let bits = self.emit(Op::WordToInt32, &[low]);
                self.emit(Op::Uint32ToFloat64, &[bits])
            }
            _ => self.emit(Op::WordToFloat64, &[low]),
        })
    }

    /// `Number(value)` of an int64.
    pub fn bigint_to_number(&mut self, value: NodeId) -> NodeId {
        let low = self.require_low_bits(value);
        self.require_form(value, BigIntForm::Int64);
        self.emit(Op::WordToFloat64, &[low])
    }

    pub fn require_low_bits(&mut self, value: NodeId) -> NodeId {
        self.require_type(value, Type::BIGINT);
        match self.known_bigint(value) {
            Some(known) => known.low,
            None => self.emit(Op::Load(Access::BIGINT_LOW), &[value]),
        }
    }

    /// The BigInt that has these low bits and this extent, which fits a word.
    pub fn box_bigint(&mut self, low: NodeId, extent: Extent) -> NodeId {
        let form = extent.word_form().expect("the extent fits a word");
        if let Some(bits) = self.graph.as_word(low) {
            let value = if form == BigIntForm::Int64 { (bits as i64).into() } else { bits.into() };
            return self.constant(BigInt::from_i128(self.vm, value));
        }
        let summary = self.emit(Op::BigIntSummary(form), &[low]);
        let fields = self.graph.bigint_fields(form, summary, low);
        let node = self.emit(Op::Allocate(Kind::BigInt), &fields);
        self.remember_bigint(KnownBigInt { node, low, extent })
    }

    fn remember_bigint(&mut self, known: KnownBigInt) -> NodeId {
        if self.flow.is_some() {
            self.bigints.insert(known.node, known);
        }
        known.node
    }

    fn known_bigint(&mut self, node: NodeId) -> Option<KnownBigInt> {
        let Some(constant) = self.known_cell(node) else { return self.bigints.get(&node).copied() };
        let constant = constant.as_bigint()?;
        Some(KnownBigInt { node, low: self.word(constant.low_bits() as usize), extent: Extent::of(&constant) })
    }

    fn require_form(&mut self, bigint: NodeId, form: BigIntForm) {
        let fits = self.emit(Op::BigIntFits(form), &[bigint]);
        self.require(fits, Reason::BigIntSize);
    }

    /// The result has the `form`, unless it is a constant. It is moderate in any case.
    fn require_bigint(&mut self, node: NodeId, form: BigIntForm) -> KnownBigInt {
        let is_constant = self.graph[node].op.is_constant();
        let known = self.known_bigint(node);
        if let Some(known) =
            known.filter(|known| known.extent.fits(if is_constant { BigIntForm::Moderate } else { form }))
        {
            return known;
        }
        let low = self.require_low_bits(node);
        self.require_form(node, form);
        let extent = Extent::of_form(form);
        KnownBigInt { node, low, extent: known.map_or(extent, |known| known.extent.within(extent)) }
    }

    /// Likewise, for an operator that may need only the low bits. To check the result of a call would force the call.
    fn wrapping_operand(&mut self, node: NodeId, form: BigIntForm) -> KnownBigInt {
        let is_avoidable = matches!(self.graph[node].op, Op::BigInt(op) if !matches!(op, BinaryOp::Div | BinaryOp::Mod | BinaryOp::Sar));
        let is_avoidable = is_avoidable && self.bigints.contains_key(&node);
        self.require_bigint(node, if is_avoidable { BigIntForm::Moderate } else { form })
    }

    /// One of the three rows of this module's table.
    fn wrapping_result(
        &mut self,
        op: BinaryOp,
        [left, right]: [KnownBigInt; 2],
        low: NodeId,
        extent: Extent,
        seen: Operands,
    ) -> NodeId {
        if extent.word_form().is_some() {
            return self.box_bigint(low, extent);
        }
        let are_int64 = left.extent.fits(BigIntForm::Int64) && right.extent.fits(BigIntForm::Int64);
        if are_int64 && !seen.intersects(Operands::OVERFLOW | Operands::NOT_INT64) && self.exits() < 2 {
            self.require_no_overflow(op, left.low, right.low, low);
            return self.box_bigint(low, extent.within(Extent::INT64));
        }
        let node = self.emit(Op::BigInt(op), &[left.node, right.node]);
        self.remember_bigint(KnownBigInt { node, low, extent })
    }

    fn require_no_overflow(&mut self, op: BinaryOp, left: NodeId, right: NodeId, result: NodeId) {
        let is_exact = match op {
            BinaryOp::Add | BinaryOp::Sub => {
                // A sum has overflowed if its sign is that of neither addend.
                let [sum, first, second] =
                    if op == BinaryOp::Add { [result, left, right] } else { [left, result, right] };
                let differences = [first, second].map(|addend| self.emit(Op::Word(IntOp::Xor), &[sum, addend]));
                let both = self.emit(Op::Word(IntOp::And), &differences);
                let zero = self.word(0);
                self.emit(Op::WordCompare(Compare::LessOrEqual), &[zero, both])
            }
            BinaryOp::Mul => {
                /// Below 2^63 by more than three roundings can lose.
                const LIMIT: f64 = ((1u64 << 63) - (1 << 13)) as f64;
                let factors = [left, right].map(|factor| self.emit(Op::WordToFloat64, &[factor]));
                let product = self.emit(Op::Float(FloatOp::Mul), &factors);
                return self.require_size_below(product, LIMIT);
            }
            _ => {
                let back = self.emit(Op::Word(IntOp::Sar), &[result, right]);
                self.emit(Op::WordCompare(Compare::Equal), &[back, left])
            }
        };
        self.require(is_exact, Reason::BigIntSize);
    }

    fn require_size_below(&mut self, float: NodeId, limit: f64) {
        let size = self.emit(Op::FloatUnary(FloatUnary::Abs), &[float]);
        let limit = self.constant(limit);
        let is_below = self.emit(Op::FloatCompare(Compare::Less), &[size, limit]);
        self.require(is_below, Reason::BigIntSize);
    }

    fn shift_bigint(&mut self, op: BinaryOp, value: NodeId, count: NodeId, seen: Operands) -> NodeId {
        let form = form_of(seen);
        let constant = self.known_cell(count).and_then(|count| count.as_bigint()?.as_u64());
        let (least, most) = match constant {
            Some(count @ ..BigIntForm::MODERATE_BITS) => (count, count),
            None if form != BigIntForm::Moderate => (0, 63),
            _ => return self.call_bigint_operator(op, [value, count]),
        };
        let count = self.require_bigint(count, BigIntForm::Int64);
        if constant.is_none() {
            self.require_form(count.node, BigIntForm::Int64);
            let limit = self.word(64);
            let is_near = self.emit(Op::WordCompare(Compare::Below), &[count.low, limit]);
            self.require(is_near, Reason::BigIntSize);
        }
        if op == BinaryOp::Shl {
            let value = self.wrapping_operand(value, form);
            let low = if most < 64 { self.emit(Op::Word(IntOp::Shl), &[value.low, count.low]) } else { self.word(0) };
            let extent = Extent { bits: value.extent.bits + most, ..value.extent };
            let seen = if most < 64 { seen } else { seen | Operands::OVERFLOW };
            return self.wrapping_result(op, [value, count], low, extent, seen);
        }
        let value = self.require_bigint(value, form);
        let extent = Extent { bits: value.extent.bits.saturating_sub(least), ..value.extent };
        if most >= 64 || value.extent.word_form().is_none() {
            return self.call_within(op, [value, count], extent);
        }
        let shift = if extent.is_signed { IntOp::Sar } else { IntOp::Shr };
        let low = self.emit(Op::Word(shift), &[value.low, count.low]);
        self.box_bigint(low, extent)
    }

    fn divide_bigints(&mut self, op: BinaryOp, dividend: NodeId, divisor: NodeId, form: BigIntForm) -> NodeId {
        let operands = [dividend, divisor].map(|operand| self.require_bigint(operand, form));
        let [dividend, divisor] = operands;
        let extent = Extent::of_result(op, dividend.extent, divisor.extent);
        let both_fit = |form| dividend.extent.fits(form) && divisor.extent.fits(form);
        let gives_remainder = op == BinaryOp::Mod;
        if both_fit(BigIntForm::Int64) {
            let shifted = self.with_word(IntOp::Add, divisor.low, 1);
            self.require_above(shifted, Compare::Below, 1);
            let low = self.emit(Op::WordDivide { gives_remainder }, &[dividend.low, divisor.low]);
            return self.box_bigint(low, extent.within(Extent::INT64));
        }
        if !both_fit(BigIntForm::Uint64) || self.exits() > 0 && !divisor.extent.fits(BigIntForm::Uint63) {
            return self.call_within(op, operands, extent);
        }
        // Twice the signed quotient of half the dividend is right, or one too small.
        self.require_above(divisor.low, Compare::Less, 0);
        let half = self.with_word(IntOp::Shr, dividend.low, 1);
        let half_quotient = self.emit(Op::WordDivide { gives_remainder: false }, &[half, divisor.low]);
        let estimate = self.with_word(IntOp::Shl, half_quotient, 1);
        let remainder_of = |b: &mut Self, quotient| {
            let multiple = b.emit(Op::Word(IntOp::Mul), &[quotient, divisor.low]);
            b.emit(Op::Word(IntOp::Sub), &[dividend.low, multiple])
        };
        let rest = remainder_of(self, estimate);
        let is_too_small = self.emit(Op::WordCompare(Compare::BelowOrEqual), &[divisor.low, rest]);
        let bit = self.emit(Op::BoolToInt32, &[is_too_small]);
        let correction = self.emit(Op::Int32ToWord, &[bit]);
        let quotient = self.emit(Op::Word(IntOp::Add), &[estimate, correction]);
        let low = if gives_remainder { remainder_of(self, quotient) } else { quotient };
        self.box_bigint(low, extent)
    }

    fn require_above(&mut self, word: NodeId, compare: Compare, bound: usize) {
        let bound = self.word(bound);
        let is_above = self.emit(Op::WordCompare(compare), &[bound, word]);
        self.require(is_above, Reason::BigIntSize);
    }

    /// The call, for an operator that may throw.
    fn call_bigint_operator(&mut self, op: BinaryOp, operands: [NodeId; 2]) -> NodeId {
        operands.iter().for_each(|&operand| self.require_type(operand, Type::BIGINT));
        let result = self.emit(Op::BigInt(op), &operands);
        let throws = self.emit(Op::IsNothing, &[result]);
        self.require_that(throws, false, Reason::Declined);
        result
    }

    /// Likewise, where the result's extent is known.
    fn call_within(&mut self, op: BinaryOp, operands: [KnownBigInt; 2], extent: Extent) -> NodeId {
        let node = self.call_bigint_operator(op, operands.map(|operand| operand.node));
        let low = self.emit(Op::Load(Access::BIGINT_LOW), &[node]);
        self.remember_bigint(KnownBigInt { node, low, extent })
    }

    fn with_word(&mut self, op: IntOp, left: NodeId, right: u64) -> NodeId {
        let right = self.word(right as usize);
        self.emit(Op::Word(op), &[left, right])
    }
}
