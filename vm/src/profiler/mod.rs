//! The profiler of `--cpu-prof`: samples of the whole JavaScript stack, by the wall clock.
//!
//! A thread of its own sends the engine's thread a signal at each interval, and the handler copies the chain of frames.
//! It can strike at any instruction, so nothing here reads the heap: a frame's owner is only an address, and the engine
//! has said beforehand what lies there. Before an address gets a new meaning, the sample that is waiting is counted.
//!
//! | module | its job |
//! | --- | --- |
//! | `capture` | the signal, and the copy of the chain |
//! | `owners` | from addresses to functions, inlined ones too |
//! | `tree` | the profile |

mod capture;
mod owners;
mod tree;

use std::cell::RefCell;
use std::io;
use std::ops::Range;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::events::{Activity, ActivityCell, FunctionRef};
use crate::{Code, FunctionData, Gc, Vm};
use capture::Capture;
use owners::{NativeCode, Owner, Owners};
pub use tree::{CallNode, CallNodeId, CpuProfile, Subject, SubjectId};

/// One engine's.
pub struct Profiler {
    shared: Arc<Shared>,
    sampler: RefCell<Option<Sampler>>,
}

struct Shared {
    capture: Capture,
    tables: Mutex<Tables>,
}

#[derive(Default)]
struct Tables {
    owners: Owners,
    profile: CpuProfile,
}

struct Sampler {
    /// Dropped to end the thread.
    running: mpsc::Sender<()>,
    thread: JoinHandle<()>,
}

impl Shared {
    /// The tables, with every sample so far.
    fn settled(&self) -> MutexGuard<'_, Tables> {
        let mut tables = self.tables.lock().expect("no holder panics");
        self.capture.take(|sample| {
            let Tables { owners, profile } = &mut *tables;
            let mut stack = owners.resolve(sample);
            match sample.activity {
                Activity::Interpreter | Activity::Native | Activity::Helpers | Activity::Builtins => {}
                Activity::Collector => stack = vec![SubjectId::COLLECTOR],
                Activity::Idle => stack = vec![SubjectId::IDLE],
                Activity::Policy | Activity::Recording => stack.clear(),
                Activity::Parser | Activity::Compilers => stack.insert(0, SubjectId::COMPILER),
            }
            profile.add(sample.time, &stack);
        });
        tables
    }

    fn tick(&self) {
        let mut tables = self.settled();
        // A signal would wake an engine that sleeps.
        if self.capture.activity() == Activity::Idle {
            tables.profile.add(Instant::now(), &[SubjectId::IDLE]);
        } else {
            self.capture.request();
        }
    }
}

/// A twin counts as the function that it stands in for.
fn reference(function: &FunctionData) -> FunctionRef {
    function.original().map_or_else(|| function.reference(), |original| original.reference())
}

impl Profiler {
    pub(crate) fn new(activity: ActivityCell) -> Profiler {
        let shared = Shared { capture: Capture::new(activity), tables: Mutex::default() };
        Profiler { shared: Arc::new(shared), sampler: RefCell::default() }
    }

    /// Begins to sample `vm`, which owns the profiler, and must be the only one on this thread to be sampled.
    pub fn start(&self, vm: &Vm) -> io::Result<()> {
        let interval = Duration::from_micros(vm.flags.cpu_prof_interval.into());
        // SAFETY: `stop` detaches it, and the engine calls that before it goes.
        unsafe { self.shared.capture.attach(vm) }?;
        let shared = self.shared.clone();
        let (running, stopped) = mpsc::channel();
        let thread = thread::Builder::new().name("profiler".into()).spawn(move || {
            while stopped.recv_timeout(interval) == Err(RecvTimeoutError::Timeout) {
                shared.tick();
            }
        });
        let thread = thread.inspect_err(|_| Capture::detach())?;
        self.sampler.replace(Some(Sampler { running, thread }));
        Ok(())
    }

    /// Gives the profile, unless it was not started or has been stopped already.
    pub fn stop(&self) -> Option<CpuProfile> {
        let Sampler { running, thread } = self.sampler.take()?;
        drop(running);
        thread.join().expect("the sampler does not panic");
        Capture::detach();
        let mut profile = self.shared.settled().profile.clone();
        profile.length = profile.start.elapsed();
        Some(profile)
    }

    /// Frames may lie in that memory too, and not only in the native stack. It stays as long as the engine does.
    pub fn add_stack(&self, memory: Range<usize>) {
        self.shared.capture.set_second_stack(memory);
    }

    #[cold]
    pub(crate) fn add_function(&self, function: &FunctionData) {
        let mut tables = self.shared.settled();
        let subject = tables.profile.subject(reference(function));
        tables.owners.insert(std::ptr::from_ref(function).addr(), Owner::Function(subject));
    }

    /// The cell at `address` owns frames, but is no function.
    pub(crate) fn add_other(&self, address: usize) {
        self.shared.settled().owners.insert(address, Owner::Other);
    }

    /// `code` is about to be installed at `addresses`. `locations` are ranges of offsets in it, with their positions.
    #[cold]
    pub fn add_code(&self, code: Gc<Code>, addresses: Range<usize>, locations: &[(Range<u32>, u32)]) {
        let mut tables = self.shared.settled();
        let mut known = rustc_hash::FxHashMap::default();
        let mut subject = |function: Gc<FunctionData>| {
            *known.entry(function.id).or_insert_with(|| tables.profile.subject(reference(&function)))
        };
        let positions = code.positions.get().into_iter().flatten();
        let safepoints = code.frame_map.get().into_iter().flat_map(|map| &map.safepoints);
        let native = NativeCode {
            addresses,
            function: subject(code.function),
            positions: positions.map(|at| (subject(at.function), at.caller)).collect(),
            locations: locations.into(),
            safepoints: safepoints.map(|safepoint| safepoint.position).collect(),
        };
        tables.owners.insert(code.address(), Owner::Code(native));
    }
}
