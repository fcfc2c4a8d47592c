//! `napi_async_work`: a function that runs on the pool, and another that then runs on the engine's thread.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Instant;

use upshift_runtime::addons::{Pool, Times};
use upshift_vm::{JsResult, Vm};

use crate::abi::{Data, Out, required};
use crate::addons::Addons;
use crate::context::AsyncContext;
use crate::env::{Env, EnvArg};
use crate::handles::Handle;
use crate::mailbox::EngineOnly;
use crate::status::Status;

/// Whoever takes it first decides the fate of a job: a thread of the pool, or a cancellation.
#[derive(Clone, Default)]
pub struct Claim(Arc<AtomicBool>);

impl Claim {
    fn take(&self) -> bool {
        !self.0.swap(true, SeqCst)
    }
}

/// Runs `execute` on the pool and then `complete` here, unless the claim is taken first. Whoever does that keeps the mailbox's promise.
pub fn submit(
    vm: &Vm,
    execute: impl FnOnce() + Send + 'static,
    complete: impl FnOnce(&Vm) -> JsResult<()> + Copy + 'static,
) -> JsResult<Claim> {
    let pool = Pool::get(vm)?;
    let mailbox = &Addons::of(vm).mailbox;
    let address = mailbox.address();
    let complete = EngineOnly(complete);
    let claim = Claim::default();
    let pools_claim = claim.clone();
    let submitted = Instant::now();
    mailbox.promise();
    pool.submit(move || {
        if pools_claim.take() {
            let ((), times) = Times::measure(submitted, execute);
            address.post(move |vm| {
                Addons::of(vm).mailbox.keep_promise();
                times.report(vm, "add-on");
                complete.take()(vm)
            });
        }
    });
    Ok(claim)
}

type Execute = extern "C" fn(&Env, Data);
type Complete = extern "C" fn(&Env, Status, Data);

/// The completion may delete the work, so it has a copy of what it needs.
#[derive(Clone, Copy)]
struct Completion {
    env: &'static Env,
    context: AsyncContext,
    callback: Option<Complete>,
    data: Data,
}

impl Completion {
    fn run(self, status: Status) -> JsResult<()> {
        let Completion { env, context, callback: Some(callback), data } = self else { return Ok(()) };
        context.run(env.vm, || env.enter(|| callback(env, status, data)))
    }
}

struct Work {
    execute: Execute,
    completion: Completion,
    /// Of the last time that it was queued.
    claim: RefCell<Option<Claim>>,
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_async_work(
    env: EnvArg,
    resource: Handle,
    name: Handle,
    execute: Option<Execute>,
    callback: Option<Complete>,
    data: Data,
    result: Out<Box<Work>>,
) -> Status {
    env.call(|env| {
        let execute = required(execute)?;
        result.check()?;
        let completion = Completion { env, context: AsyncContext::new(env, resource, name)?, callback, data };
        result.put(Box::new(Work { execute, completion, claim: RefCell::default() }))
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_delete_async_work(env: EnvArg, work: Option<Box<Work>>) -> Status {
    env.call(|env| required(work).map(|work| work.completion.context.destroy(env)))
}

#[unsafe(no_mangle)]
extern "C" fn napi_queue_async_work(env: EnvArg, work: Option<&Work>) -> Status {
    env.call(|env| {
        let work = required(work)?;
        let Work { execute, completion, .. } = *work;
        // The add-on gets its environment on the pool too, though it must not use it there.
        let carried = EngineOnly(env);
        let data = completion.data;
        let claim = submit(env.vm, move || execute(carried.take(), data), move |_| completion.run(Status::Ok))?;
        work.claim.replace(Some(claim));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_cancel_async_work(env: EnvArg, work: Option<&Work>) -> Status {
    env.call(|env| {
        let work = required(work)?;
        Status::GenericFailure.unless(work.claim.take().is_some_and(|claim| claim.take()))?;
        let completion = work.completion;
        env.addons.mailbox.defer(move |_| completion.run(Status::Cancelled));
        env.addons.mailbox.keep_promise();
        Ok(())
    })
}
