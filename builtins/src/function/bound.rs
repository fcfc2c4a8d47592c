//! 10.4.1 Bound Function Exotic Objects

use super::with_arguments;
use upshift_vm::{
    Args, Attributes, CommonShape, Function, JsResult, Kind, Known, Layout, Name, Native, Shape, Space, Value,
    ValueArray, Vm,
};

static BOUND: Native = Native::new("", 0, call_bound).known(Known::BoundFunction);
static BOUND_CONSTRUCTOR: Native = Native::constructor("", 0, call_bound).known(Known::BoundFunction);

/// 10.4.1.1 \[\[Call]] and 10.4.1.2 \[\[Construct]]
fn call_bound(vm: &Vm, args: &Args<'_>) -> JsResult {
    let &[target, this, ref bound @ ..] = args.captures().values() else { unreachable!("`bind` made the captures") };
    let forward = |arguments: &[Value]| match args.new_target {
        Value::UNDEFINED => vm.call(target, this, arguments),
        new_target if new_target == args.callee.into() => Ok(vm.construct(target, arguments, target)?.into()),
        new_target => Ok(vm.construct(target, arguments, new_target)?.into()),
    };
    if bound.is_empty() {
        return forward(args.values);
    }
    let argument = |index| Ok(bound.get(index).copied().unwrap_or_else(|| args.values[index - bound.len()]));
    with_arguments(vm, bound.len() + args.values.len(), argument, forward)
}

/// 20.2.3.2 Function.prototype.bind ( thisArg, ...args )
pub(super) fn bind(vm: &Vm, args: &Args<'_>) -> JsResult {
    let target = args.this.as_function().ok_or_else(|| vm.type_error("Bind must be called on a function"))?;
    let arguments = args.rest(1);
    let captures = ValueArray::new_in(vm, Space::Young, &[args.this, args.get(0)], 2 + arguments.len(), Value::HOLE);
    arguments.iter().enumerate().for_each(|(index, &argument)| captures.set(2 + index, argument));
    let native = if args.this.is_constructor() { &BOUND_CONSTRUCTOR } else { &BOUND };

    // A bare target's `length` and `name` are in its data, from which the result's can be made when they are needed.
    let bare = vm.common_shape(CommonShape::Function);
    if target.object().shape_id() == bare.id && target.bound_captures().is_none() {
        return Ok(Function::with_shape(vm, bare, native, captures.into()).into());
    }

    let target = target.object();
    let length_key = vm.name(Name::length);
    let name_key = vm.name(Name::name);
    let shape = Shape::root(vm, target.get_prototype(vm)?, Layout::of(Kind::Function));
    let length = match target.has_own_property(vm, length_key)?.then(|| target.get(vm, length_key)).transpose()? {
        Some(length) if length.is_number() => (length.to_integer(vm)? - arguments.len() as f64).max(0.0),
        _ => 0.0,
    };
    let name = vm.literal("bound ").concat(vm, target.get(vm, name_key)?.as_string().unwrap_or(vm.empty_string()))?;
    let function = Function::with_shape(vm, shape, native, captures.into()).object();
    function.put(vm, length_key, length, Attributes::CONFIGURABLE);
    function.put(vm, name_key, name, Attributes::CONFIGURABLE);
    Ok(function.into())
}
