//! One chain of frames for all tiers. It gives stack traces and the current realm.

use crate::events::Site;
use crate::heap::{Gc, Kind};
use crate::{Code, FunctionData, InlinedPosition, Origin, Realm, Vm};
use std::cell::Cell;
use upshift_gc::CellPtr;

/// Lies in the interpreter's stack or on the native one.
#[repr(C)]
pub struct Frame {
    pub previous: *const Frame,
    /// A `FunctionData` (interpreted or a builtin), a `Code`, or a `Realm` that Rust code has entered. Each is old,
    /// and has its realm in the word after its header.
    pub owner: CellPtr,
    /// For an interpreted function, whatever the interpreter likes; for code, the call that is running.
    pub position: Cell<usize>,
}

impl Frame {
    /// Runs `body` with a frame of `owner` on top.
    #[inline(always)]
    pub(crate) fn run<T>(vm: &Vm, owner: CellPtr, body: impl FnOnce() -> T) -> T {
        let frame = Frame { previous: vm.top_frame.get(), owner, position: Cell::new(0) };
        vm.top_frame.set(&frame);
        let result = body();
        vm.top_frame.set(frame.previous);
        result
    }

    pub fn function(&self) -> Option<Gc<FunctionData>> {
        Gc::checked(self.owner)
    }

    pub fn code(&self) -> Option<Gc<Code>> {
        Gc::checked(self.owner)
    }
}

/// One activation of a function, be it interpreted, optimized, inlined or a builtin.
#[derive(Clone, Copy)]
pub struct StackFrame {
    pub function: Gc<FunctionData>,
    pub bytecode_offset: u32,
    pub optimized: bool,
}

impl From<InlinedPosition> for StackFrame {
    fn from(at: InlinedPosition) -> StackFrame {
        StackFrame { function: at.function, bytecode_offset: at.offset, optimized: true }
    }
}

impl StackFrame {
    /// Where in its script the function is.
    pub fn source_position(&self, vm: &Vm) -> u32 {
        vm.interpreter().source_position(self.function, self.bytecode_offset)
    }

    pub fn site(&self, vm: &Vm) -> Site {
        let bytecode_offset = self.bytecode_offset;
        let Origin::Source { script, .. } = &self.function.origin else {
            return Site { file: "<builtin>".into(), line: 0, column: 0, bytecode_offset };
        };
        let at = script.source.line_column(self.source_position(vm));
        Site { file: script.name.clone(), line: at.line, column: at.column, bytecode_offset }
    }
}

impl Vm {
    /// The chain, innermost first. It is good until the innermost frame returns.
    pub fn frames(&self) -> impl Iterator<Item = &Frame> {
        // SAFETY: a frame is unlinked before it goes away.
        std::iter::successors(unsafe { self.top_frame.get().as_ref() }, |frame| unsafe { frame.previous.as_ref() })
    }

    /// The functions that are running, innermost first.
    pub fn stack_frames(&self) -> impl Iterator<Item = StackFrame> {
        self.frames().flat_map(|frame| self.functions_in(frame))
    }

    /// The functions that run in one frame, innermost first.
    pub fn functions_in(&self, frame: &Frame) -> impl Iterator<Item = StackFrame> + use<> {
        let plain = frame.function().map(|function| {
            let interpreted = function.as_native().is_none();
            let bytecode_offset = if interpreted { self.interpreter().bytecode_offset(frame) } else { 0 };
            StackFrame { function, bytecode_offset, optimized: false }
        });
        plain.into_iter().chain(frame.inlined_positions().map(StackFrame::from))
    }

    /// The realm of the running function; with none, the engine's first.
    #[inline(always)]
    pub fn realm(&self) -> Gc<Realm> {
        // SAFETY: the chain always ends in the base frame, and every owner has its realm after its header.
        unsafe { (*self.top_frame.get()).owner.cast::<Gc<Realm>>().add(1).read() }
    }

    pub fn first_realm(&self) -> Gc<Realm> {
        self.frames().last().and_then(|base| Gc::checked(base.owner)).expect("the base frame is the first realm's")
    }

    /// The realm of whoever called the running builtin.
    pub fn caller_realm(&self) -> Gc<Realm> {
        // SAFETY: every owner has its realm after its header.
        self.frames().nth(1).map_or(self.realm(), |frame| unsafe { frame.owner.cast::<Gc<Realm>>().add(1).read() })
    }

    /// Runs `body` with `realm` as the current one.
    pub fn in_realm<T>(&self, realm: Gc<Realm>, body: impl FnOnce() -> T) -> T {
        debug_assert!(realm.kind() == Kind::Realm);
        Frame::run(self, realm.cell(), body)
    }
}
