//! The Rust functions that native code calls, for what it does not do in line.
//!
//! A row has the parameters that follow the engine, the type of the result for Rust and for the graph, and the effect. A
//! name after a `;` stands for all remaining inputs.

mod declare;

use std::cell::Cell;

use upshift_gc::CellPtr;
use upshift_ignition::bytecode::{ArgumentsKind, CallSiteId, FunctionIndex, LiteralId, RuntimeFunction};
use upshift_ignition::runtime::Generator;
use upshift_ignition::{self as ignition, Body, Ignition};
use upshift_vm::ic::{CallSite, GlobalSite, PropertySite};
use upshift_vm::{
    BigInt, BinaryOp, Code, Comparison, ElementsKind, Function, Gc, Header, JsArray, JsResult, JsString, Object, Throw,
    UnaryOp, Value, ValueArray, Vm, number,
};

pub use self::declare::observe_leaf;
use self::declare::{Outcome, Parameter, Values, helpers};
use crate::ir::{Class, Classes, Effect, Operands, Output, Rest, Type, Use};
use crate::pretenuring::{Cuts, Pretenuring};
use crate::splitting::split_callees;

const NUMERIC: Type = Type::NUMBER.union(Type::BIGINT);
const ARRAY_CONTENTS: Classes =
    Classes::ALLOCATION.with(Class::ELEMENTS).with(Class::ELEMENT).with(Class::ARRAY_LENGTH).with(Class::ELEMENTS_KIND);

helpers! {
    vm;

    // For the lowering.
    /// A cell that has only its header, which is given. The code may cut it into several, at the `Cuts`.
    [rare] Allocate(header: u64, site: usize, cuts: u64) -> Value, Type::ANY, Allocates => {
        // SAFETY: a header is plain integers, and the site is one of the running code's.
        unsafe { Pretenuring::allocate(vm, std::mem::transmute::<u64, Header>(header), site, Cuts(cuts)) }
    };
    [rare] Remember(holder: CellPtr, slot: *const u64) -> u64, Type::WORD, Pinned => {
        // SAFETY: the code has just stored to that slot of that cell.
        unsafe { vm.heap.remember(holder, slot) };
        0
    };
    [rare] SampleCallee(site: &CallSite, callee: Value) -> u64, Type::WORD, Pinned => {
        site.sample(callee);
        0
    };

    [rare] Flatten(string: Gc<JsString>) -> u64, Type::WORD, PureButAllocates => string.text(vm).len() as u64;
    [rare] SameContent(left: Value, right: Value) -> u64, Type::WORD, PureButAllocates => left.strictly_equals(vm, right).into();
    [rare] IsTruthy(value: Value) -> u64, Type::WORD, Pure => value.to_boolean().into();
    [rare] WrongType(code: Gc<Code>, node: u32, claim: u32, value: Value) -> u64, Type::WORD, Pinned =>
        wrong_claim(&code, node, &Type::from_bits_retain(claim as u16).to_string(), value);
    [rare] WrongRange(code: Gc<Code>, node: u32, claim: u64, value: Value) -> u64, Type::WORD, Pinned =>
        wrong_claim(&code, node, &format!("from {} to {}", (claim >> 32) as i32, claim as i32), value);

    // Operators.
    Add(left: Value, right: Value) -> JsResult, NUMERIC | Type::STRING, Anything =>
        BinaryOp::Add.evaluate(vm, left, right);
    Binary(op: BinaryOp, left: Value, right: Value) -> JsResult, NUMERIC, Anything => op.evaluate(vm, left, right);
    Unary(op: UnaryOp, operand: Value) -> JsResult, NUMERIC, Anything => op.evaluate(vm, operand);
    Compare(comparison: Comparison, left: Value, right: Value) -> JsResult, Type::BOOLEAN, Anything =>
        comparison.evaluate(vm, left, right).map(Value::boolean);
    CompareStrings(left: Gc<JsString>, right: Gc<JsString>) -> Value, Type::INT32, PureButAllocates =>
        Value::int(left.compare(vm, right) as i32);
    CompareBigInts(left: Gc<BigInt>, right: Gc<BigInt>) -> Value, Type::INT32, Pure =>
        Value::int(left.compare(&right) as i32);
    /// The result is known not to be too long.
    Concat(left: Gc<JsString>, right: Gc<JsString>) -> JsResult, Type::STRING, PureButAllocates =>
        left.concat(vm, right).map(Value::from);
    /// The part lies inside the string.
    Substring(string: Gc<JsString>, start: Value, count: Value) -> Value, Type::STRING, PureButAllocates => {
        let start = start.bits() as u32 as usize;
        string.substring(vm, start..start + count.bits() as u32 as usize).into()
    };
    NumberToString(number: Value) -> Value, Type::STRING, PureButAllocates =>
        vm.number_to_string(number.as_number().unwrap_or_default()).into();
    [rare] WideCharString(code_point: u32) -> Value, Type::STRING, PureButAllocates => vm.code_point_string(code_point).into();
    ToNumber(value: Value) -> JsResult, Type::NUMBER, Anything => value.to_number(vm).map(Value::number);
    /// `Number(value)` of a primitive that is no symbol.
    PrimitiveToNumber(value: Value) -> Value, Type::NUMBER, PureButAllocates =>
        value.as_bigint().map_or_else(|| value.to_number(vm).unwrap_or(f64::NAN), |bigint| bigint.to_f64()).into();
    ToNumeric(value: Value) -> JsResult, NUMERIC, Anything => value.to_numeric(vm);
    ToString(value: Value) -> JsResult, Type::STRING, Anything => value.to_js_string(vm).map(Value::from);
    ToPropertyKey(value: Value) -> JsResult, Type::NUMBER | Type::STRING | Type::SYMBOL, Anything =>
        Ok(value.to_property_key(vm)?.to_value(vm));
    ConvertThis(this: Value) -> Value, Type::OBJECT, Allocates => ignition::convert_this(vm, this);
    TypeOf(value: Value) -> Value, Type::STRING, PureButAllocates => value.type_of(vm).into();
    InstanceOf(value: Value, target: Value) -> JsResult, Type::BOOLEAN, Anything =>
        value.instance_of(vm, target).map(Value::boolean);

    // What an `Op::BigInt` calls.
    BigIntAdd(left: Gc<BigInt>, right: Gc<BigInt>) -> Option<Value>, Type::BIGINT, PureButAllocates =>
        on_bigints(vm, BinaryOp::Add, left, right);
    BigIntSub(left: Gc<BigInt>, right: Gc<BigInt>) -> Option<Value>, Type::BIGINT, PureButAllocates =>
        on_bigints(vm, BinaryOp::Sub, left, right);
    BigIntMul(left: Gc<BigInt>, right: Gc<BigInt>) -> Option<Value>, Type::BIGINT, PureButAllocates =>
        on_bigints(vm, BinaryOp::Mul, left, right);
    BigIntDiv(left: Gc<BigInt>, right: Gc<BigInt>) -> Option<Value>, Type::BIGINT, PureButAllocates =>
        on_bigints(vm, BinaryOp::Div, left, right);
    BigIntMod(left: Gc<BigInt>, right: Gc<BigInt>) -> Option<Value>, Type::BIGINT, PureButAllocates =>
        on_bigints(vm, BinaryOp::Mod, left, right);
    BigIntExp(left: Gc<BigInt>, right: Gc<BigInt>) -> Option<Value>, Type::BIGINT, PureButAllocates =>
        on_bigints(vm, BinaryOp::Exp, left, right);
    BigIntBitOr(left: Gc<BigInt>, right: Gc<BigInt>) -> Option<Value>, Type::BIGINT, PureButAllocates =>
        on_bigints(vm, BinaryOp::BitOr, left, right);
    BigIntBitXor(left: Gc<BigInt>, right: Gc<BigInt>) -> Option<Value>, Type::BIGINT, PureButAllocates =>
        on_bigints(vm, BinaryOp::BitXor, left, right);
    BigIntBitAnd(left: Gc<BigInt>, right: Gc<BigInt>) -> Option<Value>, Type::BIGINT, PureButAllocates =>
        on_bigints(vm, BinaryOp::BitAnd, left, right);
    BigIntShl(left: Gc<BigInt>, right: Gc<BigInt>) -> Option<Value>, Type::BIGINT, PureButAllocates =>
        on_bigints(vm, BinaryOp::Shl, left, right);
    BigIntSar(left: Gc<BigInt>, right: Gc<BigInt>) -> Option<Value>, Type::BIGINT, PureButAllocates =>
        on_bigints(vm, BinaryOp::Sar, left, right);

    // Dates.
    /// The leaf allocates nothing.
    [rare] WorkOutDatePart(leaf: &upshift_vm::Leaf, date: Value) -> Option<Value>, Type::INT32, Peeks =>
        (leaf.call)(vm, date, Value::UNDEFINED, Value::UNDEFINED);

    // Variables, properties and elements.
    LoadGlobal(site: &GlobalSite) -> JsResult, Type::VALUE, Anything => site.load(vm);
    StoreGlobal(site: &GlobalSite, value: Value) -> JsResult, Type::VALUE, Anything =>
        site.store(vm, value).map(|()| value);
    AssignVariable(context: Gc<ValueArray>, index: usize, value: Value) -> JsResult, Type::ANY, Anything => {
        vm.captured.announce_store(vm, context, index);
        context.set(index, value);
        Ok(Value::UNDEFINED)
    };
    GetNamed(site: &PropertySite, target: Value, receiver: Value) -> JsResult, Type::VALUE, Anything =>
        site.try_load(vm, target).map_or_else(|| site.access_named(vm, target, receiver), Ok);
    SetNamed(site: &PropertySite, target: Value, value: Value) -> JsResult, Type::VALUE, Anything =>
        if site.try_store(vm, target, value) { Ok(value) } else { site.access_named(vm, target, value) };
    GetKeyed(site: &PropertySite, target: Value, key: Value) -> JsResult, Type::VALUE, Anything =>
        site.try_load_element(target, key).map_or_else(|| site.access_keyed(vm, target, key, target), Ok);
    HasKeyed(site: &PropertySite, target: Value, key: Value) -> JsResult, Type::BOOLEAN, Anything =>
        site.access_keyed(vm, target, key, target);
    SetKeyed(site: &PropertySite, target: Value, key: Value, value: Value) -> JsResult, Type::VALUE, Anything =>
        if site.try_store_element(target, key, value) { Ok(value) } else { site.access_keyed(vm, target, key, value) };
    [rare] GrowProperties(object: Gc<Object>) -> Value, Type::UNDEFINED, Writes(Classes::ALLOCATION.with(Class::PROPERTIES)) => {
        object.grow_properties(vm);
        Value::UNDEFINED
    };
    /// Stores to an array that inherits no elements, unless it is or would turn sparse. Says whether it did.
    [rare] TryStoreElement(array: Gc<JsArray>, index: Value, value: Value) -> Value, Type::BOOLEAN, Writes(ARRAY_CONTENTS) =>
        try_store_element(vm, array, index.bits() as i32, value).into();
    AppendElement(array: Gc<JsArray>, value: Value) -> JsResult, Type::UNDEFINED, Anything =>
        ignition::append_element(vm, array, value).map(|()| Value::UNDEFINED);
    /// Of an array that inherits no elements. It gives nothing if it has not.
    TryShift(array: Gc<JsArray>) -> Option<Value>, Type::VALUE, Writes(ARRAY_CONTENTS) => array.try_shift(vm);
    ForInPrepare(site: &PropertySite, object: Value) -> JsResult, Type::INTERNAL, Anything =>
        site.access_named(vm, object, object);
    /// It leaves the new index in `next`.
    ForInNext(next: &Cell<u32>, object: Value, keys: Value, index: Value) -> JsResult, Type::STRING | Type::HOLE, Anything => {
        let (key, index) = ignition::for_in_next(vm, object, keys, index.bits() as u32)?;
        next.set(index);
        Ok(key)
    };

    /// Moves the iterator of a Map or a Set to its next entry, and says whether there is one.
    [rare] SeekEntry(iterator: Value) -> Value, Type::BOOLEAN, Writes(Classes::NONE.with(Class::COLLECTION)) =>
        upshift_vm::collection::seek(vm, iterator).into();

    // Calls.
    NotCallable(body: &Body, site: u32, callee: Value) -> JsResult, Type::VALUE, Anything =>
        Err(ignition::not_callable(vm, body, CallSiteId(site), callee));
    /// The `this` for a constructor, or `undefined` if finding its prototype could run the program.
    TryCreateThis(new_target: Gc<Function>) -> Value, Type::OTHER_OBJECT | Type::UNDEFINED, Allocates =>
        new_target.try_create_this(vm).map_or(Value::UNDEFINED, Value::from);
    /// The list is the callee, `new.target` and the arguments.
    Construct(body: &Body, site: u32; list) -> JsResult, Type::OBJECT, Anything =>
        construct(vm, body, CallSiteId(site), list[0], list[1], &list[2..]);
    ConstructWithArray(body: &Body, site: u32, callee: Value, new_target: Value, array: Gc<JsArray>) -> JsResult,
        Type::OBJECT, Anything => with_elements(vm, array, |list| construct(vm, body, CallSiteId(site), callee, new_target, list));
    CallWithArray(callee: Gc<Function>, this: Value, array: Gc<JsArray>) -> JsResult, Type::VALUE, Anything =>
        with_elements(vm, array, |list| callee.call(vm, this, list));
    Runtime(function: RuntimeFunction; list) -> JsResult, Type::ANY, Anything =>
        ignition::runtime::function(function)(vm, list);

    // Literals.
    CreateClosure(body: &Body, index: u32, context: Value) -> JsResult, Type::FUNCTION, Anything =>
        Ok(Function::closure(vm, body.inner_function(vm, FunctionIndex(index)), context).into());
    CreateContext(parent: Value, slots: usize) -> Value, Type::INTERNAL, Allocates => {
        let context = ValueArray::new(vm, 1 + slots, Value::UNDEFINED);
        context.set(0, parent);
        context.into()
    };
    CloneContext(context: Gc<ValueArray>) -> Value, Type::INTERNAL, Allocates =>
        ValueArray::from_slice(vm, context.values()).into();
    CreateObject(body: &Body, literal: u32; values) -> JsResult, Type::OTHER_OBJECT, Anything =>
        Ok(ignition::create_object(vm, body, LiteralId(literal), values).into());
    CreateArray(kind: u8; values) -> Value, Type::ARRAY, Allocates => {
        let array = JsArray::from_values(vm, values);
        array.widen(ElementsKind::from_bits_retain(kind));
        array.into()
    };
    SpreadArray(array: Value; leading) -> JsResult, Type::ARRAY, Anything =>
        ignition::runtime::spread_array(vm, array, leading).map(Value::from);
    CloneArray(constant: Value) -> Value, Type::ARRAY, Allocates => ignition::clone_array(vm, constant).into();
    /// `new Array(length)`, for a length that is not negative.
    ArrayWithLength(length: Value) -> Value, Type::ARRAY, Allocates => JsArray::with_length(vm, length.bits() as u32).into();
    /// The `arguments` object of a function that is not inlined.
    CreateArguments(callee: Gc<Function>, start: *const Value, count: Value) -> Value, Type::OTHER_OBJECT, Allocates =>
        from_arguments(vm, Helper::CreateArguments, callee, start, count);
    CreateRest(callee: Gc<Function>, start: *const Value, count: Value) -> Value, Type::ARRAY, Allocates =>
        from_arguments(vm, Helper::CreateRest, callee, start, count);

    // Control.
    Throw(exception: Value) -> JsResult, Type::VALUE, Anything => Err(vm.throw(exception));
    ThrowUninitialized(name: Value) -> JsResult, Type::VALUE, Anything => Err(ignition::uninitialized(vm, name));
    /// Nothing catches a termination.
    Catch() -> JsResult, Type::VALUE, Writes(Classes::ALLOCATION) =>
        if vm.is_terminating() { Err(Throw) } else { Ok(vm.catch(Throw)) };
    StackOverflow(code: Gc<Code>) -> JsResult, Type::VALUE, Anything => without_frame(code, || Err(vm.stack_overflow()));
    TickAtReturn(code: Gc<Code>, callee: Gc<Function>, result: Value) -> Value, Type::VALUE, Anything =>
        without_frame(code, || {
            split_callees(vm, callee);
            Ignition::of(vm).tiering.on_return(vm, callee, Some(code.tier));
            vm.erase_traces();
            result
        });
    /// Says whether there is better code for the loop.
    TickAtLoop(callee: Gc<Function>, header: u32) -> Value, Type::BOOLEAN, Anything => {
        split_callees(vm, callee);
        let has_better = Ignition::of(vm).tiering.on_quick_back_edge(vm, callee, header);
        vm.erase_traces();
        has_better.into()
    };
    [rare] ReserveRegisters(generator: Value, count: usize) -> Value, Type::INTERNAL, Writes(Classes::ALLOCATION.with(Class::ENGINE)) =>
        Generator::reserve(vm, Generator::of(generator), count).into();
}

/// For code that has left the chain of frames, and will be returned into.
fn without_frame<T>(code: Gc<Code>, body: impl FnOnce() -> T) -> T {
    let result = body();
    code.keep_alive();
    result
}

fn wrong_claim(code: &Code, node: u32, claim: &str, value: Value) -> ! {
    let function = code.function.reference();
    let found = Type::of(value);
    let shown = if found.is(Type::VALUE) { value.describe() } else { "a value".into() };
    panic!("--assert-types: in {function} [{}], v{node} must be {claim}, but is {shown} ({found})", code.tier.name())
}

/// What `CreateArguments` or `CreateRest` makes.
pub fn from_arguments(vm: &Vm, helper: Helper, callee: Gc<Function>, start: *const Value, count: Value) -> Value {
    let data = callee.data();
    let arguments = Values(start, count.bits() as u32 as usize).get();
    let unit = &ignition::body_of(data).expect("it has been compiled").borrow().unit;
    match helper {
        Helper::CreateRest => ignition::create_rest(vm, data.realm, unit.parameter_count, arguments).into(),
        _ => {
            let kind = unit.arguments.map_or(ArgumentsKind::Strict, |(_, kind)| kind);
            ignition::create_arguments(vm, callee, kind, arguments).into()
        }
    }
}

fn try_store_element(vm: &Vm, array: Gc<JsArray>, index: i32, value: Value) -> bool {
    /// A store further beyond the end could make the array sparse.
    const MAX_GAP: usize = 512;
    let Ok(index) = usize::try_from(index) else { return false };
    array.unshare(vm);
    let Some(elements) = array.dense() else { return index == array.length() as usize && array.try_enqueue(vm, value) };
    let length = elements.len();
    if index >= (length + MAX_GAP).min(JsArray::MAX_DENSE) {
        return false;
    }
    if index > length {
        array.widen(ElementsKind::HOLEY);
    }
    array.reserve(vm, index + 1).set(index, array.admit(value));
    array.set_dense_length(length.max(index + 1));
    true
}

fn construct(
    vm: &Vm,
    body: &Body,
    site: CallSiteId,
    callee: Value,
    new_target: Value,
    arguments: &[Value],
) -> JsResult {
    let function = callee.as_function().filter(|function| function.data().kind.is_constructor());
    let function = function.ok_or_else(|| ignition::not_constructor(vm, body, site, callee))?;
    function.enter(vm, function.this_for_construct(vm, new_target)?, arguments, new_target)
}

/// `array` is packed, and out of the program's reach.
fn with_elements(vm: &Vm, array: Gc<JsArray>, call: impl FnOnce(&[Value]) -> JsResult) -> JsResult {
    let arguments = array.values().expect("it is a packed array");
    vm.check_argument_count(arguments.len())?;
    call(arguments)
}

pub extern "C" fn modulo(dividend: f64, divisor: f64) -> f64 {
    number::modulo(dividend, divisor)
}

pub extern "C" fn pow(base: f64, exponent: f64) -> f64 {
    number::pow(base, exponent)
}

impl Helper {
    pub fn on_bigints(op: BinaryOp) -> Helper {
        match op {
            BinaryOp::Add => Helper::BigIntAdd,
            BinaryOp::Sub => Helper::BigIntSub,
            BinaryOp::Mul => Helper::BigIntMul,
            BinaryOp::Div => Helper::BigIntDiv,
            BinaryOp::Mod => Helper::BigIntMod,
            BinaryOp::Exp => Helper::BigIntExp,
            BinaryOp::BitOr => Helper::BigIntBitOr,
            BinaryOp::BitXor => Helper::BigIntBitXor,
            BinaryOp::BitAnd => Helper::BigIntBitAnd,
            BinaryOp::Shl => Helper::BigIntShl,
            BinaryOp::Sar => Helper::BigIntSar,
            BinaryOp::Shr => unreachable!("it always throws"),
        }
    }
}

#[inline(always)]
fn on_bigints(vm: &Vm, op: BinaryOp, left: Gc<BigInt>, right: Gc<BigInt>) -> Option<Value> {
    BigInt::try_binary(vm, op, left, right).map(Value::from)
}

/// The bits of a binary16 number are passed as a whole double.
pub extern "C" fn from_float16(bits: f64) -> f64 {
    number::from_float16(bits as u16)
}

pub extern "C" fn to_float16(number: f64) -> f64 {
    number::to_float16(number).into()
}
