//! The frames that V8's `Error.prepareStackTrace` is given. None keeps its `this` or its closure.

use crate::{Args, Field, FunctionData, Gc, Instance, JsResult, Member, Object, StackFrame, Value, Vm, trace_fields};

struct CallSite {
    function: Field<Gc<FunctionData>>,
    bytecode_offset: u32,
}
trace_fields!(CallSite { function } untraced { bytecode_offset });

#[derive(Default)]
struct Prototype(Field<Option<Gc<Object>>>);
trace_fields!(Prototype { 0 });

fn frame(vm: &Vm, args: &Args<'_>) -> JsResult<StackFrame> {
    let site = args.this_instance::<CallSite>(vm)?;
    Ok(StackFrame { function: site.function.get(), bytecode_offset: site.bytecode_offset, optimized: false })
}

fn file(vm: &Vm, args: &Args<'_>) -> JsResult {
    Ok(vm.string(&frame(vm, args)?.site(vm).file).into())
}

static MEMBERS: &[Member] = &[
    Member::method("getFileName", 0, file),
    Member::method("getScriptNameOrSourceURL", 0, file),
    Member::method("getLineNumber", 0, |vm, args| Ok(frame(vm, args)?.site(vm).line.into())),
    Member::method("getColumnNumber", 0, |vm, args| Ok(frame(vm, args)?.site(vm).column.into())),
    Member::method("getPosition", 0, |vm, args| Ok(frame(vm, args)?.source_position(vm).into())),
    Member::method("getFunctionName", 0, |vm, args| {
        let name = frame(vm, args)?.function.label();
        Ok(if name.is_empty() { Value::NULL } else { vm.string(&name).into() })
    }),
    Member::method("isEval", 0, |vm, args| Ok((frame(vm, args)?.site(vm).file == "<anonymous>").into())),
    Member::method("toString", 0, |vm, args| Ok(vm.string(&super::describe(vm, frame(vm, args)?)).into())),
    Member::method("getThis", 0, |_, _| Ok(Value::UNDEFINED)),
    Member::method("getFunction", 0, |_, _| Ok(Value::UNDEFINED)),
    Member::method("getEvalOrigin", 0, |_, _| Ok(Value::UNDEFINED)),
    Member::method("getTypeName", 0, |_, _| Ok(Value::NULL)),
    Member::method("getMethodName", 0, |_, _| Ok(Value::NULL)),
    Member::method("getPromiseIndex", 0, |_, _| Ok(Value::NULL)),
    Member::method("isToplevel", 0, |_, _| Ok(true.into())),
    Member::method("isNative", 0, |_, _| Ok(false.into())),
    Member::method("isConstructor", 0, |_, _| Ok(false.into())),
    Member::method("isAsync", 0, |_, _| Ok(false.into())),
    Member::method("isPromiseAll", 0, |_, _| Ok(false.into())),
];

pub(super) fn create(vm: &Vm, frame: StackFrame) -> Value {
    let kept = &vm.state::<Prototype>().0;
    let prototype = kept.get().unwrap_or_else(|| {
        let prototype = Object::new(vm);
        prototype.define_members(vm, MEMBERS);
        kept.init(Some(prototype));
        prototype
    });
    let site = CallSite { function: Field::new(frame.function), bytecode_offset: frame.bytecode_offset };
    Instance::new(vm, prototype, site).into()
}
