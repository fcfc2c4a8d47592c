//! The builtins that become nodes.
//!
//! A call site has no feedback about arguments, so each of these starts with the likeliest types, and learns only
//! from its exits.

use upshift_vm::ic::Operands;
use upshift_vm::{ElementsKind, Kind, Known, Leaf, Protector};

use crate::build::Builder;
use crate::build::inline::Invocation;
use crate::ir::{Checked, FloatOp, FloatUnary, IntOp, NodeId, Op, Reason, Type};

impl Builder<'_> {
    pub fn call_builtin(&mut self, known: Known, callee: NodeId, call: Invocation<'_>) -> NodeId {
        // These have a second guess.
        let rounds = matches!(known, Known::MathFloor | Known::MathCeil | Known::MathRound | Known::MathTrunc);
        let indexes = matches!(
            known,
            Known::StringAt
                | Known::StringCharAt
                | Known::StringCharCodeAt
                | Known::StringCodePointAt
                | Known::StringSlice(_)
                | Known::StringSubstr(_)
                | Known::StringSubstring(_)
        );
        let expects_int32 =
            matches!(known, Known::MathAbs | Known::MathMin | Known::MathMax | Known::MathSign | Known::BigInt);
        let has_failed = self.exits() > u8::from(rounds || indexes || expects_int32);
        let fast = |b: &mut Self| b.intrinsic(known, callee, call).unwrap_or_else(|| b.plain_call(callee, call));
        self.speculate(has_failed, fast, |b| {
            b.mark_cold();
            b.plain_call(callee, call)
        })
    }

    /// `None`, with nothing but checks emitted, if the call is not of a form that has a fast path.
    fn intrinsic(&mut self, known: Known, callee: NodeId, call: Invocation<'_>) -> Option<NodeId> {
        let this = call.this;
        let undefined = self.undefined();
        Some(match (known, call.arguments) {
            (Known::MathAbs, &[x]) if self.ty(x) == Type::INT32 && self.exits() == 0 => {
                let zero = self.int(0);
                let negated = self.emit(Op::Checked(Checked::Sub), &[zero, x]);
                self.emit(Op::Int(IntOp::Max), &[x, negated])
            }
            (Known::MathAbs, &[x]) => self.on_floats(Op::FloatUnary(FloatUnary::Abs), &[x]),
            (Known::MathSqrt, &[x]) => self.on_floats(Op::FloatUnary(FloatUnary::Sqrt), &[x]),
            (Known::MathFround, &[x]) => self.on_floats(Op::FloatUnary(FloatUnary::Fround), &[x]),
            (Known::MathFloor, &[x]) => self.round(FloatUnary::Floor, x),
            (Known::MathCeil, &[x]) => self.round(FloatUnary::Ceil, x),
            (Known::MathRound, &[x]) => self.round(FloatUnary::Round, x),
            (Known::MathTrunc, &[x]) => self.round(FloatUnary::Trunc, x),
            // As in a running maximum, whose phi would otherwise never turn out to be an int32.
            (Known::MathMin | Known::MathMax, &[x, y]) if self.exits() == 0 && self.are_likely_int32s([x, y]) => {
                let operands = [x, y].map(|operand| self.require_int32(operand));
                self.emit(Op::Int(if known == Known::MathMin { IntOp::Min } else { IntOp::Max }), &operands)
            }
            (Known::MathMin | Known::MathMax, &[first, ref rest @ ..]) if !rest.is_empty() => {
                let op = Op::Float(if known == Known::MathMin { FloatOp::Min } else { FloatOp::Max });
                rest.iter().fold(first, |result, &next| self.on_floats(op, &[result, next]))
            }
            (Known::MathPow, &[x, y]) => {
                let [x, y] = [x, y].map(|operand| self.require_float64(operand));
                self.power(x, y)
            }
            (Known::MathBinary(function), &[x, y]) => self.on_floats(Op::FloatCall(function.0 as usize), &[x, y]),
            (Known::MathSign, &[x]) => self.sign(x, self.exits() > 0 || self.ty(x) == Type::DOUBLE),
            (Known::MathUnary(function), &[x]) => self.on_floats(Op::FloatCall(function.0 as usize), &[x]),
            (Known::MathImul, &[x, y]) => self.on_truncated(Op::Int(IntOp::Mul), &[x, y]),
            (Known::MathClz32, &[x]) => self.on_truncated(Op::CountLeadingZeros, &[x]),

            (Known::StringAt | Known::StringCharAt | Known::StringCharCodeAt | Known::StringCodePointAt, arguments) => {
                self.read_string(known, this, arguments.first().copied())
            }
            (Known::StringStartsWith(leaf) | Known::StringEndsWith(leaf), arguments) => {
                let at_end = matches!(known, Known::StringEndsWith(_));
                return self
                    .has_affix(this, arguments, at_end)
                    .or_else(|| self.intrinsic(Known::Leaf(leaf), callee, call));
            }
            (Known::StringSlice(leaf) | Known::StringSubstr(leaf) | Known::StringSubstring(leaf), arguments) => {
                if self.has_exited_in_any_tier() {
                    return self.intrinsic(Known::Leaf(leaf), callee, call);
                }
                self.string_part(known, this, arguments)
            }
            (Known::String, &[value]) if self.ty(call.new_target) == Type::UNDEFINED => {
                let convert = |b: &mut Self| b.string_operand(value, Operands::STRING | Operands::NUMBER);
                self.attempt(convert, |b| b.plain_call(callee, call))
            }
            (Known::StringValueOf, _) => {
                self.require_type(this, Type::STRING);
                self.emit_typed(Op::Refine, &[this], Type::STRING)
            }
            (Known::StringConcat, arguments) => return self.concatenate_all(this, arguments),
            (Known::StringFromCodePoint, &[code]) => self.string_of_code_point(code),
            (Known::ReturnThis, _) => this,
            (Known::StringIterator, _) => self.create_string_iterator(this),
            (Known::StringIteratorNext, _) => self.step_through_string(this),
            (Known::Collection(collection, method), _) => return self.collection_method(collection, method, call),
            (
                Known::IsNaN
                | Known::IsFinite
                | Known::NumberIsNaN
                | Known::NumberIsFinite
                | Known::NumberIsInteger
                | Known::NumberIsSafeInteger,
                &[x],
            ) => self.test_number(known, x),
            (Known::Number, &[value]) => self.convert_to_number(value, callee, call),
            (Known::BigInt, &[value]) if self.ty(value) == Type::BIGINT => value,
            (Known::BigInt, &[value]) if self.ty(value).intersects(Type::NUMBER) => {
                self.number_to_bigint(value, self.exits() > 0 || self.ty(value) == Type::DOUBLE)
            }
            (Known::BigIntAsIntN | Known::BigIntAsUintN, &[bits, value]) => {
                let bits = self.graph.as_int(bits).filter(|bits| (1..=64).contains(bits))?;
                self.wrap_bigint(value, bits as u64, known == Known::BigIntAsIntN)
            }
            (Known::DateTime, _) => self.date_time(this),
            (Known::DatePart(part, work_out), _) => self.date_part(this, part, work_out),
            (Known::ArrayBufferIsView, &[value]) => self.is_view(value),
            (Known::StaticLeaf(leaf), _) => self.try_static_leaf(leaf, callee, call),
            (Known::Leaf(leaf), arguments) if arguments.len() <= 2 => {
                let [first, second] = [0, 1].map(|nth| *arguments.get(nth).unwrap_or(&undefined));
                self.call_leaf(leaf, [this, first, second], Type::empty())
            }
            (Known::ArrayIterator(yields), _) => self.create_array_iterator(this, yields),
            (Known::TypedArrayIterator(yields), _) => return self.create_typed_array_iterator(this, yields),
            (Known::ArrayIteratorNext(_), _)
                if self.exits() == 0
                    && let Some(step) = self.step_through_array(this) =>
            {
                step
            }
            (Known::IteratorNext(leaf) | Known::ArrayIteratorNext(leaf), _) => self.iterator_next(leaf, this),
            (Known::DataViewGet(element), &[index, ref order @ ..]) => {
                return self.access_data_view(element, [this, index], None, order.first().copied());
            }
            (Known::DataViewSet(element), &[index, value, ref order @ ..]) => {
                return self.access_data_view(element, [this, index], Some(value), order.first().copied());
            }
            (Known::ArraySpeciesCreate, &[original, length]) if self.assume_protector(Protector::ArraySpecies) => {
                self.require_plain_array(original, self.exits() > 0);
                self.array_with_length(length)
            }
            (Known::StringFromCharCode, codes) => return self.string_of_units(codes),

            (Known::Array, []) => self.allocate_array(ElementsKind::INT32, &[]),
            (Known::Array, &[length]) => self.array_with_length(length),
            (Known::ArrayIsArray, &[value]) => {
                let is_array = self.is(value, Type::ARRAY);
                // A proxy may stand for an array.
                let of_proxy = |b: &mut Self| {
                    b.require_kind(value, Kind::Proxy);
                    b.mark_cold();
                    let answer = b.plain_call(callee, call);
                    let truth = b.graph.boolean(true);
                    b.emit(Op::Same, &[answer, truth])
                };
                let other = |b: &mut Self| b.attempt(of_proxy, |b| b.graph.boolean(false));

                self.choose(is_array, |b| b.graph.boolean(true), other)
            }
            (Known::ArrayPush, &[value]) => {
                self.require_no_inherited_elements(this);
                self.push(this, value)
            }
            (Known::ArrayPush, values @ [_, _, ..]) if values.len() <= 4 => {
                self.attempt(|b| b.push_all(this, values), |b| b.plain_call(callee, call))
            }
            (Known::ArrayPop, []) => self.array_pop(this),
            (Known::ArrayShift, []) => self.array_shift(this),
            (Known::ArrayAt, &[index]) => self.array_at(this, index),

            (Known::ObjectCreate, &[prototype]) => return self.object_create(prototype),
            (Known::ObjectIs, &[left, right]) => self.same_value([left, right], |b| b.plain_call(callee, call)),
            (Known::HasOwn(leaf), &[object, key]) => self.has_own(leaf, object, key),
            (Known::HasOwnProperty(leaf), &[key]) => self.has_own(leaf, this, key),
            (Known::ReflectGet, &[target, key, ..]) => self.reflect_get(target, key, callee, call),
            (Known::ReflectHas, &[target, key]) => self.reflect_has(target, key, callee, call),
            (Known::ReflectApply, &[function, this, list]) => {
                return self.apply(function, list, Invocation { this, ..call });
            }

            (Known::GeneratorNext, sent) => self.generator_next(this, *sent.first().unwrap_or(&undefined)),
            (Known::FunctionCall, arguments) => {
                self.require_type(this, Type::FUNCTION);
                let (&receiver, arguments) = arguments.split_first().unwrap_or((&undefined, &[]));
                self.call(this, Invocation { this: receiver, arguments, ..call })
            }
            (Known::FunctionApply, &[receiver, list]) => {
                return self.apply(this, list, Invocation { this: receiver, ..call });
            }
            (Known::FunctionBind, bound) => return self.bind(this, bound),
            (Known::BoundFunction, _) => self.call_bound(callee, call),

            (Known::ToLength, &[value]) => {
                let length = self.require_int32(value);
                self.require_not_negative(length, Reason::OutOfBounds);
                length
            }
            (Known::RegExp(method), _) => return self.regexp_method(method, callee, call),
            (Known::IsCallable, &[value]) => self.is(value, Type::FUNCTION),
            _ => return None,
        })
    }

    /// Its result may be of the type `also` too.
    pub fn call_leaf(&mut self, leaf: &'static Leaf, operands: [NodeId; 3], also: Type) -> NodeId {
        self.require_result(|b| b.emit_typed(Op::Leaf(leaf), &operands, Type::of_operands(leaf.result) | also))
    }

    fn iterator_next(&mut self, leaf: &'static Leaf, iterator: NodeId) -> NodeId {
        let undefined = self.undefined();
        let step = self.call_leaf(leaf, [iterator, undefined, undefined], Type::HOLE);
        let is_done = self.is(step, Type::HOLE);
        let ended = self.branch(is_done, false);
        let value = self.emit_typed(Op::Refine, &[step], Type::of_operands(leaf.result));
        self.finish_step(value, ended)
    }

    fn on_floats(&mut self, op: Op, operands: &[NodeId]) -> NodeId {
        let operands: Vec<_> = operands.iter().map(|&operand| self.require_float64(operand)).collect();
        self.emit(op, &operands)
    }

    fn on_truncated(&mut self, op: Op, operands: &[NodeId]) -> NodeId {
        let operands: Vec<_> =
            operands.iter().map(|&operand| self.truncated_operand(operand, Operands::NUMBER)).collect();
        self.emit(op, &operands)
    }

    fn round(&mut self, how: FloatUnary, value: NodeId) -> NodeId {
        let rounded = self.on_floats(Op::FloatUnary(how), &[value]);
        if self.exits() == 0 { self.emit(Op::CheckInt32, &[rounded]) } else { rounded }
    }
}
