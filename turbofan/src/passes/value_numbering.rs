//! Global value numbering, with the elimination of checks and loads that follows from it.
//!
//! A node is redundant if an equal one dominates it. For a node that reads memory, "equal" includes the *version* of
//! its alias class, which every write to that class renews. A passed check or a taken branch is a fact from there on.

use upshift_vm::ShapeId;

use super::scoped::Scoped;
use super::{Counters, fold};
use crate::ir::{Access, BlockId, Cfg, Class, Classes, Graph, Inputs, NodeId, Op, Type, Width};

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
    versions: Versions,
    last_version: Version,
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
        versions: [0; Class::COUNT],
        last_version: 0,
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
                self.graph.replace(phi, value);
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
            match self.visit(id) {
                Some(same) => self.graph.replace(id, same),
                None => self.graph[self.block].nodes.push(id),
            }
            if self.graph[id].op.is_terminator() {
                return self.fold_terminator(id);
            }
        }
    }

    /// Returns what makes the node needless.
    fn visit(&mut self, id: NodeId) -> Option<NodeId> {
        self.graph.resolve_inputs(id);
        let (mut node, types, block) = (self.graph[id].clone(), &self.types, self.block);
        let type_of = |graph: &Graph, value: NodeId| graph[value].ty & types.get(block, &value).unwrap_or(Type::all());
        if let Some(simpler) = fold::simplify(self.graph, &mut node, &type_of) {
            self.counters.count("folded");
            return Some(simpler);
        }
        let (op, inputs) = (node.op, node.inputs.clone());
        self.graph[id] = node;
        match op {
            Op::Guard { expected, reason } => match self.known(inputs[0]) {
                Some(known) if known == expected => {
                    self.counters.count("checks");
                    return Some(inputs[0]);
                }
                Some(_) => {
                    (self.graph[id].op, self.graph[id].inputs) = (Op::Exit(reason), Inputs::new());
                    self.graph[block].successors.clear();
                }
                None => self.learn(inputs[0], expected),
            },
            Op::HasShape { shape, stable } if let Some(actual) = self.shape_of(inputs[0]) => {
                if stable && actual == shape {
                    self.shapes.insert(block, inputs[0], (shape, None));
                }
                return Some(self.graph.boolean(actual == shape));
            }
            _ => {}
        }
        if let Some(class) = op.reads() {
            let key = (op, inputs.clone(), self.versions[class.index()]);
            if let Some(same) = self.values.get(block, &key) {
                self.counters.count(if class == Class::IMMUTABLE { "values" } else { "loads" });
                return Some(same);
            }
            self.values.insert(block, key, id);
        }
        self.write(op.writes());
        self.learn_contents(id, op, &inputs);
        None
    }

    fn learn_contents(&mut self, id: NodeId, op: Op, inputs: &[NodeId]) {
        let (object, shape) = match op {
            Op::Store(Access::SHAPE) => (inputs[1], inputs[0]),
            Op::Allocate(_) => (id, inputs[0]),
            // A narrower store drops bits of its value.
            Op::Store(access) if matches!(access.width, Width::Tagged | Width::I32 | Width::F64) => {
                let load = (Op::Load(access), inputs[1..].into(), self.versions[access.class.index()]);
                return self.values.insert(self.block, load, inputs[0]);
            }
            _ => return,
        };
        if let Some(shape) = self.graph.as_int(shape) {
            self.shapes.insert(self.block, object, (ShapeId(shape as u32), Some(self.versions[Class::SHAPE.index()])));
        }
    }

    fn shape_of(&self, object: NodeId) -> Option<ShapeId> {
        let (shape, version) = self.shapes.get(self.block, &object)?;
        version.is_none_or(|version| version == self.versions[Class::SHAPE.index()]).then_some(shape)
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
        let narrowed = match self.graph[condition].op {
            Op::Not => return self.learn(operand, !holds),
            Op::HasShape { shape, stable } if holds => {
                let version = (!stable).then_some(self.versions[Class::SHAPE.index()]);
                return self.shapes.insert(self.block, operand, (shape, version));
            }
            Op::Is { test, .. } if holds => test,
            Op::Is { test, .. } => !test,
            Op::Truthy { .. } if holds => !Type::NULLISH,
            _ => return,
        };
        let before = self.types.get(self.block, &operand).unwrap_or(Type::all());
        self.types.insert(self.block, operand, before & narrowed);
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
