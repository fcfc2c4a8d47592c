//! The keys of Map and Set, and their hashes.

use crate::{Value, Vm};

/// 24.5.1 CanonicalizeKeyedCollectionKey. Equal numbers then have equal bits.
#[inline(always)]
pub fn canonical(key: Value) -> Value {
    match key.as_number() {
        Some(number) if !key.is_int() => Value::number(number + 0.0),
        _ => key,
    }
}

/// Spreads `bits` over a hash. It has the seed of strings, so that no program can choose keys that collide.
#[inline(always)]
pub fn mix(vm: &Vm, bits: u64) -> u32 {
    const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
    let product = u128::from(bits ^ vm.strings.seed) * u128::from(MULTIPLIER);
    ((product as u64 ^ (product >> 64) as u64).wrapping_mul(MULTIPLIER) >> 32) as u32
}

/// A canonical key, ready to be looked up.
#[derive(Clone, Copy)]
pub(super) struct Key {
    pub value: Value,
    pub hash: u32,
    /// It is a string or a BigInt, which other cells may equal.
    pub has_contents: bool,
}

impl Key {
    /// An object gets a hash only if `assign`: without one, it is in no table.
    #[inline(always)]
    pub fn new(vm: &Vm, key: Value, assign: bool) -> Option<Key> {
        if let Some(string) = key.as_string() {
            return Some(Key { value: key, hash: string.hash(vm), has_contents: true });
        }
        if let Some(object) = key.as_object() {
            let number = if assign { object.identity_hash(vm) } else { object.existing_identity_hash()? };
            return Some(Key { value: key, hash: mix(vm, number.into()), has_contents: false });
        }
        if let Some(bigint) = key.as_bigint() {
            return Some(Key { value: key, hash: hash_digits(vm, bigint.limbs()), has_contents: true });
        }
        // Symbols never move.
        let value = canonical(key);
        Some(Key { value, hash: mix(vm, value.bits()), has_contents: false })
    }

    #[inline(always)]
    pub fn matches(self, vm: &Vm, other: Value) -> bool {
        if other == self.value || !self.has_contents {
            return other == self.value;
        }
        match self.value.as_string().zip(other.as_string()) {
            Some((key, other)) => key.equals(vm, other),
            None => self.value.strictly_equals(vm, other),
        }
    }
}

#[inline(never)]
fn hash_digits(vm: &Vm, limbs: &[u64]) -> u32 {
    limbs[1..].iter().fold(mix(vm, limbs[0]), |hash, &limb| mix(vm, u64::from(hash) << 32 | u64::from(mix(vm, limb))))
}
