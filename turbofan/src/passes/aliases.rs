//! Which loads a store cannot affect, although they are of its alias class.

use upshift_jit::ir::{Access, Graph, NodeId, Op, Width};

/// A word at a fixed offset in a cell.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    pub access: Access,
    pub cell: NodeId,
}

impl Place {
    /// `address` is the base of a load or a store, and its index if it has one.
    pub fn of(access: Access, address: &[NodeId]) -> Option<Place> {
        let &[cell] = address else { return None };
        (access.width == Width::Tagged).then_some(Place { access, cell })
    }

    /// Both cells' nodes dominate the store.
    pub fn is_apart_from(self, graph: &Graph, other: Place) -> bool {
        let [a, b] = [self.cell, other.cell];
        let is_constant = |node: NodeId| graph[node].op.is_constant();
        // Along a chain of dominators, nodes are numbered in their order.
        let is_newer = |new: NodeId, old| matches!(graph[new].op, Op::Allocate(_)) && (old < new || is_constant(old));
        self.access.offset != other.access.offset
            || a != b && (is_constant(a) && is_constant(b) || is_newer(a, b) || is_newer(b, a))
    }
}
