//! Plain objects and arrays as results, such as that of `resolvedOptions`.

use crate::options::Word;
use upshift_vm::{Attributes, Gc, JsArray, JsResult, List, Object, PropertyKey, Value, Vm};

pub fn key(vm: &Vm, name: &'static str) -> PropertyKey {
    PropertyKey::from_string(vm, vm.literal(name))
}

/// What can be a property of a result. `None` is left out.
pub trait ToValue {
    fn to_value(self, vm: &Vm) -> Option<Value>;
}

macro_rules! convert_with_into {
    ($($type:ty),*) => {$(
        impl ToValue for $type {
            fn to_value(self, _: &Vm) -> Option<Value> {
                Some(self.into())
            }
        }
    )*};
}
convert_with_into!(Value, bool, i32, u32);

impl ToValue for &str {
    fn to_value(self, vm: &Vm) -> Option<Value> {
        Some(vm.string(self).into())
    }
}

impl ToValue for String {
    fn to_value(self, vm: &Vm) -> Option<Value> {
        self.as_str().to_value(vm)
    }
}

impl<W: Word> ToValue for W {
    fn to_value(self, vm: &Vm) -> Option<Value> {
        Some(vm.literal(self.word()).into())
    }
}

impl<T: ToValue> ToValue for Option<T> {
    fn to_value(self, vm: &Vm) -> Option<Value> {
        self?.to_value(vm)
    }
}

/// An ordinary object that is being filled.
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    vm: &'a Vm,
    object: Gc<Object>,
}

impl<'a> Fields<'a> {
    pub fn new(vm: &'a Vm) -> Fields<'a> {
        Fields { vm, object: Object::new(vm) }
    }

    pub fn put(self, name: &'static str, value: impl ToValue) -> Fields<'a> {
        if let Some(value) = value.to_value(self.vm) {
            self.object.put(self.vm, key(self.vm, name), value, Attributes::DEFAULT);
        }
        self
    }

    pub fn value(self) -> Value {
        self.object.into()
    }

    pub fn finish(self) -> JsResult {
        Ok(self.value())
    }
}

/// CreateArrayFromList
pub fn array(vm: &Vm, items: impl IntoIterator<Item = impl ToValue>) -> Value {
    let values = List::collect(vm, items.into_iter().filter_map(|item| item.to_value(vm)));
    JsArray::from_values(vm, &values).into()
}
