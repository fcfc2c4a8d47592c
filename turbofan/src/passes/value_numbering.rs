//! Global value numbering, with the elimination of checks and loads that follows from it.
//!
//! A node is redundant if an equal one dominates it. For a node that reads memory, "equal" includes the *version* of
//! its alias class, which every write to that class renews. A passed check or a taken branch is a fact from there on.
//!
//! ```text
//! v1 = Load x, o      x has version 1
//!      Store y, o     y gets version 2
//! v2 = Load x, o      the key (Load x, o, 1) is known: v2 is v1
//!      Store x, p     x gets version 3, and the key (Load x, p, 3) stands for the stored value
//! v3 = Load x, o      (Load x, o, 3) is new, since p may be o
//! ```
//!
//! A store spares the loads that [cannot be its own place](super::aliases).
//!
//! Blocks are visited once, each after its predecessors. Where versions differ between those, the block gets a new one; a
//! loop's header renews all that the loop writes. Nothing is ever moved, so a node stays under the checks that it needs.

use rustc_hash::FxHashMap;
use upshift_vm::ShapeId;

use super::aliases::Place;
use super::scoped::Scoped;
use upshift_jit::ir::fold;
use upshift_jit::ir::{
    Access, BlockId, Cfg, Class, Classes, Graph, Inputs, NodeId, Op, Reason, Replaced, ShapeSetId, Type, Width,
};
use upshift_jit::passes::Counters;

type Version = u32;
type Versions = [Version; Class::COUNT];

struct Numbering<'a> {
    graph: &'a mut Graph,
    cfg: &'a Cfg,
    counters: &'a mut Counters,
    block: BlockId,
    values: Scoped<'a, (Op, Inputs, Version), NodeId>,
    conditions: Scoped<'a, NodeId, bool>,
    types: Scoped<'a, NodeId, Type>,
    /// A stable shape holds in every version.
    shapes: Scoped<'a, NodeId, (ShapeId, Option<Version>)>,
    /// The last test of several shapes that an object has passed.
    shape_sets: Scoped<'a, NodeId, (ShapeSetId, Option<Version>)>,
    /// Each use of a word constant has come with a node of its own.
    words: FxHashMap<u64, NodeId>,
    versions: Versions,
    last_version: Version,
    /// For each class, the places that were last loaded or stored.
    recent: [Vec<Place>; Class::COUNT],
}

pub fn run(graph: &mut Graph, cfg: &Cfg, counters: &mut Counters) {
    let mut at_end: Vec<Option<Versions>> = vec![None; graph.blocks.len()];
    let mut pass = Numbering {
        graph,
        cfg,
        counters,
        block: Graph::ENTRY,
        values: Scoped::new(cfg),
        conditions: Scoped::new(cfg),
        types: Scoped::new(cfg),
        shapes: Scoped::new(cfg),
        shape_sets: Scoped::new(cfg),
        words: FxHashMap::default(),
        versions: [0; Class::COUNT],
        last_version: 0,
        recent: std::array::from_fn(|_| Vec::new()),
    };
    for &block in &cfg.order {
        if pass.enter(block, &at_end) {
            pass.visit_block();
            at_end[block.index()] = Some(pass.versions);
        }
    }
}

impl Numbering<'_> {
    /// Says whether the block can still be reached.
    fn enter(&mut self, block: BlockId, at_end: &[Option<Versions>]) -> bool {
        self.block = block;
        let is_live = |from: &BlockId| at_end[from.index()].is_some() && self.graph[*from].successors.contains(&block);
        let entries: Vec<_> = self.cfg.entries(block).iter().copied().filter(is_live).collect();
        let Some(&first) = entries.first() else { return block == Graph::ENTRY };
        self.last_version += 1;
        for (nth, versions) in entries.iter().filter_map(|from| at_end[from.index()].as_ref()).enumerate() {
            for (ours, &theirs) in self.versions.iter_mut().zip(versions) {
                *ours = if nth == 0 || *ours == theirs { theirs } else { self.last_version };
            }
        }
        let end = &self.graph[self.graph.terminator(first)];
        if self.cfg.is_loop_header(block) {
            let nodes = self.cfg.loop_blocks(block).into_iter().flat_map(|block| &self.graph[block].nodes);
            self.write(nodes.fold(Classes::NONE, |written, &node| written.union(self.graph[node].op.writes())));
        } else if end.op == Op::Branch {
            self.learn(end.inputs[0], self.graph[first].successors[0] == block);
        } else if entries.len() == 1 && end.op == Op::Jump {
            for (phi, value) in self.graph[block].params.clone().into_iter().zip(end.inputs.clone()) {
                self.graph.replace_phi(phi, value);
            }
            self.graph.retain_params(self.cfg, block, &[]);
        }
        true
    }

    fn write(&mut self, classes: Classes) {
        self.last_version += 1;
        classes.indices().for_each(|class| self.versions[class] = self.last_version);
    }

    fn visit_block(&mut self) {
        let nodes = std::mem::take(&mut self.graph[self.block].nodes);
        for id in nodes {
            if self.visit(id) {
                self.graph[self.block].nodes.push(id);
            }
            if self.graph[id].op.is_terminator() {
                return self.fold_terminator(id);
            }
        }
    }

    /// Says whether the node stays.
    fn visit(&mut self, id: NodeId) -> bool {
        self.graph.resolve_inputs(id);
        if let Some(simpler) = self.simplify(id) {
            self.counters.count("folded");
            return self.replace(id, simpler);
        }
        let op = self.graph[id].op;
        let inputs: Inputs = self.graph[id].inputs.clone().into_iter().map(|input| self.identity(input)).collect();
        match op {
            Op::Guard { expected, reason } => return self.visit_guard(id, expected, reason),
            Op::HasShape { shape, stable } if let Some(actual) = self.shape_of(inputs[0]) => {
                if stable && actual == shape {
                    self.shapes.insert(self.block, inputs[0], (shape, None));
                }
                let answer = self.graph.boolean(actual == shape);
                return self.replace(id, answer);
            }
            Op::HasShapeAmong { shapes, .. } if let Some(passes) = self.has_shape_among(inputs[0], shapes) => {
                let answer = self.graph.boolean(passes);
                return self.replace(id, answer);
            }
            _ => {}
        }
        if let Some(class) = op.effect().reads() {
            let key = (op, inputs.clone(), self.versions[class.index()]);
            match self.values.get(self.block, &key) {
                // Two of these may claim different things.
                Some(same) if op == Op::Refine && !self.graph[id].ty.contains(self.graph[same].ty) => {}
                Some(same) => {
                    self.counters.count(if class == Class::IMMUTABLE { "values" } else { "loads" });
                    return self.replace(id, same);
                }
                None => self.values.insert(self.block, key, id),
            }
        }
        let spared = self.spared_by(op, &inputs);
        self.write(op.writes());
        spared.into_iter().for_each(|(place, value)| self.values.insert(self.block, self.key_of(place), value));

        self.learn_contents(id, op, &inputs);
        true
    }

    fn key_of(&self, Place { access, cell }: Place) -> (Op, Inputs, Version) {
        (Op::Load(access), Inputs::from_slice(&[cell]), self.versions[access.class.index()])
    }

    /// What is known of the places of its class that a store cannot touch.
    fn spared_by(&mut self, op: Op, inputs: &[NodeId]) -> Vec<(Place, NodeId)> {
        const MAX_RECENT: usize = 12;
        let place = match op {
            Op::Load(access) if access.class != Class::IMMUTABLE => Place::of(access, inputs),
            Op::Store(access) => Place::of(access, &inputs[1..]),
            _ => None,
        };
        let Some(place) = place else { return Vec::new() };
        let recent = &mut self.recent[place.access.class.index()];
        recent.retain(|&other| other != place);
        recent.truncate(MAX_RECENT);
        recent.insert(0, place);
        let others = self.recent[place.access.class.index()].iter().filter(|_| op.has_side_effect());
        let apart = others.filter(|other| other.is_apart_from(self.graph, place));
        apart.filter_map(|&other| Some((other, self.values.get(self.block, &self.key_of(other))?))).collect()
    }

    /// One node for all those that are the same value.
    fn identity(&mut self, node: NodeId) -> NodeId {
        match self.graph.as_word(node) {
            Some(word) => *self.words.entry(word).or_insert(node),
            None => self.graph.unrefined(node),
        }
    }

    /// Says whether the node stays, as a conversion.
    fn replace(&mut self, id: NodeId, equal: NodeId) -> bool {
        self.graph.replace(id, equal) == Replaced::Converted
    }

    fn simplify(&mut self, id: NodeId) -> Option<NodeId> {
        let mut node = self.graph[id].clone();
        let type_of = |graph: &Graph, value: NodeId| {
            graph[value].ty & self.types.get(self.block, &graph.unrefined(value)).unwrap_or(Type::all())
        };
        let simpler = fold::simplify(self.graph, &mut node, type_of);
        self.graph[id] = node;
        simpler
    }

    fn visit_guard(&mut self, id: NodeId, expected: bool, reason: Reason) -> bool {
        let condition = self.graph[id].inputs[0];
        match self.known(condition) {
            Some(known) if known == expected => {
                self.counters.count("checks");
                return false;
            }
            Some(_) => {
                self.graph[id].op = Op::Exit(reason);
                self.graph[id].inputs.clear();
                self.graph[self.block].successors.clear();
            }
            None => self.learn(condition, expected),
        }
        true
    }

    /// `inputs` are unrefined.
    fn learn_contents(&mut self, id: NodeId, op: Op, inputs: &[NodeId]) {
        let (object, shape) = match op {
            Op::Store(Access::SHAPE) => (inputs[1], inputs[0]),
            Op::Allocate(_) => (id, inputs[0]),
            // A narrower store drops bits of its value.
            Op::Store(access) if matches!(access.width, Width::Tagged | Width::I32 | Width::F64) => {
                let load = (Op::Load(access), inputs[1..].into(), self.versions[access.class.index()]);
                return self.values.insert(self.block, load, self.graph[id].inputs[0]);
            }
            _ => return,
        };
        if let Some(shape) = self.graph.as_int(shape) {
            self.shapes.insert(self.block, object, (ShapeId(shape as u32), Some(self.versions[Class::SHAPE.index()])));
        }
    }

    fn if_current<T>(&self, fact: Option<(T, Option<Version>)>) -> Option<T> {
        let (shape, version) = fact?;
        version.is_none_or(|version| version == self.versions[Class::SHAPE.index()]).then_some(shape)
    }

    fn shape_of(&self, object: NodeId) -> Option<ShapeId> {
        self.if_current(self.shapes.get(self.block, &object))
    }

    fn has_shape_among(&self, object: NodeId, shapes: ShapeSetId) -> Option<bool> {
        let shapes = &self.graph.shape_sets[shapes.index()];
        if let Some(actual) = self.shape_of(object) {
            return Some(shapes.contains(&actual));
        }
        let possible = self.if_current(self.shape_sets.get(self.block, &object))?;
        self.graph.shape_sets[possible.index()].iter().all(|shape| shapes.contains(shape)).then_some(true)
    }

    fn known(&self, condition: NodeId) -> Option<bool> {
        self.graph.as_boolean(condition).or_else(|| match self.graph[condition].op {
            Op::Not => self.known(self.graph[condition].inputs[0]).map(|holds| !holds),
            _ => self.conditions.get(self.block, &condition),
        })
    }

    fn learn(&mut self, condition: NodeId, holds: bool) {
        self.conditions.insert(self.block, condition, holds);
        let Some(&operand) = self.graph[condition].inputs.first() else { return };
        match self.graph[condition].op {
            Op::Not => self.learn(operand, !holds),
            Op::HasShape { shape, stable } if holds => {
                let version = (!stable).then_some(self.versions[Class::SHAPE.index()]);
                self.shapes.insert(self.block, self.graph.unrefined(operand), (shape, version));
            }
            Op::HasShapeAmong { shapes, stable } if holds => {
                let version = (!stable).then_some(self.versions[Class::SHAPE.index()]);
                self.shape_sets.insert(self.block, self.graph.unrefined(operand), (shapes, version));
            }
            _ if let Some((value, ty)) = self.graph.implied_type(condition, holds) => {
                let value = self.graph.unrefined(value);
                let before = self.types.get(self.block, &value).unwrap_or(Type::all());
                self.types.insert(self.block, value, before & ty);
            }
            _ => {}
        }
    }

    fn fold_terminator(&mut self, id: NodeId) {
        let last = self.graph[self.block].successors.len().saturating_sub(1);
        let taken = match (self.graph[id].op, self.graph[id].inputs.first()) {
            (Op::Branch, Some(&condition)) => self.known(condition).map(|holds| usize::from(!holds)),
            (Op::Switch, Some(&index)) => self.graph.as_int(index).map(|index| last.min(index as u32 as usize)),
            _ => None,
        };
        if let Some(taken) = taken {
            self.graph.keep_successor(self.block, taken);
            self.counters.count("branches");
        }
    }
}
