//! Caches for global variables: each holds the variable's cell.

use crate::{Attributes, FunctionData, Gc, JsResult, PropertyCell, PropertyKey, Throw, Trace, Tracer, Value, Vm};
use std::cell::Cell;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalAccess {
    Load,
    /// Under `typeof`.
    LoadOrUndefined,
    Store {
        strict: bool,
    },
}

pub struct GlobalSite {
    cell: Cell<Option<Gc<PropertyCell>>>,
    pub key: PropertyKey,
    owner: Gc<FunctionData>,
    pub access: GlobalAccess,
    executed: Cell<bool>,
}

impl Trace for GlobalSite {
    #[inline]
    fn trace(&self, tracer: &mut Tracer) {
        [self.cell.get().map(Gc::cell), self.key.word().as_cell()]
            .into_iter()
            .flatten()
            .for_each(|cell| tracer.visit_old(cell));
    }
}

impl GlobalSite {
    pub fn new(owner: Gc<FunctionData>, key: PropertyKey, access: GlobalAccess) -> GlobalSite {
        GlobalSite { cell: Cell::new(None), key, owner, access, executed: Cell::new(false) }
    }

    pub fn has_run(&self) -> bool {
        self.executed.get()
    }

    /// The variable's cell, while it is an initialized data property, and writable if this site stores.
    #[inline(always)]
    pub fn cell(&self) -> Option<Gc<PropertyCell>> {
        self.cell.get().filter(|cell| !cell.value().is_hole())
    }

    #[inline(always)]
    pub fn try_load(&self) -> Option<Value> {
        self.cell.get()?.value().present()
    }

    #[inline(always)]
    pub fn try_store(&self, value: Value) -> bool {
        let cell = self.cell().filter(|cell| !cell.is_constant() && cell.field_type().admits(value));
        cell.is_some_and(|cell| cell.try_store(value))
    }

    #[inline(never)]
    pub fn load(&self, vm: &Vm) -> JsResult {
        if let Some(value) = self.try_load() {
            return Ok(value);
        }
        self.refresh(vm);
        if let Some(binding) = self.owner.realm.lexicals(vm).ordinary_get_own_property(vm, self.key) {
            return binding.value.present().ok_or_else(|| self.uninitialized(vm));
        }
        let global = self.owner.realm.global(vm);
        if global.has_property(vm, self.key)? {
            global.get(vm, self.key)
        } else if self.access == GlobalAccess::LoadOrUndefined {
            Ok(Value::UNDEFINED)
        } else {
            Err(self.undefined(vm))
        }
    }

    #[inline(never)]
    pub fn store(&self, vm: &Vm, value: Value) -> JsResult<()> {
        if let Some(cell) = self.cell() {
            // A site that runs twice is no initializer.
            cell.overwritten(vm, self.key);
            cell.store(cell.narrow_and_admit(vm, self.key, value));
            return Ok(());
        }
        let lexicals = self.owner.realm.lexicals(vm);
        let global = self.owner.realm.global(vm);
        let strict = self.access == GlobalAccess::Store { strict: true };
        let result = match lexicals.ordinary_get_own_property(vm, self.key) {
            Some(binding) if binding.value.is_hole() => Err(self.uninitialized(vm)),
            Some(binding) if !binding.is_writable() => Err(vm.type_error("Assignment to constant variable.")),
            Some(_) => lexicals.set(vm, self.key, value),
            None if strict && !global.has_property(vm, self.key)? => Err(self.undefined(vm)),
            None => Value::from(global).set(vm, self.key, value, strict),
        };
        self.refresh(vm);
        result
    }

    fn refresh(&self, vm: &Vm) {
        let holders = [self.owner.realm.lexicals(vm), self.owner.realm.global(vm)];
        let found =
            holders.into_iter().find_map(|holder| Some((holder, holder.ordinary_get_own_property(vm, self.key)?)));
        let usable = |attributes: Attributes| match self.access {
            GlobalAccess::Store { .. } => attributes.contains(Attributes::WRITABLE),
            _ => !attributes.contains(Attributes::ACCESSOR),
        };
        let cell = found
            .filter(|(holder, property)| usable(property.attributes) && holder.interceptor(vm, self.key).is_none())
            .map(|(holder, _)| holder.watch_property(vm, self.key).0);
        let before = self.cell.replace(cell);
        let ran = self.executed.replace(true);
        if before != cell || !ran {
            let state =
                |cell: Option<_>| format!("global `{}`{}", self.key, if cell.is_some() { "" } else { ", uncached" });
            self.owner.feedback_changed(vm, || (if ran { state(before) } else { "uninitialized".into() }, state(cell)));
        }
    }

    fn uninitialized(&self, vm: &Vm) -> Throw {
        vm.reference_error(format_args!("Cannot access '{}' before initialization", self.key))
    }

    fn undefined(&self, vm: &Vm) -> Throw {
        vm.not_defined(self.key)
    }
}
