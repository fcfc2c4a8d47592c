//! Regular expressions: literals, and the methods that become calls of a [`RegExpMethod`]'s leaves.

use upshift_ignition::bytecode::{Decoder, Instr, Opcode};
use upshift_vm::{CommonShape, Gc, Kind, Name, Protector, RegExp, RegExpMethod, Shape, Value, ValueArray};

use crate::build::Builder;
use crate::build::inline::Invocation;
use crate::build::known::KnownShape;
use crate::ir::{Access, Class, NodeId, Op, Type, Width};

const PATTERN: Access = Access::new(RegExp::PATTERN_OFFSET, Width::Tagged, Class::ENGINE);
/// Of `Vm::last_index`.
const LAST_INDEX: Access = Access::new(0, Width::I32, Class::ENGINE);

impl Builder<'_> {
    fn regexp_shape(&self) -> Gc<Shape> {
        self.body().owner.realm.common_shape(self.vm, CommonShape::RegExp)
    }

    /// `None` until the literal has run, which puts its pattern in place of its source.
    pub fn create_regexp(&mut self, literal: NodeId) -> Option<NodeId> {
        let pattern = self.known(literal)?.cast::<ValueArray>()?.get(0);
        if pattern.is_string() {
            return None;
        }
        let shape = self.regexp_shape();
        self.keep(shape);
        let last_index = self.int(0);
        let properties = self.allocate(Kind::ValueArray, 2, &[self.undefined(), last_index]);
        let elements = self.constant(self.vm.empty_array());
        let payload = self.word(RegExp::payload());
        let pattern = self.constant(pattern);
        let realm = self.constant(self.body().owner.realm);
        let object = self.allocate(Kind::Instance, shape.id.0, &[properties, elements, payload, pattern, realm]);
        self.learn(|known| known.learn_shape(KnownShape { object, shape: shape.id, stable: false }));
        Some(object)
    }

    /// `None`, with nothing emitted, if the call cannot take the quick path.
    pub fn regexp_method(&mut self, method: &RegExpMethod, callee: NodeId, call: Invocation<'_>) -> Option<NodeId> {
        let &first = call.arguments.first()?;
        let second = call.arguments.get(1).copied().unwrap_or(self.undefined());
        let (regexp, subject) = if method.is_of_string { (first, call.this) } else { (call.this, first) };
        let second_type = if method.takes_string { Type::STRING } else { Type::VALUE };
        let may_fit = self.ty(regexp).intersects(Type::OTHER_OBJECT) && self.ty(second).intersects(second_type);
        if !may_fit || (method.needs_protector && !self.assume_protector(Protector::RegExpMethods)) {
            return None;
        }
        let quick = |b: &mut Self| {
            b.require_type(subject, Type::STRING);
            if method.takes_string {
                b.require_type(second, Type::STRING);
            }
            b.call_regexp_leaf(method, callee, regexp, [subject, second])
        };
        // A string's method often takes a string or a function instead, which is no reason to exit.
        Some(if method.is_of_string { self.attempt(quick, |b| b.plain_call(callee, call)) } else { quick(self) })
    }

    fn call_regexp_leaf(
        &mut self,
        method: &RegExpMethod,
        callee: NodeId,
        regexp: NodeId,
        [subject, second]: [NodeId; 2],
    ) -> NodeId {
        self.require_shape(regexp, self.regexp_shape().id);
        let (properties, field) = self.field(regexp, self.vm.name(Name::lastIndex), RegExp::LAST_INDEX);
        let last_index = self.load(field, properties, Type::VALUE);
        let last_index = self.require_int32(last_index);
        let pattern = self.load(PATTERN, regexp, Type::INTERNAL);
        let place = self.address(&self.vm.last_index);
        self.store(LAST_INDEX, place, last_index);
        let succeeds = method.succeeds.filter(|_| self.is_only_tested());
        let result = self.call_leaf(succeeds.unwrap_or(method.leaf), [pattern, subject, second], Type::empty());
        let last_index = self.load_int(LAST_INDEX, place);
        self.store(field, properties, last_index);
        if succeeds.is_none() {
            return result;
        }
        // Any object can stand for the array.
        let yes = self.constant(true);
        let has_matched = self.emit(Op::Same, &[result, yes]);
        self.choose(has_matched, |_| callee, |b| b.constant(Value::NULL))
    }

    /// Whether this bytecode is a call, of whose result the next asks only whether it is an object or `null`.
    fn is_only_tested(&self) -> bool {
        let frame = self.frame();
        let next = Decoder::starting_at(&frame.body.unit.code.bytes, frame.next).next();
        let is_tested = match next.map(|(_, instr, _)| instr) {
            Some(Instr::LogicalNot { .. } | Instr::TestNull {} | Instr::TestNullish {}) => true,
            Some(
                Instr::JumpIfTrue { .. }
                | Instr::JumpIfFalse { .. }
                | Instr::JumpIfNullish { .. }
                | Instr::JumpIfNotNullish { .. },
            ) => !frame.analysis.liveness.live_out(frame.next).accumulator,
            _ => false,
        };
        is_tested && frame.opcode == Opcode::CallMethod1
    }
}
