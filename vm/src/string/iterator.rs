//! The slots of a String Iterator. Native code makes and steps one in line, so each slot is a value.

use super::{JsString, Text};
use crate::{CommonShape, Field, Gc, Instance, Value, Vm, trace_fields};
use std::mem::offset_of;

#[repr(C)]
pub struct StringIterator {
    string: Field<Gc<JsString>>,
    /// An int32.
    position: Field,
}
trace_fields!(StringIterator { string, position });

impl StringIterator {
    pub const STRING_OFFSET: usize = Instance::<Self>::DATA_OFFSET + offset_of!(Self, string);
    pub const POSITION_OFFSET: usize = Instance::<Self>::DATA_OFFSET + offset_of!(Self, position);

    pub fn create(vm: &Vm, string: Gc<JsString>) -> Value {
        let slots = StringIterator { string: Field::new(string), position: Field::new(Value::int(0)) };
        Instance::with_shape(vm, vm.common_shape(CommonShape::StringIterator), slots).into()
    }

    /// The next code point, or the hole at the end. `None` if `this` is no string iterator.
    #[inline]
    pub fn step(vm: &Vm, this: Value) -> Option<Value> {
        let iterator = this.as_instance::<StringIterator>()?;
        let string = iterator.string.get();
        let start = iterator.position.get().as_int()? as usize;
        let next = match string.text(vm) {
            Text::Utf16(units) if let [0xd800..0xdc00, 0xdc00..0xe000, ..] = units[start..] => {
                string.substring(vm, start..start + 2)
            }
            _ => match string.char_at(vm, start) {
                Some(unit) => vm.char_string(unit),
                None => return Some(Value::HOLE),
            },
        };
        iterator.position.init((start + next.len()).into());
        Some(next.into())
    }
}
