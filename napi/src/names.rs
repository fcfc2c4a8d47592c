//! The keys that C strings name. Interning one costs more than all the rest of an access, so recent ones are kept.

use upshift_vm::{Field, PropertyKey, Text, Vm, trace_fields};

use crate::abi::{AUTO_LENGTH, In};
use crate::status::Outcome;
use crate::strings;

const PLACES: usize = 256;
/// The longest name that is kept.
const MAX_LENGTH: usize = 64;

/// Each key in it is an ASCII string, whose units are therefore its UTF-8.
pub struct RecentNames([Field<Option<PropertyKey>>; PLACES]);
trace_fields!(RecentNames { 0 });

impl Default for RecentNames {
    fn default() -> RecentNames {
        RecentNames(std::array::from_fn(|_| Field::default()))
    }
}

impl RecentNames {
    #[inline]
    pub fn key(&self, vm: &Vm, name: In<u8>) -> Outcome<PropertyKey> {
        let bytes = name.text(AUTO_LENGTH)?;
        let place = &self.0[place_of(bytes)];
        let spells = |key: &PropertyKey| matches!(key.as_string().and_then(|string| string.flat_text()), Some(Text::Latin1(units)) if units == bytes);
        place.get().filter(spells).map_or_else(|| intern(vm, bytes, place), Ok)
    }
}

/// By a few of the bytes, and not by their address: add-ons in Rust make a new C string for each call.
#[inline]
fn place_of(bytes: &[u8]) -> usize {
    let length = bytes.len();
    let byte = |index: usize| bytes.get(index).map_or(0, |&byte| usize::from(byte));
    [0, length / 2, length.wrapping_sub(1)].iter().fold(length, |hash, &index| hash * 31 + byte(index)) % PLACES
}

#[inline(never)]
fn intern(vm: &Vm, bytes: &[u8], place: &Field<Option<PropertyKey>>) -> Outcome<PropertyKey> {
    if bytes.len() > MAX_LENGTH || !bytes.is_ascii() {
        return Ok(PropertyKey::from_string(vm, strings::from_utf8(vm, bytes)?));
    }
    let key = PropertyKey::from_text(vm, Text::Latin1(bytes));
    place.init(Some(key));
    Ok(key)
}
