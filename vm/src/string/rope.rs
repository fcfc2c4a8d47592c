//! Concatenation, and flattening the ropes that it makes.

use super::{JsString, ShortText, Unit};
use crate::events::Work;
use crate::heap::{Gc, HeapCell, Kind, Space};
use crate::{JsResult, Value, Vm};

impl JsString {
    #[inline]
    pub fn concat(&self, vm: &Vm, right: Gc<JsString>) -> JsResult<Gc<JsString>> {
        let length = self.len() + right.len();
        let wide = self.is_wide() || right.is_wide();
        if self.is_empty() || right.is_empty() {
            return Ok(if self.is_empty() { right } else { self.gc() });
        }
        if length > Self::MAX_LENGTH {
            return Err(vm.string_too_long());
        }
        if length >= Self::MIN_PAIR_LENGTH {
            return Ok(JsString::pair(vm, Kind::RopeString, length, wide, self.gc(), right.into()));
        }
        Ok(match self.as_short().zip(right.as_short()) {
            Some((left, right)) => left.followed_by(right).allocate(vm),
            None => self.concat_wide(vm, right),
        })
    }

    #[inline(never)]
    fn concat_wide(&self, vm: &Vm, right: Gc<JsString>) -> Gc<JsString> {
        JsString::utf16_with(vm, self.len() + right.len(), |target| {
            let (head, tail) = target.split_at_mut(self.len());
            self.write(head);
            right.write(tail);
        })
    }

    /// Those of a rope.
    #[inline]
    pub(crate) fn halves(&self) -> Option<[Gc<JsString>; 2]> {
        let pair = self.as_pair()?;
        Some([pair.first.get(), pair.second.get().as_string()?])
    }

    #[inline(never)]
    pub(super) fn flatten(&self, vm: &Vm) {
        vm.charge_with(Work::HelperStep, || 10 + 3 * self.count_pieces());
        let flat = if self.is_wide() {
            JsString::flat(vm, Space::YoungData, self.len(), |target: &mut [u16]| self.write(target))
        } else {
            JsString::flat(vm, Space::YoungData, self.len(), |target: &mut [u8]| self.write(target))
        };
        self.redirect(flat);
    }

    /// Those that `write` visits.
    fn count_pieces(&self) -> usize {
        let mut count = 1;
        let mut string = self.gc();
        while let Some([left, right]) = string.halves() {
            let [shorter, longer] = if left.len() < right.len() { [left, right] } else { [right, left] };
            count += if left == right { 1 } else { shorter.count_pieces() };
            string = longer;
        }
        count
    }

    /// Makes a rope or a slice into a slice of all of `flat`, which has the same characters.
    pub(super) fn redirect(&self, flat: Gc<JsString>) {
        if let Some(pair) = self.as_pair() {
            pair.first.set(&*pair, flat);
            pair.second.init(Value::int(0));
            self.header.kind.set(Kind::SliceString as u8);
            self.bits.set(self.bits.get() & !Self::WIDE | flat.bits.get() & Self::WIDE);
        }
    }

    #[inline(always)]
    pub(super) fn write<U: Unit>(&self, target: &mut [U]) {
        match self.flat_text() {
            Some(text) => U::copy(target, text),
            None => self.write_rope(target),
        }
    }

    /// Recurses into the shorter half only, so the depth is logarithmic.
    fn write_rope<U: Unit>(&self, mut target: &mut [U]) {
        let mut string = self.gc();
        while string.is_rope() {
            let pair = string.as_pair().expect("it is a rope");
            let left = pair.first.get();
            let right = pair.second.get().as_string().expect("it is a rope");
            // A short piece is written as a whole block, whose other part the longer half will overwrite.
            if let Some(block) = right.as_last_block()
                && let Some(end) = target.last_chunk_mut()
            {
                *end = block.map(U::from_latin1);
                let rest = target.len() - right.len();
                string = left;
                target = &mut target[..rest];
                continue;
            }
            let (head, tail) = target.split_at_mut(left.len());
            if left == right {
                left.write(head);
                return tail.copy_from_slice(head);
            }
            if left.len() < right.len() {
                left.write(head);
                string = right;
                target = tail;
            } else {
                right.write(tail);
                string = left;
                target = head;
            }
        }
        U::copy(target, string.text_in_base());
    }

    /// A block that ends with the characters, if this is a short Latin-1 string.
    #[inline(always)]
    fn as_last_block(&self) -> Option<[u8; ShortText::MAX_LENGTH]> {
        self.is_short().then(|| self.block_before(self.len()))
    }
}
