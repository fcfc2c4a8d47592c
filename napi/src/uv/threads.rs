//! libuv's threads, locks and clock. On Linux its types are those of POSIX, and its errors their negatives.

use std::ffi::{c_int, c_uint, c_void};
use std::os::unix::thread::JoinHandleExt;
use std::ptr::{null, null_mut};
use std::time::Duration;

use libc::{pthread_cond_t, pthread_mutex_t, pthread_once_t, pthread_rwlock_t, pthread_t};

use crate::abi::{Data, Out};

/// That of a main thread, which libuv gives to the others too.
const STACK_BYTES: usize = 8 << 20;

/// Each row is a function of libuv, and the call that does its work. Where libuv's returns nothing, the result is ignored.
macro_rules! posix {
    ($($name:ident($($parameter:ident: $type:ty),*) = $call:expr;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($parameter: $type),*) -> c_int {
            // SAFETY: libuv's contract is that of the call.
            -unsafe { $call }
        }
    )*};
}

posix! {
    uv_mutex_init(mutex: *mut pthread_mutex_t) = libc::pthread_mutex_init(mutex, null());
    uv_mutex_destroy(mutex: *mut pthread_mutex_t) = libc::pthread_mutex_destroy(mutex);
    uv_mutex_lock(mutex: *mut pthread_mutex_t) = libc::pthread_mutex_lock(mutex);
    uv_mutex_trylock(mutex: *mut pthread_mutex_t) = libc::pthread_mutex_trylock(mutex);
    uv_mutex_unlock(mutex: *mut pthread_mutex_t) = libc::pthread_mutex_unlock(mutex);
    uv_rwlock_init(lock: *mut pthread_rwlock_t) = libc::pthread_rwlock_init(lock, null());
    uv_rwlock_destroy(lock: *mut pthread_rwlock_t) = libc::pthread_rwlock_destroy(lock);
    uv_rwlock_rdlock(lock: *mut pthread_rwlock_t) = libc::pthread_rwlock_rdlock(lock);
    uv_rwlock_rdunlock(lock: *mut pthread_rwlock_t) = libc::pthread_rwlock_unlock(lock);
    uv_rwlock_wrlock(lock: *mut pthread_rwlock_t) = libc::pthread_rwlock_wrlock(lock);
    uv_rwlock_wrunlock(lock: *mut pthread_rwlock_t) = libc::pthread_rwlock_unlock(lock);
    uv_cond_init(condition: *mut pthread_cond_t) = libc::pthread_cond_init(condition, null());
    uv_cond_destroy(condition: *mut pthread_cond_t) = libc::pthread_cond_destroy(condition);
    uv_cond_signal(condition: *mut pthread_cond_t) = libc::pthread_cond_signal(condition);
    uv_cond_broadcast(condition: *mut pthread_cond_t) = libc::pthread_cond_broadcast(condition);
    uv_cond_wait(condition: *mut pthread_cond_t, mutex: *mut pthread_mutex_t) = libc::pthread_cond_wait(condition, mutex);
    uv_once(guard: *mut pthread_once_t, callback: extern "C" fn()) = libc::pthread_once(guard, callback);
    uv_thread_join(thread: &pthread_t) = libc::pthread_join(*thread, null_mut::<*mut c_void>());
}

#[unsafe(no_mangle)]
extern "C" fn uv_thread_create(result: Out<pthread_t>, entry: extern "C" fn(Data), data: Data) -> c_int {
    match std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || entry(data)) {
        Ok(thread) => {
            result.offer(thread.into_pthread_t());
            0
        }
        Err(error) => -error.raw_os_error().unwrap_or(libc::EAGAIN),
    }
}

#[unsafe(no_mangle)]
extern "C" fn uv_thread_self() -> pthread_t {
    // SAFETY: it cannot fail.
    unsafe { libc::pthread_self() }
}

#[unsafe(no_mangle)]
extern "C" fn uv_thread_equal(left: &pthread_t, right: &pthread_t) -> c_int {
    (left == right).into()
}

#[unsafe(no_mangle)]
extern "C" fn uv_sleep(milliseconds: c_uint) {
    std::thread::sleep(Duration::from_millis(milliseconds.into()));
}

#[unsafe(no_mangle)]
extern "C" fn uv_hrtime() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes only `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}
