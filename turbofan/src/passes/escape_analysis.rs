//! Partial escape analysis: an object is allocated only on the paths where it escapes, and as late as it can be.
//!
//! Until then it is *virtual*: its fields are just values, and frame states say how to build it. An object that does
//! escape gains too, since the stores of its constructor become part of the allocation.
//!
//! ```text
//! p = Allocate {x: 0}             p is virtual, with x = 0
//! Store x, p, 1                   x = 1
//! if (c) use(p)                   on this path only, p' = Allocate {x: 1}
//! else return Load x, p           1
//! ```
//!
//! Blocks are visited once, each after its predecessors. At a join an object stays virtual if it is so on every path, with
//! a phi for each field that differs; otherwise it is allocated at the end of the paths that lack it. An object stays
//! virtual in a loop only if the loop just reads and writes its fields, and each field that it writes gets a phi. Virtual
//! objects form no cycle, so an exit can build them inside out.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::dead_code::live_nodes;
use upshift_jit::helpers::Helper;
use upshift_jit::ir::fold;
use upshift_jit::ir::{Access, BlockId, Cfg, Graph, Inputs, Node, NodeId, Op, Rep, Replaced, Type, allocation_input};
use upshift_jit::passes::Counters;

/// Each exit lists the fields of the virtual objects that it needs, so large ones cost more than they save.
const MAX_FIELDS: usize = 40;
/// Nor may virtual objects form a long list.
const MAX_VIRTUAL: usize = 48;

#[derive(Clone, PartialEq)]
enum Status {
    /// The inputs of an `Allocate` that would make it as it is now.
    Virtual(Inputs),
    Real(NodeId),
}

/// By the original `Allocate`, which keeps standing for the object in the fields of others.
type Objects = BTreeMap<NodeId, Status>;

/// The types that a loop stores, by object and field.
type Writes = BTreeMap<(NodeId, usize), Type>;

struct Analysis<'a> {
    graph: &'a mut Graph,
    cfg: &'a Cfg,
    counters: &'a mut Counters,
    /// The objects at the end of each block, or so far in the current one.
    objects: Vec<Objects>,
    /// For each node, the rank of the last block that uses it.
    last_use: Vec<u32>,
    /// For a loop's header, the objects and fields that its last phis stand for.
    carried: FxHashMap<BlockId, Vec<(NodeId, usize)>>,
    /// Frame states as they are now, until an object changes.
    described: FxHashMap<NodeId, NodeId>,
}

pub fn run(graph: &mut Graph, cfg: &Cfg, counters: &mut Counters) {
    super::bigints::expose_boxes(graph, cfg, counters);
    let objects = vec![Objects::new(); graph.blocks.len()];
    let last_use = last_uses(graph, cfg);
    let (carried, described) = Default::default();
    let mut pass = Analysis { graph, cfg, counters, objects, last_use, carried, described };
    for &block in &cfg.order {
        pass.enter(block);
        for node in std::mem::take(&mut pass.graph[block].nodes) {
            if pass.visit(block, node) {
                pass.graph[block].nodes.push(node);
            }
        }
        pass.close_loop(block);
    }
    remove_arguments_objects(graph, cfg, counters);
}

fn last_uses(graph: &Graph, cfg: &Cfg) -> Vec<u32> {
    let mut last_use = vec![0; graph.nodes.len()];
    for &block in &cfg.order {
        graph[block]
            .nodes
            .iter()
            .flat_map(|&node| graph[node].uses())
            .for_each(|used| last_use[used.index()] = cfg.rank(block));
    }
    // A description is newer than those in it.
    for (index, node) in graph.nodes.iter().enumerate().rev().filter(|(_, node)| node.op.is_description()) {
        node.inputs.iter().for_each(|input| last_use[input.index()] = last_use[input.index()].max(last_use[index]));
    }
    last_use
}

impl Analysis<'_> {
    fn fields(&self, block: BlockId, object: NodeId) -> Option<&Inputs> {
        match self.objects[block.index()].get(&object)? {
            Status::Virtual(fields) => Some(fields),
            Status::Real(_) => None,
        }
    }

    fn set_status(&mut self, block: BlockId, object: NodeId, status: Status) {
        self.objects[block.index()].insert(object, status);
        self.described.clear();
    }

    /// `value` as a real node at the end of `block`. If it is virtual, it is allocated now.
    fn escape(&mut self, block: BlockId, value: NodeId) -> NodeId {
        let fields = match self.objects[block.index()].get(&value) {
            None => return value,
            Some(&Status::Real(real)) => return real,
            Some(Status::Virtual(fields)) => fields.clone(),
        };
        let inputs = fields.into_iter().map(|field| self.escape(block, field)).collect();
        let real = self.graph.add(Node { inputs, ..self.graph[value].clone() });
        let is_complete = self.graph[block].nodes.last().is_some_and(|&last| self.graph[last].op.is_terminator());
        let nodes = &mut self.graph[block].nodes;
        nodes.insert(nodes.len() - usize::from(is_complete), real);
        self.set_status(block, value, Status::Real(real));
        self.counters.count("materialized");
        real
    }

    fn enter(&mut self, block: BlockId) {
        let entries = self.cfg.entries(block);
        let Some(&first) = entries.first() else { return };
        let wanted = self.still_wanted(block, entries);
        let mut written = Writes::new();
        if self.cfg.is_loop_header(block) && !wanted.is_empty() {
            entries.iter().for_each(|&entry| self.escape_before_loop(entry, block, &mut written));
        }
        while entries.len() > 1
            && wanted.iter().fold(false, |changed, &object| self.reconcile(entries, object) | changed)
        {}
        for object in wanted {
            let status = match self.objects[first.index()][&object].clone() {
                Status::Real(_) => Status::Real(self.merge(block, |pass, from| pass.escape(from, object))),
                Status::Virtual(fields) => {
                    let field = |nth: usize| {
                        self.merge(block, |pass, from| pass.fields(from, object).map_or(object, |fields| fields[nth]))
                    };
                    Status::Virtual((0..fields.len()).map(field).collect())
                }
            };
            self.objects[block.index()].insert(object, status);
        }
        self.carry(block, written);
        // Along a branch nothing changes, and its exits can stay shared.
        if entries.len() > 1 || self.cfg.rank(first) + 1 != self.cfg.rank(block) {
            self.described.clear();
        }
    }

    /// The objects that all the entries have, and that are used from `block` on, be it through one another.
    fn still_wanted(&self, block: BlockId, entries: &[BlockId]) -> Vec<NodeId> {
        let is_in_all = |object: &NodeId| entries.iter().all(|from| self.objects[from.index()].contains_key(object));
        let candidates = self.objects[entries[0].index()].keys().copied().filter(is_in_all);
        let mut wanted: Vec<_> =
            candidates.filter(|object| self.last_use[object.index()] >= self.cfg.rank(block)).collect();
        let mut next = 0;
        while let Some(&object) = wanted.get(next) {
            for field in entries.iter().filter_map(|&from| self.fields(from, object)).flatten() {
                if is_in_all(field) && !wanted.contains(field) {
                    wanted.push(*field);
                }
            }
            next += 1;
        }
        wanted
    }

    /// Allocates what keeps the entries from agreeing about `object`. Says whether there was any.
    fn reconcile(&mut self, entries: &[BlockId], object: NodeId) -> bool {
        let all: Option<Vec<Inputs>> = entries.iter().map(|&from| self.fields(from, object).cloned()).collect();
        let all = all.filter(|all| all.iter().all(|fields| fields[0] == all[0][0]));
        let before = self.graph.nodes.len();
        for (index, &from) in entries.iter().enumerate() {
            let Some(all) = &all else {
                self.escape(from, object);
                continue;
            };
            for (nth, &field) in all[index].iter().enumerate() {
                if all.iter().any(|fields| fields[nth] != field) {
                    self.escape(from, field);
                }
            }
        }
        self.graph.nodes.len() > before
    }

    /// The value that each entry has, through a new phi if they differ. Then none of them is virtual.
    fn merge(&mut self, block: BlockId, mut value_in: impl FnMut(&mut Self, BlockId) -> NodeId) -> NodeId {
        let entries = self.cfg.entries(block);
        let values: Inputs = entries.iter().map(|&from| value_in(self, from)).collect();
        if values.iter().all(|&value| value == values[0]) {
            return values[0];
        }
        let phi = self.graph.add_param(block, values.iter().map(|&value| self.graph[value].ty).collect::<Type>());
        for (&from, value) in entries.iter().zip(values) {
            let jump = self.graph.terminator(from);
            let value = self.escape(from, value);
            self.graph[jump].inputs.push(value);
        }
        phi
    }

    /// Allocates what the loop would let escape, so that an object is virtual in all of it or in none.
    fn escape_before_loop(&mut self, entry: BlockId, header: BlockId, written: &mut Writes) {
        let nodes: Vec<_> =
            self.cfg.loop_blocks(header).iter().flat_map(|&block| self.graph[block].nodes.clone()).collect();
        let can_carry = self.cfg.entries(header).len() == 1;
        for id in nodes {
            self.graph.resolve_inputs(id);
            let node = &self.graph[id];
            let escaping = if let Some(field) = self.read_field(entry, node) {
                Inputs::from_slice(&[field])
            } else if let Some((fields, nth)) = self.written_field(entry, node)
                // The first is the shape, in which all paths must agree.
                && nth > 0
                && can_carry
                && self.graph[node.inputs[0]].rep != Rep::Word
            {
                *written.entry((node.inputs[1], nth)).or_insert(Type::empty()) |= self.graph[node.inputs[0]].ty;
                Inputs::from_slice(&[node.inputs[0], fields[nth]])
            } else {
                node.inputs.clone()
            };
            escaping.into_iter().for_each(|value| _ = self.escape(entry, value));
        }
    }

    /// Gives a loop's header a phi for each field that is written, of the objects that are still virtual.
    fn carry(&mut self, header: BlockId, written: Writes) {
        for ((object, nth), ty) in written {
            let Some(mut fields) = self.fields(header, object).cloned() else { continue };
            let entry = self.cfg.entries(header)[0];
            let first = self.escape(entry, fields[nth]);
            let jump = self.graph.terminator(entry);
            self.graph[jump].inputs.push(first);
            fields[nth] = self.graph.add_param(header, ty | self.graph[first].ty);
            self.set_status(header, object, Status::Virtual(fields));
            self.carried.entry(header).or_default().push((object, nth));
            // Each back edge needs it.
            let last_rank = self.cfg.predecessors(header).iter().map(|&latch| self.cfg.rank(latch)).max();
            self.last_use[object.index()] = self.last_use[object.index()].max(last_rank.unwrap_or(0));
            self.counters.count("loop-fields");
        }
    }

    /// If `block` ends in a back edge, passes the fields along it.
    fn close_loop(&mut self, block: BlockId) {
        let Some(carried) = self.graph[block].successors.first().and_then(|next| self.carried.get(next)) else {
            return;
        };
        for (object, nth) in carried.clone() {
            let field = self.fields(block, object).expect("it is virtual in all of the loop")[nth];
            let value = self.escape(block, field);
            let jump = self.graph.terminator(block);
            self.graph[jump].inputs.push(value);
        }
    }

    /// The fields of the virtual object that `node` stores into, and which of them it is.
    fn written_field(&self, block: BlockId, node: &Node) -> Option<(&Inputs, usize)> {
        let (Op::Store(access), &[_, object]) = (node.op, &node.inputs[..]) else { return None };
        let (fields, Op::Allocate(kind)) = (self.fields(block, object)?, self.graph[object].op) else { return None };
        Some((fields, allocation_input(kind, fields.len(), access)?))
    }

    /// The field of a virtual object that `node` only reads.
    fn read_field(&self, block: BlockId, node: &Node) -> Option<NodeId> {
        let &[object] = &node.inputs[..] else { return None };
        let (fields, Op::Allocate(kind)) = (self.fields(block, object)?, self.graph[object].op) else { return None };
        match node.op {
            Op::Load(access) => Some(fields[allocation_input(kind, fields.len(), access)?]),
            Op::HasShape { .. } | Op::HasShapeAmong { .. } => {
                Some(fields[0]).filter(|&shape| self.graph.as_int(shape).is_some())
            }
            _ => None,
        }
    }

    /// Says whether the node stays.
    fn visit(&mut self, block: BlockId, id: NodeId) -> bool {
        self.graph.resolve_inputs(id);
        let mut node = self.graph[id].clone();
        if let Some(value) = self.evaluate(block, &mut node) {
            if let Some(&used) = self.last_use.get(id.index()).filter(|_| value.index() < self.last_use.len()) {
                self.last_use[value.index()] = self.last_use[value.index()].max(used);
            }
            match self.graph.replace(id, value) {
                Replaced::Gone => return false,
                Replaced::Converted => node = self.graph[id].clone(),
            }
        }
        match node.op {
            Op::Allocate(_) if node.inputs.len() <= MAX_FIELDS && self.objects[block.index()].len() < MAX_VIRTUAL => {
                self.set_status(block, id, Status::Virtual(node.inputs));
                self.counters.count("allocations");
                return false;
            }
            Op::Store(_)
                if let Some((fields, nth)) = self.written_field(block, &node)
                    && let &[value, object] = &node.inputs[..]
                    && !self.reaches(block, value, object) =>
            {
                let mut fields = fields.clone();
                fields[nth] = value;
                self.set_status(block, object, Status::Virtual(fields));
                self.counters.count("stores");
                return false;
            }
            _ => {}
        }
        node.inputs = node.inputs.iter().map(|&input| self.escape(block, input)).collect();
        node.inputs.iter_mut().for_each(|input| self.reload_if_view_data(block, input));
        node.state = node.state.map(|state| self.describe(block, state));
        self.graph[id] = node;
        true
    }

    /// A pointer to a typed array's bytes does not keep the array alive, and an allocation may just have moved between
    /// its load and this use. Where none has, `gvn` drops the second load again.
    fn reload_if_view_data(&mut self, block: BlockId, input: &mut NodeId) {
        if self.graph[*input].op == Op::Load(Access::VIEW_DATA) {
            *input = self.graph.add(self.graph[*input].clone());
            self.graph[block].nodes.push(*input);
        }
    }

    fn evaluate(&mut self, block: BlockId, node: &mut Node) -> Option<NodeId> {
        // A fold would read a field out of the original `Allocate`, and find an object that is no longer tracked.
        if matches!(node.op, Op::Load(_)) {
            fold::fold_index(self.graph, node);
        } else if let Some(simpler) = fold::simplify(self.graph, node, |graph, value| graph[value].ty) {
            return Some(simpler);
        }
        let is_virtual = |value: &NodeId| self.fields(block, *value).is_some();
        match node.op {
            Op::Same if node.inputs.iter().any(is_virtual) => Some(self.graph.boolean(false)),
            ref op if let Some((shapes, _)) = self.graph.tested_shapes(op) => {
                let actual = self.graph.as_int(self.read_field(block, node)?);
                let passes = shapes.iter().any(|shape| actual == Some(shape.0 as i32));
                Some(self.graph.boolean(passes))
            }
            _ => self.read_field(block, node),
        }
    }

    /// Whether storing `value` in `object` would close a cycle of virtual objects, which an exit could not build.
    fn reaches(&self, block: BlockId, value: NodeId, object: NodeId) -> bool {
        let mut work = vec![value];
        let mut seen = Vec::new();
        while let Some(next) = work.pop() {
            if let Some(fields) = self.fields(block, next).filter(|_| !seen.contains(&next)) {
                seen.push(next);
                work.extend(fields);
            }
        }
        seen.contains(&object)
    }

    /// `value` for an exit here, with the objects in it as they are now.
    fn describe(&mut self, block: BlockId, value: NodeId) -> NodeId {
        let value = self.graph.resolve(value);
        if let Some(&described) = self.described.get(&value) {
            return described;
        }
        let (op, parts) = match (self.objects[block.index()].get(&value), self.graph[value].op) {
            (Some(&Status::Real(real)), _) => return real,
            (Some(Status::Virtual(fields)), Op::Allocate(kind)) => {
                (Op::Virtual { kind, identity: value.0 }, fields.clone())
            }
            (_, op) if op.is_description() && !self.objects[block.index()].is_empty() => {
                (op, self.graph[value].inputs.clone())
            }
            _ => return value,
        };
        let inputs: Inputs = parts.iter().map(|&part| self.describe(block, part)).collect();
        let is_unchanged =
            op == self.graph[value].op && inputs.iter().zip(&parts).all(|(&new, &old)| new == self.graph.resolve(old));
        let described =
            if is_unchanged { value } else { self.graph.add(Node { op, inputs, ..self.graph[value].clone() }) };
        self.described.insert(value, described);
        described
    }
}

/// An `arguments` object or a rest array that only frame states use can be made at the exit.
fn remove_arguments_objects(graph: &mut Graph, cfg: &Cfg, counters: &mut Counters) {
    let placed = |&block: &BlockId| graph[block].nodes.iter().map(move |&node| (block, node));
    for (block, id) in cfg.order.iter().flat_map(placed).collect::<Vec<_>>() {
        let Op::Helper(helper @ (Helper::CreateArguments | Helper::CreateRest)) = graph[id].op else { continue };
        (0..graph.nodes.len() as u32).for_each(|node| graph.resolve_inputs(NodeId(node)));
        let live = live_nodes(graph, cfg);
        let nodes = cfg.order.iter().flat_map(|&block| &graph[block].nodes);
        if !nodes.filter(|node| live[node.index()]).any(|&node| graph[node].inputs.contains(&id)) {
            graph[id].op = Op::VirtualArguments { helper, identity: id.0 };
            graph[block].nodes.retain(|node| *node != id);
            counters.count("arguments");
        }
    }
}
