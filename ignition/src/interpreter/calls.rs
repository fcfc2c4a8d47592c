//! Calls and `new`. A call of an interpreted function pushes a frame and stays in the dispatch loop.

use upshift_vm::events::Activity;
use upshift_vm::ic::CallSite;
use upshift_vm::{Entry, Function, Gc, Value};

use super::dispatch::{Machine, Step};
use super::{Ignition, entry};
use crate::bytecode::{CallSiteId, Reg};
use crate::{Body, body_of, ensure_compiled, not_callable, not_constructor};

/// A site's first calls are those that may last: one that is reached often has calls that return.
const EARLY_CALLS: u32 = 8;

#[inline(always)]
fn is_interpreted(function: Gc<Function>) -> bool {
    std::ptr::fn_addr_eq(function.data().entry(), entry as Entry)
}

/// The body of `function`, if a call of it would go straight to the dispatch loop.
#[inline(always)]
fn interpreted_body<'a>(function: Gc<Function>) -> Option<&'a Body> {
    let data = function.data();
    // With its budget used up, tiering wants to see the call.
    if is_interpreted(function) && data.profile.budget.get() >= 0 { Some(body_of(data)?.borrow()) } else { None }
}

impl<'a, const FAST: bool> Machine<'a, FAST> {
    #[inline(always)]
    fn call_site(&self, id: CallSiteId) -> &'a CallSite {
        // SAFETY: operands are in range.
        unsafe { self.body.call_sites.get_unchecked(id.index()) }
    }

    /// Like `slow_path`, for a call.
    #[inline(always)]
    fn slow_call(&self, site: CallSiteId, callee: Value) -> Step {
        self.slow_path()?;
        if let Some(function) = callee.as_function().filter(|&function| interpreted_body(function).is_none()) {
            // Were its entry to compile it, native frames would hold the arguments for all of its first call.
            if is_interpreted(function) {
                ensure_compiled(self.vm, function.data())?;
            }
            if self.call_site(site).count() < EARLY_CALLS && interpreted_body(function).is_none() {
                self.start_on_clear_stack()?;
            }
        }
        self.record_callee(site, callee);
        Ok(())
    }

    /// Only on the slow path.
    #[inline(always)]
    pub fn record_callee(&self, site: CallSiteId, callee: Value) {
        // SAFETY: a running function has a body.
        let holder = unsafe { body_of(self.body.owner).unwrap_unchecked() };
        self.call_site(site).record(self.vm, &*holder, &self.body.owner, callee);
    }

    #[inline(always)]
    pub fn call(&mut self, callee: Reg, this: Value, arguments: &[Value], site: CallSiteId) -> Step {
        let callee = self.get(callee);
        if FAST
            && let Some(function) = callee.as_function()
            && let Some(body) = interpreted_body(function)
            && !body.gathers_arguments
            && Ignition::running(self.vm).stack.has_room(body)
            && self.call_site(site).try_record(function)
        {
            self.frame.set_pc(self.pc);
            self.push_frame(body, function, this, arguments, Value::UNDEFINED);
            return Ok(());
        }
        self.slow_call(site, callee)?;
        let function = callee.as_function().ok_or_else(|| not_callable(self.vm, self.body, site, callee))?;
        self.invoke(function, this, arguments, Value::UNDEFINED)
    }

    #[inline(always)]
    pub fn construct(&mut self, callee: Reg, arguments: &[Value], site: CallSiteId) -> Step {
        let callee = self.get(callee);
        let new_target = self.accumulator;
        self.slow_call(site, callee)?;
        let function = callee.as_function().filter(|function| function.data().kind.is_constructor());
        let function = function.ok_or_else(|| not_constructor(self.vm, self.body, site, callee))?;
        self.invoke(function, function.this_for_construct(self.vm, new_target)?, arguments, new_target)
    }

    /// The elements of an array that the bytecode has filled with arguments, and that the program cannot reach.
    #[inline(always)]
    pub fn spread(&self, array: Reg) -> Step<&'a [Value]> {
        self.slow_path()?;
        let arguments = self.get(array).as_array().and_then(|array| array.values()).expect("it is a packed array");
        self.vm.check_argument_count(arguments.len())?;
        Ok(arguments)
    }

    #[inline(always)]
    fn invoke(&mut self, function: Gc<Function>, this: Value, arguments: &[Value], new_target: Value) -> Step {
        let vm = self.vm;
        if let Some(body) = interpreted_body(function) {
            Ignition::running(vm).stack.ensure_room(vm, body)?;
            self.push_frame(body, function, this, arguments, new_target);
            self.frame.gather_arguments(vm, arguments);
        } else {
            let _activity = vm.events.enter(Activity::Native);
            self.accumulator = function.enter(vm, this, arguments, new_target)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn push_frame(
        &mut self,
        body: &'a Body,
        callee: Gc<Function>,
        this: Value,
        arguments: &[Value],
        new_target: Value,
    ) {
        body.owner.profile.enter();
        self.frame = Ignition::running(self.vm).stack.push(self.vm, body, callee, self.next);
        self.frame.receive(body, this, arguments, new_target);
        (self.body, self.next) = (body, body.start());
    }
}
