//! How a row of the table of helpers becomes a C function, and a row of the table of operations.

use upshift_gc::CellPtr;
use upshift_ignition::bytecode::RuntimeFunction;
use upshift_vm::{BinaryOp, Comparison, Gc, HeapCell, JsResult, UnaryOp, Value};

use crate::ir::Use;

/// A parameter's type says what the graph must pass for it.
pub trait Parameter {
    const USE: Use = Use::Word;
}

impl Parameter for Value {
    const USE: Use = Use::Value;
}

impl<T: HeapCell> Parameter for Gc<T> {
    const USE: Use = Use::Cell;
}

impl<T> Parameter for &T {}
impl<T> Parameter for *const T {}

macro_rules! words {
    ($($type:ty),*) => { $(impl Parameter for $type {})* };
}
words!(u8, u32, u64, usize, CellPtr, BinaryOp, UnaryOp, Comparison, RuntimeFunction);

/// A result is one word.
pub trait Outcome {
    const MAY_BE_NOTHING: bool = false;
}

impl Outcome for Value {}
impl Outcome for u64 {}

impl Outcome for JsResult {
    const MAY_BE_NOTHING: bool = true;
}

/// Passed in two registers, like an address and a count.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Values(pub *const Value, pub usize);

impl Values {
    pub fn get<'a>(self) -> &'a [Value] {
        // SAFETY: they lie in the caller's frame, or are its own arguments.
        unsafe { std::slice::from_raw_parts(self.0, self.1) }
    }
}

macro_rules! helpers {
    ($vm:ident; $(
        $(#[doc = $doc:literal])* $([$rare:ident])?
        $name:ident($($parameter:ident: $type:ty),* $(; $list:ident)?) -> $result:ty, $ty:expr, $effect:expr => $body:expr;
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Helper {
            $($(#[doc = $doc])* $name,)*
        }

        impl Helper {


            pub fn address(self) -> usize {
                match self {
                    $(Helper::$name => {
                        // `JsResult` is one word, which is zero for an exception.
                        #[allow(improper_ctypes_definitions, non_snake_case, unused_variables)]
                        extern "C" fn $name($vm: &Vm, $($parameter: $type,)* $($list: Values)?) -> $result {
                            $(let $list = $list.get();)?
                            $body
                        }
                        $name as *const () as usize
                    })*
                }
            }

            /// Whether its last inputs are passed as a list.
            pub fn takes_list(self) -> bool {
                match self {
                    $(Helper::$name => !stringify!($($list)?).is_empty(),)*
                }
            }

            pub fn operands(self) -> Operands {
                let fixed: &[Use] = match self {
                    $(Helper::$name => &[$(<$type as Parameter>::USE),*],)*
                };
                Operands { fixed, rest: if self.takes_list() { Rest::Many(Use::Value) } else { Rest::Nothing } }
            }

            /// Whether it is called from cold code, and so through the engine's `RareCall`.
            pub fn is_rare(self) -> bool {
                match self {
                    $(Helper::$name => !stringify!($($rare)?).is_empty(),)*
                }
            }

            #[inline]
            pub fn effect(self) -> Effect {
                use Effect::*;
                match self {
                    $(Helper::$name => $effect,)*
                }
            }

            #[inline]
            pub fn output(self) -> Output {
                let (ty, may_be_nothing) = match self {
                    $(Helper::$name => ($ty, <$result as Outcome>::MAY_BE_NOTHING),)*
                };
                if ty == Type::WORD { Output::WORD } else { Output { may_be_nothing, ..Output::tagged(ty) } }
            }
        }
    };
}
pub(super) use helpers;
