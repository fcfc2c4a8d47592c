//! 20.2.3.2 Function.prototype.bind ( thisArg, ...args )

use upshift_vm::{Args, Attributes, CommonShape, Function, JsResult, Kind, Layout, Name, Shape, Vm};

pub(super) fn bind(vm: &Vm, args: &Args<'_>) -> JsResult {
    let function = args.this.as_function().ok_or_else(|| vm.type_error("Bind must be called on a function"))?;
    if function.data().binds_bare(vm, function.object().shape(vm)) {
        return Ok(Function::bind(vm, function, vm.common_shape(CommonShape::Function), args.values).into());
    }
    let target = function.object();
    let length_key = vm.name(Name::length);
    let name_key = vm.name(Name::name);
    let shape = Shape::root(vm, target.get_prototype(vm)?, Layout::of(Kind::Function));
    let length = match target.has_own_property(vm, length_key)?.then(|| target.get(vm, length_key)).transpose()? {
        Some(length) if length.is_number() => (length.to_integer(vm)? - args.rest(1).len() as f64).max(0.0),
        _ => 0.0,
    };
    let name = vm.literal("bound ").concat(vm, target.get(vm, name_key)?.as_string().unwrap_or(vm.empty_string()))?;
    let function = Function::bind(vm, function, shape, args.values).object();
    function.put(vm, length_key, length, Attributes::CONFIGURABLE);
    function.put(vm, name_key, name, Attributes::CONFIGURABLE);
    Ok(function.into())
}
