//! `CompileError`, `LinkError` and `RuntimeError`.

use upshift_builtins::errors::error;
use upshift_vm::{Base, Intrinsic, IntrinsicSpec, Member, MemberValue, Native};

macro_rules! native_error {
    ($name:literal, $id:ident, $prototype:ident) => {
        &[
            IntrinsicSpec {
                id: Intrinsic::$id,
                base: Base::Function(
                    Native::constructor($name, 1, |vm, args| error(vm, args, Intrinsic::$prototype)),
                    Intrinsic::Error,
                ),
                members: &[Member::prototype(Intrinsic::$prototype)],
            },
            IntrinsicSpec {
                id: Intrinsic::$prototype,
                base: Base::Object(Some(Intrinsic::ErrorPrototype)),
                members: &[
                    Member::intrinsic("constructor", Intrinsic::$id),
                    Member::new("name", MemberValue::Text($name)),
                    Member::new("message", MemberValue::Text("")),
                ],
            },
        ]
    };
}

pub static COMPILE_ERROR: &[IntrinsicSpec] = native_error!("CompileError", WasmCompileError, WasmCompileErrorPrototype);
pub static LINK_ERROR: &[IntrinsicSpec] = native_error!("LinkError", WasmLinkError, WasmLinkErrorPrototype);
pub static RUNTIME_ERROR: &[IntrinsicSpec] = native_error!("RuntimeError", WasmRuntimeError, WasmRuntimeErrorPrototype);
