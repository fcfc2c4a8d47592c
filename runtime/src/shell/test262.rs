//! `$262`, as test262's INTERPRETING.md defines it.

use upshift_vm::{Args, JsResult, Member, MemberValue, Value, Vm};

use crate::bindings;

static MEMBERS: &[Member] = &[
    Member::new("agent", MemberValue::Computed(|vm| bindings::object_of(vm, super::agent::MEMBERS).into())),
    Member::method("createRealm", 0, |vm, _| super::create_realm(vm).global(vm).get(vm, vm.key("$262"))),
    Member::method("detachArrayBuffer", 1, detach_array_buffer),
    Member::method("evalScript", 1, |vm, args| super::evaluate(vm, args.get(0))),
    Member::method("gc", 0, bindings::gc),
    Member::new("global", MemberValue::Computed(|vm| vm.global().into())),
];

pub fn create(vm: &Vm) -> Value {
    bindings::object_of(vm, MEMBERS).into()
}

fn detach_array_buffer(vm: &Vm, args: &Args<'_>) -> JsResult {
    let buffer = args.get(0).as_array_buffer();
    buffer.ok_or_else(|| vm.type_error(format_args!("{:?} is not an ArrayBuffer", args.get(0))))?.detach(vm)?;
    Ok(Value::NULL)
}
