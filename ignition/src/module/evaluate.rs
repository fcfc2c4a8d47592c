//! 16.2.1.6.1.3 Evaluate: a depth-first search that finishes each strongly connected component as one.

use std::cell::{Cell, RefCell};

use upshift_vm::{Field, Gc, JsResult, Promise, Settled, Value, Vm, trace_fields};

use super::{Module, module_of};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Status {
    #[default]
    NotStarted,
    Evaluating,
    EvaluatingAsync,
    Evaluated,
}

/// The fields of a 16.2.1.6 Cyclic Module Record that evaluation uses.
#[derive(Default)]
pub struct State {
    pub status: Cell<Status>,
    pub error: Field<Option<Value>>,
    ancestor_index: Cell<u32>,
    pub cycle_root: Cell<Option<Module>>,
    /// \[\[AsyncEvaluationOrder]], while the module waits or runs asynchronously.
    async_order: Cell<Option<u64>>,
    pub async_parents: RefCell<Vec<Module>>,
    pending_dependencies: Cell<u32>,
    /// \[\[TopLevelCapability]]
    promise: Field<Option<Gc<Promise>>>,
}
trace_fields!(State { error, promise } untraced { status, ancestor_index, cycle_root, async_order, async_parents, pending_dependencies });

/// \[\[ModuleAsyncEvaluationCount]]
#[derive(Default)]
struct AsyncCount(Cell<u64>);
trace_fields!(AsyncCount {} untraced { 0 });

fn root_of(module: Module) -> Module {
    module.evaluation.cycle_root.get().unwrap_or(module)
}

pub fn evaluate(vm: &Vm, module: Module) -> Gc<Promise> {
    let module = root_of(module);
    if let Some(promise) = module.evaluation.promise.get() {
        return promise;
    }
    let promise = Promise::pending(vm);
    let mut search = Search::default();
    module.evaluation.promise.set(&*module, Some(promise));
    match search.run(vm, module) {
        Ok(()) if module.evaluation.status.get() == Status::Evaluated => promise.fulfill(vm, Value::UNDEFINED),
        Ok(()) => {}
        Err(throw) => {
            let error = vm.catch(throw);
            search.unfinished.iter().for_each(|&module| fail(module, error));
            promise.reject(vm, error);
        }
    }
    promise
}

fn fail(module: Module, error: Value) {
    module.evaluation.status.set(Status::Evaluated);
    module.evaluation.async_order.set(None);
    module.evaluation.error.set(&*module, Some(error));
}

/// 16.2.1.6.1.3.1 InnerModuleEvaluation, with a stack of its own so that a chain of imports may have any length.
#[derive(Default)]
struct Search {
    /// The modules whose components are not complete.
    unfinished: Vec<Module>,
    path: Vec<Visit>,
    count: u32,
}

struct Visit {
    module: Module,
    index: u32,
    next_request: usize,
}

impl Search {
    fn run(&mut self, vm: &Vm, root: Module) -> JsResult<()> {
        if root.evaluation.status.get() != Status::NotStarted {
            return root.evaluation.error.get().map_or(Ok(()), |error| Err(vm.rethrow(error)));
        }
        self.enter(root);
        while let Some(visit) = self.path.last_mut() {
            let Visit { module, index, next_request } = *visit;
            if next_request == module.entries.requests.len() {
                self.path.pop();
                self.leave(vm, module, index)?;
            } else if module.requested(next_request).evaluation.status.get() == Status::NotStarted {
                self.enter(module.requested(next_request));
            } else {
                visit.next_request += 1;
                depend_on(vm, module, module.requested(next_request))?;
            }
        }
        Ok(())
    }

    fn enter(&mut self, module: Module) {
        module.evaluation.status.set(Status::Evaluating);
        module.evaluation.ancestor_index.set(self.count);
        self.unfinished.push(module);
        self.path.push(Visit { module, index: self.count, next_request: 0 });
        self.count += 1;
    }

    fn leave(&mut self, vm: &Vm, module: Module, index: u32) -> JsResult<()> {
        let state = &module.evaluation;
        let count = &vm.state::<AsyncCount>().0;
        let waits = state.pending_dependencies.get() > 0;
        if waits || module.entries.has_top_level_await {
            state.async_order.set(Some(count.replace(count.get() + 1)));
        }
        if !waits {
            execute(vm, module)?;
        }
        while state.ancestor_index.get() == index && state.status.get() == Status::Evaluating {
            let member = self.unfinished.pop().expect("the module itself is still there");
            let is_async = member.evaluation.async_order.get().is_some();
            member.evaluation.status.set(if is_async { Status::EvaluatingAsync } else { Status::Evaluated });
            member.evaluation.cycle_root.set(Some(module));
        }
        Ok(())
    }
}

/// Notes what `module` inherits from one that it requests, which the search has reached.
fn depend_on(vm: &Vm, module: Module, required: Module) -> JsResult<()> {
    let state = &module.evaluation;
    let root = root_of(required);
    if let Some(error) = required.evaluation.error.get().or(root.evaluation.error.get()) {
        return Err(vm.rethrow(error));
    }
    if required.evaluation.status.get() == Status::Evaluating {
        state.ancestor_index.set(state.ancestor_index.get().min(required.evaluation.ancestor_index.get()));
    }
    if root.evaluation.async_order.get().is_some() {
        state.pending_dependencies.set(state.pending_dependencies.get() + 1);
        root.evaluation.async_parents.borrow_mut().push(module);
    }
    Ok(())
}

/// ExecuteModule, or with a top-level `await` 16.2.1.6.1.3.2 ExecuteAsyncModule.
fn execute(vm: &Vm, module: Module) -> JsResult<()> {
    let Some(function) = module.function.get() else {
        return module.callback.get().map_or(Ok(()), |steps| vm.call(steps, Value::UNDEFINED, &[]).map(drop));
    };
    if let Some(promise) = function.call(vm, Value::UNDEFINED, &[])?.as_promise() {
        promise.when_settled(vm, after_async_execution, module.into());
    }
    Ok(())
}

fn after_async_execution(vm: &Vm, module: Value, result: Settled) -> JsResult<()> {
    match (module_of(module), result) {
        (module, _) if module.evaluation.status.get() == Status::Evaluated => {}
        (module, Ok(_)) => fulfilled(vm, module),
        (module, Err(error)) => rejected(vm, module, error),
    }
    Ok(())
}

fn succeed(vm: &Vm, module: Module) {
    module.evaluation.status.set(Status::Evaluated);
    module.evaluation.async_order.set(None);
    module.evaluation.promise.get().inspect(|promise| promise.fulfill(vm, Value::UNDEFINED));
}

/// 16.2.1.6.1.3.4 AsyncModuleExecutionFulfilled
fn fulfilled(vm: &Vm, module: Module) {
    succeed(vm, module);
    for ancestor in available_ancestors(module) {
        if ancestor.evaluation.status.get() != Status::Evaluated {
            match execute(vm, ancestor) {
                Ok(()) if ancestor.entries.has_top_level_await => {}
                Ok(()) => succeed(vm, ancestor),
                Err(throw) => rejected(vm, ancestor, vm.catch(throw)),
            }
        }
    }
}

/// 16.2.1.6.1.3.3 GatherAvailableAncestors, in the order in which they are to run.
fn available_ancestors(module: Module) -> Vec<Module> {
    let mut available = Vec::new();
    let mut finishing = vec![module];
    while let Some(module) = finishing.pop() {
        for &parent in module.evaluation.async_parents.borrow().iter() {
            let pending = &parent.evaluation.pending_dependencies;
            if root_of(parent).evaluation.error.get().is_none() && pending.replace(pending.get() - 1) == 1 {
                available.push(parent);
                finishing.extend((!parent.entries.has_top_level_await).then_some(parent));
            }
        }
    }
    available.sort_unstable_by_key(|module| module.evaluation.async_order.get());
    available
}

/// 16.2.1.6.1.3.5 AsyncModuleExecutionRejected
fn rejected(vm: &Vm, module: Module, error: Value) {
    let mut waiting = vec![module];
    while let Some(module) = waiting.pop() {
        if module.evaluation.status.get() != Status::Evaluated {
            fail(module, error);
            module.evaluation.promise.get().inspect(|promise| promise.reject(vm, error));
            waiting.extend(module.evaluation.async_parents.borrow().iter().rev());
        }
    }
}
