//! 10.4.1 Bound Function Exotic Objects. One is a builtin whose captures are its target, `this` and arguments.

use super::{Args, Function, FunctionData, Known, Native};
use crate::heap::{Gc, Space, ValueArray};
use crate::{CommonShape, JsResult, Shape, ShapeFlags, Value, Vm};

static BOUND: Native = Native::new("", 0, call_or_construct).known(Known::BoundFunction);
static BOUND_CONSTRUCTOR: Native = Native::constructor("", 0, call_or_construct).known(Known::BoundFunction);

impl FunctionData {
    /// What the functions that are bound to this one have.
    #[inline]
    pub fn bound(&self, vm: &Vm) -> Gc<FunctionData> {
        vm.realm().native_data(vm, if self.kind.is_constructor() { &BOUND_CONSTRUCTOR } else { &BOUND })
    }

    /// Whether a function that is bound to one of these, of `shape`, can be bare. Its `length` and `name` are then made
    /// from this data when they are needed.
    #[inline]
    pub fn binds_bare(&self, vm: &Vm, shape: Gc<Shape>) -> bool {
        shape.has(ShapeFlags::BARE_FUNCTION)
            && shape.prototype() == vm.common_shape(CommonShape::Function).prototype()
            && self.known() != Some(Known::BoundFunction)
    }
}

impl Function {
    /// 10.4.1.3 BoundFunctionCreate, short of `length` and `name`. `bound` is `this`, and then the arguments.
    #[inline]
    pub fn bind(vm: &Vm, target: Gc<Function>, shape: Gc<Shape>, bound: &[Value]) -> Gc<Function> {
        let captures = ValueArray::new(vm, 1 + bound.len().max(1), Value::UNDEFINED);
        let values = std::iter::once(target.into()).chain(bound.iter().copied());
        values.enumerate().for_each(|(index, value)| captures.set(index, value));
        Function::allocate(vm, Space::Young, shape, target.data().bound(vm), captures.into())
    }

    /// A bound function's target, `this` and arguments.
    #[inline]
    pub fn bound_captures<'a>(&self) -> Option<&'a [Value]> {
        let bound = self.data().known() == Some(Known::BoundFunction);
        self.context().cast::<ValueArray>().filter(|_| bound).map(|captures| captures.values())
    }
}

/// 10.4.1.1 \[\[Call]] and 10.4.1.2 \[\[Construct]]
#[inline]
fn call_or_construct(vm: &Vm, args: &Args<'_>) -> JsResult {
    let &[target, this, ref bound @ ..] = args.captures().values() else { unreachable!("`bind` made the captures") };
    let forward = |arguments: &[Value]| match args.new_target {
        Value::UNDEFINED => vm.call(target, this, arguments),
        new_target if new_target == args.callee.into() => Ok(vm.construct(target, arguments, target)?.into()),
        new_target => Ok(vm.construct(target, arguments, new_target)?.into()),
    };
    if bound.is_empty() {
        return forward(args.values);
    }
    let argument = |index| Ok(bound.get(index).copied().unwrap_or_else(|| args.values[index - bound.len()]));
    vm.with_arguments(bound.len() + args.values.len(), argument, forward)
}

/// The call is passed on with no frame of its own.
pub(super) unsafe extern "C" fn entry(
    vm: &Vm,
    callee: Gc<Function>,
    this: Value,
    arguments: *const Value,
    count: usize,
    new_target: Value,
) -> JsResult {
    vm.check_stack()?;
    // SAFETY: the calling convention.
    let values = unsafe { std::slice::from_raw_parts(arguments, count) };
    call_or_construct(vm, &Args { callee, this, new_target, values })
}
