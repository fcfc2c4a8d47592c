//! Changing case. Latin-1 takes arithmetic, most other characters a table, and the rest Rust's own conversion.

use super::unicode::convert_stretches;
use super::{Unit, this_string, with_units};
use std::sync::OnceLock;
use upshift_vm::{Args, Gc, JsResult, JsString, Known, ShortText, StringBuilder, Text, Value, Vm, leaf};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Case {
    Lower,
    Upper,
}

/// What each of 256 neighbouring units becomes, or [`IRREGULAR`].
type Page = [u16; 256];

/// For a unit that becomes several, or whose context matters. No other unit becomes this one, which is a surrogate.
const IRREGULAR: u16 = 0xd800;
const CAPITAL_SIGMA: char = '\u{3a3}';

impl Case {
    /// For a unit that does not [leave Latin-1](Case::leaves_latin1). The two cases differ in one bit.
    #[inline(always)]
    fn of_latin1(self, unit: u8) -> u8 {
        let first = if self == Case::Lower { b'A' } else { b'a' };
        let accented = unit.wrapping_sub(first + 0x7f);
        // The signs for times and for division lie among the accented letters.
        let is_letter = (unit.wrapping_sub(first) < 26) | (accented < 31) & (accented != 0x17);
        unit ^ u8::from(is_letter) << 5
    }

    /// Whether it becomes two characters, or a wide one.
    #[inline(always)]
    fn leaves_latin1(self, unit: u8) -> bool {
        (self == Case::Upper) & ((unit == 0xb5) | (unit | 0x20 == 0xff))
    }

    /// For eight ASCII characters.
    #[inline(always)]
    fn of_ascii_word(self, word: u64) -> u64 {
        let each = |byte: u8| u64::from_le_bytes([byte; 8]);
        let first = if self == Case::Lower { b'A' } else { b'a' };
        // A sum reaches the top bit of its byte if the character is at least the bound.
        let letters = (word + each(0x80 - first)) & !(word + each(0x80 - first - 26)) & each(0x80);
        word ^ letters >> 2
    }

    fn of_str(self, text: &str) -> String {
        if self == Case::Lower { text.to_lowercase() } else { text.to_uppercase() }
    }

    /// `None` if the context matters.
    fn of_char(self, character: char, mut push: impl FnMut(char)) -> Option<()> {
        match self {
            Case::Lower if character == CAPITAL_SIGMA => return None,
            Case::Lower => character.to_lowercase().for_each(&mut push),
            Case::Upper => character.to_uppercase().for_each(&mut push),
        }
        Some(())
    }

    #[inline(always)]
    fn of_unit(self, unit: u16) -> u16 {
        static PAGES: [[OnceLock<Box<Page>>; 256]; 2] = [const { [const { OnceLock::new() }; 256] }; 2];
        let [page, index] = unit.to_be_bytes();
        PAGES[self as usize][usize::from(page)].get_or_init(|| self.make_page(page))[usize::from(index)]
    }

    #[cold]
    fn make_page(self, page: u8) -> Box<Page> {
        let convert = |index: usize| {
            let mut units = smallvec::SmallVec::<[u16; 4]>::new();
            let character = char::from_u32(u32::from(page) << 8 | index as u32)?;
            self.of_char(character, |character| units.extend_from_slice(character.encode_utf16(&mut [0; 2])))?;
            (units.len() == 1).then(|| units[0])
        };
        Box::new(std::array::from_fn(|index| convert(index).unwrap_or(IRREGULAR)))
    }

    #[inline(always)]
    pub fn apply(self, vm: &Vm, string: Gc<JsString>) -> JsResult {
        if let Some(short) = string.as_short() {
            let [first, second] = short.words();
            let is_ascii = (first | second) & u64::from_le_bytes([0x80; 8]) == 0;
            if is_ascii || !has_any(&short.block(), |unit| self.leaves_latin1(unit)) {
                let block = match is_ascii {
                    true => (u128::from(self.of_ascii_word(first)) | u128::from(self.of_ascii_word(second)) << 64)
                        .to_le_bytes(),
                    false => short.block().map(|unit| self.of_latin1(unit)),
                };
                let changed = ShortText::from_block(block, short.length());
                return Ok(if changed == short { string } else { changed.to_js_string(vm) }.into());
            }
        }
        match string.text(vm) {
            Text::Latin1(units) if !has_any(units, |unit| self.leaves_latin1(unit)) => {
                if !has_any(units, |unit| self.of_latin1(unit) != unit) {
                    return Ok(string.into());
                }
                let fill =
                    |target: &mut [u8]| target.iter_mut().zip(units).for_each(|(to, &from)| *to = self.of_latin1(from));
                Ok(JsString::latin1_with(vm, units.len(), fill).into())
            }
            text => with_units!(text, units => self.apply_by_table(vm, string, units)),
        }
    }

    #[inline(never)]
    fn apply_by_table<U: Unit>(self, vm: &Vm, string: Gc<JsString>, units: &[U]) -> JsResult {
        let Some(first) =
            units.iter().position(|unit| self.of_unit(unit.get()) != unit.get() || unit.get() == IRREGULAR)
        else {
            return Ok(string.into());
        };
        let mut changed: smallvec::SmallVec<[u16; 64]> = smallvec::smallvec![0; units.len()];
        let (head, tail) = changed.split_at_mut(first);
        head.iter_mut().zip(units).for_each(|(to, from)| *to = from.get());
        for (to, from) in tail.iter_mut().zip(&units[first..]) {
            *to = self.of_unit(from.get());
            if *to == IRREGULAR {
                return self.apply_to_any(vm, U::text(units));
            }
        }
        Ok(JsString::new(vm, Text::Utf16(&changed)).into())
    }

    fn apply_to_any(self, vm: &Vm, text: Text<'_>) -> JsResult {
        let mut result = StringBuilder::reusing(vm);
        for decoded in char::decode_utf16(text.units()) {
            match decoded
                .map(|character| (character, u16::try_from(character).map_or(IRREGULAR, |unit| self.of_unit(unit))))
            {
                Err(lone) => result.push_unit(lone.unpaired_surrogate()),
                Ok((character, IRREGULAR)) => {
                    if self.of_char(character, |changed| result.push_code_point(changed.into())).is_none() {
                        return convert_stretches(vm, text, |stretch| self.of_str(stretch).into());
                    }
                }
                Ok((_, unit)) => result.push_unit(unit),
            }
        }
        Ok(result.finish(vm)?.into())
    }

    /// No character becomes more than three, so a string that is short enough cannot throw.
    #[inline(always)]
    pub fn try_apply(self, vm: &Vm, this: Value) -> Option<Value> {
        self.apply(vm, this.as_string().filter(|string| string.len() <= JsString::MAX_LENGTH / 3)?).ok()
    }
}

/// A block is tested with no early exit, so that the test becomes vector code.
#[inline(always)]
fn has_any(units: &[u8], test: impl Fn(u8) -> bool) -> bool {
    units.chunks(64).any(|block| block.iter().fold(0, |found, &unit| found | u8::from(test(unit))) != 0)
}

pub(super) const TO_LOWER_CASE: Known = leaf!(STRING, |vm, this, _, _| Case::Lower.try_apply(vm, this));
pub(super) const TO_UPPER_CASE: Known = leaf!(STRING, |vm, this, _, _| Case::Upper.try_apply(vm, this));

/// 22.1.3.28 String.prototype.toLowerCase ( )
pub(super) fn to_lower_case(vm: &Vm, args: &Args<'_>) -> JsResult {
    Case::Lower.apply(vm, this_string(vm, args)?)
}

/// 22.1.3.30 String.prototype.toUpperCase ( )
pub(super) fn to_upper_case(vm: &Vm, args: &Args<'_>) -> JsResult {
    Case::Upper.apply(vm, this_string(vm, args)?)
}

/// 22.1.3.26 String.prototype.toLocaleLowerCase ( ), and 22.1.3.27 toLocaleUpperCase
pub(super) fn to_locale_case(vm: &Vm, args: &Args<'_>, case: Case) -> JsResult {
    let string = this_string(vm, args)?;
    crate::expect_no_locale(vm, args, &[args.get(0)])?;
    case.apply(vm, string)
}
