//! The graph, and the edits that keep it whole.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use upshift_ignition::Mode;
use upshift_ignition::bytecode::{BytecodeOffset, Reg};
use upshift_vm::Value;

use super::{Op, Rep, Type};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    NodeId
    BlockId
    FrameInfoId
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
    pub fn new(op: Op, inputs: &[NodeId], position: PositionId) -> Node {
        let (rep, ty) = op.result();
        Node { op, inputs: inputs.into(), state: None, ty, rep, position }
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
    pub nodes: Vec<NodeId>,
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
    pub registers: Vec<Reg>,
    /// Whether this frame has a handler for an exception at `offset`.
    pub catches: bool,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    pub frames: Vec<FrameInfo>,
    /// A pass has concluded from `Checked` nodes that their results are exact, which their uses no longer show.
    pub relies_on_checks: bool,
    constants: FxHashMap<(u64, Type), NodeId>,
    /// What each node has been replaced with, or else itself.
    replacements: Vec<NodeId>,
}

impl Graph {
    pub const ENTRY: BlockId = BlockId(0);

    pub fn new_block(&mut self, cold: bool) -> BlockId {
        self.blocks.push(Block { cold, ..Block::default() });
        BlockId(self.blocks.len() as u32 - 1)
    }

    /// Adds a node to no block.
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
        self.bits(value.bits(), Type::of(value))
    }

    pub fn int(&mut self, value: i32) -> NodeId {
        self.constant(Value::int(value))
    }

    pub fn boolean(&mut self, value: bool) -> NodeId {
        self.constant(Value::boolean(value))
    }

    pub fn word(&mut self, word: usize) -> NodeId {
        self.bits(word as u64, Type::WORD)
    }

    fn bits(&mut self, bits: u64, ty: Type) -> NodeId {
        if let Some(&known) = self.constants.get(&(bits, ty)) {
            return known;
        }
        let node = self.add(Node { ty, ..Node::new(Op::Constant(bits), &[], PositionId(0)) });
        self.constants.insert((bits, ty), node);
        node
    }

    /// The value of a constant that is no cell.
    pub fn immediate(&self, node: NodeId) -> Option<Value> {
        match self[node].op {
            Op::Constant(bits) if !self[node].ty.intersects(Type::CELL | Type::WORD) => {
                // SAFETY: these are the bits of a value, and point nowhere.
                Some(unsafe { Value::from_bits(bits) })
            }
            _ => None,
        }
    }

    pub fn as_int(&self, node: NodeId) -> Option<i32> {
        self.immediate(node)?.as_int()
    }

    pub fn as_number(&self, node: NodeId) -> Option<f64> {
        self.immediate(node)?.as_number()
    }

    pub fn as_boolean(&self, node: NodeId) -> Option<bool> {
        self.immediate(node)?.as_boolean()
    }

    /// Makes `new` stand for `old`. Uses see it through [`Graph::resolve`], and for good after [`Graph::tidy`].
    pub fn replace(&mut self, old: NodeId, new: NodeId) {
        self.replacements[old.index()] = new;
    }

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
        let (end, target) = (self.terminator(block), self[block].successors[nth]);
        self[end].op = Op::Jump;
        self[end].inputs.clear();
        self[block].successors = [target].into_iter().collect();
    }
}

impl Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

impl IndexMut<NodeId> for Graph {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.index()]
    }
}

impl Index<BlockId> for Graph {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id.index()]
    }
}

impl IndexMut<BlockId> for Graph {
    fn index_mut(&mut self, id: BlockId) -> &mut Block {
        &mut self.blocks[id.index()]
    }
}
