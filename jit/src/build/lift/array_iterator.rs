//! `entries`, `keys` and `values` of an array. An iterator that is made in line is stepped in line.

use upshift_vm::collection::Yields;
use upshift_vm::{ArrayIterator, CommonShape, ElementsKind, Instance, Kind};

use crate::build::Builder;
use crate::ir::{Access, Class, Compare, IntOp, NodeId, Op, Reason, Type, Width, allocation_input};

const SOURCE: Access = Access::new(ArrayIterator::OBJECT_OFFSET, Width::Tagged, Class::COLLECTION);
const INDEX: Access = Access::new(ArrayIterator::INDEX_OFFSET, Width::Tagged, Class::COLLECTION);
const YIELDS: Access = Access::new(ArrayIterator::YIELDS_OFFSET, Width::Tagged, Class::IMMUTABLE);

impl Builder<'_> {
    pub fn create_array_iterator(&mut self, array: NodeId, yields: Yields) -> NodeId {
        self.require_type(array, Type::ARRAY);
        let shape = self.body().owner.realm.common_shape(self.vm, CommonShape::ArrayIterator);
        let payload = self.word(Instance::<ArrayIterator>::payload_word());
        let fields = [payload, array, self.int(0), self.int(yields as i32)];
        self.allocate_object(shape, &[], &fields)
    }

    /// `None` for an iterator from elsewhere, whose source may be any object.
    pub fn step_through_array(&mut self, iterator: NodeId) -> Option<NodeId> {
        let made = Some(&self.graph[iterator]).filter(|made| made.op == Op::Allocate(Kind::ArrayIterator))?;
        let field = |access| Some(made.inputs[allocation_input(Kind::ArrayIterator, made.inputs.len(), access)?]);
        let array = field(SOURCE)?;
        let yields = self.graph.as_int(field(YIELDS)?)?;

        let source = self.load(SOURCE, iterator, Type::ARRAY | Type::UNDEFINED);
        self.require_same(source, array, Reason::WrongType);
        let index = self.load(INDEX, iterator, Type::NUMBER);
        let index = self.require_int32(index);
        let length = self.load_int(Access::ARRAY_LENGTH, array);
        let has_more = self.emit(Op::IntCompare(Compare::Below), &[index, length]);
        let more = self.branch(has_more, false);
        self.store(SOURCE, iterator, self.undefined());
        let ended = std::mem::replace(&mut self.flow, more);

        // Even for a key, since this also shows that the index is below the largest int32.
        let element = self.load_present_element(array, index);
        let after = self.on_int(IntOp::Add, index, 1);
        self.store(INDEX, iterator, after);
        let value = match yields {
            _ if yields == Yields::Keys as i32 => index,
            _ if yields == Yields::Values as i32 => element,
            _ => self.allocate_array(ElementsKind::VALUES, &[index, element]),
        };
        Some(self.finish_step(value, ended))
    }
}
