//! What `node:v8` and `perf_hooks` ask of the engine: its heap, its collections and its flags.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use upshift_vm::typed_array::Block;
use upshift_vm::{Args, Collection, JsResult, List, Member, Promise, Text, Value, Vm, trace_fields};

use super::{array, text};
use crate::event_loop::Notifier;
use crate::options::{self, Options};
use crate::scheduler::{Scheduler, Task};

pub static MEMBERS: &[Member] = &[
    Member::method("usage", 0, |vm, _| Ok(array(vm, &usage(vm).map(Value::from)))),
    Member::method("setFlags", 1, set_flags),
    Member::method("watchCollections", 1, watch_collections),
    Member::method("takeCollections", 0, take_collections),
    Member::method("isOneByte", 1, |vm, args| {
        Ok(matches!(args.get(0).to_js_string(vm)?.text(vm), Text::Latin1(_)).into())
    }),
];

/// In bytes: the young, old and large spaces; what is committed; all that was ever allocated; buffers; and the two limits.
type Usage = [usize; 8];

struct Pause {
    kind: Collection,
    is_forced: bool,
    start: Duration,
    length: Duration,
    usage_after: Usage,
}

/// Engine state.
#[derive(Default)]
struct Collections {
    watcher: RefCell<Option<Notifier>>,
    pauses: RefCell<Vec<Pause>>,
    /// The program has called `gc`.
    is_forced: Cell<bool>,
    /// What the program has set `--expose-gc` to.
    exposes_gc: Cell<Option<bool>>,
}
trace_fields!(Collections {} untraced { watcher, pauses, is_forced, exposes_gc });

/// `gc([isMinor or { type, execution }])`
pub fn gc(vm: &Vm, args: &Args<'_>) -> JsResult {
    let says = |key, word| match args.get(0).as_object() {
        Some(options) => Ok(text(vm, options.get(vm, vm.key(key))?)? == word),
        None => Ok(false),
    };
    let is_minor = args.get(0) == Value::TRUE || says("type", "minor")?;
    let is_async = says("execution", "async")?;
    let is_forced = &vm.state::<Collections>().is_forced;
    is_forced.set(true);
    vm.collect_garbage(if is_minor { Collection::Scavenge } else { Collection::MarkSweep });
    is_forced.set(false);
    if is_async { Promise::resolved(vm, Value::UNDEFINED).map(Value::from) } else { Ok(Value::UNDEFINED) }
}

/// Gives the current realm the global of `--expose-gc`.
pub fn expose_gc(vm: &Vm) {
    static GC: &[Member] = &[Member::method("gc", 0, gc)];
    if vm.state::<Collections>().exposes_gc.get().unwrap_or(vm.flags.expose_gc) {
        vm.global().define_members(vm, GC);
    }
}

fn usage(vm: &Vm) -> Usage {
    let usage = vm.heap.usage();
    [
        usage.young,
        usage.old_pointer + usage.old_data,
        usage.large,
        usage.committed.max(usage.total()),
        usage.total_allocated as usize,
        Block::total_size(),
        vm.flags.max_semi_space_size << 20,
        vm.flags.max_old_space_size << 20,
    ]
}

/// `setFlags(text)` gives the reason if it refuses. An engine has been built around all its flags but two.
fn set_flags(vm: &Vm, args: &Args<'_>) -> JsResult {
    let exposes_gc = &vm.state::<Collections>().exposes_gc;
    let mut options = Options::default();
    options.flags = vm.flags.clone();
    options.flags.expose_gc = exposes_gc.get().unwrap_or(vm.flags.expose_gc);
    options.flags.allow_natives_syntax = vm.allows_natives.get();
    if let Err(problem) = options::split(&text(vm, args.get(0))?).and_then(|words| options.read_all(&words)) {
        return super::string(vm, &problem);
    }
    let wants_gc = std::mem::replace(&mut options.flags.expose_gc, vm.flags.expose_gc);
    let wants_natives = std::mem::replace(&mut options.flags.allow_natives_syntax, vm.flags.allow_natives_syntax);
    if options.flags != vm.flags || !options.node.is_empty() {
        return super::string(vm, "only --expose-gc and --allow-natives-syntax can change while a program runs");
    }
    exposes_gc.set(Some(wants_gc));
    vm.allows_natives.set(wants_natives);
    Ok(Value::UNDEFINED)
}

pub fn note_collection(vm: &Vm, kind: Collection, pause: Duration) {
    let state = vm.state::<Collections>();
    let Some(watcher) = &*state.watcher.borrow() else { return };
    // The virtual clock has charged for the collection as the bytes were allocated.
    let length = if vm.events.meter().is_some() { Duration::ZERO } else { pause };
    let start = vm.events.elapsed().saturating_sub(length);
    let mut pauses = state.pauses.borrow_mut();
    if pauses.is_empty() {
        watcher.notify();
    }
    pauses.push(Pause { kind, is_forced: state.is_forced.get(), start, length, usage_after: usage(vm) });
}

/// `watchCollections(callback)` gives a token. With no callback, it stops noting them.
fn watch_collections(vm: &Vm, args: &Args<'_>) -> JsResult {
    let state = vm.state::<Collections>();
    let Some(callback) = args.get(0).defined() else {
        state.watcher.take();
        state.pauses.take();
        return Ok(Value::UNDEFINED);
    };
    let (token, notifier) = Scheduler::of(vm).expect(vm, Task::new(vm, callback, Value::UNDEFINED, &[]), false)?;
    state.watcher.replace(Some(notifier));
    Ok(token.0.into())
}

/// Gives `[kind, isForced, start, duration, usage afterwards]` for each, with Node's numbers for the kinds.
fn take_collections(vm: &Vm, _: &Args<'_>) -> JsResult {
    let row = |pause: Pause| {
        let kind = match pause.kind {
            Collection::Scavenge => 1,
            Collection::MarkSweep => 4,
            Collection::MarkStep => 8,
        };
        let [start, length] = [pause.start, pause.length].map(|time| Value::number(time.as_secs_f64() * 1e3));
        let usage = array(vm, &pause.usage_after.map(Value::from));
        array(vm, &[Value::int(kind), pause.is_forced.into(), start, length, usage])
    };
    let pauses = vm.state::<Collections>().pauses.take();
    Ok(array(vm, &List::<Value>::collect(vm, pauses.into_iter().map(row))))
}
