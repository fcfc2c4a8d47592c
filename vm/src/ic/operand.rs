//! What an operator has been applied to.

use crate::{BigInt, Kind, Value};

bitflags::bitflags! {
    /// The types of all operands so far. With no bit set, the operation has not run.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Operands: u8 {
        const INT32 = 1;
        /// An operand was boxed as a double.
        const DOUBLE = 2;
        /// The operands were int32s, or the operator `>>>`, and the result was no int32; or a BigInt result did not fit an int64.
        const OVERFLOW = 4;
        const BOOLEAN = 8;
        /// `undefined` or `null`.
        const NULLISH = 16;
        const STRING = 32;
        /// Or a symbol, which no operator has a fast path for either.
        const OBJECT = 64;
        const BIGINT = 128;
    }
}

impl Operands {
    pub const ANY: Operands = Operands::all();
    pub const NUMBER: Operands = Operands::INT32.union(Operands::DOUBLE).union(Operands::OVERFLOW);

    /// Booleans and `null` do not mix with BigInts, so beside [`Operands::BIGINT`] their bits tell of sizes instead: an
    /// operand did not fit an int64, or a uint64.
    pub const NOT_INT64: Operands = Operands::BOOLEAN;
    pub const NOT_UINT64: Operands = Operands::NULLISH;
    pub const HUGE: Operands = Operands::NOT_INT64.union(Operands::NOT_UINT64);

    /// Whether there have been BigInts, and nothing else.
    pub fn are_bigints(self) -> bool {
        self - Operands::HUGE - Operands::OVERFLOW == Operands::BIGINT
    }

    /// With its size.
    #[inline]
    pub fn of_bigint(bigint: &BigInt) -> Operands {
        let mut operands = Operands::BIGINT;
        operands.set(Operands::NOT_INT64, bigint.as_i64().is_none());
        operands.set(Operands::NOT_UINT64, bigint.as_u64().is_none());
        operands
    }

    #[inline]
    pub fn of(value: Value) -> Operands {
        match value.kind() {
            Some(Kind::BigInt) => Operands::BIGINT,
            Some(kind) if kind.is_string() => Operands::STRING,
            Some(_) => Operands::OBJECT,
            None if value.is_int() => Operands::INT32,
            None if value.is_number() => Operands::DOUBLE,
            None if value.as_boolean().is_some() => Operands::BOOLEAN,
            None => Operands::NULLISH,
        }
    }
}

impl std::fmt::Display for Operands {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let word = |(name, flag): (&str, Operands)| match flag {
            Operands::NOT_INT64 if self.are_bigints() => "not-int64".into(),
            Operands::NOT_UINT64 if self.are_bigints() => "not-uint64".into(),
            _ => name.to_lowercase(),
        };
        let names: Vec<_> = self.iter_names().map(word).collect();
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

bitflags::bitflags! {
    /// The feedback of an assignment to a captured variable.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Assignments: u8 {
        /// [`CapturedVariables`](crate::CapturedVariables) counts the variable as reassigned, and need not hear of it again.
        /// Unlike other feedback this is a fact, which no guard checks.
        const REASSIGNS = 1;
    }
}
