//! 6.1.7.4 Well-Known Intrinsic Objects

macro_rules! intrinsics {
    ($($name:ident)*) => {
        /// A builtin object that has one identity in each realm. The library has a row that makes each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Intrinsic {
            $($name,)*
        }

        impl Intrinsic {
            pub(super) const COUNT: usize = [$(Intrinsic::$name),*].len();
        }
    };
}

intrinsics! {
    Global Eval ParseFloat ParseInt ThrowTypeError
    Object ObjectPrototype Function FunctionPrototype Boolean BooleanPrototype Symbol SymbolPrototype
    Error ErrorPrototype AggregateError AggregateErrorPrototype EvalError EvalErrorPrototype
    RangeError RangeErrorPrototype ReferenceError ReferenceErrorPrototype SuppressedError SuppressedErrorPrototype
    SyntaxError SyntaxErrorPrototype TypeError TypeErrorPrototype UriError UriErrorPrototype
    Number NumberPrototype BigInt BigIntPrototype Math Date DatePrototype
    String StringPrototype StringIteratorPrototype RegExp RegExpPrototype RegExpStringIteratorPrototype
    Array ArrayPrototype ArrayIteratorPrototype ArrayValues
    TypedArray TypedArrayPrototype Int8Array Int8ArrayPrototype Uint8Array Uint8ArrayPrototype
    Uint8ClampedArray Uint8ClampedArrayPrototype Int16Array Int16ArrayPrototype Uint16Array Uint16ArrayPrototype
    Int32Array Int32ArrayPrototype Uint32Array Uint32ArrayPrototype Float16Array Float16ArrayPrototype
    Float32Array Float32ArrayPrototype Float64Array Float64ArrayPrototype
    BigInt64Array BigInt64ArrayPrototype BigUint64Array BigUint64ArrayPrototype
    Map MapPrototype MapIteratorPrototype Set SetPrototype SetIteratorPrototype
    WeakMap WeakMapPrototype WeakSet WeakSetPrototype WeakRef WeakRefPrototype
    FinalizationRegistry FinalizationRegistryPrototype
    ArrayBuffer ArrayBufferPrototype SharedArrayBuffer SharedArrayBufferPrototype DataView DataViewPrototype
    Atomics Json
    Iterator IteratorPrototype IteratorHelperPrototype WrapForValidIteratorPrototype
    AsyncIteratorPrototype AsyncFromSyncIteratorPrototype
    DisposableStack DisposableStackPrototype AsyncDisposableStack AsyncDisposableStackPrototype
    Promise PromisePrototype
    GeneratorFunction GeneratorFunctionPrototype GeneratorPrototype
    AsyncGeneratorFunction AsyncGeneratorFunctionPrototype AsyncGeneratorPrototype
    AsyncFunction AsyncFunctionPrototype
    Reflect Proxy

    // Those of the extensions.
    Temporal TemporalNow TemporalDuration TemporalDurationPrototype TemporalInstant TemporalInstantPrototype
    TemporalPlainDate TemporalPlainDatePrototype TemporalPlainDateTime TemporalPlainDateTimePrototype
    TemporalPlainMonthDay TemporalPlainMonthDayPrototype TemporalPlainTime TemporalPlainTimePrototype
    TemporalPlainYearMonth TemporalPlainYearMonthPrototype TemporalZonedDateTime TemporalZonedDateTimePrototype
    Intl IntlCollator IntlCollatorPrototype IntlDateTimeFormat IntlDateTimeFormatPrototype IntlDisplayNames
    IntlDisplayNamesPrototype IntlDurationFormat IntlDurationFormatPrototype IntlListFormat IntlListFormatPrototype
    IntlLocale IntlLocalePrototype IntlNumberFormat IntlNumberFormatPrototype IntlPluralRules IntlPluralRulesPrototype
    IntlRelativeTimeFormat IntlRelativeTimeFormatPrototype IntlSegmenter IntlSegmenterPrototype IntlSegmentsPrototype
    IntlSegmentIteratorPrototype
    WebAssembly WasmModule WasmModulePrototype WasmInstance WasmInstancePrototype WasmMemory
    WasmMemoryPrototype WasmTable WasmTablePrototype WasmGlobal WasmGlobalPrototype WasmTag WasmTagPrototype
    WasmException WasmExceptionPrototype WasmCompileError WasmCompileErrorPrototype WasmLinkError
    WasmLinkErrorPrototype WasmRuntimeError WasmRuntimeErrorPrototype
}
