//! Bounds on int32 values, which remove overflow, -0 and bounds checks.
//!
//! One walk, each block after its predecessors, with no fixed point: a loop's phi is bounded only if it is a counter. In
//! `for (i = 0; i < n; i++) a[i]`, the counter never falls below 0, and the branch shows that it is less than `n`. So
//! `i + 1` cannot overflow, and where `n` is the array's length the bounds check is decided.
//!
//! Other phis may be bounded by what the loop checks: after `a[++j]`, `j` is below the length of `a`. The first walk notes
//! what each back edge brings, whatever the phi was, and a second walk starts from that.
//!
//! A bound drawn from a `Checked` node holds only while that node exits rather than wrap. So this pass marks the graph, and
//! `truncation` keeps those checks from then on.

use rustc_hash::FxHashMap;

use super::scoped::Scoped;
use upshift_jit::ir::{Access, BlockId, Cfg, Checked, Compare, Graph, IntOp, Node, NodeId, Op, Replaced, Width};
use upshift_jit::passes::Counters;

#[derive(Clone, Copy)]
pub(super) struct Range {
    pub min: i64,
    pub max: i64,
}

impl Range {
    pub const INT32: Range = Range { min: i32::MIN as i64, max: i32::MAX as i64 };
    const NATURAL: Range = Range { min: 0, ..Range::INT32 };

    /// Of an integer that is loaded.
    pub fn of_width(width: Width) -> Option<Range> {
        Some(match width {
            Width::I8 => Range { min: -0x80, max: 0x7f },
            Width::U8 => Range { min: 0, max: 0xff },
            Width::I16 => Range { min: -0x8000, max: 0x7fff },
            Width::U16 => Range { min: 0, max: 0xffff },
            _ => return None,
        })
    }

    pub fn fits(self) -> bool {
        self.min >= Range::INT32.min && self.max <= Range::INT32.max
    }

    fn intersect(self, other: Range) -> Range {
        Range { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub fn union(self, other: Range) -> Range {
        Range { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn times(self, other: Range) -> Range {
        let products = [self.min, self.max].into_iter().flat_map(|a| [a * other.min, a * other.max]);
        products.map(|product| Range { min: product, max: product }).reduce(Range::union).unwrap_or(Range::INT32)
    }
}

#[derive(Clone, Copy)]
struct Carried {
    /// At the end of the header, whose checks may have narrowed it. It only tells whether `brought` is news.
    own: Range,
    /// Over all back edges.
    brought: Range,
}

struct Analysis<'a> {
    graph: &'a mut Graph,
    block: BlockId,
    ranges: Scoped<'a, NodeId, Range>,
    /// The pairs of which the first is less than the second.
    ordered: Scoped<'a, (NodeId, NodeId), ()>,
    /// For the phis of loops: what an earlier walk has found.
    earlier: &'a FxHashMap<NodeId, Carried>,
    found: FxHashMap<NodeId, Carried>,
}

pub fn run(graph: &mut Graph, cfg: &Cfg, counters: &mut Counters) {
    graph.relies_on_checks = true;
    let found = walk(graph, cfg, counters, &FxHashMap::default());
    // A counter's step is inside its range by one, which says nothing new.
    let is_news = |Carried { own, brought }: &Carried| brought.min > own.min + 1 || brought.max < own.max;
    if found.values().any(is_news) {
        walk(graph, cfg, counters, &found);
    }
}

fn walk(
    graph: &mut Graph,
    cfg: &Cfg,
    counters: &mut Counters,
    earlier: &FxHashMap<NodeId, Carried>,
) -> FxHashMap<NodeId, Carried> {
    let found = FxHashMap::default();
    let mut pass =
        Analysis { graph, block: Graph::ENTRY, ranges: Scoped::new(cfg), ordered: Scoped::new(cfg), earlier, found };
    for &block in &cfg.order {
        pass.enter(cfg, block);
        for id in std::mem::take(&mut pass.graph[block].nodes) {
            pass.graph.resolve_inputs(id);
            if matches!(pass.graph[id].op, Op::IntCompare(_) | Op::Checked(_)) {
                pass.graph[id].inputs.clone().into_iter().for_each(|input| pass.assert_range(input, id));
            }
            pass.skip_extension(id, counters);
            match pass.visit(id, counters) {
                Some(holds) => {
                    let constant = pass.graph.boolean(holds);
                    if pass.graph.replace(id, constant) == Replaced::Converted {
                        pass.graph[block].nodes.push(id);
                    }
                    counters.count("comparisons");
                }
                None => {
                    pass.graph[block].nodes.push(id);
                    pass.assert_range(id, id);
                }
            }
        }
        pass.note_back_edge(cfg);
    }
    pass.found
}

impl Analysis<'_> {
    fn range_in(&self, block: BlockId, node: NodeId) -> Range {
        match self.graph.as_int(node) {
            Some(value) => Range { min: value.into(), max: value.into() },
            None => self.ranges.get(block, &node).unwrap_or(Range::INT32),
        }
    }

    fn range(&self, node: NodeId) -> Range {
        self.range_in(self.block, node)
    }

    fn narrow(&mut self, node: NodeId, range: Range) {
        let narrowed = self.range(node).intersect(range);
        // An empty range belongs to dead code. Its bounds could grow until they overflow.
        if narrowed.min <= narrowed.max {
            self.ranges.insert(self.block, node, narrowed);
        }
    }

    /// For `--assert-types`, at the place of the node `user`.
    fn assert_range(&mut self, node: NodeId, user: NodeId) {
        let Range { min, max } = self.range(node);
        let is_bounded = min > Range::INT32.min || max < Range::INT32.max;
        if self.graph.asserts && is_bounded && !self.graph[node].op.is_constant() {
            let [min, max] = [min, max].map(|bound| bound as i32);
            let assertion = self.graph.add(Node::new(Op::AssertRange { min, max }, &[node], self.graph[user].position));
            self.graph[self.block].nodes.push(assertion);
        }
    }

    fn enter(&mut self, cfg: &Cfg, block: BlockId) {
        self.block = block;
        if let &[from] = cfg.predecessors(block)
            && let end = &self.graph[self.graph.terminator(from)]
            && end.op == Op::Branch
        {
            self.learn(end.inputs[0], self.graph[from].successors[0] == block);
        }
        for (nth, phi) in self.graph[block].params.clone().into_iter().enumerate() {
            let inputs = cfg.predecessors(block).iter().zip(self.graph.phi_inputs(cfg, block, nth));
            let mut range: Option<Range> = None;
            for (&from, input) in inputs {
                range = Some(match range {
                    Some(start) if cfg.rank(from) >= cfg.rank(block) => self.induction(phi, start, input),
                    _ => range.map_or(self.range_in(from, input), |range| range.union(self.range_in(from, input))),
                });
            }
            self.narrow(phi, range.unwrap_or(Range::INT32));
            if let Some(&Carried { brought, .. }) = self.earlier.get(&phi) {
                let starts = cfg.entries(block).iter().zip(self.graph.phi_inputs(cfg, block, nth));
                let range = starts.map(|(&from, input)| self.range_in(from, input)).fold(brought, Range::union);
                self.narrow(phi, range);
            }
        }
    }

    fn note_back_edge(&mut self, cfg: &Cfg) {
        let &[header] = &self.graph[self.block].successors[..] else { return };
        if cfg.rank(header) > cfg.rank(self.block) {
            return;
        }
        let inputs = &self.graph[self.graph.terminator(self.block)].inputs;
        for (&phi, &input) in self.graph[header].params.iter().zip(inputs) {
            let carried = Carried { own: self.range_in(header, phi), brought: self.range(input) };
            let all = self.found.entry(phi).or_insert(carried);
            all.brought = all.brought.union(carried.brought);
        }
    }

    /// A counter that only steps one way, and exits rather than wrap, never passes its start.
    fn induction(&self, phi: NodeId, start: Range, next: NodeId) -> Range {
        let step = match (self.graph[next].op, &self.graph[next].inputs[..]) {
            (Op::Checked(Checked::Add), &[base, step]) if base == phi => self.graph.as_int(step).map(i64::from),
            (Op::Checked(Checked::Sub), &[base, step]) if base == phi => {
                self.graph.as_int(step).map(|step| -i64::from(step))
            }
            _ => None,
        };
        match step {
            Some(0..) => Range { min: start.min, ..Range::INT32 },
            Some(_) => Range { max: start.max, ..Range::INT32 },
            None => Range::INT32,
        }
    }

    fn learn(&mut self, condition: NodeId, holds: bool) {
        let (Op::IntCompare(compare), &[left, right]) = (self.graph[condition].op, &self.graph[condition].inputs[..])
        else {
            return;
        };
        let (low, high, gap) = match (compare, holds) {
            (Compare::Less, true) => (left, right, 1),
            (Compare::Less, false) => (right, left, 0),
            (Compare::LessOrEqual, true) => (left, right, 0),
            (Compare::LessOrEqual, false) => (right, left, 1),
            (Compare::Below, true) if self.range(right).min >= 0 => {
                self.narrow(left, Range::NATURAL);
                (left, right, 1)
            }
            _ => return,
        };
        self.narrow(low, Range { max: self.range(high).max - gap, ..Range::INT32 });
        self.narrow(high, Range { min: self.range(low).min + gap, ..Range::INT32 });
        if gap > 0 {
            self.ordered.insert(self.block, (low, high), ());
        }
    }

    /// `x << 24 >> 24` is `x` if that fits a byte already.
    fn skip_extension(&mut self, id: NodeId, counters: &mut Counters) {
        let (Op::Int(IntOp::Sar), &[shifted, by]) = (self.graph[id].op, &self.graph[id].inputs[..]) else { return };
        let (Op::Int(IntOp::Shl), &[value, first_by]) = (self.graph[shifted].op, &self.graph[shifted].inputs[..])
        else {
            return;
        };
        if by == first_by
            && self.graph.as_int(by).is_some()
            && wrapping(IntOp::Shl, self.range(value), self.range(by)).fits()
        {
            self.graph[id].inputs = [value, self.graph.int(0)].into_iter().collect();
            counters.count("extensions");
        }
    }

    /// Returns the answer of a comparison that is decided.
    fn visit(&mut self, id: NodeId, counters: &mut Counters) -> Option<bool> {
        let inputs = self.graph[id].inputs.clone();
        let left = self.range(*inputs.first()?);
        let right = self.range(*inputs.last()?);
        let range = match self.graph[id].op {
            Op::Guard { expected, .. } => {
                self.learn(inputs[0], expected);
                return None;
            }
            Op::KnownRange { min, max } => {
                self.narrow(inputs[0], Range { min: min.into(), max: max.into() });
                return None;
            }
            Op::IntCompare(compare) => {
                let is_less = left.max < right.min || self.ordered.get(self.block, &(inputs[0], inputs[1])).is_some();
                return match compare {
                    Compare::Less => is_less,
                    Compare::LessOrEqual => is_less || left.max <= right.min,
                    Compare::Below | Compare::BelowOrEqual => is_less && left.min >= 0,
                    Compare::Equal => false,
                }
                .then_some(true);
            }
            Op::Checked(checked) => self.checked(id, checked, left, right, counters),
            Op::Int(op) => Some(wrapping(op, left, right)).filter(|range| range.fits())?,
            Op::Load(Access::CAPACITY | Access::STRING_LENGTH) => Range::NATURAL,
            Op::Load(access) => Range::of_width(access.width)?,
            Op::CharCodeAt => Range { min: 0, max: 0xffff },
            Op::BoolToInt32 => Range { min: 0, max: 1 },
            Op::CountLeadingZeros => Range { min: 0, max: 32 },
            _ => return None,
        };
        self.narrow(id, range);
        None
    }

    fn checked(&mut self, id: NodeId, checked: Checked, left: Range, right: Range, counters: &mut Counters) -> Range {
        let op = match checked {
            Checked::Add => IntOp::Add,
            Checked::Sub => IntOp::Sub,
            Checked::Mul | Checked::MulIgnoringSign => IntOp::Mul,
            Checked::Mod if left.min >= 0 && right.min > 0 => return Range { min: 0, max: right.max - 1 },
            Checked::Mod | Checked::Div => return Range::INT32,
        };
        let range = wrapping(op, left, right);
        let node = &mut self.graph[id];
        let is_square = node.inputs[0] == node.inputs[1];
        if checked == Checked::Mul && (is_square || left.min >= 0 && right.min >= 0 || left.min > 0 || right.min > 0) {
            node.op = Op::Checked(Checked::MulIgnoringSign);
            counters.count("minus-zero-checks");
        }
        if range.fits() && node.op != Op::Checked(Checked::Mul) {
            node.op = Op::Int(op);
            node.state = None;
            counters.count("overflow-checks");
        }
        range
    }
}

/// The range of the result before it wraps.
pub(super) fn wrapping(op: IntOp, left: Range, right: Range) -> Range {
    let shift = (right.min == right.max).then_some(right.min & 31);
    match op {
        IntOp::Add => Range { min: left.min + right.min, max: left.max + right.max },
        IntOp::Sub => Range { min: left.min - right.max, max: left.max - right.min },
        IntOp::Mul => left.times(right),
        IntOp::And => [left, right]
            .into_iter()
            .filter(|range| range.min >= 0)
            .map(|range| Range { min: 0, ..range })
            .fold(Range::INT32, Range::intersect),
        IntOp::Or | IntOp::Xor if left.min >= 0 && right.min >= 0 => {
            Range { min: 0, max: (left.max.max(right.max).max(0) as u64 + 1).next_power_of_two() as i64 - 1 }
        }
        IntOp::Shl if let Some(shift) = shift => Range { min: left.min << shift, max: left.max << shift },
        IntOp::Sar if let Some(shift) = shift => Range { min: left.min >> shift, max: left.max >> shift },
        IntOp::Shr if let Some(shift @ 1..) = shift => Range { min: 0, max: i64::from(u32::MAX) >> shift },
        IntOp::Min => Range { min: left.min.min(right.min), max: left.max.min(right.max) },
        IntOp::Max => Range { min: left.min.max(right.min), max: left.max.max(right.max) },
        _ => Range::INT32,
    }
}
