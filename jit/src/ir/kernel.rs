//! What a `VectorLoop` does: the body of a counted loop, as steps that each treat several iterations at once.
//!
//! A kernel has no exits. It runs as many whole groups of iterations as lie within all its [`Bound`]s, or none if what it
//! stores overlaps another of its places. The loop that it was made from follows it, and runs the rest.

use super::{FloatOp, FloatUnary, IntOp, Rep, Width, ids};

ids! {
    /// An index into the graph's kernels.
    KernelId
    /// One of the `VectorLoop`'s inputs, which are the same in every iteration.
    InputId
    /// An earlier step, and the values that it gives.
    StepId
}

#[derive(Clone, Default)]
pub struct Kernel {
    /// How each input is passed.
    pub inputs: Vec<Rep>,
    pub bounds: Vec<Bound>,
    pub steps: Vec<Step>,
    /// How each [`Step::Reduce`] adds to the total. It is associative and commutative, so lanes can keep totals apart.
    pub reduction: Option<IntOp>,
    /// Of an integer: 1, 2 or 4. It is 4 if there are doubles, or a total.
    pub lane_bytes: u32,
}

impl Kernel {
    /// The first value of the loop's counter.
    pub const START: InputId = InputId(0);
    /// The total so far.
    pub const TOTAL: InputId = InputId(1);

    /// The iterations that a step treats at once, which are a *group*: as many as a 128-bit register has integers.
    pub fn lanes(&self) -> u32 {
        16 / self.lane_bytes
    }

    /// The iterations in one round of its loop.
    pub fn round(&self) -> u32 {
        self.lanes().max(8)
    }
}

/// The counter, plus an int32 input if there is one, plus a constant.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Position {
    pub base: Option<InputId>,
    pub constant: i32,
}

/// The element at a position.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Place {
    pub data: InputId,
    pub position: Position,
    pub width: Width,
}

/// What must hold in each iteration.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bound {
    AtLeast(Position, i32),
    Below(Position, InputId),
    AtMost(Position, InputId),
    /// It has not overflowed.
    IsInt32(Position),
    /// Nor has the total, which an iteration changes by at most two to this power.
    TotalIsInt32(u32),
}

/// Each gives int32s or doubles, and means what the graph's operation of the same name does.
#[derive(Clone, Copy)]
pub enum Step {
    /// The input, in every lane.
    Splat(InputId),
    Index(Position),
    Load(Place),
    Store(Place, StepId),
    Int(IntOp, StepId, StepId),
    /// By one count in all lanes.
    Shift(IntOp, StepId, InputId),
    Float(FloatOp, StepId, StepId),
    FloatUnary(FloatUnary, StepId),
    AsFloat64(StepId),
    /// Of int32s or doubles.
    Clamp(StepId),
    Reduce(StepId),
}

impl Step {
    pub fn place(self) -> Option<Place> {
        if let Step::Load(place) | Step::Store(place, _) = self { Some(place) } else { None }
    }
}

impl Kernel {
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
