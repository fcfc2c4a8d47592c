//! The one JavaScript object that stands for a struct, an array or an exception.
//!
//! The table is keyed by address, and wasmtime's collector moves objects without telling. So an unrooted `externref`,
//! the canary, is left in its heap: when that has been dropped, the keys are worked out again.

use super::{OnOneThread, Store};
use crate::errors::allocated;
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use upshift_vm::{Collection, Field, HeapCell, JsResult, Trace, Tracer, Value, Vm};
use wasmtime::{AnyRef, ExnRef, ExternRef, OwnedRooted, Rooted};

#[derive(Clone, Copy)]
pub enum Wrapped {
    Object(Rooted<AnyRef>),
    Exception(Rooted<ExnRef>),
}

enum Root {
    Object(OwnedRooted<AnyRef>),
    Exception(OwnedRooted<ExnRef>),
}

impl From<Rooted<AnyRef>> for Wrapped {
    fn from(object: Rooted<AnyRef>) -> Wrapped {
        Wrapped::Object(object)
    }
}

impl From<Rooted<ExnRef>> for Wrapped {
    fn from(exception: Rooted<ExnRef>) -> Wrapped {
        Wrapped::Exception(exception)
    }
}

impl Wrapped {
    fn address(self, store: &Store) -> wasmtime::Result<u32> {
        match self {
            Wrapped::Object(object) => object.to_raw(store.native()),
            Wrapped::Exception(exception) => exception.to_raw(store.native()),
        }
    }

    fn root(self, store: &Store) -> wasmtime::Result<Root> {
        Ok(match self {
            Wrapped::Object(object) => Root::Object(object.to_owned_rooted(store.native())?),
            Wrapped::Exception(exception) => Root::Exception(exception.to_owned_rooted(store.native())?),
        })
    }
}

impl Root {
    fn get(&self, store: &Store) -> Wrapped {
        match self {
            Root::Object(object) => object.to_rooted(store.native()).into(),
            Root::Exception(exception) => exception.to_rooted(store.native()).into(),
        }
    }
}

struct Entry {
    root: Root,
    /// Weak.
    wrapper: Field<Option<Value>>,
}

#[derive(Default)]
pub(super) struct Wrappers {
    entries: RefCell<Vec<Entry>>,
    by_address: RefCell<FxHashMap<u32, usize>>,
    canary_lives: Rc<Cell<bool>>,
    /// The number of entries at which the dead ones are removed.
    limit: Cell<usize>,
    /// The bytes of the arrays that have been wrapped since they were last removed.
    new_bytes: Cell<usize>,
}

impl Trace for Wrappers {
    fn trace(&self, tracer: &mut Tracer) {
        self.entries.borrow().iter().for_each(|entry| tracer.visit_weak(entry.wrapper.raw(), 0));
    }
}

struct Canary(Rc<Cell<bool>>);

impl Drop for Canary {
    fn drop(&mut self) {
        self.0.set(false);
    }
}

impl Store {
    /// Those that have died since JavaScript's last collection count too.
    pub fn has_wrapped_objects(&self) -> bool {
        let entries = self.wrappers.entries.borrow();
        entries.iter().any(|entry| matches!(entry.root, Root::Object(_)) && entry.wrapper.get().is_some())
    }

    /// A wrapper is tiny, so JavaScript's collector must be told what it keeps, and its entry must go soon after it.
    pub fn weigh_wrapper(&self, vm: &Vm, bytes: usize) {
        /// Enough to pay for a look at an entry.
        const BYTES_PER_ENTRY: usize = 1024;
        let wrappers = &self.wrappers;
        vm.heap.add_external_bytes(bytes);
        wrappers.new_bytes.update(|sum| sum + bytes);
        if wrappers.new_bytes.get() > BYTES_PER_ENTRY * wrappers.limit.get() {
            wrappers.limit.set(0);
        }
    }

    pub fn find_wrapper(&self, vm: &Vm, wrapped: impl Into<Wrapped>) -> JsResult<Option<Value>> {
        // A small object may keep large ones, so whenever wasmtime has had to collect, JavaScript does too.
        if !self.wrappers.canary_lives.get() && self.has_wrapped_objects() {
            vm.collect_garbage(Collection::Scavenge);
        }
        let address = allocated(vm, self.key_of(wrapped.into()))?;
        let index = self.wrappers.by_address.borrow().get(&address).copied();
        Ok(index.and_then(|index| self.wrappers.entries.borrow()[index].wrapper.get()))
    }

    pub fn add_wrapper(&self, vm: &Vm, wrapped: impl Into<Wrapped>, wrapper: Value) -> JsResult<()> {
        let wrapped = wrapped.into();
        let address = allocated(vm, self.key_of(wrapped))?;
        let root = allocated(vm, wrapped.root(self))?;
        let mut entries = self.wrappers.entries.borrow_mut();
        self.wrappers.by_address.borrow_mut().insert(address, entries.len());
        entries.push(Entry { root, wrapper: Field::new(Some(wrapper)) });
        self.cell().remember();
        Ok(())
    }

    fn key_of(&self, wrapped: Wrapped) -> wasmtime::Result<u32> {
        let wrappers = &self.wrappers;
        if !wrappers.canary_lives.get() || wrappers.entries.borrow().len() >= wrappers.limit.get() {
            self.scope(|| self.rebuild_wrappers())?;
        }
        wrapped.address(self)
    }

    #[cold]
    fn rebuild_wrappers(&self) -> wasmtime::Result<()> {
        const LEAST_LIMIT: usize = 1024;
        let wrappers = &self.wrappers;
        let mut entries = wrappers.entries.borrow_mut();
        entries.retain(|entry| entry.wrapper.get().is_some());
        wrappers.new_bytes.set(0);
        wrappers.limit.set(LEAST_LIMIT.max(2 * entries.len()));
        if !wrappers.canary_lives.get() {
            // SAFETY: it goes into this store.
            ExternRef::new(self.native(), unsafe { OnOneThread::new(Canary(wrappers.canary_lives.clone())) })?;
            wrappers.canary_lives.set(true);
        }
        let mut by_address = wrappers.by_address.borrow_mut();
        by_address.clear();
        for (index, entry) in entries.iter().enumerate() {
            by_address.insert(entry.root.get(self).address(self)?, index);
        }
        Ok(())
    }
}
