//! The compilation cache: a text that `eval`, `Function` or `vm` is given again gets a new closure of the same function.
//!
//! The closures share bytecode, feedback and native code, as those of one literal do. Nothing else can show that they do,
//! except the strings object of a tagged template, which must be new for each parse: so such a text is never entered.
//!
//! The table is direct-mapped and holds its functions weakly. So it has a fixed size, and keeps no text or realm alive: a
//! major collection takes whatever is not in use, and that is compiled once more.

use std::cell::RefCell;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use upshift_frontend::{Shift, Span};
use upshift_vm::{
    Field, Function, FunctionData, FunctionKind, Gc, JsResult, JsString, Trace, Tracer, Value, Vm, same_text,
};

use super::constants::EvalScopeId;

const SIZE: usize = 512;

/// All but the text and the realm that a function depends on.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Purpose {
    Script { name: String, shift: Shift },
    IndirectEval,
    DirectEval(EvalScopeId),
    Function { kind: FunctionKind, parameters: Vec<u16> },
}

impl Purpose {
    /// How many units of the function's source follow the text.
    fn trailer(&self) -> usize {
        if matches!(self, Purpose::Function { .. }) { "\n}".len() } else { 0 }
    }
}

#[derive(Default)]
struct Entry {
    function: Field<Option<Gc<FunctionData>>>,
    /// The string that it was last asked for by, which spares a comparison.
    string: Field<Option<Gc<JsString>>>,
    /// With the length of the text.
    purpose: RefCell<Option<(Purpose, usize)>>,
}

impl Entry {
    fn find(&self, vm: &Vm, purpose: &Purpose, string: Gc<JsString>) -> Option<Gc<FunctionData>> {
        let function = self.function.get().filter(|function| function.realm == vm.realm())?;
        self.purpose.borrow().as_ref().filter(|(known, length)| known == purpose && *length == string.len())?;
        let source = &function.user_script()?.0.source;
        let end = source.len().checked_sub(purpose.trailer())?;
        let span = Span::new(end.checked_sub(string.len())? as u32, end as u32);
        (self.string.get() == Some(string) || same_text(source.slice(span), string.text(vm))).then_some(function)
    }
}

struct Cache(Box<[Entry]>);

impl Default for Cache {
    fn default() -> Cache {
        Cache(std::iter::repeat_with(Entry::default).take(SIZE).collect())
    }
}

impl Trace for Cache {
    fn trace(&self, tracer: &mut Tracer) {
        for entry in &self.0 {
            tracer.visit_weak(entry.function.raw(), 0);
            tracer.visit_weak(entry.string.raw(), 0);
        }
    }
}

/// A closure over `context` of what `compile` has made of that text before, or else what it makes now.
pub(super) fn closure(
    vm: &Vm,
    purpose: Purpose,
    string: Gc<JsString>,
    context: Value,
    compile: impl FnOnce() -> JsResult<Gc<Function>>,
) -> JsResult<Gc<Function>> {
    if !vm.flags.compilation_cache {
        return compile();
    }
    let entry = &vm.state::<Cache>().0[FxBuildHasher.hash_one((&purpose, string.hash(vm))) as usize % SIZE];
    if let Some(function) = entry.find(vm, &purpose, string) {
        entry.string.init(Some(string));
        return Ok(Function::closure(vm, function, context));
    }
    let closure = compile()?;
    if closure.data().user_script().is_some_and(|(script, _)| !script.source.has_tagged_template()) {
        entry.function.init(Some(closure.data()));
        entry.string.init(Some(string));
        entry.purpose.replace(Some((purpose, string.len())));
    }
    Ok(closure)
}
