//! The builtins of `wasm:js-string`. Each is a function of the engine, which a module imports like any other.

use crate::api::GcObject;
use crate::binary::Outline;
use crate::errors::{allocated, describe, trap};
use crate::store::Store;
use upshift_vm::{Args, Function, Gc, JsResult, JsString, Native, NativeFn, StringBuilder, Throw, Value, Vm};
use wasmparser::{CompositeInnerType, FieldType, RefType, StorageType, ValType};
use wasmtime::{ArrayRef, Rooted, Trap, Val};

#[derive(Clone, Copy)]
enum Type {
    Int,
    /// `externref`
    Any,
    /// `(ref extern)`
    Text,
    /// `(ref null (array (mut i16)))`
    Units,
}

pub struct Builtin {
    native: Native,
    params: &'static [Type],
    result: Type,
}

const fn builtin(name: &'static str, params: &'static [Type], result: Type, call: NativeFn) -> Builtin {
    Builtin { native: Native::new(name, params.len() as u8, call), params, result }
}

use Type::{Any, Int, Text, Units};

static BUILTINS: &[Builtin] = &[
    builtin("cast", &[Any], Text, |vm, args| Ok(string(vm, args.get(0))?.into())),
    builtin("test", &[Any], Int, |_, args| Ok(Value::int(args.get(0).is_string().into()))),
    builtin("fromCharCodeArray", &[Units, Int, Int], Text, from_char_code_array),
    builtin("intoCharCodeArray", &[Any, Units, Int], Int, into_char_code_array),
    builtin("fromCharCode", &[Int], Text, |vm, args| Ok(vm.char_string(unsigned(args.get(0)) as u16).into())),
    builtin("fromCodePoint", &[Int], Text, from_code_point),
    builtin("charCodeAt", &[Any, Int], Int, |vm, args| Ok(Value::int(unit_at(vm, args)?.into()))),
    builtin("codePointAt", &[Any, Int], Int, code_point_at),
    builtin("length", &[Any], Int, |vm, args| Ok(string(vm, args.get(0))?.len().into())),
    builtin("concat", &[Any, Any], Text, concat),
    builtin("substring", &[Any, Int, Int], Text, substring),
    builtin("equals", &[Any, Any], Int, equals),
    builtin("compare", &[Any, Any], Int, compare),
];

impl Builtin {
    pub fn find(name: &str) -> Option<&'static Builtin> {
        BUILTINS.iter().find(|builtin| builtin.native.name == name)
    }

    pub fn function(&'static self, vm: &Vm) -> Value {
        Function::native(vm, &self.native, &[]).into()
    }

    pub fn has_type(&self, outline: &Outline<'_>, index: u32) -> bool {
        let ty = outline.function_type(index);
        let agree = |own: &[Type], given: &[ValType]| {
            own.len() == given.len() && own.iter().zip(given).all(|(own, &given)| own.is(outline, given))
        };
        outline.types[index as usize].is_plain && agree(self.params, ty.params()) && agree(&[self.result], ty.results())
    }
}

impl Type {
    fn is(self, outline: &Outline<'_>, ty: ValType) -> bool {
        match self {
            Int => ty == ValType::I32,
            Any => ty == ValType::EXTERNREF,
            Text => ty == ValType::Ref(RefType::EXTERN),
            Units => {
                let nullable = ty.as_reference_type().filter(RefType::is_nullable);
                let Some(index) = nullable.and_then(|ty| ty.type_index()?.as_module_index()) else { return false };
                let definition = &outline.types[index as usize];
                let units = wasmparser::ArrayType(FieldType { element_type: StorageType::I16, mutable: true });
                definition.is_plain && definition.ty.composite_type.inner == CompositeInnerType::Array(units)
            }
        }
    }
}

fn fail(vm: &Vm, kind: Trap) -> Throw {
    trap(vm, describe(kind))
}

fn string(vm: &Vm, value: Value) -> JsResult<Gc<JsString>> {
    value.as_string().ok_or_else(|| fail(vm, Trap::CastFailure))
}

fn unsigned(value: Value) -> usize {
    value.as_int().unwrap_or_default() as u32 as usize
}

/// Gives `body` an array that has at least `end` elements.
fn with_array(
    vm: &Vm,
    value: Value,
    end: usize,
    body: impl FnOnce(&Store, Rooted<ArrayRef>) -> wasmtime::Result<()>,
) -> JsResult<()> {
    let object = value.as_instance::<GcObject>().ok_or_else(|| fail(vm, Trap::NullReference))?;
    let store = object.store.get();
    store.scope(|| {
        let array = allocated(vm, object.reference().unwrap_array(store.native()))?;
        if end > allocated(vm, array.len(store.native()))? as usize {
            return Err(fail(vm, Trap::ArrayOutOfBounds));
        }
        allocated(vm, body(&store, array))
    })
}

fn from_char_code_array(vm: &Vm, args: &Args<'_>) -> JsResult {
    let start = unsigned(args.get(1));
    let end = unsigned(args.get(2));
    let mut text = StringBuilder::new();
    with_array(vm, args.get(0), if start <= end { end } else { usize::MAX }, |store, array| {
        for index in start..end {
            text.push_unit(array.get(store.native(), index as u32)?.unwrap_i32() as u16);
        }
        Ok(())
    })?;
    Ok(text.finish(vm)?.into())
}

fn into_char_code_array(vm: &Vm, args: &Args<'_>) -> JsResult {
    let units = string(vm, args.get(0))?.to_utf16();
    let start = unsigned(args.get(2));
    with_array(vm, args.get(1), start + units.len(), |store, array| {
        let mut places = (start..).zip(&units);
        places.try_for_each(|(index, &unit)| array.set(store.native(), index as u32, Val::I32(unit.into())))
    })?;
    Ok(units.len().into())
}

fn from_code_point(vm: &Vm, args: &Args<'_>) -> JsResult {
    let code_point = unsigned(args.get(0)) as u32;
    if code_point > char::MAX as u32 {
        return Err(trap(vm, format_args!("Invalid code point {code_point}")));
    }
    let mut text = StringBuilder::new();
    text.push_code_point(code_point);
    Ok(text.finish(vm)?.into())
}

fn unit_at(vm: &Vm, args: &Args<'_>) -> JsResult<u16> {
    string(vm, args.get(0))?.char_at(vm, unsigned(args.get(1))).ok_or_else(|| trap(vm, "string offset out of bounds"))
}

fn code_point_at(vm: &Vm, args: &Args<'_>) -> JsResult {
    let first = unit_at(vm, args)?;
    let second = string(vm, args.get(0))?.char_at(vm, unsigned(args.get(1)) + 1);
    let decoded = char::decode_utf16([first].into_iter().chain(second)).next().and_then(Result::ok);
    Ok(decoded.map_or(first.into(), u32::from).into())
}

fn concat(vm: &Vm, args: &Args<'_>) -> JsResult {
    Ok(string(vm, args.get(0))?.concat(vm, string(vm, args.get(1))?)?.into())
}

fn substring(vm: &Vm, args: &Args<'_>) -> JsResult {
    let whole = string(vm, args.get(0))?;
    let end = unsigned(args.get(2)).min(whole.len());
    Ok(whole.substring(vm, unsigned(args.get(1)).min(end)..end).into())
}

fn equals(vm: &Vm, args: &Args<'_>) -> JsResult {
    let operand = |value: Value| (!value.is_null()).then(|| string(vm, value)).transpose();
    let are_equal = match (operand(args.get(0))?, operand(args.get(1))?) {
        (Some(left), Some(right)) => left.equals(vm, right),
        (left, right) => left.is_none() && right.is_none(),
    };
    Ok(Value::int(are_equal.into()))
}

fn compare(vm: &Vm, args: &Args<'_>) -> JsResult {
    Ok(Value::int(string(vm, args.get(0))?.compare(vm, string(vm, args.get(1))?) as i32))
}
