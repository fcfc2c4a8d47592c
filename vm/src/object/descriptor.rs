//! Properties as they are stored, and property descriptors.

use crate::heap::{Field, Gc, Header, Kind, Space, blank_header, heap_cell};
use crate::{CommonShape, JsResult, Name, Object, Value, Vm};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Attributes: u8 {
        const WRITABLE = 1;
        const ENUMERABLE = 2;
        const CONFIGURABLE = 4;
        /// The value is an [`Accessor`].
        const ACCESSOR = 8;

        // Only a dictionary's entries have the rest, and they never show in a `Property`.
        /// The value is in a `PropertyCell`.
        const IN_CELL = 16;
        /// There is no such property; the entry's cell watches for one being added.
        const ABSENT = 32;
        /// The value is a row of a static table, from which the real one is made on first use.
        const UNMADE = 64;
        /// A builtin's property that is as the realm began with it.
        const PRISTINE = 128;
    }
}

impl Attributes {
    /// Those of an assigned property.
    pub const DEFAULT: Attributes = Attributes::METHOD.union(Attributes::ENUMERABLE);
    /// Those of a builtin's or a class's method.
    pub const METHOD: Attributes = Attributes::WRITABLE.union(Attributes::CONFIGURABLE);
    pub const FROZEN: Attributes = Attributes::empty();
    pub(crate) const VISIBLE: Attributes = Attributes::DEFAULT.union(Attributes::ACCESSOR);
}

/// A getter and a setter, each a function or `undefined`. It is replaced, never changed.
#[repr(C)]
pub struct Accessor {
    header: Header,
    getter: Field,
    setter: Field,
}
heap_cell!(Accessor);

impl Accessor {
    pub const GETTER_OFFSET: usize = std::mem::offset_of!(Accessor, getter);

    pub const SETTER_OFFSET: usize = std::mem::offset_of!(Accessor, setter);

    pub fn new(vm: &Vm, getter: Value, setter: Value) -> Gc<Accessor> {
        let accessor = Accessor { header: blank_header(), getter: Field::new(getter), setter: Field::new(setter) };
        vm.allocate(Space::Young, Kind::Accessor, 0, 0, accessor)
    }

    pub fn getter(&self) -> Value {
        self.getter.get()
    }

    pub fn setter(&self) -> Value {
        self.setter.get()
    }
}

/// A property that exists: a complete descriptor.
#[derive(Clone, Copy)]
pub struct Property {
    pub value: Value,
    pub attributes: Attributes,
}

impl Property {
    #[inline(always)]
    pub fn new(value: impl Into<Value>, attributes: Attributes) -> Property {
        Property { value: value.into(), attributes }
    }

    #[inline(always)]
    pub fn accessor(self) -> Option<Gc<Accessor>> {
        if self.attributes.contains(Attributes::ACCESSOR) { self.value.cast() } else { None }
    }

    #[inline(always)]
    pub fn is_writable(self) -> bool {
        self.attributes.contains(Attributes::WRITABLE)
    }

    #[inline(always)]
    pub fn is_enumerable(self) -> bool {
        self.attributes.contains(Attributes::ENUMERABLE)
    }

    #[inline(always)]
    pub fn is_configurable(self) -> bool {
        self.attributes.contains(Attributes::CONFIGURABLE)
    }

    /// Its value, or what its getter gives for `receiver`.
    #[inline]
    pub fn read(self, vm: &Vm, receiver: Value) -> JsResult {
        match self.accessor().map(|accessor| accessor.getter()) {
            None => Ok(self.value),
            Some(Value::UNDEFINED) => Ok(Value::UNDEFINED),
            Some(getter) => vm.call(getter, receiver, &[]),
        }
    }
}

/// 6.2.6 The Property Descriptor Specification Type
#[derive(Clone, Copy, Default)]
pub struct Descriptor {
    pub value: Option<Value>,
    pub get: Option<Value>,
    pub set: Option<Value>,
    pub writable: Option<bool>,
    pub enumerable: Option<bool>,
    pub configurable: Option<bool>,
}

impl From<Property> for Descriptor {
    fn from(property: Property) -> Descriptor {
        let accessor = property.accessor();
        Descriptor {
            value: accessor.is_none().then_some(property.value),
            writable: accessor.is_none().then_some(property.is_writable()),
            get: accessor.map(|accessor| accessor.getter()),
            set: accessor.map(|accessor| accessor.setter()),
            enumerable: Some(property.is_enumerable()),
            configurable: Some(property.is_configurable()),
        }
    }
}

impl Descriptor {
    pub fn data(value: impl Into<Value>, attributes: Attributes) -> Descriptor {
        Property::new(value, attributes).into()
    }

    pub fn only_value(value: Value) -> Descriptor {
        Descriptor { value: Some(value), ..Descriptor::default() }
    }

    pub fn is_accessor(&self) -> bool {
        self.get.is_some() || self.set.is_some()
    }

    pub fn is_data(&self) -> bool {
        self.value.is_some() || self.writable.is_some()
    }

    /// The checks of 10.1.6.3 ValidateAndApplyPropertyDescriptor.
    pub fn is_compatible(&self, vm: &Vm, extensible: bool, current: Option<Property>) -> bool {
        let Some(current) = current else { return extensible };
        if current.is_configurable() {
            return true;
        }
        let keeps = |new: Option<Value>, old: Value| new.is_none_or(|new| new.same_value(vm, old));
        self.configurable != Some(true)
            && self.enumerable.is_none_or(|enumerable| enumerable == current.is_enumerable())
            && match current.accessor() {
                Some(old) => !self.is_data() && keeps(self.get, old.getter()) && keeps(self.set, old.setter()),
                None if self.is_accessor() => false,
                None => current.is_writable() || self.writable != Some(true) && keeps(self.value, current.value),
            }
    }

    /// The property that results from applying this to `current`. With none, 6.2.6.6 CompletePropertyDescriptor.
    pub fn applied_to(&self, vm: &Vm, current: Option<Property>) -> Property {
        let old = current.map(Descriptor::from).unwrap_or_default();
        let mut attributes = Attributes::empty();
        attributes.set(Attributes::ENUMERABLE, self.enumerable.or(old.enumerable) == Some(true));
        attributes.set(Attributes::CONFIGURABLE, self.configurable.or(old.configurable) == Some(true));
        if self.is_accessor() || old.is_accessor() && !self.is_data() {
            let getter = self.get.or(old.get).unwrap_or_default();
            let setter = self.set.or(old.set).unwrap_or_default();
            return Property::new(Accessor::new(vm, getter, setter), attributes | Attributes::ACCESSOR);
        }
        attributes.set(Attributes::WRITABLE, self.writable.or(old.writable) == Some(true));
        Property::new(self.value.or(old.value).unwrap_or_default(), attributes)
    }

    /// 6.2.6.4 FromPropertyDescriptor
    pub fn to_object(&self, vm: &Vm) -> Gc<Object> {
        if let Descriptor {
            value: Some(value),
            writable: Some(writable),
            enumerable: Some(enumerable),
            configurable: Some(configurable),
            ..
        } = *self
        {
            let fields = [value, writable.into(), enumerable.into(), configurable.into()];
            return Object::with_shape(vm, vm.common_shape(CommonShape::DataDescriptor), &fields);
        }
        let object = Object::new(vm);
        let fields = [
            (Name::value, self.value),
            (Name::writable, self.writable.map(Value::boolean)),
            (Name::get, self.get),
            (Name::set, self.set),
            (Name::enumerable, self.enumerable.map(Value::boolean)),
            (Name::configurable, self.configurable.map(Value::boolean)),
        ];
        for (name, value) in fields {
            if let Some(value) = value {
                object.put(vm, vm.name(name), value, Attributes::DEFAULT);
            }
        }
        object
    }

    /// 6.2.6.5 ToPropertyDescriptor
    pub fn from_value(vm: &Vm, value: Value) -> JsResult<Descriptor> {
        let Some(object) = value.as_object() else {
            return Err(vm.type_error(format_args!("Property description must be an object: {value:?}")));
        };
        let field = |name: Name| -> JsResult<Option<Value>> {
            let key = vm.name(name);
            vm.megamorphic.has_property(vm, object, key)?.then(|| value.get_cached(vm, key)).transpose()
        };
        let function = |name: Name, role: &str| match field(name)? {
            Some(value) if !value.is_callable() && !value.is_undefined() => {
                Err(vm.type_error(format_args!("{role} must be a function: {value:?}")))
            }
            value => Ok(value),
        };
        let descriptor = Descriptor {
            enumerable: field(Name::enumerable)?.map(Value::to_boolean),
            configurable: field(Name::configurable)?.map(Value::to_boolean),
            value: field(Name::value)?,
            writable: field(Name::writable)?.map(Value::to_boolean),
            get: function(Name::get, "Getter")?,
            set: function(Name::set, "Setter")?,
        };
        if descriptor.is_accessor() && descriptor.is_data() {
            return Err(vm.type_error(
                "Invalid property descriptor. Cannot both specify accessors and a value or writable attribute",
            ));
        }
        Ok(descriptor)
    }
}
