//! What a `VectorLoop` does: the body of a counted loop, as steps that each treat several iterations at once.
//!
//! A kernel has no exits. It runs as many whole groups of iterations as lie within all its [`Bound`]s, or none if what it
//! stores overlaps another of its places. It may also stop before a group, of which it has then stored nothing. The loop
//! that it was made from follows it, and runs the rest.

use super::{Compare, FloatOp, FloatUnary, IntOp, Rep, Width, ids};

ids! {
    /// An index into the graph's kernels.
    KernelId
    /// One of the `VectorLoop`'s inputs, which are the same in every iteration.
    InputId
    /// An earlier step, and the values that it gives.
    StepId
    /// An index into a kernel's totals.
    TotalId
}

#[derive(Clone, Default)]
pub struct Kernel {
    /// How each input is passed.
    pub inputs: Vec<Rep>,
    /// Its counters go down by one, and not up.
    pub descends: bool,
    pub bounds: Vec<Bound>,
    pub steps: Vec<Step>,
    pub totals: Vec<Total>,
    /// It stores back elements that the loop leaves alone, so it must not run where another thread can write them.
    pub rewrites: bool,
    /// Of an integer: 1, 2 or 4. It is 4 if there are doubles.
    pub lane_bytes: u32,
}

/// An int32 that the iterations add to.
#[derive(Clone, Copy)]
pub struct Total {
    pub first: InputId,
    /// It is associative and commutative, so lanes can keep totals apart.
    pub op: IntOp,
    pub overflow: Overflow,
}

/// What keeps a total right.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Overflow {
    /// It may wrap, or cannot.
    Harmless,
    /// An iteration changes it by at most two to this power, which limits their number.
    Counted(u32),
    /// The kernel stops before a lane has a quarter of an int32's range.
    Watched,
}

/// A counter, which is known by its first value, plus an input if there is one, plus a constant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Position {
    pub counter: InputId,
    pub base: Option<InputId>,
    pub constant: i32,
}

/// The element at a position. If that is `Tagged`, the data are a plain array's store, and its bits pass for a double.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Place {
    pub data: InputId,
    pub position: Position,
    pub width: Width,
}

/// In each iteration, the position must be strictly on one side of a limit: an input if there is one, plus a constant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Bound {
    pub position: Position,
    pub side: Side,
    pub limit: Option<InputId>,
    pub constant: i64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Below,
    Above,
}

/// Each gives int32s, doubles or a *mask*, which is true in some lanes. It means what the graph's operation of the same name
/// does.
#[derive(Clone, Copy)]
pub enum Step {
    /// The input, in every lane.
    Splat(InputId),
    Index(Position),
    Load(Place),
    Copy(StepId),
    /// The bits of int32s or doubles as values.
    Box(StepId),
    UnboxDouble(StepId),
    /// The lower half of each double's bits, which unboxes an int32.
    LowBits(StepId),
    Int(IntOp, StepId, StepId),
    /// By one count in all lanes.
    Shift(IntOp, StepId, InputId),
    Float(FloatOp, StepId, StepId),
    FloatUnary(FloatUnary, StepId),
    AsFloat64(StepId),
    /// Of int32s or doubles.
    Clamp(StepId),
    /// It is right for doubles whose size is below 2^51.
    Truncate(StepId),
    /// Like `LowBits`.
    HighBits(StepId),
    /// Of int32s or doubles.
    Compare(Compare, StepId, StepId),
    Not(StepId),
    /// `And` or `Or`, of masks.
    Logic(IntOp, StepId, StepId),
    /// `(mask, yes, no)`, of int32s or doubles.
    Select(StepId, StepId, StepId),
    /// Ends the kernel before this group, if the mask is true in any lane.
    StopIf(StepId),
    /// Each total has one, and it may stop as the total's `overflow` says.
    Reduce(TotalId, StepId),
    /// No step after one may stop.
    Store(Place, StepId),
}

impl Step {
    pub fn place(self) -> Option<Place> {
        if let Step::Load(place) | Step::Store(place, _) = self { Some(place) } else { None }
    }
}

impl Kernel {
    /// The iterations that a step treats at once, which are a *group*: as many as a 128-bit register has integers.
    pub fn lanes(&self) -> u32 {
        16 / self.lane_bytes
    }

    /// The iterations in one round of its loop.
    pub fn round(&self) -> u32 {
        self.lanes().max(8)
    }

    /// Each place that is stored to, with each other place. Their iterations can be grouped only if the two are the same
    /// memory in each iteration, or are apart in all.
    pub fn conflicts(&self) -> Vec<[Place; 2]> {
        let mut pairs = Vec::new();
        for step in &self.steps {
            let &Step::Store(stored, _) = step else { continue };
            for other in self.steps.iter().filter_map(|step| step.place()) {
                if other != stored && !pairs.contains(&[stored, other]) && !pairs.contains(&[other, stored]) {
                    pairs.push([stored, other]);
                }
            }
        }
        pairs
    }
}
