//! A Date's internal slots, as native code reads them.

use std::cell::Cell;
use std::mem::offset_of;

use crate::{Gc, Instance, Kind, Layout, LazyWatch, Object, Shape, Value, Vm, Watch, trace_fields};

/// Tells the local time zone from the earlier ones.
#[derive(Default)]
pub struct ZoneVersion {
    changes: Cell<u32>,
    watch: LazyWatch,
}

impl ZoneVersion {
    /// It is never 0.
    #[inline]
    pub fn get(&self) -> u32 {
        self.changes.get() << 1 | 1
    }

    /// Holds while the version stays.
    pub fn watch(&self) -> Watch {
        self.watch.get()
    }

    pub fn advance(&self, vm: &Vm) {
        self.changes.update(|changes| changes.wrapping_add(1));
        self.watch.fire(vm, &|| "the time zone was changed".into());
    }
}

#[repr(C)]
pub struct Date {
    /// \[\[DateValue]]: whole milliseconds since 1970, or NaN.
    time: Cell<f64>,
    /// The [`ZoneVersion`] for which `local` was worked out, or 0.
    zone_version: Cell<u32>,
    /// The parts of the local time, in an order that is the builtins' own.
    local: Cell<[i32; 8]>,
}
trace_fields!(Date {} untraced { time, zone_version, local });

impl Date {
    pub const TIME_OFFSET: usize = Instance::<Date>::DATA_OFFSET + offset_of!(Date, time);
    pub const ZONE_VERSION_OFFSET: usize = Instance::<Date>::DATA_OFFSET + offset_of!(Date, zone_version);
    pub const LOCAL_OFFSET: usize = Instance::<Date>::DATA_OFFSET + offset_of!(Date, local);

    #[inline]
    pub fn new(vm: &Vm, prototype: Gc<Object>, time: Option<i64>) -> Gc<Instance<Date>> {
        let date = Date { time: Cell::new(f64::NAN), zone_version: Cell::new(0), local: Cell::default() };
        date.set(time);
        let shape = Shape::recent_root(vm, prototype, Kind::Date);
        Instance::with_shape(
            vm,
            shape.unwrap_or_else(|| Shape::root(vm, Some(prototype), Layout::of(Kind::Date))),
            date,
        )
    }

    #[inline]
    pub fn time(&self) -> f64 {
        self.time.get()
    }

    /// `None` if the date is invalid.
    #[inline]
    pub fn get(&self) -> Option<i64> {
        (!self.time().is_nan()).then(|| self.time() as i64)
    }

    #[inline]
    pub fn set(&self, time: Option<i64>) {
        self.time.set(time.map_or(f64::NAN, |time| time as f64));
        self.zone_version.set(0);
    }

    /// The parts of a valid date, which `work_out` gives from its time unless they are known.
    #[inline]
    pub fn local_parts(&self, vm: &Vm, work_out: impl FnOnce(i64) -> [i32; 8]) -> Option<[i32; 8]> {
        if self.zone_version.get() != vm.zone_version.get() {
            self.local.set(work_out(self.get()?));
            self.zone_version.set(vm.zone_version.get());
        }
        Some(self.local.get())
    }
}

impl Value {
    #[inline(always)]
    pub fn as_date(self) -> Option<Gc<Instance<Date>>> {
        // SAFETY: only dates have this kind.
        self.as_cell().filter(|_| self.kind() == Some(Kind::Date)).map(|cell| unsafe { Gc::from_cell(cell) })
    }
}
