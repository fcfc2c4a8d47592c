//! Functions. Everything callable is a [`Function`], and is called through its data's [`Entry`].

mod bound;
mod call;
mod convention;
mod data;
mod filter;
mod native;
mod rare_call;

pub use convention::{Convention, Entry, REGISTER_ARGUMENTS, RegisterEntry, Start};
pub use data::{FunctionData, FunctionId, FunctionKind, NameHint, Origin, Profile, Script, SourceFunction, TierState};
pub use native::{Args, Known, Leaf, MathFn, Native, NativeFn, ScriptBuiltin};
pub use rare_call::RareCall;
pub(crate) use rare_call::SavedRegisters;

use crate::heap::{Field, Gc, HeapCell, Kind, Record, Space, ValueArray, heap_cell};
use crate::{
    Attributes, CommonShape, Intrinsic, JsResult, JsString, List, Name, Object, PropertyCell, PropertyKey, Shape,
    ShapeFlags, StringBuilder, Value, Vm,
};
use std::cell::Cell;
use std::mem::offset_of;

#[repr(C)]
pub struct Function {
    object: Object,
    data: Field<Gc<FunctionData>>,
    context: Field,
    construction: Field<Option<Gc<Record<Construction>>>>,
}
heap_cell!(Function, kind => kind >= Kind::FIRST_CALLABLE);

/// What `new` remembers about a constructor.
pub struct Construction {
    /// Watches the constructor's `prototype`.
    pub prototype: Field<Gc<PropertyCell>>,
    /// The root for its instances, which is right while it has that prototype.
    pub shape: Field<Gc<Shape>>,
    /// The first instances get spare slots. When this reaches zero, the shape keeps only those that were used.
    generous: Cell<u8>,
}
crate::trace_fields!(Construction { prototype, shape } untraced { generous });

impl Function {
    pub const DATA_OFFSET: usize = offset_of!(Function, data);
    pub const CONTEXT_OFFSET: usize = offset_of!(Function, context);

    /// A closure of a function literal.
    #[inline]
    pub fn closure(vm: &Vm, data: Gc<FunctionData>, context: Value) -> Gc<Function> {
        let is_first = data.count_closure(vm);
        // A literal's first closure is usually its only one. Old, it can be a constant of optimized code.
        let space = if is_first { Space::Old } else { Space::Young };
        let closure = Function::allocate(vm, space, data.closure_shape(vm), data, context);
        if is_first {
            data.first_closure.init(Some(closure));
        }
        closure
    }

    /// A function that does what `original` does, and gathers its own feedback. No program may get hold of it.
    pub fn twin(vm: &Vm, original: Gc<Function>) -> Gc<Function> {
        Function::closure(vm, FunctionData::twin(vm, original.data()), original.context())
    }

    /// The closure of a literal that has had no other.
    pub fn only_closure(data: Gc<FunctionData>) -> Option<Gc<Function>> {
        data.first_closure.get().filter(|_| !data.has_many_closures())
    }

    /// A builtin with captured values, which it reads with [`Args::captures`].
    pub fn native(vm: &Vm, native: &'static Native, captures: &[Value]) -> Gc<Function> {
        let context = if captures.is_empty() { vm.empty_array() } else { ValueArray::from_slice(vm, captures) };
        let data = vm.realm().native_data(vm, native);
        Function::allocate(vm, Space::Young, vm.common_shape(CommonShape::Function), data, context.into())
    }

    /// A builtin with no properties yet and any `context`: a bound function or a callable proxy. `shape` is a root
    /// of a callable kind.
    pub fn with_shape(vm: &Vm, shape: Gc<Shape>, native: &'static Native, context: Value) -> Gc<Function> {
        Function::allocate(vm, Space::Young, shape, vm.realm().native_data(vm, native), context)
    }

    #[inline(always)]
    pub(crate) fn allocate(
        vm: &Vm,
        space: Space,
        shape: Gc<Shape>,
        data: Gc<FunctionData>,
        context: Value,
    ) -> Gc<Function> {
        let data = Field::new(data);
        let context = Field::new(context);
        let function = Function { object: Object::blank(vm), data, context, construction: Field::default() };
        vm.allocate_shaped(space, shape, 0, function)
    }

    #[inline(always)]
    pub fn object(&self) -> Gc<Object> {
        self.object.gc()
    }

    #[inline(always)]
    pub fn data(&self) -> Gc<FunctionData> {
        self.data.get()
    }

    /// A closure's context, or a builtin's captures.
    #[inline(always)]
    pub fn context(&self) -> Value {
        self.context.get()
    }

    /// Whether a bare function may have the property `key` without holding it.
    #[inline]
    pub(crate) fn is_made_lazily(vm: &Vm, key: PropertyKey) -> bool {
        [Name::length, Name::name, Name::prototype].map(|name| vm.name(name)).contains(&key)
    }

    /// Gives a bare function its `length`, `name` and `prototype`, ahead of the fields that it has been given.
    #[cold]
    pub(crate) fn make_properties(&self, vm: &Vm) {
        let object = self.object();
        let bare = object.shape(vm);
        let given = List::collect(vm, bare.fields().map(|field| object.read(field.slot)));
        let root = Shape::root(vm, bare.prototype(), bare.layout());
        object.abandon(vm, bare);
        object.set_shape(root);
        self.put_initial_properties(vm);
        for (field, &value) in bare.fields().zip(given.iter()) {
            object.put(vm, field.key, value, field.attributes);
        }
        // It holds the keys.
        bare.keep_alive();
    }

    fn put_initial_properties(&self, vm: &Vm) {
        let object = self.object();
        let data = self.data();

        object.put(vm, vm.name(Name::length), self.initial_length(), Attributes::CONFIGURABLE);
        object.put(vm, vm.name(Name::name), self.initial_name(vm), Attributes::CONFIGURABLE);
        let parent = match data.kind {
            FunctionKind::Normal => Intrinsic::ObjectPrototype,
            FunctionKind::Generator => Intrinsic::GeneratorPrototype,
            FunctionKind::AsyncGenerator => Intrinsic::AsyncGeneratorPrototype,
            _ => return,
        };
        let prototype = Object::with_prototype(vm, Some(data.realm.intrinsic(vm, parent)));
        if data.kind == FunctionKind::Normal {
            prototype.put(vm, vm.name(Name::constructor), object, Attributes::METHOD);
        }
        object.put(vm, vm.name(Name::prototype), prototype, Attributes::WRITABLE);
    }

    /// A bound function's target, and how many arguments it has bound. It is bare only if its target was bare too, and
    /// not bound.
    fn bound_target(&self) -> Option<(Gc<FunctionData>, u32)> {
        let [target, _, arguments @ ..] = self.bound_captures()? else { return None };
        Some((target.as_function().expect("only functions are bound").data(), arguments.len() as u32))
    }

    /// The `length` of a bare function.
    pub(crate) fn initial_length(&self) -> u32 {
        self.bound_target().map_or(self.data().length, |(target, bound)| target.length.saturating_sub(bound))
    }

    /// The `name` of a bare function.
    pub(crate) fn initial_name(&self, vm: &Vm) -> Gc<JsString> {
        let Some((target, _)) = self.bound_target() else { return self.data().name() };
        let mut name = StringBuilder::new();
        name.push_str("bound ");
        name.push(vm, target.name());
        JsString::new(vm, name.text())
    }

    /// What `new` knows of this constructor, if that is still true.
    #[inline(always)]
    pub fn construction(&self) -> Option<Gc<Record<Construction>>> {
        let current = |known: &Gc<Record<Construction>>| {
            known.shape.get().prototype().map(Value::from) == Some(known.prototype.get().value())
        };
        self.construction.get().filter(current)
    }

    /// 10.1.13 OrdinaryCreateFromConstructor: the `this` of a base constructor, with this as `new.target`.
    #[inline]
    pub fn create_this(&self, vm: &Vm) -> JsResult<Gc<Object>> {
        let Some(construction) = self.construction().or_else(|| self.learn_construction(vm)) else {
            let prototype = vm.prototype_from_constructor(self.gc().into(), Intrinsic::ObjectPrototype)?;
            return Ok(Object::with_prototype(vm, Some(prototype)));
        };
        Ok(construction.instantiate(vm))
    }

    /// Like `create_this`, where that only allocates.
    #[inline]
    pub fn try_create_this(&self, vm: &Vm) -> Option<Gc<Object>> {
        self.construction().map(|construction| construction.instantiate(vm))
    }

    #[cold]
    fn learn_construction(&self, vm: &Vm) -> Option<Gc<Record<Construction>>> {
        const SPARE_SLOTS: u16 = 32;
        const MAX_IN_OBJECT: u16 = 250;
        if self.gc().kind().is_proxy() {
            return None;
        }
        let (cell, _) = self.object.watch_property(vm, vm.name(Name::prototype));
        let layout = crate::Layout::ordinary(self.data().size_hint.saturating_add(SPARE_SLOTS).min(MAX_IN_OBJECT));
        let shape = Shape::new_root(vm, Some(cell.value().as_object()?), layout, ShapeFlags::empty());
        let construction =
            Construction { prototype: Field::new(cell), shape: Field::new(shape), generous: Cell::new(8) };
        self.construction.set(self, Some(Record::new(vm, construction)));
        self.construction.get()
    }
}

impl Construction {
    #[inline]
    fn instantiate(&self, vm: &Vm) -> Gc<Object> {
        match self.generous.get() {
            0 => {}
            1 => self.settle(),
            left => self.generous.set(left - 1),
        }
        Object::with_shape(vm, self.shape.get(), &[])
    }

    /// Fixes the size of the instances.
    pub fn settle(&self) {
        self.generous.set(0);
        self.shape.get().drop_slack();
    }
}
