//! What add-ons attach to an object, unseen by the program: a wrapped pointer and a type tag. Also externals.
//!
//! An object that an add-on's constructor has made *is* its marks. Any other has them under a private name.

use std::cell::{Cell, OnceCell};

use upshift_runtime::addons::External;
use upshift_vm::{
    Attributes, Field, Gc, Instance, Intrinsic, Kind, Layout, Object, PropertyKey, Shape, Symbol, trace_fields,
};

use crate::abi::{Data, Out, required};
use crate::env::{Env, EnvArg};
use crate::functions::ClassId;
use crate::handles::Handle;
use crate::references::{Finalize, Finalizer, Reference, Ticket};
use crate::status::{Outcome, Status};

type TypeTag = [u64; 2];

#[derive(Clone, Copy)]
struct Wrap {
    data: Data,
    finalizer: Option<Ticket>,
}

#[derive(Default)]
pub struct Marks {
    /// Whose constructor has made the object.
    pub class: Option<ClassId>,
    wrap: Cell<Option<Wrap>>,
    tag: Cell<Option<TypeTag>>,
}
trace_fields!(Marks {} untraced { class, wrap, tag });

#[derive(Default)]
pub struct MarksKey(OnceCell<Field<PropertyKey>>);
trace_fields!(MarksKey { 0 });

impl Marks {
    pub fn of_class(class: Option<ClassId>) -> Marks {
        Marks { class, ..Marks::default() }
    }

    #[inline]
    fn find(env: &Env, object: Gc<Object>) -> Option<Gc<Instance<Marks>>> {
        object.instance().or_else(|| {
            let key = env.addons.marks_key.0.get()?.get();
            object.ordinary_get_own_property(env.vm, key)?.value.as_instance()
        })
    }

    fn find_or_add(env: &Env, object: Gc<Object>) -> Gc<Instance<Marks>> {
        Marks::find(env, object).unwrap_or_else(|| {
            let vm = env.vm;
            let key = env.addons.marks_key.0.get_or_init(|| Field::new(Symbol::private(vm, vm.intern("marks")).into()));
            let marks = Instance::new(vm, vm.intrinsic(Intrinsic::ObjectPrototype), Marks::default());
            object.put(vm, key.get(), marks, Attributes::WRITABLE);
            marks
        })
    }
}

#[inline]
fn wrapped(env: &Env, object: Handle) -> Outcome<(Gc<Instance<Marks>>, Wrap)> {
    let marks = required(Marks::find(env, required(env.value(object)?.as_object())?))?;
    Ok((marks, required(marks.wrap.get())?))
}

#[unsafe(no_mangle)]
extern "C" fn napi_wrap(
    env: EnvArg,
    object: Handle,
    data: Data,
    finalize: Option<Finalize>,
    hint: Data,
    result: Out<&Reference>,
) -> Status {
    env.call_js(|env| {
        let object = required(env.value(object)?.as_object())?;
        let marks = Marks::find_or_add(env, object);
        // An add-on that takes the reference can delete it only from a finalizer.
        Status::InvalidArg.unless(marks.wrap.get().is_none() && (finalize.is_some() || !result.is_wanted()))?;
        let watch = |finalizer| env.addons.references.watch(object.into(), finalizer, result).ticket();
        marks.wrap.set(Some(Wrap { data, finalizer: Finalizer::new(env, finalize, data, hint).map(watch) }));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_unwrap(env: EnvArg, object: Handle, result: Out<Data>) -> Status {
    env.call_js(|env| result.put(wrapped(env, object)?.1.data))
}

#[unsafe(no_mangle)]
extern "C" fn napi_remove_wrap(env: EnvArg, object: Handle, result: Out<Data>) -> Status {
    env.call_js(|env| {
        let (marks, wrap) = wrapped(env, object)?;
        marks.wrap.set(None);
        wrap.finalizer.inspect(|&ticket| env.addons.references.cancel_finalizer(ticket));
        result.offer(wrap.data);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_type_tag_object(env: EnvArg, object: Handle, tag: Option<&TypeTag>) -> Status {
    env.call_js(|env| {
        let object = env.value(object)?.to_object(env.vm)?;
        let tag = required(tag)?;
        let marks = Marks::find_or_add(env, object);
        Status::InvalidArg.unless(marks.tag.get().is_none())?;
        marks.tag.set(Some(*tag));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_check_object_type_tag(
    env: EnvArg,
    object: Handle,
    tag: Option<&TypeTag>,
    result: Out<bool>,
) -> Status {
    env.call_js(|env| {
        let marks = Marks::find(env, env.value(object)?.to_object(env.vm)?);
        result.put(marks.and_then(|marks| marks.tag.get()) == Some(*required(tag)?))
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_external(
    env: EnvArg,
    data: Data,
    finalize: Option<Finalize>,
    hint: Data,
    result: Out<Handle>,
) -> Status {
    env.call_js(|env| {
        result.check()?;
        let shape = Shape::root(env.vm, None, Layout::of(Kind::Instance));
        let external = Instance::with_shape(env.vm, shape, External { address: data.0.expose_provenance() });
        external.object().ordinary_prevent_extensions(env.vm);
        if let Some(finalizer) = Finalizer::new(env, finalize, data, hint) {
            env.addons.references.watch(external.into(), finalizer, Out::NONE);
        }
        env.give(result, external)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_value_external(env: EnvArg, value: Handle, result: Out<Data>) -> Status {
    env.call(|env| {
        let external = required(env.value(value)?.as_instance::<External>())?;
        result.put(Data(std::ptr::with_exposed_provenance_mut(external.data.address)))
    })
}
