//! Keyed access: the fast paths for elements, and the feedback that they leave.

use super::{Access, PropertySite, SiteFlags};
use crate::events::Work;
use crate::{Attributes, ElementsKind, Gc, JsResult, Kind, Object, Property, PropertyKey, Value, Vm};

impl PropertySite {
    /// The kinds of the dense arrays whose elements the site has used. A store records the kind before and after.
    pub fn array_kinds(&self) -> impl Iterator<Item = ElementsKind> {
        (0..32).filter(|bit| self.arrays.get() >> bit & 1 != 0).map(ElementsKind::from_bits_retain)
    }

    /// The other kinds: of typed arrays, of plain objects, and `Latin1String` for any string.
    pub fn other_kinds(&self) -> impl Iterator<Item = Kind> {
        // SAFETY: only the bits of kinds are ever set.
        (0..64u8)
            .filter(|bit| self.kinds.get() >> bit & 1 != 0)
            .map(|bit| unsafe { std::mem::transmute::<u8, Kind>(bit) })
    }

    #[inline(always)]
    fn knows_array(&self, kind: ElementsKind) -> bool {
        u64::from(self.arrays.get()).wrapping_shr(kind.bits().into()) & 1 != 0
    }

    #[inline(always)]
    fn knows_kind(&self, kind: Kind) -> bool {
        self.kinds.get().wrapping_shr(kind as u32) & 1 != 0
    }

    /// An element that is there, of a kind of receiver that the site knows.
    #[inline(always)]
    pub fn try_load_element(&self, target: Value, key: Value) -> Option<Value> {
        // A negative index turns into one that is out of bounds.
        let index = key.as_int()? as isize as usize;
        let kind = target.kind()?;
        if let Some(array) = target.as_array() {
            return self.knows_array(array.elements_kind()).then(|| array.object().dense_element(index))?;
        }
        if !self.knows_kind(kind) {
            return None;
        }
        match target.as_typed_array() {
            Some(array) if kind == Kind::Uint32Array && !self.flags().contains(SiteFlags::WIDE_VALUE) => {
                array.load_number(index).filter(|value| value.is_int())
            }
            Some(array) => array.load_number(index),
            None => target.as_object()?.dense_element(index),
        }
    }

    /// Overwrites an element that is there, of a kind of receiver that the site knows and that admits `value`. It
    /// calls nothing.
    #[inline(always)]
    pub fn try_store_element(&self, target: Value, key: Value, value: Value) -> bool {
        let (Some(index), Some(object)) = (key.as_int().map(|index| index as isize as usize), target.as_object())
        else {
            return false;
        };
        if let Some(array) = target.as_array() {
            let kind = array.elements_kind();
            let overwrite = |element| object.try_overwrite_dense_element(index, element);
            return self.knows_array(kind) && kind.stored_form(value).is_some_and(overwrite);
        }
        match target.as_typed_array() {
            _ if !self.knows_kind(object.kind()) => false,
            Some(array) => {
                (value.is_int() || self.flags().contains(SiteFlags::WIDE_VALUE)) && array.try_store_number(index, value)
            }
            None => object.try_overwrite_dense_element(index, value),
        }
    }

    /// Performs the access of a keyed site, and learns from it. `value` is what is stored, or else `target`.
    #[inline(never)]
    pub fn access_keyed(&self, vm: &Vm, target: Value, key: Value, value: Value) -> JsResult {
        vm.charge(Work::PropertySearch, 1);
        let look_up = || {
            let string = key.as_string().filter(|_| self.flags().contains(SiteFlags::STRING_KEY))?;
            Some(PropertyKey::from_string(vm, string)).filter(|name| name.as_index().is_none())
        };
        if self.flags().contains(SiteFlags::MEGAMORPHIC)
            && let Some(name) = PropertyKey::from_name(key).or_else(look_up)
        {
            return vm.megamorphic.access_computed(vm, self.access, target, name, value);
        }
        self.access_any_key(vm, target, key, value)
    }

    #[inline(never)]
    fn access_any_key(&self, vm: &Vm, target: Value, mut key: Value, value: Value) -> JsResult {
        if let Some(string) = key.as_string() {
            let property = PropertyKey::from_string(vm, string);
            if property.word() != key {
                self.learn(vm, SiteFlags::STRING_KEY);
            }
            match property.as_index() {
                Some(index) => key = index.into(),
                None => return self.access_by_key(vm, target, property, value),
            }
        }
        if key.is_number() {
            let result = match self.access {
                Access::Get | Access::Has => self.load_element(vm, target, key),
                _ => self.store_element(vm, target, key, value).then_some(value),
            };
            if let Some(result) = result {
                if !key.is_int() {
                    self.learn(vm, SiteFlags::DOUBLE_KEY);
                }
                return Ok(result);
            }
            if self.access == Access::Get
                && let Some((object, index)) = target.as_object().zip(key.as_index())
                && object.shape(vm).exotic.is_none()
                && let Some(element) = object.element(index)
            {
                self.learn(vm, SiteFlags::SLOW_ELEMENT);
                object.as_array().inspect(|array| array.note_read());
                return element.read(vm, target);
            }
        }
        // These throw before the key is converted.
        if key.is_object() && (target.is_nullish() || self.access == Access::Has && !target.is_object()) {
            self.learn(vm, SiteFlags::SLOW_ELEMENT);
            return self.access.perform(vm, target, vm.key(&key.describe()), value);
        }
        let property = key.to_property_key(vm)?;
        if key.as_symbol().is_none() {
            self.learn(vm, SiteFlags::SLOW_ELEMENT);
            return self.access.perform(vm, target, property, value);
        }

        self.access_by_key(vm, target, property, value)
    }

    #[inline]
    fn load_element(&self, vm: &Vm, target: Value, key: Value) -> Option<Value> {
        let index = key.as_index().map(|index| index as usize);
        let element = if let Some(string) = target.as_string().filter(|_| self.access == Access::Get) {
            let unit = string.char_at(vm, index?);
            if unit.is_none() && !vm.holds(crate::Protector::NoStringElements) {
                return None;
            }
            self.learn_kind(vm, Kind::Latin1String);
            unit.map(|unit| vm.char_string(unit).into())
        } else if let Some(array) = target.as_typed_array() {
            let index = typed_index(key)?;
            let element = array.load_number(index).or_else(|| array.get_if_in_bounds(vm, index));
            let kind = array.object().kind();
            self.learn_kind(vm, kind);
            if kind == Kind::Uint32Array && element.is_some_and(Value::is_double) {
                self.learn(vm, SiteFlags::WIDE_VALUE);
            }
            element
        } else {
            let object = plain_dense(vm, target).or_else(|| restricted(target))?;
            let element = object.dense_element(index?);
            if element.is_none() && !object.inherits_no_elements(vm) {
                return None;
            }
            self.learn_receiver(vm, object);
            element
        };
        if element.is_none() {
            self.learn(vm, SiteFlags::MISSING_ELEMENT);
        }
        Some(if self.access == Access::Has { element.is_some().into() } else { element.unwrap_or_default() })
    }

    #[inline]
    fn store_element(&self, vm: &Vm, target: Value, key: Value, value: Value) -> bool {
        if let Some(array) = target.as_typed_array() {
            let is_plain = if array.element_type.is_bigint() { value.as_bigint().is_some() } else { value.is_number() };
            let usable = self.access != Access::Define && is_plain;
            let Some(index) = typed_index(key).filter(|_| usable) else { return false };
            self.learn_kind(vm, array.object().kind());
            if !value.is_int() {
                self.learn(vm, SiteFlags::WIDE_VALUE);
            }
            if !array.try_store_number(index, value) && !array.store_if_in_bounds(index, value) {
                self.learn(vm, SiteFlags::MISSING_ELEMENT);
            }
            return true;
        }
        let Some(index) = key.as_index() else { return false };
        if let Some(array) = target.as_array() {
            array.unshare(vm);
        }
        if let Some(object) = restricted(target) {
            return self.store_sealed_element(vm, object, index, value);
        }
        let Some(object) = plain_dense(vm, target) else { return false };
        self.learn_receiver(vm, object);
        if !object.overwrite_dense_element(index as usize, value) {
            if !object.ordinary_is_extensible(vm) || self.access != Access::Define && !object.inherits_no_elements(vm) {
                return false;
            }
            self.learn(vm, SiteFlags::MISSING_ELEMENT);
            if object.as_array().is_some_and(|array| index >= array.length()) {
                self.learn(vm, SiteFlags::LENGTHENS);
            }
            object.add_element(vm, index, Property::new(value, Attributes::DEFAULT));
        }
        self.learn_receiver(vm, object);
        true
    }

    fn store_sealed_element(&self, vm: &Vm, object: Gc<Object>, index: u32, value: Value) -> bool {
        let element = object.element(index).filter(|element| element.is_writable() && self.access != Access::Define);
        let Some(element) = element else { return false };
        self.learn_receiver(vm, object);
        object.replace_element(vm, index, Property { value, ..element });
        self.learn_receiver(vm, object);
        true
    }

    /// The element of an array that a `for…of` loop has come to, or the hole at the end.
    #[inline(never)]
    pub fn next_element(&self, vm: &Vm, array: Gc<crate::JsArray>, index: u32) -> JsResult {
        if index < array.length() {
            return self.access_keyed(vm, array.into(), index.into(), array.into());
        }
        self.learn_receiver(vm, array.object());
        Ok(Value::HOLE)
    }

    #[inline]
    fn learn_receiver(&self, vm: &Vm, object: Gc<Object>) {
        match object.as_array().map(|array| array.elements_kind()) {
            Some(kind) if kind.contains(ElementsKind::INDIRECT) => self.learn(vm, SiteFlags::SLOW_ELEMENT),
            Some(kind) if self.knows_array(kind) => {}
            Some(kind) => self.change(vm, || self.arrays.set(self.arrays.get() | 1 << kind.bits())),
            None => self.learn_kind(vm, object.kind()),
        }
    }

    #[inline]
    fn learn_kind(&self, vm: &Vm, kind: Kind) {
        if !self.knows_kind(kind) {
            self.change(vm, || self.kinds.set(self.kinds.get() | 1 << kind as u8));
        }
    }
}

/// A whole number as an index of a typed array. A negative one is out of bounds.
#[inline]
fn typed_index(key: Value) -> Option<usize> {
    Value::number(key.as_number()?).as_int().map(|index| index as isize as usize)
}

/// An object whose elements are all in a dense store. An exotic object keeps none of its own there.
#[inline]
fn plain_dense(vm: &Vm, value: Value) -> Option<Gc<Object>> {
    let plain =
        |object: &Gc<Object>| object.kind() == Kind::Array || object.interceptor(vm, PropertyKey::index(0)).is_none();
    value.as_object().filter(|object| object.dense_elements().is_some()).filter(plain)
}

/// A sealed or a shared array.
#[inline]
fn restricted(value: Value) -> Option<Gc<Object>> {
    value
        .as_array()
        .filter(|array| array.elements_kind().intersects(ElementsKind::RESTRICTED))
        .map(|array| array.object())
}
