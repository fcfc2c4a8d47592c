//! What a value can be, and how the machine holds it.

use upshift_vm::ic::Operands;
use upshift_vm::{FieldType, Kind, Value};

bitflags::bitflags! {
    /// A set of values.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Type: u16 {
        // The unions come first, so that a type is printed with the fewest names.
        const ANY = Self::VALUE.bits() | Self::HOLE.bits() | Self::INTERNAL.bits();
        /// All that a program can see.
        const VALUE = Self::NUMBER.bits() | Self::ODDBALL.bits() | Self::HEAP_VALUE.bits();
        const CELL = Self::HEAP_VALUE.bits() | Self::INTERNAL.bits();
        const HEAP_VALUE = Self::STRING.bits() | Self::SYMBOL.bits() | Self::BIGINT.bits() | Self::OBJECT.bits();
        const OBJECT = Self::ARRAY.bits() | Self::FUNCTION.bits() | Self::OTHER_OBJECT.bits();
        const ODDBALL = Self::BOOLEAN.bits() | Self::NULLISH.bits();
        const NUMBER = Self::INT32.bits() | Self::DOUBLE.bits();
        const NULLISH = Self::UNDEFINED.bits() | Self::NULL.bits();

        /// A number that is boxed as an int32.
        const INT32 = 1;
        /// A number that is boxed as a double. It may be whole.
        const DOUBLE = 1 << 1;
        const BOOLEAN = 1 << 2;
        const UNDEFINED = 1 << 3;
        const NULL = 1 << 4;
        const HOLE = 1 << 5;
        const STRING = 1 << 6;
        const SYMBOL = 1 << 7;
        const BIGINT = 1 << 8;
        const ARRAY = 1 << 9;
        const FUNCTION = 1 << 10;
        const OTHER_OBJECT = 1 << 11;
        /// A cell that programs never see, such as a context.
        const INTERNAL = 1 << 12;
        /// A machine word that is no value.
        const WORD = 1 << 13;
    }
}

impl Type {
    /// The values whose strict equality is more than a comparison of their bits.
    pub const COMPARED_BY_CONTENT: Type = Type::NUMBER.union(Type::STRING).union(Type::BIGINT);

    /// Whether every value of this type is one of `other`. The empty type, which only dead code has, passes no test.
    #[inline]
    pub fn is(self, other: Type) -> bool {
        !self.is_empty() && other.contains(self)
    }

    /// Whether no value of this type is one of `other`. Nor does the empty type pass this test.
    #[inline]
    pub fn excludes(self, other: Type) -> bool {
        self.is(!other)
    }

    /// What two claims about one value leave. If they contradict each other the code is dead, and the later one will do.
    #[inline]
    pub fn narrowed(self, later: Type) -> Type {
        [self & later, later, self].into_iter().find(|ty| !ty.is_empty()).unwrap_or(Type::ANY)
    }

    pub fn of(value: Value) -> Type {
        match value.kind() {
            Some(kind) => Type::of_kind(kind),
            None if value.is_int() => Type::INT32,
            None if value.is_number() => Type::DOUBLE,
            None if value.is_undefined() => Type::UNDEFINED,
            None if value.is_null() => Type::NULL,
            None if value.is_hole() => Type::HOLE,
            None => Type::BOOLEAN,
        }
    }

    pub fn of_kind(kind: Kind) -> Type {
        match kind {
            Kind::Symbol => Type::SYMBOL,
            Kind::BigInt => Type::BIGINT,
            Kind::Array => Type::ARRAY,
            _ if kind.is_string() => Type::STRING,
            _ if kind >= Kind::FIRST_CALLABLE => Type::FUNCTION,
            _ if kind >= Kind::FIRST_OBJECT => Type::OTHER_OBJECT,
            _ => Type::INTERNAL,
        }
    }

    pub fn of_field(field: FieldType) -> Type {
        match field {
            FieldType::Int32 => Type::INT32,
            FieldType::Number => Type::NUMBER,
            FieldType::Cell => Type::HEAP_VALUE,
            FieldType::Any => Type::VALUE,
        }
    }

    pub fn of_operands(operands: Operands) -> Type {
        [
            (Operands::INT32, Type::INT32),
            (Operands::DOUBLE, Type::NUMBER),
            (Operands::BOOLEAN, Type::BOOLEAN),
            (Operands::NULLISH, Type::NULLISH),
            (Operands::STRING, Type::STRING),
            (Operands::OBJECT, Type::OBJECT),
            (Operands::BIGINT, Type::BIGINT),
            (Operands::ANY, Type::SYMBOL),
        ]
        .into_iter()
        .filter_map(|(seen, ty)| operands.contains(seen).then_some(ty))
        .collect()
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let names: Vec<_> = self.iter_names().map(|(name, _)| name.to_lowercase().replace('_', "-")).collect();
        f.write_str(&if names.is_empty() { "none".into() } else { names.join("|") })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rep {
    /// There is no result.
    None,
    /// A boxed value.
    Tagged,
    Int32,
    /// It is boxed as a double if its type says so, and otherwise as an int32 where that is exact.
    Float64,
    Bool,
    /// An address, a length or a code. It is never boxed, and never stands where a value does.
    Word,
}

impl Rep {
    pub fn is_value(self) -> bool {
        matches!(self, Rep::Tagged | Rep::Int32 | Rep::Float64 | Rep::Bool)
    }

    pub fn can_hold(self, ty: Type) -> bool {
        let widest = match self {
            Rep::None => Type::empty(),
            Rep::Tagged => Type::ANY,
            Rep::Int32 => Type::INT32,
            Rep::Float64 => Type::NUMBER,
            Rep::Bool => Type::BOOLEAN,
            Rep::Word => Type::WORD,
        };
        widest.contains(ty)
    }
}
