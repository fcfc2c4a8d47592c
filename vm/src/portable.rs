//! Objects of an extension that can be sent to another engine, by a host that knows nothing else of them.

use crate::{JsResult, Value, Vm, trace_fields};
use std::cell::Cell;
use std::sync::Arc;

/// The part of such an object that belongs to no engine.
pub trait Portable: Send + Sync {
    /// A new object for it.
    fn revive(self: Arc<Self>, vm: &Vm) -> JsResult;
}

type Recognizer = fn(Value) -> Option<Arc<dyn Portable>>;

/// Engine state.
#[derive(Default)]
pub struct Portables(Cell<Option<Recognizer>>);
trace_fields!(Portables {} untraced { 0 });

impl Portables {
    /// The extension calls this when it makes such an object.
    pub fn recognize_with(vm: &Vm, recognizer: Recognizer) {
        vm.state::<Portables>().0.set(Some(recognizer));
    }

    pub fn find(vm: &Vm, value: Value) -> Option<Arc<dyn Portable>> {
        vm.state::<Portables>().0.get()?(value)
    }
}
