//! `napi_value`, and handle scopes.
//!
//! The collector moves young cells, and an add-on may keep a value where no scan of the stack finds it. So a handle of a cell is
//! the position of a traced slot, written as a word that looks like a pointer. Any other value is its own handle.
//!
//! Closing a scope only lowers the top. Many add-ons close their scope just before they return a value from it, which works in
//! Node because nothing has used the slot since. The next collection drops the slots above the top, so none is ever stale.

use std::cell::{Cell, RefCell};
use std::num::NonZeroUsize;

use upshift_vm::{Field, Trace, Tracer, Value};

use crate::abi::{Out, required};
use crate::env::EnvArg;
use crate::status::{Outcome, Status};

/// `napi_value`
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Handle(u64);

impl Handle {
    pub const NULL: Handle = Handle(0);
    /// That of cells.
    const ALIGNMENT: u64 = 8;

    #[inline(always)]
    fn of_slot(index: usize) -> Handle {
        Handle((index as u64 + 1) * Handle::ALIGNMENT)
    }
}

/// `napi_handle_scope`: one more than the top to go back to. In an escapable one, the slot below that awaits the value.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Scope(NonZeroUsize);

impl Scope {
    fn base(self) -> usize {
        self.0.get() - 1
    }
}

#[derive(Default)]
pub struct Handles {
    slots: RefCell<Vec<Field>>,
    top: Cell<usize>,
    /// Those that add-ons have opened.
    open_scopes: Cell<usize>,
}

impl Trace for Handles {
    fn trace(&self, tracer: &mut Tracer) {
        self.slots.borrow_mut().truncate(self.top.get());
        self.slots.trace(tracer);
    }
}

impl Handles {
    #[inline(always)]
    pub fn add(&self, value: Value) -> Handle {
        if value.is_cell() { Handle::of_slot(self.push(value)) } else { Handle(value.bits()) }
    }

    #[inline(always)]
    fn push(&self, value: Value) -> usize {
        let index = self.top.replace(self.top.get() + 1);
        if self.slots().get(index).map(|slot| slot.init(value)).is_none() {
            self.grow(value);
        }
        index
    }

    #[cold]
    fn grow(&self, value: Value) {
        self.slots.borrow_mut().push(Field::new(value));
    }

    #[inline(always)]
    fn slots(&self) -> &[Field] {
        // SAFETY: each caller is done with the slice before the list can grow or be traced.
        unsafe { &*self.slots.as_ptr() }
    }

    /// `None` for null, and for a handle whose slot is gone.
    #[inline(always)]
    pub fn get(&self, handle: Handle) -> Option<Value> {
        // SAFETY: it is not zero, and it is used as a value only if it is no pointer.
        let word = (handle.0 != 0).then(|| unsafe { Value::from_bits(handle.0) })?;
        if !word.is_cell() {
            return Some(word);
        }
        self.slots().get(((handle.0 / Handle::ALIGNMENT) as usize).wrapping_sub(1))?.get().present()
    }

    /// It also closes the scopes that `body` leaves open.
    #[inline(always)]
    pub fn in_scope<T>(&self, body: impl FnOnce() -> T) -> T {
        let top = self.top.get();
        let open_scopes = self.open_scopes.get();
        let result = body();
        self.lower(top);
        self.open_scopes.set(open_scopes);
        result
    }

    #[inline(always)]
    fn lower(&self, top: usize) {
        self.top.set(top.min(self.top.get()));
    }

    fn open(&self) -> Scope {
        self.open_scopes.update(|count| count + 1);
        Scope(NonZeroUsize::MIN.saturating_add(self.top.get()))
    }

    fn close(&self, scope: Option<Scope>) -> Outcome {
        let scope = required(scope)?;
        self.open_scopes.set(Status::HandleScopeMismatch.if_none(self.open_scopes.get().checked_sub(1))?);
        self.lower(scope.base());
        Ok(())
    }
}

#[unsafe(no_mangle)]
extern "C" fn napi_open_handle_scope(env: EnvArg, result: Out<Scope>) -> Status {
    env.call(|env| {
        result.check()?;
        result.put(env.addons.handles.open())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_close_handle_scope(env: EnvArg, scope: Option<Scope>) -> Status {
    env.call(|env| env.addons.handles.close(scope))
}

#[unsafe(no_mangle)]
extern "C" fn napi_open_escapable_handle_scope(env: EnvArg, result: Out<Scope>) -> Status {
    env.call(|env| {
        result.check()?;
        env.addons.handles.push(Value::HOLE);
        result.put(env.addons.handles.open())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_close_escapable_handle_scope(env: EnvArg, scope: Option<Scope>) -> Status {
    napi_close_handle_scope(env, scope)
}

#[unsafe(no_mangle)]
extern "C" fn napi_escape_handle(env: EnvArg, scope: Option<Scope>, escapee: Handle, result: Out<Handle>) -> Status {
    env.call(|env| {
        let index = required(scope)?.base().wrapping_sub(1);
        let value = env.value(escapee)?;
        result.check()?;
        let slot = required(env.addons.handles.slots().get(index))?;
        Status::EscapeCalledTwice.unless(slot.get().is_hole())?;
        slot.init(value);
        result.put(Handle::of_slot(index))
    })
}
