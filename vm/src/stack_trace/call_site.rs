//! The frames that V8's `Error.prepareStackTrace` is given.

use super::capture::{Call, Role};
use crate::events::Site;
use crate::{
    Args, Field, Gc, Instance, Intrinsic, JsResult, Member, MemberValue, Native, Object, Value, ValueArray, Vm,
    trace_fields,
};

struct CallSite {
    calls: Field<Gc<ValueArray>>,
    index: usize,
}
trace_fields!(CallSite { calls } untraced { index });

#[derive(Default)]
struct Prototype(Field<Option<Gc<Object>>>);
trace_fields!(Prototype { 0 });

fn call(vm: &Vm, args: &Args<'_>) -> JsResult<Call> {
    let site = args.this_instance::<CallSite>(vm)?;
    Ok(Call::unpack(site.calls.get(), site.index))
}

fn text(vm: &Vm, args: &Args<'_>, read: fn(&Call, &Vm) -> Option<String>) -> JsResult {
    Ok(read(&call(vm, args)?, vm).map_or(Value::NULL, |text| vm.string(&text).into()))
}

fn place(vm: &Vm, args: &Args<'_>, read: fn(Site) -> Value) -> JsResult {
    let call = call(vm, args)?;
    Ok(if call.is_builtin() { Value::NULL } else { read(call.frame.site(vm)) })
}

/// Of the start of the function.
fn enclosing_place(vm: &Vm, args: &Args<'_>, read: fn(crate::events::FunctionRef) -> Value) -> JsResult {
    let call = call(vm, args)?;
    Ok(if call.is_builtin() { Value::NULL } else { read(call.frame.function.reference()) })
}

/// As in V8, a strict function gives away neither its `this` nor itself, and nor does any that it was called by.
fn unless_strict(vm: &Vm, args: &Args<'_>, read: fn(&Call) -> Value) -> JsResult {
    let site = args.this_instance::<CallSite>(vm)?;
    let is_hidden = Call::all(site.calls.get()).take(site.index + 1).any(|call| call.is_strict());
    Ok(if is_hidden { Value::UNDEFINED } else { read(&call(vm, args)?) })
}

fn refuse(vm: &Vm, _: &Args<'_>) -> JsResult {
    Err(vm.type_error("Constructor CallSite cannot be called"))
}

static MEMBERS: &[Member] = &[
    Member::new("constructor", MemberValue::Native(Native::new("CallSite", 0, refuse))),
    Member::method("getFileName", 0, |vm, args| text(vm, args, Call::file_name)),
    Member::method("getScriptNameOrSourceURL", 0, |vm, args| text(vm, args, Call::file_name)),
    Member::method("getFunctionName", 0, |vm, args| text(vm, args, Call::function_name)),
    Member::method("getMethodName", 0, |vm, args| text(vm, args, Call::method_name)),
    Member::method("getTypeName", 0, |vm, args| text(vm, args, Call::type_name)),
    Member::method("getLineNumber", 0, |vm, args| place(vm, args, |site| site.line.into())),
    Member::method("getColumnNumber", 0, |vm, args| place(vm, args, |site| site.column.into())),
    Member::method("getEnclosingLineNumber", 0, |vm, args| enclosing_place(vm, args, |start| start.line.into())),
    Member::method("getEnclosingColumnNumber", 0, |vm, args| enclosing_place(vm, args, |start| start.column.into())),
    Member::method("getPosition", 0, |vm, args| {
        let call = call(vm, args)?;
        Ok(if call.is_builtin() { 0 } else { call.frame.source_position(vm) }.into())
    }),
    Member::method("getThis", 0, |vm, args| unless_strict(vm, args, |call| call.this)),
    Member::method("getFunction", 0, |vm, args| {
        unless_strict(vm, args, |call| call.closure.map_or(Value::UNDEFINED, Value::from))
    }),
    Member::method("getEvalOrigin", 0, |_, _| Ok(Value::UNDEFINED)),
    Member::method("getPromiseIndex", 0, |vm, args| {
        Ok(call(vm, args)?.promise_index().map_or(Value::NULL, Value::from))
    }),
    Member::method("isToplevel", 0, |vm, args| {
        let call = call(vm, args)?;
        Ok((call.role != Role::Construct && call.type_name(vm).is_none()).into())
    }),
    Member::method("isEval", 0, |vm, args| Ok(call(vm, args)?.is_eval().into())),
    Member::method("isNative", 0, |_, _| Ok(false.into())),
    Member::method("isConstructor", 0, |vm, args| Ok((call(vm, args)?.role == Role::Construct).into())),
    Member::method("isAsync", 0, |vm, args| Ok((call(vm, args)?.role == Role::Waiting).into())),
    Member::method("isPromiseAll", 0, |vm, args| {
        let call = call(vm, args)?;
        let all = vm.realm().original(vm, Intrinsic::Promise, "all");
        Ok((call.promise_index().is_some() && call.closure == all.as_function()).into())
    }),
    Member::method("toString", 0, |vm, args| Ok(vm.string(&call(vm, args)?.describe(vm)).into())),
];

pub(super) fn create(vm: &Vm, calls: Gc<ValueArray>, index: usize) -> Value {
    let kept = &vm.state::<Prototype>().0;
    let prototype = kept.get().unwrap_or_else(|| {
        let prototype = Object::new(vm);
        prototype.define_members(vm, MEMBERS);
        kept.init(Some(prototype));
        prototype
    });
    Instance::new(vm, prototype, CallSite { calls: Field::new(calls), index }).into()
}
