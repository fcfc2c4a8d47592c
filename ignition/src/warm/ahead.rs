//! The thread that makes bytecode before it is needed.
//!
//! It takes the profile's functions in the order of their first calls. A function can be compiled once the one around it has
//! been, by either thread. It also reads and pre-parses the CommonJS modules, which then lead to their functions.
//!
//! Nothing of the profile goes into the result. A unit is used only for the very summary that it was made from, and a module
//! only if the program gives the same text. A failure is dropped, and the engine comes upon it in its own time.
//!
//! The engine waits only for a module that is being pre-parsed. A function that is not ready, it compiles itself.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::Read;
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::sync::{Arc, Mutex, MutexGuard};

use upshift_frontend::{self as frontend, Arena, FunctionSummary, Source};

use super::format::SavedScript;
use super::index::{Index, Rank};
use crate::bytecode::Unit;
use crate::compile::{COMMON_JS, EXTRA_STACK};
use crate::generator::{self, Goal};

const STACK_BYTES: usize = 8 * EXTRA_STACK;
/// The most source that is read ahead, in code units.
const MAX_READ_UNITS: u64 = 128 << 20;

#[derive(Default)]
enum Slot<T> {
    #[default]
    Empty,
    Ready(T),
    /// The engine has come for it.
    Closed,
}

struct Compiled {
    summary: FunctionSummary,
    unit: Unit,
}

struct Shared {
    index: Arc<Index>,
    /// By rank.
    units: Vec<Mutex<Slot<Box<Compiled>>>>,
    /// By path. A slot is locked while the thread works on it.
    modules: HashMap<String, Mutex<Slot<FunctionSummary>>>,
}

fn lock<T>(slot: &Mutex<T>) -> MutexGuard<'_, T> {
    slot.lock().expect("a panic ends the process")
}

fn close<T>(slot: &Mutex<Slot<T>>) -> Option<T> {
    match std::mem::replace(&mut *lock(slot), Slot::Closed) {
        Slot::Ready(result) => Some(result),
        Slot::Empty | Slot::Closed => None,
    }
}

enum Task {
    /// The script of the function of that rank.
    Module(frontend::Options, generator::Options),
    Function(FunctionSummary, generator::Options),
}

type Tasks = Vec<(Rank, Task)>;

/// The thread ends when this is dropped.
pub struct Ahead {
    shared: Arc<Shared>,
    tasks: Sender<Tasks>,
}

impl Ahead {
    /// `None` if the system refuses a thread.
    pub fn start(index: Arc<Index>) -> Option<Ahead> {
        let units = index.profile.functions.iter().map(|_| Mutex::default()).collect();
        let scripts = index.profile.scripts.iter().filter(|script| script.commonjs);
        let modules = scripts.map(|script| (script.name.clone(), Mutex::default())).collect();
        let shared = Arc::new(Shared { index, units, modules });
        let (tasks, receiver) = channel();
        let thread = std::thread::Builder::new().name("parser".into()).stack_size(STACK_BYTES);
        let worker = shared.clone();
        thread.spawn(move || worker.work(&receiver)).ok().map(|_| Ahead { shared, tasks })
    }

    /// The options are those for a program's own text.
    pub fn read_files(&self, parser: frontend::Options, generator: generator::Options) {
        let profile = &self.shared.index.profile;
        let mut is_met = vec![false; profile.scripts.len()];
        let mut units = 0;
        let mut tasks = Tasks::new();
        for (rank, function) in profile.functions.iter().enumerate() {
            let script = &profile.scripts[function.script as usize];
            if script.commonjs && !std::mem::replace(&mut is_met[function.script as usize], true) {
                units += u64::from(script.length);
                tasks.extend((units <= MAX_READ_UNITS).then_some((Rank(rank), Task::Module(parser, generator))));
            }
        }
        self.send(tasks);
    }

    pub fn offer_inner_functions(&self, unit: &Unit, options: generator::Options) {
        self.send(self.shared.inner_functions(unit, options).collect());
    }

    fn send(&self, tasks: Tasks) {
        if !tasks.is_empty() {
            self.tasks.send(tasks).expect("the thread outlives its sender");
        }
    }

    pub fn take_module(&self, path: &str, source: &Source) -> Option<FunctionSummary> {
        close(self.shared.modules.get(path)?).filter(|summary| summary.source().text() == source.text())
    }

    pub fn take_unit(&self, summary: &FunctionSummary) -> Option<Unit> {
        let rank = self.shared.rank_of(summary)?;
        let compiled = close(&self.shared.units[rank.0])?;
        compiled.summary.is(summary).then_some(compiled.unit)
    }
}

impl Shared {
    fn rank_of(&self, summary: &FunctionSummary) -> Option<Rank> {
        self.index.find(summary.source(), summary.span())
    }

    fn task_for(&self, summary: &FunctionSummary, options: generator::Options) -> Option<(Rank, Task)> {
        Some((self.rank_of(summary)?, Task::Function(summary.clone(), options)))
    }

    fn inner_functions(&self, unit: &Unit, options: generator::Options) -> impl Iterator<Item = (Rank, Task)> {
        unit.functions.iter().filter_map(move |inner| self.task_for(&inner.summary, options))
    }

    fn work(&self, receiver: &Receiver<Tasks>) {
        let mut queue = BTreeMap::new();
        let mut arena = Arena::new();
        // The engine always has this much stack for compiling, so what succeeds here would have succeeded there.
        let stack_limit = (&raw const arena).addr() - EXTRA_STACK;
        loop {
            match receiver.try_recv() {
                Ok(tasks) => queue.extend(tasks),
                Err(TryRecvError::Disconnected) => return,
                Err(TryRecvError::Empty) => match queue.pop_first() {
                    Some((rank, Task::Module(parser, generator))) => {
                        let summary = self.prepare_module(rank, &frontend::Options { stack_limit, ..parser });
                        queue.extend(summary.and_then(|summary| self.task_for(&summary, generator)));
                    }
                    Some((rank, Task::Function(summary, options))) => {
                        arena.reset();
                        let options = generator::Options { stack_limit, ..options };
                        self.prepare_unit(rank, summary, options, &arena, &mut queue);
                    }
                    None => queue.extend(receiver.recv().unwrap_or_default()),
                },
            }
        }
    }

    fn prepare_module(&self, rank: Rank, options: &frontend::Options) -> Option<FunctionSummary> {
        let script = &self.index.profile.scripts[self.index.function(rank).script as usize];
        let slot = self.modules.get(&script.name).filter(|slot| matches!(*lock(slot), Slot::Empty))?;
        // Outside the lock, so that the engine never waits for a file that it has not asked for.
        let source = read_if_unchanged(script)?;
        let mut slot = lock(slot);
        if !matches!(*slot, Slot::Empty) {
            return None;
        }
        let summary = frontend::parse_function_body(&source, &COMMON_JS, options).ok()?;
        *slot = Slot::Ready(summary.clone());
        Some(summary)
    }

    fn prepare_unit(
        &self,
        rank: Rank,
        summary: FunctionSummary,
        options: generator::Options,
        arena: &Arena,
        queue: &mut BTreeMap<Rank, Task>,
    ) {
        let slot = &self.units[rank.0];
        if !matches!(*lock(slot), Slot::Empty) {
            return;
        }
        let Ok(parsed) = frontend::parse_function(arena, &summary, options.stack_limit) else { return };
        let Ok(unit) = generator::generate(&parsed, Goal::Function(&summary), &options) else { return };
        queue.extend(self.inner_functions(&unit, options));
        let result = Box::new(Compiled { summary, unit });
        let mut slot = lock(slot);
        if matches!(*slot, Slot::Empty) {
            *slot = Slot::Ready(result);
        }
    }
}

/// Opens nothing but a regular file of about the right size.
fn read_if_unchanged(script: &SavedScript) -> Option<Source> {
    const MAX_BYTES_PER_UNIT: u64 = 3;
    let length = u64::from(script.length);
    let size = std::fs::metadata(&script.name).ok().filter(|file| file.is_file())?.len();
    if size == 0 || !(length..=length * MAX_BYTES_PER_UNIT).contains(&size) {
        return None;
    }
    let mut bytes = Vec::with_capacity(size as usize);
    File::open(&script.name).ok()?.take(size).read_to_end(&mut bytes).ok()?;
    // The engine drops a byte order mark, which would be white space here.
    if bytes.starts_with("\u{feff}".as_bytes()) {
        return None;
    }
    let source = if bytes.is_ascii() { Source::from_latin1(bytes) } else { str::from_utf8(&bytes).ok()?.into() };
    (source.checksum() == script.crc32).then_some(source)
}
