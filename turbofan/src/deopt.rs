//! Deoptimization: from the words that an exit has stored to the interpreter's frames.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use upshift_ignition::{Mode, ResumedFrame, body_of, resume, resume_osr};
use upshift_vm::events::DeoptKind;
use upshift_vm::{
    Code, Deopt, Gc, InlinedPosition, JsResult, Kind, List, ShapeId, Space, StackFrame, Throw, Value, Vm, trace_fields,
};

use crate::helpers::{Helper, from_arguments};
use crate::ir::{FrameInfo, PositionId, Reason, Type, allocation_field, allocation_size};

/// The exit's index in its table.
pub const EXIT_WORD: usize = 0;
/// The value that failed the check, or the result of the call.
pub const ACTUAL_WORD: usize = 1;
pub const FIRST_VALUE_WORD: usize = 2;

/// The metadata of a [`Code`].
#[derive(Default)]
pub struct ExitTable {
    pub exits: Vec<Exit>,
    pub states: Vec<State>,
    pub expected_shapes: FxHashMap<PositionId, Vec<ShapeId>>,
}

impl ExitTable {
    /// Roughly.
    pub fn size_in_bytes(&self) -> usize {
        let values: usize = self.states.iter().map(|state| size_of_val(&*state.values)).sum();
        size_of_val(&*self.exits) + size_of_val(&*self.states) + values
    }
}

pub struct Exit {
    /// The check's own place. The state's may be earlier.
    pub position: PositionId,
    pub reason: Reason,
    pub state: usize,
    pub expected: Option<Type>,
    pub has_actual: bool,
}

pub struct State {
    pub info: FrameInfo,
    /// The accumulator, and then the registers of `info`.
    pub values: Vec<Source>,
    pub caller: Option<usize>,
}

/// Where a value comes from.
#[derive(Clone)]
pub enum Source {
    Bits(u64),
    /// An index into the code's constants.
    Constant(u32),
    Word(u32, Form),
    /// The fields are the inputs of an `Allocate`.
    Object {
        kind: Kind,
        identity: u32,
        fields: Arc<[Source]>,
    },
    Arguments {
        helper: Helper,
        identity: u32,
        inputs: Arc<[Source]>,
    },
}

#[derive(Clone, Copy)]
pub enum Form {
    Tagged,
    Int32,
    Bool,
    Double,
    Number,
}

/// Engine state, for `--deopt-every-n-times`.
#[derive(Default)]
pub struct ExitCountdown(pub std::cell::Cell<u32>);
trace_fields!(ExitCountdown {} untraced { 0 });

/// Finishes a call of `code` in the interpreter. The code has left the chain of frames, and returns this result.
#[allow(improper_ctypes_definitions)]
pub extern "C" fn deoptimize(vm: &Vm, code: Gc<Code>, words: *const u64) -> JsResult {
    let table: &ExitTable = code.borrow().metadata.get().and_then(|any| any.downcast_ref()).expect("it is installed");
    let mut values = Values { vm, code, words, made: List::new(vm), identities: FxHashMap::default() };
    let exit = &table.exits[values.word(EXIT_WORD) as usize];
    let mut states: Vec<_> =
        std::iter::successors(Some(&table.states[exit.state]), |state| table.states.get(state.caller?)).collect();
    states.reverse();

    let threw = exit.reason == Reason::AfterCall && values.word(ACTUAL_WORD) == 0;
    if threw && !states.iter().any(|state| state.info.catches) {
        return Err(Throw);
    }
    report(vm, code, table, exit, exit.has_actual.then(|| values.word(ACTUAL_WORD)));

    // Objects first: nothing may move once values lie in vectors.
    states.iter().flat_map(|state| &state.values).for_each(|source| values.make(source));
    let registers: Vec<_> = states.iter().map(|state| values.registers(state)).collect();
    let frame = |(state, registers): (&&State, &'_ Vec<Value>)| ResumedFrame {
        function: registers[0].as_function().expect("it is the callee"),
        registers: &[],
        accumulator: values.value(&state.values[0]),
        offset: state.info.offset.0,
        mode: state.info.mode,
    };
    let mut frames: Vec<_> = states.iter().zip(&registers).map(frame).collect();
    frames.iter_mut().zip(&registers).for_each(|(frame, registers)| frame.registers = registers);
    if let Some(innermost) = frames.last_mut().filter(|_| threw) {
        innermost.mode = Mode::Throw;
    }
    let result = if code.osr_offset.is_some() { resume_osr(vm, &frames) } else { resume(vm, &frames) };
    // This returns into its machine code.
    code.keep_alive();
    result
}

/// Discards the code, unless that is why it exits, and makes the next compilation wiser.
fn report(vm: &Vm, code: Gc<Code>, table: &ExitTable, exit: &Exit, actual: Option<u64>) {
    let InlinedPosition { function, offset, .. } =
        code.positions.get().expect("it is installed")[exit.position.index()];
    match exit.reason {
        Reason::Forced => vm.state::<ExitCountdown>().0.set(vm.flags.deopt_every_n_times),
        _ if !code.is_valid() => {}
        // The feedback is about to be there. If it will not, the function's own count of deoptimizations helps.
        Reason::NeverRun => code.function.profile.new_paths.update(|count| count + 1),
        Reason::AfterCall => {}
        _ => {
            let body = body_of(function).expect("it has been compiled");
            body.exits.borrow_mut().entry(offset).and_modify(|count| *count = count.saturating_add(1)).or_insert(1);
        }
    }
    code.deoptimize(vm, DeoptKind::Eager, || {
        // SAFETY: only values are passed, and zero for an exception.
        let actual = actual.filter(|&bits| bits != 0).map(|bits| unsafe { Value::from_bits(bits) });
        let shapes = table.expected_shapes.get(&exit.position).filter(|_| exit.reason == Reason::WrongShape);
        let shapes =
            shapes.map(|shapes| shapes.iter().map(|shape| shape.describe(vm)).collect::<Vec<_>>().join(" or "));
        Deopt {
            site: Some(StackFrame { function, bytecode_offset: offset, optimized: true }.site(vm)),
            expected: shapes.or(exit.expected.map(|ty| ty.to_string())),
            actual: actual.filter(|&value| Type::of(value).is(Type::VALUE)).map(|value| match exit.reason {
                Reason::WrongShape if value.is_object() => ShapeId::of(value).describe(vm),
                Reason::WrongCallTarget | Reason::WrongKey => value.describe(),
                _ => value.describe_type().to_string(),
            }),
            ..Deopt::new(DeoptKind::Eager, exit.reason.text())
        }
    });
}

struct Values<'a> {
    vm: &'a Vm,
    code: Gc<Code>,
    /// They lie on the native stack, so the cells in them stay alive and in place.
    words: *const u64,
    /// The virtual objects that have been made, and the index of each.
    made: List,
    identities: FxHashMap<u32, usize>,
}

impl Values<'_> {
    fn word(&self, index: usize) -> u64 {
        // SAFETY: the table names only words that the exit has stored.
        unsafe { self.words.add(index).read() }
    }

    /// A virtual object has been made.
    fn bits(&self, source: &Source) -> u64 {
        let value = match *source {
            Source::Bits(bits) => return bits,
            Source::Word(index, form) => match (form, self.word(index as usize)) {
                (Form::Tagged, bits) => return bits,
                (Form::Int32, bits) => Value::int(bits as i32),
                (Form::Bool, bits) => Value::boolean(bits as u8 != 0),
                (Form::Double, bits) => Value::double(f64::from_bits(bits)),
                (Form::Number, bits) => Value::number(f64::from_bits(bits)),
            },
            Source::Constant(index) => self.code.constants.get().expect("it has constants").get(index as usize),
            Source::Object { identity, .. } | Source::Arguments { identity, .. } => {
                self.made[self.identities[&identity]]
            }
        };
        value.bits()
    }

    fn value(&self, source: &Source) -> Value {
        match self.bits(source) {
            // The result of a call that threw.
            0 => Value::UNDEFINED,
            // SAFETY: registers hold values.
            bits => unsafe { Value::from_bits(bits) },
        }
    }

    fn registers(&self, state: &State) -> Vec<Value> {
        let mut registers = vec![Value::UNDEFINED; state.info.registers.last().map_or(0, |last| last.index() + 1)];
        for (register, source) in state.info.registers.iter().zip(&state.values[1..]) {
            registers[register.index()] = self.value(source);
        }
        registers
    }

    fn make(&mut self, source: &Source) {
        let (Source::Object { identity, fields: parts, .. } | Source::Arguments { identity, inputs: parts, .. }) =
            source
        else {
            return;
        };
        if self.identities.contains_key(identity) {
            return;
        }
        parts.iter().for_each(|part| self.make(part));
        let object = match *source {
            Source::Object { kind, .. } => self.allocate(kind, parts),
            Source::Arguments { helper, .. } => {
                let callee = self.value(&parts[0]).as_function().expect("it is the callee");
                from_arguments(self.vm, helper, callee, self.bits(&parts[1]) as *const Value, self.value(&parts[2]))
            }
            _ => return,
        };
        self.identities.insert(*identity, self.made.len());
        self.made.push(self.vm, object);
    }

    /// What the `Allocate` would have done.
    fn allocate(&self, kind: Kind, fields: &[Source]) -> Value {
        let (word, size) = (self.bits(&fields[0]) as u32, allocation_size(kind, fields.len()));
        let cell = self.vm.heap.allocate(self.vm, Space::Young, word, kind as u8, size).as_ptr().cast::<u8>();
        for (nth, field) in fields.iter().enumerate().skip(1) {
            let ((offset, width), bytes) = (allocation_field(kind, nth), self.bits(field).to_le_bytes());
            // SAFETY: the field lies in the cell, and an int32's low bytes come first.
            unsafe { cell.offset(offset as isize).copy_from_nonoverlapping(bytes.as_ptr(), width.bytes() as usize) };
        }
        // SAFETY: the cell is complete.
        unsafe { Value::from_bits(cell as u64) }
    }
}
