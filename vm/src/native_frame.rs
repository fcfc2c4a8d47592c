//! A frame of native code, as the engine reads it.
//!
//! The rest of the native stack is scanned conservatively, but here the compiler has said which words are live. That
//! matters for a frame that lasts: a word that it wrote once, and will never read again, would otherwise keep its cell
//! alive for ever, and with it all that was ever linked to that cell.

use std::cell::Cell;
use std::mem::offset_of;

use upshift_gc::KnownFrames;

use crate::{Code, Frame, Gc, InlinedPosition, REGISTER_ARGUMENTS, Vm};

/// The first words of the frame. Its outgoing arguments follow.
#[repr(C)]
pub struct NativeFrame {
    link: Frame,
    /// Zero while the code is valid, and all ones after. A call's result is compared with it, which finds both an
    /// exception and an invalidation.
    poison: Cell<u64>,
}

/// A call during which the engine may look at the frame.
#[derive(Clone, Copy)]
pub struct Safepoint {
    /// An index into the code's positions.
    pub position: u32,
    /// How many arguments the code itself has put in the frame.
    pub arguments: u32,
}

pub struct FrameMap {
    /// The size of the part of the frame that holds nothing of its callers'.
    pub bytes: u32,
    pub safepoints: Box<[Safepoint]>,
    /// For each 64 words of the frame in turn, a bit for each that is live at each safepoint.
    pub live_words: Box<[u64]>,
}

impl FrameMap {
    fn live_at(&self, safepoint: u32) -> impl Iterator<Item = usize> {
        let groups = self.live_words.iter().skip(safepoint as usize).step_by(self.safepoints.len());
        groups
            .enumerate()
            .flat_map(|(group, &bits)| upshift_gc::set_bits(bits).map(move |bit| group * u64::BITS as usize + bit))
    }

    pub fn size_in_bytes(&self) -> usize {
        size_of_val(&*self.safepoints) + size_of_val(&*self.live_words)
    }
}

impl NativeFrame {
    pub const POISON_OFFSET: usize = offset_of!(NativeFrame, poison);
    /// Of the word that describes the running call. Its low half is [`NativeFrame::call_word`]. Its high half is zero,
    /// until an adaptor has moved so many arguments from registers into this frame.
    pub const CALL_OFFSET: usize = offset_of!(NativeFrame, link.position);
    const COUNT_BITS: u32 = REGISTER_ARGUMENTS.ilog2() + 1;
    pub(crate) const COUNT_MASK: u32 = (1 << NativeFrame::COUNT_BITS) - 1;

    /// For a call at that safepoint, with so many arguments in registers.
    pub fn call_word(safepoint: usize, count: usize) -> u64 {
        (safepoint << NativeFrame::COUNT_BITS | count) as u64
    }

    fn of(frame: &Frame) -> Option<(&NativeFrame, Gc<Code>)> {
        // SAFETY: a frame that code owns starts with a `NativeFrame`.
        frame.code().map(|code| (unsafe { &*std::ptr::from_ref(frame).cast() }, code))
    }

    pub(crate) fn safepoint_of(call_word: usize) -> u32 {
        call_word as u32 >> NativeFrame::COUNT_BITS
    }

    fn safepoint(&self) -> u32 {
        NativeFrame::safepoint_of(self.link.position.get())
    }

    fn arguments_in_memory(&self, map: &FrameMap) -> usize {
        map.safepoints[self.safepoint() as usize].arguments as usize + (self.link.position.get() >> u32::BITS)
    }
}

impl Frame {
    /// Where a frame of native code is, innermost function first.
    pub(crate) fn inlined_positions(&self) -> impl Iterator<Item = InlinedPosition> + use<> {
        let innermost = NativeFrame::of(self).and_then(|(frame, code)| {
            Some((code, code.frame_map.get()?.safepoints.get(frame.safepoint() as usize)?.position))
        });
        innermost.into_iter().flat_map(|(code, position)| code.positions_from(position))
    }
}

impl Gc<Code> {
    /// That position of the code, and then the calls that it was inlined at.
    pub(crate) fn positions_from(self, innermost: u32) -> impl Iterator<Item = InlinedPosition> + use<> {
        let positions = self.borrow().positions.get().map_or(&[][..], Vec::as_slice);
        std::iter::successors(positions.get(innermost as usize), |at| positions.get(at.caller? as usize)).copied()
    }
}

impl Vm {
    /// Makes each frame of `code` leave it when its callee returns.
    pub(crate) fn poison_frames(&self, code: Gc<Code>) {
        for (frame, _) in self.frames().filter_map(NativeFrame::of).filter(|&(_, owner)| owner == code) {
            frame.poison.set(u64::MAX);
        }
    }

    /// Every frame of native code is at a safepoint.
    pub(crate) fn describe_native_frames(&self, known: &mut KnownFrames) {
        for (frame, code) in self.frames().filter_map(NativeFrame::of) {
            let map = code.frame_map.get().expect("the code is installed");
            let start = std::ptr::from_ref(frame).addr();
            let at = frame.safepoint();
            // The link holds the code, so it is scanned too.
            let arguments_end = start + size_of::<NativeFrame>() + frame.arguments_in_memory(map) * 8;
            known.add(arguments_end..start + map.bytes as usize, map.live_at(at).map(|word| start + word * 8));
        }
    }
}
