//! Strings, in three encodings.

use upshift_runtime::addons::Encoding;
use upshift_vm::{Gc, JsString, Text, Vm};

use crate::abi::{Data, In, Out, Unit};
use crate::env::EnvArg;
use crate::handles::Handle;
use crate::references::{Finalize, Finalizer};
use crate::status::{Outcome, Status};

/// Makes a string of these units.
type Decode<T> = fn(&Vm, &[T]) -> Outcome<Gc<JsString>>;

#[inline]
fn from_text(vm: &Vm, text: Text<'_>) -> Outcome<Gc<JsString>> {
    Status::GenericFailure.unless(text.len() <= JsString::MAX_LENGTH)?;
    Ok(JsString::new(vm, text))
}

#[inline]
fn from_latin1(vm: &Vm, units: &[u8]) -> Outcome<Gc<JsString>> {
    from_text(vm, Text::Latin1(units))
}

#[inline]
fn from_utf16(vm: &Vm, units: &[u16]) -> Outcome<Gc<JsString>> {
    from_text(vm, Text::Utf16(units))
}

/// A bad byte becomes U+FFFD. A string that is too long is a failure, but no exception.
#[inline]
pub fn from_utf8(vm: &Vm, bytes: &[u8]) -> Outcome<Gc<JsString>> {
    if bytes.is_ascii() {
        return from_latin1(vm, bytes);
    }
    let decoded = Encoding::Utf8.decode(vm, bytes).map_err(|throw| vm.catch(throw));
    Status::GenericFailure.if_none(decoded.ok().and_then(|string| string.as_string()))
}

#[inline(always)]
fn create<T: Unit>(env: EnvArg, units: In<T>, length: usize, result: Out<Handle>, decode: Decode<T>) -> Status {
    env.call(|env| env.give(result, decode(env.vm, units.text(length)?)?))
}

macro_rules! encodings {
    ($($unit:ty, $decode:ident: $string:ident $key:ident $($external:ident)?;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $string(env: EnvArg, units: In<$unit>, length: usize, result: Out<Handle>) -> Status {
            create(env, units, length, result, $decode)
        }

        #[unsafe(no_mangle)]
        extern "C" fn $key(env: EnvArg, units: In<$unit>, length: usize, result: Out<Handle>) -> Status {
            create(env, units, length, result, |vm, units| Ok($decode(vm, units)?.intern(vm)))
        }

        $(
            /// The units are copied. To the add-on it looks as if they were not: they are finalized when the string has died.
            #[unsafe(no_mangle)]
            extern "C" fn $external(
                env: EnvArg,
                units: In<$unit>,
                length: usize,
                finalize: Option<Finalize>,
                hint: Data,
                result: Out<Handle>,
                was_finalized: Out<bool>,
            ) -> Status {
                env.call(|env| {
                    let string = $decode(env.vm, units.text(length)?)?;
                    env.give(result, string)?;
                    if let Some(finalizer) = Finalizer::new(env, finalize, units.address(), hint) {
                        env.addons.references.watch(string.into(), finalizer, Out::NONE);
                    }
                    was_finalized.offer(false);
                    Ok(())
                })
            }
        )?
    )*};
}

encodings! {
    u8, from_latin1: napi_create_string_latin1 node_api_create_property_key_latin1 node_api_create_external_string_latin1;
    u8, from_utf8: napi_create_string_utf8 node_api_create_property_key_utf8;
    u16, from_utf16: napi_create_string_utf16 node_api_create_property_key_utf16 node_api_create_external_string_utf16;
}

/// With no buffer it gives the text's `measure`. Otherwise it has `write` fill all but one unit of it, and adds a zero.
#[inline(always)]
fn read<T: Default>(
    env: EnvArg,
    string: Handle,
    (buffer, size): (Out<T>, usize),
    result: Out<usize>,
    measure: impl FnOnce(Text<'_>) -> usize,
    write: impl FnOnce(Text<'_>, &mut [T]) -> usize,
) -> Status {
    /// The most units that a string can become. Some add-ons give the greatest number for a buffer that they know is enough.
    const MOST_UNITS: usize = 3 * JsString::MAX_LENGTH + 1;
    env.call(|env| {
        let text = Status::StringExpected.if_none(env.value(string)?.as_string())?.text(env.vm);
        if !buffer.is_wanted() {
            return result.put(measure(text));
        }
        // SAFETY: it is the buffer's size.
        let room = unsafe { buffer.room(size.min(MOST_UNITS)) };
        let count = room.split_last_mut().map(|(_, units)| write(text, units));
        count.inspect(|&count| room[count] = T::default());
        result.offer(count.unwrap_or(0));
        Ok(())
    })
}

#[inline(always)]
fn read_bytes(env: EnvArg, string: Handle, buffer: (Out<u8>, usize), result: Out<usize>, encoding: Encoding) -> Status {
    read(env, string, buffer, result, |text| encoding.measure(text), |text, room| encoding.write(text, room).0)
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_value_string_latin1(
    env: EnvArg,
    string: Handle,
    buffer: Out<u8>,
    size: usize,
    result: Out<usize>,
) -> Status {
    read_bytes(env, string, (buffer, size), result, Encoding::Latin1)
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_value_string_utf8(
    env: EnvArg,
    string: Handle,
    buffer: Out<u8>,
    size: usize,
    result: Out<usize>,
) -> Status {
    read_bytes(env, string, (buffer, size), result, Encoding::Utf8)
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_value_string_utf16(
    env: EnvArg,
    string: Handle,
    buffer: Out<u16>,
    size: usize,
    result: Out<usize>,
) -> Status {
    let write = |text: Text<'_>, room: &mut [u16]| {
        let count = text.len().min(room.len());
        match text {
            Text::Latin1(units) => room.iter_mut().zip(units).for_each(|(to, &unit)| *to = unit.into()),
            Text::Utf16(units) => room[..count].copy_from_slice(&units[..count]),
        }
        count
    };
    read(env, string, (buffer, size), result, |text| text.len(), write)
}
