//! The contexts of `vm`: realms whose global object forwards to an object of the program's, its *sandbox*.
//!
//! The global object still has ordinary properties: the builtins, and what scripts have declared. The sandbox's come
//! first, and every write goes to the sandbox. No cache holds a name that is forwarded.

use std::time::Duration;

use upshift_frontend::Shift;
use upshift_ignition::compile;
use upshift_vm::{
    Args, Attributes, Descriptor, Exotic, Gc, JsResult, List, Member, Name, Object, Property, PropertyKey, Realm,
    Value, Vm,
};

use super::{array, text, texts};
use crate::{script, timeout};

pub static MEMBERS: &[Member] = &[
    Member::method("create", 3, create),
    Member::method("compileScript", 5, |vm, args| {
        let code = args.get(1).to_js_string(vm)?;
        let name = text(vm, args.get(2))?;
        let shift = shift_of(vm, args)?;
        vm.in_realm(realm_of(vm, args.get(0)), || script::compile_string(vm, &name, code, shift)).map(Value::from)
    }),
    Member::method("compileFunction", 6, |vm, args| {
        let source = script::source_of(vm, args.get(1))?.shifted(shift_of(vm, args)?);
        let script = script::named(vm, &text(vm, args.get(2))?, source);
        let names = texts(vm, args.get(5))?;
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        vm.in_realm(realm_of(vm, args.get(0)), || compile::function_body(vm, script, &names)).map(Value::from)
    }),
    Member::method("forbidStrings", 0, |vm, _| {
        vm.realm().compiles_strings.set(false);
        Ok(Value::UNDEFINED)
    }),
    Member::method("run", 5, run),
];

/// `create(sandbox, compilesStrings, hasOwnMicrotasks, compilesWasm)` gives `[global, member]`. With no sandbox, the global object is
/// ordinary. `member` is a function of the new realm, which stands for that realm here.
fn create(vm: &Vm, args: &Args<'_>) -> JsResult {
    let realm = match args.get(0).as_object() {
        None => Realm::new(vm),
        Some(sandbox) => {
            let realm = Realm::with_exotic_global(vm, &Forwarding);
            realm.global(vm).put(vm, vm.name(Name::PrivateSandbox), sandbox, Attributes::FROZEN);
            realm
        }
    };
    realm.compiles_strings.set(args.get(1).to_boolean());
    realm.compiles_wasm.set(args.get(3) != false.into());
    if args.get(2).to_boolean() {
        vm.separate_microtasks_of(realm);
    }
    vm.in_realm(realm, || super::expose_gc(vm));
    let member = realm.intrinsic(vm, upshift_vm::Intrinsic::FunctionPrototype);
    Ok(array(vm, &[realm.global(vm).into(), member.into()]))
}

/// Anything but a function stands for the library's own realm.
pub fn realm_of(vm: &Vm, member: Value) -> Gc<Realm> {
    member.as_function().map_or(vm.realm(), |function| function.data().realm)
}

/// From the arguments `(member, code, name, lineOffset, columnOffset)`.
pub fn shift_of(vm: &Vm, args: &Args<'_>) -> JsResult<Shift> {
    Ok(Shift { lines: args.get(3).to_int32(vm)?, columns: args.get(4).to_int32(vm)? })
}

/// `run(script, milliseconds, stopped, member, heedsSigint)` runs a function, and then the microtasks that wait in the realm.
/// If that takes too long or is interrupted, it gives what `stopped(wasInterrupted)` does.
fn run(vm: &Vm, args: &Args<'_>) -> JsResult {
    let script = args.get(0).expect_function(vm)?;
    let realm = realm_of(vm, args.get(3));
    let evaluate = || {
        let result = script.call(vm, realm.global(vm).into(), &[])?;
        vm.run_microtasks_of(realm).map(|()| result)
    };
    let limit = args.get(1).as_number().map(|milliseconds| Duration::from_millis(milliseconds as u64));
    let heeds_sigint = args.get(4).to_boolean();
    if limit.is_none() && !heeds_sigint {
        return evaluate();
    }
    timeout::run(vm, limit.unwrap_or(Duration::MAX), heeds_sigint, evaluate)?
        .or_else(|stop| vm.call(args.get(2), Value::UNDEFINED, &[(stop == timeout::Stop::Interrupt).into()]))
}

struct Forwarding;

fn sandbox_of(vm: &Vm, global: Gc<Object>) -> Gc<Object> {
    let property = global.ordinary_get_own_property(vm, vm.name(Name::PrivateSandbox));
    property.and_then(|property| property.value.as_object()).expect("`create` has given it one")
}

/// Whether a script has declared the name, or it is a constant such as `undefined`.
fn is_permanent(vm: &Vm, global: Gc<Object>, key: PropertyKey) -> bool {
    global.ordinary_get_own_property(vm, key).is_some_and(|own| !own.is_configurable())
}

impl Exotic for Forwarding {
    fn intercepts(&self, vm: &Vm, key: PropertyKey) -> bool {
        key != vm.name(Name::undefined)
    }

    fn get_own_property(&self, vm: &Vm, global: Gc<Object>, key: PropertyKey) -> JsResult<Option<Property>> {
        Ok(sandbox_of(vm, global).get_own_property(vm, key)?.or_else(|| global.ordinary_get_own_property(vm, key)))
    }

    fn has_property(&self, vm: &Vm, global: Gc<Object>, key: PropertyKey) -> JsResult<bool> {
        if sandbox_of(vm, global).has_property(vm, key)? || global.ordinary_get_own_property(vm, key).is_some() {
            return Ok(true);
        }
        global.get_prototype(vm)?.map_or(Ok(false), |prototype| prototype.has_property(vm, key))
    }

    fn get(&self, vm: &Vm, global: Gc<Object>, key: PropertyKey, receiver: Value) -> JsResult {
        let sandbox = sandbox_of(vm, global);
        if sandbox.has_property(vm, key)? {
            let value = sandbox.get(vm, key)?;
            return Ok(if value == sandbox.into() { global.into() } else { value });
        }
        match global.ordinary_get_own_property(vm, key) {
            Some(own) => own.read(vm, receiver),
            None => global.get_prototype(vm)?.map_or(Ok(Value::UNDEFINED), |next| next.get_for(vm, key, receiver)),
        }
    }

    fn set(&self, vm: &Vm, global: Gc<Object>, key: PropertyKey, value: Value, receiver: Value) -> JsResult<bool> {
        let sandbox = sandbox_of(vm, global);
        let own = global.ordinary_get_own_property(vm, key);
        if receiver != global.into() || own.is_some_and(|own| !own.is_writable()) {
            return global.ordinary_set(vm, key, value, receiver);
        }
        let is_stored = sandbox.try_set(vm, key, value, sandbox.into())?;
        if !is_stored && sandbox.has_property(vm, key)? {
            return Ok(false);
        }
        // A declared variable outlives the sandbox's property, and a sandbox that takes no more has none.
        if !is_stored || is_permanent(vm, global, key) {
            global.put(vm, key, value, own.map_or(Attributes::DEFAULT, |own| own.attributes));
        }
        Ok(true)
    }

    fn define_own_property(
        &self,
        vm: &Vm,
        global: Gc<Object>,
        key: PropertyKey,
        wanted: &Descriptor,
    ) -> JsResult<bool> {
        let sandbox = sandbox_of(vm, global);
        let own = global.ordinary_get_own_property(vm, key);
        if own.is_some_and(|own| !own.is_configurable() && !own.is_writable()) {
            return global.ordinary_define_own_property(vm, key, wanted);
        }
        if own.is_some() && wanted.value.is_none() && !wanted.is_accessor() && !sandbox.has_own_property(vm, key)? {
            return global.ordinary_define_own_property(vm, key, wanted);
        }
        sandbox.define_own_property(vm, key, wanted)
    }

    fn delete(&self, vm: &Vm, global: Gc<Object>, key: PropertyKey) -> JsResult<bool> {
        Ok(sandbox_of(vm, global).delete(vm, key)? && global.ordinary_delete(vm, key))
    }

    fn own_keys(&self, vm: &Vm, global: Gc<Object>) -> JsResult<List<PropertyKey>> {
        let mut keys = global.ordinary_own_keys(vm);
        let forwarded = sandbox_of(vm, global).own_keys(vm)?;
        keys.extend(vm, forwarded.iter().copied().filter(|&key| global.ordinary_get_own_property(vm, key).is_none()));
        Ok(keys)
    }

    fn prevent_extensions(&self, _: &Vm, _: Gc<Object>) -> JsResult<bool> {
        Ok(false)
    }
}
