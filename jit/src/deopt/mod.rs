//! Deoptimization, for both tiers: from a frame of native code to the interpreter's frames.
//!
//! Code that exits calls [`deoptimize`] with its frame's area and the number of the site, and returns what that gives. The
//! interpreter runs the rest of the call on top of the native frame, which is dead from then on.

mod table;
mod values;
mod verdict;

use std::cell::Cell;
use std::ops::Range;

use smallvec::SmallVec;
use upshift_ignition::{Mode, ResumedFrame, resume, resume_osr};
use upshift_vm::events::{EventKind, Work, follow_trail};
use upshift_vm::{Code, Frame, Gc, JsResult, NativeFrame, Throw, Value, Vm, clear_dead_stack, trace_fields};

pub use self::table::{Exit, ExitTable, Form, Move, Recipe, Site, Source, State, StateId, Virtual};
use self::values::Values;
pub use self::verdict::tolerance;
use crate::ir::Reason;

/// More than the frames of [`rebuild`] take.
const STACK_BYTES: usize = 2048;

/// Engine state, for `--deopt-every-n-times`.
#[derive(Default)]
pub struct ExitCountdown(pub Cell<u32>);
trace_fields!(ExitCountdown {} untraced { 0 });

/// Whether exits say what they expected and found. Recording must not change the virtual time that compiling takes.
pub fn are_explained(vm: &Vm) -> bool {
    vm.events.wants(EventKind::Deopt) || vm.flags.predictable
}

/// The interpreter's frames, outermost first. Nothing traces the values, so nothing may be allocated while they wait.
struct Rebuilt {
    registers: Vec<Value>,
    /// Each still lacks its registers, which are the range.
    frames: Vec<(ResumedFrame<'static>, Range<usize>)>,
}

/// Finishes a call of `code` in the interpreter, and gives its result.
///
/// # Safety
/// The caller is a frame of `code`, and has done for that site what [`machine`](crate::machine) asks at an exit.
#[allow(improper_ctypes_definitions)]
pub unsafe extern "C" fn deoptimize(vm: &Vm, code: Gc<Code>, area: *mut u64, site: u32) -> JsResult {
    if vm.top_frame.get() == area.cast() {
        // SAFETY: the area starts with the frame's link.
        vm.top_frame.set(unsafe { (*area.cast::<Frame>()).previous });
    }
    let words = code.frame_map.get().expect("it is installed").bytes as usize / 8;
    // SAFETY: this much of the frame is the code's own, and it will read none of it again.
    let area = unsafe { std::slice::from_raw_parts_mut(area, words) };
    code.function.charge(vm, Work::Exit, 1);
    // An exception may pass through any number of frames this way, and none of them returns.
    follow_trail(vm);
    let rebuilt = rebuild(vm, code, area, site)?;
    // The call may go on for as long as the program does, so what it has left behind must keep nothing alive.
    area[size_of::<NativeFrame>() / 8..].fill(0);
    if !code.is_valid() && !vm.frames().any(|frame| frame.code() == Some(code)) {
        code.release_constants(vm);
    }
    clear_dead_stack(STACK_BYTES);
    vm.erase_traces();
    let result = run(vm, &rebuilt, code.osr_offset.is_some());
    // This returns into its machine code.
    code.keep_alive();
    result
}

/// Fails if a call has thrown, and none of the frames catches.
#[inline(never)]
fn rebuild(vm: &Vm, code: Gc<Code>, area: &mut [u64], site: u32) -> JsResult<Rebuilt> {
    let table: &ExitTable = code.borrow().metadata.get().and_then(|any| any.downcast_ref()).expect("it is installed");
    let site = table.sites[site as usize];
    for &Move { from, to } in &table.moves[site.moves.range()] {
        area[to as usize] = area[from as usize];
    }
    let exit = &table.exits[site.exit.index()];
    let mut states: SmallVec<[&State; 4]> = table.states_of(site.exit).map(|(_, state)| state).collect();
    states.reverse();
    let mut values = Values::new(vm, code, table, area);
    let actual = exit.actual.and_then(|actual| values.outcome(actual));
    let threw = exit.reason == Reason::AfterCall && actual.is_none();
    if threw && !states.iter().any(|state| state.catches) {
        return Err(Throw);
    }
    verdict::judge(vm, &code, table, exit, actual);

    // Objects first: nothing may move once values lie in vectors.
    let registers_of = |state: &State| &table.registers[state.registers.range()];
    for state in &states {
        values.make(state.accumulator);
        registers_of(state).iter().for_each(|&(_, source)| values.make(source));
    }
    let mut rebuilt = Rebuilt { registers: Vec::new(), frames: Vec::with_capacity(states.len()) };
    for (depth, state) in states.iter().enumerate() {
        let start = rebuilt.registers.len();
        let count = registers_of(state).last().map_or(0, |(last, _)| last.index() + 1);
        rebuilt.registers.resize(start + count, Value::UNDEFINED);
        for &(register, source) in registers_of(state) {
            rebuilt.registers[start + register.index()] = values.value(source);
        }
        let frame = ResumedFrame {
            function: rebuilt.registers[start].as_function().expect("it is the callee"),
            registers: &[],
            accumulator: values.value(state.accumulator),
            offset: state.offset.0,
            mode: if threw && depth + 1 == states.len() { Mode::Throw } else { state.mode },
        };
        rebuilt.frames.push((frame, start..start + count));
    }
    Ok(rebuilt)
}

#[inline(never)]
fn run(vm: &Vm, rebuilt: &Rebuilt, is_osr: bool) -> JsResult {
    let complete = |(frame, range): &(ResumedFrame<'_>, Range<usize>)| {
        let ResumedFrame { function, accumulator, offset, mode, .. } = *frame;
        ResumedFrame { function, registers: &rebuilt.registers[range.clone()], accumulator, offset, mode }
    };
    // Not on the stack, where the collector would find the accumulators.
    let frames: Vec<_> = rebuilt.frames.iter().map(complete).collect();
    if is_osr { resume_osr(vm, &frames) } else { resume(vm, &frames) }
}
