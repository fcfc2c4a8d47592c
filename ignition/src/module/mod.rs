//! 16.2 Modules
//!
//! A module's code is one function, whose closure has the module's context. The engine calls it twice: with `true`
//! for `this` to declare its variables and functions, and then with `undefined` to run its statements. With a
//! top-level `await` it is an async function.
//!
//! An exported variable lives in a *cell*, which is a context of one slot. The variable's slot in the module's
//! context holds that cell, and linking puts the same cell in the slot of each import of it. So a live binding needs
//! no bytecode of its own. Around the module's context is one more, which holds the [`Module`] for `import.meta`.
//!
//! | file | its job |
//! | --- | --- |
//! | `load` | asking the host for a graph of modules, each once in a realm |
//! | `link` | resolving imports to cells |
//! | `evaluate` | running a graph, with its cycles and its top-level `await`s |
//! | `namespace` | the objects of `import * as` |
//! | `handle` | modules that a host makes and links itself |
//! | `dynamic` | `import()` and `import.meta` |

mod dynamic;
mod evaluate;
mod handle;
mod link;
mod load;
mod namespace;

pub(crate) use dynamic::{import_call, import_meta};
pub use handle::Handle;

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use upshift_frontend::Span;
use upshift_frontend::module::{ImportName, ModuleInfo};
use upshift_vm::{
    Field, Function, Gc, JsResult, ModuleRequest as Request, Object, Promise, Record, Script, Space, Trace, Tracer,
    Value, ValueArray, Vm,
};

use crate::runtime::FIRST_SLOT;

/// Loads, links and evaluates the module that a program's entry point names. What goes wrong before evaluation is
/// thrown, and the rest settles the promise.
pub fn run(vm: &Vm, specifier: &str) -> JsResult<Gc<Promise>> {
    let module = load::import(vm, &Request { specifier: specifier.into(), attributes: Vec::new() }, None)?;
    link::link(vm, module)?;
    Ok(evaluate::evaluate(vm, module))
}

/// Likewise for a host that cannot wait. Returns the namespace, or `None` if the module has not finished.
pub fn evaluate_now(vm: &Vm, specifier: &str) -> JsResult<Option<Gc<Object>>> {
    let module = load::import(vm, &Request { specifier: specifier.into(), attributes: Vec::new() }, None)?;
    link::link(vm, module)?;
    let promise = evaluate::evaluate(vm, module);
    promise.mark_handled(vm);
    let result = promise.result().transpose().map_err(|error| vm.rethrow(error))?;
    Ok(result.and_then(|_| namespace::object(vm, module).as_object()))
}

/// It is old, so it never moves. It keeps alive the modules that it requests, and those that wait for it.
type Module = Gc<Record<ModuleData>>;

/// A name in one of the modules that this one requests.
struct Import {
    request: usize,
    /// `None` for the namespace object.
    name: Option<String>,
    span: Span,
}

enum Export {
    /// The cell is in this slot.
    Local(u32),
    Indirect(Import),
}

/// The entries of a 16.2.1.7 Source Text Module Record. A synthetic module has only local exports.
#[derive(Default)]
struct Entries {
    requests: Vec<(Request, OnceCell<Module>)>,
    /// Each with the slot that its cell goes to.
    imports: Vec<(u32, Import)>,
    exports: FxHashMap<String, Export>,
    /// The requests of `export *`.
    stars: Vec<usize>,
    has_top_level_await: bool,
}

struct ModuleData {
    /// What the host has resolved its specifier to.
    name: String,
    entries: Entries,
    context: Gc<ValueArray>,
    /// A synthetic module has none.
    script: Option<Rc<Script>>,
    function: Field<Option<Gc<Function>>>,
    is_linked: Cell<bool>,
    evaluation: evaluate::State,
    /// The cell that holds its namespace object.
    namespace: Field<Option<Gc<ValueArray>>>,
    meta: Field<Option<Gc<Object>>>,
    /// Of a [`Handle`]: what fills its `import.meta`; or, if it is synthetic, what evaluates it.
    callback: Field<Option<Value>>,
}

impl Trace for ModuleData {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit_old(self.context.cell());
        self.function.trace(tracer);
        self.evaluation.trace(tracer);
        self.namespace.trace(tracer);
        self.meta.trace(tracer);
        self.callback.trace(tracer);
        let requested = self.entries.requests.iter().filter_map(|(_, module)| module.get().copied());
        requested.chain(self.evaluation.cycle_root.get()).for_each(|module| tracer.visit_old(module.cell()));
        self.evaluation.async_parents.borrow().iter().for_each(|module| tracer.visit_old(module.cell()));
    }
}

impl Entries {
    fn new(info: &ModuleInfo, names: &upshift_frontend::Names) -> Entries {
        let text = |name| names.text(name).to_string();
        let import = |request: upshift_frontend::module::RequestId, name, span| {
            let name = if let ImportName::Named(name) = name { Some(text(name)) } else { None };
            Import { request: request.0 as usize, name, span }
        };
        let requests = info.requests.iter().map(|request| {
            let attributes = request.attributes.iter().map(|&(key, value)| (text(key), text(value))).collect();
            (Request { specifier: text(request.specifier), attributes }, OnceCell::new())
        });
        let local = info.local_exports.iter().map(|export| (text(export.exported), Export::Local(export.slot)));
        let indirect = info.indirect_exports.iter();
        let indirect =
            indirect.map(|it| (text(it.exported), Export::Indirect(import(it.request, it.imported, it.span))));
        Entries {
            requests: requests.collect(),
            imports: info.imports.iter().map(|it| (it.slot, import(it.request, it.imported, it.span))).collect(),
            exports: local.chain(indirect).collect(),
            stars: info.star_exports.iter().map(|request| request.0 as usize).collect(),
            has_top_level_await: info.has_top_level_await,
        }
    }
}

/// A context that optimized code can have as a constant.
fn old_context(vm: &Vm, parent: Value, slots: usize) -> Gc<ValueArray> {
    ValueArray::new_in(vm, Space::Old, &[parent], FIRST_SLOT + slots, Value::UNDEFINED)
}

fn new_cell(vm: &Vm, value: Value) -> Gc<ValueArray> {
    ValueArray::new_in(vm, Space::Old, &[Value::UNDEFINED], FIRST_SLOT + 1, value)
}

impl ModuleData {
    /// A module whose context has `slots` slots, with a cell in each that it exports.
    fn create(vm: &Vm, name: &str, entries: Entries, slots: usize, script: Option<Rc<Script>>) -> Module {
        let outer = old_context(vm, Value::UNDEFINED, 1);
        let context = old_context(vm, outer.into(), slots);
        for export in entries.exports.values() {
            if let Export::Local(slot) = *export {
                context.set(FIRST_SLOT + slot as usize, new_cell(vm, Value::UNDEFINED).into());
            }
        }
        let module = ModuleData {
            name: name.into(),
            entries,
            context,
            script,
            function: Field::default(),
            is_linked: Cell::new(false),
            evaluation: evaluate::State::default(),
            namespace: Field::default(),
            meta: Field::default(),
            callback: Field::default(),
        };
        let module = Record::new_in(vm, Space::Old, module);
        outer.set(FIRST_SLOT, module.into());
        module
    }

    fn export_cell(&self, slot: u32) -> Gc<ValueArray> {
        self.context.get(FIRST_SLOT + slot as usize).cast().expect("an export has a cell")
    }

    /// 16.2.1.9 GetImportedModule
    fn requested(&self, request: usize) -> Module {
        *self.entries.requests[request].1.get().expect("the graph has been loaded")
    }
}

fn module_of(value: Value) -> Module {
    value.cast().expect("the value is a module")
}
