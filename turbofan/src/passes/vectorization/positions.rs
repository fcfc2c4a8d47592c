//! Indices that move with a counter. A check of one is made once, before the kernel, for all its iterations.

use upshift_jit::ir::kernel::{Bound, InputId, Position, Side, Step};
use upshift_jit::ir::{Access, Checked, Compare, IntOp, Node, NodeId, Op, Rep, Type, Width};

use super::{Analysis, Meaning};

impl Analysis<'_> {
    pub(super) fn position(&self, node: NodeId) -> Option<Position> {
        if let Meaning::Position(position) = self.meanings.get(&node)? { Some(*position) } else { None }
    }

    /// A position plus or minus a constant, or plus a value from outside. It must not overflow.
    pub(super) fn moved_position(&mut self, node: &Node) -> Option<Position> {
        let (position, addend, sign) = match (node.op, &node.inputs[..]) {
            (Op::Int(IntOp::Add) | Op::Checked(Checked::Add), &[x, y]) => match self.position(x) {
                Some(position) => (position, y, 1),
                None => (self.position(y)?, x, 1),
            },
            (Op::Int(IntOp::Sub) | Op::Checked(Checked::Sub), &[x, y]) => (self.position(x)?, y, -1),
            _ => return None,
        };
        let moved = match self.graph.as_int(addend) {
            Some(int) => Position { constant: position.constant.checked_add(int.checked_mul(sign)?)?, ..position },
            None if position.base.is_some() => return None,
            None if sign == 1 => Position { base: Some(self.input(addend, Rep::Int32)?), ..position },
            None => Position { base: Some(self.negated(addend, node)?), ..position },
        };
        self.bound(moved, Side::Above, None, i64::from(i32::MIN) - 1);
        self.bound(moved, Side::Below, None, i64::from(i32::MAX) + 1);
        Some(moved)
    }

    /// As a word, in which it cannot overflow.
    fn negated(&mut self, value: NodeId, user: &Node) -> Option<InputId> {
        (!self.inside.contains(&value)).then_some(())?;
        let zero = self.graph.word(0);
        let word = self.graph.add(Node::new(Op::Int32ToWord, &[value], user.position));
        let negated = self.graph.add(Node::new(Op::Word(IntOp::Sub), &[zero, word], user.position));
        self.prelude.extend([word, negated]);
        self.input(negated, Rep::Word)
    }

    /// `None` unless the condition compares a position with a value from outside.
    pub(super) fn require_of_position(&mut self, condition: NodeId, expected: bool) -> Option<()> {
        let inputs = self.graph[condition].inputs.clone();
        let (compare, rep, operands, expected) = match self.graph[condition].op {
            Op::Not => return self.require_of_position(inputs[0], !expected),
            Op::IntCompare(compare) => (compare, Rep::Int32, [inputs[0], inputs[1]], expected),
            Op::WordCompare(compare) => (compare, Rep::Word, [inputs[0], inputs[1]], expected),
            Op::Truthy { given: Type::INT32, .. } => {
                (Compare::Equal, Rep::Int32, [inputs[0], self.graph.int(0)], !expected)
            }
            _ => return None,
        };
        let is_left = self.position(operands[0]).is_some();
        let position = self.position(operands[usize::from(!is_left)])?;
        let is_unsigned = matches!(compare, Compare::Below | Compare::BelowOrEqual);
        let (is_below, is_strict) = match compare {
            Compare::Equal if expected => return None,
            // It is on its way to the value that ends the loop.
            Compare::Equal => (!self.kernel.descends, true),
            _ if is_unsigned && !(is_left && expected) => return None,
            _ => (is_left == expected, matches!(compare, Compare::Less | Compare::Below) == expected),
        };
        let limit = Some(self.input(operands[usize::from(is_left)], rep)?);
        if is_unsigned {
            self.bound(position, Side::Above, None, -1);
        }
        let slack = i64::from(!is_strict);
        match is_below {
            true => self.bound(position, Side::Below, limit, slack),
            false => self.bound(position, Side::Above, limit, -slack),
        }
        Some(())
    }

    /// Another pass may have removed an index's check for the sake of a condition that is now a mask, and so keeps no lane
    /// from the memory. Such a kernel checks its places itself.
    pub(super) fn bound_places(&mut self) -> Option<()> {
        if !self.kernel.steps.iter().any(|step| matches!(step, Step::Compare(..))) {
            return Some(());
        }
        for place in self.kernel.steps.clone().into_iter().filter_map(Step::place) {
            let data = self.inputs[place.data.index()];
            self.bound(place.position, Side::Above, None, -1);
            if place.width == Width::Tagged {
                let capacity = self.load_before(Access::CAPACITY, data)?;
                self.bound(place.position, Side::Below, Some(capacity), 0);
            } else if let Some(address) = self.graph.as_word(data) {
                let bytes = *self.graph.fixed_views.get(&(address as usize))?;
                self.bound(place.position, Side::Below, None, bytes as i64 / i64::from(place.width.bytes()));
            } else {
                (self.graph[data].op == Op::Load(Access::VIEW_DATA)).then_some(())?;
                let length = self.load_before(Access::VIEW_LENGTH, self.graph[data].inputs[0])?;
                self.bound(place.position, Side::Below, Some(length), 0);
            }
        }
        Some(())
    }

    fn load_before(&mut self, access: Access, cell: NodeId) -> Option<InputId> {
        let load = Node::new(Op::Load(access), &[cell], self.graph[cell].position);
        let rep = load.rep;
        let is_same = |&&node: &&NodeId| self.graph[node].op == load.op && self.graph[node].inputs == load.inputs;
        let length = self.prelude.iter().find(is_same).copied().unwrap_or_else(|| {
            self.prelude.push(self.graph.add(load));
            self.prelude[self.prelude.len() - 1]
        });
        self.input(length, rep)
    }

    /// Of two bounds that differ only in their constants, it keeps the tighter.
    fn bound(&mut self, position: Position, side: Side, limit: Option<InputId>, constant: i64) {
        let constant = constant - i64::from(position.constant);
        let position = Position { constant: 0, ..position };
        let bounds = &mut self.kernel.bounds;
        match bounds.iter_mut().find(|bound| (bound.position, bound.side, bound.limit) == (position, side, limit)) {
            Some(bound) if side == Side::Below => bound.constant = bound.constant.min(constant),
            Some(bound) => bound.constant = bound.constant.max(constant),
            None => bounds.push(Bound { position, side, limit, constant }),
        }
    }
}
