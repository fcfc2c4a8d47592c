//! ECMA-402, on ICU4X.
//!
//! Each constructor has a module with a static table, `INTRINSICS`, as in `builtins`. They share:
//!
//! | module | its job |
//! | --- | --- |
//! | `locale` | language tags, the default locale, ResolveLocale; `Intl.Locale` |
//! | `options` | reading an options object |
//! | `service` | what every constructor's instances have in common |
//! | `parts`, `fields` | results: formatted text with its parts, and plain objects |
//! | `numbering` | numbering systems |
//! | `data`, `cache` | CLDR's data as ICU4X compiles it in; the formatters that were used last |

pub mod cache;
pub mod data;
pub mod fields;
pub mod locale;
pub mod numbering;
pub mod options;
pub mod parts;
pub mod service;

use upshift_vm::{Base, Extension, Intrinsic, IntrinsicSpec, Member};

pub static EXTENSION: Extension = Extension {
    families: &[
        // Each constructor's table.
        INTRINSICS,
    ],
    additions: &[
        // Each of these replaces a method that knows one locale only.
        (Intrinsic::Global, &[Member::intrinsic("Intl", Intrinsic::Intl)]),
    ],
    is_enabled: |_| true,
};

static INTRINSICS: &[IntrinsicSpec] = &[IntrinsicSpec {
    id: Intrinsic::Intl,
    base: Base::Object(Some(Intrinsic::ObjectPrototype)),
    members: &[
        Member::method("getCanonicalLocales", 1, locale::get_canonical_locales),
        Member::string_tag("Intl"),
    ],
}];
