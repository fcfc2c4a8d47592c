//! Objects, arrays and their properties. Assignment and deletion are those of sloppy code: a refusal is no error.

use std::ffi::c_uint;

use upshift_vm::{Descriptor, Gc, Integrity, JsArray, JsResult, Object, PropertyKey, Value, Vm};

use crate::abi::{Data, In, Out};
use crate::env::{Env, EnvArg};
use crate::functions::{self, Callback, Role};
use crate::handles::Handle;
use crate::status::{Outcome, Status};

#[unsafe(no_mangle)]
extern "C" fn napi_create_object(env: EnvArg, result: Out<Handle>) -> Status {
    env.call(|env| env.give(result, Object::new(env.vm)))
}

#[unsafe(no_mangle)]
extern "C" fn node_api_create_object_with_properties(
    env: EnvArg,
    prototype: Handle,
    names: In<Handle>,
    values: In<Handle>,
    count: usize,
    result: Out<Handle>,
) -> Status {
    env.call(|env| {
        result.check()?;
        let prototype = env.optional(prototype).unwrap_or(Value::NULL);
        Status::ObjectExpected.unless(prototype.is_null() || prototype.is_object())?;
        let object = Object::with_prototype(env.vm, prototype.as_object());
        for (&key, &value) in names.items(count)?.iter().zip(values.items(count)?) {
            object.create_data_property(env.vm, name(env, key)?, env.value(value)?)?;
        }
        env.give(result, object)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_array(env: EnvArg, result: Out<Handle>) -> Status {
    env.call(|env| env.give(result, JsArray::new(env.vm)))
}

/// As in Node, the length is cut to an `int`, and a negative one is zero.
#[unsafe(no_mangle)]
extern "C" fn napi_create_array_with_length(env: EnvArg, length: usize, result: Out<Handle>) -> Status {
    env.call(|env| env.give(result, JsArray::with_length(env.vm, (length as i32).max(0) as u32)))
}

#[unsafe(no_mangle)]
extern "C" fn napi_is_array(env: EnvArg, value: Handle, result: Out<bool>) -> Status {
    env.test(value, result, |value| value.as_array().is_some())
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_array_length(env: EnvArg, value: Handle, result: Out<u32>) -> Status {
    env.call_js(|env| {
        let value = env.value(value)?;
        result.check()?;
        result.put(Status::ArrayExpected.if_none(value.as_array())?.length())
    })
}

/// A key that is a string or a symbol already.
fn name(env: &Env, key: Handle) -> Outcome<PropertyKey> {
    let key = env.value(key)?;
    Status::NameExpected.unless(key.is_string() || key.as_symbol().is_some())?;
    Ok(key.to_property_key(env.vm)?)
}

/// One of the three ways to say which property is meant.
trait Key: Copy {
    fn is_missing(self, env: &Env) -> bool;
    fn convert(self, env: &Env) -> Outcome<PropertyKey>;
}

impl Key for Handle {
    #[inline(always)]
    fn is_missing(self, env: &Env) -> bool {
        env.optional(self).is_none()
    }

    #[inline(always)]
    fn convert(self, env: &Env) -> Outcome<PropertyKey> {
        Ok(env.value(self)?.to_property_key(env.vm)?)
    }
}

impl Key for In<u8> {
    #[inline(always)]
    fn is_missing(self, _: &Env) -> bool {
        self.is_null()
    }

    #[inline(always)]
    fn convert(self, env: &Env) -> Outcome<PropertyKey> {
        env.addons.names.key(env.vm, self)
    }
}

impl Key for u32 {
    #[inline(always)]
    fn is_missing(self, _: &Env) -> bool {
        false
    }

    #[inline(always)]
    fn convert(self, env: &Env) -> Outcome<PropertyKey> {
        Ok(env.vm.index_key(self.into()))
    }
}

#[inline(always)]
fn place(env: &Env, object: Handle, key: impl Key) -> Outcome<(Gc<Object>, PropertyKey)> {
    Status::InvalidArg.unless(!key.is_missing(env))?;
    Ok((env.object(object)?, key.convert(env)?))
}

#[inline(always)]
fn load(vm: &Vm, object: Gc<Object>, key: PropertyKey) -> JsResult {
    match key.as_index() {
        Some(index) => object.get_index(vm, index.into()),
        None => object.get_cached_for(vm, key, object.into()),
    }
}

macro_rules! accesses {
    ($($key:ty: $get:ident $set:ident $has:ident $($delete:ident)?;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $get(env: EnvArg, object: Handle, key: $key, result: Out<Handle>) -> Status {
            env.call_js(|env| {
                result.check()?;
                let (object, key) = place(env, object, key)?;
                env.give(result, load(env.vm, object, key)?)
            })
        }

        #[unsafe(no_mangle)]
        extern "C" fn $set(env: EnvArg, object: Handle, key: $key, value: Handle) -> Status {
            env.call_js(|env| {
                let value = env.value(value)?;
                let (object, key) = place(env, object, key)?;
                object.try_set(env.vm, key, value, object.into())?;
                Ok(())
            })
        }

        #[unsafe(no_mangle)]
        extern "C" fn $has(env: EnvArg, object: Handle, key: $key, result: Out<bool>) -> Status {
            env.call_js(|env| {
                result.check()?;
                let (object, key) = place(env, object, key)?;
                result.put(object.has_property(env.vm, key)?)
            })
        }

        $(
            #[unsafe(no_mangle)]
            extern "C" fn $delete(env: EnvArg, object: Handle, key: $key, result: Out<bool>) -> Status {
                env.call_js(|env| {
                    let (object, key) = place(env, object, key)?;
                    result.offer(object.delete(env.vm, key)?);
                    Ok(())
                })
            }
        )?
    )*};
}

accesses! {
    Handle: napi_get_property napi_set_property napi_has_property napi_delete_property;
    In<u8>: napi_get_named_property napi_set_named_property napi_has_named_property;
    u32: napi_get_element napi_set_element napi_has_element napi_delete_element;
}

#[unsafe(no_mangle)]
extern "C" fn napi_has_own_property(env: EnvArg, object: Handle, key: Handle, result: Out<bool>) -> Status {
    env.call_js(|env| {
        env.value(key)?;
        result.check()?;
        result.put(env.object(object)?.has_own_property(env.vm, name(env, key)?)?)
    })
}

/// `napi_property_descriptor`
#[repr(C)]
pub struct PropertySpec {
    utf8_name: In<u8>,
    name: Handle,
    method: Option<Callback>,
    getter: Option<Callback>,
    setter: Option<Callback>,
    value: Handle,
    attributes: c_uint,
    data: Data,
}

impl PropertySpec {
    const WRITABLE: c_uint = 1;
    const ENUMERABLE: c_uint = 2;
    const CONFIGURABLE: c_uint = 4;
    const STATIC: c_uint = 1 << 10;

    fn has(&self, attribute: c_uint) -> bool {
        self.attributes & attribute != 0
    }

    pub fn is_static(&self) -> bool {
        self.has(PropertySpec::STATIC)
    }

    /// A method gets `role`, and in a class also its name.
    pub fn define(&self, env: &'static Env, object: Gc<Object>, role: Role) -> Outcome {
        let vm = env.vm;
        let key = if self.utf8_name.is_null() { name(env, self.name)? } else { self.utf8_name.convert(env)? };
        let function = |callback, role| functions::create(env, callback, self.data, role);
        let mut descriptor = Descriptor {
            enumerable: Some(self.has(PropertySpec::ENUMERABLE)),
            configurable: Some(self.has(PropertySpec::CONFIGURABLE)),
            get: self.getter.map(|getter| function(getter, Role::Plain).into()),
            set: self.setter.map(|setter| function(setter, Role::Plain).into()),
            ..Descriptor::default()
        };
        let mut refusal = Status::InvalidArg;
        if !descriptor.is_accessor() {
            let method = self.method.map(|method| function(method, role));
            if let (Some(method), Some(name), Role::Method(_)) = (method, key.as_string(), role) {
                functions::set_name(vm, method, name);
            }
            method.inspect(|_| refusal = Status::GenericFailure);
            descriptor.value = Some(method.map(Value::from).or(env.optional(self.value)).unwrap_or_default());
            descriptor.writable = Some(self.has(PropertySpec::WRITABLE));
        }
        refusal.unless(object.define_own_property(vm, key, &descriptor)?)
    }
}

#[unsafe(no_mangle)]
extern "C" fn napi_define_properties(env: EnvArg, object: Handle, count: usize, specs: In<PropertySpec>) -> Status {
    env.call_js(|env| {
        let specs = specs.items(count)?;
        let object = env.object(object)?;
        specs.iter().try_for_each(|spec| spec.define(env, object, Role::Plain))
    })
}

fn restrict(env: EnvArg, object: Handle, level: Integrity) -> Status {
    env.call_js(|env| {
        if !env.object(object)?.set_integrity(env.vm, level)? {
            return Err(env.vm.type_error("Cannot prevent extensions").into());
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_object_freeze(env: EnvArg, object: Handle) -> Status {
    restrict(env, object, Integrity::Frozen)
}

#[unsafe(no_mangle)]
extern "C" fn napi_object_seal(env: EnvArg, object: Handle) -> Status {
    restrict(env, object, Integrity::Sealed)
}

/// As in Node, a proxy is not asked.
#[unsafe(no_mangle)]
extern "C" fn napi_get_prototype(env: EnvArg, object: Handle, result: Out<Handle>) -> Status {
    env.call_js(|env| {
        result.check()?;
        let object = env.object(object)?;
        let prototype = if object.kind().is_proxy() { None } else { object.get_prototype(env.vm)? };
        env.give(result, prototype.map_or(Value::NULL, Value::from))
    })
}

#[unsafe(no_mangle)]
extern "C" fn node_api_set_prototype(env: EnvArg, object: Handle, prototype: Handle) -> Status {
    env.call_js(|env| {
        let prototype = env.value(prototype)?;
        let object = env.object(object)?;
        Status::GenericFailure.unless(prototype.is_null() || prototype.is_object())?;
        Status::GenericFailure.unless(object.set_prototype(env.vm, prototype.as_object())?)
    })
}
