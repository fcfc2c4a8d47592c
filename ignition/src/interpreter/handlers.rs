//! What each bytecode does: one row for each row of `bytecode/set.rs`.

use upshift_vm::{BinaryOp, Comparison, Function, UnaryOp, Value, Vm};

use super::dispatch::{Continuation, Handler, Machine, Step, prefix};
use super::stack::Registers;
use crate::bytecode::{Opcode, Reg, raw};
use crate::{Body, clone_array, create_object, runtime};

/// A row binds the bytecode's operands, and has the machine as `$m`.
macro_rules! handlers {
    ($m:ident; $($name:ident { $($operand:ident),* } => $action:expr;)*) => {
        pub(super) const fn handler<const FAST: bool, const W: usize>(opcode: Opcode) -> Handler {
            match opcode {
                Opcode::Wide => prefix::<FAST, 2>,
                Opcode::ExtraWide => prefix::<FAST, 4>,
                $(Opcode::$name => $name::<FAST, W>,)*
            }
        }

        $(
            // A profile shows it under the bytecode's name.
            #[allow(non_snake_case)]
            unsafe fn $name<const FAST: bool, const W: usize>(
                vm: &Vm,
                pc: *const u8,
                accumulator: Value,
                frame: Registers,
                body: &Body,
            ) -> Continuation {
                #[inline(always)]
                fn act<const FAST: bool>($m: &mut Machine<'_, FAST>, operands: raw::$name) -> Step {
                    let raw::$name { $($operand,)* .. } = operands;
                    $action;
                    Ok(())
                }
                // SAFETY: this bytecode is at `pc`, with a prefix unless it is narrow.
                let (operands, next) = unsafe {
                    let opcode = pc.add(usize::from(W > 1));
                    (raw::$name::decode::<W>(opcode), opcode.add(raw::$name::size::<W>()))
                };
                let mut machine = Machine::<FAST> { vm, pc, next, accumulator, frame, body };
                let step = act(&mut machine, operands);
                machine.finish(step, accumulator)
            }
        )*
    };
}

/// Leaves the fast path, and puts `$value` in the accumulator.
macro_rules! slowly {
    ($m:ident, $value:expr) => {{
        $m.slow_path()?;
        $m.accumulator = $value.into();
    }};
}

const UNDEFINED: Value = Value::UNDEFINED;

handlers! {
    m;

    LdaUndefined {} => m.accumulator = UNDEFINED;
    LdaNull {} => m.accumulator = Value::NULL;
    LdaTrue {} => m.accumulator = Value::TRUE;
    LdaFalse {} => m.accumulator = Value::FALSE;
    LdaHole {} => m.accumulator = Value::HOLE;
    LdaInt { value } => m.accumulator = Value::int(value);
    LdaConstant { constant } => m.accumulator = m.constant(constant);
    Ldar { src } => m.accumulator = m.get(src);
    Star { dst } => m.frame.set(dst, m.accumulator);
    Mov { src, dst } => m.frame.set(dst, m.get(src));

    LdaGlobal { site } => m.load_global(site)?;
    StaGlobal { site } => m.store_global(site)?;
    LdaContextSlot { context, depth, slot } => m.load_slot(context, depth, slot);
    LdaImmutableContextSlot { context, depth, slot } => m.load_slot(context, depth, slot);
    StaContextSlot { context, depth, slot } => m.store_slot(context, depth, slot)?;
        AssignContextSlot { context, depth, slot, feedback } => m.assign_slot(context, depth, slot, feedback)?;
    CreateContext { parent, slots } => m.create_context(parent, slots)?;
    CloneContext { context } => m.clone_context(context)?;
    ThrowIfHole { name } => m.throw_if_hole(name)?;

    GetNamed { object, site } => m.get_named(m.get(object), m.get(object), site)?;
    GetNamedFrom { receiver, site } => m.get_named(m.accumulator, m.get(receiver), site)?;
    SetNamed { object, site } => m.set_named(m.get(object), site)?;
    GetKeyed { object, site } => m.get_keyed(m.get(object), site)?;
    SetKeyed { object, key, site } => m.set_keyed(m.get(object), m.get(key), site)?;
    GetPrototype { site } => m.get_prototype(site)?;

    Add { lhs, feedback } => m.binary(BinaryOp::Add, m.get(lhs), m.accumulator, feedback)?;
    Sub { lhs, feedback } => m.binary(BinaryOp::Sub, m.get(lhs), m.accumulator, feedback)?;
    Mul { lhs, feedback } => m.binary(BinaryOp::Mul, m.get(lhs), m.accumulator, feedback)?;
    Div { lhs, feedback } => m.binary(BinaryOp::Div, m.get(lhs), m.accumulator, feedback)?;
    Mod { lhs, feedback } => m.binary(BinaryOp::Mod, m.get(lhs), m.accumulator, feedback)?;
    Exp { lhs, feedback } => m.binary(BinaryOp::Exp, m.get(lhs), m.accumulator, feedback)?;
    BitOr { lhs, feedback } => m.binary(BinaryOp::BitOr, m.get(lhs), m.accumulator, feedback)?;
    BitXor { lhs, feedback } => m.binary(BinaryOp::BitXor, m.get(lhs), m.accumulator, feedback)?;
    BitAnd { lhs, feedback } => m.binary(BinaryOp::BitAnd, m.get(lhs), m.accumulator, feedback)?;
    Shl { lhs, feedback } => m.binary(BinaryOp::Shl, m.get(lhs), m.accumulator, feedback)?;
    Sar { lhs, feedback } => m.binary(BinaryOp::Sar, m.get(lhs), m.accumulator, feedback)?;
    Shr { lhs, feedback } => m.binary(BinaryOp::Shr, m.get(lhs), m.accumulator, feedback)?;
    AddInt { rhs, feedback } => m.binary(BinaryOp::Add, m.accumulator, Value::int(rhs), feedback)?;
    SubInt { rhs, feedback } => m.binary(BinaryOp::Sub, m.accumulator, Value::int(rhs), feedback)?;
    MulInt { rhs, feedback } => m.binary(BinaryOp::Mul, m.accumulator, Value::int(rhs), feedback)?;
    BitOrInt { rhs, feedback } => m.binary(BinaryOp::BitOr, m.accumulator, Value::int(rhs), feedback)?;
    BitAndInt { rhs, feedback } => m.binary(BinaryOp::BitAnd, m.accumulator, Value::int(rhs), feedback)?;
    ShlInt { rhs, feedback } => m.binary(BinaryOp::Shl, m.accumulator, Value::int(rhs), feedback)?;
    SarInt { rhs, feedback } => m.binary(BinaryOp::Sar, m.accumulator, Value::int(rhs), feedback)?;
    ShrInt { rhs, feedback } => m.binary(BinaryOp::Shr, m.accumulator, Value::int(rhs), feedback)?;

    Inc { feedback } => m.unary(UnaryOp::Increment, feedback)?;
    Dec { feedback } => m.unary(UnaryOp::Decrement, feedback)?;
    Negate { feedback } => m.unary(UnaryOp::Negate, feedback)?;
    BitNot { feedback } => m.unary(UnaryOp::BitNot, feedback)?;
    LogicalNot { feedback } => m.accumulator = Value::boolean(!m.is_truthy(feedback)?);
    ToNumber { feedback } => m.convert(feedback, Value::is_number, |vm, value| Ok(value.to_number(vm)?.into()))?;
    ToNumeric { feedback } => m.convert(feedback, Value::is_number, |vm, value| value.to_numeric(vm))?;
    ToString { feedback } => m.convert(feedback, Value::is_string, |vm, value| Ok(value.to_js_string(vm)?.into()))?;
    ToPropertyKey { feedback } => m.convert_to_key(feedback)?;
    ConvertThis { feedback } => m.convert_this(feedback)?;
    TypeOf {} => slowly!(m, m.accumulator.type_of(m.vm));

    TestEqual { lhs, feedback } => m.compare(Comparison::Equal, m.get(lhs), feedback)?;
    TestStrictEqual { lhs, feedback } => m.compare(Comparison::StrictEqual, m.get(lhs), feedback)?;
    TestLess { lhs, feedback } => m.compare(Comparison::Less, m.get(lhs), feedback)?;
    TestGreater { lhs, feedback } => m.compare(Comparison::Greater, m.get(lhs), feedback)?;
    TestLessOrEqual { lhs, feedback } => m.compare(Comparison::LessOrEqual, m.get(lhs), feedback)?;
    TestGreaterOrEqual { lhs, feedback } => m.compare(Comparison::GreaterOrEqual, m.get(lhs), feedback)?;
    TestInstanceOf { lhs, site } => m.instance_of(m.get(lhs), site)?;
    TestIn { key, site } => m.has_keyed(m.get(key), site)?;
    TestUndefined {} => m.answer(m.accumulator.is_undefined());
    TestNull {} => m.answer(m.accumulator.is_null());
    TestNullish {} => m.answer(m.accumulator.is_nullish());
    TestTypeOf { tag } => m.test_type_of(tag);

    Jump { target } => m.next = target;
    JumpLoop { target } => m.jump_loop(target)?;
    JumpIfTrue { target, feedback } => m.jump_if(m.is_truthy(feedback)?, target);
    JumpIfFalse { target, feedback } => m.jump_if(!m.is_truthy(feedback)?, target);
    JumpIfUndefined { target } => m.jump_if(m.accumulator.is_undefined(), target);
    JumpIfNotUndefined { target } => m.jump_if(!m.accumulator.is_undefined(), target);
    JumpIfNullish { target } => m.jump_if(m.accumulator.is_nullish(), target);
    JumpIfNotNullish { target } => m.jump_if(!m.accumulator.is_nullish(), target);
    JumpIfHole { target } => m.jump_if(m.accumulator.is_hole(), target);
    JumpIfNotHole { target } => m.jump_if(!m.accumulator.is_hole(), target);
    JumpIfObject { target } => m.jump_if(m.accumulator.is_object(), target);
    JumpIfPlainArray { target, feedback } => m.jump_if_plain_array(target, feedback)?;
    Switch { table, feedback } => m.switch(table, feedback)?;

    Call { callee, arguments, site } => m.call(callee, UNDEFINED, m.frame.list(arguments), site)?;
    Call0 { callee, site } => m.call(callee, UNDEFINED, &[], site)?;
    Call1 { callee, first, site } => m.call(callee, UNDEFINED, &[m.get(first)], site)?;
    Call2 { callee, first, second, site } => m.call(callee, UNDEFINED, &[m.get(first), m.get(second)], site)?;
    CallMethod { callee, receiver, arguments, site } => m.call(callee, m.get(receiver), m.frame.list(arguments), site)?;
    CallMethod0 { callee, receiver, site } => m.call(callee, m.get(receiver), &[], site)?;
    CallMethod1 { callee, receiver, first, site } => m.call(callee, m.get(receiver), &[m.get(first)], site)?;
    CallMethod2 { callee, receiver, first, second, site } =>
        m.call(callee, m.get(receiver), &[m.get(first), m.get(second)], site)?;
    CallWithArray { callee, receiver, array, site } => m.call(callee, m.get(receiver), m.spread(array)?, site)?;
    Construct { callee, arguments, site } => m.construct(callee, m.frame.list(arguments), site)?;
    ConstructWithArray { callee, array, site } => m.construct(callee, m.spread(array)?, site)?;
    CallRuntime { function, arguments } => slowly!(m, runtime::function(function)(m.vm, m.frame.list(arguments))?);

    CreateClosure { context, function } =>
        slowly!(m, Function::closure(m.vm, m.body.inner_function(m.vm, function), m.get(context)));
    CreateObject { values, literal } => slowly!(m, create_object(m.vm, m.body, literal, m.frame.list(values)));
    CloneObject { site } => m.get_named(m.accumulator, m.accumulator, site)?;
    CreateArray { values, feedback } => m.create_array(m.frame.list(values), feedback)?;
    CloneArray { constant } => slowly!(m, clone_array(m.vm, m.constant(constant)));
    AppendElement { array } => m.append_element(m.get(array))?;

    ArrayNext { array, index, site } => m.array_next(m.get(array), index, site)?;
    ForInPrepare { site } => m.get_named(m.accumulator, m.accumulator, site)?;
    ForInNext { object, keys, index } => m.for_in_next(m.get(object), m.get(keys), index)?;

    EnterGenerator {} => m.enter_generator()?;
    Suspend { generator, mode } => m.suspend(m.get(generator), mode)?;

    Throw {} => m.throw()?;
    Return {} => m.return_value(m.accumulator)?;
    ReturnOrThis {} => {
        let keeps_result = m.get(Reg::NEW_TARGET).is_undefined() || m.accumulator.is_object();
        m.return_value(if keeps_result { m.accumulator } else { m.get(Reg::THIS) })?
    };
}
