//! `$262.agent`: engines on other threads, which share buffers with this one.

use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use upshift_frontend::Source;
use upshift_vm::typed_array::{ArrayBuffer, SharedMemory};
use upshift_vm::{Args, Intrinsic, JsResult, JsString, Member, Text, Value, Vm, trace_fields};

use crate::report::Uncaught;
use crate::scheduler::Scheduler;
use crate::script;

pub static MEMBERS: &[Member] = &[
    Member::method("start", 1, start),
    Member::method("broadcast", 2, broadcast),
    Member::method("receiveBroadcast", 1, receive_broadcast),
    Member::method("report", 1, report),
    Member::method("getReport", 0, get_report),
    Member::method("sleep", 1, sleep),
    // An agent's thread ends by itself when its script has nothing left to do.
    Member::method("leaving", 0, |_, _| Ok(Value::UNDEFINED)),
    Member::method("monotonicNow", 0, monotonic_now),
];

#[derive(Clone)]
struct Broadcast {
    memory: Arc<SharedMemory>,
    number: i32,
    is_bigint: bool,
}

type Reports = Arc<Mutex<VecDeque<Vec<u16>>>>;

/// One engine's links to the others.
#[derive(Default)]
struct Links {
    /// Shared by all of them.
    reports: OnceCell<Reports>,
    /// A send waits until the agent has taken the message.
    children: RefCell<Vec<SyncSender<Broadcast>>>,
    parent: OnceCell<Receiver<Broadcast>>,
}
trace_fields!(Links {} untraced { reports, children, parent });

fn reports(vm: &Vm) -> &Reports {
    vm.state::<Links>().reports.get_or_init(Reports::default)
}

/// Whether another thread may hold one of this engine's buffers.
pub fn has_peers(vm: &Vm) -> bool {
    let links = vm.state::<Links>();
    links.parent.get().is_some() || !links.children.borrow().is_empty()
}

fn start(vm: &Vm, args: &Args<'_>) -> JsResult {
    let code = args.get(0).to_js_string(vm)?.to_utf16();
    let (sender, receiver) = sync_channel(0);
    let reports = reports(vm).clone();
    crate::spawn_engine(vm, vm.flags.clone(), move |engine| match engine {
        Ok(vm) => run(&vm, Text::Utf16(&code).into(), reports, receiver),
        Err(error) => crate::output::complain(error),
    })?;
    vm.state::<Links>().children.borrow_mut().push(sender);
    Ok(Value::UNDEFINED)
}

/// An error that an agent does not catch ends the process, since its parent would wait for ever.
fn run(vm: &Vm, source: Source, reports: Reports, parent: Receiver<Broadcast>) {
    _ = vm.state::<Links>().reports.set(reports);
    _ = vm.state::<Links>().parent.set(parent);
    super::define_globals(vm);
    if let Err(throw) = script::run(vm, "[agent]", source).and_then(|_| Scheduler::of(vm).run(vm)) {
        Uncaught::catch(vm, throw).print(vm);
        crate::exit(vm, 1);
    }
}

fn broadcast(vm: &Vm, args: &Args<'_>) -> JsResult {
    let memory = args.get(0).as_array_buffer().and_then(|buffer| buffer.shared().cloned());
    let memory = memory.ok_or_else(|| vm.type_error(format_args!("{:?} is not a SharedArrayBuffer", args.get(0))))?;
    let number = vm.call(vm.intrinsic(Intrinsic::Number).into(), Value::UNDEFINED, &[args.get(1)])?.to_int32(vm)?;
    let message = Broadcast { memory, number, is_bigint: args.get(1).as_bigint().is_some() };
    vm.state::<Links>().children.borrow_mut().retain(|child| child.send(message.clone()).is_ok());
    Ok(Value::UNDEFINED)
}

fn receive_broadcast(vm: &Vm, args: &Args<'_>) -> JsResult {
    let parent = vm.state::<Links>().parent.get().ok_or_else(|| vm.error("Only an agent can receive a broadcast"))?;
    let Ok(Broadcast { memory, number, is_bigint }) = parent.recv() else { return Ok(Value::UNDEFINED) };
    let buffer = ArrayBuffer::from_shared(vm, vm.intrinsic(Intrinsic::SharedArrayBufferPrototype), memory);
    let convert = vm.intrinsic(if is_bigint { Intrinsic::BigInt } else { Intrinsic::Number });
    let number = vm.call(convert.into(), Value::UNDEFINED, &[Value::int(number)])?;
    vm.call(args.get(0), Value::UNDEFINED, &[buffer.into(), number])
}

fn report(vm: &Vm, args: &Args<'_>) -> JsResult {
    let text = args.get(0).to_js_string(vm)?.to_utf16();
    reports(vm).lock().expect("no holder panics").push_back(text);
    Ok(Value::UNDEFINED)
}

fn get_report(vm: &Vm, _: &Args<'_>) -> JsResult {
    let text = reports(vm).lock().expect("no holder panics").pop_front();
    Ok(text.map_or(Value::NULL, |text| JsString::new(vm, Text::Utf16(&text)).into()))
}

fn sleep(vm: &Vm, args: &Args<'_>) -> JsResult {
    thread::sleep(Duration::try_from_secs_f64(args.get(0).to_number(vm)? / 1000.0).unwrap_or_default());
    Ok(Value::UNDEFINED)
}

/// Milliseconds on a clock that all agents share.
fn monotonic_now(_: &Vm, _: &Args<'_>) -> JsResult {
    static START: OnceLock<Instant> = OnceLock::new();
    Ok(Value::number(START.get_or_init(Instant::now).elapsed().as_secs_f64() * 1000.0))
}
