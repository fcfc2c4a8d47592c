//! Reading the native stack and the registers.

use std::arch::asm;
use std::mem::MaybeUninit;
use std::ops::Range;

use crate::Embedder;

/// Small integers and boxed numbers fall outside this.
const MAPPABLE: Range<usize> = 1 << 16..1 << 48;

/// The addresses of this thread's stack. It grows down from the end.
pub fn stack_bounds() -> Range<usize> {
    let mut attributes = MaybeUninit::uninit();
    let mut low = std::ptr::null_mut();
    let mut size = 0;
    // SAFETY: the attributes are used only after `pthread_getattr_np` has filled them in.
    unsafe {
        let status = libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr());
        assert_eq!(status, 0, "cannot find this thread's stack");
        libc::pthread_attr_getstack(attributes.as_ptr(), &mut low, &mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    low as usize..low as usize + size
}

/// Keeps `pointer` in a register or on the stack until here, and so keeps alive the cell that it points into.
#[inline(always)]
pub fn keep_alive<T>(pointer: *const T) {
    // SAFETY: it is no instruction at all. It may read memory, so no access moves past it.
    unsafe { asm!("/* {} */", in(reg) pointer, options(nostack, preserves_flags)) };
}

/// Zeroes the `bytes` below the caller's frame, and the registers that a call may change.
///
/// A frame has words that it never writes: padding, and the slots of paths that it does not take. They keep what an
/// earlier call left there, and the collector takes that for a root. Frames that are laid after this have none.
#[inline(always)]
pub fn clear_dead_stack(bytes: usize) {
    let bytes = bytes.next_multiple_of(64);
    // SAFETY: nothing lives below the stack pointer, and every stack has far more than this in reserve.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!(
            "mov rdi, rsp",
            ".irp name, eax, edx, esi, r8d, r9d, r10d, r11d",
            r"xor \name, \name",
            ".endr",
            ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15",
            r"xorps xmm\n, xmm\n",
            ".endr",
            "2:",
            "sub rdi, 64",
            ".irp offset, 0, 16, 32, 48",
            r"movups [rdi + \offset], xmm0",
            ".endr",
            "sub rcx, 64",
            "jg 2b",
            in("rcx") bytes,
            clobber_abi("C"),
        );
        #[cfg(target_arch = "aarch64")]
        asm!(
            "mov x1, sp",
            "2:",
            "stp xzr, xzr, [x1, -16]!",
            "subs x0, x0, 16",
            "b.gt 2b",
            ".irp n, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17",
            r"mov x\n, xzr",
            ".endr",
            ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31",
            r"movi v\n\().2d, 0",
            ".endr",
            in("x0") bytes,
            clobber_abi("C"),
        );
    }
}

/// How far below the caller's frame the dead stack holds anything, up to the first long run of zeros.
#[inline(never)]
pub(crate) fn dirty_depth(stack: &Range<usize>) -> usize {
    /// More than any frame leaves unwritten.
    const BLOCK: usize = 8 << 10;
    let mut registers = [0; SAVED_REGISTERS];
    let top = save_registers(&mut registers);
    let is_dirty = |start: usize| {
        // SAFETY: the block lies in this thread's stack, well above its guard.
        (0..BLOCK / 8).fold(0, |bits, word| bits | unsafe { (start as *const u64).add(word).read_volatile() }) != 0
    };
    let blocks = (1..).map(|count| top - count * BLOCK).take_while(|&start| start > stack.start + 8 * BLOCK);
    // The first holds this very frame.
    (1 + blocks.skip(1).take_while(|&start| is_dirty(start)).count()) * BLOCK
}

/// Runs `body` with the address from which the stack holds all of the caller's roots, its registers included.
///
/// The caller should do nothing else, and `body` should not be inlined: then no frame of the collector is scanned.
#[inline(always)]
pub(crate) fn with_stack_top<T>(body: impl FnOnce(usize) -> T) -> T {
    // A callee-saved register is either still intact, or was saved on the stack by a frame above this point.
    let mut registers = [0; SAVED_REGISTERS];
    let result = body(save_registers(&mut registers));
    keep_alive(&registers);
    result
}

/// The parts of the stack that need not be scanned, from the top down.
#[derive(Default)]
pub struct KnownFrames {
    ranges: Vec<Range<usize>>,
    live: Vec<usize>,
}

impl KnownFrames {
    /// Of the words in `range`, only those at the addresses `live` can be roots.
    pub fn add(&mut self, range: Range<usize>, live: impl Iterator<Item = usize>) {
        self.ranges.push(range);
        self.live.extend(live);
    }
}

/// The words of the stack and the registers that may be addresses in the heap, sorted.
#[derive(Default)]
pub(crate) struct StackWords {
    words: Vec<usize>,
    /// The depth of the stack.
    pub scanned_bytes: usize,
}

impl StackWords {
    /// `top` comes from a [`with_stack_top`] that is still running.
    pub fn capture<E: Embedder>(&mut self, e: &E, stack: &Range<usize>, top: usize) {
        assert!(stack.contains(&top), "a heap must be used on the thread that made it");
        self.words.clear();
        self.scanned_bytes = stack.end - top;
        let mut known = KnownFrames::default();
        e.describe_frames(&mut known);
        let starts = [top].into_iter().chain(known.ranges.iter().map(|range| range.end));
        let ends = known.ranges.iter().map(|range| range.start).chain([stack.end]);
        let unknown = starts.zip(ends).flat_map(|(start, end)| (start..end).step_by(size_of::<usize>()));
        for address in unknown.chain(known.live.iter().copied()) {
            // SAFETY: this part of the stack is mapped.
            let word = unsafe { (address as *const usize).read_volatile() };
            if MAPPABLE.contains(&word) && !stack.contains(&word) {
                self.words.push(word);
            }
        }
        self.words.sort_unstable();
        self.words.dedup();
    }

    /// The words that point into `range` or just past it.
    pub fn touching(&self, range: Range<usize>) -> &[usize] {
        let rest = &self.words[self.words.partition_point(|&word| word < range.start)..];
        &rest[..rest.iter().take_while(|&&word| word <= range.end).count()]
    }
}

#[cfg(target_arch = "x86_64")]
const SAVED_REGISTERS: usize = 6;
#[cfg(target_arch = "aarch64")]
const SAVED_REGISTERS: usize = 20;

/// Stores the callee-saved registers, and returns the stack pointer.
#[inline(always)]
fn save_registers(registers: &mut [usize; SAVED_REGISTERS]) -> usize {
    let top;
    // SAFETY: this writes only `registers`.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!(
            "mov [rdi], rbx",
            "mov [rdi + 8], rbp",
            "mov [rdi + 16], r12",
            "mov [rdi + 24], r13",
            "mov [rdi + 32], r14",
            "mov [rdi + 40], r15",
            "mov rax, rsp",
            in("rdi") registers.as_mut_ptr(),
            out("rax") top,
        );
        // A compiler may park a pointer in a floating-point register.
        #[cfg(target_arch = "aarch64")]
        asm!(
            "stp x19, x20, [x0]",
            "stp x21, x22, [x0, 16]",
            "stp x23, x24, [x0, 32]",
            "stp x25, x26, [x0, 48]",
            "stp x27, x28, [x0, 64]",
            "stp x29, x30, [x0, 80]",
            "stp d8, d9, [x0, 96]",
            "stp d10, d11, [x0, 112]",
            "stp d12, d13, [x0, 128]",
            "stp d14, d15, [x0, 144]",
            "mov x1, sp",
            in("x0") registers.as_mut_ptr(),
            out("x1") top,
        );
    }
    top
}
