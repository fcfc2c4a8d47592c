//! What the collector asks of the engine: roots, the pointers in each kind of cell, and weak tables.

use super::record::Payload;
use super::{Gc, Kind, Record, Trace, Tracer};
use crate::events::Activity;
use crate::object::{Queue, Table};
use crate::{Code, FunctionData, Instance, JsArray, JsString, Object, PropertyCell, Realm, Shape, ShapeId, Symbol, Vm};
use std::cell::Cell;
use upshift_gc::{CellPtr, Embedder, KnownFrames, Report, Shortage, Survivors};

/// The words of `cell` from `start` to `end`, in bytes.
///
/// # Safety
/// They lie in the cell, and are all traced words.
#[inline(always)]
unsafe fn words<'a>(cell: CellPtr, start: usize, end: usize) -> &'a [Cell<u64>] {
    // SAFETY: the function's contract.
    unsafe { std::slice::from_raw_parts(cell.as_ptr().byte_add(start).cast(), (end - start) / 8) }
}

impl Embedder for Vm {
    fn trace_roots(&self, tracer: &mut Tracer) {
        self.trace(tracer);
    }

    #[inline(always)]
    fn trace_cell(&self, cell: CellPtr, tracer: &mut Tracer) {
        // SAFETY: the collector passes live cells, and each is read as what its kind says.
        unsafe {
            let header = cell.as_ref();
            let kind = Kind::of(header);
            if kind >= Kind::FIRST_OBJECT && tracer.is_major() {
                tracer.visit_old(self.shape(ShapeId(header.word.get())).cell());
            }
            match kind {
                Kind::Object
                | Kind::ValueArray
                | Kind::SealedElements
                | Kind::Arguments
                | Kind::Error
                | Kind::Accessor
                | Kind::Function
                | Kind::CallableProxy => tracer.visit_all(words(cell, 8, header.size())),
                Kind::Array => tracer.visit_all(words(cell, 8, JsArray::LENGTH_OFFSET)),
                Kind::SliceString | Kind::RopeString => {
                    tracer.visit_all(words(cell, JsString::DATA_OFFSET, JsString::DATA_OFFSET + 16));
                }
                _ => trace_rare_cell(cell, kind, tracer),
            }
        }
    }

    fn is_held_by_its_end(kind: u8) -> bool {
        kind < Kind::FIRST_OBJECT as u8 && kind != Kind::Record as u8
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

    fn pause(&self) -> impl Sized {
        self.events.enter(Activity::Collector)
    }

    fn collected(&self, report: &Report) {
        self.stack_needs_clearing.set(true);
        self.report_collection(report);
    }

    fn out_of_memory(&self, shortage: Shortage) -> ! {
        self.host().out_of_memory(self, shortage)
    }
}

/// # Safety
/// `cell` is alive and of `kind`.
#[inline(never)]
unsafe fn trace_rare_cell(cell: CellPtr, kind: Kind, tracer: &mut Tracer) {
    // These hold old cells in plain Rust fields.
    tracer.trace_again();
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
                tracer.visit_all(words(cell, 8, size_of::<Object>()));
                Payload::trace(&raw const (*cell.cast::<Instance<()>>().as_ptr()).payload, tracer);
            }
            _ => {}
        }
    }
}
