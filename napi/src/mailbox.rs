//! What other threads have for the engine's thread to do.
//!
//! All letters pass through one channel and one handle of the event loop, and each is a task of its own. That handle keeps the
//! loop alive while anything *holds* it. At the end, when the loop has stopped, the channel is read directly.

use std::cell::{Cell, OnceCell};
use std::sync::mpsc::{Receiver, Sender, channel};

use upshift_runtime::addons::{Scheduler, Task};
use upshift_runtime::event_loop::{Notifier, Token};
use upshift_vm::{Function, JsResult, Native, Value, Vm};

use crate::addons::{Addons, lasting};

type Letter = Box<dyn FnOnce(&Vm) -> JsResult<()> + Send>;

/// A value that other threads may carry, but only the engine's may use, and only while the engine runs.
#[derive(Clone, Copy)]
pub struct EngineOnly<T>(pub T);

// SAFETY: see the type. One that a dead engine leaves behind is dropped elsewhere, so it must have nothing to drop there.
unsafe impl<T> Send for EngineOnly<T> {}
// SAFETY: likewise.
unsafe impl<T> Sync for EngineOnly<T> {}

impl<T> EngineOnly<T> {
    /// A closure that calls this captures the whole wrapper, and not just its field.
    pub fn take(self) -> T {
        self.0
    }
}

/// With it, any thread posts letters.
#[derive(Clone)]
pub struct Address {
    sender: Sender<Letter>,
    notifier: Notifier,
}

impl Address {
    /// A letter to an engine that is gone is dropped.
    pub fn post(&self, letter: impl FnOnce(&Vm) -> JsResult<()> + Send + 'static) {
        if self.sender.send(Box::new(letter)).is_ok() {
            self.notifier.notify();
        }
    }
}

struct Open {
    vm: &'static Vm,
    address: Address,
    receiver: Receiver<Letter>,
    token: Token,
}

#[derive(Default)]
pub struct Mailbox {
    open: OnceCell<Open>,
    holds: Cell<usize>,
    /// The holds that even the end of the program waits for.
    promised: Cell<usize>,
}

static DELIVER: Native = Native::new("", 0, |vm, _| {
    let letter = Addons::of(vm).mailbox.opened().receiver.try_recv();
    letter.map_or(Ok(()), |letter| letter(vm)).map(|()| Value::UNDEFINED)
});

impl Mailbox {
    pub fn open(&self, vm: &Vm) -> JsResult<()> {
        if self.open.get().is_none() {
            let deliver = Function::native(vm, &DELIVER, &[]).into();
            let task = Task::in_context(vm, Value::UNDEFINED, deliver, Value::UNDEFINED, &[]);
            let (token, notifier) = Scheduler::of(vm).expect(vm, task, false)?;
            let (sender, receiver) = channel();
            // SAFETY: it is the engine.
            let vm = unsafe { lasting(vm) };
            _ = self.open.set(Open { vm, address: Address { sender, notifier }, receiver, token });
            self.set_holds(0);
        }
        Ok(())
    }

    fn opened(&self) -> &Open {
        self.open.get().expect("it is opened before an add-on runs")
    }

    pub fn address(&self) -> Address {
        self.opened().address.clone()
    }

    fn set_holds(&self, holds: usize) {
        let Open { vm, token, .. } = self.opened();
        self.holds.set(holds);
        Scheduler::of(vm).with_loop(|event_loop| event_loop.set_referenced(*token, holds > 0));
    }

    /// Takes or gives up the hold that `is_held` stands for.
    pub fn hold(&self, is_held: &Cell<bool>, wanted: bool) {
        match (is_held.replace(wanted), wanted) {
            (false, true) => self.set_holds(self.holds.get() + 1),
            (true, false) => self.set_holds(self.holds.get() - 1),
            _ => {}
        }
    }

    /// A letter is sure to come, which will call [`Mailbox::keep_promise`].
    pub fn promise(&self) {
        self.promised.update(|count| count + 1);
        self.set_holds(self.holds.get() + 1);
    }

    pub fn keep_promise(&self) {
        self.promised.update(|count| count - 1);
        self.set_holds(self.holds.get() - 1);
    }

    /// Has `task` run in a later task, or at the end.
    pub fn defer(&'static self, task: impl FnOnce(&Vm) -> JsResult<()> + Copy + 'static) {
        self.promise();
        let parts = EngineOnly((self, task));
        self.opened().address.post(move |vm| {
            let (mailbox, task) = parts.take();
            mailbox.keep_promise();
            task(vm)
        });
    }

    /// Delivers letters, without the loop, until all that were promised have come. Nobody is left to hear of their exceptions.
    pub fn settle(&self) {
        while self.promised.get() > 0 {
            let Open { vm, receiver, .. } = self.opened();
            let letter = receiver.recv().expect("the mailbox has a sender of its own");
            _ = letter(vm).map_err(|throw| vm.catch(throw));
        }
    }
}
