//! The internal methods of any object, and 7.3 Operations on Objects.

use super::{Attributes, Descriptor, Exotic, Object, Property};
use crate::events::Work;
use crate::heap::{Gc, HeapCell, Kind, List};
use crate::{JsResult, Name, PropertyKey, Throw, Value, Vm};

/// Where a search along the prototype chain ended.
enum Search {
    Found(Gc<Object>, Property),
    Exotic(Gc<Object>, &'static dyn Exotic),
    Missing,
}

impl Object {
    /// The exotic behaviour that applies to `key`, if any.
    #[inline(always)]
    pub fn interceptor(&self, vm: &Vm, key: PropertyKey) -> Option<&'static dyn Exotic> {
        self.shape(vm).exotic.filter(|exotic| !key.is_private() && exotic.intercepts(vm, key))
    }

    /// The object and its prototypes, up to the first proxy.
    #[inline]
    pub(crate) fn chain(&self, vm: &Vm) -> impl Iterator<Item = Gc<Object>> {
        std::iter::successors(Some(self.gc()), |object| object.shape(vm).prototype())
    }

    #[inline(always)]
    fn search(&self, vm: &Vm, key: PropertyKey) -> JsResult<Search> {
        let mut next = Some(self.gc());
        while let Some(object) = next {
            vm.charge(Work::PropertySearch, 1);
            let shape = object.shape(vm);
            let property = if shape.kind == Kind::Object && shape.exotic.is_none() && key.as_index().is_none() {
                object.named_in(vm, shape, key)
            } else if let Some(exotic) = object.interceptor(vm, key) {
                vm.check_stack()?;
                return Ok(Search::Exotic(object, exotic));
            } else {
                object.ordinary_get_own_property(vm, key)
            };
            if let Some(property) = property {
                return Ok(Search::Found(object, property));
            }
            next = shape.prototype();
        }
        Ok(Search::Missing)
    }

    /// Runs an exotic method, which may call one of another object, and so on without end.
    #[inline(always)]
    fn dispatch<T>(
        vm: &Vm,
        exotic: Option<&'static dyn Exotic>,
        special: impl FnOnce(&'static dyn Exotic) -> JsResult<T>,
        ordinary: impl FnOnce() -> JsResult<T>,
    ) -> JsResult<T> {
        match exotic {
            Some(exotic) => vm.check_stack().and_then(|()| special(exotic)),
            None => ordinary(),
        }
    }

    /// \[\[GetPrototypeOf]]
    #[inline]
    pub fn get_prototype(&self, vm: &Vm) -> JsResult<Option<Gc<Object>>> {
        let shape = self.shape(vm);
        Object::dispatch(vm, shape.exotic, |exotic| exotic.get_prototype(vm, self.gc()), || Ok(shape.prototype()))
    }

    /// \[\[SetPrototypeOf]]
    pub fn set_prototype(&self, vm: &Vm, prototype: Option<Gc<Object>>) -> JsResult<bool> {
        let ordinary = || Ok(self.ordinary_set_prototype(vm, prototype));
        Object::dispatch(vm, self.shape(vm).exotic, |exotic| exotic.set_prototype(vm, self.gc(), prototype), ordinary)
    }

    /// \[\[IsExtensible]]
    pub fn is_extensible(&self, vm: &Vm) -> JsResult<bool> {
        let ordinary = || Ok(self.ordinary_is_extensible(vm));
        Object::dispatch(vm, self.shape(vm).exotic, |exotic| exotic.is_extensible(vm, self.gc()), ordinary)
    }

    /// \[\[PreventExtensions]]
    pub fn prevent_extensions(&self, vm: &Vm) -> JsResult<bool> {
        let ordinary = || {
            self.ordinary_prevent_extensions(vm);
            Ok(true)
        };
        Object::dispatch(vm, self.shape(vm).exotic, |exotic| exotic.prevent_extensions(vm, self.gc()), ordinary)
    }

    /// \[\[GetOwnProperty]]
    #[inline]
    pub fn get_own_property(&self, vm: &Vm, key: PropertyKey) -> JsResult<Option<Property>> {
        let ordinary = || Ok(self.ordinary_get_own_property(vm, key));
        Object::dispatch(vm, self.interceptor(vm, key), |exotic| exotic.get_own_property(vm, self.gc(), key), ordinary)
    }

    /// \[\[DefineOwnProperty]]
    pub fn define_own_property(&self, vm: &Vm, key: PropertyKey, descriptor: &Descriptor) -> JsResult<bool> {
        let special = |exotic: &dyn Exotic| exotic.define_own_property(vm, self.gc(), key, descriptor);
        Object::dispatch(vm, self.interceptor(vm, key), special, || {
            self.ordinary_define_own_property(vm, key, descriptor)
        })
    }

    /// \[\[Delete]]
    pub fn delete(&self, vm: &Vm, key: PropertyKey) -> JsResult<bool> {
        let ordinary = || Ok(self.ordinary_delete(vm, key));
        Object::dispatch(vm, self.interceptor(vm, key), |exotic| exotic.delete(vm, self.gc(), key), ordinary)
    }

    /// \[\[OwnPropertyKeys]]
    pub fn own_keys(&self, vm: &Vm) -> JsResult<List<PropertyKey>> {
        let ordinary = || Ok(self.ordinary_own_keys(vm));
        Object::dispatch(vm, self.shape(vm).exotic, |exotic| exotic.own_keys(vm, self.gc()), ordinary)
    }

    /// \[\[HasProperty]]
    pub fn has_property(&self, vm: &Vm, key: PropertyKey) -> JsResult<bool> {
        match self.search(vm, key)? {
            Search::Found(..) => Ok(true),
            Search::Exotic(object, exotic) => exotic.has_property(vm, object, key),
            Search::Missing => Ok(false),
        }
    }

    /// Whether `for…in` visits a key that it has listed. The specification leaves this open, so it is as in V8: any
    /// property will do, but one of a proxy must be enumerable.
    pub(super) fn still_enumerates(&self, vm: &Vm, key: PropertyKey) -> JsResult<bool> {
        let mut next = Some(self.gc());
        for _ in 0..Vm::MAX_PROTOTYPE_STEPS {
            let Some(object) = next else { return Ok(false) };
            next = match object.search(vm, key)? {
                Search::Found(..) => return Ok(true),
                Search::Missing => None,
                Search::Exotic(proxy, _) if proxy.kind().is_proxy() => match proxy.get_own_property(vm, key)? {
                    Some(property) => return Ok(property.is_enumerable()),
                    None => proxy.get_prototype(vm)?,
                },
                Search::Exotic(object, exotic) => return exotic.has_property(vm, object, key),
            };
        }
        Err(vm.stack_overflow())
    }

    /// \[\[Get]]
    pub fn get_for(&self, vm: &Vm, key: PropertyKey, receiver: Value) -> JsResult {
        match self.search(vm, key)? {
            Search::Found(_, property) => match property.accessor().and_then(|_| vm.reflect(property, key, receiver)) {
                Some(value) => Ok(value),
                None => property.read(vm, receiver),
            },
            Search::Exotic(object, exotic) => exotic.get(vm, object, key, receiver),
            Search::Missing => Ok(Value::UNDEFINED),
        }
    }

    /// \[\[Get]], through the megamorphic cache.
    #[inline]
    pub fn get_cached_for(&self, vm: &Vm, key: PropertyKey, receiver: Value) -> JsResult {
        match vm.megamorphic.try_load(self.gc().into(), key.word()) {
            Some(value) => Ok(value),
            None if key.as_index().is_some() => self.get_for(vm, key, receiver),
            None => vm.megamorphic.get_for_builtin(vm, self.gc(), key, receiver),
        }
    }

    /// \[\[Set]]
    pub fn try_set(&self, vm: &Vm, key: PropertyKey, value: Value, receiver: Value) -> JsResult<bool> {
        let own = receiver == self.gc().into();
        match self.search(vm, key)? {
            Search::Exotic(object, exotic) => exotic.set(vm, object, key, value, receiver),
            Search::Found(holder, found) if own && holder == self.gc() && found.is_writable() => {
                self.overwrite(vm, key, found, value)
            }
            Search::Found(_, found) => Object::finish_set(vm, Some(found), key, value, receiver),
            Search::Missing if own => Ok(self.repeat_addition(vm, key, value) || self.try_add(vm, key, value)),
            Search::Missing => Object::finish_set(vm, None, key, value, receiver),
        }
    }

    /// 7.3.2 Get
    #[inline]
    pub fn get(&self, vm: &Vm, key: PropertyKey) -> JsResult {
        self.get_for(vm, key, self.gc().into())
    }

    /// Get, for an index of an array-like object.
    #[inline]
    pub fn get_index(&self, vm: &Vm, index: u64) -> JsResult {
        self.dense_element(index as usize).map_or_else(|| self.get(vm, vm.index_key(index)), Ok)
    }

    /// 7.3.4 Set, which throws where it fails.
    pub fn set(&self, vm: &Vm, key: PropertyKey, value: Value) -> JsResult<()> {
        if key.as_index().is_none() && self.try_assign(vm, key, value) {
            return Ok(());
        }
        Value::from(self.gc()).set(vm, key, value, true)
    }

    /// Set, for an index of an array-like object.
    #[inline]
    pub fn set_index(&self, vm: &Vm, index: u64, value: Value) -> JsResult<()> {
        if self.overwrite_dense_element(index as usize, value) {
            Ok(())
        } else {
            self.set(vm, vm.index_key(index), value)
        }
    }

    /// 7.3.5 CreateDataProperty
    pub fn create_data_property(&self, vm: &Vm, key: PropertyKey, value: Value) -> JsResult<bool> {
        if self.repeat_addition(vm, key, value) {
            return Ok(true);
        }
        if self.interceptor(vm, key).is_none() && self.ordinary_get_own_property(vm, key).is_none() {
            return Ok(self.try_add(vm, key, value));
        }
        self.define_own_property(vm, key, &Descriptor::data(value, Attributes::DEFAULT))
    }

    /// 7.3.6 CreateDataPropertyOrThrow
    pub fn create_data_property_or_throw(&self, vm: &Vm, key: PropertyKey, value: Value) -> JsResult<()> {
        if self.create_data_property(vm, key, value)? { Ok(()) } else { Err(self.definition_error(vm, key)) }
    }

    /// 7.3.8 DefinePropertyOrThrow
    pub fn define_or_throw(&self, vm: &Vm, key: PropertyKey, descriptor: &Descriptor) -> JsResult<()> {
        if self.define_own_property(vm, key, descriptor)? { Ok(()) } else { Err(self.definition_error(vm, key)) }
    }

    #[cold]
    fn definition_error(&self, vm: &Vm, key: PropertyKey) -> Throw {
        if !self.ordinary_is_extensible(vm) && self.ordinary_get_own_property(vm, key).is_none() {
            return vm.type_error(format_args!("Cannot define property {key}, object is not extensible"));
        }
        vm.type_error(format_args!("Cannot redefine property: {key}"))
    }

    /// 7.3.9 DeletePropertyOrThrow
    pub fn delete_or_throw(&self, vm: &Vm, key: PropertyKey) -> JsResult<()> {
        if self.delete(vm, key)? {
            return Ok(());
        }
        Err(vm.type_error(format_args!("Cannot delete property '{key}' of {:?}", Value::from(self.gc()))))
    }

    /// 7.3.12 HasOwnProperty
    #[inline]
    pub fn has_own_property(&self, vm: &Vm, key: PropertyKey) -> JsResult<bool> {
        Ok(self.get_own_property(vm, key)?.is_some())
    }

    /// 7.3.18 LengthOfArrayLike
    #[inline]
    pub fn length(&self, vm: &Vm) -> JsResult<u64> {
        match self.as_array() {
            Some(array) => Ok(array.length().into()),
            None => self.get(vm, vm.name(Name::length))?.to_length(vm),
        }
    }

    /// 7.3.22 SpeciesConstructor
    pub fn species_constructor(&self, vm: &Vm, default: crate::Intrinsic) -> JsResult {
        let species = match Value::from(self.gc()).get_cached(vm, vm.name(Name::constructor))? {
            Value::UNDEFINED => Value::UNDEFINED,
            constructor if constructor.is_object() => constructor.get_cached(vm, vm.name(Name::SymbolSpecies))?,
            _ => return Err(vm.type_error("The .constructor property is not an object")),
        };
        match species {
            _ if species.is_nullish() => Ok(vm.intrinsic(default).into()),
            _ if species.is_constructor() => Ok(species),
            _ => Err(vm.type_error("object.constructor[Symbol.species] is not a constructor")),
        }
    }
}

impl Vm {
    /// Whether a function may answer for `key` with something of its running call.
    #[inline]
    pub(crate) fn is_reflective(&self, key: PropertyKey) -> bool {
        key == self.name(Name::caller) || key == self.name(Name::arguments)
    }

    /// A sloppy function's `caller` or `arguments`, if the search for `key` has found the accessor that restricts them.
    /// The specification gives both one getter, which cannot know which it was asked for.
    #[inline]
    fn reflect(&self, found: Property, key: PropertyKey, receiver: Value) -> Option<Value> {
        let function = receiver.as_function().filter(|_| self.is_reflective(key))?;
        let is_restricted = found.value == function.data().realm.thrower_accessor(self);
        is_restricted.then(|| self.interpreter().reflect(self, function, key))?
    }
}

impl Value {
    /// 7.3.3 GetV
    #[inline]
    pub fn get(self, vm: &Vm, key: PropertyKey) -> JsResult {
        match self.as_object() {
            Some(object) => object.get_for(vm, key, self),
            None => self.get_from_primitive(vm, key),
        }
    }

    fn get_from_primitive(self, vm: &Vm, key: PropertyKey) -> JsResult {
        if let Some(property) = self.as_string().and_then(|string| string.own_property(vm, key)) {
            return Ok(property.value);
        }
        match self.primitive_prototype(vm) {
            Some(prototype) => prototype.get_for(vm, key, self),
            None => Err(vm.type_error(format_args!("Cannot read properties of {self:?} (reading '{key}')"))),
        }
    }

    /// 6.2.5.6 PutValue, for a property reference.
    pub fn set(self, vm: &Vm, key: PropertyKey, value: Value, strict: bool) -> JsResult<()> {
        if self.is_nullish() {
            return Err(vm.type_error(format_args!("Cannot set properties of {self:?} (setting '{key}')")));
        }
        let object = self.to_object(vm)?;
        if object.try_set(vm, key, value, self)? || !strict {
            return Ok(());
        }
        Err(vm.type_error(match object.search(vm, key)? {
            Search::Found(_, found) if found.accessor().is_some() => {
                format!("Cannot set property {key} of {self:?} which has only a getter")
            }
            Search::Found(_, found) if !found.is_writable() => {
                format!("Cannot assign to read only property '{key}' of {} '{self:?}'", self.type_of(vm))
            }
            Search::Exotic(holder, _) if holder.kind().is_proxy() => {
                format!("'set' on proxy: trap returned falsish for property '{key}'")
            }
            _ if !self.is_object() => format!("Cannot create property '{key}' on {} {self:?}", self.type_of(vm)),
            Search::Missing => format!("Cannot add property {key}, object is not extensible"),
            _ => format!("Cannot assign to property '{key}' of {self:?}"),
        }))
    }

    /// GetV through the megamorphic cache, for the keys of protocols. Those are mostly inherited or absent, so that a
    /// search would go far up the prototype chain.
    #[inline]
    pub fn get_cached(self, vm: &Vm, key: PropertyKey) -> JsResult {
        self.as_object().map_or_else(|| self.get(vm, key), |object| object.get_cached_for(vm, key, self))
    }

    /// 7.3.10 GetMethod
    #[inline]
    pub fn get_method(self, vm: &Vm, key: PropertyKey) -> JsResult<Option<Value>> {
        match self.get_cached(vm, key)? {
            method if method.is_nullish() => Ok(None),
            method => Ok(Some(method.expect_function(vm)?.into())),
        }
    }

    /// 7.3.20 Invoke
    pub fn invoke(self, vm: &Vm, key: PropertyKey, arguments: &[Value]) -> JsResult {
        vm.call(self.get(vm, key)?, self, arguments)
    }
}
