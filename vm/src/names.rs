//! The keys that the engine's own code asks for: `vm.name(Name::length)`, or `vm.name(Name::SymbolIterator)`.

use crate::{Field, PropertyKey, Symbol, Vm};

macro_rules! names {
    (strings: $($string:ident)*; symbols: $($symbol:ident $description:literal)*; private: $($private:ident)*) => {
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Name {
            $($string,)*
            $($symbol,)*
            $($private,)*
        }

        const STRINGS: &[&str] = &[$(stringify!($string)),*];
        const SYMBOLS: &[&str] = &[$($description),*];
        const PRIVATE: &[&str] = &[$(stringify!($private)),*];
    };
}

names! {
    strings:
    add apply arguments bigint boolean callee caller cause configurable construct constructor default defineProperty
    deleteProperty done dotAll enumerable errors exec exports r#false flags function get getOwnPropertyDescriptor
    getPrototypeOf global groups has hasIndices ignoreCase index indices input isExtensible join keys lastIndex length
    message multiline name next null number object ownKeys preventExtensions promise prototype raw reason reject
    resolve r#return set setPrototypeOf size source stack stackTraceLimit status sticky string symbol then throw toISOString toJSON
    toString r#true undefined unicode unicodeSets value valueOf writable;
    symbols:
    SymbolAsyncDispose "Symbol.asyncDispose"
    SymbolAsyncIterator "Symbol.asyncIterator"
    SymbolDispose "Symbol.dispose"
    SymbolHasInstance "Symbol.hasInstance"
    SymbolIsConcatSpreadable "Symbol.isConcatSpreadable"
    SymbolIterator "Symbol.iterator"
    SymbolMatch "Symbol.match"
    SymbolMatchAll "Symbol.matchAll"
    SymbolReplace "Symbol.replace"
    SymbolSearch "Symbol.search"
    SymbolSpecies "Symbol.species"
    SymbolSplit "Symbol.split"
    SymbolToPrimitive "Symbol.toPrimitive"
    SymbolToStringTag "Symbol.toStringTag"
    SymbolUnscopables "Symbol.unscopables";
    private:
    PrivateParameterMap PrivateSandbox PrivateStack
}

pub(crate) type Names = [Field<PropertyKey>; STRINGS.len() + SYMBOLS.len() + PRIVATE.len()];

impl Vm {
    #[inline(always)]
    pub fn name(&self, name: Name) -> PropertyKey {
        self.names[name as usize].get()
    }

    pub(crate) fn populate_names(&self) {
        let strings = STRINGS.iter().map(|name| self.key(name.trim_start_matches("r#")));
        let symbols = SYMBOLS.iter().map(|description| Symbol::new(self, Some(self.intern(description))).into());
        let private = PRIVATE.iter().map(|description| Symbol::private(self, self.intern(description)).into());
        self.names.iter().zip(strings.chain(symbols).chain(private)).for_each(|(slot, key)| slot.init(key));
    }
}
