//! What the instances of every service constructor have in common.

use std::cell::OnceCell;
use std::rc::Rc;
use upshift_vm::{
    Args, Attributes, Descriptor, Field, Function, Gc, Instance, Intrinsic, JsResult, Native, PropertyKey, Symbol,
    Trace, Tracer, Value, Vm, trace_fields,
};

/// The rows of a service's constructor and prototype.
#[macro_export]
macro_rules! service {
    ($name:literal, $length:literal, $construct:expr, $constructor:ident, $prototype:ident, [$($member:expr),* $(,)?]) => {{
        use upshift_vm::{Base, Intrinsic, IntrinsicSpec, Member, Native};
        &[
            IntrinsicSpec {
                id: Intrinsic::$constructor,
                base: Base::Function(Native::constructor($name, $length, $construct), Intrinsic::FunctionPrototype),
                members: &[
                    Member::prototype(Intrinsic::$prototype),
                    Member::method("supportedLocalesOf", 1, $crate::locale::supported_locales_of),
                ],
            },
            IntrinsicSpec {
                id: Intrinsic::$prototype,
                base: Base::Object(Some(Intrinsic::ObjectPrototype)),
                members: &[
                    Member::intrinsic("constructor", Intrinsic::$constructor),
                    $($member,)*
                    Member::string_tag(concat!("Intl.", $name)),
                ],
            },
        ]
    }};
}

/// An instance's internal slots. `T` holds nothing of the collected heap, and a cache may share it.
struct Service<T> {
    slots: Rc<T>,
    /// The function that the getter `format` or `compare` gives, once it is made.
    bound: Field,
}

impl<T> Trace for Service<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self.bound.trace(tracer);
    }
}

/// A constructor's steps. `read` gets the arguments `locales` and `options`.
pub fn construct<T: 'static>(
    vm: &Vm,
    args: &Args<'_>,
    prototype: Intrinsic,
    read: impl FnOnce(&Vm, Value, Value) -> JsResult<Rc<T>>,
) -> JsResult {
    let prototype = match args.new_target.defined() {
        Some(_) => args.new_prototype(vm, prototype)?,
        None => vm.intrinsic(prototype),
    };
    let slots = read(vm, args.get(0), args.get(1))?;
    Ok(Instance::new(vm, prototype, Service { slots, bound: Field::new(Value::UNDEFINED) }).into())
}

/// Like [`construct`], for a constructor that cannot be called without `new`.
pub fn construct_new<T: 'static>(
    vm: &Vm,
    args: &Args<'_>,
    prototype: Intrinsic,
    read: impl FnOnce(&Vm, Value, Value) -> JsResult<T>,
) -> JsResult {
    args.expect_new(vm)?;
    construct(vm, args, prototype, |vm, locales, options| read(vm, locales, options).map(Rc::new))
}

/// RequireInternalSlot, of `this`.
pub fn this<T: 'static>(vm: &Vm, args: &Args<'_>) -> JsResult<Rc<T>> {
    slots_of(vm, args, args.this)
}

/// RequireInternalSlot
pub fn slots_of<T: 'static>(vm: &Vm, args: &Args<'_>, receiver: Value) -> JsResult<Rc<T>> {
    Ok(instance::<T>(vm, args, receiver)?.slots.clone())
}

fn instance<T: 'static>(vm: &Vm, args: &Args<'_>, receiver: Value) -> JsResult<Gc<Instance<Service<T>>>> {
    receiver.as_instance().ok_or_else(|| args.incompatible_receiver(vm))
}

/// The steps of the getters `format` and `compare`. `native` finds the slots with [`captured`].
pub fn bound_function<T: 'static>(vm: &Vm, args: &Args<'_>, receiver: Value, native: &'static Native) -> JsResult {
    let instance = instance::<T>(vm, args, receiver)?;
    if instance.bound.get().is_undefined() {
        let function = Function::native(vm, native, &[receiver]);
        instance.bound.set(&*instance, function.into());
    }
    Ok(instance.bound.get())
}

pub fn captured<T: 'static>(vm: &Vm, args: &Args<'_>) -> JsResult<Rc<T>> {
    slots_of(vm, args, args.captures().get(0))
}

/// Engine state: the private key under which each realm's `Intl` keeps its \[\[FallbackSymbol]].
#[derive(Default)]
struct FallbackSlot {
    key: OnceCell<Field<PropertyKey>>,
}
trace_fields!(FallbackSlot { key });

fn fallback_symbol(vm: &Vm) -> JsResult<PropertyKey> {
    let description = vm.literal("IntlLegacyConstructedSymbol");
    let slot = vm.state::<FallbackSlot>().key.get_or_init(|| Field::new(Symbol::private(vm, description).into())).get();
    let intl = vm.intrinsic(Intrinsic::Intl);
    if intl.ordinary_get_own_property(vm, slot).is_none() {
        intl.put(vm, slot, Symbol::new(vm, Some(description)), Attributes::FROZEN);
    }
    intl.get(vm, slot)?.to_property_key(vm)
}

/// ChainNumberFormat and ChainDateTimeFormat: `Intl.NumberFormat.call(object)` hides the new instance in `object`.
pub fn chain_legacy(vm: &Vm, args: &Args<'_>, instance: Value) -> JsResult {
    if let Some(this) = args.this.as_object()
        && args.new_target.is_undefined()
        && args.this.ordinary_instance_of(vm, args.callee.into())?
    {
        this.define_or_throw(vm, fallback_symbol(vm)?, &Descriptor::data(instance, Attributes::FROZEN))?;
        return Ok(args.this);
    }
    Ok(instance)
}

/// UnwrapNumberFormat and UnwrapDateTimeFormat: `this`, or the instance that is hidden in it.
pub fn unwrap_legacy<T: 'static>(vm: &Vm, args: &Args<'_>, constructor: Intrinsic) -> JsResult {
    let is_instance = args.this.as_instance::<Service<T>>().is_some();
    if !is_instance && args.this.ordinary_instance_of(vm, vm.intrinsic(constructor).into())? {
        return args.this.get(vm, fallback_symbol(vm)?);
    }
    Ok(args.this)
}
