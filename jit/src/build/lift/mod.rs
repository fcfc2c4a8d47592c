//! What each family of bytecodes becomes. Nearly every function here has one form: read the feedback, and
//! [`speculate`](super::Builder::speculate) with a fast path that *requires* what was seen, and a generic one that
//! calls a helper.

mod arguments;
mod arithmetic;
mod array;
mod cache;
mod call;
mod collection;
mod compare;
mod construct;
mod create;
mod data_view;
mod element;
mod exception;
mod for_in;
mod function;
mod generator;
mod intrinsics;
mod iteration;
mod object;
mod property;
mod regexp;
mod step;
mod store_element;
mod string;
mod variable;

pub use arguments::Actuals;
pub use create::MAX_INLINE_WORDS;
pub use for_in::ForInKey;
