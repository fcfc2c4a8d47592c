//! The bytecode set, and all that derives from it.
//!
//! `set.rs` is the one table of bytecodes. From it come [`Opcode`], [`Instr`] with its safe [`Decoder`] and its
//! printer, the unchecked structs of [`raw`], and the register effects that [`analysis`] and the optimizers use.
//!
//! A bytecode is an opcode byte and its operands, each one byte wide unless a `Wide` or `ExtraWide` prefix makes it
//! two or four. Feedback, type tags and runtime functions are always one byte.
//!
//! The generator emits a [`Listing`], the optimizers rewrite it, and [`encode`] turns it into [`Bytecode`], which a
//! [`Unit`] holds together with what its operands refer to.

pub mod analysis;
mod code;
mod declare;
mod decode;
mod effects;
mod encode;
mod listing;
mod operand;
mod print;
mod runtime_function;
mod set;
mod unit;

pub use code::{Bytecode, Handler, JumpTable};
pub use declare::AccumulatorUse;
pub use decode::{Decoder, decode_at};
pub use encode::encode;
pub use listing::{Line, Listing, Op};
pub use operand::*;
pub use runtime_function::RuntimeFunction;
pub use set::{Instr, Opcode, raw};
pub use unit::*;
