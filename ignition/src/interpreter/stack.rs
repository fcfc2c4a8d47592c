//! The interpreter's frames. Each is a header and then its registers, and they follow each other in one stack.
//!
//! The collector traces the registers precisely, so every register of a frame holds a value from the start.

use std::cell::{Cell, OnceCell};
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use upshift_vm::{Field, Frame, Function, Gc, JsResult, Tracer, Value, Vm};

use crate::bytecode::{Reg, RegList};
use crate::{Body, create_arguments, create_rest};

#[repr(C)]
struct Header {
    /// Its position is the address of the bytecode that is running, as of the last slow path; or zero while optimized
    /// code stands in for the frame.
    link: Frame,
    body: *const Body,
    /// Where the frame below goes on. Null if the frame was entered from outside the dispatch loop.
    return_pc: *const u8,
    /// Set only in a frame that was entered from outside: where its arguments are, or null if that is not known.
    arguments: Cell<MaybeUninit<*const *const [Value]>>,
}

const HEADER_WORDS: usize = size_of::<Header>() / size_of::<Value>();
/// Registers are cleared this many at a time, which may go past the end of a frame.
const CLEARED_AT_ONCE: usize = 4;

/// A frame that is on the stack, as the address of its `r0`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(super) struct Registers(NonNull<Value>);

impl Registers {
    /// The running frame.
    ///
    /// # Safety
    /// The top of the engine's chain is an interpreted frame.
    #[inline(always)]
    pub unsafe fn current(vm: &Vm) -> Registers {
        // SAFETY: a link is the start of its header.
        unsafe { Registers::after(vm.top_frame.get().cast()) }
    }

    /// The registers of a frame of the engine's chain, if it is interpreted.
    pub fn of(frame: &Frame) -> Option<Registers> {
        let is_interpreted = frame.function().is_some_and(|function| function.as_native().is_none());
        // SAFETY: a link is the start of its header.
        is_interpreted.then(|| unsafe { Registers::after(std::ptr::from_ref(frame).cast()) })
    }

    /// # Safety
    /// `header` is in the stack.
    #[inline(always)]
    unsafe fn after(header: *const Header) -> Registers {
        // SAFETY: the registers follow the header.
        Registers(unsafe { NonNull::new_unchecked(header.add(1).cast_mut().cast()) })
    }

    #[inline(always)]
    fn header<'a>(self) -> &'a Header {
        // SAFETY: the header precedes the registers, and does not change but for its cell.
        unsafe { self.0.cast::<Header>().sub(1).as_ref() }
    }

    #[inline(always)]
    pub fn link<'a>(self) -> &'a Frame {
        &self.header().link
    }

    #[inline(always)]
    pub fn body<'a>(self) -> &'a Body {
        // SAFETY: the frame keeps its function alive, and so the body, which never moves.
        unsafe { &*self.header().body }
    }

    #[inline(always)]
    pub fn return_pc(self) -> *const u8 {
        self.header().return_pc
    }

    /// What a frame that has no `return_pc` was called with.
    pub fn arguments_from_outside<'a>(self) -> Option<&'a [Value]> {
        assert!(self.return_pc().is_null());
        // SAFETY: `push_from_outside` has set it, to what outlives the frame.
        unsafe { self.header().arguments.get().assume_init().as_ref().map(|&arguments| &*arguments) }
    }

    #[inline(always)]
    pub fn pc(self) -> *const u8 {
        self.link().position.get() as *const u8
    }

    #[inline(always)]
    pub fn set_pc(self, pc: *const u8) {
        self.link().position.set(pc as usize);
    }

    #[inline(always)]
    pub fn callee(self) -> Gc<Function> {
        // SAFETY: no bytecode writes this register.
        unsafe { self.get(Reg::CALLEE).as_function().unwrap_unchecked() }
    }

    #[inline(always)]
    pub fn get(self, register: Reg) -> Value {
        debug_assert!(register.0 < self.body().unit.code.register_count);
        // SAFETY: bytecode names only registers of its frame.
        unsafe { self.0.add(register.index()).read() }
    }

    #[inline(always)]
    pub fn set(self, register: Reg, value: Value) {
        debug_assert!(register.0 < self.body().unit.code.register_count);
        // SAFETY: as for `get`.
        unsafe { self.0.add(register.index()).write(value) }
    }

    /// Only the collector changes them while the frame waits, and it moves no cell that Rust code has loaded.
    #[inline(always)]
    pub fn list<'a>(self, list: RegList) -> &'a [Value] {
        // SAFETY: as for `get`.
        unsafe { std::slice::from_raw_parts(self.0.add(list.first.index()).as_ptr(), list.count as usize) }
    }

    pub fn all<'a>(self) -> &'a [Field] {
        // SAFETY: a field is a value that may change.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast(), self.body().unit.code.register_count as usize) }
    }

    /// Fills the registers of a new frame, as a call does.
    #[inline(always)]
    pub fn receive(self, body: &Body, this: Value, arguments: &[Value], new_target: Value) {
        self.set(Reg::NEW_TARGET, new_target);
        self.set(Reg::THIS, this);
        // The writes are volatile so that these short loops stay loops, and do not become calls or vector code.
        // SAFETY: the stack has room for the frame, and for the overshoot.
        unsafe {
            let first = self.0.add(Reg::FIRST_PARAMETER.index());
            let mut next = first;
            let end = self.0.add(body.unit.code.register_count as usize);
            loop {
                (0..CLEARED_AT_ONCE).for_each(|index| next.add(index).write_volatile(Value::UNDEFINED));
                next = next.add(CLEARED_AT_ONCE);
                if next >= end {
                    break;
                }
            }
            for (index, &argument) in arguments.iter().enumerate() {
                if index >= body.unit.parameter_count as usize {
                    break;
                }
                first.add(index).write_volatile(argument);
            }
        }
    }

    /// Gives a new frame its `arguments` object and its rest array, if it has registers for them.
    #[inline(always)]
    pub fn gather_arguments(self, vm: &Vm, arguments: &[Value]) {
        #[inline(never)]
        fn gather(vm: &Vm, frame: Registers, arguments: &[Value]) {
            let body = frame.body();
            if let Some((register, kind)) = body.unit.arguments {
                frame.set(register, create_arguments(vm, frame.callee(), kind, arguments).into());
            }
            if let Some(register) = body.unit.rest {
                frame.set(register, create_rest(vm, body.owner.realm, body.unit.parameter_count, arguments).into());
            }
        }
        if self.body().gathers_arguments {
            gather(vm, self, arguments);
        }
    }

    /// Overwrites all but the callee and its context. Registers for which there is no value become `undefined`.
    pub fn restore(self, values: &[Value]) {
        for (index, register) in self.all().iter().enumerate().skip(Reg::NEW_TARGET.index()) {
            register.init(values.get(index).copied().unwrap_or_default());
        }
    }
}

/// It is allocated at the first call, and the operating system provides its pages as they are touched.
#[derive(Default)]
pub(super) struct Stack {
    /// Where the next frame goes.
    top: Cell<usize>,
    /// A call whose frame would end beyond this overflows the stack.
    limit: Cell<usize>,
    memory: OnceCell<Box<[Cell<MaybeUninit<Value>>]>>,
}

impl Stack {
    /// Beyond the limit. Optimized code that is left near the limit needs frames for functions that already run.
    const RESERVE_BYTES: usize = 4 << 20;

    #[inline(always)]
    fn end_of_next(&self, body: &Body) -> usize {
        self.top.get() + (HEADER_WORDS + body.unit.code.register_count as usize) * size_of::<Value>()
    }

    #[inline(always)]
    pub fn has_room(&self, body: &Body) -> bool {
        self.end_of_next(body) <= self.limit.get()
    }

    #[inline(always)]
    pub fn ensure_room(&self, vm: &Vm, body: &Body) -> JsResult<()> {
        if self.has_room(body) { Ok(()) } else { self.ensure_room_beyond_limit(vm, body, 0) }
    }

    /// Like `ensure_room`, for a function that is already running in optimized code.
    pub fn ensure_reserve(&self, vm: &Vm, body: &Body) -> JsResult<()> {
        self.ensure_room_beyond_limit(vm, body, Stack::RESERVE_BYTES)
    }

    #[cold]
    fn ensure_room_beyond_limit(&self, vm: &Vm, body: &Body, bytes: usize) -> JsResult<()> {
        self.memory.get_or_init(|| {
            let usable = vm.flags.stack_size << 10;
            let words = (usable + Stack::RESERVE_BYTES) / size_of::<Value>() + CLEARED_AT_ONCE;
            // SAFETY: the words may be uninitialized.
            let memory: Box<[Cell<MaybeUninit<Value>>]> = unsafe { Box::new_uninit_slice(words).assume_init() };
            self.top.set(memory.as_ptr() as usize);
            self.limit.set(memory.as_ptr() as usize + usable);
            let addresses = self.top.get()..self.top.get() + size_of_val(&*memory);
            vm.profiler.iter().for_each(|profiler| profiler.add_stack(addresses.clone()));
            memory
        });
        if self.end_of_next(body) <= self.limit.get() + bytes { Ok(()) } else { Err(vm.stack_overflow()) }
    }

    /// Starts a frame, for which there is room. `receive` or `restore` must follow before anything allocates.
    #[inline(always)]
    pub fn push(&self, vm: &Vm, body: &Body, callee: Gc<Function>, return_pc: *const u8) -> Registers {
        let header = self.top.replace(self.end_of_next(body)) as *mut Header;
        let previous = vm.top_frame.replace(header.cast());
        let link = Frame { previous, owner: body.owner.cell(), position: Cell::new(body.start() as usize) };
        // SAFETY: there is room.
        let frame = unsafe {
            header.write(Header { link, body, return_pc, arguments: Cell::new(MaybeUninit::uninit()) });
            Registers::after(header)
        };
        frame.set(Reg::CALLEE, callee.into());
        frame.set(Reg::CONTEXT, callee.context());
        frame
    }

    /// Like `push`, from outside the dispatch loop. `arguments` must outlive the frame.
    #[inline(always)]
    pub fn push_from_outside(
        &self,
        vm: &Vm,
        body: &Body,
        callee: Gc<Function>,
        arguments: Option<&&[Value]>,
    ) -> Registers {
        let frame = self.push(vm, body, callee, std::ptr::null());
        let arguments = arguments.map_or(std::ptr::null(), |arguments| std::ptr::from_ref(arguments).cast());
        frame.header().arguments.set(MaybeUninit::new(arguments));
        frame
    }

    /// Ends the topmost frame.
    #[inline(always)]
    pub fn pop(&self, vm: &Vm, frame: Registers) {
        vm.top_frame.set(frame.link().previous);
        self.top.set(std::ptr::from_ref(frame.header()) as usize);
    }

    pub fn trace(&self, tracer: &mut Tracer) {
        // SAFETY: frames follow each other up to the top.
        let frame_at =
            |address| (address < self.top.get()).then(|| unsafe { Registers::after(address as *const Header) });
        let mut next = self.memory.get().and_then(|memory| frame_at(memory.as_ptr() as usize));
        while let Some(frame) = next {
            next = frame_at(frame.all().as_ptr_range().end as usize);
            frame.trace(next, tracer);
        }
    }
}
