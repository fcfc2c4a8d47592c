//! Tables and globals, which belong to one store and may be imported into others.
//!
//! One that no instance has yet moves to the store that imports it. Any other gets a *mirror* there: a copy that is
//! filled when that store is entered, and written back when it is left. `link` avoids mirrors where it can.

use super::{Slot, Store, StoreCell};
use crate::errors::allocated;
use crate::values;
use std::cell::{Cell, RefCell};
use upshift_vm::{Field, Gc, Instance, JsResult, Vm, trace_fields};
use wasmtime::{Extern, Global, Ref, Table, Val, ValType};

/// The internal slots of a `WebAssembly.Table` or a `WebAssembly.Global`.
pub struct Stateful {
    pub home: Field<StoreCell>,
    native: RefCell<Extern>,
    /// Whether an instance has it.
    pub is_linked: Cell<bool>,
}
trace_fields!(Stateful { home } untraced { native, is_linked });

impl Stateful {
    pub fn new(home: &Store, native: Extern, is_linked: bool) -> Stateful {
        Stateful { home: Field::new(home.cell()), native: native.into(), is_linked: is_linked.into() }
    }

    pub fn native(&self) -> Extern {
        self.native.borrow().clone()
    }
}

#[derive(Clone)]
pub(super) struct Mirror {
    original: Slot,
    copy: Extern,
}

impl Store {
    /// What this store's instances import for `object`.
    pub fn adopt(&self, vm: &Vm, object: Gc<Instance<Stateful>>) -> JsResult<Extern> {
        let home = object.home.get();
        if home == self.cell() {
            object.is_linked.set(true);
            return Ok(object.native());
        }
        if let Some(mirror) = self.mirrors.borrow().iter().find(|mirror| self.value(mirror.original) == object.into()) {
            return Ok(mirror.copy.clone());
        }
        let passage = Passage { vm, from: &home, to: self };
        let copy = passage.scope(|| passage.duplicate(&object.native()))?;
        if object.is_linked.replace(true) {
            let original = self.keep(vm, object.into());
            self.mirrors.borrow_mut().push(Mirror { original, copy: copy.clone() });
            self.has_mirrors.set(true);
        } else {
            object.home.set(&*object, self.cell());
            object.native.replace(copy.clone());
        }
        Ok(copy)
    }

    #[cold]
    pub(super) fn fill_mirrors(&self, vm: &Vm) -> JsResult<()> {
        self.mirrors.borrow().iter().try_for_each(|mirror| {
            let original = self.instance_at::<Stateful>(mirror.original);
            Passage { vm, from: &original.home.get(), to: self }.copy(&original.native(), &mirror.copy)
        })
    }

    #[cold]
    pub(super) fn write_mirrors_back(&self, vm: &Vm) -> JsResult<()> {
        self.mirrors.borrow().iter().try_for_each(|mirror| {
            let original = self.instance_at::<Stateful>(mirror.original);
            Passage { vm, from: self, to: &original.home.get() }.copy(&mirror.copy, &original.native())
        })
    }
}

struct Passage<'a> {
    vm: &'a Vm,
    from: &'a Store,
    to: &'a Store,
}

impl Passage<'_> {
    fn scope<T>(&self, body: impl FnOnce() -> T) -> T {
        self.from.scope(|| self.to.scope(body))
    }

    fn carry(&self, value: Val, ty: &ValType) -> JsResult<Val> {
        if values::is_portable(value) {
            return Ok(value);
        }
        values::to_wasm(self.vm, self.to, values::to_js(self.vm, self.from, value)?, ty)
    }

    fn element(&self, table: Table, index: u64) -> JsResult<Ref> {
        let ty = table.ty(self.from.native()).element().clone();
        let Some(element) = table.get(self.from.native(), index).filter(Ref::is_non_null) else {
            return Ok(Ref::null(ty.heap_type()));
        };
        Ok(self.carry(element.into(), &ty.into())?.ref_().expect("it has a reference type"))
    }

    fn duplicate(&self, original: &Extern) -> JsResult<Extern> {
        let copy = match *original {
            Extern::Table(table) => {
                Table::new(self.to.native(), table.ty(self.from.native()), self.element(table, 0)?).map(Extern::from)
            }
            Extern::Global(global) => {
                let ty = global.ty(self.from.native());
                let value = self.carry(global.get(self.from.native()), ty.content())?;
                Global::new(self.to.native(), ty, value).map(Extern::from)
            }
            _ => unreachable!("only tables and globals are stateful"),
        };
        let copy = allocated(self.vm, copy)?;
        self.copy(original, &copy)?;
        Ok(copy)
    }

    fn copy(&self, source: &Extern, target: &Extern) -> JsResult<()> {
        self.scope(|| match (source, target) {
            (&Extern::Table(source), &Extern::Table(target)) => self.copy_table(source, target),
            (&Extern::Global(source), &Extern::Global(target)) => self.copy_global(source, target),
            _ => unreachable!("a copy is of its original's kind"),
        })
    }

    fn copy_table(&self, source: Table, target: Table) -> JsResult<()> {
        let length = source.size(self.from.native());
        let added = length.saturating_sub(target.size(self.to.native()));
        if added > 0 {
            let filler = self.element(source, length - 1)?;
            allocated(self.vm, target.grow(self.to.native(), added, filler))?;
        }
        (0..length).try_for_each(|index| {
            let element = self.element(source, index)?;
            allocated(self.vm, target.set(self.to.native(), index, element))
        })
    }

    fn copy_global(&self, source: Global, target: Global) -> JsResult<()> {
        let ty = source.ty(self.from.native());
        if ty.mutability().is_const() {
            return Ok(());
        }
        let value = self.carry(source.get(self.from.native()), ty.content())?;
        allocated(self.vm, target.set(self.to.native(), value))
    }
}
