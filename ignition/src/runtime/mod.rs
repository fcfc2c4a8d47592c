//! The bodies of the [`RuntimeFunction`]s, which both tiers call, and the objects behind resumable functions.

mod async_function;
mod async_generator;
mod bindings;
pub mod dispose;
mod generator;
mod iterators;
mod objects;

pub use async_generator::enqueue_request;
pub use generator::Generator;
pub use iterators::{AsyncFromSyncIterator, spread_array};

use upshift_vm::{Intrinsic, JsResult, Object, Symbol, Value, Vm};

use crate::bytecode::RuntimeFunction;
use crate::module;

/// A context is a `ValueArray` that holds its parent, and from this index on its slots.
pub(crate) const FIRST_SLOT: usize = 1;

/// It takes the registers of a `CallRuntime`, of which there are at least as many as its arity.
pub type RuntimeFn = fn(&Vm, &[Value]) -> JsResult;

#[inline]
pub fn function(which: RuntimeFunction) -> RuntimeFn {
    use RuntimeFunction::*;
    match which {
        ThrowTypeError => |vm, a| Err(vm.type_error(a[0].to_js_string(vm)?)),
        ThrowReferenceError => |vm, a| Err(vm.reference_error(a[0].to_js_string(vm)?)),
        ThrowIteratorResultNotObject => |vm, a| vm.expect_iterator_result(a[0]).map(Value::from),

        ToObject => |vm, a| a[0].to_object(vm).map(Value::from),
        CreateBareObject => |vm, _| Ok(Object::with_prototype(vm, None).into()),
        CreateRegExp => |vm, a| objects::create_regexp(vm, a[0]),
        SetLiteralPrototype => |vm, a| objects::set_literal_prototype(vm, a[0], a[1]),
        SpreadAtOnce => |vm, a| iterators::spread_at_once(vm, a[0], &a[1..]),
        SpreadArray => |vm, a| spread_array(vm, a[0], &a[1..]).map(Value::from),
        AppendArray => |vm, a| iterators::append_array(vm, a[0], a[1], a[2]),
        CopyDataProperties => |vm, a| objects::copy_data_properties(vm, a[0], a[1], &a[2..]),
        DeleteProperty => |vm, a| objects::delete_property(vm, a[0], a[1], a[2]),
        GetSuper => |vm, a| objects::get_super(vm, a[0], a[1], a[2]),
        SetSuper => |vm, a| objects::set_super(vm, a[0], a[1], a[2], a[3], a[4]),

        SetFunctionName => |vm, a| objects::set_function_name(vm, a[0], a[1], a[2]),
        DefineClass => |vm, a| objects::define_class(vm, a[0], a[1]),
        DefineMethod => |vm, a| objects::define_method(vm, a[0], a[1], a[2]),
        DefineGetter => |vm, a| objects::define_getter(vm, a[0], a[1], a[2], a[3]),
        DefineSetter => |vm, a| objects::define_setter(vm, a[0], a[1], a[2], a[3]),
        CreatePrivateSymbol => |vm, a| Ok(Symbol::private(vm, a[0].to_js_string(vm)?).into()),
        MapArguments => |vm, a| objects::map_arguments(vm, a[0], a[1], a[2]),

        CheckGlobalDeclarations => |vm, a| bindings::check_global_declarations(vm, a[0]),
        DeclareGlobals => |vm, a| bindings::declare_globals(vm, a[0], a[1]),
        DeclareGlobalFunction => |vm, a| bindings::declare_global_function(vm, a[0], a[1], a[2]),
        InitializeGlobalLexical => |vm, a| bindings::initialize_global_lexical(vm, a[0], a[1]),
        HoistToGlobal => |vm, a| bindings::hoist_to_global(vm, a[0], a[1]),
        DeleteGlobal => |vm, a| bindings::delete_global(vm, a[0]),
        DeclareEvalVariable => |vm, a| bindings::declare_eval_variable(vm, a[0], a[1]),
        HasObjectBinding => |vm, a| bindings::has_object_binding(vm, a[0], a[1]),
        GetObjectBinding => |vm, a| bindings::get_object_binding(vm, a[0], a[1], a[2]),
        SetObjectBinding => |vm, a| bindings::set_object_binding(vm, a[0], a[1], a[2], a[3]),
        IsEval => |vm, a| Ok((a[0] == vm.intrinsic(Intrinsic::Eval).into()).into()),
        DirectEval => |vm, a| bindings::direct_eval(vm, a[0], a[1], a[2]),

        CloseIterator => |vm, a| iterators::close(vm, a[0], a[1], a[2]),
        CloseIteratorAfterThrow => |vm, a| iterators::close_after_throw(vm, a[0], a[1], a[2]),
        GetAsyncIterator => |vm, a| iterators::get_async_iterator(vm, a[0]),

        CreateGenerator => |vm, a| generator::create_generator(vm, a[0]),
        FinishGenerator => |vm, a| generator::finish_generator(vm, a[0], a[1]),
        CreateAsyncActivation => |vm, a| async_function::create_activation(vm, a[0]),
        Await => |vm, a| async_function::await_value(vm, a[0], a[1]),
        ResolveAsyncFunction => |vm, a| async_function::resolve(vm, a[0], a[1]),
        RejectAsyncFunction => |vm, a| async_function::reject(vm, a[0], a[1]),

        CreateDisposeStack => |vm, _| dispose::create_stack(vm),
        AddDisposable => |vm, a| dispose::add_resource(vm, a[0], a[1], a[2]),
        AddDisposeError => |vm, a| dispose::add_error(vm, a[0], a[1]),
        DisposeNext => |vm, a| dispose::dispose_next(vm, a[0]),

        ImportCall => |vm, a| module::import_call(vm, a[0], a[1]),
        ImportMeta => |vm, a| module::import_meta(vm, a[0]),
    }
}
