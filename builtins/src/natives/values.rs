//! The natives that tell how a value is held.

use upshift_vm::{Args, ElementsKind, JsResult, Value, Vm};

/// Any object but an array holds its elements as an array of any values with holes does.
pub fn has_elements(args: &Args, test: fn(ElementsKind) -> bool) -> JsResult {
    let Some(object) = args.get(0).as_object() else { return Ok(false.into()) };
    let plain = match object.dense_elements() {
        Some(_) => ElementsKind::VALUES | ElementsKind::HOLEY,
        None => ElementsKind::VALUES | ElementsKind::HOLEY | ElementsKind::INDIRECT,
    };
    Ok(test(object.as_array().map_or(plain, |array| array.elements_kind())).into())
}

pub fn is_sparse(kind: ElementsKind) -> bool {
    kind.contains(ElementsKind::INDIRECT | ElementsKind::HOLEY)
}

pub fn holds_any(kind: ElementsKind) -> bool {
    kind.contains(ElementsKind::ANY) && !is_sparse(kind)
}

pub fn holds_doubles(kind: ElementsKind) -> bool {
    !kind.contains(ElementsKind::ANY) && kind.is_double()
}

pub fn holds_integers(kind: ElementsKind) -> bool {
    !kind.contains(ElementsKind::ANY) && !kind.is_double()
}

pub fn is_holey(kind: ElementsKind) -> bool {
    kind.contains(ElementsKind::HOLEY) && !is_sparse(kind)
}

pub fn is_packed(kind: ElementsKind) -> bool {
    !kind.contains(ElementsKind::HOLEY)
}

pub fn flatten_string(vm: &Vm, args: &Args) -> JsResult {
    let string = args.get(0).as_string().ok_or_else(|| vm.type_error("%FlattenString needs a string"))?;
    string.text(vm);
    Ok(Value::from(string))
}
