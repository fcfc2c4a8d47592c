//! The values of a unit's constants.

use std::cell::Cell;

use upshift_frontend::EvalContext;
use upshift_vm::{
    Attributes, BigInt, Gc, Integrity, JsArray, JsResult, List, Name, Record, Space, Text, Value, ValueArray, Vm,
    trace_fields,
};

use crate::bytecode::{Constant, Str, Unit};

/// What a [`Constant::EvalContext`] is in the heap.
pub(super) struct EvalScope(pub EvalContext, pub EvalScopeId);
trace_fields!(EvalScope {} untraced { 0, 1 });

/// No two scopes of an engine have the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct EvalScopeId(u64);

#[derive(Default)]
struct EvalScopes(Cell<u64>);
trace_fields!(EvalScopes {} untraced { 0 });

/// An old array of them. An array constant is a `JsArray`; a regular expression, a `ValueArray` of pattern and flags.
pub(crate) fn link_constants(vm: &Vm, unit: &Unit) -> JsResult<Gc<ValueArray>> {
    if unit.constants.is_empty() {
        return Ok(vm.empty_array());
    }
    let values = link_all(vm, unit, &unit.constants)?;
    Ok(ValueArray::new_in(vm, Space::Old, &values, values.len(), Value::HOLE))
}

fn link_all(vm: &Vm, unit: &Unit, constants: &[Constant]) -> JsResult<List> {
    let mut values = List::with_capacity(vm, constants.len());
    for constant in constants {
        values.push(vm, link(vm, unit, constant)?);
    }
    Ok(values)
}

fn link(vm: &Vm, unit: &Unit, constant: &Constant) -> JsResult {
    let string = |string: &Str| Value::from(vm.intern_text(string.text(&unit.names)));
    Ok(match constant {
        Constant::Undefined => Value::UNDEFINED,
        Constant::Null => Value::NULL,
        Constant::Boolean(value) => Value::boolean(*value),
        Constant::Hole => Value::HOLE,
        Constant::Number(value) => Value::number(*value),
        Constant::String(text) => string(text),
        Constant::BigInt { digits, radix } => big_int(vm, digits, *radix)?,
        Constant::Array(elements) => JsArray::from_values(vm, &link_all(vm, unit, elements)?).into(),
        Constant::Template(strings) => {
            let cooked = strings.iter().map(|(cooked, _)| cooked.as_ref().map_or(Value::UNDEFINED, string));
            template_object(vm, &List::collect(vm, cooked), &List::collect(vm, strings.iter().map(|s| string(&s.1))))?
        }
        Constant::RegExp { pattern, flags } => ValueArray::from_slice(vm, &[string(pattern), string(flags)]).into(),
        Constant::EvalContext(context) => {
            let count = &vm.state::<EvalScopes>().0;
            Record::new(vm, EvalScope(context.clone(), EvalScopeId(count.replace(count.get() + 1)))).into()
        }
        Constant::Intrinsic(name) => {
            let name = unit.names.text(*name).to_string();
            let value = vm.realm().named_intrinsic(vm, &name);
            value.ok_or_else(|| vm.syntax_error(format_args!("%{name} is not defined")))?
        }
    })
}

fn big_int(vm: &Vm, digits: &str, radix: u32) -> JsResult {
    let prefix = match radix {
        2 => "0b",
        8 => "0o",
        16 => "0x",
        _ => "",
    };
    let value = BigInt::parse(vm, Text::Latin1(format!("{prefix}{digits}").as_bytes()))?;
    Ok(value.expect("the lexer has checked the digits").into())
}

/// 13.2.8.4 GetTemplateObject
fn template_object(vm: &Vm, cooked: &[Value], raw: &[Value]) -> JsResult {
    let template = JsArray::from_values(vm, cooked).object();
    let raw = JsArray::from_values(vm, raw).object();
    raw.set_integrity(vm, Integrity::Frozen)?;
    template.put(vm, vm.name(Name::raw), raw, Attributes::FROZEN);
    template.set_integrity(vm, Integrity::Frozen)?;
    Ok(template.into())
}
