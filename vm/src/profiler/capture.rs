//! Copying the chain of frames in a signal handler.
//!
//! There is room for one sample, and `state` says whose it is: the handler's from a request until it is full, and the
//! reader's from then on. The handler neither locks nor allocates. It may find a frame that is linked but not yet
//! written, so it follows no pointer that leads out of the engine's stacks.

use std::cell::{Cell, UnsafeCell};
use std::ffi::{c_int, c_void};
use std::io;
use std::mem::offset_of;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicUsize};
use std::time::Instant;

use crate::events::{Activity, ActivityCell};
use crate::{Frame, Vm};

/// Of a deeper stack, the innermost frames are kept.
const MOST_FRAMES: usize = 1024;

const EMPTY: u8 = 0;
const REQUESTED: u8 = 1;
const FULL: u8 = 2;

thread_local! {
    static ATTACHED: Cell<*const Capture> = const { Cell::new(std::ptr::null()) };
}

pub(super) struct RawFrame {
    pub owner: usize,
    pub position: usize,
    /// The word below the frame. While native code calls, that is usually the return address.
    pub below: usize,
}

pub(super) struct RawSample {
    pub time: Instant,
    pub activity: Activity,
    pub program_counter: usize,
    /// Innermost first. It never outgrows its first capacity.
    pub frames: Vec<RawFrame>,
}

/// What is known of the engine once it is attached.
struct Target {
    thread: libc::pthread_t,
    /// The address of the word that holds it.
    top_frame: usize,
    native_stack: Range<usize>,
}

pub(super) struct Capture {
    state: AtomicU8,
    sample: UnsafeCell<RawSample>,
    activity: ActivityCell,
    target: OnceLock<Target>,
    second_stack_start: AtomicUsize,
    second_stack_end: AtomicUsize,
}

// SAFETY: `state` gives the sample to one thread at a time.
unsafe impl Sync for Capture {}

impl Capture {
    pub fn new(activity: ActivityCell) -> Capture {
        let frames = Vec::with_capacity(MOST_FRAMES);
        let sample = RawSample { time: Instant::now(), activity: Activity::Idle, program_counter: 0, frames };
        Capture {
            state: AtomicU8::new(EMPTY),
            sample: UnsafeCell::new(sample),
            activity,
            target: OnceLock::new(),
            second_stack_start: AtomicUsize::new(0),
            second_stack_end: AtomicUsize::new(0),
        }
    }

    /// Has this thread answer requests.
    ///
    /// # Safety
    /// [`Capture::detach`] must be called on this thread before either `self` or `vm` goes.
    pub unsafe fn attach(&self, vm: &Vm) -> io::Result<()> {
        if !ATTACHED.get().is_null() {
            return Err(io::Error::other("--cpu-prof can sample only one engine on each thread"));
        }
        // SAFETY: zeros are an action with no flags and an empty mask, and the handler is safe at any moment.
        let status = unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = on_signal as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
            libc::sigaction(libc::SIGPROF, &action, std::ptr::null_mut())
        };
        if status != 0 {
            return Err(io::Error::last_os_error());
        }
        self.target.get_or_init(|| Target {
            // SAFETY: it has no preconditions.
            thread: unsafe { libc::pthread_self() },
            top_frame: vm.top_frame.as_ptr() as usize,
            native_stack: upshift_gc::stack_bounds(),
        });
        ATTACHED.set(self);
        Ok(())
    }

    /// The handler stays, since a signal may be on its way.
    pub fn detach() {
        ATTACHED.set(std::ptr::null());
    }

    pub fn set_second_stack(&self, memory: Range<usize>) {
        // In between, the range is empty.
        self.second_stack_start.store(memory.start, Release);
        self.second_stack_end.store(memory.end, Release);
    }

    pub fn activity(&self) -> Activity {
        self.activity.get()
    }

    /// Asks for a sample, unless one is on its way or waits to be read.
    pub fn request(&self) {
        let Some(target) = self.target.get() else { return };
        if self.state.compare_exchange(EMPTY, REQUESTED, Release, Relaxed).is_ok() {
            // SAFETY: the engine's thread waits for the sampler's to end.
            unsafe { libc::pthread_kill(target.thread, libc::SIGPROF) };
        }
    }

    /// Gives `read` the sample that waits, if one does. Callers must exclude each other, and those of `request`.
    pub fn take(&self, read: impl FnOnce(&RawSample)) {
        if self.state.load(Acquire) == FULL {
            // SAFETY: the handler leaves a full sample alone.
            read(unsafe { &*self.sample.get() });
            self.state.store(EMPTY, Release);
        }
    }

    fn fill(&self, target: &Target, program_counter: usize) {
        // SAFETY: a sample that is requested is the handler's.
        let sample = unsafe { &mut *self.sample.get() };
        sample.time = Instant::now();
        sample.activity = self.activity();
        sample.program_counter = program_counter;
        sample.frames.clear();

        // What lies below this function's own frame may not be mapped.
        let native_stack = std::ptr::from_ref(&program_counter).addr()..target.native_stack.end;
        let second_stack = self.second_stack_start.load(Acquire)..self.second_stack_end.load(Acquire);
        // SAFETY: it is given only the engine's own word, and aligned addresses in its stacks.
        let word_at = |address: usize| unsafe { (address as *const usize).read_volatile() };
        let mut frame = word_at(target.top_frame);
        // The base frame lies in neither stack, so it ends the walk too.
        while sample.frames.len() < MOST_FRAMES && frame.is_multiple_of(align_of::<Frame>()) {
            let lies_in = |stack: &Range<usize>| stack.contains(&frame) && frame + size_of::<Frame>() <= stack.end;
            let below = if lies_in(&native_stack) {
                word_at(frame - size_of::<usize>())
            } else if lies_in(&second_stack) {
                0
            } else {
                break;
            };
            let owner = word_at(frame + offset_of!(Frame, owner));
            let position = word_at(frame + offset_of!(Frame, position));
            sample.frames.push(RawFrame { owner, position, below });
            frame = word_at(frame + offset_of!(Frame, previous));
        }
    }
}

fn program_counter(context: &libc::ucontext_t) -> usize {
    #[cfg(target_arch = "x86_64")]
    let address = context.uc_mcontext.gregs[libc::REG_RIP as usize];
    #[cfg(target_arch = "aarch64")]
    let address = context.uc_mcontext.pc;
    address as usize
}

extern "C" fn on_signal(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: a capture is detached before it goes.
    let Some(capture) = (unsafe { ATTACHED.get().as_ref() }) else { return };
    if let Some(target) = capture.target.get()
        && capture.state.load(Acquire) == REQUESTED
    {
        // SAFETY: with `SA_SIGINFO`, the third argument is the interrupted context.
        capture.fill(target, program_counter(unsafe { &*context.cast() }));
        capture.state.store(FULL, Release);
    }
}
