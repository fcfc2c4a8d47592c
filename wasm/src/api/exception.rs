//! `WebAssembly.Exception`. It has its payload as JavaScript values, so it can be thrown into any store.

use super::Tag;
use super::idl::{self, Address, Dictionary, attribute, operation};
use crate::errors::allocated;
use crate::store::{Store, StoreCell};
use crate::values;
use upshift_vm::{
    Args, Field, Gc, Instance, Intrinsic, IntrinsicSpec, JsResult, Throw, Value, ValueArray, Vm, trace_fields,
};
use wasmtime::{ExnRef, ExnRefPre, OwnedRooted, Rooted, Val, ValType};

pub static INTRINSICS: &[IntrinsicSpec] = interface!(
    "Exception",
    2,
    construct,
    WasmException[],
    WasmExceptionPrototype[
        operation("getArg", 2, get_arg),
        operation("is", 1, is),
        attribute("get stack", |vm, args| Ok(args.this_instance::<Exception>(vm)?.stack.get())),
    ]
);

pub struct Exception {
    tag: Field<Gc<Instance<Tag>>>,
    /// With `undefined` for what JavaScript has no value for.
    payload: Field<Gc<ValueArray>>,
    stack: Field,
    /// If WebAssembly made it.
    origin: Option<Origin>,
}
trace_fields!(Exception { tag, payload, stack, origin });

struct Origin {
    store: Field<StoreCell>,
    native: OwnedRooted<ExnRef>,
}
trace_fields!(Origin { store } untraced { native });

impl Exception {
    /// What WebAssembly catches when JavaScript throws `thrown`.
    pub fn to_wasm(vm: &Vm, store: &Store, thrown: Value) -> JsResult<Rooted<ExnRef>> {
        let Some(exception) = thrown.as_instance::<Exception>() else {
            return allocate(vm, store, Tag::of_javascript(vm)?, |_, ty| values::to_wasm(vm, store, thrown, ty));
        };
        store.note_thrown(thrown);
        if let Some(origin) = exception.origin.as_ref().filter(|origin| origin.store.get() == store.cell()) {
            return Ok(origin.native.to_rooted(store.native()));
        }
        let native = allocate(vm, store, exception.tag.get(), |index, ty| exception.field(vm, store, index, ty))?;
        store.add_wrapper(vm, native, thrown)?;
        Ok(native)
    }

    /// A part of the payload, for a copy in `store`.
    fn field(&self, vm: &Vm, store: &Store, index: usize, ty: &ValType) -> JsResult<Val> {
        let Some(origin) = self.origin.as_ref().filter(|_| values::is_opaque(ty)) else {
            return values::to_wasm(vm, store, self.payload.get().get(index), ty);
        };
        let home = origin.store.get();
        let value = home.scope(|| allocated(vm, origin.native.to_rooted(home.native()).field(home.native(), index)))?;
        if values::is_portable(value) { Ok(value) } else { Err(values::incompatible(vm)) }
    }

    /// Makes pending what JavaScript catches when WebAssembly throws `native`.
    pub fn throw_in_js(vm: &Vm, store: &Store, native: Rooted<ExnRef>) -> JsResult<Throw> {
        let tag = store.tag_object(vm, allocated(vm, native.tag(store.native()))?);
        let field = |index| values::to_js(vm, store, allocated(vm, native.field(store.native(), index))?);
        if tag == Tag::of_javascript(vm)? {
            return Ok(vm.rethrow(field(0)?));
        }
        if let Some(known) = store.find_wrapper(vm, native)? {
            return Ok(vm.rethrow(known));
        }
        let types: Vec<_> = tag.ty.ty().params().collect();
        let payload = ValueArray::new(vm, types.len(), Value::UNDEFINED);
        for (index, _) in types.iter().enumerate().filter(|(_, ty)| !values::is_opaque(ty)) {
            payload.set(index, field(index)?);
        }
        let prototype = vm.intrinsic(Intrinsic::WasmExceptionPrototype);
        let root = allocated(vm, native.to_owned_rooted(store.native()))?;
        let origin = Some(Origin { store: Field::new(store.cell()), native: root });
        let slots = Exception { tag: Field::new(tag), payload: Field::new(payload), stack: Field::default(), origin };
        let exception = Instance::new(vm, prototype, slots).into();
        store.add_wrapper(vm, native, exception)?;
        Ok(vm.throw(exception))
    }
}

fn allocate(
    vm: &Vm,
    store: &Store,
    tag: Gc<Instance<Tag>>,
    field: impl Fn(usize, &ValType) -> JsResult<Val>,
) -> JsResult<Rooted<ExnRef>> {
    let twin = store.native_tag(vm, tag)?;
    let fields = tag.ty.ty().params().enumerate().map(|(index, ty)| field(index, &ty));
    let fields = fields.collect::<JsResult<Vec<_>>>()?;
    let allocator = ExnRefPre::new(store.native(), tag.exception_type(vm)?);
    allocated(vm, ExnRef::new(store.native(), &allocator, &twin, &fields))
}

fn expect_tag(vm: &Vm, value: Value) -> JsResult<Gc<Instance<Tag>>> {
    value.as_instance().ok_or_else(|| vm.type_error("WebAssembly.Exception: First argument must be a WebAssembly.Tag"))
}

fn construct(vm: &Vm, args: &Args<'_>) -> JsResult {
    args.expect_new(vm)?;
    let tag = expect_tag(vm, args.get(0))?;
    let given = idl::sequence(vm, args.get(1))?;
    let traces_stack = Dictionary::new(vm, args.get(2))?.flag(vm, "traceStack")?;
    let prototype = args.new_prototype(vm, Intrinsic::WasmExceptionPrototype)?;
    if tag == Tag::of_javascript(vm)? {
        return Err(vm.type_error("WebAssembly.Exception(): Argument 0 cannot be WebAssembly.JSTag"));
    }
    let types: Vec<_> = tag.ty.ty().params().collect();
    if types.len() != given.len() {
        return Err(vm.type_error("WebAssembly.Exception(): The payload must have a value for each parameter"));
    }
    let payload = ValueArray::new(vm, types.len(), Value::UNDEFINED);
    for (index, ty) in types.iter().enumerate() {
        payload.set(index, values::coerce(vm, given[index], ty)?);
    }
    let stack = if traces_stack {
        vm.create_error(vm.intrinsic(Intrinsic::ErrorPrototype), None, None).get(vm, vm.key("stack"))?
    } else {
        Value::UNDEFINED
    };
    let slots =
        Exception { tag: Field::new(tag), payload: Field::new(payload), stack: Field::new(stack), origin: None };
    Ok(Instance::new(vm, prototype, slots).into())
}

fn get_arg(vm: &Vm, args: &Args<'_>) -> JsResult {
    let exception = args.this_instance::<Exception>(vm)?;
    let tag = expect_tag(vm, args.get(0))?;
    let index = Address::I32.read(vm, args.get(1))? as usize;
    if tag != exception.tag.get() {
        return Err(vm.type_error("WebAssembly.Exception.getArg(): First argument does not match exception tag"));
    }
    match tag.ty.ty().param(index) {
        None => Err(vm.range_error("WebAssembly.Exception.getArg(): invalid index argument")),
        Some(ty) if values::is_opaque(&ty) => Err(values::incompatible(vm)),
        Some(_) => Ok(exception.payload.get().get(index)),
    }
}

fn is(vm: &Vm, args: &Args<'_>) -> JsResult {
    let exception = args.this_instance::<Exception>(vm)?;
    Ok((expect_tag(vm, args.get(0))? == exception.tag.get()).into())
}
