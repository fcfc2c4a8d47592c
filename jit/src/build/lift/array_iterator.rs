//! `entries`, `keys` and `values` of an array or a typed array. An iterator that is made in line is stepped in line.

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
        self.allocate_array_iterator(array, yields)
    }

    /// `None` unless the load of the method has shown the kind.
    pub fn create_typed_array_iterator(&mut self, array: NodeId, yields: Yields) -> Option<NodeId> {
        let shape = self.flow.as_ref()?.known.shape_of(array).filter(|shape| shape.is_object())?;
        let kind = Some(self.vm.shape(shape).kind).filter(|&kind| Width::of_typed_array(kind).is_some())?;
        self.require_some_elements(array);
        let iterator = self.allocate_array_iterator(array, yields);
        self.iterated_kinds.insert(iterator, kind);
        Some(iterator)
    }

    /// A typed array that is out of bounds has none, and must throw.
    fn require_some_elements(&mut self, array: NodeId) -> NodeId {
        let length = self.typed_array_length(array);
        let zero = self.int(0);
        self.require_ints(zero, Compare::Less, length, Reason::OutOfBounds);
        length
    }

    fn allocate_array_iterator(&mut self, array: NodeId, yields: Yields) -> NodeId {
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

        let typed = self.iterated_kinds.get(&iterator).copied();

        let source = self.load(SOURCE, iterator, Type::OBJECT | Type::UNDEFINED);
        self.require_same(source, array, Reason::WrongType);
        let index = self.load(INDEX, iterator, Type::NUMBER);
        let index = self.require_int32(index);
        let length = if typed.is_some() {
            self.require_some_elements(array)
        } else {
            self.load_int(Access::ARRAY_LENGTH, array)
        };
        let has_more = self.emit(Op::IntCompare(Compare::Below), &[index, length]);
        let more = self.branch(has_more, false);
        self.store(SOURCE, iterator, self.undefined());
        let ended = std::mem::replace(&mut self.flow, more);

        // Even for a key, since this also shows that the index is below the largest int32.
        let element = match typed {
            Some(kind) => self.load_typed_element(kind, array, index, true),
            None => self.load_present_element(array, index),
        };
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
