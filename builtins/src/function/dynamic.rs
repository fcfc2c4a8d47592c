//! Functions that are made from strings.

use upshift_ignition::compile;
use upshift_vm::{Args, FunctionKind, Intrinsic, JsResult, JsString, StringBuilder, Vm};

/// 20.2.1.1.1 CreateDynamicFunction, for `Function` and the constructors of the three resumable kinds.
pub(crate) fn create_dynamic_function(vm: &Vm, args: &Args<'_>, kind: FunctionKind) -> JsResult {
    let (body, parameters) = args.values.split_last().unzip();
    let mut list = StringBuilder::new();
    for (index, parameter) in parameters.unwrap_or_default().iter().enumerate() {
        list.push_str(if index == 0 { "" } else { "," });
        list.push(vm, parameter.to_js_string(vm)?);
    }
    let body = body.map_or(Ok(vm.empty_string()), |body| body.to_js_string(vm))?;
    // The function's source, with the few words around these two, has to be a string for `toString`.
    if list.len() + body.len() + "async function* anonymous(\n) {\n\n}".len() > JsString::MAX_LENGTH {
        return Err(vm.string_too_long());
    }
    list.check(vm)?;
    let function = compile::dynamic_function(vm, list.text(), body, kind)?;
    let default = match kind {
        FunctionKind::Generator => Intrinsic::GeneratorFunctionPrototype,
        FunctionKind::Async => Intrinsic::AsyncFunctionPrototype,
        FunctionKind::AsyncGenerator => Intrinsic::AsyncGeneratorFunctionPrototype,
        _ => Intrinsic::FunctionPrototype,
    };
    function.object().ordinary_set_prototype(vm, Some(vm.prototype_from_constructor(args.new_target, default)?));
    Ok(function.into())
}
