//! What each family of bytecodes becomes. Nearly every function here has one form: read the feedback, and
//! [`speculate`](super::Builder::speculate) with a fast path that *requires* what was seen, and a generic one that
//! calls a helper.

mod arguments;
mod arithmetic;
mod array;
mod array_iterator;
mod bigint;
mod cache;
mod call;
mod collection;
mod compare;
mod construct;
mod create;
mod data_view;
mod date;
mod dispatch;
mod element;
mod exception;
mod extent;
mod for_in;
mod function;
mod generator;
mod intrinsics;
mod iteration;
mod numeric;
mod object;
mod property;
mod regexp;
mod step;
mod store_element;
mod string;
mod typed_element;
mod variable;

pub use arguments::Actuals;
pub use arithmetic::NUMBER_LIKE;
pub use bigint::KnownBigInt;
pub use create::MAX_INLINE_WORDS;
pub use for_in::ForInKey;
