//! Instantiation: which store an instance goes to, and how its imports get there.

use crate::api::{self, Memory, Tag};
use crate::call::{self, Exported};
use crate::compile::{Compiled, Import, Source};
use crate::errors::{self, allocated, link_error};
use crate::mapping::{self, Mapping};
use crate::store::{Origin, Slot, Stateful, Store, StoreCell};
use crate::{atomics, values};
use rustc_hash::FxHashMap;
use std::fmt::Display;
use std::sync::Arc;
use upshift_vm::{
    Attributes, Collection, Field, Gc, Instance, Integrity, JsResult, List, Object, Throw, Trace, Tracer, Value,
    ValueArray, Vm,
};
use wasm_encoder::ExportKind;
use wasmparser::ExternalKind;
use wasmtime::{Extern, ExternType, GlobalType, HeapType, Mutability, Trap, ValType};

fn import_error(vm: &Vm, import: &Import, problem: impl Display) -> Throw {
    link_error(vm, format_args!("WebAssembly.Instance(): Import {:?} {:?}: {problem}", import.module, import.name))
}

/// The specification's "read the imports": a value of the right class for each.
pub fn read_imports(vm: &Vm, module: &Compiled, imports: Option<Gc<Object>>) -> JsResult<Gc<ValueArray>> {
    let values = ValueArray::new(vm, module.imports.len(), Value::UNDEFINED);
    for (index, import) in module.imports.iter().enumerate() {
        let value = match import.source {
            Source::Program => read_import(vm, import, imports)?,
            Source::Builtin(builtin) => builtin.function(vm),
            Source::Constant => vm.string(&import.name).into(),
        };
        values.set(index, value);
    }
    Ok(values)
}

fn read_import(vm: &Vm, import: &Import, imports: Option<Gc<Object>>) -> JsResult {
    let type_error = |problem: &dyn Display| vm.type_error(format_args!("WebAssembly.Instance(): {problem}"));
    let imports = imports.ok_or_else(|| type_error(&"Imports argument must be present and must be an object"))?;
    let Some(namespace) = imports.get(vm, vm.key(&import.module))?.as_object() else {
        return Err(type_error(&format_args!("Import {:?}: module is not an object or function", import.module)));
    };
    let value = namespace.get(vm, vm.key(&import.name))?;
    let (fits, problem) = match &import.ty {
        ExternType::Func(_) => (value.is_callable(), "function import requires a callable"),
        ExternType::Table(_) => (api::as_table(value).is_some(), "table import requires a WebAssembly.Table"),
        ExternType::Memory(_) => {
            (value.as_instance::<Memory>().is_some(), "memory import must be a WebAssembly.Memory object")
        }
        ExternType::Tag(_) => (value.as_instance::<Tag>().is_some(), "tag import requires a WebAssembly.Tag"),
        ExternType::Global(ty) => {
            let is_constant = match ty.content() {
                ValType::I32 | ValType::F32 | ValType::F64 => value.is_number(),
                ValType::I64 => value.as_bigint().is_some(),
                ValType::V128 => false,
                ValType::Ref(_) => true,
            };
            let fits = api::as_global(value).is_some() || (is_constant && ty.mutability().is_const());
            (fits, "global import must be a WebAssembly.Global object, or a value of its type if it is immutable")
        }
    };
    if fits { Ok(value) } else { Err(import_error(vm, import, problem)) }
}

/// Engine state: the last store of a module that can have structs or arrays. It is weak.
#[derive(Default)]
struct LastHeap(Field<Option<StoreCell>>);

impl Trace for LastHeap {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit_weak(self.0.raw(), 0);
    }
}

/// How many instances share a store when they need not.
const CROWD: usize = 256;

/// The last heap, unless it is crowded and JavaScript has none of its objects to give to a new instance.
fn open_heap(vm: &Vm) -> Option<StoreCell> {
    let store = vm.state::<LastHeap>().0.get()?;
    let count = store.instance_count.get();
    if count == 0 || !count.is_multiple_of(CROWD) {
        return Some(store);
    }
    if store.has_wrapped_objects() {
        vm.collect_garbage(Collection::MarkSweep);
    }
    store.has_wrapped_objects().then_some(store)
}

/// Sharing a store makes calls direct and lets objects pass, but each instance then lives as long as all the others.
/// So an instance joins a crowded store only for what cannot well be had from outside it.
fn choose_store(vm: &Vm, module: &Compiled, imports: Gc<ValueArray>) -> JsResult<StoreCell> {
    let heap = if module.has_gc_types { open_heap(vm) } else { None };
    let imports = imports.values();
    let home_of = |object: Gc<Instance<Stateful>>| object.is_linked.get().then(|| object.home.get());
    let tables = imports.iter().filter_map(|&import| home_of(api::as_table(import)?));
    let globals = imports.iter().filter_map(|&import| home_of(api::as_global(import)?));
    let functions = imports.iter().filter_map(|&import| Exported::of(import));
    let bound = functions.clone().filter(|function| function.signature.mentions(values::is_bound_to_store));

    let needed = bound.map(|function| function.store.get()).chain(tables).chain(heap);
    let wanted = globals.chain(functions.map(|function| function.store.get()));
    let found = needed.chain(wanted.filter(|store| store.instance_count.get() < CROWD)).next();
    let store = found.map_or_else(|| Store::create(vm), Ok)?;
    store.instance_count.update(|count| count + 1);
    store.catches.update(|catches| catches || module.extras.catches);
    store.converts_externs.update(|converts| converts || module.extras.converts_externs);
    if module.has_gc_types {
        store.has_gc_types.set(true);
        vm.state::<LastHeap>().0.init(Some(store));
    }
    Ok(store)
}

/// The store for a new table or global of type `ty`. It has one of its own, to die with, unless wasmtime must check
/// that its values are structs or arrays: then it is the one that they are likely from.
pub fn store_for_values(vm: &Vm, ty: &ValType) -> JsResult<StoreCell> {
    let last_heap = &vm.state::<LastHeap>().0;
    if !ty.as_ref().is_some_and(|ty| matches!(ty.heap_type(), HeapType::Eq | HeapType::Struct | HeapType::Array)) {
        return Store::create(vm);
    }
    let store = last_heap.get().map_or_else(|| Store::create(vm), Ok)?;
    last_heap.init(Some(store));
    Ok(store)
}

fn bring(vm: &Vm, store: &Store, import: &Import, value: Value) -> JsResult<Extern> {
    Ok(match &import.ty {
        ExternType::Func(ty) => match Exported::of(value) {
            Some(exported) => store.native_function(vm, value, exported).into(),
            None => call::import(vm, store, store.keep(vm, value), ty.clone()).into(),
        },
        ExternType::Global(ty) if api::as_global(value).is_none() => {
            let value = values::to_wasm(vm, store, value, ty.content()).map_err(|throw| {
                vm.catch(throw);
                import_error(vm, import, format_args!("the value is no {}", ty.content()))
            })?;
            let ty = GlobalType::new(ty.content().clone(), Mutability::Const);
            allocated(vm, wasmtime::Global::new(store.native(), ty, value))?.into()
        }
        ExternType::Global(_) | ExternType::Table(_) => store.adopt(vm, class_checked(value))?,
        ExternType::Memory(_) => Memory::bring(class_checked(value), vm, store)?,
        ExternType::Tag(_) => store.native_tag(vm, class_checked(value))?.into(),
    })
}

fn class_checked<T: 'static>(import: Value) -> Gc<Instance<T>> {
    import.as_instance().expect("its class was checked when it was read")
}

/// Instantiates the core of a module with what [`read_imports`] gave, and gives its exports object.
pub fn instantiate(vm: &Vm, module: &Arc<Compiled>, imports: Gc<ValueArray>) -> JsResult<Gc<Object>> {
    let store = choose_store(vm, module, imports)?;
    store.keep_module(module);
    let externs = module.imports.iter().enumerate().map(|(at, import)| bring(vm, &store, import, imports.get(at)));
    let externs = store.scope(|| externs.collect::<JsResult<Vec<_>>>())?;
    let (native, mappings) = create(vm, &store, module, &externs)?;
    vm.heap.add_external_bytes(module.memory_bytes + mappings.len() * api::MAPPING_WEIGHT);

    let mut linker = Linker::new(vm, &store, module, native, mappings, imports);
    let exports = linker.exports()?;
    linker.fill_hooks()?;
    for &index in &module.extras.initializers {
        let initializer = linker.hidden(ExportKind::Func, index).into_func().expect("it is a function");
        // SAFETY: it has no arguments and no results.
        unsafe { call::call_raw(vm, &store, initializer, &mut []) }?;
    }
    Ok(exports)
}

fn create(
    vm: &Vm,
    store: &Store,
    module: &Compiled,
    imports: &[Extern],
) -> JsResult<(wasmtime::Instance, Vec<Arc<Mapping>>)> {
    store.check_stack(vm)?;
    store.enter(vm)?;
    let attempt = || mapping::record(|| wasmtime::Instance::new(store.native(), &module.native, imports));
    let (mut result, mut record) = attempt();
    if record.was_refused {
        vm.collect_garbage(Collection::MarkSweep);
        (result, record) = attempt();
    }
    store.leave(vm)?;
    let instance = result.map_err(|error| match error.downcast_ref::<Trap>() {
        Some(&trap) => errors::trap(vm, format_args!("WebAssembly.Instance(): {}", errors::describe(trap))),
        None if record.was_refused => vm.range_error("WebAssembly.Instance(): Out of memory for a memory or a table"),
        None => link_error(vm, format_args!("WebAssembly.Instance(): {error:#}")),
    })?;
    Ok((instance, record.made))
}

/// Gives each thing of a new instance its one object.
struct Linker<'a> {
    vm: &'a Vm,
    store: &'a Store,
    module: &'a Compiled,
    native: wasmtime::Instance,
    mappings: Vec<Arc<Mapping>>,
    imported_functions: Slot,
    objects: List,
    /// Where in `objects` a table, a memory or a global is, by its kind and its index.
    places: FxHashMap<(u8, u32), usize>,
}

impl<'a> Linker<'a> {
    fn new(
        vm: &'a Vm,
        store: &'a Store,
        module: &'a Arc<Compiled>,
        native: wasmtime::Instance,
        mappings: Vec<Arc<Mapping>>,
        imports: Gc<ValueArray>,
    ) -> Linker<'a> {
        let of_kind = |kind| {
            let all = module.imports.iter().enumerate();
            all.filter(move |(_, import)| api::kind_of(&import.ty) == kind).map(|(at, _)| imports.get(at))
        };
        let functions = List::collect(vm, of_kind(ExternalKind::Func));
        let imported_functions = store.keep(vm, ValueArray::from_slice(vm, &functions).into());
        store.add_instance(native, module, imported_functions);
        let objects = List::new(vm);
        let places = FxHashMap::default();
        let mut linker = Linker { vm, store, module, native, mappings, imported_functions, objects, places };
        for kind in [ExternalKind::Table, ExternalKind::Memory, ExternalKind::Global] {
            for (index, import) in (0..).zip(of_kind(kind)) {
                if kind != ExternalKind::Global || api::as_global(import).is_some() {
                    linker.remember(kind, index, import);
                }
            }
        }
        linker
    }

    fn remember(&mut self, kind: ExternalKind, index: u32, object: Value) {
        self.places.insert((kind as u8, index), self.objects.len());
        self.objects.push(self.vm, object);
    }

    fn export(&self, name: &str) -> Extern {
        self.native.get_export(self.store.native(), name).expect("the module has that export")
    }

    fn hidden(&self, kind: ExportKind, index: u32) -> Extern {
        self.export(&self.module.extras.hidden_name(kind, index))
    }

    fn object(&mut self, kind: ExternalKind, index: u32, native: Extern) -> Value {
        let Linker { vm, store, .. } = *self;
        if let Some(&place) = self.places.get(&(kind as u8, index)) {
            return self.objects[place];
        }
        let object = match native {
            Extern::Func(function) => {
                return store.function_object(vm, function, Some(Origin { index, imports: self.imported_functions }));
            }
            Extern::Tag(tag) => return store.tag_object(vm, tag).into(),
            Extern::Table(table) => api::exported_table(vm, store, table),
            Extern::Global(global) => api::exported_global(vm, store, global),
            Extern::SharedMemory(memory) => Memory::exported_shared(vm, memory),
            Extern::Memory(view) => {
                let mapping = self.mappings.iter().find(|mapping| mapping.start() == view.data_ptr(store.native()));
                Memory::exported(vm, store, mapping.expect("the instance made it").clone(), view)
            }
        };
        self.remember(kind, index, object);
        object
    }

    /// The specification's "create an exports object".
    fn exports(&mut self) -> JsResult<Gc<Object>> {
        let vm = self.vm;
        let exports = Object::with_prototype(vm, None);
        for export in &self.module.exports {
            let object = self.object(export.kind, export.index, self.export(&export.name));
            exports.put(vm, vm.key(&export.name), object, Attributes::DEFAULT);
        }
        exports.set_integrity(vm, Integrity::Frozen)?;
        Ok(exports)
    }

    fn fill_hooks(&mut self) -> JsResult<()> {
        let Linker { vm, store, .. } = *self;
        for hook in &self.module.extras.hooks {
            let memory = self.object(ExternalKind::Memory, hook.memory, self.hidden(ExportKind::Memory, hook.memory));
            let global = self.hidden(ExportKind::Global, hook.global).into_global().expect("it is a global");
            let ty = global.ty(store.native()).content().unwrap_ref().heap_type().unwrap_concrete_func().clone();
            let function = call::import(vm, store, store.keep(vm, atomics::function(vm, hook.kind, memory)), ty);
            allocated(vm, global.set(store.native(), function.into()))?;
        }
        Ok(())
    }
}
