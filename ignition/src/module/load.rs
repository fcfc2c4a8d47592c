//! Getting modules from the host, which reads them at once.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};
use upshift_frontend::{Arena, Source};
use upshift_vm::{Gc, JsResult, ModuleSource, Object, Realm, Script, Trace, Tracer, Value, Vm};

use super::{Entries, Export, FIRST_SLOT, Module, ModuleData, Request};
use crate::compile;

/// The address of a realm, a module's name, and the `type` that it was imported with.
type Key = (usize, String, Option<String>);

#[derive(Default)]
struct Loaded(RefCell<FxHashMap<Key, (Gc<Realm>, Module)>>);

impl Trace for Loaded {
    fn trace(&self, tracer: &mut Tracer) {
        if tracer.is_major() {
            let table = self.0.borrow();
            table.values().flat_map(|(realm, module)| [realm.cell(), module.cell()]).for_each(|c| tracer.visit_old(c));
        }
    }
}

/// The one key of 16.2.1.12.1 HostGetSupportedImportAttributes.
const TYPE: &str = "type";

/// Why AllImportAttributesSupported is false, if it is.
pub fn unsupported_attribute(request: &Request) -> Option<String> {
    let (key, _) = request.attributes.iter().find(|(key, _)| key != TYPE)?;
    Some(format!("Import attribute \"{key}\" is not supported"))
}

/// The module of that name, if this realm has imported it with no attribute.
pub fn find(vm: &Vm, name: &str) -> Option<Module> {
    vm.state::<Loaded>().0.borrow().get(&(vm.realm().address(), name.into(), None)).map(|&(_, module)| module)
}

/// 16.2.1.10 HostLoadImportedModule. A failure is not remembered, so another import tries again.
pub fn import(vm: &Vm, request: &Request, referrer: Option<&str>) -> JsResult<Module> {
    if let Some(message) = unsupported_attribute(request) {
        return Err(vm.syntax_error(message));
    }
    let name = vm.host().resolve_module(vm, request, referrer)?;
    let key = (vm.realm().address(), name, request.attributes.first().map(|(_, value)| value.clone()));
    let loaded = &vm.state::<Loaded>().0;
    if let Some(&(_, module)) = loaded.borrow().get(&key) {
        return Ok(module);
    }
    let module = match vm.host().load_module(vm, &key.1, key.2.as_deref())? {
        ModuleSource::Text(source) => parse(vm, &key.1, source)?,
        ModuleSource::Exports(exports) => synthesize(vm, &key.1, exports)?,
    };
    Ok(loaded.borrow_mut().entry(key).or_insert((vm.realm(), module)).1)
}

/// 16.2.1.7.1 ParseModule
pub fn parse(vm: &Vm, name: &str, source: Source) -> JsResult<Module> {
    let arena = Arena::new();
    let (script, parsed) = compile::parse_module(vm, &arena, Script { name: name.into(), source, internal: false })?;
    let entries = Entries::new(parsed.module.as_ref().expect("it is a module"), &parsed.names);
    let slots = parsed.scopes.scope(parsed.scope).slot_count as usize;
    let module = ModuleData::create(vm, name, entries, slots, Some(script.clone()));
    module.function.set(&*module, Some(compile::module(vm, &parsed, script, module.context.into())?));
    Ok(module)
}

/// 16.2.1.8 Synthetic Module Records
pub fn synthesize(vm: &Vm, name: &str, exports: Gc<Object>) -> JsResult<Module> {
    let keys = exports.enumerable_own_keys(vm)?;
    let slots = keys.iter().zip(0..).map(|(key, slot)| (key.to_string(), Export::Local(slot)));
    let module =
        ModuleData::create(vm, name, Entries { exports: slots.collect(), ..Entries::default() }, keys.len(), None);
    for (&key, slot) in keys.iter().zip(0..) {
        let value: Value = exports.get(vm, key)?;
        // Two keys with unpaired surrogates can have one name, and then only one has a cell.
        if module.context.get(FIRST_SLOT + slot as usize).is_cell() {
            module.export_cell(slot).set(FIRST_SLOT, value);
        }
    }
    Ok(module)
}

/// 16.2.1.6.1.1 LoadRequestedModules. Returns those in the graph that are not linked yet.
pub fn load_graph(vm: &Vm, root: Module) -> JsResult<Vec<Module>> {
    let mut found = Vec::new();
    let mut seen = FxHashSet::default();
    let mut waiting = vec![root];
    while let Some(module) = waiting.pop() {
        if module.is_linked.get() || !seen.insert(module.address()) {
            continue;
        }
        found.push(module);
        for (request, requested) in module.entries.requests.iter().filter(|(_, requested)| requested.get().is_none()) {
            let loaded = import(vm, request, Some(&module.name))?;
            requested.get_or_init(|| loaded);
        }
        waiting.extend((0..module.entries.requests.len()).rev().map(|request| module.requested(request)));
    }
    Ok(found)
}
