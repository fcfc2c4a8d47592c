//! The library's values as objects, and its results as JavaScript's.

use std::cmp::Ordering;
use std::mem::{ManuallyDrop, needs_drop};

use temporal_rs::error::ErrorKind;
use temporal_rs::unix_time::EpochNanoseconds;
use temporal_rs::{MonthCode, TemporalResult, TinyAsciiStr};
use upshift_vm::{Args, BigInt, Gc, Instance, Intrinsic, JsResult, Object, Trace, Tracer, Value, Vm};

/// The internal slots of an object. They are packed because an `i128` asks for more alignment than a cell has.
#[repr(C, packed(8))]
struct Slots<T>(T);

impl<T> Trace for Slots<T> {
    fn trace(&self, _: &mut Tracer) {}
}

/// A type of the library that is one of Temporal's classes. Its values are immutable, and own no memory.
pub trait Class: Clone + 'static {
    const PROTOTYPE: Intrinsic;

    /// ToTemporalDate and its kin, with the options that `from` takes.
    fn convert_with(vm: &Vm, item: Value, options: Value) -> JsResult<Self>;

    /// What `toJSON` gives.
    fn to_plain_string(&self) -> TemporalResult<String>;

    fn convert(vm: &Vm, item: Value) -> JsResult<Self> {
        Self::convert_with(vm, item, Value::UNDEFINED)
    }

    /// What `value` holds, if it is of this class.
    #[inline]
    fn of(value: Value) -> Option<Self> {
        let instance = value.as_instance::<Slots<Self>>()?;
        // SAFETY: the slots hold a value, and this copy of its bytes is only cloned.
        let copy = ManuallyDrop::new(unsafe { (&raw const instance.data.0).read_unaligned() });
        Some(Self::clone(&copy))
    }

    /// RequireInternalSlot, of `this`.
    #[inline]
    fn this(vm: &Vm, args: &Args<'_>) -> JsResult<Self> {
        Self::of(args.this).ok_or_else(|| args.incompatible_receiver(vm))
    }
}

pub(crate) fn create<T: Class>(vm: &Vm, prototype: Gc<Object>, value: T) -> Value {
    const { assert!(!needs_drop::<T>()) };
    Instance::new(vm, prototype, Slots(value)).into()
}

pub trait OrThrow<T> {
    /// Throws the library's error as JavaScript's.
    fn or_throw(self, vm: &Vm) -> JsResult<T>;
}

impl<T> OrThrow<T> for TemporalResult<T> {
    #[inline]
    fn or_throw(self, vm: &Vm) -> JsResult<T> {
        self.map_err(|error| {
            let kind = error.kind();
            let message = Some(error.into_message()).filter(|message| !message.is_empty());
            let message = message.unwrap_or("Invalid Temporal value");
            if kind == ErrorKind::Type { vm.type_error(message) } else { vm.range_error(message) }
        })
    }
}

/// What a method may return.
pub(crate) trait Output {
    fn output(self, vm: &Vm) -> JsResult;
}

impl<T: Class> Output for T {
    fn output(self, vm: &Vm) -> JsResult {
        Ok(create(vm, vm.intrinsic(T::PROTOTYPE), self))
    }
}

impl<T: Output> Output for TemporalResult<T> {
    fn output(self, vm: &Vm) -> JsResult {
        self.or_throw(vm)?.output(vm)
    }
}

impl<T: Output> Output for Option<T> {
    fn output(self, vm: &Vm) -> JsResult {
        self.map_or(Ok(Value::UNDEFINED), |value| value.output(vm))
    }
}

macro_rules! outputs {
    ($($($type:ty),+ => |$vm:pat_param, $value:ident| $body:expr;)*) => {$($(
        impl Output for $type {
            #[inline]
            fn output(self, $vm: &Vm) -> JsResult {
                let $value = self;
                Ok($body)
            }
        }
    )+)*};
}

outputs! {
    Value => |_, value| value;
    bool, i32 => |_, value| value.into();
    u8, u16 => |_, number| Value::int(number.into());
    i64, i128 => |_, number| Value::number(number as f64);
    f64 => |_, number| Value::number(number);
    Ordering => |_, order| Value::int(order as i32);
    String => |vm, text| vm.string(&text).into();
    &'static str => |vm, text| vm.literal(text).into();
    MonthCode, TinyAsciiStr<16> => |vm, code| vm.intern(code.as_str()).into();
    EpochNanoseconds => |vm, time| BigInt::from_i128(vm, time.0).into();
}
