//! The entries of the megamorphic cache that native code probes in line. Each is an [`Action`] in the form of an address.

use super::Action;
use crate::{Object, PropertyCell, PropertyKey, ShapeId, Slot, Value};

/// What an entry's offset is counted from.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum Base {
    Object,
    Properties,
    /// An address in the entry.
    Absolute,
}

impl Base {
    fn of(slot: Slot) -> Base {
        if matches!(slot, Slot::InObject(_)) { Base::Object } else { Base::Properties }
    }
}

/// Where a property was found. The order lets one comparison answer `in` or `hasOwn`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
pub enum Presence {
    Missing,
    Inherited,
    Own,
}

/// A load: the value lies at `place`, counted from `base`, which is zero if that is absolute.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct LoadEntry {
    pub key: u64,
    pub shape: ShapeId,
    pub base: Base,
    pub place: usize,
    pub presence: Presence,
    /// See [`super::computed`].
    pub(super) is_guest: bool,
}

static UNDEFINED: Value = Value::UNDEFINED;

impl LoadEntry {
    pub(super) const EMPTY: LoadEntry = LoadEntry {
        key: 0,
        shape: ShapeId::NONE,
        base: Base::Object,
        place: 0,
        presence: Presence::Missing,
        is_guest: false,
    };

    /// `action` is that of a `Get`. Only for a cell does it not tell whether the property `is_own`.
    pub(super) fn of(
        shape: ShapeId,
        key: PropertyKey,
        action: Action,
        is_own: impl FnOnce() -> bool,
    ) -> Option<LoadEntry> {
        let (base, place, presence) = match action {
            Action::LoadField { slot, .. } => (Base::of(slot), slot.offset(), Presence::Own),
            Action::LoadCell(cell) => {
                let presence = if is_own() { Presence::Own } else { Presence::Inherited };
                (Base::Absolute, cell.address() + PropertyCell::VALUE_OFFSET, presence)
            }
            Action::Immediate(_) => (Base::Absolute, &raw const UNDEFINED as usize, Presence::Missing),
            _ => return None,
        };
        Some(LoadEntry { key: key.word().bits(), shape, base, place, presence, is_guest: false })
    }

    /// # Safety
    /// `target` has the entry's shape, and there has been no major collection since the entry was made.
    #[inline(always)]
    pub(super) unsafe fn load(&self, target: Value) -> Value {
        // SAFETY: the shape has this slot, and a cell lives until the next major collection.
        unsafe {
            let base = match self.base {
                Base::Object => target.bits() as usize,
                Base::Properties => *((target.bits() as usize + Object::PROPERTIES_OFFSET) as *const usize),
                Base::Absolute => 0,
            };
            *((base + self.place) as *const Value)
        }
    }
}

/// A store, which native code leaves to Rust if the holder needs the write barrier or more room.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct StoreEntry {
    pub key: u64,
    pub shape: ShapeId,
    /// The object's shape afterwards.
    pub next: ShapeId,
    /// The value must pass these two tests of [`FieldType::tests`](crate::FieldType::tests).
    pub forbidden: u64,
    pub least: u64,
    /// The holder, if the base is absolute.
    pub cell: usize,
    pub offset: usize,
    pub base: Base,
    /// The least that the holder's header word may be. In an array of properties, that is the length.
    pub capacity: u32,
}

impl StoreEntry {
    pub(super) const EMPTY: StoreEntry = StoreEntry {
        key: 0,
        shape: ShapeId::NONE,
        next: ShapeId::NONE,
        forbidden: 0,
        least: 0,
        cell: 0,
        offset: 0,
        base: Base::Object,
        capacity: 0,
    };

    #[inline]
    pub(super) fn of(shape: ShapeId, key: PropertyKey, action: Action) -> Option<StoreEntry> {
        let (slot, cell, next) = match action {
            Action::StoreField { slot, cell } => (Some(slot), cell, shape),
            Action::AddField { slot, cell, next } => (Some(slot), cell, next.id),
            Action::StoreCell(cell) if !cell.is_constant() => (None, cell, shape),
            _ => return None,
        };
        let (forbidden, least) = cell.field_type().tests();
        Some(StoreEntry {
            key: key.word().bits(),
            shape,
            next,
            forbidden,
            least,
            cell: cell.address(),
            offset: slot.map_or(PropertyCell::VALUE_OFFSET, Slot::offset),
            base: slot.map_or(Base::Absolute, Base::of),
            capacity: if let Some(Slot::OutOfLine(index)) = slot { u32::from(index) + 1 } else { 0 },
        })
    }
}
