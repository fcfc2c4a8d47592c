//! A queue of values for the engine's state. It is linked through the heap, so a scavenge visits only its new entries.

use upshift_vm::{Field, Gc, Value, ValueArray, Vm, trace_fields};

const VALUE: usize = 0;
const NEXT: usize = 1;

#[derive(Default)]
pub struct Queue {
    first: Field<Option<Gc<ValueArray>>>,
    last: Field<Option<Gc<ValueArray>>>,
}
trace_fields!(Queue { first, last });

impl Queue {
    pub fn is_empty(&self) -> bool {
        self.first.get().is_none()
    }

    pub fn push(&self, vm: &Vm, value: Value) {
        let link = ValueArray::from_slice(vm, &[value, Value::UNDEFINED]);
        match self.last.get() {
            Some(last) => last.set(NEXT, link.into()),
            None => self.first.init(Some(link)),
        }
        self.last.init(Some(link));
    }

    pub fn pop(&self) -> Option<Value> {
        let link = self.first.get()?;
        self.first.init(link.get(NEXT).cast());
        if self.is_empty() {
            self.last.init(None);
        }
        // A dead link in old space would otherwise keep all the later ones alive.
        link.set(NEXT, Value::UNDEFINED);
        Some(link.get(VALUE))
    }
}
