//! ToJSValue and ToWebAssemblyValue. References are rooted in the caller's scope.

use crate::api::GcObject;
use crate::call::Exported;
use crate::errors::allocated;
use crate::store::Store;
use upshift_vm::{BigInt, JsResult, Throw, Value, Vm};
use wasmtime::{AnyRef, ExternRef, HeapType, I31, RefType, Rooted, Val, ValRaw, ValType};

/// The types whose values need no store.
#[derive(Clone, Copy)]
pub enum Number {
    I32,
    I64,
    F32,
    F64,
}

impl Number {
    pub fn of(ty: &ValType) -> Option<Number> {
        match ty {
            ValType::I32 => Some(Number::I32),
            ValType::I64 => Some(Number::I64),
            ValType::F32 => Some(Number::F32),
            ValType::F64 => Some(Number::F64),
            ValType::V128 | ValType::Ref(_) => None,
        }
    }

    #[inline(always)]
    pub fn encode(self, vm: &Vm, value: Value) -> JsResult<ValRaw> {
        Ok(match self {
            Number::I32 => ValRaw::i32(value.to_int32(vm)?),
            Number::I64 => ValRaw::u64(value.to_bigint(vm)?.low_bits()),
            Number::F32 => ValRaw::f32((value.to_number(vm)? as f32).to_bits()),
            Number::F64 => ValRaw::f64(value.to_number(vm)?.to_bits()),
        })
    }

    #[inline(always)]
    pub fn decode(self, vm: &Vm, raw: &ValRaw) -> Value {
        match self {
            Number::I32 => Value::int(raw.get_i32()),
            Number::I64 => BigInt::from_i64(vm, raw.get_i64()).into(),
            Number::F32 => Value::number(f32::from_bits(raw.get_f32()).into()),
            Number::F64 => Value::number(f64::from_bits(raw.get_f64())),
        }
    }
}

/// Whether JavaScript has no values of this type.
pub fn is_opaque(ty: &ValType) -> bool {
    ty.is_v128() || ty.as_ref().is_some_and(|ty| ty.heap_type().top().is_exn())
}

/// Whether its values may lie in a store's heap, and so cannot pass to another store.
pub fn is_bound_to_store(ty: &ValType) -> bool {
    ty.as_ref().is_some_and(|ty| matches!(ty.heap_type().top(), HeapType::Any | HeapType::Exn))
}

#[cold]
pub fn incompatible(vm: &Vm) -> Throw {
    vm.type_error("type incompatibility when transforming from/to JS")
}

pub fn to_js(vm: &Vm, store: &Store, value: Val) -> JsResult {
    Ok(match value {
        Val::I32(int) => Value::int(int),
        Val::I64(int) => Number::I64.decode(vm, &ValRaw::i64(int)),
        Val::F32(bits) => Number::F32.decode(vm, &ValRaw::f32(bits)),
        Val::F64(bits) => Number::F64.decode(vm, &ValRaw::f64(bits)),
        Val::FuncRef(None) | Val::ExternRef(None) | Val::AnyRef(None) => Value::NULL,
        Val::FuncRef(Some(function)) => store.function_object(vm, function, None),
        Val::ExternRef(Some(reference)) => reference_to_js(vm, store, reference)?,
        Val::AnyRef(Some(reference)) => {
            reference_to_js(vm, store, allocated(vm, ExternRef::convert_any(store.native(), reference))?)?
        }
        Val::V128(_) | Val::ExnRef(_) | Val::ContRef(_) => return Err(incompatible(vm)),
    })
}

fn reference_to_js(vm: &Vm, store: &Store, reference: Rooted<ExternRef>) -> JsResult {
    if let Some(value) = store.host_value(reference) {
        return Ok(value);
    }
    let reference = allocated(vm, AnyRef::convert_extern(store.native(), reference))?;
    match allocated(vm, reference.as_i31(store.native()))? {
        Some(int) => Ok(Value::int(int.get_i32())),
        None => GcObject::wrap(vm, store, reference),
    }
}

pub fn to_wasm(vm: &Vm, store: &Store, value: Value, ty: &ValType) -> JsResult<Val> {
    Ok(match ty {
        ValType::I32 => Val::I32(value.to_int32(vm)?),
        ValType::I64 => Val::I64(Number::I64.encode(vm, value)?.get_i64()),
        ValType::F32 => Val::F32(Number::F32.encode(vm, value)?.get_f32()),
        ValType::F64 => Val::F64(Number::F64.encode(vm, value)?.get_f64()),
        ValType::V128 => return Err(incompatible(vm)),
        ValType::Ref(ty) => reference_to_wasm(vm, store, value, ty)?.ok_or_else(|| mismatch(vm, store, value))?,
    })
}

fn is_foreign_object(store: &Store, value: Value) -> bool {
    value.as_instance::<GcObject>().is_some_and(|object| object.store.get() != store.cell())
}

#[cold]
fn mismatch(vm: &Vm, store: &Store, value: Value) -> Throw {
    if is_foreign_object(store, value) {
        return vm.type_error("This WebAssembly object comes from an instance that shares no heap with this one");
    }
    incompatible(vm)
}

/// `None` if it has another type.
fn reference_to_wasm(vm: &Vm, store: &Store, value: Value, ty: &RefType) -> JsResult<Option<Val>> {
    let heap_type = ty.heap_type();
    if value.is_null() {
        return Ok((ty.is_nullable() && !heap_type.top().is_exn()).then(|| Val::null_ref(heap_type)));
    }
    Ok(match heap_type.top() {
        _ if heap_type.is_bottom() => None,
        // Another store's object would be a host value here, so it may come only where no code can test its type.
        HeapType::Extern if store.converts_externs.get() && is_foreign_object(store, value) => None,
        HeapType::Any if store.instance_count.get() > 0 && is_foreign_object(store, value) => None,
        HeapType::Extern => Some(externalize(vm, store, value)?.into()),
        HeapType::Any => {
            let reference = externalize(vm, store, value)?;
            let reference = allocated(vm, AnyRef::convert_extern(store.native(), reference))?;
            let fits = heap_type.is_any() || allocated(vm, reference.matches_ty(store.native(), heap_type))?;
            fits.then(|| reference.into())
        }
        HeapType::Func => {
            let fits = |ty: &wasmtime::FuncType| heap_type.as_concrete_func().is_none_or(|wanted| ty.matches(wanted));
            let exported = Exported::of(value).filter(|exported| fits(&exported.signature.ty));
            exported.map(|exported| store.native_function(vm, value, exported).into())
        }
        _ => None,
    })
}

fn externalize(vm: &Vm, store: &Store, value: Value) -> JsResult<Rooted<ExternRef>> {
    let int = value.as_number().and_then(|number| Value::number(number).as_int());
    let inner = if let Some(int) = int.and_then(I31::new_i32) {
        AnyRef::from_i31(store.native(), int)
    } else if let Some(object) = value.as_instance::<GcObject>().filter(|object| object.store.get() == store.cell()) {
        object.reference()
    } else {
        return store.host_reference(vm, value);
    };
    allocated(vm, ExternRef::convert_any(store.native(), inner))
}

/// Whether it means the same in every store.
pub fn is_portable(value: Val) -> bool {
    value.ref_().is_none_or(|reference| reference.is_null())
}

/// What `value` is after a trip to WebAssembly and back.
pub fn coerce(vm: &Vm, value: Value, ty: &ValType) -> JsResult {
    if let Some(number) = Number::of(ty) {
        return Ok(number.decode(vm, &number.encode(vm, value)?));
    }
    if !ty.is_externref() {
        let home = value.as_instance::<GcObject>().map(|object| object.store.get());
        let store = home.map_or_else(|| Store::create(vm), Ok)?;
        store.scope(|| to_wasm(vm, &store, value, ty))?;
    }
    Ok(value)
}
