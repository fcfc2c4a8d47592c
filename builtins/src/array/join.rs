//! The methods that make a string of an array.

use super::dense::Readable;
use super::this_and_length;
use std::cell::RefCell;
use upshift_vm::{
    Args, ElementsKind, Field, Gc, Intrinsic, JsResult, JsString, Name, Object, StringBuilder, Text, Value, Vm,
    trace_fields,
};

/// Engine state: the objects that are being joined. As in other engines, one that contains itself adds nothing there.
#[derive(Default)]
struct Joining {
    objects: RefCell<Vec<Field<Gc<Object>>>>,
}
trace_fields!(Joining { objects });

/// Joins the elements, with `convert` making a value for ToString of each that is neither `undefined` nor `null`.
fn join_with(
    vm: &Vm,
    object: Gc<Object>,
    length: u64,
    separator: Text<'_>,
    convert: impl Fn(Value) -> JsResult,
) -> JsResult {
    let joining = &vm.state::<Joining>().objects;
    if joining.borrow().iter().any(|outer| outer.get() == object) {
        return Ok(vm.empty_string().into());
    }
    if length.saturating_sub(1).saturating_mul(separator.len() as u64) > JsString::MAX_LENGTH as u64 {
        return Err(vm.string_too_long());
    }
    joining.borrow_mut().push(Field::new(object));
    let mut text = StringBuilder::reusing(vm);
    let outcome = (0..length).try_for_each(|index| {
        if index > 0 {
            text.push_text(separator);
        }
        let element = object.get_index(vm, index)?;
        if !element.is_nullish() {
            push_value(vm, &mut text, convert(element)?)?;
        }
        text.check(vm)
    });
    joining.borrow_mut().pop();
    outcome.and_then(|()| text.finish(vm)).map(Value::from)
}

#[inline(always)]
fn push_value(vm: &Vm, text: &mut StringBuilder, value: Value) -> JsResult<()> {
    if value.is_number() {
        text.push_number(value);
    } else {
        text.push(vm, value.to_js_string(vm)?);
    }
    Ok(())
}

/// The steps of `join` that arrays and typed arrays share.
pub(crate) fn join_elements(vm: &Vm, object: Gc<Object>, length: u64, separator: Value) -> JsResult {
    let separator =
        separator.defined().map_or(Ok(vm.char_string(b','.into())), |separator| separator.to_js_string(vm))?;
    let has_only_primitives = |dense: &Readable| {
        !dense.kind().contains(ElementsKind::ANY) || !dense.values().iter().any(|value| value.is_object())
    };
    let Some(dense) = Readable::with_length(vm, object, length).filter(has_only_primitives) else {
        return join_with(vm, object, length, separator.text(vm), Ok);
    };
    if let &[only] = dense.values()
        && only.is_string()
    {
        return Ok(only);
    }
    let mut text = StringBuilder::reusing(vm);
    let short_separator = separator.as_short();
    for (index, &element) in dense.values().iter().enumerate() {
        match short_separator {
            _ if index == 0 => {}
            Some(short) => text.push_short(short),
            None => text.push(vm, separator),
        }
        if !element.is_nullish() && !element.is_hole() {
            push_value(vm, &mut text, element)?;
        }
        text.check(vm)?;
    }
    Ok(text.finish(vm)?.into())
}

/// The steps of `toLocaleString` that arrays and typed arrays share.
pub(crate) fn join_locale_strings(vm: &Vm, args: &Args<'_>, object: Gc<Object>, length: u64) -> JsResult {
    let locale_and_options = [args.get(0), args.get(1)];
    let key = vm.key("toLocaleString");
    join_with(vm, object, length, Text::Latin1(b","), |element| element.invoke(vm, key, &locale_and_options))
}

/// 23.1.3.18 Array.prototype.join ( separator )
pub(super) fn join(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = this_and_length(vm, args)?;
    join_elements(vm, object, length, args.get(0))
}

/// 23.1.3.32 Array.prototype.toLocaleString ( \[ locales \[ , options ] ] )
pub(super) fn to_locale_string(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = this_and_length(vm, args)?;
    join_locale_strings(vm, args, object, length)
}

/// 23.1.3.36 Array.prototype.toString ( )
pub(super) fn to_string(vm: &Vm, args: &Args<'_>) -> JsResult {
    let object = args.this.to_object(vm)?;
    let join = Some(object.get(vm, vm.name(Name::join))?).filter(|join| join.is_callable());
    vm.call(join.unwrap_or_else(|| vm.realm().original(vm, Intrinsic::ObjectPrototype, "toString")), object.into(), &[])
}
