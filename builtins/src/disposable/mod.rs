//! DisposableStack and AsyncDisposableStack Objects, on the stacks of resources behind `using` declarations.

use upshift_ignition::runtime::dispose;
use upshift_vm::{
    Args, Base, Field, Function, Gc, Instance, Intrinsic, IntrinsicSpec, JsResult, Member, MemberValue, Name, Native,
    Promise, Settled, Value, ValueArray, Vm, trace_fields,
};

const SYNC: bool = false;
const ASYNC: bool = true;

pub static INTRINSICS: &[IntrinsicSpec] = &[
    IntrinsicSpec {
        id: Intrinsic::DisposableStack,
        base: Base::Function(
            Native::constructor("DisposableStack", 0, construct::<SYNC>),
            Intrinsic::FunctionPrototype,
        ),
        members: &[Member::prototype(Intrinsic::DisposableStackPrototype)],
    },
    IntrinsicSpec {
        id: Intrinsic::DisposableStackPrototype,
        base: Base::Object(Some(Intrinsic::ObjectPrototype)),
        members: &[
            Member::method("adopt", 2, adopt::<SYNC>),
            Member::intrinsic("constructor", Intrinsic::DisposableStack),
            Member::method("defer", 1, defer::<SYNC>),
            Member::method("dispose", 0, dispose),
            Member::getter("get disposed", disposed::<SYNC>),
            Member::method("move", 0, move_resources::<SYNC>),
            Member::method("use", 1, use_resource::<SYNC>),
            Member::new("", MemberValue::Alias(Intrinsic::DisposableStackPrototype, "dispose"))
                .symbol(Name::SymbolDispose),
            Member::string_tag("DisposableStack"),
        ],
    },
    IntrinsicSpec {
        id: Intrinsic::AsyncDisposableStack,
        base: Base::Function(
            Native::constructor("AsyncDisposableStack", 0, construct::<ASYNC>),
            Intrinsic::FunctionPrototype,
        ),
        members: &[Member::prototype(Intrinsic::AsyncDisposableStackPrototype)],
    },
    IntrinsicSpec {
        id: Intrinsic::AsyncDisposableStackPrototype,
        base: Base::Object(Some(Intrinsic::ObjectPrototype)),
        members: &[
            Member::method("adopt", 2, adopt::<ASYNC>),
            Member::intrinsic("constructor", Intrinsic::AsyncDisposableStack),
            Member::method("defer", 1, defer::<ASYNC>),
            Member::method("disposeAsync", 0, dispose_async),
            Member::getter("get disposed", disposed::<ASYNC>),
            Member::method("move", 0, move_resources::<ASYNC>),
            Member::method("use", 1, use_resource::<ASYNC>),
            Member::new("", MemberValue::Alias(Intrinsic::AsyncDisposableStackPrototype, "disposeAsync"))
                .symbol(Name::SymbolAsyncDispose),
            Member::string_tag("AsyncDisposableStack"),
        ],
    },
];

struct Stack {
    is_async: bool,
    /// Nothing, once it is disposed.
    resources: Field<Option<Value>>,
}
trace_fields!(Stack { resources } untraced { is_async });

impl Stack {
    fn take(&self) -> Option<Value> {
        self.resources.get().inspect(|_| self.resources.init(None))
    }
}

fn class_name(is_async: bool) -> &'static str {
    if is_async { "AsyncDisposableStack" } else { "DisposableStack" }
}

fn create(vm: &Vm, new_target: Value, is_async: bool, resources: Value) -> JsResult {
    let default = if is_async { Intrinsic::AsyncDisposableStackPrototype } else { Intrinsic::DisposableStackPrototype };
    let prototype = vm.prototype_from_constructor(new_target, default)?;
    Ok(Instance::new(vm, prototype, Stack { is_async, resources: Field::new(Some(resources)) }).into())
}

fn construct<const IS_ASYNC: bool>(vm: &Vm, args: &Args<'_>) -> JsResult {
    args.expect_new(vm)?;
    create(vm, args.new_target, IS_ASYNC, dispose::create_stack(vm)?)
}

fn this_stack(vm: &Vm, args: &Args<'_>, is_async: bool) -> JsResult<Gc<Instance<Stack>>> {
    args.this.as_instance::<Stack>().filter(|stack| stack.is_async == is_async).ok_or_else(|| {
        let class = class_name(is_async);
        let method = args.callee.data().name();
        let this = args.this;
        vm.type_error(format_args!("Method {class}.prototype.{method} called on incompatible receiver {this:?}"))
    })
}

/// The resources of `this`, which must not be disposed.
fn this_resources(vm: &Vm, args: &Args<'_>, is_async: bool) -> JsResult {
    this_stack(vm, args, is_async)?.resources.get().ok_or_else(|| {
        let class = class_name(is_async);
        let method = args.callee.data().name();
        vm.reference_error(format_args!("Cannot call {class}.prototype.{method} on an already-disposed {class}"))
    })
}

/// adopt ( value, onDispose )
fn adopt<const IS_ASYNC: bool>(vm: &Vm, args: &Args<'_>) -> JsResult {
    static RELEASE: Native =
        Native::new("", 0, |vm, args| vm.call(args.captures().get(1), Value::UNDEFINED, &[args.captures().get(0)]));
    let resources = this_resources(vm, args, IS_ASYNC)?;
    let release = Function::native(vm, &RELEASE, &[args.get(0), args.get(1).expect_function(vm)?.into()]);
    dispose::add_callback(vm, resources, release, IS_ASYNC);
    Ok(args.get(0))
}

/// defer ( onDispose )
fn defer<const IS_ASYNC: bool>(vm: &Vm, args: &Args<'_>) -> JsResult {
    dispose::add_callback(vm, this_resources(vm, args, IS_ASYNC)?, args.get(0).expect_function(vm)?, IS_ASYNC);
    Ok(Value::UNDEFINED)
}

/// DisposableStack.prototype.dispose ( )
fn dispose(vm: &Vm, args: &Args<'_>) -> JsResult {
    if let Some(resources) = this_stack(vm, args, SYNC)?.take() {
        dispose::dispose_next(vm, resources)?;
    }
    Ok(Value::UNDEFINED)
}

/// AsyncDisposableStack.prototype.disposeAsync ( )
fn dispose_async(vm: &Vm, args: &Args<'_>) -> JsResult {
    let promise = Promise::pending(vm);
    match this_stack(vm, args, ASYNC).map(|stack| stack.take()) {
        Ok(Some(resources)) => continue_disposal(
            vm,
            ValueArray::from_slice(vm, &[promise.into(), resources]).into(),
            Ok(Value::UNDEFINED),
        )?,
        finished => promise.complete(vm, finished.map(|_| Value::UNDEFINED)),
    }
    Ok(promise.into())
}

/// Disposes of resources until one has to be awaited. `disposal` holds the promise and the resources.
fn continue_disposal(vm: &Vm, disposal: Value, mut awaited: Settled) -> JsResult<()> {
    let fields: Gc<ValueArray> = disposal.cast().expect("`dispose_async` made it");
    let promise = fields.get(0).as_promise().expect("`dispose_async` made it");
    let resources = fields.get(1);
    loop {
        if let Err(error) = awaited {
            dispose::add_error(vm, resources, error)?;
        }
        match dispose::dispose_next(vm, resources).map(Value::present) {
            Ok(Some(value)) => match vm.await_value(value, continue_disposal, disposal) {
                Ok(()) => break,
                Err(throw) => awaited = Err(vm.catch(throw)),
            },
            finished => break promise.complete(vm, finished.map(|_| Value::UNDEFINED)),
        }
    }
    Ok(())
}

/// get disposed
fn disposed<const IS_ASYNC: bool>(vm: &Vm, args: &Args<'_>) -> JsResult {
    Ok(this_stack(vm, args, IS_ASYNC)?.resources.get().is_none().into())
}

/// move ( )
fn move_resources<const IS_ASYNC: bool>(vm: &Vm, args: &Args<'_>) -> JsResult {
    let resources = this_resources(vm, args, IS_ASYNC)?;
    this_stack(vm, args, IS_ASYNC)?.take();
    create(vm, Value::UNDEFINED, IS_ASYNC, resources)
}

/// use ( value )
fn use_resource<const IS_ASYNC: bool>(vm: &Vm, args: &Args<'_>) -> JsResult {
    dispose::add_resource(vm, this_resources(vm, args, IS_ASYNC)?, args.get(0), IS_ASYNC.into())
}
