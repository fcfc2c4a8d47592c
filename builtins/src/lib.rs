//! The ECMAScript standard library.
//!
//! Each family of builtins is a module with a static table, `INTRINSICS`, whose rows are named and ordered as in the
//! specification. Nothing is built until a program uses it. A builtin that takes a callback is written in JavaScript,
//! in a file beside its table, so that the optimizer can inline both; the `NAMED` tables hold the `%Name` intrinsics
//! that such code calls.

use upshift_vm::{Args, JsResult, Library, Value, Vm};

pub mod array;
pub mod binary;
pub mod boolean;
pub mod collections;
pub mod date;
pub mod disposable;
pub mod errors;
pub mod function;
pub mod generator;
pub mod global;
pub mod iterator;
pub mod json;
pub mod math;
pub mod natives;
pub mod number;
pub mod object;
pub mod promise;
pub mod proxy;
pub mod reflect;
pub mod regexp;
pub mod string;
pub mod symbol;

/// Without extensions.
pub const LIBRARY: Library = Library {
    families: &[
        object::INTRINSICS,
        function::INTRINSICS,
        array::INTRINSICS,
        string::INTRINSICS,
        global::INTRINSICS,
        errors::INTRINSICS,
        math::INTRINSICS,
        number::INTRINSICS,
        boolean::INTRINSICS,
        symbol::INTRINSICS,
        iterator::INTRINSICS,
        regexp::INTRINSICS,
        json::INTRINSICS,
        collections::INTRINSICS,
        promise::INTRINSICS,
        generator::INTRINSICS,
        binary::INTRINSICS,
        date::INTRINSICS,
        proxy::INTRINSICS,
        reflect::INTRINSICS,
        disposable::INTRINSICS,
    ],
    extensions: &[],
    absent_globals: &[],
    named: &[array::NAMED, binary::NAMED, collections::NAMED, iterator::NAMED, natives::NAMED],
    test_hooks: natives::NAMED,
    create_regexp: regexp::create,
    combinator_waiter: promise::combinator_waiter,
};

/// For the `toLocale…` methods, which know only `en-US` until the crate `intl` replaces them. `given` begins with the
/// arguments `locales` and `options`.
pub fn expect_no_locale(vm: &Vm, args: &Args<'_>, given: &[Value]) -> JsResult<()> {
    if given.iter().take(2).all(|argument| argument.is_undefined()) {
        return Ok(());
    }
    let name = args.callee.data().name();
    Err(vm.type_error(format_args!(
        "{name} with a locale or options needs the Cargo feature `intl`, which this build lacks"
    )))
}
