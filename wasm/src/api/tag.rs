//! `WebAssembly.Tag`, which belongs to no store: each that needs it has a twin.

use super::idl::{self, Dictionary};
use crate::engine::engine;
use crate::errors::allocated;
use upshift_vm::{Args, Field, Gc, Instance, Intrinsic, IntrinsicSpec, JsResult, Vm, trace_fields};
use wasmtime::{ExnType, FuncType, TagType, ValType};

pub static INTRINSICS: &[IntrinsicSpec] = interface!("Tag", 1, construct, WasmTag[], WasmTagPrototype[]);

pub struct Tag {
    pub ty: TagType,
    exception_type: std::cell::OnceCell<ExnType>,
}
trace_fields!(Tag {} untraced { ty, exception_type });

/// Engine state.
#[derive(Default)]
struct JsTag(Field<Option<Gc<Instance<Tag>>>>);
trace_fields!(JsTag { 0 });

impl Tag {
    fn new(ty: TagType) -> Tag {
        Tag { ty, exception_type: Default::default() }
    }

    pub fn create(vm: &Vm, ty: TagType) -> Gc<Instance<Tag>> {
        Instance::new(vm, vm.intrinsic(Intrinsic::WasmTagPrototype), Tag::new(ty))
    }

    /// The JavaScript exception tag.
    pub fn of_javascript(vm: &Vm) -> JsResult<Gc<Instance<Tag>>> {
        let known = &vm.state::<JsTag>().0;
        if let Some(tag) = known.get() {
            return Ok(tag);
        }
        let tag = Tag::create(vm, tag_type(vm, vec![ValType::EXTERNREF])?);
        known.init(Some(tag));
        Ok(tag)
    }

    pub fn exception_type(&self, vm: &Vm) -> JsResult<ExnType> {
        if let Some(ty) = self.exception_type.get() {
            return Ok(ty.clone());
        }
        let ty = allocated(vm, ExnType::from_tag_type(&self.ty))?;
        Ok(self.exception_type.get_or_init(|| ty).clone())
    }
}

fn tag_type(vm: &Vm, parameters: Vec<ValType>) -> JsResult<TagType> {
    Ok(TagType::new(FuncType::new(engine(vm)?, parameters, [])))
}

fn construct(vm: &Vm, args: &Args<'_>) -> JsResult {
    const MAX_PARAMETERS: usize = 1000;
    args.expect_new(vm)?;
    let names = idl::sequence(vm, Dictionary::new(vm, args.get(0))?.required(vm, "parameters")?)?;
    if names.len() > MAX_PARAMETERS {
        return Err(vm.type_error(format_args!("WebAssembly.Tag(): A tag has at most {MAX_PARAMETERS} parameters")));
    }
    let ty = tag_type(vm, names.iter().map(|&name| idl::value_type(vm, name)).collect::<JsResult<_>>()?)?;
    Ok(Instance::new(vm, args.new_prototype(vm, Intrinsic::WasmTagPrototype)?, Tag::new(ty)).into())
}
