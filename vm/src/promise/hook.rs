//! The host's function that hears of each callback, for Node's `async_hooks`. Until one is set, it costs a branch.

use crate::{JsResult, Value, Vm};

impl Vm {
    /// The async context for a callback of this kind that is being queued. `owner` is what it belongs to, if anything.
    #[inline(always)]
    pub fn context_for_callback(&self, kind: &'static str, owner: Value) -> Value {
        match self.async_hook.get() {
            None => self.async_context.get(),
            Some(_) => self.tell_async_hook(kind, owner),
        }
    }

    /// Runs a callback in the context that it was queued with. The hook does not hear of the end of one that throws.
    #[inline(always)]
    pub fn run_callback(&self, context: Value, callback: impl FnOnce() -> JsResult<()>) -> JsResult<()> {
        self.async_context.init(context);
        if self.async_hook.get().is_some() {
            self.tell_async_hook("before", context);
        }
        callback()?;
        if self.async_hook.get().is_some() {
            self.tell_async_hook("after", Value::UNDEFINED);
        }
        Ok(())
    }

    /// The hook deals with its own errors, so it can fail only for lack of stack.
    #[cold]
    pub fn tell_async_hook(&self, event: &'static str, subject: Value) -> Value {
        let called =
            self.async_hook.get().map(|hook| self.call(hook, Value::UNDEFINED, &[self.literal(event).into(), subject]));
        called.and_then(|called| called.map_err(|throw| self.catch(throw)).ok()).unwrap_or(self.async_context.get())
    }
}
