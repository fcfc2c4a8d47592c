//! Operators and conversions, and the feedback that they leave.
//!
//! Arithmetic on a double gives a double even where the result is whole, so that a variable keeps one representation.
//! Only `/`, `%`, `**` and `>>>` narrow their results, since indices are computed with them.

use upshift_vm::ic::Operands;
use upshift_vm::{BigInt, BinaryOp, Comparison, Gc, JsResult, TypeOf, UnaryOp, Value, Vm, number};

use super::dispatch::{Machine, Step};
use crate::bytecode::TypeTag;
use crate::convert_this;

/// The result, if it is an int32 and cheap to find.
#[inline(always)]
fn on_ints(op: BinaryOp, left: i32, right: i32) -> Option<i32> {
    match op {
        BinaryOp::Add => left.checked_add(right),
        BinaryOp::Sub => left.checked_sub(right),
        // A zero with a negative factor is -0.
        BinaryOp::Mul => left.checked_mul(right).filter(|&product| product != 0 || left | right >= 0),
        BinaryOp::Mod if left >= 0 && right > 0 => Some((left as u32 % right as u32) as i32),
        BinaryOp::Div | BinaryOp::Mod | BinaryOp::Exp => None,
        BinaryOp::BitOr => Some(left | right),
        BinaryOp::BitXor => Some(left ^ right),
        BinaryOp::BitAnd => Some(left & right),
        BinaryOp::Shl => Some(left.wrapping_shl(right as u32)),
        BinaryOp::Sar => Some(left.wrapping_shr(right as u32)),
        BinaryOp::Shr => (left as u32).wrapping_shr(right as u32).try_into().ok(),
    }
}

#[inline(always)]
fn both_ints(left: Value, right: Value) -> Option<(i32, i32)> {
    (left.bits() & right.bits() >= Value::INT_TAG).then_some((left.bits() as i32, right.bits() as i32))
}

/// The two numbers, and how they were boxed.
#[inline(always)]
fn both_numbers(left: Value, right: Value) -> Option<(f64, f64, Operands)> {
    #[inline(always)]
    fn unbox(value: Value) -> Option<(f64, Operands)> {
        match value.as_int() {
            Some(int) => Some((int.into(), Operands::INT32)),
            None => Some((value.as_number()?, Operands::DOUBLE)),
        }
    }
    let left = unbox(left)?;
    let right = unbox(right)?;
    Some((left.0, right.0, left.1 | right.1))
}

impl<const FAST: bool> Machine<'_, FAST> {
    #[inline(always)]
    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value, feedback: *mut u8) -> Step {
        self.accumulator = if let Some((left, right)) = both_ints(left, right) {
            if let Some(result) = on_ints(op, left, right) {
                self.note(feedback, Operands::INT32)?;
                Value::int(result)
            } else {
                let result = self.on_doubles(op, left.into(), right.into())?;
                let overflow = if result.is_int() { Operands::empty() } else { Operands::OVERFLOW };
                self.note(feedback, Operands::INT32 | overflow)?;
                result
            }
        } else if let Some((left, right, operands)) = both_numbers(left, right) {
            let result = self.on_doubles(op, left, right)?;
            let is_wide = op == BinaryOp::Shr && !result.is_int();
            self.note(feedback, if is_wide { operands | Operands::OVERFLOW } else { operands })?;
            result
        } else {
            self.slow_path()?;
            if let (Some(left), Some(right)) = (left.as_bigint(), right.as_bigint()) {
                return self.on_bigints(op, left, right, feedback);
            }
            self.note(feedback, Operands::of(left) | Operands::of(right))?;
            match (op, left.as_string(), right.as_string()) {
                (BinaryOp::Add, Some(left), Some(right)) => left.concat(self.vm, right)?.into(),
                _ => op.evaluate(self.vm, left, right)?,
            }
        };
        Ok(())
    }

    #[inline(always)]
    fn on_bigints(&mut self, op: BinaryOp, left: Gc<BigInt>, right: Gc<BigInt>, feedback: *mut u8) -> Step {
        let is_far_shift =
            matches!(op, BinaryOp::Shl | BinaryOp::Sar) && right.as_u64().is_none_or(|count| count >= 64);
        let far = if is_far_shift { Operands::HUGE } else { Operands::empty() };
        self.note(feedback, Operands::of_bigint(&left) | Operands::of_bigint(&right) | far)?;
        self.give_bigint(BigInt::binary(self.vm, op, left, right)?, feedback)
    }

    #[inline(always)]
    fn give_bigint(&mut self, result: Gc<BigInt>, feedback: *mut u8) -> Step {
        if result.as_i64().is_none() {
            self.note(feedback, Operands::OVERFLOW)?;
        }
        self.accumulator = result.into();
        Ok(())
    }

    #[inline(always)]
    fn on_doubles(&self, op: BinaryOp, left: f64, right: f64) -> Step<Value> {
        Ok(match op {
            BinaryOp::Add => Value::computed_double(left + right),
            BinaryOp::Sub => Value::computed_double(left - right),
            BinaryOp::Mul => Value::computed_double(left * right),
            BinaryOp::Div => Value::number(left / right),
            BinaryOp::Mod | BinaryOp::Exp => {
                self.slow_path()?;
                Value::number(op.on_numbers(left, right))
            }
            BinaryOp::Shr => (self.truncate(left)? as u32).wrapping_shr(self.truncate(right)? as u32).into(),
            _ => Value::int(on_ints(op, self.truncate(left)?, self.truncate(right)?).unwrap_or_default()),
        })
    }

    #[inline(always)]
    fn truncate(&self, value: f64) -> Step<i32> {
        match number::small_to_int32(value) {
            Some(int) => Ok(int),
            None => self.slow_path().map(|()| number::to_int32(value)),
        }
    }

    #[inline(always)]
    pub fn unary(&mut self, op: UnaryOp, feedback: *mut u8) -> Step {
        let operand = self.accumulator;
        let result = operand.as_int().and_then(|int| match op {
            UnaryOp::Increment => int.checked_add(1),
            UnaryOp::Decrement => int.checked_sub(1),
            UnaryOp::Negate => int.checked_neg().filter(|&negated| negated != 0),
            UnaryOp::BitNot => Some(!int),
        });
        self.accumulator = if let Some(result) = result {
            self.note(feedback, Operands::INT32)?;
            Value::int(result)
        } else if let Some(number) = operand.as_number() {
            self.note(
                feedback,
                if operand.is_int() { Operands::INT32 | Operands::OVERFLOW } else { Operands::DOUBLE },
            )?;
            match op {
                UnaryOp::Increment => Value::computed_double(number + 1.0),
                UnaryOp::Decrement => Value::computed_double(number - 1.0),
                UnaryOp::Negate => Value::computed_double(-number),
                UnaryOp::BitNot => Value::int(!self.truncate(number)?),
            }
        } else {
            self.slow_path()?;
            if let Some(bigint) = operand.as_bigint() {
                self.note(feedback, Operands::of_bigint(&bigint))?;
                return self.give_bigint(BigInt::unary(self.vm, op, bigint)?, feedback);
            }
            self.note(feedback, Operands::of(operand))?;
            op.evaluate(self.vm, operand)?
        };
        Ok(())
    }

    /// Compares `left` with the accumulator.
    #[inline(always)]
    pub fn compare(&mut self, comparison: Comparison, left: Value, feedback: *mut u8) -> Step {
        #[inline(always)]
        fn holds<T: PartialOrd>(comparison: Comparison, left: T, right: T) -> bool {
            match comparison {
                Comparison::Equal | Comparison::StrictEqual => left == right,
                Comparison::Less => left < right,
                Comparison::Greater => left > right,
                Comparison::LessOrEqual => left <= right,
                Comparison::GreaterOrEqual => left >= right,
            }
        }
        let right = self.accumulator;
        let answer = if let Some((left, right)) = both_ints(left, right) {
            self.note(feedback, Operands::INT32)?;
            holds(comparison, left, right)
        } else if let Some((left, right, operands)) = both_numbers(left, right) {
            self.note(feedback, operands)?;
            holds(comparison, left, right)
        } else {
            let operands = Operands::of(left) | Operands::of(right);
            self.note(feedback, operands)?;
            match equal_at_a_glance(comparison, left, right, operands) {
                Some(answer) => answer,
                None => {
                    self.slow_path()?;
                    if let (Some(left), Some(right)) = (left.as_bigint(), right.as_bigint()) {
                        self.note(feedback, Operands::of_bigint(&left) | Operands::of_bigint(&right))?;
                    }
                    comparison.evaluate(self.vm, left, right)?
                }
            }
        };
        self.answer(answer);
        Ok(())
    }

    #[inline(always)]
    pub fn test_type_of(&mut self, tag: TypeTag) {
        const TYPES: [TypeOf; TypeTag::ALL.len()] = {
            use TypeOf::*;
            [Undefined, Object, Boolean, Number, BigInt, String, Symbol, Function]
        };
        self.answer(TypeOf::of(self.accumulator) == TYPES[tag as usize]);
    }

    /// ToBoolean of the accumulator. Booleans leave no feedback.
    #[inline(always)]
    pub fn is_truthy(&self, feedback: *mut u8) -> Step<bool> {
        let value = self.accumulator;
        if let Some(boolean) = value.as_boolean() {
            return Ok(boolean);
        }
        if value.is_object() {
            return self.note(feedback, Operands::OBJECT).map(|()| true);
        }
        if let Some(int) = value.as_int() {
            return self.note(feedback, Operands::INT32).map(|()| int != 0);
        }
        if value.is_nullish() {
            return self.note(feedback, Operands::NULLISH).map(|()| false);
        }
        if let Some(string) = value.as_string() {
            return self.note(feedback, Operands::STRING).map(|()| !string.is_empty());
        }
        if let Some(number) = value.as_number() {
            return self.note(feedback, Operands::DOUBLE).map(|()| number.abs() > 0.0);
        }
        self.slow_path()?;
        self.note(feedback, Operands::of(value)).map(|()| value.to_boolean())
    }

    /// Applies `convert` to the accumulator, unless that `is_done` already.
    #[inline(always)]
    pub fn convert(
        &mut self,
        feedback: *mut u8,
        is_done: impl FnOnce(Value) -> bool,
        convert: impl FnOnce(&Vm, Value) -> JsResult,
    ) -> Step {
        if self.accumulator.is_int() {
            self.note(feedback, Operands::INT32)?;
        } else {
            self.note(feedback, Operands::of(self.accumulator))?;
        }
        if !is_done(self.accumulator) {
            self.slow_path()?;
            self.accumulator = convert(self.vm, self.accumulator)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn convert_to_key(&mut self, feedback: *mut u8) -> Step {
        let is_key = |value: Value| value.is_number() || value.is_string() || value.as_symbol().is_some();
        self.convert(feedback, is_key, |vm, value| Ok(value.to_property_key(vm)?.to_value(vm)))
    }

    #[inline(always)]
    pub fn convert_this(&mut self, feedback: *mut u8) -> Step {
        if self.accumulator.is_object() {
            return Ok(());
        }
        self.convert(feedback, |_| false, |vm, this| Ok(convert_this(vm, this)))
    }
}

/// The answer of an equality that needs neither a conversion nor a look at characters. One operand is no number.
#[inline(always)]
fn equal_at_a_glance(comparison: Comparison, left: Value, right: Value, operands: Operands) -> Option<bool> {
    match comparison {
        _ if operands == Operands::BIGINT => None,
        Comparison::Equal | Comparison::StrictEqual if left == right => Some(true),
        Comparison::Equal | Comparison::StrictEqual if operands == Operands::STRING => {
            let left = left.as_string()?;
            let right = right.as_string()?;
            (left.len() != right.len() || left.is_interned() && right.is_interned()).then_some(false)
        }
        Comparison::StrictEqual => Some(false),
        Comparison::Equal if operands.contains(Operands::NULLISH) => Some(operands == Operands::NULLISH),
        Comparison::Equal => (left.is_object() && right.is_object() || operands == Operands::BOOLEAN).then_some(false),
        _ => None,
    }
}
