//! 23.2.3 Properties of the %TypedArray% Prototype Object

use super::construct::{check_content_types, create_same_type, duplicate, species_create};
use super::{CALLBACKS, Typed, elements, expect_typed_array, shortcuts, this_and_length, validate};
use crate::array::{
    Yields, absolute_index, backward_search_end, create_iterator, expect_comparator, join_elements,
    join_locale_strings, sort_with,
};
use upshift_vm::events::{Cost, Size};
use upshift_vm::{
    Args, Base, Intrinsic, IntrinsicSpec, JsArray, JsResult, Known, Member, MemberValue, Name, Native, Text, Value, Vm,
};

pub(super) const PROTOTYPE: IntrinsicSpec = IntrinsicSpec {
    id: Intrinsic::TypedArrayPrototype,
    base: Base::Object(Some(Intrinsic::ObjectPrototype)),
    members: &[
        Member::method("at", 1, at),
        Member::known_getter("get buffer", buffer, shortcuts::BUFFER),
        Member::known_getter("get byteLength", byte_length, shortcuts::BYTE_LENGTH),
        Member::known_getter("get byteOffset", byte_offset, shortcuts::BYTE_OFFSET),
        Member::intrinsic("constructor", Intrinsic::TypedArray),
        Member::method("copyWithin", 2, copy_within).costs(Cost::steps(4).per(Size::ThisBetween(1), Cost::BULK)),
        Member::known(
            "entries",
            0,
            |vm, args| iterate(vm, args, Yields::Entries),
            Known::TypedArrayIterator(Yields::Entries),
        ),
        Member::script("every", 1, CALLBACKS, "TypedArrayEvery"),
        Member::method("fill", 1, fill).costs(Cost::steps(4).per(Size::ThisBetween(1), Cost::BULK)),
        Member::script("filter", 1, CALLBACKS, "TypedArrayFilter"),
        Member::script("find", 1, CALLBACKS, "TypedArrayFind"),
        Member::script("findIndex", 1, CALLBACKS, "TypedArrayFindIndex"),
        Member::script("findLast", 1, CALLBACKS, "TypedArrayFindLast"),
        Member::script("findLastIndex", 1, CALLBACKS, "TypedArrayFindLastIndex"),
        Member::script("forEach", 1, CALLBACKS, "TypedArrayForEach"),
        Member::method("includes", 1, includes).costs(Cost::steps(4).per(Size::Searched, 0.15)),
        Member::method("indexOf", 1, index_of).costs(Cost::steps(4).per(Size::Searched, 0.15)),
        Member::method("join", 1, join).costs(Cost::steps(15).per(Size::Result, 3.0)),
        Member::known("keys", 0, |vm, args| iterate(vm, args, Yields::Keys), Known::TypedArrayIterator(Yields::Keys)),
        Member::method("lastIndexOf", 1, last_index_of).costs(Cost::steps(4).per(Size::SearchedBack, 0.15)),
        Member::new(
            "length",
            MemberValue::Accessor(Some(Native::new("get length", 0, length).known(Known::TypedArrayLength)), None),
        ),
        Member::script("map", 1, CALLBACKS, "TypedArrayMap"),
        Member::script("reduce", 1, CALLBACKS, "TypedArrayReduce"),
        Member::script("reduceRight", 1, CALLBACKS, "TypedArrayReduceRight"),
        Member::method("reverse", 0, |vm, args| Ok(reversed(validate(vm, args.this)?)))
            .costs(Cost::steps(4).per(Size::This, 0.1)),
        Member::known("set", 1, set, shortcuts::SET).costs(Cost::steps(4).per(Size::Argument(0), 0.05)),
        Member::method("slice", 2, slice).costs(Cost::steps(30).per(Size::Result, Cost::BULK)),
        Member::script("some", 1, CALLBACKS, "TypedArraySome"),
        Member::method("sort", 1, sort).costs(Cost::steps(20).per(Size::Sorted, 1.5)),
        Member::known("subarray", 2, subarray, shortcuts::SUBARRAY),
        Member::method("toLocaleString", 0, to_locale_string),
        Member::method("toReversed", 0, |vm, args| Ok(reversed(duplicate(vm, validate(vm, args.this)?)?)))
            .costs(Cost::steps(4).per(Size::This, 0.1)),
        Member::method("toSorted", 1, to_sorted).costs(Cost::steps(20).per(Size::Sorted, 1.5)),
        Member::new("toString", MemberValue::Alias(Intrinsic::ArrayPrototype, "toString")),
        Member::known(
            "values",
            0,
            |vm, args| iterate(vm, args, Yields::Values),
            Known::TypedArrayIterator(Yields::Values),
        ),
        Member::method("with", 2, with).costs(Cost::steps(30).per(Size::Result, Cost::BULK)),
        Member::new("", MemberValue::Alias(Intrinsic::TypedArrayPrototype, "values")).symbol(Name::SymbolIterator),
        Member::getter("get [Symbol.toStringTag]", to_string_tag).symbol(Name::SymbolToStringTag),
    ],
};

fn iterate(vm: &Vm, args: &Args<'_>, yields: Yields) -> JsResult {
    Ok(create_iterator(vm, validate(vm, args.this)?.object(), yields))
}

/// 23.2.3.1 %TypedArray%.prototype.at ( index )
fn at(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (array, length) = this_and_length(vm, args)?;
    let index = absolute_index(vm, args.get(0), length)?.filter(|&index| index < length);
    Ok(index.and_then(|index| array.get(vm, index as usize)).unwrap_or_default())
}

/// 23.2.3.2 get %TypedArray%.prototype.buffer
fn buffer(vm: &Vm, args: &Args<'_>) -> JsResult {
    Ok(expect_typed_array(vm, args.this)?.buffer(vm).into())
}

/// 23.2.3.3 get %TypedArray%.prototype.byteLength
fn byte_length(vm: &Vm, args: &Args<'_>) -> JsResult {
    let array = expect_typed_array(vm, args.this)?;
    Ok((array.current_length(vm) * array.element_type.size()).into())
}

/// 23.2.3.4 get %TypedArray%.prototype.byteOffset
fn byte_offset(vm: &Vm, args: &Args<'_>) -> JsResult {
    let array = expect_typed_array(vm, args.this)?;
    Ok(if array.is_out_of_bounds() { 0 } else { array.byte_offset() }.into())
}

/// 23.2.3.6 %TypedArray%.prototype.copyWithin ( target, start \[ , end ] )
fn copy_within(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (array, length) = this_and_length(vm, args)?;
    let to = args.get(0).to_relative_index(vm, length, 0)?;
    let from = args.get(1).to_relative_index(vm, length, 0)?;
    let count = args.get(2).to_relative_index(vm, length, length)?.saturating_sub(from).min(length - to);
    if count > 0 {
        let count = count.min(this_and_length(vm, args)?.1.saturating_sub(from.max(to)));
        let [to, from, count] = [to, from, count].map(|index| index as usize * array.element_type.size());
        if count > 0 {
            elements::move_bytes(&array.bytes()[to..], &array.bytes()[from..from + count]);
        }
    }
    Ok(args.this)
}

/// 23.2.3.9 %TypedArray%.prototype.fill ( value \[ , start \[ , end ] ] )
fn fill(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (array, length) = this_and_length(vm, args)?;
    let bits = array.element_type.encode(vm, args.get(0))?;
    let start = args.get(1).to_relative_index(vm, length, 0)?;
    let end = args.get(2).to_relative_index(vm, length, length)?.min(this_and_length(vm, args)?.1);
    elements::fill(array, start.min(end) as usize..end as usize, bits);
    Ok(args.this)
}

/// 23.2.3.16 %TypedArray%.prototype.includes ( searchElement \[ , fromIndex ] )
fn includes(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (array, length) = this_and_length(vm, args)?;
    let start = if length == 0 { 0 } else { args.get(1).to_relative_index(vm, length, 0)? };
    let range = start as usize..length as usize;
    let wanted = args.get(0);
    // The elements that the array has lost meanwhile read as `undefined`.
    let lost = wanted.is_undefined() && range.start.max(array.length.get()) < range.end;
    Ok((lost || elements::search(vm, array, range, wanted, false).is_some()).into())
}

fn find_strictly(vm: &Vm, array: Typed, start: u64, end: u64, wanted: Value, backward: bool) -> Value {
    let found = elements::search(vm, array, start as usize..end as usize, wanted, backward);
    found.filter(|_| wanted.strictly_equals(vm, wanted)).map_or(Value::int(-1), Value::from)
}

/// 23.2.3.17 %TypedArray%.prototype.indexOf ( searchElement \[ , fromIndex ] )
fn index_of(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (array, length) = this_and_length(vm, args)?;
    let start = if length == 0 { 0 } else { args.get(1).to_relative_index(vm, length, 0)? };
    Ok(find_strictly(vm, array, start, length, args.get(0), false))
}

/// 23.2.3.18 %TypedArray%.prototype.join ( separator )
fn join(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (array, length) = this_and_length(vm, args)?;
    let separator = args.get(0).defined().map_or(Some(Text::Latin1(b",")), |value| Some(value.as_string()?.text(vm)));
    match separator {
        Some(separator) if !array.element_type.is_bigint() => elements::join(vm, array, separator),
        _ => join_elements(vm, array.object(), length, args.get(0)),
    }
}

/// 23.2.3.20 %TypedArray%.prototype.lastIndexOf ( searchElement \[ , fromIndex ] )
fn last_index_of(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (array, length) = this_and_length(vm, args)?;
    let end = if length == 0 { 0 } else { backward_search_end(vm, args, length)? };
    Ok(find_strictly(vm, array, 0, end, args.get(0), true))
}

/// 23.2.3.21 get %TypedArray%.prototype.length
fn length(vm: &Vm, args: &Args<'_>) -> JsResult {
    Ok(expect_typed_array(vm, args.this)?.current_length(vm).into())
}

fn reversed(array: Typed) -> Value {
    elements::reverse(array);
    array.into()
}

/// 23.2.3.26 %TypedArray%.prototype.set ( source \[ , offset ] )
fn set(vm: &Vm, args: &Args<'_>) -> JsResult {
    let out_of_bounds = || vm.range_error("offset is out of bounds");
    expect_typed_array(vm, args.this)?;
    let offset = args.get(1).to_integer(vm)?;
    if offset < 0.0 {
        return Err(out_of_bounds());
    }
    let (target, room) = this_and_length(vm, args)?;
    let offset = offset as u64;
    let check_fit = |length: u64| if offset.saturating_add(length) > room { Err(out_of_bounds()) } else { Ok(()) };
    if args.get(0).as_typed_array().is_some() {
        let source = validate(vm, args.get(0))?;
        check_fit(source.length.get() as u64)?;
        check_content_types(vm, target, source)?;
        elements::copy(target, offset as usize, source);
    } else {
        let source = args.get(0).to_object(vm)?;
        let length = source.length(vm)?;
        check_fit(length)?;
        elements::set_from_object(vm, target, offset as usize, source, length as usize)?;
    }
    Ok(Value::UNDEFINED)
}

/// 23.2.3.27 %TypedArray%.prototype.slice ( start, end )
fn slice(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (array, length) = this_and_length(vm, args)?;
    let start = args.get(0).to_relative_index(vm, length, 0)?;
    let end = args.get(1).to_relative_index(vm, length, length)?.max(start);
    let result = species_create(vm, array, &[(end - start).into()])?;
    if start == end {
        return Ok(result.into());
    }
    let end = end.min(this_and_length(vm, args)?.1) as usize;
    let start = (start as usize).min(end);
    let size = array.element_type.size();
    if result.element_type != array.element_type {
        (start..end).try_for_each(|index| result.set(vm, index - start, array.get(vm, index).unwrap_or_default()))?;
    } else if result.existing_buffer().is_some_and(|buffer| Some(buffer) == array.existing_buffer()) {
        // Bytes are copied in ascending order, even over those still to be read.
        result.bytes().iter().zip(&array.bytes()[start * size..end * size]).for_each(|(to, from)| to.set(from.get()));
    } else {
        elements::move_bytes(&result.bytes(), &array.bytes()[start * size..end * size]);
    }
    Ok(result.into())
}

fn sorted(vm: &Vm, array: Typed, comparator: Option<Value>) -> JsResult {
    let Some(comparator) = comparator else {
        elements::sort(array);
        return Ok(array.into());
    };
    let list = JsArray::new(vm);
    let length = array.length.get();
    if length > JsArray::MAX_DENSE {
        return Err(vm.range_error("The typed array is too long to sort with a comparison function"));
    }
    list.reserve(vm, length);
    (0..length).for_each(|index| list.push(vm, array.get(vm, index).unwrap_or_default()));
    sort_with(vm, list, comparator)?;
    elements::set_from_object(vm, array, 0, list.object(), length)?;
    Ok(array.into())
}

/// 23.2.3.29 %TypedArray%.prototype.sort ( comparator )
fn sort(vm: &Vm, args: &Args<'_>) -> JsResult {
    let comparator = expect_comparator(vm, args.get(0))?;
    sorted(vm, validate(vm, args.this)?, comparator)
}

/// 23.2.3.30 %TypedArray%.prototype.subarray ( start, end )
fn subarray(vm: &Vm, args: &Args<'_>) -> JsResult {
    let array = expect_typed_array(vm, args.this)?;
    let length = array.current_length(vm) as u64;
    let start = args.get(0).to_relative_index(vm, length, 0)?;
    let count = args.get(1).to_relative_index(vm, length, length)?.saturating_sub(start);
    let offset = array.byte_offset() + start as usize * array.element_type.size();
    let arguments = [array.buffer(vm).into(), offset.into(), count.into()];
    let tracks_length = array.tracks_length() && args.get(1).is_undefined();
    Ok(species_create(vm, array, if tracks_length { &arguments[..2] } else { &arguments })?.into())
}

/// 23.2.3.31 %TypedArray%.prototype.toLocaleString ( )
fn to_locale_string(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (array, length) = this_and_length(vm, args)?;
    join_locale_strings(vm, args, array.object(), length)
}

/// 23.2.3.33 %TypedArray%.prototype.toSorted ( comparator )
fn to_sorted(vm: &Vm, args: &Args<'_>) -> JsResult {
    let comparator = expect_comparator(vm, args.get(0))?;
    sorted(vm, duplicate(vm, validate(vm, args.this)?)?, comparator)
}

/// 23.2.3.36 %TypedArray%.prototype.with ( index, value )
fn with(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (array, length) = this_and_length(vm, args)?;
    let changed = absolute_index(vm, args.get(0), length)?;
    let bits = array.element_type.encode(vm, args.get(1))?;
    let Some(changed) = changed.map(|index| index as usize).filter(|&index| index < array.current_length(vm)) else {
        return Err(vm.range_error("Invalid typed array index"));
    };
    let result = create_same_type(vm, array, length)?;
    elements::move_bytes(&result.bytes(), &array.bytes()[..array.bytes().len().min(result.bytes().len())]);
    (array.length.get()..length as usize).try_for_each(|lost| result.set(vm, lost, Value::UNDEFINED))?;
    if changed < length as usize {
        elements::fill(result, changed..changed + 1, bits);
    }
    Ok(result.into())
}

/// 23.2.3.38 get %TypedArray%.prototype \[ %Symbol.toStringTag% ]
fn to_string_tag(vm: &Vm, args: &Args<'_>) -> JsResult {
    Ok(args.this.as_typed_array().map_or(Value::UNDEFINED, |array| vm.intern(array.element_type.name()).into()))
}
