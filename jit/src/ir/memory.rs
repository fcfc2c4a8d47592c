//! The heap as the optimizer sees it: accesses, and the classes that tell which of them can alias.
//!
//! JavaScript gives alias analysis for nothing: `a.x` and `b.y` are never one word, whatever `a` and `b` are. So each access has
//! a class, each operation names the classes that it writes, and a load stays good until its class is written. There are 64, so
//! that a set of them is a word. Names and context slots beyond that share classes, which loses only precision.

use upshift_ignition::runtime::Generator;
use upshift_vm::typed_array::{DataView, TypedArray};
use upshift_vm::{BigInt, Function, Header, JsArray, JsString, Kind, Object, Shape, ValueArray};

use super::{Output, Type, Use};

/// Two accesses of different classes never touch the same memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Class(u8);

impl Class {
    pub const COUNT: usize = 64;

    pub const IMMUTABLE: Class = Class(0);
    pub const SHAPE: Class = Class(1);
    pub const PROPERTIES: Class = Class(2);
    pub const ELEMENTS: Class = Class(3);
    pub const ELEMENT: Class = Class(4);
    pub const ARRAY_LENGTH: Class = Class(5);
    pub const ELEMENTS_KIND: Class = Class(6);
    /// Whatever can collect garbage writes this too, since the pointer does not keep its typed array alive.
    pub const VIEW_DATA: Class = Class(7);
    pub const VIEW_LENGTH: Class = Class(8);
    pub const VIEW_ELEMENT: Class = Class(9);
    /// Generators, dates, and the words through which helpers answer.
    pub const ENGINE: Class = Class(10);
    /// The tables of Map and Set, and the places of their iterators and of a string's.
    pub const COLLECTION: Class = Class(11);
    const FIRST_SLOT: u8 = 12;
    const FIRST_FIELD: u8 = 24;

    pub fn context_slot(slot: u32) -> Class {
        Class(Class::FIRST_SLOT + (slot % u32::from(Class::FIRST_FIELD - Class::FIRST_SLOT)) as u8)
    }

    /// The class of the `nth` property name that the function uses.
    pub fn field(nth: usize) -> Class {
        Class(Class::FIRST_FIELD + (nth % (Class::COUNT - usize::from(Class::FIRST_FIELD))) as u8)
    }

    pub fn index(self) -> usize {
        self.0.into()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Classes(u64);

impl Classes {
    pub const NONE: Classes = Classes(0);
    pub const MUTABLE: Classes = Classes(!1);
    pub const ALLOCATION: Classes = Classes::NONE.with(Class::VIEW_DATA);

    pub const fn with(self, class: Class) -> Classes {
        Classes(self.0 | 1 << class.0)
    }

    pub fn has(self, class: Class) -> bool {
        self.contains(Classes::NONE.with(class))
    }

    pub fn contains(self, other: Classes) -> bool {
        self.0 & other.0 == other.0
    }

    pub const fn union(self, other: Classes) -> Classes {
        Classes(self.0 | other.0)
    }

    pub fn indices(self) -> impl Iterator<Item = usize> {
        upshift_gc::set_bits(self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    Tagged,
    Word,
    I8,
    U8,
    I16,
    U16,
    I32,
    F32,
    F64,
}

impl Width {
    pub fn of_typed_array(kind: Kind) -> Option<Width> {
        Some(match kind {
            Kind::Int8Array => Width::I8,
            Kind::Uint8Array | Kind::Uint8ClampedArray => Width::U8,
            Kind::Int16Array => Width::I16,
            Kind::Uint16Array | Kind::Float16Array => Width::U16,
            Kind::BigInt64Array | Kind::BigUint64Array => Width::Word,
            Kind::Int32Array | Kind::Uint32Array => Width::I32,
            Kind::Float32Array => Width::F32,
            Kind::Float64Array => Width::F64,
            _ => return None,
        })
    }

    pub fn is_float(self) -> bool {
        matches!(self, Width::F32 | Width::F64)
    }

    /// Of a load.
    pub fn output(self) -> Output {
        match self {
            Width::Tagged => Output::tagged(Type::ANY),
            Width::Word => Output::WORD,
            Width::F32 | Width::F64 => Output::FLOAT64,
            Width::I8 | Width::U8 | Width::I16 | Width::U16 | Width::I32 => Output::INT32,
        }
    }

    /// The value and the base of a store.
    pub fn store_operands(self) -> &'static [Use] {
        match self {
            Width::Tagged => &[Use::Value, Use::Cell],
            Width::Word => &[Use::Word, Use::Base],
            Width::F32 | Width::F64 => &[Use::Number, Use::Base],
            Width::I8 | Width::U8 | Width::I16 | Width::U16 | Width::I32 => &[Use::Int32, Use::Base],
        }
    }

    /// Of what is loaded from a buffer.
    pub fn element_type(self) -> Type {
        if self.is_float() { Type::DOUBLE } else { self.output().ty }
    }

    pub fn bytes(self) -> i32 {
        match self {
            Width::I8 | Width::U8 => 1,
            Width::I16 | Width::U16 => 2,
            Width::I32 | Width::F32 => 4,
            Width::Tagged | Width::Word | Width::F64 => 8,
        }
    }
}

/// The memory at `base + offset`, or with an index at `base + offset + index * width`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub offset: i32,
    pub width: Width,
    pub class: Class,
}

impl Access {
    pub const fn new(offset: usize, width: Width, class: Class) -> Access {
        Access { offset: offset as i32, width, class }
    }

    pub const SHAPE: Access = Access::new(0, Width::I32, Class::SHAPE);
    /// Of an object. A string's kind changes when it is flattened.
    pub const KIND: Access = Access::new(Header::KIND_OFFSET, Width::U8, Class::IMMUTABLE);
    pub const SHAPE_FLAGS: Access = Access::new(Shape::FLAGS_OFFSET, Width::U16, Class::SHAPE);
    pub const PLAIN_ROOT: Access = Access::new(Shape::PLAIN_ROOT_OFFSET, Width::I32, Class::SHAPE);
    pub const PROPERTIES: Access = Access::new(Object::PROPERTIES_OFFSET, Width::Tagged, Class::PROPERTIES);
    pub const ELEMENTS: Access = Access::new(Object::ELEMENTS_OFFSET, Width::Tagged, Class::ELEMENTS);
    pub const CAPACITY: Access = Access::new(ValueArray::LENGTH_OFFSET, Width::I32, Class::IMMUTABLE);
    pub const ELEMENT: Access = Access::value(0, Class::ELEMENT);
    pub const ARRAY_LENGTH: Access = Access::new(JsArray::LENGTH_OFFSET, Width::I32, Class::ARRAY_LENGTH);
    pub const ELEMENTS_KIND: Access = Access::new(JsArray::KIND_OFFSET, Width::U8, Class::ELEMENTS_KIND);
    pub const STRING_LENGTH: Access = Access::new(JsString::LENGTH_OFFSET, Width::I32, Class::IMMUTABLE);
    /// Only for the width. That changes at most between two ways of holding Latin-1, so either answer serves.
    pub const STRING_BITS: Access = Access::new(JsString::BITS_OFFSET, Width::I32, Class::IMMUTABLE);
    pub const VIEW_DATA: Access = Access::new(TypedArray::DATA_OFFSET, Width::Word, Class::VIEW_DATA);
    pub const VIEW_LENGTH: Access = Access::new(TypedArray::LENGTH_OFFSET, Width::Word, Class::VIEW_LENGTH);
    pub const FUNCTION_DATA: Access = Access::new(Function::DATA_OFFSET, Width::Tagged, Class::IMMUTABLE);
    pub const FUNCTION_CONTEXT: Access = Access::new(Function::CONTEXT_OFFSET, Width::Tagged, Class::IMMUTABLE);
    pub const VIEW_WINDOW: Access = Access::new(DataView::WINDOW_OFFSET, Width::Tagged, Class::IMMUTABLE);
    pub const BIGINT_LOW: Access = Access::new(BigInt::LIMBS_OFFSET, Width::Word, Class::IMMUTABLE);
    pub const PARENT_CONTEXT: Access = Access::value(0, Class::IMMUTABLE);
    pub const SAVED_REGISTERS: Access = Access::new(Generator::REGISTERS_OFFSET, Width::Tagged, Class::ENGINE);
    pub const GENERATOR_FUNCTION: Access = Access::new(Generator::FUNCTION_OFFSET, Width::Tagged, Class::IMMUTABLE);
    pub const SENT: Access = Access::new(Generator::SENT_OFFSET, Width::Tagged, Class::ENGINE);
    pub const RESUME_OFFSET: Access = Access::new(Generator::RESUME_OFFSET_OFFSET, Width::I32, Class::ENGINE);
    pub const RESUME_MODE: Access = Access::new(Generator::MODE_OFFSET, Width::I32, Class::ENGINE);

    /// An item of a `ValueArray`.
    pub const fn value(index: usize, class: Class) -> Access {
        Access::new(ValueArray::DATA_OFFSET + index * 8, Width::Tagged, class)
    }

    pub fn context_slot(slot: u32) -> Access {
        Access::value(1 + slot as usize, Class::context_slot(slot))
    }
}

/// The input of an array's `Allocate` that is its length. The elements kind shares its word.
const ARRAY_LENGTH_INPUT: usize = JsArray::LENGTH_OFFSET / 8;

/// The input of a function's `Allocate` that is no value.
const CONSTRUCTION_INPUT: usize = Function::CONTEXT_OFFSET / 8 + 1;

/// Likewise of an instance's.
const PAYLOAD_INPUT: usize = size_of::<Object>() / 8;

/// Where an `Allocate` puts its input: first the header's word, and then the cell's fields in order.
pub fn allocation_field(kind: Kind, input: usize) -> (i32, Width) {
    match (kind, input) {
        (_, 0) => (0, Width::I32),
        (Kind::Array, ARRAY_LENGTH_INPUT) => (Access::ARRAY_LENGTH.offset, Width::I32),
        (Kind::Array, _) if input > ARRAY_LENGTH_INPUT => (Access::ELEMENTS_KIND.offset, Width::U8),
        (Kind::Function, CONSTRUCTION_INPUT) => (input as i32 * 8, Width::Word),
        (
            Kind::Instance | Kind::MapIterator | Kind::SetIterator | Kind::StringIterator | Kind::ArrayIterator,
            PAYLOAD_INPUT,
        ) => (input as i32 * 8, Width::Word),
        (Kind::BigInt, _) => (input as i32 * 8, Width::Word),
        // Its length and its flags share a word.
        (Kind::RopeString, 1 | 2) => (JsString::LENGTH_OFFSET as i32 + 4 * (input as i32 - 1), Width::I32),
        (Kind::RopeString, _) => ((input as i32 - 1) * 8, Width::Tagged),
        _ => (input as i32 * 8, Width::Tagged),
    }
}

/// Which of the `count` inputs of an `Allocate` the access touches.
pub fn allocation_input(kind: Kind, count: usize, access: Access) -> Option<usize> {
    let input = usize::try_from(access.offset).ok()?.div_ceil(8);
    (input < count && allocation_field(kind, input) == (access.offset, access.width)).then_some(input)
}

pub fn allocation_size(kind: Kind, count: usize) -> usize {
    (8 * (count - usize::from(matches!(kind, Kind::Array | Kind::RopeString)))).max(upshift_gc::MIN_CELL_SIZE)
}
