//! Local simplification. The builder and the passes apply it to each node that they see.
//!
//! A rule only has to find an *equal* value. Whether that lies within the node's type is not its concern: the product
//! of 2 and 1.5 folds to the int32 3, and [`Graph::fit`] makes it the double that the graph has promised.

use upshift_vm::{Kind, Value, number};

use super::{
    Access, Checked, Class, Compare, FloatOp, FloatUnary, Graph, IntOp, Node, NodeId, Op, Rep, Type, allocation_input,
};

/// What is known of a node's type at some place. That may be more than the node itself claims.
pub trait TypeOf: Fn(&Graph, NodeId) -> Type {}
impl<F: Fn(&Graph, NodeId) -> Type> TypeOf for F {}

/// Returns a node that can stand for `node`, or else may make `node` simpler.
#[inline]
pub fn simplify(graph: &mut Graph, node: &mut Node, type_of: impl TypeOf) -> Option<NodeId> {
    let equal = equal_value(graph, node, type_of)?;
    graph.fit(node, equal)
}

#[inline]
fn equal_value(graph: &mut Graph, node: &mut Node, type_of: impl TypeOf) -> Option<NodeId> {
    let first = *node.inputs.first()?;
    match node.op {
        Op::Refine => graph[first].ty.is(node.ty).then_some(first),
        Op::CheckInt32 | Op::AsInt32 | Op::Truncate | Op::AsFloat64 | Op::BoxNumber | Op::BoxDouble => {
            let known = type_of(graph, first);
            conversion(graph, node, known)
        }
        Op::BoolToInt32 => graph.as_boolean(first).map(|value| graph.int(value.into())),
        Op::Uint32ToFloat64 => graph.as_int(first).map(|bits| graph.constant((bits as u32).into())),
        Op::Int(op) => int(graph, op, first, node.inputs[1]),
        Op::Checked(op) => {
            let result = on_floats(float_op(op)?, graph.as_number(first)?, graph.as_number(node.inputs[1])?)?;
            Value::number(result).as_int().map(|result| graph.int(result))
        }
        Op::Float(_) | Op::FloatUnary(_) | Op::FloatCompare(_) => float(graph, node),
        Op::IntCompare(compare) if first == node.inputs[1] => Some(graph.boolean(holds(compare, 0, 0))),
        Op::IntCompare(compare) => {
            let answer = holds_on_integers(compare, graph.as_int(first)?.into(), graph.as_int(node.inputs[1])?.into());
            Some(graph.boolean(answer))
        }
        Op::Same | Op::StrictEquals(..) => {
            let left = type_of(graph, first);
            let right = type_of(graph, node.inputs[1]);
            equality(graph, node, left, right)
        }
        Op::Is { test, given } => {
            let given = given.narrowed(type_of(graph, first));
            node.op = Op::Is { test, given };
            // A number's boxing can change on its way here, where a phi holds it unboxed.
            let splits_numbers = (test & Type::NUMBER) == Type::INT32 && given.intersects(Type::DOUBLE);
            (given.is(test) || given.excludes(test) && !splits_numbers).then(|| graph.boolean(given.is(test)))
        }
        Op::Truthy { given, likely } => {
            let given = given.narrowed(type_of(graph, first));
            node.op = Op::Truthy { given, likely };
            match graph.immediate(first) {
                Some(value) => Some(graph.boolean(value.to_boolean())),
                None if graph[first].ty == Type::BOOLEAN => Some(first),
                None => {
                    (given.is(Type::OBJECT) || given.is(Type::NULLISH)).then(|| graph.boolean(given.is(Type::OBJECT)))
                }
            }
        }
        Op::IsShortText { .. } => type_of(graph, first).excludes(Type::STRING).then(|| graph.boolean(false)),
        Op::Not => match graph[first].op {
            Op::Not => Some(graph[first].inputs[0]),
            _ => graph.as_boolean(first).map(|value| graph.boolean(!value)),
        },
        Op::Word(op) => word(graph, op, first, node.inputs[1]),
        Op::WordCompare(compare) => {
            let answer =
                holds_on_integers(compare, graph.as_word(first)? as i64, graph.as_word(node.inputs[1])? as i64);
            Some(graph.boolean(answer))
        }
        Op::Int32ToWord => graph.as_int(first).map(|int| graph.word(int as usize)),
        Op::BigIntFits(form) => graph.fold_fits(node, form),
        Op::Load(_) | Op::Store(_) => access(graph, node),
        _ => None,
    }
}

/// The number that a conversion has only changed the form of.
pub fn unconverted(graph: &Graph, mut node: NodeId) -> NodeId {
    while matches!(graph[node].op, Op::AsFloat64 | Op::BoxNumber | Op::BoxDouble) {
        node = graph.resolve(graph[node].inputs[0]);
    }
    node
}

/// The int32 that `node` is, in whatever form.
pub fn as_int32(graph: &Graph, node: NodeId) -> Option<NodeId> {
    Some(unconverted(graph, node)).filter(|&source| graph[source].ty == Type::INT32)
}

fn conversion(graph: &mut Graph, node: &mut Node, known: Type) -> Option<NodeId> {
    let input = node.inputs[0];
    let source = unconverted(graph, node.inputs[0]);
    let constant = graph.as_number(source);
    let is_int = graph[source].ty == Type::INT32;
    if matches!(node.op, Op::BoxDouble | Op::BoxNumber) && graph[input].op != Op::Phi && graph[input].rep == Rep::Tagged
    {
        // A phi may yet be unboxed.
        if graph[input].ty.is(node.ty) {
            return Some(input);
        }
    }
    node.inputs[0] = source;
    match node.op {
        Op::BoxDouble => constant.map(|number| graph.constant(Value::double(number))),
        Op::AsFloat64 => (constant.is_some() || graph[source].rep == Rep::Float64).then_some(source),
        _ if is_int => Some(source),
        Op::Truncate if graph[source].op == Op::Uint32ToFloat64 => Some(graph[source].inputs[0]),
        Op::Truncate => constant.map(|number| graph.int(number::to_int32(number))),
        Op::CheckInt32 | Op::AsInt32 => {
            if known == Type::INT32 && source == input {
                node.op = Op::AsInt32;
                node.state = None;
            }
            Value::number(constant?).as_int().map(|int| graph.int(int))
        }
        _ => None,
    }
}

fn int(graph: &mut Graph, op: IntOp, left: NodeId, right: NodeId) -> Option<NodeId> {
    let b = graph.as_int(right)?;
    let Some(a) = graph.as_int(left) else {
        // In `(a + b) | 0`, the `| 0` is what tells the truncation pass that the sum may wrap.
        let is_neutral = b == 0 && !matches!(op, IntOp::Mul | IntOp::And | IntOp::Min | IntOp::Max);
        let is_plain = graph[left].ty == Type::INT32 && !matches!(graph[left].op, Op::Checked(_));
        return (is_neutral && is_plain).then_some(left);
    };
    Some(graph.int(match op {
        IntOp::Add => a.wrapping_add(b),
        IntOp::Sub => a.wrapping_sub(b),
        IntOp::Mul => a.wrapping_mul(b),
        IntOp::And => a & b,
        IntOp::Or => a | b,
        IntOp::Xor => a ^ b,
        IntOp::Shl => a.wrapping_shl(b as u32),
        IntOp::Sar => a.wrapping_shr(b as u32),
        IntOp::Shr => (a as u32).wrapping_shr(b as u32) as i32,
        IntOp::Min => a.min(b),
        IntOp::Max => a.max(b),
    }))
}

fn word(graph: &mut Graph, op: IntOp, left: NodeId, right: NodeId) -> Option<NodeId> {
    let b = graph.as_word(right)?;
    let Some(a) = graph.as_word(left) else {
        let neutral = match op {
            IntOp::And => u64::MAX,
            IntOp::Mul => 1,
            IntOp::Min | IntOp::Max => return None,
            _ => 0,
        };
        return (b == neutral).then_some(left);
    };
    let result = match op {
        IntOp::Add => a.wrapping_add(b),
        IntOp::Sub => a.wrapping_sub(b),
        IntOp::Mul => a.wrapping_mul(b),
        IntOp::And => a & b,
        IntOp::Or => a | b,
        IntOp::Xor => a ^ b,
        IntOp::Shl => a.wrapping_shl(b as u32),
        IntOp::Sar => (a as i64).wrapping_shr(b as u32) as u64,
        IntOp::Shr => a.wrapping_shr(b as u32),
        IntOp::Min | IntOp::Max => return None,
    };
    Some(graph.word(result as usize))
}

fn float_op(op: Checked) -> Option<FloatOp> {
    match op {
        Checked::Add => Some(FloatOp::Add),
        Checked::Sub => Some(FloatOp::Sub),
        Checked::Mul => Some(FloatOp::Mul),
        Checked::Div => Some(FloatOp::Div),
        Checked::MulIgnoringSign | Checked::Mod => None,
    }
}

fn on_floats(op: FloatOp, left: f64, right: f64) -> Option<f64> {
    match op {
        FloatOp::Add => Some(left + right),
        FloatOp::Sub => Some(left - right),
        FloatOp::Mul => Some(left * right),
        FloatOp::Div => Some(left / right),
        FloatOp::Min | FloatOp::Max => None,
    }
}

fn holds<T: PartialOrd>(compare: Compare, left: T, right: T) -> bool {
    match compare {
        Compare::Equal => left == right,
        Compare::Less | Compare::Below => left < right,
        Compare::LessOrEqual | Compare::BelowOrEqual => left <= right,
    }
}

/// Extending an int32's sign keeps its unsigned order too.
fn holds_on_integers(compare: Compare, left: i64, right: i64) -> bool {
    match compare {
        Compare::Below | Compare::BelowOrEqual => holds(compare, left as u64, right as u64),
        _ => holds(compare, left, right),
    }
}

fn float(graph: &mut Graph, node: &mut Node) -> Option<NodeId> {
    let left = node.inputs[0];
    let right = *node.inputs.last()?;
    if let (Some(a), Some(b)) = (graph.as_number(left), graph.as_number(right)) {
        match node.op {
            Op::Float(op) if let Some(result) = on_floats(op, a, b) => {
                return Some(graph.constant(Value::number(result)));
            }
            Op::FloatCompare(compare) => return Some(graph.boolean(holds(compare, a, b))),
            _ => {}
        }
    }
    match (node.op, graph.as_number(left), graph.as_number(right)) {
        (Op::Float(FloatOp::Mul), Some(1.0), _) => return Some(right),
        (Op::Float(FloatOp::Mul | FloatOp::Div), _, Some(1.0)) => return Some(left),
        // Only a power of two has an exact reciprocal.
        (Op::Float(FloatOp::Div), _, Some(by))
            if by.to_bits() << 12 == 0 && by.is_normal() && by.recip().is_normal() =>
        {
            node.op = Op::Float(FloatOp::Mul);
            node.inputs[1] = graph.constant(Value::double(by.recip()));
            return None;
        }
        _ => {}
    }
    let mut as_uint32 = |operand: NodeId| match graph.as_number(operand) {
        Some(number) => (f64::from(number as u32) == number).then(|| graph.int(number as u32 as i32)),
        None => (graph[operand].op == Op::Uint32ToFloat64).then(|| graph[operand].inputs[0]),
    };
    let unsigned = as_uint32(left).zip(as_uint32(right));
    let signed = as_int32(graph, left).zip(as_int32(graph, right));
    let (op, (left, right)) = match node.op {
        Op::FloatUnary(FloatUnary::Floor | FloatUnary::Ceil | FloatUnary::Round | FloatUnary::Trunc) => {
            return signed.map(|(operand, _)| operand);
        }
        Op::Float(FloatOp::Min) => (Op::Int(IntOp::Min), signed?),
        Op::Float(FloatOp::Max) => (Op::Int(IntOp::Max), signed?),
        Op::FloatCompare(compare) if let Some(operands) = signed => (Op::IntCompare(compare), operands),
        Op::FloatCompare(Compare::Less) => (Op::IntCompare(Compare::Below), unsigned?),
        Op::FloatCompare(Compare::LessOrEqual) => (Op::IntCompare(Compare::BelowOrEqual), unsigned?),
        Op::FloatCompare(Compare::Equal) => (Op::IntCompare(Compare::Equal), unsigned?),
        _ => return None,
    };
    *node = Node::new(op, &[left, right], node.position);
    None
}

fn equality(graph: &mut Graph, node: &mut Node, left: Type, right: Type) -> Option<NodeId> {
    let [a, b] = [node.inputs[0], node.inputs[1]];
    let widened = |ty: Type| if ty.intersects(Type::NUMBER) { ty | Type::NUMBER } else { ty };
    let common = widened(left) & widened(right);
    if let Op::StrictEquals(given_left, given_right) = node.op {
        let common = common & widened(given_left) & widened(given_right);
        node.op = match common.intersects(Type::COMPARED_BY_CONTENT) {
            true => Op::StrictEquals(given_left.narrowed(left), given_right.narrowed(right)),
            false => Op::Same,
        };
    }
    let are_fixed = matches!((graph[a].op, graph[b].op), (Op::Constant(_), Op::Constant(_)));
    let are_distinct = !left.is_empty() && !right.is_empty() && common.is_empty();
    let is_decided = are_distinct || node.op == Op::Same && (a == b || are_fixed);
    is_decided.then(|| graph.boolean(a == b))
}

/// Makes the constant index of a load or a store a part of its offset.
pub fn fold_index(graph: &Graph, node: &mut Node) {
    let index = node.inputs.get(node.op.operands().fixed.len()).and_then(|&index| graph.as_int(index));
    let (Op::Load(access) | Op::Store(access)) = &mut node.op else { return };
    if let Some(offset) = index.and_then(|index| index.checked_mul(access.width.bytes())?.checked_add(access.offset)) {
        access.offset = offset;
        node.inputs.pop();
    }
}

fn access(graph: &mut Graph, node: &mut Node) -> Option<NodeId> {
    fold_index(graph, node);
    let (Op::Load(access), [base]) = (node.op, &node.inputs[..]) else { return None };
    let Op::Allocate(kind) = graph[*base].op else { return None };
    if access == Access::KIND && !kind.is_string() {
        return Some(graph.int(kind as i32));
    }
    let fields = &graph[*base].inputs;
    let input = allocation_input(kind, fields.len(), access).filter(|_| access.class == Class::IMMUTABLE)?;
    (input > 0 || kind == Kind::ValueArray).then(|| graph.resolve(fields[input]))
}
