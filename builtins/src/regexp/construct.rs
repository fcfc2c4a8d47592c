//! Making RegExp objects.

use super::pattern::{Pattern, PatternCache, parse_flags};
use super::{RegExp, RegExpObject, incompatible_this, pattern_of, this_regexp};
use upshift_regexp::Flags;
use upshift_vm::{
    Args, Attributes, CommonShape, Field, Gc, Instance, Intrinsic, JsResult, Name, Record, Value, ValueArray, Vm,
};

/// 7.2.6 IsRegExp
#[inline]
pub(crate) fn is_regexp(vm: &Vm, value: Value) -> JsResult<bool> {
    let Some(object) = value.as_object() else { return Ok(false) };
    let matcher = object.get(vm, vm.name(Name::SymbolMatch))?;
    Ok(matcher.defined().map_or_else(|| object.instance::<RegExp>().is_some(), Value::to_boolean))
}

/// An object such as a literal makes.
#[inline]
pub(super) fn instantiate(vm: &Vm, pattern: Gc<Record<Pattern>>) -> RegExpObject {
    let slots = RegExp { pattern: Field::new(pattern.into()), realm: Field::new(Some(vm.realm())) };
    Instance::with_fields(vm, vm.common_shape(CommonShape::RegExp), slots, &[Value::int(0)])
}

/// 22.2.3.1 RegExpCreate, for a literal. The shared pattern takes the place of its source.
pub fn create(vm: &Vm, literal: Gc<ValueArray>) -> JsResult {
    if let Some(source) = literal.get(0).as_string() {
        literal.set(0, PatternCache::get(vm, source, parse_flags(vm, literal.get(1).to_js_string(vm)?)?).into());
    }
    Ok(instantiate(vm, literal.get(0).cast().expect("it is one or the other")).into())
}

/// 22.2.3.1 RegExpCreate
pub(crate) fn create_from(vm: &Vm, source: Value, flags: Value) -> JsResult {
    Ok(instantiate(vm, compile_pattern(vm, source, flags, Flags::default())?).into())
}

/// The conversions and the parsing of 22.2.3.3 RegExpInitialize. `default` stands in for undefined flags.
fn compile_pattern(vm: &Vm, source: Value, flags: Value, default: Flags) -> JsResult<Gc<Record<Pattern>>> {
    let source = source.defined().map_or(Ok(vm.empty_string()), |source| source.to_js_string(vm))?;
    let flags = flags.defined().map_or(Ok(default), |flags| parse_flags(vm, flags.to_js_string(vm)?))?;
    let pattern = PatternCache::get(vm, source, flags);
    pattern.parsed(vm)?;
    Ok(pattern)
}

/// 22.2.4.1 RegExp ( pattern, flags )
pub(super) fn regexp(vm: &Vm, args: &Args<'_>) -> JsResult {
    let original = args.get(0);
    let mut flags = args.get(1);
    let callee = Value::from(args.callee);
    let acts_as_regexp = is_regexp(vm, original)?;
    if args.new_target.is_undefined()
        && acts_as_regexp
        && flags.is_undefined()
        && original.get(vm, vm.name(Name::constructor))? == callee
    {
        return Ok(original);
    }
    let mut source = original;
    let mut default_flags = Flags::default();
    if let Some(original) = original.as_instance::<RegExp>() {
        source = pattern_of(original).source.into();
        default_flags = pattern_of(original).flags;
    } else if acts_as_regexp {
        source = original.get(vm, vm.name(Name::source))?;
        flags = flags.defined().map_or_else(|| original.get(vm, vm.name(Name::flags)), Ok)?;
    }
    if args.new_target.is_undefined() || args.new_target == callee {
        return Ok(instantiate(vm, compile_pattern(vm, source, flags, default_flags)?).into());
    }
    let prototype = vm.prototype_from_constructor(args.new_target, Intrinsic::RegExpPrototype)?;
    let pattern = Field::new(compile_pattern(vm, source, flags, default_flags)?.into());
    let regexp = Instance::new(vm, prototype, RegExp { pattern, realm: Field::default() });
    regexp.object().put(vm, vm.name(Name::lastIndex), 0, Attributes::WRITABLE);
    Ok(regexp.into())
}

/// B.2.4.1 RegExp.prototype.compile ( pattern, flags )
pub(super) fn compile(vm: &Vm, args: &Args<'_>) -> JsResult {
    let regexp = this_regexp(vm, args)?;
    if regexp.realm.get() != Some(vm.realm()) {
        return Err(incompatible_this(vm, args));
    }
    let pattern = match args.get(0).as_instance::<RegExp>() {
        Some(original) if args.get(1).is_undefined() => pattern_of(original),
        Some(_) => return Err(vm.type_error("Cannot supply flags when constructing one RegExp from another")),
        None => compile_pattern(vm, args.get(0), args.get(1), Flags::default())?,
    };
    regexp.pattern.set(&*regexp, pattern.into());
    regexp.object().set(vm, vm.name(Name::lastIndex), Value::int(0))?;
    Ok(args.this)
}
