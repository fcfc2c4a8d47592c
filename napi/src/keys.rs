//! Listing an object's keys.

use std::collections::HashSet;
use std::ffi::c_uint;

use upshift_vm::{Gc, JsArray, JsResult, List, Object, Property, PropertyKey, Value, Vm};

use crate::abi::Out;
use crate::env::EnvArg;
use crate::handles::Handle;
use crate::status::Status;

const INCLUDE_PROTOTYPES: c_uint = 0;
const OWN_ONLY: c_uint = 1;
const KEEP_NUMBERS: c_uint = 0;
const NUMBERS_TO_STRINGS: c_uint = 1;

/// `napi_key_filter`
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Filter(c_uint);

impl Filter {
    const WRITABLE: c_uint = 1;
    const ENUMERABLE: c_uint = 2;
    const CONFIGURABLE: c_uint = 4;
    const SKIP_STRINGS: c_uint = 8;
    const SKIP_SYMBOLS: c_uint = 16;

    fn has(self, bits: c_uint) -> bool {
        self.0 & bits != 0
    }

    fn admits_key(self, key: PropertyKey) -> bool {
        !self.has(if key.as_symbol().is_some() { Filter::SKIP_SYMBOLS } else { Filter::SKIP_STRINGS })
    }

    /// An accessor passes for writable.
    fn admits(self, property: Property) -> bool {
        (!self.has(Filter::WRITABLE) || property.is_writable() || property.accessor().is_some())
            && (!self.has(Filter::ENUMERABLE) || property.is_enumerable())
            && (!self.has(Filter::CONFIGURABLE) || property.is_configurable())
    }
}

fn own_keys(vm: &Vm, object: Gc<Object>, filter: Filter, mut visit: impl FnMut(PropertyKey, bool)) -> JsResult<()> {
    let asks_attributes = filter.has(Filter::WRITABLE | Filter::ENUMERABLE | Filter::CONFIGURABLE);
    for &key in object.own_keys(vm)?.iter().filter(|&&key| filter.admits_key(key)) {
        visit(key, !asks_attributes || object.get_own_property(vm, key)?.is_some_and(|found| filter.admits(found)));
    }
    Ok(())
}

/// As for `for…in`, a property that is left out still hides those of its prototypes.
fn all_keys(vm: &Vm, object: Gc<Object>, filter: Filter, mut visit: impl FnMut(PropertyKey, bool)) -> JsResult<()> {
    // Keys never move, but the set alone would not keep them alive.
    let mut seen = HashSet::new();
    let mut kept = List::new(vm);
    let mut holder = object;
    for _ in 0..Vm::MAX_PROTOTYPE_STEPS {
        own_keys(vm, holder, filter, |key, is_admitted| {
            kept.push(vm, key);
            visit(key, seen.insert(key) && is_admitted);
        })?;
        let Some(prototype) = holder.get_prototype(vm)? else { return Ok(()) };
        holder = prototype;
    }
    Err(vm.stack_overflow())
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_all_property_names(
    env: EnvArg,
    object: Handle,
    mode: c_uint,
    filter: Filter,
    conversion: c_uint,
    result: Out<Handle>,
) -> Status {
    env.call_js(|env| {
        let vm = env.vm;
        result.check()?;
        let object = env.object(object)?;
        Status::InvalidArg.unless(mode <= OWN_ONLY && conversion <= NUMBERS_TO_STRINGS)?;
        let names = JsArray::new(vm);
        let add = |key: PropertyKey, is_admitted: bool| {
            if is_admitted {
                let number = key.as_index().filter(|_| conversion == KEEP_NUMBERS);
                names.push(vm, number.map_or_else(|| key.to_value(vm), Value::from));
            }
        };
        if mode == OWN_ONLY { own_keys(vm, object, filter, add) } else { all_keys(vm, object, filter, add) }?;
        env.give(result, names)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_property_names(env: EnvArg, object: Handle, result: Out<Handle>) -> Status {
    let filter = Filter(Filter::ENUMERABLE | Filter::SKIP_SYMBOLS);
    napi_get_all_property_names(env, object, INCLUDE_PROTOTYPES, filter, NUMBERS_TO_STRINGS, result)
}
