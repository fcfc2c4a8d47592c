//! What a cell is. The order matters: strings, objects, typed arrays, all views and callables are each one range.

use upshift_gc::Header;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
pub enum Kind {
    // Kinds that programs never see.
    ValueArray = 1,
    /// A `ValueArray` that holds the elements of a sealed array, or of a literal that shares them no further.
    SealedElements,
    /// Likewise for a literal whose new arrays share them.
    SharedElements,
    Queue,
    Bytes,
    Table,
    Accessor,
    Shape,
    PropertyCell,
    FunctionData,
    Code,
    Realm,
    Record,
    Job,

    Latin1String,
    Utf16String,
    SliceString,
    RopeString,
    Symbol,
    BigInt,

    // Objects whose words after the header are values, but for the last of an array or a promise.
    Object,
    Arguments,
    Error,
    Array,
    Promise,

    // Objects that are an `Instance`.
    Instance,
    /// A synchronous one.
    Generator,
    Date,
    Map,
    Set,
    MapIterator,
    SetIterator,
    StringIterator,
    ArrayIterator,
    Proxy,
    DataView,
    Int8Array,
    Uint8Array,
    Uint8ClampedArray,
    Int16Array,
    Uint16Array,
    Int32Array,
    Uint32Array,
    Float32Array,
    Float64Array,
    Float16Array,
    BigInt64Array,
    BigUint64Array,

    // Objects that are a `Function`.
    Function,
    CallableProxy,
}

impl Kind {
    pub const FIRST_STRING: Kind = Kind::Latin1String;
    pub const LAST_STRING: Kind = Kind::RopeString;
    pub const FIRST_OBJECT: Kind = Kind::Object;
    pub const FIRST_CALLABLE: Kind = Kind::Function;

    #[inline(always)]
    pub fn of(header: &Header) -> Kind {
        // SAFETY: every cell is allocated with a `Kind`.
        unsafe { std::mem::transmute::<u8, Kind>(header.kind.get()) }
    }

    #[inline(always)]
    pub fn is_string(self) -> bool {
        (Kind::FIRST_STRING..=Kind::LAST_STRING).contains(&self)
    }

    #[inline(always)]
    pub fn is_instance(self) -> bool {
        (Kind::Instance..Kind::FIRST_CALLABLE).contains(&self)
    }

    #[inline(always)]
    pub fn is_typed_array(self) -> bool {
        (Kind::Int8Array..=Kind::BigUint64Array).contains(&self)
    }

    #[inline(always)]
    pub fn is_proxy(self) -> bool {
        matches!(self, Kind::Proxy | Kind::CallableProxy)
    }
}
