//! The static tables that describe builtin objects, and how their rows become objects.

use super::{CommonShape, Intrinsic, Realm};
use crate::events::Cost;
use crate::flags::Flags;
use crate::heap::{Gc, HeapCell, Space};
use crate::{
    Accessor, Attributes, Exotic, Function, FunctionData, FunctionKind, JsResult, Known, Layout, Name, Native,
    NativeFn, Object, Origin, PropertyKey, ScriptBuiltin, Shape, ShapeFlags, SourceFunction, Throw, Value, Vm,
};

/// The standard library, as `builtins` provides it.
pub struct Library {
    pub families: &'static [&'static [IntrinsicSpec]],
    pub extensions: &'static [&'static Extension],
    /// The globals that this build lacks, each with the Cargo feature that would give it.
    pub absent_globals: &'static [(&'static str, &'static str)],
    /// What `%Name` means in the engine's own JavaScript.
    pub named: &'static [&'static [Member]],
    /// The part of `named` that `--allow-natives-syntax` gives to programs. The rest trusts its arguments.
    pub test_hooks: &'static [Member],
    /// From a literal's pattern and flags, whose array it may rewrite.
    pub create_regexp: fn(&Vm, Gc<crate::ValueArray>) -> JsResult,
    /// If the data of a promise's reaction belongs to `Promise.all` or its kin, that call.
    pub combinator_waiter: fn(&Vm, Value) -> Option<crate::Waiter>,
}

/// A part of the library that has a crate of its own, which a build may leave out.
pub struct Extension {
    pub families: &'static [&'static [IntrinsicSpec]],
    /// Members that it gives to the intrinsics of others, such as the global object. One replaces another of its name.
    pub additions: &'static [(Intrinsic, &'static [Member])],
    /// Whether its additions are made in an engine with these flags.
    pub is_enabled: fn(&Flags) -> bool,
}

pub struct IntrinsicSpec {
    pub id: Intrinsic,
    pub base: Base,
    pub members: &'static [Member],
}

/// What an intrinsic is before it gets its members.
pub enum Base {
    /// An ordinary object with this prototype.
    Object(Option<Intrinsic>),
    /// A function with this prototype.
    Function(Native, Intrinsic),
    Custom(fn(&Vm) -> Gc<Object>),
}

/// One property of a builtin object.
pub struct Member {
    pub name: &'static str,
    symbol: Option<Name>,
    attributes: Attributes,
    value: MemberValue,
}

pub enum MemberValue {
    Native(Native),
    Script(ScriptBuiltin),
    /// The getter and the setter, each with its whole name, such as `get size`.
    Accessor(Option<Native>, Option<Native>),
    Intrinsic(Intrinsic),
    /// The value that another member of that intrinsic began with, such as `Set.prototype.values` for `keys`.
    Alias(Intrinsic, &'static str),
    Number(f64),
    Text(&'static str),
    Computed(fn(&Vm) -> Value),
}

impl Member {
    /// A writable, configurable property.
    pub const fn new(name: &'static str, value: MemberValue) -> Member {
        let accessor = matches!(value, MemberValue::Accessor(..));
        let attributes =
            if accessor { Attributes::ACCESSOR.union(Attributes::CONFIGURABLE) } else { Attributes::METHOD };
        Member { name, symbol: None, attributes, value }
    }

    pub const fn method(name: &'static str, length: u8, call: NativeFn) -> Member {
        Member::new(name, MemberValue::Native(Native::new(name, length, call)))
    }

    /// A method that the optimizer has a fast path for.
    pub const fn known(name: &'static str, length: u8, call: NativeFn, known: Known) -> Member {
        Member::new(name, MemberValue::Native(Native::new(name, length, call).known(known)))
    }

    /// A method written in JavaScript, as the function called `function` in `file`.
    pub const fn script(name: &'static str, length: u8, file: &'static str, function: &'static str) -> Member {
        Member::new(name, MemberValue::Script(ScriptBuiltin { name, length, file, function }))
    }

    /// `name` is the function's, such as `get size`.
    pub const fn getter(name: &'static str, get: NativeFn) -> Member {
        Member::new(name.split_at("get ".len()).1, MemberValue::Accessor(Some(Native::new(name, 0, get)), None))
    }

    pub const fn known_getter(name: &'static str, get: NativeFn, known: Known) -> Member {
        let get = Native::new(name, 0, get).known(known);
        Member::new(name.split_at("get ".len()).1, MemberValue::Accessor(Some(get), None))
    }

    pub const fn intrinsic(name: &'static str, which: Intrinsic) -> Member {
        Member::new(name, MemberValue::Intrinsic(which))
    }

    /// A constructor's `prototype`.
    pub const fn prototype(which: Intrinsic) -> Member {
        Member::intrinsic("prototype", which).attributes(Attributes::FROZEN)
    }

    pub const fn constant(name: &'static str, number: f64) -> Member {
        Member::new(name, MemberValue::Number(number)).attributes(Attributes::FROZEN)
    }

    pub const fn string_tag(tag: &'static str) -> Member {
        Member::new("", MemberValue::Text(tag)).symbol(Name::SymbolToStringTag).attributes(Attributes::CONFIGURABLE)
    }

    /// `get [Symbol.species]`, which returns `this`.
    pub const fn species() -> Member {
        Member::getter("get [Symbol.species]", |_, args| Ok(args.this)).symbol(Name::SymbolSpecies)
    }

    /// Puts the member under a well-known symbol. Its name, such as `[Symbol.iterator]`, is then only the function's.
    pub const fn symbol(self, symbol: Name) -> Member {
        Member { symbol: Some(symbol), ..self }
    }

    /// What a call of a builtin in Rust costs on the virtual clock, if more than the simplest one's.
    pub const fn costs(self, cost: Cost) -> Member {
        let MemberValue::Native(native) = self.value else { panic!("it is no method in Rust") };
        Member { value: MemberValue::Native(native.costs(cost)), ..self }
    }

    pub const fn attributes(self, attributes: Attributes) -> Member {
        Member { attributes, ..self }
    }

    fn key(&self, vm: &Vm) -> PropertyKey {
        self.symbol.map_or_else(|| vm.key(self.name), |symbol| vm.name(symbol))
    }

    fn make(&'static self, vm: &Vm) -> Value {
        let function = |native: &'static Native| {
            let data = vm.realm().native_data(vm, native);
            Function::allocate(vm, Space::Old, vm.common_shape(CommonShape::Function), data, vm.empty_array().into())
                .into()
        };
        match &self.value {
            MemberValue::Native(native) => function(native),
            MemberValue::Script(builtin) => {
                let origin = Origin::Builtin(builtin);
                let name = vm.intern(builtin.name);
                let source = SourceFunction {
                    origin,
                    kind: FunctionKind::Method,
                    name,
                    length: builtin.length.into(),
                    size_hint: 0,
                };
                Function::closure(vm, FunctionData::interpreted(vm, source), Value::UNDEFINED).into()
            }
            MemberValue::Accessor(get, set) => {
                let [get, set] = [get, set].map(|native| native.as_ref().map_or(Value::UNDEFINED, function));
                Accessor::new(vm, get, set).into()
            }
            MemberValue::Intrinsic(which) => vm.intrinsic(*which).into(),
            MemberValue::Alias(holder, name) => vm.realm().original(vm, *holder, name),
            MemberValue::Number(number) => Value::number(*number),
            MemberValue::Text(text) => vm.intern(text).into(),
            MemberValue::Computed(compute) => compute(vm),
        }
    }

    /// The row's address, disguised as an immediate so that the collector leaves it alone.
    fn to_word(&'static self) -> Value {
        // SAFETY: bit 1 makes it no pointer, and only `make_property` reads it.
        unsafe { Value::from_bits(std::ptr::from_ref(self) as u64 | 2) }
    }
}

pub(crate) fn make_property(vm: &Vm, row: Value) -> Value {
    // SAFETY: an unmade property holds the word of a static row.
    vm.realm().member(vm, unsafe { &*((row.bits() & !2) as *const Member) })
}

impl Object {
    /// Gives an object properties that are made, in the current realm, when they are first used.
    pub fn define_members(&self, vm: &Vm, members: &'static [Member]) {
        let table = self.make_dictionary(vm);
        self.shape(vm).realm.set(Some(vm.realm()));
        self.shape(vm).remember();
        for member in members {
            let key = member.key(vm);
            let attributes = member.attributes | Attributes::UNMADE | Attributes::PRISTINE;
            self.unwatch_property(vm, key, "was defined");
            match table.find(key) {
                Some(entry) => table.update(entry, member.to_word(), attributes),
                None => _ = table.insert(vm, key, member.to_word(), attributes),
            }
        }
    }
}

impl Library {
    /// The builtin object that has this function among its members, or that is this function.
    pub(crate) fn holder_of(&self, origin: &Origin) -> Option<Intrinsic> {
        let row = match *origin {
            Origin::Native(native) => std::ptr::from_ref(native).addr(),
            Origin::Builtin(builtin) => std::ptr::from_ref(builtin).addr(),
            Origin::Source { .. } => return None,
        };
        let lies_in = |start: usize, size: usize| row.wrapping_sub(start) < size;
        let is_among = |members: &[Member]| lies_in(members.as_ptr().addr(), size_of_val(members));
        let holds = |spec: &&IntrinsicSpec| {
            is_among(spec.members) || lies_in(std::ptr::from_ref(*spec).addr(), size_of::<IntrinsicSpec>())
        };
        let mut additions = self.extensions.iter().flat_map(|extension| extension.additions);
        let holder = self.specs().find(holds).map(|spec| spec.id);
        holder.or_else(|| additions.find(|(_, members)| is_among(members)).map(|&(holder, _)| holder))
    }

    fn specs(&self) -> impl Iterator<Item = &'static IntrinsicSpec> {
        let extended = self.extensions.iter().flat_map(|extension| extension.families);
        self.families.iter().chain(extended).copied().flatten()
    }

    /// Gives a new intrinsic its own members, and those that the extensions add.
    fn furnish(&self, vm: &Vm, object: Gc<Object>, spec: &'static IntrinsicSpec) {
        object.define_members(vm, spec.members);
        for extension in self.extensions.iter().filter(|extension| (extension.is_enabled)(&vm.flags)) {
            for (_, members) in extension.additions.iter().filter(|(holder, _)| *holder == spec.id) {
                object.define_members(vm, members);
            }
        }
    }

    fn spec(&self, which: Intrinsic) -> Option<&'static IntrinsicSpec> {
        self.specs().find(|spec| spec.id == which)
    }
}

impl Realm {
    #[cold]
    pub(super) fn make_intrinsic(&self, vm: &Vm, which: Intrinsic) -> Gc<Object> {
        let spec = vm.library.spec(which).unwrap_or_else(|| panic!("the library has no row for {which:?}"));
        vm.in_realm(self.gc(), || {
            let object = match &spec.base {
                Base::Object(prototype) => {
                    let prototype = prototype.map(|prototype| self.intrinsic(vm, prototype));
                    Object::allocate(vm, Space::Old, Shape::root(vm, prototype, Layout::ordinary(0)), &[])
                }
                Base::Function(native, prototype) => {
                    let prototype = self.intrinsic(vm, *prototype);
                    let layout = Layout::of(crate::Kind::Function);
                    let shape = Shape::new_root(vm, Some(prototype), layout, ShapeFlags::BARE_FUNCTION);
                    Function::allocate(vm, Space::Old, shape, self.native_data(vm, native), vm.empty_array().into())
                        .object()
                }
                Base::Custom(create) => create(vm),
            };
            self.intrinsics[which as usize].set(self, Some(object));
            vm.library.furnish(vm, object, spec);
            object
        })
    }

    /// A new realm whose global object has these internal methods.
    pub fn with_exotic_global(vm: &Vm, exotic: &'static dyn Exotic) -> Gc<Realm> {
        let realm = Realm::new(vm);
        let spec = vm.library.spec(Intrinsic::Global).expect("the library has a global object");
        vm.in_realm(realm, || {
            let layout = Layout { exotic: Some(exotic), ..Layout::ordinary(0) };
            let shape = Shape::root(vm, Some(vm.intrinsic(Intrinsic::ObjectPrototype)), layout);
            let global = Object::allocate(vm, Space::Old, shape, &[]);
            realm.intrinsics[Intrinsic::Global as usize].set(&*realm, Some(global));
            vm.library.furnish(vm, global, spec);
        });
        realm
    }

    /// The one value of `member` in this realm.
    fn member(&self, vm: &Vm, member: &'static Member) -> Value {
        let known = self.members.borrow().get(&std::ptr::from_ref(member)).map(crate::Field::get);
        known.unwrap_or_else(|| {
            let value = vm.in_realm(self.gc(), || member.make(vm));
            self.members.borrow_mut().insert(member, crate::Field::new(value));
            self.remember();
            value
        })
    }

    /// What the member `name` of `holder` was when the realm began, whatever the program has done since.
    pub fn original(&self, vm: &Vm, holder: Intrinsic, name: &str) -> Value {
        let member = vm.library.spec(holder).and_then(|spec| spec.members.iter().find(|member| member.name == name));
        self.member(vm, member.unwrap_or_else(|| panic!("{holder:?} has no member {name}")))
    }

    /// The value of `%name`.
    pub fn named_intrinsic(&self, vm: &Vm, name: &str) -> Option<Value> {
        let member = vm.library.named.iter().copied().flatten().find(|member| member.name == name)?;
        Some(self.member(vm, member))
    }
}

impl Vm {
    /// The error for a name that no scope has. A global that the build lacks is not there at all, so that programs which
    /// look for it take their other way.
    pub fn not_defined(&self, key: PropertyKey) -> Throw {
        match self.library.absent_globals.iter().find(|(name, _)| self.key(name) == key) {
            Some((_, feature)) => self.reference_error(format_args!(
                "{key} is not defined: this upshift was built without the Cargo feature `{feature}`"
            )),
            None => self.reference_error(format_args!("{key} is not defined")),
        }
    }
}
