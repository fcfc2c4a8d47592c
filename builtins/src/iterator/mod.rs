//! 27.1 Iteration
//!
//! The helpers are written in JavaScript. A lazy one is a pair of closures, which `helper` drives as a generator.

mod helper;

use upshift_vm::{
    Args, Base, Field, Gc, Instance, Intrinsic, IntrinsicSpec, IteratorRecord, JsArray, JsResult, Known, List, Member,
    MemberValue, Name, Native, Object, StringBuilder, Text, Value, Vm, trace_fields,
};

const EAGER: &str = include_str!("eager.js");
const LAZY: &str = include_str!("lazy.js");
const JOINT: &str = include_str!("joint.js");

pub static INTRINSICS: &[IntrinsicSpec] = &[
    IntrinsicSpec {
        id: Intrinsic::Iterator,
        base: Base::Function(Native::constructor("Iterator", 0, iterator), Intrinsic::FunctionPrototype),
        members: &[
            Member::prototype(Intrinsic::IteratorPrototype),
            Member::script("concat", 0, JOINT, "IteratorConcat"),
            Member::method("from", 1, from),
            Member::script("zip", 1, JOINT, "IteratorZip"),
            Member::script("zipKeyed", 1, JOINT, "IteratorZipKeyed"),
        ],
    },
    IntrinsicSpec {
        id: Intrinsic::IteratorPrototype,
        base: Base::Object(Some(Intrinsic::ObjectPrototype)),
        members: &[
            Member::script("chunks", 1, LAZY, "IteratorChunks"),
            Member::new(
                "constructor",
                MemberValue::Accessor(
                    Some(Native::new("get constructor", 0, |vm, _| Ok(vm.intrinsic(Intrinsic::Iterator).into()))),
                    Some(Native::new("set constructor", 1, |vm, args| set_own(vm, args, Name::constructor))),
                ),
            ),
            Member::script("drop", 1, LAZY, "IteratorDrop"),
            Member::script("every", 1, EAGER, "IteratorEvery"),
            Member::script("filter", 1, LAZY, "IteratorFilter"),
            Member::script("find", 1, EAGER, "IteratorFind"),
            Member::script("flatMap", 1, LAZY, "IteratorFlatMap"),
            Member::script("forEach", 1, EAGER, "IteratorForEach"),
            Member::script("includes", 1, EAGER, "IteratorIncludes"),
            Member::method("join", 1, join),
            Member::script("map", 1, LAZY, "IteratorMap"),
            Member::script("reduce", 1, EAGER, "IteratorReduce"),
            Member::script("some", 1, EAGER, "IteratorSome"),
            Member::script("take", 1, LAZY, "IteratorTake"),
            Member::script("toArray", 0, EAGER, "IteratorToArray"),
            Member::script("windows", 1, LAZY, "IteratorWindows"),
            Member::method("[Symbol.dispose]", 0, dispose).symbol(Name::SymbolDispose),
            Member::known("[Symbol.iterator]", 0, |_, args| Ok(args.this), Known::ReturnThis)
                .symbol(Name::SymbolIterator),
            Member::new(
                "",
                MemberValue::Accessor(
                    Some(Native::new("get [Symbol.toStringTag]", 0, |vm, _| Ok(vm.intern("Iterator").into()))),
                    Some(Native::new("set [Symbol.toStringTag]", 1, |vm, args| {
                        set_own(vm, args, Name::SymbolToStringTag)
                    })),
                ),
            )
            .symbol(Name::SymbolToStringTag),
        ],
    },
    IntrinsicSpec {
        id: Intrinsic::IteratorHelperPrototype,
        base: Base::Object(Some(Intrinsic::IteratorPrototype)),
        members: &[
            Member::method("next", 0, helper::next),
            Member::method("return", 0, helper::close),
            Member::string_tag("Iterator Helper"),
        ],
    },
    IntrinsicSpec {
        id: Intrinsic::WrapForValidIteratorPrototype,
        base: Base::Object(Some(Intrinsic::IteratorPrototype)),
        members: &[Member::method("next", 0, wrapper_next), Member::method("return", 0, wrapper_return)],
    },
];

pub static NAMED: &[Member] = &[
    Member::method("CreateIteratorHelper", 2, helper::create),
    Member::script("IteratorStepValue", 3, LAZY, "IteratorStepValue"),
    Member::script("IteratorHelperOver", 2, LAZY, "IteratorHelperOver"),
    Member::script("CheckIteratorCallback", 2, LAZY, "CheckIteratorCallback"),
    Member::script("RemainingValues", 1, EAGER, "RemainingValues"),
    Member::script("ZipOptions", 2, JOINT, "ZipOptions"),
    Member::script("ZipIterators", 4, JOINT, "ZipIterators"),
    Member::script("CloseIterators", 3, JOINT, "CloseIterators"),
    Member::method("ExpectIterator", 1, |vm, args| Ok(expect_iterator(vm, args.get(0))?.iterator.into())),
    Member::method("IteratorClose", 1, |vm, args| {
        expect_iterator(vm, args.get(0))?.close(vm).map(|()| Value::UNDEFINED)
    }),
    Member::method("IteratorCloseAndThrow", 2, |vm, args| {
        Err(expect_iterator(vm, args.get(0))?.close_on_throw(vm, vm.rethrow(args.get(1))))
    }),
    Member::method("FlattenableIterator", 1, |vm, args| Ok(flattenable(vm, args.get(0), false)?.into())),
    Member::method("IteratorLimit", 2, |vm, args| check_argument(vm, args, limit)),
    Member::method("IteratorSize", 2, |vm, args| check_argument(vm, args, size)),
    Member::method("IteratorSkipCount", 2, |vm, args| check_argument(vm, args, skip_count)),
    Member::method("OwnKeys", 1, |vm, args| {
        let keys = args.get(0).to_object(vm)?.own_keys(vm)?;
        Ok(JsArray::from_values(vm, &List::collect(vm, keys.iter().map(|key| key.to_value(vm)))).into())
    }),
    Member::method("IsOwnEnumerable", 2, |vm, args| {
        let property = args.get(0).to_object(vm)?.get_own_property(vm, args.get(1).to_property_key(vm)?)?;
        Ok(property.is_some_and(|property| property.is_enumerable()).into())
    }),
];

/// The record of an iterator whose `next` has not been read.
fn expect_iterator(vm: &Vm, value: Value) -> JsResult<IteratorRecord> {
    let iterator = value.as_object().ok_or_else(|| vm.type_error(format_args!("{value:?} is not an iterator")))?;
    Ok(IteratorRecord { iterator, next: Value::UNDEFINED })
}

/// `(iterator, argument)`: converts a helper's argument, and closes the iterator if that throws.
fn check_argument(vm: &Vm, args: &Args<'_>, convert: fn(&Vm, Value) -> JsResult<f64>) -> JsResult {
    let iterator = expect_iterator(vm, args.get(0))?;
    convert(vm, args.get(1)).map(Value::number).map_err(|throw| iterator.close_on_throw(vm, throw))
}

/// A count from zero to 2⁵³ − 1, or infinity.
fn count(vm: &Vm, number: f64) -> JsResult<f64> {
    if number != f64::INFINITY && !(0.0..=Value::MAX_SAFE_INTEGER as f64).contains(&number) {
        return Err(vm.range_error(format_args!("{:?} is not a valid count", Value::number(number))));
    }
    Ok(number + 0.0)
}

/// The argument of `drop` and `take`.
fn limit(vm: &Vm, value: Value) -> JsResult<f64> {
    count(vm, value.to_number(vm)?.trunc())
}

fn not_integer(vm: &Vm, value: Value) -> upshift_vm::Throw {
    vm.type_error(format_args!("{value:?} is not an integer"))
}

/// The second argument of `includes`.
fn skip_count(vm: &Vm, value: Value) -> JsResult<f64> {
    let number = if value.is_undefined() { Some(0.0) } else { value.as_number() };
    count(vm, number.filter(|number| number.trunc() == *number).ok_or_else(|| not_integer(vm, value))?)
}

/// The argument of `chunks` and `windows`.
fn size(vm: &Vm, value: Value) -> JsResult<f64> {
    let size = value.as_number().filter(|number| number.fract() == 0.0).ok_or_else(|| not_integer(vm, value))?;
    if !(1.0..=u32::MAX.into()).contains(&size) {
        return Err(vm.range_error(format_args!("{value:?} is not a valid size")));
    }
    Ok(size)
}

/// 7.4.5 GetIteratorFlattenable, but for reading `next`.
fn flattenable(vm: &Vm, value: Value, takes_strings: bool) -> JsResult<Gc<Object>> {
    if !(takes_strings && value.is_string()) {
        expect_iterator(vm, value)?;
    }
    let method = value.get_method(vm, vm.name(Name::SymbolIterator))?;
    Ok(expect_iterator(vm, method.map_or(Ok(value), |method| vm.call(method, value, &[]))?)?.iterator)
}

/// 27.1.3.1.1 Iterator ( )
fn iterator(vm: &Vm, args: &Args<'_>) -> JsResult {
    args.expect_new(vm)?;
    if args.new_target == args.callee.into() {
        return Err(vm.type_error("Abstract class Iterator not directly constructable"));
    }
    Ok(Object::with_prototype(vm, Some(args.new_prototype(vm, Intrinsic::IteratorPrototype)?)).into())
}

/// \[\[Iterated]]
struct Wrapped {
    iterator: Field,
    next: Field,
}
trace_fields!(Wrapped { iterator, next });

/// 27.1.3.2.2 Iterator.from ( O )
fn from(vm: &Vm, args: &Args<'_>) -> JsResult {
    let IteratorRecord { iterator, next } = IteratorRecord::direct(vm, flattenable(vm, args.get(0), true)?)?;
    if iterator.inherits_from(vm, vm.intrinsic(Intrinsic::IteratorPrototype))? {
        return Ok(iterator.into());
    }
    let wrapped = Wrapped { iterator: Field::new(iterator.into()), next: Field::new(next) };
    Ok(Instance::new(vm, vm.intrinsic(Intrinsic::WrapForValidIteratorPrototype), wrapped).into())
}

/// %WrapForValidIteratorPrototype%.next ( )
fn wrapper_next(vm: &Vm, args: &Args<'_>) -> JsResult {
    let wrapped = args.this_instance::<Wrapped>(vm)?;
    vm.call(wrapped.next.get(), wrapped.iterator.get(), &[])
}

/// %WrapForValidIteratorPrototype%.return ( )
fn wrapper_return(vm: &Vm, args: &Args<'_>) -> JsResult {
    let iterator = args.this_instance::<Wrapped>(vm)?.iterator.get();
    match iterator.get_method(vm, vm.name(Name::r#return))? {
        Some(method) => vm.call(method, iterator, &[]),
        None => Ok(vm.iterator_result(Value::UNDEFINED, true)),
    }
}

/// 7.3.37 SetterThatIgnoresPrototypeProperties
fn set_own(vm: &Vm, args: &Args<'_>, name: Name) -> JsResult {
    let object = args.this.as_object().ok_or_else(|| args.incompatible_receiver(vm))?;
    let key = vm.name(name);
    if object == vm.intrinsic(Intrinsic::IteratorPrototype) {
        return Err(vm.type_error(format_args!("Cannot assign to read only property '{key}' of Iterator.prototype")));
    }
    if object.has_own_property(vm, key)? {
        object.set(vm, key, args.get(0))?;
    } else {
        object.create_data_property_or_throw(vm, key, args.get(0))?;
    }
    Ok(Value::UNDEFINED)
}

/// Iterator.prototype.join ( separator )
fn join(vm: &Vm, args: &Args<'_>) -> JsResult {
    let unread = expect_iterator(vm, args.this)?;
    let separator = match args.get(0) {
        Value::UNDEFINED => Text::Latin1(b","),
        separator => separator.to_js_string(vm).map_err(|throw| unread.close_on_throw(vm, throw))?.text(vm),
    };
    let mut text = StringBuilder::new();
    let mut before = Text::EMPTY;
    IteratorRecord::direct(vm, unread.iterator)?.for_each(vm, |value| {
        text.push_text(std::mem::replace(&mut before, separator));
        if !value.is_nullish() {
            text.push(vm, value.to_js_string(vm)?);
        }
        text.check(vm)
    })?;
    Ok(text.finish(vm)?.into())
}

/// Iterator.prototype \[ %Symbol.dispose% ] ( )
fn dispose(vm: &Vm, args: &Args<'_>) -> JsResult {
    if let Some(method) = args.this.get_method(vm, vm.name(Name::r#return))? {
        vm.call(method, args.this, &[])?;
    }
    Ok(Value::UNDEFINED)
}
