//! What some bytecodes do, apart from any frame: the interpreter and the optimizer's generic lowerings share it.

use upshift_vm::{ForInKeys, Function, Gc, JsArray, JsResult, Object, Realm, Throw, Value, Vm};

use crate::Body;
use crate::bytecode::{ArgumentsKind, CallSiteId, LiteralId};

/// The TypeError of a call whose callee is no function.
#[cold]
pub fn not_callable(vm: &Vm, body: &Body, site: CallSiteId, callee: Value) -> Throw {
    vm.type_error(format_args!("{} is not a function", callee_text(body, site, callee)))
}

/// The TypeError of a `new` whose callee is no constructor.
#[cold]
pub fn not_constructor(vm: &Vm, body: &Body, site: CallSiteId, callee: Value) -> Throw {
    vm.type_error(format_args!("{} is not a constructor", callee_text(body, site, callee)))
}

/// The callee as the program spells it, where that is short enough to help.
fn callee_text(body: &Body, site: CallSiteId, callee: Value) -> String {
    let span = body.unit.call_sites[site.index()];
    let quotable = (1..=100).contains(&span.range().len()) && body.owner.user_script().is_some();
    let text = quotable.then(|| body.unit.source.slice(span).to_string());
    text.filter(|text| !text.contains('\n')).unwrap_or_else(|| callee.describe())
}

/// What `ThrowIfHole` throws. `name` is its constant.
#[cold]
pub fn uninitialized(vm: &Vm, name: Value) -> Throw {
    match name.as_string().map(|name| name.to_string()).unwrap_or_default().as_str() {
        "this" => vm.reference_error(
            "Must call super constructor in derived class before accessing 'this' or returning from derived constructor",
        ),
        name => vm.reference_error(format_args!("Cannot access '{name}' before initialization")),
    }
}

/// `ConvertThis`, in the current realm.
pub fn convert_this(vm: &Vm, this: Value) -> Value {
    if this.is_nullish() { vm.global().into() } else { this.to_object(vm).expect("it is not nullish").into() }
}

/// `CreateObject`. The values may lie in a frame.
#[inline]
pub fn create_object(vm: &Vm, body: &Body, literal: LiteralId, values: &[Value]) -> Gc<Object> {
    let literal = body.literal(vm, literal, values);
    if !literal.fields.iter().zip(values).all(|(field, &value)| field.field_type().admits(value)) {
        literal.shape.admit_all(vm, values);
    }
    Object::with_shape(vm, literal.shape, values)
}

/// `CloneArray`, given its constant.
#[inline]
pub fn clone_array(vm: &Vm, constant: Value) -> Gc<JsArray> {
    constant.as_array().expect("the constant is an array").instantiate(vm)
}

/// `AppendElement`.
#[inline]
pub fn append_element(vm: &Vm, array: Gc<JsArray>, value: Value) -> JsResult<()> {
    if array.length() as usize >= JsArray::MAX_DENSE {
        return Err(vm.range_error("Invalid array length"));
    }
    array.push(vm, value);
    Ok(())
}

/// `ForInNext`: the next key, or the hole, and the new index.
#[inline]
pub fn for_in_next(vm: &Vm, object: Value, keys: Value, index: u32) -> JsResult<(Value, u32)> {
    let (object, keys) = object.as_object().zip(keys.cast()).expect("the loop was prepared");
    let next = ForInKeys::next(vm, keys, object, index as usize)?;
    Ok(next.map_or((Value::HOLE, index), |(key, index)| (key, index as u32)))
}

/// The `arguments` object that the entry sequence of `callee` makes.
#[inline]
pub fn create_arguments(vm: &Vm, callee: Gc<Function>, kind: ArgumentsKind, arguments: &[Value]) -> Gc<Object> {
    vm.create_arguments(callee.data().realm, arguments, (kind == ArgumentsKind::Sloppy).then_some(callee))
}

/// The rest array that the entry sequence of a function of `realm` makes, from all its arguments.
#[inline]
pub fn create_rest(vm: &Vm, realm: Gc<Realm>, parameter_count: u32, arguments: &[Value]) -> Gc<JsArray> {
    let create = || JsArray::from_values(vm, arguments.get(parameter_count as usize..).unwrap_or_default());
    if realm == vm.realm() { create() } else { vm.in_realm(realm, create) }
}
