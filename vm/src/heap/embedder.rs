//! What the collector asks of the engine: roots, the pointers in each kind of cell, and weak tables.

use super::record::Payload;
use super::{Gc, Header, Kind, Record, Trace, Tracer};
use crate::events::{Activity, Work};
use crate::object::{Queue, Table};
use crate::{Code, FunctionData, Instance, JsArray, JsString, Object, PropertyCell, Realm, Shape, ShapeId, Symbol, Vm};
use std::cell::Cell;
use std::ops::Range;
use upshift_gc::{CellPtr, Embedder, KnownFrames, Report, Shortage, Survivors};

/// The traced words of a kind whose cells have nothing else to trace, in bytes. It is empty for the other kinds.
const fn plain_bytes(kind: Kind) -> Range<usize> {
    const TO_THE_END: usize = 8 * u16::MAX as usize;
    match kind {
        Kind::Object
        | Kind::ValueArray
        | Kind::SealedElements
        | Kind::SharedElements
        | Kind::Arguments
        | Kind::Error
        | Kind::Accessor
        | Kind::Job
        | Kind::Function
        | Kind::CallableProxy => 8..TO_THE_END,
        Kind::Array => 8..JsArray::LENGTH_OFFSET,
        Kind::Promise => 8..crate::Promise::STATE_OFFSET,
        Kind::SliceString | Kind::RopeString => JsString::DATA_OFFSET..JsString::DATA_OFFSET + 16,
        _ => 0..0,
    }
}

/// The same in words, as a table, which saves the collector a jump that it could not guess.
static PLAIN_WORDS: [[u16; 2]; 256] = {
    let mut table = [[0; 2]; 256];
    let mut number = Kind::ValueArray as u8;
    while number <= Kind::CallableProxy as u8 {
        // SAFETY: those are the first kind and the last.
        let bytes = plain_bytes(unsafe { std::mem::transmute::<u8, Kind>(number) });
        table[number as usize] = [(bytes.start / 8) as u16, (bytes.end / 8) as u16];
        number += 1;
    }
    table
};

impl Embedder for Vm {
    fn trace_roots(&self, tracer: &mut Tracer) {
        self.trace(tracer);
    }

    #[inline(always)]
    fn plain_words(kind: u8) -> Option<Range<usize>> {
        let [start, end] = PLAIN_WORDS[usize::from(kind)];
        (start != 0).then_some(start.into()..end.into())
    }

    #[inline(always)]
    fn trace_cell(&self, cell: CellPtr, tracer: &mut Tracer) {
        // SAFETY: the collector passes live cells.
        unsafe { trace_rare_cell(cell, Kind::of(cell.as_ref()), tracer) }
    }

    #[inline(always)]
    fn trace_header(&self, header: &Header, tracer: &mut Tracer) {
        let id = if Kind::of(header) >= Kind::FIRST_OBJECT { ShapeId(header.word.get()) } else { ShapeId::NONE };
        if tracer.is_new_tag(id.0) && id != ShapeId::NONE {
            tracer.visit_old(self.shape(id).cell());
        }
    }

    fn is_held_by_its_end(kind: u8) -> bool {
        kind < Kind::FIRST_OBJECT as u8 && kind != Kind::Record as u8 && kind != Kind::Job as u8
    }

    fn describe_frames(&self, known: &mut KnownFrames) {
        self.describe_native_frames(known);
    }

    fn sweep_weak(&self, survivors: &Survivors) {
        self.keys.sweep(survivors.is_major());
        if !survivors.is_major() {
            self.fresh_views.sweep(self, survivors);
        }
        if survivors.is_major() {
            self.strings.sweep(survivors);
            self.shapes.sweep(survivors);
            self.megamorphic.clear();
            self.codes.sweep(self, survivors);
        }
    }

    fn allocating(&self, size: usize) {
        self.charge(Work::RuntimeCell, 1);
        self.charge(Work::RuntimeByte, size as u64);
    }

    fn pause(&self) -> impl Sized {
        // Its trail points into code that may now die.
        self.events.meter().inspect(|meter| meter.settle());
        self.events.enter(Activity::Collector)
    }

    fn collected(&self, report: &Report) {
        self.stack_needs_clearing.set(true);
        self.report_collection(report);
        self.host().collected(self, report.kind, report.pause);
    }

    fn grace_bytes(&self) -> usize {
        self.host().grace_bytes(self)
    }

    fn out_of_memory(&self, shortage: Shortage) -> ! {
        self.host().out_of_memory(self, shortage)
    }
}

/// Whether every pointer that a cell gains passes the write barrier. The other kinds may keep old cells in plain Rust
/// fields, so the last pause of a marking traces them again.
fn is_guarded(kind: Kind) -> bool {
    use Kind::*;
    matches!(kind, Queue | Table | Shape | PropertyCell | Symbol | Map | Set) || kind.is_typed_array()
}

/// # Safety
/// `cell` is alive and of `kind`.
#[inline(never)]
unsafe fn trace_rare_cell(cell: CellPtr, kind: Kind, tracer: &mut Tracer) {
    if !is_guarded(kind) {
        tracer.trace_again();
    }
    // SAFETY: the function's contract.
    unsafe {
        match kind {
            Kind::Queue => Gc::<Queue>::from_cell(cell).trace(tracer),
            Kind::Table => Gc::<Table>::from_cell(cell).trace(tracer),
            Kind::Shape => Gc::<Shape>::from_cell(cell).trace(tracer),
            Kind::PropertyCell => Gc::<PropertyCell>::from_cell(cell).trace(tracer),
            Kind::FunctionData => Gc::<FunctionData>::from_cell(cell).trace(tracer),
            Kind::Code => Gc::<Code>::from_cell(cell).trace(tracer),
            Kind::Realm => Gc::<Realm>::from_cell(cell).trace(tracer),
            Kind::Symbol => Gc::<Symbol>::from_cell(cell).trace(tracer),
            Kind::Record => Payload::trace(&raw const (*cell.cast::<Record<()>>().as_ptr()).payload, tracer),
            _ if kind.is_instance() => {
                tracer.visit_all(cell.add(1).cast::<[Cell<u64>; size_of::<Object>() / 8 - 1]>().as_ref());
                Payload::trace(&raw const (*cell.cast::<Instance<()>>().as_ptr()).payload, tracer);
            }
            _ => {}
        }
    }
}
