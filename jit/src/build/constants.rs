//! The values that a graph embeds.
//!
//! Building allocates, so a young cell may move meanwhile. The graph therefore names a cell by its place in a list that
//! the collector keeps up to date, and holds the address itself only if the cell is old.

use rustc_hash::FxHashMap;
use upshift_vm::{List, PropertyKey, ShapeId, Value, Vm};

use super::Builder;
use crate::ir::{BigIntForm, Class, Graph, Node, NodeId, Op, PositionId, Type};

pub struct Constants {
    /// It keeps them alive, and follows those that move.
    pub values: List,
    indices: FxHashMap<NodeId, usize>,
    /// By the address that a cell had when it was added.
    nodes: FxHashMap<u64, NodeId>,
    /// Those that were young then, with their indices.
    young: Vec<(NodeId, usize)>,
    field_classes: FxHashMap<u64, Class>,
    /// The shapes that are among the values, and whether each counts as stable.
    pub shapes: FxHashMap<ShapeId, bool>,
    undefined: NodeId,
}

impl Constants {
    pub fn new(vm: &Vm, graph: &mut Graph) -> Constants {
        Constants {
            values: List::with_capacity(vm, 16),
            indices: FxHashMap::default(),
            nodes: FxHashMap::default(),
            young: Vec::new(),
            field_classes: FxHashMap::default(),
            shapes: FxHashMap::default(),
            undefined: graph.constant(Value::UNDEFINED),
        }
    }
}

impl Builder<'_> {
    pub(super) fn constant(&mut self, value: impl Into<Value>) -> NodeId {
        let value = value.into();
        if !value.is_cell() {
            return self.graph.constant(value);
        }
        if let Some(&node) = self.constants.nodes.get(&value.bits()).filter(|&&node| self.known(node) == Some(value)) {
            return node;
        }
        // One cell is one node, even if it has moved since.
        if let Some(&(node, _)) = self.constants.young.iter().find(|(_, index)| self.constants.values[*index] == value)
        {
            return node;
        }
        let index = self.constants.values.len();

        let node = if value.is_young() {
            self.graph
                .add(Node { ty: Type::of(value), ..Node::new(Op::MovingConstant(index as u32), &[], PositionId(0)) })
        } else {
            self.graph.constant(value)
        };
        let unboxed = value.as_bigint().and_then(|bigint| Some((BigIntForm::of(&bigint)?, bigint.low_bits())));
        self.graph.bigint_constants.extend(unboxed.map(|unboxed| (node, unboxed)));
        self.constants.young.extend(value.is_young().then_some((node, index)));
        self.constants.nodes.insert(value.bits(), node);
        self.constants.indices.insert(node, index);
        self.constants.values.push(self.vm, value);
        node
    }

    /// Keeps alive a cell whose address or id the code embeds.
    pub(super) fn keep(&mut self, cell: impl Into<Value>) {
        self.constant(cell);
    }

    /// The value of a constant.
    pub(super) fn known(&self, node: NodeId) -> Option<Value> {
        self.graph.immediate(node).or_else(|| self.known_cell(node))
    }

    pub(super) fn known_cell(&self, node: NodeId) -> Option<Value> {
        if !self.graph[node].op.is_constant() {
            return None;
        }
        self.constants.indices.get(&node).map(|&index| self.constants.values[index])
    }

    pub(super) fn undefined(&self) -> NodeId {
        self.constants.undefined
    }

    pub(super) fn int(&mut self, value: i32) -> NodeId {
        self.graph.int(value)
    }

    pub(super) fn word(&mut self, word: usize) -> NodeId {
        self.graph.word(word)
    }

    /// The address of something that lives as long as the functions in the code do.
    pub(super) fn address<T>(&mut self, place: &T) -> NodeId {
        self.graph.word(std::ptr::from_ref(place) as usize)
    }

    /// Properties of different names never alias. Keys are old, so their addresses tell them apart.
    pub(super) fn field_class(&mut self, key: PropertyKey) -> Class {
        let next = Class::field(self.constants.field_classes.len());
        *self.constants.field_classes.entry(key.word().bits()).or_insert(next)
    }
}
