//! The guards that turn feedback into facts.
//!
//! Feedback says what a site has met in *all* its callers. Once the site is inlined it may meet something else, and the
//! builder may even know that it does. So each file here hides one kind of feedback in a type with private fields, and
//! has the one function that opens it: that emits the guard, and returns a *proof* which the action needs.
//!
//! | feedback | guard | proof |
//! | --- | --- | --- |
//! | `Guess`, the target of a call site | `require_callee` | [`Callee`] |
//! | [`Plan`], the cases of a property site | `for_each_case` | [`Matched`] |
//! | `Receivers`, the kinds that a keyed site has seen | `for_each_receiver` | [`Indexed`] |
//!
//! A proof names the node that it is about, and holds on the path on which it was made.

mod callee;
mod cases;
mod receiver;
mod values;

pub use callee::{Callee, Guess};
pub use cases::{Matched, Plan};
pub use receiver::{Indexed, Receiver};
