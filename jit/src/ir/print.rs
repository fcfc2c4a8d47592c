//! The text of a graph, for `--print-ir` and the passes' tests.

use std::fmt::{Display, Formatter, Result};

use super::{BlockId, Cfg, Graph, NodeId, Op, PositionId, Rep, Type};

impl Display for Graph {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        self.lines().iter().try_for_each(|(line, _)| writeln!(f, "{line}"))
    }
}

impl Graph {
    /// A line for each block and node, with the node's position.
    pub fn lines(&self) -> Vec<(String, Option<PositionId>)> {
        let mut lines = Vec::new();
        for block in Cfg::new(self).order {
            let params: Vec<_> = self[block].params.iter().map(|&phi| self.param(phi)).collect();
            let cold = if self[block].cold { " cold" } else { "" };
            lines.push((format!("b{}({}){cold}:", block.0, params.join(", ")), None));
            let text = |node| std::fmt::from_fn(|f| self.print_node(f, block, node)).to_string();
            lines.extend(self[block].nodes.iter().map(|&node| (text(node), Some(self[node].position))));
        }
        lines
    }

    fn param(&self, phi: NodeId) -> String {
        let unboxed = if self[phi].rep == Rep::Tagged { "" } else { " unboxed" };
        format!("v{}: {}{unboxed}", phi.0, self[phi].ty)
    }

    fn print_node(&self, f: &mut Formatter<'_>, block: BlockId, id: NodeId) -> Result {
        let node = &self[id];
        let name = match node.op {
            Op::Load(access) => format!("Load.{:?}+{}", access.width, access.offset),
            Op::Store(access) => format!("Store.{:?}+{}", access.width, access.offset),
            Op::LoadFromShape(access) => format!("LoadFromShape+{}", access.offset),
            Op::Is { test, .. } => format!("Is[{test}]"),
            Op::Truthy { .. } => "Truthy".into(),
            Op::StrictEquals(..) => "StrictEquals".into(),
            Op::VectorTotal(total) => format!("VectorTotal[{}]", total.0),
            Op::VectorLoop(kernel) => format!("VectorLoop[{} steps]", self.kernels[kernel.index()].steps.len()),
            Op::Leaf(_) => "Leaf".into(),
            Op::FloatCall(_) => "FloatCall".into(),
            ref op if let Some((shapes, _)) = self.tested_shapes(op) => {
                format!("HasShape[{}]", shapes.iter().map(|shape| shape.0.to_string()).collect::<Vec<_>>().join(" "))
            }
            Op::Guard { expected, reason } => format!("Guard{}[{}]", if expected { "" } else { "Not" }, reason.text()),
            Op::Exit(reason) => format!("Exit[{}]", reason.text()),
            op => format!("{op:?}"),
        };
        let has_result = node.rep != Rep::None;
        let result = if has_result { format!("v{}: {} = ", id.0, node.ty) } else { String::new() };
        write!(f, "    {result}{name} {}", self.operands(&node.inputs))?;
        if node.op.is_terminator() {
            self[block].successors.iter().try_for_each(|successor| write!(f, " -> b{}", successor.0))?;
        }
        node.state.iter().try_for_each(|&state| write!(f, "  else {}", self.operand(state)))
    }

    fn operands(&self, nodes: &[NodeId]) -> String {
        nodes.iter().map(|&node| self.operand(node)).collect::<Vec<_>>().join(", ")
    }

    /// Addresses are left out, so that two runs print the same.
    fn operand(&self, id: NodeId) -> String {
        let node = &self[id];
        match node.op {
            Op::Constant(_) if node.ty == Type::HOLE => "hole".into(),
            Op::WordConstant(word) if word < 1 << 24 => format!("#{word}"),
            Op::Constant(_) if let Some(value) = self.immediate(id) => value.describe(),
            Op::Constant(_) | Op::MovingConstant(_) | Op::WordConstant(_) => format!("<{}>", node.ty),
            Op::FrameState(info) => {
                format!("@{}{{{}}}", self.frames[info.index()].offset.0, self.operands(&node.inputs))
            }
            Op::Virtual { kind, identity } => format!("{kind:?}#{identity}({})", self.operands(&node.inputs)),
            Op::VirtualBigInt { op, identity } => format!("BigInt{op:?}#{identity}({})", self.operands(&node.inputs)),
            Op::VirtualArguments { helper, identity } => format!("{helper:?}#{identity}"),
            _ => format!("v{}", id.0),
        }
    }
}
