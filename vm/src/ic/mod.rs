//! Inline caches and feedback.
//!
//! A fast path for a named property, a spread or a `for…in` is a [`Case`]: a shape to check, a watch that must be valid, and an [`Action`].
//! It is data. The interpreter runs it, and the optimizer translates it. Each site belongs to one function, whose
//! ticks start again when the site learns something.
//!
//! Sites hold only old cells, except a call site's target, which is weak.

mod call;
mod case;
mod computed;
mod copies;
mod element;
mod entries;
mod global;
mod keys;
mod megamorphic;
mod operand;
mod property;
mod samples;

pub use call::{CallSite, CallTarget};
pub use case::{Access, Action, Case};
pub use entries::{Base, LoadEntry, Presence, StoreEntry};
pub use global::{GlobalAccess, GlobalSite};
pub use keys::{KeyCache, KeyEntry};
pub use megamorphic::MegamorphicCache;
pub use operand::{Assignments, Iterables, Operands};
pub use property::{PropertySite, SiteFlags};
pub use samples::{SAMPLE_FACTOR, SAMPLED_BELOW, Samples};
