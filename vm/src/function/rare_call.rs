//! The way in which native code calls its rare helpers.

use std::arch::naked_asm;
use std::cell::Cell;
use std::mem::offset_of;

use crate::Vm;

/// A call from cold code that changes no register, so that the hot code around it can keep its values in them.
///
/// The caller fills `helper` and `words`, calls `trampoline`, and finds the result in the first word. The registers wait
/// in the engine, where the collector does not look: those that are dead keep nothing alive, and the live ones are in the
/// frame too. No rare helper runs JavaScript, so there is one such call at a time.
#[repr(C)]
pub struct RareCall {
    pub trampoline: unsafe extern "C" fn(),
    pub words: Cell<[u64; 4]>,
    /// The address of a C function of the engine and the words.
    pub helper: Cell<usize>,
}

impl Default for RareCall {
    fn default() -> RareCall {
        RareCall { trampoline, words: Cell::default(), helper: Cell::default() }
    }
}

/// Room for what the C convention lets a callee change, on either architecture.
#[repr(C, align(16))]
pub(crate) struct SavedRegisters(Cell<[u64; 20 + 2 * 32]>);

impl Default for SavedRegisters {
    fn default() -> SavedRegisters {
        SavedRegisters(Cell::new([0; _]))
    }
}

const WORDS: usize = Vm::RARE_CALL_OFFSET + offset_of!(RareCall, words);
const HELPER: usize = Vm::RARE_CALL_OFFSET + offset_of!(RareCall, helper);

#[cfg(target_arch = "x86_64")]
#[unsafe(naked)]
unsafe extern "C" fn trampoline() {
    naked_asm!(
        ".set .Lat, {saved}",
        ".irp name, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11",
        r"mov [r15 + .Lat], \name",
        ".set .Lat, .Lat + 8",
        ".endr",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15",
        r"movaps [r15 + {saved} + 80 + 16 * \n], xmm\n",
        ".endr",
        "push rbp",
        "mov rbp, rsp",
        "mov rdi, r15",
        "mov rsi, [r15 + {words}]",
        "mov rdx, [r15 + {words} + 8]",
        "mov rcx, [r15 + {words} + 16]",
        "mov r8, [r15 + {words} + 24]",
        "call [r15 + {helper}]",
        "mov [r15 + {words}], rax",
        "pop rbp",
        ".set .Lat, {saved}",
        ".irp name, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11",
        r"mov \name, [r15 + .Lat]",
        ".set .Lat, .Lat + 8",
        ".endr",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15",
        r"movaps xmm\n, [r15 + {saved} + 80 + 16 * \n]",
        ".endr",
        "ret",
        saved = const Vm::SAVED_REGISTERS_OFFSET,
        words = const WORDS,
        helper = const HELPER,
    )
}

#[cfg(target_arch = "aarch64")]
#[unsafe(naked)]
unsafe extern "C" fn trampoline() {
    naked_asm!(
        "stp x29, x30, [sp, -16]!",
        "mov x29, sp",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18",
        r"str x\n, [x21, {saved} + 8 * \n]",
        ".endr",
        ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31",
        r"str q\n, [x21, {saved} + 160 + 16 * \n]",
        ".endr",
        "mov x0, x21",
        ".irp n, 1, 2, 3, 4",
        r"ldr x\n, [x21, {words} + 8 * (\n - 1)]",
        ".endr",
        "ldr x5, [x21, {helper}]",
        "blr x5",
        "str x0, [x21, {words}]",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18",
        r"ldr x\n, [x21, {saved} + 8 * \n]",
        ".endr",
        ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31",
        r"ldr q\n, [x21, {saved} + 160 + 16 * \n]",
        ".endr",
        "ldp x29, x30, [sp], 16",
        "ret",
        saved = const Vm::SAVED_REGISTERS_OFFSET,
        words = const WORDS,
        helper = const HELPER,
    )
}
