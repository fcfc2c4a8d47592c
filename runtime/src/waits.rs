//! The timer that settles the promises of `Atomics.waitAsync`.

use std::cell::Cell;
use std::time::Duration;

use upshift_builtins::binary::{AsyncWaiting, settle_async_waits};
use upshift_vm::{Function, JsResult, Native, Value, Vm, trace_fields};

use crate::event_loop::{Millis, Token};
use crate::scheduler::{Scheduler, Task};

/// How often to look for a notification that another thread may send.
const LOOK_INTERVAL: Duration = Duration::from_millis(1);

#[derive(Default)]
struct Timer(Cell<Option<Token>>);
trace_fields!(Timer {} untraced { 0 });

/// Settles the waits that have ended, and says whether there were any. If not, it has the loop come back when one can
/// end. Only in the shell does a wait keep the loop alive.
pub fn settle(vm: &Vm) -> JsResult<bool> {
    static RING: Native = Native::new("", 0, |vm, _| {
        vm.state::<Timer>().0.set(None);
        Ok(Value::UNDEFINED)
    });
    let scheduler = Scheduler::of(vm);
    let timer = &vm.state::<Timer>().0;
    timer.take().into_iter().for_each(|token| scheduler.cancel(token));
    let delay = match settle_async_waits(vm) {
        AsyncWaiting::Settled => return Ok(true),
        AsyncWaiting::Nothing => return Ok(false),
        _ if crate::shell::has_peers(vm) || crate::worker::has_peers(vm) => LOOK_INTERVAL,
        AsyncWaiting::For(time) => time,
        AsyncWaiting::Forever => return Ok(false),
    };
    let due = Millis(Millis::now(&vm.events).0.saturating_add(delay.as_millis() as u64).saturating_add(1));
    let task = Task::new(vm, Function::native(vm, &RING, &[]).into(), Value::UNDEFINED, &[]);
    timer.set(Some(scheduler.schedule(vm, task, |event_loop, token| {
        event_loop.start_timer(token, due);
        event_loop.set_referenced(token, vm.flags.shell);
    })?));
    Ok(false)
}
