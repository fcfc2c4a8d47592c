//! How a row of the table of helpers becomes a C function, a row of the table of operations, and an *observer*:
//! a C function of the same parameters, which counts the call under `--record-slow-paths`.

use std::any::Any;

use upshift_gc::CellPtr;
use upshift_ignition::bytecode::RuntimeFunction;
use upshift_vm::events::{Activity, Detour, Fall, Work};
use upshift_vm::ic::PropertySite;
use upshift_vm::{BinaryOp, Comparison, Gc, HeapCell, JsResult, UnaryOp, Value, Vm};

use crate::ir::Use;

/// A parameter's type says what the graph must pass for it.
pub trait Parameter: Sized {
    const USE: Use = Use::Word;

    /// Adds what the argument tells of the reason for the call.
    fn explain<'a>(&'a self, _: &mut Fall<'a>) {}
}

impl Parameter for Value {
    const USE: Use = Use::Value;

    fn explain(&self, fall: &mut Fall<'_>) {
        fall.add_operands(&[*self]);
    }
}

impl<T: HeapCell> Parameter for Gc<T> {
    const USE: Use = Use::Cell;

    fn explain(&self, fall: &mut Fall<'_>) {
        fall.add_operands(&[(*self).into()]);
    }
}

impl<T: Any> Parameter for &T {
    fn explain<'a>(&'a self, fall: &mut Fall<'a>) {
        fall.cache = fall.cache.or((*self as &dyn Any).downcast_ref::<PropertySite>());
    }
}

impl Parameter for RuntimeFunction {
    fn explain(&self, fall: &mut Fall<'_>) {
        fall.name = self.name();
    }
}

impl<T> Parameter for *const T {}

macro_rules! words {
    ($($type:ty),*) => { $(impl Parameter for $type {})* };
}
words!(u8, u32, u64, usize, CellPtr, BinaryOp, UnaryOp, Comparison);

/// A result is one word.
pub trait Outcome {
    const MAY_BE_NOTHING: bool = false;
}

impl Outcome for Value {}
impl Outcome for u64 {}

impl Outcome for Option<Value> {
    const MAY_BE_NOTHING: bool = true;
}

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

/// The observer of every leaf and every function of floats. The hole stands for an operand that it lacks.
pub extern "C" fn observe_leaf(vm: &Vm, address: usize, this: Value, first: Value, second: Value) -> Detour {
    let operators = [("%", super::modulo as *const ()), ("**", super::pow as *const ())];
    let operator = operators.iter().find(|(_, function)| function.addr() == address).map(|&(name, _)| name);
    let name = operator.or_else(|| vm.events.slow_paths.leaf_name(address)).unwrap_or_default();
    let mut fall = Fall::new(name, Activity::Builtins, Work::LeafCall);
    let operands = [this, first, second];
    let last = operands.iter().rposition(|operand| !operand.is_hole() && !operand.is_undefined());
    fall.add_operands(&operands[..last.map_or(0, |last| last + 1)]);
    vm.observe_native_fall(&fall)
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
            pub fn observer(self) -> usize {
                use upshift_vm::events::{Activity, Detour, Fall, Work};
                match self {
                    $(Helper::$name => {
                        #[allow(improper_ctypes_definitions, unused_mut)]
                        extern "C" fn observe($vm: &Vm, $($parameter: $type,)* $($list: Values)?) -> Detour {
                            let mut fall = Fall::new(stringify!($name), Activity::Helpers, Work::HelperCall);
                            $(Parameter::explain(&$parameter, &mut fall);)*
                            $(fall.add_operands($list.get());)?
                            $vm.observe_native_fall(&fall)
                        }
                        observe as *const () as usize
                    })*
                }
            }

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
