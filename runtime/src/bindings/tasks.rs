//! Putting callbacks on the loop and on the queues that are drained between them.

use upshift_vm::{Args, JsResult, List, Member, Value, Vm};

use crate::event_loop::{Millis, Phase, Token};
use crate::scheduler::{Scheduler, Task};
use crate::{library, report};

pub static MEMBERS: &[Member] = &[
    Member::method("now", 0, |vm, _| Ok(Value::number(Millis::now(&vm.events).0 as f64))),
    Member::method("startTimer", 3, start_timer),
    Member::method("queuePending", 2, |vm, args| queue(vm, args, Phase::Pending)),
    Member::method("queueCheck", 2, |vm, args| queue(vm, args, Phase::Check)),
    Member::method("queueClose", 2, |vm, args| queue(vm, args, Phase::Close)),
    Member::method("cancel", 1, |vm, args| {
        let token = token(vm, args.get(0))?;
        if let Some([context, _]) = vm.async_hook.get().and_then(|_| Scheduler::of(vm).context_and_owner(token)) {
            vm.tell_async_hook("cancel", context);
        }
        Scheduler::of(vm).cancel(token);
        Ok(Value::UNDEFINED)
    }),
    Member::method("setReferenced", 2, |vm, args| {
        let token = token(vm, args.get(0))?;
        Scheduler::of(vm).with_loop(|event_loop| event_loop.set_referenced(token, args.get(1).to_boolean()));
        Ok(Value::UNDEFINED)
    }),
    Member::method("nextTick", 1, next_tick),
    Member::method("queueMicrotask", 1, queue_microtask),
    Member::method("getContext", 0, |vm, _| Ok(vm.async_context.get())),
    Member::method("setContext", 1, |vm, args| {
        vm.async_context.init(args.get(0));
        Ok(Value::UNDEFINED)
    }),
    Member::method("setAsyncHook", 1, |vm, args| {
        vm.async_hook.init(args.get(0).defined());
        Ok(Value::UNDEFINED)
    }),
    // The `this` of each callback that keeps the loop alive.
    Member::method("activeOwners", 0, |vm, _| {
        let scheduler = Scheduler::of(vm);
        let tokens = scheduler.with_loop(|event_loop| event_loop.referenced_tokens()).unwrap_or_default();
        let owners = tokens.into_iter().filter_map(|token| Some(scheduler.context_and_owner(token)?[1]));
        Ok(super::array(vm, &List::<Value>::collect(vm, owners)))
    }),
    // In milliseconds: when the loop began, or -1, and how long it has been idle.
    Member::method("times", 0, |vm, _| {
        let scheduler = Scheduler::of(vm);
        let start = scheduler.loop_start.get().map_or(-1.0, |start| start.as_secs_f64() * 1e3);
        let idle = scheduler.with_loop(|event_loop| event_loop.idle_time).unwrap_or_default();
        Ok(super::array(vm, &[start, idle.as_secs_f64() * 1e3].map(Value::number)))
    }),
    Member::method("pollCounts", 0, |vm, _| {
        let polls = Scheduler::of(vm).with_loop(|event_loop| event_loop.polls).unwrap_or_default();
        Ok(super::array(vm, &[polls.phases, polls.events, polls.events_waiting].map(Value::from)))
    }),
    Member::method("throwRejection", 1, |vm, args| Err(report::throw_rejection(vm, args.get(0)))),
];

pub fn token(vm: &Vm, value: Value) -> JsResult<Token> {
    if let Some(index) = value.as_index() {
        return Ok(Token(index as usize));
    }
    Ok(Token(value.to_index(vm, "token")? as usize))
}

/// `startTimer(due, callback, this, ...arguments)`
fn start_timer(vm: &Vm, args: &Args<'_>) -> JsResult {
    let due = Millis(args.get(0).to_length(vm)?);
    let task = Task::new(vm, args.get(1), args.get(2), args.rest(3));
    Ok(Scheduler::of(vm).schedule(vm, task, |event_loop, token| event_loop.start_timer(token, due))?.0.into())
}

/// `queuePHASE(callback, this, ...arguments)`
fn queue(vm: &Vm, args: &Args<'_>, phase: Phase) -> JsResult {
    let task = Task::new(vm, args.get(0), args.get(1), args.rest(2));
    Ok(Scheduler::of(vm).schedule(vm, task, |event_loop, token| event_loop.queue(token, phase))?.0.into())
}

fn callback(vm: &Vm, value: Value) -> JsResult {
    if value.is_callable() {
        return Ok(value);
    }
    library::call(
        vm,
        "internal/errors",
        "checkType",
        &[value, vm.intern("callback").into(), vm.intern("function").into()],
    )
}

fn next_tick(vm: &Vm, args: &Args<'_>) -> JsResult {
    Scheduler::of(vm)
        .next_tick(vm, Task::of_kind(vm, "tick", callback(vm, args.get(0))?, Value::UNDEFINED, args.rest(1)));
    Ok(Value::UNDEFINED)
}

pub fn queue_microtask(vm: &Vm, args: &Args<'_>) -> JsResult {
    vm.enqueue_microtask(callback(vm, args.get(0))?);
    Ok(Value::UNDEFINED)
}
