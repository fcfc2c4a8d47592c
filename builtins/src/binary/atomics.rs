//! 25.4 The Atomics Object

use super::{Typed, validate, wait};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering::SeqCst};
use upshift_vm::typed_array::ElementType;
use upshift_vm::{Args, Base, Intrinsic, IntrinsicSpec, JsResult, Known, Member, Value, Vm, leaf};

/// A function of an array, an index and an operand, which gives what the element was.
macro_rules! modifier {
    ($name:literal, $operation:expr) => {
        Member::known(
            $name,
            3,
            |vm, args| read_modify_write(vm, args, $operation),
            Known::StaticLeaf(
                leaf!(ANY, mut |vm, array, index, operand| {
                    let access = Access::plain(array, index)?;
                    Some(access.finish(vm, $operation(access.array.element_type.try_encode(operand)?)))
                })
                .leaf(),
            ),
        )
    };
}

const LOAD: Known = Known::StaticLeaf(
    leaf!(ANY, mut |vm, array, index, _| Some(Access::plain(array, index)?.finish(vm, Operation::Load))).leaf(),
);

const STORE: Known = Known::StaticLeaf(
    leaf!(INT32, mut |_, array, index, value| {
        let access = Access::plain(array, index).filter(|_| value.is_int())?;
        access.perform(Operation::Exchange(access.array.element_type.try_encode(value)?));
        Some(value)
    })
    .leaf(),
);

pub(super) const ATOMICS: IntrinsicSpec = IntrinsicSpec {
    id: Intrinsic::Atomics,
    base: Base::Object(Some(Intrinsic::ObjectPrototype)),
    members: &[
        modifier!("add", Operation::Add),
        modifier!("and", Operation::And),
        Member::method("compareExchange", 4, compare_exchange),
        modifier!("exchange", Operation::Exchange),
        Member::method("isLockFree", 1, |vm, args| {
            Ok([1.0, 2.0, 4.0, 8.0].contains(&args.get(0).to_integer(vm)?).into())
        }),
        Member::known("load", 2, |vm, args| Access::to_integer(vm, args)?.run(vm, Operation::Load), LOAD),
        Member::method("notify", 3, wait::notify),
        modifier!("or", Operation::Or),
        Member::method("pause", 0, pause),
        Member::known("store", 3, store, STORE),
        modifier!("sub", Operation::subtract),
        Member::method("wait", 4, wait::wait),
        Member::method("waitAsync", 4, wait::wait_async),
        modifier!("xor", Operation::Xor),
        Member::string_tag("Atomics"),
    ],
};

/// The operands are the bits of elements.
#[derive(Clone, Copy)]
pub(super) enum Operation {
    Load,
    Add(u64),
    And(u64),
    Or(u64),
    Xor(u64),
    Exchange(u64),
    CompareExchange { expected: u64, new: u64 },
}

impl Operation {
    fn subtract(bits: u64) -> Operation {
        Operation::Add(bits.wrapping_neg())
    }
}

/// An element of an array of integers, which was in bounds when it was named.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub array: Typed,
    index: usize,
}

impl Access {
    /// 25.4.3.3 ValidateAtomicAccessOnIntegerTypedArray
    fn to_integer(vm: &Vm, args: &Args<'_>) -> JsResult<Access> {
        let array = validate(vm, args.get(0))?;
        if !holds_integers(array) {
            return Err(vm.type_error(format_args!("{:?} is not an integer typed array", args.get(0))));
        }
        Access::new(vm, array, args.get(1))
    }

    /// Likewise, where that converts nothing and does not throw.
    #[inline(always)]
    fn plain(array: Value, index: Value) -> Option<Access> {
        let array = array.as_typed_array().filter(|&array| holds_integers(array))?;
        let index = index.as_int()? as usize;
        (index < array.length.get()).then_some(Access { array, index })
    }

    /// 25.4.3.2 ValidateAtomicAccess
    pub fn new(vm: &Vm, array: Typed, index: Value) -> JsResult<Access> {
        let length = array.length.get();
        Access { array, index: index.to_index(vm, "atomic access index")? as usize }.within(vm, length)
    }

    fn within(self, vm: &Vm, length: usize) -> JsResult<Access> {
        if self.index < length { Ok(self) } else { Err(vm.range_error("Invalid atomic access index")) }
    }

    pub fn byte_index(self) -> usize {
        self.array.byte_offset() + self.index * self.array.element_type.size()
    }

    /// 25.4.3.4 RevalidateAtomicAccess, and then the operation. Returns what the element was.
    fn run(self, vm: &Vm, operation: Operation) -> JsResult {
        self.within(vm, validate(vm, self.array.into())?.length.get())?;
        Ok(self.finish(vm, operation))
    }

    #[inline(always)]
    fn finish(self, vm: &Vm, operation: Operation) -> Value {
        self.array.element_type.decode(vm, self.perform(operation))
    }

    /// The element is in bounds.
    #[inline(always)]
    pub fn perform(self, operation: Operation) -> u64 {
        let size = self.array.element_type.size();
        let bytes = self.array.bytes();
        let address = bytes[self.index * size].as_ptr();
        macro_rules! perform_as {
            ($atomic:ty) => {{
                // SAFETY: the element is in bounds and aligned.
                let atomic = unsafe { <$atomic>::from_ptr(address.cast()) };
                match operation {
                    Operation::Load => atomic.load(SeqCst),
                    Operation::Add(bits) => atomic.fetch_add(bits as _, SeqCst),
                    Operation::And(bits) => atomic.fetch_and(bits as _, SeqCst),
                    Operation::Or(bits) => atomic.fetch_or(bits as _, SeqCst),
                    Operation::Xor(bits) => atomic.fetch_xor(bits as _, SeqCst),
                    Operation::Exchange(bits) => atomic.swap(bits as _, SeqCst),
                    Operation::CompareExchange { expected, new } => {
                        atomic.compare_exchange(expected as _, new as _, SeqCst, SeqCst).unwrap_or_else(|old| old)
                    }
                }
            }};
        }
        match size {
            1 => perform_as!(AtomicU8).into(),
            2 => perform_as!(AtomicU16).into(),
            4 => perform_as!(AtomicU32).into(),
            _ => perform_as!(AtomicU64),
        }
    }
}

#[inline(always)]
fn holds_integers(array: Typed) -> bool {
    !array.element_type.is_float() && array.element_type != ElementType::Uint8Clamped
}

/// 25.4.3.17 AtomicReadModifyWrite
fn read_modify_write(vm: &Vm, args: &Args<'_>, operation: fn(u64) -> Operation) -> JsResult {
    let access = Access::to_integer(vm, args)?;
    access.run(vm, operation(access.array.element_type.encode(vm, args.get(2))?))
}

/// 25.4.6 Atomics.compareExchange ( typedArray, index, expectedValue, replacementValue )
fn compare_exchange(vm: &Vm, args: &Args<'_>) -> JsResult {
    let access = Access::to_integer(vm, args)?;
    let operand = |index| access.array.element_type.encode(vm, args.get(index));
    access.run(vm, Operation::CompareExchange { expected: operand(2)?, new: operand(3)? })
}

/// Atomics.pause ( )
fn pause(_: &Vm, _: &Args<'_>) -> JsResult {
    std::hint::spin_loop();
    Ok(Value::UNDEFINED)
}

/// 25.4.11 Atomics.store ( typedArray, index, value )
fn store(vm: &Vm, args: &Args<'_>) -> JsResult {
    let access = Access::to_integer(vm, args)?;
    let value = args.get(2);
    let element_type = access.array.element_type;
    let value = if element_type.is_bigint() { value.to_bigint(vm)?.into() } else { value.to_integer(vm)?.into() };
    access.run(vm, Operation::Exchange(element_type.encode(vm, value)?)).map(|_| value)
}
