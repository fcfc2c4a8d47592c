//! 23.3 Uint8Array Objects: conversions to and from base64 and hexadecimal text.

use super::{Typed, validate};
use base64_simd::{AsOut, Base64};
use hex_simd::AsciiCase;
use upshift_vm::typed_array::{ElementType, TypedArray};
use upshift_vm::{Args, Attributes, Gc, Intrinsic, JsResult, JsString, Object, Text, Value, Vm};

/// With padding, and without.
type Alphabet = [Base64; 2];

const STANDARD: &Alphabet = &[base64_simd::STANDARD, base64_simd::STANDARD_NO_PAD];
const URL: &Alphabet = &[base64_simd::URL_SAFE, base64_simd::URL_SAFE_NO_PAD];

#[derive(Clone, Copy, PartialEq, Eq)]
enum LastChunk {
    Loose,
    Strict,
    StopBeforePartial,
}

/// What was decoded, up to any error.
#[derive(Default)]
struct Decoded {
    read: usize,
    bytes: Vec<u8>,
    error: Option<&'static str>,
}

impl Decoded {
    fn with(decode: impl FnOnce(&mut Decoded) -> Result<(), &'static str>) -> Decoded {
        let mut decoded = Decoded::default();
        decoded.error = decode(&mut decoded).err();
        decoded
    }

    /// Takes the bytes of a text that is regular, if there is room for them. Any other goes by the steps.
    fn take_whole(&mut self, text: Text<'_>, bytes: Option<Vec<u8>>, room: usize) -> bool {
        let Some(bytes) = bytes.filter(|bytes| bytes.len() <= room) else { return false };
        self.read = text.len();
        self.bytes = bytes;
        true
    }

    /// FromBase64
    fn base64(
        &mut self,
        text: Text<'_>,
        alphabet: &Alphabet,
        last: LastChunk,
        room: usize,
    ) -> Result<(), &'static str> {
        const BAD_CHARACTER: &str = "Found a character that cannot be part of a valid base64 string";
        const INCOMPLETE: &str = "The base64 input ends in an incomplete chunk";
        if room == 0 {
            return Ok(());
        }
        if let Text::Latin1(digits) = text
            && digits.len() / 2 <= room
            && self.take_whole(text, alphabet[0].decode_to_vec(digits).ok(), room)
        {
            return Ok(());
        }
        let mut digits = [None; 128];
        (0u32..).zip(alphabet[0].charset()).for_each(|(digit, &unit)| digits[usize::from(unit)] = Some(digit));
        let is_blank = |unit: u16| u8::try_from(unit).is_ok_and(|byte| byte.is_ascii_whitespace());
        let mut units = text.units().enumerate().filter(|&(_, unit)| !is_blank(unit));
        let mut chunk = 0;
        let mut count = 0;
        let padded = loop {
            let Some((index, unit)) = units.next() else { break false };
            if unit == u16::from(b'=') {
                break true;
            }
            let digit = digits.get(usize::from(unit)).copied().flatten().ok_or(BAD_CHARACTER)?;
            if count > room - self.bytes.len() {
                return Ok(());
            }
            (chunk, count) = (chunk << 6 | digit, count + 1);
            if count == 4 {
                self.bytes.extend(&chunk.to_be_bytes()[1..]);
                (self.read, chunk, count) = (index + 1, 0, 0);
                if self.bytes.len() == room {
                    return Ok(());
                }
            }
        };
        if padded && count < 2 {
            return Err(BAD_CHARACTER);
        }
        let second_pad = (padded && count == 2).then(|| units.next().map(|(_, unit)| unit));
        match last {
            _ if count == 0 || padded && second_pad != Some(None) => {}
            LastChunk::StopBeforePartial => return Ok(()),
            LastChunk::Loose if !padded && count > 1 => {}
            _ => return Err(INCOMPLETE),
        }
        if second_pad.is_some_and(|unit| unit != Some(b'='.into())) || units.next().is_some() {
            return Err(BAD_CHARACTER);
        }
        if count > 0 {
            let bytes = (chunk << (6 * (4 - count))).to_be_bytes();
            if last == LastChunk::Strict && bytes[count] != 0 {
                return Err("The base64 input ends with non-zero padding bits");
            }
            self.bytes.extend(&bytes[1..count]);
        }
        self.read = text.len();
        Ok(())
    }

    /// FromHex
    fn hex(&mut self, text: Text<'_>, room: usize) -> Result<(), &'static str> {
        const MALFORMED: &str = "Input string must contain hex characters in even length";
        if !text.len().is_multiple_of(2) {
            return Err(MALFORMED);
        }
        if let Text::Latin1(digits) = text
            && digits.len() / 2 <= room
            && self.take_whole(text, hex_simd::decode_to_vec(digits).ok(), room)
        {
            return Ok(());
        }
        let mut digits = text.units().map(|unit| char::from_u32(unit.into())?.to_digit(16));
        for _ in 0..room.min(text.len() / 2) {
            let (high, low) = digits.next().flatten().zip(digits.next().flatten()).ok_or(MALFORMED)?;
            self.bytes.push((high << 4 | low) as u8);
            self.read += 2;
        }
        Ok(())
    }

    /// SetUint8ArrayBytes, and then any error.
    fn write(&self, vm: &Vm, target: Typed) -> JsResult<()> {
        target.bytes().iter().zip(&self.bytes).for_each(|(to, &from)| to.set(from));
        self.error.map_or(Ok(()), |error| Err(vm.syntax_error(error)))
    }

    fn into_array(self, vm: &Vm) -> JsResult {
        let prototype = vm.intrinsic(Intrinsic::Uint8ArrayPrototype);
        let array = TypedArray::allocate(vm, prototype, ElementType::Uint8, self.bytes.len() as u64)?;
        self.write(vm, array).map(|()| array.into())
    }

    fn into_target(self, vm: &Vm, target: Typed) -> JsResult {
        self.write(vm, target)?;
        let result = Object::new(vm);
        result.put(vm, vm.key("read"), self.read, Attributes::DEFAULT);
        result.put(vm, vm.key("written"), self.bytes.len(), Attributes::DEFAULT);
        Ok(result.into())
    }
}

/// ValidateUint8Array
fn expect_this(vm: &Vm, args: &Args<'_>) -> JsResult<()> {
    let array = args.this.as_typed_array().filter(|array| array.element_type == ElementType::Uint8);
    array.map(drop).ok_or_else(|| args.incompatible_receiver(vm))
}

fn input<'a>(vm: &Vm, args: &Args<'_>) -> JsResult<Text<'a>> {
    let string = args.get(0).as_string();
    Ok(string.ok_or_else(|| vm.type_error(format_args!("{:?} is not a string", args.get(0))))?.text(vm))
}

/// GetOptionsObject, where no object stands for an empty one.
fn options(vm: &Vm, value: Value) -> JsResult<Option<Gc<Object>>> {
    let object = |value: Value| value.as_object().ok_or_else(|| vm.type_error("The options must be an object"));
    value.defined().map(object).transpose()
}

fn option(vm: &Vm, options: Option<Gc<Object>>, name: &str) -> JsResult {
    options.map_or(Ok(Value::UNDEFINED), |options| options.get(vm, vm.key(name)))
}

/// An option that is one of some strings, the first by default.
fn choice<T: Copy>(vm: &Vm, options: Option<Gc<Object>>, name: &str, choices: &[(&str, T)]) -> JsResult<T> {
    let value = option(vm, options, name)?;
    let chosen =
        |choice: &&(&str, T)| value.is_undefined() || value.as_string().is_some_and(|s| s.text(vm).is(choice.0));
    let found = choices.iter().find(chosen);
    Ok(found.ok_or_else(|| vm.type_error(format_args!("{value:?} is not a valid {name}")))?.1)
}

fn alphabet(vm: &Vm, options: Option<Gc<Object>>) -> JsResult<&'static Alphabet> {
    choice(vm, options, "alphabet", &[("base64", STANDARD), ("base64url", URL)])
}

fn decoding_options(vm: &Vm, value: Value) -> JsResult<(&'static Alphabet, LastChunk)> {
    use LastChunk::*;
    let options = options(vm, value)?;
    let modes = [("loose", Loose), ("strict", Strict), ("stop-before-partial", StopBeforePartial)];
    Ok((alphabet(vm, options)?, choice(vm, options, "lastChunkHandling", &modes)?))
}

/// Uint8Array.fromBase64 ( string \[ , options ] )
pub(super) fn from_base64(vm: &Vm, args: &Args<'_>) -> JsResult {
    let text = input(vm, args)?;
    let (alphabet, last) = decoding_options(vm, args.get(1))?;
    Decoded::with(|decoded| decoded.base64(text, alphabet, last, usize::MAX)).into_array(vm)
}

/// Uint8Array.fromHex ( string )
pub(super) fn from_hex(vm: &Vm, args: &Args<'_>) -> JsResult {
    let text = input(vm, args)?;
    Decoded::with(|decoded| decoded.hex(text, usize::MAX)).into_array(vm)
}

/// Uint8Array.prototype.setFromBase64 ( string \[ , options ] )
pub(super) fn set_from_base64(vm: &Vm, args: &Args<'_>) -> JsResult {
    expect_this(vm, args)?;
    let text = input(vm, args)?;
    let (alphabet, last) = decoding_options(vm, args.get(1))?;
    let target = validate(vm, args.this)?;
    Decoded::with(|decoded| decoded.base64(text, alphabet, last, target.length.get())).into_target(vm, target)
}

/// Uint8Array.prototype.setFromHex ( string )
pub(super) fn set_from_hex(vm: &Vm, args: &Args<'_>) -> JsResult {
    expect_this(vm, args)?;
    let text = input(vm, args)?;
    let target = validate(vm, args.this)?;
    Decoded::with(|decoded| decoded.hex(text, target.length.get())).into_target(vm, target)
}

/// The string of `length` digits that `encode` makes of an array's bytes.
fn digits_of(vm: &Vm, array: Typed, length: usize, encode: impl FnOnce(&[u8], &mut [u8])) -> JsResult {
    if length > JsString::MAX_LENGTH {
        return Err(vm.string_too_long());
    }
    let cells = array.bytes();
    // SAFETY: a cell has its content's layout. Only a shared buffer can change meanwhile, and then any bytes are right.
    let bytes = unsafe { std::slice::from_raw_parts(cells.as_ptr().cast(), cells.len()) };
    Ok(JsString::latin1_with(vm, length, |digits| encode(bytes, digits)).into())
}

/// Uint8Array.prototype.toBase64 ( \[ options ] )
pub(super) fn to_base64(vm: &Vm, args: &Args<'_>) -> JsResult {
    expect_this(vm, args)?;
    let options = options(vm, args.get(0))?;
    let alphabet = alphabet(vm, options)?;
    let codec = if option(vm, options, "omitPadding")?.to_boolean() { &alphabet[1] } else { &alphabet[0] };
    let array = validate(vm, args.this)?;
    digits_of(vm, array, codec.encoded_length(array.bytes().len()), |bytes, digits| {
        _ = codec.encode(bytes, digits.as_out())
    })
}

/// Uint8Array.prototype.toHex ( )
pub(super) fn to_hex(vm: &Vm, args: &Args<'_>) -> JsResult {
    expect_this(vm, args)?;
    let array = validate(vm, args.this)?;
    digits_of(vm, array, 2 * array.bytes().len(), |bytes, digits| {
        _ = hex_simd::encode(bytes, digits.as_out(), AsciiCase::Lower)
    })
}
