//! 22.1.5 String Iterator Objects

use super::{TextOps, this_string};
use std::cell::Cell;
use upshift_vm::{
    Args, Field, Gc, Instance, Intrinsic, JsResult, JsString, Known, Text, Value, Vm, leaf, trace_fields,
};

struct StringIterator {
    string: Field<Gc<JsString>>,
    position: Cell<usize>,
}
trace_fields!(StringIterator { string } untraced { position });

/// 22.1.3.36 String.prototype \[ %Symbol.iterator% ] ( )
pub(super) fn create(vm: &Vm, args: &Args<'_>) -> JsResult {
    let iterator = StringIterator { string: Field::new(this_string(vm, args)?), position: Cell::new(0) };
    Ok(Instance::new(vm, vm.intrinsic(Intrinsic::StringIteratorPrototype), iterator).into())
}

/// 22.1.5.1.1 %StringIteratorPrototype%.next ( )
pub(super) fn next(vm: &Vm, args: &Args<'_>) -> JsResult {
    let Some(iterator) = args.this.as_instance::<StringIterator>() else {
        return Err(vm.type_error(format_args!("next method called on incompatible receiver {:?}", args.this)));
    };
    Ok(vm.step_result(step(vm, iterator)))
}

pub(super) const NEXT: Known =
    leaf!(STRING, mut |vm, this, _, _| Some(step(vm, this.as_instance()?))).as_iterator_next();

#[inline]
fn step(vm: &Vm, iterator: Gc<Instance<StringIterator>>) -> Value {
    let text = iterator.string.get().text(vm);
    let start = iterator.position.get();
    if let Text::Latin1(units) = text
        && let Some(&unit) = units.get(start)
    {
        iterator.position.set(start + 1);
        return vm.char_string(unit.into()).into();
    }
    let Some((_, length)) = text.code_point_at(start) else { return Value::HOLE };
    iterator.position.set(start + length);
    JsString::new(vm, text.slice(start..start + length)).into()
}
