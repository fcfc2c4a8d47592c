//! One add-on in one engine, and the crossings between the two.
//!
//! C cannot unwind. So an exception that reaches a function of the API is taken from the engine and kept in the
//! environment, and thrown again when the add-on returns. Meanwhile, functions that could run the program refuse to.

use std::cell::Cell;
use std::ffi::{CString, c_char};

use upshift_vm::{Field, Gc, JsResult, Object, Value, Vm, trace_fields};

use crate::abi::{Data, Out, required};
use crate::addons::{Addons, lasting};
use crate::handles::Handle;
use crate::references::{Finalize, Finalizer, Reference};
use crate::status::{Failure, Outcome, Status};

/// The version of Node-API that an add-on was built for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Version(pub i32);

impl Version {
    /// Of an add-on that does not say. Older ones behave alike.
    pub const DEFAULT: Version = Version(8);
    pub const TEN: Version = Version(10);
    /// `process.versions.napi` says the same.
    pub const NEWEST: Version = Version::TEN;
    pub const EXPERIMENTAL: Version = Version(i32::MAX);
}

/// `napi_extended_error_info`
#[derive(Default)]
#[repr(C)]
struct LastError {
    message: Cell<*const c_char>,
    engine_reserved: usize,
    engine_code: u32,
    status: Cell<Status>,
}

pub struct Env {
    pub vm: &'static Vm,
    pub addons: &'static Addons,
    pub version: Version,
    pub exception: Field<Option<Value>>,
    last_error: LastError,
    file_url: CString,
    instance_data: Cell<Data>,
    instance_finalizer: Cell<Option<&'static Reference>>,
}
trace_fields!(Env { exception } untraced { vm, addons, version, last_error, file_url, instance_data, instance_finalizer });

impl Env {
    pub fn create(vm: &Vm, version: Version, file_url: CString) -> &'static Env {
        let addons = Addons::of(vm);
        let boxed = Box::new(Env {
            // SAFETY: it is the engine.
            vm: unsafe { lasting(vm) },
            addons,
            version,
            exception: Field::default(),
            last_error: LastError::default(),
            file_url,
            instance_data: Cell::default(),
            instance_finalizer: Cell::default(),
        });
        // SAFETY: the box is never taken from the list.
        let env = unsafe { lasting(&*boxed) };
        addons.envs.borrow_mut().push(boxed);
        env
    }

    /// Calls into the add-on, in a handle scope of its own. Throws what that leaves pending.
    #[inline(always)]
    pub fn enter<T>(&self, call: impl FnOnce() -> T) -> JsResult<T> {
        self.last_error.status.set(Status::Ok);
        let result = self.addons.handles.in_scope(call);
        self.throw_pending().map(|()| result)
    }

    #[inline(always)]
    pub fn throw_pending(&self) -> JsResult<()> {
        let Some(exception) = self.exception.get() else { return Ok(()) };
        self.exception.init(None);
        Err(self.vm.rethrow(exception))
    }

    #[inline(always)]
    pub fn can_run_js(&self) -> bool {
        !self.addons.cleanup.has_begun() && !self.vm.is_terminating()
    }

    #[inline(always)]
    pub fn handle(&self, value: impl Into<Value>) -> Handle {
        self.addons.handles.add(value.into())
    }

    #[inline(always)]
    pub fn give(&self, result: Out<Handle>, value: impl Into<Value>) -> Outcome {
        result.put(self.handle(value))
    }

    /// For an argument that may be null.
    #[inline(always)]
    pub fn optional(&self, handle: Handle) -> Option<Value> {
        self.addons.handles.get(handle)
    }

    #[inline(always)]
    pub fn value(&self, handle: Handle) -> Outcome<Value> {
        required(self.optional(handle))
    }

    /// ToObject
    #[inline(always)]
    pub fn object(&self, handle: Handle) -> Outcome<Gc<Object>> {
        let value = self.value(handle)?;
        value.as_object().map_or_else(|| Status::ObjectExpected.if_thrown(value.to_object(self.vm)), Ok)
    }

    /// Takes a failure's exception from the engine.
    #[cold]
    pub fn note(&self, failure: Failure) -> Status {
        if let Some(throw) = failure.throw {
            self.exception.init(Some(self.vm.catch(throw)));
        }
        failure.status
    }
}

/// `napi_env`, as an argument.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct EnvArg(pub Option<&'static Env>);

impl EnvArg {
    /// The frame of a function that works while an exception is pending.
    #[inline(always)]
    pub fn call(self, body: impl FnOnce(&'static Env) -> Outcome) -> Status {
        let Some(env) = self.0 else { return Status::InvalidArg };
        let status = body(env).map_or_else(|failure| env.note(failure), |()| Status::Ok);
        env.last_error.status.set(status);
        status
    }

    /// The frame of one that may run the program, or throw.
    #[inline(always)]
    pub fn call_js(self, body: impl FnOnce(&'static Env) -> Outcome) -> Status {
        self.call(|env| {
            Status::PendingException.unless(env.exception.get().is_none())?;
            let refusal = if env.version >= Version::TEN { Status::CannotRunJs } else { Status::PendingException };
            refusal.unless(env.can_run_js())?;
            body(env)
        })
    }

    /// The frame of one that only asks what a value is.
    #[inline(always)]
    pub fn test(self, value: Handle, result: Out<bool>, test: impl FnOnce(Value) -> bool) -> Status {
        self.call(|env| result.put(test(env.value(value)?)))
    }
}

/// The one function that leaves the last status as it is.
#[unsafe(no_mangle)]
extern "C" fn napi_get_last_error_info(env: EnvArg, result: Out<&LastError>) -> Status {
    let Some(Env { last_error, .. }) = env.0.filter(|_| result.is_wanted()) else {
        return env.call(|_| result.check());
    };
    last_error.message.set(last_error.status.get().message().map_or(std::ptr::null(), |message| message.as_ptr()));
    result.offer(last_error);
    Status::Ok
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_version(env: EnvArg, result: Out<Version>) -> Status {
    env.call(|_| result.put(Version::NEWEST))
}

#[repr(C)]
struct NodeVersion {
    numbers: [u32; 3],
    release: &'static u8,
}

/// It agrees with `process.version`.
#[unsafe(no_mangle)]
extern "C" fn napi_get_node_version(env: EnvArg, result: Out<&NodeVersion>) -> Status {
    static FOLLOWED: NodeVersion = NodeVersion { numbers: [26, 0, 0], release: &c"node".to_bytes_with_nul()[0] };
    env.call(|_| result.put(&FOLLOWED))
}

#[unsafe(no_mangle)]
extern "C" fn node_api_get_module_file_name(env: EnvArg, result: Out<*const c_char>) -> Status {
    env.call(|env| result.put(env.file_url.as_ptr()))
}

/// Data that is replaced is not finalized.
#[unsafe(no_mangle)]
extern "C" fn napi_set_instance_data(env: EnvArg, data: Data, finalize: Option<Finalize>, hint: Data) -> Status {
    env.call(|env| {
        let references = &env.addons.references;
        let finalizer = Finalizer::new(env, finalize, data, hint).map(|finalizer| references.add_held(finalizer));
        env.instance_finalizer.replace(finalizer).inspect(|replaced| references.delete(replaced));
        env.instance_data.set(data);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_instance_data(env: EnvArg, result: Out<Data>) -> Status {
    env.call(|env| result.put(env.instance_data.get()))
}

#[unsafe(no_mangle)]
extern "C" fn napi_adjust_external_memory(env: EnvArg, change: i64, result: Out<i64>) -> Status {
    env.call(|env| {
        result.check()?;
        env.vm.heap.add_external_bytes(change.max(0) as usize);
        env.addons.external_memory.update(|total| total.saturating_add(change));
        result.put(env.addons.external_memory.get())
    })
}
