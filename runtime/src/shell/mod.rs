//! `--shell`: classic scripts in one global scope, with the globals of `d8` and `jsc`.

mod agent;
mod test262;

pub use agent::has_peers;

use std::io;
use std::path::Path;

use upshift_vm::typed_array::ArrayBuffer;
use upshift_vm::{Args, Attributes, Gc, JsArray, JsResult, List, Member, MemberValue, Object, Realm, Value, Vm};

use crate::bindings::{self, text};
use crate::library::lazy_global;
use crate::output::{Stream, complain};
use crate::report::Uncaught;
use crate::scheduler::Scheduler;
use crate::{Input, Program, program, script};

static GLOBALS: &[Member] = &[
    Member::method("print", 1, |vm, args| print(vm, Stream::Out, args.values)),
    Member::method("printErr", 1, |vm, args| print(vm, Stream::Err, args.values)),
    Member::method("load", 1, load),
    Member::method("loadString", 1, |vm, args| evaluate(vm, args.get(0))),
    Member::method("runString", 1, run_string),
    Member::method("read", 1, read),
    Member::method("readFile", 1, read),
    Member::method("quit", 1, |vm, args| crate::exit(vm, args.get(0).to_int32(vm)?)),
    Member::new("performance", MemberValue::Computed(|vm| bindings::object_of(vm, PERFORMANCE).into())),
    Member::new("$262", MemberValue::Computed(test262::create)),
    lazy_global!("console", "console"),
    lazy_global!("setTimeout" from "timers"),
    lazy_global!("clearTimeout" from "timers"),
];

static PERFORMANCE: &[Member] = &[Member::method("now", 0, bindings::process::now)];

/// Returns the exit status.
pub fn run(vm: &Vm, program: &Program) -> i32 {
    define_globals(vm);
    if vm.flags.arguments {
        let words = List::<Value>::collect(vm, program.arguments.iter().map(|word| vm.string(word).into()));
        vm.global().put(vm, vm.key("arguments"), JsArray::from_values(vm, &words), Attributes::METHOD);
    }
    let scheduler = Scheduler::of(vm);
    let mut result = Ok(());
    for input in &program.inputs {
        result = match run_input(vm, input, program.print_result) {
            Ok(result) => result.and_then(|()| scheduler.drain(vm)),
            Err(error) => {
                complain(error);
                return 1;
            }
        };
        if result.is_err() {
            break;
        }
    }
    let Err(throw) = result.and_then(|()| scheduler.run(vm)) else { return crate::modules::final_status(vm) };
    Uncaught::catch(vm, throw).print(vm);
    1
}

fn run_input(vm: &Vm, input: &Input, print_result: bool) -> io::Result<JsResult<()>> {
    let source = input.read()?;
    if input.is_module() {
        return Ok(crate::modules::run(vm, &input.name()));
    }
    let result = script::run(vm, &input.name(), source);
    let shown = print_result && matches!(input, Input::Code(_));
    Ok(if shown { result.and_then(|value| print(vm, Stream::Out, &[value])) } else { result }.map(drop))
}

fn define_globals(vm: &Vm) {
    vm.global().define_members(vm, GLOBALS);
    bindings::expose_gc(vm);
}

/// A new realm with the shell's globals.
fn create_realm(vm: &Vm) -> Gc<Realm> {
    let realm = Realm::new(vm);
    vm.in_realm(realm, || define_globals(vm));
    realm
}

fn print(vm: &Vm, stream: Stream, values: &[Value]) -> JsResult {
    let mut line = Vec::new();
    for (index, &value) in values.iter().enumerate() {
        line.extend((index > 0).then_some(b' '));
        match value.as_symbol() {
            Some(symbol) => line.extend(symbol.to_string().bytes()),
            None => line.extend_from_slice(bindings::utf8(value.to_js_string(vm)?.text(vm)).as_bytes()),
        }
    }
    line.push(b'\n');
    stream.write(&line).map_err(|error| vm.error(format_args!("cannot print: {error}")))?;
    Ok(Value::UNDEFINED)
}

fn load(vm: &Vm, args: &Args<'_>) -> JsResult {
    let path = text(vm, args.get(0))?;
    script::run(vm, &path, program::read_source(Path::new(&path)).map_err(|error| vm.error(error))?)
}

/// Runs a string as a script of the current realm.
fn evaluate(vm: &Vm, code: Value) -> JsResult {
    script::run(vm, "[string]", script::source_of(vm, code)?)
}

fn run_string(vm: &Vm, args: &Args<'_>) -> JsResult {
    let global: Gc<Object> = vm.in_realm(create_realm(vm), || evaluate(vm, args.get(0)).map(|_| vm.global()))?;
    Ok(global.into())
}

fn read(vm: &Vm, args: &Args<'_>) -> JsResult {
    let bytes = program::read_file(Path::new(&text(vm, args.get(0))?)).map_err(|error| vm.error(error))?;
    match args.get(1).defined().map(|mode| text(vm, mode)).transpose()?.as_deref() {
        None => bindings::decode_utf8(vm, &bytes),
        Some("binary") => ArrayBuffer::from_bytes(vm, &bytes).map(Value::from),
        Some(mode) => Err(vm.type_error(format_args!("read: the mode is \"binary\" or none, not \"{mode}\""))),
    }
}
