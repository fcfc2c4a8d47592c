//! The calling convention. Every function has two entries, which differ in where the arguments are:
//!
//! ```text
//! in memory       engine      callee   this   address     count       new.target     from anywhere
//! in registers    argument 0  callee   this   argument 1  argument 2  new.target     from native code only
//! ```
//!
//! Those are the six argument registers of the C convention. A function's code has one of the two forms, and its other
//! entry is an adaptor of a few instructions. All Rust code takes its arguments in memory.
//!
//! The engine is also in the *pinned register*: `r15`, or `x21`. Native code reaches it through that, and Rust preserves
//! it, so only [`call_words`] has to set it. `new.target` is `undefined` in a call. The callee leaves the chain of frames as
//! it found it.

use std::arch::{asm, naked_asm};
use std::mem::transmute;

use crate::{Function, FunctionData, Gc, JsResult, NativeFrame, Value, Vm};

/// The arguments lie where the collector sees them, and do not change during the call.
pub type Entry = unsafe extern "C" fn(&Vm, Gc<Function>, Value, *const Value, usize, Value) -> JsResult;

/// Missing arguments are `undefined`. The caller's frame is on top, and [says](NativeFrame::call_word) how many there are.
pub type RegisterEntry = unsafe extern "C" fn(Value, Gc<Function>, Value, Value, Value, Value) -> JsResult;

pub const REGISTER_ARGUMENTS: usize = 3;

/// Where some code takes its arguments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Convention {
    #[default]
    Memory,
    Registers,
}

/// The start of a function's code.
#[derive(Clone, Copy)]
pub enum Start {
    Memory(Entry),
    Registers(RegisterEntry),
}

impl Start {
    /// # Safety
    /// The code at `address` follows `convention`.
    pub(crate) unsafe fn new(convention: Convention, address: usize) -> Start {
        // SAFETY: the caller's promise.
        unsafe {
            match convention {
                Convention::Memory => Start::Memory(transmute::<usize, Entry>(address)),
                Convention::Registers => Start::Registers(transmute::<usize, RegisterEntry>(address)),
            }
        }
    }

    pub(crate) fn entries(self) -> (Entry, RegisterEntry) {
        match self {
            Start::Memory(entry) => (entry, store_arguments),
            Start::Registers(entry) => (load_arguments, entry),
        }
    }

    /// # Safety
    /// This is code of `callee`, and the collector can see `arguments`.
    #[inline(always)]
    pub unsafe fn call(
        self,
        vm: &Vm,
        callee: Gc<Function>,
        this: Value,
        arguments: &[Value],
        new_target: Value,
    ) -> JsResult {
        let (address, [first, second, third]) = match self {
            Start::Memory(entry) => {
                let engine = std::ptr::from_ref(vm).expose_provenance();
                (
                    entry as usize,
                    [engine, arguments.as_ptr().expose_provenance(), arguments.len()].map(|word| word as u64),
                )
            }
            Start::Registers(entry) => {
                (entry as usize, [0, 1, 2].map(|nth| arguments.get(nth).unwrap_or(&Value::UNDEFINED).bits()))
            }
        };
        let words = [first, callee.address() as u64, this.bits(), second, third, new_target.bits()];
        // SAFETY: these are the words of the code's convention. Only an adaptor would look at the caller's frame.
        unsafe { call_words(address, vm, words) }
    }
}

#[inline(always)]
unsafe fn call_words(address: usize, vm: &Vm, words: [u64; 6]) -> JsResult {
    let result: u64;
    // SAFETY: this is a call by the C convention, which gives a `JsResult` as one word.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!(
            "call rax",
            inlateout("rax") address => result,
            in("r15") vm,
            in("rdi") words[0],
            in("rsi") words[1],
            in("rdx") words[2],
            in("rcx") words[3],
            in("r8") words[4],
            in("r9") words[5],
            clobber_abi("C"),
        );
        #[cfg(target_arch = "aarch64")]
        asm!(
            "blr x6",
            in("x6") address,
            in("x21") vm,
            inlateout("x0") words[0] => result,
            in("x1") words[1],
            in("x2") words[2],
            in("x3") words[3],
            in("x4") words[4],
            in("x5") words[5],
            clobber_abi("C"),
        );
        transmute::<u64, JsResult>(result)
    }
}

/// The memory entry of code that takes registers.
#[unsafe(naked)]
unsafe extern "C" fn load_arguments(
    _: &Vm,
    _: Gc<Function>,
    _: Value,
    _: *const Value,
    _: usize,
    _: Value,
) -> JsResult {
    #[cfg(target_arch = "x86_64")]
    naked_asm!(
        "mov rax, [rsi + {data}]",
        "mov r10, rcx",
        "mov r11, r8",
        ".irp name, edi, ecx, r8d",
        r"mov \name, {undefined}",
        ".endr",
        "cmp r11, 1",
        "jb 2f",
        "mov rdi, [r10]",
        "je 2f",
        "mov rcx, [r10 + 8]",
        "cmp r11, 3",
        "jb 2f",
        "mov r8, [r10 + 16]",
        "2:",
        "jmp [rax + {entry}]",
        data = const Function::DATA_OFFSET,
        entry = const FunctionData::REGISTER_ENTRY_OFFSET,
        undefined = const Value::UNDEFINED.bits(),
    );
    #[cfg(target_arch = "aarch64")]
    naked_asm!(
        "ldr x16, [x1, {data}]",
        "ldr x16, [x16, {entry}]",
        "mov x9, x3",
        "mov x10, x4",
        ".irp name, x0, x3, x4",
        r"mov \name, {undefined}",
        ".endr",
        "cmp x10, 1",
        "b.lo 2f",
        "ldr x0, [x9]",
        "b.eq 2f",
        "ldr x3, [x9, 8]",
        "cmp x10, 3",
        "b.lo 2f",
        "ldr x4, [x9, 16]",
        "2:",
        "br x16",
        data = const Function::DATA_OFFSET,
        entry = const FunctionData::REGISTER_ENTRY_OFFSET,
        undefined = const Value::UNDEFINED.bits(),
    );
}

/// The register entry of code that takes memory. It puts the arguments in the caller's frame, and says there that it has.
#[unsafe(naked)]
unsafe extern "C" fn store_arguments(_: Value, _: Gc<Function>, _: Value, _: Value, _: Value, _: Value) -> JsResult {
    #[cfg(target_arch = "x86_64")]
    naked_asm!(
        "mov rax, [r15 + {top}]",
        "mov [rax + {arguments}], rdi",
        "mov [rax + {arguments} + 8], rcx",
        "mov [rax + {arguments} + 16], r8",
        "mov r8d, [rax + {call}]",
        "and r8d, {count_mask}",
        "mov [rax + {call} + 4], r8d",
        "lea rcx, [rax + {arguments}]",
        "mov rdi, r15",
        "mov rax, [rsi + {data}]",
        "jmp [rax + {entry}]",
        top = const Vm::TOP_FRAME_OFFSET,
        call = const NativeFrame::CALL_OFFSET,
        count_mask = const NativeFrame::COUNT_MASK,
        arguments = const size_of::<NativeFrame>(),
        data = const Function::DATA_OFFSET,
        entry = const FunctionData::ENTRY_OFFSET,
    );
    #[cfg(target_arch = "aarch64")]
    naked_asm!(
        "ldr x9, [x21, {top}]",
        "stp x0, x3, [x9, {arguments}]",
        "str x4, [x9, {arguments} + 16]",
        "ldr w4, [x9, {call}]",
        "and w4, w4, {count_mask}",
        "str w4, [x9, {call} + 4]",
        "add x3, x9, {arguments}",
        "mov x0, x21",
        "ldr x16, [x1, {data}]",
        "ldr x16, [x16, {entry}]",
        "br x16",
        top = const Vm::TOP_FRAME_OFFSET,
        call = const NativeFrame::CALL_OFFSET,
        count_mask = const NativeFrame::COUNT_MASK,
        arguments = const size_of::<NativeFrame>(),
        data = const Function::DATA_OFFSET,
        entry = const FunctionData::ENTRY_OFFSET,
    );
}
