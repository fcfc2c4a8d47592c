//! Async contexts, and the scopes in which an add-on calls the program of its own accord.

use std::cell::{Cell, RefCell};
use std::num::NonZeroUsize;

use upshift_runtime::addons::Scheduler;
use upshift_vm::{Field, JsArray, JsResult, Object, Value, Vm, trace_fields};

use crate::abi::{In, Out, required};
use crate::env::{Env, EnvArg};
use crate::functions;
use crate::handles::Handle;
use crate::references::Reference;
use crate::status::{Outcome, Status};

/// `napi_async_context`: it holds the engine's context, which has the stores of `AsyncLocalStorage`, and which `async_hooks`
/// knows the resource by.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct AsyncContext(&'static Reference);

impl AsyncContext {
    pub fn new(env: &Env, resource: Handle, name: Handle) -> Outcome<AsyncContext> {
        let vm = env.vm;
        let resource = env.optional(resource).map(|_| env.object(resource)).transpose()?;
        let name = Status::StringExpected.if_thrown(env.value(name)?.to_js_string(vm))?;
        let description = vm.async_hook.get().map(|_| {
            let resource = resource.unwrap_or_else(|| Object::new(vm));
            JsArray::from_values(vm, &[name.into(), resource.into()]).into()
        });
        let context = vm.context_for_callback("add-on", description.unwrap_or_default());
        Ok(AsyncContext(env.addons.references.add(context, 1)))
    }

    pub fn get(self) -> Value {
        self.0.get().unwrap_or_default()
    }

    /// Runs a callback that is a task of its own.
    pub fn run(self, vm: &Vm, callback: impl FnOnce() -> JsResult<()>) -> JsResult<()> {
        vm.run_callback(self.get(), callback)
    }

    pub fn destroy(self, env: &Env) {
        tell_hook(env.vm, "cancel", self.get());
        env.addons.references.delete(self.0);
    }
}

fn tell_hook(vm: &Vm, event: &'static str, context: Value) {
    if vm.async_hook.get().is_some() {
        vm.tell_async_hook(event, context);
    }
}

#[derive(Default)]
pub struct CallbackScopes {
    /// For each open scope, the context to go back to.
    outer_contexts: RefCell<Vec<Field>>,
    /// The loop has called the add-on directly, as libuv would.
    is_outside: Cell<bool>,
}
trace_fields!(CallbackScopes { outer_contexts } untraced { is_outside });

impl CallbackScopes {
    /// Runs a callback of libuv's. Closing the outermost scope in it drains the queues.
    pub fn run_outside(&self, callback: impl FnOnce()) {
        self.is_outside.set(true);
        callback();
        self.is_outside.set(false);
    }

    /// Without a context of its own, it keeps the current one. Returns how many are open.
    fn open(&self, vm: &Vm, context: Option<AsyncContext>) -> NonZeroUsize {
        let depth = self.outer_contexts.borrow().len();
        self.outer_contexts.borrow_mut().push(Field::new(vm.async_context.get()));
        context.inspect(|context| vm.async_context.init(context.get()));
        tell_hook(vm, "before", context.map_or(Value::UNDEFINED, AsyncContext::get));
        NonZeroUsize::MIN.saturating_add(depth)
    }

    fn close(&self, env: &Env) -> Outcome {
        let vm = env.vm;
        let outer = Status::CallbackScopeMismatch.if_none(self.outer_contexts.borrow_mut().pop())?.get();
        tell_hook(vm, "after", Value::UNDEFINED);
        vm.async_context.init(outer);
        let is_outermost = self.is_outside.get() && self.outer_contexts.borrow().is_empty();
        if is_outermost && env.exception.get().is_none() && env.can_run_js() {
            self.is_outside.set(false);
            let drained = Scheduler::of(vm).drain(vm);
            self.is_outside.set(true);
            drained?;
        }
        Ok(())
    }
}

#[unsafe(no_mangle)]
extern "C" fn napi_async_init(env: EnvArg, resource: Handle, name: Handle, result: Out<AsyncContext>) -> Status {
    env.call(|env| {
        result.check()?;
        result.put(AsyncContext::new(env, resource, name)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_async_destroy(env: EnvArg, context: Option<AsyncContext>) -> Status {
    env.call(|env| required(context).map(|context| context.destroy(env)))
}

#[unsafe(no_mangle)]
extern "C" fn napi_open_callback_scope(
    env: EnvArg,
    _resource: Handle,
    context: Option<AsyncContext>,
    result: Out<NonZeroUsize>,
) -> Status {
    env.call(|env| {
        result.check()?;
        result.put(env.addons.callback_scopes.open(env.vm, context))
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_close_callback_scope(env: EnvArg, scope: Option<NonZeroUsize>) -> Status {
    env.call(|env| {
        required(scope)?;
        env.addons.callback_scopes.close(env)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_make_callback(
    env: EnvArg,
    context: Option<AsyncContext>,
    this: Handle,
    function: Handle,
    count: usize,
    arguments: In<Handle>,
    result: Out<Handle>,
) -> Status {
    env.call_js(|env| {
        let arguments = arguments.items(count)?;
        let this = env.object(this)?;
        let function = required(env.value(function)?.as_function())?;
        let scopes = &env.addons.callback_scopes;
        scopes.open(env.vm, context);
        let called = functions::with_arguments(env, arguments, |values| function.call(env.vm, this.into(), values));
        // The hooks that closing calls must not find an exception pending.
        let called = called.map_err(|failure| env.note(failure));
        scopes.close(env)?;
        result.offer(env.handle(called?));
        Ok(())
    })
}
