//! 20.4 Symbol Objects

use std::cell::OnceCell;
use upshift_vm::{
    Args, Attributes, Base, Field, Gc, Intrinsic, IntrinsicSpec, JsResult, Member, MemberValue, Name, Native, Object,
    PropertyKey, Symbol, Value, Vm, trace_fields,
};

macro_rules! well_known {
    ($name:literal, $symbol:ident) => {
        Member::new($name, MemberValue::Computed(|vm| vm.name(Name::$symbol).word())).attributes(Attributes::FROZEN)
    };
}

pub static INTRINSICS: &[IntrinsicSpec] = &[
    IntrinsicSpec {
        id: Intrinsic::Symbol,
        base: Base::Function(Native::constructor("Symbol", 0, symbol), Intrinsic::FunctionPrototype),
        members: &[
            Member::prototype(Intrinsic::SymbolPrototype),
            well_known!("asyncDispose", SymbolAsyncDispose),
            well_known!("asyncIterator", SymbolAsyncIterator),
            well_known!("dispose", SymbolDispose),
            Member::method("for", 1, symbol_for),
            well_known!("hasInstance", SymbolHasInstance),
            well_known!("isConcatSpreadable", SymbolIsConcatSpreadable),
            well_known!("iterator", SymbolIterator),
            Member::method("keyFor", 1, key_for),
            well_known!("match", SymbolMatch),
            well_known!("matchAll", SymbolMatchAll),
            well_known!("replace", SymbolReplace),
            well_known!("search", SymbolSearch),
            well_known!("species", SymbolSpecies),
            well_known!("split", SymbolSplit),
            well_known!("toPrimitive", SymbolToPrimitive),
            well_known!("toStringTag", SymbolToStringTag),
            well_known!("unscopables", SymbolUnscopables),
        ],
    },
    IntrinsicSpec {
        id: Intrinsic::SymbolPrototype,
        base: Base::Object(Some(Intrinsic::ObjectPrototype)),
        members: &[
            Member::intrinsic("constructor", Intrinsic::Symbol),
            Member::getter("get description", description),
            Member::method("toString", 0, to_string),
            Member::method("valueOf", 0, value_of),
            Member::method("[Symbol.toPrimitive]", 1, value_of)
                .symbol(Name::SymbolToPrimitive)
                .attributes(Attributes::CONFIGURABLE),
            Member::string_tag("Symbol"),
        ],
    },
];

/// 20.4.1.1 Symbol ( \[ description ] )
fn symbol(vm: &Vm, args: &Args<'_>) -> JsResult {
    if !args.new_target.is_undefined() {
        return Err(vm.type_error("Symbol is not a constructor"));
    }
    Ok(Symbol::new(vm, args.get(0).defined().map(|description| description.to_js_string(vm)).transpose()?).into())
}

/// The GlobalSymbolRegistry, which all realms share: a dictionary from keys to symbols.
#[derive(Default)]
struct Registry(OnceCell<Field<Gc<Object>>>);
trace_fields!(Registry { 0 });

/// 20.4.2.2 Symbol.for ( key )
fn symbol_for(vm: &Vm, args: &Args<'_>) -> JsResult {
    let description = args.get(0).to_js_string(vm)?;
    let key = PropertyKey::from_string(vm, description);
    let registry = vm.state::<Registry>().0.get_or_init(|| Field::new(Object::with_prototype(vm, None))).get();
    Ok(registry.get(vm, key)?.defined().unwrap_or_else(|| {
        let symbol = Symbol::new(vm, Some(description));
        symbol.is_registered.set(true);
        registry.expect_computed_key(vm, key);
        registry.put(vm, key, symbol, Attributes::DEFAULT);
        symbol.into()
    }))
}

fn expect_symbol(vm: &Vm, value: Value) -> JsResult<Gc<Symbol>> {
    value.as_symbol().ok_or_else(|| vm.type_error(format_args!("{value:?} is not a symbol")))
}

/// 20.4.2.6 Symbol.keyFor ( sym )
fn key_for(vm: &Vm, args: &Args<'_>) -> JsResult {
    let symbol = expect_symbol(vm, args.get(0))?;
    Ok(symbol.description().filter(|_| symbol.is_registered.get()).map_or(Value::UNDEFINED, Value::from))
}

/// 20.4.3.2 get Symbol.prototype.description
fn description(vm: &Vm, args: &Args<'_>) -> JsResult {
    Ok(expect_symbol(vm, args.this.unwrapped())?.description().map_or(Value::UNDEFINED, Value::from))
}

/// 20.4.3.3 Symbol.prototype.toString ( )
fn to_string(vm: &Vm, args: &Args<'_>) -> JsResult {
    descriptive_string(vm, expect_symbol(vm, args.this.unwrapped())?)
}

/// 20.4.3.3.1 SymbolDescriptiveString
pub(crate) fn descriptive_string(vm: &Vm, symbol: Gc<Symbol>) -> JsResult {
    let description = symbol.description().unwrap_or(vm.empty_string());
    Ok(vm.intern("Symbol(").concat(vm, description)?.concat(vm, vm.char_string(b')'.into()))?.into())
}

/// 20.4.3.4 Symbol.prototype.valueOf ( )
fn value_of(vm: &Vm, args: &Args<'_>) -> JsResult {
    Ok(expect_symbol(vm, args.this.unwrapped())?.into())
}
