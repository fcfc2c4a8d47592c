//! Table 75, The TypedArray Constructors: the types of elements, and their conversions.

use crate::{BigInt, Intrinsic, JsResult, Kind, Value, Vm, number};

macro_rules! element_types {
    ($($type:ident $size:literal $kind:ident $prototype:ident;)*) => {
        /// In the order of their [`Kind`]s.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum ElementType {
            $($type,)*
        }

        impl ElementType {
            #[inline]
            pub const fn size(self) -> usize {
                [$($size),*][self as usize]
            }

            #[inline]
            pub const fn kind(self) -> Kind {
                [$(Kind::$kind),*][self as usize]
            }

            pub const ALL: &[ElementType] = &[$(ElementType::$type),*];

            /// The constructor's name.
            pub const fn name(self) -> &'static str {
                [$(stringify!($kind)),*][self as usize]
            }

            #[inline]
            pub const fn constructor(self) -> Intrinsic {
                [$(Intrinsic::$kind),*][self as usize]
            }

            #[inline]
            pub const fn prototype(self) -> Intrinsic {
                [$(Intrinsic::$prototype),*][self as usize]
            }
        }
    };
}

element_types! {
    Int8 1 Int8Array Int8ArrayPrototype;
    Uint8 1 Uint8Array Uint8ArrayPrototype;
    Uint8Clamped 1 Uint8ClampedArray Uint8ClampedArrayPrototype;
    Int16 2 Int16Array Int16ArrayPrototype;
    Uint16 2 Uint16Array Uint16ArrayPrototype;
    Int32 4 Int32Array Int32ArrayPrototype;
    Uint32 4 Uint32Array Uint32ArrayPrototype;
    Float32 4 Float32Array Float32ArrayPrototype;
    Float64 8 Float64Array Float64ArrayPrototype;
    Float16 2 Float16Array Float16ArrayPrototype;
    BigInt64 8 BigInt64Array BigInt64ArrayPrototype;
    BigUint64 8 BigUint64Array BigUint64ArrayPrototype;
}

/// An element's raw bytes are the low ones of a `u64`, its *bits*. The others mean nothing.
impl ElementType {
    #[inline]
    pub fn is_bigint(self) -> bool {
        matches!(self, ElementType::BigInt64 | ElementType::BigUint64)
    }

    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self, ElementType::Float16 | ElementType::Float32 | ElementType::Float64)
    }

    /// ToNumber or ToBigInt, and then 25.1.3.17 NumericToRawBytes.
    #[inline]
    pub fn encode(self, vm: &Vm, value: Value) -> JsResult<u64> {
        match self.try_encode(value) {
            Some(bits) => Ok(bits),
            None if self.is_bigint() => Ok(value.to_bigint(vm)?.low_bits()),
            None => Ok(self.encode_number(value.to_number(vm)?)),
        }
    }

    /// Likewise, if the value is a number or a BigInt, whichever the type holds.
    #[inline(always)]
    pub fn try_encode(self, value: Value) -> Option<u64> {
        match value.as_int() {
            _ if self.is_bigint() => value.as_bigint().map(|bigint| bigint.low_bits()),
            Some(int) if self == ElementType::Uint8Clamped => Some(int.clamp(0, 255) as u64),
            Some(int) if !self.is_float() => Some(int as u64),
            _ => value.as_number().map(|number| self.encode_number(number)),
        }
    }

    /// For the types that hold numbers.
    #[inline(always)]
    pub fn encode_number(self, number: f64) -> u64 {
        match self {
            ElementType::Uint8Clamped => (number.round_ties_even() as u8).into(),
            ElementType::Float16 => number::to_float16(number).into(),
            ElementType::Float32 => (number as f32).to_bits().into(),
            ElementType::Float64 => number.to_bits(),
            _ => number::to_int32(number) as u64,
        }
    }

    /// 25.1.3.14 RawBytesToNumeric
    #[inline]
    pub fn decode(self, vm: &Vm, bits: u64) -> Value {
        match self {
            ElementType::BigInt64 => BigInt::from_i64(vm, bits as i64).into(),
            ElementType::BigUint64 => BigInt::from_i128(vm, bits.into()).into(),
            ElementType::Uint32 => (bits as u32).into(),
            _ if self.is_float() => Value::number(self.decode_number(bits)),
            _ => Value::int(self.decode_integer(bits) as i32),
        }
    }

    /// For the types that hold numbers.
    #[inline(always)]
    pub fn decode_number(self, bits: u64) -> f64 {
        match self {
            ElementType::Float16 => number::from_float16(bits as u16),
            ElementType::Float32 => f32::from_bits(bits as u32).into(),
            ElementType::Float64 => f64::from_bits(bits),
            _ => self.decode_integer(bits) as f64,
        }
    }

    /// For the types that hold integers. The largest uint64s wrap around.
    #[inline(always)]
    pub fn decode_integer(self, bits: u64) -> i64 {
        match self {
            ElementType::Int8 => (bits as i8).into(),
            ElementType::Uint8 | ElementType::Uint8Clamped => (bits as u8).into(),
            ElementType::Int16 => (bits as i16).into(),
            ElementType::Uint16 => (bits as u16).into(),
            ElementType::Int32 => (bits as i32).into(),
            ElementType::Uint32 => (bits as u32).into(),
            _ => bits as i64,
        }
    }
}
