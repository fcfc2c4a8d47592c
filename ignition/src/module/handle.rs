//! Modules that a host makes and links itself, as Node's `vm` lets programs do.

use upshift_vm::{Gc, JsResult, Object, Promise, Script, Value, Vm};

use super::evaluate::Status;
use super::{Export, FIRST_SLOT, Module, Request, evaluate, link, load, namespace};

/// It keeps the module alive as any pointer to a cell does: on the stack, or in a field as its [`Handle::value`].
#[derive(Clone, Copy)]
pub struct Handle(Module);

impl Handle {
    /// `fill_meta` is called with its `import.meta`, when that is first used.
    pub fn parse(vm: &Vm, script: Script, fill_meta: Value) -> JsResult<Handle> {
        let module = load::parse(vm, &script.name, script.source)?;
        module.callback.set(&*module, Some(fill_meta));
        Ok(Handle(module))
    }

    /// Its exports begin as the properties of `exports`, and evaluating it calls `steps`.
    pub fn synthesize(vm: &Vm, name: &str, exports: Gc<Object>, steps: Value) -> JsResult<Handle> {
        let module = load::synthesize(vm, name, exports)?;
        module.callback.set(&*module, Some(steps));
        Ok(Handle(module))
    }

    /// The module of that name, if this realm has imported it.
    pub fn imported(vm: &Vm, name: &str) -> Option<Handle> {
        load::find(vm, name).map(Handle)
    }

    /// It must never reach a program.
    pub fn value(self) -> Value {
        self.0.into()
    }

    pub fn of(value: Value) -> Option<Handle> {
        value.cast().map(Handle)
    }

    pub fn requests<'a>(self) -> impl Iterator<Item = &'a Request> {
        self.0.borrow().entries.requests.iter().map(|(request, _)| request)
    }

    /// Answers each request that has no answer yet with the module in its place.
    pub fn resolve(self, answers: &[Handle]) {
        for ((_, requested), answer) in self.0.entries.requests.iter().zip(answers) {
            requested.get_or_init(|| answer.0);
        }
    }

    pub fn link(self, vm: &Vm) -> JsResult<()> {
        link::link(vm, self.0)
    }

    /// `None` unless it is linked. Likewise the next.
    pub fn evaluate(self, vm: &Vm) -> Option<Gc<Promise>> {
        self.0.is_linked.get().then(|| evaluate::evaluate(vm, self.0))
    }

    pub fn namespace(self, vm: &Vm) -> Option<Value> {
        self.0.is_linked.get().then(|| namespace::object(vm, self.0))
    }

    /// In the words of Node's `vm`.
    pub fn status(self) -> &'static str {
        match self.0.evaluation.status.get() {
            _ if self.error().is_some() => "errored",
            Status::NotStarted if self.0.is_linked.get() => "linked",
            Status::NotStarted => "unlinked",
            Status::Evaluating => "evaluating",
            Status::EvaluatingAsync | Status::Evaluated => "evaluated",
        }
    }

    pub fn error(self) -> Option<Value> {
        self.0.evaluation.error.get()
    }

    pub fn has_top_level_await(self) -> bool {
        self.0.entries.has_top_level_await
    }

    /// Returns false if it has no export of its own with that name.
    pub fn set_export(self, vm: &Vm, name: &str, value: Value) -> bool {
        let Some(&Export::Local(slot)) = self.0.entries.exports.get(name) else { return false };
        let cell = self.0.export_cell(slot);
        vm.captured.announce_store(vm, cell, FIRST_SLOT);
        cell.set(FIRST_SLOT, value);
        true
    }
}
