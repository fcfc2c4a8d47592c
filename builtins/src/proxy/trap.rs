//! Finding and calling a handler's traps.

use std::fmt::Display;
use upshift_vm::events::Work;
use upshift_vm::{Function, Gc, JsResult, Name, Object, PropertyKey, Throw, Value, Vm};

pub(super) struct Trap<'a> {
    vm: &'a Vm,
    name: Name,
    handler: Value,
    function: Gc<Function>,
}

impl Trap<'_> {
    /// The first steps of every internal method: the target, and the trap if the handler has it.
    #[inline(always)]
    pub fn find(vm: &Vm, proxy: Gc<Object>, name: Name) -> JsResult<(Gc<Object>, Option<Trap<'_>>)> {
        let slots = proxy.proxy_slots().expect("only proxies have these methods");
        let (Some(target), handler) = (slots.get(0).as_object(), slots.get(1)) else {
            return Err(vm.type_error(format_args!("Cannot perform '{name:?}' on a proxy that has been revoked")));
        };
        vm.charge(Work::BuiltinStep, 8);
        let function = handler.get_method(vm, vm.name(name))?.and_then(Value::as_function);
        Ok((target, function.map(|function| Trap { vm, name, handler, function })))
    }

    #[inline]
    pub fn call(&self, arguments: &[Value]) -> JsResult {
        self.function.call(self.vm, self.handler, arguments)
    }

    /// The error for a result that breaks an invariant.
    #[cold]
    pub fn violation(&self, complaint: impl Display) -> Throw {
        self.vm.type_error(format_args!("'{:?}' on proxy: trap {complaint}", self.name))
    }

    #[inline]
    pub fn require(&self, invariant: bool, complaint: &str) -> JsResult<()> {
        if invariant { Ok(()) } else { Err(self.violation(complaint)) }
    }

    /// Like `require`, for an invariant about one property.
    #[inline]
    pub fn require_of(&self, key: PropertyKey, invariant: bool, complaint: &str) -> JsResult<()> {
        if invariant { Ok(()) } else { Err(self.violation(format_args!("{complaint} (property '{key}')"))) }
    }
}
