//! The thread pool, which all engines of the process share, and the plain data that its jobs give back.

use std::io;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use upshift_vm::events::{Event, EventKind, Work};
use upshift_vm::{ElementsKind, JsArray, JsResult, List, Value, Vm};

use crate::bindings::{self, bytes, error};
use crate::scheduler::Scheduler;

const USUAL_THREADS: usize = 4;
const MOST_THREADS: usize = 1024;

/// A value that is in no heap yet.
pub enum Data {
    Undefined,
    Number(f64),
    /// Bytes of UTF-8.
    Text(Vec<u8>),
    Buffer(Vec<u8>),
    Numbers(Vec<f64>),
    List(Vec<Data>),
    /// What only the engine's thread can make, or throw.
    Later(Box<dyn FnOnce(&Vm) -> JsResult + Send>),
}

impl Data {
    pub fn into_value(self, vm: &Vm) -> JsResult {
        match self {
            Data::Later(make) => make(vm),
            Data::Undefined => Ok(Value::UNDEFINED),
            Data::Number(number) => Ok(Value::number(number)),
            Data::Text(text) => bindings::decode_utf8(vm, &text),
            Data::Buffer(contents) => bytes::buffer(vm, &contents),
            Data::Numbers(numbers) => {
                // An array of doubles would give the whole ones as doubles too.
                let array = JsArray::new(vm);
                array.widen(ElementsKind::ANY);
                array.reserve(vm, numbers.len());
                numbers.into_iter().for_each(|number| array.push(vm, Value::number(number)));
                Ok(array.into())
            }
            Data::List(items) => {
                let mut values = List::<Value>::with_capacity(vm, items.len());
                for item in items {
                    let value = item.into_value(vm)?;
                    values.push(vm, value);
                }
                Ok(bindings::array(vm, &values))
            }
        }
    }
}

type Job = Box<dyn FnOnce() + Send>;

fn start(vm: &Vm) -> io::Result<Sender<Job>> {
    let asked = bindings::process::variable(vm, "UV_THREADPOOL_SIZE").map(|size| size.trim().parse().unwrap_or(1));
    let (sender, receiver) = channel::<Job>();
    let receiver = Arc::new(Mutex::new(receiver));
    for _ in 0..asked.unwrap_or(USUAL_THREADS).clamp(1, MOST_THREADS) {
        let receiver = receiver.clone();
        let next = move || receiver.lock().expect("jobs run outside the lock").recv().ok();
        std::thread::Builder::new()
            .name("pool".into())
            .spawn(move || std::iter::from_fn(next).for_each(|job| job()))?;
    }
    Ok(sender)
}

/// Does `work` now if `callback` is undefined, and else on the pool. An error names `syscall` and `paths`.
pub fn perform(
    vm: &Vm,
    callback: Value,
    (syscall, paths): (&'static str, Vec<String>),
    work: impl FnOnce() -> io::Result<Data> + Send + 'static,
) -> JsResult {
    static POOL: OnceLock<io::Result<Sender<Job>>> = OnceLock::new();
    let deliver = move |vm: &Vm, result: io::Result<Data>| match result {
        Ok(data) => data.into_value(vm),
        Err(failure) => Err(vm.throw(error::system_error(vm, &failure, syscall, &paths))),
    };
    // For the pool, waking a thread and being woken by it cost this one about as much as several calls.
    vm.charge(Work::SystemCall, if callback.is_undefined() { 1 } else { 4 });
    if callback.is_undefined() {
        return deliver(vm, work());
    }
    let pool = POOL.get_or_init(|| start(vm)).as_ref();
    let pool = pool.map_err(|error| vm.error(format_args!("Cannot start the thread pool: {error}")))?;
    let (_, completer) = Scheduler::of(vm).request(vm, callback)?;
    let submitted = Instant::now();
    let job = move || {
        let queued = submitted.elapsed();
        let result = work();
        let times = [queued, submitted.elapsed() - queued];
        completer.complete(Box::new(move |vm| {
            if vm.events.wants(EventKind::Pool) {
                let [queued, duration] = if vm.flags.predictable { [Duration::ZERO; 2] } else { times };
                vm.events.emit(Event::Pool { job: syscall, queued, duration });
            }
            deliver(vm, result)
        }));
    };
    // Only so do jobs end in the same order in every run.
    if vm.flags.predictable {
        job();
    } else {
        pool.send(Box::new(job)).expect("the pool's threads never end");
    }
    Ok(Value::UNDEFINED)
}
