//! The end of a program or a worker, and the hooks that hear of it.
//!
//! The program can no longer run. First the work on the pool is waited for. Then the hooks run, the newest first, and among them
//! the thread-safe functions close. An add-on's finalizers have the place of its loading, so they run after all its hooks.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::Arc;

use upshift_vm::Vm;

use crate::abi::{Data, Out, required};
use crate::addons::Addons;
use crate::env::{Env, EnvArg};
use crate::mailbox::Address;
use crate::status::Status;
use crate::threadsafe::Threadsafe;

type PlainHook = extern "C" fn(Data);
type AsyncHook = extern "C" fn(*mut AsyncHandle, Data);

pub enum Hook {
    Plain(PlainHook, Data),
    Async(AsyncHook, *mut AsyncHandle, Data),
    Threadsafe(Arc<Threadsafe>),
    Finalizers(&'static Env),
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct HookId(u64);

/// `napi_async_cleanup_hook_handle`. Removing it is how a hook that has been called says that it is done.
pub struct AsyncHandle {
    cleanup: &'static Cleanup,
    id: HookId,
    /// Once the hook has been called. It may then finish on another thread.
    address: Option<Address>,
}

#[derive(Default)]
pub struct Cleanup {
    hooks: RefCell<BTreeMap<HookId, Hook>>,
    last_id: Cell<HookId>,
    has_begun: Cell<bool>,
}

impl Cleanup {
    #[inline(always)]
    pub fn has_begun(&self) -> bool {
        self.has_begun.get()
    }

    pub fn add(&self, hook: Hook) -> HookId {
        self.last_id.update(|HookId(last)| HookId(last + 1));
        self.hooks.borrow_mut().insert(self.last_id.get(), hook);
        self.last_id.get()
    }

    pub fn remove(&self, id: HookId) {
        self.hooks.borrow_mut().remove(&id);
    }

    fn find(&self, function: PlainHook, data: Data) -> Option<HookId> {
        let hooks = self.hooks.borrow();
        let mut newest_first = hooks.iter().rev();
        newest_first.find_map(|(&id, hook)| match *hook {
            Hook::Plain(known, known_data) if std::ptr::fn_addr_eq(known, function) && known_data == data => Some(id),
            _ => None,
        })
    }
}

pub fn tear_down(vm: &Vm) {
    let Addons { cleanup, mailbox, handles, references, .. } = Addons::of(vm);
    cleanup.has_begun.set(true);
    mailbox.settle();
    for (_, hook) in std::iter::from_fn(|| cleanup.hooks.borrow_mut().pop_last()) {
        handles.in_scope(|| match hook {
            Hook::Plain(function, data) => function(data),
            Hook::Async(function, handle, data) => {
                mailbox.promise();
                // SAFETY: freeing the handle would have removed the hook.
                unsafe { (*handle).address = Some(mailbox.address()) };
                function(handle, data);
            }
            Hook::Threadsafe(function) => _ = function.finalize().map_err(|throw| vm.catch(throw)),
            Hook::Finalizers(env) => {
                mailbox.settle();
                references.finalize_all(env);
                mailbox.settle();
            }
        });
    }
    mailbox.settle();
}

#[unsafe(no_mangle)]
extern "C" fn napi_add_env_cleanup_hook(env: EnvArg, function: Option<PlainHook>, data: Data) -> Status {
    env.call(|env| required(function).map(|function| _ = env.addons.cleanup.add(Hook::Plain(function, data))))
}

#[unsafe(no_mangle)]
extern "C" fn napi_remove_env_cleanup_hook(env: EnvArg, function: Option<PlainHook>, data: Data) -> Status {
    env.call(|env| {
        let cleanup = &env.addons.cleanup;
        cleanup.find(required(function)?, data).inspect(|&id| cleanup.remove(id));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_add_async_cleanup_hook(
    env: EnvArg,
    function: Option<AsyncHook>,
    data: Data,
    result: Out<*mut AsyncHandle>,
) -> Status {
    env.call(|env| {
        let function = required(function)?;
        let cleanup = &env.addons.cleanup;
        let handle = Box::into_raw(Box::new(AsyncHandle { cleanup, id: HookId::default(), address: None }));
        let id = cleanup.add(Hook::Async(function, handle, data));
        // SAFETY: nothing has used the pointer yet.
        unsafe { (*handle).id = id };
        result.offer(handle);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_remove_async_cleanup_hook(handle: Option<Box<AsyncHandle>>) -> Status {
    Status::of(|| {
        let AsyncHandle { cleanup, id, address } = *required(handle)?;
        match address {
            Some(address) => address.post(|vm| {
                Addons::of(vm).mailbox.keep_promise();
                Ok(())
            }),
            None => cleanup.remove(id),
        }
        Ok(())
    })
}
