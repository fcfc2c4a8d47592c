//! The standard library of this build: the builtins, and an extension for each Cargo feature or in its place.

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
    ..upshift_builtins::LIBRARY
};
