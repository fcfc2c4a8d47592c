//! Realms. Each builtin object, and each of its properties, is made from a static table when it is first used.

mod intrinsic;
mod protector;
mod tables;

pub use intrinsic::Intrinsic;
pub use protector::Protector;
pub(crate) use tables::make_property;
pub use tables::{Base, Extension, IntrinsicSpec, Library, Member, MemberValue};

use crate::heap::{ByAddress, Field, Gc, Header, HeapCell, Kind, Space, Trace, Tracer, blank_header, heap_cell};
use crate::promise::Microtasks;
use crate::{Accessor, Attributes, FunctionData, Layout, Name, Native, Object, Shape, ShapeFlags, Value, Vm, Watch};
use std::cell::{Cell, OnceCell, RefCell};

type FoundNative = (*const Native, Gc<FunctionData>);
const RECENT_NATIVES: usize = 16;

/// The shapes that the engine allocates with all the time.
#[derive(Clone, Copy)]
pub enum CommonShape {
    Object,
    Array,
    Promise,
    Map,
    Set,
    MapIterator,
    SetIterator,
    StringIterator,
    ArrayIterator,
    Function,
    GeneratorFunction,
    AsyncFunction,
    AsyncGeneratorFunction,
    /// What runs an async function, which programs never see.
    AsyncActivation,
    /// A sloppy `arguments` object with its parameter map.
    MappedArguments,
    /// `lastIndex`, out of line. It is never taken for a constant, so builtins write it directly.
    RegExp,
    /// An array with `index`, `input` and `groups`.
    RegExpResult,
    /// `{ value, writable, enumerable, configurable }`
    DataDescriptor,
    /// `{ value, done }`
    IteratorResult,
    /// `{ promise, resolve, reject }`
    Resolvers,
    /// `length`, `callee` and `Symbol.iterator`, like the next.
    SloppyArguments,
    StrictArguments,
}

#[repr(C)]
pub struct Realm {
    header: Header,
    /// Itself: a realm can own a frame.
    realm: Cell<Option<Gc<Realm>>>,
    shapes: [Field<Option<Gc<Shape>>>; CommonShape::StrictArguments as usize + 1],
    intrinsics: [Field<Option<Gc<Object>>>; Intrinsic::COUNT],
    /// The top-level `let`, `const` and `class` bindings of scripts.
    lexicals: Field<Option<Gc<Object>>>,
    thrower: Field<Option<Value>>,
    stack_accessor: Field<Option<Value>>,
    /// What the regular expression builtins keep for this realm, once they are used.
    pub regexp_state: Field,
    /// Whether `eval` and `Function` work.
    pub compiles_strings: Cell<bool>,
    /// Whether WebAssembly modules can be compiled.
    pub compiles_wasm: Cell<bool>,
    /// Its jobs, if they wait apart from the engine's.
    pub(crate) microtasks: OnceCell<Microtasks>,
    natives: RefCell<ByAddress<*const Native, Gc<FunctionData>>>,
    /// A direct-mapped cache of `natives`. `bind` and promises ask for the same few again and again.
    recent_natives: [Cell<Option<FoundNative>>; RECENT_NATIVES],
    members: RefCell<ByAddress<*const Member, Field>>,
    protectors: [OnceCell<Watch>; Protector::COUNT],
}
heap_cell!(Realm);

impl Trace for Realm {
    fn trace(&self, tracer: &mut Tracer) {
        self.shapes.trace(tracer);
        self.intrinsics.trace(tracer);
        self.lexicals.trace(tracer);
        self.thrower.trace(tracer);
        self.regexp_state.trace(tracer);
        self.microtasks.trace(tracer);
        self.stack_accessor.trace(tracer);
        self.members.borrow().values().for_each(|member| member.trace(tracer));
        if tracer.is_major() {
            self.natives.borrow().values().for_each(|data| tracer.visit_old(data.cell()));
        }
    }
}

impl Realm {
    pub fn new(vm: &Vm) -> Gc<Realm> {
        let realm = Realm {
            header: blank_header(),
            realm: Cell::new(None),
            shapes: Default::default(),
            intrinsics: std::array::from_fn(|_| Field::default()),
            lexicals: Field::default(),
            thrower: Field::default(),
            stack_accessor: Field::default(),
            regexp_state: Field::default(),
            compiles_strings: Cell::new(true),
            compiles_wasm: Cell::new(true),
            microtasks: OnceCell::new(),
            natives: RefCell::default(),
            recent_natives: Default::default(),
            members: RefCell::default(),
            protectors: Default::default(),
        };
        let realm = vm.allocate(Space::Old, Kind::Realm, 0, 0, realm);
        realm.realm.set(Some(realm));
        vm.profiler.iter().for_each(|profiler| profiler.add_other(realm.address()));
        vm.realm_count.set(vm.realm_count.get() + 1);
        // Its entries for primitives hold for one realm only.
        vm.megamorphic.clear();
        realm
    }

    #[inline(always)]
    pub fn intrinsic(&self, vm: &Vm, which: Intrinsic) -> Gc<Object> {
        self.intrinsics[which as usize].get().unwrap_or_else(|| self.make_intrinsic(vm, which))
    }

    #[inline]
    pub fn global(&self, vm: &Vm) -> Gc<Object> {
        self.intrinsic(vm, Intrinsic::Global)
    }

    /// A dictionary of the scripts' lexical bindings. A `const` is not writable, and an uninitialized one holds the
    /// hole. [`Realm::declare_lexical`] adds one, and `put` initializes it.
    pub fn lexicals(&self, vm: &Vm) -> Gc<Object> {
        self.lexicals.get().unwrap_or_else(|| {
            let lexicals = Object::with_prototype(vm, None);
            lexicals.make_watchable(vm);
            self.lexicals.set(self, Some(lexicals));
            lexicals
        })
    }

    pub fn declare_lexical(&self, vm: &Vm, key: crate::PropertyKey, attributes: Attributes) {
        self.global(vm).unwatch_property(vm, key, "is now hidden by a lexical declaration");
        self.lexicals(vm).put(vm, key, Value::HOLE, attributes);
    }

    #[inline(always)]
    pub fn common_shape(&self, vm: &Vm, which: CommonShape) -> Gc<Shape> {
        self.shapes[which as usize].get().unwrap_or_else(|| self.make_shape(vm, which))
    }

    #[cold]
    fn make_shape(&self, vm: &Vm, which: CommonShape) -> Gc<Shape> {
        let root = |prototype, layout| Shape::root(vm, Some(self.intrinsic(vm, prototype)), layout);
        let bare = |prototype| {
            Shape::new_root(
                vm,
                Some(self.intrinsic(vm, prototype)),
                Layout::of(Kind::Function),
                ShapeFlags::BARE_FUNCTION,
            )
        };
        // These objects are made without asking their fields, which therefore admit anything.
        let with = |layout, fields: &[(Name, Attributes)]| {
            fields.iter().fold(root(Intrinsic::ObjectPrototype, layout), |shape, &(key, attributes)| {
                shape.with_field(vm, vm.name(key), attributes, Value::UNDEFINED)
            })
        };
        let arguments = |callee, exotic| {
            let fields = [
                (Name::length, Attributes::METHOD),
                (Name::callee, callee),
                (Name::SymbolIterator, Attributes::METHOD),
            ];
            with(Layout { kind: Kind::Arguments, exotic, in_object: 3 }, &fields)
        };
        let shape =
            match which {
                CommonShape::Object => root(Intrinsic::ObjectPrototype, Layout::EMPTY_OBJECT),
                CommonShape::Array => root(Intrinsic::ArrayPrototype, Layout::of(Kind::Array)),
                CommonShape::Promise => root(Intrinsic::PromisePrototype, Layout::of(Kind::Promise)),
                CommonShape::Map => root(Intrinsic::MapPrototype, Layout::of(Kind::Map)),
                CommonShape::Set => root(Intrinsic::SetPrototype, Layout::of(Kind::Set)),
                CommonShape::MapIterator => root(Intrinsic::MapIteratorPrototype, Layout::of(Kind::MapIterator)),
                CommonShape::SetIterator => root(Intrinsic::SetIteratorPrototype, Layout::of(Kind::SetIterator)),
                CommonShape::ArrayIterator => root(Intrinsic::ArrayIteratorPrototype, Layout::of(Kind::ArrayIterator)),
                CommonShape::StringIterator => {
                    root(Intrinsic::StringIteratorPrototype, Layout::of(Kind::StringIterator))
                }
                CommonShape::Function => bare(Intrinsic::FunctionPrototype),
                CommonShape::GeneratorFunction => bare(Intrinsic::GeneratorFunctionPrototype),
                CommonShape::AsyncFunction => bare(Intrinsic::AsyncFunctionPrototype),
                CommonShape::AsyncGeneratorFunction => bare(Intrinsic::AsyncGeneratorFunctionPrototype),
                CommonShape::RegExp => {
                    let key = vm.name(Name::lastIndex);
                    let root = root(Intrinsic::RegExpPrototype, Layout::of(Kind::Instance));
                    let shape = root.with_field(vm, key, Attributes::WRITABLE, Value::UNDEFINED);
                    shape.field(0).cell.overwritten(vm, key);
                    shape
                }
                CommonShape::RegExpResult => [Name::index, Name::input, Name::groups]
                    .into_iter()
                    .fold(self.common_shape(vm, CommonShape::Array), |shape, key| {
                        shape.with_field(vm, vm.name(key), Attributes::DEFAULT, Value::UNDEFINED)
                    }),
                CommonShape::DataDescriptor => {
                    let names = [Name::value, Name::writable, Name::enumerable, Name::configurable];
                    with(Layout::ordinary(4), &names.map(|name| (name, Attributes::DEFAULT)))
                }
                CommonShape::IteratorResult => {
                    with(Layout::ordinary(2), &[(Name::value, Attributes::DEFAULT), (Name::done, Attributes::DEFAULT)])
                }
                CommonShape::Resolvers => {
                    let names = [Name::promise, Name::resolve, Name::reject];
                    with(Layout::ordinary(3), &names.map(|name| (name, Attributes::DEFAULT)))
                }
                CommonShape::SloppyArguments => arguments(Attributes::METHOD, None),
                CommonShape::StrictArguments => arguments(Attributes::ACCESSOR, None),
                CommonShape::MappedArguments => arguments(Attributes::METHOD, Some(&crate::MappedArguments))
                    .with_field(vm, vm.name(Name::PrivateParameterMap), Attributes::WRITABLE, Value::UNDEFINED),
                CommonShape::AsyncActivation => Shape::root(vm, None, Layout::of(Kind::Instance)),
            };
        self.shapes[which as usize].set(self, Some(shape));
        shape
    }

    /// The accessor whose getter and setter are both %ThrowTypeError%.
    pub fn thrower_accessor(&self, vm: &Vm) -> Value {
        self.thrower.get().unwrap_or_else(|| {
            let thrower = self.intrinsic(vm, Intrinsic::ThrowTypeError).into();
            let accessor = Accessor::new(vm, thrower, thrower).into();
            self.thrower.set(self, Some(accessor));
            accessor
        })
    }

    /// The accessor of every error's `stack`.
    pub(crate) fn stack_accessor(&self, vm: &Vm) -> Value {
        self.stack_accessor.get().unwrap_or_else(|| {
            let accessor = crate::stack_trace::create_accessor(vm);
            self.stack_accessor.set(self, Some(accessor));
            accessor
        })
    }

    #[inline]
    pub(crate) fn native_data(&self, vm: &Vm, native: &'static Native) -> Gc<FunctionData> {
        let place = &self.recent_natives[std::ptr::from_ref(native).addr() / size_of::<Native>() % RECENT_NATIVES];
        match place.get() {
            Some((recent, data)) if std::ptr::eq(recent, native) => data,
            _ => {
                let data = self.find_native_data(vm, native);
                place.set(Some((native, data)));
                data
            }
        }
    }

    fn find_native_data(&self, vm: &Vm, native: &'static Native) -> Gc<FunctionData> {
        let known = self.natives.borrow().get(&std::ptr::from_ref(native)).copied();
        known.unwrap_or_else(|| {
            let data = vm.in_realm(self.gc(), || FunctionData::native(vm, native));
            self.natives.borrow_mut().insert(native, data);
            data
        })
    }
}

impl Vm {
    #[inline(always)]
    pub fn intrinsic(&self, which: Intrinsic) -> Gc<Object> {
        self.realm().intrinsic(self, which)
    }

    #[inline(always)]
    pub fn common_shape(&self, which: CommonShape) -> Gc<Shape> {
        self.realm().common_shape(self, which)
    }

    #[inline]
    pub fn global(&self) -> Gc<Object> {
        self.realm().global(self)
    }
}
