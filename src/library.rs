//! The standard library of this build: the builtins, and an extension for each Cargo feature that is on.

use upshift_vm::Library;

pub static LIBRARY: Library = Library {
    extensions: &[
        #[cfg(feature = "temporal")]
        &upshift_temporal::EXTENSION,
        #[cfg(feature = "intl")]
        &upshift_intl::EXTENSION,
        #[cfg(feature = "wasm")]
        &upshift_wasm::EXTENSION,
    ],
    absent_globals: &[
        #[cfg(not(feature = "temporal"))]
        ("Temporal", "temporal"),
        #[cfg(not(feature = "intl"))]
        ("Intl", "intl"),
        #[cfg(not(feature = "wasm"))]
        ("WebAssembly", "wasm"),
    ],
    ..upshift_builtins::LIBRARY
};
