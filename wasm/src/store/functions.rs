//! The one JavaScript function that stands for a function of a store, and the other way round.

use super::{Slot, Store};
use crate::call::{self, Exported};
use crate::compile::Compiled;
use crate::values;
use rustc_hash::FxHashMap;
use std::sync::Arc;
use upshift_vm::{Gc, Record, Value, ValueArray, Vm};
use wasm_encoder::ExportKind;
use wasmtime::Func;

/// The address of wasmtime's record of a function. An instance has a record of its own for each import.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Address(usize);

/// Which function of which instance.
#[derive(Clone, Copy)]
pub struct Origin {
    pub index: u32,
    /// An array of what the instance was given for each imported function.
    pub imports: Slot,
}

#[derive(Default)]
pub(super) struct Functions {
    objects: FxHashMap<Address, Slot>,
    /// By the address of a function of another store, which `objects` keeps alive.
    bridges: FxHashMap<Address, Func>,
    origins: FxHashMap<Address, Origin>,
    instances: Vec<(wasmtime::Instance, Arc<Compiled>, Slot)>,
    /// By their addresses. Even an instantiation that fails may leave functions in a table.
    modules: FxHashMap<*const Compiled, Arc<Compiled>>,
    /// How many instances have their listed functions in `origins`. Most never need to.
    listed: usize,
}

impl Store {
    fn address_of(&self, function: Func) -> Address {
        Address(function.to_raw(self.native()).addr())
    }

    pub fn add_instance(&self, instance: wasmtime::Instance, module: &Arc<Compiled>, imports: Slot) {
        self.functions.borrow_mut().instances.push((instance, module.clone(), imports));
    }

    pub fn keep_module(&self, module: &Arc<Compiled>) {
        self.functions.borrow_mut().modules.insert(Arc::as_ptr(module), module.clone());
    }

    /// For a function whose instantiation failed, so that wasmtime gave no instance to ask.
    fn find_index_by_code(&self, function: Func) -> Option<u32> {
        // SAFETY: wasmtime's record is `repr(C)`. Its second word is the code that WebAssembly calls.
        let code = unsafe { function.to_raw(self.native()).cast::<usize>().add(1).read() };
        self.functions.borrow().modules.values().find_map(|module| {
            let text = module.native.text();
            let offset = code.checked_sub(text.as_ptr().addr()).filter(|&offset| offset < text.len())?;
            module.native.functions().find(|function| function.offset == offset).map(|function| function.index.as_u32())
        })
    }

    fn find_origin(&self, address: Address) -> Option<Origin> {
        let functions = &mut *self.functions.borrow_mut();
        let first = std::mem::replace(&mut functions.listed, functions.instances.len());
        for &(instance, ref module, imports) in &functions.instances[first..] {
            let extras = &module.extras;
            let Some(table) = instance.get_table(self.native(), &extras.hidden_name(ExportKind::Table, extras.table))
            else {
                continue;
            };
            for (place, &index) in (0..).zip(&extras.functions) {
                let function = *table.get(self.native(), place)?.as_func()??;
                functions.origins.insert(self.address_of(function), Origin { index, imports });
            }
        }
        functions.origins.get(&address).copied()
    }

    /// The specification's "a new Exported Function". An export of an instance comes with its origin.
    pub fn function_object(&self, vm: &Vm, function: Func, origin: Option<Origin>) -> Value {
        let address = self.address_of(function);
        if let Some(&slot) = self.functions.borrow().objects.get(&address) {
            return self.value(slot);
        }
        let origin = origin.or_else(|| self.find_origin(address));
        let imported = origin.and_then(|origin| {
            let imports: Gc<ValueArray> = self.value(origin.imports).cast()?;
            imports.values().get(origin.index as usize).copied()
        });
        let object = imported.filter(|&import| Exported::of(import).is_some()).unwrap_or_else(|| {
            let index = origin.map(|origin| origin.index).or_else(|| self.find_index_by_code(function));
            Exported::create(vm, self, function, index, imported)
        });
        let slot = self.keep(vm, object);
        self.functions.borrow_mut().objects.insert(address, slot);
        object
    }

    /// The function itself if it is this store's, and else a bridge to it. `object` is what holds `exported`.
    pub fn native_function(&self, vm: &Vm, object: Value, exported: Gc<Record<Exported>>) -> Func {
        let home = exported.store.get();
        if home == self.cell() {
            return exported.native.get();
        }
        let is_bound = || exported.signature.mentions(values::is_bound_to_store);
        if let Some(callable) = exported.callable.get().filter(|_| !is_bound()) {
            return self.take_over(vm, object, exported, callable);
        }
        let foreign = home.address_of(exported.native.get());
        if let Some(&bridge) = self.functions.borrow().bridges.get(&foreign) {
            return bridge;
        }
        let slot = self.keep(vm, object);
        let bridge = call::import(vm, self, slot, exported.signature.ty.clone());
        let mut functions = self.functions.borrow_mut();
        functions.bridges.insert(foreign, bridge);
        functions.objects.insert(self.address_of(bridge), slot);
        bridge
    }

    /// Moves here a function that only calls JavaScript, so that its instance can die. Emscripten's `addFunction` makes
    /// an instance for each callback. It moves once, before any bridge leads to it.
    fn take_over(&self, vm: &Vm, object: Value, exported: Gc<Record<Exported>>, callable: Value) -> Func {
        let native = call::import(vm, self, self.keep(vm, callable), exported.signature.ty.clone());
        let slot = self.keep(vm, object);
        self.functions.borrow_mut().objects.insert(self.address_of(native), slot);
        exported.store.set(&*exported, self.cell());
        exported.native.set(native);
        exported.callable.init(None);
        native
    }
}
