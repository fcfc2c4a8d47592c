//! Packs the binary's relocations, which the loader would otherwise read 1.4 MB of at every start.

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
    if var("HOST") == var("TARGET") && glibc() >= Some(NEEDED_GLIBC) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}
