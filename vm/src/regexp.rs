//! What the optimizer knows of regular expressions: how their objects are laid out, and how their methods are called.

use crate::heap::Payload;
use crate::{Field, Gc, Instance, Leaf, Realm, Slot, trace_fields};
use std::mem::offset_of;

/// The internal slots of a RegExp object. Its `lastIndex` is an ordinary property.
#[repr(C)]
pub struct RegExp {
    /// The builtins' record of its source, its flags and its code. It is old.
    pub pattern: Field,
    /// Its realm, if `RegExp` itself made it: only then does it have `compile`.
    pub realm: Field<Option<Gc<Realm>>>,
}
trace_fields!(RegExp { pattern, realm });

impl RegExp {
    /// Where an object of the shape [`CommonShape::RegExp`](crate::CommonShape::RegExp) keeps `lastIndex`.
    pub const LAST_INDEX: Slot = Slot::OutOfLine(1);
    pub const PATTERN_OFFSET: usize = Instance::<RegExp>::DATA_OFFSET + offset_of!(RegExp, pattern);

    /// The word that lies before the slots, and says whose they are.
    pub fn payload() -> usize {
        std::ptr::from_ref(Payload::of::<RegExp>()) as usize
    }
}

/// The quick path of a builtin that applies a regular expression of the initial shape to a string.
///
/// Its leaves take `(pattern, subject, second argument)`, and find `lastIndex` in [`Vm::last_index`](crate::Vm), where
/// they leave its new value. So they never see the object, and one that a literal has just made need not exist.
#[derive(Debug, PartialEq, Eq)]
pub struct RegExpMethod {
    pub leaf: &'static Leaf,
    /// For a method that gives an array or `null`: a leaf that only says which.
    pub succeeds: Option<&'static Leaf>,
    /// Whether `this` is the string and the first argument the regular expression, and not the other way round.
    pub is_of_string: bool,
    /// Whether it stands for steps that [`Protector::RegExpMethods`](crate::Protector::RegExpMethods) guards.
    pub needs_protector: bool,
    /// Whether the second argument must be a string.
    pub takes_string: bool,
}
