//! 26.1 WeakRef Objects, and 26.2 FinalizationRegistry Objects

use super::weak::expect_weak;
use super::weak_table::WeakTable;
use std::cell::{Cell, RefCell};
use upshift_vm::{
    Args, Base, Field, Function, Gc, Instance, Intrinsic, IntrinsicSpec, JsArray, JsResult, List, Member, Native,
    Record, Trace, Tracer, Value, Vm, trace_fields,
};

pub(super) const WEAK_REF: IntrinsicSpec = IntrinsicSpec {
    id: Intrinsic::WeakRef,
    base: Base::Function(Native::constructor("WeakRef", 1, weak_ref), Intrinsic::FunctionPrototype),
    members: &[Member::prototype(Intrinsic::WeakRefPrototype)],
};

pub(super) const WEAK_REF_PROTOTYPE: IntrinsicSpec = IntrinsicSpec {
    id: Intrinsic::WeakRefPrototype,
    base: Base::Object(Some(Intrinsic::ObjectPrototype)),
    members: &[
        Member::intrinsic("constructor", Intrinsic::WeakRef),
        Member::method("deref", 0, |vm, args| Ok(keep_target(vm, args.this_instance(vm)?))),
        Member::string_tag("WeakRef"),
    ],
};

pub(super) const FINALIZATION_REGISTRY: IntrinsicSpec = IntrinsicSpec {
    id: Intrinsic::FinalizationRegistry,
    base: Base::Function(Native::constructor("FinalizationRegistry", 1, registry), Intrinsic::FunctionPrototype),
    members: &[Member::prototype(Intrinsic::FinalizationRegistryPrototype)],
};

pub(super) const FINALIZATION_REGISTRY_PROTOTYPE: IntrinsicSpec = IntrinsicSpec {
    id: Intrinsic::FinalizationRegistryPrototype,
    base: Base::Object(Some(Intrinsic::ObjectPrototype)),
    members: &[
        Member::intrinsic("constructor", Intrinsic::FinalizationRegistry),
        Member::method("register", 2, register),
        Member::method("unregister", 1, unregister),
        Member::string_tag("FinalizationRegistry"),
    ],
};

/// A value that does not keep its cell alive, and is `undefined` once that has died.
struct Weak(Field);

impl Trace for Weak {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit_weak(self.0.raw(), Value::UNDEFINED.bits());
    }
}

/// Engine state.
#[derive(Default)]
struct Lifetimes {
    /// \[\[KeptAlive]]
    kept: Field<Option<Gc<JsArray>>>,
    /// How often that has been cleared.
    job: Cell<u64>,
    registries: RefCell<Vec<Weak>>,
    /// There has been a major collection since the registries were last cleaned up.
    cleanup_is_due: Cell<bool>,
}

impl Trace for Lifetimes {
    fn trace(&self, tracer: &mut Tracer) {
        self.kept.trace(tracer);
        self.registries.trace(tracer);
        self.cleanup_is_due.update(|due| due || tracer.is_major());
    }
}

struct WeakRef {
    target: Weak,
    /// The job during which the target was last added to the kept objects.
    kept_in: Cell<Option<u64>>,
}
trace_fields!(WeakRef { target } untraced { kept_in });

/// 26.1.1.1 WeakRef ( target )
fn weak_ref(vm: &Vm, args: &Args<'_>) -> JsResult {
    args.expect_new(vm)?;
    let target = expect_weak(vm, args.get(0), "as WeakRef target")?;
    let prototype = args.new_prototype(vm, Intrinsic::WeakRefPrototype)?;
    let weak_ref = Instance::new(vm, prototype, WeakRef { target: Weak(Field::new(target)), kept_in: Cell::new(None) });
    keep_target(vm, weak_ref);
    Ok(weak_ref.into())
}

/// 26.1.4.1 WeakRefDeref
fn keep_target(vm: &Vm, weak_ref: Gc<Instance<WeakRef>>) -> Value {
    let state = vm.state::<Lifetimes>();
    let target = weak_ref.target.0.get();
    let job = Some(state.job.get());
    if weak_ref.kept_in.replace(job) != job {
        let kept = state.kept.get().unwrap_or_else(|| JsArray::new(vm));
        state.kept.init(Some(kept));
        kept.push(vm, target);
    }
    target
}

/// 9.10 ClearKeptObjects. The host calls it whenever a task and its microtasks have ended.
pub fn clear_kept_objects(vm: &Vm) {
    let state = vm.state::<Lifetimes>();
    state.kept.init(None);
    state.job.update(|job| job + 1);
}

struct Registration {
    target: Weak,
    /// Nothing, once it is unregistered or cleaned up.
    held: Field<Option<Value>>,
    /// The registration before this one with the same token.
    earlier: Field<Option<Gc<Record<Registration>>>>,
}
trace_fields!(Registration { target, held, earlier });

/// `newest` and those before it with the same token, but for the ones that are over.
fn pending(newest: Option<Gc<Record<Registration>>>) -> impl Iterator<Item = Gc<Record<Registration>>> {
    std::iter::successors(newest, |cell| cell.earlier.get()).filter(|cell| cell.held.get().is_some())
}

struct Registry {
    callback: Field<Gc<Function>>,
    /// \[\[Cells]], with some that are over.
    cells: Field<Gc<JsArray>>,
    /// How many of those are over.
    over: Cell<usize>,
    /// The newest registration for each token.
    tokens: WeakTable,
}
trace_fields!(Registry { callback, cells, tokens } untraced { over });

impl Registry {
    fn cells(&self) -> impl Iterator<Item = Gc<Record<Registration>>> {
        self.cells.get().dense().unwrap_or_default().iter().filter_map(|cell| cell.cast())
    }

    /// Counts a registration as over, and forgets all such once they are the greater part.
    fn finish(vm: &Vm, registry: &Instance<Registry>, cell: Gc<Record<Registration>>) {
        cell.held.init(None);
        registry.over.update(|over| over + 1);
        if 2 * registry.over.get() > registry.cells.get().length() as usize {
            let rest = JsArray::new(vm);
            for cell in registry.cells().filter(|cell| cell.held.get().is_some()) {
                cell.earlier.set(&*cell, pending(cell.earlier.get()).next());
                rest.push(vm, cell.into());
            }
            registry.cells.set(registry, rest);
            registry.over.set(0);
        }
    }
}

/// 26.2.1.1 FinalizationRegistry ( cleanupCallback )
fn registry(vm: &Vm, args: &Args<'_>) -> JsResult {
    args.expect_new(vm)?;
    let callback = Field::new(args.get(0).expect_function(vm)?);
    let prototype = args.new_prototype(vm, Intrinsic::FinalizationRegistryPrototype)?;
    let cells = Field::new(JsArray::new(vm));
    let (over, tokens) = Default::default();
    let registry = Instance::new(vm, prototype, Registry { callback, cells, over, tokens }).into();
    let mut registries = vm.state::<Lifetimes>().registries.borrow_mut();
    if registries.len() == registries.capacity() {
        registries.retain(|registry| registry.0.get().is_object());
        let length = registries.len();
        registries.reserve(length);
    }
    registries.push(Weak(Field::new(registry)));
    Ok(registry)
}

/// 26.2.3.2 FinalizationRegistry.prototype.register ( target, heldValue \[ , unregisterToken ] )
fn register(vm: &Vm, args: &Args<'_>) -> JsResult {
    let registry = args.this_instance::<Registry>(vm)?;
    let target = expect_weak(vm, args.get(0), "as registered target")?;
    let held = args.get(1);
    if target == held {
        return Err(vm.type_error("The target and the held value must not be the same"));
    }
    let token = args.get(2).defined().map(|token| expect_weak(vm, token, "as unregister token")).transpose()?;
    let earlier = Field::new(pending(token.and_then(|token| registry.tokens.get(vm, token)?.cast())).next());
    let cell =
        Record::new(vm, Registration { target: Weak(Field::new(target)), held: Field::new(Some(held)), earlier });
    registry.cells.get().push(vm, cell.into());
    if let Some(token) = token {
        registry.tokens.set(vm, &*registry, token, cell.into());
    }
    Ok(Value::UNDEFINED)
}

/// 26.2.3.3 FinalizationRegistry.prototype.unregister ( unregisterToken )
fn unregister(vm: &Vm, args: &Args<'_>) -> JsResult {
    let registry = args.this_instance::<Registry>(vm)?;
    let newest = registry.tokens.delete(vm, expect_weak(vm, args.get(0), "as unregister token")?);
    let removed = pending(newest.and_then(Value::cast)).map(|cell| Registry::finish(vm, &registry, cell)).count();
    Ok((removed > 0).into())
}

/// 9.12 CleanupFinalizationRegistry, for every registry, if there has been a major collection. The host calls it
/// between tasks. It stops at a callback that throws; another call runs the rest. Returns whether it called any.
pub fn clean_up_registries(vm: &Vm) -> JsResult<bool> {
    let state = vm.state::<Lifetimes>();
    if !state.cleanup_is_due.take() {
        return Ok(false);
    }
    let mut has_called = false;
    let registries: List = List::collect(vm, state.registries.borrow().iter().map(|registry| registry.0.get()));
    for registry in registries.iter().filter_map(|registry| registry.as_instance::<Registry>()) {
        for cell in registry.cells().filter(|cell| cell.target.0.get().is_undefined()) {
            let Some(held) = cell.held.get() else { continue };
            Registry::finish(vm, &registry, cell);
            let called = registry.callback.get().call(vm, Value::UNDEFINED, &[held]);
            called.inspect_err(|_| state.cleanup_is_due.set(true))?;
            has_called = true;
        }
    }
    Ok(has_called)
}
