//! What an operator has been applied to.

use crate::{Kind, Value};

bitflags::bitflags! {
    /// The types of all operands so far. With no bit set, the operation has not run.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Operands: u8 {
        const INT32 = 1;
        /// An operand was boxed as a double.
        const DOUBLE = 2;
        /// The operands were int32s, and the result was not.
        const OVERFLOW = 4;
        const BOOLEAN = 8;
        /// `undefined` or `null`.
        const NULLISH = 16;
        const STRING = 32;
        const OBJECT = 64;
        /// A symbol or a BigInt.
        const OTHER = 128;
    }
}

impl Operands {
    pub const ANY: Operands = Operands::all();
    pub const NUMBER: Operands = Operands::INT32.union(Operands::DOUBLE).union(Operands::OVERFLOW);

    #[inline]
    pub fn of(value: Value) -> Operands {
        match value.kind() {
            Some(kind) if kind >= Kind::FIRST_OBJECT => Operands::OBJECT,
            Some(kind) if kind.is_string() => Operands::STRING,
            Some(_) => Operands::OTHER,
            None if value.is_int() => Operands::INT32,
            None if value.is_number() => Operands::DOUBLE,
            None if value.as_boolean().is_some() => Operands::BOOLEAN,
            None => Operands::NULLISH,
        }
    }
}

impl std::fmt::Display for Operands {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let names: Vec<_> = self.iter_names().map(|(name, _)| name.to_lowercase()).collect();
        f.write_str(&if names.is_empty() { "uninitialized".into() } else { names.join("|") })
    }
}

bitflags::bitflags! {
    /// What a loop, a spread or a pattern has iterated over.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Iterables: u8 {
        const INITIAL_ARRAYS = 1;
        const ITERATORS = 2;
        /// Plain arrays of another shape: with properties, or frozen.
        const OTHER_ARRAYS = 4;
    }
}

impl Iterables {
    pub fn describe(self) -> String {
        let names: Vec<_> = self.iter_names().map(|(name, _)| name.to_lowercase().replace('_', " ")).collect();
        if names.is_empty() { "uninitialized".into() } else { names.join("|") }
    }
}
