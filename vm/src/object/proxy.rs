//! The slots of proxies. Their internal methods are in `builtins`.

use super::Object;
use crate::heap::{Field, Gc, HeapCell, Kind, ValueArray};
use crate::{Function, JsResult, Value, Vm};

/// The data of a proxy that is not callable: the array that a callable one has as its captures.
pub struct ProxySlots(pub Field<Gc<ValueArray>>);
crate::trace_fields!(ProxySlots { 0 });

impl Object {
    /// \[\[ProxyTarget]] and \[\[ProxyHandler]], if this is a proxy. Both are `null` once it is revoked.
    #[inline]
    pub fn proxy_slots(&self) -> Option<Gc<ValueArray>> {
        match self.kind() {
            Kind::Proxy => Some(self.instance::<ProxySlots>()?.0.get()),
            Kind::CallableProxy => self.gc().cast::<Function>()?.context().cast(),
            _ => None,
        }
    }
}

impl Value {
    /// 7.2.2 IsArray, which looks through proxies.
    #[inline]
    pub fn is_array(self, vm: &Vm) -> JsResult<bool> {
        let mut value = self;
        while let Some(slots) = value.as_object().and_then(|object| object.proxy_slots()) {
            value = slots.get(0);
            if value.is_null() {
                return Err(vm.type_error("Cannot perform 'IsArray' on a proxy that has been revoked"));
            }
        }
        Ok(value.as_array().is_some())
    }
}
