//! The binary's linker arguments.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // At any other address, the loader would patch the pointers in ICU's data at every start, which takes a quarter of it.
    println!("cargo::rustc-link-arg-bins=-no-pie");
    // An add-on finds these functions in the process that loads it.
    if std::env::var("CARGO_FEATURE_NAPI").is_ok() {
        for prefix in ["napi_", "node_api_", "uv_"] {
            println!("cargo::rustc-link-arg-bins=-Wl,--export-dynamic-symbol={prefix}*");
        }
    }
}
