//! Calls from JavaScript to WebAssembly, and back.
//!
//! wasmtime passes arguments and results in one array of raw values. Numbers are converted in place. References are all
//! rooted before the first is converted, and made raw only after the last, since a conversion may move the others.

use crate::errors::{self, allocated};
use crate::store::{OnOneThread, Slot, Store, StoreCell};
use crate::values::{self, Number};
use smallvec::SmallVec;
use std::cell::Cell;
use std::mem::MaybeUninit;
use upshift_vm::{
    Args, Attributes, CommonShape, Field, Function, Gc, JsArray, JsResult, List, Name, Native, Record, Value, Vm,
    trace_fields,
};
use wasmtime::{Func, FuncType, Val, ValRaw, ValType};

/// A call with up to this many arguments allocates nothing for them.
const FEW: usize = 16;

type Raw = [MaybeUninit<ValRaw>];
type Values = SmallVec<[Val; FEW]>;

pub struct Signature {
    pub ty: FuncType,
    params: Vec<ValType>,
    results: Vec<ValType>,
    kind: Kind,
}

enum Kind {
    /// Of few arguments, and at most one result.
    Numeric {
        params: Vec<Number>,
        result: Option<Number>,
    },
    General,
    /// JavaScript can neither call it nor be called by it.
    Opaque,
}

impl Signature {
    fn new(ty: FuncType) -> Signature {
        let params: Vec<_> = ty.params().collect();
        let results: Vec<_> = ty.results().collect();
        let numbers = |types: &[ValType]| types.iter().map(Number::of).collect::<Option<Vec<_>>>();
        let kind = match (numbers(&params), numbers(&results)) {
            (Some(params), Some(results)) if params.len() <= FEW && results.len() <= 1 => {
                Kind::Numeric { params, result: results.first().copied() }
            }
            _ if params.iter().chain(&results).any(values::is_opaque) => Kind::Opaque,
            _ => Kind::General,
        };
        Signature { ty, params, results, kind }
    }

    pub fn mentions(&self, test: impl Fn(&ValType) -> bool) -> bool {
        self.params.iter().chain(&self.results).any(test)
    }
}

/// The context of an Exported Function. It may move to another store, so `store` and `native` are read together.
pub struct Exported {
    pub store: Field<StoreCell>,
    pub native: Cell<Func>,
    /// If it is only an import of JavaScript's, exported again, and has not moved yet: that callable.
    pub callable: Field<Option<Value>>,
    pub signature: Signature,
}
trace_fields!(Exported { store, callable } untraced { native, signature });

impl Exported {
    pub fn create(vm: &Vm, store: &Store, native: Func, index: Option<u32>, callable: Option<Value>) -> Value {
        static CALL: Native = Native::new("", 0, call_exported);
        let signature = Signature::new(native.ty(store.native()));
        let length = signature.params.len();
        let context = Record::new(
            vm,
            Exported {
                store: Field::new(store.cell()),
                native: native.into(),
                callable: Field::new(callable),
                signature,
            },
        );
        let function = Function::with_shape(vm, vm.common_shape(CommonShape::Function), &CALL, context.into());
        let name = vm.string(&index.map(|index| index.to_string()).unwrap_or_default());
        function.object().put(vm, vm.name(Name::length), length, Attributes::CONFIGURABLE);
        function.object().put(vm, vm.name(Name::name), name, Attributes::CONFIGURABLE);
        function.into()
    }

    #[inline]
    pub fn of(value: Value) -> Option<Gc<Record<Exported>>> {
        value.as_function()?.context().cast()
    }
}

/// Calls a function whose arguments and results are no references.
///
/// # Safety
/// `raw` has the arguments, and room for the results.
#[inline(always)]
pub unsafe fn call_raw(vm: &Vm, store: &Store, function: Func, raw: &mut Raw) -> JsResult<()> {
    store.enter(vm)?;
    // SAFETY: the function's contract.
    unsafe { run(vm, store, function, raw) }?;
    store.leave(vm)
}

/// # Safety
/// As for [`call_raw`]. The store has been entered, and must be left if this succeeds.
#[inline(always)]
unsafe fn run(vm: &Vm, store: &Store, function: Func, raw: &mut Raw) -> JsResult<()> {
    store.check_stack(vm)?;
    if vm.is_terminable.get() {
        crate::interrupt::watch(vm)?;
    }
    // SAFETY: the function's contract.
    let result = unsafe { function.call_unchecked(store.native(), std::ptr::from_mut(raw) as *mut [ValRaw]) };
    store.cell().keep_alive();
    result.map_err(|error| errors::throw_from(vm, store, error))
}

/// The specification's "call an Exported Function".
fn call_exported(vm: &Vm, args: &Args<'_>) -> JsResult {
    // SAFETY: only `Exported::create` makes functions that come here.
    let exported: Gc<Record<Exported>> = unsafe { Gc::from_cell(args.callee.context().as_cell().unwrap_unchecked()) };
    let store = exported.store.get();
    let native = exported.native.get();
    match &exported.signature.kind {
        &Kind::Numeric { ref params, result } => {
            let mut raw = [MaybeUninit::uninit(); FEW];
            for (index, (ty, raw)) in params.iter().zip(&mut raw).enumerate() {
                raw.write(ty.encode(vm, args.get(index))?);
            }
            // SAFETY: the arguments have the function's types, and it has written its result.
            unsafe {
                call_raw(vm, &store, native, &mut raw)?;
                Ok(result.map_or(Value::UNDEFINED, |ty| ty.decode(vm, raw[0].assume_init_ref())))
            }
        }
        Kind::General => {
            let result = store.scope(|| call_general(vm, &store, native, &exported.signature, args));
            exported.keep_alive();
            result
        }
        Kind::Opaque => Err(values::incompatible(vm)),
    }
}

#[inline(never)]
fn call_general(vm: &Vm, store: &Store, native: Func, signature: &Signature, args: &Args<'_>) -> JsResult {
    let Signature { params, results, .. } = signature;
    let mut raw: SmallVec<[_; FEW]> = smallvec::smallvec![MaybeUninit::uninit(); params.len().max(results.len())];
    enter_with(vm, store, params, |index| args.get(index), &mut raw)?;
    // SAFETY: the arguments have the function's types, and it has written its results.
    let values = unsafe {
        run(vm, store, native, &mut raw)?;
        leave_with(vm, store, results, &raw)?
    };
    match values[..] {
        [] => Ok(Value::UNDEFINED),
        [value] => values::to_js(vm, store, value),
        _ => with_js_values(vm, store, &values, |values| Ok(JsArray::from_values(vm, values).into())),
    }
}

#[inline]
fn enter_with(
    vm: &Vm,
    store: &Store,
    types: &[ValType],
    value: impl Fn(usize) -> Value,
    raw: &mut Raw,
) -> JsResult<()> {
    let mut values = Values::new();
    for (index, ty) in types.iter().enumerate() {
        values.push(values::to_wasm(vm, store, value(index), ty)?);
    }
    store.enter(vm)?;
    for (value, raw) in values.iter().zip(raw) {
        raw.write(allocated(vm, value.to_raw(store.native()))?);
    }
    Ok(())
}

/// # Safety
/// `raw` begins with values of these types.
#[inline]
unsafe fn leave_with(vm: &Vm, store: &Store, types: &[ValType], raw: &Raw) -> JsResult<Values> {
    let mut values = Values::new();
    for (ty, raw) in types.iter().zip(raw) {
        // SAFETY: the function's contract.
        values.push(unsafe { Val::from_raw(store.native(), raw.assume_init(), ty.clone()) });
    }
    store.leave(vm)?;
    Ok(values)
}

#[inline]
fn with_js_values(vm: &Vm, store: &Store, values: &[Val], body: impl FnOnce(&[Value]) -> JsResult) -> JsResult {
    vm.with_arguments(values.len(), |index| values::to_js(vm, store, values[index]), body)
}

/// What a host function needs. The engine outlives its stores, and a store its functions.
struct Import {
    vm: *const Vm,
    store: *const Store,
    callee: Slot,
    signature: Signature,
    /// The callee is a function of another store, which can take the same raw values.
    is_raw: bool,
}

/// The specification's "create a host function", for the callable in a slot.
pub fn import(vm: &Vm, store: &Store, callee: Slot, ty: FuncType) -> Func {
    let signature = Signature::new(ty.clone());
    let is_raw = Exported::of(store.value(callee)).is_some() && !signature.mentions(ValType::is_ref);
    // SAFETY: it goes into this store.
    let import = unsafe { OnOneThread::new(Import { vm, store, callee, signature, is_raw }) };
    // SAFETY: `Import::run` reads and writes values of the signature's types. Its pointers outlive the function.
    unsafe {
        Func::new_unchecked(store.native(), ty, move |_, raw| {
            let import = import.get();
            let vm = &*import.vm;
            let store = &*import.store;
            import.run(vm, store, raw).map_err(|throw| errors::throw_into(vm, store, throw))
        })
    }
}

impl Import {
    /// The specification's "run a host function".
    ///
    /// # Safety
    /// `raw` has the arguments, and room for the results.
    #[inline]
    unsafe fn run(&self, vm: &Vm, store: &Store, raw: &mut Raw) -> JsResult<()> {
        match &self.signature.kind {
            _ if self.is_raw => {
                store.leave(vm)?;
                let callee = Exported::of(store.value(self.callee)).expect("that was checked");
                // SAFETY: a bridge has its callee's type.
                unsafe { call_raw(vm, &callee.store.get(), callee.native.get(), raw) }?;
            }
            Kind::Numeric { params, result } => {
                store.leave(vm)?;
                let mut arguments = [Value::UNDEFINED; FEW];
                for ((ty, raw), argument) in params.iter().zip(&*raw).zip(&mut arguments) {
                    // SAFETY: the function's contract.
                    *argument = ty.decode(vm, unsafe { raw.assume_init_ref() });
                }
                let value = self.call(vm, store, &arguments[..params.len()])?;
                if let Some(ty) = result {
                    raw[0].write(ty.encode(vm, value)?);
                }
            }
            // SAFETY: the function's contract.
            Kind::General => return unsafe { self.run_general(vm, store, raw) },
            Kind::Opaque => {
                store.leave(vm)?;
                return Err(values::incompatible(vm));
            }
        }
        store.enter(vm)
    }

    #[inline(always)]
    fn call(&self, vm: &Vm, store: &Store, arguments: &[Value]) -> JsResult {
        vm.call(store.value(self.callee), Value::UNDEFINED, arguments)
    }

    /// # Safety
    /// As for [`Import::run`]. wasmtime has opened a scope for the call.
    #[inline(never)]
    unsafe fn run_general(&self, vm: &Vm, store: &Store, raw: &mut Raw) -> JsResult<()> {
        let Signature { params, results, .. } = &self.signature;
        // SAFETY: the function's contract.
        let arguments = unsafe { leave_with(vm, store, params, raw) }?;
        let result = with_js_values(vm, store, &arguments, |arguments| self.call(vm, store, arguments))?;
        if results.len() <= 1 {
            return enter_with(vm, store, results, |_| result, raw);
        }
        let list: List = vm.iterable_to_list(result)?;
        if list.len() != results.len() {
            return Err(vm.type_error("multi-return length mismatch"));
        }
        enter_with(vm, store, results, |index| list[index], raw)
    }
}
