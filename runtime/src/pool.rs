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
/// As in libuv. The work of add-ons counts on it.
const STACK_BYTES: usize = 8 << 20;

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
            .stack_size(STACK_BYTES)
            .spawn(move || std::iter::from_fn(next).for_each(|job| job()))?;
    }
    Ok(sender)
}

pub struct Pool(Sender<Job>);

impl Pool {
    /// The threads start at the first call.
    pub fn get(vm: &Vm) -> JsResult<&'static Pool> {
        static POOL: OnceLock<io::Result<Pool>> = OnceLock::new();
        let pool = POOL.get_or_init(|| start(vm).map(Pool)).as_ref();
        pool.map_err(|error| vm.error(format_args!("Cannot start the thread pool: {error}")))
    }

    pub fn submit(&self, job: impl FnOnce() + Send + 'static) {
        self.0.send(Box::new(job)).expect("the pool's threads never end");
    }
}

/// How long a job has waited, and then run.
#[derive(Clone, Copy, Default)]
pub struct Times {
    queued: Duration,
    duration: Duration,
}

impl Times {
    pub fn measure<T>(submitted: Instant, work: impl FnOnce() -> T) -> (T, Times) {
        let queued = submitted.elapsed();
        let result = work();
        (result, Times { queued, duration: submitted.elapsed() - queued })
    }

    /// Tells the event stream that the job's result is being delivered.
    pub fn report(self, vm: &Vm, job: &'static str) {
        if vm.events.wants(EventKind::Pool) {
            let Times { queued, duration } = if vm.flags.predictable { Times::default() } else { self };
            vm.events.emit(Event::Pool { job, queued, duration });
        }
    }
}

/// Does `work` now if `callback` is undefined, and else on the pool. An error names `syscall` and `paths`.
pub fn perform(
    vm: &Vm,
    callback: Value,
    (syscall, paths): (&'static str, Vec<String>),
    work: impl FnOnce() -> io::Result<Data> + Send + 'static,
) -> JsResult {
    let deliver = move |vm: &Vm, result: io::Result<Data>| match result {
        Ok(data) => data.into_value(vm),
        Err(failure) => Err(vm.throw(error::system_error(vm, &failure, syscall, &paths))),
    };
    // For the pool, waking a thread and being woken by it cost this one about as much as several calls.
    vm.charge(Work::SystemCall, if callback.is_undefined() { 1 } else { 4 });
    if callback.is_undefined() {
        return deliver(vm, work());
    }
    let pool = Pool::get(vm)?;
    let (_, completer) = Scheduler::of(vm).request(vm, callback)?;
    let submitted = Instant::now();
    let job = move || {
        let (result, times) = Times::measure(submitted, work);
        completer.complete(Box::new(move |vm| {
            times.report(vm, syscall);
            deliver(vm, result)
        }));
    };
    // Only so do jobs end in the same order in every run.
    if vm.flags.predictable {
        job();
    } else {
        pool.submit(job);
    }
    Ok(Value::UNDEFINED)
}
