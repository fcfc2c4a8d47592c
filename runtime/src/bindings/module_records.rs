//! The modules that programs make with `vm`. The library holds each as a *record*, an object that hides its [`Handle`].

use upshift_ignition::module::Handle;
use upshift_vm::{Args, Field, Instance, Intrinsic, JsResult, List, Member, ModuleRequest, Value, Vm, trace_fields};

use super::context::{realm_of, shift_of};
use super::{array, items, strings, text};
use crate::script;

struct Record(Field);
trace_fields!(Record { 0 });

pub static MEMBERS: &[Member] = &[
    // `parse(member, code, name, lineOffset, columnOffset, fillMeta)`
    Member::method("parse", 6, |vm, args| {
        let source = script::source_of(vm, args.get(1))?.shifted(shift_of(vm, args)?);
        let script = script::named(vm, &text(vm, args.get(2))?, source);
        Ok(hide(vm, vm.in_realm(realm_of(vm, args.get(0)), || Handle::parse(vm, script, args.get(5)))?))
    }),
    // `synthesize(name, exports, steps)`
    Member::method("synthesize", 3, |vm, args| {
        Ok(hide(vm, Handle::synthesize(vm, &text(vm, args.get(0))?, args.get(1).to_object(vm)?, args.get(2))?))
    }),
    Member::method("imported", 1, |vm, args| {
        Ok(Handle::imported(vm, &text(vm, args.get(0))?).map_or(Value::UNDEFINED, |module| hide(vm, module)))
    }),
    Member::method("requests", 1, |vm, args| {
        Ok(array(vm, &List::<Value>::collect(vm, own(vm, args)?.requests().map(|request| describe(vm, request)))))
    }),
    Member::method("resolve", 2, |vm, args| {
        let answers = items(vm, args.get(1))?.iter().map(|&record| handle(vm, record)).collect::<JsResult<Vec<_>>>()?;
        own(vm, args).map(|module| module.resolve(&answers)).map(|()| Value::UNDEFINED)
    }),
    Member::method("link", 1, |vm, args| own(vm, args)?.link(vm).map(|()| Value::UNDEFINED)),
    Member::method("evaluate", 1, |vm, args| Ok(own(vm, args)?.evaluate(vm).map_or(Value::UNDEFINED, Value::from))),
    Member::method("namespace", 1, |vm, args| Ok(own(vm, args)?.namespace(vm).unwrap_or_default())),
    Member::method("status", 1, |vm, args| Ok(vm.literal(own(vm, args)?.status()).into())),
    Member::method("error", 1, |vm, args| Ok(own(vm, args)?.error().unwrap_or_default())),
    Member::method("hasTopLevelAwait", 1, |vm, args| Ok(own(vm, args)?.has_top_level_await().into())),
    Member::method("setExport", 3, |vm, args| {
        Ok(own(vm, args)?.set_export(vm, &text(vm, args.get(1))?, args.get(2)).into())
    }),
];

/// Its specifier, and then the key and the value of each attribute.
pub fn describe(vm: &Vm, request: &ModuleRequest) -> Value {
    let attributes = request.attributes.iter().flat_map(|(key, value)| [key, value]);
    strings(vm, std::iter::once(&request.specifier).chain(attributes))
}

fn hide(vm: &Vm, module: Handle) -> Value {
    Instance::new(vm, vm.intrinsic(Intrinsic::ObjectPrototype), Record(Field::new(module.value()))).into()
}

fn handle(vm: &Vm, record: Value) -> JsResult<Handle> {
    let module = record.as_instance::<Record>().and_then(|record| Handle::of(record.0.get()));
    module.ok_or_else(|| vm.type_error("This is not the record of a module"))
}

fn own(vm: &Vm, args: &Args<'_>) -> JsResult<Handle> {
    handle(vm, args.get(0))
}
