//! The graph, and the edits that keep it whole.

use std::ops::{Index, IndexMut};

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use upshift_ignition::Mode;
use upshift_ignition::bytecode::{BytecodeOffset, Reg};
use upshift_vm::{ShapeId, Value};

use super::kernel::Kernel;
use super::{BigIntForm, Op, Output, Rep, Type};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

pub(crate) use ids;

ids! {
    NodeId
    BlockId
    FrameInfoId
    ShapeSetId
    /// An index into the code's table of inlined positions.
    PositionId
}

pub type Inputs = SmallVec<[NodeId; 4]>;

#[derive(Clone)]
pub struct Node {
    pub op: Op,
    pub inputs: Inputs,
    /// Where the interpreter goes on if the node exits.
    pub state: Option<NodeId>,
    pub ty: Type,
    pub rep: Rep,
    /// The bytecode that it came from.
    pub position: PositionId,
}

impl Node {
    #[inline]
    pub fn new(op: Op, inputs: &[NodeId], position: PositionId) -> Node {
        let Output { rep, ty, .. } = op.output();
        Node { op, inputs: Inputs::from_slice(inputs), state: None, ty, rep, position }
    }

    /// Its inputs and its frame state.
    pub fn uses(&self) -> impl Iterator<Item = NodeId> {
        self.inputs.iter().copied().chain(self.state)
    }
}

#[derive(Clone, Default)]
pub struct Block {
    pub params: Vec<NodeId>,
    /// The last is a terminator.
    pub nodes: SmallVec<[NodeId; 8]>,
    pub successors: SmallVec<[BlockId; 2]>,
    /// It is expected to run rarely.
    pub cold: bool,
}

/// The part of a frame state that is no value.
#[derive(Clone)]
pub struct FrameInfo {
    pub offset: BytecodeOffset,
    pub mode: Mode,
    /// The live registers, the callee's first.
    pub registers: SmallVec<[Reg; 12]>,
    /// Whether this frame has a handler for an exception at `offset`.
    pub catches: bool,
}

/// What has become of a node.
#[must_use = "a conversion must stay in its block"]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Replaced {
    Gone,
    /// It now converts the other node to its own type.
    Converted,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    pub frames: Vec<FrameInfo>,
    pub kernels: Vec<Kernel>,
    /// By the address of a constant typed array's elements, how many bytes they have.
    pub fixed_views: FxHashMap<usize, usize>,
    pub shape_sets: Vec<SmallVec<[ShapeId; 4]>>,
    /// A pass has concluded from `Checked` nodes that their results are exact, which their uses no longer show.
    pub relies_on_checks: bool,
    /// The checks that `code-motion` has moved.
    pub hoisted_checks: FxHashSet<NodeId>,
    /// The builder has made one.
    pub has_loops: bool,
    /// For `--assert-types`: passes leave their conclusions in the graph.
    pub asserts: bool,
    /// The constants that are BigInts of at most 64 bits, with those bits.
    pub bigint_constants: FxHashMap<NodeId, (BigIntForm, u64)>,
    constants: FxHashMap<u64, NodeId>,
    /// What each node has been replaced with, or else itself.
    replacements: Vec<NodeId>,
}

impl Graph {
    pub const ENTRY: BlockId = BlockId(0);

    /// With room for the nodes of so many bytes of bytecode.
    pub fn with_capacity(bytes: usize) -> Graph {
        let nodes = bytes + 16;
        Graph {
            nodes: Vec::with_capacity(nodes),
            blocks: Vec::with_capacity(nodes / 6),
            frames: Vec::with_capacity(nodes / 12),
            constants: FxHashMap::with_capacity_and_hasher(14, Default::default()),
            replacements: Vec::with_capacity(nodes),
            ..Graph::default()
        }
    }

    pub fn new_block(&mut self, cold: bool) -> BlockId {
        self.blocks.push(Block { cold, ..Block::default() });
        BlockId(self.blocks.len() as u32 - 1)
    }

    /// Adds a node to no block.
    #[inline]
    pub fn add(&mut self, node: Node) -> NodeId {
        let id = NodeId(self.nodes.len() as u32);
        self.nodes.push(node);
        self.replacements.push(id);
        id
    }

    pub fn add_param(&mut self, block: BlockId, ty: Type) -> NodeId {
        let phi = self.add(Node { ty, ..Node::new(Op::Phi, &[], PositionId(0)) });
        self[block].params.push(phi);
        phi
    }

    pub fn terminator(&self, block: BlockId) -> NodeId {
        *self[block].nodes.last().expect("the block is complete")
    }

    /// `value` is no young cell.
    pub fn constant(&mut self, value: Value) -> NodeId {
        if let Some(&known) = self.constants.get(&value.bits()) {
            return known;
        }
        let node = self.add(Node { ty: Type::of(value), ..Node::new(Op::Constant(value.bits()), &[], PositionId(0)) });
        self.constants.insert(value.bits(), node);
        node
    }

    pub fn int(&mut self, value: i32) -> NodeId {
        self.constant(Value::int(value))
    }

    pub fn boolean(&mut self, value: bool) -> NodeId {
        self.constant(Value::boolean(value))
    }

    pub fn word(&mut self, word: usize) -> NodeId {
        self.add(Node::new(Op::WordConstant(word), &[], PositionId(0)))
    }

    /// The shapes that a test of shapes passes, and whether no object ever leaves them.
    pub fn tested_shapes<'a>(&'a self, op: &'a Op) -> Option<(&'a [ShapeId], bool)> {
        match op {
            Op::HasShape { shape, stable } => Some((std::slice::from_ref(shape), *stable)),
            Op::HasShapeAmong { shapes, stable } => Some((&self.shape_sets[shapes.index()], *stable)),
            _ => None,
        }
    }

    /// The value of a constant that is no cell.
    #[inline]
    pub fn immediate(&self, node: NodeId) -> Option<Value> {
        match self[node].op {
            Op::Constant(bits) if !self[node].ty.intersects(Type::CELL) => {
                // SAFETY: these are the bits of a value, and point nowhere.
                Some(unsafe { Value::from_bits(bits) })
            }
            _ => None,
        }
    }

    pub fn as_int(&self, node: NodeId) -> Option<i32> {
        self.immediate(node)?.as_int()
    }

    pub fn as_word(&self, node: NodeId) -> Option<u64> {
        if let Op::WordConstant(word) = self[node].op { Some(word as u64) } else { None }
    }

    pub fn as_number(&self, node: NodeId) -> Option<f64> {
        self.immediate(node)?.as_number()
    }

    pub fn as_boolean(&self, node: NodeId) -> Option<bool> {
        self.immediate(node)?.as_boolean()
    }

    /// `value` is equal to `node`, but may be known less well, or be a number that is boxed in the other way. Returns a
    /// node within the type of `node`; or if there is none, turns `node` into a conversion of `value`.
    pub fn fit(&mut self, node: &mut Node, value: NodeId) -> Option<NodeId> {
        if node.ty.contains(self[value].ty) {
            return Some(value);
        }
        let conversion = match (node.ty, node.rep) {
            (Type::DOUBLE, _) if let Some(number) = self.as_number(value) => {
                return Some(self.constant(Value::double(number)));
            }
            (Type::DOUBLE, Rep::Float64) => Op::AsFloat64,
            (Type::DOUBLE, _) => Op::BoxDouble,
            (Type::INT32, _) => Op::AsInt32,
            _ => Op::Refine,
        };
        *node = Node { ty: node.ty, ..Node::new(conversion, &[value], node.position) };
        None
    }

    /// Makes `new` stand for `old`, to which it is equal. Uses see it through [`Graph::resolve`], and for good after
    /// [`Graph::tidy`].
    pub fn replace(&mut self, old: NodeId, new: NodeId) -> Replaced {
        let mut node = self[old].clone();
        match self.fit(&mut node, new) {
            Some(substitute) => {
                self.replacements[old.index()] = substitute;
                Replaced::Gone
            }
            None => {
                self[old] = node;
                Replaced::Converted
            }
        }
    }

    /// Replaces a phi by one of its own inputs, which always fits.
    pub fn replace_phi(&mut self, phi: NodeId, input: NodeId) {
        assert!(self.replace(phi, input) == Replaced::Gone, "a phi's type includes those of its inputs");
    }

    /// What a value is known to be where `condition` is as `holds` says.
    pub fn implied_type(&self, condition: NodeId, holds: bool) -> Option<(NodeId, Type)> {
        let operand = *self[condition].inputs.first()?;
        match self[condition].op {
            Op::Not => self.implied_type(operand, !holds),
            Op::Is { test, .. } => Some((operand, if holds { test } else { !test })),
            Op::Truthy { .. } if holds => Some((operand, !Type::NULLISH)),
            _ => None,
        }
    }

    /// The value that `node` is, perhaps with a narrower type.
    pub fn unrefined(&self, mut node: NodeId) -> NodeId {
        while self[node].op == Op::Refine {
            node = self.resolve(self[node].inputs[0]);
        }
        node
    }

    #[inline]
    pub fn resolve(&self, mut node: NodeId) -> NodeId {
        while self.replacements[node.index()] != node {
            node = self.replacements[node.index()];
        }
        node
    }

    pub fn resolve_inputs(&mut self, node: NodeId) {
        for index in 0..self[node].inputs.len() {
            self[node].inputs[index] = self.resolve(self[node].inputs[index]);
        }
    }

    /// Turns the end of `block` into a jump to its `nth` successor.
    pub fn keep_successor(&mut self, block: BlockId, nth: usize) {
        let end = self.terminator(block);
        let target = self[block].successors[nth];
        self[end].op = Op::Jump;
        self[end].inputs.clear();
        self[block].successors = [target].into_iter().collect();
    }
}

impl Index<NodeId> for Graph {
    type Output = Node;

    #[inline]
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

impl IndexMut<NodeId> for Graph {
    #[inline]
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.index()]
    }
}

impl Index<BlockId> for Graph {
    type Output = Block;

    #[inline]
    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id.index()]
    }
}

impl IndexMut<BlockId> for Graph {
    #[inline]
    fn index_mut(&mut self, id: BlockId) -> &mut Block {
        &mut self.blocks[id.index()]
    }
}
