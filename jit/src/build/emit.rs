//! Adding a node to the current path, unless it folds away or the path has its like already.

use upshift_vm::typed_array::DataView;
use upshift_vm::{Accessor, Instance, Value, ValueArray, Watch};

use super::Builder;
use super::known::{Derivation, Known};
use crate::helpers::Helper;
use crate::ir::{Access, Class, Node, NodeId, Op, Type, Width, fold};

impl Builder<'_> {
    /// Makes the code invalid once `fact` is.
    pub(super) fn assume(&mut self, fact: Watch) {
        self.assumptions.push(fact);
    }

    /// What the node itself claims, wherever it is used.
    pub(super) fn ty(&self, node: NodeId) -> Type {
        self.graph[node].ty
    }

    pub(super) fn emit(&mut self, op: Op, inputs: &[NodeId]) -> NodeId {
        self.emit_typed(op, inputs, op.output().ty)
    }

    /// Adds an operation whose result is known to be of the type `ty`.
    pub(super) fn emit_typed(&mut self, op: Op, inputs: &[NodeId], ty: Type) -> NodeId {
        if self.flow.is_none() {
            return self.undefined();
        }
        let mut node = Node { ty, ..Node::new(op, inputs, self.position()) };
        let known = self.flow.as_ref().map_or(&Known::NOTHING, |flow| &flow.known);
        if let Some(folded) = fold::simplify(&mut self.graph, &mut node, |graph, id| graph[id].ty & known.type_of(id)) {
            return folded;
        }
        let derivation = derivation(&node);
        let earlier = derivation.and_then(|(how, input)| known.derived(how, input));
        if let Some(earlier) = earlier.filter(|&earlier| node.ty.contains(self.ty(earlier))) {
            self.reused_nodes += 1;
            return earlier;
        }
        if node.op.can_exit() {
            node.state = Some(self.checkpoint());
        }
        let id = self.append(node);
        if let Some((how, input)) = derivation {
            self.learn(|known| known.learn_derived(how, input, id));
        }
        id
    }

    pub(super) fn append(&mut self, node: Node) -> NodeId {
        let Some(flow) = &mut self.flow else { return self.undefined() };
        flow.pass(&self.graph, &node);
        if !self.pristine_arguments.is_empty() {
            for input in &node.inputs {
                self.pristine_arguments.remove(input);
            }
        }
        let id = self.graph.add(node);
        self.graph[flow.block].nodes.push(id);
        id
    }

    pub(super) fn learn(&mut self, fact: impl FnOnce(&mut Known)) {
        if let Some(flow) = self.flow.as_mut().filter(|_| self.stance.keeps_facts) {
            fact(&mut flow.known);
        }
    }

    pub(super) fn load(&mut self, access: Access, base: NodeId, ty: Type) -> NodeId {
        let field = self.known_cell(base).and_then(|cell| immutable_field(cell, access));
        match field.filter(|&value| Type::of(value).is(ty)) {
            Some(value) => self.constant(value),
            None => self.emit_typed(Op::Load(access), &[base], ty),
        }
    }

    pub(super) fn load_int(&mut self, access: Access, base: NodeId) -> NodeId {
        match self.known_cell(base).and_then(Value::cast::<ValueArray>).filter(|_| access == Access::CAPACITY) {
            Some(array) => self.int(array.len() as i32),
            None => self.emit(Op::Load(access), &[base]),
        }
    }

    pub(super) fn store(&mut self, access: Access, base: NodeId, value: NodeId) {
        self.emit(Op::Store(access), &[value, base]);
        // A narrower store drops bits of its value.
        if access.width == Width::Tagged {
            self.learn(|known| known.learn_derived(Derivation::Load(access), base, value));
        }
    }

    /// Calls a helper. One that can throw must complete the bytecode.
    pub(super) fn helper(&mut self, helper: Helper, inputs: &[NodeId]) -> NodeId {
        let result = self.emit(Op::Helper(helper), inputs);
        if Op::Helper(helper).is_call() { self.finish_call(result) } else { result }
    }
}

fn derivation(node: &Node) -> Option<(Derivation, NodeId)> {
    let how = match node.op {
        Op::CheckInt32 | Op::AsInt32 => Derivation::Int32,
        Op::AsFloat64 => Derivation::Float64,
        Op::Load(access) if node.inputs.len() == 1 => Derivation::Load(access),
        _ => return None,
    };
    Some((how, node.inputs[0]))
}

/// The field of a constant, if the constant is of the kind that has it and the field never changes.
fn immutable_field(cell: Value, access: Access) -> Option<Value> {
    if let Some(function) = cell.as_function() {
        let fields = [(Access::FUNCTION_DATA, function.data().into()), (Access::FUNCTION_CONTEXT, function.context())];
        return fields.into_iter().find(|field| field.0 == access).map(|field| field.1);
    }
    if let Some(accessor) = cell.cast::<Accessor>() {
        let fields = [(Accessor::GETTER_OFFSET, accessor.getter()), (Accessor::SETTER_OFFSET, accessor.setter())];
        return fields.into_iter().find(|field| field.0 as i32 == access.offset).map(|field| field.1);
    }
    match access {
        _ if access.class == Class::IMMUTABLE
            && access.width == Width::Tagged
            && let Some(array) = cell.cast::<ValueArray>() =>
        {
            array.values().get((access.offset as usize).checked_sub(ValueArray::DATA_OFFSET)? / 8).copied()
        }

        Access::VIEW_WINDOW => Some(cell.cast::<Instance<DataView>>()?.window.get().into()),
        _ => None,
    }
}
