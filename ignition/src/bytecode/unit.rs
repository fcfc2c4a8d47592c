//! The generator's output: a function's bytecode, and what its operands refer to. None of it is on the heap.

use std::sync::Arc;

use upshift_frontend::{EvalContext, FunctionSummary, Name, Names, Source, Span, Text};

use super::{Bytecode, Reg};

/// A compiled function, script or piece of eval code.
///
/// The last two run as functions without parameters that return their completion value. A script or indirect eval
/// expects the global `this` in `r3`; a direct eval expects the context of its call site in `r1`.
pub struct Unit {
    pub code: Bytecode,
    /// Not counting a rest parameter. The parameters start at [`Reg::FIRST_PARAMETER`].
    pub parameter_count: u32,
    /// The register in which the entry sequence leaves an `arguments` object.
    pub arguments: Option<(Reg, ArgumentsKind)>,
    /// The register in which the entry sequence leaves an array of the arguments beyond the parameters.
    pub rest: Option<Reg>,
    pub constants: Box<[Constant]>,
    pub functions: Box<[InnerFunction]>,
    pub literals: Box<[ObjectLiteral]>,
    pub property_sites: Box<[PropertySite]>,
    pub global_sites: Box<[GlobalSite]>,
    /// For each call site, the source text that names its callee in an error. Empty where no text does.
    pub call_sites: Box<[Span]>,
    pub source: Source,
    pub names: Arc<Names>,
    /// How many bytecodes each of the optimizers removed.
    pub removed: [u32; crate::optimizer::PASSES.len()],
}

/// Neither kind aliases the parameters until `MapArguments` has been called on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentsKind {
    /// Its `callee` is the function.
    Sloppy,
    /// Its `callee` throws.
    Strict,
}

/// A string.
#[derive(Clone, Debug)]
pub enum Str {
    Name(Name),
    Static(&'static str),
    /// The first so many of these Latin-1 units. A large literal has many such strings, each of which would be a block to free.
    Short(u8, [u8; Str::MAX_SHORT]),
    Latin1(Box<[u8]>),
    Utf16(Box<[u16]>),
}

impl Str {
    /// As many as the other variants leave room for.
    const MAX_SHORT: usize = 22;

    fn latin1(units: &[u8]) -> Str {
        let mut short = [0; Str::MAX_SHORT];
        let Some(start) = short.get_mut(..units.len()) else { return Str::Latin1(units.into()) };
        start.copy_from_slice(units);
        Str::Short(units.len() as u8, short)
    }

    pub fn text<'a>(&'a self, names: &'a Names) -> Text<'a> {
        match self {
            Str::Name(name) => names.text(*name),
            Str::Static(ascii) => Text::Latin1(ascii.as_bytes()),
            Str::Short(length, units) => Text::Latin1(&units[..usize::from(*length)]),
            Str::Latin1(units) => Text::Latin1(units),
            Str::Utf16(units) => Text::Utf16(units),
        }
    }
}

impl From<Text<'_>> for Str {
    fn from(text: Text<'_>) -> Str {
        match text {
            Text::Latin1(units) => Str::latin1(units),
            Text::Utf16(units) => match units.iter().map(|&unit| u8::try_from(unit)).collect::<Result<Vec<_>, _>>() {
                Ok(narrow) => Str::latin1(&narrow),
                Err(_) => Str::Utf16(units.into()),
            },
        }
    }
}

#[derive(Clone, Debug)]
pub enum Constant {
    /// Like the next three, only as an element of an `Array`.
    Undefined,
    Null,
    Boolean(bool),
    Hole,
    Number(f64),
    String(Str),
    BigInt {
        digits: Box<str>,
        radix: u32,
    },
    /// An array of primitives.
    Array(Box<[Constant]>),
    /// The frozen strings object of a tagged template: each cooked string, if it is well-formed, and each raw one.
    Template(Box<[(Option<Str>, Str)]>),
    /// Whatever `CreateRegExp` needs to make objects for a literal.
    RegExp {
        pattern: Str,
        flags: Str,
    },
    /// The scopes around a direct eval, in an opaque value for `DirectEval`.
    EvalContext(EvalContext),
    /// The function that `%Name` stands for.
    Intrinsic(Name),
}

#[derive(Clone, Debug)]
pub struct InnerFunction {
    pub summary: FunctionSummary,
    /// The value of its `name` property, written or inferred. One that depends on a computed key is empty here.
    pub name: Str,
    pub name_hint: Option<upshift_vm::NameHint>,
}

#[derive(Clone, Debug)]
pub struct ObjectLiteral {
    /// Distinct, and no array indices.
    pub keys: Box<[Str]>,
    /// How many properties the bytecodes after the `CreateObject` go on to define.
    pub further_properties: u32,
}

#[derive(Clone, Debug)]
pub struct PropertySite {
    /// `None` for a keyed access, and for `ArrayNext`. Never an array index.
    pub name: Option<SiteName>,
    pub access: PropertyAccess,
}

#[derive(Clone, Debug)]
pub enum SiteName {
    String(Str),
    /// `Symbol.iterator`.
    Iterator,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PropertyAccess {
    Get,
    /// The receiver is not the object at which the search starts.
    GetSuper,
    Set {
        strict: bool,
    },
    /// CreateDataPropertyOrThrow.
    Define,
    Has,
    /// The key is a private symbol. Throws unless the object itself has it.
    GetPrivate,
    /// Likewise.
    SetPrivate,
    /// Throws if the object has it already.
    DefinePrivate,
    /// Throws for a primitive.
    HasPrivate,
    /// These two are of the whole object. Their name is empty.
    Spread,
    Enumerate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GlobalSite {
    pub name: Name,
    pub access: GlobalAccess,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GlobalAccess {
    Load,
    /// The operand of `typeof`.
    LoadOrUndefined,
    Store {
        strict: bool,
    },
}

/// What `Suspend` leaves in its `mode` register, as an int32.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum ResumeMode {
    Next,
    Return,
    Throw,
}

/// How a global is declared, in the array that `CheckGlobalDeclarations` and `DeclareGlobals` take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum DeclarationKind {
    Var,
    /// A `var` for a function in a block, which is dropped if it cannot be declared.
    HoistedVar,
    Function,
    Let,
    Const,
}
