//! The steps of each node. One that can exit has steps that stop the kernel wherever it would, and perhaps elsewhere.

use upshift_jit::ir::kernel::{Step, StepId};
use upshift_jit::ir::{Checked, Compare, FloatOp, FloatUnary, IntOp, Node, NodeId, Op, Rep, Type};
use upshift_vm::Value;

use super::{Analysis, Meaning};

const INT32_LIMIT: f64 = (1u64 << 31) as f64;
/// A product in single precision, which is quick, is off by less than this leaves.
const MAX_ESTIMATE: f64 = INT32_LIMIT - 1024.0;
/// See `Step::Truncate`.
const TRUNCATION_LIMIT: f64 = (1u64 << 51) as f64;

impl Analysis<'_> {
    /// `None` if the loop cannot do without the node, and the kernel cannot do what it does.
    pub(super) fn visit(&mut self, id: NodeId) -> Option<()> {
        let node = self.graph[id].clone();
        match node.op {
            Op::AssertRange { .. } | Op::KnownRange { .. } => {}
            Op::Guard { expected, .. } => self.require(node.inputs[0], expected)?,
            Op::Store(access) => self.store(access, &node.inputs)?,
            _ if let Some(meaning) = self.meaning_of(&node) => _ = self.meanings.insert(id, meaning),
            op if op.can_exit() || op.is_essential() => return None,
            _ => {}
        }
        Some(())
    }

    fn meaning_of(&mut self, node: &Node) -> Option<Meaning> {
        if node.inputs.iter().any(|&input| self.total(input).is_some()) {
            return self.reduce(node);
        }
        if let Some(position) = self.moved_position(node) {
            return Some(Meaning::Position(position));
        }
        match (node.op, &node.inputs[..]) {
            (Op::Int32ToWord, &[index]) => self.position(index).map(Meaning::Position),
            (Op::Load(access), inputs) => self.load(access, inputs, node.ty),
            (Op::Refine, &[value]) => self.boxed(value).map(|bits| self.unbox(bits, node.ty)),
            (Op::CheckInt32, &[value]) if let Some(bits) = self.boxed(value) => self.require_int32(bits),
            (Op::AsFloat64, &[value]) if let Some(bits) = self.boxed(value) => Some(self.unbox(bits, Type::NUMBER)),
            (Op::BoxDouble, &[number]) => self.floats(number).map(Meaning::Floats),
            _ if node.rep == Rep::Float64 => self.float_result(node).map(Meaning::Floats),
            _ => self.int_result(node).map(Meaning::Ints),
        }
    }

    fn float_result(&mut self, node: &Node) -> Option<StepId> {
        let step = match (node.op, &node.inputs[..]) {
            (Op::AsFloat64, &[x]) => return self.floats(x),
            (Op::Uint32ToFloat64, &[x]) => {
                let [x, sign] = [self.ints(x)?, self.int(i32::MIN)];
                let lowered = self.push(Step::Int(IntOp::Xor, x, sign));
                Step::Float(FloatOp::Add, self.push(Step::AsFloat64(lowered)), self.float(INT32_LIMIT))
            }
            (Op::Float(op), &[x, y]) => Step::Float(op, self.floats(x)?, self.floats(y)?),
            (Op::FloatUnary(FloatUnary::Round), &[x]) => {
                let [x, half, one] = [self.floats(x)?, self.float(0.5), self.float(1.0)];
                let above = self.push(Step::FloatUnary(FloatUnary::Ceil, x));
                let middle = self.push(Step::Float(FloatOp::Sub, above, half));
                let goes_down = self.push(Step::Compare(Compare::Less, x, middle));
                Step::Select(goes_down, self.push(Step::Float(FloatOp::Sub, above, one)), above)
            }
            (Op::FloatUnary(op), &[x]) => Step::FloatUnary(op, self.floats(x)?),
            _ => return None,
        };
        Some(self.push(step))
    }

    fn int_result(&mut self, node: &Node) -> Option<StepId> {
        let step = match (node.op, &node.inputs[..]) {
            (Op::Int(op @ (IntOp::Shl | IntOp::Sar | IntOp::Shr)), &[x, count]) => {
                Step::Shift(op, self.ints(x)?, self.input(count, Rep::Int32)?)
            }
            (Op::Int(op), &[x, y]) => Step::Int(op, self.ints(x)?, self.ints(y)?),
            (Op::Checked(op), &[x, y]) => {
                let is_positive = |factor| self.graph.as_int(factor).is_some_and(|int| int > 0);
                let may_be_minus_zero = x != y && !is_positive(x) && !is_positive(y);
                let [x, y] = [self.ints(x)?, self.ints(y)?];
                return match op {
                    Checked::Add => self.integers(IntOp::Add, x, y, true),
                    Checked::Sub => self.integers(IntOp::Sub, x, y, true),
                    Checked::Mul => self.checked_product(x, y, may_be_minus_zero),
                    Checked::MulIgnoringSign => self.checked_product(x, y, false),
                    Checked::Div | Checked::Mod => None,
                };
            }
            (Op::BoolToInt32, &[condition]) => Step::Select(self.mask(condition, true)?, self.int(1), self.int(0)),
            (Op::Clamp, &[x]) if self.graph[x].ty == Type::INT32 => Step::Clamp(self.ints(x)?),
            (Op::Clamp, &[x]) => Step::Clamp(self.floats(x)?),
            (Op::Truncate, &[x]) => {
                let x = self.floats(x)?;
                // Sizes are in the order of their bits, and a NaN's are above all.
                let limit = (TRUNCATION_LIMIT.to_bits() >> 32) as i32;
                let [bits, no_sign, most] = [self.push(Step::HighBits(x)), self.int(i32::MAX), self.int(limit - 1)];
                let size = self.push(Step::Int(IntOp::And, bits, no_sign));
                self.stop_if_less(most, size)?;
                Step::Truncate(x)
            }
            (Op::CheckInt32, &[x]) if self.graph[x].ty.is(Type::NUMBER) => return self.exact_int(x),
            _ => return None,
        };
        Some(self.push(step))
    }

    /// One that `is_checked` is a sum or a difference.
    pub(super) fn integers(&mut self, op: IntOp, x: StepId, y: StepId, is_checked: bool) -> Option<StepId> {
        let result = self.push(Step::Int(op, x, y));
        if is_checked {
            // A sum has overflowed if its sign is that of neither part. A difference is a part of `x`.
            let [sum, part] = if op == IntOp::Add { [result, x] } else { [x, result] };
            let [first, second] = [part, y].map(|part| self.push(Step::Int(IntOp::Xor, sum, part)));
            let [both, zero] = [self.push(Step::Int(IntOp::And, first, second)), self.int(0)];
            self.stop_if_less(both, zero)?;
        }
        Some(result)
    }

    fn checked_product(&mut self, x: StepId, y: StepId, minds_sign: bool) -> Option<StepId> {
        let ranges = self.ranges();
        if !ranges[x.index()].times(ranges[y.index()]).fits() {
            let [left, right] = [x, y].map(|factor| {
                let double = self.push(Step::AsFloat64(factor));
                self.push(Step::FloatUnary(FloatUnary::Fround, double))
            });
            let estimate = self.push(Step::Float(FloatOp::Mul, left, right));
            let estimate = self.push(Step::FloatUnary(FloatUnary::Fround, estimate));
            let [size, most] = [self.push(Step::FloatUnary(FloatUnary::Abs, estimate)), self.float(MAX_ESTIMATE)];
            self.stop_if_less(most, size)?;
        }
        let product = self.push(Step::Int(IntOp::Mul, x, y));
        if minds_sign {
            let zero = self.int(0);
            let is_zero = self.push(Step::Compare(Compare::Equal, product, zero));
            let signs = self.push(Step::Int(IntOp::Or, x, y));
            let is_negative = self.push(Step::Compare(Compare::Less, signs, zero));
            let is_minus_zero = self.push(Step::Logic(IntOp::And, is_zero, is_negative));
            self.stop_if(is_minus_zero)?;
        }
        Some(product)
    }

    fn exact_int(&mut self, number: NodeId) -> Option<StepId> {
        let number = self.floats(number)?;
        let int = self.push(Step::Truncate(number));
        let again = self.push(Step::AsFloat64(int));
        self.require_equal(again, number)?;
        // Only -0 has another sign than its int32.
        let bits = self.push(Step::HighBits(number));
        let [difference, zero] = [self.push(Step::Int(IntOp::Xor, bits, int)), self.int(0)];
        self.stop_if_less(difference, zero)?;
        Some(int)
    }

    pub(super) fn require_equal(&mut self, x: StepId, y: StepId) -> Option<()> {
        let is_equal = self.push(Step::Compare(Compare::Equal, x, y));
        let differs = self.push(Step::Not(is_equal));
        self.stop_if(differs)
    }

    fn stop_if_less(&mut self, x: StepId, y: StepId) -> Option<()> {
        let is_less = self.push(Step::Compare(Compare::Less, x, y));
        self.stop_if(is_less)
    }

    pub(super) fn ints(&mut self, node: NodeId) -> Option<StepId> {
        match self.meanings.get(&node) {
            Some(&Meaning::Ints(step)) => Some(step),
            Some(&Meaning::Position(position)) => Some(self.push(Step::Index(position))),
            Some(Meaning::Floats(_) | Meaning::Boxed(_) | Meaning::Total(..)) => None,
            None => self.splat(node, Rep::Int32),
        }
    }

    pub(super) fn floats(&mut self, node: NodeId) -> Option<StepId> {
        match self.meanings.get(&node) {
            Some(&Meaning::Floats(step)) => Some(step),
            Some(_) => self.ints(node).map(|ints| self.push(Step::AsFloat64(ints))),
            None => self.splat(node, Rep::Float64),
        }
    }

    /// One for each input, since it takes a register for the whole loop.
    fn splat(&mut self, node: NodeId, rep: Rep) -> Option<StepId> {
        let input = self.input(node, rep)?;
        let known = self.kernel.steps.iter().position(|&step| matches!(step, Step::Splat(other) if other == input));
        Some(known.map_or_else(|| self.push(Step::Splat(input)), |index| StepId(index as u32)))
    }

    pub(super) fn int(&mut self, int: i32) -> StepId {
        let constant = self.graph.int(int);
        self.splat(constant, Rep::Int32).expect("a constant is in no block")
    }

    fn float(&mut self, number: f64) -> StepId {
        let constant = self.graph.constant(Value::double(number));
        self.splat(constant, Rep::Float64).expect("a constant is in no block")
    }
}
