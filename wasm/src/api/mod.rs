//! The `WebAssembly` namespace and its classes.

/// The rows of a class as Web IDL defines it.
macro_rules! interface {
    ($name:literal, $length:literal, $construct:expr, $id:ident [$($statics:expr),* $(,)?],
        $prototype:ident [$($members:expr),* $(,)?]) => {
        &[
            upshift_vm::IntrinsicSpec {
                id: Intrinsic::$id,
                base: upshift_vm::Base::Function(
                    upshift_vm::Native::constructor($name, $length, $construct),
                    Intrinsic::FunctionPrototype,
                ),
                members: &[upshift_vm::Member::prototype(Intrinsic::$prototype), $($statics),*],
            },
            upshift_vm::IntrinsicSpec {
                id: Intrinsic::$prototype,
                base: upshift_vm::Base::Object(Some(Intrinsic::ObjectPrototype)),
                members: &[
                    upshift_vm::Member::intrinsic("constructor", Intrinsic::$id),
                    $($members,)*
                    upshift_vm::Member::string_tag(concat!("WebAssembly.", $name)),
                ],
            },
        ]
    };
}

mod errors;
mod exception;
mod gc_object;
mod global;
mod idl;
mod instance;
mod memory;
mod module;
mod namespace;
mod streaming;
mod table;
mod tag;

pub use exception::Exception;
pub use gc_object::GcObject;
pub use global::{as_global, exported_global};
pub use memory::{MAPPING_WEIGHT, Memory, count_growth};
pub use module::kind_of;
pub use table::{as_table, exported_table};
pub use tag::Tag;

use std::sync::Arc;
use upshift_vm::{IntrinsicSpec, Portable, Value};

pub const FAMILIES: &[&[IntrinsicSpec]] = &[
    namespace::INTRINSICS,
    module::INTRINSICS,
    instance::INTRINSICS,
    memory::INTRINSICS,
    table::INTRINSICS,
    global::INTRINSICS,
    tag::INTRINSICS,
    exception::INTRINSICS,
    errors::COMPILE_ERROR,
    errors::LINK_ERROR,
    errors::RUNTIME_ERROR,
];

/// Modules and shared memories can be posted to other threads.
fn portable(value: Value) -> Option<Arc<dyn Portable>> {
    match module::as_module(value) {
        Some(module) => Some(module),
        None => Some(value.as_instance::<Memory>()?.shared()?),
    }
}
