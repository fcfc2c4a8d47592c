//! Resolving imports and exports to the cells of variables.

use rustc_hash::FxHashSet;
use upshift_vm::{Gc, JsResult, Value, ValueArray, Vm};

use super::{Export, FIRST_SLOT, Import, Module, load, namespace};
use crate::compile;

/// Why a name does not resolve.
#[derive(Clone, Copy, PartialEq)]
pub enum Unresolved {
    Missing,
    Ambiguous,
}

/// 16.2.1.6.1.2 Link, after loading whatever the graph lacks. Cells exist from the start, so cycles need no care.
pub fn link(vm: &Vm, root: Module) -> JsResult<()> {
    let modules = load::load_graph(vm, root)?;
    modules.iter().rev().try_for_each(|&module| bind_imports(vm, module))?;
    for function in modules.iter().filter(|module| !module.is_linked.get()).filter_map(|module| module.function.get()) {
        function.call(vm, Value::TRUE, &[])?;
    }
    modules.iter().for_each(|module| module.is_linked.set(true));
    Ok(())
}

/// The first half of 16.2.1.7.3.1 InitializeEnvironment.
fn bind_imports(vm: &Vm, module: Module) -> JsResult<()> {
    for export in module.entries.exports.values() {
        if let Export::Indirect(import) = export {
            resolve_import(vm, module, import)?;
        }
    }
    for (slot, import) in &module.entries.imports {
        module.context.set(FIRST_SLOT + *slot as usize, resolve_import(vm, module, import)?.into());
    }
    Ok(())
}

fn resolve_import(vm: &Vm, module: Module, import: &Import) -> JsResult<Gc<ValueArray>> {
    let requested = module.requested(import.request);
    let Some(name) = &import.name else { return Ok(namespace::cell(vm, requested)) };
    resolve_export(vm, requested, name).map_err(|why| {
        let problem = match why {
            Unresolved::Missing => "does not provide an export named",
            Unresolved::Ambiguous => "contains conflicting star exports for name",
        };
        let specifier = &module.entries.requests[import.request].0.specifier;
        let script = module.script.as_ref().expect("only source text has imports");
        compile::syntax_error_at(
            vm,
            script,
            import.span,
            format!("The requested module '{specifier}' {problem} '{name}'"),
        )
    })
}

/// 16.2.1.7.2.2 ResolveExport: the one cell that all the paths from `module` lead to.
pub fn resolve_export(vm: &Vm, module: Module, name: &str) -> Result<Gc<ValueArray>, Unresolved> {
    let mut found = None;
    let mut seen = FxHashSet::default();
    let mut waiting = vec![(module, name)];
    while let Some((module, name)) = waiting.pop() {
        let entries = &module.borrow().entries;
        let cell = match entries.exports.get(name) {
            Some(Export::Local(slot)) => module.export_cell(*slot),
            Some(Export::Indirect(Import { request, name: None, .. })) => {
                namespace::cell(vm, module.requested(*request))
            }
            _ if !seen.insert((module.address(), name)) => continue,
            Some(Export::Indirect(Import { request, name: Some(name), .. })) => {
                waiting.push((module.requested(*request), name));
                continue;
            }
            None if name == "default" => continue,
            None => {
                waiting.extend(entries.stars.iter().map(|&request| (module.requested(request), name)));
                continue;
            }
        };
        if *found.get_or_insert(cell) != cell {
            return Err(Unresolved::Ambiguous);
        }
    }
    found.ok_or(Unresolved::Missing)
}

/// 16.2.1.7.2.1 GetExportedNames, in no order. It may list a `default` that does not resolve.
pub fn exported_names<'a>(module: Module) -> FxHashSet<&'a str> {
    let mut names = FxHashSet::default();
    let mut seen = FxHashSet::default();
    let mut waiting = vec![module];
    while let Some(module) = waiting.pop() {
        if seen.insert(module.address()) {
            names.extend(module.borrow().entries.exports.keys().map(String::as_str));
            waiting.extend(module.entries.stars.iter().map(|&request| module.requested(request)));
        }
    }
    names
}
