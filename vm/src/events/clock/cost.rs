//! What a builtin's row says of its work, so that the builtin itself has no instruction for the virtual clock.
//!
//! A *step* is about a nanosecond on the machine that the prices were fitted on. The cells that a builtin allocates, the
//! properties that it looks for and the functions that it calls are charged apart.

use super::Work;
use crate::collection::{MapTable, SetTable};
use crate::{Value, Vm};

/// What the work of a builtin grows with. A string has code units, a buffer or a typed array bytes, and an array, a
/// collection or another object its elements, entries or properties.
#[derive(Clone, Copy)]
pub enum Size {
    This,
    /// The argument at this index.
    Argument(u8),
    /// All of them together.
    Arguments,
    /// Their number.
    ArgumentCount,
    Result,
    /// Likewise, unless the first argument is a buffer, of which the result is only a view.
    NewBytes,
    /// The part of `this` from the position that this argument gives.
    ThisFrom(u8),
    /// The part of `this` between the positions that this argument and the next give.
    ThisBetween(u8),
    /// The part of `this` from the position in the second argument to that in the result. A search that only says yes is
    /// taken to have ended halfway.
    Searched,
    /// Likewise from the end of `this`.
    SearchedBack,
    /// The comparisons that sort `this`.
    Sorted,
}

#[derive(Clone, Copy)]
pub struct Cost {
    steps: u16,
    system_calls: u8,
    size: Option<Size>,
    steps_per_unit: f32,
}

impl Cost {
    /// The steps for a byte that is copied, compared or searched for, a vector at a time.
    pub const BULK: f32 = 0.03;

    /// So many for each call, beyond those of the simplest builtin.
    pub const fn steps(steps: u16) -> Cost {
        Cost { steps, system_calls: 0, size: None, steps_per_unit: 0.0 }
    }

    pub const fn system_calls(system_calls: u8) -> Cost {
        Cost { system_calls, ..Cost::steps(0) }
    }

    /// And so many more steps for each unit of `size`.
    pub const fn per(self, size: Size, steps_per_unit: f32) -> Cost {
        Cost { size: Some(size), steps_per_unit, ..self }
    }

    /// Charges for a call that has ended.
    #[inline]
    pub(crate) fn charge(&self, vm: &Vm, this: Value, arguments: &[Value], result: Value) {
        let units = self.size.map_or(0, |size| size.measure(vm, this, arguments, result));
        let steps = u64::from(self.steps) + (units as f32 * self.steps_per_unit) as u64;
        if steps > 0 {
            vm.charge(Work::BuiltinStep, steps);
        }
        if self.system_calls > 0 {
            vm.charge(Work::SystemCall, self.system_calls.into());
        }
    }
}

/// The places that `value` has for an index.
fn length_of(vm: &Vm, value: Value) -> usize {
    value.as_typed_array().map_or_else(|| size_of(vm, value), |array| array.current_length(vm))
}

/// It runs no JavaScript, and allocates nothing.
fn size_of(vm: &Vm, value: Value) -> usize {
    let Some(object) = value.as_object() else { return value.as_string().map_or(0, |string| string.len()) };
    if let Some(array) = value.as_array() {
        // A sparse array's length says nothing of its work.
        (array.length() as usize).min(array.dense().map_or(1 << 16, <[Value]>::len))
    } else if let Some(array) = value.as_typed_array() {
        array.bytes().len()
    } else if let Some(buffer) = value.as_array_buffer() {
        buffer.length(vm)
    } else if let Some(map) = MapTable::of(value) {
        map.size()
    } else if let Some(set) = SetTable::of(value) {
        set.size()
    } else {
        object.dictionary().map_or_else(|| object.shape(vm).field_count(), |table| table.count())
    }
}

impl Size {
    pub fn of(vm: &Vm, value: Value) -> usize {
        size_of(vm, value)
    }

    fn measure(self, vm: &Vm, this: Value, arguments: &[Value], result: Value) -> usize {
        let argument = |index: u8| arguments.get(usize::from(index)).copied().unwrap_or_default();
        let length = || length_of(vm, this);
        let position = |value: Value, default: usize| match value.as_number() {
            Some(number) if number < 0.0 => length().saturating_sub(-number as usize),
            Some(number) => length().min(number as usize),
            None => default,
        };
        let between =
            |start: usize, end: usize| end.saturating_sub(start) * (size_of(vm, this) / length().max(1)).max(1);
        let found = result.as_int().and_then(|index| usize::try_from(index).ok());
        match self {
            Size::This => size_of(vm, this),
            Size::Argument(index) => size_of(vm, argument(index)),
            Size::Arguments => arguments.iter().map(|&argument| size_of(vm, argument)).sum(),
            Size::ArgumentCount => arguments.len(),
            Size::NewBytes if argument(0).as_array_buffer().is_some() => 0,
            Size::Result | Size::NewBytes => size_of(vm, result),
            Size::ThisFrom(index) => between(position(argument(index), 0), length()),
            Size::ThisBetween(index) => between(position(argument(index), 0), position(argument(index + 1), length())),
            Size::Searched if result == Value::TRUE => between(position(argument(1), 0), length()) / 2,
            Size::Searched => between(position(argument(1), 0), found.unwrap_or_else(length)),
            Size::SearchedBack => between(found.unwrap_or(0), position(argument(1), length())),
            Size::Sorted => length() * length().max(1).ilog2() as usize,
        }
    }
}
