//! The binary's linker arguments.

use std::env::var;
use std::process::Command;

/// The first glibc whose loader reads `DT_RELR`.
const NEEDED_GLIBC: (u32, u32) = (2, 36);

fn glibc() -> Option<(u32, u32)> {
    let text = String::from_utf8(Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout).ok()?;
    let mut numbers = text.strip_prefix("glibc ")?.trim().split('.').map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // The loader would otherwise read 1.4 MB of relocations at every start.
    if var("HOST") == var("TARGET") && glibc() >= Some(NEEDED_GLIBC) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
    // An add-on finds these functions in the process that loads it.
    if var("CARGO_FEATURE_NAPI").is_ok() {
        for prefix in ["napi_", "node_api_", "uv_"] {
            println!("cargo::rustc-link-arg-bins=-Wl,--export-dynamic-symbol={prefix}*");
        }
    }
}
