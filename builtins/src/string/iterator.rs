//! 22.1.5 String Iterator Objects

use super::this_string;
use upshift_vm::{Args, JsResult, StringIterator, Vm};

/// 22.1.3.36 String.prototype \[ %Symbol.iterator% ] ( )
pub(super) fn create(vm: &Vm, args: &Args<'_>) -> JsResult {
    Ok(StringIterator::create(vm, this_string(vm, args)?))
}

/// 22.1.5.1.1 %StringIteratorPrototype%.next ( )
pub(super) fn next(vm: &Vm, args: &Args<'_>) -> JsResult {
    match StringIterator::step(vm, args.this) {
        Some(step) => Ok(vm.step_result(step)),
        None => Err(vm.type_error(format_args!("next method called on incompatible receiver {:?}", args.this))),
    }
}
