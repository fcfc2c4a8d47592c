//! 27.3 to 27.7: generators, async generators and async functions, with the constructors of their functions.
//!
//! The objects themselves belong to [`upshift_ignition::runtime`], since bytecode makes and suspends them.

mod async_from_sync;

use upshift_ignition::bytecode::ResumeMode;
use upshift_ignition::runtime::{Generator, enqueue_request};
use upshift_vm::{
    Args, Attributes, Base, FunctionKind, Gc, Instance, Intrinsic, IntrinsicSpec, JsResult, Known, Member, Name,
    Native, Promise, Settled, Value, Vm,
};

use crate::function::create_dynamic_function;

/// The links between these constructors and prototypes are not writable.
const fn link(name: &'static str, which: Intrinsic) -> Member {
    Member::intrinsic(name, which).attributes(Attributes::CONFIGURABLE)
}

pub static INTRINSICS: &[IntrinsicSpec] = &[
    IntrinsicSpec {
        id: Intrinsic::AsyncIteratorPrototype,
        base: Base::Object(Some(Intrinsic::ObjectPrototype)),
        members: &[
            Member::method("[Symbol.asyncDispose]", 0, async_dispose).symbol(Name::SymbolAsyncDispose),
            Member::method("[Symbol.asyncIterator]", 0, |_, args| Ok(args.this)).symbol(Name::SymbolAsyncIterator),
        ],
    },
    IntrinsicSpec {
        id: Intrinsic::AsyncFromSyncIteratorPrototype,
        base: Base::Object(Some(Intrinsic::AsyncIteratorPrototype)),
        members: &[
            Member::method("next", 1, async_from_sync::next),
            Member::method("return", 1, async_from_sync::r#return),
            Member::method("throw", 1, async_from_sync::throw),
        ],
    },
    IntrinsicSpec {
        id: Intrinsic::GeneratorFunction,
        base: Base::Function(
            Native::constructor("GeneratorFunction", 1, |vm, args| {
                create_dynamic_function(vm, args, FunctionKind::Generator)
            }),
            Intrinsic::Function,
        ),
        members: &[Member::prototype(Intrinsic::GeneratorFunctionPrototype)],
    },
    IntrinsicSpec {
        id: Intrinsic::GeneratorFunctionPrototype,
        base: Base::Object(Some(Intrinsic::FunctionPrototype)),
        members: &[
            link("constructor", Intrinsic::GeneratorFunction),
            link("prototype", Intrinsic::GeneratorPrototype),
            Member::string_tag("GeneratorFunction"),
        ],
    },
    IntrinsicSpec {
        id: Intrinsic::AsyncGeneratorFunction,
        base: Base::Function(
            Native::constructor("AsyncGeneratorFunction", 1, |vm, args| {
                create_dynamic_function(vm, args, FunctionKind::AsyncGenerator)
            }),
            Intrinsic::Function,
        ),
        members: &[Member::prototype(Intrinsic::AsyncGeneratorFunctionPrototype)],
    },
    IntrinsicSpec {
        id: Intrinsic::AsyncGeneratorFunctionPrototype,
        base: Base::Object(Some(Intrinsic::FunctionPrototype)),
        members: &[
            link("constructor", Intrinsic::AsyncGeneratorFunction),
            link("prototype", Intrinsic::AsyncGeneratorPrototype),
            Member::string_tag("AsyncGeneratorFunction"),
        ],
    },
    IntrinsicSpec {
        id: Intrinsic::GeneratorPrototype,
        base: Base::Object(Some(Intrinsic::IteratorPrototype)),
        members: &[
            link("constructor", Intrinsic::GeneratorFunctionPrototype),
            Member::known("next", 1, |vm, args| resume(vm, args, ResumeMode::Next), Known::GeneratorNext),
            Member::method("return", 1, |vm, args| resume(vm, args, ResumeMode::Return)),
            Member::method("throw", 1, |vm, args| resume(vm, args, ResumeMode::Throw)),
            Member::string_tag("Generator"),
        ],
    },
    IntrinsicSpec {
        id: Intrinsic::AsyncGeneratorPrototype,
        base: Base::Object(Some(Intrinsic::AsyncIteratorPrototype)),
        members: &[
            link("constructor", Intrinsic::AsyncGeneratorFunctionPrototype),
            Member::method("next", 1, |vm, args| request(vm, args, ResumeMode::Next)),
            Member::method("return", 1, |vm, args| request(vm, args, ResumeMode::Return)),
            Member::method("throw", 1, |vm, args| request(vm, args, ResumeMode::Throw)),
            Member::string_tag("AsyncGenerator"),
        ],
    },
    IntrinsicSpec {
        id: Intrinsic::AsyncFunction,
        base: Base::Function(
            Native::constructor("AsyncFunction", 1, |vm, args| create_dynamic_function(vm, args, FunctionKind::Async)),
            Intrinsic::Function,
        ),
        members: &[Member::prototype(Intrinsic::AsyncFunctionPrototype)],
    },
    IntrinsicSpec {
        id: Intrinsic::AsyncFunctionPrototype,
        base: Base::Object(Some(Intrinsic::FunctionPrototype)),
        members: &[link("constructor", Intrinsic::AsyncFunction), Member::string_tag("AsyncFunction")],
    },
];

/// %AsyncIteratorPrototype% [ %Symbol.asyncDispose% ] ( )
fn async_dispose(vm: &Vm, args: &Args<'_>) -> JsResult {
    fn settle(vm: &Vm, promise: Value, result: Settled) -> JsResult<()> {
        let completion = result.map(|_| Value::UNDEFINED).map_err(|reason| vm.rethrow(reason));
        promise.as_promise().expect("the job was queued with it").complete(vm, completion);
        Ok(())
    }
    let promise = Promise::pending(vm);
    let started = args.this.get_method(vm, vm.name(Name::r#return)).and_then(|method| match method {
        Some(method) => vm.await_value(vm.call(method, args.this, &[])?, settle, promise.into()),
        None => settle(vm, promise.into(), Ok(Value::UNDEFINED)),
    });
    if let Err(throw) = started {
        promise.reject(vm, vm.catch(throw));
    }
    Ok(promise.into())
}

/// 27.5.3.2 GeneratorValidate and 27.6.3.3 AsyncGeneratorValidate
#[inline]
fn receiver(vm: &Vm, args: &Args<'_>, kind: FunctionKind) -> JsResult<Gc<Instance<Generator>>> {
    args.this.as_instance::<Generator>().filter(|generator| generator.kind == kind).ok_or_else(|| {
        let method = args.callee.data().name();
        vm.type_error(format_args!("{method} method called on incompatible receiver {:?}", args.this))
    })
}

/// 27.5.1.2 to 27.5.1.4: `next`, `return` and `throw` of a generator.
#[inline(always)]
fn resume(vm: &Vm, args: &Args<'_>, mode: ResumeMode) -> JsResult {
    Generator::resume(vm, receiver(vm, args, FunctionKind::Generator)?, mode, args.get(0))
}

/// 27.6.1.2 to 27.6.1.4: `next`, `return` and `throw` of an async generator.
fn request(vm: &Vm, args: &Args<'_>, mode: ResumeMode) -> JsResult {
    let promise = match receiver(vm, args, FunctionKind::AsyncGenerator) {
        Ok(generator) => enqueue_request(vm, generator, mode, args.get(0)),
        Err(throw) => {
            let promise = Promise::pending(vm);
            promise.complete(vm, Err(throw));
            promise
        }
    };
    Ok(promise.into())
}
