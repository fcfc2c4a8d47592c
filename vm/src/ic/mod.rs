//! Inline caches and feedback.
//!
//! A fast path for a named property is a [`Case`]: a shape to check, a watch that must be valid, and an [`Action`].
//! It is data. The interpreter runs it, and the optimizer translates it. Each site belongs to one function, whose
//! ticks start again when the site learns something.
//!
//! Sites hold only old cells, except a call site's target, which is weak.

mod call;
mod case;
mod computed;
mod element;
mod global;
mod megamorphic;
mod operand;
mod property;

pub use call::{CallSite, CallTarget};
pub use case::{Access, Action, Case};
pub use global::{GlobalAccess, GlobalSite};
pub use megamorphic::{LoadEntry, MegamorphicCache};
pub use operand::Operands;
pub use property::{PropertySite, SiteFlags};
