//! The machine operations: what [`lower`](crate::lower) makes of a graph, and what both back ends start from.
//!
//! They know nothing of JavaScript. A [`Function`] is one list of instructions on [`Temp`]s, in SSA form, with labels that
//! have parameters. Each label comes after all that jumps to it, back edges aside.
//!
//! A function's frame begins with its *area*, whose words the engine can read:
//!
//! ```text
//! low    link in the chain of frames, and poison    the vm crate's NativeFrame
//!        outgoing arguments
//!        homes                                      one word for each temp that has to lie in memory
//! high   whatever else the back end needs
//! ```
//!
//! A back end owes the engine two things. At an **exit**, each temp of the frame state is in its home. At a
//! **safepoint**, each word that is still needed is in its home, where the collector pins its cell; the collector looks
//! at nothing else in the frame, so a dead value keeps nothing alive.

mod assembler;
mod homes;
mod instr;
mod lifetimes;
mod print;
mod roots;

use std::ops::Range;

pub use assembler::Assembler;
pub use homes::Homes;
pub use instr::{Address, BinaryOp, Callee, Condition, Instr, Target, Test, UnaryOp};
pub use lifetimes::{Lifetime, Lifetimes, Loop};

use crate::deopt::ExitTable;
use crate::ir::kernel::Kernel;
use crate::ir::{PositionId, ids};

ids! {
    Temp
    Label
    /// An index into the [`ExitTable`].
    ExitId
    /// A place in the list of instructions.
    Point
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MachineType {
    /// Booleans too, as 0 and 1.
    Int32,
    Word,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// By an instruction, or as a label's parameter. The others have no definition, and can be made anywhere.
    Computed,
    /// An int32's are not extended.
    Bits(u64),
    /// The engine's address, which is always in one register.
    Engine,
    /// The address of the frame's area, plus so many bytes.
    Area(i32),
}

#[derive(Clone, Copy)]
pub struct TempInfo {
    pub ty: MachineType,
    pub origin: Origin,
}

/// A run of items in one of a function's pools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub fn append<T>(pool: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Span {
        let start = pool.len() as u32;
        pool.extend(items);
        Span { start, end: pool.len() as u32 }
    }

    pub fn since<T>(start: usize, pool: &[T]) -> Span {
        Span { start: start as u32, end: pool.len() as u32 }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy)]
pub struct LabelInfo {
    pub params: Span,
    pub is_cold: bool,
    /// It is the target of a back edge.
    pub is_loop: bool,
    is_used: bool,
    is_bound: bool,
}

/// A call during which the collector may run.
#[derive(Clone, Copy)]
pub struct Safepoint {
    pub at: Point,
    pub position: PositionId,
    /// The outgoing arguments that the callee reads.
    pub argument_words: u32,
}

#[derive(Default)]
pub struct Function {
    pub convention: upshift_vm::Convention,
    pub instrs: Vec<Instr>,
    pub temps: Vec<TempInfo>,
    pub labels: Vec<LabelInfo>,
    /// Arguments and parameters.
    pub temp_lists: Vec<Temp>,
    pub label_lists: Vec<Label>,
    pub kernels: Vec<Kernel>,
    pub safepoints: Vec<Safepoint>,
    pub exits: ExitTable,
    /// The words of the area before its homes.
    pub area_words: u32,
    /// On the virtual clock, the instructions that only measure or observe the code, in order.
    pub unpriced: Vec<Range<Point>>,
    /// Likewise, what the code's trail points to.
    pub stretches: Box<[upshift_vm::events::Stretch]>,
}

impl Function {
    /// The number of its instructions, without those that only measure or annotate it: recording must not change the
    /// virtual time that compiling takes.
    pub fn size(&self) -> usize {
        let positions = self.instrs.iter().filter(|instr| matches!(instr, Instr::Position(_))).count();
        let unpriced: usize = self.unpriced.iter().map(|range| range.end.index() - range.start.index()).sum();
        self.instrs.len() - positions - unpriced
    }

    #[inline]
    pub fn is_unpriced(&self, at: Point) -> bool {
        let next = self.unpriced.partition_point(|range| range.end <= at);
        self.unpriced.get(next).is_some_and(|range| range.start <= at)
    }

    #[inline]
    pub fn list(&self, span: Span) -> &[Temp] {
        &self.temp_lists[span.range()]
    }

    #[inline]
    pub fn params(&self, label: Label) -> &[Temp] {
        self.list(self.labels[label.index()].params)
    }

    /// A label's parameters are numbered in a row.
    #[inline]
    pub fn is_param(&self, temp: Temp, label: Label) -> bool {
        let params = self.params(label);
        params.first().is_some_and(|first| temp.index().wrapping_sub(first.index()) < params.len())
    }

    #[inline]
    pub fn ty(&self, temp: Temp) -> MachineType {
        self.temps[temp.index()].ty
    }

    #[inline]
    pub fn origin(&self, temp: Temp) -> Origin {
        self.temps[temp.index()].origin
    }
}
