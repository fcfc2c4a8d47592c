//! NaN-boxed values.
//!
//! | bits | value |
//! | --- | --- |
//! | `0` | none: the sentinel that a call returns when it has thrown |
//! | `0000 pppp pppp ppp0` | a pointer to a cell, unchanged |
//! | `0000 0000 0000 00xx` with bit 1 set | `null`, `undefined`, the booleans, the hole |
//! | `0002 …` to `fffc …` | a double, plus 2⁴⁹ |
//! | `fffe 0000 iiii iiii` | an int32 |
//!
//! A whole number may be held in either form, so only [`Value::as_number`] says what a number is worth.

use crate::heap::{Gc, HeapCell, Kind};
use crate::{BigInt, Function, JsArray, JsString, Object, Symbol};
use std::num::NonZeroU64;
use upshift_gc::{CellPtr, Header, NOT_POINTER_MASK};

/// `==` compares bits: it is identity, and none of JavaScript's equalities.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Value(NonZeroU64);

/// Says that an exception is pending in the engine.
#[derive(Clone, Copy, Debug)]
pub struct Throw;

/// A `JsResult<Value>` is one word, zero for a throw, and may cross into native code.
pub type JsResult<T = Value> = Result<T, Throw>;

impl Value {
    pub const INT_TAG: u64 = 0xfffe_0000_0000_0000;
    pub const DOUBLE_OFFSET: u64 = 1 << 49;
    /// The bit in which `undefined` differs from `null`.
    pub const UNDEFINED_BIT: u64 = 8;

    pub const NULL: Value = Value::immediate(0x2);
    pub const UNDEFINED: Value = Value::immediate(0xa);
    pub const FALSE: Value = Value::immediate(0x6);
    pub const TRUE: Value = Value::immediate(0x7);
    /// A missing element or an uninitialized binding. Programs never see it.
    pub const HOLE: Value = Value::immediate(0x12);
    pub const NAN: Value = Value::double(f64::NAN);

    #[inline(always)]
    const fn immediate(bits: u64) -> Value {
        // SAFETY: every caller sets a tag bit.
        Value(unsafe { NonZeroU64::new_unchecked(bits) })
    }

    /// # Safety
    /// `bits` came from [`Value::bits`], and any cell that they name is alive.
    #[inline(always)]
    pub const unsafe fn from_bits(bits: u64) -> Value {
        Value::immediate(bits)
    }

    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.0.get()
    }

    #[inline(always)]
    pub const fn int(value: i32) -> Value {
        Value::immediate(Value::INT_TAG | value as u32 as u64)
    }

    #[inline(always)]
    pub const fn boolean(value: bool) -> Value {
        Value::immediate(Value::FALSE.bits() | value as u64)
    }

    /// Boxes any double as a double. A NaN's payload could look like a tag, so it is dropped.
    #[inline(always)]
    pub const fn double(value: f64) -> Value {
        Value::computed_double(if value.is_nan() { f64::NAN } else { value })
    }

    /// Boxes the result of hardware arithmetic on unboxed values, whose NaNs have no payload.
    #[inline(always)]
    pub const fn computed_double(value: f64) -> Value {
        Value::immediate(value.to_bits().wrapping_add(Value::DOUBLE_OFFSET))
    }

    /// Boxes a number, as an int32 where it is one.
    #[inline(always)]
    pub const fn number(value: f64) -> Value {
        let int = value as i32;
        if (int as f64).to_bits() == value.to_bits() { Value::int(int) } else { Value::double(value) }
    }

    #[inline(always)]
    pub fn is_undefined(self) -> bool {
        self == Value::UNDEFINED
    }

    #[inline(always)]
    pub fn is_null(self) -> bool {
        self == Value::NULL
    }

    #[inline(always)]
    pub fn is_nullish(self) -> bool {
        self.bits() & !Value::UNDEFINED_BIT == Value::NULL.bits()
    }

    #[inline(always)]
    pub fn is_hole(self) -> bool {
        self == Value::HOLE
    }

    #[inline(always)]
    pub fn is_int(self) -> bool {
        self.bits() >= Value::INT_TAG
    }

    #[inline(always)]
    pub fn is_number(self) -> bool {
        self.bits() >= Value::DOUBLE_OFFSET
    }

    #[inline(always)]
    pub fn is_double(self) -> bool {
        self.is_number() && !self.is_int()
    }

    #[inline(always)]
    pub fn is_cell(self) -> bool {
        self.bits() & NOT_POINTER_MASK == 0
    }

    #[inline(always)]
    pub fn is_object(self) -> bool {
        self.as_object().is_some()
    }

    #[inline(always)]
    pub fn is_string(self) -> bool {
        self.as_string().is_some()
    }

    #[inline(always)]
    pub fn is_callable(self) -> bool {
        self.as_function().is_some()
    }

    #[inline]
    pub fn is_constructor(self) -> bool {
        self.as_function().is_some_and(|function| function.data().kind.is_constructor())
    }

    #[inline(always)]
    pub fn as_int(self) -> Option<i32> {
        self.is_int().then_some(self.bits() as i32)
    }

    #[inline(always)]
    pub fn as_number(self) -> Option<f64> {
        if self.is_int() {
            Some(f64::from(self.bits() as i32))
        } else {
            self.is_number().then(|| f64::from_bits(self.bits() - Value::DOUBLE_OFFSET))
        }
    }

    #[inline(always)]
    pub fn as_boolean(self) -> Option<bool> {
        (self.bits() & !1 == Value::FALSE.bits()).then_some(self == Value::TRUE)
    }

    #[inline(always)]
    pub fn as_cell(self) -> Option<CellPtr> {
        // SAFETY: a value is never zero.
        self.is_cell().then(|| unsafe { CellPtr::new_unchecked(self.bits() as *mut Header) })
    }

    /// The kind of the cell, if this is one.
    #[inline(always)]
    pub fn kind(self) -> Option<Kind> {
        // SAFETY: a value keeps its cell alive.
        self.as_cell().map(|cell| Kind::of(unsafe { cell.as_ref() }))
    }

    /// Whether this is a cell that a scavenge may move or free.
    #[inline]
    pub fn is_young(self) -> bool {
        // SAFETY: a value keeps its cell alive.
        self.as_cell().is_some_and(|cell| !unsafe { cell.as_ref() }.is_old())
    }

    /// This value as a cell of type `T`, if it is one.
    #[inline(always)]
    pub fn cast<T: HeapCell>(self) -> Option<Gc<T>> {
        Gc::checked(self.as_cell()?)
    }

    #[inline(always)]
    pub fn as_object(self) -> Option<Gc<Object>> {
        self.cast()
    }

    /// Anything callable: a closure, a builtin, a bound function or a callable proxy.
    #[inline(always)]
    pub fn as_function(self) -> Option<Gc<Function>> {
        self.cast()
    }

    /// An array, and not a proxy of one.
    #[inline(always)]
    pub fn as_array(self) -> Option<Gc<JsArray>> {
        self.cast()
    }

    #[inline(always)]
    pub fn as_string(self) -> Option<Gc<JsString>> {
        self.cast()
    }

    #[inline(always)]
    pub fn as_symbol(self) -> Option<Gc<Symbol>> {
        self.cast()
    }

    #[inline(always)]
    pub fn as_bigint(self) -> Option<Gc<BigInt>> {
        self.cast()
    }

    /// `None` for the hole.
    #[inline(always)]
    pub fn present(self) -> Option<Value> {
        (!self.is_hole()).then_some(self)
    }

    /// `None` for `undefined`.
    #[inline(always)]
    pub fn defined(self) -> Option<Value> {
        (!self.is_undefined()).then_some(self)
    }
}

impl Default for Value {
    #[inline(always)]
    fn default() -> Value {
        Value::UNDEFINED
    }
}

impl<T: HeapCell> From<Gc<T>> for Value {
    #[inline(always)]
    fn from(cell: Gc<T>) -> Value {
        Value::immediate(cell.address() as u64)
    }
}

impl From<bool> for Value {
    #[inline(always)]
    fn from(value: bool) -> Value {
        Value::boolean(value)
    }
}

impl From<i32> for Value {
    #[inline(always)]
    fn from(value: i32) -> Value {
        Value::int(value)
    }
}

impl From<f64> for Value {
    #[inline(always)]
    fn from(value: f64) -> Value {
        Value::number(value)
    }
}

macro_rules! from_wide_integer {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Value {
            #[inline(always)]
            fn from(value: $integer) -> Value {
                i32::try_from(value).map_or_else(|_| Value::computed_double(value as f64), Value::int)
            }
        }
    )*};
}
from_wide_integer!(u32, u64, i64, usize);

impl std::fmt::Debug for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.describe())
    }
}
