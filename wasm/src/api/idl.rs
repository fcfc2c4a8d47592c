//! Web IDL's properties and conversions.

use upshift_vm::typed_array::DataView;
use upshift_vm::{Attributes, BigInt, Gc, JsResult, List, Member, NativeFn, Object, Value, Vm};
use wasmtime::{Val, ValType};

pub const ATTRIBUTE: Attributes = Attributes::ACCESSOR.union(Attributes::CONFIGURABLE).union(Attributes::ENUMERABLE);

pub const fn operation(name: &'static str, length: u8, call: NativeFn) -> Member {
    Member::method(name, length, call).attributes(Attributes::DEFAULT)
}

pub const fn attribute(name: &'static str, get: NativeFn) -> Member {
    Member::getter(name, get).attributes(ATTRIBUTE)
}

pub struct Dictionary(Option<Gc<Object>>);

impl Dictionary {
    pub fn new(vm: &Vm, value: Value) -> JsResult<Dictionary> {
        if !value.is_object() && !value.is_nullish() {
            return Err(vm.type_error(format_args!("WebAssembly: {value:?} is not an object")));
        }
        Ok(Dictionary(value.as_object()))
    }

    pub fn get(&self, vm: &Vm, name: &str) -> JsResult<Option<Value>> {
        Ok(self.0.map(|object| object.get(vm, vm.key(name))).transpose()?.and_then(Value::defined))
    }

    pub fn required(&self, vm: &Vm, name: &str) -> JsResult {
        self.get(vm, name)?.ok_or_else(|| vm.type_error(format_args!("WebAssembly: Property '{name}' is required")))
    }

    pub fn flag(&self, vm: &Vm, name: &str) -> JsResult<bool> {
        Ok(self.get(vm, name)?.is_some_and(Value::to_boolean))
    }

    /// The members `address`, `initial` and `maximum`.
    pub fn limits(&self, vm: &Vm) -> JsResult<Limits> {
        let address = match self.get(vm, "address")?.map(|name| text(vm, name)).transpose()?.as_deref() {
            None | Some("i32") => Address::I32,
            Some("i64") => Address::I64,
            Some(name) => return Err(vm.type_error(format_args!("WebAssembly: Unknown address type '{name}'"))),
        };
        let initial = address.read(vm, self.required(vm, "initial")?)?;
        let maximum = self.get(vm, "maximum")?.map(|maximum| address.read(vm, maximum)).transpose()?;
        if maximum.is_some_and(|maximum| maximum < initial) {
            return Err(vm.range_error("WebAssembly: Property 'maximum' is below 'initial'"));
        }
        Ok(Limits { address, initial, maximum })
    }
}

pub struct Limits {
    pub address: Address,
    pub initial: u64,
    pub maximum: Option<u64>,
}

/// AddressType
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Address {
    I32,
    I64,
}

impl Address {
    pub fn of(is_64: bool) -> Address {
        if is_64 { Address::I64 } else { Address::I32 }
    }

    /// AddressValueToU64
    pub fn read(self, vm: &Vm, value: Value) -> JsResult<u64> {
        let address = match self {
            Address::I32 => {
                let number = value.to_number(vm)?.trunc();
                (0.0..=u32::MAX.into()).contains(&number).then_some(number as u64)
            }
            Address::I64 => value.to_bigint(vm)?.as_u64(),
        };
        address.ok_or_else(|| vm.type_error(format_args!("WebAssembly: {value:?} is not a valid index or size")))
    }

    /// U64ToAddressValue
    pub fn value(self, vm: &Vm, address: u64) -> Value {
        match self {
            Address::I32 => address.into(),
            Address::I64 => BigInt::from_i128(vm, address.into()).into(),
        }
    }
}

pub fn text(vm: &Vm, value: Value) -> JsResult<String> {
    Ok(value.to_js_string(vm)?.to_string())
}

pub fn sequence(vm: &Vm, value: Value) -> JsResult<List> {
    if !value.is_object() {
        return Err(vm.type_error(format_args!("WebAssembly: {value:?} is not an iterable object")));
    }
    vm.iterable_to_list(value)
}

/// `optional object`
pub fn optional_object(vm: &Vm, value: Value) -> JsResult<Option<Gc<Object>>> {
    if !value.is_object() && !value.is_undefined() {
        return Err(vm.type_error("WebAssembly: Imports argument must be an object"));
    }
    Ok(value.as_object())
}

/// ToValueType
pub fn value_type(vm: &Vm, name: Value) -> JsResult<ValType> {
    Ok(match text(vm, name)?.as_str() {
        "i32" => ValType::I32,
        "i64" => ValType::I64,
        "f32" => ValType::F32,
        "f64" => ValType::F64,
        "v128" => ValType::V128,
        "anyfunc" | "funcref" => ValType::FUNCREF,
        "externref" => ValType::EXTERNREF,
        "anyref" => ValType::ANYREF,
        "eqref" => ValType::EQREF,
        "structref" => ValType::STRUCTREF,
        "arrayref" => ValType::ARRAYREF,
        "i31ref" => ValType::I31REF,
        name => return Err(vm.type_error(format_args!("WebAssembly: Unknown value type '{name}'"))),
    })
}

/// ToWebAssemblyValue, or DefaultValue for one that is missing.
pub fn value_or_default(vm: &Vm, store: &crate::store::Store, value: Option<Value>, ty: &ValType) -> JsResult<Val> {
    match (value, ty.default_value()) {
        (None, Some(default)) if !ty.is_externref() => Ok(default),
        (None, None) => Err(vm.type_error(format_args!("WebAssembly: A value of type {ty} is required"))),
        _ => crate::values::to_wasm(vm, store, value.unwrap_or_default(), ty),
    }
}

/// A copy of the bytes held by a buffer source.
pub fn bytes(vm: &Vm, value: Value) -> JsResult<Vec<u8>> {
    let view = value.as_typed_array().or_else(|| Some(value.as_instance::<DataView>()?.window.get()));
    let bytes = match (view, value.as_array_buffer()) {
        (Some(view), _) => {
            view.current_length(vm);
            view.bytes()
        }
        (_, Some(buffer)) => buffer.bytes(vm),
        _ => return Err(vm.type_error("WebAssembly: Argument 0 must be a buffer source")),
    };
    // One byte too many is enough to be refused.
    let length = bytes.len().min(crate::compile::MAX_MODULE_BYTES + 1);
    Ok(bytes[..length].iter().map(std::cell::Cell::get).collect())
}
