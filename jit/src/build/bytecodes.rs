//! What each bytecode becomes. `value_of` matches them all by name, so no construct keeps a function in the interpreter.

use upshift_ignition::bytecode::{BytecodeOffset, Feedback, Instr, Reg};
use upshift_vm::{BinaryOp, Comparison, UnaryOp, Value};

use super::Builder;
use crate::helpers::Helper;
use crate::ir::{NodeId, Op, Type};

impl Builder<'_> {
    pub(super) fn bytecode(&mut self, instr: Instr, next: BytecodeOffset) {
        if instr.opcode().writes_accumulator() {
            self.frame_mut().accumulator = self.value_of(instr, next);
        } else {
            self.effect_of(instr);
        }
    }

    /// The bytecodes that leave a result in the accumulator.
    fn value_of(&mut self, instr: Instr, next: BytecodeOffset) -> NodeId {
        use Instr::*;
        let acc = self.accumulator();
        let undefined = self.undefined();
        let binary = |b: &mut Self, op, lhs: Reg, feedback: Feedback| b.binary(op, b.get(lhs), acc, feedback);
        let with_int = |b: &mut Self, op, rhs: i32, feedback: Feedback| {
            let rhs = b.int(rhs);
            b.binary(op, acc, rhs, feedback)
        };
        let compare = |b: &mut Self, how, lhs: Reg, feedback: Feedback| b.compare(how, b.get(lhs), acc, feedback);
        match instr {
            LdaUndefined {} => undefined,
            LdaNull {} => self.constant(Value::NULL),
            LdaTrue {} => self.constant(true),
            LdaFalse {} => self.constant(false),
            LdaHole {} => self.constant(Value::HOLE),
            LdaInt { value } => self.int(value),
            LdaConstant { constant } => self.constant(self.body().constant(constant)),
            Ldar { src } => self.get(src),

            LdaGlobal { site } => self.load_global(site),
            LdaContextSlot { context, depth, slot } => self.load_slot(context, depth, slot, false),
            LdaImmutableContextSlot { context, depth, slot } => self.load_slot(context, depth, slot, true),
            CreateContext { parent, slots } => self.create_context(self.get(parent), slots),
            CloneContext { context, slots } => self.clone_context(self.get(context), slots),

            GetNamed { object, site } => self.get_named(self.get(object), self.get(object), site),
            GetNamedFrom { receiver, site } => self.get_named(acc, self.get(receiver), site),
            GetKeyed { object, site } => self.get_keyed(self.get(object), acc, site),
            GetPrototype { .. } => self.get_prototype(acc),

            Add { lhs, feedback } => binary(self, BinaryOp::Add, lhs, feedback),
            Sub { lhs, feedback } => binary(self, BinaryOp::Sub, lhs, feedback),
            Mul { lhs, feedback } => binary(self, BinaryOp::Mul, lhs, feedback),
            Div { lhs, feedback } => binary(self, BinaryOp::Div, lhs, feedback),
            Mod { lhs, feedback } => binary(self, BinaryOp::Mod, lhs, feedback),
            Exp { lhs, feedback } => binary(self, BinaryOp::Exp, lhs, feedback),
            BitOr { lhs, feedback } => binary(self, BinaryOp::BitOr, lhs, feedback),
            BitXor { lhs, feedback } => binary(self, BinaryOp::BitXor, lhs, feedback),
            BitAnd { lhs, feedback } => binary(self, BinaryOp::BitAnd, lhs, feedback),
            Shl { lhs, feedback } => binary(self, BinaryOp::Shl, lhs, feedback),
            Sar { lhs, feedback } => binary(self, BinaryOp::Sar, lhs, feedback),
            Shr { lhs, feedback } => binary(self, BinaryOp::Shr, lhs, feedback),
            AddInt { rhs, feedback } => with_int(self, BinaryOp::Add, rhs, feedback),
            SubInt { rhs, feedback } => with_int(self, BinaryOp::Sub, rhs, feedback),
            MulInt { rhs, feedback } => with_int(self, BinaryOp::Mul, rhs, feedback),
            BitOrInt { rhs, feedback } => with_int(self, BinaryOp::BitOr, rhs, feedback),
            BitAndInt { rhs, feedback } => with_int(self, BinaryOp::BitAnd, rhs, feedback),
            ShlInt { rhs, feedback } => with_int(self, BinaryOp::Shl, rhs, feedback),
            SarInt { rhs, feedback } => with_int(self, BinaryOp::Sar, rhs, feedback),
            ShrInt { rhs, feedback } => with_int(self, BinaryOp::Shr, rhs, feedback),

            Inc { feedback } => self.unary(UnaryOp::Increment, acc, feedback),
            Dec { feedback } => self.unary(UnaryOp::Decrement, acc, feedback),
            Negate { feedback } => self.unary(UnaryOp::Negate, acc, feedback),
            BitNot { feedback } => self.unary(UnaryOp::BitNot, acc, feedback),
            LogicalNot { feedback } => {
                let truthy = self.truthy(acc, feedback);
                self.emit(Op::Not, &[truthy])
            }
            ToNumber { feedback } => self.convert(acc, Helper::ToNumber, Type::NUMBER, feedback),
            ToNumeric { feedback } => self.convert(acc, Helper::ToNumeric, Type::NUMBER, feedback),
            ToString { feedback } => self.convert(acc, Helper::ToString, Type::STRING, feedback),
            ToPropertyKey { feedback } => {
                self.convert(acc, Helper::ToPropertyKey, Helper::ToPropertyKey.output().ty, feedback)
            }
            ConvertThis { feedback } => self.convert_this(acc, feedback),
            TypeOf {} => self.type_of(acc),

            TestEqual { lhs, feedback } => compare(self, Comparison::Equal, lhs, feedback),
            TestStrictEqual { lhs, feedback } => compare(self, Comparison::StrictEqual, lhs, feedback),
            TestLess { lhs, feedback } => compare(self, Comparison::Less, lhs, feedback),
            TestGreater { lhs, feedback } => compare(self, Comparison::Greater, lhs, feedback),
            TestLessOrEqual { lhs, feedback } => compare(self, Comparison::LessOrEqual, lhs, feedback),
            TestGreaterOrEqual { lhs, feedback } => compare(self, Comparison::GreaterOrEqual, lhs, feedback),
            TestInstanceOf { lhs, site } => self.instance_of(self.get(lhs), acc, site),
            TestIn { key, site } => self.has_keyed(acc, self.get(key), site),
            TestUndefined {} => self.is(acc, Type::UNDEFINED),
            TestNull {} => self.is(acc, Type::NULL),
            TestNullish {} => self.is(acc, Type::NULLISH),
            TestTypeOf { tag } => self.test_type_of(acc, tag),

            Call { callee, arguments, site } => self.call_at(site, callee, undefined, &self.list(arguments)),
            Call0 { callee, site } => self.call_at(site, callee, undefined, &[]),
            Call1 { callee, first, site } => self.call_at(site, callee, undefined, &[self.get(first)]),
            Call2 { callee, first, second, site } => {
                self.call_at(site, callee, undefined, &[self.get(first), self.get(second)])
            }
            CallMethod { callee, receiver, arguments, site } => {
                self.call_at(site, callee, self.get(receiver), &self.list(arguments))
            }
            CallMethod0 { callee, receiver, site } => self.call_at(site, callee, self.get(receiver), &[]),
            CallMethod1 { callee, receiver, first, site } => {
                self.call_at(site, callee, self.get(receiver), &[self.get(first)])
            }
            CallMethod2 { callee, receiver, first, second, site } => {
                self.call_at(site, callee, self.get(receiver), &[self.get(first), self.get(second)])
            }
            CallWithArray { callee, receiver, array, site } => {
                self.call_with_array(site, callee, self.get(receiver), self.get(array))
            }
            Construct { callee, arguments, site } => self.construct(site, self.get(callee), acc, &self.list(arguments)),
            ConstructWithArray { callee, array, site } => {
                self.construct_with_array(site, self.get(callee), acc, self.get(array))
            }
            CallRuntime { function, arguments } => self.call_runtime(function, &self.list(arguments)),

            CreateClosure { context, function } => self.create_closure(function, self.get(context)),
            CreateObject { values, literal } => self.create_object(literal, &self.list(values)),
            CloneObject { site } => self.get_named(acc, acc, site),
            CreateArray { values, feedback } => self.create_array(&self.list(values), feedback),
            CloneArray { constant } => self.clone_array(self.body().constant(constant)),

            ArrayNext { array, index, site } => self.array_next(self.get(array), index, site, next),
            ForInPrepare { site } => self.get_named(acc, acc, site),
            ForInNext { object, keys, index } => self.for_in_next(self.get(object), self.get(keys), index, next),
            Suspend { generator, mode } => self.suspend(self.get(generator), mode),

            Wide {}
            | ExtraWide {}
            | Star { .. }
            | Mov { .. }
            | StaGlobal { .. }
            | StaContextSlot { .. }
            | AssignContextSlot { .. }
            | ThrowIfHole { .. }
            | SetNamed { .. }
            | SetKeyed { .. }
            | Jump { .. }
            | JumpLoop { .. }
            | JumpIfTrue { .. }
            | JumpIfFalse { .. }
            | JumpIfUndefined { .. }
            | JumpIfNotUndefined { .. }
            | JumpIfNullish { .. }
            | JumpIfNotNullish { .. }
            | JumpIfHole { .. }
            | JumpIfNotHole { .. }
            | JumpIfObject { .. }
            | JumpIfPlainArray { .. }
            | Switch { .. }
            | AppendElement { .. }
            | EnterGenerator {}
            | Throw {}
            | Return {}
            | ReturnOrThis {} => unreachable!("it has no result"),
        }
    }

    fn effect_of(&mut self, instr: Instr) {
        use Instr::*;
        let acc = self.accumulator();
        let jump_if_is = |b: &mut Self, ty, expected, target| {
            let is = b.is(acc, ty);
            b.jump_if(is, expected, target);
        };
        match instr {
            Star { dst } => self.set(dst, acc),
            Mov { src, dst } => self.set(dst, self.get(src)),
            StaGlobal { site } => self.store_global(site, acc),
            StaContextSlot { context, depth, slot } => self.store_slot(context, depth, slot, acc),
            AssignContextSlot { context, depth, slot, feedback } => {
                self.assign_slot(context, depth, slot, acc, feedback)
            }
            ThrowIfHole { name } => self.throw_if_hole(acc, name),
            SetNamed { object, site } => self.set_named(self.get(object), acc, site),
            SetKeyed { object, key, site } => self.set_keyed(self.get(object), self.get(key), acc, site),
            AppendElement { array } => self.append_element(self.get(array), acc),

            Jump { target } => self.jump(target),
            JumpLoop { target } => self.jump_back(target),
            JumpIfTrue { target, feedback } | JumpIfFalse { target, feedback } => {
                let truthy = self.truthy(acc, feedback);
                self.jump_if(truthy, matches!(instr, JumpIfTrue { .. }), target);
            }
            JumpIfUndefined { target } => jump_if_is(self, Type::UNDEFINED, true, target),
            JumpIfNotUndefined { target } => jump_if_is(self, Type::UNDEFINED, false, target),
            JumpIfNullish { target } => jump_if_is(self, Type::NULLISH, true, target),
            JumpIfNotNullish { target } => jump_if_is(self, Type::NULLISH, false, target),
            JumpIfHole { target } => jump_if_is(self, Type::HOLE, true, target),
            JumpIfNotHole { target } => jump_if_is(self, Type::HOLE, false, target),
            JumpIfObject { target } => jump_if_is(self, Type::OBJECT, true, target),
            JumpIfPlainArray { target, feedback } => self.jump_if_plain_array(acc, target, feedback),
            Switch { table, feedback } => self.switch(acc, table, feedback),

            EnterGenerator {} => self.enter_generator(),
            Throw {} => _ = self.throw(Helper::Throw, &[acc]),
            Return {} => self.return_value(acc),
            ReturnOrThis {} => self.return_or_this(acc),
            _ => unreachable!("it has a result"),
        }
    }
}
