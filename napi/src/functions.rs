//! Calls in both directions, and classes.

use std::cell::Cell;
use std::num::NonZeroU64;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use upshift_vm::{
    Args, Attributes, CommonShape, Function, Gc, Instance, Intrinsic, JsResult, JsString, Name, Native, Object, Record,
    Value, Vm, trace_fields,
};

use crate::abi::{Data, In, Out, required};
use crate::env::{Env, EnvArg, Version};
use crate::errors::throw_coded;
use crate::handles::Handle;
use crate::marks::Marks;
use crate::objects::PropertySpec;
use crate::status::{Outcome, Status};
use crate::strings;

pub type Callback = extern "C" fn(&Env, &CallbackInfo<'_>) -> Handle;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ClassId(NonZeroU64);

#[derive(Clone, Copy)]
pub enum Role {
    Plain,
    Constructor(ClassId),
    /// It refuses a `this` of another class, whose wrapped pointer the add-on would take for one of its own.
    Method(ClassId),
}

/// The context of an add-on's function.
struct Target {
    env: &'static Env,
    callback: Callback,
    data: Data,
    role: Role,
}
trace_fields!(Target {} untraced { env, callback, data, role });

pub struct CallbackInfo<'a> {
    args: &'a Args<'a>,
    this: Value,
    data: Data,
}

static ADDON_FUNCTION: Native = Native::constructor("", 0, call_addon);

fn call_addon(vm: &Vm, args: &Args<'_>) -> JsResult {
    // SAFETY: `create` makes all of this builtin's functions.
    let target = unsafe { Gc::<Record<Target>>::from_cell(args.callee.context().as_cell().unwrap_unchecked()) };
    if args.new_target.is_undefined() { target.call(vm, args, args.this) } else { target.construct(vm, args) }
}

impl Target {
    #[inline(always)]
    fn call(&self, vm: &Vm, args: &Args<'_>, this: Value) -> JsResult {
        let env = self.env;
        if let Role::Method(class) = self.role
            && this.as_instance::<Marks>().is_none_or(|marks| marks.class != Some(class))
        {
            return Err(vm.type_error("Illegal invocation"));
        }
        if env.version == Version::EXPERIMENTAL {
            env.addons.references.run_basic_finalizers()?;
        }
        let info = CallbackInfo { args, this, data: self.data };
        let result = env.enter(|| env.optional((self.callback)(env, &info)))?;
        // The add-on may have swallowed the exception that is to end a worker.
        if vm.is_terminating() { Err(vm.stack_overflow()) } else { Ok(result.unwrap_or_default()) }
    }

    #[inline(never)]
    fn construct(&self, vm: &Vm, args: &Args<'_>) -> JsResult {
        let prototype = vm.prototype_from_constructor(args.new_target, Intrinsic::ObjectPrototype)?;
        let class = if let Role::Constructor(class) = self.role { Some(class) } else { None };
        let this = Instance::new(vm, prototype, Marks::of_class(class)).into();
        self.call(vm, args, this).map(|result| if result.is_object() { result } else { this })
    }
}

/// Like a function of the `function` keyword, it is a constructor too.
pub fn create(env: &'static Env, callback: Callback, data: Data, role: Role) -> Gc<Function> {
    let vm = env.vm;
    let target = Record::new(vm, Target { env, callback, data, role });
    let function = Function::with_shape(vm, vm.common_shape(CommonShape::Function), &ADDON_FUNCTION, target.into());
    let prototype = Object::new(vm);
    prototype.put(vm, vm.name(Name::constructor), function, Attributes::METHOD);
    function.object().put(vm, vm.name(Name::prototype), prototype, Attributes::WRITABLE);
    function
}

pub fn set_name(vm: &Vm, function: Gc<Function>, name: Gc<JsString>) {
    function.object().put(vm, vm.name(Name::name), name, Attributes::CONFIGURABLE);
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_function(
    env: EnvArg,
    name: In<u8>,
    length: usize,
    callback: Option<Callback>,
    data: Data,
    result: Out<Handle>,
) -> Status {
    env.call_js(|env| {
        let function = create(env, required(callback)?, data, Role::Plain);
        if !name.is_null() {
            set_name(env.vm, function, strings::from_utf8(env.vm, name.text(length)?)?);
        }
        env.give(result, function)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_define_class(
    env: EnvArg,
    name: In<u8>,
    length: usize,
    callback: Option<Callback>,
    data: Data,
    count: usize,
    specs: In<PropertySpec>,
    result: Out<Handle>,
) -> Status {
    static CLASSES: AtomicU64 = AtomicU64::new(0);
    env.call_js(|env| {
        let vm = env.vm;
        Status::InvalidArg.unless(result.is_wanted() && !name.is_null())?;
        let class = ClassId(NonZeroU64::MIN.saturating_add(CLASSES.fetch_add(1, Relaxed)));
        let constructor = create(env, required(callback)?, data, Role::Constructor(class));
        set_name(vm, constructor, strings::from_utf8(vm, name.text(length)?)?);
        let constructor = constructor.object();
        let prototype = constructor.get(vm, vm.name(Name::prototype))?.to_object(vm)?;
        for spec in specs.items(count)? {
            if spec.is_static() {
                spec.define(env, constructor, Role::Plain)?;
            } else {
                spec.define(env, prototype, Role::Method(class))?;
            }
        }
        env.give(result, constructor)
    })
}

/// `count` has the room in `arguments`, and gets the number that were given.
#[unsafe(no_mangle)]
extern "C" fn napi_get_cb_info(
    env: EnvArg,
    info: Option<&CallbackInfo<'_>>,
    count: Option<&Cell<usize>>,
    arguments: Out<Handle>,
    this: Out<Handle>,
    data: Out<Data>,
) -> Status {
    env.call(|env| {
        let info = required(info)?;
        if arguments.is_wanted() {
            // SAFETY: it is the array's length.
            let room = unsafe { arguments.room(required(count)?.get()) };
            room.iter_mut().enumerate().for_each(|(index, handle)| *handle = env.handle(info.args.get(index)));
        }
        count.inspect(|count| count.set(info.args.values.len()));
        if this.is_wanted() {
            this.offer(env.handle(info.this.as_object().map_or_else(|| sloppy_this(env.vm, info.this), Ok)?));
        }
        data.offer(info.data);
        Ok(())
    })
}

#[inline(never)]
fn sloppy_this(vm: &Vm, this: Value) -> JsResult<Gc<Object>> {
    if this.is_nullish() { Ok(vm.global()) } else { this.to_object(vm) }
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_new_target(env: EnvArg, info: Option<&CallbackInfo<'_>>, result: Out<Handle>) -> Status {
    env.call(|env| {
        result.put(required(info)?.args.new_target.defined().map_or(Handle::NULL, |target| env.handle(target)))
    })
}

/// Gives `call` the values of `handles`.
#[inline(always)]
pub fn with_arguments(env: &Env, handles: &[Handle], call: impl FnOnce(&[Value]) -> JsResult) -> Outcome<Value> {
    Ok(env.vm.with_arguments(handles.len(), |index| Ok(env.optional(handles[index]).unwrap_or_default()), call)?)
}

#[unsafe(no_mangle)]
extern "C" fn napi_call_function(
    env: EnvArg,
    this: Handle,
    function: Handle,
    count: usize,
    arguments: In<Handle>,
    result: Out<Handle>,
) -> Status {
    env.call_js(|env| {
        let this = env.value(this)?;
        let function = required(env.value(function)?.as_function())?;
        let value = with_arguments(env, arguments.items(count)?, |values| function.call(env.vm, this, values))?;
        if result.is_wanted() {
            result.offer(env.handle(value));
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_new_instance(
    env: EnvArg,
    constructor: Handle,
    count: usize,
    arguments: In<Handle>,
    result: Out<Handle>,
) -> Status {
    env.call_js(|env| {
        result.check()?;
        let constructor = required(env.value(constructor)?.as_function())?.into();
        let construct = |values: &[Value]| env.vm.construct(constructor, values, constructor).map(Value::from);
        env.give(result, with_arguments(env, arguments.items(count)?, construct)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_instanceof(env: EnvArg, value: Handle, constructor: Handle, result: Out<bool>) -> Status {
    env.call_js(|env| {
        let vm = env.vm;
        let value = env.value(value)?;
        result.put(false)?;
        let constructor = Value::from(env.object(constructor)?);
        if !constructor.is_callable() {
            let throw = throw_coded(vm, "ERR_NAPI_CONS_FUNCTION", vm.type_error("Constructor must be a function"));
            return Status::FunctionExpected.if_thrown(Err(throw));
        }
        result.put(Status::GenericFailure.if_thrown(value.instance_of(vm, constructor))?)
    })
}
