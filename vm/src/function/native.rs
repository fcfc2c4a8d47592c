//! Builtins: rows of static tables, and the entry through which the Rust ones are called.

use super::{Function, Origin};
use crate::collection::{Collection, Method};
use crate::events::{Activity, Cost, Work};
use crate::heap::{Gc, ValueArray};
use crate::{Frame, Instance, Intrinsic, JsResult, Object, Throw, Value, Vm};

use crate::ic::Operands;
use crate::typed_array::ElementType;

pub type NativeFn = fn(&Vm, &Args<'_>) -> JsResult;

/// A builtin written in Rust. Its address is its identity, so it is a `static` or lies in one.
pub struct Native {
    pub name: &'static str,
    pub length: u8,
    pub call: NativeFn,
    pub is_constructor: bool,
    pub known: Option<Known>,
    /// On the virtual clock.
    pub cost: Cost,
}

impl Native {
    pub const fn new(name: &'static str, length: u8, call: NativeFn) -> Native {
        Native { name, length, call, is_constructor: false, known: None, cost: Cost::steps(0) }
    }

    pub const fn constructor(name: &'static str, length: u8, call: NativeFn) -> Native {
        Native { is_constructor: true, ..Native::new(name, length, call) }
    }

    pub const fn known(self, known: Known) -> Native {
        Native { known: Some(known), ..self }
    }

    pub const fn costs(self, cost: Cost) -> Native {
        Native { cost, ..self }
    }

    /// The address of the function that native code calls in its place.
    pub(crate) fn stand_in(&self) -> Option<usize> {
        Some(match self.known {
            Some(
                Known::Leaf(leaf)
                | Known::StaticLeaf(leaf)
                | Known::ConstructorLeaf(leaf)
                | Known::IteratorNext(leaf)
                | Known::ArrayIteratorNext(leaf)
                | Known::HasOwn(leaf)
                | Known::HasOwnProperty(leaf)
                | Known::StringStartsWith(leaf)
                | Known::StringEndsWith(leaf)
                | Known::StringSlice(leaf)
                | Known::StringSubstr(leaf)
                | Known::StringSubstring(leaf),
            ) => leaf.call as usize,
            Some(Known::MathBinary(function)) => function.0 as usize,
            Some(Known::MathUnary(function)) => function.0 as usize,
            _ => return None,
        })
    }
}

/// A builtin written in JavaScript, so that it can be inlined with its callback. It is strict, and no constructor.
pub struct ScriptBuiltin {
    pub name: &'static str,
    pub length: u8,
    /// A text that holds `function NAME(` at the start of a line, up to the next `}` at the start of one.
    pub file: &'static str,
    /// That `NAME`.
    pub function: &'static str,
}

/// The builtins that the optimizer or a cache may replace with a fast path of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Known {
    Array,
    ArrayAt,
    ArrayIsArray,
    ArrayPop,
    ArrayPush,
    ArrayShift,
    FunctionApply,
    FunctionBind,
    FunctionCall,
    FunctionHasInstance,
    /// The native behind every bound function. Its captures are the target, `this`, and the bound arguments.
    BoundFunction,
    GeneratorNext,
    ObjectCreate,
    ObjectIs,
    /// Like the next, it has a leaf whose arguments are the object and the key.
    HasOwn(&'static Leaf),
    HasOwnProperty(&'static Leaf),
    ReflectApply,
    ReflectGet,
    ReflectHas,
    MathAbs,
    MathCeil,
    MathClz32,
    MathFloor,
    MathFround,
    MathImul,
    MathMax,
    MathMin,
    MathPow,
    MathRound,
    MathSqrt,
    MathTrunc,
    /// A function of one number with no effects, such as `Math.sin`.
    MathUnary(MathFn),
    /// Likewise for two, such as `Math.atan2`. It serves only calls with two arguments.
    MathBinary(MathFn<extern "C" fn(f64, f64) -> f64>),
    MathSign,
    /// The global function. Likewise the next.
    IsNaN,
    IsFinite,
    NumberIsNaN,
    NumberIsFinite,
    NumberIsInteger,
    NumberIsSafeInteger,
    Number,
    BigInt,
    BigIntAsIntN,
    BigIntAsUintN,
    ArrayBufferIsView,
    /// `getTime` and `valueOf`.
    DateTime,
    /// The getter of one of a date's local parts, and the leaf that works those out.
    DatePart(u8, &'static Leaf),
    DateToPrimitive,
    /// A function that ignores `this`, as a leaf of its first three arguments. The ordinary call is compiled beside it,
    /// so it may decline as often as it likes.
    StaticLeaf(&'static Leaf),
    /// Likewise for `new` on a constructor itself, with one to three arguments.
    ConstructorLeaf(&'static Leaf),
    /// A builtin with a quick path that cannot throw or run the program.
    Leaf(&'static Leaf),
    /// An iterator's `next`, as a leaf that gives the value, or the hole at the end. The result object is the caller's
    /// to make, which seldom needs it.
    IteratorNext(&'static Leaf),
    /// Likewise, but native code may do without the leaf.
    ArrayIteratorNext(&'static Leaf),
    DataViewGet(ElementType),
    DataViewSet(ElementType),
    /// An iterator's `Symbol.iterator`.
    ReturnThis,
    /// A method of Map, Set or their iterators.
    Collection(Collection, Method),
    /// The constructor, called as a function.
    String,
    StringAt,
    StringCharAt,
    StringCharCodeAt,
    StringCodePointAt,
    StringConcat,
    StringFromCharCode,
    StringFromCodePoint,
    StringIterator,
    StringIteratorNext,
    ArrayIterator(crate::collection::Yields),
    TypedArrayIterator(crate::collection::Yields),
    StringValueOf,
    /// With the leaf for a needle that is no constant. Likewise the next.
    StringStartsWith(&'static Leaf),
    StringEndsWith(&'static Leaf),
    /// With the leaf for positions that are no int32s. Likewise the next two.
    StringSlice(&'static Leaf),
    StringSubstr(&'static Leaf),
    StringSubstring(&'static Leaf),
    TypedArrayLength,
    RegExp(&'static crate::RegExpMethod),
    /// The intrinsics of the builtins written in JavaScript.
    ArraySpeciesCreate,
    ToLength,
    IsCallable,
}

/// Compares equal to any other: [`Known`] is compared only to tell its variants apart.
#[derive(Clone, Copy, Debug)]
pub struct MathFn<F = extern "C" fn(f64) -> f64>(pub F);

impl<F> PartialEq for MathFn<F> {
    fn eq(&self, _: &MathFn<F>) -> bool {
        true
    }
}

impl<F> Eq for MathFn<F> {}

impl Known {
    /// Turns a `leaf!` into a [`Known::IteratorNext`].
    pub const fn as_iterator_next(self) -> Known {
        Known::IteratorNext(self.leaf())
    }

    /// The [`Leaf`] of a `leaf!`.
    pub const fn leaf(self) -> &'static Leaf {
        let Known::Leaf(leaf) = self else { panic!("it is no leaf") };
        leaf
    }

    /// If this is an iterator's `next`, its value with no result object, or the hole at the end. `None`, with nothing
    /// changed, asks for the ordinary call.
    #[inline]
    pub fn step(self, vm: &Vm, iterator: Value) -> Option<Value> {
        match self {
            Known::IteratorNext(leaf) | Known::ArrayIteratorNext(leaf) => {
                (leaf.call)(vm, iterator, Value::UNDEFINED, Value::UNDEFINED)
            }
            Known::Collection(collection, Method::Next) => collection.step(vm, iterator),
            Known::StringIteratorNext => crate::StringIterator::step(vm, iterator),
            _ => None,
        }
    }
}

/// A path through a builtin that optimized code calls without a frame, and across which it keeps what it knows of
/// the heap. So it may allocate, but changes no object's properties or elements.
#[derive(Clone, Copy, Debug)]
pub struct Leaf {
    /// `(vm, this, first argument, second argument)`. `None`, with nothing changed, asks for the ordinary call.
    pub call: extern "C" fn(&Vm, Value, Value, Value) -> Option<Value>,
    pub result: Operands,
    /// It changes internal slots or the bytes of a buffer, so the interpreter must not run it again.
    pub mutates: bool,
}

impl PartialEq for Leaf {
    fn eq(&self, other: &Leaf) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Leaf {}

impl std::hash::Hash for Leaf {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

/// `leaf!(BOOLEAN, |vm, this, key, _| …)` is a [`Known::Leaf`]. `ANY` stands for any result, and `mut` before the
/// closure says that it mutates.
#[macro_export]
macro_rules! leaf {
    ($result:ident, |$($parameter:pat_param),*| $body:expr) => {
        $crate::leaf!(@ $result, false, $($parameter),* => $body)
    };
    ($result:ident, mut |$($parameter:pat_param),*| $body:expr) => {
        $crate::leaf!(@ $result, true, $($parameter),* => $body)
    };
    (@ $result:ident, $mutates:literal, $vm:pat_param, $($value:pat_param),* => $body:expr) => {{
        // `Option<Value>` is one word, which is zero for `None`.
        #[allow(improper_ctypes_definitions)]
        extern "C" fn call($vm: &$crate::Vm, $($value: $crate::Value),*) -> Option<$crate::Value> {
            $body
        }
        $crate::Known::Leaf(&$crate::Leaf { call, result: $crate::ic::Operands::$result, mutates: $mutates })
    }};
}

/// What a builtin was called with.
pub struct Args<'a> {
    pub callee: Gc<Function>,
    pub this: Value,
    /// `undefined` in a call.
    pub new_target: Value,
    pub values: &'a [Value],
}

impl<'a> Args<'a> {
    /// `undefined` where there is no such argument.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Value {
        self.values.get(index).copied().unwrap_or(Value::UNDEFINED)
    }

    /// The arguments from `start` on.
    #[inline]
    pub fn rest(&self, start: usize) -> &'a [Value] {
        self.values.get(start..).unwrap_or_default()
    }

    /// The values given to [`Function::native`]. They can be changed.
    #[inline]
    pub fn captures(&self) -> Gc<ValueArray> {
        self.callee.context().cast().expect("the builtin was made with captures")
    }

    /// RequireInternalSlot, of `this`.
    #[inline]
    pub fn this_instance<T: 'static>(&self, vm: &Vm) -> JsResult<Gc<Instance<T>>> {
        self.this.as_instance().ok_or_else(|| self.incompatible_receiver(vm))
    }

    #[cold]
    pub fn incompatible_receiver(&self, vm: &Vm) -> Throw {
        let name = self.callee.data().name();
        vm.type_error(format_args!("Method {name} called on incompatible receiver {:?}", self.this))
    }

    /// Throws if a constructor was called without `new`.
    #[inline]
    pub fn expect_new(&self, vm: &Vm) -> JsResult<()> {
        if self.new_target.is_undefined() {
            return Err(vm.type_error(format_args!("Constructor {} requires 'new'", self.callee.data().name())));
        }
        Ok(())
    }

    /// GetPrototypeFromConstructor, in a constructor whose own `prototype` is `default`.
    #[inline]
    pub fn new_prototype(&self, vm: &Vm, default: Intrinsic) -> JsResult<Gc<Object>> {
        if self.new_target == self.callee.into() {
            return Ok(vm.intrinsic(default));
        }
        vm.prototype_from_constructor(self.new_target, default)
    }
}

pub(super) unsafe extern "C" fn entry(
    vm: &Vm,
    callee: Gc<Function>,
    this: Value,
    arguments: *const Value,
    count: usize,
    new_target: Value,
) -> JsResult {
    let data = callee.data();
    let Origin::Native(native) = data.origin else { unreachable!("only natives have this entry") };
    vm.check_stack()?;
    let _activity = vm.events.enter(Activity::Builtins);
    // SAFETY: the calling convention.
    let values = unsafe { std::slice::from_raw_parts(arguments, count) };
    Frame::run(vm, data.cell(), || (native.call)(vm, &Args { callee, this, new_target, values }))
}

/// The entry under `--predictable` or `--record-slow-paths`.
pub(super) unsafe extern "C" fn metered_entry(
    vm: &Vm,
    callee: Gc<Function>,
    this: Value,
    arguments: *const Value,
    count: usize,
    new_target: Value,
) -> JsResult {
    callee.data().charge(vm, Work::BuiltinCall, 1);
    // SAFETY: the calling convention.
    let values = unsafe { std::slice::from_raw_parts(arguments, count) };
    let _detour = vm.flags.record_slow_paths.then(|| vm.observe_builtin(&callee.data(), this, values));
    // SAFETY: the calling convention.
    let result = unsafe { entry(vm, callee, this, arguments, count, new_target) };
    let data = callee.data();
    if let Some(native) = data.as_native().filter(|_| vm.events.meter().is_some()) {
        Frame::run(vm, data.cell(), || native.cost.charge(vm, this, values, result.unwrap_or_default()));
    }
    result
}
