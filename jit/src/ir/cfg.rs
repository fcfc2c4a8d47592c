//! The shape of the control flow: order, predecessors, dominators and loops. The flow is always reducible.

use smallvec::SmallVec;

use super::{BlockId, Graph};

pub struct Cfg {
    /// The reachable blocks in reverse postorder: each comes after its predecessors, back edges aside.
    pub order: Vec<BlockId>,
    rank: Vec<u32>,
    /// In the same order, so that a loop's back edge is last.
    predecessors: Vec<SmallVec<[BlockId; 4]>>,
    /// Each block's range in a preorder of the dominator tree.
    subtrees: Vec<std::ops::Range<u32>>,
}

impl Cfg {
    pub fn new(graph: &Graph) -> Cfg {
        Cfg::with_order(graph, reverse_postorder(graph, |block| graph[block].successors.clone()))
    }

    /// `order` is any in which each block comes after its predecessors, back edges aside.
    pub fn with_order(graph: &Graph, order: Vec<BlockId>) -> Cfg {
        let count = graph.blocks.len();
        let mut rank = vec![u32::MAX; count];
        let mut predecessors = vec![SmallVec::new(); count];
        for (index, &block) in order.iter().enumerate() {
            rank[block.index()] = index as u32;
            graph[block].successors.iter().for_each(|successor| predecessors[successor.index()].push(block));
        }
        let mut cfg = Cfg { order, rank, predecessors, subtrees: vec![0..1; count] };
        cfg.find_dominators();
        cfg
    }

    fn find_dominators(&mut self) {
        let mut parents = vec![Graph::ENTRY; self.rank.len()];
        for &block in &self.order[1..] {
            let common = |mut a: BlockId, mut b: BlockId| {
                while a != b {
                    let later = if self.rank(a) > self.rank(b) { &mut a } else { &mut b };
                    *later = parents[later.index()];
                }
                a
            };
            // From the last, so that a long chain of branches is climbed only once.
            let parent = self.entries(block).iter().copied().rev().reduce(common);
            parents[block.index()] = parent.expect("the block is reachable");
        }
        let mut sizes = vec![1; parents.len()];
        for block in self.order[1..].iter().rev() {
            sizes[parents[block.index()].index()] += sizes[block.index()];
        }
        // A range grows as the block's children are numbered.
        for block in &self.order[1..] {
            let parent = &mut self.subtrees[parents[block.index()].index()];
            let start = parent.end;
            parent.end += sizes[block.index()];
            self.subtrees[block.index()] = start..start + 1;
        }
    }

    /// The block's place in `order`.
    pub fn rank(&self, block: BlockId) -> u32 {
        self.rank[block.index()]
    }

    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block.index()]
    }

    /// The predecessors that are not back edges.
    pub fn entries(&self, block: BlockId) -> &[BlockId] {
        let all = self.predecessors(block);
        &all[..all.partition_point(|&from| self.rank(from) < self.rank(block))]
    }

    pub fn is_loop_header(&self, block: BlockId) -> bool {
        self.entries(block).len() < self.predecessors(block).len()
    }

    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        self.subtrees[above.index()].contains(&self.subtrees[below.index()].start)
    }

    /// Another reverse postorder, in which the blocks of each loop lie together.
    pub fn layout(&self, graph: &Graph) -> Vec<BlockId> {
        let mut depths = vec![0u32; graph.blocks.len()];
        for &header in self.order.iter().filter(|&&block| self.is_loop_header(block)) {
            self.loop_blocks(header).iter().for_each(|block| depths[block.index()] += 1);
        }
        reverse_postorder(graph, |block| {
            let mut successors = graph[block].successors.clone();
            successors
                .sort_by_key(|next| (depths[block.index()].saturating_sub(depths[next.index()]), graph[*next].cold));
            successors
        })
    }

    /// The blocks of the loop at `header`, those of inner loops included.
    pub fn loop_blocks(&self, header: BlockId) -> Vec<BlockId> {
        let mut seen: rustc_hash::FxHashSet<_> = [header].into_iter().collect();
        let mut blocks = vec![header];
        let mut work = self.predecessors(header)[self.entries(header).len()..].to_vec();
        while let Some(block) = work.pop() {
            if seen.insert(block) {
                blocks.push(block);
                work.extend(self.predecessors(block));
            }
        }
        blocks
    }
}

/// A block's first successor comes first, as far as it can.
fn reverse_postorder(graph: &Graph, successors_of: impl Fn(BlockId) -> SmallVec<[BlockId; 2]>) -> Vec<BlockId> {
    let mut order = Vec::with_capacity(graph.blocks.len());
    let mut seen = vec![false; graph.blocks.len()];
    let mut stack = vec![(Graph::ENTRY, successors_of(Graph::ENTRY))];
    while let Some((block, successors)) = stack.last_mut() {
        match successors.pop() {
            Some(next) if !std::mem::replace(&mut seen[next.index()], true) => stack.push((next, successors_of(next))),
            Some(_) => {}
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}
