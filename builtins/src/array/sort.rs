//! Sorting. The elements are gathered into a list that the program cannot reach, sorted there, and written back.

use super::construct::check_length;
use super::dense::{Dense, Readable};
use super::{get_if_present, set_or_delete, this_and_length};
use upshift_vm::{Args, ElementsKind, Gc, JsArray, JsResult, List, Object, Text, Value, Vm, number};

pub(crate) fn expect_comparator(vm: &Vm, comparator: Value) -> JsResult<Option<Value>> {
    if !comparator.is_undefined() && !comparator.is_callable() {
        let message = "The comparison function must be either a function or undefined";
        return Err(vm.type_error(format_args!("{message}: {comparator:?}")));
    }
    Ok(comparator.defined())
}

/// Sorts a packed array in place, with the program's comparator.
pub(crate) fn sort_with(vm: &Vm, list: Gc<JsArray>, comparator: Value) -> JsResult<()> {
    let length = list.length() as usize;
    if length > 1 {
        let scratch = Readable { array: list }.slice(vm, 0..length / 2).array;
        let merge_sort = vm.realm().named_intrinsic(vm, "MergeSort").expect("the table has this row");
        vm.call(merge_sort, Value::UNDEFINED, &[list.into(), scratch.into(), 0.into(), length.into(), comparator])?;
    }
    Ok(())
}

/// Orders int32s as their decimal strings are ordered, with four bits for each character.
fn decimal_order(value: Value) -> u64 {
    let mut buffer = Default::default();
    let text = number::to_string(value.as_number().unwrap_or_default(), &mut buffer);
    text.bytes().fold(0, |key, byte| key << 4 | u64::from(byte - b',')) << (4 * (16 - text.len()))
}

/// The first code units as a number, which decides most comparisons.
fn start_of(text: Text<'_>) -> u128 {
    text.units().chain(std::iter::repeat(0)).take(8).fold(0, |start, unit| start << 16 | u128::from(unit))
}

/// The default order, in which each element is converted to a string only once.
fn sort_as_strings(vm: &Vm, list: Readable) -> JsResult<Gc<JsArray>> {
    let values = list.values();
    if values.len() < 2 {
        return Ok(list.array);
    }
    let mut order: Vec<u32> = (0..values.len() as u32).collect();
    if list.kind().intersects(ElementsKind::VALUES) {
        let mut strings = List::with_capacity(vm, values.len());
        for value in values {
            strings.push(vm, value.to_js_string(vm)?);
        }
        let starts: Vec<_> = strings.iter().map(|string| start_of(string.text(vm))).collect();
        order.sort_by(|&left, &right| {
            let [left, right] = [left as usize, right as usize];
            starts[left].cmp(&starts[right]).then_with(|| strings[left].compare(vm, strings[right]))
        });
    } else {
        order.sort_by_cached_key(|&index| decimal_order(values[index as usize]));
    }
    let sorted = Dense::with_capacity(vm, values.len(), list.kind()).array;
    order.into_iter().for_each(|index| sorted.push(vm, values[index as usize]));
    Ok(sorted)
}

/// 23.1.3.30.1 SortIndexedProperties, with 23.1.3.30.2 CompareArrayElements. The result is packed.
fn sorted_elements(
    vm: &Vm,
    object: Gc<Object>,
    length: u64,
    comparator: Option<Value>,
    skip_holes: bool,
) -> JsResult<Gc<JsArray>> {
    let all_defined = |dense: &Readable| !dense.values().iter().any(|value| value.is_hole() || value.is_undefined());
    let mut undefined_count = 0;
    let list = match Readable::with_length(vm, object, length).filter(all_defined) {
        Some(dense) => dense.slice(vm, 0..dense.len()),
        None => {
            let array = JsArray::new(vm);
            for index in 0..length {
                match if skip_holes { get_if_present(vm, object, index)? } else { Some(object.get_index(vm, index)?) } {
                    Some(_) if array.length() as usize + undefined_count == JsArray::MAX_DENSE => {
                        return Err(vm.range_error("Invalid array length"));
                    }
                    Some(Value::UNDEFINED) => undefined_count += 1,
                    Some(value) => array.push(vm, value),
                    None => {}
                }
            }
            Dense { array }
        }
    };
    let sorted = match comparator {
        Some(comparator) => sort_with(vm, list.array, comparator).map(|()| list.array)?,
        None => sort_as_strings(vm, list.readable())?,
    };
    (0..undefined_count).for_each(|_| sorted.push(vm, Value::UNDEFINED));
    Ok(sorted)
}

/// 23.1.3.30 Array.prototype.sort ( comparator )
pub(super) fn sort(vm: &Vm, args: &Args<'_>) -> JsResult {
    let comparator = expect_comparator(vm, args.get(0))?;
    let (object, length) = this_and_length(vm, args)?;
    let sorted = Readable { array: sorted_elements(vm, object, length, comparator, true)? };
    if let Some(Dense { array }) = Dense::with_length(vm, object, length).filter(|it| it.len() == sorted.len()) {
        array.set_dense_length(0);
        array.append(sorted.values(), sorted.kind());
        return Ok(object.into());
    }
    let sorted = sorted.array.object();
    (0..length).try_for_each(|index| set_or_delete(vm, object, index, sorted.dense_element(index as usize)))?;
    Ok(object.into())
}

/// 23.1.3.34 Array.prototype.toSorted ( comparator )
pub(super) fn to_sorted(vm: &Vm, args: &Args<'_>) -> JsResult {
    let comparator = expect_comparator(vm, args.get(0))?;
    let (object, length) = this_and_length(vm, args)?;
    check_length(vm, length)?;
    Ok(sorted_elements(vm, object, length, comparator, false)?.into())
}
