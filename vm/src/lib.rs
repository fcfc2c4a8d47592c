//! Values, objects, realms and the operations of the specification.
//!
//! | module | its job |
//! | --- | --- |
//! | `value`, `heap` | NaN-boxed words; typed cells, and **the rooting rule**: read that page first |
//! | `string`, `key`, `names`, `bigint`, `number` | primitives and property keys |
//! | `object` | shapes, dictionaries, elements, the internal methods |
//! | `collection` | the table of Map and Set, and its iterators |
//! | `function`, `frame`, `native_frame`, `code`, `tier` | the calling convention, the chain of frames, native code |
//! | `ops`, `errors`, `stack_trace` | conversions, operators, iteration; throwing |
//! | `promise` | promises, `await` and the queue of microtasks |
//! | `realm` | builtin objects, made on first use from static tables; protectors |
//! | `regexp` | what the optimizer knows of regular expressions |
//! | `ic`, `survey`, `watch`, `captured` | inline caches and feedback; assumptions that are watched instead of checked |
//! | `engine`, `flags`, `events` | the instance and its seams; its configuration; what it reports |
//! | `profiler` | samples of the stack, for `--cpu-prof` |
//!
//! Everything takes `&Vm`. A function that can throw returns a [`JsResult`]; the exception itself is pending in the
//! engine until somebody calls [`Vm::catch`]. Any function that takes the engine may collect garbage, unless it says
//! that it does not.

mod bigint;
mod captured;
mod code;
pub mod collection;
mod date;
mod describe;
mod engine;
mod errors;
pub mod events;
pub mod flags;
mod frame;
mod function;
mod heap;
pub mod ic;
mod key;
mod names;
mod native_frame;
pub mod number;
mod object;
mod ops;
mod portable;
pub mod profiler;
mod promise;
mod realm;
mod regexp;
mod sample;
mod stack_trace;
mod string;
mod survey;
mod tier;
pub mod typed_array;
mod value;
mod watch;

pub use bigint::BigInt;
pub use captured::CapturedVariables;
pub use code::{Code, Deopt, Idle, InlinedPosition};
pub use date::Date;
pub use engine::{BackgroundJob, Host, Interpreter, ModuleRequest, ModuleSource, Vm};
pub use frame::{Frame, StackFrame};
pub use function::*;
pub use heap::{
    Bytes, Collection, Field, Gc, Header, HeapCell, Kind, List, Loan, Record, Root, Shortage, Space, Trace, Tracer,
    Untraced, ValueArray, Word, clear_dead_stack,
};
pub use key::{PropertyKey, Symbol};
pub use names::Name;
pub use native_frame::{FrameMap, NativeFrame, Safepoint};
pub use object::*;
pub use ops::*;
pub use portable::{Portable, Portables};
pub use promise::{Capability, Continuation, Promise, Settled};
pub use realm::{
    Base, CommonShape, Extension, Intrinsic, IntrinsicSpec, Library, Member, MemberValue, Protector, Realm,
};
pub use regexp::{RegExp, RegExpMethod};
pub use stack_trace::{Activation, CallKind, Waiter};
pub use string::{JsString, ShortText, StringBuilder, StringIterator, Text, same_text};
pub use survey::{Sites, Survey};
pub use tier::{PerTier, Tier};
pub use value::{JsResult, Throw, Value};
pub use watch::{FieldType, LazyWatch, PropertyCell, Watch};
