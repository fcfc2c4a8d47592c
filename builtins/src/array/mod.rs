//! 23.1 Array Objects
//!
//! Each method has the specification's steps, which serve any object, and most have a fast path for dense arrays. A
//! fast path is chosen only after every argument has been converted, because a conversion can run the program and
//! change the array. From then on it runs none of the program.

mod construct;
mod copy;
mod dense;
mod iterator;
mod join;
mod mutate;
mod search;
mod sort;

pub(crate) use iterator::{Yields, create_iterator};
pub(crate) use join::{join_elements, join_locale_strings};

use upshift_vm::events::{Cost, Size};
use upshift_vm::{
    Args, Attributes, Base, ElementsKind, Gc, Intrinsic, IntrinsicSpec, JsArray, JsResult, Kind, Known, Layout, Member,
    MemberValue, Name, Native, Object, Shape, Value, Vm,
};

const CALLBACKS: &str = include_str!("callbacks.js");
const FROM: &str = include_str!("from.js");
const SORT: &str = include_str!("sort.js");

pub static INTRINSICS: &[IntrinsicSpec] = &[
    IntrinsicSpec {
        id: Intrinsic::Array,
        base: Base::Function(
            Native::constructor("Array", 1, construct::array).known(Known::Array),
            Intrinsic::FunctionPrototype,
        ),
        members: &[
            Member::prototype(Intrinsic::ArrayPrototype),
            Member::script("from", 1, FROM, "ArrayFrom"),
            Member::script("fromAsync", 1, FROM, "ArrayFromAsync"),
            Member::known("isArray", 1, |vm, args| Ok(args.get(0).is_array(vm)?.into()), Known::ArrayIsArray),
            Member::method("of", 0, construct::of),
            Member::species(),
        ],
    },
    IntrinsicSpec {
        id: Intrinsic::ArrayPrototype,
        base: Base::Custom(create_prototype),
        members: &[
            Member::known("at", 1, search::at, Known::ArrayAt),
            Member::method("concat", 1, copy::concat).costs(Cost::steps(10).per(Size::Result, 0.1)),
            Member::intrinsic("constructor", Intrinsic::Array),
            Member::method("copyWithin", 2, mutate::copy_within).costs(Cost::steps(0).per(Size::ThisBetween(1), 0.1)),
            Member::known(
                "entries",
                0,
                |vm, args| iterator::create(vm, args, Yields::Entries),
                Known::ArrayIterator(Yields::Entries),
            ),
            Member::script("every", 1, CALLBACKS, "ArrayEvery"),
            Member::method("fill", 1, mutate::fill).costs(Cost::steps(0).per(Size::ThisBetween(1), 0.1)),
            Member::script("filter", 1, CALLBACKS, "ArrayFilter"),
            Member::script("find", 1, CALLBACKS, "ArrayFind"),
            Member::script("findIndex", 1, CALLBACKS, "ArrayFindIndex"),
            Member::script("findLast", 1, CALLBACKS, "ArrayFindLast"),
            Member::script("findLastIndex", 1, CALLBACKS, "ArrayFindLastIndex"),
            Member::method("flat", 0, copy::flat).costs(Cost::steps(20).per(Size::Result, 12.0)),
            Member::script("flatMap", 1, CALLBACKS, "ArrayFlatMap"),
            Member::script("forEach", 1, CALLBACKS, "ArrayForEach"),
            Member::known("includes", 1, search::includes, search::INCLUDES)
                .costs(Cost::steps(0).per(Size::Searched, 0.7)),
            Member::known("indexOf", 1, search::index_of, search::INDEX_OF)
                .costs(Cost::steps(0).per(Size::Searched, 0.7)),
            Member::method("join", 1, join::join).costs(Cost::steps(15).per(Size::This, 8.0)),
            Member::known(
                "keys",
                0,
                |vm, args| iterator::create(vm, args, Yields::Keys),
                Known::ArrayIterator(Yields::Keys),
            ),
            Member::method("lastIndexOf", 1, search::last_index_of).costs(Cost::steps(0).per(Size::SearchedBack, 0.9)),
            Member::script("map", 1, CALLBACKS, "ArrayMap"),
            Member::known("pop", 0, mutate::pop, Known::ArrayPop),
            Member::known("push", 1, mutate::push, Known::ArrayPush)
                .costs(Cost::steps(0).per(Size::ArgumentCount, 1.5)),
            Member::script("reduce", 1, CALLBACKS, "ArrayReduce"),
            Member::script("reduceRight", 1, CALLBACKS, "ArrayReduceRight"),
            Member::method("reverse", 0, mutate::reverse).costs(Cost::steps(0).per(Size::This, 0.3)),
            Member::known("shift", 0, mutate::shift, Known::ArrayShift),
            Member::known("slice", 2, copy::slice, copy::SLICE),
            Member::script("some", 1, CALLBACKS, "ArraySome"),
            Member::method("sort", 1, sort::sort).costs(Cost::steps(25).per(Size::Sorted, 2.0)),
            Member::method("splice", 2, mutate::splice).costs(Cost::steps(10).per(Size::ThisFrom(0), 0.1)),
            Member::method("toLocaleString", 0, join::to_locale_string).costs(Cost::steps(15).per(Size::This, 30.0)),
            Member::method("toReversed", 0, copy::to_reversed).costs(Cost::steps(0).per(Size::This, 0.3)),
            Member::method("toSorted", 1, sort::to_sorted).costs(Cost::steps(25).per(Size::Sorted, 2.0)),
            Member::method("toSpliced", 2, copy::to_spliced),
            Member::method("toString", 0, join::to_string),
            Member::method("unshift", 1, mutate::unshift).costs(Cost::steps(0).per(Size::This, 0.05)),
            Member::intrinsic("values", Intrinsic::ArrayValues),
            Member::method("with", 2, copy::with),
            Member::intrinsic("", Intrinsic::ArrayValues).symbol(Name::SymbolIterator),
            Member::new("", MemberValue::Computed(unscopables))
                .symbol(Name::SymbolUnscopables)
                .attributes(Attributes::CONFIGURABLE),
        ],
    },
    IntrinsicSpec {
        id: Intrinsic::ArrayValues,
        base: Base::Function(
            Native::new("values", 0, |vm, args| iterator::create(vm, args, Yields::Values))
                .known(Known::ArrayIterator(Yields::Values)),
            Intrinsic::FunctionPrototype,
        ),
        members: &[],
    },
    IntrinsicSpec {
        id: Intrinsic::ArrayIteratorPrototype,
        base: Base::Object(Some(Intrinsic::IteratorPrototype)),
        members: &[Member::known("next", 0, iterator::next, iterator::NEXT), Member::string_tag("Array Iterator")],
    },
];

pub static NAMED: &[Member] = &[
    Member::known("ToLength", 1, |vm, args| Ok(args.get(0).to_length(vm)?.into()), Known::ToLength),
    Member::known("IsCallable", 1, |_, args| Ok(args.get(0).is_callable().into()), Known::IsCallable),
    Member::known("IsArray", 1, |vm, args| Ok(args.get(0).is_array(vm)?.into()), Known::ArrayIsArray),
    Member::method("ThrowNotCallable", 1, |vm, args| {
        Err(vm.type_error(format_args!("{:?} is not a function", args.get(0))))
    }),
    Member::method("IteratorSymbol", 0, |vm, _| Ok(vm.name(Name::SymbolIterator).word())),
    Member::method("AsyncIteratorSymbol", 0, |vm, _| Ok(vm.name(Name::SymbolAsyncIterator).word())),
    Member::method("GetMethod", 2, |vm, args| {
        Ok(args.get(0).get_method(vm, args.get(1).to_property_key(vm)?)?.unwrap_or_default())
    }),
    Member::known(
        "ArraySpeciesCreate",
        2,
        |vm, args| Ok(construct::species_create(vm, args.get(0).to_object(vm)?, args.get(1).to_length(vm)?)?.into()),
        Known::ArraySpeciesCreate,
    ),
    Member::method("ConstructArrayLike", 2, |vm, args| {
        let length = args.get(1).defined().map(|length| length.to_length(vm)).transpose()?;
        Ok(construct::construct_or_create(vm, args.get(0), length)?.into())
    }),
    Member::method("TryCopyArray", 2, construct::try_copy),
    Member::method("ArrayIteratorAt", 2, iterator::resume_at),
    Member::script("MergeSort", 5, SORT, "MergeSort"),
    Member::script("InsertionSort", 4, SORT, "InsertionSort"),
];

pub(crate) use sort::{expect_comparator, sort_with};

fn create_prototype(vm: &Vm) -> Gc<Object> {
    let shape = Shape::root(vm, Some(vm.intrinsic(Intrinsic::ObjectPrototype)), Layout::of(Kind::Array));
    JsArray::from_parts(vm, shape, vm.empty_array(), 0, ElementsKind::INT32).object()
}

/// 23.1.3.41 Array.prototype \[ %Symbol.unscopables% ]
fn unscopables(vm: &Vm) -> Value {
    let names = "at copyWithin entries fill find findIndex findLast findLastIndex flat flatMap includes keys \
                 toReversed toSorted toSpliced values";
    let list = Object::with_prototype(vm, None);
    names.split(' ').for_each(|name| list.put(vm, vm.key(name), true, Attributes::DEFAULT));
    list.into()
}

/// The first steps of most methods: `this` as an object, and its length.
#[inline(always)]
fn this_and_length(vm: &Vm, args: &Args<'_>) -> JsResult<(Gc<Object>, u64)> {
    let object = args.this.to_object(vm)?;
    Ok((object, object.length(vm)?))
}

/// HasProperty, and then Get.
#[inline]
fn get_if_present(vm: &Vm, object: Gc<Object>, index: u64) -> JsResult<Option<Value>> {
    if let Some(value) = object.dense_element(index as usize) {
        return Ok(Some(value));
    }
    let key = vm.index_key(index);
    object.has_property(vm, key)?.then(|| object.get(vm, key)).transpose()
}

/// Set, or DeletePropertyOrThrow where there is no value.
fn set_or_delete(vm: &Vm, object: Gc<Object>, index: u64, value: Option<Value>) -> JsResult<()> {
    match value {
        Some(value) => object.set_index(vm, index, value),
        None => object.delete_or_throw(vm, vm.index_key(index)),
    }
}

/// CreateDataPropertyOrThrow
fn define_index(vm: &Vm, object: Gc<Object>, index: u64, value: Value) -> JsResult<()> {
    object.create_data_property_or_throw(vm, vm.index_key(index), value)
}

fn set_length(vm: &Vm, object: Gc<Object>, length: u64) -> JsResult<()> {
    object.set(vm, vm.name(Name::length), length.into())
}

/// The length of an array-like object is at most 2⁵³ − 1.
fn check_safe_length(vm: &Vm, length: u64) -> JsResult<u64> {
    if length > Value::MAX_SAFE_INTEGER { Err(vm.type_error("Invalid array length")) } else { Ok(length) }
}

/// The `start` and the count of elements to leave out, from the arguments of `splice` or `toSpliced`.
#[inline(always)]
fn splice_range(vm: &Vm, args: &Args<'_>, length: u64) -> JsResult<(u64, u64)> {
    let start = args.get(0).to_relative_index(vm, length, 0)?;
    let count = match args.values {
        [] => 0,
        [_] => length - start,
        [_, count, ..] if let Some(count) = count.as_int() => (count.max(0) as u64).min(length - start),
        [_, count, ..] => (count.to_integer(vm)? as u64).min(length - start),
    };
    Ok((start, count))
}

/// The argument of `at` or `with` as an index from the start, unless it is negative even so.
pub(crate) fn absolute_index(vm: &Vm, relative: Value, length: u64) -> JsResult<Option<u64>> {
    let relative = relative.to_integer(vm)?;
    let index = if relative < 0.0 { length as f64 + relative } else { relative };
    Ok((index >= 0.0).then_some(index as u64))
}

/// Where the search of `lastIndexOf` begins, plus one.
pub(crate) fn backward_search_end(vm: &Vm, args: &Args<'_>, length: u64) -> JsResult<u64> {
    let Some(&from) = args.values.get(1) else { return Ok(length) };
    Ok(absolute_index(vm, from, length)?.map_or(0, |index| index.saturating_add(1).min(length)))
}
