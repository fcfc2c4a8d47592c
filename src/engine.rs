//! The engine, as an embedder drives it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::{fmt, io};

use upshift_runtime::embedded;
use upshift_vm::{Args, Function, JsResult, List, Native, Vm, trace_fields};

use crate::guarded_policy::GuardedPolicy;
use crate::wiring::create_engine_with;
use crate::{Flags, Policy, Value};

/// A realm with the standard library. It has no host's globals, not even `console`, and it stays on its thread.
///
/// Each method runs the microtasks before it returns a value. A full heap ends the process.
pub struct Engine {
    vm: Box<Vm>,
    /// How many methods are running: a registered function may call the engine again.
    depth: Cell<usize>,
    /// A hook of the policy is running.
    is_deciding: Rc<Cell<bool>>,
}

/// What a script threw, or rejected a promise with that has no handler.
#[derive(Clone, Debug)]
pub struct Exception {
    pub value: Value,
    /// With its stack, if it has one.
    pub message: String,
}

impl fmt::Display for Exception {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Exception {}

type Callback = dyn Fn(&[Value]) -> Result<Value, String>;

/// Engine state. A registered function's one capture is its index here.
#[derive(Default)]
struct Callbacks(RefCell<Vec<Rc<Callback>>>);
trace_fields!(Callbacks {} untraced { 0 });

static REGISTERED: Native = Native::new("", 0, call_registered);

fn call_registered(vm: &Vm, args: &Args<'_>) -> JsResult {
    let index = args.captures().get(0).as_int().expect("`register` made the capture") as usize;
    let callback = vm.state::<Callbacks>().0.borrow()[index].clone();
    let arguments: Vec<_> = args.values.iter().map(|&value| Value::export(vm, value)).collect();
    callback(&arguments).map_err(|message| vm.error(message))?.import(vm)
}

impl Engine {
    /// Fails if the flags contradict each other, or name a file that cannot be used.
    pub fn new(flags: Flags) -> io::Result<Engine> {
        Engine::create(flags, None, Rc::default())
    }

    /// An engine in which `policy` takes the place of `--policy`. While one of its hooks runs, every method of the
    /// engine fails.
    pub fn with_policy(flags: Flags, policy: impl Policy + 'static) -> io::Result<Engine> {
        let is_deciding = Rc::<Cell<bool>>::default();
        let policy = GuardedPolicy { policy, is_deciding: is_deciding.clone() };
        Engine::create(flags, Some(Box::new(policy)), is_deciding)
    }

    fn create(flags: Flags, policy: Option<Box<dyn Policy>>, is_deciding: Rc<Cell<bool>>) -> io::Result<Engine> {
        // As in the shell, there is no `process` to tell of rejections.
        let vm = create_engine_with(Flags { shell: true, ..flags }, policy)?;
        Ok(Engine { vm, depth: Cell::new(0), is_deciding })
    }

    /// Runs a classic script, and returns the value of its last statement. Errors and events call it `name`.
    pub fn evaluate(&self, name: &str, code: &str) -> Result<Value, Exception> {
        self.enter(|vm| embedded::evaluate(vm, name, code))
    }

    /// Calls a function, with `undefined` for `this`.
    pub fn call(&self, function: &Value, arguments: &[Value]) -> Result<Value, Exception> {
        self.enter(|vm| {
            vm.check_argument_count(arguments.len())?;
            let mut list = List::new(vm);
            arguments.iter().try_for_each(|argument| argument.import(vm).map(|value| list.push(vm, value)))?;
            vm.call(function.import(vm)?, upshift_vm::Value::UNDEFINED, &list)
        })
    }

    /// Reads a property.
    pub fn get(&self, object: &Value, name: &str) -> Result<Value, Exception> {
        self.enter(|vm| object.import(vm)?.get(vm, vm.key(name)))
    }

    /// Makes `function` a global. Its `Err` is thrown as an `Error` with that message. If it panics, the process aborts.
    pub fn register(
        &self,
        name: &str,
        function: impl Fn(&[Value]) -> Result<Value, String> + 'static,
    ) -> Result<(), Exception> {
        let defined = self.enter(|vm| {
            let callbacks = &vm.state::<Callbacks>().0;
            let index = callbacks.borrow().len();
            callbacks.borrow_mut().push(Rc::new(function));
            let function = Function::native(vm, &REGISTERED, &[index.into()]).into();
            vm.global().set(vm, vm.key(name), function).map(|()| function)
        });
        defined.map(drop)
    }

    fn enter(&self, body: impl FnOnce(&Vm) -> JsResult) -> Result<Value, Exception> {
        if self.is_deciding.get() {
            let message = String::from("The engine cannot be entered from a hook of its policy");
            return Err(Exception { value: message.clone().into(), message });
        }
        let vm = &*self.vm;
        let is_outermost = self.depth.replace(self.depth.get() + 1) == 0;
        let result = body(vm).and_then(|value| if is_outermost { embedded::settle(vm, value) } else { Ok(value) });
        let result = result.map(|value| Value::export(vm, value)).map_err(|throw| {
            let error = vm.catch(throw);
            Exception { value: Value::export(vm, error), message: embedded::describe(vm, error) }
        });
        self.depth.update(|depth| depth - 1);
        result
    }
}

impl Drop for Engine {
    /// Completes the files of `--events`, `--record-schedule` and `--save-profile`.
    fn drop(&mut self) {
        upshift_runtime::finish(&self.vm, 0);
    }
}
