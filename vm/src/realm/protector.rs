//! Protectors: named facts of the form "nobody has redefined these builtins", which guard fast paths.

use super::{Intrinsic, Realm};
use crate::typed_array::ElementType;
use crate::{CommonShape, Gc, JsArray, Name, ShapeFlags, Value, Vm, Watch};

enum Condition {
    /// The own property is what the realm began with.
    Pristine(Intrinsic, Name),
    /// The object has no such own property, and the prototype that it began with.
    Absent(Intrinsic, Name),
    /// The object has no elements, and the prototype that it began with.
    NoElements(Intrinsic),
    /// Each type of typed array has its own constructor, and inherits its species and its iterator.
    TypedArraysInherit,
}

macro_rules! protectors {
    ($($(#[$doc:meta])* $name:ident: [$($condition:expr),* $(,)?])*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Protector {
            $($(#[$doc])* $name,)*
        }

        impl Protector {
            pub(super) const COUNT: usize = [$(Protector::$name),*].len();

            fn conditions(self) -> &'static [Condition] {
                use {Condition::*, Intrinsic::*};
                match self {
                    $(Protector::$name => &[$($condition),*],)*
                }
            }
        }
    };
}

protectors! {
    /// A hole in a plain array reads as `undefined`, and a store to one adds an element.
    NoInheritedElements: [NoElements(ArrayPrototype), NoElements(ObjectPrototype)]
    /// Iterating a plain array reads its elements in order.
    ArrayIteration: [Pristine(ArrayPrototype, Name::SymbolIterator), Pristine(ArrayIteratorPrototype, Name::next)]
    /// Closing an array iterator does nothing.
    ArrayIteratorClose: [
        Absent(ArrayIteratorPrototype, Name::r#return),
        Absent(IteratorPrototype, Name::r#return),
        Absent(ObjectPrototype, Name::r#return),
    ]
    /// Iterating a Map or its iterator, with the initial shape, runs only builtins. Likewise the next two.
    MapIteration: [
        Pristine(MapPrototype, Name::SymbolIterator),
        Pristine(MapIteratorPrototype, Name::next),
        Absent(MapIteratorPrototype, Name::SymbolIterator),
        Pristine(IteratorPrototype, Name::SymbolIterator),
    ]
    SetIteration: [
        Pristine(SetPrototype, Name::SymbolIterator),
        Pristine(SetIteratorPrototype, Name::next),
        Absent(SetIteratorPrototype, Name::SymbolIterator),
        Pristine(IteratorPrototype, Name::SymbolIterator),
    ]
    StringIteration: [Pristine(StringPrototype, Name::SymbolIterator), Pristine(StringIteratorPrototype, Name::next)]
    /// Closing the iterator of a Map, a Set or a string, with the initial shape, does nothing.
    CollectionIteratorClose: [
        Absent(MapIteratorPrototype, Name::r#return),
        Absent(SetIteratorPrototype, Name::r#return),
        Absent(StringIteratorPrototype, Name::r#return),
        Absent(IteratorPrototype, Name::r#return),
        Absent(ObjectPrototype, Name::r#return),
    ]
    /// An index past the end of a string reads as `undefined`.
    NoStringElements: [NoElements(StringPrototype), NoElements(ObjectPrototype)]
    /// ArraySpeciesCreate on a plain array makes a plain array.
    ArraySpecies: [Pristine(ArrayPrototype, Name::constructor), Pristine(Array, Name::SymbolSpecies)]
    /// `concat` spreads a plain array.
    ArraySpreading: [
        Absent(ArrayPrototype, Name::SymbolIsConcatSpreadable),
        Absent(ObjectPrototype, Name::SymbolIsConcatSpreadable),
    ]
    /// The species and the iteration of a typed array with its initial shape run only builtins.
    PlainTypedArrays: [
        TypedArraysInherit,
        Pristine(TypedArray, Name::SymbolSpecies),
        Pristine(TypedArrayPrototype, Name::SymbolIterator),
        Pristine(ArrayIteratorPrototype, Name::next),
    ]
    /// Matching, replacing and splitting by a regular expression with the initial shape run only builtins.
    RegExpMethods: [
        Pristine(RegExp, Name::SymbolSpecies),
        Pristine(RegExpPrototype, Name::constructor),
        Pristine(RegExpPrototype, Name::exec),
        Pristine(RegExpPrototype, Name::dotAll),
        Pristine(RegExpPrototype, Name::flags),
        Pristine(RegExpPrototype, Name::global),
        Pristine(RegExpPrototype, Name::hasIndices),
        Pristine(RegExpPrototype, Name::ignoreCase),
        Pristine(RegExpPrototype, Name::multiline),
        Pristine(RegExpPrototype, Name::sticky),
        Pristine(RegExpPrototype, Name::unicode),
        Pristine(RegExpPrototype, Name::unicodeSets),
        Pristine(RegExpPrototype, Name::SymbolMatch),
        Pristine(RegExpPrototype, Name::SymbolMatchAll),
        Pristine(RegExpPrototype, Name::SymbolReplace),
        Pristine(RegExpPrototype, Name::SymbolSearch),
        Pristine(RegExpPrototype, Name::SymbolSplit),
    ]
    /// The `constructor` of a promise with the initial shape is `Promise`, and so is the species of that.
    PromiseSpecies: [Pristine(PromisePrototype, Name::constructor), Pristine(Promise, Name::SymbolSpecies)]
    /// The `then` of a promise with the initial shape is the builtin.
    PromiseThen: [Pristine(PromisePrototype, Name::then)]
}

impl Realm {
    /// The watch on `protector`. Once it has fired, it stays so.
    #[inline]
    pub fn protector(&self, vm: &Vm, protector: Protector) -> &Watch {
        self.protectors[protector as usize].get().unwrap_or_else(|| self.arm(vm, protector))
    }

    #[cold]
    fn arm(&self, vm: &Vm, protector: Protector) -> &Watch {
        let watch = Watch::new();
        if !protector.conditions().iter().all(|condition| self.watch_condition(vm, condition, &watch)) {
            watch.fire(vm, &String::new);
        }
        self.protectors[protector as usize].get_or_init(|| watch)
    }

    fn watch_condition(&self, vm: &Vm, condition: &Condition, watch: &Watch) -> bool {
        let (Condition::Pristine(holder, _) | Condition::Absent(holder, _) | Condition::NoElements(holder)) = condition
        else {
            let conditions = ElementType::ALL.iter().flat_map(|element| {
                [
                    Condition::Pristine(element.prototype(), Name::constructor),
                    Condition::Absent(element.prototype(), Name::SymbolIterator),
                    Condition::Absent(element.constructor(), Name::SymbolSpecies),
                ]
            });
            return conditions.into_iter().all(|condition| self.watch_condition(vm, &condition, watch));
        };
        let holder = self.intrinsic(vm, *holder);
        let same_prototype = !holder.shape(vm).has(ShapeFlags::REPARENTED);
        match *condition {
            Condition::Pristine(_, key) => {
                let (cell, _) = holder.watch_property(vm, vm.name(key));
                watch.depend_on(&cell.contents.get());
                holder.is_pristine(vm.name(key)) && cell.is_constant()
            }
            Condition::Absent(_, key) => {
                let (cell, attributes) = holder.watch_property(vm, vm.name(key));
                watch.depend_on(&cell.existence.get());
                attributes.is_none() && same_prototype
            }
            Condition::TypedArraysInherit => unreachable!("it has no one holder"),
            Condition::NoElements(_) => {
                holder.make_prototype(vm);
                watch.depend_on(&vm.bare_builtin_prototypes.get());
                let stable = holder.shape(vm).stability().inspect(|stability| watch.depend_on(stability));
                stable.is_some() && same_prototype && holder.has_no_elements()
            }
        }
    }
}

impl Vm {
    /// Whether `protector` holds in the current realm.
    #[inline]
    pub fn holds(&self, protector: Protector) -> bool {
        self.realm().protector(self, protector).is_valid()
    }

    /// Likewise, but false if nobody has asked yet. A leaf uses this, since to start watching changes shapes.
    #[inline]
    pub fn is_known_to_hold(&self, protector: Protector) -> bool {
        self.realm().protectors[protector as usize].get().is_some_and(Watch::is_valid)
    }
}

impl Value {
    /// This value as an array of the current realm with the original prototype, and no property of its own that would
    /// override what the protectors say of that.
    #[inline]
    pub fn as_plain_array(self, vm: &Vm) -> Option<Gc<JsArray>> {
        let initial = vm.common_shape(CommonShape::Array);
        let is_plain = |array: &Gc<JsArray>| {
            array.object().shape_id() == initial.id || array.object().shape(vm).plainly_extends(&initial)
        };
        self.as_array().filter(is_plain)
    }

    /// This value as an array whose iteration reads its elements in order, and runs nothing else.
    #[inline]
    pub fn as_plainly_iterable(self, vm: &Vm) -> Option<Gc<JsArray>> {
        self.as_plain_array(vm).filter(|_| vm.holds(Protector::ArrayIteration))
    }
}
