//! Literals, and inline allocation.

use upshift_ignition::bytecode::{Feedback, FunctionIndex, LiteralId};
use upshift_vm::{ElementsKind, Function, FunctionData, Gc, JsArray, Kind, Object, Shape, Value};

use crate::build::Builder;
use crate::build::known::{Derivation, KnownShape};
use crate::helpers::Helper;
use crate::ir::{Access, Class, Compare, NodeId, Op, Reason, Type};

/// A larger cell is left to a helper.
pub const MAX_INLINE_WORDS: usize = 64;

// The order in which this file lists a cell's fields.
const _: () = assert!(Object::PROPERTIES_OFFSET == 8 && Object::ELEMENTS_OFFSET == 16);
const _: () = assert!(JsArray::LENGTH_OFFSET == 24 && JsArray::KIND_OFFSET == 28);
const _: () = assert!(Function::DATA_OFFSET == 24 && Function::CONTEXT_OFFSET == 32 && size_of::<Function>() == 48);

impl Builder<'_> {
    /// A cell with `word` in its header.
    pub fn allocate(&mut self, kind: Kind, word: u32, fields: &[NodeId]) -> NodeId {
        let word = self.int(word as i32);
        self.emit(Op::Allocate(kind), &[&[word], fields].concat())
    }

    pub fn allocate_values(&mut self, values: &[NodeId]) -> NodeId {
        match values {
            [] => self.constant(self.vm.empty_array()),
            _ => self.allocate(Kind::ValueArray, values.len() as u32, values),
        }
    }

    /// An object with these elements, and `fields` after them. Its other slots are `undefined`.
    pub fn allocate_object(&mut self, shape: Gc<Shape>, elements: &[NodeId], fields: &[NodeId]) -> NodeId {
        let stores = [self.allocate_values(&[]), self.allocate_values(elements)];
        self.allocate_with_stores(shape, stores, fields)
    }

    /// Likewise, given its arrays of properties and of elements.
    pub fn allocate_with_stores(&mut self, shape: Gc<Shape>, stores: [NodeId; 2], fields: &[NodeId]) -> NodeId {
        self.keep(shape);
        let mut fields = [&stores, fields].concat();
        fields.resize(fields.len().max(2 + shape.in_object()), self.undefined());
        let object = self.allocate(shape.kind, shape.id.0, &fields);
        self.learn(|known| known.learn_shape(KnownShape { object, shape: shape.id, stable: false }));
        // The next property will need an array, which escape analysis can remove only if no branch decides on it.
        if shape.field_count() >= shape.in_object() && shape.kind != Kind::Array {
            self.learn(|known| known.learn_derived(Derivation::Load(Access::PROPERTIES), object, stores[0]));
        }
        object
    }

    pub fn allocate_function(&mut self, shape: Gc<Shape>, data: Gc<FunctionData>, context: NodeId) -> NodeId {
        let data = self.constant(data);
        let no_construction = self.word(0);
        self.allocate_object(shape, &[], &[data, context, no_construction])
    }

    /// The `elements` are in the form that `kind` stores.
    pub fn allocate_array(&mut self, kind: ElementsKind, elements: &[NodeId]) -> NodeId {
        let fields = [self.int(elements.len() as i32), self.int(kind.bits().into())];
        self.allocate_object(self.vm.shape(self.initial_array_shape()), elements, &fields)
    }

    pub fn create_closure(&mut self, index: FunctionIndex, context: NodeId) -> NodeId {
        let data = self.body().inner_function(self.vm, index);
        if !data.has_many_closures() {
            let operands = [self.address(self.body()), self.word(index.index()), context];
            return self.helper(Helper::CreateClosure, &operands);
        }
        self.allocate_function(data.closure_shape(self.vm), data, context)
    }

    pub fn create_object(&mut self, literal: LiteralId, values: &[NodeId]) -> NodeId {
        let shape = self.body().literal_shape(literal);
        self.exit_unless(shape.is_some());
        let generic = |b: &mut Self| {
            let operands = [b.address(b.body()), b.word(literal.index())];
            b.helper(Helper::CreateObject, &[&operands, values].concat())
        };
        let Some(shape) = shape.filter(|shape| shape.in_object() <= MAX_INLINE_WORDS) else { return generic(self) };
        let fast = |b: &mut Self| {
            let fields = shape.fields().zip(values).map(|(field, &value)| b.require_admitted(field.cell, value));
            let fields: Vec<_> = fields.collect();
            b.allocate_object(shape, &[], &fields)
        };
        self.speculate(false, fast, generic)
    }

    pub fn create_array(&mut self, values: &[NodeId], feedback: Feedback) -> NodeId {
        self.exit_unless(feedback.0 != 0);
        let kind = ElementsKind::from_bits_truncate(feedback.0) & (ElementsKind::VALUES | ElementsKind::HOLEY);
        let generic = |b: &mut Self| {
            let kind = b.word(kind.bits().into());
            b.helper(Helper::CreateArray, &[&[kind], values].concat())
        };
        if feedback.0 == 0 || values.len() > MAX_INLINE_WORDS {
            return generic(self);
        }
        let fast = |b: &mut Self| {
            let element =
                |&value: &NodeId| if b.ty(value) == Type::HOLE { value } else { b.require_element(kind, value) };
            let elements: Vec<_> = values.iter().map(element).collect();
            b.allocate_array(kind, &elements)
        };
        self.speculate(false, fast, generic)
    }

    pub fn clone_array(&mut self, constant: Value) -> NodeId {
        let model = constant.as_array().expect("the constant is an array");
        let Some(store) = model.store_to_share() else { return self.copy_array(model) };
        let share = |b: &mut Self| {
            let store = b.constant(store);
            let kind = b.load_int(Access { class: Class::ENGINE, ..Access::KIND }, store);
            let still_shared = b.int(Kind::SharedElements as i32);
            b.require_ints(kind, Compare::Equal, still_shared, Reason::WrongElementsKind);
            let stores = [b.allocate_values(&[]), store];
            let fields = [b.int(model.length() as i32), b.int(model.elements_kind().bits().into())];
            b.allocate_with_stores(b.vm.shape(b.initial_array_shape()), stores, &fields)
        };
        self.speculate(false, share, |b| b.copy_array(model))
    }

    fn copy_array(&mut self, model: Gc<JsArray>) -> NodeId {
        const MAX_LENGTH: u32 = 16;
        if model.length() > MAX_LENGTH {
            let model = self.constant(model);
            return self.helper(Helper::CloneArray, &[model]);
        }
        let element = |index| self.constant(model.object().dense_element(index).unwrap_or(Value::HOLE));
        let elements: Vec<_> = (0..model.length() as usize).map(element).collect();
        self.allocate_array(model.elements_kind().of_contents(), &elements)
    }
}
